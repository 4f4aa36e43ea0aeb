#include "ui/state/exploration.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <numeric>

#include "core/result/row_reader.hpp"
#include "ui/base/wording.hpp"

namespace throng::ui {
namespace {

using Values = std::vector<double>;

constexpr std::size_t rows_limit = 1000;
constexpr std::size_t sample_size = 20'000;
constexpr int histogram_bins = 60;

struct FittedAxis {
  Scale scale;
  Projection::Range range{};
};

/// Chooses the scale and the range, so that a few wild values do not flatten the rest.
FittedAxis fit_axis(const Values& values, const QString& title) {
  Scale scale{.title = title};
  Values sample;
  for (std::size_t i = 0; i < values.size(); i += values.size() / sample_size + 1) {
    if (std::isfinite(values[i])) sample.push_back(values[i]);
  }
  if (sample.empty()) return {scale};
  std::ranges::sort(sample);
  const double low = sample[sample.size() / 1000];
  const double high = sample[sample.size() - 1 - sample.size() / 1000];
  scale.log = sample.front() > 0 && high > 30 * low && sample[sample.size() / 2] < high / 5;
  const double width = project(scale, high) - project(scale, low);
  const Projection::Range usual{project(scale, low) - width / 2, project(scale, high) + width / 2};
  Extremes ends;
  for (const double value : values) {
    const double position = project(scale, value);
    if (width == 0 || usual.holds(position)) ends.add(position);
  }
  return {scale, ends.range(scale, 1e-6)};
}

void fill_image(Exploration& found, const Question& question, const std::vector<bool>& kept,
                const FittedAxis& x_axis, const FittedAxis& y_axis) {
  const Values& x = *found.columns.at(question.x.name);
  const Values& y = *found.columns.at(question.y.name);
  const Values& status = *found.columns.at("status");
  ImagePlot& plot = found.image;
  plot = {.title = question.failures ? "Where instances failed" : "Where the instances lie",
          .x = x_axis.scale,
          .y = y_axis.scale,
          .value = {.title = question.failures ? "Share that failed (%)" : "Instances",
                    .log = !question.failures,
                    .includes = {question.failures ? 0.0 : 1.0, question.failures ? 1.0 : 2.0}}};
  // An instance that failed has no outputs.
  const bool flat = question.failures && question.y.is_output;
  if (flat) plot.y = {.labels = {""}};
  plot.x_range = x_axis.range;
  plot.y_range = flat ? Projection::Range{-0.5, 0.5} : y_axis.range;
  plot.columns = static_cast<int>(std::clamp(std::sqrt(x.size()) / 2, 24.0, 360.0));
  plot.values.fill(0, qsizetype{plot.columns} * (flat ? 1 : plot.columns * 2 / 3));
  plot.colour_cells();
  found.examples.resize(plot.values.size());

  // On the axes that it was made on, the selection is framed and the rest stays in sight.
  const auto& selection = question.selection;
  const bool framed =
      selection && selection->x == question.x.name && selection->y == question.y.name;
  if (framed && !flat) {
    const auto [across, up] = selection->values;
    plot.marked = {{project(plot.x, across.from), project(plot.x, across.to)},
                   {project(plot.y, up.from), project(plot.y, up.to)}};
  }
  Values counts(plot.values.size());
  Values failed(plot.values.size());
  std::uint64_t outside = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!framed && !kept[i]) continue;
    const auto cell = plot.cell_at({project(plot.x, x[i]), flat ? 0 : project(plot.y, y[i])});
    outside += !cell && status[i] == 0 ? 1 : 0;
    if (!cell) continue;
    ++counts[*cell];
    failed[*cell] += status[i] != 0 ? 1 : 0;
    if (!found.examples[*cell] || status[i] != 0) found.examples[*cell] = i;
  }
  for (qsizetype cell = 0; cell < plot.values.size(); ++cell) {
    plot.values[cell] = question.failures ? 100 * failed[cell] / counts[cell] : counts[cell];
  }
  if (outside > 0) plot.title += QString(" (%1 lie further out)").arg(count_text(outside));
  plot.fit_range();
  plot.colour_cells();
}

