// What a fit has scored, in the form that a checkpoint needs.
#pragma once

#include <cstdint>
#include <vector>

#include "core/stats/failure_log.hpp"

namespace throng {

/// After its search, a fit is a function of the scores that it is given. A resumed one therefore
/// does that part again from the start, and is given the same scores at no cost.
class FitLedger {
 public:
  /// Counts each batch as it comes.
  FailureLog log;

  /// From now on, scores are remembered.
  void begin_remembering() { remembers_ = true; }
  [[nodiscard]] bool replaying() const { return replayed_ < entries_.size(); }

  /// The scores of the next round, or null if it has to be run.
  [[nodiscard]] const std::vector<double>* recall(std::uint64_t round) {
    if (!remembers_ || !replaying()) return nullptr;
    if (entries_[replayed_].round == round) return &entries_[replayed_++].scores;
    // A time limit has sent the fit another way.
    entries_.resize(replayed_);
    return nullptr;
  }

  /// A round has ended. A checkpoint has no part of one that has not.
  void settle(std::uint64_t round, const std::vector<double>& scores) {
    settled_ = log;
    if (!remembers_) return;
    entries_.push_back({round, scores});
    ++replayed_;
  }
  void settle() { settled_ = log; }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(settled_, entries_);
    if (archive.restoring()) log = settled_;
  }

 private:
  struct Entry {
    std::uint64_t round;
    std::vector<double> scores;
  };

  FailureLog settled_;
  std::vector<Entry> entries_;
  std::size_t replayed_ = 0;
  bool remembers_ = false;
};

}  // namespace throng
