// Pools ensembles of one experiment that ran with different seeds. docs/merging.md has the rules.
#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <vector>

#include "core/result/result.hpp"

namespace throng {

struct MergeOptions {
  std::filesystem::path target;
  bool replace = false;
  /// The most rows that the target lists.
  std::uint64_t rows = std::numeric_limits<std::uint64_t>::max();
  /// A result's experiment, with its model and inputs where they are now. It is asked for only if
  /// the files do not suffice, as for derived outputs.
  std::function<Experiment(const Result&)> locate = [](const Result& result) {
    return result.provenance->experiment;
  };
};

/// Writes the target, whose figures do not depend on the order of `files`. Throws a Refusal.
Result merge_results(const std::vector<std::filesystem::path>& files, const MergeOptions& options);

}  // namespace throng
