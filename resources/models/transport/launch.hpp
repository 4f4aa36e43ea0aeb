// Puts a walker on the grid: from the source, or from a point detector.
#pragma once

#include "scoring.hpp"

namespace transport {

/// On entering from the outside, the specular part stays behind and the rest refracts.
THRONG_INLINE void enter(Instance& in, Walker& walker, int axis) {
  if constexpr (constant::specular) {
    const Refraction entry =
        refraction(walker.heading, axis, in.p.n0, medium_of(in, walker.label).n);
    in.out.specular = entry.reflectance;
    walker.weight = 1 - entry.reflectance;
    walker.heading = entry.heading;
  }
}

/// A position on a face belongs to the voxel that the walker heads into.
THRONG_INLINE Cell cell_ahead(Vector at, Vector heading) {
  Cell cell{};
  THRONG_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const int below = int(at[axis]);
    const int index = heading[axis] < 0 && real(below) == at[axis] ? below - 1 : below;
    cell.set(axis, clamped(index, 0, grid_size()[axis] - 1));
  }
  return cell;
}

/// Where the host could not, as the materials vary, finds the mean flight of delta tracking.
THRONG_INLINE real mean_flight(const Instance& in) {
  real majorant = in.tables.majorant;
  if (in.tables.materials_vary) {
    for (int label = 1; label <= length::label; ++label) {
      const Medium medium = medium_of(in, label);
      if (in.tables.present[label]) majorant = math::max(majorant, medium.mua + medium.mus);
    }
  }
  return math::reciprocal(majorant);
}

/// Returns the voxel that the walker is in.
THRONG_INLINE Cell place(Instance& in, Walker& walker, Vector at) {
  walker.at = within_grid(at);
  const Cell cell = cell_ahead(walker.at, walker.heading);
  walker.label = label_at(in, cell);
  if constexpr (constant::delta) {
    walker.at = short_of_upper_faces(walker.at);
    walker.flight = mean_flight(in);
  } else {
    walker.cell = cell;
    walker.at = walker.at - as_vector(cell);
    walker.depth = free_depth(next_draw(walker));
  }
  return cell;
}

/// Brings a start that lies beyond the grid to its surface, or ends the walk.
THRONG_INLINE Vector fly_to_grid(Instance& in, Walker& walker, Vector at) {
  const Vector size = as_vector(grid_size());
  THRONG_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const bool upwards = walker.heading[axis] > 0;
    if (at[axis] == (upwards ? size[axis] : 0) && is_mirror(in, face_of(axis, upwards))) {
      walker.heading.set(axis, -walker.heading[axis]);
    }
  }
  const Vector velocity = walker.heading * voxels_per_length(in);
  const Chord chord = chord_through({0, 0, 0}, size, at, velocity);
  if (chord.from >= chord.to) {
    end_missed(in, walker);
  } else if (chord.axis >= 0) {
    at = at + velocity * chord.from;
    at.set(chord.axis, velocity[chord.axis] > 0 ? 0 : size[chord.axis]);
    walker.path = chord.from * in.p.n0;
    if (constant::timed && walker.path >= in.tables.path_limit) {
      end_late(in, walker);
    } else {
      walker.slot = math::min(int(walker.path * in.tables.slots_per_path), constant::slots - 1);
    }
  }
  return at;
}

/// The axis of the face on which a start lies with the outside behind it, or -1.
THRONG_INLINE int entry_axis(const Instance& in, Vector at, Cell cell, Vector heading) {
  int entry = -1;
  THRONG_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const bool downwards = heading[axis] < 0;
    if (heading[axis] == 0 || at[axis] != real(cell[axis] + (downwards ? 1 : 0))) continue;
    const Cell behind = neighbour(cell, axis, downwards);
    if (in_grid(behind) ? is_outside(label_at(in, behind))
                        : !is_mirror(in, face_of(axis, downwards))) {
      entry = axis;
    }
  }
  return entry;
}

THRONG_INLINE void launch_from_source(Instance& in, Walker& walker) {
  using Source = choice::source;
  constexpr Source source = Parameters::source;
  walker.counter = in.random.words();
  walker.counter.x = 0;
  walker.weight = 1;
  walker.heading = {in.tables.heading_x, in.tables.heading_y, in.tables.heading_z};
  Vector at = source_low(in);
  if constexpr (source != Source::pencil) {
    const Words draw = next_draw(walker);
    if constexpr (source == Source::disc) {
      const real radius = in.tables.source_radius * math::fast_sqrt(real(to_uniform(draw.x)));
      at = at + across(walker.heading, to_uniform(draw.y)) * voxels_per_length(in) * radius;
    } else {
      walker.heading = isotropic(draw.x, draw.y);
    }
  }
  if constexpr (source == Source::box) {
    const Uniforms<real> draw = in.random.uniforms();
    at = at + (source_high(in) - at) * Vector{draw.x, draw.y, draw.z};
  }
  if constexpr (constant::may_miss) at = fly_to_grid(in, walker, at);
  if (walker.ended) return;
  const Cell cell = place(in, walker, at);
  if (constant::specular && !is_outside(walker.label)) {
    const int axis = entry_axis(in, at, cell, walker.heading);
    if (axis >= 0) enter(in, walker, axis);
  }
}

/// By reciprocity, the flux at a point is the track length in the source of walks from that point.
THRONG_INLINE void launch_from_detector(Instance& in, Walker& walker) {
  const Words draw = next_draw(walker);
  walker.weight = 1;
  walker.path = 0;
  walker.slot = 0;
  walker.heading = isotropic(draw.x, draw.y);
  place(in, walker, vector_at(in.tables.points + 3 * walker.leg++));
  walker.ended = is_outside(walker.label);
}

}  // namespace transport
