// <array>, and the common parts of <algorithm> and <numeric>.
#pragma once

#include "throng/std/basics.hpp"

namespace throng::traits {
struct Below {
  constexpr bool operator()(const auto& a, const auto& b) const { return a < b; }
};
}  // namespace throng::traits

namespace std {

template <class T, size_t N>
struct array {
  using value_type = T;

  constexpr T& operator[](size_t index) { return cells[index]; }
  constexpr const T& operator[](size_t index) const { return cells[index]; }
  constexpr T& at(throng::Index index) { return cells[index.below(N)]; }
  constexpr const T& at(throng::Index index) const { return cells[index.below(N)]; }
  constexpr T& front() { return cells[0]; }
  constexpr const T& front() const { return cells[0]; }
  constexpr T& back() { return cells[N - 1]; }
  constexpr const T& back() const { return cells[N - 1]; }
  constexpr T* data() { return cells; }
  constexpr const T* data() const { return cells; }
  constexpr T* begin() { return cells; }
  constexpr const T* begin() const { return cells; }
  constexpr T* end() { return cells + N; }
  constexpr const T* end() const { return cells + N; }
  static constexpr size_t size() { return N; }
  constexpr void fill(const T& value) {
    for (T& cell : cells) cell = value;
  }
  constexpr bool operator==(const array&) const = default;

  T cells[N];
};
template <class T, class... Rest>
array(T, Rest...) -> array<T, 1 + sizeof...(Rest)>;

template <class T, size_t N>
constexpr T* begin(T (&cells)[N]) {
  return cells;
}
template <class T, size_t N>
constexpr T* end(T (&cells)[N]) {
  return cells + N;
}
template <class T, size_t N>
constexpr size_t size(T (& /*cells*/)[N]) {
  return N;
}

template <class Range>
constexpr auto begin(Range& range) -> decltype(range.begin()) {
  return range.begin();
}
template <class Range>
constexpr auto end(Range& range) -> decltype(range.end()) {
  return range.end();
}
template <class Range>
constexpr auto size(const Range& range) -> decltype(range.size()) {
  return range.size();
}
template <class It, class Less = throng::traits::Below>
constexpr It min_element(It first, It last, Less below = {}) {
  It least = first;
  for (; first != last; ++first) least = below(*first, *least) ? first : least;
  return least;
}
template <class It, class Less = throng::traits::Below>
constexpr It max_element(It first, It last, Less below = {}) {
  It most = first;
  for (; first != last; ++first) most = below(*most, *first) ? first : most;
  return most;
}

// By value, so that a constant of the source needs no address on a GPU.
template <class T>
constexpr T min(T a, T b) {
  return b < a ? b : a;
}
template <class T>
constexpr T max(T a, T b) {
  return a < b ? b : a;
}
template <class T>
constexpr T min(initializer_list<T> values) {
  return *min_element(values.begin(), values.end());
}
template <class T>
constexpr T max(initializer_list<T> values) {
  return *max_element(values.begin(), values.end());
}
template <class T>
constexpr T clamp(T value, T low, T high) {
  return value < low ? low : high < value ? high : value;
}

template <class It, class T>
constexpr void fill(It first, It last, const T& value) {
  for (; first != last; ++first) *first = value;
}
template <class It, class To>
constexpr To copy(It first, It last, To to) {
  for (; first != last; ++first, ++to) *to = *first;
  return to;
}
template <class It>
constexpr void reverse(It first, It last) {
  for (ptrdiff_t i = 0, k = last - first - 1; i < k; ++i, --k) swap(first[i], first[k]);
}
template <class It, class T>
constexpr T accumulate(It first, It last, T total) {
  for (; first != last; ++first) total = total + *first;
  return total;
}

template <class It, class T, class Add>
constexpr T accumulate(It first, It last, T total, Add add) {
  for (; first != last; ++first) total = add(total, *first);
  return total;
}
template <class It, class Test>
constexpr It partition_point(It first, It last, Test holds) {
  for (ptrdiff_t count = last - first; count > 0;) {
    const ptrdiff_t half = count / 2;
    const bool beyond = holds(first[half]);
    if (beyond) first = first + (half + 1);
    count = beyond ? count - half - 1 : half;
  }
  return first;
}
template <class It, class T>
constexpr It lower_bound(It first, It last, const T& value) {
  return partition_point(first, last, [&](const auto& item) { return item < value; });
}
template <class It, class T>
constexpr It upper_bound(It first, It last, const T& value) {
  return partition_point(first, last, [&](const auto& item) { return !(value < item); });
}

/// Moves an item down a heap to its place.
template <class It, class Less>
constexpr void throng_sift(It heap, ptrdiff_t parent, ptrdiff_t count, Less& below) {
  for (ptrdiff_t child = 2 * parent + 1; child < count; parent = child, child = 2 * child + 1) {
    if (child + 1 < count && below(heap[child], heap[child + 1])) ++child;
    if (!below(heap[parent], heap[child])) return;
    swap(heap[parent], heap[child]);
  }
}
template <class It, class Less = throng::traits::Below>
constexpr void push_heap(It first, It last, Less below = {}) {
  for (ptrdiff_t i = last - first - 1; i > 0 && below(first[(i - 1) / 2], first[i]);
       i = (i - 1) / 2)
    swap(first[(i - 1) / 2], first[i]);
}
template <class It, class Less = throng::traits::Below>
constexpr void make_heap(It first, It last, Less below = {}) {
  for (ptrdiff_t i = (last - first) / 2 - 1; i >= 0; --i)
    throng_sift(first, i, last - first, below);
}
template <class It, class Less = throng::traits::Below>
constexpr void pop_heap(It first, It last, Less below = {}) {
  swap(first[0], first[last - first - 1]);
  throng_sift(first, 0, last - first - 1, below);
}
/// A heap sort, which needs no stack.
template <class It, class Less = throng::traits::Below>
constexpr void sort(It first, It last, Less below = {}) {
  std::make_heap(first, last, below);
  for (ptrdiff_t count = last - first; count > 1; --count)
    std::pop_heap(first, first + count, below);
}

}  // namespace std
