// Makes an interrupted run ready to be started again, from its checkpoint alone.
#pragma once

#include "core/engine/engine.hpp"

namespace throng {

/// Sets the result file in `options`, and any ensemble that is extended. An empty `device` stands
/// for the kind that the run began on. It runs the model's host part. Throws a Refusal.
[[nodiscard]] std::shared_ptr<const Plan> plan_to_resume(const std::filesystem::path& target,
                                                         const std::string& device,
                                                         RunOptions& options);

}  // namespace throng
