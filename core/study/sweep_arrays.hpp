// The array and tally outputs of a sweep, by point.
#pragma once

#include <set>

#include "core/study/point_means.hpp"

namespace throng {

class SweepArrays {
 public:
  /// Cells in all, over all points and outputs.
  static constexpr std::uint64_t cells_limit = 8'000'000;

  /// Keeps the plan's outputs, in order, while they fit.
  SweepArrays(const Plan& plan, const std::vector<Axis>& point_axes, std::uint64_t points);

  /// Leaves out the outputs that have another shape in this plan. For use before the work.
  void reconcile(const Plan& plan);

  [[nodiscard]] bool keeps(const std::vector<Output>& outputs) const;
  [[nodiscard]] std::uint64_t cells() const;
  /// Those that the model would score in vain beside the ones that are kept.
  [[nodiscard]] std::vector<std::string> tallies_left_out(const Plan& plan) const;

  void take_arrays(const Plan& plan, const PointFigures& figures);
  void take_tallies(const Plan& plan, const Batch& batch, const BatchResult& result);

  /// Sets the arrays, and warns of those that are left out.
  void summarise(Result& result) const;

  template <class Archive>
  void serialize(Archive& archive) {
    for (Kept& kept : kept_) {
      archive(kept.figures);
      kept.shown.reset();
    }
  }

 private:
  struct Kept {
    std::string name;
    Output output;
    ArraySummary figures;
    /// A copy for snapshots, or null if the figures have changed since.
    mutable std::shared_ptr<const ArraySummary> shown{};
  };

  std::vector<Kept> kept_;
  std::set<std::string> too_large_;
  std::set<std::string> reshaped_;
};

}  // namespace throng
