// Carries letters between rank 0 and each other rank for any thread, and notices a rank that has
// fallen silent.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

#include "core/cluster/transport.hpp"

namespace throng {

/// The other end has said that the job is over, or this one has.
struct JobEnded : std::runtime_error {
  JobEnded() : std::runtime_error("the job has ended") {}
};

class Post {
 public:
  using Clock = std::chrono::steady_clock;
  /// Those below it are the post's own.
  static constexpr int first_channel = 2;

  /// A rank that gives no sign of life for `patience` is lost for good.
  Post(std::unique_ptr<Transport> transport, Clock::duration patience);
  Post(const Post&) = delete;
  Post& operator=(const Post&) = delete;
  ~Post() { close(); }

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int ranks() const { return ranks_; }

  /// Returns at once.
  void send(Letter letter);
  /// Waits. Throws JobEnded, or std::runtime_error if the rank is lost.
  [[nodiscard]] std::string receive(int rank, int channel);
  /// Whether `receive` would throw.
  [[nodiscard]] bool is_gone(int rank) const;
  /// Takes leave of the other ends, and waits for theirs.
  void close();

 private:
  struct Peer {
    enum class State : std::uint8_t { present, left, lost };

    State state = State::present;
    Clock::duration silence{};
  };
  struct Mailbox {
    std::deque<std::string> letters;
    std::condition_variable changed;
  };

  void carry();
  void deliver(Letter letter);
  void count_silence(Clock::duration passed);
  void wake_all();
  /// To each peer that is not lost.
  void tell_all(int channel, const std::string& bytes);
  [[nodiscard]] bool any_is(Peer::State state) const;

  std::unique_ptr<Transport> transport_;
  int rank_;
  int ranks_;
  Clock::duration patience_;

  mutable std::mutex mutex_;
  std::condition_variable wanted_;
  std::map<int, Peer> peers_;
  /// By rank and channel.
  std::map<std::pair<int, int>, Mailbox> mailboxes_;
  std::vector<Letter> outbox_;
  int waiting_ = 0;
  bool closing_ = false;
  /// MPI can end in order only if no rank was lost.
  bool whole_ = true;
  std::thread carrier_;
};

}  // namespace throng
