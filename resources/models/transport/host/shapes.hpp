// The entries of `shapes` and `detectors`, and the voxels that they cover.
#pragma once

#include <cmath>
#include <functional>
#include <set>

#include "grid.hpp"

namespace transport {

/// In voxels. A point this near a surface is on it.
inline constexpr double round_off = 1e-9;

[[nodiscard]] inline bool is_label(double label, std::size_t materials) {
  return label >= 0 && label <= static_cast<double>(materials) && label == std::floor(label);
}
/// "label 2.5, which is not a whole number".
[[nodiscard]] std::string label_fault(double label, std::size_t materials);

/// Reads one record. Each getter refuses a key that is missing or of the wrong type.
class Fields {
 public:
  /// `name` is how messages call it: "shape 2".
  Fields(const throng::Record& record, std::string name)
      : record_(&record), name_(std::move(name)) {}

  [[nodiscard]] bool has(const std::string& key) const { return record_->fields.contains(key); }
  [[nodiscard]] double number(const std::string& key);
  [[nodiscard]] Point point(const std::string& key);
  [[nodiscard]] std::string choice(const std::string& key, const std::vector<std::string>& choices);
  [[nodiscard]] double radius();
  [[nodiscard]] std::uint8_t label(std::size_t materials);

  /// Refuses a key that no getter has asked for.
  void refuse_unused() const;
  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  template <class T>
  const T* find(const std::string& key);

  const throng::Record* record_;
  std::string name_;
  std::set<std::string> used_;
};

[[nodiscard]] std::vector<std::string> shape_kinds();

class Shape {
 public:
  Shape(Fields& fields, const std::string& kind);
  /// A box.
  Shape(const Point& low, const Point& high) : low_(low), high_(high) {}

  /// Visits each voxel whose centre is inside or on the shape.
  void each_voxel(const Grid& grid, const std::function<void(std::size_t)>& visit) const;
  /// The same, a row at a time: its first voxel, and how many.
  void each_run(const Grid& grid, const std::function<void(std::size_t, std::size_t)>& visit) const;

 private:
  [[nodiscard]] bool within_radius(const Point& point, double slack) const;

  /// Its bounds, which are all there is to a layer or a box.
  Point low_{};
  Point high_{};
  /// The ends of a cylinder's axis, or twice a sphere's centre.
  Point from_{};
  Point to_{};
  double radius_ = 0;
};

}  // namespace transport
