// Functions for inner loops: one instruction or a few on a GPU, and vectorised on a CPU. Each takes
// a float or a double and is good to a few units in the last place.
#pragma once

#include "throng/platform.hpp"

namespace throng::math {

template <class T>
THRONG_INLINE constexpr T min(T a, T b) {
  return b < a ? b : a;
}
template <class T>
THRONG_INLINE constexpr T max(T a, T b) {
  return a < b ? b : a;
}
template <class T>
THRONG_INLINE constexpr T square(T x) {
  return x * x;
}
template <class T>
THRONG_INLINE bool is_finite(T x) {
  return x - x == 0;  // NOLINT(misc-redundant-expression): not so for an infinity or a NaN
}
THRONG_INLINE double not_a_number() { return bit_cast<double>(~0ULL >> 1); }

inline constexpr double pi = 3.14159265358979323846;
inline constexpr double ln2 = 0.69314718055994530942;

template <class T>
struct OnCircle {
  T cos, sin;
};

#if defined(__CUDACC_RTC__)

using ::cos;
using ::erfc;
using ::exp;
using ::log;
using ::sin;

/// As `max`, but with a NaN it may give either argument. For floats it is twice as fast.
THRONG_INLINE float fast_max(float a, float b) { return fmaxf(a, b); }
THRONG_INLINE double fast_max(double a, double b) { return max(a, b); }

/// sin(pi x) and cos(pi x).
THRONG_INLINE float sin_pi(float x) { return sinpif(x); }
THRONG_INLINE double sin_pi(double x) { return sinpi(x); }
THRONG_INLINE float cos_pi(float x) { return cospif(x); }
THRONG_INLINE double cos_pi(double x) { return cospi(x); }

/// 1 / sqrt(x), for a positive, finite and normal x.
THRONG_INLINE float rsqrt(float x) {
  float y;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
}
THRONG_INLINE double rsqrt(double x) {
  double y;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
  // The estimate has about 20 bits, and a third-order step triples them.
  const double miss = fma(-x * y, y, 1.0);
  return fma(y * miss, fma(0.375, miss, 0.5), y);
}

/// The square root of an x that is 0 or normal. A float's is not rounded exactly.
THRONG_INLINE float fast_sqrt(float x) {
  float y;
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
}
THRONG_INLINE double fast_sqrt(double x) { return x > 0 ? x * rsqrt(x) : x; }

/// 1 / x, for a finite and normal x.
THRONG_INLINE float reciprocal(float x) {
  float y;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
}
THRONG_INLINE double reciprocal(double x) {
  double y;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
  const double miss = fma(-x, y, 1.0);
  return fma(y, fma(miss, miss, miss), y);
}

/// -log(x) for a uniform x. A float's is good to 2e-7 absolute near 0, and is never negative.
THRONG_INLINE float minus_log(float x) {
  float y;
  asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return fabsf(y) * float(ln2);
}
THRONG_INLINE double minus_log(double x) { return -log(x); }

/// The cosine and sine of 2π `turn`, for a turn from 0 to 1. A float's are good to 1e-6 absolute.
THRONG_INLINE OnCircle<float> on_circle(float turn) {
  // The hardware is accurate between -π and π.
  const float angle = (turn - 0.5F) * float(2 * pi);
  return {-__cosf(angle), -__sinf(angle)};
}
THRONG_INLINE OnCircle<double> on_circle(double turn) {
  OnCircle<double> point;
  sincospi(2 * turn, &point.sin, &point.cos);
  return point;
}

#else

#if defined(__x86_64__)
// glibc has vector forms of these, which its header offers only under -ffast-math.
#define THRONG_LIBM(symbol) __asm__(symbol) __attribute__((simd("notinbranch"), const, nothrow))
#else
#define THRONG_LIBM(symbol) __asm__(symbol) __attribute__((const, nothrow))
#endif
float exp(float x) THRONG_LIBM("expf");
double exp(double x) THRONG_LIBM("exp");
float log(float x) THRONG_LIBM("logf");
double log(double x) THRONG_LIBM("log");
float cos(float x) THRONG_LIBM("cosf");
double cos(double x) THRONG_LIBM("cos");
float sin(float x) THRONG_LIBM("sinf");
double sin(double x) THRONG_LIBM("sin");
#if __GLIBC_PREREQ(2, 35)
float erfc(float x) THRONG_LIBM("erfcf");
double erfc(double x) THRONG_LIBM("erfc");
#else
using ::erfc;
#endif
#undef THRONG_LIBM

/// sin(pi x) and cos(pi x). Here the error is that of rounding pi x.
template <class T>
THRONG_INLINE T sin_pi(T x) {
  return sin(T(pi) * x);
}
template <class T>
THRONG_INLINE T cos_pi(T x) {
  return cos(T(pi) * x);
}

template <class T>
THRONG_INLINE T fast_max(T a, T b) {
  return max(a, b);
}

template <class T>
THRONG_INLINE T rsqrt(T x) {
  return 1 / ::sqrt(x);
}
#if defined(__AVX512F__) && !defined(__SSE4A__)
/// On Intel's widest vectors, a root and a quotient of doubles take longer than these products.
/// Halving the exponent is good to 3.5%, and each step sums a series in what is left.
THRONG_INLINE double rsqrt(double x) {
  auto y = bit_cast<double>(0x5FE6EB50C7B537A9ULL - (bit_cast<u64>(x) >> 1));
  double miss = 1 - x * y * y;
  y += y * miss * (0.5 + miss * (0.375 + miss * 0.3125));
  miss = 1 - x * y * y;
  return y + y * miss * (0.5 + miss * 0.375);
}
#endif
template <class T>
THRONG_INLINE T fast_sqrt(T x) {
  return ::sqrt(x);
}
template <class T>
THRONG_INLINE T reciprocal(T x) {
  return 1 / x;
}
template <class T>
THRONG_INLINE T minus_log(T x) {
  return -log(x);
}
template <class T>
THRONG_INLINE OnCircle<T> on_circle(T turn) {
  return {::cos(T(2 * pi) * turn), ::sin(T(2 * pi) * turn)};
}

#endif

}  // namespace throng::math
