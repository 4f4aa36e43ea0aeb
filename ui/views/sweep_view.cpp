#include "ui/views/sweep_view.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/charts/chart.hpp"
#include "ui/charts/image_chart.hpp"
#include "ui/views/axis_selector.hpp"
#include "ui/views/pick_bar.hpp"
#include "ui/views/plots.hpp"

namespace throng::ui {
namespace {

using Kind = Trace::Kind;

/// Past these only every so many points are drawn, so that a redraw stays quick.
constexpr std::size_t curve_points = 2000;
/// More than this on a line get a band, where error bars would run into each other.
constexpr std::size_t barred_points = 200;
constexpr std::size_t map_side = 400;
constexpr std::size_t scattered_points = 100'000;
constexpr std::size_t curves_limit = 8;
constexpr std::uint64_t table_rows = 100'000;

std::size_t stride_for(std::size_t count, std::size_t most) { return (count - 1) / most + 1; }

QString text_of(const Factor& factor, double value) {
  return factor.texts.empty() ? rounded(value, 6) : qt(factor.text_of(value));
}

Axis axis_of(const Factor& factor, std::size_t stride = 1) {
  Axis axis{factor.name, factor.label, factor.unit};
  for (std::size_t i = 0; i < factor.values.size(); i += stride) {
    const double value = factor.values[i];
    factor.texts.empty() ? axis.values.push_back(value)
                         : axis.labels.push_back(factor.text_of(value));
  }
  return axis;
}

Scale scale_of(const Factor& factor) {
  Scale scale{.title = title_of(factor), .log = factor.log};
  for (const std::string& text : factor.texts) scale.labels << qt(text);
  if (!factor.texts.empty())
    scale.includes = {-0.5, static_cast<double>(factor.texts.size()) - 0.5};
  return scale;
}

/// From one value of a grid's factor to the next, in points.
std::uint64_t step_of(const PointTable& table, std::size_t factor) {
  std::uint64_t step = 1;
  for (std::size_t i = factor + 1; i < table.factors.size(); ++i) {
    step *= table.factors[i].values.size();
  }
  return step;
}

std::optional<std::size_t> output_of(const Shown& shown) {
  if (!shown.result->sweep.table) return std::nullopt;
  const auto& outputs = shown.result->sweep.table->outputs;
  const PointColumn* found = find_named(outputs, shown.output);
  return found != nullptr ? std::optional<std::size_t>(found - outputs.data()) : std::nullopt;
}

/// Lists for the parameters that are drawn, and in a grid a selector for each of the others.
class SweepView : public View {
 public:
  SweepView(const char* name, const QString& second_role, Figure* figure, const Uses& uses)
      : picked_(new PickBar(uses, "Click a point for its values.")) {
    setObjectName(name);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(2);
    auto* lists = new QHBoxLayout(lists_);
    lists->setContentsMargins(12, 0, 12, 0);
    for (const auto& [list, role] :
         {std::pair(across_, QString("Across")), {second_, second_role}}) {
      list->setObjectName(role.toLower());
      list->setAccessibleName(role);
      list->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
      lists->addWidget(plain_label(role));
      lists->addWidget(list, 1);
      connect(list, &QComboBox::activated, this, [this] { redraw(); });
    }
    selector_rows_->setContentsMargins(12, 0, 12, 0);
    layout->addWidget(figure, 1);
    layout->addWidget(lists_);
    layout->addLayout(selector_rows_);
    layout->addWidget(picked_);
    connect(figure, &Figure::clicked, this, [this](QPointF position) {
      point_ = point_at(position);
      redraw();
    });
  }

 protected:
  /// The places of the drawn factors, and in a grid the point at which both have their first value.
  struct Cut {
    std::size_t across = 0;
    std::optional<std::size_t> second;
    std::uint64_t first = 0;
  };

  [[nodiscard]] virtual bool needs_second() const = 0;
  virtual void draw_cut(const Shown& shown, std::size_t output, const Cut& cut) = 0;
  [[nodiscard]] virtual std::optional<std::uint64_t> point_at(QPointF position) const = 0;
  [[nodiscard]] std::optional<std::uint64_t> picked_point() const { return point_; }

