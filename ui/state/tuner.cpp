#include "ui/state/tuner.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ui/state/document.hpp"

namespace throng::ui {
namespace {

/// Device time for a small run, which leaves the rest of 50 ms to start it and draw it.
constexpr double small_run_seconds = 0.008;
/// Two instances give an error bar.
constexpr std::uint64_t least_size = 2;
/// A small run that is younger may finish though the slider has moved on. A steady drag would
/// otherwise never show anything.
constexpr int patience_ms = 200;
constexpr int rest_ms = 400;

struct Started {
  ResultFile file;
  std::unique_ptr<Run> run;
};

std::shared_ptr<Started> start_run(Engine& engine, const Experiment& experiment, bool with_file) {
  const auto plan = make_plan(experiment);
  const auto started = std::make_shared<Started>();
  if (with_file) {
    started->file.cached = destroyed_in_background(std::make_shared<const CachedResult>());
    started->file.path = started->file.cached->file();
  }
  clear_upper_halves();
  started->run = engine.start(plan, {.result_file = started->file.path,
                                     .keep_cancelled = false,
                                     .urgent = true,
                                     .checkpoint_seconds = 0});
  return destroyed_in_background(started);
}

}  // namespace

Tuner::Tuner(Engine& engine, const Document& document) : engine_(engine), document_(document) {
  resting_.setSingleShot(true);
  poller_.setTimerType(Qt::PreciseTimer);
  connect(&resting_, &QTimer::timeout, this, &Tuner::rest);
  connect(&poller_, &QTimer::timeout, this, &Tuner::poll);
  connect(&document, &Document::hold_changed, this, &Tuner::on_hold);
}

void Tuner::follow() {
  if (!std::exchange(in_gesture_, true)) Q_EMIT began();
  unseen_ = unrefined_ = true;
  resting_.start(rest_ms);
  if (refining_) drop();
  advance();
}

void Tuner::on_hold() {
  in_gesture_ = false;
  if (!document_.held()) {
    rest();
  } else if (refining_) {
    // The device is then free by the time that the slider moves.
    drop();
    unrefined_ = true;
    resting_.start(rest_ms);
  }
}

void Tuner::rest() {
  resting_.stop();
  in_gesture_ = in_gesture_ && document_.held();
  advance();
}

void Tuner::stop() {
  drop();
  resting_.stop();
  unseen_ = unrefined_ = in_gesture_ = false;
}

void Tuner::drop() {
  starter_.drop_stale();
  poller_.stop();
  if (run_) run_->cancel();
  run_.reset();
  file_ = {};
  refining_ = false;
}

void Tuner::advance() {
  const bool rested = unrefined_ && !resting_.isActive();
  if (!unseen_ && !rested) return;
  if (run_ && age_.elapsed() > patience_ms) drop();
  if (!poller_.isActive()) launch(!unseen_);
}

void Tuner::launch(bool full) {
  Experiment experiment = document_.experiment();
  Study& study = experiment.study;
  const std::string work = experiment.model + " " + name_of(study.kind) + " " + experiment.device;
  if (std::exchange(sized_for_, work) != work) {
    size_ = least_size;
    quickest_ = HUGE_VAL;
  }
  if (!full) {
    study.size = std::min(study.size, size_);
    study.until.clear();
    study.rows = 0;
  }
  if (!full || revision_ != document_.revision()) to_beat_ = 0;
  revision_ = document_.revision();
  refining_ = full;
  unseen_ = false;
  unrefined_ = !full;
  poller_.start(full ? 10 : 1);
  starter_.submit(
      [&engine = engine_, experiment, full] { return start_run(engine, experiment, full); },
      [this](const std::shared_ptr<Started>& started) {
        run_ = {started, started->run.get()};
        file_ = started->file;
        age_.start();
        pace_.restart();
      },
      // The document's own check shows why, and the result on show stays.
      [this](const Refusal&) {
        drop();
        unrefined_ = unseen_;
        advance();
        Q_EMIT ended();
      });
}

void Tuner::poll() {
  if (!run_) return;
  const auto snapshot = run_->snapshot();
  const std::uint64_t revision = revision_;
  if (!is_over(snapshot->status)) {
    const bool news = snapshot != shown_.lock() &&
                      (to_beat_ == 0 || snapshot->instances > to_beat_) &&
                      (snapshot->progress > 0 || age_.elapsed() > 5 * patience_ms);
    if (news && pace_.due(*snapshot)) {
      shown_ = snapshot;
      pace_.restart();
      Q_EMIT answered(destroyed_in_background(snapshot), revision, {});
    }
    advance();
    return;
  }
  const ResultFile file = snapshot->status == Status::done ? file_ : ResultFile{};
  if (!refining_) learn(*snapshot);
  to_beat_ = snapshot->instances;
  drop();
  // The next run starts while this one is drawn.
  advance();
  Q_EMIT answered(destroyed_in_background(snapshot), revision, file);
}

void Tuner::learn(const Result& result) {
  double seconds = result.seconds.kernel;
  // Reading a tally takes as long however few instances have added to it.
  if (std::ranges::count(result.provenance->manifest.outputs, OutputSpec::Kind::tally,
                         &OutputSpec::kind) > 0) {
    for (const LaunchTiming& launch : result.launches) seconds -= launch.reduce_seconds;
  }
  // The host's share of the work may grow with the size too, and outlast a GPU's.
  const double took = result.seconds.wall - result.seconds.compile;
  quickest_ = std::min(quickest_, took);
  seconds = std::max(seconds, took - quickest_);
  if (result.status != Status::done || seconds <= 0) return;
  const std::uint64_t size = result.provenance->experiment.study.size;
  const double growth = std::min(small_run_seconds / seconds, 256.0);
  if (growth > 0.5 && growth < 2) return;
  size_ = std::max(least_size,
                   std::bit_floor(static_cast<std::uint64_t>(growth * static_cast<double>(size))));
}

}  // namespace throng::ui
