// Runs an experiment in the real window, or opens a result there, and prints as JSON how long each
// step took and how long the event loop stalled in it. It needs no display.
#include <QAction>
#include <QApplication>
#include <QCommandLineParser>
#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QSlider>
#include <QTabWidget>
#include <QTemporaryDir>
#include <QTest>
#include <algorithm>
#include <iostream>

#include "app/commands.hpp"
#include "app/devices.hpp"
#include "core/experiment/experiment_file.hpp"
#include "tests/benchmarks/window_meters.hpp"
#include "tests/ui/driving.hpp"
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

/// The time from `act` until the window has shown all that follows from it.
QJsonObject timed(const std::function<void()>& act) {
  const StallMeter stalls;
  const Stopwatch since_start;
  act();
  run_until_settled();
  return {{"ms", since_start.ms()},
          {"stall_ms", stalls.longest_ms()},
          {"work_ms", stalls.longest_work_ms()}};
}

void trigger(MainWindow& window, const char* action) {
  window.findChild<QAction*>(action)->trigger();
}

QJsonObject describe_move(int move, double ms, const Result& result) {
  return {{"move", move},
          {"ms", ms},
          {"instances", static_cast<qint64>(result.instances)},
          {"wall_ms", 1e3 * result.seconds.wall},
          {"compile_ms", 1e3 * result.seconds.compile},
          {"kernel_ms", 1e3 * result.seconds.kernel}};
}

/// From each move of a held slider until the window has painted the finished run for it.
void measure_slider(MainWindow& window, const QString& parameter, int moves, QJsonObject& figures) {
  auto* slider = window.findChild<QSlider*>("parameters." + parameter + "#slider");
  if (slider == nullptr) throw Refusal({}, "there is no slider for " + parameter.toStdString());
  RunController& runs = window.workspace().runs();
  // A map is coloured on another thread, and then painted.
  const auto colouring = [pane = window.centralWidget()] {
    return std::ranges::any_of(pane->findChildren<QObject*>(), [](const QObject* child) {
      const auto* painter = dynamic_cast<const Background*>(child);
      return painter != nullptr && painter->busy();
    });
  };
  std::vector<double> delays;
  std::vector<double> resident;
  const int start = slider->value();
  const StallMeter stalls;
  slider->setSliderDown(true);
  for (int move = 0; move < moves; ++move) {
    resident.push_back(resident_megabytes());
    if (move == moves / 10) figures["heap_megabytes_early"] = heap_megabytes();
    const Stopwatch since_move;
    slider->setValue(start + 1 + move % 8);
    run_until(
        [&] { return (!runs.outdated() && is_over(runs.result()->status)) || !runs.tuning(); });
    if (runs.outdated()) throw Refusal({}, "the slider's value was refused");
    if (colouring()) run_until([&] { return !colouring(); });
    QApplication::processEvents();
    delays.push_back(since_move.ms());
    const QJsonObject described = describe_move(move + 1, delays.back(), *runs.result());
    if (move == 0) figures["slider_first"] = described;
    if (delays.back() == std::ranges::max(delays)) figures["slider_slowest"] = described;
    figures["slider_last"] = described;
  }
  // The second tenth of the moves, and the last.
  const std::ptrdiff_t tenth = (moves + 9) / 10;
  figures["megabytes_early"] = median({resident.begin() + tenth, resident.begin() + 2 * tenth});
  figures["megabytes_late"] = median({resident.end() - tenth, resident.end()});
  figures["heap_megabytes_late"] = heap_megabytes();
  figures["slider_longest_stall_ms"] = stalls.longest_ms();
  figures["slider_median_ms"] = median(delays);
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
  trigger(window, "run");
  run_until(
      [&] { return !runs.active() || (!runs.starting() && runs.result()->seconds.running > 0.4); });
  if (!runs.active()) return;
  const Stopwatch since_pause;
  trigger(window, "pause");
  run_until([&] { return !runs.active() || runs.result()->status == Status::paused; });
  figures["pause_ms"] = since_pause.ms();
  trigger(window, "pause");
  QTest::qWait(100);
  if (!runs.active()) return;
  const Stopwatch since_cancel;
  trigger(window, "cancel");
  run_until([&] { return !runs.active(); });
  figures["cancel_ms"] = since_cancel.ms();
}

QJsonObject measure_tabs(MainWindow& window, const QString& pictures) {
  QJsonObject figures;
  auto* tabs = window.findChild<QTabWidget*>("views");
  for (int tab = tabs->count() - 1; tab >= 0; --tab) {
    figures[tabs->tabText(tab)] = timed([&] { tabs->setCurrentIndex(tab); });
    if (!pictures.isEmpty()) window.grab().save(QString("%1/end-%2.png").arg(pictures).arg(tab));
  }
  return figures;
}

/// From the menu until the file is written. `table` is a part of its name, or empty for HDF5.
QJsonObject measure_export(MainWindow& window, const QString& table) {
  const QTemporaryDir folder;
  const QString file = folder.filePath(table.isEmpty() ? "result.h5" : "table.csv");
  QJsonObject figures = timed([&] {
    trigger(window, table.isEmpty() ? "export" : "export table");
    if (!table.isEmpty()) {
      auto* tables = testing::find<QComboBox>(window, "table");
      tables->setCurrentIndex(tables->findText(table, Qt::MatchContains));
      if (tables->currentIndex() < 0) throw Refusal({}, "there is no table " + table.toStdString());
    }
    run_until_settled();
    testing::pick_file(window, file);
  });
  figures["megabytes"] = static_cast<double>(QFileInfo(file).size()) / 1e6;
  return figures;
}

