// In double precision, most of a Lennard-Jones move is done in floats. A lower bound on its energy
// turns down the moves that surely fail, and for the rest, floats pick out the partners in range.
// Doubles then decide, so the chain is the very one that they alone would give.
#pragma once

#include "chain.hpp"

namespace particles {

THRONG_INLINE Triple<float> rough(Point p) { return {float(p.x), float(p.y), float(p.z)}; }

/// All particles in floats, in the team's registers, turned round as `Partners` are.
class Screen {
 public:
  Positions<places, float> at;

  THRONG_INLINE Screen(const State& chain, const Particle* particles, int first)
      : half_(float(chain.box.half)),
        // Distances are off by under 6e-7 half, so this exceeds the relative error of r^-12 down to
        // r = 0.4. A closer pair has an energy that no allowance reaches.
        slack_(2.5e-5F * (1 + half_)),
        // Pairs at the cutoff attract, so to count a few too many keeps the bound.
        cutoff_squared_(float(chain.potential.cutoff_squared) * (1 + slack_)) {
    Team{}.each<places>([&](Slot slot) {
      at.set(slot, rough(particles[index_of(offset_of(slot), first)].at));
      engine::pin(at.x[slot]);
      engine::pin(at.y[slot]);
      engine::pin(at.z[slot]);
    });
  }

  /// Whether the move of a parked particle, which has this energy now, surely fails.
  THRONG_INLINE bool rejects(const RoughMove& move, real energy) {
    const float repulsion = 1 - slack_, attraction = 1 + slack_;
    const float least = Team{}.sum<places>([&](Slot slot) {
      const float r2 = r2_[slot] = distance_squared(at[slot], move.to, half_);
      const float inverse = math::reciprocal(r2);
      const float s = r2 < cutoff_squared_ ? inverse * inverse * inverse : 0;
      return s * fma(s, repulsion, -attraction);
    });
    return least - float(energy) > move.allowance * 1.001F;
  }

  /// After `rejects`: lists the particles that either end of the move may reach, and counts them.
  THRONG_INLINE int list_near(Triple<float> from, Triple<float> to, unsigned short* list) {
    const Team team;
    // A short move reaches little more than its new position does.
    const float cutoff = math::fast_sqrt(cutoff_squared_);
    const float length = math::fast_sqrt(math::square(from.x - to.x) + math::square(from.y - to.y) +
                                         math::square(from.z - to.z));
    const bool is_short = length < 0.08F * cutoff;
    const float reach_squared = is_short ? math::square(cutoff + length) : cutoff_squared_;
    if (!is_short) {
      team.sync();  // Keeps this a branch, which the compiler would turn into selections.
      team.each<places>([&](Slot slot) {
        r2_[slot] = math::min(r2_[slot], distance_squared(at[slot], from, half_));
      });
    }
    const auto [before, all] = team.running_total(
        team.lane_sum<places>([&](Slot slot) { return r2_[slot] < reach_squared ? 1 : 0; }));
    unsigned short* next = list + before;
    team.each_adding<places>([&](Slot slot) {
      // Put the other way round, or a GPU would save each outcome from above, at twice the cost.
      const bool near = !(r2_[slot] >= reach_squared);
      // A lone thread may write where the next will, which saves it a branch.
      if (near || Team::lanes == 1) *next = static_cast<unsigned short>(offset_of(slot));
      next += near ? 1 : 0;
    });
    team.sync();
    return all;
  }

 private:
  float half_, slack_, cutoff_squared_;
  Spread<float, places> r2_;
};

/// Moves a particle in the energies of the listed ones, and gives the rise in its own.
THRONG_INLINE real shift_energies(const Instance& in, const State& chain, int first, int listed,
                                  Point from, Point to) {
  Particle* particles = particles_of(in);
  const unsigned short* near = store_of(in).near;
  // A liquid has about 100 within a cutoff of 3.
  constexpr int at_once =
      padded(Team::lanes > 1 ? math::min(4 * Team::lanes, 128) : 16, Team::lanes);
  const Team team;
  const auto term = [&](Point at, Point antipode) {
    const real r2 = distance_squared(at, antipode, chain.box.half);
    const real energy = chain.potential.energy(r2);
    return chain.potential.reaches(r2) ? energy : 0;
  };
  real rise = 0;
  for (int done = 0; done < listed; done += at_once) {
    const auto is_listed = [&](Slot slot) { return done + offset_of(slot) < listed; };
    Spread<int, at_once> index;
    Positions<at_once> at;
    Spread<real, at_once> energy;
    team.each<at_once>([&](Slot slot) {
      index[slot] = index_of(near[math::min(done + offset_of(slot), listed - 1)], first);
      const Particle particle = particles[index[slot]];
      at.set(slot, particle.at);
      energy[slot] = particle.energy;
    });
    rise += team.lane_sum<at_once>([&](Slot slot) {
      const real change = term(at[slot], to) - term(at[slot], from);
      energy[slot] += change;
      return is_listed(slot) ? change : 0;
    });
    team.each_adding<at_once>([&](Slot slot) {
      if (is_listed(slot)) particles[index[slot]].energy = energy[slot];
    });
  }
  return team.total(rise);
}

/// Tries to move the row's member m. The particles themselves stay in memory.
THRONG_INLINE bool try_screened_move(Instance& in, const State& chain, Screen& screen, int first,
                                     int m) {
  Particle& moving = particles_of(in)[first + m];
  if (screen.rejects(in.shared.rough_moves[m], moving.energy)) return false;

  // A move that has come this far nearly always succeeds, so it is made, and else taken back.
  const Move& move = in.shared.moves[m];
  const int listed =
      screen.list_near(rough(move.from), in.shared.rough_moves[m].to, store_of(in).near);
  const real rise = shift_energies(in, chain, first, listed, move.from, move.to);
  const bool accepted = rise < move.allowance;
  if (!accepted) shift_energies(in, chain, first, listed, move.to, move.from);
  if (accepted && holds(m)) moving = {move.end, moving.energy + rise};
  in.team.sync();
  return accepted;
}

}  // namespace particles
