// The integers that a device's instances score into, and the sums of the turns that have ended.
#pragma once

#include <optional>

#include "core/device/backend.hpp"
#include "core/device/device.hpp"

namespace throng {

class TallyCells {
 public:
  Kernel add_kernel;
  Kernel sum_kernel;

  /// Clears the cells if the batch is the first of its series here, and adds what it brings.
  /// Returns the cells.
  u64* begin(Backend& backend, const TallyLayout& layout, const Batch& batch);
  /// Ends the turn if the batch does, and fills the addresses in `launch` that are not null.
  void sum(Backend& backend, const TallyLayout& layout, const Batch& batch,
           engine::TallyLaunch launch);
  /// The cells of a batch with `point_tallies`, which belong to no series.
  [[nodiscard]] std::span<std::byte> of_points(Backend& backend, const TallyLayout& layout,
                                               const Batch& batch);
  /// Fills the addresses in `launch` from those.
  void sum_points(Backend& backend, const TallyLayout& layout, const Batch& batch,
                  engine::TallyLaunch launch) const;
  /// The cells where they lie. The next batch that scores starts from zero.
  [[nodiscard]] Parcel give_up(Backend& backend, const TallyLayout& layout);
  /// Copies for a checkpoint. Empty unless they are of this series.
  [[nodiscard]] TallyShares saved(Backend& backend, const TallyLayout& layout,
                                  std::uint64_t series) const;

 private:
  Buffer cells_;
  Buffer point_cells_;
  Buffer sums_;
  Buffer arrived_;
  std::optional<std::uint64_t> series_;
  bool has_sums_ = false;
};

}  // namespace throng
