#include "cuda/toolkit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/files.hpp"
#include "core/base/text.hpp"

namespace throng::cuda {
namespace fs = std::filesystem;
namespace {

struct Series {
  int major;
  int first_minor;
};

/// Newest first. Before 12.8 the runtime cannot load a compiled model.
constexpr std::array<Series, 2> known_series{{{13, 0}, {12, 8}}};
constexpr int last_minor = 20;

std::optional<Toolkit> toolkit_in(const fs::path& folder, const char* libraries, Series series) {
  const auto library = [&](const char* name) {
    return folder / libraries / fmt::format("lib{}.so.{}", name, series.major);
  };
  Toolkit toolkit{
      .headers = folder / "include", .runtime = library("cudart"), .compiler = library("nvrtc")};
  std::error_code unreadable;
  for (const fs::path& file :
       {toolkit.runtime, toolkit.compiler, toolkit.headers / "curand_philox4x32_x.h"}) {
    if (!fs::exists(file, unreadable)) return std::nullopt;
  }
  // Only this file has the minor version in its name.
  for (int minor = last_minor; minor >= series.first_minor; --minor) {
    toolkit.builtins = fmt::format("{}.{}", library("nvrtc-builtins").string(), minor);
    toolkit.version = 1000 * series.major + 10 * minor;
    if (fs::exists(toolkit.builtins, unreadable)) return toolkit;
  }
  return std::nullopt;
}

}  // namespace

std::vector<fs::path> toolkit_folders() {
  if (const std::string only = environment("THRONG_CUDA_ROOT"); !only.empty()) return {only};
  fs::path data = environment("XDG_DATA_HOME");
  if (data.empty()) data = fs::path(environment("HOME")) / ".local/share";
  std::vector<fs::path> folders{host_part_folder() / "cuda",
                                data / "throng/cuda",
                                "/usr/local/lib/throng/cuda",
                                environment("CUDA_HOME"),
                                environment("CUDA_PATH"),
                                "/usr/local/cuda",
                                "/opt/cuda"};
  // Code is loaded from them, so none may depend on the working folder.
  std::erase_if(folders, [](const fs::path& folder) { return folder.is_relative(); });

  std::vector<fs::path> by_version;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator("/usr/local", absent)) {
    if (entry.path().filename().string().starts_with("cuda-")) by_version.push_back(entry.path());
  }
  std::ranges::sort(by_version, std::greater{});
  folders.insert(folders.end(), by_version.begin(), by_version.end());
  return folders;
}

std::optional<Toolkit> find_toolkit(const std::vector<fs::path>& folders, int driver_version) {
  for (const fs::path& folder : folders) {
    for (const Series series : known_series) {
      if (driver_version != 0 && driver_version / 1000 < series.major) continue;
      for (const char* libraries : {"lib64", "lib"}) {
        if (auto toolkit = toolkit_in(folder, libraries, series)) return toolkit;
      }
    }
  }
  return std::nullopt;
}

}  // namespace throng::cuda
