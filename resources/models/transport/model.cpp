// Weighted walkers in a labelled voxel volume. docs/models/transport.md gives the rules.
#include "launch.hpp"
#include "tracking.hpp"

using namespace transport;

struct State : Walker {};

/// At an outer face, a change of refractive index, or the edge of the outside.
THRONG_INLINE void meet_face(Instance& in, Walker& walker, int axis) {
  const bool upwards = walker.heading[axis] > 0;
  const Cell next = neighbour(walker.cell, axis, upwards);
  const bool outer = constant::delta || !in_grid(next);
  const int label = outer ? 0 : label_at(in, next);
  if (is_outside(walker.label)) {
    if (outer) return end_missed(in, walker);
    step_across(in, walker, axis, label);
    return enter(in, walker, axis);
  }

  bool reflects = outer && is_mirror(in, face_of(axis, upwards));
  if (in.p.fresnel && !reflects) {
    const real from = medium_of(in, walker.label).n;
    const real to = label == 0 ? in.p.n0 : medium_of(in, label).n;
    if (from != to) {
      const Refraction crossing = refraction(walker.heading, axis, from, to);
      reflects = next_uniform(walker) < crossing.reflectance;
      if (!reflects) walker.heading = crossing.heading;
    }
  }
  if (reflects) {
    walker.heading.set(axis, -walker.heading[axis]);
  } else if (label == 0) {
    end_escaped(in, walker, outer ? face_of(axis, upwards) : into_outside);
  } else {
    step_across(in, walker, axis, label);
  }
}

THRONG_INLINE void play_roulette(Instance& in, Walker& walker) {
  walker.ended = walker.weight <= 0 || next_uniform(walker) >= in.tables.survival;
  walker.weight *= math::reciprocal(in.tables.survival);
}

THRONG_INLINE void start(Instance& in, State& walker) { launch_from_source(in, walker); }

THRONG_INLINE bool step(Instance& in, State& walker) {
  // Only `start` draws from it, and saying so frees its registers.
  in.random = {};
  if (!walker.ended) {
    const int axis = constant::delta ? track_deltas(in, walker) : track_rays(in, walker);
    if (axis != no_face) meet_face(in, walker, axis);
  }
  if (!walker.ended && walker.weight < in.tables.weight_cut) play_roulette(in, walker);
  if (!walker.ended) {
    if (walker.counter.x >= u32(in.tables.event_limit)) in.fail(Failure::endless);
    return true;
  }
  settle(in, walker);
  if (constant::point_detectors == 0 || walker.leg == constant::point_detectors) return false;
  launch_from_detector(in, walker);
  return true;
}

THRONG_INLINE void finish(Instance& /*in*/, State& /*walker*/) {}
