// What a run has found so far. The window draws it, and the JSON and the HDF5 file list it.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/device/kernel_use.hpp"
#include "core/model/plan.hpp"
#include "core/result/fit_summary.hpp"

namespace throng {

/// Stands for a figure that cannot be known yet, such as the error of a single instance.
inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

inline constexpr std::array<double, 9> quantile_levels{0.01, 0.025, 0.05,  0.25, 0.5,
                                                       0.75, 0.95,  0.975, 0.99};

/// Exact counts in equal bins [edge, next edge).
struct Histogram {
  std::vector<double> edges;
  std::vector<std::uint64_t> counts;
  std::uint64_t below = 0;
  std::uint64_t above = 0;
};

/// A scalar or derived output over the instances that succeeded. A derived one has a mean, an
/// error and their histories only.
struct ScalarSummary {
  std::string name;
  std::string label;
  std::string unit;
  bool derived = false;
  double mean = unknown;
  /// The standard error of the mean.
  double error = unknown;
  double deviation = unknown;
  double min = unknown;
  double max = unknown;
  /// At `quantile_levels`, or empty.
  std::vector<double> quantiles{};
  Histogram histogram{};
  /// At `Result::history_instances`.
  std::vector<double> mean_history{};
  std::vector<double> error_history{};
};

/// An array, tally or sample output, in row-major order over its axes.
struct ArraySummary {
  std::string name;
  std::string label;
  std::string unit;
  /// A sample's first axis is "sample": the instance that each row came from.
  std::vector<Axis> axes;
  /// For a sample, the values themselves.
  std::vector<double> mean{};
  /// Each of the rest is empty where it has no meaning: a sample has neither, and a tally has no
  /// deviation. A tally's error is NaN in a cell that nothing reached.
  std::vector<double> error{};
  std::vector<double> deviation{};
  std::vector<double> observed{};
  /// [level of `quantile_levels`][cell], in an ensemble whose manifest asks for them.
  std::vector<double> quantiles{};
};

/// One of the parameters that a sweep or a sensitivity study moves.
struct Factor {
  /// "density" or "T.hb.Kr"; "T" where a grid gives all of its elements the same value.
  std::string name;
  std::string label{};
  std::string unit{};
  /// Whether it is best drawn on a logarithmic axis.
  bool log = false;
  /// In a grid, the values along its axis; in any other sweep, its value at each point.
  std::vector<double> values{};
  /// For a choice or a boolean, the text that each value is an index of.
  std::vector<std::string> texts{};

  /// "0.25" or "rk4".
  [[nodiscard]] std::string text_of(double value) const;
};

/// A scalar or derived output at each point of a sweep. NaN where nothing is known.
struct PointColumn {
  std::string name;
  std::string label{};
  std::string unit{};
  bool derived = false;
  std::vector<double> mean{};
  std::vector<double> error{};
  std::vector<double> deviation{};
};

/// All points of a sweep. A running sweep shares one table among its snapshots and goes on writing
/// past their `SweepSummary::finished`, so read the figures through the summary.
struct PointTable {
  /// Whether the points are every combination of the factors' values, the last changing fastest.
  bool grid = true;
  std::vector<Factor> factors;
  std::vector<PointColumn> outputs{};
  /// Finished at each point, failures included; and those that failed.
  std::vector<std::uint64_t> instances;
  std::vector<std::uint64_t> failed;

  [[nodiscard]] std::uint64_t points() const { return instances.size(); }
  [[nodiscard]] double value(std::size_t factor, std::uint64_t point) const;
  /// One for each factor of a grid, or else one called "point".
  [[nodiscard]] std::vector<Axis> axes() const;
};

struct Estimate {
  double mean = unknown;
  /// The standard error of the mean.
  double error = unknown;
  /// NaN for a derived output.
  double deviation = unknown;
};

/// A host part's failed diagnostic at one point.
struct PointWarning {
  std::uint64_t point = 0;
  std::string text;
};

/// Points finish in order. A sweep's arrays and tallies are in `Result::arrays`, with a leading
/// axis for each factor of a grid, or else one called "point". It has no `Result::scalars`.
struct SweepSummary {
  /// Null unless the study is a sweep.
  std::shared_ptr<const PointTable> table;
  /// The points whose entries in the table are final. Once the run is over, the last of them may
  /// have fewer instances than planned.
  std::uint64_t finished = 0;
  /// Each output so far at point `finished`, if that is under way.
  std::vector<Estimate> under_way;
  /// In order of point; the first 100,000.
  std::vector<PointWarning> warnings;

  /// NaN at a point that has not been reached.
  [[nodiscard]] Estimate at(std::size_t output, std::uint64_t point) const;
};

/// A share of an output's variance, with its 95% interval. Noise can make an estimate negative.
struct SobolIndex {
  double estimate = unknown;
  double low = unknown;
  double high = unknown;

