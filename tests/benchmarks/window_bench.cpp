// Runs an experiment in the real window, saves pictures of it, and prints as JSON how busy the
// device was, how long the event loop stalled, and how quickly a slider and Cancel take effect.
// It needs no display.
#include <malloc.h>

#include <QAction>
#include <QApplication>
#include <QCommandLineParser>
#include <QDir>
#include <QElapsedTimer>
#include <QJsonDocument>
#include <QJsonObject>
#include <QMessageBox>
#include <QSettings>
#include <QSlider>
#include <QTabWidget>
#include <QTemporaryDir>
#include <QTest>
#include <algorithm>
#include <ctime>
#include <fstream>
#include <iostream>

#include "app/commands.hpp"
#include "app/devices.hpp"
#include "core/experiment/experiment_file.hpp"
#include "ui/base/memory.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/charts/figure.hpp"
#include "ui/charts/figure_export.hpp"
#include "ui/main_window.hpp"
#include "ui/state/history.hpp"
#include "ui/views/plots.hpp"

namespace throng::ui {
namespace {

double thread_cpu_ms() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e3 * static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e6;
}

/// The longest gap between the ticks of a fast timer. On a busy machine part of a gap is waiting
/// for a core, so the thread's own work is measured too.
class StallMeter {
 public:
  StallMeter() {
    timer_.setTimerType(Qt::PreciseTimer);
    QObject::connect(&timer_, &QTimer::timeout, [this] {
      longest_ms_ = std::max(longest_ms_, static_cast<double>(gap_.nsecsElapsed()) / 1e6);
      longest_work_ms_ = std::max(longest_work_ms_, thread_cpu_ms() - worked_ms_);
      excuse();
    });
    timer_.start(2);
    excuse();
  }

  /// Leaves out the time since the last tick.
  void excuse() {
    gap_.start();
    worked_ms_ = thread_cpu_ms();
  }
  [[nodiscard]] double longest_work_ms() const { return longest_work_ms_; }
  [[nodiscard]] double longest_ms() const { return longest_ms_; }

 private:
  QTimer timer_;
  QElapsedTimer gap_;
  double worked_ms_ = 0;
  double longest_ms_ = 0;
  double longest_work_ms_ = 0;
};

/// Runs the real event loop until `done`. A message box means that it never will be.
void run_until(MainWindow& window, const std::function<bool()>& done) {
  QEventLoop loop;
  QTimer check;
  QObject::connect(&check, &QTimer::timeout, [&] {
    if (done() || QApplication::activeModalWidget() != nullptr) loop.quit();
  });
  check.setTimerType(Qt::PreciseTimer);
  check.start(1);
  loop.exec();
  if (const auto* box = window.findChild<QMessageBox*>()) {
    throw Refusal({}, box->text().simplified().toStdString());
  }
}

app::ExperimentArguments overrides(const QCommandLineParser& options) {
  const auto all = [&](const char* name) {
    std::vector<std::string> texts;
    for (const QString& text : options.values(name)) texts.push_back(text.toStdString());
    return texts;
  };
  const auto last = [&](const char* name) {
    return options.isSet(name) ? std::optional(all(name).back()) : std::nullopt;
  };
  return {.sets = all("set"),
          .data = all("data"),
          .seconds = last("seconds"),
          .size = last("size"),
          .rows = last("rows"),
          .precision = last("precision"),
          .device = last("device")};
}

double milliseconds(const QElapsedTimer& timer) {
  return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

double resident_megabytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmRSS:";) {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes / 1000;
}

/// What is allocated and not freed. The resident size also counts what the allocator holds on to.
double heap_megabytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6;
}

