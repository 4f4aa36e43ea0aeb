// The array, sample and tally outputs of one point, as a result shows them.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/device/device.hpp"
#include "core/stats/array_quantiles.hpp"
#include "core/stats/moment_tree.hpp"

namespace throng {

/// Adds an independent tally, which has this `share` of the instances of both.
void pool_tally(ArraySummary& tally, const ArraySummary& earlier, double share);
/// Sets the mean, the error and the deviation of each cell.
void set_moments(ArraySummary& array, std::span<const engine::Moments> cells);

class PointArrays {
 public:
  PointArrays(const Plan& plan, std::uint64_t replicas);

  /// Takes the samples and quantiles of an earlier run, and its tallies, which later ones are
  /// pooled with.
  void go_on_from(const Result& earlier);
  /// Takes `Report::samples`.
  void take_samples(const Batch& batch, std::span<const std::byte> cells);
  /// Takes a batch's tallies, if it read them.
  void take_tallies(const Batch& batch, const BatchResult& result);
  void take_sketches(const BatchResult& result) {
    quantiles_.add(result.extents, result.sketch_counts);
  }
  [[nodiscard]] SketchState sketches() const { return quantiles_.state(); }
  /// The instances that the tallies cover.
  [[nodiscard]] std::uint64_t tallied() const { return tallied_; }

  /// Those that are not hidden; a tally only once it has been read. `total` has the scalars, then
  /// the array cells.
  [[nodiscard]] std::vector<std::shared_ptr<const ArraySummary>> summarise(
      std::span<const engine::Moments> total) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(samples_, quantiles_, tallies_, tallied_);
  }

 private:
  const Plan* plan_;
  Axis sample_axis_;
  /// [replica][sample cell]
  std::vector<double> samples_;
  ArrayQuantiles quantiles_;
  std::vector<std::shared_ptr<const ArraySummary>> tallies_;
  std::uint64_t tallied_ = 0;
  std::vector<std::shared_ptr<const ArraySummary>> earlier_tallies_;
  std::uint64_t earlier_tallied_ = 0;
};

}  // namespace throng
