// What a merged result keeps of the ensembles that it pools. Plain data.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/result/ensemble_state.hpp"

namespace throng {

struct MergedPart {
  std::uint64_t seed = 0;
  std::uint64_t instances = 0;
  /// Its first instances, which the table lists after those of the part before it.
  std::uint64_t rows = 0;
  std::string device{};
  std::string started{};
  /// Why it has fewer instances than were asked for, or empty.
  std::string shortfall{};

  bool operator==(const MergedPart&) const = default;
};

struct Merged {
  std::vector<MergedPart> parts;
  /// For merging again. It follows no one seed, so no run can go on from it.
  EnsembleState state;
};

struct MergedInstance {
  MergedPart part;
  /// Its number in that part.
  std::uint64_t replica = 0;
};

[[nodiscard]] std::uint64_t total_of(const std::vector<MergedPart>& parts,
                                     std::uint64_t MergedPart::* count);

/// Instances are numbered as the table lists them, and then part by part through those that it
/// does not list. Throws a Refusal if there is no such instance.
[[nodiscard]] MergedInstance find_instance(const std::vector<MergedPart>& parts,
                                           std::uint64_t number);
[[nodiscard]] std::uint64_t number_of_instance(const std::vector<MergedPart>& parts,
                                               std::uint64_t seed, std::uint64_t replica);

}  // namespace throng
