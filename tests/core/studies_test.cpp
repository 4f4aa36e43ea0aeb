// Sweeps, sensitivity studies, runs to a precision, extension, scoring and export.
#include <fmt/format.h>

#include <QTemporaryDir>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>
#include <sstream>

#include "core/base/files.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/result/result_csv.hpp"
#include "core/result/result_file.hpp"
#include "core/result/result_json.hpp"
#include "core/study/scorer.hpp"
#include "tests/support/running.hpp"

using namespace throng;
using namespace throng::testing;
namespace fs = std::filesystem;

namespace {

Experiment study_of(const std::string& model, const std::string& parameters,
                    const std::string& study) {
  return experiment_of(fmt::format("model = '{}'\ndevice = 'cpu'\n[parameters]\n{}\n[study]\n{}",
                                   model == "ishigami" ? model : "fixtures/" + model, parameters,
                                   study));
}

Experiment sweep_of(const std::string& model, const std::string& parameters,
                    const std::string& study = "size = 1") {
  return study_of(model, parameters, "kind = 'sweep'\n" + study);
}

Estimate at(const Result& result, const std::string& output, std::uint64_t point) {
  const auto& outputs = result.sweep.table->outputs;
  const auto found = std::ranges::find(outputs, output, &PointColumn::name);
  return result.sweep.at(static_cast<std::size_t>(found - outputs.begin()), point);
}

std::string text_of(const fs::path& file) { return read_file(file, 100'000'000); }

/// The variances due to x1, to x2 and to the interaction of x1 and x3, as shares.
std::array<double, 3> ishigami_shares() {
  const double quartic = 0.1 * std::pow(std::numbers::pi, 4);
  const std::array parts{std::pow(1 + quartic / 5, 2) / 2, 49.0 / 8, quartic * quartic * 8 / 225};
  const double variance = parts[0] + parts[1] + parts[2];
  return {parts[0] / variance, parts[1] / variance, parts[2] / variance};
}

}  // namespace

class StudiesTest : public QObject {
  Q_OBJECT
  QTemporaryDir folder_;

  [[nodiscard]] fs::path path(const char* name) const {
    return folder_.filePath(name).toStdString();
  }

  /// The result, once it is shown to depend on no batch size and to come back whole from its file.
  std::shared_ptr<const Result> checked_run(const Experiment& experiment) {
    const auto result = run(experiment, {.result_file = path("a.h5"), .replace = true});
    const auto split = run(experiment, {.result_file = path("b.h5"), .replace = true, .batch = 37});
    export_instances_csv(path("a.h5"), path("a.csv"), true);
    export_instances_csv(path("b.h5"), path("b.csv"), true);
    [&] {
      QCOMPARE(result->error, "");
      QCOMPARE(fingerprint(*split), fingerprint(*result));
      QCOMPARE(fingerprint(read_result(path("a.h5"))), fingerprint(*result));
      QVERIFY(text_of(path("a.csv")) == text_of(path("b.csv")));
    }();
    return result;
  }

