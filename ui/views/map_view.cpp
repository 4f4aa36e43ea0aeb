// A slice of an array as a colour image. The array may have tens of millions of cells, so it is
// searched and coloured on another thread.
#include <QCheckBox>
#include <algorithm>
#include <cmath>

#include "ui/base/background.hpp"
#include "ui/base/wording.hpp"
#include "ui/charts/image_chart.hpp"
#include "ui/views/picture_view.hpp"

namespace throng::ui {
namespace {

/// Cells along each side of the image. A larger slice is averaged down.
constexpr std::size_t side_limit = 1024;
/// A logarithmic colour bar spans no more than this.
constexpr double most_decades = 8;
/// Relative errors from 0.1% to 100%, as logarithms of percentages.
constexpr Projection::Range error_range{-1, 2};

/// The ends of a whole array, so that colours mean the same in every slice.
struct Survey {
  Projection::Range range;
  std::optional<std::size_t> peak;
};

Survey survey(const ArraySummary& array, bool log) {
  Survey found;
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (std::size_t cell = 0; cell < array.mean.size(); ++cell) {
    const double value = array.mean[cell];
    if (!std::isfinite(value) || (log && value <= 0)) continue;
    low = std::min(low, value);
    if (value > high) {
      high = value;
      found.peak = cell;
    }
  }
  if (!found.peak) return found;
  found.range = {low, high};
  if (log) {
    found.range = {std::max(std::log10(low), std::log10(high) - most_decades), std::log10(high)};
  }
  if (found.range.from == found.range.to) found.range.from -= std::max(1.0, std::abs(low));
  return found;
}

/// The mean of the finite values in a block of the slice, or NaN.
template <class Value>
double block_mean(const Slice& slice, std::size_t top, std::size_t left, std::size_t rows,
                  std::size_t columns, const Value& value) {
  double sum = 0;
  double count = 0;
  for (std::size_t row = top; row < std::min(top + rows, slice.rows); ++row) {
    for (std::size_t column = left; column < std::min(left + columns, slice.columns); ++column) {
      const double here = value(slice.cell(row, column));
      if (!std::isfinite(here)) continue;
      sum += here;
      ++count;
    }
  }
  return count > 0 ? sum / count : unknown;
}

ImagePlot with_slice(ImagePlot plot, const ArraySummary& array, const Slice& slice, bool errors) {
  const auto value = [&](std::size_t cell) {
    // An error of zero is the best of values, though it has no logarithm.
    return errors ? std::max(100 * array.error[cell] / std::abs(array.mean[cell]), 1e-300)
                  : array.mean[cell];
  };
  const std::size_t rows = (slice.rows - 1) / side_limit + 1;
  const std::size_t columns = (slice.columns - 1) / side_limit + 1;
  plot.columns = static_cast<int>((slice.columns - 1) / columns + 1);
  for (std::size_t top = 0; top < slice.rows; top += rows) {
    for (std::size_t left = 0; left < slice.columns; left += columns) {
      plot.values << block_mean(slice, top, left, rows, columns, value);
    }
  }
  plot.colour_cells();
  return plot;
}

class MapView : public PictureView {
 public:
  explicit MapView(const PictureSpec& spec) : PictureView(spec) {
    errors_->setObjectName("relative error");
    painter_.setParent(this);
    set_canvas(chart_);
    add_control(errors_);
    connect(errors_, &QCheckBox::toggled, this, [this] { redraw(); });
  }

 private:
  struct Drawn {
    Slice slice;
    bool errors = false;

    bool operator==(const Drawn&) const = default;
  };

  [[nodiscard]] std::optional<Plane> plane_of(const ArraySummary& array) const override {
    const auto across = find_axis(array, spec().x);
    const auto down = find_axis(array, spec().y);
    if (!across || !down) return std::nullopt;
    return Plane{*across, down};
  }

  // Each job ends by asking for a redraw, which starts the next on whatever is newest by then.
  void draw_array(const Array& array, const Plane& plane) override {
    const bool has_errors = array->error.size() == array->mean.size();
    errors_->setVisible(has_errors);
    if (painter_.busy()) return;
    // A survey is always followed by an image, however fast new arrays arrive.
    if (array_ != array && (!array_ || drawn_ || array_->axes != array->axes)) {
      start_survey(array);
      return;
    }
    if (unplaced() && survey_.peak && array_ == array) place(*survey_.peak);
    const Drawn wanted{slice(plane),
                       errors_->isChecked() && array_->error.size() == array_->mean.size()};
    if (wanted != drawn_) start_image(plane, wanted);
  }

  void start_survey(const Array& array) {
    painter_.submit([array, log = spec().log] { return survey(*array, log); },
                    [this, array](const Survey& found) {
                      array_ = array;
                      survey_ = found;
                      drawn_.reset();
                      redraw();
                    });
  }

  void start_image(const Plane& plane, const Drawn& wanted) {
    const Axis& across = array_->axes[plane.across];
    const Axis& down = array_->axes[plane.down.value_or(0)];
    ImagePlot plot{.title = title(*array_),
                   .value = {.title = wanted.errors ? "Relative error (%)" : title_of(*array_),
                             .log = wanted.errors || spec().log},
                   .value_range = wanted.errors ? error_range : survey_.range};
    plot.x_range = describe_cells(across, plot.x);
    plot.y_range = describe_cells(down, plot.y);
    plot.to_scale = across.unit == down.unit && plot.x.labels.isEmpty() && plot.y.labels.isEmpty();
    painter_.submit([array = array_, wanted,
                     plot] { return with_slice(plot, *array, wanted.slice, wanted.errors); },
                    [this, wanted](const ImagePlot& coloured) {
                      chart_->set_plot(coloured);
                      drawn_ = wanted;
                      redraw();
                    });
  }

  ImageChart* chart_ = new ImageChart;
  QCheckBox* errors_ = new QCheckBox("Relative error");
  /// The array that was surveyed last.
  Array array_;
  Survey survey_;
  std::optional<Drawn> drawn_;
  Background painter_;
};

}  // namespace

View* make_map_view(const PictureSpec& spec) { return new MapView(spec); }

}  // namespace throng::ui
