// Cuts a batch from a round.
#pragma once

#include "core/engine/round.hpp"

namespace throng {

/// Instances are numbered as in a Piece.
struct Cut {
  std::uint64_t from = 0;
  /// The batch has at most this many. It ends sooner at the end of a point or of a tally's turn.
  std::uint64_t size = 1;
  /// The instance that `Round::rows` counts from.
  std::uint64_t first_listed = 0;
};

/// Whether a batch of the round must stay within one turn of one point's tallies.
[[nodiscard]] bool takes_turns(const Round& round, const Program& program,
                               const Capacity& capacity);

/// The instances from `from` to the end of its turn, or of the round if it takes no turns.
[[nodiscard]] std::uint64_t left_in_turn(const Round& round, const Program& program,
                                         const Capacity& capacity, std::uint64_t from);

/// Tallies are read only at a point's end.
[[nodiscard]] Batch cut_batch(const Round& round, const Program& program, const Capacity& capacity,
                              const Cut& cut);

/// A batch of no instances that stands at the end of another, to sum its tallies or to select.
[[nodiscard]] Batch errand_after(const Batch& last);

}  // namespace throng
