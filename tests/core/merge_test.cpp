// Merged ensembles, against closed forms and against their own rows.
#include "core/result/merge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/device/cpu_device.hpp"
#include "core/result/merged.hpp"
#include "core/result/result_file.hpp"
#include "core/result/row_reader.hpp"
#include "core/workshop/replay.hpp"
#include "tests/support/own_model.hpp"

namespace throng::testing {
namespace {

namespace fs = std::filesystem;
using Values = std::vector<double>;
using Files = std::vector<fs::path>;

constexpr const char* source = R"(void run(throng::Instance& in) {
  if (in.p.x > 0.99) return in.fail(throng::Failure::large);
  const double u = in.random.uniform();
  in.out.y = -log(u);
  in.out.die = in.random.below(6);
  in.out.cells[0] = in.out.y;
  in.out.cells[1] = u < 0.5 ? u : NAN;
  in.out.path[0] = u;
  in.tally.seen.add(in.out.y);
})";
constexpr const char* outputs = R"(
  [[outputs]]
  name = 'die'
  [[axes]]
  name = 'two'
  length = 2
  [[outputs]]
  name = 'cells'
  quantiles = true
  axes = ['two']
  [[outputs]]
  name = 'path'
  kind = 'sample'
  axes = ['two']
  [[outputs]]
  name = 'seen'
  kind = 'histogram'
  from = 0
  to = 2
  bins = 2
  [[failures]]
  name = 'large'
  text = 'x is large')";

/// Of the instances that succeeded, in ascending order.
Values sorted_column(const Files& files, const std::string& name) {
  Values values;
  for (const fs::path& file : files)
    std::ranges::copy(RowReader(file).column(name), std::back_inserter(values));
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  return values;
}

double count_below(const Values& sorted, double value) {
  return static_cast<double>(std::ranges::lower_bound(sorted, value) - sorted.begin());
}

