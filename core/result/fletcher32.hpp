// The checksum of HDF5's Fletcher32 filter. The library's own would double the time of a write.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace throng::hdf5 {

/// The chunk as that filter stores it: followed by four bytes of checksum.
[[nodiscard]] std::vector<std::byte> with_fletcher32(std::span<const std::byte> chunk);

}  // namespace throng::hdf5
