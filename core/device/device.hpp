// What the engine asks of a device, and what it gets back. Every message is plain data.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/device/parcel.hpp"
#include "core/device/program.hpp"
#include "core/result/result.hpp"
#include "throng/engine/generation.hpp"
#include "throng/engine/sketch.hpp"

namespace throng {

/// What a device says once it has loaded a program.
struct Capacity {
  /// Instances that run at the same time.
  std::uint32_t wave = 1;
  /// The same on a GPU, but 1 on a CPU: a study may suit itself to this, and never to the threads.
  std::uint32_t breadth = 1;
  /// The most that one batch may have.
  std::uint32_t most_instances = 1;
  /// The most points of a batch with `point_tallies`.
  std::uint32_t tally_points = 0;
  /// How long a launch should last.
  double slice_seconds = 0;
  double compile_seconds = 0;
  std::map<std::string, std::string> versions{};
  KernelUse use{};
  /// Devices with the same layout can take up each other's instances in mid-run, if the image fits
  /// into their spare memory.
  std::string layout{};
  std::uint64_t spare_bytes = 0;
};

/// A batch in mid-run, as it lay in a device's memory.
struct BatchImage {
  std::string layout;
  std::uint32_t slot_count = 0;
  std::uint64_t next_stage = 0;
  /// Instances' worth of work done, and the kernel time that it took.
  double progress = 0;
  double seconds = 0;
  std::vector<Parcel> memory{};
};

/// What instances have scored on other devices, or before a checkpoint.
struct TallyShares {
  /// Each is all copies of the cells, for the turn under way.
  std::vector<Parcel> cells{};
  /// Of the turns that have ended, or empty.
  Parcel sums{};
};

/// One generation of a fit's populations, which the device draws, scores and selects from.
struct Generation {
  engine::GenerationShape shape{};
  /// For each population.
  std::vector<double> laws{};
  std::vector<engine::Freedom> freedoms{};
  std::vector<engine::Term> terms{};
  /// Of all candidates, where other devices have scored them.
  std::vector<double> objectives{};
};

/// A run of replicas at each of a run of points. One with no points is an errand, which only moves
/// or sums tallies, or selects from a generation.
struct Batch {
  enum class Handover : std::uint8_t { none, to_host, to_peer };

  engine::BatchShape shape{};
  std::uint32_t points = 1;
  /// A row of parameters for each point.
  std::vector<std::byte> point_rows{};
  /// With this, the points are its candidates, from number `shape.first_point`, with one replica
  /// each; `point_rows` is one row, of what is not free. Its last batch selects.
  std::optional<Generation> generation{};
  /// One for each cell of such a row, or empty if none is drawn.
  std::vector<engine::Draw> draws{};

  /// Whether array and sample outputs are wanted.
  bool arrays = false;
  /// Whether `Program::sketched_cells` are counted too, over all the batch's instances.
  bool sketches = false;
  /// Samples are kept for `sampled_replicas` from this one on. It is 0, or the batch's first.
  std::uint64_t first_sampled = 0;
  /// The replicas to take moments of, the same at every point.
  std::vector<engine::Block> blocks{};
  /// As `BinLaunch::edges`, or empty to bin nothing.
  std::vector<u64> edges{};
  /// Whether each instance's status and scalars come back, and its drawn parameters too.
  bool rows = false;
  bool drawn_columns = false;
  /// Whether each point is whole and has tallies to itself, which come back with the batch.
  bool point_tallies = false;
  /// Or else tallies need one point, whose turns count from replica `tally_origin`. A batch stays
  /// within a turn, and adds to the scores of earlier batches of the same series.
  bool tallies = false;
  bool read_tallies = false;
  std::uint64_t tally_origin = 0;
  std::uint64_t tally_series = 0;
  TallyShares tally_shares{};
  /// Whether the device's cells come back in `Report::tallies`, and where they then lie.
  Handover handover = Handover::none;
  /// Other devices share the work, so an errand will sum the tallies or select.
  bool defers = false;

  /// Goes on from here, if the layout is the device's.
  std::shared_ptr<const BatchImage> image{};
  /// In place of the device's own, if it is shorter.
  double slice_seconds = 1;

  [[nodiscard]] std::uint32_t instances() const { return points * shape.replicas; }
  /// Whether the tallies are summed after it: to be read, or at the end of a turn.
  [[nodiscard]] bool closes_tallies(const TallyLayout& layout) const {
    const std::uint64_t scored = shape.first_replica + shape.replicas - tally_origin;
    return tallies && (read_tallies || scored % layout.turn_instances == 0);
  }
};

/// A finished batch. What was not asked for is empty.
struct BatchResult {
  /// By status.
  std::span<const engine::FailureTally> failures;
  /// [point][block][column]: the scalars, then the array cells if those were wanted.
  std::span<const engine::Moments> moments;
  std::span<const engine::Bins> bins;
  /// For each sketched cell, of this batch alone; the counts are [cell][`sketch_bins`].
  std::span<const engine::CellExtent> extents;
  std::span<const u32> sketch_counts;
  std::span<const std::uint8_t> status;
  /// [scalar][instance], with NaN for a failed instance.
  std::span<const double> scalars;
  /// [drawn parameter][instance], as `real`.
  std::span<const std::byte> drawn;
  /// [point][tally cell], over all the point's replicas so far, in quanta.
  std::span<const float> tally_mean;
  std::span<const float> tally_error;
  /// From the last batch of a generation, for each population.
  std::span<const double> selections;
  /// For each candidate of a batch that is only part of a generation.
  std::span<const double> objectives;
  bool tally_overflowed = false;
  /// Keeps all of the above alive.
  std::shared_ptr<const void> owner;
};

/// What one launch did for the oldest unfinished batch.
struct Report {
  LaunchTiming timing;
  /// The sample cells, as they stand, of the batch's first point's sampled replicas.
  std::vector<std::byte> samples{};
  std::optional<BatchResult> result{};
  /// The share of the launch's teams that had no instance left to step at its end.
  double idle = 0;
  Parcel tallies{};
};

struct PackRequest {
  /// Left out if no tallies are wanted.
  std::optional<std::uint64_t> tally_series{};
  std::uint64_t most_image_bytes = 0;
};

/// All that a device would need in order to go on after a restart.
struct Packed {
  /// Of the launches that were under way.
  std::vector<Report> reports{};
  /// Whether the oldest batch that is unfinished after those has begun.
  bool begun = false;
  /// Null if it is too large, holds pointers, or is quicker done again.
  std::shared_ptr<const BatchImage> image{};
  TallyShares tallies{};
};

/// One thread alone calls a device.
class Device {
 public:
  virtual ~Device() = default;

  /// Drops any work under way. Throws a Refusal if the program does not compile or cannot fit.
  virtual Capacity load(std::shared_ptr<const Program> program) = 0;
  /// Batches finish in the order given.
  virtual void submit(std::shared_ptr<const Batch> batch) = 0;
  [[nodiscard]] virtual bool busy() const = 0;
  /// Starts what can be started, then waits for the oldest launch.
  virtual Report advance() = 0;
  /// Waits for what has been started, and copies the device's state. The work can then go on.
  virtual Packed pack(const PackRequest& request) = 0;
  /// Drops any work under way, and gives back the memory that others may want.
  virtual void release() = 0;
};

}  // namespace throng
