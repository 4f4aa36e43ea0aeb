#include "cuda/libraries.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "core/base/shared_library.hpp"

namespace throng::cuda {
namespace {

// A SharedLibrary is never unmapped, so its functions outlive it.
SharedLibrary load(Library library) {
  if (library == Library::driver) return SharedLibrary("libcuda.so.1");
  if (toolkit() == nullptr) throw std::runtime_error("CUDA's libraries were not found");
  if (library == Library::runtime) return SharedLibrary(toolkit()->runtime);
  // NVRTC 13 asks for its built-ins by name alone, which finds them only if they are loaded.
  const SharedLibrary builtins(toolkit()->builtins);
  return SharedLibrary(toolkit()->compiler);
}

}  // namespace

int driver_version() {
  try {
    int version = 0;
    return cuDriverGetVersion(&version) == CUDA_SUCCESS ? version : 0;
  } catch (const std::runtime_error&) {
    return 0;
  }
}

const Toolkit* toolkit() {
  // Never destroyed: the first call to free something may come while the program exits.
  static const Toolkit* const found = [] {
    const std::optional<Toolkit> chosen = find_toolkit(toolkit_folders(), driver_version());
    return chosen ? new Toolkit(*chosen) : nullptr;
  }();
  return found;
}

void* function_in(Library library, const char* name) {
  void* function = load(library).find<void>(name);
  if (function == nullptr) throw std::runtime_error(fmt::format("CUDA lacks {}", name));
  return function;
}

}  // namespace throng::cuda
