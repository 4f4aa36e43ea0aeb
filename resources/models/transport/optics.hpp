// Directions: scattering, and refraction at a face.
#pragma once

#include "throng/model.hpp"

namespace transport {
using namespace throng;

inline constexpr real tiny = real(1e-30);
inline constexpr real huge = real(1e30);
/// 2^32 over the golden ratio.
inline constexpr u32 golden = 0x9E3779B9;

/// Indexed by selection, since an array would leave the registers.
template <class T>
struct Triple {
  T x, y, z;

  THRONG_INLINE T operator[](int axis) const {
    const T first = x, second = y, third = z;
    return axis == 0 ? first : axis == 1 ? second : third;
  }
  THRONG_INLINE void set(int axis, T value) {
    x = axis == 0 ? value : x;
    y = axis == 1 ? value : y;
    z = axis == 2 ? value : z;
  }
};
using Vector = Triple<real>;

THRONG_INLINE Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
THRONG_INLINE Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
THRONG_INLINE Vector operator*(Vector a, Vector b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
THRONG_INLINE Vector operator*(Vector a, real k) { return {a.x * k, a.y * k, a.z * k}; }
THRONG_INLINE real dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
THRONG_INLINE Vector vector_at(const real* cells) { return {cells[0], cells[1], cells[2]}; }

template <class T>
THRONG_INLINE T clamped(T value, T low, T high) {
  return math::min(math::max(value, low), high);
}

/// From -1 to 1, as evenly as the word is spread.
THRONG_INLINE real signed_fraction(u32 word) { return real(int(word)) * real(0x1p-31); }

/// The optical depth of a free flight. A double takes its leading bits from the same word as a
/// float.
THRONG_INLINE real free_depth(Words draw) {
  return math::minus_log(sizeof(real) == sizeof(float)
                             ? real(draw.x) * real(0x1p-32) + real(0x1p-33)
                             : real(to_uniform(draw.x, draw.y)));
}

THRONG_INLINE Vector isotropic(u32 polar, u32 turn) {
  const real z = signed_fraction(polar);
  const real sine = math::fast_sqrt(1 - z * z);
  const auto around = math::on_circle(real(turn) * real(0x1p-32));
  return {sine * around.cos, sine * around.sin, z};
}

/// The unit vector at right angles to `u`, a fraction `turn` of the way around it. The frame is
/// that of Duff and others (2017), which has no pole.
THRONG_INLINE Vector across(Vector u, real turn) {
  const auto around = math::on_circle(turn);
  const real sign = u.z < 0 ? -1 : 1;
  const real a = -math::reciprocal(sign + u.z);
  const real b = u.x * u.y * a;
  const Vector first{1 + sign * u.x * u.x * a, sign * b, -sign * u.x};
  const Vector second{b, sign + u.y * u.y * a, -u.y};
  return first * around.cos + second * around.sin;
}

/// Henyey and Greenstein's law is the unit sphere's Poisson kernel at the point g u. So, by
/// Malmheden's theorem, it is drawn by taking a random chord through that point, and then either
/// end with a chance in proportion to the distance to the other. This needs no frame around u, and
/// an error in the length of u shrinks by g².
THRONG_INLINE Vector scattered(Vector u, real g, Words draw) {
  const Vector inside = u * g;
  const Vector chord = isotropic(draw.z, draw.w);
  const real past_middle = dot(inside, chord);
  const real half = math::fast_sqrt(past_middle * past_middle + (1 - g * g));
  // A word and its multiple by the golden ratio fill the square evenly.
  const bool forwards = signed_fraction(draw.w * golden) * half < past_middle;
  return inside + chord * ((forwards ? half : -half) - past_middle);
}

struct Refraction {
  /// For unpolarised light.
  real reflectance;
  Vector heading;
};

/// At a face across `axis`, from index `from` into index `to`.
THRONG_INLINE Refraction refraction(Vector u, int axis, real from, real to) {
  const real ratio = from * math::reciprocal(to);
  const real incident = fabs(u[axis]);
  const real squared = 1 - ratio * ratio * (1 - incident * incident);
  if (squared <= tiny) return {1, u};
  const real passing = math::fast_sqrt(squared);
  const real s = (ratio * incident - passing) * math::reciprocal(ratio * incident + passing);
  const real p = (ratio * passing - incident) * math::reciprocal(ratio * passing + incident);
  Vector bent = u * ratio;
  bent.set(axis, u[axis] > 0 ? passing : -passing);
  return {real(0.5) * (s * s + p * p), bent};
}

}  // namespace transport
