// What an ensemble must remember, beyond its result, in order to go on. Plain data.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace throng {

/// The nodes of a MomentTree.
struct TreeState {
  /// The replicas in each node.
  std::vector<std::uint64_t> sizes;
  /// [node][column]
  std::vector<double> counts;
  std::vector<double> means;
  std::vector<double> squares;
};

/// A Distribution. Its edges follow from its pilot.
struct DistributionState {
  /// Of its scalar output.
  std::string name;
  std::vector<double> pilot{};
  std::vector<std::uint64_t> counts{};
  double min = 0;
  double max = 0;
};

/// An ArrayQuantiles: each cell's `CellExtent`, and the bins that follow from it, cell after cell.
struct SketchState {
  std::vector<std::uint64_t> extents;
  std::vector<std::uint64_t> counts;
};

struct EnsembleState {
  TreeState tree;
  /// One for each of `Plan::scalars`.
  std::vector<DistributionState> distributions;
  /// The instances that the tallies had when they were last read.
  std::uint64_t tallied = 0;
  /// The count at which the targets were to be tested next.
  std::uint64_t next_test = 0;
  SketchState sketches{};
};

}  // namespace throng
