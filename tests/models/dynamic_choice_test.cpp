// The slow rows run on a GPU, and on the CPU where THRONG_TEST_FULL is set.
#include <fmt/format.h>

#include <QTemporaryDir>
#include <QTest>
#include <cmath>
#include <numbers>
#include <random>

#include "core/base/files.hpp"
#include "core/result/result_csv.hpp"
#include "tests/models/model_support.hpp"

namespace throng::testing {
namespace {

constexpr const char* nlsy = "dynamic-choice/kw_97_data.csv";
constexpr const char* header = "Identifier,Age,Experience_School,Choice,Wage\n";
constexpr const char* portable = "sampling = 'portable'\ndraws = 500\nagents = 1000\n";

Experiment careers(const std::string& parameters, std::uint64_t size = 1) {
  return experiment_of(
      fmt::format("model = 'dynamic-choice'\ndevice = 'cpu'\n[study]\nsize = {}\n[parameters]\n{}",
                  size, parameters));
}

std::shared_ptr<const Result> run_row(Experiment experiment) {
  use_row(experiment);
  return run(experiment);
}

/// Relative, for a figure under the portable draws.
double tolerance() { return row_is_single() ? 1e-5 : 1e-9; }

void check_counts(const Result& result, const std::vector<int>& counts) {
  const std::vector<double>& shares = array(result, "share").mean;
  for (std::size_t k = 0; k < counts.size(); ++k) {
    double count = 0;
    for (std::size_t i = k; i < shares.size(); i += counts.size()) count += 1000 * shares[i];
    // In single precision a close choice may flip, and that person's later ones with it.
    THRONG_COMPARE_NEAR(count, counts[k], row_is_single() ? 60 : 1e-6);
  }
}

/// Converged figures of the 1994 model, and those that Keane and Wolpin published.
struct Converged {
  const char* set;
  double emax;
  double emax_error;
  /// Of the Emax under 500 pseudo-random draws.
  double spread;
  std::array<double, 4> years;
  double subsidy;
  /// On years in blue collar, white collar and school.
  std::array<double, 3> effect, published_effect, published_deviation;
  /// In thousandths, at `share_periods`.
  std::array<int, 20> shares, published_shares;
};
constexpr std::array share_periods{0U, 4U, 9U, 19U, 39U};
constexpr std::array years_names{"years.blue", "years.white", "years.school", "years.home"};
// clang-format off
constexpr std::array converged{
    Converged{"kw94-one", 358446.4, 0.2, 540, {12.01, 24.60, 2.81, 0.58},
      500, {-3.33, 2.07, 1.46}, {-3.43, 2.19, 1.44}, {0.94, 0.89, 0.18},
      {391, 105, 494, 11, 441, 330, 203, 25, 364, 506, 114, 16, 272, 702, 15, 11, 222, 766, 0, 12},
      {386, 116, 490, 8, 417, 332, 218, 33, 355, 501, 126, 18, 277, 695, 16, 12, 230, 758, 0, 12}},
    Converged{"kw94-two", 404954.6, 0.6, 1190, {23.86, 11.34, 2.27, 2.53},
      1000, {-2.87, 2.20, 1.16}, {-2.71, 2.08, 1.12}, {0.53, 0.43, 0.22},
      {333, 32, 587, 48, 650, 132, 130, 88, 656, 206, 67, 72, 611, 319, 14, 56, 567, 371, 0, 62},
      {344, 38, 575, 43, 658, 126, 143, 73, 632, 210, 82, 76, 597, 322, 20, 61, 551, 390, 0, 59}},
    Converged{"kw94-three", 515978, 9, 4600, {24.81, 10.50, 3.70, 1.00},
      2000, {-1.29, -0.23, 1.71}, {-1.27, -0.236, 1.67}, {0.18, 0.10, 0.20},
      {159, 33, 771, 38, 639, 69, 248, 44, 780, 100, 103, 17, 769, 202, 25, 3, 267, 595, 0, 138},
      {169, 36, 752, 43, 628, 70, 255, 47, 762, 101, 123, 14, 763, 208, 28, 1, 270, 604, 0, 126}}};
// clang-format on

/// The sets that the current row has time for.
std::span<const Converged> converged_sets() {
  return std::span(converged).first(thorough() ? 3 : row_is_single() ? 0 : 1);
}

}  // namespace

class DynamicChoiceTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;

