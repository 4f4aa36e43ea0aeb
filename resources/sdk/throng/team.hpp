// The threads that run one instance together. On a CPU a team is one thread and its loops
// vectorise. Code outside `each` and `sum` runs on every lane alike, and every lane must reach
// each call to a member of the team.
#pragma once

#include "throng/bundle.hpp"

#if defined(__CUDACC_RTC__)
#define THRONG_EACH_SLOT _Pragma("unroll")
#define THRONG_SUM_SLOTS _Pragma("unroll")
#define THRONG_EACH_ITEM
#define THRONG_SUM_ITEMS
#else
#define THRONG_EACH_SLOT _Pragma("GCC ivdep")
#define THRONG_SUM_SLOTS _Pragma("omp simd reduction(+ : part)")
#define THRONG_EACH_ITEM THRONG_EACH_SLOT
#define THRONG_SUM_ITEMS THRONG_SUM_SLOTS
#endif

namespace throng {

/// A place in arrays that are spread over a team.
struct Slot {
  /// Among the places that this lane holds.
  int local;
  /// In the whole array. It can lie past the end: see `padded`.
  int index;
};

/// The places that a spread array of `n` has: `n` rounded up to share out evenly, or on a CPU to
/// fill whole vectors. Tables that a Slot indexes need this length, or a check of `index`.
constexpr int padded(int n, int lanes) {
  const int multiple = lanes_for(2) == 1 ? (n > 16 ? 16 : 1) : lanes;
  return (n + multiple - 1) / multiple * multiple;
}

/// An array of N held in the registers of a team, a run of neighbouring elements in each lane.
template <class T, int N, int Lanes>
struct BasicSpread {
  static constexpr int held = padded(N, Lanes) / Lanes;

  THRONG_INLINE T& operator[](Slot slot) { return cells[slot.local]; }
  THRONG_INLINE const T& operator[](Slot slot) const { return cells[slot.local]; }
  THRONG_INLINE auto& operator[](engine::Bundle at) { return at.of(cells); }
  THRONG_INLINE const auto& operator[](engine::Bundle at) const {
    return at.of(const_cast<T*>(cells));
  }

  alignas(lanes_for(2) == 1 && N > 16 ? 64 : alignof(T)) T cells[held];
};

/// Each element's neighbours in a spread array. At either end the missing neighbour counts as the
/// element itself.
template <class T, int N, int Lanes>
struct Sides {
  BasicSpread<T, N, Lanes> left;
  BasicSpread<T, N, Lanes> right;
};

namespace engine {

template <class T>
struct RunningTotal {
  /// Over the lanes before this one, and over all.
  T before, all;
};

}  // namespace engine

template <int Lanes>
class BasicTeam {
 public:
  static constexpr int lanes = Lanes;

  /// Calls f(i) once for each i in [0, n), in any order or all at once.
  template <class F>
  THRONG_INLINE void each(int n, F f) const {
    THRONG_EACH_ITEM
    for (int i = lane(); i < n; i += Lanes) f(i);
  }
  /// As `each`, where calls may `team_add` to the same place. A CPU then takes them one by one.
  template <class F>
  THRONG_INLINE void each_adding(int n, F f) const {
    for (int i = lane(); i < n; i += Lanes) f(i);
  }
  /// The sum of f(i) over [0, n), in an order that is fixed for a device. Every lane gets it.
  template <class F>
  THRONG_INLINE auto sum(int n, F f) const {
    return total(lane_sum(n, f));
  }
  /// This lane's part of `sum`, to add to before one `total`.
  template <class F>
  THRONG_INLINE auto lane_sum(int n, F f) const {
    decltype(f(0)) part = 0;
    THRONG_SUM_ITEMS
    for (int i = lane(); i < n; i += Lanes) part += f(i);
    return part;
  }

