// The few primitives that differ between a GPU and a CPU. Everything else is written once on top.
#pragma once

#include "throng/types.hpp"

#if defined(__CUDACC_RTC__)
#include <curand_philox4x32_x.h>
#endif

// The engine's host code also reads this file, beside the real standard library.
#if defined(THRONG_KERNEL_SOURCE)
#include "throng/std/library.hpp"
#else
#include <Random123/philox.h>
#include <math.h>

#include "throng/engine/fault.hpp"
#endif

#if defined(THRONG_VETTING)
#define __GLIBC_PREREQ(major, minor) 0
#elif defined(THRONG_KERNEL_SOURCE) && !defined(__CUDACC_RTC__)
#include <features.h>
// Read as C: for C++ it brings in much of the standard library, and all of its names.
#define R123_USE_SSE 0
#pragma push_macro("__cplusplus")
#undef __cplusplus
#include <Random123/philox.h>
#pragma pop_macro("__cplusplus")
#endif

namespace throng {

/// One output of the random generator.
struct Words {
  u32 x, y, z, w;
};

template <class To, class From>
THRONG_INLINE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
#if defined(__CUDACC_RTC__)
  memcpy(&to, &from, sizeof to);
#else
  __builtin_memcpy(&to, &from, sizeof to);
#endif
  return to;
}

#if defined(__CUDACC_RTC__)

/// The threads that a team has here, if the model asks for `wanted`.
constexpr int lanes_for(int wanted) { return wanted; }

THRONG_INLINE Words philox(Words counter, u64 key) {
  const uint4 out = curand_Philox4x32_10({counter.x, counter.y, counter.z, counter.w},
                                         {u32(key), u32(key >> 32)});
  return {out.x, out.y, out.z, out.w};
}

/// Each returns the old value. Integer atomics give the same total in any order.
template <class T>
THRONG_INLINE T atomic_add(T& total, T value) {
  return atomicAdd(&total, value);
}
THRONG_INLINE u64 atomic_max(u64& largest, u64 value) { return atomicMax(&largest, value); }

namespace engine {

/// Whether doubles have half the speed of floats, as on the cards for data centres. Others have a
/// 32nd or less.
inline constexpr bool fast_doubles =
    __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000;

/// For the device's main memory. The compiler takes a loop with an `atomic_add` for one that may
/// wait on another thread, and lets the warp fall apart in it. This cannot be waited on.
THRONG_INLINE void deposit(u64& total, u64 value) {
  asm volatile("red.global.add.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(&total)), "l"(value));
}

/// Takes `count` numbers from `next`, and returns the first. Sums to one place queue up, so the
/// threads of a warp that come here together make one, and all get the first one's `count`.
THRONG_INLINE u32 take_numbers(u32& next, u32& count) {
  const u32 together = __activemask();
  const int first = __ffs(together) - 1;
  const u32 rank = __popc(together & ((1U << threadIdx.x % 32) - 1));
  count = __shfl_sync(together, count, first);
  const u32 taken = rank == 0 ? atomicAdd(&next, count * __popc(together)) : 0;
  return __shfl_sync(together, taken, first) + rank * count;
}

/// Hides where a value came from, so that it stays in a register. To save registers, the compiler
/// would otherwise work it out again in each round of a loop.
THRONG_INLINE void pin(float& value) { asm volatile("" : "+f"(value)); }

}  // namespace engine

/// For memory that only one team touches.
template <class T>
THRONG_INLINE void team_add(T& total, T value) {
  atomicAdd(&total, value);
}
THRONG_INLINE void team_add(double& total, double value) {
  asm volatile("red.add.f64 [%0], %1;" ::"l"(&total), "d"(value) : "memory");
}

/// Tells when a slice has used its time, which is counted in clock cycles.
class SliceClock {
 public:
  explicit SliceClock(u64 ticks) : end_(clock64() + i64(ticks)) {}
  THRONG_INLINE bool expired() { return clock64() > end_; }
  THRONG_INLINE i64 overrun() const { return clock64() - end_; }

 private:
  i64 end_;
};

#else

constexpr int lanes_for(int /*wanted*/) { return 1; }

THRONG_INLINE Words philox(Words counter, u64 key) {
#if defined(THRONG_VETTING)
  return counter;
#else
  const philox4x32_ctr_t out = philox4x32_R(10, {{counter.x, counter.y, counter.z, counter.w}},
                                            {{u32(key), u32(key >> 32)}});
  return {out.v[0], out.v[1], out.v[2], out.v[3]};
#endif
}

template <class T>
THRONG_INLINE T atomic_add(T& total, T value) {
  return __atomic_fetch_add(&total, value, __ATOMIC_RELAXED);
}
THRONG_INLINE u64 atomic_max(u64& largest, u64 value) {
  u64 old = __atomic_load_n(&largest, __ATOMIC_RELAXED);
  while (old < value && !__atomic_compare_exchange_n(&largest, &old, value, true, __ATOMIC_RELAXED,
                                                     __ATOMIC_RELAXED)) {
  }
  return old;
}

namespace engine {

inline constexpr bool fast_doubles = true;

THRONG_INLINE void deposit(u64& total, u64 value) { atomic_add(total, value); }
THRONG_INLINE u32 take_numbers(u32& next, u32& count) { return atomic_add(next, count); }
THRONG_INLINE void pin(float& /*value*/) {}

}  // namespace engine

template <class T>
THRONG_INLINE void team_add(T& total, T value) {
  total += value;
}

int read_clock(int clock, long* seconds_and_nanoseconds) __asm__("clock_gettime");

/// Counts nanoseconds. Reading the clock can cost more than a step, so short steps share a reading.
class SliceClock {
 public:
  explicit SliceClock(u64 ticks) : last_(now()), end_(last_ + ticks) {}
  THRONG_INLINE bool expired() {
    if (--wait_ > 0) return false;
    const u64 time = now();
    stride_ = time - last_ > 20'000 ? 1 : stride_ < 64 ? 2 * stride_ : stride_;
    wait_ = stride_;
    last_ = time;
    return time > end_;
  }
  i64 overrun() const { return i64(now() - end_); }

 private:
  static u64 now() {
    constexpr int monotonic = 1;
    long time[2];
    read_clock(monotonic, time);
    return u64(time[0]) * 1'000'000'000 + u64(time[1]);
  }

  u64 last_;
  u64 end_;
  int stride_ = 1;
  int wait_ = 1;
};

#endif

}  // namespace throng