/// The overview's largest chart, as the start page shows it.
void save_card(MainWindow& window, const QString& file) {
  QTest::qWait(400);
  figure_image(*foremost_figure(window), {120, 75, 10})
      .scaledToWidth(416, Qt::SmoothTransformation)
      .convertToFormat(QImage::Format_RGB444)
      .save(file, "PNG", 0);
}

void measure_run(MainWindow& window, const QString& pictures, QJsonObject& figures) {
  RunController& runs = window.workspace().runs();
  StallMeter stalls;
  const double worked = thread_cpu_ms();
  trigger(window, "run");
  run_until([&] { return !runs.active() || (runs.result() && runs.result()->progress > 0.5); });
  if (!runs.result()) {
    throw Refusal({}, window.workspace().document().problem().value_or(Problem{}).message);
  }
  QPixmap midway;
  if (!pictures.isEmpty() && runs.active()) {
    midway = window.grab();
    stalls.excuse();
  }
  run_until([&] { return !runs.active(); });
  run_until_settled();
  figures["longest_stall_ms"] = stalls.longest_ms();
  figures["work_ms"] = thread_cpu_ms() - worked;
  figures["longest_work_ms"] = stalls.longest_work_ms();
  if (!midway.isNull()) midway.save(pictures + "/mid-run.png");
}

void describe(const Result& result, QJsonObject& figures) {
  figures["status"] = qt(name_of(result.status));
  figures["device"] = qt(result.provenance->device);
  figures["instances"] = static_cast<qint64>(result.instances);
  figures["running_seconds"] = result.seconds.running;
  figures["wall_seconds"] = result.seconds.wall;
  figures["compile_seconds"] = result.seconds.compile;
  figures["busy_share"] = busy_share(result);
  figures["busy_share_of_wall"] = result.seconds.kernel / result.seconds.wall;
}

/// Fills in `figures` step by step, so that a step that fails takes no others with it.
void measure(const QCommandLineParser& options, QJsonObject& figures) {
  Engine engine(discover_devices);
  MainWindow window(engine, path_of(options.positionalArguments().value(0)));
  Document& document = window.workspace().document();
  RunController& runs = window.workspace().runs();
  runs.history().set_allowance(size_limit);
  const QStringList size = options.value("window").split('x');
  window.resize(size.value(0).toInt(), size.value(1).toInt());
  window.show();
  QApplication::processEvents();
  // Only the caller knows when the process began.
  figures["painted_at_ms"] = now_ms();
  figures["open"] = timed([&] {
    run_until([&] { return window.findChild<QWidget*>("study.rows") || document.problem(); });
  });
  figures["ready_at_ms"] = now_ms();

  const QString pictures = options.value("pictures");
  if (!pictures.isEmpty()) QDir().mkpath(pictures);
  Experiment experiment = document.experiment();
  if (!runs.result()) {
    app::apply_options(overrides(options), experiment);
    document.edit({}, [&](Experiment& edited) { edited = experiment; });
    run_until_settled();
    measure_run(window, pictures, figures);
  }
  describe(*runs.result(), figures);
  if (options.isSet("card")) save_card(window, options.value("card"));
  if (options.isSet("tabs") || !pictures.isEmpty())
    figures["tabs"] = measure_tabs(window, pictures);
  if (options.isSet("export")) figures["export"] = measure_export(window, {});
  if (options.isSet("table")) figures["table"] = measure_export(window, options.value("table"));
  if (options.isSet("slider")) {
    const auto moves = parse_count(options.value("moves").toStdString(), 2, 1'000'000, {});
    measure_slider(window, options.value("slider"), static_cast<int>(moves), figures);
    if (!pictures.isEmpty()) window.grab().save(pictures + "/slider.png");
  }
  if (options.isSet("cancel")) measure_cancel(window, experiment, figures);
}

}  // namespace
}  // namespace throng::ui

int main(int argc, char** argv) {
  using namespace throng::ui;
  if (!qEnvironmentVariableIsSet("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
  share_memory_pools();
  const QApplication application(argc, argv);
  const testing::Isolated isolated;
  QCommandLineParser options;
  options.addHelpOption();
  options.addPositionalArgument("FILE", "An experiment to run, or a result. Left out, an example.");
  options.addOptions({{"size", "Instances to run.", "N"},
                      {"rows", "Instances to list.", "N"},
                      {"set", "A parameter.", "NAME=VALUE"},
                      {"precision", "single or double.", "NAME"},
                      {"device", "As for throng run.", "NAME"},
                      {"data", "An input file.", "NAME=FILE"},
                      {"pictures", "Saves mid-run.png, and end-N.png for each tab.", "FOLDER"},
                      {"seconds", "A time limit for the run.", "N"},
                      {"tabs", "Then times the opening of each tab."},
                      {"export", "Then times Export HDF5."},
                      {"table", "Then times the export of the table with these words.", "TEXT"},
                      {"slider", "Then times this parameter's slider.", "NAME"},
                      {"moves", "How often the slider moves.", "N", "30"},
                      {"cancel", "Then times Pause and Cancel, in a run with no time limit."},
                      {"card", "Saves the example's picture for the start page.", "FILE"},
                      {"window", "The window's size in pixels.", "WxH", "1366x768"},
                      {"dark", "Uses the dark theme."}});
  options.process(application);
  apply_theme(options.isSet("dark") ? Theme::dark : Theme::light);
  QJsonObject figures;
  int status = 2;
  try {
    measure(options, figures);
    status = figures["status"] == "done" ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  std::cout << QJsonDocument(figures).toJson(QJsonDocument::Compact).toStdString() << '\n';
  return status;
}
