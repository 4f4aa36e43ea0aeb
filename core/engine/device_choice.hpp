// What an experiment's `device` stands for.
#pragma once

#include "core/device/device_offer.hpp"
#include "core/experiment/experiment.hpp"

namespace throng {

/// One offer or more, all of one kind; one that is named twice comes twice. `list` is asked only if
/// a GPU may be meant. Throws a Refusal.
[[nodiscard]] std::vector<DeviceOffer> devices_for(const Experiment& experiment,
                                                   const std::function<const DeviceList&()>& list);

/// "gpu:0 (NVIDIA H200)", "gpu:0, gpu:1 (2 × NVIDIA H200)" or "12 devices (12 × NVIDIA H200)".
[[nodiscard]] std::string describe(const std::vector<DeviceOffer>& devices);

}  // namespace throng
