// The window in daily use: sliders, undo, history, exploring, figures and the desktop's habits.
#include <QClipboard>
#include <QDockWidget>
#include <QHeaderView>
#include <QListWidget>
#include <QMenu>
#include <QMimeData>
#include <QProcess>
#include <QSlider>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTreeView>
#include <cmath>

#include "core/experiment/experiment_file.hpp"
#include "core/result/result_file.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/charts/chart.hpp"
#include "ui/charts/image_chart.hpp"
#include "ui/state/exploration.hpp"

using namespace throng;
using namespace throng::ui;
using namespace throng::ui::testing;
namespace fs = std::filesystem;

namespace {

void move_held(QWidget* widget, QPointF to) {
  QMouseEvent move(QEvent::MouseMove, to, widget->mapToGlobal(to), Qt::NoButton, Qt::LeftButton,
                   {});
  QApplication::sendEvent(widget, &move);
}

void drag(QWidget* widget, QPointF from, QPointF to) {
  QTest::mousePress(widget, Qt::LeftButton, {}, from.toPoint());
  move_held(widget, to);
  QTest::mouseRelease(widget, Qt::LeftButton, {}, to.toPoint());
}

double value_in(const Experiment& experiment, const char* name) {
  return std::get<double>(experiment.find(name)->value);
}

}  // namespace

class InstrumentTest : public QObject, WindowFixture {
  Q_OBJECT

  void settle() {
    wait_until([this] { return !runs().active() && !runs().tuning(); }, "the slider's runs");
  }

  QTreeView* past_runs(int count) {
    if (!window_->findChild<QDockWidget*>("History")->isVisible()) press(Qt::CTRL | Qt::Key_H);
    auto* list = find<QTreeView>(*window_, "past runs");
    wait_until([&] { return list->model()->rowCount() == count; }, "the history", patience_ms / 8);
    return list;
  }

 private Q_SLOTS:
  void cleanup() {
    window_.reset();
    fs::remove_all(History::root());
    QSettings().clear();
  }

  void the_result_follows_a_slider_and_is_refined() {
    MainWindow& window = open_experiment(drawn);
    const auto before = run("2e6");
    auto* slider = find<QSlider>(window, "parameters.a#slider");
    const QPoint middle = slider->rect().center();
    QTest::mousePress(slider, Qt::LeftButton, {}, middle);
    move_held(slider, middle + QPoint(30, 0));
    wait_until([&] { return !runs().outdated() && is_over(runs().result()->status); },
               "a small run");
    QVERIFY(runs().result()->instances < before->instances);
    move_held(slider, middle + QPoint(60, 0));
    QTest::mouseRelease(slider, Qt::LeftButton, {}, middle + QPoint(60, 0));
    QTest::qWait(1);
    settle();
    const double a = value_in(document().experiment(), "a");
    const auto refined = runs().result();
    QVERIFY(a > 8 && runs().ghost() == before && runs().can_export());
    QCOMPARE(refined->instances, before->instances);
    QVERIFY(within<Chart>("overview mean")->plot().traces[1].ghost);
    offer_picture(window, "slider");
    // A slider's result is the one that Run gives, and only Run's goes into the history.
    QVERIFY(run("2e6")->scalars[0].mean == refined->scalars[0].mean);
    past_runs(2);

    press(Qt::CTRL | Qt::Key_Z);
    press(Qt::CTRL | Qt::Key_Z);
    QVERIFY(document().experiment().find("a") == nullptr);
    press(Qt::CTRL | Qt::SHIFT | Qt::Key_Z);
    QCOMPARE(value_in(document().experiment(), "a"), a);
  }

