// The solvers against closed forms, published values and the SBML test suite.
#include <fmt/core.h>

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <cmath>
#include <numbers>

#include "core/base/csv.hpp"
#include "tests/models/equations_support.hpp"

namespace throng::testing {
namespace {

/// x = 1 / (2 - sin t), and y is its integral of x cos t.
constexpr const char* smooth = "x' = x^2*cos(time); y' = x*cos(time); x = 0.5; y = 0";

/// The largest error in x, over all kept times or at the end alone.
double error_of(const Result& result, bool throughout) {
  const ArraySummary& course = array(result, "course");
  const std::vector<double>& times = course.axes[1].values;
  double error = 0;
  for (std::size_t i = throughout ? 0 : times.size() - 1; i < times.size(); ++i) {
    error = std::max(error, std::abs(course.mean[i] - 1 / (2 - std::sin(times[i]))));
  }
  return error;
}

double quantile_at(const ArraySummary& course, std::size_t level, std::size_t cell) {
  return course.quantiles.at(level * course.mean.size() + cell);
}

/// Four standard errors of the share of the runs that lie below a quantile.
double rank_tolerance(double level, std::uint64_t runs) {
  return 4 * std::sqrt(level * (1 - level) / static_cast<double>(runs));
}

struct SuiteCase {
  std::string settings;
  Table expected;
  std::shared_ptr<const Result> result;

  [[nodiscard]] double setting(const std::string& key) const {
    return std::stod(settings.substr(settings.find(key + ":") + key.size() + 1));
  }
};

SuiteCase run_case(const std::string& kind, const std::string& number, int seed = 1) {
  const std::string stem = test_data("sbml") / kind / number / number;
  SuiteCase test{read_file(stem + "-settings.txt", 1 << 20),
                 read_csv(read_file(stem + "-results.csv", 1 << 20), {}), nullptr};
  const bool random = kind == "stochastic";
  Experiment experiment =
      experiment_of(fmt::format("model = 'fixtures/equations/sbml/{}-{}.ant'\nstudy.size = {}\n"
                                "[parameters]\nt_end = {}\npoints = {}\nmethod = '{}'",
                                kind, number, random ? 10'000 : 1, test.setting("duration"),
                                test.setting("steps") + 1, random ? "gillespie" : "auto"));
  use_row(experiment);
  experiment.seed = seed;
  test.result = run(experiment);
  return test;
}

/// The means and variances that lie outside the suite's ranges.
int misses_in(const SuiteCase& test, bool with_variances) {
  const ArraySummary& course = array(*test.result, "course");
  const auto runs = static_cast<double>(test.result->instances);
  int misses = 0;
  for (const std::string& header : test.expected.header) {
    if (!header.ends_with("-mean")) continue;
    const std::string name = header.substr(0, header.find('-'));
    for (std::size_t row = 0; row < test.expected.rows(); ++row) {
      const double sd = test.expected.number(row, test.expected.column(name + "-sd"));
      const std::size_t cell = cell_of(course, name, row);
      const double off =
          course.mean[cell] - test.expected.number(row, test.expected.column(header));
      const double spread = std::pow(course.deviation[cell], 2) * (1 - 1 / runs) + off * off;
      const bool mean_fits = std::abs(off) <= 3 * sd / std::sqrt(runs);
      const bool spread_fits = std::abs(spread - sd * sd) <= 5 * sd * sd * std::sqrt(2 / runs);
      misses += mean_fits && (spread_fits || !with_variances) ? 0 : 1;
    }
  }
  return misses;
}

/// Each case costs a compile, so the CPU runs them in one precision.
void add_cases(std::initializer_list<const char*> numbers) {
  QTest::addColumn<bool>("gpu");
  QTest::addColumn<bool>("single");
  QTest::addColumn<QString>("number");
  for (const char* number : numbers) {
    QTest::addRow("cpu double %s", number) << false << false << QString(number);
    QTest::addRow("gpu single %s", number) << true << true << QString(number);
  }
}

}  // namespace

class SolversTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void eachMethodHasItsOrder_data() {
    QTest::addColumn<QString>("method");
    QTest::addColumn<double>("order");
    QTest::newRow("rk4") << "rk4" << 4.0;
    QTest::newRow("rk45") << "rk45" << 5.0;
    QTest::newRow("rosenbrock") << "rosenbrock" << 4.0;
  }
  void eachMethodHasItsOrder() {
    QFETCH(QString, method);
    QFETCH(double, order);
    // With no tolerance to speak of, an adaptive method keeps to its longest step.
    Experiment experiment = typed(smooth, "t_end = 1\nrtol = 0.1\npoints = 2");
    set(experiment, "method", method.toStdString());
    std::vector<double> errors;
    for (const char* step : {"0.025", "0.0125"}) {
      set(experiment, "step", step);
      errors.push_back(error_of(*run(experiment), false));
    }
    qInfo("order %.2f", std::log2(errors[0] / errors[1]));
    THRONG_COMPARE_NEAR(std::log2(errors[0] / errors[1]), order, 0.3);
  }

