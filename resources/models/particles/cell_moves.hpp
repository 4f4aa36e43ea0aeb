// Moves and energies by way of cells. The chain is the same one that all pairs would give.
#pragma once

#include "chain.hpp"

namespace particles {

/// With its sign and its cutoff. An overlap of hard cores is infinite.
THRONG_INLINE real pair_term(const Potential& potential, real r2, real sign) {
  const real energy = sign * potential.energy(r2);
  const real core = hard_core && overlap(r2) ? real(INFINITY) : 0;
  return (potential.reaches(r2) ? energy : 0) + core;
}

THRONG_INLINE real range_of(const Potential& potential) {
  return hard_spheres ? 1 : math::fast_sqrt(potential.cutoff_squared);
}

/// Of a positive charge at a point, among freshly sorted cells. The crew gets it. A particle that
/// is at the very point is taken for the charge itself.
THRONG_INLINE real energy_at(const Instance& in, const State& chain, Point at) {
  const Box box = chain.box;
  const Potential potential = chain.potential;
  const Point antipode = box.antipode(at);
  const auto term = [&](Point other, real sign) {
    const real r2 = distance_squared(other, antipode, box.half);
    return pair_term(potential, r2 > 0 ? r2 : parked * parked, sign);
  };
  return Crew{}.total(workspace(in).cells.lane_sum(box, at, range_of(potential), term));
}

/// What a move adds to its particle's pair with another.
THRONG_INLINE real pair_rise(const Box& box, const Potential& potential, const Move& move,
                             Point other, real sign) {
  const auto term = [&](Point antipode) {
    return pair_term(potential, distance_squared(other, antipode, box.half), sign);
  };
  return hard_spheres ? term(move.to) : term(move.to) - term(move.from);
}

/// The moves are drawn. Each one's rise against the particles that have not moved by its turn is
/// summed side by side with the others. Only the pairs with earlier moves of the row need an order.
THRONG_INLINE void move_row_in_cells(Instance& in, State& chain, int first, int length) {
  const Box box = chain.box;
  const Potential potential = chain.potential;
  Particle* row = particles_of(in) + first;
  Cells& cells = workspace(in).cells;
  const Move* moves = in.shared.moves;
  in.team.each(length, [&](int m) { cells.set(first + m, {parked, 0, 0}); });
  in.team.sync();

  // This particle goes a step at most, and so has any other since the sorting.
  const real reach = range_of(potential) + 2 * chain.step;
  each_by_crew(length, [&](int m) {
    const Move move = moves[m];
    const real outside = cells.lane_sum(box, row[m].at, reach, [&](Point other, real sign) {
      return pair_rise(box, potential, move, other, sign * sign_of(m, 0));
    });
    const real later = Crew{}.lane_sum(length - m - 1, [&](int k) {
      return pair_rise(box, potential, move, box.antipode(moves[m + 1 + k].from),
                       sign_of(0, k + 1));
    });
    const real rise = Crew{}.total(outside + later);
    if (Crew{}.leads()) in.shared.energies[m] = rise;
  });
  in.team.sync();

  using Row = Subteam<math::min(Team::lanes, cell_row_length)>;
  if (in.team.lane() < Row::lanes) {
    const Row lanes;
    BasicSpread<real, cell_row_length, Row::lanes> rise;
    const auto move_at = [&](Slot slot) -> const Move& {
      return moves[math::min(slot.index, length - 1)];
    };
    lanes.each<cell_row_length>(
        [&](Slot slot) { rise[slot] = in.shared.energies[math::min(slot.index, length - 1)]; });
    for (int m = 0; m < length; ++m) {
      // Written so that NaN rejects.
      const bool accepted = lanes.at(rise, m) < moves[m].allowance;
      const Point settled = accepted ? moves[m].end : box.antipode(moves[m].from);
      lanes.each<cell_row_length>([&](Slot slot) {
        const real more = pair_rise(box, potential, move_at(slot), settled, sign_of(m, slot.index));
        rise[slot] += slot.index > m ? more : 0;
      });
    }
    lanes.each<cell_row_length>([&](Slot slot) {
      if (slot.index < length) in.shared.energies[slot.index] = rise[slot];
    });
  }
  in.team.sync();

  chain.accepted += in.team.sum(length, [&](int m) {
    const real rise = in.shared.energies[m];
    const bool accepted = rise < moves[m].allowance;
    // It keeps its partners' share of the rise too, since only the sum of the energies is read.
    if (accepted) row[m] = {moves[m].end, row[m].energy + 2 * rise};
    cells.set(first + m, row[m].at);
    return accepted ? 1 : 0;
  });
}

}  // namespace particles