/// From each move of a held slider until the window has painted the finished run for it.
void measure_slider(MainWindow& window, const QString& parameter, int moves, QJsonObject& figures) {
  auto* slider = window.findChild<QSlider*>("parameters." + parameter + "#slider");
  if (slider == nullptr) throw Refusal({}, "there is no slider for " + parameter.toStdString());
  RunController& runs = window.workspace().runs();
  // The first moves find the size of a small run.
  constexpr int settling = 5;
  std::vector<double> delays;
  std::vector<double> walls;
  std::vector<double> resident;
  // A map is coloured on another thread, and then painted.
  const auto colouring = [pane = window.centralWidget()] {
    return std::ranges::any_of(pane->findChildren<QObject*>(), [](const QObject* child) {
      const auto* painter = dynamic_cast<const Background*>(child);
      return painter != nullptr && painter->busy();
    });
  };
  const int start = slider->value();
  const StallMeter stalls;
  const double worked = thread_cpu_ms();
  slider->setSliderDown(true);
  for (int move = -settling; move < moves; ++move) {
    if (move >= 0) resident.push_back(resident_megabytes());
    if (move == moves / 10) figures["heap_megabytes_early"] = heap_megabytes();
    QElapsedTimer since_move;
    since_move.start();
    slider->setValue(start + 1 + (move + settling) % 8);
    run_until(window, [&] {
      return (!runs.outdated() && is_over(runs.result()->status)) || !runs.tuning();
    });
    if (runs.outdated()) throw Refusal({}, "the slider's value was refused");
    if (colouring()) run_until(window, [&] { return !colouring(); });
    QApplication::processEvents();
    if (move < 0) continue;
    delays.push_back(milliseconds(since_move));
    walls.push_back(1e3 * runs.result()->seconds.wall);
  }
  figures["slider_work_ms"] = (thread_cpu_ms() - worked) / (moves + settling);
  // The second tenth of the moves, and the last.
  const std::ptrdiff_t tenth = (moves + 9) / 10;
  if (moves >= 2)
    figures["megabytes_early"] = median({resident.begin() + tenth, resident.begin() + 2 * tenth});
  figures["megabytes_late"] = median({resident.end() - tenth, resident.end()});
  figures["slider_wall_ms"] = median(walls);
  figures["slider_kernel_ms"] = 1e3 * runs.result()->seconds.kernel;
  figures["slider_compile_ms"] = 1e3 * runs.result()->seconds.compile;
  figures["heap_megabytes_late"] = heap_megabytes();
  figures["slider_instances"] = static_cast<qint64>(runs.result()->instances);
  figures["slider_run_ms"] = 1e3 * runs.result()->seconds.running;
  figures["slider_longest_stall_ms"] = stalls.longest_ms();
  figures["slider_median_ms"] = median(delays);
  figures["slider_longest_ms"] = std::ranges::max(delays);
  slider->setSliderDown(false);
  QApplication::processEvents();
  runs.cancel();
}

/// From Pause, in the middle of a long run, until that rests; and from Cancel until it has ended
/// with its file written.
void measure_cancel(MainWindow& window, Experiment experiment, QJsonObject& figures) {
  RunController& runs = window.workspace().runs();
  experiment.study.seconds.reset();
  window.workspace().document().edit({}, [&](Experiment& edited) { edited = experiment; });
  window.findChild<QAction*>("run")->trigger();
  run_until(window, [&] {
    return !runs.active() || (!runs.starting() && runs.result()->seconds.running > 0.4);
  });
  if (!runs.active()) return;
  QElapsedTimer since_pause;
  since_pause.start();
  window.findChild<QAction*>("pause")->trigger();
  run_until(window, [&] { return !runs.active() || runs.result()->status == Status::paused; });
  figures["pause_ms"] = milliseconds(since_pause);
  window.findChild<QAction*>("pause")->trigger();
  QTest::qWait(100);
  if (!runs.active()) return;
  QElapsedTimer since_cancel;
  since_cancel.start();
  window.findChild<QAction*>("cancel")->trigger();
  run_until(window, [&] { return !runs.active(); });
  figures["cancel_ms"] = milliseconds(since_cancel);
}

void save_pictures(MainWindow& window, const QDir& folder) {
  auto* tabs = window.findChild<QTabWidget*>("views");
  for (int tab = tabs->count() - 1; tab >= 0; --tab) {
    if (!tabs->isTabVisible(tab)) continue;
    tabs->setCurrentIndex(tab);
    QTest::qWait(400);
    window.grab().save(folder.filePath(QString("end-%1.png").arg(tab)));
  }
}

/// The overview's largest chart, as the start page shows it.
void save_card(MainWindow& window, const QString& file) {
  QTest::qWait(400);
  figure_image(*foremost_figure(window), {120, 75, 10})
      .scaledToWidth(416, Qt::SmoothTransformation)
      .convertToFormat(QImage::Format_RGB444)
      .save(file, "PNG", 0);
}

