#include "grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <unordered_map>

#include "../layout.hpp"
#include "shapes.hpp"

namespace transport {
namespace {

using throng::Refusal;
using throng::Setup;

/// About as many as the first cache of a GPU holds.
constexpr std::size_t cached_labels = std::size_t{1} << 18;

/// Also refuses a map that is too large, before any time is spent on its voxels.
void read_size(const Setup& setup, Grid& grid) {
  const Point size = point_of(setup, "grid");
  if (std::ranges::any_of(size, [](double count) { return count != std::floor(count); })) {
    throw Refusal(setup.place("grid"), "grid counts voxels, so it needs whole numbers");
  }
  const double voxels = size[0] * size[1] * size[2];
  if (voxels > throng::voxel_limit) {
    throw Refusal(setup.place("grid"), fmt::format("grid has {:.0f} voxels, and the limit is {}",
                                                   voxels, throng::voxel_limit));
  }
  if (setup.number("map") != 0 && voxels * setup.number("gates") > throng::voxel_limit) {
    throw Refusal(setup.place("gates"),
                  fmt::format("{} gates of {} voxels pass the map's limit of {} values",
                              setup.number("gates"), voxels, throng::voxel_limit));
  }
  std::ranges::transform(size, grid.size.begin(),
                         [](double count) { return static_cast<std::size_t>(count); });
}

throng::Volume load_volume(const Setup& setup, const Grid& grid) {
  using Order = throng::VolumeLayout::Order;
  const std::string order = setup.text("order");
  return setup.read_volume("volume", {.order = order == "x-fastest"   ? Order::x_fastest
                                               : order == "z-fastest" ? Order::z_fastest
                                                                      : Order::unknown,
                                      .dataset = setup.text("dataset"),
                                      .size = grid.size,
                                      .type = setup.text("raw_type"),
                                      .big_endian = setup.number("big_endian") != 0});
}

void adopt_header(Setup& setup, const throng::Volume& volume, Grid& grid) {
  setup.set_default("grid", {volume.size.begin(), volume.size.end()});
  read_size(setup, grid);
  if (grid.size != volume.size) {
    throw Refusal(setup.place("grid"),
                  fmt::format("grid is {}, but the volume file has {} voxels",
                              fmt::join(grid.size, " x "), fmt::join(volume.size, " x ")));
  }
  if (!volume.voxel_mm) return;
  Point voxel = *volume.voxel_mm;
  for (double& side : voxel) side /= setup.text("length_unit") == "cm" ? 10 : 1;
  setup.set_default("voxel", {voxel.begin(), voxel.end()});
  if (point_of(setup, "voxel") != voxel) {
    setup.warn(fmt::format("The parameter voxel overrides the volume file's voxel size, {} {}.",
                           fmt::join(voxel, " x "), setup.text("length_unit")));
  }
}

void read_labels(Setup& setup, Grid& grid, std::size_t materials) {
  const throng::Volume volume = load_volume(setup, grid);
  adopt_header(setup, volume, grid);
  grid.labels.resize(grid.voxels());
  for (std::size_t i = 0; i < grid.labels.size(); ++i) {
    const float label = volume.values[i];
    if (!is_label(label, materials)) {
      throw Refusal(setup.input_place("volume"),
                    fmt::format("voxel ({}, {}, {}) has {}", i % grid.size[0],
                                i / grid.size[0] % grid.size[1], i / grid.size[0] / grid.size[1],
                                label_fault(label, materials)));
    }
    grid.labels[i] = static_cast<std::uint8_t>(label);
  }
}

void paint_shapes(Setup& setup, Grid& grid, std::size_t materials) {
  int number = 0;
  for (const throng::Record& record : setup.records("shapes")) {
    Fields fields(record, fmt::format("shape {}", ++number));
    const std::uint8_t label = fields.label(materials);
    const Shape shape(fields, fields.choice("kind", shape_kinds()));
    fields.refuse_unused();
    bool painted = false;
    shape.each_run(grid, [&](std::size_t first, std::size_t count) {
      std::fill_n(&grid.labels[first], count, label);
      painted = true;
    });
    if (!painted) setup.warn(fmt::format("Shape {} covers the centre of no voxel.", number));
  }
}

struct Bricks {
  /// Where each brick's labels start.
  std::vector<int> starts;
  std::vector<std::uint8_t> labels;
};

Bricks bricks_of(const Grid& grid) {
  using throng::u32;
  const auto [width, depth, height] = grid.size;
  Bricks bricks;
  std::unordered_map<std::string, int> known;
  std::string brick;
  const auto add = [&](u32 x, u32 first_y, u32 first_z) {
    brick.assign(std::size_t{brick_side} * brick_side * brick_side, 0);
    for (u32 z = first_z; z < first_z + brick_side && z < height; ++z) {
      for (u32 y = first_y; y < first_y + brick_side && y < depth; ++y) {
        std::memcpy(&brick[place_in_brick(x, y, z)], &grid.labels[(z * depth + y) * width + x],
                    std::min<std::size_t>(brick_side, width - x));
      }
    }
    const auto [entry, is_new] = known.try_emplace(brick, static_cast<int>(bricks.labels.size()));
    if (is_new) bricks.labels.insert(bricks.labels.end(), brick.begin(), brick.end());
    bricks.starts.push_back(entry->second);
  };
  for (u32 z = 0; z < height; z += brick_side) {
    for (u32 y = 0; y < depth; y += brick_side) {
      for (u32 x = 0; x < width; x += brick_side) add(x, y, z);
    }
  }
  return bricks;
}

}  // namespace

Point Grid::extent() const {
  Point sides = voxel;
  for (std::size_t axis = 0; axis < 3; ++axis) sides[axis] *= static_cast<double>(size[axis]);
  return sides;
}

std::vector<int> Grid::present() const {
  std::vector<int> found;
  for (std::size_t label = 1; label < counts.size(); ++label) {
    if (counts[label] > 0) found.push_back(static_cast<int>(label));
  }
  return found;
}

Point Grid::in_voxels(const Point& point) const {
  Point scaled{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double exact = point[axis] / voxel[axis];
    scaled[axis] = std::abs(exact - std::round(exact)) < round_off ? std::round(exact) : exact;
  }
  return scaled;
}

Grid build_grid(Setup& setup, std::size_t materials) {
  Grid grid;
  read_size(setup, grid);
  if (setup.has_input("volume")) {
    read_labels(setup, grid, materials);
  } else if (const double label = setup.number("background"); is_label(label, materials)) {
    grid.labels.assign(grid.voxels(), static_cast<std::uint8_t>(label));
  } else {
    throw Refusal(setup.place("background"), "background is " + label_fault(label, materials));
  }
  grid.voxel = point_of(setup, "voxel");
  paint_shapes(setup, grid, materials);
  grid.counts.resize(materials + 1);
  for (auto run = grid.labels.begin(); run != grid.labels.end();) {
    const auto end =
        std::find_if(run, grid.labels.end(), [&](auto label) { return label != *run; });
    grid.counts[*run] += static_cast<std::size_t>(end - run);
    run = end;
  }
  if (grid.present().empty()) {
    throw Refusal(setup.has_input("volume") ? setup.input_place("volume") : setup.place("shapes"),
                  "every voxel has label 0, which is the outside");
  }
  return grid;
}

void set_labels(Setup& setup, const Grid& grid) {
  const bool uniform = grid.present().size() == 1 && !grid.has_outside();
  // A small grid is cached as it is, and a thin one would be mostly padding.
  const bool bricked = !uniform && grid.voxels() > cached_labels &&
                       std::ranges::min(grid.size) >= std::size_t{4} * brick_side;
  const Bricks bricks = bricked ? bricks_of(grid) : Bricks{};
  setup.set_constant("uniform", uniform ? 1 : 0);
  setup.set_constant("bricked", bricked ? 1 : 0);
  setup.set_table("brick_starts", bricks.starts);
  setup.set_table("labels", uniform || bricked ? bricks.labels : grid.labels);
}

Point point_of(const Setup& setup, const std::string& parameter) {
  const std::vector<double> values = setup.numbers(parameter);
  return {values[0], values[1], values[2]};
}

void set_point(Setup& setup, const std::string& name, const Point& point) {
  setup.set_real(name + "_x", point[0]);
  setup.set_real(name + "_y", point[1]);
  setup.set_real(name + "_z", point[2]);
}

std::vector<double> counting(std::size_t count) {
  std::vector<double> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 1);
  return numbers;
}

}  // namespace transport
