#include "core/device/host_compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "core/base/files.hpp"
#include "core/base/process.hpp"
#include "core/base/text.hpp"
#include "core/device/advice.hpp"
#include "core/device/compile_cache.hpp"

namespace throng {
namespace fs = std::filesystem;
namespace {

constexpr std::uint64_t text_bytes_limit = 1'000'000'000;

std::string compiler() {
  const std::string chosen = environment("THRONG_CXX");
  return chosen.empty() ? "g++" : chosen;
}

void write_source(const fs::path& file, const std::string& text) {
  fs::create_directories(file.parent_path());
  std::ofstream stream(file, std::ios::binary);
  if (!(stream << text).flush()) throw std::runtime_error("cannot write " + file.string());
}

void write_all(const Source& source, const fs::path& folder) {
  for (const auto& [name, text] : source.headers) write_source(folder / name, text);
  write_source(folder / "throng-main.cpp", source.main);
}

/// In the C locale, so that its messages can be read.
std::vector<std::string> command_with(const std::vector<std::string>& options) {
  std::vector<std::string> command{"env",   "LC_ALL=C", compiler(),       "-std=c++20",
                                   "-pipe", "-I.",      "throng-main.cpp"};
  command.insert(command.end(), options.begin(), options.end());
  return command;
}

std::string toolchain_of(const std::vector<std::string>& command) {
  return fmt::format("{}\n{}\n{}\n{}{}", host_compiler_version(), fmt::join(command, " "),
                     processor_field("model name"), processor_field("flags"),
                     processor_field("Features"));
}

fs::path compile(const Source& source, std::vector<std::string> options) {
  // The line tables turn a crash into a line.
  options.insert(options.begin(),
                 {"-shared", "-fPIC", "-w", "-g1", "-fmax-errors=5", "-o", "throng-main.so"});
  const std::vector<std::string> command = command_with(options);
  return cached_compile(source, toolchain_of(command), [&](const fs::path& folder) {
    write_all(source, folder);
    const Finished finished = run_program(command, folder);
    if (!finished.succeeded) throw compile_refusal(finished.output, source);
    return folder / "throng-main.so";
  });
}

/// What `make` says of the source, once that is written into a folder.
std::string cached_text(const Source& source, const std::vector<std::string>& command,
                        const std::function<std::string(const fs::path&)>& make) {
  const fs::path text = cached_compile(source, toolchain_of(command), [&](const fs::path& folder) {
    write_all(source, folder);
    replace_file(folder / "throng-text", make(folder));
    return folder / "throng-text";
  });
  return read_file(text, text_bytes_limit);
}

/// See CellOf in the SDK. Its stand-in cells cause other errors too, which mean nothing.
void refuse_pointers_into_scratch(const Source& source, const fs::path& folder) {
  const bool may_have_scratch = std::ranges::any_of(source.paths, [&](const auto& file) {
    return source.headers.at(file.first).find("Scratch") != std::string::npos;
  });
  if (!may_have_scratch) return;
  std::istringstream lines(
      run_program(command_with({"-fsyntax-only", "-w", "-nostdinc", "-DTHRONG_VETTING",
                                "-DTHRONG_SEEK_ADDRESSES"}),
                  folder)
          .output);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("error: use of deleted function") != std::string::npos &&
        line.find("::operator&()") != std::string::npos) {
      throw compile_refusal(line, source);
    }
  }
}

}  // namespace