Plot histogram_of(const Values& values, const Question& question, const std::vector<bool>& kept,
                  const FittedAxis& axis) {
  Plot plot{.title = "Distribution",
            .x = axis.scale,
            .y = {.title = "Share (%)"},
            .if_empty = "No instance has a value."};
  const Projection::Range range = axis.range;
  for (const bool all : {true, false}) {
    if (!all && !question.selection) break;
    Values counts(histogram_bins);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double share = all || kept[i] ? range.share(project(plot.x, values[i])) : -1;
      if (share >= 0 && share < 1) ++counts[static_cast<std::size_t>(share * histogram_bins)];
    }
    const double total = std::reduce(counts.begin(), counts.end());
    Trace bars{.kind = Trace::Kind::area, .name = all ? "All" : "Selected", .colour = all ? 0 : 1};
    for (int bin = 0; bin < histogram_bins; ++bin) {
      for (const double edge : {bin, bin + 1}) {
        bars.x.push_back(value_at(plot.x, std::lerp(range.from, range.to, edge / histogram_bins)));
        bars.y.push_back(100 * counts[bin] / total);
      }
    }
    bars.low.resize(bars.y.size());
    plot.traces.push_back(std::move(bars));
  }
  return plot;
}

void list_rows(Exploration& found, const Question& question, const std::vector<bool>& kept) {
  const std::array<const Values*, 4> columns{nullptr, found.columns.at(question.x.name).get(),
                                             found.columns.at(question.y.name).get(),
                                             found.columns.at("status").get()};
  const auto value = [&](std::size_t column, std::size_t row) {
    return columns.at(column) != nullptr ? (*columns.at(column))[row] : static_cast<double>(row);
  };
  // A heap of the best so far. What has no value comes last either way.
  std::vector<std::pair<double, std::size_t>> best;
  for (std::size_t row = 0; row < kept.size(); ++row) {
    if (!kept[row]) continue;
    const double key = (question.descending ? -1 : 1) * value(question.sorted_by, row);
    const std::pair entry(std::isnan(key) ? HUGE_VAL : key, row);
    if (best.size() == rows_limit) {
      if (entry > best.front()) continue;
      std::ranges::pop_heap(best);
      best.pop_back();
    }
    best.push_back(entry);
    std::ranges::push_heap(best);
  }
  std::ranges::sort_heap(best);
  for (const auto& [key, row] : best) {
    found.rows.push_back({value(0, row), value(1, row), value(2, row), value(3, row)});
  }
}

}  // namespace

Exploration explore(const Question& question, const LoadedColumns& loaded) {
  const RowReader reader(question.file);
  Exploration found{.listed = reader.rows(), .explored = std::min(reader.rows(), question.most)};
  const auto column = [&](const std::string& name) -> const Values& {
    auto& values = found.columns[name];
    if (!values && loaded.contains(name)) values = loaded.at(name);
    if (!values) values = std::make_shared<const Values>(reader.column(name, question.most));
    return *values;
  };
  for (const std::string& name : {question.x.name, question.y.name, std::string("status")})
    column(name);
  std::vector<bool> kept(found.explored, true);
  if (const auto& selection = question.selection) {
    const Values& x = column(selection->x);
    const Values& y = column(selection->y);
    for (std::size_t i = 0; i < kept.size(); ++i) {
      kept[i] = selection->values.x.holds(x[i]) && selection->values.y.holds(y[i]);
    }
  }
  found.selected = std::count(kept.begin(), kept.end(), true);
  // Each of these is a pass over millions of rows, and fills a part of its own.
  const Values& x = column(question.x.name);
  const Values& y = column(question.y.name);
  auto rows = std::async(std::launch::async, [&] { list_rows(found, question, kept); });
  auto x_axis = std::async(std::launch::async, [&] { return fit_axis(x, question.x.title); });
  const FittedAxis y_axis = fit_axis(y, question.y.title);
  auto histogram =
      std::async(std::launch::async, [&] { return histogram_of(y, question, kept, y_axis); });
  fill_image(found, question, kept, x_axis.get(), y_axis);
  found.histogram = histogram.get();
  rows.get();
  return found;
}

}  // namespace throng::ui
