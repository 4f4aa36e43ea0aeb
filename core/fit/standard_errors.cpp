// Standard errors from the objective's curvature at its minimum.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/fit/differences.hpp"
#include "core/result/result.hpp"

namespace throng {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The smaller stencil's steps, in standard errors; and the most, in units of a parameter's range.
constexpr double step_in_errors = 0.05;
constexpr double longest_step = 0.01;
/// Closer than this to a bound, in the same units, leaves no room for a stencil.
constexpr double bound_margin = 1e-5;
/// By how much the two stencils' errors may differ.
constexpr double agreement = 0.1;

/// How much the objective rises one standard error from its minimum. NaN if it has no such meaning.
double rise_at_one_error(const FitProblem& problem, double minimum, std::size_t fitted) {
  if (problem.statistic == Statistic::log_likelihood) return 0.5;
  if (problem.statistic == Statistic::chi_square) return 1;
  const double degrees = problem.observations - static_cast<double>(fitted);
  return problem.statistic == Statistic::sum_of_squares && degrees > 0 ? minimum / degrees
                                                                       : unknown;
}

struct Covariance {
  /// For a rise of 1, leaving out the flat directions.
  MatrixXd matrix;
  /// The length of each parameter's axis that lies in flat directions.
  VectorXd flatness;
  /// Whether the objective clearly curves downwards in some direction.
  bool saddle;
  /// Whether it does so by far more than noise along a flat direction could explain.
  bool steep_saddle;
};

Covariance invert(const MatrixXd& hessian, double flat_below) {
  const auto [values, vectors] = eigensystem(hessian);
  const double least = std::max(flat_below, 1e-11 * values.maxCoeff());
  const auto curved = values.array() > least;
  const VectorXd variances = curved.select(2 / values.array(), 0.0);
  const VectorXd flat = curved.select(VectorXd::Zero(values.size()), 1.0);
  return {vectors * variances.asDiagonal() * vectors.transpose(),
          (vectors.cwiseAbs2() * flat).cwiseSqrt(), values.minCoeff() < -least,
          values.minCoeff() < -std::max(least, 1e-3 * values.maxCoeff())};
}

/// At two sizes of step. Correlated parameters magnify the errors of a stencil along the axes, so
/// that one only finds the principal directions, and these two step along them.
std::vector<MatrixXd> hessians_at(Differences& differences, const VectorXd& at,
                                  const std::vector<Index>& inside, double rise) {
  const VectorXd room = (at - differences.lower).cwiseMin(differences.upper - at)(inside) / 4;
  const VectorXd longest = room.cwiseMin(longest_step);
  const MatrixXd axes = MatrixXd::Identity(at.size(), at.size())(Eigen::all, inside);
  const VectorXd first = differences.step(inside).cwiseMin(longest);
  const MatrixXd along_axes = differences.second_differences(at, axes * first.asDiagonal());
  if (!along_axes.allFinite()) return {};

  const auto [values, vectors] = eigensystem(along_axes);
  const MatrixXd principal = first.asDiagonal() * vectors;
  VectorXd lengths(values.size());
  for (Index k = 0; k < values.size(); ++k) {
    const double allowed = 1 / principal.col(k).cwiseAbs().cwiseQuotient(longest).maxCoeff();
    const double wanted = std::sqrt(2 * rise / std::max(std::abs(values[k]), 1e-300));
    lengths[k] = std::min(std::max(wanted, 0.1), allowed);
  }
  std::vector<MatrixXd> hessians;
  for (const double size : {1.0, 2.0}) {
    const MatrixXd second =
        differences.second_differences(at, size * axes * principal * lengths.asDiagonal());
    if (!second.allFinite()) return {};
    const MatrixXd back =
        first.cwiseInverse().asDiagonal() * vectors * (size * lengths).cwiseInverse().asDiagonal();
    hessians.emplace_back(back * second * back.transpose());
  }
  return hessians;
}

std::vector<std::string> warnings_from(const FitSummary& summary) {
  std::vector<std::string> warnings;
  for (const char* note : {"on its lower bound", "on its upper bound", "not identified",
                           "its error depends on the step size"}) {
    std::vector<std::string> names;
    for (const FittedParameter& parameter : summary.parameters) {
      if (parameter.note == note) names.push_back(parameter.name);
    }
    if (!names.empty()) warnings.push_back(fmt::format("{}: {}.", fmt::join(names, ", "), note));
  }
  return warnings;
}

}  // namespace

