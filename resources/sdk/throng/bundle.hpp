// A CPU's vectors, for the loops that gain from an instruction which no compiler picks by itself.
#pragma once

#include "throng/math.hpp"

namespace throng::engine {

template <class T>
struct Neighbours {
  T left, right;
};

}  // namespace throng::engine

#if defined(__CUDACC_RTC__)

namespace throng::engine {

template <class T, int N>
inline constexpr bool is_bundled = false;
struct Bundle {
  template <class T, int N, class F>
  static void each(F f);
  template <class T>
  T& of(T* cells) const;
  template <int N, class T>
  Neighbours<T> neighbours(const T* cells) const;
};

}  // namespace throng::engine

#else

namespace throng::engine {

/// Whether a spread array of N is whole vectors, and aligned as they are.
template <class T, int N>
inline constexpr bool is_bundled = N > 16 && (__is_same(T, float) || __is_same(T, double));
template <class T>
inline constexpr int bundle_length = __BIGGEST_ALIGNMENT__ / sizeof(T);
template <class T>
using Bundled [[gnu::vector_size(__BIGGEST_ALIGNMENT__)]] = T;

/// As many neighbouring places of a spread array as fill one vector.
struct Bundle {
  /// Counts vectors.
  int index;

  /// The ends are taken apart from the loop, so that it need not test for them.
  template <class T, int N, class F>
  static THRONG_INLINE void each(F f) {
    constexpr int last = (N - 1) / bundle_length<T>;
    f(Bundle{0});
    _Pragma("GCC unroll 1") for (int index = 1; index < last; ++index) f(Bundle{index});
    f(Bundle{last});
  }

  template <class T>
  THRONG_INLINE Bundled<T>& of(T* cells) const {
    return reinterpret_cast<Bundled<T>*>(cells)[index];
  }

  /// In an array of N, where each end is its own missing neighbour.
  template <int N, class T>
  THRONG_INLINE auto neighbours(const T* cells) const {
    constexpr int length = bundle_length<T>;
    const auto load = [&](int offset) {
      Bundled<T> loaded;
      __builtin_memcpy(&loaded, cells + index * length + offset, sizeof loaded);
      return loaded;
    };
    decltype(load(0) < load(0)) behind{}, ahead{};
    THRONG_UNROLL
    for (int k = 0; k < length; ++k) {
      behind[k] = math::max(k - 1, 0);
      ahead[k] = math::min(k + 1, (N - 1) % length);
    }
    struct {
      Bundled<T> left, right;
    } found{index > 0 ? load(-1) : __builtin_shuffle(load(0), behind),
            index < (N - 1) / length ? load(1) : __builtin_shuffle(load(0), ahead)};
    return found;
  }
};

/// 1 / sqrt(x) from an estimate y, by the first `Terms` terms of a series in what y misses.
template <int Terms, class V>
THRONG_INLINE V refined_rsqrt(V x, V y) {
  constexpr float series[]{1 / 2.F, 3 / 8.F, 5 / 16.F, 35 / 128.F};
  const V miss = 1 - x * y * y;
  V sum = series[Terms - 1] - V{};
  THRONG_UNROLL
  for (int term = Terms - 2; term >= 0; --term) sum = series[term] + miss * sum;
  return y + y * miss * sum;
}

}  // namespace throng::engine

namespace throng::math {

/// For an x that a float can hold. The processor's estimates have 14 bits, or 12 before AVX-512.
THRONG_INLINE engine::Bundled<float> rsqrt(engine::Bundled<float> x) {
#if defined(__AVX512F__) && __BIGGEST_ALIGNMENT__ == 64
  return engine::refined_rsqrt<1>(x, __builtin_ia32_rsqrt14ps512_mask(x, x, 0xFFFF));
#elif defined(__AVX__) && __BIGGEST_ALIGNMENT__ == 32
  return engine::refined_rsqrt<1>(x, __builtin_ia32_rsqrtps256(x));
#else
  for (int i = 0; i < engine::bundle_length<float>; ++i) x[i] = rsqrt(x[i]);
  return x;
#endif
}
THRONG_INLINE engine::Bundled<double> rsqrt(engine::Bundled<double> x) {
#if defined(__AVX512F__) && __BIGGEST_ALIGNMENT__ == 64
  return engine::refined_rsqrt<3>(x, __builtin_ia32_rsqrt14pd512_mask(x, x, 0xFF));
#elif defined(__AVX__) && __BIGGEST_ALIGNMENT__ == 32
  return engine::refined_rsqrt<4>(
      x, __builtin_ia32_cvtps2pd256(__builtin_ia32_rsqrtps(__builtin_ia32_cvtpd2ps256(x))));
#else
  for (int i = 0; i < engine::bundle_length<double>; ++i) x[i] = rsqrt(x[i]);
  return x;
#endif
}

}  // namespace throng::math

#endif
