// The transport model against adding-doubling solutions, closed forms and published benchmarks.
// A CPU runs a subset with few walkers, unless THRONG_TEST_FULL is set.
#include <fmt/core.h>

#include <QTest>
#include <cmath>
#include <numeric>

#include "core/base/text.hpp"
#include "tests/models/model_support.hpp"

namespace throng::testing {
namespace {

using Settings = std::vector<std::pair<std::string, std::string>>;

struct Figure {
  double mean = 0;
  double error = 0;
};

Experiment variant(const std::string& name, const Settings& settings,
                   std::uint64_t quick_size = 100'000) {
  Experiment experiment = example(name);
  use_row(experiment);
  // Most GPUs are slow in double precision.
  const std::uint64_t gpu_size = row_is_single() ? 100'000'000 : 10'000'000;
  experiment.study.size = row_is_gpu() ? gpu_size : thorough() ? 1'000'000 : quick_size;
  for (const auto& [parameter, value] : settings) set(experiment, parameter, value);
  return experiment;
}

Figure figure(const Result& result, const std::string& name) {
  return {scalar(result, name).mean, scalar(result, name).error};
}

void check(const std::string& name, Figure found, Figure reference) {
  const double allowed =
      4 * std::hypot(found.error, reference.error) + 1e-4 * std::abs(reference.mean);
  const std::string line = fmt::format("{} is {}; the reference is {}", name,
                                       with_error(found.mean, found.error), reference.mean);
  if (thorough()) qInfo("%s", line.c_str());
  QVERIFY2(std::abs(found.mean - reference.mean) <= allowed, line.c_str());
}

void check(const Result& result, const std::vector<std::pair<std::string, Figure>>& references) {
  QCOMPARE(result.failed, 0U);
  for (const auto& [name, reference] : references) check(name, figure(result, name), reference);
}

double accounted_for(const Result& result) {
  double total = 0;
  for (const char* name :
       {"absorbed", "reflected", "transmitted", "escaped", "specular", "late", "missed"}) {
    if (const ScalarSummary* part = result.scalar(name)) total += part->mean;
  }
  return total;
}

double sum_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end());
}

const Settings endless_medium{{"mua", "[0.1]"}, {"mus", "[2]"},      {"g", "[0.8]"},
                              {"n", "[1.4]"},   {"z_min", "mirror"}, {"z_max", "mirror"}};

const Settings three_layers{{"mua", "[0.1, 0.1, 0.2]"},
                            {"mus", "[10, 1, 1]"},
                            {"g", "[0.9, 0, 0.7]"},
                            {"n", "[1.37, 1.37, 1.37]"},
                            {"shapes",
                             "[{kind = 'layer', label = 2, from = 1, to = 2},"
                             " {kind = 'layer', label = 3, from = 2, to = 4}]"}};

