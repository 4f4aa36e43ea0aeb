// <cmath> and <numbers>.
#pragma once

#include "throng/std/basics.hpp"

#define M_E 2.71828182845904523536
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI (1 / M_PI)
#define M_2_PI (2 / M_PI)
#define M_2_SQRTPI 1.12837916709551257390
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 (M_SQRT2 / 2)

// NVRTC has the float and double form of each function already.
#if defined(__CUDACC_RTC__)
#define THRONG_FORMS(name, Result, signature, ...) \
  namespace std {                                  \
  using ::name, ::name##f;                         \
  }
#else
#define THRONG_FORMS(name, Result, signature, ...)                                   \
  extern "C" Result(double) name signature(double) noexcept;                         \
  extern "C" Result(float) name##f signature(float) noexcept;                        \
  THRONG_INLINE Result(float) name signature(float) { return name##f(__VA_ARGS__); } \
  namespace std {                                                                    \
  using ::name, ::name##f;                                                           \
  }
#endif
#define THRONG_SAME(T) T
#define THRONG_INT(T) int
#define THRONG_LONG(T) long
#define THRONG_LONG_LONG(T) long long
#define THRONG_X(T) (T x)
#define THRONG_XY(T) (T x, T y)
#define THRONG_XYZ(T) (T x, T y, T z)
#define THRONG_X_INT(T) (T x, int y)
#define THRONG_X_TO_INT(T) (T x, int* y)
#define THRONG_X_TO_SAME(T) (T x, T * y)

// GCC takes a C function for its built-in, which it can inline and vectorise, only if that comes
// before any overload.
#if defined(__CUDACC_RTC__)
#define THRONG_BUILT_IN(name, signature)
#else
#define THRONG_BUILT_IN(name, signature) extern "C" double name signature(double) noexcept;
#endif

// As in the standard, whole numbers and mixed types are taken as doubles.
#define THRONG_UNARY(name)                     \
  THRONG_BUILT_IN(name, THRONG_X)              \
  template <throng::traits::Number T>          \
  THRONG_INLINE double name(T x);              \
  THRONG_FORMS(name, THRONG_SAME, THRONG_X, x) \
  template <throng::traits::Number T>          \
  THRONG_INLINE double name(T x) {             \
    return name(double(x));                    \
  }
#define THRONG_BINARY(name)                                     \
  THRONG_BUILT_IN(name, THRONG_XY)                              \
  template <throng::traits::Number A, throng::traits::Number B> \
  THRONG_INLINE double name(A x, B y);                          \
  THRONG_FORMS(name, THRONG_SAME, THRONG_XY, x, y)              \
  template <throng::traits::Number A, throng::traits::Number B> \
  THRONG_INLINE double name(A x, B y) {                         \
    return name(double(x), double(y));                          \
  }

#if !defined(__CUDACC_RTC__)
THRONG_INLINE float pow(float x, int power) { return __builtin_powf(x, float(power)); }
constexpr int abs(int x) { return __builtin_abs(x); }
constexpr long abs(long x) { return __builtin_labs(x); }
constexpr long labs(long x) { return abs(x); }
constexpr long long abs(long long x) { return __builtin_llabs(x); }
THRONG_INLINE float abs(float x) { return __builtin_fabsf(x); }
THRONG_INLINE double abs(double x) { return __builtin_fabs(x); }
#define THRONG_TEST(name)                                          \
  THRONG_INLINE bool name(float x) { return __builtin_##name(x); } \
  THRONG_INLINE bool name(double x) { return __builtin_##name(x); }
THRONG_TEST(isnan)
THRONG_TEST(isinf)
THRONG_TEST(isfinite)
THRONG_TEST(signbit)
#endif

namespace std {
using ::abs, ::isfinite, ::isinf, ::isnan, ::signbit;

template <class T>
constexpr T lerp(T from, T to, T share) {
  return from + share * (to - from);
}

namespace numbers {
inline constexpr double e = M_E, ln2 = M_LN2, ln10 = M_LN10, pi = M_PI, sqrt2 = M_SQRT2;
}
}  // namespace std

// clang-format off
THRONG_UNARY(sqrt) THRONG_UNARY(cbrt) THRONG_UNARY(fabs)
THRONG_UNARY(exp) THRONG_UNARY(exp2) THRONG_UNARY(expm1)
THRONG_UNARY(log) THRONG_UNARY(log2) THRONG_UNARY(log10) THRONG_UNARY(log1p)
THRONG_UNARY(sin) THRONG_UNARY(cos) THRONG_UNARY(tan)
THRONG_UNARY(asin) THRONG_UNARY(acos) THRONG_UNARY(atan)
THRONG_UNARY(sinh) THRONG_UNARY(cosh) THRONG_UNARY(tanh)
THRONG_UNARY(asinh) THRONG_UNARY(acosh) THRONG_UNARY(atanh)
THRONG_UNARY(erf) THRONG_UNARY(erfc) THRONG_UNARY(tgamma) THRONG_UNARY(lgamma)
THRONG_UNARY(floor) THRONG_UNARY(ceil) THRONG_UNARY(round) THRONG_UNARY(trunc)
THRONG_UNARY(rint) THRONG_UNARY(nearbyint)
THRONG_BINARY(pow) THRONG_BINARY(atan2) THRONG_BINARY(hypot)
THRONG_BINARY(fmod) THRONG_BINARY(remainder) THRONG_BINARY(copysign) THRONG_BINARY(nextafter)
THRONG_BINARY(fmin) THRONG_BINARY(fmax) THRONG_BINARY(fdim)
THRONG_FORMS(fma, THRONG_SAME, THRONG_XYZ, x, y, z)
THRONG_FORMS(ldexp, THRONG_SAME, THRONG_X_INT, x, y)
THRONG_FORMS(scalbn, THRONG_SAME, THRONG_X_INT, x, y)
THRONG_FORMS(ilogb, THRONG_INT, THRONG_X, x)
THRONG_FORMS(llrint, THRONG_LONG_LONG, THRONG_X, x)
THRONG_FORMS(frexp, THRONG_SAME, THRONG_X_TO_INT, x, y)
THRONG_FORMS(modf, THRONG_SAME, THRONG_X_TO_SAME, x, y)
THRONG_FORMS(lround, THRONG_LONG, THRONG_X, x)
THRONG_FORMS(lrint, THRONG_LONG, THRONG_X, x)
THRONG_FORMS(llround, THRONG_LONG_LONG, THRONG_X, x)
