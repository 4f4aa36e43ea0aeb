// What a child process and an MPI rank share: they work a device for another process.
#pragma once

#include "core/child/messages.hpp"

namespace throng {

/// Answers a request to load, advance, pack or release.
[[nodiscard]] Reply serve(Device& device, const Request& request);

/// The exception in hand as a reply, and back again.
[[nodiscard]] Thrown thrown_from(const std::exception& error);
void rethrow_if_thrown(const Reply& reply);

}  // namespace throng
