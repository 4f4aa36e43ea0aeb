// Sobol indices of one output, from its values at base samples B and A and at each A with one
// factor taken from B.
#pragma once

#include <span>
#include <vector>

#include "core/result/result.hpp"

namespace throng {

/// First-order indices are estimated as by Saltelli and others (2010), total ones as by Jansen
/// (1999). Samples come in independent groups, and the intervals are a jackknife over those.
class SobolSums {
 public:
  /// More would steady the intervals, but a quasi-random sequence is more exact the longer it is.
  static constexpr std::size_t groups = 8;

  explicit SobolSums(std::size_t factors);

  /// `values` has B, A, and one for each factor.
  void add(std::size_t group, std::span<const double> values);
  /// Sets all but the name, label and unit.
  void summarise(OutputIndices& indices) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(sums_, origin_);
  }

 private:
  std::size_t factors_;
  /// For each group, a row of sums.
  std::vector<double> sums_;
  /// Taken from all values, so that a large mean costs no digits.
  double origin_ = unknown;
};

}  // namespace throng
