#pragma once

#include <string>

namespace throng {

/// The text as one word of a command that is shown for pasting, in quotes if it needs them.
[[nodiscard]] std::string shell_word(const std::string& text);

}  // namespace throng
