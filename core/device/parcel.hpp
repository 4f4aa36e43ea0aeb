// Bytes on their way from one device to another, or to a checkpoint.
#pragma once

#include <cstddef>
#include <memory>

namespace throng {

using Memory = std::shared_ptr<std::byte>;

/// A moment in one queue's work.
using Mark = std::shared_ptr<void>;

struct Parcel {
  /// The bytes are not set.
  [[nodiscard]] static Parcel on_host(std::size_t bytes) {
    return {{new std::byte[bytes], [](const std::byte* memory) { delete[] memory; }}, bytes};
  }

  Memory memory{};
  std::size_t bytes = 0;
  /// The GPU of this process that holds the memory, or -1 for the host.
  int card = -1;
  /// When that GPU has finished writing it.
  Mark ready{};
};

}  // namespace throng