std::vector<std::string> estimate_errors(const FitProblem& problem, const Units& best, bool at_rest,
                                         const BatchObjective& objective, FitSummary& summary) {
  Differences differences(problem.freedoms, objective);
  const VectorXd at = as_vector(best);
  const std::size_t count = best.size();
  std::vector<Index> inside;
  for (std::size_t k = 0; k < count; ++k) {
    const engine::Freedom& freedom = problem.freedoms[k];
    std::string& note = summary.parameters[k].note;
    note = best[k] < freedom.lower + bound_margin   ? "on its lower bound"
           : best[k] > freedom.upper - bound_margin ? "on its upper bound"
           : freedom.whole != 0                     ? "a whole number"
                                                    : "";
    if (note.empty()) inside.push_back(static_cast<Index>(k));
  }
  if (inside.empty()) return warnings_from(summary);

  const double minimum = objective(std::span(&best, 1)).front();
  const double one_error = rise_at_one_error(problem, minimum, inside.size());
  const bool statistical = std::isfinite(one_error);
  const double rise = std::max(statistical ? step_in_errors * step_in_errors * one_error : 0,
                               1e-9 * std::abs(minimum));
  differences.smooth = inside;
  for (int pass = 0; pass < 2; ++pass) differences.measure_slope(at, minimum, rise);
  // An objective that is all but 0 gives no scale of its own.
  differences.step = differences.step.cwiseMax(1e-6);
  const std::vector<MatrixXd> hessians = hessians_at(differences, at, inside, rise);
  const auto without_errors = [&](const std::string& reason) {
    std::vector<std::string> warnings = warnings_from(summary);
    warnings.push_back("There are no standard errors: " + reason);
    return warnings;
  };
  if (hessians.empty()) return without_errors("instances fail right beside the best fit.");

  // A direction is flat if its error would be a hundred times the parameters' ranges.
  const double flat_below = statistical ? 2 * one_error / 1e4 : 0;
  const Covariance fine = invert(hessians[0], flat_below);
  if (fine.saddle && !at_rest) return without_errors("the fit has not reached a minimum.");
  // No step of the polish led down, so the stencil must have reached past the minimum's parabola.
  if (fine.steep_saddle) return without_errors("the minimum is too sharp or rough to measure.");
  const Covariance coarse = invert(hessians[1], flat_below);
  const VectorXd spread = fine.matrix.diagonal().cwiseSqrt();
  std::vector<std::pair<std::size_t, Index>> identified;
  for (Index i = 0; i < spread.size(); ++i) {
    const auto k = static_cast<std::size_t>(inside[static_cast<std::size_t>(i)]);
    FittedParameter& parameter = summary.parameters[k];
    const double error = spread[i] * std::sqrt(one_error);
    if (fine.flatness[i] > 0.01 || error > 1) {
      parameter.note = "not identified";
      continue;
    }
    if (std::abs(std::sqrt(coarse.matrix(i, i)) / spread[i] - 1) > agreement) {
      parameter.note = "its error depends on the step size";
    }
    const engine::Freedom& freedom = problem.freedoms[k];
    parameter.error = error * freedom.width * (freedom.log != 0 ? parameter.value : 1);
    identified.emplace_back(k, i);
  }
  summary.correlations.assign(count * count, unknown);
  for (const auto& [row, i] : identified) {
    for (const auto& [column, j] : identified) {
      summary.correlations[row * count + column] = fine.matrix(i, j) / (spread[i] * spread[j]);
    }
  }
  return warnings_from(summary);
}

}  // namespace throng