  /// The largest f(i) over [0, n), where n is at least 1. Every lane gets it.
  template <class F>
  THRONG_INLINE auto largest(int n, F f) const {
    auto part = f(0);
    for (int i = lane(); i < n; i += Lanes) part = math::max(part, f(i));
    return combine(part, [](auto a, auto b) { return math::max(a, b); });
  }
  /// The sum of one value from each lane.
  template <class T>
  THRONG_INLINE T total(T part) const {
    return combine(part, [](T a, T b) { return a + b; });
  }

  /// Calls f(slot) for each place of a spread array of N, padding included.
  template <int N, class F>
  THRONG_INLINE void each(F f) const {
    constexpr int held = padded(N, Lanes) / Lanes;
    THRONG_EACH_SLOT
    for (int k = 0; k < held; ++k) f(Slot{k, lane() * held + k});
  }
  /// As `each`, for plain arithmetic on spread arrays of T. A CPU's slot may be a whole vector of
  /// places, so f takes it as `auto`, and holds what it reads as `auto`. Padding may be skipped.
  template <class T, int N, class F>
  THRONG_INLINE void each_bundle(F f) const {
    if constexpr (engine::is_bundled<T, N>) {
      engine::Bundle::each<T, N>(f);
    } else {
      each<N>(f);
    }
  }
  /// As `each`, where calls may `team_add` to the same place. A CPU then takes them one by one.
  template <int N, class F>
  THRONG_INLINE void each_adding(F f) const {
    constexpr int held = padded(N, Lanes) / Lanes;
    THRONG_UNROLL
    for (int k = 0; k < held; ++k) f(Slot{k, lane() * held + k});
  }
  /// Whether f(slot) is true at any of the N places. It is called for each, padding included.
  template <int N, class F>
  THRONG_INLINE bool any(F f) const {
    int found = 0;
    each<N>([&](Slot slot) { found |= int(f(slot)) & int(slot.index < N); });
    return any(found != 0);
  }
  /// The sum of f(slot) over the N places. What f gives in the padding is left out.
  template <int N, class F>
  THRONG_INLINE auto sum(F f) const {
    return total(lane_sum<N>(f));
  }
  /// This lane's part of `sum`, to add to before one `total`.
  template <int N, class F>
  THRONG_INLINE auto lane_sum(F f) const {
    constexpr int held = padded(N, Lanes) / Lanes;
    decltype(f(Slot{})) part = 0;
    THRONG_SUM_SLOTS
    for (int k = 0; k < held; ++k) {
      const int index = lane() * held + k;
      const auto term = f(Slot{k, index});
      part += index < N ? term : 0;
    }
    return part;
  }

  /// One place's part of `sides`, read from the array as it is now.
  template <class T, int N>
  THRONG_INLINE engine::Neighbours<T> beside(const BasicSpread<T, N, Lanes>& array, Slot i) const {
    constexpr int held = BasicSpread<T, N, Lanes>::held;
    const int k = i.local;
    const T before =
        k > 0 ? array.cells[k - 1] : from(array.cells[held - 1], (lane() + Lanes - 1) % Lanes);
    const T after = k + 1 < held ? array.cells[k + 1] : from(array.cells[0], (lane() + 1) % Lanes);
    return {k == 0 && i.index == 0 ? array[i] : before,
            k == (N - 1) % held && i.index == N - 1 ? array[i] : after};
  }
  template <class T, int N>
  THRONG_INLINE auto beside(const BasicSpread<T, N, Lanes>& array, engine::Bundle at) const {
    return at.neighbours<N>(array.cells);
  }
  template <class T, int N>
  THRONG_INLINE Sides<T, N, Lanes> sides(const BasicSpread<T, N, Lanes>& array) const {
    Sides<T, N, Lanes> sides;
    each_bundle<T, padded(N, Lanes)>([&](auto i) {
      const auto [left, right] = beside(array, i);
      sides.left[i] = left;
      sides.right[i] = right;
    });
    return sides;
  }
  /// Element `index` of a spread array, whichever lane holds it. Each lane may ask for another.
  template <class T, int N>
  THRONG_INLINE T at(const BasicSpread<T, N, Lanes>& array, int index) const {
    if constexpr (Lanes == 1) {
      return array[Slot{index, index}];
    } else {
      constexpr int held = BasicSpread<T, N, Lanes>::held;
      T found{};
      THRONG_UNROLL
      for (int k = 0; k < held; ++k) {
        const T candidate = from(array.cells[k], index / held);
        if (k == index % held) found = candidate;
      }
      return found;
    }
  }

