// The two ends of a channel over which rank 0 works a device of another rank.
#pragma once

#include "core/cluster/post.hpp"
#include "core/device/device.hpp"
#include "core/device/device_offer.hpp"

namespace throng {

[[nodiscard]] std::unique_ptr<Device> remote_device(std::shared_ptr<Post> post, int rank,
                                                    int channel);

/// Answers rank 0 until the job ends. Throws std::runtime_error if rank 0 is lost.
void serve_device(Post& post, int channel, const DeviceOffer& offer);

}  // namespace throng
