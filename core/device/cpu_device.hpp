#pragma once

#include "core/device/device_offer.hpp"

namespace throng {

/// On at most `threads` threads, or with 0 on all that this process may use.
[[nodiscard]] DeviceOffer cpu_offer(int threads = 0);

[[nodiscard]] std::uint64_t physical_memory_bytes();

}  // namespace throng
