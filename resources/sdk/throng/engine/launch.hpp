// The arguments of every kernel. The host and both devices compile this file, so it is plain data.
#pragma once

#include "throng/engine/moments.hpp"

namespace throng::engine {

/// What the host must know of a kernel, and only the compiler can tell it.
struct KernelShape {
  u32 lanes;
  u32 block_threads;
  u32 shared_bytes;
  /// What one team keeps between slices.
  u32 slot_bytes;
  /// A model's `Scratch`, and the teams that share one.
  u64 scratch_bytes = 0;
  u32 scratch_teams = 1;
};

/// Statuses that the engine gives. A model's own failures follow them.
enum : u8 { succeeded, not_finite, drawn_out_of_range, first_model_failure };
inline constexpr u32 status_count = 256;

/// Replicas at a point whose sample outputs are kept.
inline constexpr u32 sampled_replicas = 8;
inline constexpr u32 most_tallies = 4;

/// The instances of one batch: `replicas` at each of a run of points, numbered point by point.
struct BatchShape {
  u64 seed;
  u64 first_replica;
  u64 first_point;
  u32 replicas;
  /// Whether all points use the same random streams.
  u32 common_streams;
  /// If not 0, points come in groups of this many: the first has streams of its own, and the rest
  /// share theirs.
  u32 stream_group;

  /// Most batches have one point, and a division would cost more than starting a short instance.
  [[nodiscard]] THRONG_INLINE u32 point_of(u32 index) const {
    return index < replicas ? 0 : index / replicas;
  }
  [[nodiscard]] THRONG_INLINE u64 replica_of(u32 index) const {
    return first_replica + (index - point_of(index) * replicas);
  }
  [[nodiscard]] THRONG_INLINE u64 stream_of(u32 index) const {
    if (common_streams != 0) return replica_of(index);
    u32 point = u32(first_point) + point_of(index);
    if (stream_group != 0) point = 2 * (point / stream_group) + (point % stream_group != 0 ? 1 : 0);
    return replica_of(index) | u64(point) << 40;
  }
};

/// How far a batch of stepped instances has come.
struct SliceCounters {
  u32 claimed;
  u32 finished;
  /// The summed progress of unfinished instances, in units of 1 / `progress_unit`.
  u64 progress;
  /// One more than the index of an instance that has outlasted `instance_ticks`, or 0.
  u64 overdue;
};
inline constexpr float progress_unit = 1 << 20;

/// For the model's kernel. Its `Tables` follow.
struct ModelLaunch {
  /// Every launch starts with the number of teams to run.
  u32 items;
  u32 instances;
  BatchShape batch;
  /// A row for each instance if any are drawn, and otherwise for each point.
  const void* parameters;
  void* outputs;
  u8* status;
  u32 drawn;
  u32 wants_arrays;
  /// Sample outputs are kept for the replicas below this.
  u64 sampled_end;
  /// One `Scratch` for each `scratch_teams` slots.
  u8* scratch;

  /// [copy][point][cell], or null. A replica adds to copy `replica % tally_copies`.
  u64* tallies;
  u32 tally_cells;
  u32 tally_copies;
  u32 tally_points;
  double tally_quanta[most_tallies];

  // Steps. Launches take turns over the slots when there are more than the device runs at once.
  void* slots;
  SliceCounters* counters;
  u64 slice_ticks;
  u64 instance_ticks;
  u32 slot_count;
  u32 first_slot;
  /// A team claims 1 / 2^claim_shift of the instances that are left, and at least one.
  u32 claim_shift;

  // Stages.
  u32 stage_items;
  int stage_argument;
  u8* workspace;
  u64 workspace_bytes;
};

enum class Law : u32 { fixed, uniform, log_uniform, normal, log_normal };

/// How one cell of a row of parameters is filled: a + b x, or its exponential for the log laws,
/// with x uniform on (0, 1) or standard normal.
struct Draw {
  Law law;
  u32 whole;
  /// Among the drawn parameters.
  u32 column;
  double a, b;
  double min, max;
};

/// The instances and the cells that one warp fills.
inline constexpr u32 draw_tile = 32;
inline constexpr u32 draw_run = 16;

struct DrawLaunch {
  u32 items;
  u32 cells;
  u32 instances;
  BatchShape batch;
  const Draw* draws;
  const void* point_rows;
  void* instance_rows;
  /// The drawn values by column, for the result file, or null.
  void* columns;
  u8* status;
};

struct FailureTally {
  u64 count;
  /// The complement of the first instance's index, so that zeroed memory means none. The index is
  /// the high half; the low half is that instance's first scalar, as a float.
  u64 first_complement;
};

struct ScreenLaunch {
  u32 items;
  u32 scalars;
  u64 row_bytes;
  const u8* outputs;
  u8* status;
  /// The scalars by column, with NaN for a failed instance.
  double* columns;
  FailureTally* failures;
};

inline constexpr u32 fold_radix_bits = 4;
inline constexpr u32 fold_radix = 1 << fold_radix_bits;
inline constexpr u32 most_fold_levels = 8;

/// Replicas [first, first + 2^order), where `first` is a multiple of their number.
struct Block {
  u64 first;
  u32 order;
};

/// Level n has the moments of every whole aligned run of 16^n replicas: [point][node][column].
struct FoldLevel {
  Moments* nodes;
  u64 first_node;
  u32 count;
};

struct FoldLaunch {
  u32 items;
  u32 instances;
  BatchShape batch;
  /// Scalars first, then array cells.
  u32 columns;
  u32 scalars;
  u64 row_bytes;
  const double* scalar_columns;
  const u8* outputs;
  const u8* status;
  FoldLevel levels[most_fold_levels];
  /// The level to fill, or 0 to fill `results`, which is [point][block][column].
  u32 level;
  u32 block_count;
  const Block* blocks;
  Moments* results;
};

inline constexpr u32 bin_count = 2048;
/// Instances that one team bins.
inline constexpr u32 bin_run = 16384;

/// The distribution of one scalar. Bin b holds the values with exactly b edges at or below them.
struct Bins {
  u64 counts[bin_count];
  /// `ordered_key` of the largest value, and the complement of that of the smallest.
  u64 largest;
  u64 smallest_complement;
};

/// An integer that sorts as the double with these bits does. Comparing doubles is slow on most
/// GPUs.
THRONG_INLINE constexpr u64 ordered_key(u64 bits) {
  return bits > 1ULL << 63 ? ~bits : bits | 1ULL << 63;
}

struct BinLaunch {
  u32 items;
  u32 instances;
  u32 scalars;
  const double* columns;
  /// `bin_count` keys for each scalar, ascending, padded with the largest integer.
  const u64* edges;
  Bins* bins;
};

/// Over the finished batches b of one tally cell, with totals x and sizes n: Σx and Σx²/n.
struct TallySums {
  double total;
  double squares;
};

/// Adds another device's tally cells to this one's.
struct AddLaunch {
  u32 items;
  u64* cells;
  const u64* more;
};

struct TallyLaunch {
  u32 items;
  u32 copies;
  /// The copy that a turn's first replica adds to.
  u32 first_copy;
  u64* cells;
  TallySums* sums;
  /// Instances in finished turns and in this one, and the batches that the finished turns made.
  u64 earlier_instances;
  u64 turn_instances;
  u32 earlier_batches;
  /// Whether to move this turn's copies into `sums`.
  u32 ends_turn;
  /// In quanta for each instance. Null where only the turn is ended.
  float* mean;
  float* error;
  u32* overflowed;
};

}  // namespace throng::engine
