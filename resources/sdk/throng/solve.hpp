// Solves a system of equations from time 0, with any method: outputs at given times, events and
// peaks. docs/equations.md describes it.
#pragma once

#include "throng/solve/rosenbrock.hpp"
#include "throng/solve/runge_kutta.hpp"
#include "throng/solve/stochastic.hpp"

namespace throng::solve {

/// When the state is to be recorded, in rising order.
struct Times {
  const real* values = nullptr;
  int count = 0;
  /// If not, nothing is recorded, but the steps are the same.
  bool wanted = true;
};

/// `record(i, t, x)` is called for each of the times, after any event at that time. Call one
/// method, once.
template <class Equations, class Record>
class Solution {
  static constexpr int n = Equations::size;
  static constexpr int peaks = Equations::peaks;
  static constexpr int cascade_limit = 1000;
  using State = Vector<n>;

 public:
  THRONG_INLINE Solution(const Equations& system, const Settings& settings,
                         const typename Equations::State& start, Times times, Record record)
      : system_(system),
        settings_(settings),
        times_(times),
        record_(record),
        at_{start, settings.max_steps},
        triggered_(system.triggers(0, start) & ~Equations::eager_events) {
    each<peaks>([&](int k) { peaks_[k] = -never; });
  }

  THRONG_INLINE Outcome rk4() {
    return run(Rk4(system_, fixed_step(system_, settings_, at_.x), settings_.usual));
  }
  THRONG_INLINE Outcome rk45() { return adapt<DormandPrince<Equations, false>>(); }
  THRONG_INLINE Outcome rosenbrock() { return adapt<Rosenbrock<Equations>>(); }
  /// `rk45` until the system turns out to be stiff, and `rosenbrock` from there on.
  THRONG_INLINE Outcome rk45_or_rosenbrock() {
    const Outcome outcome = adapt<DormandPrince<Equations, true>>();
    const bool hopeful =
        outcome == Outcome::stiff || outcome == Outcome::stalled || outcome == Outcome::not_finite;
    return hopeful ? rosenbrock() : outcome;
  }
  THRONG_INLINE Outcome euler_maruyama(Random& random) {
    return ito<Scheme::euler_maruyama>(random);
  }
  THRONG_INLINE Outcome platen(Random& random) { return ito<Scheme::platen>(random); }
  THRONG_INLINE Outcome gillespie(Random& random) { return run(Gillespie(system_, random)); }

  /// Where the method ended, or gave up.
  THRONG_INLINE real time() const { return at_.t; }
  THRONG_INLINE const State& state() const { return at_.x; }
  THRONG_INLINE real peak(int k) const { return peaks_[k]; }

 private:
  template <class Method>
  THRONG_INLINE Outcome adapt() {
    return run(Adaptive<Equations, Method>(system_, settings_));
  }
  template <Scheme Kind>
  THRONG_INLINE Outcome ito(Random& random) {
    return run(Ito<Equations, Kind>(system_, fixed_step(system_, settings_, at_.x), random));
  }

  template <class Stepper>
  THRONG_INLINE Outcome run(Stepper&& stepper) {
    // The start is a switch too, if anything compares the time with 0.
    bool switching = at_.t == 0 && system_.next_switch(-real(1e-30), at_.x) == 0;
    while (true) {
      if (!settle()) return Outcome::endless_events;
      record_until_now();
      if (at_.t >= settings_.t_end) return Outcome::done;
      if (switching) {
        at_.move_to(neighbour(at_.t, 1));
        switching = false;
        continue;
      }
      const real next_switch = system_.next_switch(at_.t, at_.x);
      const real stop = math::min(settings_.t_end, neighbour(next_switch, -1));
      const Outcome outcome = run_until(stepper, stop);
      if (outcome != Outcome::done) return outcome;
      switching = !interrupted_ && next_switch <= settings_.t_end;
      if (switching && --at_.steps_left < 0) return Outcome::too_many_steps;
      if (switching) at_.move_to(next_switch);
    }
  }

  /// Steps until `stop`, or until an event is due.
  template <class Stepper>
  THRONG_INLINE Outcome run_until(Stepper& stepper, real stop) {
    stepper.restart(at_);
    interrupted_ = false;
    while (at_.t < stop && !interrupted_) {
      const real corner = system_.next_corner(at_.t);
      real limit = corner < never ? math::min(stop, corner) : stop;
      if constexpr (Stepper::lands_on_outputs) {
        record_until_now();
        if (recorded_ < times_.count) limit = math::min(limit, times_.values[recorded_]);
      }
      const real start = at_.t;
      const Outcome outcome = stepper.step(at_, limit);
      if (outcome == Outcome::done) {
        look_back(stepper, {start, at_.t, at_.t - start});
      } else if (outcome != Outcome::rejected) {
        return outcome;
      }
    }
    return Outcome::done;
  }

