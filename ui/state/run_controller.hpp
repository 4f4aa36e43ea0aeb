// Starts, follows and stops the window's runs, and holds the result on show.
#pragma once

#include <QObject>
#include <QTimer>
#include <deque>
#include <filesystem>
#include <memory>

#include "ui/base/background.hpp"
#include "ui/state/cached_result.hpp"
#include "ui/state/history.hpp"
#include "ui/state/redraw_pace.hpp"
#include "ui/state/watch.hpp"

namespace throng::ui {

class Document;
class Tuner;

class RunController : public QObject {
  Q_OBJECT

 public:
  /// The engine and the document must outlive it.
  RunController(Engine& engine, Document& document);
  /// Cancels the run and waits for it.
  ~RunController() override;

  /// Runs the document's experiment, after any runs before it. The result on show stays unless the
  /// run is accepted.
  void start() { request({}); }
  /// As `start`, for a model whose source has changed. It takes the place of a run that an earlier
  /// change has just started, and waits behind any other.
  void start_for_change();
  /// Goes on from the result on show, to the document's size or precision.
  void extend() { request({.earlier = result_, .earlier_file = file_}); }
  /// Goes on from the checkpoint of the run that was to write `target`.
  void resume(const std::filesystem::path& target);
  /// Answers `needs_room`: the run starts, with or without its list of instances.
  void start_anyway(bool listed);
  void set_paused(bool paused);
  /// Keeps what the run has found, and goes on to the next in the queue.
  void cancel();
  /// Drops the queue, and stops the run at a checkpoint. `then` is called once that is written.
  void suspend(std::function<void()> then = {});
  void clear_queue();
  /// Drops the runs, and shows one from the disk as that of the document's experiment. If it is
  /// unfinished, it is watched.
  void show(const Sighting& run);
  /// Whether the result follows the sliders.
  void set_live(bool live);

  /// The newest snapshot, or null.
  [[nodiscard]] const std::shared_ptr<const Result>& result() const { return result_; }
  /// What was on show before a slider last began to move, or null.
  [[nodiscard]] const std::shared_ptr<const Result>& ghost() const { return ghost_; }
  /// The run from the disk that is on show, if any.
  [[nodiscard]] const Sighting& watched() const { return watch_.last(); }
  [[nodiscard]] History& history() { return history_; }
  [[nodiscard]] bool starting() const { return starting_; }
  /// Whether a run that the user started is under way.
  [[nodiscard]] bool active() const { return starting_ || run_; }
  [[nodiscard]] std::size_t queued() const { return queue_.size(); }
  /// Whether a slider's runs are under way, and whether they wait for the user's.
  [[nodiscard]] bool tuning() const;
  [[nodiscard]] bool tuning_waits() const { return tuning_waits_; }
  /// Whether the result on show comes from a slider.
  [[nodiscard]] bool tuned() const { return tuned_; }
  [[nodiscard]] bool paused() const { return paused_; }
  [[nodiscard]] bool suspending() const { return suspended_ != nullptr; }
  [[nodiscard]] bool can_export() const { return !active() && !file_.path.empty(); }
  [[nodiscard]] bool can_extend() const { return can_export() && result_ && result_->state; }
  [[nodiscard]] const ResultFile& file() const { return file_; }
  /// Whether the document has changed since the run on show began.
  [[nodiscard]] bool outdated() const;

 Q_SIGNALS:
  /// There is a new snapshot, or the run changed its state.
  void changed();
  /// The run did not start. The document holds the problem.
  void refused();
  /// A run waits for `start_anyway` or `cancel`, since it could take the history past its
  /// allowance.
  void needs_room(const throng::ui::Overdraft& overdraft);
  /// An extension, a resumed run or a queued one did not start.
  void not_started(const QString& why);

 private:
  struct Request {
    Experiment experiment{};
    std::uint64_t revision = 0;
    /// What an extension goes on from.
    std::shared_ptr<const Result> earlier{};
    ResultFile earlier_file{};
    /// The result file of an interrupted run, which then stands for all of the above.
    std::filesystem::path resumes{};
    /// The user has agreed to the room that it takes.
    bool agreed = false;
    /// A saved source asked for it, and not the user.
    bool for_change = false;
  };
  struct Started;

  /// Adds the document's experiment to the request, and queues it.
  void request(Request request);
  void abandon_run();
  void enqueue(Request request);
  void start_next();
  void launch(const Request& request);
  void follow(const std::shared_ptr<Started>& started, std::uint64_t revision);
  void follow_slider();
  void show_watched();
  void poll();

  Engine& engine_;
  Document& document_;
  History history_;
  std::unique_ptr<Tuner> tuner_;
  Watch watch_;
  std::function<void()> suspended_;
  std::deque<Request> queue_;
  std::optional<Request> awaiting_room_;
  std::shared_ptr<Run> run_;
  std::shared_ptr<const Result> result_;
  std::shared_ptr<const Result> ghost_;
  ResultFile file_;
  /// The document's revision that the result on show belongs to.
  std::uint64_t revision_ = 0;
  bool starting_ = false;
  bool for_change_ = false;
  bool paused_ = false;
  bool live_ = true;
  bool tuned_ = false;
  bool tuning_waits_ = false;
  QTimer poller_;
  RedrawPace pace_;
  std::unique_ptr<Background> worker_ = std::make_unique<Background>();
};

}  // namespace throng::ui
