// Lets a device's messages be archived.
#pragma once

#include "core/base/archive.hpp"
#include "core/device/device.hpp"

template <>
inline constexpr bool throng::archived_by_hand<throng::BatchResult> = true;
template <>
inline constexpr bool throng::archived_by_hand<throng::Parcel> = true;

namespace cereal {

/// Only one in the host's memory can leave the process.
inline void save(BinaryOutputArchive& archive, const throng::Parcel& parcel) {
  archive(parcel.bytes, binary_data(parcel.memory.get(), parcel.bytes));
}
inline void load(BinaryInputArchive& archive, throng::Parcel& parcel) {
  std::size_t bytes = 0;
  archive(bytes);
  parcel = throng::Parcel::on_host(bytes);
  archive(binary_data(parcel.memory.get(), bytes));
}

/// Its arrays are large, so they go straight from the device's buffer, and into one of their own.
inline void save(BinaryOutputArchive& archive, const throng::BatchResult& result) {
  auto write = [&](const auto&... members) {
    const auto one = [&]<class T>(const T& member) {
      if constexpr (requires { member.size_bytes(); }) {
        archive(member.size(), binary_data(member.data(), member.size_bytes()));
      } else if constexpr (std::is_arithmetic_v<T>) {
        archive(member);
      }
    };
    (one(members), ...);
  };
  throng::visit_members(const_cast<throng::BatchResult&>(result), write);
}
inline void load(BinaryInputArchive& archive, throng::BatchResult& result) {
  const auto buffers = std::make_shared<std::vector<std::shared_ptr<const void>>>();
  auto read = [&](auto&... members) {
    const auto one = [&]<class T>(T& member) {
      if constexpr (requires { member.size_bytes(); }) {
        using Cell = typename T::value_type;
        std::size_t size = 0;
        archive(size);
        const std::shared_ptr<Cell[]> cells(new Cell[size]);  // NOLINT(*-c-arrays)
        archive(binary_data(cells.get(), size * sizeof(Cell)));
        member = {cells.get(), size};
        buffers->push_back(cells);
      } else if constexpr (std::is_arithmetic_v<T>) {
        archive(member);
      }
    };
    (one(members), ...);
  };
  throng::visit_members(result, read);
  result.owner = buffers;
}

}  // namespace cereal
