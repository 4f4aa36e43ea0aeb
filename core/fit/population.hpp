// One search by active CMA-ES, with a Cholesky factor in place of eigenvectors. The device draws
// and ranks the candidates; this adapts the law that they are drawn from.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "core/fit/fit_problem.hpp"

namespace throng {

class Population {
 public:
  Population() = default;
  /// Starts wide enough to cover the parameters' ranges.
  Population(Units mean, std::uint32_t size);
  /// One of the same size, that starts from a law which was bred from earlier fits.
  [[nodiscard]] Population successor(std::vector<double> law) const;

  /// As `GenerationShape::law_size` describes it.
  [[nodiscard]] const std::vector<double>& law() const { return law_; }
  /// Takes a generation's selection.
  void adapt(std::span<const double> selection, const std::vector<engine::Freedom>& freedoms);

  [[nodiscard]] bool bred() const { return bred_; }
  [[nodiscard]] double best() const { return best_; }
  [[nodiscard]] const Units& best_units() const { return best_units_; }
  /// What a difference in the objective is small or large against.
  [[nodiscard]] double scale() const;
  /// Whether it has converged, has stalled, or has no prospect of beating `record`.
  [[nodiscard]] bool spent(double record) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(freedoms_, size_, bred_, weight_sum_, net_weight_, effective_, law_, step_path_,
            shape_path_, degenerate_, best_, best_units_, bests_, medians_, latest_spread_,
            first_spread_);
  }

 private:
  void update_law(std::span<const double> selection);
  void limit_spread(const std::vector<engine::Freedom>& freedoms);

  std::size_t freedoms_ = 0;
  std::uint32_t size_ = 0;
  bool bred_ = false;
  /// Of the positive weights, and of all.
  double weight_sum_ = 0;
  double net_weight_ = 0;
  /// The number of equally weighted candidates that the weighted ones are worth.
  double effective_ = 0;
  /// The factor in `law_` includes the step size.
  std::vector<double> law_;
  std::vector<double> step_path_;
  std::vector<double> shape_path_;
  bool degenerate_ = false;

  double best_ = std::numeric_limits<double>::infinity();
  Units best_units_;
  /// For each generation: the best so far, and its own median.
  std::vector<double> bests_;
  std::vector<double> medians_;
  double latest_spread_ = 0;
  /// Of a first generation that covered the ranges.
  double first_spread_ = 0;
};

}  // namespace throng
