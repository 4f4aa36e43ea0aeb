#include "cuda/gpu_compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "core/base/files.hpp"
#include "core/device/compile_cache.hpp"
#include "cuda/check.hpp"
#include "cuda/gpus.hpp"

namespace throng::cuda {
namespace {

void check(nvrtcResult result) {
  if (result == NVRTC_SUCCESS) return;
  throw std::runtime_error(fmt::format("the GPU compiler failed: {}", nvrtcGetErrorString(result)));
}

template <class Size, class Get>
std::string fetch(nvrtcProgram program, Size size_of, Get get) {
  std::size_t size = 0;
  check(size_of(program, &size));
  std::string text(size, '\0');
  check(get(program, text.data()));
  return text;
}

std::string run_nvrtc(const Source& source, const std::vector<std::string>& options, bool ptx) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const auto& [name, text] : source.headers) {
    names.push_back(name.c_str());
    texts.push_back(text.c_str());
  }
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.main.c_str(), "throng-main.cu",
                           static_cast<int>(names.size()), texts.data(), names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(nvrtcDestroyProgram)> owner(&program,
                                                                           nvrtcDestroyProgram);
  std::vector<const char*> words(options.size());
  std::ranges::transform(options, words.begin(), &std::string::c_str);
  const nvrtcResult result =
      nvrtcCompileProgram(program, static_cast<int>(words.size()), words.data());
  if (result != NVRTC_SUCCESS) {
    throw compile_refusal(fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog), source);
  }
  return ptx ? fetch(program, nvrtcGetPTXSize, nvrtcGetPTX)
             : fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
}

}  // namespace

bool available() { return toolkit() != nullptr; }

std::vector<int> known_capabilities() {
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> capabilities(static_cast<std::size_t>(count));
  check(nvrtcGetSupportedArchs(capabilities.data()));
  return capabilities;
}

std::filesystem::path compile(const Source& source, int capability) {
  // For a card that is newer than the compiler, the driver finishes the job from PTX.
  const std::vector<int> known = known_capabilities();
  const auto above = std::ranges::upper_bound(known, capability);
  const int target = above == known.begin() ? capability : *(above - 1);
  const bool ptx = target != capability;
  const std::filesystem::path& headers = toolkit()->headers;
  const std::vector<std::string> options{fmt::format("-arch={}_{}", ptx ? "compute" : "sm", target),
                                         "-std=c++20",
                                         "-default-device",
                                         "-lineinfo",
                                         "-w",
                                         "-I" + headers.string(),
                                         "-I" + (headers / "cccl").string()};
  const std::string toolchain =
      fmt::format("NVRTC {} {}", toolkit()->version, fmt::join(options, " "));
  return cached_compile(source, toolchain, [&](const std::filesystem::path& folder) {
    replace_file(folder / "code", run_nvrtc(source, options, ptx));
    return folder / "code";
  });
}

}  // namespace throng::cuda
