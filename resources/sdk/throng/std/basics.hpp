// <cstdint>, <cstddef>, <climits>, <cfloat>, <limits>, <utility>, <cassert>, <cstring>, <cstdio>.
#pragma once

#include "throng/engine/fault.hpp"

using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;
using int_fast32_t = long;
using int_fast64_t = long;
using uint_fast32_t = unsigned long;
using uint_fast64_t = unsigned long;
using size_t = decltype(sizeof 0);
using ptrdiff_t = decltype(static_cast<char*>(nullptr) - static_cast<char*>(nullptr));

#ifndef NULL
#define NULL nullptr
#endif
// Words of C that C++ lacks.
#define restrict __restrict__
#define register
#define PRId32 "d"
#define PRIu32 "u"
#define PRId64 "ld"
#define PRIu64 "lu"
#define CHAR_BIT 8
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LONG_MAX 9223372036854775807L
#define LLONG_MAX 9223372036854775807LL
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MAX LONG_MAX
#define UINT64_MAX 18446744073709551615UL
#define ULONG_MAX UINT64_MAX
#define ULLONG_MAX 18446744073709551615ULL
#define SIZE_MAX UINT64_MAX
#define UINT64_C(number) number##UL
#define FLT_EPSILON 0x1p-23f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define INFINITY __builtin_bit_cast(float, 0x7F800000U)
#define NAN __builtin_bit_cast(float, 0x7FC00000U)
#define HUGE_VAL double(INFINITY)

#undef assert
#define assert(...) \
  ((__VA_ARGS__) ? void() : throng::engine::stop_at({__FILE__, __LINE__}, #__VA_ARGS__))

namespace throng::traits {
template <class A, class B>
inline constexpr bool same = false;
template <class A>
inline constexpr bool same<A, A> = true;

template <class T>
concept Number = !__is_class(T) && requires(T x) { x * 1.0; };
}  // namespace throng::traits

#if !defined(__CUDACC_RTC__)
extern "C" {
void* memcpy(void* to, const void* from, size_t bytes) noexcept;
void* memset(void* to, int value, size_t bytes) noexcept;
int printf(const char* format, ...);
}

namespace std {
template <class T>
class initializer_list {
 public:
  constexpr initializer_list() = default;
  constexpr const T* begin() const { return items_; }
  constexpr const T* end() const { return items_ + count_; }
  constexpr size_t size() const { return count_; }

 private:
  constexpr initializer_list(const T* items, size_t count) : items_(items), count_(count) {}
  const T* items_ = nullptr;
  size_t count_ = 0;
};
template <class T>
constexpr T&& move(T& value) {
  return static_cast<T&&>(value);
}
}  // namespace std
#endif

/// Prints only in a replay: a whole ensemble would bury the terminal.
template <class... Values>
THRONG_INLINE int throng_printf([[maybe_unused]] const char* format,
                                [[maybe_unused]] Values... values) {
#if defined(THRONG_REPLAY)
  return printf(format, values...);
#else
  return 0;
#endif
}
#define printf throng_printf

enum throng_stream { stdout, stderr };
template <class... Values>
THRONG_INLINE int fprintf(throng_stream /*stream*/, const char* format, Values... values) {
  return printf(format, values...);
}
THRONG_INLINE int fflush(throng_stream /*stream*/) { return 0; }

namespace std {

using ::fflush, ::fprintf, ::memcpy, ::memset, ::printf, ::ptrdiff_t, ::size_t;
using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::uint8_t;
using ::int_fast32_t, ::int_fast64_t, ::uint_fast32_t, ::uint_fast64_t;

template <class T>
struct numeric_limits {
  static constexpr T max() { return T(~0ULL >> (64 - 8 * sizeof(T) + (T(-1) < 0 ? 1 : 0))); }
  static constexpr T min() { return T(-1) < 0 ? T(-max() - 1) : T(0); }
  static constexpr T lowest() { return min(); }
};
template <class T>
  requires throng::traits::same<T, float> || throng::traits::same<T, double>
struct numeric_limits<T> {
  static constexpr T max() { return T(sizeof(T) == 4 ? FLT_MAX : DBL_MAX); }
  static constexpr T min() { return T(sizeof(T) == 4 ? FLT_MIN : DBL_MIN); }
  static constexpr T lowest() { return -max(); }
  static constexpr T epsilon() { return T(sizeof(T) == 4 ? FLT_EPSILON : DBL_EPSILON); }
  static constexpr T infinity() { return INFINITY; }
  static constexpr T quiet_NaN() { return NAN; }
};

template <class First, class Second>
struct pair {
  First first;
  Second second;

  constexpr bool operator==(const pair&) const = default;
  constexpr bool operator<(const pair& other) const {
    return first < other.first || (!(other.first < first) && second < other.second);
  }
  constexpr bool operator>(const pair& other) const { return other < *this; }
};
template <class First, class Second>
constexpr pair<First, Second> make_pair(First first, Second second) {
  return {first, second};
}

template <class T>
constexpr void swap(T& a, T& b) {
  const T kept = a;
  a = b;
  b = kept;
}
template <class T, size_t N>
constexpr void swap(T (&a)[N], T (&b)[N]) {
  for (size_t i = 0; i < N; ++i) swap(a[i], b[i]);
}

}  // namespace std
