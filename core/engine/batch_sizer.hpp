// Chooses how many instances go into a batch, from how long the last one took.
#pragma once

#include <cstdint>

#include "core/device/device.hpp"

namespace throng {

class BatchSizer {
 public:
  BatchSizer(Capacity capacity, Manifest::Form form)
      : capacity_(std::move(capacity)), form_(form) {}

  /// `idle_seconds` is the part of `seconds` in which the device waited for stragglers.
  void measure(std::uint64_t instances, double seconds, double idle_seconds = 0);
  /// Whether later batches should wait for the first, which shows how unequal instances are, and
  /// gives the edges that spare the host from binning the others.
  [[nodiscard]] bool awaits_first() const { return finished_ == 0; }
  /// Whether the last batch took about one slice, or less.
  [[nodiscard]] bool brief() const { return brief_; }
  /// The fewest instances that are worth a batch of their own.
  [[nodiscard]] std::uint64_t least() const {
    return std::max<std::uint64_t>(capacity_.wave, static_cast<std::uint64_t>(fitting_ / 8));
  }
  /// At least 1, and at most `remaining`.
  [[nodiscard]] std::uint64_t next(std::uint64_t remaining) const;
  [[nodiscard]] const Capacity& capacity() const { return capacity_; }

 private:
  Capacity capacity_;
  Manifest::Form form_;
  /// Instances that would take one slice; 0 until a batch has been timed.
  double fitting_ = 0;
  std::uint64_t finished_ = 0;
  bool brief_ = false;
  /// The fewest instances for which stragglers cost little; 0 while they have not mattered.
  double against_stragglers_ = 0;
};

}  // namespace throng
