// The part of Ewald's sum that runs over wave vectors.
#pragma once

#include "potentials.hpp"

namespace particles {

inline constexpr int waves = ewald ? padded(wave_count, Team::lanes) : 1;

/// The structure factor S(k), the sum of charge times exp(i k.r). A lane touches only its own k.
struct StructureFactor {
  real re[waves];
  real im[waves];

  THRONG_INLINE void clear() {
    Team{}.each<waves>([&](Slot slot) { re[offset_of(slot)] = im[offset_of(slot)] = 0; });
  }
  THRONG_INLINE void add(const Tables& tables, const Box& box, Point at, real charge) {
    const Point scaled{at.x / box.half, at.y / box.half, at.z / box.half};
    Team{}.each<waves>([&](Slot slot) {
      const int k = offset_of(slot);
      const real angle = half_turns(tables, k, scaled);
      re[k] += charge * math::cos_pi(angle);
      im[k] += charge * math::sin_pi(angle);
    });
  }
  /// In units of the strength.
  [[nodiscard]] THRONG_INLINE double energy(const Tables& tables, const Box& box) const {
    const double sum = Team{}.sum<waves>([&](Slot slot) {
      const int k = offset_of(slot);
      return double(tables.wave_weight[k] * (re[k] * re[k] + im[k] * im[k]));
    });
    return sum / box.half;
  }

  /// k.r / pi, for a position in units of half the edge.
  static THRONG_INLINE real half_turns(const Tables& tables, int k, Point scaled) {
    return tables.wave_x[k] * scaled.x + tables.wave_y[k] * scaled.y + tables.wave_z[k] * scaled.z;
  }
};

/// What one move does to the structure factor.
struct StructureChange {
  Spread<real, waves> re, im;

  /// Works the change out, and gives this lane's part of the change in energy. The tables are a
  /// copy, since GCC 13 would otherwise read their addresses on every turn, and not vectorise.
  THRONG_INLINE real lane_energy(Tables tables, const Box& box, const StructureFactor& s,
                                 Point from, Point to, real charge) {
    const real scale = math::reciprocal(2 * box.half);
    const Point middle{(to.x + from.x) * scale, (to.y + from.y) * scale, (to.z + from.z) * scale};
    const Point reach{(to.x - from.x) * scale, (to.y - from.y) * scale, (to.z - from.z) * scale};
    const real sum = Team{}.lane_sum<waves>([&](Slot slot) {
      // exp(i(a + b)) - exp(i(a - b)) = 2i sin(b) exp(ia), which loses no digits in a short move.
      const int k = offset_of(slot);
      const real angle = StructureFactor::half_turns(tables, k, middle);
      const real size = 2 * charge * math::sin_pi(StructureFactor::half_turns(tables, k, reach));
      re[slot] = -size * math::sin_pi(angle);
      im[slot] = size * math::cos_pi(angle);
      return tables.wave_weight[k] * (2 * (s.re[k] * re[slot] + s.im[k] * im[slot]) + size * size);
    });
    return sum * 2 * scale;
  }
  THRONG_INLINE void apply(StructureFactor& s) const {
    Team{}.each<waves>([&](Slot slot) {
      s.re[offset_of(slot)] += re[slot];
      s.im[offset_of(slot)] += im[slot];
    });
  }
};

}  // namespace particles