  /// The lane that does what must be done only once, such as `+=` on an output.
  THRONG_INLINE bool leads() const { return lane() == 0; }

#if defined(__CUDACC_RTC__)
  THRONG_INLINE int lane() const { return int(threadIdx.x % Lanes); }

  /// Makes what each lane wrote to memory visible to the others.
  THRONG_INLINE void sync() const {
    if constexpr (Lanes > 32) {
      __syncthreads();
    } else if constexpr (Lanes > 1) {
      __syncwarp(members());
    }
  }
  THRONG_INLINE bool any(bool mine) const {
    if constexpr (Lanes > 32) return __syncthreads_or(mine);
    return Lanes > 1 ? __any_sync(members(), mine) : mine;
  }
  /// The value that lane `source` gave.
  template <class T>
  THRONG_INLINE T from(T mine, int source) const {
    if constexpr (Lanes > 32) {
      __shared__ T posted[Lanes];
      posted[lane()] = mine;
      sync();
      const T theirs = posted[source];
      sync();
      return theirs;
    }
    return Lanes > 1 ? __shfl_sync(members(), mine, source, Lanes > 32 ? 32 : Lanes) : mine;
  }
  /// One value from each lane, joined in a fixed order by a function that commutes.
  template <class T, class Join>
  THRONG_INLINE T combine(T part, Join join) const {
    THRONG_UNROLL
    for (int gap = (Lanes > 32 ? 32 : Lanes) / 2; gap > 0; gap /= 2) {
      part = join(part, __shfl_xor_sync(members(), part, gap));
    }
    if constexpr (Lanes > 32) {
      __shared__ T by_warp[Lanes / 32];
      if (lane() % 32 == 0) by_warp[lane() / 32] = part;
      sync();
      part = by_warp[0];
      THRONG_UNROLL
      for (int warp = 1; warp < Lanes / 32; ++warp) part = join(part, by_warp[warp]);
      sync();
    }
    return part;
  }
  /// Of one value from each lane, such as how many places it needs in a list.
  template <class T>
  THRONG_INLINE engine::RunningTotal<T> running_total(T mine) const {
    constexpr int width = Lanes > 32 ? 32 : Lanes;
    T before = 0;
    THRONG_UNROLL
    for (int gap = 1; gap < width; gap *= 2) {
      const T lower = __shfl_up_sync(members(), before + mine, gap, width);
      before += lane() % width >= gap ? lower : 0;
    }
    if constexpr (Lanes <= 32) {
      return {before, from(before + mine, Lanes - 1)};
    } else {
      __shared__ T by_warp[Lanes / 32];
      if (lane() % 32 == 31) by_warp[lane() / 32] = before + mine;
      sync();
      T all = 0;
      THRONG_UNROLL
      for (int warp = 0; warp < Lanes / 32; ++warp) {
        before += warp == lane() / 32 ? all : 0;
        all += by_warp[warp];
      }
      sync();
      return {before, all};
    }
  }

 private:
  THRONG_INLINE u32 members() const {
    if constexpr (Lanes >= 32) {
      return ~0U;
    } else {
      return ((1U << Lanes) - 1) << (threadIdx.x % 32 / Lanes * Lanes);
    }
  }
#else
  constexpr int lane() const { return 0; }
  void sync() const {}
  bool any(bool mine) const { return mine; }
  template <class T>
  T from(T mine, int /*source*/) const {
    return mine;
  }
  template <class T, class Join>
  T combine(T part, Join /*join*/) const {
    return part;
  }
  template <class T>
  engine::RunningTotal<T> running_total(T mine) const {
    return {0, mine};
  }
#endif
};

}  // namespace throng
