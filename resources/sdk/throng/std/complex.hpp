// <complex>, by the textbook formulas: infinite parts get no special care.
#pragma once

#include "throng/std/math.hpp"

namespace std {

template <class T>
class complex {
 public:
  using value_type = T;

  constexpr complex(T real = 0, T imag = 0) : real_(real), imag_(imag) {}
  template <class Other>
  constexpr explicit(sizeof(Other) > sizeof(T)) complex(complex<Other> z)
      : real_(T(z.real())), imag_(T(z.imag())) {}

  constexpr T real() const { return real_; }
  constexpr T imag() const { return imag_; }
  constexpr void real(T value) { real_ = value; }
  constexpr void imag(T value) { imag_ = value; }

  friend constexpr bool operator==(complex a, complex b) {
    return a.real_ == b.real_ && a.imag_ == b.imag_;
  }
  friend constexpr complex operator+(complex z) { return z; }
  friend constexpr complex operator-(complex z) { return {-z.real_, -z.imag_}; }
  friend constexpr complex operator+(complex a, complex b) {
    return {a.real_ + b.real_, a.imag_ + b.imag_};
  }
  friend constexpr complex operator-(complex a, complex b) { return a + -b; }
  friend constexpr complex operator*(complex a, complex b) {
    return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_};
  }
  friend constexpr complex operator*(complex z, T x) { return {z.real_ * x, z.imag_ * x}; }
  friend constexpr complex operator*(T x, complex z) { return z * x; }
  friend constexpr complex operator/(complex z, T x) { return {z.real_ / x, z.imag_ / x}; }
  /// The divisor is scaled first, so that its square neither overflows nor vanishes.
  friend constexpr complex operator/(complex a, complex b) {
    const T scale = (b.real_ < 0 ? -b.real_ : b.real_) + (b.imag_ < 0 ? -b.imag_ : b.imag_);
    const complex turn = complex(b.real_, -b.imag_) / scale;
    return a * turn / (b * turn).real_;
  }

  constexpr complex& operator+=(auto other) { return *this = *this + other; }
  constexpr complex& operator-=(auto other) { return *this = *this - other; }
  constexpr complex& operator*=(auto other) { return *this = *this * other; }
  constexpr complex& operator/=(auto other) { return *this = *this / other; }

 private:
  T real_;
  T imag_;
};

template <class T>
constexpr T real(complex<T> z) {
  return z.real();
}
template <class T>
constexpr T imag(complex<T> z) {
  return z.imag();
}
template <class T>
constexpr complex<T> conj(complex<T> z) {
  return {z.real(), -z.imag()};
}
template <class T>
constexpr T norm(complex<T> z) {
  return z.real() * z.real() + z.imag() * z.imag();
}
template <class T>
T abs(complex<T> z) {
  return hypot(z.real(), z.imag());
}
template <class T>
T arg(complex<T> z) {
  return atan2(z.imag(), z.real());
}
template <class T>
complex<T> polar(T radius, T angle = 0) {
  return {radius * cos(angle), radius * sin(angle)};
}

template <class T>
complex<T> exp(complex<T> z) {
  return polar(exp(z.real()), z.imag());
}
template <class T>
complex<T> log(complex<T> z) {
  return {log(abs(z)), arg(z)};
}
/// The smaller part comes from the larger, where a difference would cancel.
template <class T>
complex<T> sqrt(complex<T> z) {
  const T larger = sqrt(abs(z) / 2 + fabs(z.real()) / 2);
  const T smaller = larger == 0 ? 0 : fabs(z.imag()) / (2 * larger);
  return z.real() < 0 ? complex<T>(smaller, copysign(larger, z.imag()))
                      : complex<T>(larger, copysign(smaller, z.imag()));
}
template <class T>
complex<T> pow(complex<T> z, complex<typename complex<T>::value_type> power) {
  return z == complex<T>() ? complex<T>(power == z ? 1 : 0) : exp(power * log(z));
}
template <class T>
complex<T> cosh(complex<T> z) {
  return {cosh(z.real()) * cos(z.imag()), sinh(z.real()) * sin(z.imag())};
}
template <class T>
complex<T> sinh(complex<T> z) {
  return {sinh(z.real()) * cos(z.imag()), cosh(z.real()) * sin(z.imag())};
}
template <class T>
complex<T> cos(complex<T> z) {
  return cosh(complex<T>(-z.imag(), z.real()));
}
template <class T>
complex<T> sin(complex<T> z) {
  const complex<T> turned = sinh(complex<T>(-z.imag(), z.real()));
  return {turned.imag(), -turned.real()};
}

inline namespace literals {
inline namespace complex_literals {
consteval complex<double> operator""i(long double x) { return {0, double(x)}; }
consteval complex<double> operator""i(unsigned long long x) { return {0, double(x)}; }
}  // namespace complex_literals
}  // namespace literals

}  // namespace std