  Experiment with_panel(Experiment experiment, const std::string& text) {
    experiment.data["panel"] = folder_.filePath("panel.csv").toStdString();
    replace_file(experiment.data["panel"], text);
    return experiment;
  }

 private Q_SLOTS:
  void kw94FixedDraws_data() { add_devices_and_precisions(); }
  void kw94FixedDraws() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    using Row = std::tuple<const char*, double, std::vector<int>, double>;
    for (const auto& [name, emax, counts, log_likelihood] :
         {Row{"one", 358693.105029, {11145, 25303, 3046, 506}, -381003.169398},
          Row{"two", 404843.103264, {23922, 11230, 2250, 2598}, -401470.091647},
          Row{"three", 515104.600734, {24740, 10624, 3667, 969}, -431977.107001}}) {
      const auto result =
          run_row(careers(fmt::format("{}panel_agents = 1000\nset = 'kw94-{}'", portable, name)));
      THRONG_COMPARE_NEAR(scalar(*result, "emax").mean, emax, tolerance() * emax);
      THRONG_COMPARE_NEAR(scalar(*result, "log_likelihood").mean, log_likelihood,
                          -tolerance() * log_likelihood);
      check_counts(*result, counts);
    }
  }

  void kw97FixedDraws_data() { add_devices_and_precisions(); }
  void kw97FixedDraws() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    using Row = std::tuple<const char*, int, std::vector<double>, std::vector<int>, double>;
    // clang-format off
    for (const auto& [name, periods, emax, counts, log_likelihood] : {
        Row{"published", 50, {215913.915263, 146285.200487, 102208.675047, 190896.305853},
            {1175, 17, 46608, 1818, 382}, -80913.146735},
        Row{"refit", 50, {206846.798789, 135325.822187, 88201.869635, 193928.436361},
            {24121, 672, 20524, 3111, 1572}, -67762.722274},
        Row{"published", 25, {211501.753383, 142488.871853, 99401.139304, 188251.062282},
            {}, -79606.090722},
        Row{"published", 11, {184505.286935, 118394.598164, 81270.841868, 172140.784757},
            {}, -74106.668528}}) {
      // clang-format on
      if (periods != 50 && !thorough()) continue;
      Experiment experiment =
          careers(fmt::format("{}set = 'kw97-{}'\nperiods = {}", portable, name, periods));
      const bool scored = std::filesystem::exists(test_data(nlsy));
      if (scored) experiment.data["panel"] = test_data(nlsy);
      const auto result = run_row(experiment);
      for (std::size_t type = 0; type < emax.size(); ++type) {
        THRONG_COMPARE_NEAR(scalar(*result, fmt::format("emax_by_type.{}", type)).mean, emax[type],
                            tolerance() * emax[type]);
      }
      check_counts(*result, counts);
      if (!scored) continue;
      THRONG_COMPARE_NEAR(scalar(*result, "log_likelihood").mean, log_likelihood,
                          -tolerance() * log_likelihood);
    }
    THRONG_SKIP_WITHOUT_DATA(nlsy);
  }

  void syntheticPanelStaysWhileParametersMove_data() { add_devices_and_precisions(); }
  void syntheticPanelStaysWhileParametersMove() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    Experiment experiment = careers(std::string(portable) + "panel_agents = 200");
    const double allowed = row_is_single() ? 0.05 : 1e-4;
    THRONG_COMPARE_NEAR(scalar(*run_row(experiment), "log_likelihood").mean, -76007.765766,
                        allowed);
    // The maximum over these three.
    set(experiment, "wage_constant.blue", "9.212389");
    set(experiment, "wage_schooling.white", "0.0701109");
    set(experiment, "home_reward", "17892.4");
    THRONG_COMPARE_NEAR(scalar(*run_row(experiment), "log_likelihood").mean, -76005.261274,
                        allowed);
  }

  void kw94Converges_data() { add_devices_and_precisions(); }
  void kw94Converges() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    if (converged_sets().empty()) QSKIP("this row is slow: set THRONG_TEST_FULL");
    for (const Converged& row : converged_sets()) {
      Experiment experiment = careers(
          fmt::format("set = '{}'\n{}", row.set, thorough() ? "draws = 32768\nagents = 50000" : ""),
          thorough() ? 32 : 12);
      const auto result = run_row(experiment);
      const ScalarSummary& emax = scalar(*result, "emax");
      THRONG_COMPARE_NEAR(emax.mean, row.emax, 4 * std::hypot(emax.error, row.emax_error));
      const ArraySummary& shares = array(*result, "share");
      for (std::size_t i = 0; i < row.shares.size(); ++i) {
        const std::size_t cell = share_periods.at(i / 4) * std::size_t{4} + i % 4;
        THRONG_COMPARE_NEAR(shares.mean[cell], row.shares.at(i) / 1e3,
                            4 * std::hypot(shares.error[cell], 1e-3));
        THRONG_COMPARE_NEAR(shares.mean[cell], row.published_shares.at(i) / 1e3, 0.05);
      }
      set(experiment, "subsidy", std::to_string(row.subsidy));
      const auto subsidised = run_row(experiment);
      for (std::size_t k = 0; k < years_names.size(); ++k) {
        const ScalarSummary& years = scalar(*result, years_names.at(k));
        THRONG_COMPARE_NEAR(years.mean, row.years.at(k), 4 * std::hypot(years.error, 0.02));
        if (k == row.effect.size()) continue;
        const double effect = scalar(*subsidised, years_names.at(k)).mean - years.mean;
        THRONG_COMPARE_NEAR(effect, row.effect.at(k), 4 * std::hypot(years.error, 0.012));
        THRONG_COMPARE_NEAR(effect, row.published_effect.at(k), row.published_deviation.at(k) / 2);
      }
    }
  }

  void kw97Converges_data() { add_devices_and_precisions(); }
  void kw97Converges() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    if (!thorough()) QSKIP("this row is slow: set THRONG_TEST_FULL");
    const auto result = run_row(careers("set = 'kw97-published'\ndraws = 4096\nagents = 0", 8));
    int type = 0;
    for (const double expected : {215988, 146327, 102243, 190941}) {
      const ScalarSummary& emax = scalar(*result, fmt::format("emax_by_type.{}", type++));
      THRONG_COMPARE_NEAR(emax.mean, expected, 4 * std::hypot(emax.error, 1));
    }
  }

  void replicasShowTheErrorOfRandomDraws_data() { add_devices_and_precisions(); }
  void replicasShowTheErrorOfRandomDraws() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    if (converged_sets().empty()) QSKIP("this row is slow: set THRONG_TEST_FULL");
    const std::uint64_t size = thorough() ? 1024 : 128;
    for (const Converged& row : converged_sets()) {
      const auto result = run_row(careers(
          fmt::format("set = '{}'\nsampling = 'pseudo-random'\ndraws = 500\nagents = 0", row.set),
          size));
      THRONG_COMPARE_NEAR(scalar(*result, "emax").deviation, row.spread, 0.2 * row.spread);
      THRONG_COMPARE_NEAR(scalar(*result, "emax").mean, row.emax, row.spread / 2);
      THRONG_VERIFY_CONTAINS(result->warnings.at(0), "do not converge");
    }
  }

  /// With no work worth doing, one period's Emax is the mean maximum of two correlated normals.
  void onePeriodMatchesItsClosedForm_data() { add_devices_and_precisions(); }
  void onePeriodMatchesItsClosedForm() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    std::mt19937 random(1);
    const auto within = [&](double low, double high) {
      return std::uniform_real_distribution(low, high)(random);
    };
    for (int trial = 0; trial < 20; ++trial) {
      const double school = within(50'000, 70'000);
      const double home = within(50'000, 70'000);
      const double a = within(100, 5000);
      const double b = within(100, 5000);
      const double rho = within(-0.9, 0.9);
      // Every remainder of the draws over whole loads occurs.
      const auto result = run_row(careers(
          fmt::format("periods = 1\nagents = 0\ndraws = {}\nschool_reward = {}\nhome_reward = {}\n"
                      "shock_sd = [0, 0, {}, {}]\ncorrelation.school_home = {}",
                      65'536 + trial, school, home, a, b, rho)));
      const double spread = std::sqrt(a * a + b * b - 2 * rho * a * b);
      const double lead = (school - home) / spread;
      const double expected =
          home + spread * (lead * std::erfc(-lead / std::numbers::sqrt2) / 2 +
                           std::exp(-lead * lead / 2) / std::sqrt(2 * std::numbers::pi));
      THRONG_COMPARE_NEAR(scalar(*result, "emax").mean, expected, 1);
    }
  }

  void devicesFollowTheSameDraws() {
    if (!has_gpu()) QSKIP("there is no GPU");
    for (const char* parameters : {"set = 'kw94-three'\ndraws = 501\npanel_agents = 200",
                                   "set = 'kw97-refit'\nreturn_reward = -5000\nperiods = 20\n"
                                   "sampling = 'pseudo-random'\npanel_agents = 200"}) {
      Experiment experiment = careers(parameters, 5);
      const auto on_cpu = run(experiment);
      experiment.device = "gpu";
      const auto on_gpu = run(experiment);
      for (const char* name : {"emax", "log_likelihood"}) {
        const double expected = scalar(*on_cpu, name).mean;
        THRONG_COMPARE_NEAR(scalar(*on_gpu, name).mean, expected, 1e-6 * std::abs(expected));
      }
      QCOMPARE(fingerprint(*run(experiment, {.batch = 2})), fingerprint(*on_gpu));
    }
  }

  /// The recorded panel is written as R would with a decimal comma, by age and with labels; and
  /// then as Throng exports it.
  void recordedPanelReadsBack() {
    const auto recorded = run(careers(std::string(portable) + "recorded_agents = 200"));
    const std::vector<double>& cells = array(*recorded, "simulated_panel").mean;
    constexpr std::array labels{"", "Schooling", "Home", "White collar", "Blue collar"};
    std::string text = "\"\";\"wage\";\"AGE\";\"identifier\";\"choice\";\"Experience.School\"\r\n";
    for (std::size_t period = 0; period < 40; ++period) {
      for (std::size_t row = period; row < cells.size() / 5; row += 40) {
        const auto cell = std::span(cells).subspan(5 * row);
        std::string wage = std::isnan(cell[4]) ? "NA" : fmt::format("{}", cell[4]);
        std::ranges::replace(wage, '.', ',');
        text += fmt::format("\"{}\";{};{};{};\"{}\";{}\r\n", row, wage, cell[1], cell[0],
                            labels.at(static_cast<std::size_t>(cell[3])), cell[2]);
      }
    }
    const Experiment scoring = with_panel(careers(portable), text);
    const auto result = run(scoring);
    THRONG_COMPARE_NEAR(scalar(*result, "log_likelihood").mean, -76007.765766, 1e-5);
    QCOMPARE(array(*result, "wage").observed.size(), 80U);
    THRONG_COMPARE_NEAR(array(*result, "share").observed[2], array(*result, "share").mean[2], 0.15);

    export_csv(array(*recorded, "simulated_panel"), scoring.data.at("panel"), true);
    QCOMPARE(scalar(*run(scoring), "log_likelihood").mean, scalar(*result, "log_likelihood").mean);
  }

  void rowAtFifteenGivesTheFirstLag() {
    const auto score = [&](const std::string& rows) {
      return scalar(*run(with_panel(careers(portable), header + rows)), "log_likelihood").mean;
    };
    const double enrolled = score("1,16,10,1,\n");
    QCOMPARE(score("1,15,9,1,\n1,16,10,1,\n"), enrolled);
    QVERIFY(score("1,15,10,2,\n1,16,10,1,\n") < enrolled - 1);
  }

  void invalidCorrelationsFailTheirInstances() {
    // The matrix is positive definite only while the third correlation is above 0.28.
    const auto result = run(careers(
        std::string(portable) + "correlation.blue_white = 0.8\ncorrelation.blue_home = 0.8\n"
                                "correlation.white_home = { from = -0.2, to = 0.8 }",
        24));
    QVERIFY(result->failed > 4 && result->failed < 20);
    THRONG_VERIFY_CONTAINS(result->failures.at(0).cause, "positive definite");
  }

  void refuses_data() {
    QTest::addColumn<QString>("parameters");
    QTest::addColumn<QString>("rows");
    QTest::addColumn<QString>("message");
    const auto row = [](const char* parameters, const char* rows, const char* message) {
      QTest::newRow(message) << parameters << rows << message;
    };
    row("", "7,16,10,2,\n7,18,10,2,\n", "panel.csv:3: person 7 has no row for age 17");
    row("", "7,17,10,2,\n", "panel.csv:2: person 7 has no row for age 16");
    row("", "7,16,10,2,\n7,16,10,2,\n", "panel.csv:3: person 7 has a second row for age 16");
    row("", "7,14,8,1,\n", "panel.csv:2: person 7 is 14");
    row("", "7,16,10,4,0\n", R"(panel.csv:2: column "Wage": a wage must be above 0)");
    row("", "7,16,10,2,900\n", "there is a wage, but the choice is home");
    row("", "7,16,10,5,\n", R"("5" is none of this set's choices)");
    row("", "7,16.5,10,2,\n", R"(column "Age": 16.5 is not a whole number)");
    row("", ",16,10,2,\n", R"(column "Identifier": it is missing)");
    row("", "7,16,9,2,\n", "panel.csv:2: person 7 starts with 9 years of schooling");
    row("", "7,16,10,2,\n7,17,11,2,\n",
        "panel.csv:3: person 7 has 11 years of schooling at age 17");
    row("", "7,15,10,2,\n", "the panel has no row of age 16 or more");
    row("max_schooling = 11", "7,16,10,1,\n7,17,11,1,\n", "panel.csv:3: person 7 chooses school");
    row("periods = 1", "7,16,10,2,\n7,17,10,2,\n", "with periods = 1 the last age is 16");
    row("shock_sd.blue = 0", "7,16,10,4,900\n", "wages have no density");
    row("correlation = [0.9, 0.9, -0.9, 0, 0, 0]", "", "positive definite");
    row("max_schooling = 9", "", "must not decrease");
    row("agents = 5\nrecorded_agents = 6", "", "agents is only 5");
    row("initial_schooling_share = 0", "", "sum above 0");
    row("draws = 0", "", "draws must be from 1");
  }
  void refuses() {
    QFETCH(QString, parameters);
    QFETCH(QString, rows);
    QFETCH(QString, message);
    Experiment experiment = careers(parameters.toStdString());
    if (!rows.isEmpty()) experiment = with_panel(experiment, header + rows.toStdString());
    THRONG_VERIFY_CONTAINS(refusal_of(experiment), message.toStdString());
  }
};

}  // namespace throng::testing

QTEST_GUILESS_MAIN(throng::testing::DynamicChoiceTest)
#include "dynamic_choice_test.moc"