 private Q_SLOTS:
  void sweeps_a_grid_data() { add_devices_and_precisions(); }
  void sweeps_a_grid() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    Experiment experiment = sweep_of("draws",
                                     "x = { from = 0.1, to = 0.9, steps = 9 }\n"
                                     "faces = { from = 1, to = 6 }\nfail_above = [0.85, 2]",
                                     "size = 100");
    use_row(experiment);
    const auto result = checked_run(experiment);
    const PointTable& table = *result->sweep.table;
    QCOMPARE(result->sweep.finished, 18U);
    QCOMPARE(table.factors[0].values, std::vector({0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9}));
    std::set<double> uniforms;
    for (std::uint64_t point = 0; point < 16; ++point) {
      THRONG_COMPARE_NEAR(at(*result, "x", point).mean, table.value(0, point), 1e-7);
      THRONG_COMPARE_NEAR(at(*result, "faces", point).mean, 3.5,
                          4 * at(*result, "faces", point).error);
      THRONG_COMPARE_NEAR(array(*result, "powers").mean[3 * point], 1.0 / 3, 0.12);
      uniforms.insert(at(*result, "uniform", point).mean);
    }
    QCOMPARE(uniforms.size(), 16U);
    QCOMPARE(table.failed[16], 100U);
    QVERIFY(std::isnan(at(*result, "x", 16).mean));
    QCOMPARE(result->failures.at(0).first_instance, 1600U);
    THRONG_VERIFY_CONTAINS(
        to_json(*result),
        R"("points":[{"parameters":{"x":0.1,"fail_above":0.85},"outputs":{"x":{"mean":0.1)");
    const Experiment again =
        parse_experiment(to_toml(result->provenance->experiment, "/"), "/e.toml");
    QCOMPARE(fingerprint(*run(again)), fingerprint(*result));
  }

  void sweeps_setup_parameters_data() { add_devices_and_precisions(); }
  void sweeps_setup_parameters() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    Experiment pyramid = sweep_of(
        "pyramid", "levels = [3, 5]\nbase = { from = 1, to = 100, steps = 3, scale = 'log' }");
    use_row(pyramid);
    const auto tops = checked_run(pyramid);
    QCOMPARE(tops->sweep.table->outputs[0].mean, std::vector<double>({8, 80, 800, 32, 320, 3200}));

    Experiment walk = sweep_of("walk", "mean_steps = [2, 8]\nlanes = [1, 4]", "size = 1000");
    use_row(walk);
    const auto walks = checked_run(walk);
    for (std::uint64_t point = 0; point < 4; ++point) {
      const double steps = walks->sweep.table->value(1, point);
      const Estimate variance = at(*walks, "variance", point);
      THRONG_COMPARE_NEAR(variance.mean, steps, 4 * variance.error);
      QVERIFY(variance.error < steps / 8);
      THRONG_COMPARE_NEAR(array(*walks, "visits").mean[8 * point + 1], 2 * (1 - 1 / steps), 0.13);
    }
    walk.study.size = 5;
    THRONG_VERIFY_CONTAINS(run(walk)->warnings.at(0),
                           "4 of 4 points, first at lanes = 1, mean_steps = 2: Too few");
  }

  /// A batch of 37 has several whole points of 10, and only part of a point of 50.
  void every_point_has_its_own_tally_data() { add_devices_and_precisions(); }
  void every_point_has_its_own_tally() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    for (const char* size : {"size = 10", "size = 50"}) {
      Experiment walk = sweep_of("walk", "mean_steps = { from = 1, to = 1.1, steps = 200 }", size);
      use_row(walk);
      const auto result = checked_run(walk);
      const std::vector<double>& visits = array(*result, "visits").mean;
      // No walk here outlasts the 8 sites, and the host part counts each visit twice.
      for (std::size_t point = 0; point < 200; ++point) {
        THRONG_COMPARE_NEAR(std::reduce(&visits[8 * point], &visits[8 * point] + 8),
                            2 * at(*result, "steps", point).mean, 1e-6);
      }
    }
  }

  void a_tally_that_is_left_out_changes_no_other() {
    const auto swept = [](int steps) {
      return run(experiment_of(fmt::format(
          "model = 'transport'\ndevice = 'cpu'\n[parameters]\ngrid = 100\nmus = 0.01\n"
          "mua = {{ from = 0.01, to = 0.02, steps = {} }}\n[study]\nkind = 'sweep'\nsize = 100",
          steps)));
    };
    const auto few = swept(2);
    const auto many = swept(9);
    QCOMPARE(array(*few, "fluence").mean.size(), 2'000'000U);
    THRONG_VERIFY_CONTAINS(many->warnings.back(), "over all its points: fluence.");
    const std::vector<double>& first = array(*few, "escaped_by").mean;
    QVERIFY(std::ranges::equal(std::span(first).first(first.size() / 2),
                               std::span(array(*many, "escaped_by").mean).first(first.size() / 2)));
  }

  void designs_fill_every_slice() {
    for (const std::string design : {"sobol", "latin-hypercube"}) {
      const auto result = checked_run(
          sweep_of("ishigami",
                   "x1 = { from = 0, to = 64 }\nx2 = { from = 0, to = 64 }\nx3 = { mean = 5, sd = "
                   "2 }\na = { sd = 1 }",
                   "size = 1\npoints = 64\nover = ['x1', 'x2', 'x3']\ndesign = '" + design + "'"));
      const PointTable& table = *result->sweep.table;
      QCOMPARE(table.factors.size(), 3U);
      std::array<std::set<int>, 4> slices;
      for (std::uint64_t point = 0; point < 64; ++point) {
        const auto x = static_cast<int>(table.value(0, point));
        const auto y = static_cast<int>(table.value(1, point));
        slices[0].insert(x);
        slices[1].insert(y);
        slices[2].insert(
            static_cast<int>(32 * std::erfc((5 - table.value(2, point)) / std::sqrt(8))));
        slices[3].insert(x / 8 * 8 + y / 8);
      }
      for (int i = 0; i < 3; ++i) QCOMPARE(slices.at(i).size(), 64U);
      QCOMPARE(slices[3].size() == 64, design == "sobol");
    }
  }

  void sweeps_the_rows_of_a_table() {
    const Experiment experiment = sweep_of(
        "pyramid", "", fmt::format("size = 1\npoints = '{}'", path("points.csv").string()));
    replace_file(path("points.csv"),
                 "My points;\r\nBase;LEVELS;Notes\r\n1,5;2;first\r\n\r\n2;2\r\n3;1\r\n");
    const auto result = checked_run(experiment);
    export_csv(*result, path("out.csv"), true);
    QCOMPARE(text_of(path("out.csv")),
             "base,levels,top_mean,top_stderr,top_sd,instances,failed,warnings\n"
             "1.5,2,6,,,1,0,\n2,2,8,,,1,0,\n3,1,6,,,1,0,\n");
    replace_file(path("points.csv"), "base,levels\n1,2\n1,2.5\n");
    THRONG_VERIFY_CONTAINS(refusal_of(experiment), "points.csv:3: levels must be a whole number");
    replace_file(path("points.csv"), "bass,levels\n1,2\n");
    THRONG_VERIFY_CONTAINS(refusal_of(experiment), "did you mean \"base\"");
  }

  void refuses_bad_studies() {
    const std::string many = "{ from = 1, to = 2, steps = 1000 }";
    const std::vector<std::pair<Experiment, std::string>> cases{
        {sweep_of("ishigami", "a = { from = 2, to = 1, steps = 3 }"),
         ":4: a has its ends reversed"},
        {sweep_of("ishigami", "a = { from = 0, to = 1, steps = 3, scale = 'log' }"), "above 0"},
        {sweep_of("ishigami", "a = { from = 0, to = 1 }"), "nothing is swept"},
        {sweep_of("ishigami", fmt::format("a = {0}\nb = {0}\nx1 = {0}", many)), "1e+09 points"},
        {sweep_of("ishigami", "a = " + many, "size = 1e10"), "pass the limit"},
        {sweep_of(
             "draws",
             fmt::format("x = {0}\nfail_above = {0}\nfaces = {{ from = 1, to = 15, steps = 15 }}",
                         many)),
         "would take"},
        {sweep_of("draws", "faces = [1, 0]"), "faces must be from 1"},
        {sweep_of("walk", "lanes = [1, 3]"), "(at lanes = 3)"},
        {sweep_of("ishigami", "a = [1, 2]", "until.y = 1"), "only an ensemble"},
        {study_of("ishigami", "a = [1, 2]", ""), "needs kind = \"sweep\""},
        {study_of("ishigami", "", "until.z = '1%'"), "unknown output \"z\""},
        {study_of("ishigami", "", "kind = 'sensitivity'"), "no parameter varies"},
    };
    for (const auto& [experiment, cause] : cases)
      THRONG_VERIFY_CONTAINS(refusal_of(experiment), cause);
  }

  void a_study_out_of_time_keeps_what_it_has() {
    Experiment experiment = sweep_of("draws", "x = [1, 2]", "size = 1e11\nrows = 10");
    std::shared_ptr<const Result> result;
    for (double seconds = 0.1; !result || result->instances == 0; seconds *= 2) {
      experiment.study.seconds = seconds;
      result = run(experiment, {.result_file = path("a.h5"), .replace = true});
    }
    const Result kept = read_result(path("a.h5"));
    QCOMPARE(kept.status, Status::done);
    QVERIFY(kept.unfinished);
    THRONG_VERIFY_CONTAINS(kept.warnings.at(0), "unfinished");
    QCOMPARE(kept.sweep.table->instances, std::vector<std::uint64_t>({result->instances, 0}));
    QCOMPARE(at(kept, "x", 0).mean, 1.0);
    QVERIFY(std::isnan(at(kept, "x", 1).mean));
  }

  void finds_ishigamis_indices_data() { add_devices_and_precisions(); }
  void finds_ishigamis_indices() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    Experiment experiment = example("ishigami.toml");
    use_row(experiment);
    const auto [one, two, both] = ishigami_shares();
    const std::array first{one, two, 0.0};
    const std::array total{one + both, two, both};
    const OutputIndices y = run(experiment)->sensitivity.outputs.at(0);
    for (std::size_t i = 0; i < 3; ++i) {
      THRONG_COMPARE_NEAR(y.first[i].estimate, first.at(i), 0.002);
      THRONG_COMPARE_NEAR(y.total[i].estimate, total.at(i), 0.002);
    }
    THRONG_COMPARE_NEAR(y.variance, 13.8446, 0.01);
    experiment.study.size = 300;
    THRONG_VERIFY_CONTAINS(to_json(*checked_run(experiment)),
                           R"("first_note":"indistinguishable from zero")");
  }

  void noise_is_one_more_input() {
    // Neither the die, which is drawn for each instance, nor the model's own numbers depend on x.
    const auto result =
        run(study_of("draws", "x = { from = 0, to = 1 }\nfaces = { from = 1, to = 6 }",
                     "kind = 'sensitivity'\nsize = 4096\nover = ['x']"));
    const auto& outputs = result->sensitivity.outputs;
    THRONG_COMPARE_NEAR(outputs[0].first[0].estimate, 1, 0.02);
    for (const std::size_t noisy : {1, 2}) {
      QVERIFY(outputs[noisy].variance > 0.08);
      QCOMPARE(outputs[noisy].total[0].estimate, 0.0);
    }
    // Steps are geometric: with m uniform on (1, 5), V(m) = 4/3 and E(m² - m) = 22/3.
    Experiment walk =
        study_of("walk", "mean_steps = { from = 1, to = 5 }", "kind = 'sensitivity'\nsize = 65536");
    THRONG_COMPARE_NEAR(run(walk)->sensitivity.outputs[0].first[0].estimate, 4.0 / 26, 0.025);
    walk.study.size = 256;
    walk.study.replicas = 110;
    const auto means = checked_run(walk);
    THRONG_COMPARE_NEAR(means->sensitivity.outputs[0].first[0].estimate, 20.0 / 21, 0.2);
    QCOMPARE(means->sensitivity.outputs.back().name, "variance");
  }

  void failed_samples_are_told() {
    const auto result = run(study_of("draws", "x = { from = 0, to = 1 }\nfail_above = 0.9",
                                     "kind = 'sensitivity'\nsize = 4096"));
    THRONG_COMPARE_NEAR(static_cast<double>(result->sensitivity.dropped) / 4096, 0.19, 0.01);
    THRONG_VERIFY_CONTAINS(result->warnings.back(), "may be biased");
  }

  void intervals_cover_the_truth() {
    // 400 trials at 95% miss 20 times, give or take 4.4.
    constexpr int trials = 400;
    const auto count = [](Experiment experiment, const auto& covers) {
      int covered = 0;
      for (experiment.seed = 1; experiment.seed <= trials; ++experiment.seed)
        covered += covers(*run(experiment)) ? 1 : 0;
      return covered;
    };
    const auto mean_covers = [](const Result& result) {
      const ScalarSummary& y = result.scalars.at(0);
      return std::abs(y.mean - 3.5) <= 1.96 * y.error && result.warnings.empty();
    };
    Experiment experiment = example("ishigami.toml");
    experiment.device = "cpu";
    experiment.study.size = 1024;
    const int indices = count(experiment, [](const Result& result) {
      const SobolIndex& index = result.sensitivity.outputs[0].total[2];
      return index.low <= ishigami_shares()[2] && ishigami_shares()[2] <= index.high;
    });
    THRONG_COMPARE_NEAR(indices, 380, 13);
    experiment.study = {.size = 200};
    THRONG_COMPARE_NEAR(count(experiment, mean_covers), 380, 13);
    experiment.study = {.size = size_limit, .until = {{"y", 0.07, true}}};
    THRONG_COMPARE_NEAR(count(experiment, mean_covers), 380, 13);
  }

  void runs_to_a_precision_data() { add_devices_and_precisions(); }
  void runs_to_a_precision() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    Experiment experiment =
        study_of("walk", "mean_steps = 3", "until = { steps = '2%', variance = 0.1 }");
    use_row(experiment);
    const auto result = checked_run(experiment);
    QVERIFY(result->converged);
    QCOMPARE(result->targets.at(0).output, "variance");
    QVERIFY(result->targets[0].reached <= 0.1 && result->targets[0].reached > 0.05);
    QCOMPARE(array(*result, "visits").mean[0], 2.0);
  }

  void a_rare_event_is_not_converged() {
    Experiment experiment = study_of("draws", "", "size = 5000\nuntil.faces = 1");
    const auto never = run(experiment);
    QVERIFY(!never->converged);
    QCOMPARE(never->instances, 5000U);
    THRONG_VERIFY_CONTAINS(never->warnings.at(0), "faces has been 6 in all 5,000");
    // It rounds to another face once in 1,160 instances.
    set(experiment, "faces", "{ sd = 0.15 }");
    experiment.study.size = size_limit;
    const auto rare = run(experiment);
    QVERIFY(rare->converged && rare->instances > 5000);
    set(experiment, "x", "{ from = 0, to = 1 }");
    set(experiment, "fail_above", "0.9");
    const auto failing = run(experiment);
    QVERIFY(failing->targets.at(0).met && !failing->converged);
  }

  void an_extended_run_has_the_same_bits_data() { add_devices_and_precisions(); }
  void an_extended_run_has_the_same_bits() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    const auto in_legs = [&](Experiment experiment, const std::vector<std::uint64_t>& sizes) {
      RunOptions options{.result_file = path("a.h5"), .replace = true};
      for (const std::uint64_t size : sizes) {
        experiment.study.size = size;
        (void)run(experiment, options);
        options.earlier =
            std::make_shared<Result>(read_result(options.earlier_file = path("a.h5")));
      }
      return options;
    };
    Experiment draws =
        study_of("draws", "x = { from = 0, to = 1 }\nfail_above = 0.99", "size = 40_000");
    use_row(draws);
    const RunOptions extended = in_legs(draws, {3, 1001, 20'011, 40'000});
    const auto whole = run(draws, {.result_file = path("b.h5"), .replace = true});
    QCOMPARE(fingerprint(*extended.earlier), fingerprint(*whole));
    double work = 0;
    for (const LaunchTiming& launch : extended.earlier->launches) work += launch.instances;
    QCOMPARE(work, 40'000.0 - 20'011);
    export_instances_csv(path("a.h5"), path("a.csv"), true);
    export_instances_csv(path("b.h5"), path("b.csv"), true);
    QVERIFY(text_of(path("a.csv")) == text_of(path("b.csv")));
    draws.study.size = 50'000;
    set(draws, "faces", "7");
    QVERIFY_THROWS_EXCEPTION(Refusal, (void)run(draws, extended));

    Experiment walk = study_of("walk", "mean_steps = 4", "size = 3000");
    use_row(walk);
    const auto legs = in_legs(walk, {5, 1001, 1012, 3000}).earlier;
    const auto walks = run(walk);
    QCOMPARE(scalar(*legs, "variance").error_history.back(), scalar(*walks, "variance").error);
    QCOMPARE(fmt::format("{}", fmt::join(array(*legs, "path").mean, " ")),
             fmt::format("{}", fmt::join(array(*walks, "path").mean, " ")));
    for (std::size_t site = 1; site < 8; ++site) {
      THRONG_COMPARE_NEAR(array(*legs, "visits").mean[site], array(*walks, "visits").mean[site],
                          1e-6);
      THRONG_COMPARE_NEAR(array(*legs, "visits").error[site] / array(*walks, "visits").error[site],
                          1, 0.6);
    }
  }

  void scores_batches_data() { add_devices_and_precisions(); }
  void scores_batches() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    Experiment experiment = study_of("draws", "fail_above = 50", "size = 3");
    use_row(experiment);
    std::istringstream in("x, faces\n21,2\n1,0\n60 1\n\n-19,3\r\nfive,1\n1");
    std::ostringstream out;
    std::ostringstream messages;
    serve_scores(shared_engine(), experiment, {"root", "faces"}, in, out, messages);
    QCOMPARE(out.str(),
             "root,faces,failed\n11,2,0\nnan,nan,3\nnan,nan,3\n\n9,3,0\nnan,nan,3\nnan,nan,3\n\n");
    THRONG_VERIFY_CONTAINS(messages.str(), "standard input:3: faces must be from 1");
    THRONG_VERIFY_CONTAINS(messages.str(), "x is too large");

    std::istringstream twice("x\n1\n2\n\n");
    out.str("");
    serve_scores(shared_engine(), experiment, {"uniform"}, twice, out, messages);
    const QStringList lines = QString::fromStdString(out.str()).split('\n');
    QCOMPARE(lines.at(1), lines.at(2));
  }

  void exported_text_stays_text() {
    Result fitted;
    fitted.fit.parameters = {{.name = "k", .unit = "-", .to = 2, .value = 0.5, .error = 0.1}};
    export_csv(fitted, path("out.csv"), true);
    THRONG_VERIFY_CONTAINS(text_of(path("out.csv")), "note\nk,\"'-\",0.5,0.1,0,2,\n");
    export_csv(ArraySummary{.axes = {{.name = "=A1", .labels = {"+1", "a,\"b\"", " @x"}}},
                            .mean = {-1, unknown, 0.1}},
               path("out.csv"), true);
    QCOMPARE(text_of(path("out.csv")),
             "\"'=A1\",mean\n\"'+1\",-1\n\"a,\"\"b\"\"\",\n\"' @x\",0.1\n");
  }
};

QTEST_GUILESS_MAIN(StudiesTest)
#include "studies_test.moc"
