// The bins behind the quantiles of an array's cell. They are runs of neighbouring doubles, so they
// are logarithmic over many decades and linear over a narrow range. They follow from the extremes
// of the values alone, and wider extremes only ever join whole bins. So batches that were counted
// apart add up to the same counts, however the instances were split.
#pragma once

#include "throng/types.hpp"

namespace throng::engine {

/// The magnitudes of the values of one sign, as the bits of doubles. All zeros means none.
struct Magnitudes {
  u64 largest;
  u64 smallest_complement;
};

/// What decides a cell's bins. Each member of two sets together is the larger of theirs.
struct CellExtent {
  Magnitudes negative;
  Magnitudes positive;
  /// 1 unless every value is a whole number.
  u64 fractional;
};

/// Calls `f(a's, b's)` for each member.
template <class F>
THRONG_INLINE void each_member(CellExtent& a, const CellExtent& b, F f) {
  f(a.negative.largest, b.negative.largest);
  f(a.negative.smallest_complement, b.negative.smallest_complement);
  f(a.positive.largest, b.positive.largest);
  f(a.positive.smallest_complement, b.positive.smallest_complement);
  f(a.fractional, b.fractional);
}

/// Beyond a power of two, a cell has a bin for 0, and two for each sign's ragged ends.
inline constexpr u32 spare_sketch_bins = 5;
inline constexpr u32 most_sketch_bins = 2048 + spare_sketch_bins;
inline constexpr u32 most_sketched_cells = 1 << 17;

/// The room that each of so many cells has.
constexpr u32 sketch_bins(u64 cells) {
  u32 bins = most_sketch_bins - spare_sketch_bins;
  while (bins > 128 && bins * cells > 1 << 23) bins /= 2;
  return bins + spare_sketch_bins;
}

/// Bin 0 counts zeros. The negative values follow, then the positive, each by rising magnitude.
struct SketchScale {
  struct Side {
    /// Smaller magnitudes count as this.
    u64 floor;
    u32 first_bin;
    u32 bins;
  };
  Side negative;
  Side positive;
  /// The low bits of a magnitude, which do not affect its bin.
  u32 shift;

  [[nodiscard]] THRONG_INLINE u32 bins() const { return positive.first_bin + positive.bins; }
  [[nodiscard]] THRONG_INLINE u32 bin_of(const Side& side, u64 magnitude) const {
    const u64 held = magnitude > side.floor ? magnitude : side.floor;
    return side.first_bin + u32((held >> shift) - (side.floor >> shift));
  }
  /// The least magnitude of a side's bin, were there no floor.
  [[nodiscard]] THRONG_INLINE u64 start_of(const Side& side, u32 bin) const {
    return ((side.floor >> shift) + (bin - side.first_bin)) << shift;
  }
};

/// The finest scale that fits in `room` bins.
THRONG_INLINE SketchScale sketch_scale(const CellExtent& extent, u32 room) {
  // A value that has decayed to nearly nothing must not make every other bin coarse.
  const u64 depth = u64(room / 16 > 32 ? room / 16 : 32) << 52;
  const auto span_of = [&](const Magnitudes& side) {
    const u64 span = side.largest == 0 ? 0 : side.largest - ~side.smallest_complement;
    return span < depth ? span : depth;
  };
  const u64 negative = span_of(extent.negative);
  const u64 positive = span_of(extent.positive);
  u32 shift = 0;
  for (u32 step = 32; step > 0; step /= 2) {
    const u32 tried = shift + step - 1;
    if ((negative >> tried) + (positive >> tried) + spare_sketch_bins > room) shift += step;
  }
  const auto side_of = [&](u64 largest, u64 span, u32 first_bin) {
    const u64 floor = largest - span;
    const u32 bins = largest == 0 ? 0 : u32((largest >> shift) - (floor >> shift)) + 1;
    return SketchScale::Side{floor, first_bin, bins};
  };
  const SketchScale::Side below = side_of(extent.negative.largest, negative, 1);
  return {below, side_of(extent.positive.largest, positive, 1 + below.bins), shift};
}

/// Instances that one thread takes the extent of, and that one team counts for so many cells.
inline constexpr u32 extent_run = 128;
inline constexpr u32 sketch_run = 8192;
inline constexpr u32 sketch_team_cells = 4;

struct SketchLaunch {
  u32 items;
  u32 instances;
  u32 cells;
  u32 room;
  /// The first instance's first array cell.
  const u8* arrays;
  u64 row_bytes;
  const u8* status;
  /// For each sketched cell, its number among the array cells.
  const u32* places;
  CellExtent* extents;
  /// [cell][room]
  u32* counts;
};

}  // namespace throng::engine
