// The devices that share one run.
#pragma once

#include <deque>
#include <list>

#include "core/engine/batch_sizer.hpp"
#include "core/engine/piece.hpp"
#include "core/engine/worker.hpp"

namespace throng {

class Crew {
 public:
  struct Member {
    Worker* worker;
    /// As `LaunchTiming::lane`.
    std::size_t lane;
    std::unique_lock<std::timed_mutex> turn;
    /// Set once it has loaded the program.
    std::optional<BatchSizer> sizer{};
    /// In the order that it will finish them.
    std::deque<std::shared_ptr<Piece>> under_way{};
    /// Of the oldest of those, so far.
    double batch_seconds = 0;
    double idle_seconds = 0;
    /// Whether its tally cells hold scores that the first member has not had.
    bool has_scores = false;
    /// Set from when it answers a request to pack, until every member has.
    std::optional<Packed> packed{};
  };

  explicit Crew(const std::vector<Worker*>& workers);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() { release(); }

  [[nodiscard]] std::list<Member>& members() { return members_; }
  /// The number that it began with.
  [[nodiscard]] std::size_t lanes() const { return lanes_; }
  [[nodiscard]] Doorbell& doorbell() { return doorbell_; }
  /// A sentence for each member that has been dismissed.
  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }

  /// Whether the run has every member's turn, after waiting a little for them.
  [[nodiscard]] bool take_turns(std::chrono::milliseconds patience);
  void set_paused(bool paused);
  /// Goes on without a member, whose pieces are then there for the others to take.
  void dismiss(Member& member, const std::string& cause);
  /// Drops all work, and lets other runs have their turn.
  void release();

 private:
  Doorbell doorbell_;
  std::list<Member> members_;
  std::size_t lanes_;
  std::vector<std::string> notices_;
};

}  // namespace throng
