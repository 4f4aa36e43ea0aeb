// What a chain keeps from one step to the next.
#pragma once

#include "cells.hpp"
#include "ewald.hpp"

namespace particles {

/// Like and unlike pairs are counted apart.
inline constexpr int pair_kinds = alternating ? 2 : 1;
/// Pairs past the last bin go to one of several spare ones, which saves a branch and a queue.
inline constexpr int spare_bins = 8;

/// One particle's turn. `to` and `from` are antipodes, and `end` is the new position itself.
struct alignas(16) Move {
  Point to;
  /// The move is accepted if the sum of pair terms rises by less.
  real allowance;
  Point from;
  alignas(16) Point end;
};

/// The same in floats, for the screen.
struct alignas(16) RoughMove {
  Triple<float> to;
  float allowance;
};

/// The particles, and a list of those that a screened move may reach, by their offsets in its row.
template <int Places>
struct Store {
  Particle particles[Places];
  unsigned short near[screened ? Places : 1];
};
/// A screened move reaches for particles one by one, so they stay on the chip if any GPU has room.
inline constexpr bool stored_on_chip =
    screened && Team::lanes > 1 && Team::lanes <= 128 && places <= 1024;

/// The samples by which mixing is judged, less the first of them, so that squares keep their
/// digits.
struct Series {
  double origin;
  /// Over each half of the run.
  double sum[2];
  double squares[2];
  double block_sum;
  int samples;
  int block_samples;
  int blocks;
};

/// Sums over the production run, which the team's leader keeps.
struct Totals {
  Series series;
  /// What the pairs leave out: see Potential.
  double energy_beyond;
  double pressure_beyond;
  /// Per particle, now.
  double energy;
  double energy_drift;
  /// Over the pairs of the measurement that is under way.
  double virial;
  double contact;
  double pressure_sum;
  double contact_sum;
  double weight_sum;
  double weight_squares;
  u64 accepted;
  int measurements;
  int energy_points;
  int pressure_points;
};

struct Workspace {
  Store<stored_on_chip ? 1 : places> store;
  StructureFactor structure;
  Cells cells;
  u64 pair_counts[pair_kinds][length::r];
  real block_means[most_blocks];
};
static_assert(sizeof(Workspace) <= constant::workspace_bytes);

struct SharedMemory {
  Move moves[row_length];
  RoughMove rough_moves[screened ? row_length : 1];
  /// Of a row's ghosts, or the rises of its moves in cells.
  real energies[row_length];
  Store<stored_on_chip ? places : 1> store;
  Totals totals;
  /// Emptied into the workspace before they can overflow.
  u32 pair_counts[pair_kinds][length::r + spare_bins];
};

/// A pass over the particles, which takes a step for each row.
enum class Pass : int { refresh, moves, pairs, ghosts };

}  // namespace particles

struct Shared : particles::SharedMemory {};

struct State {
  particles::Box box;
  particles::Potential potential;
  /// The largest displacement on each axis.
  throng::real step;
  particles::Pass pass;
  /// Where the pass goes on.
  int first;
  /// Whole sweeps so far, from the start of melting.
  int sweep;
  /// Since the step was last tuned, or in production during this sweep.
  int accepted;
};

namespace particles {

THRONG_INLINE Workspace& workspace(const Instance& in) { return *in.workspace<Workspace>(); }
THRONG_INLINE auto& store_of(const Instance& in) {
  if constexpr (stored_on_chip) {
    return in.shared.store;
  } else {
    return workspace(in).store;
  }
}
THRONG_INLINE Particle* particles_of(const Instance& in) { return store_of(in).particles; }

/// In (-1, 1), and as likely as its negative.
THRONG_INLINE real symmetric(u32 word) { return real(int(word | 1)) * real(0x1p-31); }

/// Sweeps before production, and in all.
THRONG_INLINE int settling_sweeps(const Instance& in) { return in.tables.settling_sweeps; }
THRONG_INLINE int all_sweeps(const Instance& in) { return settling_sweeps(in) + in.p.sweeps; }

/// Takes the pass's next `length` items of `items`, and returns how many there are.
THRONG_INLINE int take_row(State& chain, int length, int items) {
  const int taken = math::min(length, items - chain.first);
  chain.first = chain.first + taken < items ? chain.first + taken : 0;
  return taken;
}

}  // namespace particles
