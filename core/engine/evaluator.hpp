// Evaluates a study's rounds on a crew of devices, and commits their batches in order.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <optional>

#include "core/engine/crew.hpp"
#include "core/engine/round.hpp"
#include "core/engine/timeline.hpp"

namespace throng {

/// What the user has asked of a run. Any thread may set these.
struct Controls {
  std::atomic<bool> paused = false;
  std::atomic<bool> cancelled = false;
};

/// Thrown through a study when its run is cancelled. What it has committed stands.
struct Cancelled {};
/// Thrown through a study when a device drops out with scores of committed instances. The study
/// must go back to its last checkpoint, with a new evaluator.
struct TalliesLost {};

class Evaluator {
 public:
  struct Settings {
    /// As in RunOptions.
    std::uint64_t forced_batch = 0;
    bool urgent = false;
  };

  /// `heartbeat` is called after each launch and every few milliseconds between them, always
  /// between commits.
  Evaluator(Crew& crew, const Controls& controls, std::function<void()> heartbeat,
            Settings settings);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator() { crew_->release(); }

  /// Waits for the devices' turn, and compiles. Later rounds run this program.
  void load(std::shared_ptr<const Program> program);
  /// Returns once the last batch is committed.
  void evaluate(Round round);
  /// Starts a round behind any that are queued, and returns at once.
  void queue(Round round);
  /// Each returns once the last batch of the oldest queued round, or of every one, is committed.
  void finish_oldest();
  void finish_all();

  [[nodiscard]] bool loaded() const { return capacity_.has_value(); }
  /// Of the first device.
  [[nodiscard]] const Capacity& capacity() const { return capacity_.value(); }
  [[nodiscard]] const Timeline& timeline() const { return timeline_; }

  /// Whether a heartbeat may `save`: not before the first program, nor while devices hand tallies
  /// to one another.
  [[nodiscard]] bool can_save() const { return can_save_; }
  /// Whether that will be so in a moment.
  [[nodiscard]] bool on_errand() const { return on_errand_; }
  /// What the study's state leaves to be done, with what the devices have of it so far. It commits
  /// nothing. Gives nothing if tallies hold the scores of instances that cannot be kept. Once
  /// `impatient` holds, it waits for no device, and the evaluator is fit only to be destroyed.
  [[nodiscard]] std::optional<SavedRounds> save(std::uint64_t most_image_bytes,
                                                const std::function<bool()>& impatient);
  /// Each round is taken up when the study queues it again.
  void restore(SavedRounds rounds, const Timeline& timeline);

 private:
  using Member = Crew::Member;
  using Pieces = std::list<std::shared_ptr<Piece>>;

  struct QueuedRound {
    Round round;
    Pieces pieces{};
    std::uint64_t first_listed = 0;
    /// Counts the rounds whose tallies started from nothing.
    std::uint64_t tally_rounds = 0;
    /// Whether its batches may have run on different devices.
    bool shared = false;
    /// Of a generation's committed candidates.
    std::vector<double> objectives{};
    /// For `Round::recommits`. Dropped for good once they are too large to keep.
    std::optional<std::vector<Piece>> committed{};
    std::uint64_t committed_bytes = 0;

    /// Only the point that is next to be committed may have its tallies in a series, so that a
    /// device and a checkpoint hold one series at most.
    [[nodiscard]] std::uint64_t open_point() const { return round.point_of(pieces.front()->from); }
    [[nodiscard]] std::uint64_t series() const {
      return tally_rounds * points_limit + open_point();
    }
  };

  // Handing out work.
  void dispatch();
  [[nodiscard]] bool start(QueuedRound& queued, Pieces::iterator at);
  [[nodiscard]] Member* free_member(const Piece& piece);
  [[nodiscard]] std::uint64_t batch_size(const Round& round, const Piece& piece,
                                         const BatchSizer& sizer) const;
  [[nodiscard]] bool reads_tallies_now(const BatchSizer& sizer);
  static void hand(Member& member, const std::shared_ptr<Piece>& piece, Batch batch);

  // Taking it back.
  void heed_controls();
  /// Takes the answers that have come, waiting a little if there are none.
  void listen();
  void take(Member& member, Worker::Answer answer);
  void take(Member& member, Report report);
  void drop(Member& member, const std::exception& error);
  void commit(QueuedRound& queued);

  // In evaluator_errands.cpp: what needs the batches of all devices.
  void close(QueuedRound& queued, Piece& last);
  [[nodiscard]] TallyShares gather_tallies(const Batch& errand);
  /// False if its device dropped out.
  [[nodiscard]] bool await_errand(const Piece& errand);

  // In evaluator_saving.cpp.
  void pack(const PackRequest& request, const std::function<bool()>& impatient);
  [[nodiscard]] std::optional<SavedRound> saved(const QueuedRound& queued);
  void adopt(QueuedRound& queued, SavedRound saved);
  [[nodiscard]] static bool can_take_up(const Member& member, const BatchImage& image);

  Crew* crew_;
  const Controls* controls_;
  std::function<void()> heartbeat_;
  Settings settings_;
  std::shared_ptr<const Program> program_;
  std::optional<Capacity> capacity_;
  std::deque<QueuedRound> rounds_;
  SavedRounds restored_;
  Timeline timeline_;
  bool has_turns_ = false;
  bool paused_ = false;
  bool can_save_ = false;
  bool on_errand_ = false;
  std::uint64_t tally_rounds_ = 0;
  /// In the timeline's wall seconds.
  double tallies_due_ = 0;
};

}  // namespace throng
