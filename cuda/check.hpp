#pragma once

#include <stdexcept>
#include <string>

#include "core/device/fault.hpp"
#include "cuda/libraries.hpp"

namespace throng::cuda {

/// `doing` completes "the GPU failed while ...".
inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  // Clears an error that is not sticky, such as a lack of memory.
  (void)cudaGetLastError();
  const std::string message =
      std::string("the GPU failed while ") + doing + ": " + cudaGetErrorString(status);
  const bool by_kernel =
      status == cudaErrorIllegalAddress || status == cudaErrorLaunchTimeout ||
      status == cudaErrorAssert ||
      (status >= cudaErrorHardwareStackError && status <= cudaErrorLaunchFailure);
  if (by_kernel) throw KernelFault(message);
  throw std::runtime_error(message);
}

[[nodiscard]] inline int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "describing itself");
  return value;
}

[[nodiscard]] inline int capability_of(int device) {
  return 10 * attribute(cudaDevAttrComputeCapabilityMajor, device) +
         attribute(cudaDevAttrComputeCapabilityMinor, device);
}

/// "13.0" from 13000.
[[nodiscard]] inline std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

}  // namespace throng::cuda
