// Explicit methods: the classical one with a fixed step, and Dormand and Prince's 5(4) pair.
#pragma once

#include "throng/solve/adaptive.hpp"

namespace throng::solve {

template <class Equations>
class Rk4 {
  static constexpr int n = Equations::size;
  using State = Vector<n>;

 public:
  static constexpr bool smooth = true;
  static constexpr bool lands_on_outputs = true;

  THRONG_INLINE Rk4(const Equations& system, real step, const UsualStep& usual)
      : system_(system), longest_(step), usual_(usual) {}

  THRONG_INLINE void restart(const Position<n>& /*at*/) {}

  THRONG_INLINE Outcome step(Position<n>& at, real limit) {
    const EqualSteps steps = equal_steps<Equations>(at.t, limit, longest_);
    if ((at.steps_left -= steps.count) < 0) return Outcome::too_many_steps;
    before_ = at.x;
    last_ = {at.t, steps.end, steps.length};
    take(steps, at.t, at.x);
    if (all_finite(at.x)) {
      at.move_to(steps.end);
      return Outcome::done;
    }
    // Going through it again to find the time keeps the test out of the loop above.
    int good = 0;
    for (at.x = before_; good < steps.count - 1; ++good) {
      advance(steps.span(at.t, good), {steps.length}, at.x);
      if (!all_finite(at.x)) break;
    }
    at.move_to(steps.span(at.t, good).start);
    return Outcome::not_finite;
  }

  /// The state at this share of the last step, from a shorter one.
  THRONG_INLINE State within(real share) const {
    State x = before_;
    const real length = share * last_.length;
    advance({last_.start, math::min(last_.at(share), last_.end), length}, {length}, x);
    return x;
  }

 private:
  THRONG_INLINE void take(const EqualSteps& steps, real t, State& x) const {
#if defined(__CUDACC_RTC__)
    // In a larger system the rates outweigh the rest, and a second loop only slows the compiler.
    if (n <= 8 && steps.length == usual_.length) {
#pragma unroll 8
      for (int i = 0; i < steps.count; ++i) advance(steps.span(t, i), usual_.parts, x);
      return;
    }
#endif
    for (int i = 0; i < steps.count; ++i) advance(steps.span(t, i), {steps.length}, x);
  }

  THRONG_INLINE void advance(Span span, StepParts parts, State& x) const {
    const real h = parts.whole;
    const real half = parts.half;
    const real sixth = parts.sixth;
    State k1, k2, k3, k4;
    system_.rates(span.start, x, k1);
    system_.rates(span.start + half, vector_of<n>([&](int i) { return x[i] + half * k1[i]; }), k2);
    system_.rates(span.start + half, vector_of<n>([&](int i) { return x[i] + half * k2[i]; }), k3);
    system_.rates(span.end, vector_of<n>([&](int i) { return x[i] + h * k3[i]; }), k4);
    each<n>([&](int i) { x[i] = x[i] + sixth * (k1[i] + 2 * (k2[i] + k3[i])) + sixth * k4[i]; });
  }

  const Equations& system_;
  real longest_;
  UsualStep usual_;
  State before_;
  Span last_;
};

/// Dormand and Prince (1980), with Shampine's interpolant of order 4.
template <class Equations, bool DetectsStiffness>
class DormandPrince {
  static constexpr int n = Equations::size;
  using State = Vector<n>;

 public:
  /// Of the error estimate in one step.
  static constexpr int order = 5;

  THRONG_INLINE void restart(const State& rates) { k7_ = rates; }
  THRONG_INLINE bool is_stiff() const { return DetectsStiffness && steps_at_edge_ >= 15; }

  THRONG_INLINE void attempt(const Equations& system, Span span, const State& x, bool moved,
                             State& next, State& error) {
    const real h = span.length;
    const auto ahead = [&](auto slope) {
      return vector_of<n>([&](int i) { return x[i] + h * slope(i); });
    };
    if (moved) k1_ = k7_;
    State k2;
    system.rates(span.at(real(0.2)), ahead([&](int i) { return real(0.2) * k1_[i]; }), k2);
    next = ahead([&](int i) { return real(3. / 40) * k1_[i] + real(9. / 40) * k2[i]; });
    system.rates(span.at(real(0.3)), next, k3_);
    next = ahead([&](int i) {
      return real(44. / 45) * k1_[i] - real(56. / 15) * k2[i] + real(32. / 9) * k3_[i];
    });
    system.rates(span.at(real(0.8)), next, k4_);
    next = ahead([&](int i) {
      return real(19372. / 6561) * k1_[i] - real(25360. / 2187) * k2[i] +
             real(64448. / 6561) * k3_[i] - real(212. / 729) * k4_[i];
    });
    system.rates(span.at(real(8. / 9)), next, k5_);
    const State sixth = ahead([&](int i) {
      return real(9017. / 3168) * k1_[i] - real(355. / 33) * k2[i] + real(46732. / 5247) * k3_[i] +
             real(49. / 176) * k4_[i] - real(5103. / 18656) * k5_[i];
    });
    system.rates(span.end, sixth, k6_);
    next = ahead([&](int i) {
      return real(35. / 384) * k1_[i] + real(500. / 1113) * k3_[i] + real(125. / 192) * k4_[i] -
             real(2187. / 6784) * k5_[i] + real(11. / 84) * k6_[i];
    });
    system.rates(span.end, next, k7_);
    each<n>([&](int i) {
      error[i] =
          h * (real(71. / 57600) * k1_[i] - real(71. / 16695) * k3_[i] + real(71. / 1920) * k4_[i] -
               real(17253. / 339200) * k5_[i] + real(22. / 525) * k6_[i] - real(1. / 40) * k7_[i]);
    });
    if constexpr (DetectsStiffness) count_edge(h, sixth, next);
  }

  THRONG_INLINE State within(real share, real h, const State& before, const State& after) const {
    const real rest = 1 - share;
    return vector_of<n>([&](int i) {
      const real change = after[i] - before[i];
      const real second = h * k1_[i] - change;
      const real third = change - h * k7_[i] - second;
      const real fourth =
          h *
          (real(-12715105075. / 11282082432) * k1_[i] + real(87487479700. / 32700410799) * k3_[i] -
           real(10690763975. / 1880347072) * k4_[i] + real(701980252875. / 199316789632) * k5_[i] -
           real(1453857185. / 822651844) * k6_[i] + real(69997945. / 29380423) * k7_[i]);
      return before[i] + share * (change + rest * (second + share * (third + rest * fourth)));
    });
  }

 private:
  /// The last two stages share a time, so they estimate the largest eigenvalue. Stability ends
  /// where its product with the step is 3.3; accuracy alone keeps that well below 1.
  THRONG_INLINE void count_edge(real h, const State& sixth, const State& seventh) {
    real rise = 0;
    real run = 0;
    each<n>([&](int i) {
      rise += math::square(k7_[i] - k6_[i]);
      run += math::square(seventh[i] - sixth[i]);
    });
    steps_at_edge_ = math::max(0, steps_at_edge_ + (h * h * rise > real(2.25) * run ? 1 : -1));
  }

  State k1_, k3_, k4_, k5_, k6_, k7_;
  int steps_at_edge_ = 0;
};

}  // namespace throng::solve
