#include "app/summary.hpp"

#include <fmt/core.h>

#include <cmath>

#include "app/terminal.hpp"
#include "core/base/text.hpp"
#include "core/result/result_json.hpp"
#include "core/study/targets.hpp"

namespace throng::app {
namespace {

constexpr std::uint64_t listed_points = 100;
constexpr std::size_t listed_columns = 8;

std::string figure(double value) { return std::isnan(value) ? "" : fmt::format("{:.5g}", value); }

void print_scalars(const Result& result) {
  TextRows rows{{"output", "mean ± standard error", "unit", "sd", "2.5%", "median", "97.5%"}};
  for (const ScalarSummary& summary : result.scalars) {
    rows.push_back({summary.name, with_error(summary.mean, summary.error), summary.unit,
                    figure(summary.deviation)});
    if (summary.quantiles.empty()) continue;
    for (const std::size_t level : {1, 4, 7})
      rows.back().push_back(figure(summary.quantiles[level]));
  }
  print_table(rows);
  if (result.targets.empty()) return;
  fmt::print("\n{}\n", result.converged ? "Converged, with 95% confidence:" : "Not converged:");
  for (const TargetProgress& target : result.targets) fmt::print("  {}.\n", describe(target));
}

void print_points(const SweepSummary& sweep) {
  const PointTable& table = *sweep.table;
  const std::size_t factors = std::min(table.factors.size(), listed_columns);
  const std::size_t outputs = std::min(table.outputs.size(), listed_columns);
  TextRows rows(1);
  const auto head = [&](const auto& column) {
    rows[0].push_back(column.name + (column.unit.empty() ? "" : " (" + column.unit + ")"));
  };
  for (std::size_t i = 0; i < factors; ++i) head(table.factors[i]);
  for (std::size_t i = 0; i < outputs; ++i) head(table.outputs[i]);
  for (std::uint64_t point = 0; point < std::min(sweep.finished, listed_points); ++point) {
    std::vector<std::string>& row = rows.emplace_back();
    for (std::size_t i = 0; i < factors; ++i) {
      row.push_back(table.factors[i].text_of(table.value(i, point)));
    }
    for (std::size_t i = 0; i < outputs; ++i) {
      const Estimate estimate = sweep.at(i, point);
      row.push_back(std::isnan(estimate.mean) ? "" : with_error(estimate.mean, estimate.error));
    }
    if (table.failed[point] > 0) row.push_back(grouped(table.failed[point]) + " failed");
  }
  print_table(rows);
  if (sweep.finished > listed_points || factors < table.factors.size() ||
      outputs < table.outputs.size()) {
    fmt::print("\nThis is a part of {} points by {} outputs. --json and -o give them all.\n",
               grouped(sweep.finished), grouped(table.outputs.size()));
  }
}

std::string text_of(const SobolIndex& index) {
  if (std::isnan(index.estimate)) return "not defined";
  if (index.indistinguishable_from_zero()) {
    return index.high > 0 ? fmt::format("indistinguishable from zero (under {:.2g})", index.high)
                          : "indistinguishable from zero";
  }
  return with_error(index.estimate, index.high - index.estimate);
}

void print_indices(const SensitivitySummary& summary) {
  TextRows rows{{"output", "parameter", "first order, with 95% interval", "total"}};
  for (const OutputIndices& output : summary.outputs) {
    if (output.variance == 0) rows.push_back({output.name, "", "the output never changes"});
    for (std::size_t i = 0; i < summary.factors.size() && output.variance != 0; ++i) {
      rows.push_back({i == 0 ? output.name : "", summary.factors[i].name, text_of(output.first[i]),
                      text_of(output.total[i])});
    }
  }
  print_table(rows);
}

void print_fit(const FitSummary& fit) {
  fmt::print(
      "{} = {:.10g} when scored again in double precision; {:.10g} as the optimiser saw it\n\n",
      fit.objective_name, fit.objective, fit.searched);
  TextRows rows{{"parameter", "value ± standard error", "unit", "", "over the good fits"}};
  for (std::size_t k = 0; k < fit.parameters.size(); ++k) {
    const FittedParameter& parameter = fit.parameters[k];
    rows.push_back({parameter.name, with_error(parameter.value, parameter.error), parameter.unit,
                    parameter.note});
    const FitSummary::Spread spread = fit.spread_of(k);
    if (spread.sorted.size() < 2) continue;
    rows.back().push_back(fmt::format("{} to {}; {} negative, {} positive",
                                      figure(spread.sorted.front()), figure(spread.sorted.back()),
                                      spread.negative, spread.positive));
  }
  if (rows.back().size() < rows.front().size()) rows.front().pop_back();
  print_table(rows);
}

void print_summary(const Result& result) {
  const Provenance& provenance = *result.provenance;
  fmt::print("{}: {} {} in {} on {}, {} precision\n\n", provenance.manifest.title,
             grouped(result.instances), provenance.manifest.instances,
             duration(result.seconds.running), provenance.device,
             name_of(provenance.experiment.precision.value_or(Precision{})));
  if (result.sweep.table) {
    print_points(result.sweep);
  } else if (!result.sensitivity.factors.empty()) {
    print_indices(result.sensitivity);
  } else if (!result.fit.parameters.empty()) {
    print_fit(result.fit);
  } else {
    print_scalars(result);
  }
}

}  // namespace

void report(const Result& result, bool json) {
  if (json) {
    fmt::print("{}\n", to_json(result));
  } else if (result.instances > result.failed) {
    print_summary(result);
  }
  // A launcher may kill this process before it has ended.
  (void)std::fflush(stdout);
  for (const std::string& notice : result.notices) fmt::print(stderr, "{}\n", notice);
  for (const std::string& warning : result.warnings) fmt::print(stderr, "Warning: {}\n", warning);
  if (result.status == Status::failed) fmt::print(stderr, "throng: {}\n", result.error);
}

}  // namespace throng::app
