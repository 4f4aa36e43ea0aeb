// Curves against one axis, with their bands, over any observed values.
#include <algorithm>
#include <cmath>

#include "ui/base/wording.hpp"
#include "ui/charts/chart.hpp"
#include "ui/views/picture_view.hpp"
#include "ui/views/plots.hpp"

namespace throng::ui {
namespace {

using Kind = Trace::Kind;
using Band = PictureSpec::Band;

constexpr std::size_t curve_limit = 16;
/// As many as there are colours.
constexpr std::size_t legend_limit = 8;
/// An array of more cells is not searched as a whole at each redraw.
constexpr std::size_t search_limit = 200'000;

/// The first cell of the slice whose curves rise and fall the most, if any has a value.
std::optional<std::size_t> liveliest(const ArraySummary& array, Slice slice) {
  std::optional<std::size_t> best;
  double most = -1;
  for (slice.first = 0; slice.first < array.mean.size(); ++slice.first) {
    if (slice.first / slice.column_stride % slice.columns != 0) continue;
    if (slice.row_stride != 0 && slice.first / slice.row_stride % slice.rows != 0) continue;
    double travel = -1;
    for (std::size_t row = 0; row < slice.rows; ++row) {
      for (std::size_t column = 1; column < slice.columns; ++column) {
        const double step =
            std::abs(array.mean[slice.cell(row, column)] - array.mean[slice.cell(row, column - 1)]);
        if (std::isfinite(step)) travel = std::max(travel, 0.0) + step;
      }
    }
    if (travel > most) {
      most = travel;
      best = slice.first;
    }
  }
  return best;
}

std::vector<double> row_of(const std::vector<double>& values, const Slice& cells, std::size_t row) {
  std::vector<double> along(cells.columns);
  for (std::size_t i = 0; i < along.size(); ++i) along[i] = values[cells.cell(row, i)];
  return along;
}

class CurvesView : public PictureView {
 public:
  explicit CurvesView(const PictureSpec& spec) : PictureView(spec) { set_canvas(chart_); }

 private:
  [[nodiscard]] std::optional<Plane> plane_of(const ArraySummary& array) const override {
    const auto across = find_axis(array, spec().x);
    if (!across) return std::nullopt;
    return Plane{*across, find_axis(array, spec().series)};
  }

  /// Only an ensemble has quantiles.
  [[nodiscard]] Band band_of(const ArraySummary& array) const {
    return spec().band == Band::quantiles && array.quantiles.empty() ? Band::deviation
                                                                     : spec().band;
  }

  /// The ends of the band at a cell, or NaN. Quantiles have an inner band too.
  [[nodiscard]] std::pair<double, double> band_at(const ArraySummary& array, std::size_t cell,
                                                  bool inner = false) const {
    const Band band = band_of(array);
    if (band == Band::quantiles) {
      const auto at = [&](double level) {
        const auto row = std::ranges::find(quantile_levels, level) - quantile_levels.begin();
        return array.quantiles[static_cast<std::size_t>(row) * array.mean.size() + cell];
      };
      return inner ? std::pair(at(0.25), at(0.75)) : std::pair(at(0.025), at(0.975));
    }
    double reach = unknown;
    if (band == Band::error && cell < array.error.size()) reach = interval_95 * array.error[cell];
    if (band == Band::deviation && cell < array.deviation.size()) reach = array.deviation[cell];
    return {array.mean[cell] - reach, array.mean[cell] + reach};
  }

  [[nodiscard]] Trace band_along(const ArraySummary& array, const Slice& cells, std::size_t row,
                                 const std::vector<double>& x, bool inner) const {
    Trace band{.kind = Kind::band, .colour = static_cast<int>(row), .x = x, .y = x, .low = x};
    for (std::size_t i = 0; i < x.size(); ++i) {
      std::tie(band.low[i], band.y[i]) = band_at(array, cells.cell(row, i), inner);
    }
    return band;
  }

  [[nodiscard]] QString band_name(const ArraySummary& array) const {
    const Band band = band_of(array);
    if (band == Band::quantiles) return "Middle 50% and 95%";
    return band == Band::error ? "95% interval" : "± 1 standard deviation";
  }

  /// The ends of all slices together, so that the axis stands still while a slider moves.
  [[nodiscard]] std::vector<double> whole_range(const ArraySummary& array) const {
    if (array.mean.size() > search_limit || spec().log) return {};
    double low = unknown;
    double high = unknown;
    for (std::size_t cell = 0; cell < array.mean.size(); ++cell) {
      const double mean = array.mean[cell];
      const double observed = cell < array.observed.size() ? array.observed[cell] : unknown;
      const auto [bottom, top] = band_at(array, cell);
      for (const double value : {mean, bottom, top, observed}) {
        low = std::fmin(low, value);
        high = std::fmax(high, value);
      }
    }
    return {low, high};
  }

