// Starts for searches among the best fits so far. Good optima often lie together in one rugged
// valley, which a search from a random start takes long to find and then hardly explores.
#pragma once

#include <limits>
#include <random>
#include <vector>

#include "core/fit/fit_problem.hpp"

namespace throng {

struct FoundFit {
  Units units;
  /// Lower is better. `rescored` is NaN until it is known.
  double searched = std::numeric_limits<double>::infinity();
  double rescored = std::numeric_limits<double>::quiet_NaN();
  /// Whether its search started from earlier fits, so that it is no independent evidence.
  bool bred = false;
};

inline constexpr std::size_t most_parents = 16;

/// The best few fits, best first, less any that lies close to a better one.
[[nodiscard]] std::vector<FoundFit> choose_parents(std::vector<FoundFit> fits);

/// A law, as `Population` takes it, near one of `parents` and shaped like their scatter. Empty if
/// they are too few.
[[nodiscard]] std::vector<double> bred_law(const std::vector<FoundFit>& parents,
                                           const FitProblem& problem, std::mt19937_64& random);

}  // namespace throng
