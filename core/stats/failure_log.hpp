// Counts the instances that finished, and by cause those that failed.
#pragma once

#include <map>

#include "core/device/device.hpp"

namespace throng {

class FailureLog {
 public:
  FailureLog() = default;
  /// Goes on from an earlier run.
  explicit FailureLog(const Result& earlier);

  /// Instances are numbered in the order that their batches are added.
  void add(const Batch& batch, const BatchResult& result);

  [[nodiscard]] std::uint64_t instances() const { return instances_; }
  /// Sets the counts and the failures, and adds a warning for each cause.
  void summarise(const Plan& plan, Result& result) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(instances_, failures_, details_);
  }

 private:
  std::uint64_t instances_ = 0;
  std::map<int, FailureCount> failures_;
  /// The first scalar of each cause's first instance. An earlier run's causes hold theirs already.
  std::map<int, float> details_;
};

}  // namespace throng