  void undo_takes_back_typing_whole() {
    MainWindow& window = open_experiment(drawn);
    QVERIFY(QTest::qWaitForWindowActive(&window));
    type(window, "parameters.a", "123");
    type(window, "parameters.b", "x");
    auto* entry = find<QLineEdit>(window, "parameters.b");
    QTest::keyClick(find<QSlider>(window, "parameters.a#slider"), Qt::Key_Right);
    QVERIFY(!runs().tuning());
    QTest::keyClick(entry, Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(entry->text(), "0.1");
    QTest::keyClick(entry, Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(value_in(document().experiment(), "a"), 123.0);
    QTest::keyClick(entry, Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(find<QLineEdit>(window, "parameters.a")->text(), "7");
  }

  void runs_and_sliders_queue_behind_a_run() {
    MainWindow& window = open_experiment(std::string(drawn).insert(0, "study.rows = 0\n"));
    type(window, "study.size", "1e12");
    click(window, "run");
    wait_until([this] { return runs().result() && runs().result()->instances > 0; }, "instances");
    type(window, "study.size", "500");
    click(window, "run");
    QTest::keyClick(find<QSlider>(window, "parameters.a#slider"), Qt::Key_PageUp);
    QCOMPARE(text_of(window, "note"), "Queued: 1 more run, then the slider's new value");
    QCOMPARE(runs().result()->planned, size_limit);
    click(window, "cancel");
    QCOMPARE(finish()->instances, 500U);
    past_runs(2);
  }

  void history_compares_restores_and_survives() {
    open_experiment(drawn);
    const double first = run("20000")->scalars[0].mean;
    type(*window_, "parameters.a", "9");
    const double second = run("20000")->scalars[0].mean;
    QTreeView* list = past_runs(2);
    list->setCurrentIndex(list->model()->index(1, 0));
    QTest::keyClick(list, Qt::Key_F2);
    QTest::keyClicks(find<QLineEdit>(*list), "<b>");
    Q_EMIT runs().history().changed();
    QTest::keyClicks(find<QLineEdit>(*list), "base\r");
    QTRY_COMPARE(list->model()->index(1, 0).data().toString(), "<b>base");
    QTest::keyClick(list, Qt::Key_Space);
    QTRY_COMPARE(within<Chart>("overview mean")->plot().traces.back().name, "<b>base");
    open_tab("Overview");
    open_tab("Compare");
    QCOMPARE(cell("setting differences", 0, 0) + cell("setting differences", 0, 2), "a7");
    QVERIFY(std::abs(cell("output differences", 0, 2).section(' ', 0, 0).toDouble() -
                     (second - first)) < 1e-3);

    // The next day, with a damaged run and damaged settings among the rest.
    fs::create_directory(History::root() / "damaged");
    replace_file(History::root() / "damaged" / "run.json", "{\"name\": [");
    for (const char* key : {"docks", "geometry", "recent", "theme"}) QSettings().setValue(key, "?");
    MainWindow& window = open_window();
    list = past_runs(3);
    list->setCurrentIndex(list->model()->index(0, 0));
    click(window, "restore run");
    QVERIFY(answer(window, QMessageBox::Ok).contains("could not be restored"));
    list->setCurrentIndex(list->model()->index(2, 0));
    QCOMPARE(list->currentIndex().data().toString(), "<b>base");
    click(window, "restore run");
    QTRY_VERIFY(runs().result() && runs().result()->scalars[0].mean == first);
    QCOMPARE(document().experiment().model, "ishigami");

    click(window, "delete runs");
    answer(window, QMessageBox::Cancel);
    QVERIFY(fs::exists(runs().file().path));
    click(window, "delete runs");
    answer(window, QMessageBox::Yes);
    past_runs(2);
    QVERIFY(!runs().can_export());
  }

  void instances_are_selected_sorted_and_adopted() {
    MainWindow& window = open_experiment(drawn);
    const auto result = run("20000");
    open_tab("Explore");
    auto* image = within<ImageChart>("explore");
    const QList<double>& counts = image->plot().values;
    QCOMPARE(std::reduce(counts.begin(), counts.end()), 20000.0);
    drag(image, image->frame().to_pixels({0, 8.05}), image->frame().to_pixels({3.1, -2}));
    QTRY_VERIFY(text_of(window, "selected").contains("selected of 20,000"));
    const int selected = text_of(window, "selected").section(' ', 0, 0).remove(',').toInt();
    QVERIFY(std::abs(selected - 10'000) < 400);

    auto* table = within<QTableView>("instance table");
    QHeaderView* header = table->horizontalHeader();
    for (int clicks = 0; clicks < 2; ++clicks)
      QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                        {header->sectionViewportPosition(2) + 20, 5});
    QTRY_VERIFY(cell("instance table", 0, 2).toDouble() > 8);
    const double y = cell("instance table", 0, 2).toDouble();
    QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, {20, 8});
    QTRY_VERIFY(text_of(window, "picked").contains("succeeded"));
    offer_picture(window, "explore");
    click(window, "replay picked");
    wait_until(
        [&] {
          return text_of(window, "replay status")
              .contains("instance " + cell("instance table", 0, 0));
        },
        "the replay", patience_ms / 4);
    click(window, "adopt picked");
    QVERIFY(std::abs(run("1")->scalars[0].mean - y) < 1e-4);
  }

  void a_file_that_was_replaced_is_explored_afresh() {
    const auto write = [this](std::uint64_t size) {
      Experiment experiment = parse_experiment(drawn, "experiment.toml");
      experiment.study.size = size;
      fs::remove(file("again.h5"));
      engine_.start(make_plan(experiment), {.result_file = file("again.h5")})->wait();
    };
    write(300);
    MainWindow& window = open_window(file("again.h5"));
    open_tab("Explore");
    QTRY_COMPARE(text_of(window, "selected"), "300 listed.");
    write(400);
    open_tab("Overview");
    window.workspace().open(file("again.h5"));
    QTRY_COMPARE(runs().result()->instances, 400U);
    open_tab("Explore");
    QTRY_COMPARE(text_of(window, "selected"), "400 listed.");

    const Exploration few =
        explore({.file = file("again.h5"), .x = {"x1"}, .y = {"y"}, .most = 50}, {});
    QVERIFY(few.listed == 400 && few.selected == 50 && few.columns.at("y")->size() == 50);
  }

  void failures_are_placed() {
    // The fourth power of x3 overflows above 1.16e77.
    MainWindow& window = open_experiment(
        "model = 'ishigami'\nparameters.x3 = { draw = 'log-uniform', from = 1e70, to = 1e80 }\n");
    QVERIFY(run("5000")->failed > 0);
    open_tab("Explore");
    choose(window, "explore Colour", "Failures");
    const ImagePlot& plot = within<ImageChart>("explore")->plot();
    QTRY_COMPARE(plot.title, "Where instances failed");
    QCOMPARE(plot.values[plot.cell_at({76, 0}).value()], 0.0);
    QCOMPARE(plot.values[plot.cell_at({79, 0}).value()], 100.0);
    offer_picture(window, "failures");
  }

  void a_chart_zooms_reads_and_exports() {
    MainWindow& window = open_experiment(
        "model = 'ishigami'\nstudy.kind = 'sweep'\nparameters.a = [-10, 0, 10, 100]\n");
    apply_theme(Theme::dark);
    run("2");
    auto* chart = within<Chart>("sweep curves");
    const Frame whole = chart->frame();
    const double y = chart->plot().traces[0].y[2];
    QCOMPARE(chart->describe(whole.to_pixels({10, y}) + QPointF(3, 3)),
             "a: 10\ny: " + rounded(y, 6));
    QTest::keyClick(chart, Qt::Key_Plus);
    const Region zoomed = chart->frame().shown;
    QVERIFY(zoomed.x.from > whole.shown.x.from);
    drag(chart, whole.area.center(), whole.area.center() - QPointF(50, 0));
    QVERIFY(chart->frame().shown.x.from > zoomed.x.from);
    QTest::keyClick(chart, Qt::Key_Home);
    QVERIFY(chart->frame().shown == whole.shown);
    click(*chart, "chart menu");
    click_item("Logarithmic Horizontal");
    QCOMPARE(chart->drawn_points(), 6);
    click(*chart, "chart menu");
    click_item("Logarithmic Horizontal");

    for (const char* name : {"f.png", "f.svg", "f.pdf", "f.csv"}) {
      click(*chart, "chart menu");
      click_item("Export Figure");
      pick_file(window, folder_.filePath(name));
      QVERIFY(!written(name).empty());
      if (qEnvironmentVariableIsSet("THRONG_PICTURES")) {
        replace_with_copy(path_of(qEnvironmentVariable("THRONG_PICTURES")) / name, file(name));
      }
    }
    const QImage image(folder_.filePath("f.png"));
    QCOMPARE(image.width(), 1890);
    QCOMPARE(image.pixelColor(2, 2), Qt::white);
    QVERIFY(qt(written("f.svg")).contains("95% interval"));
    QVERIFY(written("f.pdf").starts_with("%PDF"));
    QVERIFY(qt(written("f.csv")).contains("dots,-10,"));
    apply_theme(Theme::light);
  }

  void a_list_grows_and_shrinks() {
    MainWindow& window = open_window(example("cube60.toml"));
    const auto length = [this](const char* name) {
      wait_until([this] { return !document().checking(); }, "the check");
      return std::get<std::vector<double>>(document().experiment().find(name)->value).size();
    };
    // The last field of the form, which is built a few at a time.
    find<QWidget>(window, "parameters.event_limit");
    QTest::qWait(50);
    click(window, "parameters.mua#grow");
    QCOMPARE(length("mus"), 2U);
    QVERIFY(!document().problem());
    click(window, "parameters.mus#shrink");
    QCOMPARE(length("mua"), 1U);
  }

  void files_come_from_examples_drops_and_the_recent_list() {
    MainWindow& window = open_window();
    auto* examples = find<QListWidget>(window, "examples");
    QTRY_VERIFY(examples->count() > 1);
    offer_picture(window, "start");
    QTest::mouseClick(examples->viewport(), Qt::LeftButton, {},
                      examples->visualItemRect(examples->item(1)).center());
    QTRY_COMPARE(qt(document().experiment().title), examples->item(1)->text());

    replace_file(file("dropped.toml"), drawn);
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(folder_.filePath("dropped.toml"))});
    QDragEnterEvent enter({}, Qt::CopyAction, &data, {}, {});
    QDropEvent drop({}, Qt::CopyAction, &data, {}, {});
    QApplication::sendEvent(&window, &enter);
    QApplication::sendEvent(&window, &drop);
    QTRY_COMPARE(document().experiment().model, "ishigami");
    press(Qt::Key_F1);
    QVERIFY(find<QTextBrowser>(window)->toPlainText().startsWith("The window"));
    auto* page = find<QTextBrowser>(window);
    Q_EMIT page->anchorClicked(QUrl("tutorial.md#4-check-it"));
    QTRY_COMPARE(page->cursorForPosition({30, 8}).block().text(), "4. Check it");
    Q_EMIT page->anchorClicked(QUrl("window.md#studies"));
    offer_picture(*find<QDialog>(window, "manual"), "manual");
    press(Qt::CTRL | Qt::Key_H);
    QVERIFY(window.close());

    MainWindow& next = open_window();
    QVERIFY(next.findChild<QDockWidget*>("History")->isVisible());
    auto* recent = next.findChild<QMenu*>("recent");
    recent->popup({});
    QTest::keyClick(recent, Qt::Key_Down);
    QTest::keyClick(recent, Qt::Key_Return);
    QTRY_COMPARE(document().file(), file("dropped.toml"));
  }

  void the_copied_command_gives_the_same_result() {
    MainWindow& window =
        open_experiment(std::string("title = \"$(touch oops) `x` END\"\n") + drawn);
    const double mean = run("300")->scalars[0].mean;
    click(window, "export");
    QTRY_VERIFY(text_of(window, "contents").contains("each of the 300 instances"));
    offer_picture(*find<QFileDialog>(window), "export");
    find<QFileDialog>(window)->reject();
    if (!QFile::exists(QApplication::applicationDirPath() + "/throng"))
      QSKIP("throng is not built");
    from_menu("Edit", "Copy as Command Line");
    QProcess shell;
    shell.setWorkingDirectory(folder_.path());
    shell.start("sh", {"-c", "PATH=$0:$PATH\n" + QApplication::clipboard()->text() + "rm $settings",
                       QApplication::applicationDirPath()});
    QVERIFY(shell.waitForFinished(patience_ms));
    QVERIFY(read_result(file("result.h5")).scalars[0].mean == mean);
    QVERIFY(!fs::exists(file("oops")));
  }
};

QTEST_MAIN(InstrumentTest)
#include "instrument_test.moc"