fs::path compile_cpu_kernels(const Source& source) {
  if (source.build == Source::Build::debug)
    return compile(source, {"-O0", "-g", "-fno-rtti", "-fvisibility=hidden"});
  if (source.build == Source::Build::checked) {
    const std::string checks = "-fsanitize=undefined,bounds-strict,float-cast-overflow";
    return compile(source, {"-O1", "-fno-rtti", "-fno-sanitize-recover=all",
                            sanitizer_library().empty() ? checks : checks + ",address"});
  }
  // None of these changes a value, as -ffast-math would. They let sqrt and selections vectorise.
  std::vector<std::string> options{"-O3",
                                   "-march=native",
                                   "-fno-math-errno",
                                   "-fopenmp-simd",
                                   "-fno-trapping-math",
                                   "-ffp-contract=fast",
                                   "-fvisibility=hidden",
                                   "-fstack-clash-protection",
                                   "-fno-rtti",
                                   "-Wl,--no-undefined"};
#if defined(__x86_64__)
  // An older compiler takes a newer processor for a generic or wrong one, and tunes badly for it.
  options.insert(options.end(), {"-mtune=skylake-avx512", "-mprefer-vector-width=512"});
#endif
  return compile(source, options);
}

fs::path compile_host_part(const Source& source) {
  std::vector<std::string> options;
  for (const auto& [name, path] : source.paths) {
    if (name.starts_with("host/") && name.ends_with(".cpp")) options.push_back(name);
  }
  options.insert(options.end(), {"-O1", "-lfmt", "-Wl,--no-undefined"});
  return compile(source, options);
}

std::string list_symbols(const Source& source, int frame_bytes) {
  // Without built-ins, a constant that calls sqrt is worked out at start-up, as NVRTC would have
  // to.
  const std::vector<std::string> command =
      command_with({"-c", "-o", "throng-main.o", "-O0", "-g", "-nostdinc", "-DTHRONG_VETTING",
                    "-fmax-errors=1", "-fno-pic", "-fno-builtin", "-fno-exceptions", "-fno-rtti",
                    "-Werror=vla", "-Werror=uninitialized", "-Werror=return-type",
                    fmt::format("-Werror=frame-larger-than={}", frame_bytes)});
  const std::string refused = "refused\n";
  std::string listing = cached_text(source, command, [&](const fs::path& folder) {
    const Finished compiled = run_program(command, folder);
    // The caller may mend this and ask again, at every run.
    if (!compiled.succeeded && is_about_a_constant(compiled.output))
      return refused + compiled.output;
    if (!compiled.succeeded) throw compile_refusal(compiled.output, source);
    refuse_pointers_into_scratch(source, folder);
    const Finished listed = run_program(
        {"nm", "--demangle", "--line-numbers", "--format=sysv", "throng-main.o"}, folder);
    if (!listed.succeeded) throw std::runtime_error("nm failed: " + listed.output);
    return listed.output;
  });
  if (listing.starts_with(refused)) throw compile_refusal(listing, source);
  return listing;
}

std::string output_of(const Source& source, double seconds) {
  const std::vector<std::string> command =
      command_with({"-o", "throng-main", "-O0", "-w", "-nostdinc", "-DTHRONG_VETTING",
                    "-fno-access-control", "-fno-exceptions", "-fno-rtti"});
  struct Unfinished {};
  try {
    return cached_text(source, command, [&](const fs::path& folder) {
      const Finished compiled = run_program(command, folder);
      if (!compiled.succeeded) throw compile_refusal(compiled.output, source);
      const Finished ran = run_program(
          {"timeout", "--foreground", "--signal=KILL", fmt::format("{}", seconds), "./throng-main"},
          folder);
      if (!ran.succeeded) throw Unfinished{};
      return ran.output;
    });
  } catch (const Unfinished&) {
    return "";
  }
}

std::string sanitizer_library() {
  static const std::string library = [] {
    std::string path = run_program({compiler(), "-print-file-name=libasan.so"}, "/").output;
    path.resize(std::min(path.size(), path.find('\n')));
    return path.starts_with('/') && fs::exists(path) ? path : "";
  }();
  return library;
}

std::string host_compiler_version() {
  static const std::string version = [] {
    try {
      const std::string output = run_program({compiler(), "--version"}, "/").output;
      return output.substr(0, output.find('\n'));
    } catch (const std::system_error& error) {
      throw std::runtime_error(std::string(error.what()) +
                               ". Models are compiled for the CPU at run time: install g++");
    }
  }();
  return version;
}

std::string processor_field(const std::string& name) {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with(name) && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "";
}

}  // namespace throng
