// The moments of every output column at one point, over its replicas so far.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/result/ensemble_state.hpp"
#include "throng/engine/launch.hpp"

namespace throng {

/// The standard deviation, and the standard error of the mean. NaN for fewer than two values.
[[nodiscard]] double deviation_of(const engine::Moments& moments);
[[nodiscard]] double error_of(const engine::Moments& moments);
/// NaN for no values.
[[nodiscard]] double mean_of(const engine::Moments& moments);

/// Holds the top of the binary tree over the replicas, down to 16 to 32 equal groups. What it holds
/// after n replicas does not depend on the blocks that they came in.
class MomentTree {
 public:
  /// Where the number of replicas to come is known, groups and blocks may have their final size
  /// from the start.
  explicit MomentTree(std::uint64_t least_group = 1) : least_group_(least_group) {}
  explicit MomentTree(const TreeState& state);
  [[nodiscard]] TreeState state() const;

  /// The size of a group once there are this many replicas. No block that starts there may be
  /// larger.
  [[nodiscard]] static std::uint64_t group_size(std::uint64_t replicas);

  /// Adds the next replicas.
  void add(const engine::Block& block, std::span<const engine::Moments> columns);

  [[nodiscard]] std::uint64_t replicas() const { return replicas_; }
  /// Whether every group is whole. This happens at the same counts in every run.
  [[nodiscard]] bool at_milestone() const { return replicas_ % group_size(replicas_) == 0; }
  /// The first `columns` columns over all replicas.
  [[nodiscard]] std::vector<engine::Moments> total(std::size_t columns) const;
  /// Batches for a jackknife. Replicas after the last whole group count with it.
  [[nodiscard]] std::vector<std::vector<engine::Moments>> groups() const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(least_group_, nodes_, replicas_);
  }

 private:
  struct Node {
    std::uint64_t first;
    std::uint64_t size;
    std::vector<engine::Moments> columns;
  };

  [[nodiscard]] std::uint64_t group() const {
    return std::max(least_group_, group_size(replicas_));
  }

  std::uint64_t least_group_ = 1;
  std::vector<Node> nodes_;
  std::uint64_t replicas_ = 0;
};

}  // namespace throng
