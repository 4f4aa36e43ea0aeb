#include "ui/state/run_controller.hpp"

#include "ui/base/memory.hpp"
#include "ui/state/document.hpp"
#include "ui/state/tuner.hpp"

namespace throng::ui {
namespace {

/// A change of status shows at the next poll; mere progress is drawn less often.
constexpr int poll_ms = 10;
/// An older run has found too much to be dropped without a question.
constexpr double replaceable_seconds = 60;

}  // namespace

/// In this order, so that the run has ended before a cached file that it reads can go.
struct RunController::Started {
  Started(Engine& engine, const Request& request, std::uint64_t allowance)
      : earlier(request.earlier_file) {
    if (!request.resumes.empty()) {
      file = request.resumes;
      run = engine.resume(file);
      return;
    }
    const auto plan = make_plan(request.experiment);
    if (!request.agreed) overdraft = History::overdraft(plan, allowance);
    if (overdraft) return;
    const PastRun past = History::create(*plan);
    file = past.result_file();
    clear_upper_halves();
    try {
      run = engine.start(
          plan, {.result_file = file, .earlier = request.earlier, .earlier_file = earlier.path});
    } catch (const std::exception&) {
      std::filesystem::remove_all(past.folder);
      throw;
    }
  }

  ResultFile earlier;
  std::filesystem::path file;
  /// One of these is set.
  std::optional<Overdraft> overdraft;
  std::unique_ptr<Run> run;
};

RunController::RunController(Engine& engine, Document& document)
    : engine_(engine), document_(document), tuner_(std::make_unique<Tuner>(engine, document)) {
  poller_.setInterval(poll_ms);
  connect(&poller_, &QTimer::timeout, this, &RunController::poll);
  connect(&document, &Document::slid, this, &RunController::follow_slider);
  connect(tuner_.get(), &Tuner::began, this, [this] {
    watch_.stop();
    ghost_ = result_;
  });
  connect(&watch_, &Watch::changed, this, [this] {
    history_.refresh();
    show_watched();
  });
  connect(tuner_.get(), &Tuner::ended, this, &RunController::changed);
  connect(
      tuner_.get(), &Tuner::answered, this,
      [this](std::shared_ptr<const Result> result, std::uint64_t revision, const ResultFile& file) {
        result_ = std::move(result);
        revision_ = revision;
        file_ = file;
        tuned_ = true;
        if (!file.path.empty()) return_freed_memory();
        Q_EMIT changed();
      });
  connect(&history_, &History::removed, this, [this](const std::filesystem::path& folder) {
    if (file_.path.parent_path() == folder) file_ = {};
    Q_EMIT changed();
  });
  detach([] {
    try {
      CachedResult::remove_orphans();
    } catch (const std::exception&) {
      // A run will report a cache that cannot be used.
      return;
    }
  });
}

RunController::~RunController() {
  queue_.clear();
  tuner_.reset();
  worker_.reset();
  run_.reset();
  file_ = {};
  wait_for_detached_work();
}

void RunController::request(Request request) {
  if (document_.has_unreadable()) {
    Q_EMIT refused();
    return;
  }
  request.experiment = document_.experiment();
  request.revision = document_.revision();
  enqueue(std::move(request));
}

void RunController::start_for_change() {
  std::erase_if(queue_, [](const Request& queued) { return queued.for_change; });
  const bool young = starting_ || (run_ && run_->snapshot()->seconds.wall < replaceable_seconds);
  if (for_change_ && young && queue_.empty()) show({});
  request({.for_change = true});
}

void RunController::resume(const std::filesystem::path& target) {
  enqueue({.revision = document_.revision(), .resumes = target});
}

void RunController::enqueue(Request request) {
  document_.trust();
  tuner_->stop();
  tuning_waits_ = false;
  queue_.push_back(std::move(request));
  start_next();
  Q_EMIT changed();
}

void RunController::start_next() {
  if (active()) return;
  if (queue_.empty()) {
    if (std::exchange(tuning_waits_, false)) follow_slider();
    return;
  }
  const Request request = std::move(queue_.front());
  queue_.pop_front();
  launch(request);
}

void RunController::start_anyway(bool listed) {
  std::optional<Request> request = std::exchange(awaiting_room_, std::nullopt);
  if (!request) return;
  request->agreed = true;
  if (!listed) request->experiment.study.rows = 0;
  launch(*request);
}

void RunController::follow(const std::shared_ptr<Started>& started, std::uint64_t revision) {
  watch_.stop();
  run_ = {started, started->run.get()};
  file_ = {.path = started->file};
  result_.reset();
  ghost_.reset();
  revision_ = revision;
  starting_ = tuned_ = false;
  document_.set_verdict(revision, std::nullopt);
  history_.refresh();
  poller_.start();
  poll();
}

void RunController::launch(const Request& request) {
  const std::uint64_t revision = request.revision;
  starting_ = true;
  for_change_ = request.for_change;
  worker_->submit(
      [&engine = engine_, request, allowance = History::allowance()] {
        return destroyed_in_background(std::make_shared<Started>(engine, request, allowance));
      },
      [this, request](const std::shared_ptr<Started>& started) {
        if (!started->overdraft) return follow(started, request.revision);
        awaiting_room_ = request;
        Q_EMIT needs_room(*started->overdraft);
      },
      [this, revision,
       goes_on = request.earlier || !request.resumes.empty()](const Refusal& refusal) {
        starting_ = false;
        if (goes_on || revision != document_.revision()) {
          Q_EMIT not_started(QString::fromStdString(refusal.cause()));
        } else {
          document_.set_verdict(revision, refusal);
          Q_EMIT refused();
        }
        start_next();
        Q_EMIT changed();
      });
}

void RunController::follow_slider() {
  // The model that a stranger's result names runs only once the user has pressed Run.
  if (!live_ || !document_.trusted() || document_.has_unreadable() ||
      document_.experiment().study.kind == StudyKind::fit) {
    return;
  }
  if (active()) {
    tuning_waits_ = true;
    Q_EMIT changed();
  } else {
    tuner_->follow();
  }
}

void RunController::set_live(bool live) {
  live_ = live;
  if (!live) {
    tuner_->stop();
    tuning_waits_ = false;
  }
  Q_EMIT changed();
}

bool RunController::tuning() const { return tuner_->busy(); }

void RunController::set_paused(bool paused) {
  if (!run_) return;
  paused_ = paused;
  if (paused) {
    run_->pause();
  } else {
    run_->resume();
  }
  Q_EMIT changed();
}

void RunController::cancel() {
  worker_->drop_stale();
  tuner_->stop();
  awaiting_room_.reset();
  starting_ = tuning_waits_ = false;
  if (run_) run_->cancel();
  start_next();
  Q_EMIT changed();
}

void RunController::suspend(std::function<void()> then) {
  if (!then) then = [] {};
  queue_.clear();
  tuning_waits_ = false;
  if (!run_) {
    cancel();
    then();
    return;
  }
  suspended_ = std::move(then);
  run_->suspend();
  Q_EMIT changed();
}

void RunController::clear_queue() {
  queue_.clear();
  Q_EMIT changed();
}

void RunController::abandon_run() {
  if (!run_) return;
  run_->cancel();
  // The history lists it as under way until its file is written.
  detach([this, run = std::exchange(run_, nullptr)] {
    while (!run->wait_for(1)) {
    }
    QMetaObject::invokeMethod(&history_, &History::refresh, Qt::QueuedConnection);
  });
}

void RunController::show(const Sighting& run) {
  worker_->drop_stale();
  tuner_->stop();
  poller_.stop();
  queue_.clear();
  awaiting_room_.reset();
  abandon_run();
  ghost_.reset();
  starting_ = paused_ = tuned_ = tuning_waits_ = false;
  suspended_ = {};
  revision_ = document_.revision();
  watch_.follow(run);
  show_watched();
}

void RunController::show_watched() {
  const Sighting& run = watch_.last();
  result_ = run.result;
  file_ = {.path = run.file == run.target ? run.file : std::filesystem::path()};
  Q_EMIT changed();
}

bool RunController::outdated() const { return result_ && revision_ != document_.revision(); }

void RunController::poll() {
  auto snapshot = run_->snapshot();
  if (snapshot == result_) return;
  const bool mere_progress = result_ && snapshot->status == result_->status &&
                             (snapshot->instances > 0) == (result_->instances > 0);
  if (mere_progress && !pace_.due(*snapshot)) return;
  pace_.restart();
  result_ = destroyed_in_background(std::move(snapshot));
  if (is_over(result_->status)) {
    poller_.stop();
    run_.reset();
    paused_ = false;
    // A failed run leaves a file only if its model is to blame: by a fault, or by every instance.
    const bool broke_off = result_->status == Status::failed && !result_->unfinished &&
                           result_->failed < result_->instances;
    if (result_->instances == 0 || broke_off) file_ = {};
    history_.refresh();
    return_freed_memory();
    if (suspended_) std::exchange(suspended_, {})();
    start_next();
  }
  Q_EMIT changed();
}

}  // namespace throng::ui
