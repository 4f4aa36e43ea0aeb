#pragma once

#include "core/study/lone_point.hpp"
#include "core/study/study_runner.hpp"

namespace throng {

/// A global search, a polish, a second scoring and the errors. Throws a Refusal.
[[nodiscard]] std::unique_ptr<StudyRunner> make_fit(std::shared_ptr<const Plan> plan);

/// The fitted values as they were scored again, under one of the measurements' conditions.
[[nodiscard]] LonePoint fitted_point(const Plan& plan, const std::vector<FittedParameter>& fitted,
                                     std::uint64_t condition);

}  // namespace throng
