// Charts and pictures, on results made up for the purpose.
#include <QCheckBox>
#include <QPlainTextEdit>
#include <QSlider>
#include <QTabWidget>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "tests/ui/driving.hpp"
#include "ui/base/theme.hpp"
#include "ui/charts/chart.hpp"
#include "ui/charts/image_chart.hpp"
#include "ui/state/redraw_pace.hpp"
#include "ui/views/picture_view.hpp"
#include "ui/views/plots.hpp"
#include "ui/views/result_pane.hpp"

using namespace throng;
using namespace throng::ui;
using namespace throng::ui::testing;

namespace {

Axis counted(const std::string& name, std::size_t length, const std::string& unit = {}) {
  Axis axis{.name = name, .unit = unit, .values = std::vector<double>(length)};
  std::iota(axis.values.begin(), axis.values.end(), 0);
  return axis;
}

Result blank_result(std::vector<PictureSpec> pictures = {}) {
  Provenance provenance{.device = "cpu"};
  provenance.manifest.pictures = std::move(pictures);
  return {.provenance = std::make_shared<const Provenance>(provenance),
          .status = Status::done,
          .planned = 100,
          .instances = 100};
}

std::unique_ptr<View> picture_of(const PictureSpec& spec, ArraySummary array) {
  Result result = blank_result();
  result.arrays = {std::make_shared<const ArraySummary>(std::move(array))};
  std::unique_ptr<View> view(make_picture_view(spec));
  view->resize(900, 520);
  view->show();
  view->present({std::make_shared<const Result>(result)});
  QApplication::processEvents();
  return view;
}

QStringList labels_of(const std::vector<Tick>& ticks) {
  QStringList labels;
  for (const Tick& tick : ticks) labels << tick.label;
  return labels;
}

}  // namespace

class ViewsTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void initTestCase() {
    QLocale::setDefault(QLocale::c());
    apply_theme(Theme::light);
  }

  void ticks_are_round() {
    QCOMPARE(labels_of(linear_ticks(-0.13, 0.61, 5)), QStringList({"0", "0.2", "0.4", "0.6"}));
    QCOMPARE(labels_of(linear_ticks(0, 4.1e7, 3)), QStringList({"0", "2×10⁷", "4×10⁷"}));
    QCOMPARE(labels_of(log_ticks(2.5, 6.1, 6)), QStringList({"10³", "10⁴", "10⁵", "10⁶"}));
  }

  void ticks_are_distinct_and_in_range_at_any_scale() {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> unit;
    for (int trial = 0; trial < 2000; ++trial) {
      const double from = (unit(random) - 0.5) * std::pow(10.0, 40 * unit(random) - 20);
      const double width = std::abs(from) * std::pow(10.0, 12 * unit(random) - 9);
      const std::vector<Tick> ticks = linear_ticks(from, from + width, 6);
      QVERIFY(ticks.size() >= 2 && ticks.size() <= 7);
      QVERIFY(ticks.front().position >= from - 1e-6 * width);
      QVERIFY(ticks.back().position <= from + width + 1e-6 * width);
      QCOMPARE(labels_of(ticks).removeDuplicates(), 0);
    }
  }

  void bad_values_blank_no_chart() {
    Chart chart;
    chart.set_plot({.y = {.log = true},
                    .traces = {{.x = {1, 2, 3, 4, 5, 6}, .y = {1, 0, unknown, INFINITY, -1, 10}}}});
    QCOMPARE(chart.drawn_points(), 2);
  }

  void thinning_keeps_a_spike() {
    Trace trace{.x = counted("x", 100'000).values, .y = std::vector<double>(100'000)};
    trace.y[54'321] = 7;
    const QList<QPointF> points = project(Plot{.traces = {trace}}).shapes[0].points;
    QVERIFY(points.size() < 1000);
    QVERIFY(points.contains(QPointF(54'321, 7)));
  }

  void a_thinned_band_is_its_envelope() {
    Trace band{.kind = Trace::Kind::band, .x = counted("x", 100'000).values};
    for (const double x : band.x) {
      band.y.push_back(2 + std::cos(x * std::numbers::pi));
      band.low.push_back(-band.y.back());
    }
    const Projection::Shape shape = project(Plot{.traces = {band}}).shapes[0];
    for (qsizetype i = 1; i + 1 < shape.points.size(); ++i) {
      QCOMPARE(shape.points[i].y(), 3.0);
      QCOMPARE(shape.floor.at(i).y(), -3.0);
    }
    QVERIFY(shape.points.size() > 300 && shape.points.size() < 1000);
  }

  void redraws_leave_the_cores_to_a_run() {
    QCOMPARE(redraw_interval_ms(9, false, 2), 100.0);
    QCOMPARE(redraw_interval_ms(9, true, 16), 100.0);
    QCOMPARE(redraw_interval_ms(9, true, 2), 300.0);
    QCOMPARE(redraw_interval_ms(1000, false, 16), 500.0);
  }

  void convergence_has_its_band_and_guide() {
    Result result = blank_result();
    result.history_instances = {25, 100};
    result.scalars = {{.name = "y", .error = 1, .mean_history = {5, 6}, .error_history = {3, 1}}};
    const Shown shown{std::make_shared<const Result>(result), "y"};
    QCOMPARE(running_mean_plot(shown).traces[0].low[1], 6 - interval_95);
    QCOMPARE(error_plot(shown).traces[1].y, std::vector<double>({2, 1}));
  }

  void curves_start_on_the_liveliest_slice() {
    const auto view = picture_of({.output = "v", .x = "x", .series = "gene"},
                                 {.name = "v",
                                  .axes = {counted("only", 1),
                                           counted("time", 3),
                                           {.name = "gene", .labels = {"<b>", "c"}},
                                           counted("x", 2)},
                                  .mean = {0, 0, 0, 0, 1, 9, 2, 3, 1, 2, unknown, unknown}});
    auto* time = find<QSlider>(*view, "axis time");
    const Chart* chart = find<Chart>(*view);
    QVERIFY(view->findChild<QSlider*>("axis only") == nullptr);
    QCOMPARE(time->value(), 1);
    QCOMPARE(chart->plot().traces[0].y, std::vector<double>({1, 9}));
    QCOMPARE(chart->plot().traces[0].name, "<b>");
    QTest::keyClick(time, Qt::Key_Right);
    QCOMPARE(chart->drawn_points(), 2);
  }

  void a_map_shows_the_slice_with_its_peak() {
    constexpr std::size_t side = 200;
    ArraySummary array{
        .name = "fluence",
        .label = "Fluence",
        .unit = "1/mm²",
        .axes = {counted("z", side, "mm"), counted("y", side, "mm"), counted("x", side, "mm")}};
    for (std::size_t cell = 0; cell < side * side * side; ++cell) {
      const auto from = [](std::size_t index, double centre) { return index % side - centre; };
      const double distance =
          std::hypot(from(cell / side / side, 10), from(cell / side, 70), from(cell, 60));
      array.mean.push_back(distance < 190 ? std::exp(-distance / 12) : 0);
      array.error.push_back(distance < 190 ? 0.001 * std::exp(-distance / 24) : unknown);
    }
    const auto view = picture_of(
        {.kind = PictureSpec::Kind::map, .output = "fluence", .x = "x", .y = "z", .log = true},
        std::move(array));
    const ImageChart* chart = find<ImageChart>(*view);
    QTRY_VERIFY(!chart->plot().image.isNull());
    QCOMPARE(find<QSlider>(*view, "axis y")->value(), 70);
    QCOMPARE(chart->plot().image.pixel(60, side - 1 - 10), ramp_colour(1));
    QCOMPARE(qAlpha(chart->plot().image.pixel(side - 1, 0)), 0);
    offer_picture(*view, "map");
    QTest::keyClick(find<QCheckBox>(*view, "relative error"), Qt::Key_Space);
    QTRY_COMPARE(chart->plot().image.pixel(60, side - 1 - 10), ramp_colour(0));
    offer_picture(*view, "map-error");
  }

  void the_box_turns() {
    ArraySummary array{.name = "positions",
                       .axes = {counted("sample", 2), counted("point", 500), counted("axis", 3)},
                       .mean = std::vector<double>(3000, unknown)};
    std::mt19937 random(1);
    std::generate_n(array.mean.begin(), 1500,
                    [&] { return std::uniform_real_distribution<double>()(random); });
    const auto view = picture_of({.kind = PictureSpec::Kind::points, .output = "positions"}, array);
    auto* box = find<QWidget>(*view, "box");
    const QImage before = box->grab().toImage();
    offer_picture(*view, "points");
    QTest::keyClick(box, Qt::Key_Right);
    QVERIFY(box->grab().toImage() != before);
    QTest::keyClick(box, Qt::Key_Left);
    QCOMPARE(box->grab().toImage(), before);
    QTest::keyClick(find<QSlider>(*view, "axis sample"), Qt::Key_Right);
    QVERIFY(box->grab().toImage() != before);
  }

  void a_misshapen_array_draws_nothing() {
    const auto view = picture_of({.output = "v", .x = "x"},
                                 {.name = "v", .axes = {counted("x", 1000)}, .mean = {1, 2}});
    QVERIFY(!view->findChild<Chart*>()->isVisible());
  }

  void failures_stand_in_the_banner_and_hidden_views_rest() {
    Result result = blank_result();
    result.warnings = {"R-hat is <b>1.4</b>."};
    result.failed = 3;
    result.failures = {{.cause = "it blew up", .count = 3, .first_instance = 17}};
    ResultPane pane;
    pane.resize(900, 600);
    pane.show();
    pane.present(std::make_shared<const Result>(result));
    const QString text = find<QPlainTextEdit>(*find<QWidget>(pane, "banner"))->toPlainText();
    QCOMPARE(text, "R-hat is <b>1.4</b>.\n3 failed, first instance 17: it blew up");
    offer_picture(pane, "banner");
    QVERIFY(pane.findChild<QWidget*>("error")->findChild<Chart*>() == nullptr);
    find<QTabWidget>(pane, "views")->setCurrentIndex(1);
    QCOMPARE(find<Chart>(*find<QWidget>(pane, "error"))->plot().title, "Error of the mean");
  }
};

QTEST_MAIN(ViewsTest)
#include "views_test.moc"
