// An array that all instances of a point add to, such as a fluence map.
#pragma once

#include "throng/platform.hpp"

namespace throng {

/// Holds integers, so that the total does not depend on the order of the additions.
template <class Real>
struct BasicTally {
  /// Adds a score that is not negative. It is rounded to the nearest quantum; a uniform random
  /// `dither` makes the rounding unbiased for scores smaller than that.
  THRONG_INLINE void add(u32 cell, Real score, Real dither = Real(0.5)) const {
    if (wanted) engine::deposit(cells[cell], u64(i64(score * quanta_per_unit + dither)));
  }

  /// False where a study reads only scalars.
  bool wanted;
  u64* cells;
  Real quanta_per_unit;
};

/// Counts values in `bins` equal bins. One that lies outside them is not counted.
template <class Real>
struct BasicHistogram {
  THRONG_INLINE void add(Real value) const {
    if (!(value >= from && value < to)) return;
    const u32 bin = u32((value - from) * (Real(bins) / (to - from)));
    counts.add(bin < bins ? bin : bins - 1, 1);
  }

  BasicTally<Real> counts;
  Real from, to;
  u32 bins;
};

}  // namespace throng