 private:
  void draw(const Shown& shown) final {
    const auto output = output_of(shown);
    if (!output || shown.result->sweep.table->factors.empty()) return;
    const PointTable& table = *shown.result->sweep.table;
    if (matched_.lock() != shown.result->sweep.table) match_factors(table);
    matched_ = shown.result->sweep.table;
    if (second_->currentIndex() == across_->currentIndex()) {
      second_->setCurrentIndex(needs_second() ? static_cast<int>(across_->currentIndex() == 0)
                                              : second_->count() - 1);
    }
    Cut cut{.across = static_cast<std::size_t>(across_->currentIndex())};
    if (second_->currentIndex() < std::ssize(table.factors)) cut.second = second_->currentIndex();
    for (std::size_t i = 0; i < selectors_.size(); ++i) {
      const bool drawn = i == cut.across || i == cut.second;
      selectors_[i]->setVisible(!drawn);
      if (!drawn) cut.first += step_of(table, i) * selectors_[i]->entry();
    }
    draw_cut(shown, *output, cut);
    show_pick(*shown.result, *output);
  }

  void match_factors(const PointTable& table) {
    std::vector<Axis> axes;
    for (const Factor& factor : table.factors) {
      // One factor alone needs no selector, and may have millions of values.
      axes.push_back(table.grid && table.factors.size() > 1 ? axis_of(factor) : Axis{factor.name});
    }
    if (axes == axes_ && points_ == table.points()) return;
    axes_ = axes;
    points_ = table.points();
    point_.reset();
    qDeleteAll(std::exchange(selectors_, {}));
    across_->clear();
    second_->clear();
    int longest = 0;
    for (const Factor& factor : table.factors) {
      if (factor.values.size() > table.factors[longest].values.size()) longest = across_->count();
      across_->addItem(titled(factor.label, factor.name));
      second_->addItem(titled(factor.label, factor.name));
    }
    for (const Axis& axis : axes) {
      if (axis.size() == 0) continue;
      selector_rows_->addWidget(
          selectors_.emplace_back(new AxisSelector(axis, [this] { redraw(); })));
    }
    across_->setCurrentIndex(longest);
    if (!needs_second()) second_->addItem("None");
    const std::size_t other = longest == 0 ? 1 : 0;
    const bool few = other < axes.size() && table.grid && axes[other].size() <= curves_limit;
    second_->setCurrentIndex(needs_second() || few ? static_cast<int>(other)
                                                   : second_->count() - 1);
    second_->setEnabled(needs_second() || table.grid);
    lists_->setVisible(axes.size() > 1);
  }

  void show_pick(const Result& result, std::size_t output) {
    if (!point_) return picked_->clear();
    const PointTable& table = *result.sweep.table;
    QStringList parts;
    std::vector<Assignment> values;
    for (std::size_t i = 0; i < table.factors.size(); ++i) {
      const Factor& factor = table.factors[i];
      const double value = table.value(i, *point_);
      parts << qt(factor.name) + " = " + text_of(factor, value);
      values.push_back(fixed_at(result.provenance->manifest, factor.name, value));
    }
    const Estimate estimate = result.sweep.at(output, *point_);
    picked_->pick(parts.mid(0, 6).join(", ") + ": " + estimate_text(estimate.mean, estimate.error),
                  std::move(values), {{*point_, 0}});
  }

  QWidget* lists_ = new QWidget;
  QComboBox* across_ = new QComboBox;
  QComboBox* second_ = new QComboBox;
  QVBoxLayout* selector_rows_ = new QVBoxLayout;
  PickBar* picked_;
  std::weak_ptr<const PointTable> matched_;
  std::vector<Axis> axes_;
  std::uint64_t points_ = 0;
  std::vector<AxisSelector*> selectors_;
  std::optional<std::uint64_t> point_;
};

class SweepCurves : public SweepView {
 public:
  explicit SweepCurves(const Uses& uses, Chart* chart = new Chart)
      : SweepView("sweep curves", "Curves", chart, uses), chart_(chart) {}

 private:
  struct Placed {
    std::uint64_t point;
    QPointF values;
  };

  [[nodiscard]] bool needs_second() const override { return false; }

