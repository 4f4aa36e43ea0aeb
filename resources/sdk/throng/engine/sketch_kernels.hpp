// Counts a batch's array cells into the bins of sketch.hpp: one pass for the extents, and a second
// for the counts. As in the means, failed instances and values that are not finite are left out.
#pragma once

#include "throng/engine/kernel.hpp"
#include "throng/engine/sketch.hpp"

namespace throng::engine {

inline constexpr u64 sign_bit = 1ULL << 63;

THRONG_INLINE real sketched_value(const SketchLaunch& launch, u32 index, u32 place) {
  const real value = reinterpret_cast<const real*>(launch.arrays + index * launch.row_bytes)[place];
  return launch.status[index] == succeeded ? value : real(math::not_a_number());
}

/// One cell over one run of instances.
THRONG_INLINE void take_extent(const SketchLaunch& launch, u32 item, void* /*shared*/) {
  const u32 cell = item % launch.cells;
  const u32 place = launch.places[cell];
  const u32 first = item / launch.cells * extent_run;
  const u32 end = math::min(first + extent_run, launch.instances);
  const real none = real(bit_cast<float>(0x7F800000U));
  real lowest = 0, highest = 0, least_negative = none, least_positive = none;
  bool fractional = false;
  for (u32 index = first; index < end; ++index) {
    const real given = sketched_value(launch, index, place);
    const real value = math::is_finite(given) ? given : 0;
    lowest = math::min(lowest, value);
    highest = math::max(highest, value);
    least_negative = math::min(least_negative, value < 0 ? -value : none);
    least_positive = math::min(least_positive, value > 0 ? value : none);
    fractional |= value != floor(value);
  }
  const auto side = [](double largest, double smallest) {
    return largest > 0 ? Magnitudes{bit_cast<u64>(largest), ~bit_cast<u64>(smallest)}
                       : Magnitudes{};
  };
  each_member(launch.extents[cell],
              {side(-lowest, least_negative), side(highest, least_positive), fractional},
              [](u64& known, u64 found) {
                if (found > known) atomic_max(known, found);
              });
}

struct SketchMemory {
  SketchScale scales[sketch_team_cells];
  u32 places[sketch_team_cells];
  u32 counts[sketch_team_cells][most_sketch_bins];
};
using SketchTeam = BasicTeam<lanes_for(256)>;

/// A few cells, which are neighbours in memory, over one run of instances.
THRONG_INLINE void count_sketches(const SketchLaunch& launch, u32 item, void* shared) {
  const SketchTeam team;
  auto& memory = *static_cast<SketchMemory*>(shared);
  const u32 groups = (launch.cells + sketch_team_cells - 1) / sketch_team_cells;
  const u32 first_cell = item % groups * sketch_team_cells;
  const u32 cells = math::min(sketch_team_cells, launch.cells - first_cell);
  const u32 first = item / groups * sketch_run;
  team.each_adding(int(cells), [&](int k) {
    memory.scales[k] = sketch_scale(launch.extents[first_cell + k], launch.room);
    memory.places[k] = launch.places[first_cell + k];
  });
  team.sync();
  for (u32 k = 0; k < cells; ++k) {
    team.each(int(memory.scales[k].bins()), [&](int bin) { memory.counts[k][bin] = 0; });
  }
  team.sync();
  const u32 values = math::min(sketch_run, launch.instances - first) * sketch_team_cells;
  team.each_adding(int(values), [&](u32 i) {
    const u32 k = i % sketch_team_cells;
    if (k >= cells) return;
    const real value = sketched_value(launch, first + i / sketch_team_cells, memory.places[k]);
    if (!math::is_finite(value)) return;
    const SketchScale& scale = memory.scales[k];
    const u64 magnitude = bit_cast<u64>(double(value)) & ~sign_bit;
    const u32 bin = scale.bin_of(value < 0 ? scale.negative : scale.positive, magnitude);
    team_add(memory.counts[k][magnitude == 0 ? 0 : bin], 1U);
  });
  team.sync();
  for (u32 k = 0; k < cells; ++k) {
    u32* total = launch.counts + u64(first_cell + k) * launch.room;
    const int bins = int(memory.scales[k].bins());
    if (launch.instances <= sketch_run) {
      team.each(bins, [&](int bin) { total[bin] = memory.counts[k][bin]; });
      continue;
    }
    team.each_adding(bins, [&](int bin) {
      if (memory.counts[k][bin] > 0) atomic_add(total[bin], memory.counts[k][bin]);
    });
  }
}

inline constexpr KernelShape sketch_shape = shape_of(SketchTeam::lanes, sizeof(SketchMemory));

}  // namespace throng::engine
