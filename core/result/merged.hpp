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
};

struct Merged {
  std::vector<MergedPart> parts;
  /// For merging again. It follows no one seed, so no run can go on from it.
  EnsembleState state;
};

}  // namespace throng
