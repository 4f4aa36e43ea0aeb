// Which values a parameter may have.
#pragma once

#include <string>

#include "core/model/manifest.hpp"

namespace throng {

/// `number`, if element `name` of the parameter may have it. Throws a Refusal otherwise.
double checked(double number, const ParameterSpec& spec, const std::string& name,
               const Place& place);
/// The index of a choice, or 0 or 1 for a boolean, from its text in any letter case.
[[nodiscard]] double text_index(const std::string& text, const ParameterSpec& spec,
                                const Place& place);

}  // namespace throng
