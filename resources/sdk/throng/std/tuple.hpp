// <tuple>.
#pragma once

#include "throng/std/basics.hpp"

namespace std {

template <class... Items>
struct tuple {
  constexpr bool operator==(const tuple&) const { return true; }
  constexpr bool operator<(const tuple&) const { return false; }
};

template <class First, class... Rest>
struct tuple<First, Rest...> {
  constexpr tuple() : first(), rest() {}
  constexpr tuple(First first, Rest... rest) : first(first), rest(rest...) {}
  constexpr tuple(const tuple&) = default;

  constexpr tuple& operator=(const tuple& other) { return operator= <First, Rest...>(other); }
  template <class... Others>
  constexpr tuple& operator=(const tuple<Others...>& other) {
    first = other.first;
    rest = other.rest;
    return *this;
  }
  template <class A, class B>
  constexpr tuple& operator=(const pair<A, B>& other) {
    return *this = tuple<A, B>(other.first, other.second);
  }
  constexpr bool operator==(const tuple& other) const {
    return first == other.first && rest == other.rest;
  }
  constexpr bool operator<(const tuple& other) const {
    return first < other.first || (!(other.first < first) && rest < other.rest);
  }

  First first;
  tuple<Rest...> rest;
};

template <size_t Index, class Tuple>
  requires requires(Tuple items) { items.rest; }
constexpr auto& get(Tuple&& items) {
  if constexpr (Index == 0) {
    return items.first;
  } else {
    return get<Index - 1>(items.rest);
  }
}
template <class... Items>
constexpr tuple<Items...> make_tuple(Items... items) {
  return {items...};
}
template <class... Items>
constexpr tuple<Items&...> tie(Items&... items) {
  return {items...};
}

// For structured bindings.
template <class T>
struct tuple_size;
template <class... Items>
struct tuple_size<tuple<Items...>> {
  static constexpr size_t value = sizeof...(Items);
};
template <class... Items>
struct tuple_size<const tuple<Items...>> : tuple_size<tuple<Items...>> {};
template <size_t Index, class Tuple>
struct tuple_element {
  using type = decltype(get<Index>(*static_cast<Tuple*>(nullptr)));
};

}  // namespace std
