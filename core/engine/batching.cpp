#include "core/engine/batching.hpp"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>

namespace throng {
namespace {

/// Pinning memory is slow, so what a batch sends or brings back is kept to a size that can be
/// reused.
constexpr std::uint64_t transfer_bytes = std::uint64_t{30} << 20;

using Range = tbb::blocked_range<std::size_t>;
constexpr std::size_t points_a_thread = 4096;

std::uint64_t most_with_rows(const Round& round, const Program& program, std::uint64_t wave) {
  const std::uint64_t row_bytes = 1 + program.scalars * sizeof(double) +
                                  (round.drawn_columns ? program.parameter_row_bytes() : 0);
  return std::max(2 * wave, transfer_bytes / row_bytes / wave * wave);
}

}  // namespace

bool takes_turns(const Round& round, const Program& program, const Capacity& capacity) {
  return round.tallies && (round.points == 1 || capacity.tally_points < 2 ||
                           round.replicas() > program.tallies.turn_instances);
}

std::uint64_t left_in_turn(const Round& round, const Program& program, const Capacity& capacity,
                           std::uint64_t from) {
  if (!takes_turns(round, program, capacity)) return round.end() - from;
  const std::uint64_t turn = program.tallies.turn_instances;
  const std::uint64_t replica = round.replica_of(from);
  return std::min(round.end_replica - replica, turn - (replica - round.tally_origin) % turn);
}

Batch cut_batch(const Round& round, const Program& program, const Capacity& capacity,
                const Cut& cut) {
  const std::uint64_t replicas = round.replicas();
  const std::uint64_t point = round.point_of(cut.from);
  const std::uint64_t replica = round.replica_of(cut.from);
  const bool listed = cut.from - cut.first_listed < round.rows;
  Batch batch{.draws = round.draws, .arrays = round.arrays, .sketches = round.sketches};
  if (round.edges) batch.edges = round.edges();
  batch.rows = listed || (round.edges && batch.edges.empty() && program.scalars > 0);
  batch.drawn_columns = listed && round.drawn_columns;

  std::uint64_t size = std::min(cut.size, left_in_turn(round, program, capacity, cut.from));
  if (batch.rows) size = std::min(size, most_with_rows(round, program, capacity.wave));
  const std::uint64_t end = std::min(round.end_replica, replica + size);
  batch.point_tallies =
      round.tallies && end - replica == replicas && !takes_turns(round, program, capacity);
  batch.tallies = round.tallies && !batch.point_tallies;
  batch.tally_origin = round.tally_origin;
  batch.read_tallies = batch.tallies && end == round.end_replica;
  if (round.largest_block) batch.blocks = blocks_of(replica, end, round.largest_block);
  const std::size_t row_bytes = program.parameter_row_bytes();
  if (end - replica == replicas) {
    const std::uint64_t columns = program.scalars + (round.arrays ? program.array_cells : 0);
    const std::uint64_t point_bytes =
        row_bytes + batch.blocks.size() * columns * sizeof(engine::Moments);
    batch.points =
        static_cast<std::uint32_t>(std::min(size / replicas, transfer_bytes / point_bytes + 1));
    if (batch.point_tallies) batch.points = std::min(batch.points, capacity.tally_points);
  }
  batch.shape = {.seed = round.seed,
                 .first_replica = replica,
                 .first_point = round.first_point + point,
                 .replicas = static_cast<u32>(end - replica),
                 .common_streams = round.common_streams ? 1U : 0U,
                 .stream_group = round.stream_group};
  batch.generation = round.generation;
  const std::size_t written = round.generation ? 1 : batch.points;
  batch.point_rows.resize(written * row_bytes);
  const std::uint64_t first = round.generation ? 0 : point;
  const auto write = [&](const auto& writer, const Range& part) {
    for (std::size_t i = part.begin(); i < part.end(); ++i) {
      writer(first + i, &batch.point_rows[i * row_bytes]);
    }
  };
  if (const Range all(0, written, points_a_thread); round.writes_in_parallel) {
    tbb::parallel_for(all,
                      [&](const Range& part) { write(std::function(round.write_point), part); });
  } else {
    write(round.write_point, all);
  }
  return batch;
}

Batch errand_after(const Batch& last) {
  Batch errand{.shape = last.shape,
               .points = 0,
               .generation = last.generation,
               .tallies = last.tallies,
               .read_tallies = last.read_tallies,
               .tally_origin = last.tally_origin};
  if (last.generation) {
    errand.shape.first_point += last.points;
    errand.point_rows = last.point_rows;
  }
  return errand;
}

}  // namespace throng
