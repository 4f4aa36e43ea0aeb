// What the solvers ask of a system of equations, and the values that they share.
#pragma once

#include "throng/model.hpp"

/// For the functions of a large system, of which one copy is enough.
#if defined(__CUDACC_RTC__)
#define THRONG_OUTLINE __noinline__
#else
#define THRONG_OUTLINE __attribute__((noinline))
#endif

namespace throng::solve {

inline constexpr real epsilon = sizeof(real) == sizeof(float) ? 0x1p-23 : 0x1p-52;
/// Later than any time.
inline constexpr real never = real(3e38);

template <int N>
struct Vector {
  real cells[N > 0 ? N : 1];

  THRONG_INLINE real& operator[](int i) { return cells[i]; }
  THRONG_INLINE real operator[](int i) const { return cells[i]; }
};

/// `f(i)` for i from 0 to N - 1. A short loop is unrolled, so that vectors can stay in registers.
template <int N, class F>
THRONG_INLINE void each(F f) {
  if constexpr (N <= 16) {
    THRONG_UNROLL
    for (int i = 0; i < N; ++i) f(i);
  } else {
    _Pragma("GCC unroll 1") for (int i = 0; i < N; ++i) f(i);
  }
}

/// The vector whose elements are `f(i)`.
template <int N, class F>
THRONG_INLINE Vector<N> vector_of(F f) {
  Vector<N> vector;
  each<N>([&](int i) { vector[i] = f(i); });
  return vector;
}

template <int N>
THRONG_INLINE bool all_finite(const Vector<N>& x) {
  real zero = 0;
  each<N>([&](int i) { zero += x[i] * 0; });
  return zero == 0;
}

/// A system derives from this, defines `void rates(real t, const State& x, State& dx) const`, and
/// hides whichever of these defaults do not suit it.
template <int N>
struct System {
  static constexpr int size = N;
  using State = Vector<N>;

  /// An adaptive method takes at least this many steps, so as not to stride over a brief change.
  static constexpr int least_steps = 1;
  /// 1 / the shortest time scale, from which a fixed step is chosen if none is given.
  THRONG_INLINE real fastest_rate(const State& /*x*/) const { return 0; }

  /// The first time after t at which a rate or a trigger jumps. No step crosses it.
  THRONG_INLINE real next_switch(real /*t*/, const State& /*x*/) const { return never; }
  /// The same for a time at which a rate has a corner.
  THRONG_INLINE real next_corner(real /*t*/) const { return never; }

  /// Up to 64. An event fires when its bit of `triggers` turns from 0 to 1.
  static constexpr int events = 0;
  /// The events that fire if their trigger holds from the start.
  static constexpr u64 eager_events = 0;
  THRONG_INLINE u64 triggers(real /*t*/, const State& /*x*/) const { return 0; }
  THRONG_INLINE void fire(u64 /*events*/, real /*t*/, State& /*x*/) const {}

  /// The number of values, given by `watch(t, x, Vector<peaks>&)`, whose maxima are wanted.
  static constexpr int peaks = 0;
};

/// The multiples of its step that the classical method uses.
struct StepParts {
  real whole = 0;
  real half = whole / 2;
  real sixth = whole / 6;
};

/// The step that most instances take, straight from `in.tables`. It changes no result. A GPU reads
/// the parts as constants, where its registers could not supply three operands on every cycle.
struct UsualStep {
  /// A copy of `parts.whole`, since a constant that is compared ends up in a register.
  real length = 0;
  StepParts parts{};
};

struct Settings {
  real t_end;
  real rtol = real(1e-6);
  real atol = real(1e-12);
  /// The longest step. With 0 the method chooses.
  real step = 0;
  int max_steps = 1'000'000;
  UsualStep usual{};
};

enum class Outcome {
  done,
  not_finite,
  stalled,
  too_many_steps,
  negative_rate,
  endless_events,
  // Only a stepper gives these.
  rejected,
  stiff,
};

/// How far a solution has come.
template <int N>
struct Position {
  Vector<N> x;
  int steps_left;
  real t = 0;
  /// What rounding has left out of t, so that steps far shorter than its last place still add up.
  real carry = 0;

  THRONG_INLINE real left_until(real limit) const { return (limit - t) - carry; }
  THRONG_INLINE void move_to(real time) {
    t = time;
    carry = 0;
  }
  THRONG_INLINE void move_by(real step, real limit) {
    const real whole = step + carry;
    const real later = math::min(t + whole, limit);
    carry = whole - (later - t);
    t = later;
  }
};

/// A step's times. `end` is given apart, since start + length might round to beyond a switch.
struct Span {
  real start, end, length;

  THRONG_INLINE real at(real share) const { return start + share * length; }
};

/// Equal steps that end exactly on a limit.
struct EqualSteps {
  real length;
  /// Of those, how many to take now, and the time after them.
  int count;
  real end;

  /// Step i of those that begin at t.
  THRONG_INLINE Span span(real t, int i) const {
    const real start = t + real(i) * length;
    return {start, math::min(start + length, end), length};
  }
};

template <class Equations>
THRONG_INLINE real fixed_step(const Equations& system, const Settings& settings,
                              const typename Equations::State& x) {
  if (settings.step > 0) return settings.step;
  const real usual = settings.t_end / 1000;
  const real rate = 20 * system.fastest_rate(x);
  return math::is_finite(rate) && rate * usual > 1 ? 1 / rate : usual;
}

/// All the way to the limit, unless the system has events or peaks to look for after each step.
template <class Equations>
THRONG_INLINE EqualSteps equal_steps(real t, real limit, real longest) {
  // Rounding in the quotient must not add a step.
  const real wanted = ceil((limit - t) / longest * (1 - 4 * epsilon) - real(0.01));
  const int count = int(math::min(math::max(wanted, real(1)), real(2e9)));
  // Nor may rounding in the times alter a step that divides them.
  const bool divides = fabs(t + real(count) * longest - limit) <= 2 * epsilon * limit;
  const real length = divides ? longest : (limit - t) / real(count);
  if (Equations::events + Equations::peaks == 0 || count == 1) return {length, count, limit};
  return {(t + length) - t, 1, t + length};
}

/// Straight lines through measured values. `knots` holds a time, its value, the next time, and so
/// on, for at least two times.
struct Forcing {
  const real* knots;
  int count;

  THRONG_INLINE real slope(real t) const { return slope_of(line_at(t)); }
  THRONG_INLINE real value(real t) const {
    const real* line = line_at(t);
    return line[1] + (t - line[0]) * slope_of(line);
  }
  THRONG_INLINE real next_corner(real t) const {
    const real end = line_at(t)[2];
    return end > t ? end : never;
  }

 private:
  THRONG_INLINE static real slope_of(const real* line) {
    return (line[3] - line[1]) / (line[2] - line[0]);
  }
  THRONG_INLINE const real* line_at(real t) const {
    int low = 0;
    for (int high = count - 1; high - low > 1;) {
      const int middle = (low + high) / 2;
      (knots[2 * middle] <= t ? low : high) = middle;
    }
    return knots + 2 * low;
  }
};

}  // namespace throng::solve
