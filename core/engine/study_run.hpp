#pragma once

#include "core/engine/engine.hpp"
#include "core/engine/worker.hpp"

namespace throng {

/// Checks the study and opens the result file, then runs on a new thread. Throws a Refusal.
[[nodiscard]] std::unique_ptr<Run> start_run(std::shared_ptr<const Plan> plan, RunOptions options,
                                             const std::vector<Worker*>& workers);

}  // namespace throng
