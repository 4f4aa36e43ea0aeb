// What the three kinds of picture share: one array, and a selector for each axis that is not drawn.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "ui/views/axis_selector.hpp"
#include "ui/views/view.hpp"

class QHBoxLayout;
class QLabel;

namespace throng::ui {

/// The plane of a row-major array that two axes span.
struct Slice {
  std::size_t first = 0;
  std::size_t columns = 1;
  std::size_t column_stride = 0;
  std::size_t rows = 1;
  std::size_t row_stride = 0;

  [[nodiscard]] std::size_t cell(std::size_t row, std::size_t column) const {
    return first + row * row_stride + column * column_stride;
  }
  bool operator==(const Slice&) const = default;
};

class PictureView : public View {
 public:
  explicit PictureView(PictureSpec spec);

 protected:
  using Array = std::shared_ptr<const ArraySummary>;
  /// The places among the array's axes of those that are drawn.
  struct Plane {
    std::size_t across = 0;
    std::optional<std::size_t> down;
  };

  /// Empty if the array does not suit the picture.
  [[nodiscard]] virtual std::optional<Plane> plane_of(const ArraySummary& array) const = 0;
  virtual void draw_array(const Array& array, const Plane& plane) = 0;

  [[nodiscard]] const PictureSpec& spec() const { return spec_; }
  [[nodiscard]] QString title(const ArraySummary& array) const;
  [[nodiscard]] static std::optional<std::size_t> find_axis(const ArraySummary& array,
                                                            const std::string& name);
  void set_canvas(QWidget* canvas);
  /// Puts a control at the end of the selectors' row.
  void add_control(QWidget* control);
  /// The slice that the selectors point at.
  [[nodiscard]] Slice slice(const Plane& plane) const;
  /// Whether the selectors wait for a position: a first one, or one better than a run's first noisy
  /// snapshot gave.
  [[nodiscard]] bool unplaced() const {
    return !placed_ || (provisional_ && is_over(on_show().result->status));
  }
  /// Moves the selectors to the slice that holds `cell`.
  void place(std::size_t cell);

 private:
  void draw(const Shown& shown) final;
  void build_selectors(const Plane& plane);

  PictureSpec spec_;
  std::vector<Axis> axes_;
  /// One for each axis; null for those that are drawn or have one entry.
  std::vector<AxisSelector*> selectors_;
  bool placed_ = false;
  bool provisional_ = false;
  QWidget* canvas_ = nullptr;
  QLabel* note_;
  QHBoxLayout* controls_;
};

[[nodiscard]] View* make_curves_view(const PictureSpec& spec);
[[nodiscard]] View* make_points_view(const PictureSpec& spec);
[[nodiscard]] View* make_map_view(const PictureSpec& spec);
[[nodiscard]] View* make_picture_view(const PictureSpec& spec);

}  // namespace throng::ui
