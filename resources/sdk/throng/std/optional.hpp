// <optional>, of a type that can be made with no arguments.
#pragma once

#include "throng/std/basics.hpp"

namespace std {

enum class nullopt_t {};
inline constexpr nullopt_t nullopt{};

template <class T>
class optional {
 public:
  constexpr optional() = default;
  constexpr optional(nullopt_t /*nothing*/) {}
  template <class From = T>
    requires requires(From from) { T(from); } && (!requires(From from) { from.has_value(); })
  constexpr optional(From value) : value_(value), held_(true) {}

  constexpr bool has_value() const { return held_; }
  constexpr explicit operator bool() const { return held_; }
  constexpr T& operator*() { return value_; }
  constexpr const T& operator*() const { return value_; }
  constexpr T* operator->() { return &value_; }
  constexpr const T* operator->() const { return &value_; }
  constexpr T value() const {
    assert(has_value());
    return value_;
  }
  constexpr T value_or(T otherwise) const { return held_ ? value_ : otherwise; }
  constexpr void reset() { held_ = false; }

 private:
  T value_{};
  bool held_ = false;
};

}  // namespace std