  static Plot plot_of(const SweepSummary& sweep, std::size_t output, const Cut& cut,
                      std::vector<Placed>& placed) {
    const PointTable& table = *sweep.table;
    const Factor& across = table.factors[cut.across];
    const std::size_t stride = stride_for(across.values.size(), curve_points);
    const std::size_t curves = cut.second ? table.factors[*cut.second].values.size() : 1;
    Plot plot{.title = stride > 1 ? QString("Means (one point in %1)").arg(stride) : "Means",
              .x = scale_of(across),
              .y = {.title = title_of(table.outputs[output])},
              .if_empty = "No point has a value so far."};
    Kind interval = Kind::whiskers;
    for (std::size_t curve = 0; curve < curves; curve += stride_for(curves, curves_limit)) {
      const int colour = static_cast<int>(plot.traces.size() / 3);
      Trace dots{.kind = Kind::dots, .colour = colour};
      Trace errors{.kind = Kind::whiskers, .colour = colour};
      std::uint64_t first = cut.first;
      if (cut.second) {
        const Factor& series = table.factors[*cut.second];
        dots.name = qt(series.name) + " = " + text_of(series, series.values[curve]);
        first += curve * step_of(table, *cut.second);
      }
      for (std::size_t i = 0; i < across.values.size(); i += stride) {
        const std::uint64_t point = table.grid ? first + i * step_of(table, cut.across) : i;
        const Estimate estimate = sweep.at(output, point);
        dots.x.push_back(across.values[i]);
        dots.y.push_back(estimate.mean);
        errors.y.push_back(estimate.mean + interval_95 * estimate.error);
        errors.low.push_back(estimate.mean - interval_95 * estimate.error);
        placed.push_back({point, {across.values[i], estimate.mean}});
      }
      errors.x = dots.x;
      Trace line{.colour = colour};
      if (table.grid && across.texts.empty() && std::ranges::is_sorted(dots.x)) {
        line.x = dots.x;
        line.y = dots.y;
      }
      // The axis stands still while the points come in.
      const auto [least, most] = std::ranges::minmax(dots.x);
      plot.x.includes.insert(plot.x.includes.end(), {least, most});
      if (line.x.size() > barred_points) {
        errors.kind = interval = Kind::band;
        line.name = dots.name;
        dots = {.kind = Kind::dots};
      }
      plot.traces.insert(plot.traces.end(), {line, errors, dots});
    }
    plot.traces.push_back({.kind = interval, .name = "95% interval", .colour = -1});
    return plot;
  }

  void draw_cut(const Shown& shown, std::size_t output, const Cut& cut) override {
    const PointTable& table = *shown.result->sweep.table;
    placed_.clear();
    Plot plot = plot_of(shown.result->sweep, output, cut, placed_);
    overlay(plot, shown, [&](const Shown& other) {
      const auto its_output = output_of(other);
      if (!its_output) return Plot{};
      const PointTable& its = *other.result->sweep.table;
      if (its.grid != table.grid || names_of(its.factors) != names_of(table.factors)) return Plot{};
      for (std::size_t i = 0; i < its.factors.size(); ++i) {
        if (table.grid && its.factors.size() > 1 &&
            its.factors[i].values != table.factors[i].values) {
          return Plot{};
        }
      }
      std::vector<Placed> unused;
      return plot_of(other.result->sweep, *its_output, cut, unused);
    });
    chart_->set_plot(std::move(plot));
  }

  [[nodiscard]] std::optional<std::uint64_t> point_at(QPointF position) const override {
    const Frame frame = chart_->frame();
    const Plot& plot = chart_->plot();
    std::optional<std::uint64_t> found;
    double nearest = 40;
    for (const auto& [point, values] : placed_) {
      const QPointF at(project(plot.x, values.x()), project(plot.y, values.y()));
      const double distance = QLineF(frame.to_pixels(at), frame.to_pixels(position)).length();
      if (distance < nearest) {
        nearest = distance;
        found = point;
      }
    }
    return found;
  }

  Chart* chart_;
  std::vector<Placed> placed_;
};

class SweepMap : public SweepView {
 public:
  explicit SweepMap(const Uses& uses, ImageChart* chart = new ImageChart)
      : SweepView("sweep map", "Up", chart, uses), chart_(chart) {}

 private:
  [[nodiscard]] bool needs_second() const override { return true; }

  void draw_cut(const Shown& shown, std::size_t output, const Cut& cut) override {
    const SweepSummary& sweep = shown.result->sweep;
    ImagePlot plot{.title = "Heat map", .value = {.title = title_of(sweep.table->outputs[output])}};
    points_.clear();
    if (sweep.table->grid) {
      fill_grid(plot, sweep, output, cut);
    } else {
      fill_bins(plot, sweep, output, cut);
    }
    plot.fit_range();
    plot.colour_cells();
    if (const auto picked = picked_point()) {
      const auto cell = std::ranges::find(points_, picked);
      if (cell != points_.end()) plot.marked = plot.region_of(cell - points_.begin());
    }
    chart_->set_plot(std::move(plot));
  }

