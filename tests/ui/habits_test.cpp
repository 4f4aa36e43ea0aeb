// Finding and editing settings, reading and exporting charts, the disk, locales and small screens.
#include <QCheckBox>
#include <QDockWidget>
#include <QDoubleSpinBox>
#include <QListWidget>
#include <QScrollArea>
#include <QScrollBar>
#include <QSlider>
#include <QToolTip>

#include "core/experiment/experiment_file.hpp"
#include "core/model/catalogue.hpp"
#include "core/result/row_reader.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/charts/chart.hpp"
#include "ui/charts/image_chart.hpp"

using namespace throng;
using namespace throng::ui;
using namespace throng::ui::testing;
namespace fs = std::filesystem;

namespace {

void turn_wheel(QWidget* widget, QPointF at, int notches) {
  QWheelEvent wheel(at, widget->mapToGlobal(at), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase,
                    false);
  QApplication::sendEvent(widget, &wheel);
}

}  // namespace

class HabitsTest : public QObject, WindowFixture {
  Q_OBJECT

  [[nodiscard]] const Study& study() { return document().experiment().study; }

 private Q_SLOTS:
  void cleanup() {
    window_.reset();
    fs::remove_all(History::root());
    QSettings().clear();
    QLocale::setDefault(QLocale::c());
  }

  void a_setting_is_found_and_tuned_from_the_keyboard() {
    MainWindow& window = open_window(example("cube60.toml"));
    auto* other = find<QWidget>(window, "parameters.event_limit");
    press(Qt::CTRL | Qt::Key_F);
    QTest::keyClicks(window.focusWidget(), "STRENGTH");
    QVERIFY(!other->isVisible());
    offer_picture(window, "find");
    from_menu("Run", "Follow the Sliders");
    press(Qt::CTRL | Qt::Key_F);
    for (const char* next : {"parameters.strength", "parameters.strength#slider"}) {
      press(Qt::Key_Tab);
      QCOMPARE(window.focusWidget()->objectName(), next);
    }
    press(Qt::Key_Right);
    QVERIFY(std::get<double>(document().experiment().find("strength")->value) > 1);
    QVERIFY(!runs().tuning());
    press(Qt::CTRL | Qt::Key_F);
    press(Qt::Key_Escape);
    QVERIFY(other->isVisible());
  }

  void every_rare_setting_is_edited_and_undone() {
    MainWindow& window = open_experiment(drawn);
    const std::string before = to_toml(document().experiment(), {});
    choose(window, "study.kind", "Sensitivity: what matters");
    auto* ticks = find<QListWidget>(window, "study.over#list");
    ticks->setCurrentRow(0);
    QTest::keyClick(ticks, Qt::Key_Space);
    QCOMPARE(study().over, std::vector<std::string>{"x2"});
    ticks->setCurrentRow(1);
    QTest::keyClick(ticks, Qt::Key_Space);
    QCOMPARE(ticks->item(1)->checkState(), Qt::Checked);
    QCOMPARE(run("256")->sensitivity.factors.size(), 1U);
    click(window, "more about the study");
    offer_picture(window, "over");

    choose(window, "study.kind", "Fit: the best parameters");
    choose(window, "study.aim", "Maximise");
    type(window, "study.population", "3");
    QVERIFY(!text_of(window, "study.population#problem").isEmpty());
    type(window, "study.population", "16");
    type(window, "study.searches", "2");
    type(window, "study.goal", "8.09");
    choose(window, "study.statistic", "A log-likelihood");
    QTest::keyClick(find<QCheckBox>(window, "study.common_random_numbers"), Qt::Key_Space);
    click(window, "more about the study");
    offer_picture(window, "fit settings");
    choose(window, "study.search", "From the values in the form");
    type(window, "study.perturb", "10");
    const FitSettings fit =
        parse_experiment(to_toml(document().experiment(), {}), "x.toml").study.fit;
    QVERIFY(fit.population == 16 && fit.searches == 2 && fit.goal == 8.09 && fit.perturb == 0.1);
    QVERIFY(fit.statistic == Statistic::log_likelihood && !fit.common_random_numbers);
    for (int steps = 0; steps < 50 && document().can_undo(); ++steps) press(Qt::CTRL | Qt::Key_Z);
    QCOMPARE(to_toml(document().experiment(), {}), before);
  }

