// The observables that take a pass over all pairs.
#pragma once

#include "cell_moves.hpp"

namespace particles {

/// Each particle pairs with the half of the others that follow it round a ring. A short row keeps
/// the window that holds them all close to that half.
inline constexpr int pair_row_length = Team::lanes > 1 ? Team::lanes : math::min(count, 16);
inline constexpr int window = padded(math::min(pair_row_length, count) + count / 2, Team::lanes);

/// What a pair at distance r adds to the compressibility factor times N, by way of the contact
/// value: the least-squares parabola through ten bins of width 0.01, taken at r = 1.
THRONG_INLINE real contact_share(real r) {
  const real t = math::max(real(floor((r - 1) * 100)), real(0)) - real(4.5);
  const real weight =
      real(0.1 - 16.75 * 8.25 / 528) + t * (real(-5 / 82.5) + t * real(16.75 / 528));
  const real centre = real(1.05) + t * real(0.01);
  const real cubes = real(0.03) * centre * centre + real(0.25e-6);
  return t < 5 ? weight * math::reciprocal(cubes) : 0;
}

/// Adds a row's pairs to the virial, the contact value and g(r).
THRONG_INLINE void measure_pair_row(Instance& in, State& chain) {
  const int first = chain.first;
  const int length = take_row(chain, pair_row_length, count);
  const Box box = chain.box;
  const Potential potential = chain.potential;
  const Particle* particles = particles_of(in);
  const real bins_per_length = 1 / in.p.g_bin;

  Positions<window> others;
  Spread<int, window> index;
  Spread<real, window> virial, contact;
  in.team.each<window>([&](Slot slot) {
    index[slot] = int(u32(first + offset_of(slot)) % count);
    others.set(slot, particles[index[slot]].at);
    virial[slot] = contact[slot] = 0;
  });
  in.team.each(length,
               [&](int m) { in.shared.moves[m].from = box.antipode(particles[first + m].at); });
  in.team.sync();

  for (int m = 0; m < length; ++m) {
    const Point antipode = in.shared.moves[m].from;
    // In a ring of even length, the opposite particle belongs to the one in the first half.
    const u32 followers = (count - 1) / 2 + (count % 2 == 0 && first + m < count / 2 ? 1 : 0);
    Spread<int, window> cell;
    in.team.each<window>([&](Slot slot) {
      const int offset = offset_of(slot);
      const bool surely = slot.local * Team::lanes >= pair_row_length &&
                          (slot.local + 1) * Team::lanes <= (count + 1) / 2;
      const bool follows = (Team::lanes > 1 && surely) || u32(offset - m - 1) < followers;
      const real apart = distance_squared(others[slot], antipode, box.half);
      const real r2 = follows ? apart : parked * parked;
      const real inverse = math::rsqrt(r2);
      const real r = r2 * inverse;
      const real sign = sign_of(first + m, index[slot]);
      if constexpr (lennard_jones || yukawa) {
        const real with_pair = virial[slot] + sign * potential.virial(r2, inverse);
        virial[slot] = potential.reaches(r2) ? with_pair : virial[slot];
      }
      if constexpr (hard_core) contact[slot] += contact_share(r);
      const int bin = math::min(int(r * bins_per_length), length::r + offset % spare_bins);
      cell[slot] = bin + (sign < 0 ? length::r + spare_bins : 0);
    });
    in.team.each_adding<window>(
        [&](Slot slot) { team_add((&in.shared.pair_counts[0][0])[cell[slot]], 1U); });
  }

  const real virial_sum = in.team.sum<window>([&](Slot slot) { return virial[slot]; });
  const real contact_sum = in.team.sum<window>([&](Slot slot) { return contact[slot]; });
  if (in.team.leads()) {
    in.shared.totals.virial += virial_sum;
    in.shared.totals.contact += contact_sum;
  }
}

THRONG_INLINE void empty_pair_counts(Instance& in) {
  for (int kind = 0; kind < pair_kinds; ++kind) {
    in.team.each(length::r, [&](int bin) {
      workspace(in).pair_counts[kind][bin] += in.shared.pair_counts[kind][bin];
      in.shared.pair_counts[kind][bin] = 0;
    });
  }
}

/// A bin that reaches past half of this chain's box is NaN, and so is left out of the mean.
THRONG_INLINE void write_g(Instance& in, const State& chain) {
  const double width = in.p.g_bin;
  const double pairs = 0.5 * count * in.p.density * in.shared.totals.measurements;
  in.team.each(length::r, [&](int bin) {
    const double shell = 4 * math::pi / 3 * width * width * width * (3.0 * bin * (bin + 1) + 1);
    const bool inside = (bin + 1) * width <= chain.box.half * edge_slack;
    const double ideal = inside ? pairs * shell : math::not_a_number();
    double all = 0;
    for (int kind = 0; kind < pair_kinds; ++kind) {
      const double g = double(workspace(in).pair_counts[kind][bin]) / ideal;
      if constexpr (alternating) in.out.g_by_pair[kind][bin] = real(2 * g);
      all += g;
    }
    in.out.g[bin] = real(all);
  });
}

/// A ghost that does not fit gets an infinity or a NaN.
THRONG_INLINE void find_ghost_energies(Instance& in, const State& chain, int length) {
  const Box& box = chain.box;
  if constexpr (celled) {
    each_by_crew(length, [&](int m) {
      const real energy = energy_at(in, chain, box.antipode(in.shared.moves[m].to));
      if (Crew{}.leads()) in.shared.energies[m] = energy;
    });
  } else {
    const Partners partners(particles_of(in), 0);
    for (int m = 0; m < length; ++m) {
      const Point antipode = in.shared.moves[m].to;
      Probe probe;
      real energy = probe.overlaps(box, partners, antipode) ? real(INFINITY) : 0;
      if constexpr (lennard_jones) {
        energy = in.team.total(probe.lane_energy(box, chain.potential, partners, antipode, m));
      }
      if (holds(m)) in.shared.energies[m] = energy;
    }
  }
}

/// Widom's method: puts a row of ghosts at uniform points, and adds up their Boltzmann weights.
THRONG_INLINE void insert_ghost_row(Instance& in, State& chain) {
  const int first = chain.first;
  const int length = take_row(chain, row_length, in.p.insertions);
  const Box& box = chain.box;
  const Random random = in.random.fork(1);
  in.team.each(length, [&](int m) {
    const Words words = random.words_at(u64(chain.sweep) * in.p.insertions + first + m);
    const auto anywhere = [&](u32 word) { return box.half * symmetric(word); };
    in.shared.moves[m].to = {anywhere(words.x), anywhere(words.y), anywhere(words.z)};
  });
  in.team.sync();

  find_ghost_energies(in, chain, length);
  in.team.sync();

  const double tail = in.shared.totals.energy_beyond * (2 * count + 1) / count;
  const double beta = 1.0 / in.p.temperature;
  const auto weight = [&](int m) {
    const double exponent =
        -beta * (double(chain.potential.strength * in.shared.energies[m]) + tail);
    const double bounded = math::max(math::min(exponent, largest_log_weight), -largest_log_weight);
    const double boltzmann = math::exp(bounded);
    return exponent > -largest_log_weight ? boltzmann : 0;
  };
  const double weights = in.team.sum(length, weight);
  const double squares = in.team.sum(length, [&](int m) { return math::square(weight(m)); });
  if (in.team.leads()) {
    in.shared.totals.weight_sum += weights;
    in.shared.totals.weight_squares += squares;
  }
}

}  // namespace particles
