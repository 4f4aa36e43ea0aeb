#include "core/fit/breeding.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "core/fit/differences.hpp"
#include "throng/engine/search.hpp"

namespace throng {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr std::size_t fewest_parents = 6;
/// Two fits are one if they are closer than this share of the usual distance between the best
/// independent ones, which does not shrink as breeding goes on.
constexpr double niche_share = 0.25;
/// So few parents span few directions, so each parameter also varies alone: by this share of its
/// variance among them, and by a thousandth of its range.
constexpr double own_share = 0.2;
constexpr double least_variance = 1e-6;
/// Of the free parameters, the least share that changes together.
constexpr double part_share = 0.2;

/// In units of the parents' scatter. A wider search forgets its parent.
constexpr double narrowest = 0.07;
constexpr double widest = 0.6;
constexpr double narrowest_reopened = 0.7;
constexpr double widest_reopened = 3;
constexpr double furthest_jump = 1.4;

double distance(const FoundFit& a, const FoundFit& b) {
  return (as_vector(a.units) - as_vector(b.units)).norm();
}

/// The median over the best independent fits, of the distance to the next one.
double usual_distance(const std::vector<FoundFit>& sorted) {
  std::vector<double> distances;
  const FoundFit* last = nullptr;
  for (const FoundFit& fit : sorted) {
    if (fit.bred || distances.size() == most_parents) continue;
    if (last != nullptr) distances.push_back(distance(*last, fit));
    last = &fit;
  }
  std::ranges::sort(distances);
  return distances.empty() ? 0 : distances[distances.size() / 2];
}

/// A column for each parent, in the units that a law has.
MatrixXd places_of(const std::vector<FoundFit>& parents, const FitProblem& problem) {
  MatrixXd places(problem.freedoms.size(), parents.size());
  auto cell = places.reshaped().begin();
  for (const FoundFit& parent : parents) {
    cell = std::ranges::transform(problem.freedoms, parent.units, cell, engine::before_bounds).out;
  }
  return places;
}

/// The Cholesky factor of their covariance.
MatrixXd scatter_of(const MatrixXd& places) {
  const MatrixXd offsets = places.colwise() - places.rowwise().mean();
  MatrixXd covariance = offsets * offsets.transpose() / static_cast<double>(places.cols() - 1);
  covariance.diagonal() = (1 + own_share) * covariance.diagonal().array() + least_variance;
  return Eigen::LLT<MatrixXd>(covariance).matrixL();
}

/// Whether each freedom is in one of a few groups.
Eigen::ArrayX<bool> random_part(const FitProblem& problem, std::mt19937_64& random) {
  auto groups = problem.groups;
  std::ranges::shuffle(groups, random);
  Eigen::ArrayX<bool> part(problem.freedoms.size());
  part = false;
  for (const auto& group : groups) {
    if (part.cast<double>().mean() >= part_share) break;
    for (const std::size_t k : group) part[static_cast<Eigen::Index>(k)] = true;
  }
  return part;
}

}  // namespace

std::vector<FoundFit> choose_parents(std::vector<FoundFit> fits) {
  std::ranges::stable_sort(fits, {}, &FoundFit::searched);
  const double radius = niche_share * usual_distance(fits);
  std::vector<FoundFit> parents;
  for (const FoundFit& fit : fits) {
    const auto near = [&](const FoundFit& better) { return distance(better, fit) <= radius; };
    if (parents.size() < most_parents && std::ranges::none_of(parents, near))
      parents.push_back(fit);
  }
  return parents;
}

std::vector<double> bred_law(const std::vector<FoundFit>& parents, const FitProblem& problem,
                             std::mt19937_64& random) {
  if (parents.size() < fewest_parents) return {};
  const MatrixXd places = places_of(parents, problem);
  const MatrixXd scatter = scatter_of(places);
  const auto uniform = [&] { return std::uniform_real_distribution<double>()(random); };
  const auto log_uniform = [&](double low, double high) {
    return low * std::pow(high / low, uniform());
  };
  const auto below = [&](Eigen::Index end) {
    return std::uniform_int_distribution<Eigen::Index>(0, end - 1)(random);
  };

  // The best of 16 is chosen a quarter of the time.
  const auto parent =
      static_cast<Eigen::Index>(std::pow(uniform(), 2) * static_cast<double>(places.cols()));
  VectorXd mean = places.col(parent);
  VectorXd widths = VectorXd::Constant(mean.size(), log_uniform(narrowest, widest));
  VectorXd jump(mean.size());
  for (double& coordinate : jump) coordinate = std::normal_distribution<double>()(random);
  jump = furthest_jump * uniform() * scatter * jump;
  const Eigen::ArrayX<bool> part = random_part(problem, random);

  const Eigen::Index way = below(3);
  if (way == 0) {
    mean += jump;
  } else if (way == 1) {
    // One part is searched afresh, while the rest stays close.
    mean += part.select(jump, 0).matrix();
    widths = part.select(log_uniform(narrowest_reopened, widest_reopened), widths);
  } else {
    const Eigen::Index other = (parent + 1 + below(places.cols() - 1)) % places.cols();
    mean = part.select(places.col(other), mean);
  }

  std::vector<double> law = as_units(mean);
  const MatrixXd factor = widths.asDiagonal() * scatter;
  std::ranges::copy(factor.reshaped<Eigen::RowMajor>(), back_inserter(law));
  return law;
}

}  // namespace throng
