// Reads a user's source with the host's compiler before any device does, so that every device
// refuses the same things in the same words.
#pragma once

#include "core/device/program.hpp"

namespace throng {

/// Throws a Refusal, at the user's line, for an error or for what cannot work on a GPU. Returns the
/// source with its global constants as NVRTC needs them, which may run the code that computes one.
[[nodiscard]] Source vetted(const Program& program);

}  // namespace throng
