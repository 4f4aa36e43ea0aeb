// Each kind of study, set up in the form and read from its views. The model is Ishigami's function,
// y = sin x1 + a sin² x2 + b x3⁴ sin x1, so the right answers are known.
#include <cmath>
#include <numbers>

#include "tests/ui/window_fixture.hpp"
#include "ui/charts/chart.hpp"
#include "ui/charts/image_chart.hpp"

using namespace throng;
using namespace throng::ui;
using namespace throng::ui::testing;

namespace {

double ishigami(double x1, double x2, double a = 7) {
  return 1.1 * std::sin(x1) + a * std::pow(std::sin(x2), 2);
}

}  // namespace

class StudyWindowTest : public QObject, WindowFixture {
  Q_OBJECT

  double fixed(const std::string& name) {
    return std::get<double>(document().experiment().find(name)->value);
  }

 private Q_SLOTS:
  void cleanup() { window_.reset(); }

  void a_sweep_draws_curves_and_a_map() {
    MainWindow& window = open_experiment("model = 'ishigami'\n");
    choose(window, "parameters.x1#law", "Steps");
    QCOMPARE(document().experiment().study.kind, StudyKind::sweep);
    type(window, "parameters.x1#from", "-2");
    type(window, "parameters.x1#to", "2");
    type(window, "parameters.x1#steps", "9");
    run("1");
    QCOMPARE(within<Chart>("sweep curves")->plot().traces[0].y.back(), ishigami(2, 1));

    choose(window, "parameters.a#law", "List");
    type(window, "parameters.a#values", "1, 2; 4");
    choose(window, "parameters.x3#law", "Normal");
    run("8");
    QCOMPARE(text_of(window, "estimate"), "27 of 27 points");
    const Trace& errors = within<Chart>("sweep curves")->plot().traces[1];
    QVERIFY(errors.kind == Trace::Kind::whiskers && errors.y[0] > errors.low[0]);
    auto* map = within<ImageChart>("sweep map");
    QCOMPARE(map->plot().image.size(), QSize(9, 3));
    QCOMPARE(map->plot().values[2 * 9 + 4], ishigami(0, 1, 4));
    click_at(map, {0.5, 2});
    open_tab("Overview");

    trigger("export table");
    pick_file(window, folder_.filePath("points"));
    QCOMPARE(std::ranges::count(written("points.csv"), '\n'), 28);
    click(*find<QWidget>(window, "sweep map"), "adopt picked");
    QCOMPARE(fixed("x1"), 0.5);
    QCOMPARE(fixed("a"), 4.0);
    QCOMPARE(document().experiment().study.kind, StudyKind::ensemble);
    open_tab("Points");
    QCOMPARE(cell("points", 26, 0), "2");
  }

  void a_dense_sweep_has_a_band() {
    open_experiment(
        "model = 'ishigami'\nstudy.kind = 'sweep'\n[parameters]\n"
        "x1 = { from = -3, to = 3, steps = 500 }\nx2 = { from = 0, to = 3 }\n");
    run("4");
    const Trace& interval = within<Chart>("sweep curves")->plot().traces[1];
    QVERIFY(interval.kind == Trace::Kind::band && interval.y[499] > interval.low[499]);
  }

  void a_design_covers_what_had_steps() {
    MainWindow& window = open_experiment(
        "model = 'ishigami'\nstudy.kind = 'sweep'\n"
        "[parameters]\nx1 = [-3, 3]\nx2 = { from = 0, to = 3, steps = 4 }\n");
    choose(window, "study.design", "Sobol sequence");
    type(window, "study.points", "1024");
    QCOMPARE(run("1")->sweep.finished, 1024U);
    const ImagePlot& map = within<ImageChart>("sweep map")->plot();
    QVERIFY(std::abs(map.values[map.cell_at({1.5, 1.5}).value()] - ishigami(1.5, 1.5)) < 0.3);
    open_tab("Overview");
  }

  void sensitivity_names_what_does_not_matter() {
    MainWindow& window = open_window(example("ishigami.toml"));
    run("16384");
    const Plot& plot = within<Chart>("indices")->plot();
    QCOMPARE(plot.y.labels, QStringList({"x3", "x2", "x1"}));
    QVERIFY(std::abs(plot.traces[0].x[2] - 0.3139) < 0.02);
    QCOMPARE(plot.traces[0].x[0], 0.0);
    QCOMPARE(cell("index table", 2, 1), "indistinguishable from zero");
    offer_picture(window, "sensitivity");
  }

