// A walker, and the grid and materials that it moves through.
#pragma once

#include "layout.hpp"
#include "optics.hpp"

namespace transport {

using Cell = Triple<int>;

inline constexpr int voxel_count = length::x * length::y * length::z;
/// Up to this many labels, a walker keeps what each has absorbed in registers.
inline constexpr bool few_labels = length::label <= 8;

struct Walker {
  /// The position, in voxels, is `cell` + `at`. Ray tracking keeps `at` within its voxel, so that
  /// round-off never moves a walker to another. Delta tracking leaves `cell` at zero.
  Cell cell;
  Vector at;
  Vector heading;
  real weight;
  /// Length times refractive index so far, which is c t.
  real path;
  /// The interval of time that `path` lies in.
  int slot;
  /// 0 only on the way in from a source in the outside.
  int label;
  /// Ray tracking: the optical depth left before the next scattering.
  real depth;
  /// Delta tracking: the mean length of a flight, 1 / M.
  real flight;

  /// Track length that is not yet scored. Scoring it on leaving a voxel saves many atomic sums.
  real held;
  int held_voxel;
  int held_slot;
  real absorbed;
  /// By label; with many labels, in the current one since the walker entered it.
  real absorbed_in[few_labels ? length::label : 1];

  /// 0 for the walk from the source, then k for the walk from point detector k.
  int leg;
  bool ended;
  /// The counter of its random numbers, whose first word counts its events: see `next_draw`.
  Words counter;
};

/// The walker's own stream supplies 96 bits of the counter, so Philox's key can be a constant. That
/// takes a third off its cost.
THRONG_INLINE Words next_draw(Walker& walker) {
  ++walker.counter.x;
  return philox(walker.counter, 0);
}
THRONG_INLINE real next_uniform(Walker& walker) { return to_uniform(next_draw(walker).x); }

struct Medium {
  real mua, mus, g, n;
};

THRONG_INLINE bool is_outside(int label) { return constant::has_outside && label == 0; }
THRONG_INLINE bool from_detector(const Walker& walker) {
  return constant::point_detectors > 0 && walker.leg > 0;
}

THRONG_INLINE Medium medium_of(const Instance& in, int label) {
  if (is_outside(label)) return {0, 0, 0, in.p.n0};
  const int k = length::label > 1 ? label - 1 : 0;
  // Scattering straight ahead changes nothing.
  const real g = in.p.g[k], mus = in.p.mus[k];
  return {in.p.mua[k], g < 1 ? mus : 0, g, in.p.n[k]};
}

THRONG_INLINE Cell grid_size() { return {length::x, length::y, length::z}; }
THRONG_INLINE Vector as_vector(Cell cell) { return {real(cell.x), real(cell.y), real(cell.z)}; }
THRONG_INLINE Vector voxel_size(const Instance& in) {
  return {in.tables.voxel_x, in.tables.voxel_y, in.tables.voxel_z};
}
THRONG_INLINE Vector voxels_per_length(const Instance& in) {
  return {in.tables.per_length_x, in.tables.per_length_y, in.tables.per_length_z};
}
THRONG_INLINE int voxel_of(Cell cell) { return (cell.z * length::y + cell.y) * length::x + cell.x; }
THRONG_INLINE int label_at(const Instance& in, Cell cell) {
  if constexpr (constant::uniform) return in.tables.first_label;
  if constexpr (!constant::bricked) return in.tables.labels[voxel_of(cell)];
  const Triple<u32> at{u32(cell.x), u32(cell.y), u32(cell.z)};
  const u32 brick = brick_of(at.x, at.y, at.z, length::x, length::y);
  return in.tables.labels[u32(in.tables.brick_starts[brick]) + place_in_brick(at.x, at.y, at.z)];
}

THRONG_INLINE bool in_grid(Cell cell) {
  return (u32(cell.x) < u32(length::x)) & (u32(cell.y) < u32(length::y)) &
         (u32(cell.z) < u32(length::z));
}
THRONG_INLINE Cell neighbour(Cell cell, int axis, bool upwards) {
  cell.set(axis, cell[axis] + (upwards ? 1 : -1));
  return cell;
}
THRONG_INLINE Vector within_grid(Vector at) {
  return {clamped<real>(at.x, 0, length::x), clamped<real>(at.y, 0, length::y),
          clamped<real>(at.z, 0, length::z)};
}
/// Delta tracking counts a point on an upper face as outside, so a walker stays just short of one.
THRONG_INLINE Vector short_of_upper_faces(Vector at) {
  constexpr real nearly = 1 - (sizeof(real) == sizeof(float) ? 0x1p-24 : 0x1p-53);
  return {math::min(at.x, length::x * nearly), math::min(at.y, length::y * nearly),
          math::min(at.z, length::z * nearly)};
}
/// The outer faces count x-, x+, y-, y+, z-, z+.
THRONG_INLINE int face_of(int axis, bool upper) { return 2 * axis + (upper ? 1 : 0); }
THRONG_INLINE bool is_mirror(const Instance& in, int face) {
  return (in.tables.mirrors >> face & 1) != 0;
}

/// The stretch of a ray that lies in a box. It is empty if `from` >= `to`.
struct Chord {
  real from, to;
  /// The axis of the face by which the ray enters, or -1 if it starts inside.
  int axis;
};

THRONG_INLINE Chord chord_through(Vector low, Vector high, Vector at, Vector velocity) {
  Chord chord{0, huge, -1};
  THRONG_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const real v = velocity[axis];
    if (fabs(v) <= tiny) {
      if (at[axis] < low[axis] || at[axis] > high[axis]) chord.to = 0;
      continue;
    }
    const real from = ((v > 0 ? low : high)[axis] - at[axis]) * math::reciprocal(v);
    const real to = ((v > 0 ? high : low)[axis] - at[axis]) * math::reciprocal(v);
    if (from > chord.from) chord = {from, chord.to, axis};
    chord.to = math::min(chord.to, to);
  }
  return chord;
}

THRONG_INLINE Vector source_low(const Instance& in) {
  return {in.tables.source_x, in.tables.source_y, in.tables.source_z};
}
THRONG_INLINE Vector source_high(const Instance& in) {
  return {in.tables.source_end_x, in.tables.source_end_y, in.tables.source_end_z};
}

}  // namespace transport
