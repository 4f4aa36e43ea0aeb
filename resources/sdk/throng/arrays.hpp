// Arrays that are too large for a thread's own memory: scratch, and tables from files. Every index
// is checked, though a compiler drops the checks from a plain loop whose bounds it can see.
#pragma once

#include "throng/team.hpp"

namespace throng {

#if defined(THRONG_SEEK_ADDRESSES)
// A pointer into an interleaved array would step onto the neighbours' cells, on a GPU alone. The
// source is therefore read once with cells whose address cannot be taken.
template <class T, bool = __is_class(T)>
struct Unaddressable {
  operator T&() const;
  void operator&() const = delete;
};
template <class T>
struct Unaddressable<T, true> : T {
  void operator&() const = delete;
};
template <class T>
using CellOf = Unaddressable<T>;
#else
template <class T>
using CellOf = T;
#endif

/// Stands in for a pointer into a scratch array, whose cells lie `Stride` apart.
template <class T, int Stride>
class BasicPointer {
 public:
  BasicPointer() = default;
  THRONG_INLINE BasicPointer(T* first, i64 size, i64 offset)
      : first_(first), size_(size), offset_(offset) {}
  THRONG_INLINE operator BasicPointer<const T, Stride>() const
    requires(!traits::same<T, const T>)
  {
    return {first_, size_, offset_};
  }

  THRONG_INLINE CellOf<T>& operator[](Index index) const {
    return reinterpret_cast<CellOf<T>&>(first_[index.below(size_, offset_) * Stride]);
  }
  THRONG_INLINE T& operator*() const { return first_[Index(offset_).below(size_) * Stride]; }
  THRONG_INLINE T* operator->() const { return &**this; }
  THRONG_INLINE BasicPointer operator+(i64 by) const { return {first_, size_, offset_ + by}; }
  THRONG_INLINE BasicPointer operator-(i64 by) const { return *this + -by; }
  THRONG_INLINE i64 operator-(BasicPointer other) const { return offset_ - other.offset_; }
  THRONG_INLINE BasicPointer& operator+=(i64 by) { return *this = *this + by; }
  THRONG_INLINE BasicPointer& operator-=(i64 by) { return *this += -by; }
  THRONG_INLINE BasicPointer& operator++() { return *this += 1; }
  THRONG_INLINE BasicPointer& operator--() { return *this -= 1; }
  THRONG_INLINE BasicPointer operator++(int) { return ++*this - 1; }
  THRONG_INLINE BasicPointer operator--(int) { return --*this + 1; }
  THRONG_INLINE bool operator<(BasicPointer other) const { return *this - other < 0; }
  THRONG_INLINE bool operator<=(BasicPointer other) const { return *this - other <= 0; }
  THRONG_INLINE bool operator>(BasicPointer other) const { return other < *this; }
  THRONG_INLINE bool operator>=(BasicPointer other) const { return other <= *this; }
  bool operator==(const BasicPointer&) const = default;

 private:
  T* first_ = nullptr;
  i64 size_ = 0;
  i64 offset_ = 0;
};

/// A member of a model's `Scratch`. On a GPU, 32 neighbouring threads share one such object, and
/// each sees only its own cells. A team's lanes are neighbours already, so its cells lie in a row.
template <class T, int Lanes, i64 N, i64... Rest>
class BasicArray {
 public:
  static_assert(N <= Index::longest, "an axis of a scratch array has at most 2e9 cells");
  static constexpr bool is_scratch_array = true;

  THRONG_INLINE auto& operator[](Index index) { return rows_[index.below(N)]; }
  THRONG_INLINE const auto& operator[](Index index) const { return rows_[index.below(N)]; }
  static constexpr i64 size() { return N; }

 private:
  BasicArray<T, Lanes, Rest...> rows_[N];
};

/// The instances that share one `Scratch`.
constexpr int interleaved(int lanes) { return lanes == 1 ? lanes_for(32) : 1; }

template <class T, int Lanes, i64 N>
class BasicArray<T, Lanes, N> {
 public:
  static_assert(N <= Index::longest, "an axis of a scratch array has at most 2e9 cells");
  static constexpr bool is_scratch_array = true;
  static constexpr int stride = interleaved(Lanes);

  THRONG_INLINE BasicArray() {
    for (i64 i = BasicTeam<Lanes>{}.lane(); i < N; i += Lanes) cells_[i * stride + own()] = T{};
  }
  BasicArray(const BasicArray&) = delete;
  THRONG_INLINE BasicArray& operator=(const BasicArray& other) {
    const BasicTeam<Lanes> team;
    team.sync();
    for (i64 i = team.lane(); i < N; i += Lanes) {
      cells_[i * stride + own()] = other.cells_[i * stride + own()];
    }
    team.sync();
    return *this;
  }

  THRONG_INLINE CellOf<T>& operator[](Index index) {
    return reinterpret_cast<CellOf<T>&>(cells_[index.below(N) * stride + own()]);
  }
  THRONG_INLINE const CellOf<T>& operator[](Index index) const {
    return reinterpret_cast<const CellOf<T>&>(cells_[index.below(N) * stride + own()]);
  }
  static constexpr i64 size() { return N; }

  THRONG_INLINE BasicPointer<T, stride> begin() { return {cells_ + own(), N, 0}; }
  THRONG_INLINE BasicPointer<const T, stride> begin() const { return {cells_ + own(), N, 0}; }
  THRONG_INLINE auto end() { return begin() + N; }
  THRONG_INLINE auto end() const { return begin() + N; }
  THRONG_INLINE auto operator+(i64 by) { return begin() + by; }
  THRONG_INLINE operator BasicPointer<T, stride>() { return begin(); }
  THRONG_INLINE operator BasicPointer<const T, stride>() const { return begin(); }

 private:
  static THRONG_INLINE int own() {
#if defined(__CUDACC_RTC__)
    // A block may have fewer threads than share one array.
    return int((blockIdx.x * blockDim.x + threadIdx.x) % stride);
#else
    return 0;
#endif
  }

  T cells_[N * stride];
};

/// A column of a CSV file or a dataset of an HDF5 file, in row-major order.
template <class Real>
struct BasicLookup {
  THRONG_INLINE Real operator[](Index index) const { return cells[index.below(count)]; }
  THRONG_INLINE Real operator()(Index row, Index column) const {
    return cells[row.below(extents[0]) * extents[1] + column.below(extents[1])];
  }
  THRONG_INLINE Real operator()(Index plane, Index row, Index column) const {
    const i64 line = plane.below(extents[0]) * extents[1] + row.below(extents[1]);
    return cells[line * extents[2] + column.below(extents[2])];
  }
  THRONG_INLINE int size() const { return int(count); }
  /// The length of axis 0, 1 or 2.
  THRONG_INLINE int size(Index axis) const { return int(extents[axis.below(3)]); }
  THRONG_INLINE const Real* begin() const { return cells; }
  THRONG_INLINE const Real* end() const { return cells + count; }

  const Real* cells;
  u32 count;
  u32 extents[3];
};

}  // namespace throng
