// Where NVIDIA's files are on the machine that Throng runs on.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace throng::cuda {

/// A whole toolkit, or the few parts that throng-fetch-cuda brings.
struct Toolkit {
  /// As CUDA writes versions: 12090 is 12.9.
  int version = 0;
  std::filesystem::path headers;
  std::filesystem::path runtime;
  std::filesystem::path compiler;
  std::filesystem::path builtins;
};

/// Where to look, in order. docs/install.md lists them.
[[nodiscard]] std::vector<std::filesystem::path> toolkit_folders();

/// The first that is complete, of a version that Throng knows and that a driver for CUDA
/// `driver_version` can run. With no driver, which is version 0, any will do for compiling.
[[nodiscard]] std::optional<Toolkit> find_toolkit(const std::vector<std::filesystem::path>& folders,
                                                  int driver_version);

}  // namespace throng::cuda
