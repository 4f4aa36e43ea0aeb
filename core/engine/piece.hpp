// A round's work that is not yet committed, as the evaluator holds it and a checkpoint keeps it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/device/device.hpp"

namespace throng {

/// Instances [from, to) of a round, where replica r of point p is number p × replicas + r.
struct Piece {
  std::uint64_t from = 0;
  std::uint64_t to = 0;
  /// Null while the piece may still be cut in any way.
  std::shared_ptr<const Batch> batch{};
  /// Whether a device has it, or has finished it.
  bool taken = false;
  /// Instances' worth of work done on it.
  double progress = 0;
  std::optional<BatchResult> result{};
  /// What an errand handed over.
  Parcel tallies{};

  /// Makes an unfinished piece free for any device to take, from its image if it has one.
  void give_back() {
    taken = false;
    if (batch && !batch->image) batch.reset();
    progress = batch ? batch->image->progress : 0;
  }
};

struct SavedRound {
  /// In order, up to the round's end.
  std::vector<Piece> pieces;
  TallyShares tallies{};
  /// Instances' worth of work that had been done, and is not kept.
  double forgone = 0;
};

/// By `Round::name`.
using SavedRounds = std::map<std::uint64_t, SavedRound>;

}  // namespace throng
