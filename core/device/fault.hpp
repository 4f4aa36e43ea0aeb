// How a model goes wrong at run time, and the words for it.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include "throng/engine/fault_record.hpp"

namespace throng {

/// A bug in a model stopped its run. What was committed before it stands.
class ModelFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A kernel broke a GPU's context, which only the end of the process can mend.
class KernelFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// "instance 17", or "instance 17 of point 3" past the first point.
[[nodiscard]] std::string instance_name(std::uint64_t replica, std::uint64_t point);
/// The replica and the point that a fault's message names, if it names just one instance.
[[nodiscard]] std::optional<std::pair<std::uint64_t, std::uint64_t>> instance_named_in(
    const std::string& message);

/// Where this process's models report a failed assertion. A GPU moves it to memory that it reaches.
[[nodiscard]] engine::FaultRecord*& fault_record();
inline constexpr const char* fault_record_symbol = "throng_fault_record";

}  // namespace throng
