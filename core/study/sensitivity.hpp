#pragma once

#include "core/study/lone_point.hpp"
#include "core/study/study_runner.hpp"

namespace throng {

/// Sobol indices of each scalar output with respect to the varying parameters.
[[nodiscard]] std::unique_ptr<StudyRunner> make_sensitivity(const Plan& plan);

/// Points are counted through all base samples. Throws a Refusal if there is no such point.
[[nodiscard]] LonePoint sensitivity_point(const Plan& plan, std::uint64_t point);

}  // namespace throng
