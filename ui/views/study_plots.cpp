#include "ui/views/study_plots.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/text.hpp"
#include "ui/base/wording.hpp"

namespace throng::ui {
namespace {

using Kind = Trace::Kind;

constexpr std::size_t bars_limit = 16;

/// The factors by their total index, the largest first.
std::vector<std::size_t> by_importance(const OutputIndices& output) {
  std::vector<std::size_t> order(output.total.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t i) { return std::fmax(output.total[i].estimate, 0); });
  return order;
}

QString index_text(const SobolIndex& index) {
  if (std::isnan(index.estimate)) return "–";
  if (index.indistinguishable_from_zero()) return "indistinguishable from zero";
  // Enough digits to tell the ends apart.
  const int digits = static_cast<int>(std::clamp(
      std::log10(index.estimate / std::fmax(index.high - index.low, 1e-12)) + 2, 3.0, 7.0));
  return QString("%1 (%2 to %3)")
      .arg(rounded(index.estimate, digits), rounded(index.low, digits),
           rounded(index.high, digits));
}

QStringList names_in(const FitSummary& fit) {
  QStringList names;
  for (const FittedParameter& parameter : fit.parameters) names << qt(parameter.name);
  return names;
}

/// A table whose rows are worked out whole, and only when they are seen.
template <class Row>
Table by_rows(const QStringList& headings, std::size_t rows, const Row& row) {
  return {headings, static_cast<int>(rows),
          [row](int index, int column) { return row(index).value(column); }};
}

}  // namespace

Plot index_plot(const Shown& shown) {
  const SensitivitySummary& summary = shown.result->sensitivity;
  Plot plot{.title = "Sobol indices", .x = {.title = "Share of the variance", .includes = {0}}};
  const OutputIndices* output = find_named(summary.outputs, shown.output);
  if (output == nullptr) return plot;
  if (output->variance == 0) plot.if_empty = "This output never changed, so it has no indices.";
  std::vector<std::size_t> order = by_importance(*output);
  if (order.size() > bars_limit) {
    plot.title += QString(" (the largest %1 of %2)").arg(bars_limit).arg(order.size());
    order.resize(bars_limit);
  }
  Trace first{.kind = Kind::bars, .name = "Alone (first order)"};
  Trace total{.kind = Kind::bars, .name = "With interactions (total)", .colour = 1};
  Trace intervals{.kind = Kind::whiskers, .name = "95% interval", .colour = -1};
  std::ranges::reverse(order);
  for (const std::size_t factor : order) {
    const auto row = static_cast<double>(plot.y.labels.size());
    plot.y.labels << qt(summary.factors[factor].name);
    for (Trace* bars : {&first, &total}) {
      const SobolIndex& index = (bars == &first ? output->first : output->total)[factor];
      const SobolIndex drawn = index.without_negatives();
      const double height = row + (bars == &first ? 1 : -1) / 6.0;
      const bool none = index.indistinguishable_from_zero();
      bars->x.push_back(none ? 0 : index.estimate);
      bars->y.push_back(height);
      bars->left.push_back(0);
      intervals.x.push_back(drawn.high);
      intervals.y.push_back(height);
      intervals.left.push_back(drawn.low);
      if (none) plot.notes.push_back({drawn.high, height, "indistinguishable from zero"});
    }
  }
  plot.y.includes = {-0.4, static_cast<double>(order.size()) - 0.6};
  plot.traces = {first, total, intervals};
  return plot;
}

Table index_table(const Shown& shown) {
  const auto result = shown.result;
  const OutputIndices* output = find_named(result->sensitivity.outputs, shown.output);
  if (output == nullptr) return {};
  return by_rows({"Parameter", "Alone (95% interval)", "With interactions (95% interval)"},
                 output->total.size(), [result, output, order = by_importance(*output)](int row) {
                   const std::size_t i = order.at(row);
                   return QStringList{qt(result->sensitivity.factors[i].name),
                                      index_text(output->first[i]), index_text(output->total[i])};
                 });
}

QString objective_title(const Result& result) {
  const std::string& name = result.fit.objective_name;
  const OutputSpec* spec = result.provenance->manifest.output(name);
  return spec != nullptr ? title_of(*spec) : qt(name);
}

Plot search_plot(const Shown& shown) {
  const FitSummary& fit = shown.result->fit;
  Plot plot{.title = "The search",
            .x = {.title = "Time (s)", .includes = {0}},
            .y = {.title = objective_title(*shown.result)},
            .if_empty = "Waiting for the first candidates."};
  double least = unknown;
  for (const SearchTrace& search : fit.traces) {
    Trace trace{.kind = Kind::segments,
                .name = fit.traces.size() <= 4 ? qt(search.name) : QString(),
                .colour = static_cast<int>(plot.traces.size()),
                .x = search.seconds,
                .y = search.objective,
                .low = search.objective,
                .left = search.seconds};
    // Each point is joined to the one before, unless a NaN stands between two searches.
    std::shift_right(trace.low.begin(), trace.low.end(), 1);
    std::shift_right(trace.left.begin(), trace.left.end(), 1);
    for (const double value : trace.y) least = std::fmin(least, value);
    plot.traces.push_back(std::move(trace));
  }
  // A cost falls through many decades.
  plot.y.log = least > 0 && !fit.maximise;
  if (std::isfinite(fit.objective)) {
    const double end = shown.result->seconds.running;
    plot.traces.push_back({.kind = Kind::dashed,
                           .name = "Scored again",
                           .colour = -1,
                           .x = {0, end},
                           .y = {fit.objective, fit.objective}});
  }
  return plot;
}

