#pragma once

#include "core/device/device_offer.hpp"

namespace throng::cuda {

/// To and from one card. Throws std::runtime_error.
[[nodiscard]] CopyRates measure_copies(int device);

}  // namespace throng::cuda
