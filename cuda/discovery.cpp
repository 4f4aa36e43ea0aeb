#include <fmt/core.h>

#include <array>

#include "core/base/shared_library.hpp"
#include "core/base/text.hpp"
#include "core/device/kernel_device.hpp"
#include "cuda/check.hpp"
#include "cuda/copy_rates.hpp"
#include "cuda/gpu_backend.hpp"
#include "cuda/gpu_compiler.hpp"
#include "cuda/gpus.hpp"

namespace throng::cuda {
namespace {

std::string address_of(int device) {
  std::array<char, 32> address{};
  check(cudaDeviceGetPCIBusId(address.data(), address.size(), device), "describing itself");
  return address.data();
}

/// NVML comes with the driver, and numbers cards in its own way, so they are matched by address.
bool nvml_shows_display(int device) {
  const std::string address = address_of(device);
  try {
    const SharedLibrary nvml("libnvidia-ml.so.1");
    auto* start = nvml.find<int()>("nvmlInit_v2");
    auto* find = nvml.find<int(const char*, void**)>("nvmlDeviceGetHandleByPciBusId_v2");
    auto* ask = nvml.find<int(void*, int*)>("nvmlDeviceGetDisplayActive");
    auto* stop = nvml.find<int()>("nvmlShutdown");
    if (start == nullptr || find == nullptr || ask == nullptr || stop == nullptr || start() != 0) {
      return false;
    }
    void* card = nullptr;
    int active = 0;
    if (find(address.data(), &card) == 0) ask(card, &active);
    stop();
    return active != 0;
  } catch (const std::runtime_error&) {
    // Containers often lack it. The watchdog is then the only sign of a display.
    return false;
  }
}

bool drives_display(int device) {
  return environment("THRONG_DISPLAY_GPU") == "1" ||
         attribute(cudaDevAttrKernelExecTimeout, device) != 0 || nvml_shows_display(device);
}

constexpr const char* remedy = "Run throng-fetch-cuda, or in a checkout scripts/run.";

/// Empty if CUDA has started, and `count` is set.
std::string why_cuda_cannot_start(int& count) {
  const int driver = driver_version();
  if (driver == 0) return "No NVIDIA driver was found.";
  if (driver < 12000) {
    return fmt::format(
        "The NVIDIA driver supports CUDA {}, and Throng needs 12: update the driver.",
        version_text(driver));
  }
  if (toolkit() == nullptr) {
    return fmt::format("There is an NVIDIA driver, but no CUDA libraries that suit it. {}", remedy);
  }
  try {
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess) return "";
    return fmt::format("The NVIDIA driver says: {}.", cudaGetErrorString(status));
  } catch (const std::runtime_error& error) {
    return fmt::format("CUDA cannot be loaded: {}.", error.what());
  }
}

void offer(int device, DeviceList& list) {
  CUdevice card = 0;
  std::array<char, 256> name{};
  std::size_t memory_bytes = 0;
  if (cuDeviceGet(&card, device) != CUDA_SUCCESS ||
      cuDeviceGetName(name.data(), name.size() - 1, card) != CUDA_SUCCESS ||
      cuDeviceTotalMem_v2(&memory_bytes, card) != CUDA_SUCCESS) {
    throw std::runtime_error("the driver does not describe it");
  }
  if (capability_of(device) < known_capabilities().front()) {
    list.no_gpu_reason =
        fmt::format("The {} is too old for CUDA {}. {}", name.data(),
                    version_text(toolkit()->version), toolkit()->version >= 13000 ? remedy : "");
    return;
  }
  const bool display = drives_display(device);
  list.offers.push_back({.id = fmt::format("gpu:{}", device),
                         .name = name.data(),
                         .processors = attribute(cudaDevAttrMultiProcessorCount, device),
                         .memory_bytes = memory_bytes,
                         .drives_display = display,
                         .open = [=] { return make_kernel_device(open_gpu(device, display)); },
                         .measure_copies = [=] { return measure_copies(device); },
                         .address = address_of(device)});
}

}  // namespace

DeviceList discover() {
  int count = 0;
  if (const std::string reason = why_cuda_cannot_start(count); !reason.empty()) {
    return {.no_gpu_reason = reason};
  }
  DeviceList list;
  for (int device = 0; device < count; ++device) {
    try {
      offer(device, list);
    } catch (const std::runtime_error& error) {
      list.no_gpu_reason = fmt::format("Card {} cannot be used: {}.", device, error.what());
    }
  }
  if (!list.offers.empty()) list.no_gpu_reason.clear();
  return list;
}

}  // namespace throng::cuda
