// Runs a few instances of an experiment alone, and keeps all that each of them gives.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/device/device_offer.hpp"
#include "core/device/program.hpp"
#include "core/result/result.hpp"
#include "core/study/lone_point.hpp"

namespace throng {

struct ReplayOptions {
  /// Of a sweep or a sensitivity study, or a fit's condition. At point 0, `first` may count on
  /// through the later points, as the rows of a result do.
  std::uint64_t point = 0;
  std::uint64_t first = 0;
  /// The experiment's result, if there is one. A fit is then replayed at its best values, and a
  /// merged ensemble with the seed that its instance `first` had.
  std::shared_ptr<const Result> result{};
  /// Draws what a study would set, so that the instances cover its ranges.
  bool draws_all = false;
  /// At most `sampled_replicas`. Tallies come back only for a single instance.
  std::uint32_t count = 1;
  Source::Build build = Source::Build::fast;
  bool prints = true;
  /// For a debugger: no child process, and so no limits.
  bool in_this_process = false;
  /// It then returns with what there is.
  double seconds = std::numeric_limits<double>::infinity();
  /// Once this holds, it returns within a moment.
  std::function<bool()> abandoned = [] { return false; };
};

using NamedValue = LonePoint::Setting;

struct InstanceOutcome {
  std::uint64_t replica = 0;
  /// Why it counts as failed, or empty.
  std::string failure{};
  /// Those that are drawn or swept.
  std::vector<NamedValue> parameters{};
  std::vector<NamedValue> scalars{};
  /// Its trace: each array, sample and tally, in `mean`. Samples come even if it did not finish.
  std::vector<ArraySummary> series{};
};

struct Replay {
  /// Of the first: "instance 4 of point 2".
  std::string name;
  std::vector<InstanceOutcome> instances;
  bool finished = false;
  std::string printed;
  /// As a ModelFault says it, or empty.
  std::string fault;
};

/// Throws a Refusal if the experiment is refused or the model does not compile.
[[nodiscard]] Replay replay(Experiment experiment, const DeviceOffer& device,
                            ReplayOptions options);

/// "x at time = 2.5 s", for one cell of a series.
[[nodiscard]] std::string cell_name(const ArraySummary& series, std::size_t cell);

}  // namespace throng
