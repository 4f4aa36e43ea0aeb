// The inner loops of two models, written for a compiler to vectorise, in double precision. It
// prints one JSON line.
//   g++ -std=c++20 -O3 -march=native -ffast-math vector_loops.cpp
//   ./a.out lennard-jones|kw94 THREADS
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <future>
#include <random>
#include <string>
#include <vector>

namespace {

/// Metropolis moves at the state of resources/examples/lennard-jones.toml.
class Liquid {
 public:
  Liquid() {
    for (int i = 0; i < count; ++i) {
      // A face-centred cubic lattice of 5 cells a side.
      const std::array cell{i / 4 % 5, i / 20 % 5, i / 100};
      for (int axis = 0; axis < 3; ++axis) {
        at_[axis][i] = (cell[axis] + (i % 4 != 3 && i % 4 != axis ? 0.5 : 0)) * edge_ / 5;
      }
    }
  }

  /// Returns the share of moves that were accepted.
  double sweep() {
    int accepted = 0;
    for (int i = 0; i < count; ++i) {
      const Point from{at_[0][i], at_[1][i], at_[2][i]};
      Point to = from;
      for (double& x : to) x += 0.128 * (2 * uniform() - 1);
      const bool moves = energy(i, to) - energy(i, from) < -0.85 * std::log(uniform());
      for (int axis = 0; axis < 3 && moves; ++axis) at_[axis][i] = to[axis];
      accepted += moves ? 1 : 0;
    }
    return static_cast<double>(accepted) / count;
  }

  static constexpr int count = 500;

 private:
  using Point = std::array<double, 3>;
  /// Whole vectors, so that the loop has no remainder.
  static constexpr int places = 512;

  double uniform() { return (static_cast<double>(random_() >> 11) + 0.5) * 0x1p-53; }

  [[nodiscard]] double energy(long own, Point point) const {
    double sum = 0;
    for (long j = 0; j < places; ++j) {
      double r2 = j == own || j >= count ? 100 : 0;
      for (int axis = 0; axis < 3; ++axis) {
        const double apart = at_[axis][j] - point[axis];
        const double nearest = apart - edge_ * std::rint(apart / edge_);
        r2 += nearest * nearest;
      }
      const double s = 1 / (r2 * r2 * r2);
      sum += r2 < 9 ? s * s - s : 0;
    }
    return 4 * sum;
  }

  alignas(64) std::array<std::array<double, places>, 3> at_{};
  double edge_ = std::cbrt(count / 0.776);
  std::mt19937_64 random_{std::random_device{}()};
};

/// The Emax sums of one KW94 solve, with made-up rewards and none of its look-ups.
class Emax {
 public:
  Emax() {
    std::mt19937_64 random{std::random_device{}()};
    for (auto& shocks : shocks_) {
      for (double& shock : shocks) shock = std::normal_distribution()(random);
    }
  }

  double solve() {
    for (int state = 0; state < 163'410; ++state) {
      const double reward = state * 1e-5;
      double sum = 0;
      for (int d = 0; d < draws; ++d) {
        sum += std::max(std::max(reward * shocks_[0][d] + 0.1, (reward + 1) * shocks_[1][d] + 0.2),
                        std::max(shocks_[2][d] + reward, shocks_[3][d] - reward));
      }
      total_ += sum / draws;
    }
    return total_;
  }

 private:
  static constexpr int draws = 500;
  alignas(64) std::array<std::array<double, 504>, 4> shocks_{};
  double total_ = 0;
};

/// Calls of `work` in a second, summed over threads that each have a copy of it.
template <class Work>
double rate(int threads, const Work& work) {
  const auto time = [](Work own) {
    const auto start = std::chrono::steady_clock::now();
    std::chrono::duration<double> taken{};
    int calls = 0;
    for (; taken.count() < 0.7; ++calls, taken = std::chrono::steady_clock::now() - start) {
      [[maybe_unused]] const volatile double kept = own();
    }
    return calls / taken.count();
  };
  std::vector<std::future<double>> rates(static_cast<std::size_t>(threads));
  for (auto& part : rates) part = std::async(std::launch::async, time, work);
  double sum = 0;
  for (auto& part : rates) sum += part.get();
  return sum;
}

template <class Work>
void report(double each, int threads, const Work& work) {
  std::printf("{\"one_thread\": %.4g, \"all_threads\": %.4g}\n", each * rate(1, work),
              each * rate(threads, work));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const int threads = std::stoi(argv[2]);
  if (std::string(argv[1]) == "kw94") {
    report(1, threads, [emax = Emax()]() mutable { return emax.solve(); });
  } else {
    report(Liquid::count, threads, [liquid = Liquid()]() mutable { return liquid.sweep(); });
  }
}