  void a_run_goes_to_a_precision_and_is_extended() {
    MainWindow& window =
        open_experiment("model = 'ishigami'\nparameters.x2 = {from = 0, to = 3}\n");
    const double first = run("1000")->scalars[0].mean;
    click(window, "extend");
    const auto extended = finish();
    QCOMPARE(extended->instances, 4000U);
    QVERIFY(extended->scalars[0].mean != first);
    QVERIFY(run("4000")->scalars[0].mean == extended->scalars[0].mean);

    choose(window, "study.until", "y is within");
    type(window, "study.until#within", "0.5%");
    click(window, "extend");
    QVERIFY(finish()->converged);
    QVERIFY(text_of(window, "study progress").contains("precision is reached"));

    type(window, "study.until#within", "1e-6");
    type(window, "study.seconds", "0.3");
    click(window, "extend");
    const auto stopped = finish();
    QVERIFY(stopped->unfinished);
    QVERIFY(text_of(window, "study progress").contains("y holds the run back"));
    offer_picture(window, "precision");

    type(window, "seed", "2");
    click(window, "extend");
    QVERIFY(answer(window, QMessageBox::Ok).contains("seed"));
    QVERIFY(runs().result() == stopped);
  }

  void a_fit_is_set_up_read_and_adopted() {
    MainWindow& window = open_experiment("model = 'ishigami'\n");
    choose(window, "study.kind", "Fit: the best parameters");
    choose(window, "study.aim", "Maximise");
    click(window, "run");
    QVERIFY(text_of(window, "settings#problem").contains("nothing is free"));
    for (const QString name : {"parameters.x1", "parameters.x2"}) {
      QTest::keyClick(find<QAbstractButton>(window, name + "#free"), Qt::Key_Space);
      type(window, name + "#to", "3");
    }
    type(window, "study.seconds", "20");
    const auto result = run("1");
    QVERIFY(std::abs(result->fit.objective - 8.1) < 1e-6);
    QVERIFY(text_of(window, "study progress").contains("scored again"));
    QVERIFY(within<Chart>("search")->drawn_points() > 0);
    open_tab("Overview");
    open_tab("Values");
    QVERIFY(cell("values", 0, 1).startsWith("1.57"));
    open_tab("All Fits");
    QVERIFY(cell("signs", 0, 4).startsWith("+ in all"));
    click(window, "adopt best");
    QVERIFY(std::abs(fixed("x2") - std::numbers::pi / 2) < 1e-3);
    QCOMPARE(run("1")->scalars[0].mean, result->fit.objective);
  }

  void measurements_are_fitted() {
    QString rows = "x2,y\n";
    for (int i = 1; i <= 12; ++i) {
      rows += QString("%1,%2\n").arg(i / 4.0).arg(ishigami(1, i / 4.0, 5) + (i % 2 - 0.5) / 10);
    }
    replace_file(file("measured.csv"), rows.toStdString());
    MainWindow& window = open_experiment(
        "model = 'ishigami'\nstudy = { kind = 'fit', seconds = 20 }\n"
        "[parameters]\na = { from = 1, to = 9 }\nb = { from = -1, to = 1 }\n");
    choose(window, "study.aim", "Measurements");
    pick_file(window, folder_.filePath("measured.csv"));
    QVERIFY(std::abs(run("1")->fit.parameters[0].value - 5) < 0.1);
    QCOMPARE(within<Chart>("measured")->plot().traces[1].x.size(), 12U);
    open_tab("Overview");
    open_tab("Correlations");
    // A higher offset leaves less for a to explain.
    QVERIFY(within<ImageChart>("correlations")->plot().values[0] < -0.5);
  }

  void a_matrix_has_a_tick_for_each_element() {
    MainWindow& window = open_window(example("gene-circuit-fit.toml"));
    auto* tick = find<QAbstractButton>(window, "parameters.T.hb.Kr#free");
    QVERIFY(tick->isChecked());
    QTest::keyClick(tick, Qt::Key_Space);
    type(window, "study.seconds", "1");
    const auto result = run("1");
    QVERIFY(std::ranges::count(result->fit.parameters, "T.hb.Kr", &FittedParameter::name) == 0);
    QVERIFY(std::ranges::count(result->fit.parameters, "T.Kr.hb", &FittedParameter::name) == 1);
    for (const char* tab : {"All Fits", "Values", "Overview"}) open_tab(tab);
    click(window, "save fitted");
    pick_file(window, folder_.filePath("best"));
    QVERIFY(written("best.txt").find("$eqparms") != std::string::npos);
  }
};

QTEST_MAIN(StudyWindowTest)
#include "study_window_test.moc"