  /// If so, show "indistinguishable from zero" and no figure.
  [[nodiscard]] bool indistinguishable_from_zero() const { return low <= 0 || estimate <= 0; }
  /// As it is shown, since no share is negative.
  [[nodiscard]] SobolIndex without_negatives() const;
};

struct OutputIndices {
  std::string name;
  std::string label{};
  std::string unit{};
  double mean = unknown;
  /// If this is 0, the output never changed and its indices are NaN.
  double variance = unknown;
  /// For each factor: its share alone, and with all of its interactions.
  std::vector<SobolIndex> first{};
  std::vector<SobolIndex> total{};
};

/// Empty unless the study is a sensitivity study, which has no `Result::scalars` or arrays.
struct SensitivitySummary {
  /// Without values.
  std::vector<Factor> factors;
  std::vector<OutputIndices> outputs;
  /// The base samples that the indices rest on, and those left out because an instance failed.
  std::uint64_t samples = 0;
  std::uint64_t dropped = 0;
};

/// How near an ensemble is to one of `Study::until`.
struct TargetProgress {
  std::string output;
  /// Half the width of the 95% interval, wanted and reached, in the output's unit.
  double wanted = unknown;
  double reached = unknown;
  /// The instances that it will take in all, or NaN while that cannot be told.
  double instances_needed = unknown;
  bool met = false;
  /// Why its error cannot be trusted yet, such as an event with no hits; or empty.
  std::string obstacle{};
};

/// What an ensemble needs in order to go on.
struct EnsembleState;
/// Where the instances of a merged result came from.
struct Merged;

struct FailureCount {
  /// As in the `status` column of the rows.
  int status = 0;
  std::string cause;
  std::uint64_t count = 0;
  std::uint64_t first_instance = 0;
};

/// One launch as the device timed it. In a long run neighbours are merged to bound the memory.
struct LaunchTiming {
  /// Seconds since the first launch began.
  double start = 0;
  /// The model's kernel.
  double kernel_seconds = 0;
  /// Drawing parameters and reducing outputs, on the device.
  double reduce_seconds = 0;
  /// Copies to the host, which overlap the next launch.
  double copy_seconds = 0;
  /// Instances' worth of work done; fractional while long instances are under way.
  double instances = 0;
  std::uint64_t copied_bytes = 0;
  std::uint64_t launches = 1;
  /// Among `Provenance::lanes`.
  std::uint64_t lane = 0;
};

struct Seconds {
  double compile = 0;
  /// All kernels: the model's, and those that draw parameters and reduce outputs. With several
  /// devices, this and `copy` are means over them.
  double kernel = 0;
  double copy = 0;
  /// From the first launch to the last commit, less pauses.
  double running = 0;
  /// From the start of the run, less pauses: also opening the device and compiling.
  double wall = 0;
};

enum class Status : std::uint8_t { compiling, running, paused, done, cancelled, failed };

[[nodiscard]] std::string name_of(Status status);
[[nodiscard]] constexpr bool is_over(Status status) { return status >= Status::done; }

/// What stays the same throughout a run.
struct Provenance {
  /// With every effective setting.
  Experiment experiment;
  Manifest manifest;
  std::map<std::string, std::string> sources;
  std::vector<InputRecord> inputs;
  /// The sentence for each status of an instance.
  std::vector<std::string> causes;
  /// "gpu:0 (NVIDIA H100 80GB HBM3)", or for several "gpu:0, gpu:1 (2 × NVIDIA H200)".
  std::string device;
  /// Of Throng, the compiler and the driver, by name.
  std::map<std::string, std::string> versions;
  /// UTC, ISO 8601.
  std::string started;
  /// Known once the model is compiled. A result file does not keep it.
  KernelUse kernel{};
  /// The name of each device that shared the work, such as "gpu:1". Empty if there was one.
  std::vector<std::string> lanes{};
};

struct Result {
  std::shared_ptr<const Provenance> provenance;
  Status status = Status::compiling;
  /// Why the run failed.
  std::string error;
  /// Failed instances, an unfinished run and failed diagnostics, a sentence each.
  std::vector<std::string> warnings;
  /// What befell the run but takes nothing from its answer, such as a resume or a lost device.
  std::vector<std::string> notices;

  /// The run ended before its work did: it was cancelled, or `Study::seconds` ran out.
  bool unfinished = false;

  /// With `Study::until`, the instances that it is expected to take.
  std::uint64_t planned = 0;
  /// Finished and counted, failures included.
  std::uint64_t instances = 0;
  std::uint64_t failed = 0;
  std::vector<FailureCount> failures;
  /// From 0 to 1, counting instances that are under way.
  double progress = 0;
  double seconds_left = unknown;

  std::vector<ScalarSummary> scalars;
  /// Shared, since a large tally changes less often than the rest.
  std::vector<std::shared_ptr<const ArraySummary>> arrays;
  /// The counts at which the histories were taken: about 16 for each doubling, and the last.
  std::vector<std::uint64_t> history_instances;

  /// The output that holds the run back is the first.
  std::vector<TargetProgress> targets;
  /// Every target is met, and no warning stands.
  bool converged = false;
  /// Set once an ensemble is over: it can then be extended, with `RunOptions::earlier`.
  std::shared_ptr<const EnsembleState> state;
  /// Set, in place of `state`, if it pools ensembles with several seeds.
  std::shared_ptr<const Merged> merged;

  SweepSummary sweep;
  SensitivitySummary sensitivity;
  FitSummary fit;

  std::vector<LaunchTiming> launches;
  Seconds seconds;

  [[nodiscard]] const ScalarSummary* scalar(const std::string& name) const;
  [[nodiscard]] const ArraySummary* array(const std::string& name) const;
};

}  // namespace throng
