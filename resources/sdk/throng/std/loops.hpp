// More of <algorithm>, <numeric>, <iterator> and <functional>. Programs often have a `count` or a
// `distance` of their own, so these come only with one of those headers.
#pragma once

#include "throng/std/algorithm.hpp"

namespace std {

template <class It>
constexpr ptrdiff_t distance(It first, It last) {
  return last - first;
}

template <class Unused = void>
struct less : throng::traits::Below {};
template <class Unused = void>
struct greater {
  constexpr bool operator()(const auto& a, const auto& b) const { return a > b; }
};

template <class Unused = void>
struct plus {
  constexpr auto operator()(const auto& a, const auto& b) const { return a + b; }
};
template <class Unused = void>
struct multiplies {
  constexpr auto operator()(const auto& a, const auto& b) const { return a * b; }
};

template <class It, class T>
constexpr It fill_n(It first, ptrdiff_t count, const T& value) {
  std::fill(first, first + count, value);
  return first + count;
}
template <class It, class To>
constexpr To copy_n(It first, ptrdiff_t count, To to) {
  return std::copy(first, first + count, to);
}
/// Sorting all is one way to do it.
template <class It, class Less = throng::traits::Below>
constexpr void nth_element(It first, It /*nth*/, It last, Less below = {}) {
  std::sort(first, last, below);
}

template <class It, class Other, class T>
constexpr T inner_product(It first, It last, Other other, T total) {
  for (; first != last; ++first, ++other) total = total + *first * *other;
  return total;
}
template <class It, class T>
constexpr void iota(It first, It last, T value) {
  for (; first != last; ++first, ++value) *first = value;
}
template <class It, class To>
constexpr To partial_sum(It first, It last, To to) {
  const ptrdiff_t count = last - first;
  for (ptrdiff_t i = 0; i < count; ++i) to[i] = i == 0 ? first[0] : to[i - 1] + first[i];
  return to + count;
}
/// `random` is an instance's generator.
template <class It, class Random>
void shuffle(It first, It last, Random& random) {
  for (int i = int(last - first) - 1; i > 0; --i) swap(first[i], first[random.below(i + 1)]);
}
template <class It, class To, class Change>
constexpr To transform(It first, It last, To to, Change change) {
  for (; first != last; ++first, ++to) *to = change(*first);
  return to;
}
template <class It, class Act>
constexpr Act for_each(It first, It last, Act act) {
  for (; first != last; ++first) act(*first);
  return act;
}

template <class It, class Test>
constexpr It find_if(It first, It last, Test holds) {
  while (first != last && !holds(*first)) ++first;
  return first;
}
template <class It, class T>
constexpr It find(It first, It last, const T& value) {
  return find_if(first, last, [&](const auto& item) { return item == value; });
}
template <class It, class Test>
constexpr bool any_of(It first, It last, Test holds) {
  return find_if(first, last, holds) != last;
}
template <class It, class Test>
constexpr bool all_of(It first, It last, Test holds) {
  return !any_of(first, last, [&](const auto& item) { return !holds(item); });
}
template <class It, class Test>
constexpr ptrdiff_t count_if(It first, It last, Test holds) {
  ptrdiff_t found = 0;
  for (; first != last; ++first) found += holds(*first) ? 1 : 0;
  return found;
}
template <class It, class T>
constexpr ptrdiff_t count(It first, It last, const T& value) {
  return count_if(first, last, [&](const auto& item) { return item == value; });
}

}  // namespace std