  /// Each of the other series against the one that the picture names.
  [[nodiscard]] Plot phase_plane(const ArraySummary& array, const Slice& cells,
                                 const Axis& series) const {
    const auto against = static_cast<std::size_t>(std::ranges::find(series.labels, spec().against) -
                                                  series.labels.begin());
    Plot plot{.title = title(array),
              .x = {.title = qt(spec().against)},
              .y = {.title = title_of(array), .log = spec().log}};
    for (std::size_t row = 0; row < std::min(cells.rows, legend_limit); ++row) {
      if (row == against || against == series.labels.size()) continue;
      plot.traces.push_back({.name = entry_text(series, row),
                             .colour = static_cast<int>(row),
                             .x = row_of(array.mean, cells, against),
                             .y = row_of(array.mean, cells, row)});
    }
    return plot;
  }

  void draw_array(const Array& array, const Plane& plane) override {
    if (unplaced() && array->mean.size() <= search_limit) {
      if (const auto cell = liveliest(*array, slice(plane))) place(*cell);
    }
    Plot plot = plot_of(array.get(), plane);
    overlay(plot, on_show(), [&](const Shown& other) {
      const ArraySummary* its = other.result->array(array->name);
      const auto same_shape = [](const Axis& a, const Axis& b) { return a.size() == b.size(); };
      return its != nullptr && its->mean.size() == array->mean.size() &&
                     std::ranges::equal(its->axes, array->axes, same_shape)
                 ? plot_of(its, plane)
                 : Plot{};
    });
    chart_->set_plot(std::move(plot));
  }

  [[nodiscard]] Plot plot_of(const ArraySummary* array, const Plane& plane) const {
    const Slice cells = slice(plane);
    if (plane.down && !spec().against.empty()) {
      return phase_plane(*array, cells, array->axes[*plane.down]);
    }
    const Axis& across = array->axes[plane.across];
    Plot plot{.title = title(*array),
              .x = {.title = title_of(across)},
              .y = {.title = title_of(*array), .log = spec().log, .includes = whole_range(*array)}};
    if (is_over(on_show().result->status)) plot.if_empty = "Nothing has been written here.";
    std::vector<double> x = across.values;
    for (const std::string& label : across.labels) {
      x.push_back(static_cast<double>(x.size()));
      plot.x.labels << qt(label);
    }
    plot.x.includes = {x.front(), x.back()};
    if (cells.rows > curve_limit) {
      plot.title += QString(" (the first %1 of %2)").arg(curve_limit).arg(cells.rows);
    }

    std::vector<Trace> lines;
    bool banded = false;
    bool observed = false;
    for (std::size_t row = 0; row < std::min(cells.rows, curve_limit); ++row) {
      const int colour = static_cast<int>(row);
      for (const bool inner : {false, true}) {
        if (inner ? band_of(*array) != Band::quantiles : array->error.empty()) continue;
        const Trace& band = plot.traces.emplace_back(band_along(*array, cells, row, x, inner));
        banded = banded || !std::ranges::equal(band.y, band.low, std::not_fn(std::greater{}));
      }
      const bool named = plane.down && cells.rows > 1 && cells.rows <= legend_limit;
      lines.push_back({.kind = x.size() == 1 ? Kind::dots : Kind::line,
                       .name = named ? series_text(array->axes[*plane.down], row) : QString(),
                       .colour = colour,
                       .x = x,
                       .y = row_of(array->mean, cells, row)});
      if (array->observed.size() != array->mean.size()) continue;
      lines.push_back(
          {.kind = Kind::dots, .colour = colour, .x = x, .y = row_of(array->observed, cells, row)});
      observed = observed ||
                 std::ranges::any_of(lines.back().y, [](double y) { return std::isfinite(y); });
    }
    std::ranges::move(lines, std::back_inserter(plot.traces));
    // Traces with no points, for the legend.
    plot.traces.push_back(
        {.kind = Kind::band, .name = banded ? band_name(*array) : "", .colour = -1});
    plot.traces.push_back({.kind = Kind::dots, .name = observed ? "Observed" : "", .colour = -1});
    return plot;
  }

  Chart* chart_ = new Chart;
};

}  // namespace

View* make_curves_view(const PictureSpec& spec) { return new CurvesView(spec); }

}  // namespace throng::ui
