#include "core/cluster/post.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"

namespace throng {
namespace {

using namespace std::chrono_literals;
using Duration = Post::Clock::duration;

constexpr int pulse_channel = 0;
constexpr int leave_channel = 1;
constexpr int pulses_in_patience = 15;
/// MPI's own waiting spins, and would take a core from the model. So the carrier naps, for an
/// eighth of the time since the last letter, within these bounds.
constexpr Duration shortest_nap = 20us;
constexpr Duration longest_nap = 500us;
/// While nobody waits for a letter.
constexpr Duration idle_nap = 10ms;

}  // namespace

Post::Post(std::unique_ptr<Transport> transport, Clock::duration patience)
    : transport_(std::move(transport)),
      rank_(transport_->rank()),
      ranks_(transport_->ranks()),
      patience_(patience) {
  for (int other = 0; other < ranks_; ++other) {
    if ((other == 0) != (rank_ == 0)) peers_[other] = {};
  }
  carrier_ = std::thread([this] { carry(); });
}

void Post::send(Letter letter) {
  const std::lock_guard lock(mutex_);
  if (closing_ || peers_.at(letter.rank).state != Peer::State::present) return;
  outbox_.push_back(std::move(letter));
  wanted_.notify_one();
}

std::string Post::receive(int rank, int channel) {
  std::unique_lock lock(mutex_);
  Mailbox& mailbox = mailboxes_[{rank, channel}];
  const Peer& peer = peers_.at(rank);
  if (++waiting_ == 1) wanted_.notify_one();
  mailbox.changed.wait(lock, [&] {
    return !mailbox.letters.empty() || closing_ || peer.state != Peer::State::present;
  });
  --waiting_;
  if (!mailbox.letters.empty()) {
    std::string bytes = std::move(mailbox.letters.front());
    mailbox.letters.pop_front();
    return bytes;
  }
  if (peer.state != Peer::State::lost) throw JobEnded{};
  throw std::runtime_error(fmt::format("rank {} has been silent for {}", rank,
                                       duration(std::chrono::duration<double>(patience_).count())));
}

bool Post::is_gone(int rank) const {
  const std::lock_guard lock(mutex_);
  return closing_ || peers_.at(rank).state != Peer::State::present;
}

void Post::close() {
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(closing_, true)) return;
    tell_all(leave_channel, whole_ ? "" : "a rank is lost");
    wake_all();
  }
  carrier_.join();
  if (whole_) transport_->finish();
}

void Post::tell_all(int channel, const std::string& bytes) {
  for (const auto& [rank, peer] : peers_) {
    if (peer.state != Peer::State::lost) outbox_.push_back({rank, channel, bytes});
  }
}

void Post::wake_all() {
  for (auto& [route, mailbox] : mailboxes_) mailbox.changed.notify_all();
  wanted_.notify_one();
}

bool Post::any_is(Peer::State state) const {
  return std::ranges::any_of(peers_, [&](const auto& peer) { return peer.second.state == state; });
}

void Post::deliver(Letter letter) {
  Peer& peer = peers_.at(letter.rank);
  if (peer.state != Peer::State::present) return;
  peer.silence = {};
  if (letter.channel == leave_channel) {
    peer.state = Peer::State::left;
    whole_ = whole_ && letter.bytes.empty();
    wake_all();
  } else if (letter.channel != pulse_channel) {
    Mailbox& mailbox = mailboxes_[{letter.rank, letter.channel}];
    mailbox.letters.push_back(std::move(letter.bytes));
    mailbox.changed.notify_one();
  }
}

void Post::count_silence(Clock::duration passed) {
  for (auto& [rank, peer] : peers_) {
    if (peer.state != Peer::State::present || (peer.silence += passed) <= patience_) continue;
    peer.state = Peer::State::lost;
    whole_ = false;
    wake_all();
  }
}

void Post::carry() {
  // Silence is counted in pulses, so that a job that was suspended as a whole loses no rank.
  const Duration pulse = patience_ / pulses_in_patience;
  Clock::time_point last_pulse = Clock::now();
  Clock::time_point last_letter = last_pulse;
  std::unique_lock lock(mutex_);
  while (true) {
    std::vector<Letter> letters = std::exchange(outbox_, {});
    const bool ending = closing_ && !any_is(Peer::State::present);
    lock.unlock();
    const Clock::time_point now = Clock::now();
    if (!letters.empty()) last_letter = now;
    for (Letter& letter : letters) transport_->send(std::move(letter));
    std::optional<Letter> arrived = transport_->receive();
    const bool in_transit = transport_->in_transit();
    lock.lock();
    // What is bound for a lost rank stays in transit for ever.
    if (ending && (!in_transit || now - last_letter > (whole_ ? patience_ : pulse))) return;
    if (now - last_pulse >= pulse) {
      last_pulse = now;
      count_silence(pulse);
      if (!closing_) tell_all(pulse_channel, "");
    }
    if (arrived) {
      last_letter = now;
      deliver(std::move(*arrived));
    } else if (outbox_.empty()) {
      const bool hurried = in_transit && whole_;
      const Duration nap = std::clamp((now - last_letter) / 8, shortest_nap, longest_nap);
      wanted_.wait_for(lock, hurried ? shortest_nap : waiting_ > 0 || closing_ ? nap : idle_nap);
    }
  }
}

}  // namespace throng