  void fill_grid(ImagePlot& plot, const SweepSummary& sweep, std::size_t output, const Cut& cut) {
    const PointTable& table = *sweep.table;
    const std::size_t up = cut.second.value_or(0);
    const std::size_t wide = stride_for(table.factors[cut.across].values.size(), map_side);
    const std::size_t high = stride_for(table.factors[up].values.size(), map_side);
    const Axis columns = axis_of(table.factors[cut.across], wide);
    const Axis rows = axis_of(table.factors[up], high);
    if (wide * high > 1) plot.title += QString(" (one point in %1)").arg(wide * high);
    plot.x_range = describe_cells(columns, plot.x);
    plot.y_range = describe_cells(rows, plot.y);
    plot.columns = static_cast<int>(columns.size());
    const std::uint64_t row_step = high * step_of(table, up);
    const std::uint64_t column_step = wide * step_of(table, cut.across);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::size_t column = 0; column < columns.size(); ++column) {
        const std::uint64_t point = cut.first + row * row_step + column * column_step;
        points_.emplace_back(point);
        plot.values << sweep.at(output, point).mean;
      }
    }
  }

  /// Scattered points are averaged in cells that hold about four each.
  void fill_bins(ImagePlot& plot, const SweepSummary& sweep, std::size_t output, const Cut& cut) {
    const Factor& across = sweep.table->factors[cut.across];
    const Factor& up = sweep.table->factors[cut.second.value_or(0)];
    const std::size_t count = std::min(across.values.size(), scattered_points);
    const auto side = static_cast<int>(std::clamp(std::sqrt(count) / 2, 4.0, 100.0));
    const auto span = [count](const Factor& factor, Scale& scale) {
      scale = scale_of(factor);
      Extremes ends;
      for (std::size_t i = 0; i < count; ++i) ends.add(project(scale, factor.values[i]));
      return ends.range(scale, 1e-6);
    };
    plot.title += count < across.values.size()
                      ? QString(" (the first %1 points)").arg(count_text(count))
                      : " (each cell's mean)";
    plot.x_range = span(across, plot.x);
    plot.y_range = span(up, plot.y);
    plot.columns = side;
    plot.values.fill(0, qsizetype{side} * side);
    plot.colour_cells();
    points_.resize(plot.values.size());
    std::vector<double> counts(points_.size());
    for (std::size_t point = 0; point < count; ++point) {
      const double mean = sweep.at(output, point).mean;
      const auto cell =
          plot.cell_at({project(plot.x, across.values[point]), project(plot.y, up.values[point])});
      if (!cell || !std::isfinite(mean)) continue;
      plot.values[*cell] += mean;
      ++counts[*cell];
      points_[*cell] = point;
    }
    for (qsizetype cell = 0; cell < plot.values.size(); ++cell) plot.values[cell] /= counts[cell];
  }

  [[nodiscard]] std::optional<std::uint64_t> point_at(QPointF position) const override {
    const auto cell = chart_->plot().cell_at(position);
    return cell ? points_.at(*cell) : std::nullopt;
  }

  ImageChart* chart_;
  /// For each cell, a point in it.
  std::vector<std::optional<std::uint64_t>> points_;
};

}  // namespace

View* make_sweep_curves(const Uses& uses) { return new SweepCurves(uses); }

View* make_sweep_map(const Uses& uses) { return new SweepMap(uses); }

Table point_table(const Shown& shown) {
  const auto result = shown.result;
  const auto table = result->sweep.table;
  if (!table) return {};
  QStringList headings;
  for (const Factor& factor : table->factors) headings << title_of(factor);
  for (const PointColumn& output : table->outputs) headings << title_of(output);
  return {.headings = headings << "Failed",
          .rows = static_cast<int>(std::min(table->points(), table_rows)),
          .cell = [result, table](std::size_t point, std::size_t column) {
            const std::size_t factors = table->factors.size();
            if (column < factors)
              return text_of(table->factors[column], table->value(column, point));
            if (column - factors == table->outputs.size()) {
              return point < result->sweep.finished ? count_text(table->failed[point]) : "–";
            }
            const Estimate estimate = result->sweep.at(column - factors, point);
            return std::isnan(estimate.mean) ? "–" : estimate_text(estimate.mean, estimate.error);
          }};
}

}  // namespace throng::ui
