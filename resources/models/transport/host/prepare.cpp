// Turns an experiment into the grid, the tables and the choice of tracking.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "scene.hpp"

namespace transport {
namespace {

using throng::Extent;
using throng::Refusal;
using throng::Setup;

constexpr std::size_t label_limit = 255;
constexpr double light_mm_per_ns = 299.792458;
/// Roulette is always played here, before a weight can underflow.
constexpr double least_weight = 1e-30;
constexpr int all_faces = 0b111111;
constexpr int side_faces = 0b001111;

Materials read_materials(Setup& setup) {
  std::size_t count = 1;
  for (const char* name : {"mua", "mus", "g", "n"}) {
    count = std::max(count, setup.list_length(name));
    if (count > label_limit) {
      throw Refusal(setup.place(name), fmt::format("{} lists {} labels, and the limit is {}", name,
                                                   count, label_limit));
    }
  }
  setup.set_axis({.name = "label", .values = counting(count)});
  return {setup.extents("mua"), setup.extents("mus"), setup.extents("g"), setup.extents("n")};
}

Scene read_scene(Setup& setup) {
  Scene scene{.materials = read_materials(setup)};
  scene.grid = build_grid(setup, scene.materials.mua.size());
  int bit = 1;
  for (const char* face : {"x_min", "x_max", "y_min", "y_max", "z_min", "z_max"}) {
    if (setup.text(face) == "mirror") scene.mirrors |= bit;
    bit *= 2;
  }
  const std::vector<int> present = scene.grid.present();
  const std::vector<Extent>& n = scene.materials.n;
  scene.one_index = present.size() == 1 || std::ranges::all_of(present, [&](int label) {
                      return n[label - 1].fixed() && n[label - 1].low == n[present[0] - 1].low;
                    });
  return scene;
}

/// The middles of `count` equal parts, each `width` wide.
std::vector<double> middles(std::size_t count, double width) {
  std::vector<double> values = counting(count);
  for (double& value : values) value = (value - 0.5) * width;
  return values;
}

void prepare_grid(Setup& setup, const Scene& scene) {
  const Grid& grid = scene.grid;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    setup.set_axis({.name = std::string(1, "xyz"[axis]),
                    .unit = setup.text("length_unit"),
                    .values = middles(grid.size[axis], grid.voxel[axis])});
  }
  set_point(setup, "voxel", grid.voxel);
  set_point(setup, "per_length", {1 / grid.voxel[0], 1 / grid.voxel[1], 1 / grid.voxel[2]});
  const std::vector<int> present = grid.present();
  set_labels(setup, grid);
  setup.set_constant("has_outside", grid.has_outside() ? 1 : 0);
  setup.set_int("first_label", present[0]);
  setup.set_int("mirrors", scene.mirrors);
  std::vector<int> is_present(grid.counts.size());
  for (const int label : present) is_present[label] = 1;
  setup.set_table("present", is_present);

