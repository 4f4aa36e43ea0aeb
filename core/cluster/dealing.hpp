// Deals the cards and cores of a job's machines to its ranks, so that none is worked twice over.
#pragma once

#include <string>
#include <vector>

namespace throng {

/// What one rank can reach.
struct Reach {
  std::string host;
  /// The numbers of the cores that it may run on.
  std::vector<int> cores{};
  /// Its GPUs, as `DeviceOffer::address`.
  std::vector<std::string> cards{};
};

/// For each rank, places in its `cards`. Every card goes to one rank.
[[nodiscard]] std::vector<std::vector<std::size_t>> deal_cards(const std::vector<Reach>& ranks);
/// For each rank, its share of the cores that it may run on, and at least 1.
[[nodiscard]] std::vector<int> deal_threads(const std::vector<Reach>& ranks);

}  // namespace throng
