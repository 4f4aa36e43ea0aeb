#include "core/device/kernel_device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "core/base/text.hpp"
#include "core/device/batch_launches.hpp"
#include "core/device/fault.hpp"

namespace throng {
namespace {

using Queue = Backend::Queue;

/// A batch this young may well be about to end, and is given the chance before it is packed.
constexpr double young_seconds = 0.2;
/// Roughly, from a device's memory to a disk.
constexpr double saved_bytes_per_second = 3e8;

class KernelDevice final : public Device {
 public:
  explicit KernelDevice(std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {}

  Capacity load(std::shared_ptr<const Program> program) override {
    release();
    loaded_.emplace(*backend_, std::move(program));
    teams_per_slice_ = 4.0 * loaded_->model.begin()->second.resident_teams;
    return loaded_->capacity;
  }

  void submit(std::shared_ptr<const Batch> batch) override { waiting_.push_back(std::move(batch)); }

  [[nodiscard]] bool busy() const override {
    return !waiting_.empty() || current_ || !in_flight_.empty();
  }

  Report advance() override {
    feed();
    Report report = collect();
    if (backend_->facts().asynchronous) feed();
    return report;
  }

  Packed pack(const PackRequest& request) override {
    Packed packed;
    while (!in_flight_.empty() ||
           (current_ && (current_->stepped_out || current_->seconds < young_seconds))) {
      if (in_flight_.empty()) in_flight_.push_back(enqueue());
      packed.reports.push_back(collect());
    }
    packed.begun = current_ != nullptr;
    if (packed.begun) packed.image = image_of(*current_, request);
    if (request.tally_series) {
      packed.tallies =
          loaded_->tallies.saved(*backend_, loaded_->program->tallies, *request.tally_series);
    }
    return packed;
  }

  void release() override {
    waiting_.clear();
    backend_->drain();
    in_flight_.clear();
    current_.reset();
    previous_start_.reset();
    loaded_.reset();
  }

 private:
  /// A batch that has been started.
  struct Job {
    BatchLaunches launches;
    std::size_t next_stage = 0;
    bool awaits_counters = false;
    bool stepped_out = false;
    /// Instances' worth of work reported so far.
    double progress = 0;
    double seconds = 0;
  };

  /// What is queued in one go and ends in one download.
  struct Slice {
    std::shared_ptr<Job> job;
    double stage_teams = 0;
    double stage_share = 0;
    bool last = false;
    Mark start, uploaded, prepared, computed, reduced, download_start, downloaded;
    Memory copy;
    std::size_t copied_bytes = 0;
    Parcel tallies;
  };

  static std::shared_ptr<const BatchImage> image_of(const Job& job, const PackRequest& request) {
    const std::uint64_t bytes = job.launches.image_bytes();
    // What has scored into a tally cannot be done again.
    const bool worthwhile =
        request.tally_series || job.seconds * saved_bytes_per_second > static_cast<double>(bytes);
    if (!worthwhile || bytes > request.most_image_bytes) return nullptr;
    std::optional<BatchImage> image = job.launches.image();
    if (!image) return nullptr;
    image->next_stage = job.next_stage;
    image->progress = job.progress;
    image->seconds = job.seconds;
    return std::make_shared<const BatchImage>(std::move(*image));
  }

  void feed() {
    const std::size_t depth = backend_->facts().asynchronous ? 2 : 1;
    while (in_flight_.size() < depth &&
           (current_ ? !current_->awaits_counters : !waiting_.empty())) {
      in_flight_.push_back(enqueue());
    }
  }

  Slice enqueue() {
    const bool first = !current_;
    if (first) {
      current_ = std::make_shared<Job>(Job{{*backend_, *loaded_, std::move(waiting_.front()),
                                            loaded_->outboxes.at(batches_++ % 2)}});
      waiting_.pop_front();
      if (const BatchImage* image = current_->launches.resumed()) {
        current_->next_stage = image->next_stage;
        current_->progress = image->progress;
        current_->seconds = image->seconds;
      }
    }
    BatchLaunches& launches = current_->launches;
    Slice slice{.job = current_, .start = backend_->mark(Queue::work)};
    if (first) launches.upload();
    slice.uploaded = backend_->mark(Queue::work);
    if (first) launches.begin();
    slice.prepared = backend_->mark(Queue::work);
    compute(slice);
    slice.computed = backend_->mark(Queue::work);
    launches.collect_samples();
    if (slice.last) launches.reduce();
    slice.reduced = backend_->mark(Queue::work);

    slice.copied_bytes = slice.last ? launches.final_bytes() : launches.interim_bytes();
    slice.copy = backend_->allocate_host(slice.copied_bytes);
    backend_->download_after(slice.reduced);
    slice.download_start = backend_->mark(Queue::download);
    backend_->download(slice.copy.get(), launches.outbox(), slice.copied_bytes);
    if (slice.last) slice.tallies = launches.hand_over();
    slice.downloaded = backend_->mark(Queue::download);
    if (slice.last) current_.reset();
    return slice;
  }

  void compute(Slice& slice) {
    Job& job = *slice.job;
    const Program& program = *loaded_->program;
    if (job.stepped_out || job.launches.instances() == 0) {
      slice.last = true;
    } else if (program.form == Manifest::Form::run) {
      job.launches.run();
      slice.last = true;
    } else if (program.form == Manifest::Form::stages) {
      const std::size_t first = job.next_stage;
      for (; job.next_stage < program.stages.size(); ++job.next_stage) {
        const double teams =
            static_cast<double>(job.launches.instances()) * program.stages[job.next_stage].items;
        if (job.next_stage > first && slice.stage_teams + teams > teams_per_slice_) break;
        slice.stage_teams += teams;
      }
      job.launches.run_stages(first, job.next_stage);
      slice.stage_share =
          static_cast<double>(job.next_stage) / static_cast<double>(program.stages.size());
      slice.last = job.next_stage == program.stages.size();
    } else {
      // Only the counters can say whether another slice is needed.
      job.launches.run_slice();
      job.awaits_counters = true;
    }
  }

  LaunchTiming time(const Slice& slice) {
    LaunchTiming timing{.copied_bytes = slice.copied_bytes};
    timing.copy_seconds = backend_->seconds_between(slice.download_start, slice.downloaded) +
                          backend_->seconds_between(slice.start, slice.uploaded);
    timing.kernel_seconds = backend_->seconds_between(slice.prepared, slice.computed);
    timing.reduce_seconds = backend_->seconds_between(slice.uploaded, slice.prepared) +
                            backend_->seconds_between(slice.computed, slice.reduced);
    // From one launch to the next, since a GPU's clock gives a long span only to a float's digits.
    clock_ = previous_start_ ? clock_ + backend_->seconds_between(previous_start_, slice.start) : 0;
    previous_start_ = slice.start;
    timing.start = clock_;
    return timing;
  }

  [[nodiscard]] ModelFault overdue(const Job& job, u32 index) const {
    const engine::BatchShape& shape = job.launches.shape();
    return ModelFault{fmt::format(
        "{}: {} was still stepping after {}. If step never returns false, mend it; if the instance "
        "needs that long, raise instance_limit in model.toml",
        loaded_->program->model.users_place().file,
        instance_name(shape.replica_of(index), shape.first_point + shape.point_of(index)),
        duration(loaded_->program->limits.instance_seconds))};
  }

  Report collect() {
    const Slice slice = std::move(in_flight_.front());
    in_flight_.pop_front();
    Job& job = *slice.job;
    Report report{.timing = time(slice),
                  .samples = job.launches.samples(slice.copy),
                  .tallies = slice.tallies};
    job.seconds += report.timing.kernel_seconds;
    const std::uint32_t instances = job.launches.instances();
    double progress = instances * slice.stage_share;
    if (slice.last) {
      report.result = job.launches.result(slice.copy);
      progress = instances;
      // An errand and the end of a stepped batch only reduce.
      if (job.stepped_out || instances == 0) report.timing.launches = 0;
    } else if (job.awaits_counters) {
      const engine::SliceCounters counters = job.launches.counters(slice.copy);
      if (counters.overdue > 0) throw overdue(job, static_cast<u32>(counters.overdue - 1));
      report.idle = 1 - std::min(1.0, static_cast<double>(instances - counters.finished) /
                                          std::min(instances, loaded_->capacity.wave));
      job.awaits_counters = false;
      job.stepped_out = counters.finished == instances;
      progress = counters.finished + static_cast<double>(counters.progress) / engine::progress_unit;
    }
    report.timing.instances = progress - std::exchange(job.progress, progress);
    if (slice.stage_teams > 0) {
      const double fitting = slice.stage_teams * job.launches.slice_seconds() /
                             std::max(report.timing.kernel_seconds, 1e-6);
      teams_per_slice_ = std::min(1.5 * fitting, 4 * std::max(slice.stage_teams, teams_per_slice_));
    }
    return report;
  }

  std::unique_ptr<Backend> backend_;
  std::optional<LoadedProgram> loaded_;
  std::deque<std::shared_ptr<const Batch>> waiting_;
  /// The batch that has launches still to be queued.
  std::shared_ptr<Job> current_;
  std::deque<Slice> in_flight_;
  std::size_t batches_ = 0;
  /// Stages differ greatly in size, so a slice of them is measured in the teams that it launches.
  double teams_per_slice_ = 1;
  Mark previous_start_;
  double clock_ = 0;
};

}  // namespace

std::unique_ptr<Device> make_kernel_device(std::unique_ptr<Backend> backend) {
  return std::make_unique<KernelDevice>(std::move(backend));
}

}  // namespace throng
