// What a study asks the engine to evaluate. How it is cut into batches shows in no result.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/device/device.hpp"

namespace throng {

/// Replicas [first_replica, end_replica) at each of `points` points.
struct Round {
  /// Tells it from the study's other rounds, so that a checkpoint can keep what is done of it. A
  /// restored study queues it again, and is given the batches from the first that it has not had.
  /// With 0, it starts again.
  std::uint64_t name = 0;
  /// The study's saved state has nothing of the round until it ends, so it needs all batches again.
  bool recommits = false;

  std::uint64_t seed = 0;
  std::uint64_t points = 1;
  std::uint64_t first_replica = 0;
  std::uint64_t end_replica = 1;
  /// Whether all points use the same random streams. If not, the first has those of `first_point`.
  bool common_streams = false;
  std::uint64_t first_point = 0;
  /// As `BatchShape::stream_group`.
  std::uint32_t stream_group = 0;

  /// Writes the parameters of a point, counted from 0, with `Program::store_parameter`.
  std::function<void(std::uint64_t point, std::byte* row)> write_point{};
  /// Whether copies of it may be called from several threads at once.
  bool writes_in_parallel = false;
  /// Makes the points on the device instead. `write_point` then gives only what is not free.
  std::optional<Generation> generation{};
  /// One for each parameter, or empty if none is drawn.
  std::vector<engine::Draw> draws{};

  bool arrays = false;
  /// As `Batch::sketches`, for a round of one point.
  bool sketches = false;
  /// Each point has its own.
  bool tallies = false;
  /// The replica that they start from. A round that starts later adds to those of the last round.
  std::uint64_t tally_origin = 0;
  /// The largest block, a power of two, that may start at a replica. Left empty, no moments come.
  std::function<std::uint64_t(std::uint64_t replica)> largest_block{};
  /// Instances, from the first to be committed, whose status and scalars come back; and their draws
  /// too.
  std::uint64_t rows = 0;
  bool drawn_columns = false;
  /// The edges to bin scalars by. While it gives none, rows come back so that the host can.
  std::function<std::vector<u64>()> edges{};

  /// Called for each batch in order. Its first point is `batch.shape.first_point - first_point`.
  std::function<void(const Batch& batch, const BatchResult& result)> commit{};
  /// Called with `Report::samples` whenever there are any.
  std::function<void(const Batch& batch, std::span<const std::byte> cells)> show_samples{};

  [[nodiscard]] std::uint64_t replicas() const { return end_replica - first_replica; }
  /// Of an instance, as a Piece numbers them.
  [[nodiscard]] std::uint64_t point_of(std::uint64_t instance) const {
    return (instance - first_replica) / replicas();
  }
  [[nodiscard]] std::uint64_t replica_of(std::uint64_t instance) const {
    return instance - point_of(instance) * replicas();
  }
  /// One past its last instance.
  [[nodiscard]] std::uint64_t end() const { return first_replica + points * replicas(); }
};

/// Cuts replicas [first, end) into aligned blocks, each as large as `largest` allows.
[[nodiscard]] std::vector<engine::Block> blocks_of(
    std::uint64_t first, std::uint64_t end,
    const std::function<std::uint64_t(std::uint64_t)>& largest);

/// A plan's parameters at their values, as one row.
[[nodiscard]] std::vector<std::byte> parameter_row(const Plan& plan);
/// The draws of a plan's varying parameters; empty if it has none.
[[nodiscard]] std::vector<engine::Draw> draws_of(const Plan& plan);

}  // namespace throng
