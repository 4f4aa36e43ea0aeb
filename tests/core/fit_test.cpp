#include <fmt/format.h>

#include <QTemporaryDir>
#include <QTest>
#include <cmath>
#include <random>
#include <set>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/fit/breeding.hpp"
#include "core/result/result_file.hpp"
#include "tests/support/own_model.hpp"
#include "tests/support/running.hpp"

namespace throng::testing {
namespace {

Experiment fit(const std::string& parameters, const std::string& study) {
  return experiment_of("model = 'fixtures/landscape'\ndevice = 'cpu'\n[parameters]\n" + parameters +
                       "\n[study]\nkind = 'fit'\n" + study);
}

std::shared_ptr<const Result> run_row(Experiment experiment, RunOptions options = {}) {
  use_row(experiment);
  return run(experiment, std::move(options));
}

const FittedParameter& fitted(const Result& result, const std::string& name) {
  if (const auto* found = find_named(result.fit.parameters, name)) return *found;
  throw std::runtime_error("no fitted " + name + ". " + result.error);
}

}  // namespace

class FitTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;

  /// The setting that names a file with this text.
  std::string measurements(const std::string& text) {
    const std::string file = folder_.filePath("data.csv").toStdString();
    replace_file(file, text);
    return "measurements = '" + file + "'\n";
  }

  /// 5 exp(-0.3 t) + 2, with normal noise.
  static std::string decay_data(double noise, std::mt19937_64& random) {
    std::string text = "time,decay,sd\n";
    std::normal_distribution normal(0.0, noise);
    for (int t = 0; t <= 10; ++t) {
      text += fmt::format("{},{},{}\n", t, 5 * std::exp(-0.3 * t) + 2 + normal(random), noise);
    }
    return text;
  }

