// A parameter's value as TOML spells it: fixed, drawn or swept.
#pragma once

#include "core/experiment/toml_reader.hpp"

namespace throng {

[[nodiscard]] Value value_of(const TomlValue& given);

/// Whether it is a table that describes a Variation or Steps, and not one of named elements.
[[nodiscard]] bool is_variation(const TomlValue& given);

}  // namespace throng
