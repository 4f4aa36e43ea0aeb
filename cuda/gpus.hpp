// All that the rest of Throng sees of CUDA.
#pragma once

#include <filesystem>

#include "core/device/device_offer.hpp"
#include "core/device/program.hpp"

namespace throng::cuda {

/// The GPUs that can be used, or the reason why there are none. With THRONG_DISPLAY_GPU=1, every
/// card is treated as one that drives a display.
[[nodiscard]] DeviceList discover();

/// Whether this build has the GPU device, and this machine has CUDA's libraries.
[[nodiscard]] bool available();

/// Compiles into the cache for a compute capability such as 90, which needs no GPU.
/// Throws a Refusal at the first error.
[[nodiscard]] std::filesystem::path compile(const Source& source, int capability);

}  // namespace throng::cuda