  void aGivenStepIsAsGoodAsAChosenOne_data() { add_devices_and_precisions(); }
  void aGivenStepIsAsGoodAsAChosenOne() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    // Both are a thousandth of the time. A GPU has a loop of its own for one that is given.
    Experiment experiment = typed(smooth, "method = 'rk4'\nt_end = 10\npoints = 21");
    use_row(experiment);
    for (const char* step : {"0", "0.01"}) {
      set(experiment, "step", step);
      THRONG_COMPARE_NEAR(error_of(*run(experiment), true), 0, row_is_single() ? 5e-5 : 5e-9);
    }
  }

  void timeCoursesKeepTheTolerance_data() { add_devices_and_precisions(); }
  void timeCoursesKeepTheTolerance() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    Experiment experiment = typed(smooth, "step = 0.5");
    use_row(experiment);
    for (const char* method : {"rk45", "rosenbrock"}) {
      set(experiment, "method", method);
      set(experiment, "rtol", row_is_single() ? "1e-6" : "1e-10");
      THRONG_COMPARE_NEAR(error_of(*run(experiment), true), 0, row_is_single() ? 5e-5 : 5e-9);
    }
  }

  // The references are those of Mazzia and Magherini's Test Set for Initial Value Problem Solvers.
  void robertsonNeedsNoHelp_data() { add_devices_and_precisions(); }
  void robertsonNeedsNoHelp() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    Experiment experiment = example("robertson.toml");
    experiment.parameters.clear();
    experiment.study.size = 1;
    use_row(experiment);
    set(experiment, "t_end", "40");
    auto result = run(experiment);
    THRONG_COMPARE_NEAR(final_value(*result, "A"), 0.7158270687, 1e-5);
    THRONG_COMPARE_NEAR(final_value(*result, "B"), 9.185534764e-6, 1e-10);
    if (row_is_single()) return;
    set(experiment, "t_end", "1e11");
    set(experiment, "atol", "1e-20");
    result = run(experiment);
    qInfo("A is off by %.1e of itself", final_value(*result, "A") / 0.2083340149701255e-7 - 1);
    THRONG_COMPARE_NEAR(final_value(*result, "A") / 0.2083340149701255e-7, 1, 1e-5);
    THRONG_COMPARE_NEAR(final_value(*result, "B") / 0.8333360770334713e-13, 1, 1e-5);
    THRONG_COMPARE_NEAR(final_value(*result, "C"), 0.9999999791665050, 1e-10);
  }

  void stiffVanDerPolNeedsNoHelp_data() { add_devices_and_precisions(); }
  void stiffVanDerPolNeedsNoHelp() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    Experiment experiment =
        typed("x' = y; y' = ((1 - x^2)*y - x)/eps; eps = 1e-6; x = 2; y = 0", "t_end = 2");
    use_row(experiment);
    const auto result = run(experiment);
    const double tolerance = row_is_single() ? 1e-4 : 1e-5;
    qInfo("x is off by %.1e", final_value(*result, "x") - 1.706167732170483);
    THRONG_COMPARE_NEAR(final_value(*result, "x"), 1.706167732170483, tolerance);
    THRONG_COMPARE_NEAR(final_value(*result, "y"), -0.8928097010247975, tolerance);
  }

  void hundredsOfStiffEquations_data() {
    QTest::addColumn<bool>("gpu");
    QTest::addColumn<bool>("single");
    QTest::newRow("cpu double") << false << false;
    QTest::newRow("gpu double") << true << false;
  }
  void hundredsOfStiffEquations() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    // Diffusion round a ring, whose factors fill in. A cosine decays at its eigenvalue.
    constexpr int cells = 300;
    std::string text = "D = 1000\n";
    for (int i = 0; i < cells; ++i) {
      text += fmt::format("u{0}' = D*(u{1} - 2*u{0} + u{2}); u{0} = 2 + cos(2*pi*{0}/{3})\n", i,
                          (i + 1) % cells, (i + cells - 1) % cells, cells);
    }
    // An explicit method would need 6,000 steps.
    Experiment experiment = typed(text, "t_end = 5\nmax_steps = 1000");
    use_row(experiment);
    const double rate = 2000 * (1 - std::cos(2 * std::numbers::pi / cells));
    THRONG_COMPARE_NEAR(final_value(*run(experiment), "u0"), 2 + std::exp(-5 * rate), 1e-5);
  }

  void eventsPeaksAndPassagesAreLocated_data() { add_devices_and_precisions(); }
  void eventsPeaksAndPassagesAreLocated() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    Experiment experiment = typed(R"(
      h' = v; v' = -2; h = 1; v = 0; bounces = 0
      at (h < 0): v = -v/2, bounces = bounces + 1
      dose' = piecewise(1000, 2 < time < 2 + 1/1024, 0); dose = 0
      landed := first_time(bounces > 0)
      never := first_time(h > 5)
      rebound := highest(h*bounces)
      deepest := lowest(v))",
                                  "t_end = 2.25");
    use_row(experiment);
    for (const char* method : {"auto", "rk4"}) {
      set(experiment, "method", method);
      const auto result = run(experiment);
      const double tolerance = row_is_single() ? 1e-4 : 1e-6;
      QCOMPARE(final_value(*result, "bounces"), 2);
      THRONG_COMPARE_NEAR(final_value(*result, "h"), 1.0 / 16, tolerance);
      THRONG_COMPARE_NEAR(final_value(*result, "dose"), 1000.0 / 1024, 10 * tolerance);
      THRONG_COMPARE_NEAR(final_value(*result, "landed"), 1, tolerance);
      THRONG_COMPARE_NEAR(final_value(*result, "rebound"), 0.25, tolerance);
      THRONG_COMPARE_NEAR(final_value(*result, "deepest"), -2, tolerance);
      QCOMPARE(final_value(*result, "landed_reached"), 1);
      QCOMPARE(final_value(*result, "never_reached"), 0);
      QCOMPARE(final_value(*result, "never"), 2.25);
    }
  }

  void ornsteinUhlenbeckHasItsMoments_data() { add_devices_and_precisions(); }
  void ornsteinUhlenbeckHasItsMoments() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    Experiment experiment =
        typed("x' = theta*(mu - x) + s*noise(); theta = 2; mu = 1; s = 0.5; x = 3",
              "t_end = 2\npoints = 11\nstep = 0.02");
    use_row(experiment);
    experiment.study.size = 100'000;
    const auto result = run(experiment);
    const ArraySummary& course = array(*result, "course");
    for (std::size_t i = 1; i < 11; ++i) {
      const double t = course.axes[1].values[i];
      const double deviation = 0.25 * std::sqrt(1 - std::exp(-4 * t));
      THRONG_COMPARE_NEAR(course.mean[i], 1 + 2 * std::exp(-2 * t), 4 * course.error[i]);
      THRONG_COMPARE_NEAR(course.deviation[i] / deviation, 1, 4 / std::sqrt(2e5));
      const boost::math::normal law(1 + 2 * std::exp(-2 * t), deviation);
      for (std::size_t k = 0; k < quantile_levels.size(); ++k) {
        const double level = quantile_levels.at(k);
        THRONG_COMPARE_NEAR(cdf(law, quantile_at(course, k, i)), level,
                            rank_tolerance(level, 100'000));
      }
    }
    QCOMPARE(quantile_at(course, 0, 0), 3);
  }

  void quantilesOfCountsArePoissons_data() { add_devices_and_precisions(); }
  void quantilesOfCountsArePoissons() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    Experiment experiment =
        typed("-> X; 20\nX -> ; X\nX = 0", "t_end = 2\npoints = 21\nmethod = 'gillespie'");
    use_row(experiment);
    experiment.study.size = 50'000;
    const auto result = run(experiment);
    const ArraySummary& course = array(*result, "course");
    int between_two_counts = 0;
    for (std::size_t i = 1; i < 21; ++i) {
      const boost::math::poisson law(20 * (1 - std::exp(-course.axes[1].values[i])));
      for (std::size_t k = 0; k < quantile_levels.size(); ++k) {
        const double level = quantile_levels.at(k);
        const double count = std::round(quantile_at(course, k, i));
        between_two_counts += count == quantile_at(course, k, i) ? 0 : 1;
        QVERIFY(cdf(law, count) >= level - rank_tolerance(level, 50'000));
        QVERIFY(cdf(law, count) - pdf(law, count) <= level + rank_tolerance(level, 50'000));
      }
    }
    QVERIFY(between_two_counts <= 2);
  }

  /// The scalars' quantiles are exact here, and come by another way.
  void quantilesSuitAwkwardShapesAndAnySplit_data() { add_devices_and_precisions(); }
  void quantilesSuitAwkwardShapesAndAnySplit() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    Experiment experiment = typed(R"(
      x' = 0; x = 0; decades := 10^(-30*x); narrow := 100 + x/100; tails := tan(pi*(x - 0.5))
      modes := piecewise(-1000 - x, x < 0.3, 0, x < 0.6, 5 + x); gone := exp(-600*x^9))",
                                  "points = 2\nx = { from = 0, to = 1 }");
    use_row(experiment);
    std::shared_ptr<const Result> earlier;
    for (const std::uint64_t size : {1, 7, 10'000}) {
      experiment.study.size = size;
      const auto result = run(experiment);
      const ArraySummary& course = array(*result, "course");
      for (const std::string name : {"x", "decades", "narrow", "tails", "modes", "gone"}) {
        for (std::size_t k = 0; k < quantile_levels.size(); ++k) {
          const double exact = scalar(*result, name).quantiles[k];
          const double tolerance = name == "narrow" ? 1e-5 : std::abs(exact) / 32 + 1e-38;
          THRONG_COMPARE_NEAR(quantile_at(course, k, cell_of(course, name, 1)), exact, tolerance);
        }
      }
      QCOMPARE(fingerprint(*run(experiment, {.batch = size / 100 + 1})), fingerprint(*result));
      QCOMPARE(fingerprint(*run(experiment, {.batch = size})), fingerprint(*result));
      QCOMPARE(fingerprint(*run(experiment, {.earlier = earlier})), fingerprint(*result));
      earlier = result;
    }
  }

  void eachNoisySchemeHasItsWeakOrder() {
    // With two processes that do not commute, E[x² + y²] = exp((2a + s²) t).
    Experiment experiment = typed(R"(
      x' = a*x + s*y*noise(U); y' = a*y + s*x*noise(V)
      a = 0.5; s = 0.7; x = 1; y = 0; square := x^2 + y^2)",
                                  "t_end = 1\npoints = 0");
    experiment.study.size = 8'000'000;
    for (const auto& [method, order] : {std::pair("euler_maruyama", 1), {"platen", 2}}) {
      set(experiment, "method", method);
      std::vector<double> errors;
      for (const char* step : {"0.25", "0.125"}) {
        set(experiment, "step", step);
        errors.push_back(final_value(*run(experiment), "square") - std::exp(1.49));
      }
      qInfo("%s: order %.2f", method, std::log2(errors[0] / errors[1]));
      THRONG_COMPARE_NEAR(std::log2(errors[0] / errors[1]), order, 0.3);
    }
  }

  void semanticCasesPass_data() {
    add_cases({"00001", "00010", "00021", "00025", "00026", "00032", "00054", "00058"});
  }
  void semanticCasesPass() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    THRONG_SKIP_WITHOUT_DATA("sbml");
    QFETCH(QString, number);
    const SuiteCase test = run_case("semantic", number.toStdString());
    const ArraySummary& course = array(*test.result, "course");
    QCOMPARE(test.expected.rows(), course.axes[1].size());
    for (std::size_t column = 1; column < test.expected.header.size(); ++column) {
      for (std::size_t row = 0; row < test.expected.rows(); ++row) {
        const double expected = test.expected.number(row, column);
        THRONG_COMPARE_NEAR(course.mean[cell_of(course, test.expected.header[column], row)],
                            expected,
                            test.setting("absolute") + test.setting("relative") * fabs(expected));
      }
    }
  }

  void stochasticCasesPass_data() {
    add_cases({"00001", "00003", "00011", "00019", "00025", "00028", "00030", "00037"});
  }
  void stochasticCasesPass() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    THRONG_SKIP_WITHOUT_DATA("sbml");
    QFETCH(QString, number);
    // An exact simulator strays from the ranges now and then, where a biased one does so again.
    int misses = 1;
    for (int seed = 1; seed <= 2 && misses > 0; ++seed) {
      const SuiteCase test = run_case("stochastic", number.toStdString(), seed);
      QCOMPARE(test.result->failed, 0);
      // The suite's guide warns that case 3 is too skewed for its test of the variance.
      misses = misses_in(test, number != "00003");
      if (misses > 0) qInfo("%d misses with seed %d", misses, seed);
    }
    QCOMPARE(misses, 0);
  }
};

}  // namespace throng::testing

QTEST_GUILESS_MAIN(throng::testing::SolversTest)
#include "solvers_test.moc"
