// A run's launches and clocks, in bounded memory.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "core/result/result.hpp"

namespace throng {

class Timeline {
 public:
  explicit Timeline(std::size_t lanes = 1) : lanes_(lanes) {}

  /// After a load, the devices' clocks start again from 0.
  void loaded(double compile_seconds);
  void add(LaunchTiming launch);
  /// Takes back work that will have to be done again.
  void forget(double instances) { work_ -= instances; }
  void set_paused(bool paused);
  /// Takes over the clocks of an earlier part of the run, and as many of its lanes as this has.
  void go_on_from(const Timeline& earlier);

  /// Instances' worth of work done, counting those under way.
  [[nodiscard]] double work() const { return work_; }
  /// Since the run began, less pauses.
  [[nodiscard]] double wall_seconds() const;
  /// The same, less starting the devices and compiling.
  [[nodiscard]] double working_seconds() const { return wall_seconds() - loading_seconds_; }
  /// Sets the launches and the seconds.
  void summarise(Result& result) const;

  template <class Archive>
  void serialize(Archive& archive) {
    double wall = wall_seconds();
    archive(wall, first_load_, loading_seconds_, seconds_, work_, lanes_);
    set_wall_seconds(wall);
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Lane {
    std::vector<LaunchTiming> launches;
    std::uint64_t launches_per_entry = 1;
  };

  void set_wall_seconds(double seconds);

  Clock::time_point start_ = Clock::now();
  std::optional<Clock::time_point> paused_since_;
  /// In `wall_seconds`.
  std::optional<double> first_load_;
  /// When the run was last taken up, until its devices have loaded.
  std::optional<double> loading_since_ = 0;
  double loading_seconds_ = 0;
  double device_clock_offset_ = 0;
  Seconds seconds_;
  double work_ = 0;
  std::vector<Lane> lanes_;
};

}  // namespace throng
