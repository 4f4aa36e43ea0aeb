#include "core/result/merged.hpp"

#include <fmt/core.h>

#include "core/base/text.hpp"
#include "throng/refusal.hpp"

namespace throng {

std::uint64_t total_of(const std::vector<MergedPart>& parts, std::uint64_t MergedPart::* count) {
  std::uint64_t total = 0;
  for (const MergedPart& part : parts) total += part.*count;
  return total;
}

MergedInstance find_instance(const std::vector<MergedPart>& parts, std::uint64_t number) {
  for (const bool listed : {true, false}) {
    for (const MergedPart& part : parts) {
      const std::uint64_t count = listed ? part.rows : part.instances - part.rows;
      if (number < count) return {part, listed ? number : part.rows + number};
      number -= count;
    }
  }
  throw Refusal({}, fmt::format("the merged result has instances 0 to {}",
                                grouped(total_of(parts, &MergedPart::instances) - 1)));
}

std::uint64_t number_of_instance(const std::vector<MergedPart>& parts, std::uint64_t seed,
                                 std::uint64_t replica) {
  std::uint64_t listed = 0;
  std::uint64_t unlisted = total_of(parts, &MergedPart::rows);
  for (const MergedPart& part : parts) {
    if (part.seed == seed)
      return replica < part.rows ? listed + replica : unlisted + replica - part.rows;
    listed += part.rows;
    unlisted += part.instances - part.rows;
  }
  throw std::logic_error("no part has that seed");
}

}  // namespace throng
