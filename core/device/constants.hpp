// A GPU runs no code at start-up, so a constant such as `const double k = sqrt(2.0);` must reach
// its compiler as a value. These rewrite a user's declarations to that end, and move no line.
#pragma once

#include <vector>

#include "core/device/program.hpp"

namespace throng {

/// A variable as the compiler lists it: "ns::k", or "f(int)::k" inside a function.
struct Variable {
  std::string name;
  Place place;
};

/// `const double h = 1 / n;` becomes `constexpr`, as NVRTC needs of one that uses another.
void promote_constant(Source& source, const Place& place);
/// The reverse, for a `constexpr` that calls what only GCC can. Whether the error was of that kind.
[[nodiscard]] bool demote_constant(Source& source, const Refusal& error);
/// C's `(Point){x, y}`, which NVRTC lacks, becomes `Point{x, y}`.
void drop_compound_literals(Source& source);

/// Whether it is declared `const`, in a form that `settle_constants` can rewrite.
[[nodiscard]] bool can_settle(const Source& source, const Variable& variable);
/// Runs the initialisers of global constants on the CPU, for at most `seconds`, and writes the
/// values in their place. A function's static constant becomes a plain local. Throws a Refusal.
void settle_constants(Source& source, const std::vector<Variable>& variables, double seconds);

}  // namespace throng
