// The quantiles of array cells, from counts that devices make batch by batch.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/result/ensemble_state.hpp"
#include "throng/engine/sketch.hpp"

namespace throng {

/// What it holds depends on the set of values alone, and not on their order or their batches.
class ArrayQuantiles {
 public:
  explicit ArrayQuantiles(std::size_t cells = 0);
  /// Throws a Refusal if the state is not that of so many cells.
  ArrayQuantiles(std::size_t cells, const SketchState& state);
  [[nodiscard]] SketchState state() const;

  /// As `BatchResult::extents` and `sketch_counts`.
  void add(std::span<const engine::CellExtent> extents, std::span<const u32> counts);
  /// Adds the values of another with as many cells.
  void add(const ArrayQuantiles& other);

  /// [level of `quantile_levels`][cell], for a run of cells. NaN where a cell has no value. Between
  /// two values a quantile is interpolated, as NumPy and R do by default.
  [[nodiscard]] std::vector<double> quantiles(std::size_t first, std::size_t cells) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(extents_, counts_);
  }

 private:
  [[nodiscard]] u32 room() const { return engine::sketch_bins(extents_.size()); }
  template <class Count>
  void add_to_cell(std::size_t cell, const engine::CellExtent& extent, const Count* counts);

  std::vector<engine::CellExtent> extents_;
  /// For each cell, the bins that its extent gives it.
  std::vector<std::vector<u64>> counts_;
};

}  // namespace throng
