// The two ways to move a walker. Each takes a few events, and stops early at anything rare, so that
// the threads of a warp deal with that together afterwards.
#pragma once

#include "scoring.hpp"

namespace transport {

/// In place of the axis of a face that needs a decision.
inline constexpr int no_face = -1;

struct Exit {
  real distance;
  int axis;
};

/// From the box [0, size], in voxels. On a tie the first axis wins, and the next follows at once.
THRONG_INLINE Exit exit_from(const Instance& in, const Walker& walker, Vector size) {
  Exit nearest{huge, 0};
  THRONG_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const real u = walker.heading[axis];
    const real gap =
        math::fast_max(u > 0 ? size[axis] - walker.at[axis] : walker.at[axis], real(0));
    const real distance = gap * voxel_size(in)[axis] * math::reciprocal(fabs(u));
    if (fabs(u) > tiny && distance < nearest.distance) nearest = {distance, axis};
  }
  return nearest;
}

THRONG_INLINE Vector ahead(const Instance& in, const Walker& walker, real distance) {
  return walker.at + walker.heading * voxels_per_length(in) * distance;
}

struct Attenuation {
  /// The integral of the weight over the stretch, and the weight after it.
  real track;
  real weight;
};

THRONG_INLINE Attenuation attenuate(real weight, real mua, real distance) {
  // Below this, the series is exact to the last place and 1 - exp(-x) is not.
  constexpr real small = sizeof(real) == sizeof(float) ? 0.25 : 0.005;
  const real x = mua * distance;
  if (x < small) {
    const real tail = real(1. / 24) - x * (real(1. / 120) - x * real(1. / 720));
    const real track = weight * distance * (1 - x * (real(0.5) - x * (real(1. / 6) - x * tail)));
    return {track, weight - mua * track};
  }
  const real left = weight * math::exp(-x);
  return {(weight - left) * math::reciprocal(mua), left};
}

/// Scores a straight stretch within one voxel, and takes the absorbed weight from the walker.
THRONG_INLINE void absorb_along(Instance& in, Walker& walker, real mua, real distance) {
  const Attenuation whole = attenuate(walker.weight, mua, distance);
  if (from_detector(walker)) {
    const Vector corner = as_vector(walker.cell);
    const Chord chord = chord_through(source_low(in) - corner, source_high(in) - corner, walker.at,
                                      walker.heading * voxels_per_length(in));
    if (const real inside = math::min(chord.to, distance) - chord.from; inside > 0) {
      const real arriving = attenuate(walker.weight, mua, chord.from).weight;
      score_track(in, walker, 0, attenuate(arriving, mua, inside).track);
    }
  } else if (!is_outside(walker.label)) {
    score_track(in, walker, voxel_of(walker.cell), whole.track);
    score_absorbed(walker, mua * whole.track);
  }
  walker.weight = whole.weight;
}

THRONG_INLINE void step_across(Instance& in, Walker& walker, int axis, int label) {
  const bool upwards = walker.heading[axis] > 0;
  walker.cell = neighbour(walker.cell, axis, upwards);
  walker.at.set(axis, upwards ? 0 : 1);
  change_label(in, walker, label);
}

/// Ray tracking: stops at every voxel face, and scores the length of the track.
THRONG_INLINE int track_rays(Instance& in, Walker& walker) {
  Medium medium = medium_of(in, walker.label);
  for (int event = 0; event < constant::events_per_step; ++event) {
    const Exit face = exit_from(in, walker, {1, 1, 1});
    const real to_scatter = medium.mus > tiny ? walker.depth * math::reciprocal(medium.mus) : huge;
    const real edge = real(walker.slot + 1) * in.tables.slot_path;
    const real to_edge =
        constant::timed ? math::fast_max(edge - walker.path, real(0)) * math::reciprocal(medium.n)
                        : huge;
    const real distance = math::min(face.distance, math::min(to_scatter, to_edge));
    absorb_along(in, walker, medium.mua, distance);
    walker.at = ahead(in, walker, distance);
    walker.depth = math::fast_max(walker.depth - medium.mus * distance, real(0));
    if constexpr (constant::timed) walker.path += distance * medium.n;

    if (distance == face.distance) {
      ++walker.counter.x;
      const bool upwards = walker.heading[face.axis] > 0;
      walker.at.set(face.axis, upwards ? 1 : 0);
      const Cell next = neighbour(walker.cell, face.axis, upwards);
      if (!in_grid(next)) return face.axis;
      const int label = label_at(in, next);
      if (!constant::uniform && label != walker.label) {
        const Medium beyond = medium_of(in, label);
        if (is_outside(label) || is_outside(walker.label)) return face.axis;
        if (in.p.fresnel && beyond.n != medium.n) return face.axis;
        medium = beyond;
      }
      step_across(in, walker, face.axis, label);
    } else if (distance == to_scatter) {
      const Words draw = next_draw(walker);
      walker.depth = free_depth(draw);
      walker.heading = scattered(walker.heading, medium.g, draw);
    } else if (++walker.slot == constant::slots) {
      end_late(in, walker);
      break;
    }
    if (walker.weight < in.tables.weight_cut) break;
  }
  return no_face;
}

/// Ends a flight that would pass an outer face or the time limit.
THRONG_INLINE int cut_flight(Instance& in, Walker& walker, real n) {
  const Exit face = exit_from(in, walker, as_vector(grid_size()));
  walker.at = within_grid(ahead(in, walker, face.distance));
  walker.at.set(face.axis, walker.heading[face.axis] > 0 ? real(grid_size()[face.axis]) : 0);
  walker.at = short_of_upper_faces(walker.at);
  if constexpr (constant::timed) walker.path += face.distance * n;
  if (!constant::timed || walker.path < in.tables.path_limit) return face.axis;
  end_late(in, walker);
  return no_face;
}

/// Delta tracking: flies as if every voxel were the densest, and scores where each flight ends.
THRONG_INLINE int track_deltas(Instance& in, Walker& walker) {
  Medium medium = medium_of(in, in.tables.first_label);
  const real n = medium.n;
  const Vector reach = voxels_per_length(in) * walker.flight;
  const real path_reach = walker.flight * n;
  bool cut = false;
  for (int event = 0; event < constant::events_per_step; ++event) {
    const Words draw = next_draw(walker);
    const real depth = free_depth(draw);
    const Vector to = walker.at + walker.heading * reach * depth;
    const real path = constant::timed ? walker.path + depth * path_reach : 0;
    const Cell cell{int(floor(to.x)), int(floor(to.y)), int(floor(to.z))};
    cut = !in_grid(cell) | (constant::timed && path >= in.tables.path_limit);
    if (cut) break;
    walker.at = to;
    walker.path = path;
    if constexpr (constant::slots > 1) {
      walker.slot = math::min(int(path * in.tables.slots_per_path), constant::slots - 1);
    }
    const int label = label_at(in, cell);
    const real track = walker.weight * walker.flight;
    score_track(in, walker, voxel_of(cell), track);
    if constexpr (!constant::uniform) {
      change_label(in, walker, label);
      medium = medium_of(in, label);
    }
    const real absorbed = math::min(medium.mua * walker.flight, real(1));
    score_absorbed(walker, walker.weight * absorbed);
    walker.weight -= walker.weight * absorbed;
    if (constant::always_scatters ||
        real(draw.y) * real(0x1p-32) * (1 - absorbed) < medium.mus * walker.flight) {
      walker.heading = scattered(walker.heading, medium.g, draw);
    }
    if (walker.weight < in.tables.weight_cut) break;
  }
  return cut ? cut_flight(in, walker, n) : no_face;
}

}  // namespace transport
