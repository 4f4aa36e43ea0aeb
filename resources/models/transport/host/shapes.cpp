#include "shapes.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace transport {

std::string label_fault(double label, std::size_t materials) {
  if (label != std::floor(label)) {
    return fmt::format("label {:.7g}, which is not a whole number", label);
  }
  return fmt::format("label {}, which has no material: mua, mus, g and n list {}", label,
                     materials == 1 ? "only label 1" : fmt::format("labels 1 to {}", materials));
}

template <class T>
const T* Fields::find(const std::string& key) {
  if (!has(key)) refuse("needs " + key);
  used_.insert(key);
  return std::get_if<T>(&record_->fields.at(key));
}

double Fields::number(const std::string& key) {
  const auto* value = find<double>(key);
  if (value == nullptr) refuse(fmt::format("needs one number for {}", key));
  return *value;
}

Point Fields::point(const std::string& key) {
  const auto* list = find<std::vector<double>>(key);
  if (list == nullptr || list->size() != 3) refuse(fmt::format("needs [x, y, z] for {}", key));
  return {(*list)[0], (*list)[1], (*list)[2]};
}

std::string Fields::choice(const std::string& key, const std::vector<std::string>& choices) {
  const auto* text = has(key) ? find<std::string>(key) : nullptr;
  if (text == nullptr || std::ranges::find(choices, *text) == choices.end()) {
    refuse(fmt::format("needs one of {} for {}", fmt::join(choices, ", "), key));
  }
  return *text;
}

double Fields::radius() {
  const double value = number("radius");
  if (value <= 0) refuse("needs a radius above 0");
  return value;
}

std::uint8_t Fields::label(std::size_t materials) {
  const double value = number("label");
  if (!is_label(value, materials)) refuse("has " + label_fault(value, materials));
  return static_cast<std::uint8_t>(value);
}

void Fields::refuse_unused() const {
  for (const auto& [key, value] : record_->fields) {
    if (!used_.contains(key)) refuse(fmt::format("is of a kind that takes no {}", key));
  }
}

void Fields::refuse(const std::string& cause) const {
  throw throng::Refusal(record_->place, name_ + " " + cause);
}

std::vector<std::string> shape_kinds() { return {"layer", "box", "sphere", "cylinder"}; }

Shape::Shape(Fields& fields, const std::string& kind) {
  if (kind == "layer") {
    const int axis = fields.has("axis") ? fields.choice("axis", {"x", "y", "z"})[0] - 'x' : 2;
    from_.fill(-HUGE_VAL);
    to_.fill(HUGE_VAL);
    from_.at(axis) = fields.number("from");
    to_.at(axis) = fields.number("to");
  } else if (kind == "sphere") {
    from_ = to_ = fields.point("centre");
  } else {
    from_ = fields.point("from");
    to_ = fields.point("to");
  }
  if (kind == "sphere" || kind == "cylinder") radius_ = fields.radius();
  if (kind == "cylinder" && from_ == to_) fields.refuse("needs two different ends");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    low_[axis] = std::min(from_[axis], to_[axis]) - radius_;
    high_[axis] = std::max(from_[axis], to_[axis]) + radius_;
  }
}

bool Shape::within_radius(const Point& point, double slack) const {
  double squared = 0;
  double along = 0;
  double length = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double offset = point[axis] - from_[axis];
    const double span = to_[axis] - from_[axis];
    squared += offset * offset;
    along += offset * span;
    length += span * span;
  }
  if (length > 0) {
    length = std::sqrt(length);
    along /= length;
    if (along < -slack || along > length + slack) return false;
  }
  return squared - along * along <= (radius_ + slack) * (radius_ + slack);
}

void Shape::each_voxel(const Grid& grid, const std::function<void(std::size_t)>& visit) const {
  each_run(grid, [&](std::size_t first, std::size_t count) {
    for (std::size_t voxel = first; voxel < first + count; ++voxel) visit(voxel);
  });
}

void Shape::each_run(const Grid& grid,
                     const std::function<void(std::size_t, std::size_t)>& visit) const {
  std::array<std::size_t, 3> first{};
  std::array<std::size_t, 3> end{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto index = [&](double value) {
      return static_cast<std::size_t>(std::clamp(value, 0.0, static_cast<double>(grid.size[axis])));
    };
    first[axis] = index(std::ceil(low_[axis] / grid.voxel[axis] - 0.5 - round_off));
    end[axis] = index(std::floor(high_[axis] / grid.voxel[axis] + 0.5 + round_off));
  }
  const double slack = round_off * std::ranges::max(grid.voxel);
  const auto centre = [&](std::size_t axis, std::size_t index) {
    return (static_cast<double>(index) + 0.5) * grid.voxel[axis];
  };
  for (std::size_t z = first[2]; z < end[2]; ++z) {
    for (std::size_t y = first[1]; y < end[1]; ++y) {
      const auto inside = [&](std::size_t x) {
        return radius_ == 0 || within_radius({centre(0, x), centre(1, y), centre(2, z)}, slack);
      };
      // Every shape is convex, so it takes one stretch of a row.
      std::size_t from = first[0];
      std::size_t to = end[0];
      while (from < to && !inside(from)) ++from;
      while (from < to && !inside(to - 1)) --to;
      if (from < to) visit((z * grid.size[1] + y) * grid.size[0] + from, to - from);
    }
  }
}

}  // namespace transport
