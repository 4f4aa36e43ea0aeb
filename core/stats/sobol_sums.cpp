#include "core/stats/sobol_sums.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace throng {
namespace {

// A row has the count and the sums of y and y² over A and B. For each factor, with d the change
// that it makes to A, follow the sums of d, of d times B, and of d².
constexpr std::size_t shared_sums = 3;
constexpr std::size_t factor_sums = 3;

/// Half the width of a 95% interval, in standard errors.
double student(double freedom) { return quantile(boost::math::students_t(freedom), 0.975); }

double mean_in(std::span<const double> row) { return row[1] / (2 * row[0]); }
double variance_in(std::span<const double> row) {
  return (row[2] - row[1] * mean_in(row)) / (2 * row[0] - 1);
}

/// First-order and total for each factor in turn.
std::vector<double> indices_in(std::span<const double> row) {
  const double scale = row[0] * variance_in(row);
  std::vector<double> indices;
  for (std::size_t at = shared_sums; at < row.size(); at += factor_sums) {
    indices.push_back((row[at + 1] - mean_in(row) * row[at]) / scale);
    indices.push_back(row[at + 2] / 2 / scale);
  }
  return indices;
}

}  // namespace

SobolSums::SobolSums(std::size_t factors)
    : factors_(factors), sums_(groups * (shared_sums + factor_sums * factors)) {}

void SobolSums::add(std::size_t group, std::span<const double> values) {
  if (std::isnan(origin_)) origin_ = values[0];
  double* row = &sums_[group * (sums_.size() / groups)];
  const double b = values[0] - origin_;
  const double a = values[1] - origin_;
  row[0] += 1;
  row[1] += a + b;
  row[2] += a * a + b * b;
  row += shared_sums;
  for (std::size_t i = 0; i < factors_; ++i, row += factor_sums) {
    const double change = values[2 + i] - values[1];
    row[0] += change;
    row[1] += change * b;
    row[2] += change * change;
  }
}

void SobolSums::summarise(OutputIndices& indices) const {
  const std::size_t width = sums_.size() / groups;
  indices.first.resize(factors_);
  indices.total.resize(factors_);
  std::vector<double> total(width);
  for (std::size_t i = 0; i < sums_.size(); ++i) total[i % width] += sums_[i];
  if (total[0] == 0) return;
  indices.mean = origin_ + mean_in(total);
  indices.variance = variance_in(total);
  if (total[0] < 2 || indices.variance <= 0) return;

  const std::vector<double> whole = indices_in(total);
  std::vector<double> scatter(whole.size());
  std::vector<double> rest(width);
  double used = 0;
  for (std::size_t first = 0; first < sums_.size(); first += width) {
    if (sums_[first] == 0) continue;
    std::ranges::transform(total, std::span(sums_).subspan(first), rest.begin(), std::minus{});
    const std::vector<double> without = indices_in(rest);
    for (std::size_t i = 0; i < whole.size(); ++i) scatter[i] += std::pow(without[i] - whole[i], 2);
    ++used;
  }
  const double errors = used < 2 ? unknown : student(used - 1);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    double reach = errors * std::sqrt(scatter[i] * (1 - 1 / used));
    // An index whose whole variance came from one group is not known at all.
    if (!std::isfinite(reach)) reach = std::max(1.0, std::abs(whole[i]));
    (i % 2 == 0 ? indices.first : indices.total)[i / 2] = {whole[i], whole[i] - reach,
                                                           whole[i] + reach};
  }
}

}  // namespace throng