  const bool by_label = setup.number("by_label") != 0 && scene.materials.mua.size() > 1;
  setup.set_constant("by_label", by_label ? 1 : 0);
  if (!by_label) setup.discard("absorbed_in");
  if ((scene.mirrors & side_faces) == side_faces && !grid.has_outside()) {
    setup.discard("escaped");
    setup.omit("escaped_by");
  }
}

struct Timing {
  /// The speed at index 1 times the time limit, or 0.
  double path_limit = 0;
  double bin_width = 0;
};

Timing prepare_time(Setup& setup, const Detectors& detectors) {
  setup.set_default("speed", {light_mm_per_ns / (setup.text("length_unit") == "cm" ? 10 : 1)});
  const double limit = setup.number("time_limit");
  const double gates = setup.number("gates");
  const bool timed = limit > 0;
  if (!timed && gates > 1) throw Refusal(setup.place("gates"), "gates need a time_limit above 0");
  const double bins = timed ? gates * std::ceil(setup.number("time_bins") / gates) : 1;
  // A walker's time is followed as finely as the map, or a detector of fluence, needs it.
  const double slots = detectors.of_voxels + detectors.of_points > 0 ? bins : gates;
  const double path = limit * setup.number("speed");
  setup.set_axis({.name = "gate", .values = middles(std::size_t(gates), limit / gates)});
  setup.set_axis({.name = "time", .values = middles(std::size_t(bins), limit / bins)});
  setup.set_constant("timed", timed ? 1 : 0);
  setup.set_constant("slots", static_cast<int>(slots));
  setup.set_real("path_limit", path);
  setup.set_real("slot_path", path / slots);
  setup.set_real("slots_per_path", timed ? slots / path : 0);
  setup.set_real("bins_per_path", timed ? bins / path : 0);
  if (!timed) {
    setup.discard("late");
    setup.omit("signal");
  }
  return {path, timed ? limit / bins : 1};
}

/// The materials that the volume holds, taken together.
struct Bulk {
  /// At typical values: the means over the medium's voxels, and the largest sum.
  double mua = 0;
  double mus = 0;
  double majorant = 0;
  /// Over all values that the study may give them.
  double least_mua = HUGE_VAL;
  bool absorbs = false;
  bool varies = false;
};

Bulk bulk_of(const Scene& scene) {
  Bulk bulk;
  const Grid& grid = scene.grid;
  for (const int label : grid.present()) {
    const Extent& mua = scene.materials.mua[label - 1];
    const Extent& mus = scene.materials.mus[label - 1];
    const Extent& g = scene.materials.g[label - 1];
    const double turning = g.typical < 1 ? mus.typical : 0;
    const double share = static_cast<double>(grid.counts[label]) /
                         static_cast<double>(grid.voxels() - grid.counts[0]);
    bulk.mua += share * mua.typical;
    bulk.mus += share * turning;
    bulk.majorant = std::max(bulk.majorant, mua.typical + turning);
    bulk.least_mua = std::min(bulk.least_mua, mua.low);
    bulk.absorbs = bulk.absorbs || mua.high > 0;
    bulk.varies = bulk.varies || !mua.fixed() || !mus.fixed() || !g.fixed();
  }
  return bulk;
}

/// Compares the events that each needs for a unit of path. Delta tracking pays for its noise where
/// one flight absorbs much of the weight, and scores too seldom in a volume thinner than a flight.
bool delta_pays(const Grid& grid, const Bulk& bulk) {
  const double faces = (1 / grid.voxel[0] + 1 / grid.voxel[1] + 1 / grid.voxel[2]) / 2;
  return bulk.majorant + 3 * bulk.mua < bulk.mus + faces &&
         bulk.majorant * std::ranges::min(grid.extent()) >= 1;
}

bool choose_delta(const Setup& setup, const Scene& scene, const Bulk& bulk,
                  const Detectors& detectors) {
  const std::string obstacle = scene.grid.has_outside()  ? "no voxel of label 0"
                               : !scene.one_index        ? "the same n in every label"
                               : detectors.of_points > 0 ? "no point detector"
                                                         : "";
  const std::string wanted = setup.text("tracking");
  if (wanted == "delta" && !obstacle.empty()) {
    throw Refusal(setup.place("tracking"), "delta tracking needs " + obstacle);
  }
  return wanted == "auto" ? obstacle.empty() && delta_pays(scene.grid, bulk) : wanted == "delta";
}

/// A generous bound on the mean track length of a walker in one voxel, or in the whole volume.
double longest_track(const Scene& scene, const Bulk& bulk, const Timing& timing) {
  const double size = std::ranges::max(scene.grid.extent());
  double longest = bulk.least_mua > 0 ? 1 / bulk.least_mua : HUGE_VAL;
  if (timing.path_limit > 0) {
    const double least_n = std::ranges::min(scene.materials.n, {}, &Extent::low).low;
    longest = std::min(longest, timing.path_limit / least_n);
  }
  const bool leaks = scene.mirrors != all_faces || scene.grid.has_outside();
  const double diffusing = 1000 * size * (1 + bulk.majorant * size);
  if (leaks) return std::min(longest, diffusing);
  return std::isfinite(longest) ? longest : diffusing + (bulk.mua > 0 ? 100 / bulk.mua : 0);
}

void prepare_tallies(Setup& setup, const Scene& scene, const Detectors& detectors,
                     const Timing& timing, double track) {
  const double strength = setup.number("strength");
  const std::string per_area = fmt::format("1/{}²", setup.text("length_unit"));
  const std::size_t of_fluence = detectors.of_voxels + detectors.of_points;
  if (setup.number("map") == 0) setup.omit("fluence");
  if (setup.number("arrays") == 0) {
    for (const char* tally : {"fluence", "signal", "arrivals", "escaped_by"}) setup.omit(tally);
  }
  setup.set_unit("fluence", per_area);
  setup.set_tally("fluence", track, strength / scene.grid.voxel_volume());
  setup.set_tally("signal", std::max(strength, track * detectors.largest_scale),
                  1 / timing.bin_width);
  if (of_fluence == detectors.count) {
    setup.set_unit("detector", per_area);
    setup.set_unit("signal", per_area + "/ns");
  } else if (of_fluence == 0) {
    setup.set_unit("signal", "1/ns");
  }
}

}  // namespace
}  // namespace transport

void throng_prepare(throng::Setup& setup) {
  using namespace transport;
  const Scene scene = read_scene(setup);
  const Bulk bulk = bulk_of(scene);
  prepare_grid(setup, scene);
  prepare_source(setup, scene);
  const Detectors detectors = prepare_detectors(setup, scene);
  const Timing timing = prepare_time(setup, detectors);
  if (!bulk.absorbs && scene.mirrors == all_faces && !scene.grid.has_outside() &&
      timing.path_limit == 0) {
    throw Refusal(
        setup.place("mua"),
        "no walk could end: mua is 0, every face is a mirror, and there is no time_limit");
  }

  const bool delta = choose_delta(setup, scene, bulk, detectors);
  // Even in a void, a flight should not be longer than the volume.
  const double sparsest = 1 / std::ranges::max(scene.grid.extent());
  setup.set_constant("delta", delta ? 1 : 0);
  setup.set_int("materials_vary", bulk.varies ? 1 : 0);
  setup.set_real("majorant", std::max(sparsest, bulk.varies ? 0 : bulk.majorant));
  setup.set_real("weight_cut", std::max(setup.number("roulette_weight"), least_weight));
  setup.set_real("survival", setup.number("roulette_survival"));
  setup.set_int("event_limit", static_cast<int>(setup.number("event_limit")));
  // More events spread the cost of starting walkers, and leave a dead one's thread idle for longer.
  setup.set_constant("events_per_step", 16);
  const bool dense = scene.grid.present().size() == 1 && !bulk.varies && bulk.majorant >= sparsest;
  setup.set_constant("always_scatters", dense ? 1 : 0);
  // With 64, spills cost more than the extra threads gain.
  if (!setup.double_precision()) setup.set_register_limit(80);
  prepare_tallies(setup, scene, detectors, timing,
                  std::max(longest_track(scene, bulk, timing),
                           delta ? 1 / std::max(sparsest, bulk.majorant) : 0));
}