  /// Cuts the last step short at its first event, and takes its outputs and peaks.
  template <class Stepper>
  THRONG_INLINE void look_back(const Stepper& stepper, Span span) {
    if constexpr (Stepper::smooth) {
      real reached = 1;
      if constexpr (Equations::events > 0) reached = find_event(stepper, span);
      if constexpr (peaks > 0) find_peaks(stepper, span, reached);
      if constexpr (!Stepper::lands_on_outputs) {
        for (; times_.wanted && recorded_ < times_.count; ++recorded_) {
          const real t = times_.values[recorded_];
          if (t >= at_.t) break;
          record_(recorded_, t, stepper.within((t - span.start) / span.length));
        }
      }
    } else {
      interrupted_ = rises(at_.t, at_.x);
      note_peaks();
    }
  }

  /// Whether an event is due in this state. If none is, its triggers become the latest.
  THRONG_INLINE bool rises(real t, const State& x) {
    const u64 now = system_.triggers(t, x);
    if ((now & ~triggered_) != 0) return true;
    triggered_ = now;
    return false;
  }

  /// Looks at each quarter of the step, then bisects. Gives the share of the step that stands.
  template <class Stepper>
  THRONG_INLINE real find_event(const Stepper& stepper, Span span) {
    real low = 0;
    real high = 1;
    while (interrupted_ ? high - low > epsilon : low < 1) {
      const real share = interrupted_ ? (low + high) / 2 : low + real(0.25);
      const real t = share < 1 ? math::min(span.at(share), span.end) : span.end;
      const State x = share < 1 ? stepper.within(share) : at_.x;
      if (rises(t, x)) {
        interrupted_ = true;
        high = share;
        at_.x = x;
        at_.move_to(t);
      } else {
        low = share;
      }
    }
    return high;
  }

  /// Looks at each quarter of the step, and closes in on the best if it could be a record.
  template <class Stepper>
  THRONG_INLINE void find_peaks(const Stepper& stepper, Span span, real reached) {
    each<peaks>([&](int k) {
      real best = -never;
      real worst = never;
      real place = 0;
      real centre = 0;
      real width = reached / 4;
      for (int probe = 0; probe < 5 + 2 * 9; ++probe) {
        if (probe == 5 && best + (best - worst) <= peaks_[k]) break;
        if (probe >= 5 && probe % 2 == 1) {
          centre = place;
          width /= 2;
        }
        const real tried = probe < 5 ? real(probe) * width : centre + (probe % 2 ? width : -width);
        const real share = math::min(math::max(tried, real(0)), reached);
        Vector<peaks> values;
        system_.watch(span.at(share), stepper.within(share), values);
        if (values[k] > best) place = share;
        best = math::max(best, values[k]);
        worst = math::min(worst, values[k]);
      }
      peaks_[k] = math::max(peaks_[k], best);
    });
  }

  THRONG_INLINE void note_peaks() {
    if constexpr (peaks > 0) {
      Vector<peaks> values;
      system_.watch(at_.t, at_.x, values);
      each<peaks>([&](int k) { peaks_[k] = math::max(peaks_[k], values[k]); });
    }
  }

  /// Fires the events that are due, and those that they set off. False if there is no end to them.
  THRONG_INLINE bool settle() {
    for (int round = 0; round < cascade_limit; ++round) {
      note_peaks();
      const u64 now = system_.triggers(at_.t, at_.x);
      const u64 due = now & ~triggered_;
      triggered_ = now;
      if (due == 0) return true;
      system_.fire(due, at_.t, at_.x);
    }
    return false;
  }

  THRONG_INLINE void record_until_now() {
    for (; recorded_ < times_.count && times_.values[recorded_] <= at_.t; ++recorded_) {
      if (times_.wanted) record_(recorded_, at_.t, at_.x);
    }
  }

  /// The next number above or below a time that is not negative.
  THRONG_INLINE static real neighbour(real t, int side) {
    if constexpr (sizeof(real) == sizeof(int)) {
      return bit_cast<float>(bit_cast<int>(float(t)) + side);
    } else {
      return real(bit_cast<double>(bit_cast<i64>(double(t)) + side));
    }
  }

  const Equations& system_;
  Settings settings_;
  Times times_;
  Record record_;
  Position<n> at_;
  u64 triggered_;
  Vector<peaks> peaks_;
  int recorded_ = 0;
  bool interrupted_ = false;
};

}  // namespace throng::solve