Plot measurement_plot(const Shown& shown) {
  Plot plot{.title = "Measured against fitted",
            .x = {.title = "Fitted"},
            .y = {.title = "Measured"},
            .if_empty = "Waiting for a first fit."};
  Trace dots{.kind = Kind::dots};
  for (const FittedMeasurement& measurement : shown.result->fit.measurements) {
    dots.x.push_back(measurement.fitted);
    dots.y.push_back(measurement.measured);
  }
  // A model that reads its own data lays it beside its arrays.
  for (const auto& array : shown.result->arrays) {
    if (!shown.result->fit.measurements.empty() || array->observed.size() != array->mean.size()) {
      continue;
    }
    dots.x.insert(dots.x.end(), array->mean.begin(), array->mean.end());
    dots.y.insert(dots.y.end(), array->observed.begin(), array->observed.end());
    plot.x.title = "Fitted: " + title_of(*array);
    break;
  }
  if (dots.x.empty() && is_over(shown.result->status)) plot.if_empty = "This fit has no data.";
  double least = unknown;
  double most = unknown;
  for (const double value : dots.x) {
    least = std::fmin(least, value);
    most = std::fmax(most, value);
  }
  plot.traces = {
      {.kind = Kind::dashed, .name = "Equal", .colour = -1, .x = {least, most}, .y = {least, most}},
      dots};
  return plot;
}

Plot spread_plot(const Shown& shown) {
  const FitSummary& fit = shown.result->fit;
  Plot plot{.title = QString("Fits within %1% of the best").arg(100 * FitSummary::good_margin),
            .x = {.title = "Place in the parameter's range (%)", .includes = {-1, 100}},
            .y = {.includes = {-0.4, static_cast<double>(fit.parameters.size()) - 0.6}},
            .if_empty = "Waiting for the first search to end."};
  Trace others{.kind = Kind::dots, .name = "Each fit"};
  Trace best{.kind = Kind::dots, .name = "The best", .colour = 1};
  for (std::size_t i = fit.parameters.size(); i-- > 0;) {
    const FittedParameter& parameter = fit.parameters[i];
    const auto add = [&](Trace& trace, double value) {
      trace.x.push_back(100 * (value - parameter.from) / (parameter.to - parameter.from));
      trace.y.push_back(static_cast<double>(plot.y.labels.size()));
    };
    for (const double value : fit.spread_of(i).sorted) add(others, value);
    add(best, parameter.value);
    plot.y.labels << qt(parameter.name);
  }
  plot.traces = {others, best};
  return plot;
}

ImagePlot correlation_plot(const Shown& shown) {
  const FitSummary& fit = shown.result->fit;
  const auto count = static_cast<int>(fit.parameters.size());
  ImagePlot plot{.title = "Correlations of the estimates",
                 .x = {.labels = names_in(fit)},
                 .y = {.labels = names_in(fit)},
                 .value = {.title = "Correlation"},
                 .x_range = {-0.5, count - 0.5},
                 .y_range = {-0.5, count - 0.5},
                 .value_range = {-1, 1},
                 .to_scale = true,
                 .diverging = true,
                 .columns = count,
                 .if_empty = is_over(shown.result->status)
                                 ? "This fit has no standard errors, so no correlations."
                                 : "Correlations are worked out at the end."};
  if (std::ssize(fit.correlations) != qsizetype{count} * count) return plot;
  std::ranges::reverse(plot.y.labels);
  for (int row = count - 1; row >= 0; --row) {
    for (int column = 0; column < count; ++column) {
      plot.values << fit.correlations[row * count + column];
    }
  }
  plot.colour_cells();
  return plot;
}

Table value_table(const Shown& shown) {
  const auto result = shown.result;
  Table table = by_rows({"Parameter", "Value", "Standard error", "Range", "Note"},
                        result->fit.parameters.size(), [result](int row) {
                          const FittedParameter& found = result->fit.parameters.at(row);
                          return QStringList{titled({}, found.name, found.unit),
                                             rounded(found.value, 6), rounded(found.error, 2),
                                             rounded(found.from) + " to " + rounded(found.to),
                                             qt(found.note)};
                        });
  table.help = [result](int row) { return qt(result->fit.parameters.at(row).label); };
  return table;
}

Table spread_table(const Shown& shown) {
  const auto result = shown.result;
  return by_rows({"Parameter", "Least", "Median", "Greatest", "Sign"},
                 result->fit.parameters.size(), [result](int row) {
                   QStringList cells{qt(result->fit.parameters.at(row).name)};
                   const auto [sorted, negative, positive] = result->fit.spread_of(row);
                   if (sorted.empty()) return cells;
                   const std::size_t count = sorted.size();
                   cells << rounded(sorted.front())
                         << rounded((sorted[(count - 1) / 2] + sorted[count / 2]) / 2)
                         << rounded(sorted.back());
                   if (positive == count) return cells << QString("+ in all %1").arg(count);
                   if (negative == count) return cells << QString("− in all %1").arg(count);
                   return cells << QString("+ in %1, − in %2").arg(positive).arg(negative);
                 });
}

Table fits_table(const Shown& shown) {
  const auto result = shown.result;
  return by_rows({"Fit", "As searched", "Scored again"}, result->fit.fits.size(),
                 [result](int row) {
                   const IndependentFit& fit = result->fit.fits.at(row);
                   return QStringList{QString::number(fit.rank), rounded(fit.searched, 7),
                                      rounded(fit.objective, 7)};
                 });
}

Table measurement_table(const Shown& shown) {
  const auto result = shown.result;
  return by_rows({"Measurement", "Measured", "Fitted", "Weight"}, result->fit.measurements.size(),
                 [result](int row) {
                   const FittedMeasurement& one = result->fit.measurements.at(row);
                   return QStringList{qt(one.label), rounded(one.measured, 6),
                                      rounded(one.fitted, 6), rounded(one.weight)};
                 });
}

}  // namespace throng::ui
