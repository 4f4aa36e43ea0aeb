#include "core/engine/study_run.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>
#include <future>

#include "core/base/text.hpp"
#include "core/child/child_host.hpp"
#include "core/device/fault.hpp"
#include "core/study/study_runner.hpp"

namespace throng {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds snapshot_interval{30};

/// Thrown through a study when `Study::seconds` have passed. What it has committed stands.
struct OutOfTime {};

Provenance provenance_of(const Plan& plan, const DeviceOffer& device) {
  return {.experiment = plan.effective(),
          .manifest = plan.manifest,
          .sources = plan.sources,
          .inputs = plan.inputs,
          .causes = plan.causes,
          .device = fmt::format("{} ({})", device.id, device.name),
          .versions = {{"throng", THRONG_VERSION}},
          .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))};
}

class StudyRun final : public Run {
 public:
  StudyRun(std::shared_ptr<const Plan> plan, RunOptions options, const DeviceOffer& device,
           Worker& worker)
      : plan_(std::move(plan)),
        options_(std::move(options)),
        provenance_(std::make_shared<Provenance>(provenance_of(*plan_, device))),
        study_(options_.study ? options_.study : make_study_runner(plan_, options_)) {
    if (!options_.result_file.empty()) {
      file_.emplace(options_.result_file, options_.replace, study_->row_layout(),
                    study_->summary_bytes());
    }
    publish(summary(Timeline(), Status::compiling));
    ended_ = std::async(std::launch::async, [this, &worker] { run(worker); });
  }
  StudyRun(const StudyRun&) = delete;
  StudyRun& operator=(const StudyRun&) = delete;
  ~StudyRun() override {
    controls_.cancelled = true;
    ended_.wait();
  }

  [[nodiscard]] std::shared_ptr<const Result> snapshot() const override {
    const std::lock_guard lock(mutex_);
    return snapshot_;
  }
  void pause() override { controls_.paused = true; }
  void resume() override { controls_.paused = false; }
  void cancel() override { controls_.cancelled = true; }
  std::shared_ptr<const Result> wait() override {
    ended_.get();
    return snapshot();
  }
  bool wait_for(double seconds) override {
    return ended_.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::ready;
  }

 private:
  void run(Worker& worker) {
    Result result;
    std::exception_ptr refusal;
    try {
      result = evaluate(worker);
      const bool broke_off = result.status == Status::failed && result.unfinished;
      const bool partial = broke_off || result.status == Status::cancelled;
      const bool empty = broke_off && result.instances == 0;
      if (file_ && !empty && (!partial || options_.keep_cancelled)) file_->finish(result);
    } catch (const std::exception& error) {
      if (dynamic_cast<const Refusal*>(&error) != nullptr) refusal = std::current_exception();
      if (!result.provenance) result = *snapshot();
      result.status = Status::failed;
      result.error = error.what();
    }
    file_.reset();
    publish(std::move(result));
    if (refusal) std::rethrow_exception(refusal);
  }

  Result evaluate(Worker& worker) {
    Evaluator evaluator(worker, controls_, [&] { heartbeat(evaluator); }, options_.batch);
    const DeriveWatch watch(controls_.cancelled);
    Result result;
    try {
      bool unfinished = false;
      try {
        study_->run(evaluator, file_ ? &*file_ : nullptr);
      } catch (const OutOfTime&) {
        unfinished = true;
      }
      result = summary(evaluator.timeline(), Status::done, unfinished);
      DeriveWatch::heed();
    } catch (const Cancelled&) {
      return summary(evaluator.timeline(), Status::cancelled, true);
    } catch (const ModelFault& fault) {
      result = summary(evaluator.timeline(), Status::failed, true);
      result.error = fault.what();
      return result;
    }
    if (result.failed > 0 && result.failed == result.instances) {
      result.status = Status::failed;
      result.error = "every instance failed: " + result.failures.front().cause;
    }
    return result;
  }

  void heartbeat(const Evaluator& evaluator) {
    DeriveWatch::heed();
    if (!evaluator.loaded()) return;
    const Status status = controls_.paused ? Status::paused : Status::running;
    const Status shown = snapshot()->status;
    if (shown == Status::compiling) {
      auto completed = std::make_shared<Provenance>(*provenance_);
      for (const auto& version : evaluator.capacity().versions) completed->versions.insert(version);
      completed->kernel = evaluator.capacity().use;
      provenance_ = completed;
    }
    const std::optional<double>& seconds = plan_->experiment.study.seconds;
    if (seconds && !study_->keeps_time() && evaluator.timeline().wall_seconds() >= *seconds) {
      throw OutOfTime{};
    }
    const Clock::time_point start = Clock::now();
    const double work = evaluator.timeline().work();
    if (status == shown && (work == shown_work_ || start < snapshot_due_)) return;
    publish(summary(evaluator.timeline(), status));
    shown_work_ = work;
    // However large the summaries, making them takes a small part of this thread's time.
    snapshot_due_ =
        start + std::max<Clock::duration>(snapshot_interval, 8 * (Clock::now() - start));
  }

  [[nodiscard]] Result summary(const Timeline& timeline, Status status,
                               bool unfinished = false) const {
    Result result{.provenance = provenance_,
                  .status = status,
                  .warnings = plan_->warnings,
                  .unfinished = unfinished};
    timeline.summarise(result);
    result.progress = unknown;
    study_->summarise(result);
    // A study whose end is not a count of instances says for itself how far it is.
    if (std::isnan(result.progress)) {
      const std::uint64_t earlier = options_.earlier ? options_.earlier->instances : 0;
      const auto work = static_cast<double>(std::max(result.planned, earlier + 1) - earlier);
      result.progress = std::clamp(timeline.work() / work, 0.0, 1.0);
    }
    if (status == Status::done && !unfinished) result.progress = 1;
    if (result.progress > 0)
      result.seconds_left = result.seconds.running * (1 / result.progress - 1);
    if (unfinished) {
      result.warnings.push_back(
          fmt::format("The run is unfinished: {} after {} instances.",
                      status == Status::done ? "its time ran out" : "it was stopped",
                      grouped(result.instances)));
    }
    return result;
  }

  void publish(Result result) {
    auto fresh = std::make_shared<const Result>(std::move(result));
    const std::lock_guard lock(mutex_);
    snapshot_.swap(fresh);
  }

  std::shared_ptr<const Plan> plan_;
  RunOptions options_;
  std::shared_ptr<const Provenance> provenance_;
  std::shared_ptr<StudyRunner> study_;
  std::optional<ResultWriter> file_;
  Controls controls_;
  Clock::time_point snapshot_due_;
  double shown_work_ = 0;

  mutable std::mutex mutex_;
  std::shared_ptr<const Result> snapshot_;
  std::shared_future<void> ended_;
};

}  // namespace

std::unique_ptr<Run> start_run(std::shared_ptr<const Plan> plan, RunOptions options,
                               const DeviceOffer& device, Worker& worker) {
  return std::make_unique<StudyRun>(std::move(plan), std::move(options), device, worker);
}

}  // namespace throng