 private Q_SLOTS:
  void findsTheEndOfACurvedValley_data() { add_devices_and_precisions(); }
  void findsTheEndOfACurvedValley() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    const Experiment experiment = fit("x = { from = -5, to = 5 }", "minimise = 'rosenbrock'");
    const auto result = run_row(experiment);
    QVERIFY(result->fit.objective < 1e-10);
    for (const FittedParameter& x : result->fit.parameters) THRONG_COMPARE_NEAR(x.value, 1, 1e-5);
    QCOMPARE(scalar(*result, "rosenbrock").mean, result->fit.objective);
    QVERIFY(result->converged);
    QVERIFY(result->fit.fits.size() >= 4 && result->fit.traces.size() > 2);
    QCOMPARE(fingerprint(*run_row(experiment, {.batch = row_is_gpu() ? 999U : 7U})),
             fingerprint(*result));
  }

  void seesPastLocalOptima_data() { add_devices_and_precisions(); }
  void seesPastLocalOptima() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    // There are 10^4 local minima in this box.
    const auto result =
        run_row(fit("x = { from = -5, to = 5 }", "minimise = 'rastrigin'\npopulation = 256"));
    for (const FittedParameter& x : result->fit.parameters) THRONG_COMPARE_NEAR(x.value, 2, 1e-6);
  }

  void smallPopulationsBreedTheirWayDown() {
    // Here about one search in 25 from a random start ends at the global minimum.
    const auto result = run(fit("x = { from = -20, to = 20 }",
                                "minimise = 'rastrigin'\npopulation = 8\nsearches = 100"));
    for (const FittedParameter& x : result->fit.parameters) THRONG_COMPARE_NEAR(x.value, 2, 1e-6);
    // Bred fits would pass for agreement.
    QVERIFY(result->fit.fits.size() < 70);
    QVERIFY(result->fit.fits.at(result->fit.fits.size() / 2).objective > 0.9);
  }

  void parentsDifferAndPassOnWholeGenes() {
    const FitProblem problem(*make_plan(example("gene-circuit-fit.toml")));
    QCOMPARE(problem.groups.size(), 4U);
    std::vector<FoundFit> fits;
    for (int i = 0; i < 8; ++i) {
      fits.push_back({Units(problem.freedoms.size(), 0.1 + 0.1 * i), 10.0 + i});
    }
    fits.push_back({.units = Units(problem.freedoms.size(), 0.101), .searched = 9, .bred = true});
    const std::vector<FoundFit> parents = choose_parents(fits);
    QCOMPARE(parents.size(), 8U);
    QCOMPARE(parents.at(0).searched, 9.0);
    QCOMPARE(parents.at(1).searched, 11.0);

    std::mt19937_64 random(1);
    int crosses = 0;
    for (int trial = 0; trial < 300; ++trial) {
      const std::vector<double> law = bred_law(parents, problem, random);
      std::set<double> values;
      for (const auto& gene : problem.groups) {
        for (const std::size_t k : gene) values.insert(law.at(k) == law.at(gene[0]) ? law[k] : -1);
      }
      crosses += values.size() == 2 && !values.contains(-1) ? 1 : 0;
    }
    THRONG_COMPARE_NEAR(crosses, 100, 30);
    QVERIFY(bred_law({parents.begin(), parents.begin() + 3}, problem, random).empty());
  }

  void keepsToBoundsUnlessTheyAreOpen() {
    const auto bounded =
        run(fit("x.0 = { from = -2, to = 7 }\nx.1 = { from = 0.1, to = 4, scale = 'log' }",
                "maximise = 'line'"));
    QCOMPARE(bounded->fit.objective, 11.0);
    QCOMPARE(fitted(*bounded, "x.1").note, "on its upper bound");
    THRONG_VERIFY_CONTAINS(bounded->warnings.back(), "x.0, x.1: on its upper bound");
    QVERIFY(!bounded->converged);
    const auto open =
        run(fit("x.0 = { from = 0, to = 0.5, bounded = false }", "minimise = 'rosenbrock'"));
    THRONG_COMPARE_NEAR(fitted(*open, "x.0").value, 1, 1e-6);
  }

  void aNoisyObjectiveIsSmoothAndScoredAfresh_data() { add_devices_and_precisions(); }
  void aNoisyObjectiveIsSmoothAndScoredAfresh() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    for (const double factor : {1, 2}) {
      const auto result =
          run_row(fit("x.0 = { from = -10, to = 200 }\ncount = { from = 0, to = 20 }\nbias = 5",
                      fmt::format("size = 400\nsearches = 4\nminimise = '{}'",
                                  factor == 1 ? "noisy" : "twice_noisy")));
      THRONG_COMPARE_NEAR(fitted(*result, "x.0").value, 3, 0.2);
      QCOMPARE(fitted(*result, "count").value, 7.0);
      QVERIFY(result->failed > 0);
      THRONG_COMPARE_NEAR(result->fit.objective, factor, 0.3 * factor);
      THRONG_COMPARE_NEAR(result->fit.fits.back().searched, -4 * factor, 1.5 * factor);
      QVERIFY(result->fit.objective != result->fit.searched);
    }
  }

  void aStraightLineHasItsTextbookErrors_data() { add_devices_and_precisions(); }
  void aStraightLineHasItsTextbookErrors() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    // Anscombe's first set. A column that names a parameter sets it for that row.
    const std::string data = measurements(
        "x.2,line\n10,8.04\n8,6.95\n13,7.58\n9,8.81\n11,8.33\n14,9.96\n6,7.24\n4,4.26\n12,10.84\n7,"
        "4.82\n5,5.68\n");
    const auto result =
        run_row(fit("x.0 = { from = -20, to = 20 }\nx.1 = { from = -5, to = 5 }", data));
    THRONG_COMPARE_NEAR(fitted(*result, "x.0").value, 3.000091, 1e-5);
    THRONG_COMPARE_NEAR(fitted(*result, "x.1").value, 0.500091, 1e-5);
    THRONG_COMPARE_NEAR(fitted(*result, "x.0").error, 1.124747, 1e-4);
    THRONG_COMPARE_NEAR(fitted(*result, "x.1").error, 0.117906, 1e-5);
    THRONG_COMPARE_NEAR(result->fit.correlations.at(1), -9 / std::sqrt(91.0), 1e-5);
    THRONG_COMPARE_NEAR(result->fit.objective, 13.76269, 1e-5);
    THRONG_COMPARE_NEAR(result->fit.measurements.at(0).fitted, 8.001, 1e-3);
  }

  void saysWhatTheDataCannotTellApart_data() { add_devices_and_precisions(); }
  void saysWhatTheDataCannotTellApart() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    std::mt19937_64 random(1);
    const std::string file = folder_.filePath("fit.h5").toStdString();
    const auto result =
        run_row(fit("x = { from = 0, to = 10 }", measurements(decay_data(0.01, random))),
                {.result_file = file, .replace = true});
    THRONG_COMPARE_NEAR(fitted(*result, "x.1").value, 0.3, 4 * fitted(*result, "x.1").error);
    QVERIFY(fitted(*result, "x.1").error < 0.005);
    THRONG_COMPARE_NEAR(fitted(*result, "x.2").value + fitted(*result, "x.3").value, 2, 0.05);
    THRONG_VERIFY_CONTAINS(fmt::format("{}", fmt::join(result->warnings, " ")),
                           "x.2, x.3: not identified");
    QCOMPARE(array(*result, "decay").observed.at(3), result->fit.measurements.at(3).measured);
    const Result stored = read_result(file);
    QCOMPARE(fingerprint(stored), fingerprint(*result));
    QCOMPARE(stored.fit.traces.back().objective, result->fit.traces.back().objective);
    QCOMPARE(stored.fit.measurements.back().label, "decay, time = 10");
  }

  void aMinimumThatIsNoParabolaGetsNoErrors() {
    const OwnModel model(R"(void run(throng::Instance& in) {
      const double a = in.p.x - 1, b = in.p.z - 2;
      in.out.y = 1 + (a * b > 0 ? 100 : -1) * a * b + 0.01 * (a * a + b * b);
    })",
                         "", "[[parameters]]\nname = 'z'\ndefault = 1\n");
    Experiment experiment =
        fit("x = { from = 0, to = 3 }\nz = { from = 0, to = 3 }", "minimise = 'y'");
    experiment.model = model.folder();
    const auto result = run(experiment);
    THRONG_COMPARE_NEAR(fitted(*result, "z").value, 2, 1e-3);
    QVERIFY(std::isnan(fitted(*result, "z").error));
    THRONG_VERIFY_CONTAINS(result->warnings.at(0), "too sharp or rough to measure");
  }

  void intervalsCoverTheTruth() {
    std::mt19937_64 random(2);
    const std::array truth{5.0, 0.3, 2.0};
    constexpr int trials = 200;
    int covered = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const auto result =
          run(fit("x.0 = { from = 0, to = 10 }\nx.1 = { from = 0, to = 2 }\nx.2 = { from = 0, to = "
                  "10 }\nx.3 = 0",
                  "search = 'local'\n" + measurements(decay_data(0.05, random))));
      for (std::size_t k = 0; k < truth.size(); ++k) {
        const FittedParameter& x = result->fit.parameters.at(k);
        covered += std::abs(x.value - truth.at(k)) < 1.96 * x.error ? 1 : 0;
      }
    }
    THRONG_COMPARE_NEAR(covered / (3.0 * trials), 0.95, 0.035);
  }

  void aSpreadsheetsMeasurementsReadLikeCleanOnes() {
    const auto misfit = [&](const std::string& text) {
      return run(fit("x.0 = { from = 0, to = 10 }", "search = 'local'\n" + measurements(text)))
          ->fit.objective;
    };
    const double clean = misfit("time,decay,weight,remarks\n0,7.5,1,first day\n0.5,5,2\n2,,1\n");
    QCOMPARE(
        misfit("\xEF\xBB\xBFMy "
               "data;;\r\n\r\nWeight;Decay;TIME\r\n1;7,5;0\r\n2;\"5\";0,5\r\n1;NA;2\r\n;;\r\n"),
        clean);
    // Halfway between two times, the model is the mean of its two values.
    const double slope = 1 + std::exp(-1.0);
    THRONG_COMPARE_NEAR(clean, std::pow(5.5 * slope - 6, 2) / (1 + slope * slope), 1e-9);
  }

  void badFitsAreRefused() {
    const std::string free = "x.0 = { from = 0, to = 1 }";
    THRONG_VERIFY_CONTAINS(refusal_of(fit("", "minimise = 'line'")), "nothing is free");
    THRONG_VERIFY_CONTAINS(refusal_of(fit("x.0 = { from = 1, to = 0 }", "minimise = 'line'")),
                           "toml:4: x.0 has its ends reversed");
    THRONG_VERIFY_CONTAINS(refusal_of(fit(free, "")), "an output to minimise");
    THRONG_VERIFY_CONTAINS(refusal_of(fit(free, "minimise = 'lines'")),
                           "toml:7: unknown scalar output \"lines\"; did you mean \"line\"");
    THRONG_VERIFY_CONTAINS(refusal_of(fit(free, measurements("time,decya\n1,2\n"))),
                           "data.csv:1: a column matches no");
    THRONG_VERIFY_CONTAINS(refusal_of(fit(free, measurements("time,decay\n1,2\n12,3\n"))),
                           "data.csv:3: column \"time\": 12 is outside");
    THRONG_VERIFY_CONTAINS(refusal_of(fit(free, measurements("line,sd\n1,0\n"))),
                           "an sd must be above 0");
    THRONG_VERIFY_CONTAINS(refusal_of(fit(free, measurements("decay\n1\n"))), "no column \"time\"");
    const auto barren = run(fit("x.0 = { from = 101, to = 200 }", "minimise = 'line'"));
    QCOMPARE(barren->status, Status::failed);
    THRONG_VERIFY_CONTAINS(barren->error, "not finite for any");
  }

  void aSmallCareerModelHasItsReferenceEstimates_data() { add_devices_and_precisions(); }
  void aSmallCareerModelHasItsReferenceEstimates() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    if (row_is_single()) QSKIP("a local search is in double precision");
    const auto result = run_row(experiment_of(R"(model = "dynamic-choice"
      [parameters]
      set = "kw94-one"
      sampling = "portable"
      draws = 500
      agents = 0
      panel_agents = 200
      wage_constant.blue = { free = true }
      wage_schooling.white = { free = true }
      home_reward = { free = true }
      [study]
      kind = "fit"
      search = "local")"));
    THRONG_COMPARE_NEAR(result->fit.objective, -76005.261274, 2e-3);
    const std::array values{9.212389, 0.0701109, 17892.4};
    const std::array errors{0.0017, 0.000091, 119.0};
    for (std::size_t k = 0; k < values.size(); ++k) {
      THRONG_COMPARE_NEAR(result->fit.parameters.at(k).value, values.at(k), errors.at(k) / 20);
      THRONG_COMPARE_NEAR(result->fit.parameters.at(k).error, errors.at(k), errors.at(k) / 20);
    }
  }

  void aStoppedFitKeepsItsBest() {
    Experiment experiment = example("gene-circuit-fit.toml");
    experiment.device = "cpu";
    const auto started = shared_engine().start(make_plan(experiment), {});
    while (started->snapshot()->arrays.empty() && !started->wait_for(0.01)) {
    }
    started->cancel();
    const auto part = started->wait();
    QCOMPARE(part->status, Status::cancelled);
    QVERIFY(part->unfinished);
    QCOMPARE(part->fit.parameters.size(), 41U);
    QVERIFY(part->fit.searched > 0 && std::isnan(part->fit.objective));
    QVERIFY(!part->converged && !part->fit.fits.empty());
  }

  void aCircuitFitExportsWhatItScores() {
    THRONG_SKIP_WITHOUT_DATA("gene-circuit");
    const std::string text = read_file(test_data("gene-circuit/dm_hkgn53_wls_5_003"), 1e6);
    Experiment experiment = example("gene-circuit-fit.toml");
    const std::string file = folder_.filePath("circuit").toStdString();
    replace_file(experiment.data["circuit"] = file, text);
    QCOMPARE(shared_engine().start(make_plan(experiment), {})->snapshot()->fit.parameters.size(),
             37U);
    experiment.parameters.clear();
    set(experiment, "R", "{ free = true }");
    experiment.study.fit.local = true;
    const auto result = run(experiment);
    QVERIFY(result->fit.objective < 94161.40);

    std::string refitted = text;
    refitted.replace(text.find("$eqparms"), 8, result->fit.exported + "$earlier");
    replace_file(file, refitted);
    experiment = example("gene-circuit.toml");
    experiment.data["circuit"] = file;
    experiment.precision = Precision::double_precision;
    set(experiment, "step", "0.005");
    THRONG_COMPARE_NEAR(scalar(*run(experiment), "cost").mean, result->fit.objective, 1e-3);
  }
};

}  // namespace throng::testing

QTEST_GUILESS_MAIN(throng::testing::FitTest)
#include "fit_test.moc"
