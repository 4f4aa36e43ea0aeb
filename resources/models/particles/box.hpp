// The periodic box, and how a team holds the particles in it.
//
// Coordinates are whole multiples of a power of two. So every difference, step and wrap is exact: a
// move can be undone to the bit, and two particles see the same distance from either end.
#pragma once

#include "layout.hpp"
#include "throng/model.hpp"

namespace particles {

using namespace throng;

inline constexpr int count = Parameters::count;
/// The particles and the padding after them, which is parked out of every range.
inline constexpr int places = padded(count, Team::lanes);
inline constexpr real parked = 1e5;
/// In a small box, most pairs are in range, and a screen in floats would pass them all.
inline constexpr bool may_screen = Parameters::potential == choice::potential::lennard_jones &&
                                   sizeof(real) > sizeof(float) && count >= least_screened;
/// Whether moves go through cells.hpp, or else through screen.hpp. Where doubles are fast, the
/// screen must spare each lane enough of them to pay for its own steps.
inline constexpr bool celled = constant::columns > 0 && (engine::fast_doubles || !may_screen);
inline constexpr bool screened =
    may_screen && !celled && (!engine::fast_doubles || places / Team::lanes > 8);

/// A pass over all particles goes a row at a time. A team has one in each lane, and a lone thread
/// takes many, since each row starts by loading all partners.
inline constexpr int row_length = Team::lanes > 1 ? Team::lanes : math::min(count, 512);

template <class T>
struct Triple {
  T x, y, z;
};
using Point = Triple<real>;

/// To the nearest image of the point with this antipode. On each axis, what is d from the antipode
/// is |d - half| from the point: two additions, with no rounding to a whole edge.
template <class T>
THRONG_INLINE T distance_squared(Triple<T> from, Triple<T> antipode, T half) {
  const T x = fabs(from.x - antipode.x) - half;
  const T y = fabs(from.y - antipode.y) - half;
  const T z = fabs(from.z - antipode.z) - half;
  return fma(x, x, fma(y, y, z * z));
}

struct alignas(4 * sizeof(real)) Particle {
  Point at;
  /// The sum of its pair terms, kept up to date, so that a rejected move needs only its new pairs.
  real energy;
};

struct Box {
  /// Half the edge.
  real half;
  /// The spacing of coordinates.
  real grain;

  [[nodiscard]] static THRONG_INLINE Box with_edge(double edge) {
    constexpr int digits = sizeof(real) == sizeof(float) ? 23 : 50;
    const double grain = ldexp(1.0, ilogb(edge) - digits);
    return {real(rint(edge / 2 / grain) * grain), real(grain)};
  }
  [[nodiscard]] THRONG_INLINE real snap(real x) const {
    return rint(x * math::reciprocal(grain)) * grain;
  }
  /// For an x within one edge of the centre.
  [[nodiscard]] THRONG_INLINE real wrap(real x) const {
    return x >= half ? x - 2 * half : x < -half ? x + 2 * half : x;
  }
  [[nodiscard]] THRONG_INLINE Point shifted(Point from, Point by) const {
    return {wrap(from.x + snap(by.x)), wrap(from.y + snap(by.y)), wrap(from.z + snap(by.z))};
  }
  /// The point half an edge away on each axis. A point is its antipode's antipode.
  [[nodiscard]] THRONG_INLINE Point antipode(Point p) const {
    const auto across = [&](real x) { return x < 0 ? x + half : x - half; };
    return {across(p.x), across(p.y), across(p.z)};
  }
};

/// Spread arrays are dealt out across the lanes, so that a row lies in each lane's first place.
THRONG_INLINE int offset_of(Slot slot) { return slot.local * Team::lanes + Team{}.lane(); }

/// The particle at an offset, when all are turned round so that `first` comes first.
THRONG_INLINE int index_of(int offset, int first) { return int(u32(first + offset) % places); }

/// The place of a row's member m, in the lane that holds it.
THRONG_INLINE Slot slot_of(int m) { return {row_length > Team::lanes ? m / Team::lanes : 0, 0}; }
THRONG_INLINE bool holds(int m) {
  return (row_length > Team::lanes ? m % Team::lanes : m) == Team{}.lane();
}

/// `Size` positions in the team's registers.
template <int Size, class T = real>
struct Positions {
  Spread<T, Size> x, y, z;

  THRONG_INLINE Triple<T> operator[](Slot slot) const { return {x[slot], y[slot], z[slot]}; }
  THRONG_INLINE void set(Slot slot, Triple<T> p) {
    x[slot] = p.x;
    y[slot] = p.y;
    z[slot] = p.z;
  }
  /// Puts member m out of every range, so that it does not meet itself. `unpark` needs the result.
  [[nodiscard]] THRONG_INLINE T park(int m) {
    const T kept = x[slot_of(m)];
    x[slot_of(m)] = holds(m) ? T(parked) : kept;
    return kept;
  }
  THRONG_INLINE void unpark(int m, T kept) { x[slot_of(m)] = kept; }
};

/// All particles in the team's registers, turned round so that a row comes first. The place of a
/// row's member is then known at compile time, which is what lets a GPU keep them there.
struct Partners {
  Positions<places> at;
  Spread<real, places> energy;

  THRONG_INLINE Partners(const Particle* particles, int first) {
    Team{}.each<places>([&](Slot slot) {
      const Particle particle = particles[index_of(offset_of(slot), first)];
      at.set(slot, particle.at);
      energy[slot] = particle.energy;
    });
  }
  THRONG_INLINE void store_energies(Particle* particles, int first) const {
    Team{}.each<places>(
        [&](Slot slot) { particles[index_of(offset_of(slot), first)].energy = energy[slot]; });
  }

  /// Member m's energy in the lane that holds it, and 0 in the others.
  [[nodiscard]] THRONG_INLINE real own_energy(int m) const {
    return holds(m) ? energy[slot_of(m)] : 0;
  }
};

}  // namespace particles
