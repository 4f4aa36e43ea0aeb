// What a fit varies and what it aims at, checked against a plan.
#pragma once

#include <string>
#include <vector>

#include "core/model/plan.hpp"
#include "core/result/fit_summary.hpp"
#include "throng/engine/generation.hpp"

namespace throng {

/// The free parameters, each in units in which its given range is 0 to 1.
using Units = std::vector<double>;

/// The parameters that a row of measurements sets, as (index in `Plan::parameters`, value).
using Condition = std::vector<std::pair<std::size_t, double>>;

struct FitProblem {
  /// Throws a Refusal.
  explicit FitProblem(const Plan& plan);

  std::vector<engine::Freedom> freedoms;
  /// The freedoms that describe one thing: elements at the same place on the same first axis, such
  /// as all of one gene's parameters. A scalar is a group of its own.
  std::vector<std::vector<std::size_t>> groups;
  /// Where a local search starts.
  Units start;

  /// A candidate is run under each. The terms' columns count on from one condition to the next.
  std::vector<Condition> conditions{{}};
  /// For one condition: the scalars, the array cells, then the derived outputs.
  std::uint32_t columns = 0;
  /// They give an objective that is to be made small, so a maximum has a weight of -1.
  std::vector<engine::Term> terms;
  bool squares = false;
  bool reads_arrays = false;
  bool reads_derived = false;

  Statistic statistic = Statistic::none;
  /// The terms in a sum of squares; 0 if that is not known.
  double observations = 0;
  /// With names, ranges and measurements, and no results.
  FitSummary description;

  [[nodiscard]] std::vector<double> values_at(const Units& units) const;
  /// The objective as the user knows it. NaN for a candidate that failed.
  [[nodiscard]] double shown(double objective) const;
};

/// The column of an output's first value.
[[nodiscard]] std::uint32_t column_of(const Plan& plan, const Output& output);

}  // namespace throng
