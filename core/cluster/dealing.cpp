#include "core/cluster/dealing.hpp"

#include <algorithm>
#include <map>

namespace throng {
namespace {

/// For each rank, places in its list `things`. Each goes to the rank with the fewest so far.
template <class Thing>
std::vector<std::vector<std::size_t>> deal(const std::vector<Reach>& ranks,
                                           std::vector<Thing> Reach::* things) {
  struct Claim {
    std::size_t rank;
    std::size_t place;
  };
  std::map<std::pair<std::string, Thing>, std::vector<Claim>> claims;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    const std::vector<Thing>& own = ranks[rank].*things;
    for (std::size_t place = 0; place < own.size(); ++place) {
      claims[{ranks[rank].host, own[place]}].push_back({rank, place});
    }
  }
  std::vector<std::vector<std::size_t>> dealt(ranks.size());
  for (const auto& [thing, rivals] : claims) {
    const Claim& winner = *std::ranges::min_element(
        rivals, {}, [&](const Claim& one) { return dealt[one.rank].size(); });
    dealt[winner.rank].push_back(winner.place);
  }
  return dealt;
}

}  // namespace

std::vector<std::vector<std::size_t>> deal_cards(const std::vector<Reach>& ranks) {
  return deal(ranks, &Reach::cards);
}

std::vector<int> deal_threads(const std::vector<Reach>& ranks) {
  std::vector<int> threads;
  for (const auto& cores : deal(ranks, &Reach::cores)) {
    threads.push_back(std::max(1, static_cast<int>(cores.size())));
  }
  return threads;
}

}  // namespace throng
