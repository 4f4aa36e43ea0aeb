// The labelled voxels, from a file and from shapes.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "throng/host.hpp"

namespace transport {

using Point = std::array<double, 3>;

struct Grid {
  std::array<std::size_t, 3> size{};
  Point voxel{};
  /// With x fastest.
  std::vector<std::uint8_t> labels;
  /// Voxels of each label, from 0 to the last that has a material.
  std::vector<std::size_t> counts;

  [[nodiscard]] std::size_t voxels() const { return size[0] * size[1] * size[2]; }
  [[nodiscard]] double voxel_volume() const { return voxel[0] * voxel[1] * voxel[2]; }
  [[nodiscard]] Point extent() const;
  [[nodiscard]] bool has_outside() const { return counts[0] > 0; }
  /// The labels, other than 0, that some voxel has.
  [[nodiscard]] std::vector<int> present() const;
  /// A point that only round-off keeps off a face, such as 0.1 in voxels of 0.005, is put on it.
  [[nodiscard]] Point in_voxels(const Point& point) const;
};

[[nodiscard]] Grid build_grid(throng::Setup& setup, std::size_t materials);

/// Gives the source the labels, in the form that `label_at` reads.
void set_labels(throng::Setup& setup, const Grid& grid);

/// A parameter with a value for each axis.
[[nodiscard]] Point point_of(const throng::Setup& setup, const std::string& parameter);
/// Gives the source `NAME_x`, `NAME_y` and `NAME_z`.
void set_point(throng::Setup& setup, const std::string& name, const Point& point);
/// 1, 2, ... `count`.
[[nodiscard]] std::vector<double> counting(std::size_t count);

}  // namespace transport