Settings operator+(Settings first, const Settings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

#define SKIP_ROW_UNLESS(in_quick_subset) \
  THRONG_SKIP_ROW_WITHOUT_DEVICE();      \
  if (!thorough() && !(in_quick_subset)) QSKIP("set THRONG_TEST_FULL to run this on the CPU")

class TransportTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void slabsMatchDoubling_data() { add_devices_and_precisions(); }
  void slabsMatchDoubling() {
    SKIP_ROW_UNLESS(row_is_single());
    for (const char* tracking : {"ray", "delta"}) {
      const Settings coarse{{"tracking", tracking}, {"grid", "[3, 2, 7]"}};
      const Settings thin{{"voxel", fmt::format("[0.3, 0.7, {}]", 0.2 / 7)}};
      check(*run(variant("slab.toml", coarse + thin, 1'000'000)),
            {{"reflected", {0.097395}}, {"transmitted", {0.660958}}});
      const Settings half_space{{"voxel", "[1, 1, 1.5]"}, {"g", "[0]"}, {"n", "[1.5]"}};
      check(*run(variant("slab.toml", coarse + half_space, 200'000)),
            {{"reflected", {0.259919 - 0.04}}, {"specular", {0.04}}});
    }
  }

  void layersMatchDoubling_data() { add_devices_and_precisions(); }
  void layersMatchDoubling() {
    SKIP_ROW_UNLESS(true);
    const Settings layers =
        three_layers + Settings{{"grid", "[1, 1, 4]"}, {"voxel", "[20, 20, 1]"}};
    for (const char* tracking : {"ray", "delta"}) {
      if (!thorough() && row_is_single() != (tracking == std::string("delta"))) continue;
      check(*run(variant("slab.toml", layers + Settings{{"tracking", tracking}})),
            {{"specular", {0.0243729}},
             {"reflected", {0.237856}},
             {"transmitted", {0.096048}},
             {"absorbed_in.1", {0.26190, 8e-5}},
             {"absorbed_in.2", {0.14872, 7e-5}},
             {"absorbed_in.3", {0.23102, 11e-5}}});
    }
  }

  // The same layers, in a grid that is stored in bricks and ends in partial ones on every axis.
  void aLargeGridKeepsItsLayers_data() { add_devices_and_precisions(); }
  void aLargeGridKeepsItsLayers() {
    SKIP_ROW_UNLESS(row_is_single());
    const Settings fine{{"grid", "[67, 45, 100]"}, {"voxel", "[0.3, 0.4, 0.04]"}};
    check(*run(variant("slab.toml", three_layers + fine + Settings{{"tracking", "delta"}})),
          {{"reflected", {0.237856}},
           {"absorbed_in.1", {0.26190, 8e-5}},
           {"absorbed_in.2", {0.14872, 7e-5}},
           {"absorbed_in.3", {0.23102, 11e-5}}});
  }

  // Mirrors at the sides fold the medium onto a line of voxels, along the beam or across it.
  void absorptionSpreadsAsInAnEndlessMedium_data() { add_devices_and_precisions(); }
  void absorptionSpreadsAsInAnEndlessMedium() {
    SKIP_ROW_UNLESS(false);
    constexpr int batches = 32;
    std::vector<double> depths;
    std::vector<double> squares(batches);
    for (const bool along : {true, false}) {
      Experiment experiment = variant(
          "slab.toml", endless_medium + Settings{{"grid", "[1, 1, 2001]"},
                                                 {"voxel", "[100, 100, 0.05]"},
                                                 {"position", "[50, 50, 50.025]"},
                                                 {"direction", along ? "[0, 0, 1]" : "[1, 0, 0]"}});
      experiment.study.size /= batches;
      for (double& square : squares) {
        experiment.seed = depths.size() + 1;
        const auto result = run(experiment);
        const ArraySummary& map = array(*result, "fluence");
        double& depth = depths.emplace_back();
        for (std::size_t k = 0; k < map.mean.size(); ++k) {
          const double z = map.axes[1].values[k] - 50.025;
          const double absorbed = 0.1 * map.mean[k] * 100 * 100 * 0.05;
          depth += absorbed * z;
          square += absorbed * z * z * (along ? 1 : 2);
        }
      }
    }
    const auto mean_of = [](const std::vector<double>& values) {
      Figure found{sum_of(values) / batches};
      for (const double value : values) found.error = std::hypot(found.error, value - found.mean);
      return Figure{found.mean, found.error / std::sqrt(batches * (batches - 1))};
    };
    depths.resize(batches);
    check("mean z", mean_of(depths), {2});
    check("mean r²", mean_of(squares), {40});
  }

  // The source is in a corner between three mirrors, and sends some walkers straight at them.
  void gatesFollowTheDecayInAMirrorBox_data() { add_devices_and_precisions(); }
  void gatesFollowTheDecayInAMirrorBox() {
    SKIP_ROW_UNLESS(row_is_single());
    for (const char* tracking : {"ray", "delta"}) {
      Experiment experiment = variant(
          "slab.toml", endless_medium + Settings{{"tracking", tracking},
                                                 {"grid", "[2, 3, 4]"},
                                                 {"voxel", "[2, 1, 0.5]"},
                                                 {"source", "point"},
                                                 {"position", "[0, 3, 0]"},
                                                 {"time_limit", "0.1"},
                                                 {"gates", "2"},
                                                 {"time_bins", "10"},
                                                 {"detectors", "[{kind = 'label', label = 1}]"}});
      experiment.study.size /= 10;
      const auto result = run(experiment);
      check(*result, {{"absorbed", {0.882507}}, {"detector.1", {8.82507 / 24}}});
      const double noise = scalar(*result, "absorbed").error;
      const std::vector<double>& map = array(*result, "fluence").mean;
      check("absorbed in gate 1", {0.1 * sum_of({map.begin(), map.begin() + 24}), 3 * noise},
            {0.657227});
      check("fluence", {sum_of(map), 10 * noise}, {8.82507});
      const ArraySummary& signal = array(*result, "signal");
      const double rate = 0.1 * 299.792458 / 1.4;
      check("signal in bin 8", {signal.mean[7], signal.error[7]},
            {(std::exp(-0.07 * rate) - std::exp(-0.08 * rate)) / 0.1 / 24 / 0.01});
    }
  }

  void cubesMatchTheReferenceWalk_data() { add_devices_and_precisions(); }
  void cubesMatchTheReferenceWalk() {
    SKIP_ROW_UNLESS(row_is_single());
    const Settings detectors{{"detectors", R"([
      {kind = 'exit', centre = [29, 19, 0], radius = 1}, {kind = 'exit', centre = [29, 39, 0], radius = 1},
      {kind = 'exit', centre = [19, 29, 0], radius = 1}, {kind = 'exit', centre = [39, 29, 0], radius = 1},
      {kind = 'box', from = [29, 29, 5], to = [30, 30, 6]},
      {kind = 'box', from = [27, 27, 10], to = [31, 31, 14]},
      {kind = 'box', from = [24, 24, 25], to = [34, 34, 35]}])"}};
    for (const bool b : {false, true}) {
      for (const char* tracking : {"ray", "delta"}) {
        if (!thorough() && b != (tracking == std::string("delta"))) continue;
        const auto result = run(variant(b ? "cube60b.toml" : "cube60.toml",
                                        detectors + Settings{{"tracking", tracking}}, 50'000));
        check(*result, {{"absorbed", b ? Figure{0.27246, 12e-5} : Figure{0.17699, 11e-5}},
                        {"reflected", b ? Figure{0.71541, 13e-5} : Figure{0.81489, 12e-5}},
                        {"detector.5", {b ? 0.03217 : 0.02709, 1e-4}},
                        {"detector.6", b ? Figure{3.982e-3, 12e-6} : Figure{2.911e-3, 9e-6}},
                        {"detector.7", {b ? 1.476e-4 : 1.017e-4, 7e-7}}});
        Figure four;
        for (const char* name : {"detector.1", "detector.2", "detector.3", "detector.4"}) {
          const Figure one = figure(*result, name);
          four = {four.mean + one.mean, std::hypot(four.error, one.error)};
        }
        check("four detectors", four, b ? Figure{2.886e-3, 20e-6} : Figure{1.952e-3, 15e-6});

        // The map's error comes from batches, and the detector's from single walkers.
        const Figure voxel = figure(*result, "detector.5");
        const ArraySummary& map = array(*result, "fluence");
        THRONG_COMPARE_NEAR(map.mean[(5 * 60 + 29) * 60 + 29] / voxel.mean, 1, 1e-5);
        THRONG_COMPARE_NEAR(map.error[(5 * 60 + 29) * 60 + 29] / voxel.error, 1, 0.45);
        THRONG_COMPARE_NEAR(0.005 * sum_of(map.mean), scalar(*result, "absorbed").mean, 1e-5);
        const std::vector<double>& signal = array(*result, "signal").mean;
        THRONG_COMPARE_NEAR(0.1 * sum_of({signal.begin(), signal.begin() + 200}), four.mean, 1e-7);
        QVERIFY(sum_of(array(*result, "arrivals").mean) > four.mean);
      }
    }
  }

  void skinvesselMatchesTheReferenceWalk_data() { add_devices_and_precisions(); }
  void skinvesselMatchesTheReferenceWalk() {
    SKIP_ROW_UNLESS(row_is_single());
    for (const char* tracking : {"delta", "ray"}) {
      const Settings settings{{"tracking", tracking}, {"map", row_is_gpu() ? "true" : "false"}};
      check(*run(variant("skinvessel.toml", settings)), {{"absorbed", {0.39781, 15e-5}},
                                                         {"reflected", {0.18336, 14e-5}},
                                                         {"absorbed_in.2", {0.21355, 16e-5}},
                                                         {"absorbed_in.4", {0.15755, 6e-5}}});
      if (!thorough()) break;
    }
  }

  void kobayashiMatchesAtPoints_data() { add_devices_and_precisions(); }
  void kobayashiMatchesAtPoints() {
    SKIP_ROW_UNLESS(row_is_single());
    const std::array exact{5.95659,    1.37185,  0.252429,  0.0595286,
                           4.17689e-3, 0.169968, 0.0133378, 0.0316366};
    const std::array published{8.29260,   1.87028,  0.384685,  0.137220,
                               0.0158766, 0.268828, 0.0302145, 0.0782701};
    const std::array percent{0.021, 0.005, 0.004, 0.073, 0.197, 0.003, 0.061, 0.094};
    const auto absorbing = run(variant("kobayashi.toml", {{"mua", "[0.1, 1e-4]"}, {"mus", "0"}}));
    const auto scattering = run(variant("kobayashi.toml", {}));
    for (std::size_t k = 0; k < exact.size(); ++k) {
      const std::string name = fmt::format("detector.{}", k + 1);
      check("case i, " + name, figure(*absorbing, name), {exact.at(k)});
      check("case ii, " + name, figure(*scattering, name),
            {published.at(k), published.at(k) * percent.at(k) / 100});
    }
    checkKobayashiVoxels(*scattering);
    if (!thorough()) return;
    checkKobayashiVoxels(
        *run(variant("kobayashi.toml", {{"detectors", "[]"}, {"tracking", "delta"}})));
  }

  // A beam from beyond the grid crosses label 0, then meets a clear plate at Brewster's angle.
  // Its two layers have different indices, and the labels are too many for registers.
  void plateFollowsFresnel_data() { add_devices_and_precisions(); }
  void plateFollowsFresnel() {
    SKIP_ROW_UNLESS(row_is_single());
    const Settings plate{{"mua", "[0, 0, 0, 0, 0, 0, 0, 0, 0]"},
                         {"mus", "0"},
                         {"g", "0"},
                         {"n", "1.5"},
                         {"grid", "[40, 1, 3]"},
                         {"voxel", "[1, 1, 1]"},
                         {"shapes",
                          "[{kind = 'layer', label = 0, from = 0, to = 1},"
                          " {kind = 'layer', label = 9, from = 2, to = 3}]"},
                         {"position", "[0.5, 0.5, -1]"},
                         {"direction", "[1.5, 0, 1]"},
                         {"roulette_weight", "0"}};
    const double r = 0.5 * std::pow((1.5 * 1.5 - 1) / (1.5 * 1.5 + 1), 2);
    const auto oblique = run(variant("slab.toml", plate));
    check(*oblique, {{"specular", {r}},
                     {"transmitted", {(1 - r) / (1 + r)}},
                     {"escaped", {r * (1 - r) / (1 + r)}}});
    THRONG_COMPARE_NEAR(array(*oblique, "escaped_by").mean[4], scalar(*oblique, "escaped").mean,
                        1e-6);

    // Straight on, r / (1 - r) adds up over the three faces.
    const Settings straight = plate + Settings{{"direction", "[0, 0, 1]"}};
    check(*run(variant("slab.toml", straight + Settings{{"n.9", "3"}})),
          {{"transmitted", {1 / (1 + 1. / 24 + 1. / 8 + 1. / 3)}}});
    const auto dark =
        run(variant("slab.toml", straight + Settings{{"mua.1", "0.5"}, {"mua.9", "40"}}));
    check(*dark, {{"absorbed_in.1", {0.96 * (1 - std::exp(-0.5))}},
                  {"absorbed_in.9", {0.96 * std::exp(-0.5)}}});
    THRONG_COMPARE_NEAR(accounted_for(*dark), 1, 1e-6);

    for (const char* direction : {"[0, 0, -1]", "[1, 0, 0.03]"}) {
      const auto lost = run(variant("slab.toml", plate + Settings{{"direction", direction}}));
      QCOMPARE(scalar(*lost, "missed").mean, 1.0);
      QVERIFY(std::isnan(array(*lost, "fluence").error[0]));
    }
  }

  void rouletteDrawsAndBatchesLeaveTheAnswer_data() { add_devices_and_precisions(); }
  void rouletteDrawsAndBatchesLeaveTheAnswer() {
    SKIP_ROW_UNLESS(row_is_single());
    const Settings deep{{"tracking", "delta"},
                        {"grid", "[3, 2, 7]"},
                        {"voxel", "[1, 1, 1.5]"},
                        {"g", "[0]"},
                        {"n", "[1.5]"}};
    const auto with = [&](const Settings& more) { return variant("slab.toml", deep + more); };
    THRONG_COMPARE_NEAR(accounted_for(*run(with({{"roulette_weight", "0"}}))), 1, 1e-5);
    check(*run(with({{"roulette_weight", "0.1"}, {"roulette_survival", "0.5"}})),
          {{"reflected", {0.219919}}, {"absorbed", {1 - 0.259919}}});

    // Each walker's own μa sets its flights: this is the mean of exp(-10.5 μa).
    check(*run(with({{"mus", "0"}, {"n", "1"}, {"mua.1", "{from = 0, to = 1}"}})),
          {{"transmitted", {(1 - std::exp(-10.5)) / 10.5}}});

    Experiment small = with({});
    small.study.size = 20'000;
    QCOMPARE(fingerprint(*run(small, {.batch = 777})), fingerprint(*run(small)));
    const double absorbed = scalar(*run(small), "absorbed").mean;
    set(small, "arrays", "false");
    const auto bare = run(small);
    QVERIFY(bare->arrays.empty());
    QCOMPARE(scalar(*bare, "absorbed").mean, absorbed);
    set(small, "event_limit", "30");
    const auto capped = run(small);
    QVERIFY(capped->failed > 0);
    THRONG_VERIFY_CONTAINS(capped->failures.at(0).cause, "event limit");
  }

 private:
  static void checkKobayashiVoxels(const Result& result) {
    const ArraySummary& map = array(result, "fluence");
    for (const auto& [voxel, reference] :
         {std::pair(0, Figure{7.0839, 15e-4}), std::pair(30, Figure{0.3863, 5e-4}),
          std::pair(50, Figure{0.14158, 27e-5}), std::pair(70, Figure{0.01653, 6e-5}),
          std::pair(555, Figure{0.02599, 1e-4})}) {
      check(fmt::format("voxel {:03} (z, y, x)", voxel), {map.mean[voxel], map.error[voxel]},
            reference);
    }
    const Figure sides = figure(result, "escaped");
    const Figure top = figure(result, "transmitted");
    check("escaped in all", {sides.mean + top.mean, std::hypot(sides.error, top.error)},
          {0.005599, 6e-6});
  }
};

}  // namespace throng::testing

QTEST_GUILESS_MAIN(throng::testing::TransportTest)
#include "transport_test.moc"
