// One Metropolis chain of particles in a periodic box. A step is one row of one pass.
#include "measures.hpp"
#include "moves.hpp"
#include "records.hpp"

using namespace particles;

/// Early on as well, since the huge energies of a poor start leave large rounding errors behind.
/// Pair counts are emptied at the same time: 100 sweeps of the most particles stay within 32 bits.
THRONG_INLINE bool refresh_is_due(const Instance& in, int sweep) {
  return sweep % 100 == 0 || (sweep < 64 && (sweep & (sweep - 1)) == 0) || sweep == all_sweeps(in);
}

/// Why this chain's own parameters do not fit its box. Fixed ones were refused before the run.
THRONG_INLINE bool fails_to_fit(Instance& in, const Box& box) {
  const double reach = box.half * edge_slack;
  if ((lennard_jones || yukawa) && in.p.cutoff > reach) in.fail(Failure::cutoff_too_long);
  if (hard_core && contact_reach > reach) in.fail(Failure::box_too_small);
  return in.failed_;
}

void start(Instance& in, State& chain) {
  const Box box = chain.box = Box::with_edge(cbrt(count / double(in.p.density)));
  if (fails_to_fit(in, box)) return;
  chain.potential = Potential::of(in.p, box);
  chain.step = math::min(box.half, real(0.1) / in.p.density);

  Workspace& space = workspace(in);
  in.team.each(places, [&](int i) {
    const double* fractions = in.tables.start + 3 * math::min(i, count - 1);
    const auto along = [&](int axis) { return real(fractions[axis] * 2 * box.half); };
    const Point at = box.shifted({}, {along(0), along(1), along(2)});
    particles_of(in)[i] = {{i < count ? at.x : parked, at.y, at.z}, 0};
  });
  for (int kind = 0; kind < pair_kinds; ++kind) {
    in.team.each(length::r, [&](int bin) {
      space.pair_counts[kind][bin] = in.shared.pair_counts[kind][bin] = 0;
    });
  }
  if (in.team.leads()) {
    in.shared.totals = {};
    in.shared.totals.energy_beyond = chain.potential.energy_beyond(in.p.density);
    in.shared.totals.pressure_beyond = chain.potential.pressure_beyond(in.p.density);
  }
}

/// Records what a finished pass found, and picks the next. Returns false at the end of the run.
THRONG_INLINE bool end_pass(Instance& in, State& chain) {
  const Pass ended = chain.pass;
  if (ended == Pass::moves) {
    ++chain.sweep;
    tune_step(in, chain);
  }
  const int left = all_sweeps(in) - chain.sweep;
  if (ended == Pass::moves || ended == Pass::refresh) {
    update_energy(in, chain);
    if (ended == Pass::moves && refresh_is_due(in, chain.sweep)) {
      empty_pair_counts(in);
      chain.pass = Pass::refresh;
      return true;
    }
    // A run with no production sweeps measures the state that it ends in.
    const bool counts = chain.sweep > settling_sweeps(in) || left == 0;
    record_sweep(in, chain, counts);
    in.progress = float(chain.sweep) * math::reciprocal(float(all_sweeps(in) + 1));
    if (counts && left % in.p.measure_every == 0) {
      chain.pass = Pass::pairs;
      return true;
    }
  } else if (ended == Pass::pairs) {
    record_pressure(in, chain);
    if ((lennard_jones || hard_spheres) && in.p.insertions > 0) {
      chain.pass = Pass::ghosts;
      return true;
    }
  }
  chain.pass = Pass::moves;
  return left > 0;
}

bool step(Instance& in, State& chain) {
  in.team.sync();
  if (celled && chain.first == 0 && chain.pass != Pass::pairs) {
    workspace(in).cells.sort(chain.box, particles_of(in));
  }
  if (chain.pass == Pass::moves) {
    move_row(in, chain);
  } else if (chain.pass == Pass::refresh) {
    refresh_row(in, chain);
  } else if (chain.pass == Pass::pairs) {
    measure_pair_row(in, chain);
  } else if constexpr (lennard_jones || hard_spheres) {
    insert_ghost_row(in, chain);
  }
  // Numbers are drawn by their place, so the generator is as new. Saying so frees its registers.
  in.random = in.random.fork(0);
  if (chain.first > 0) return true;
  in.team.sync();
  return end_pass(in, chain);
}

void finish(Instance& in, State& chain) {
  in.team.sync();
  empty_pair_counts(in);
  write_g(in, chain);
  write_covariance(in);
  write_scalars(in, chain);
}
