// Metropolis moves, with the particles taken in turn.
#pragma once

#include "cell_moves.hpp"
#include "screen.hpp"

namespace particles {

/// Melting runs at this temperature or above.
inline constexpr real melting_temperature = 4;

/// A particle moves only in its own turn, so a row's moves can all be drawn first.
THRONG_INLINE void draw_moves(Instance& in, const State& chain, int first, int length) {
  const Box& box = chain.box;
  const real temperature = chain.sweep < in.tables.melting_sweeps
                               ? math::max(in.p.temperature, melting_temperature)
                               : in.p.temperature;
  in.team.each(length, [&](int m) {
    const Words words = in.random.words_at(u64(chain.sweep) * count + first + m);
    const Point from = particles_of(in)[first + m].at;
    const Point to =
        box.shifted(from, {chain.step * symmetric(words.x), chain.step * symmetric(words.y),
                           chain.step * symmetric(words.z)});
    const real allowance = -temperature * math::log(real(to_uniform(words.w)));
    in.shared.moves[m] = {box.antipode(to), allowance / chain.potential.strength,
                          box.antipode(from), to};
    if constexpr (screened) {
      const Move& move = in.shared.moves[m];
      in.shared.rough_moves[m] = {rough(move.to), float(move.allowance)};
    }
  });
  in.team.sync();
}

/// Tries to move the row's member m, which is parked, and keeps every energy up to date.
THRONG_INLINE bool try_move(Instance& in, const State& chain, Partners& partners, const Move& move,
                            int m) {
  const Box& box = chain.box;
  const Point to = move.to;
  Probe probe;
  if (probe.overlaps(box, partners, to)) return false;
  if constexpr (hard_spheres) return true;

  const real own = partners.own_energy(m);
  real rise = in.team.total(probe.lane_energy(box, chain.potential, partners, to, m) - own);
  const real pair_rise = rise;
  StructureChange change;
  if constexpr (ewald) {
    rise += in.team.total(change.lane_energy(in.tables, box, workspace(in).structure,
                                             box.antipode(move.from), move.end, sign_of(m, 0)));
  }
  // Written so that NaN rejects.
  if (!(rise < move.allowance)) return false;

  if constexpr (ewald) change.apply(workspace(in).structure);
  const Point from = move.from;
  const Potential potential = chain.potential;
  in.team.each<places>([&](Slot slot) {
    const real r2 = distance_squared(partners.at[slot], from, box.half);
    const real with_both = partners.energy[slot] + probe.pairs[slot];
    const real with_new = with_both - sign_of(m, offset_of(slot)) * potential.energy(r2);
    partners.energy[slot] = potential.reaches(r2) ? with_new : with_both;
  });
  if (holds(m)) partners.energy[slot_of(m)] += pair_rise;
  return true;
}

THRONG_INLINE void move_row(Instance& in, State& chain) {
  const int first = chain.first;
  const int length = take_row(chain, celled ? cell_row_length : row_length, count);
  Particle* particles = particles_of(in);
  draw_moves(in, chain, first, length);
  const Move* move = in.shared.moves;
  if constexpr (celled) {
    move_row_in_cells(in, chain, first, length);
  } else if constexpr (screened) {
    Screen screen(chain, particles, first);
    for (int m = 0; m < length; ++m, ++move) {
      const float kept = screen.at.park(m);
      const bool accepted = try_screened_move(in, chain, screen, first, m);
      screen.at.unpark(m, kept);
      chain.accepted += accepted ? 1 : 0;
      if (accepted && holds(m)) screen.at.set(slot_of(m), rough(move->end));
    }
  } else {
    Partners partners(particles, first);
    for (int m = 0; m < length; ++m, ++move) {
      const real kept = partners.at.park(m);
      const bool accepted = try_move(in, chain, partners, *move, m);
      partners.at.unpark(m, kept);
      chain.accepted += accepted ? 1 : 0;
      if (accepted && holds(m)) partners.at.set(slot_of(m), move->end);
    }
    in.team.each(length, [&](int m) { particles[first + m].at = partners.at[slot_of(m)]; });
    if constexpr (!hard_spheres) partners.store_energies(particles, first);
  }
}

/// Works out a row's energies afresh, which sheds the rounding that updates have gathered.
THRONG_INLINE void refresh_row(Instance& in, State& chain) {
  const int first = chain.first;
  const int length = take_row(chain, row_length, count);
  const Box& box = chain.box;
  Workspace& space = workspace(in);
  if constexpr (celled) {
    return each_by_crew(length, [&](int m) {
      Particle& particle = particles_of(in)[first + m];
      const real energy = energy_at(in, chain, particle.at);
      if (!math::is_finite(energy)) in.fail(Failure::overlap);
      if (Crew{}.leads()) particle.energy = sign_of(m, 0) * energy;
    });
  }
  if (ewald && first == 0) space.structure.clear();
  Partners partners(particles_of(in), first);
  for (int m = 0; m < length; ++m) {
    const Point at = particles_of(in)[first + m].at;
    const real kept = partners.at.park(m);
    Probe probe;
    if (probe.overlaps(box, partners, box.antipode(at))) in.fail(Failure::overlap);
    const real energy =
        in.team.total(probe.lane_energy(box, chain.potential, partners, box.antipode(at), m));
    partners.at.unpark(m, kept);
    if (holds(m)) particles_of(in)[first + m].energy = energy;
    if constexpr (ewald) space.structure.add(in.tables, box, at, sign_of(m, 0));
  }
}

/// Steers each chain's step towards an acceptance of 0.4, until production.
THRONG_INLINE void tune_step(const Instance& in, State& chain) {
  constexpr int sweeps_between = 10;
  if (chain.sweep > settling_sweeps(in)) {
    if (in.team.leads()) in.shared.totals.accepted += chain.accepted;
  } else if (chain.sweep % sweeps_between == 0) {
    const real factor = sqrt(real(chain.accepted) / real(0.4 * sweeps_between * count));
    chain.step *= math::min(math::max(factor, real(0.5)), real(1.5));
    chain.step = math::min(chain.step, chain.box.half);
  } else if (chain.sweep < settling_sweeps(in)) {
    return;
  }
  chain.accepted = 0;
}

}  // namespace particles
