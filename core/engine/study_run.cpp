#include "core/engine/study_run.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>
#include <future>

#include "core/base/text.hpp"
#include "core/checkpoint/checkpoints.hpp"
#include "core/child/child_host.hpp"
#include "core/device/fault.hpp"
#include "core/engine/device_choice.hpp"

namespace throng {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds snapshot_interval{30};

/// Thrown through a study when `Study::seconds` have passed. What it has committed stands.
struct OutOfTime {};

Provenance provenance_of(const Plan& plan, const std::vector<DeviceOffer>& devices) {
  Provenance provenance{.experiment = plan.effective(),
                        .manifest = plan.manifest,
                        .sources = plan.sources,
                        .inputs = plan.inputs,
                        .causes = plan.causes,
                        .device = describe(devices),
                        .versions = {{"throng", THRONG_VERSION}},
                        .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))};
  if (devices.size() > 1) {
    std::ranges::transform(devices, back_inserter(provenance.lanes), &DeviceOffer::title);
  }
  return provenance;
}

class StudyRun final : public Run {
 public:
  StudyRun(std::shared_ptr<const Plan> plan, RunOptions options,
           const std::vector<Worker*>& workers)
      : plan_(std::move(plan)),
        options_(std::move(options)),
        provenance_(std::make_shared<Provenance>(provenance_of(*plan_, options_.devices))),
        study_(options_.study ? options_.study : make_study_runner(plan_, options_)),
        crew_(workers) {
    if (!options_.result_file.empty() && !options_.study && options_.checkpoint_seconds != 0.0) {
      find_checkpoint();
    }
    open_file();
    if (checkpoints_) checkpoints_->begin(*plan_, options_, *study_);
    publish(summary(Timeline(), Status::compiling));
    ended_ = std::async(std::launch::async, [this] { run(); });
  }
  StudyRun(const StudyRun&) = delete;
  StudyRun& operator=(const StudyRun&) = delete;
  ~StudyRun() override {
    cancel();
    ended_.wait();
  }

  [[nodiscard]] std::shared_ptr<const Result> snapshot() const override {
    const std::lock_guard lock(mutex_);
    return snapshot_;
  }
  void pause() override { controls_.paused = true; }
  void resume() override { controls_.paused = false; }
  void cancel() override {
    controls_.cancelled = true;
    stopping_ = true;
  }
  void suspend() override { stopping_ = true; }
  std::shared_ptr<const Result> wait() override {
    ended_.get();
    return snapshot();
  }
  bool wait_for(double seconds) override {
    return ended_.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::ready;
  }

 private:
  void find_checkpoint() {
    const bool on_gpu = options_.devices.front().is_gpu();
    const Checkpoints& found = checkpoints_.emplace(*plan_, options_, *provenance_, on_gpu);
    if (!found.resumes()) return;
    const RunRecord& record = found.record();
    options_.replace |= record.replace || found.owns_target();
    options_.keep_cancelled |= found.owns_target();
    auto original = std::make_shared<Provenance>(*provenance_);
    original->experiment = record.effective;
    original->started = record.started;
    provenance_ = original;
    if (record.on_gpu == on_gpu) return;
    notices_.push_back(
        fmt::format("The run began on {}, which rounds differently, so a rerun will not give the "
                    "same last bits.",
                    record.on_gpu ? "a GPU" : "the CPU"));
  }

  void open_file() {
    if (options_.result_file.empty()) return;
    file_.emplace(options_.result_file, options_.replace, study_->row_layout(),
                  study_->summary_bytes(), checkpoints_ ? checkpoints_->folder() : "");
  }

  void run() {
    Result result;
    std::exception_ptr refusal;
    try {
      result = evaluate_on_what_is_left();
      if (checkpoints_) checkpoints_->wait();
      result.notices = notices();
      keep(result);
    } catch (const std::exception& error) {
      if (dynamic_cast<const Refusal*>(&error) != nullptr) refusal = std::current_exception();
      if (!result.provenance) result = *snapshot();
      result.status = Status::failed;
      result.error = error.what();
    }
    if (checkpoints_) checkpoints_->wait();
    file_.reset();
    checkpoints_.reset();
    publish(std::move(result));
    if (refusal) std::rethrow_exception(refusal);
  }

  /// Finishes the result file, and drops a checkpoint that nobody will want.
  void keep(const Result& result) {
    const bool broke_off = result.status == Status::failed && result.unfinished;
    const bool partial = broke_off || result.status == Status::cancelled;
    const bool empty = broke_off && result.instances == 0;
    if (file_ && !empty && (!partial || options_.keep_cancelled)) file_->finish(result);
    if (!checkpoints_) return;
    if (!partial || (controls_.cancelled && !checkpoints_->resumes())) checkpoints_->discard();
  }

  Result evaluate_on_what_is_left() {
    while (true) {
      try {
        return evaluate();
      } catch (const TalliesLost&) {
        if (checkpoints_) checkpoints_->wait();
        study_ = make_study_runner(plan_, options_);
        open_file();
      }
    }
  }

  Result evaluate() {
    Evaluator evaluator(crew_, controls_, [&] { heartbeat(evaluator); },
                        {options_.batch, options_.urgent});
    const DeriveWatch watch(stopping_);
    if (checkpoints_ && checkpoints_->restore(*study_, evaluator, file_.value())) {
      const Result then = summary(evaluator.timeline(), Status::compiling);
      notices_.push_back(fmt::format("The run went on from a checkpoint, with {} instances done.",
                                     grouped(then.instances)));
    }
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

  void heartbeat(Evaluator& evaluator) {
    const bool last = stopping_ && !evaluator.on_errand();
    if (controls_.cancelled) throw Cancelled{};
    if (checkpoints_ && evaluator.can_save() && (last || checkpoints_->due())) {
      checkpoints_->save(*study_, evaluator, file_.value(), last);
    }
    if (last) throw Cancelled{};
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
    if (checkpoints_) checkpoints_->show(*snapshot());
    const double work = evaluator.timeline().work();
    if (status == shown && (work == shown_work_ || start < snapshot_due_)) return;
    publish(summary(evaluator.timeline(), status));
    shown_work_ = work;
    // However large the summaries, making them takes a small part of this thread's time.
    snapshot_due_ =
        start + std::max<Clock::duration>(snapshot_interval, 8 * (Clock::now() - start));
  }

  [[nodiscard]] std::vector<std::string> notices() const {
    std::vector<std::string> all = notices_;
    std::ranges::copy(crew_.notices(), back_inserter(all));
    if (checkpoints_ && !checkpoints_->trouble().empty()) all.push_back(checkpoints_->trouble());
    return all;
  }

  [[nodiscard]] Result summary(const Timeline& timeline, Status status,
                               bool unfinished = false) const {
    Result result{.provenance = provenance_,
                  .status = status,
                  .warnings = plan_->warnings,
                  .notices = notices(),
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
  Crew crew_;
  std::optional<Checkpoints> checkpoints_;
  std::optional<ResultWriter> file_;
  std::vector<std::string> notices_;
  Controls controls_;
  /// By a cancel, or else by a suspension.
  std::atomic<bool> stopping_ = false;
  Clock::time_point snapshot_due_;
  double shown_work_ = 0;

  mutable std::mutex mutex_;
  std::shared_ptr<const Result> snapshot_;
  std::shared_future<void> ended_;
};

}  // namespace

std::unique_ptr<Run> start_run(std::shared_ptr<const Plan> plan, RunOptions options,
                               const std::vector<Worker*>& workers) {
  return std::make_unique<StudyRun>(std::move(plan), std::move(options), workers);
}

}  // namespace throng
