// How the labels of a large grid are stored: in cubic bricks, of which equal ones are kept once.
// Most are of one material, so the labels stay in a small cache and leave the large one to the map.
#pragma once

#include "throng/types.hpp"

namespace transport {

inline constexpr throng::u32 brick_side = 8;

THRONG_INLINE constexpr throng::u32 bricks_along(throng::u32 voxels) {
  return (voxels + brick_side - 1) / brick_side;
}

/// Of voxel (x, y, z), in a grid of this width along x and depth along y.
THRONG_INLINE constexpr throng::u32 brick_of(throng::u32 x, throng::u32 y, throng::u32 z,
                                             throng::u32 width, throng::u32 depth) {
  return (z / brick_side * bricks_along(depth) + y / brick_side) * bricks_along(width) +
         x / brick_side;
}

THRONG_INLINE constexpr throng::u32 place_in_brick(throng::u32 x, throng::u32 y, throng::u32 z) {
  return (z % brick_side * brick_side + y % brick_side) * brick_side + x % brick_side;
}

}  // namespace transport
