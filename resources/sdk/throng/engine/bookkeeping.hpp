// The kernels around a model's own: they draw parameters and reduce outputs. They do not depend on
// the model, so they are compiled once for each precision, after `throng::real` is declared.
#pragma once

#include "throng/engine/kernel.hpp"
#include "throng/engine/search.hpp"
#include "throng/engine/sketch_kernels.hpp"
#include "throng/random.hpp"

namespace throng::engine {

/// One cell of one instance's parameters. Both precisions get the same values, rounded.
THRONG_INLINE void draw_parameter(const DrawLaunch& launch, u32 index, u32 cell) {
  const Draw& draw = launch.draws[cell];
  real& target = static_cast<real*>(launch.instance_rows)[index * launch.cells + cell];
  using Random = BasicRandom<double>;
  const Words words = Random(launch.batch.seed, launch.batch.stream_of(index))
                          .fork(Random::last_branch + 1)
                          .words_at(cell);
  double x = to_uniform(words.x, words.y);
  if (draw.law >= Law::normal) x = to_normal(x, to_uniform(words.z, words.w));
  double value = fused(draw.b, x, draw.a);
  if (draw.law == Law::log_uniform || draw.law == Law::log_normal) value = ::exp(value);
  if (draw.whole) value = floor(value + 0.5);
  if (!(value >= draw.min && value <= draw.max)) launch.status[index] = drawn_out_of_range;
  if (draw.whole) {
    reinterpret_cast<int&>(target) = int(value);
  } else {
    target = real(value);
  }
  if (launch.columns) {
    static_cast<real*>(launch.columns)[u64(draw.column) * launch.instances + index] = real(value);
  }
}

/// One fixed cell of every second instance from `index` on, so that a warp writes whole rows.
THRONG_INLINE void copy_parameter(const DrawLaunch& launch, u32 index, u32 end, u32 cell) {
  while (index < end) {
    const u32 point = launch.batch.point_of(index);
    const real value = static_cast<const real*>(launch.point_rows)[point * launch.cells + cell];
    const u32 point_end = math::min(end, (point + 1) * launch.batch.replicas);
    for (; index < point_end; index += draw_tile / draw_run) {
      static_cast<real*>(launch.instance_rows)[index * launch.cells + cell] = value;
    }
  }
}

/// Item [tile][run of cells][lane]. A warp draws one cell for a whole tile of instances, so that no
/// lane waits for another's draw.
THRONG_INLINE void fill_parameters(const DrawLaunch& launch, u32 item, void* /*shared*/) {
  const u32 lane = item % draw_tile;
  const u32 runs = (launch.cells + draw_run - 1) / draw_run;
  const u32 first_index = item / draw_tile / runs * draw_tile;
  const u32 end_index = math::min(first_index + draw_tile, launch.instances);
  const u32 first_cell = item / draw_tile % runs * draw_run;
  const u32 end_cell = math::min(first_cell + draw_run, launch.cells);
  const u32 copied = first_cell + lane % draw_run;
  if (copied < end_cell && launch.draws[copied].law == Law::fixed) {
    copy_parameter(launch, first_index + lane / draw_run, end_index, copied);
  }
  if (first_index + lane >= end_index) return;
  for (u32 cell = first_cell; cell < end_cell; ++cell) {
    if (launch.draws[cell].law != Law::fixed) draw_parameter(launch, first_index + lane, cell);
  }
}

/// Settles one instance's status, and lays its scalars out by column.
THRONG_INLINE void screen_instance(const ScreenLaunch& launch, u32 index, void* /*shared*/) {
  const auto* scalars = reinterpret_cast<const double*>(launch.outputs + index * launch.row_bytes);
  u8 status = launch.status[index];
  for (u32 k = 0; k < launch.scalars && status == succeeded; ++k) {
    if (!math::is_finite(scalars[k])) launch.status[index] = status = not_finite;
  }
  for (u32 k = 0; k < launch.scalars; ++k) {
    launch.columns[u64(k) * launch.items + index] =
        status == succeeded ? scalars[k] : math::not_a_number();
  }
  if (status != succeeded) {
    atomic_add(launch.failures[status].count, 1ULL);
    const u32 detail = launch.scalars > 0 ? bit_cast<u32>(float(scalars[0])) : 0;
    atomic_max(launch.failures[status].first_complement, ~(u64(index) << 32 | detail));
  }
}

/// Merges leaves [first, first + Count) pairwise, where none is missing.
template <u32 Count>
THRONG_INLINE Moments fold_whole(const double* leaves) {
  if constexpr (Count == 1) {
    return {1, leaves[0], 0};
  } else {
    return merge(fold_whole<Count / 2>(leaves), fold_whole<Count / 2>(leaves + Count / 2), 0.5);
  }
}

/// Merges the first `count` of `Most` nodes pairwise.
template <u32 Most, class Load>
THRONG_INLINE Moments fold_nodes(u32 first, u32 count, Load load) {
  if constexpr (Most == 1) {
    return load(first);
  } else {
    const Moments left = fold_nodes<Most / 2>(first, count, load);
    if (first + Most / 2 >= count) return left;
    return merge(left, fold_nodes<Most / 2>(first + Most / 2, count, load));
  }
}

/// Each lane of a warp reads a cache line of its own, so the number of reads sets the speed.
THRONG_INLINE void load_leaves(const double* values, u32 count, double (&leaves)[fold_radix]) {
  struct alignas(16) Pair {
    double left, right;
  };
  if (count < fold_radix || reinterpret_cast<u64>(values) % sizeof(Pair) != 0) {
    THRONG_UNROLL
    for (u32 k = 0; k < fold_radix; ++k) leaves[k] = values[k < count ? k : 0];
    return;
  }
  THRONG_UNROLL
  for (u32 k = 0; k < fold_radix; k += 2) {
    const Pair pair = *reinterpret_cast<const Pair*>(values + k);
    leaves[k] = pair.left;
    leaves[k + 1] = pair.right;
  }
}

/// One column over `count` instances. A value that is not finite is left out.
THRONG_INLINE Moments fold_instances(const FoldLaunch& launch, u32 first, u32 count, u32 column) {
  double leaves[fold_radix];
  if (column < launch.scalars) {
    const double* values = launch.scalar_columns + u64(column) * launch.instances + first;
    load_leaves(values, count, leaves);
  } else {
    const u8* cell =
        launch.outputs + launch.scalars * sizeof(double) + (column - launch.scalars) * sizeof(real);
    THRONG_UNROLL
    for (u32 k = 0; k < fold_radix; ++k) {
      const u32 index = first + (k < count ? k : 0);
      const real value = *reinterpret_cast<const real*>(cell + index * launch.row_bytes);
      leaves[k] = launch.status[index] == succeeded ? value : real(math::not_a_number());
    }
  }
  if (count == fold_radix) {
    const Moments whole = fold_whole<fold_radix>(leaves);
    if (math::is_finite(whole.mean)) return whole;
  }
  return fold_nodes<fold_radix>(0, count, [&](u32 k) {
    return math::is_finite(leaves[k]) ? Moments{1, leaves[k], 0} : Moments{};
  });
}

/// One column of one node of a level, or of one block of the results.
THRONG_INLINE void fold_column(const FoldLaunch& launch, u32 item, void* /*shared*/) {
  const bool last = launch.level == 0;
  const FoldLevel& filled = launch.levels[launch.level];
  const u32 per_point = last ? launch.block_count : filled.count;
  const u32 column = item % launch.columns;
  const u32 node = item / launch.columns % per_point;
  const u32 point = item / launch.columns / per_point;

  const u32 level = last ? launch.blocks[node].order / fold_radix_bits : launch.level - 1;
  const u32 count = last ? 1U << launch.blocks[node].order % fold_radix_bits : fold_radix;
  const FoldLevel& below = launch.levels[level];
  const u64 first_node = last ? launch.blocks[node].first >> (level * fold_radix_bits)
                              : (filled.first_node + node) * fold_radix;
  const u32 first = point * below.count + u32(first_node - below.first_node);
  (last ? launch.results : filled.nodes)[item] =
      level == 0 ? fold_instances(launch, first, count, column)
                 : fold_nodes<fold_radix>(0, count, [&](u32 k) {
                     return below.nodes[u64(first + k) * launch.columns + column];
                   });
}

struct BinMemory {
  /// A binary tree, in which node k has the children 2k and 2k + 1. In sorted order, most steps of
  /// a search would send a whole warp to one bank.
  u64 edges[bin_count];
  u32 counts[bin_count];
};
using BinTeam = BasicTeam<lanes_for(256)>;

/// One scalar over one run of instances.
THRONG_INLINE void bin_values(const BinLaunch& launch, u32 item, void* shared) {
  const BinTeam team;
  auto& memory = *static_cast<BinMemory*>(shared);
  const u32 scalar = item % launch.scalars;
  const u32 first = item / launch.scalars * bin_run;
  team.each(bin_count, [&](int b) {
    // Edge b is the parent of `height` leaves on each side. The last parts nothing, and is node 0.
    const u32 height = u32(b + 1) & -u32(b + 1);
    const u32 node = (bin_count + b + 1) / (2 * height) - (height == bin_count ? 1 : 0);
    memory.edges[node] = launch.edges[scalar * bin_count + b];
    memory.counts[b] = 0;
  });
  team.sync();
  u64 largest = 0;
  u64 smallest_complement = 0;
  u64 last_bits = ~0ULL;
  u32 node = 0;
  const auto count = [&](double value) {
    if (value != value) return;
    // An output such as a detector's reading is mostly 0, and needs no search then.
    if (bit_cast<u64>(value) != last_bits) {
      last_bits = bit_cast<u64>(value);
      const u64 key = ordered_key(last_bits);
      node = 1;
      THRONG_UNROLL
      for (u32 width = 1; width < bin_count; width *= 2) {
        node = 2 * node + u32(memory.edges[node] <= key);
      }
      largest = math::max(largest, key);
      smallest_complement = math::max(smallest_complement, ~key);
    }
    team_add(memory.counts[node - bin_count], 1U);
  };
  // A lane asks for several values before it waits for one.
  constexpr u32 reads = 4;
  const double* column = launch.columns + u64(scalar) * launch.instances + first;
  const u32 size = math::min(bin_run, launch.instances - first);
  const u32 stride = (size + reads - 1) / reads;
  team.each_adding(int(stride), [&](u32 i) {
    double values[reads];
    THRONG_UNROLL
    for (u32 k = 0; k < reads; ++k) {
      values[k] = i + k * stride < size ? column[i + k * stride] : math::not_a_number();
    }
    THRONG_UNROLL
    for (u32 k = 0; k < reads; ++k) count(values[k]);
  });
  team.sync();
  Bins& bins = launch.bins[scalar];
  team.each_adding(bin_count, [&](int b) {
    if (memory.counts[b] > 0) atomic_add(bins.counts[b], u64(memory.counts[b]));
  });
  if (largest > bins.largest) atomic_max(bins.largest, largest);
  if (smallest_complement > bins.smallest_complement) {
    atomic_max(bins.smallest_complement, smallest_complement);
  }
}

THRONG_INLINE void add_tally(const AddLaunch& launch, u32 cell, void* /*shared*/) {
  // A cell that has overflowed must not wrap round to look sound.
  const u64 total = launch.cells[cell] + launch.more[cell];
  launch.cells[cell] = total < launch.more[cell] ? ~0ULL : total;
}

/// One tally cell. Each copy in each turn is a batch, and the batches' scatter gives the error.
THRONG_INLINE void sum_tally(const TallyLaunch& launch, u32 cell, void* /*shared*/) {
  TallySums sums{};
  const u32 used = u32(math::min<u64>(launch.copies, launch.turn_instances));
  const u64 fewest = launch.turn_instances / launch.copies;
  const u32 fuller = u32(launch.turn_instances % launch.copies);
  for (u32 copy = 0; copy < used; ++copy) {
    u64& quanta =
        launch.cells[u64((launch.first_copy + copy) & (launch.copies - 1)) * launch.items + cell];
    if (quanta == 0) continue;
    if (quanta >> 62) *launch.overflowed = 1;
    const auto total = double(quanta);
    sums.total += total;
    sums.squares += total * total / double(fewest + (copy < fuller ? 1 : 0));
    if (launch.ends_turn) quanta = 0;
  }
  if (launch.earlier_batches > 0) {
    // In a large map, most cells have nothing new.
    if (sums.total == 0 && !launch.mean) return;
    sums.total += launch.sums[cell].total;
    sums.squares += launch.sums[cell].squares;
  }
  if (launch.ends_turn) launch.sums[cell] = sums;
  if (!launch.mean) return;
  const auto instances = double(launch.earlier_instances + launch.turn_instances);
  const u32 batches = launch.earlier_batches + used;
  const double mean = sums.total / instances;
  const double scatter = math::max(sums.squares - sums.total * mean, 0.0);
  launch.mean[cell] = float(mean);
  launch.error[cell] =
      float(sums.total > 0 && batches > 1 ? sqrt(scatter / (double(batches - 1) * instances))
                                          : math::not_a_number());
}

using Warp = BasicTeam<lanes_for(32)>;

/// Makes a kernel's function of one of search.hpp's.
template <auto Step>
THRONG_INLINE void search_step(const GenerationLaunch& launch, u32 item, void* /*shared*/) {
  Step(launch, item);
}

struct WarpSum {
  template <class Term>
  THRONG_INLINE auto operator()(u32 count, Term term) const {
    return Warp{}.sum(int(count), term);
  }
};

inline constexpr KernelShape one_warp = shape_of(Warp::lanes, 0);
inline constexpr KernelShape one_thread = shape_of(1, 0);
inline constexpr KernelShape bin_shape = shape_of(BinTeam::lanes, sizeof(BinMemory));

}  // namespace throng::engine

