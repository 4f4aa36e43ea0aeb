// What a walker adds to the outputs.
#pragma once

#include "walker.hpp"

namespace transport {

/// The walkers' numbers times the golden ratio fill (0, 1) evenly, and cost no random number.
THRONG_INLINE real dither(const Instance& in) { return to_uniform(u32(in.replica) * golden); }

THRONG_INLINE void detect(Instance& in, int detector, int bin, real score) {
  const real reading = score * in.tables.detector_scale[detector];
  team_add(in.out.detector[detector], double(reading));
  in.tally.signal.add(detector * length::time + bin, reading, dither(in));
}

THRONG_INLINE void score_held(Instance& in, Walker& walker) {
  if (walker.held <= 0) return;
  const int slot = constant::slots > 1 ? walker.held_slot : 0;
  if (from_detector(walker)) {
    detect(in, in.tables.point_detector[walker.leg - 1], slot, walker.held);
  } else {
    const int gate = slot / (constant::slots / length::gate);
    in.tally.fluence.add(gate * voxel_count + walker.held_voxel, walker.held, dither(in));
    if constexpr (constant::voxel_detectors > 0) {
      const int* detector = in.tables.voxel_detector;
      for (u32 bits = in.tables.watched[walker.held_voxel]; bits != 0; bits >>= 1, ++detector) {
        if (bits & 1) detect(in, *detector, slot, walker.held);
      }
    }
  }
  walker.held = 0;
}

THRONG_INLINE void score_track(Instance& in, Walker& walker, int voxel, real track) {
  if (voxel != walker.held_voxel || (constant::slots > 1 && walker.slot != walker.held_slot)) {
    score_held(in, walker);
  }
  walker.held += track;
  walker.held_voxel = voxel;
  if constexpr (constant::slots > 1) walker.held_slot = walker.slot;
}

THRONG_INLINE void score_absorbed(Walker& walker, real weight) {
  walker.absorbed += weight;
  if constexpr (constant::by_label && few_labels) {
    THRONG_UNROLL
    for (int k = 0; k < length::label; ++k) {
      walker.absorbed_in[k] += walker.label == k + 1 ? weight : 0;
    }
  } else if constexpr (constant::by_label) {
    walker.absorbed_in[0] += weight;
  }
}

THRONG_INLINE void change_label(Instance& in, Walker& walker, int label) {
  if constexpr (constant::by_label && !few_labels) {
    if (label != walker.label && walker.absorbed_in[0] > 0) {
      team_add(in.out.absorbed_in[walker.label - 1], double(walker.absorbed_in[0]));
      walker.absorbed_in[0] = 0;
    }
  }
  walker.label = label;
}

THRONG_INLINE void end_late(Instance& in, Walker& walker) {
  if (!from_detector(walker)) in.out.late = walker.weight;
  walker.ended = true;
}

THRONG_INLINE void end_missed(Instance& in, Walker& walker) {
  if (!from_detector(walker)) in.out.missed = walker.weight;
  walker.ended = true;
}

/// In place of an outer face, for a walker that leaves into a voxel of label 0.
inline constexpr int into_outside = 6;

THRONG_INLINE void end_escaped(Instance& in, Walker& walker, int face) {
  walker.ended = true;
  if (from_detector(walker)) return;
  if (face == face_of(2, false)) {
    in.out.reflected = walker.weight;
  } else if (face == face_of(2, true)) {
    in.out.transmitted = walker.weight;
  } else {
    in.out.escaped = walker.weight;
    in.tally.escaped_by.add(math::min(face, length::exit - 1), walker.weight, dither(in));
  }
  const Vector place = (as_vector(walker.cell) + walker.at) * voxel_size(in);
  for (int k = 0; k < constant::exit_detectors; ++k) {
    const real* sphere = in.tables.exit_spheres + 4 * k;
    const Vector gap = place - vector_at(sphere);
    if (dot(gap, gap) > sphere[3] * sphere[3]) continue;
    const int bin = math::min(int(walker.path * in.tables.bins_per_path), length::time - 1);
    detect(in, in.tables.exit_detector[k], bin, walker.weight);
    in.tally.arrivals.add(in.tables.exit_detector[k], 1);
    break;
  }
}

/// Scores what the walker still holds at the end of a leg.
THRONG_INLINE void settle(Instance& in, Walker& walker) {
  score_held(in, walker);
  if (from_detector(walker)) return;
  in.out.absorbed = walker.absorbed;
  if constexpr (constant::by_label && few_labels) {
    THRONG_UNROLL
    for (int k = 0; k < length::label; ++k) in.out.absorbed_in[k] = walker.absorbed_in[k];
  }
  change_label(in, walker, 0);
}

}  // namespace transport
