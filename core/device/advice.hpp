// What to write in place of C++ that cannot run on a GPU.
#pragma once

#include <string>

namespace throng {

/// For a name from the standard library, or empty if there is nothing to say.
[[nodiscard]] std::string advice_on_name(const std::string& name);
/// Whether an error, as it came or in plain words, may be that of a `constexpr` which calls a
/// function.
[[nodiscard]] bool is_about_a_constant(const std::string& error);
/// A compiler's error in plain words, if it is a known one, and otherwise as it is.
[[nodiscard]] std::string with_advice(const std::string& error);

}  // namespace throng