using namespace throng::engine;
THRONG_KERNEL(throng_draw, DrawLaunch, fill_parameters, one_thread, 64)
THRONG_KERNEL(throng_screen, ScreenLaunch, screen_instance, one_thread, 64)
THRONG_KERNEL(throng_fold, FoldLaunch, fold_column, one_thread, 80)
THRONG_KERNEL(throng_bin, BinLaunch, bin_values, bin_shape, 64)
THRONG_KERNEL(throng_take_extents, SketchLaunch, take_extent, one_thread, 64)
THRONG_KERNEL(throng_count_sketches, SketchLaunch, count_sketches, sketch_shape, 40)
THRONG_KERNEL(throng_add_tally, AddLaunch, add_tally, one_thread, 64)
THRONG_KERNEL(throng_tally, TallyLaunch, sum_tally, one_thread, 64)
THRONG_KERNEL(throng_draw_normals, GenerationLaunch, search_step<draw_normal>, one_thread, 64)
THRONG_KERNEL(throng_place_candidates, GenerationLaunch, search_step<place_candidate<throng::real>>,
              one_thread, 64)
THRONG_KERNEL(throng_score_candidates, GenerationLaunch, search_step<score_candidate<throng::real>>,
              one_thread, 64)
THRONG_KERNEL(throng_rank_candidates, GenerationLaunch, search_step<rank_candidate<WarpSum>>,
              one_warp, 64)
THRONG_KERNEL(throng_select_candidates, GenerationLaunch, search_step<select_candidates<WarpSum>>,
              one_warp, 64)
