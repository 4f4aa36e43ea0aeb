// A device that this process drives for shipped models, and a child process for all others.
#pragma once

#include <functional>
#include <memory>

#include "core/device/device.hpp"
#include "core/device/device_offer.hpp"

namespace throng {

/// Each is opened by the first load that needs it. `abandoned` is as for a ChildDevice.
[[nodiscard]] std::unique_ptr<Device> guarded_device(DeviceOffer offer,
                                                     std::function<bool()> abandoned);

}  // namespace throng
