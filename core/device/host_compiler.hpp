// The system's C++ compiler, called at run time: $THRONG_CXX, or else g++.
#pragma once

#include <filesystem>
#include <string>

#include "core/device/program.hpp"

namespace throng {

/// Each gives a shared library from the cache, or throws a Refusal at the first error.
[[nodiscard]] std::filesystem::path compile_cpu_kernels(const Source& source);
[[nodiscard]] std::filesystem::path compile_host_part(const Source& source);
/// The symbols of the unoptimised source, as `nm` lists them with their lines. It sees
/// no system header, and refuses a function whose variables pass `frame_bytes`.
[[nodiscard]] std::string list_symbols(const Source& source, int frame_bytes);
/// What the source prints as a program, or nothing if it crashes or passes `seconds`.
[[nodiscard]] std::string output_of(const Source& source, double seconds);

/// What a process must preload to run a checked build, or empty if the compiler has none.
[[nodiscard]] std::string sanitizer_library();
[[nodiscard]] std::string host_compiler_version();
/// A field of /proc/cpuinfo, such as "model name", or empty.
[[nodiscard]] std::string processor_field(const std::string& name);

}  // namespace throng
