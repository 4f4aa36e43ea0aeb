#include "core/fit/population.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "throng/engine/search.hpp"

namespace throng {
namespace {

using Vector = Eigen::VectorXd;
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Of a parameter's range.
constexpr double first_step = 0.2;
/// Of the distance between its bounds.
constexpr double widest_spread = 0.25;
/// The most of the covariance that one generation replaces. Beyond it, searches end prematurely.
constexpr double most_learning = 0.35;
/// A covariance that learns this fast sets its own size. Adapting a step size as well would inflate
/// it on every slope, which costs the gene circuit some ten times as many generations.
constexpr double self_scaling = 0.25;
/// No direction's variance falls below this share in one generation.
constexpr double least_kept = 0.25;
/// Of the objective's scale. The polish takes it from here, and single precision goes little
/// further.
constexpr double tolerance = 2e-5;
/// A search is given up if it would need this many times its recent gain to reach the record.
constexpr double hopeless_ratio = 10;

}  // namespace

Population::Population(Units mean, std::uint32_t size)
    : freedoms_(mean.size()),
      size_(size),
      law_(std::move(mean)),
      step_path_(freedoms_),
      shape_path_(freedoms_) {
  law_.resize(freedoms_ * (freedoms_ + 1));
  for (std::size_t k = 0; k < freedoms_; ++k) law_[freedoms_ * (k + 1) + k] = first_step;
  double squares = 0;
  for (u32 rank = 0; rank < size; ++rank) {
    const double weight = engine::weight_of_rank(rank, size);
    net_weight_ += weight;
    if (weight <= 0) continue;
    weight_sum_ += weight;
    squares += weight * weight;
  }
  effective_ = weight_sum_ * weight_sum_ / squares;
}

Population Population::successor(std::vector<double> law) const {
  Population next(Units(freedoms_), size_);
  next.law_ = std::move(law);
  next.bred_ = true;
  next.first_spread_ = first_spread_;
  return next;
}

void Population::adapt(std::span<const double> selection,
                       const std::vector<engine::Freedom>& freedoms) {
  const std::span<const double> normals = selection.subspan(law_.size(), freedoms_);
  const double objective = selection[law_.size() + freedoms_];
  if (objective < best_) {
    best_ = objective;
    best_units_.clear();
    for (u32 k = 0; k < freedoms_; ++k) {
      best_units_.push_back(engine::into_bounds(
          freedoms[k], engine::unfolded_units(law_.data(), static_cast<u32>(freedoms_), k,
                                              [&](u32 j) { return normals[j]; })));
    }
  }
  bests_.push_back(best_);
  medians_.push_back(selection.back());
  latest_spread_ = selection.back() - objective;
  if (first_spread_ == 0 && std::isfinite(latest_spread_)) first_spread_ = latest_spread_;
  update_law(selection);
  limit_spread(freedoms);
}

/// Spread wider than its mirrored bounds, a parameter would be noise that selection cannot shape.
void Population::limit_spread(const std::vector<engine::Freedom>& freedoms) {
  for (std::size_t k = 0; k < freedoms_; ++k) {
    Eigen::Map<Vector> row(&law_[freedoms_ * (k + 1)], static_cast<Eigen::Index>(freedoms_));
    const double shrink = widest_spread * (freedoms[k].upper - freedoms[k].lower) / row.norm();
    if (shrink >= 1) continue;
    row *= shrink;
    shape_path_[k] *= shrink;
  }
}

/// The rates are the usual ones of CMA-ES, but for `rank_many`, which is twice the usual.
void Population::update_law(std::span<const double> selection) {
  const auto size = static_cast<Eigen::Index>(freedoms_);
  const auto n = static_cast<double>(freedoms_);
  const double mu = effective_;
  const double step_rate = (mu + 2) / (n + mu + 5);
  const double damping = 1 + 2 * std::max(0.0, std::sqrt((mu - 1) / (n + 1)) - 1) + step_rate;
  const double path_rate = (4 + mu / n) / (n + 4 + 2 * mu / n);
  const double rank_one = 2 / ((n + 1.3) * (n + 1.3) + mu);
  const double rank_many =
      std::min(most_learning, 4 * (mu - 1.75 + 1 / mu) / ((n + 2) * (n + 2) + mu));
  const double usual_length = std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));

  Eigen::Map<Vector> mean(law_.data(), size);
  Eigen::Map<Matrix> factor(law_.data() + size, size, size);
  Eigen::Map<Vector> step_path(step_path_.data(), size);
  Eigen::Map<Vector> shape_path(shape_path_.data(), size);
  const Vector chosen = Eigen::Map<const Vector>(selection.data(), size) / weight_sum_;
  const Vector move = factor * chosen;
  mean += move;
  step_path = (1 - step_rate) * step_path + std::sqrt(step_rate * (2 - step_rate) * mu) * chosen;
  // While the step size is still growing fast, the path would stretch the covariance too.
  const bool steady = step_path.norm() < (1.4 + 2 / (n + 1)) * usual_length;
  shape_path *= 1 - path_rate;
  if (steady) shape_path += std::sqrt(path_rate * (2 - path_rate) * mu) * move;

  // The new covariance is factor (1 + change) factorᵀ, so its factor is factor chol(1 + change).
  const Vector whitened = factor.triangularView<Eigen::Lower>().solve(shape_path);
  Matrix change =
      Eigen::Map<const Matrix>(selection.data() + size, size, size).triangularView<Eigen::Lower>();
  const Matrix identity = Matrix::Identity(size, size);
  change = rank_many / weight_sum_ * (change - net_weight_ * identity) +
           rank_one * (whitened * whitened.transpose() -
                       (steady ? 1 : 1 - path_rate * (2 - path_rate)) * identity);
  while (change.allFinite() &&
         Eigen::LLT<Matrix>(change + (1 - least_kept) * identity).info() != Eigen::Success) {
    change *= 0.7;
  }
  const Eigen::LLT<Matrix> root(change + identity);
  const double need = std::max(0.0, 1 - rank_many / self_scaling);
  const double growth =
      std::exp(std::min(1.0, need * step_rate / damping * (step_path.norm() / usual_length - 1)));
  factor = (growth * factor * Matrix(root.matrixL())).eval();
  shape_path *= growth;
  const double widest = factor.cwiseAbs().maxCoeff();
  degenerate_ =
      root.info() != Eigen::Success || !factor.allFinite() || widest < 1e-9 || widest > 1e6;
}

double Population::scale() const { return std::max(std::abs(best_), 1e-4 * first_spread_); }

bool Population::spent(double record) const {
  if (degenerate_ || !std::isfinite(best_)) return true;
  const auto gain = [](const std::vector<double>& history, std::size_t generations) {
    if (history.size() <= generations) return HUGE_VAL;
    return history[history.size() - 1 - generations] - history.back();
  };
  // A small population takes more generations to show the same progress.
  const auto window =
      static_cast<std::size_t>(10 + 30 * static_cast<double>(freedoms_) / (4 * effective_));
  const double small = tolerance * scale();
  const bool converged = latest_spread_ <= small && gain(bests_, window) <= small;
  const bool stalled = gain(bests_, 8 * window) <= small && !(gain(medians_, 8 * window) > small);
  // A search from a random start has a long way down, with pauses on it.
  const std::size_t patience = bred_ ? window : 3 * window;
  const bool hopeless = hopeless_ratio * (latest_spread_ + gain(bests_, patience)) < best_ - record;
  return converged || stalled || hopeless;
}

}  // namespace throng