double mean_of(const Values& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double deviation_of(const Values& values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

/// In instances: the most that the count below an edge is out by.
double worst_miscount(const Histogram& histogram, const Values& sorted) {
  double worst = 0;
  auto below = static_cast<double>(histogram.below);
  for (std::size_t i = 0; i < histogram.edges.size(); ++i) {
    worst = std::max(worst, std::abs(below - count_below(sorted, histogram.edges[i])));
    below +=
        static_cast<double>(i < histogram.counts.size() ? histogram.counts[i] : histogram.above);
  }
  return below == static_cast<double>(sorted.size()) ? worst : HUGE_VAL;
}

}  // namespace

class MergeTest : public QObject {
  Q_OBJECT

  const OwnModel model_{source, "", outputs};
  int files_ = 0;

  fs::path fresh_file() { return model_.folder() / (std::to_string(++files_) + ".h5"); }

  [[nodiscard]] Experiment experiment() const {
    Experiment drawn = model_.experiment(1);
    set(drawn, "x", "{ from = 0, to = 1 }");
    return drawn;
  }

  fs::path job(Experiment experiment, std::uint64_t seed, std::uint64_t size,
               std::uint64_t rows = size_limit) {
    experiment.seed = seed;
    experiment.study.size = size;
    experiment.study.rows = rows;
    fs::path file = fresh_file();
    (void)run(experiment, {.result_file = file});
    return file;
  }

  fs::path merged(const Files& files, MergeOptions options = {}) {
    options.target = fresh_file();
    (void)merge_results(files, options);
    return options.target;
  }

  std::string refusal_of_merging(const Files& files) try {
    return merged(files).string() + " was not refused";
  } catch (const Refusal& refusal) {
    return refusal.what();
  }

 private Q_SLOTS:
  void everyFigureIsThatOfAllTheRows_data() {
    QTest::addColumn<QList<int>>("sizes");
    QTest::addColumn<int>("rows");
    QTest::newRow("few") << QList{1, 700, 33} << 0;
    QTest::newRow("listed") << QList{5000, 90'001, 30'000} << 1'000'000;
    QTest::newRow("partly listed") << QList{60'000, 100, 90'001} << 20'000;
    QTest::newRow("unlisted") << QList{9, 200'000, 50'000, 17'000} << 0;
  }
  void everyFigureIsThatOfAllTheRows() {
    QFETCH(const QList<int>, sizes);
    QFETCH(const int, rows);
    Files inputs;
    Files whole;
    for (const int size : sizes) {
      inputs.push_back(job(experiment(), inputs.size(), size, rows));
      whole.push_back(job(experiment(), whole.size(), size));
    }
    const Result result = read_result(merged(inputs));
    const Values y = sorted_column(whole, "y");
    const auto n = static_cast<double>(y.size());
    const auto all = static_cast<double>(result.instances);
    QCOMPARE(all, std::reduce(sizes.begin(), sizes.end(), 0.0));
    QCOMPARE(result.instances - result.failed, y.size());
    QCOMPARE(result.failures.at(0).count, result.failed);
    QCOMPARE(result.warnings.size(), 1U);

    const ScalarSummary& pooled = scalar(result, "y");
    THRONG_COMPARE_NEAR(pooled.mean, mean_of(y), 1e-12);
    THRONG_COMPARE_NEAR(pooled.deviation, deviation_of(y), 1e-12);
    THRONG_COMPARE_NEAR(pooled.error, deviation_of(y) / std::sqrt(n), 1e-12);
    THRONG_COMPARE_NEAR(pooled.mean, 1, 4 * pooled.error);
    QCOMPARE(pooled.mean_history.back(), pooled.mean);
    QCOMPARE(result.history_instances.back(), result.instances);
    QCOMPARE(pooled.min, y.front());
    QCOMPARE(pooled.max, y.back());
    for (std::size_t i = 0; i < quantile_levels.size(); ++i) {
      THRONG_COMPARE_NEAR(count_below(y, pooled.quantiles[i]) / n, quantile_levels.at(i),
                          1 / n + 3e-4);
    }
    const bool exact = *std::ranges::max_element(sizes) <= std::max(rows, 16'384);
    THRONG_COMPARE_NEAR(worst_miscount(pooled.histogram, y), 0, exact ? 0 : 2e-4 * n);
    QCOMPARE(worst_miscount(scalar(result, "die").histogram, sorted_column(whole, "die")), 0);
    QCOMPARE(scalar(result, "die").quantiles[3], 1);

    const ArraySummary& cells = array(result, "cells");
    Values halves;
    for (const double value : y) {
      if (std::exp(-value) < 0.5) halves.push_back(std::exp(-value));
    }
    THRONG_COMPARE_NEAR(cells.mean[0], pooled.mean, 1e-12);
    THRONG_COMPARE_NEAR(cells.mean[1], mean_of(halves), 1e-12);
    THRONG_COMPARE_NEAR(cells.error[1], deviation_of(halves) / std::sqrt(halves.size()), 1e-12);
    for (std::size_t i = 0; i < quantile_levels.size(); ++i) {
      THRONG_COMPARE_NEAR(count_below(y, cells.quantiles.at(2 * i)) / n, quantile_levels.at(i),
                          5e-3);
    }
    QCOMPARE(array(result, "path").mean[0], array(read_result(inputs[0]), "path").mean[0]);

    const ArraySummary& seen = array(result, "seen");
    const double share = count_below(y, 1) / all;
    THRONG_COMPARE_NEAR(seen.mean[0], share, 1e-6);
    THRONG_COMPARE_NEAR(seen.error[0] / std::sqrt(share * (1 - share) / all), 1, 0.4);
  }

  void derivedFiguresComeFromThePooledMeans() {
    const Experiment walk = experiment_of("model = './fixtures/walk'\ndevice = 'cpu'");
    const MergeOptions options{.locate = [&](const Result& result) {
      Experiment there = result.provenance->experiment;
      there.model = walk.model;
      return there;
    }};
    // The mean of such small jobs' own variances would be a fifth too low.
    Files inputs{job(walk, 100, 5), job(walk, 101, 5)};
    THRONG_VERIFY_CONTAINS(refusal_of_merging(inputs), "takes the model");
    QCOMPARE(read_result(inputs[0]).warnings.at(0), "Too few walks.");
    const Result small = read_result(merged(inputs, options));
    QVERIFY(small.warnings.empty());
    THRONG_COMPARE_NEAR(scalar(small, "variance").mean,
                        0.9 * std::pow(deviation_of(sorted_column(inputs, "end")), 2), 1e-9);

    for (int seed = 0; seed < 6; ++seed) inputs.push_back(job(walk, seed, 2000 + 999 * seed));
    const ScalarSummary variance = scalar(read_result(merged(inputs, options)), "variance");
    Values squares = sorted_column(inputs, "end");
    for (double& end : squares) end *= end;
    THRONG_COMPARE_NEAR(variance.mean, 20, 4 * variance.error);
    THRONG_COMPARE_NEAR(variance.error * std::sqrt(squares.size()) / deviation_of(squares), 1, 0.4);
  }

  void everyRowLeadsBackToItsSeed() {
    const fs::path a = job(experiment(), 7, 300, 2);
    const fs::path b = job(experiment(), 3, 40, 30);
    const fs::path c = job(experiment(), (1ULL << 62) + 1, 500);
    const fs::path file = merged({c, merged({a, b})});
    const auto result = std::make_shared<const Result>(read_result(file));
    const RowReader rows(file);
    QCOMPARE(rows.names(), RowReader(a).names());
    QCOMPARE(rows.rows(), 532U);
    const auto replayed = [&](std::uint64_t number) {
      return replay(experiment(), cpu_offer(), {.first = number, .result = result});
    };
    for (const std::uint64_t row : {0, 29, 30, 31, 32, 531}) {
      const InstanceOutcome outcome = replayed(row).instances.front();
      QCOMPARE(outcome.parameters[0].value, rows.row(row).at("x"));
      QCOMPARE(outcome.scalars[0].value, rows.row(row).at("y"));
    }
    QCOMPARE(replayed(532).name, "instance 30 of seed 3");
    QCOMPARE(replayed(542).name, "instance 2 of seed 7");
    QCOMPARE(replayed(result->failures.at(0).first_instance).instances[0].failure, "x is large");
    QVERIFY_THROWS_EXCEPTION(Refusal, (void)replayed(840));

    THRONG_COMPARE_NEAR(scalar(*result, "y").mean, scalar(read_result(merged({a, b, c})), "y").mean,
                        1e-14);
    QCOMPARE(fingerprint(read_result(merged({a, b, c}))),
             fingerprint(read_result(merged({c, b, a}))));
    QCOMPARE(RowReader(merged({a, b, c}, {.rows = 31})).column("y").back(), rows.row(30).at("y"));
  }

  void anUnfinishedJobStaysInSight() {
    Experiment brief = experiment();
    brief.study.seconds = 1;
    const fs::path file =
        merged({merged({job(brief, 1, size_limit / 2, 0), job(experiment(), 2, 9)}),
                job(experiment(), 3, 9)});
    const Result result = read_result(file);
    QVERIFY(result.unfinished);
    QCOMPARE(result.warnings.size(), 2U);
    THRONG_VERIFY_CONTAINS(result.warnings[1], "The run with seed 1 is unfinished");
  }

  void whatDoesNotBelongTogetherIsRefused() {
    const fs::path a = job(experiment(), 1, 10);
    const fs::path b = job(experiment(), 2, 10);
    const fs::path both = merged({a, b});
    THRONG_VERIFY_CONTAINS(refusal_of_merging({a}), "two results or more");
    THRONG_VERIFY_CONTAINS(refusal_of_merging({a, a}), "instances of seed 1");
    THRONG_VERIFY_CONTAINS(refusal_of_merging({both, job(experiment(), 2, 99)}), "of seed 2, as");
    const auto with = [&](const std::function<void(Experiment&)>& change) {
      Experiment other = experiment();
      change(other);
      return refusal_of_merging({both, job(other, 9, 10)});
    };
    THRONG_VERIFY_CONTAINS(with([](Experiment& e) { set(e, "x", "0.25"); }),
                           "the parameter x differs: 0.25 against {");
    THRONG_VERIFY_CONTAINS(with([](Experiment& e) { e.precision = Precision::single_precision; }),
                           "the precision differs");
    THRONG_VERIFY_CONTAINS(
        with([](Experiment& e) { e = experiment_of("model = './fixtures/draws'"); }),
        "the model differs");
    THRONG_VERIFY_CONTAINS(with([](Experiment& e) { e.study.kind = StudyKind::sensitivity; }),
                           "only ensembles");
    for (const fs::path& target : {b, both})
      QVERIFY_THROWS_EXCEPTION(Refusal, merge_results({a, b}, {target, target == b}));

    Experiment longer = experiment();
    longer.study.size = 100;
    const RunOptions extension{.earlier = std::make_shared<const Result>(read_result(both))};
    QVERIFY_THROWS_EXCEPTION(Refusal, (void)run(longer, extension));
  }

  void damagedRowsDoNotReachTheQuantiles() {
    const fs::path file = job(experiment(), 1, 20'000);
    const double value = RowReader(file).row(1000).at("y");
    std::string bytes = read_file(file, 100'000'000);
    const std::size_t at = bytes.find(reinterpret_cast<const char*>(&value), 0, sizeof value);
    bytes.at(at + 6) ^= 0x40;
    replace_file(file, bytes);
    THRONG_VERIFY_CONTAINS(refusal_of_merging({file, job(experiment(), 2, 10)}), "is damaged");
  }
};

}  // namespace throng::testing

QTEST_GUILESS_MAIN(throng::testing::MergeTest)
#include "merge_test.moc"