  void further_precisions_are_added_and_removed() {
    MainWindow& window = open_window(example("gene-circuit-robustness.toml"));
    choose(window, "study.until", "Weighted squared error is within");
    click(window, "study.until#add");
    click(window, "study.until#add");
    type(window, "study.until#2", "5%");
    const Target third = study().until.at(2);
    QVERIFY(third.relative && third.within == 0.05 && third.output != study().until[1].output);
    click(window, "more about the study");
    offer_picture(window, "precisions");
    click(window, "study.until#1remove");
    QVERIFY(study().until.size() == 2 && study().until[1] == third);
  }

  void the_history_asks_before_it_outgrows_its_allowance() {
    MainWindow& window = open_experiment(drawn);
    runs().history().set_allowance(2'000'000);
    const auto first = run("20000");
    type(window, "study.size", "1e5");
    click(window, "run");
    offer_picture(*find<QMessageBox>(window), "allowance");
    QVERIFY(answer(window, QMessageBox::Open).contains("past the 2"));
    QVERIFY(finish() == first);
    QVERIFY(window.findChild<QDockWidget*>("History")->isVisible());

    click(window, "run");
    answer(window, QMessageBox::No);
    QCOMPARE(finish()->instances, 100'000U);
    QCOMPARE(RowReader(runs().file().path).rows(), 0U);
    click(window, "run");
    answer(window, QMessageBox::Yes);
    finish();
    QCOMPARE(RowReader(runs().file().path).rows(), 100'000U);
    QCOMPARE(History::allowance(), 1'000'000'000U);
    QTRY_COMPARE(runs().history().runs().size(), 3U);
  }

  void a_chart_answers_the_wheel_the_pointer_and_its_legend() {
    MainWindow& window = open_window(example("gene-circuit-robustness.toml"));
    run("16");
    auto* chart = within<Chart>("picture pattern");
    QTest::qWait(50);
    const Frame whole = chart->frame();
    turn_wheel(chart, whole.area.center(), 2);
    QVERIFY(chart->frame().shown.x.from > whole.shown.x.from);
    QTest::mouseDClick(chart, Qt::LeftButton);
    QVERIFY(chart->frame().shown == whole.shown);
    QMouseEvent hover(QEvent::MouseMove, whole.area.center(), {}, Qt::NoButton, Qt::NoButton, {});
    QApplication::sendEvent(chart, &hover);
    QVERIFY(QToolTip::text().contains("Position"));

    // The legend's last entry stands for the observed values.
    const qsizetype points = chart->drawn_points();
    const QPoint entry(chart->width() - 30, 16);
    QTest::mouseClick(chart, Qt::LeftButton, {}, entry);
    QVERIFY(chart->drawn_points() < points);
    offer_picture(window, "legend");
    press(Qt::CTRL | Qt::SHIFT | Qt::Key_F);
    find<QDoubleSpinBox>(window, "figure width")->selectAll();
    QTest::keyClicks(find<QDoubleSpinBox>(window, "figure width"), "254");
    pick_file(window, folder_.filePath("curves.svg"));
    const QString svg = qt(written("curves.svg"));
    QVERIFY(svg.contains("width=\"254mm\"") && svg.contains("kni") && !svg.contains("Observed"));
    QVERIFY(svg.contains("(Time: "));
    QTRY_COMPARE(text_of(window, "note"), "Exported curves.svg");
    QTest::mouseClick(chart, Qt::LeftButton, {}, entry);
    QCOMPARE(chart->drawn_points(), points);

    auto* tabs = find<QTabWidget>(window, "views");
    for (int notch = 0; notch < 12; ++notch) turn_wheel(tabs->tabBar(), {5, 5}, -1);
    QCOMPARE(tabs->tabText(tabs->currentIndex()), "Timing");
    press(Qt::CTRL | Qt::Key_PageDown);
    QCOMPARE(tabs->tabText(tabs->currentIndex()), "Overview");
  }

  void sweeps_are_compared_and_a_map_is_exported_without_loss() {
    MainWindow& window = open_experiment(
        "model = 'ishigami'\nstudy.kind = 'sweep'\n[parameters]\nx1 = [0, 1]\nx2 = [1, 2]\n");
    run("1");
    within<ImageChart>("sweep map")->setFocus();
    press(Qt::CTRL | Qt::SHIFT | Qt::Key_F);
    pick_file(window, folder_.filePath("map.pdf"));
    const QByteArray pdf = QByteArray::fromStdString(written("map.pdf"));
    QVERIFY(pdf.contains("/Image") && !pdf.contains("/DCTDecode"));

    QTRY_COMPARE(runs().history().runs().size(), 1U);
    runs().history().set_compared(0, true);
    QTRY_VERIFY(runs().history().compared().begin()->second);
    type(window, "parameters.a", "8");
    run("1");
    open_tab("Compare");
    QCOMPARE(cell("output differences", 1, 0), "y at x1 = 0, x2 = 2");
    QVERIFY(std::abs(cell("output differences", 1, 2).toDouble() - std::pow(std::sin(2), 2)) <
            1e-4);
  }

  void instances_are_explored_from_the_keyboard() {
    MainWindow& window = open_experiment(drawn);
    run("20000");
    open_tab("Explore");
    auto* image = within<ImageChart>("explore");
    QTest::keyClicks(image, "+++\r");
    QTRY_VERIFY(text_of(window, "selected").contains("selected of"));
    QTest::keyClick(image, Qt::Key_Space);
    QTRY_VERIFY(text_of(window, "picked").contains("succeeded"));
    const int first = cell("instance table", 0, 0).toInt();
    within<QTableView>("instance table")->setFocus();
    press(Qt::Key_S);
    QTRY_VERIFY(cell("instance table", 0, 0).toInt() > first);
    QCOMPARE(within<QTableView>("instance table")->horizontalScrollBar()->maximum(), 0);
  }

  void the_box_of_particles_is_exported() {
    MainWindow& window = open_experiment(
        "model = 'particles'\n[parameters]\ncount = 108\ncutoff = 2\nsweeps = 20\n");
    run("2");
    open_tab("One replica's box");
    for (const char* name : {"box.csv", "box.svg"}) {
      from_menu("File", "Export Figure");
      pick_file(window, folder_.filePath(name));
      QVERIFY(!written(name).empty());
    }
    QCOMPARE(std::ranges::count(written("box.csv"), '\n'), 109);
    QCOMPARE(qt(written("box.svg")).count("<circle"), 108);
  }

  void files_are_the_same_in_every_locale() {
    std::vector<std::string> files;
    for (const QLocale& locale : {QLocale::c(), QLocale(QLocale::German), QLocale("ar_EG")}) {
      QLocale::setDefault(locale);
      MainWindow& window = open_experiment(drawn);
      type(window, "parameters.a", locale.language() == QLocale::German ? "2,5" : "2.5");
      run("2000");
      press(Qt::CTRL | Qt::Key_S);
      QTRY_VERIFY(!document().modified());
      open_tab("Distribution");
      within<Chart>("histogram");
      fs::remove(file("bars.csv"));
      press(Qt::CTRL | Qt::SHIFT | Qt::Key_F);
      pick_file(window, folder_.filePath("bars.csv"));
      files.push_back(written("experiment.toml") + written("bars.csv"));
    }
    QVERIFY(qt(files[0]).contains("a = 2.5"));
    QCOMPARE(std::ranges::count(files, files[0]), 3);
  }

  void damaged_settings_and_history_stop_nothing() {
    const fs::path settings = path_of(QSettings().fileName());
    fs::create_directories(settings.parent_path());
    replace_file(
        settings,
        std::string(
            "[General\n\0\xff=@Variant(\\x7f\nhistory%20allowance=-x\ndocks=@ByteArray(\\xff", 70));
    fs::create_directories(History::root() / "run" / "run.json");
    replace_file(History::root() / "run" / "result.h5", "\x89HDF\r\n\x1a\n");
    replace_file(History::root() / "stray", "");
    open_experiment(drawn);
    QCOMPARE(run("100")->instances, 100U);
    QTRY_COMPARE(runs().history().runs().size(), 2U);
  }

  void each_example_fits_a_small_screen() {
    for (const fs::path& file : shipped_examples()) {
      MainWindow& window = open_window(file);
      find<QWidget>(window, "study.rows");
      QTest::qWait(10);
      const auto* form = find<QScrollArea>(*window.findChild<QDockWidget*>("Experiment"));
      QVERIFY2(window.size() == QSize(1366, 740), file.c_str());
      QVERIFY2(form->horizontalScrollBar()->maximum() == 0 && form->height() > 300, file.c_str());
      QVERIFY2(fs::exists(fs::path(file).replace_extension(".png")), file.c_str());
    }
  }
};

QTEST_MAIN(HabitsTest)
#include "habits_test.moc"
