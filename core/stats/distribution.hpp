// The quantiles and the histogram of one scalar, in memory that does not grow with the ensemble.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/result/ensemble_state.hpp"
#include "core/result/result.hpp"
#include "throng/engine/launch.hpp"

namespace throng {

/// The first `pilot_size` values are kept, and give exact quantiles. They then fix the edges of
/// about 1,000 bins of equal probability that count all values, so that a later quantile is within
/// about 0.2% in rank whatever the shape or scale of the distribution.
class Distribution {
 public:
  static constexpr std::size_t pilot_size = 16384;

  Distribution() = default;
  explicit Distribution(const DistributionState& state);
  [[nodiscard]] DistributionState state(std::string name) const;

  /// The next values, in order. NaN is passed over.
  void add(std::span<const double> values);
  /// Values that a device counted between `edge_keys`.
  void add(const engine::Bins& bins);
  /// Values that another counted, taken to lie evenly in each of its bins. Its pilot, or as many
  /// other values, must have been added here and taken out there.
  void add_bins_of(const Distribution& other);
  /// Uncounts values. False if one of them cannot have been counted.
  [[nodiscard]] bool take_out(std::span<const double> values);

  [[nodiscard]] bool has_edges() const { return !counts_.empty(); }
  /// As `BinLaunch::edges`.
  [[nodiscard]] std::vector<u64> edge_keys() const;

  /// Sets the extremes, the quantiles and the histogram.
  void summarise(ScalarSummary& summary) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(pilot_, shown_edges_, edges_, counts_, min_, max_);
  }

 private:
  void fix_edges();
  void count(double value);
  [[nodiscard]] std::size_t bin_of(double value) const;
  /// The least and the greatest value that a bin can hold.
  [[nodiscard]] std::pair<double, double> extent_of(std::size_t bin) const;
  [[nodiscard]] double quantile(double level) const;
  [[nodiscard]] Histogram histogram() const;

  std::vector<double> pilot_;
  /// The histogram's edges are among `edges_`, so its counts are exact.
  std::vector<double> shown_edges_;
  std::vector<double> edges_;
  std::vector<std::uint64_t> counts_;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
};

}  // namespace throng
