#pragma once

#include <vector>

namespace throng::cuda {

/// The compute capabilities that NVRTC has machine code for, ascending.
[[nodiscard]] std::vector<int> known_capabilities();

}  // namespace throng::cuda