QJsonObject measure(const QCommandLineParser& options) {
  Engine engine(discover_devices);
  MainWindow window(engine, path_of(options.positionalArguments().value(0)));
  const QStringList size = options.value("window").split('x');
  window.resize(size.value(0).toInt(), size.value(1).toInt());
  window.show();
  Document& document = window.workspace().document();
  RunController& runs = window.workspace().runs();
  runs.history().set_allowance(size_limit);
  run_until(window, [&] { return document.revision() > 0 && !document.checking(); });
  Experiment experiment = document.experiment();
  app::apply_options(overrides(options), experiment);
  document.load(experiment, {});
  run_until(window, [&] { return !document.checking(); });
  QTest::qWait(300);

  const QDir folder(options.value("pictures"));
  const bool pictures = options.isSet("pictures") && folder.mkpath(".");
  StallMeter stalls;
  window.findChild<QAction*>("run")->trigger();
  run_until(window,
            [&] { return !runs.active() || (runs.result() && runs.result()->progress > 0.5); });
  if (!runs.result()) throw Refusal({}, document.problem().value_or(Problem{}).message);
  QPixmap midway;
  if (pictures && runs.active()) {
    midway = window.grab();
    stalls.excuse();
  }
  run_until(window, [&] { return !runs.active(); });
  QTest::qWait(100);
  const double longest_stall = stalls.longest_ms();
  const double longest_work = stalls.longest_work_ms();

  if (!midway.isNull()) midway.save(folder.filePath("mid-run.png"));
  if (options.isSet("card")) save_card(window, options.value("card"));
  if (pictures) save_pictures(window, folder);
  const Result& result = *runs.result();
  QJsonObject figures{{"status", qt(name_of(result.status))},
                      {"device", qt(result.provenance->device)},
                      {"instances", static_cast<qint64>(result.instances)},
                      {"running_seconds", result.seconds.running},
                      {"wall_seconds", result.seconds.wall},
                      {"compile_seconds", result.seconds.compile},
                      {"per_second", instances_per_second(result)},
                      {"busy_share", busy_share(result)},
                      {"busy_share_of_wall", result.seconds.kernel / result.seconds.wall},
                      {"longest_stall_ms", longest_stall},
                      {"longest_work_ms", longest_work}};
  // A later stage that fails or is stopped then takes nothing with it.
  const auto note = [&] {
    std::cerr << QJsonDocument(figures).toJson(QJsonDocument::Compact).toStdString() << '\n';
  };
  if (options.isSet("slider")) {
    note();
    const int moves =
        static_cast<int>(parse_count(options.value("moves").toStdString(), 1, 1'000'000, {}));
    measure_slider(window, options.value("slider"), moves, figures);
    if (pictures) window.grab().save(folder.filePath("slider.png"));
  }
  if (options.isSet("cancel")) {
    note();
    measure_cancel(window, experiment, figures);
  }
  return figures;
}

}  // namespace
}  // namespace throng::ui

int main(int argc, char** argv) {
  using namespace throng::ui;
  if (!qEnvironmentVariableIsSet("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
  share_memory_pools();
  const QApplication application(argc, argv);
  // The user's own history and settings are left alone.
  const QTemporaryDir scratch;
  qputenv("XDG_DATA_HOME", scratch.path().toLocal8Bit());
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, scratch.path());
  QCommandLineParser options;
  options.addHelpOption();
  options.addPositionalArgument("EXPERIMENT", "Left out, the first shipped example.");
  options.addOptions({{"size", "Instances to run.", "N"},
                      {"rows", "Instances to list.", "N"},
                      {"set", "A parameter.", "NAME=VALUE"},
                      {"precision", "single or double.", "NAME"},
                      {"device", "As for throng run.", "NAME"},
                      {"data", "An input file.", "NAME=FILE"},
                      {"pictures", "Saves mid-run.png, and end-N.png for each tab.", "FOLDER"},
                      {"seconds", "A time limit for the run.", "N"},
                      {"slider", "Then times this parameter's slider.", "NAME"},
                      {"moves", "How often the slider moves.", "N", "30"},
                      {"cancel", "Then times Pause and Cancel, in a run with no time limit."},
                      {"card", "Saves the example's picture for the start page.", "FILE"},
                      {"window", "The window's size in pixels.", "WxH", "1366x768"},
                      {"dark", "Uses the dark theme."}});
  options.process(application);
  apply_theme(options.isSet("dark") ? Theme::dark : Theme::light);
  try {
    const QJsonObject figures = measure(options);
    std::cout << QJsonDocument(figures).toJson(QJsonDocument::Compact).toStdString() << '\n';
    return figures["status"] == "done" ? 0 : 1;
  } catch (const throng::Refusal& refusal) {
    std::cerr << refusal.what() << '\n';
    return 2;
  }
}
