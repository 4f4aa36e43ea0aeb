#include "core/device/fault.hpp"

#include <fmt/core.h>

#include <sstream>

namespace throng {

std::string instance_name(std::uint64_t replica, std::uint64_t point) {
  return fmt::format("instance {}", replica) +
         (point > 0 ? fmt::format(" of point {}", point) : "");
}

std::optional<std::pair<std::uint64_t, std::uint64_t>> instance_named_in(
    const std::string& message) {
  const std::size_t at = message.find(": instance ");
  if (at == std::string::npos) return std::nullopt;
  std::istringstream words(message.substr(at + 1));
  std::string word;
  std::uint64_t replica = 0;
  std::uint64_t point = 0;
  if (!(words >> word >> replica)) return std::nullopt;
  if (words >> word && word == "of") words >> word >> point;
  return std::pair(replica, point);
}

engine::FaultRecord*& fault_record() {
  static engine::FaultRecord own{};
  static engine::FaultRecord* record = &own;
  return record;
}

}  // namespace throng
