#include "core/model/source_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <sstream>

#include "core/base/files.hpp"

namespace throng {
namespace fs = std::filesystem;
namespace {

constexpr std::uint64_t source_bytes_limit = 16'000'000;
constexpr std::size_t files_limit = 1000;

bool has_source_ending(const fs::path& file) {
  constexpr std::array endings{".cpp", ".hpp", ".h",   ".inc", ".c",   ".cc",
                               ".hh",  ".cxx", ".hxx", ".inl", ".tpp", ".def"};
  return std::ranges::find(endings, file.extension().string()) != endings.end();
}

/// A name that could not stand between the quotes of an #include cannot be part of a model.
bool is_source(const fs::directory_entry& entry) {
  return entry.is_regular_file() && has_source_ending(entry) &&
         entry.path().filename().string().find_first_of("\"\\\r\n") == std::string::npos;
}

std::string string_literal(const std::string& text) {
  std::string literal = "\"";
  for (const char c : text) {
    const bool special = c == '"' || c == '\\' || (c >= 0 && c < ' ');
    literal += special ? fmt::format("\\{:03o}", static_cast<int>(c)) : std::string(1, c);
  }
  return literal + "\"";
}

/// The text of the model's file `name`, with each #include of another naming it from the model's
/// folder: NVRTC knows files by name alone. `exists` is asked about each name that may be meant.
std::string with_plain_includes(const std::string& name, const std::string& text,
                                const std::function<bool(const std::string&)>& exists) {
  std::string plain;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line); plain += line + '\n') {
    const std::size_t open = line.find('"');
    const std::size_t length = line.find('"', open + 1) - open - 1;
    std::string directive = line.substr(0, open);
    std::erase_if(directive, [](char c) { return c == ' ' || c == '\t'; });
    if (open == std::string::npos || length > line.size() || directive != "#include") continue;
    for (const fs::path& base : {fs::path(name).parent_path(), fs::path(), fs::path("include")}) {
      const fs::path meant = (base / line.substr(open + 1, length)).lexically_normal();
      if (meant.empty() || meant.is_absolute() || *meant.begin() == ".." || !exists(meant))
        continue;
      line.replace(open + 1, length, meant.string());
      break;
    }
  }
  return plain;
}

}  // namespace

std::map<std::string, std::string> model_files(const Manifest& manifest) {
  std::map<std::string, std::string> files;
  for (const fs::path& folder : {manifest.folder, manifest.folder / "host"}) {
    if (!fs::is_directory(folder)) continue;
    for (const auto& entry : fs::directory_iterator(folder)) {
      if (!is_source(entry)) continue;
      files[entry.path().lexically_relative(manifest.folder)] =
          read_file(entry.path(), source_bytes_limit);
    }
  }
  // Of the folders below, only what is included: the model may lie among much else.
  std::vector<std::string> unread;
  for (const auto& [name, text] : files) unread.push_back(name);
  while (!unread.empty() && files.size() < files_limit) {
    const std::string name = unread.back();
    unread.pop_back();
    (void)with_plain_includes(name, files[name], [&](const std::string& meant) {
      if (files.contains(meant)) return true;
      const fs::path file = manifest.folder / meant;
      std::error_code missing;
      if (!has_source_ending(file) || !fs::is_regular_file(file, missing)) return false;
      files[meant] = read_file(file, source_bytes_limit);
      unread.push_back(meant);
      return true;
    });
  }
  return files;
}

Source sdk_source() {
  static const Source sdk = [] {
    Source source;
    const fs::path folder = resource_folder() / "sdk";
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (!entry.is_regular_file()) continue;
      source.headers[entry.path().lexically_relative(folder)] =
          read_file(entry.path(), source_bytes_limit);
    }
    return source;
  }();
  return sdk;
}

Source source_with(const Manifest& manifest, const std::map<std::string, std::string>& files) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  Source source = sdk_source();
  for (const auto& [name, text] : files) {
    source.paths[name] = manifest.folder / name;
    // A compiler passes over the mark only at the very start of a file.
    const std::size_t start = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    source.headers[name] = fmt::format(
        "#line 1 {}\n{}", string_literal(manifest.folder / name),
        with_plain_includes(name, text.substr(start),
                            [&](const std::string& meant) { return files.contains(meant); }));
  }
  return source;
}

void use_own_library(Source& source) {
  source.main.insert(0, "#define THRONG_KERNEL_SOURCE\n");
  for (const std::string name : {"complex", "optional", "tuple"}) {
    source.headers.try_emplace(name, "#include \"throng/std/" + name + ".hpp\"\n");
  }
  for (const char* name : {"algorithm", "functional", "iterator", "numeric", "bits/stdc++.h"}) {
    source.headers.try_emplace(name, "#include \"throng/std/loops.hpp\"\n");
  }
  // What a program uses of the rest is declared already, or is refused by name, with advice.
  std::istringstream names(
      "array assert.h atomic bit bitset cassert cctype cerrno cfloat chrono cinttypes "
      "climits cmath concepts cstdarg cstddef cstdint cstdio cstdlib cstring ctime ctype.h "
      "deque errno.h exception filesystem float.h fstream future getopt.h "
      "initializer_list inttypes.h iomanip iostream limits limits.h list malloc.h map "
      "math.h memory mpi.h mutex numbers omp.h ostream queue random set span sstream stack "
      "stdarg.h stdbool.h stddef.h stdexcept stdint.h stdio.h stdlib.h string string.h string_view "
      "thread time.h type_traits unistd.h unordered_map unordered_set utility valarray variant "
      "vector sys/time.h");
  for (std::string name; names >> name;) {
    const auto inside = source.paths.lower_bound(name + "/");
    const bool is_folder = inside != source.paths.end() && inside->first.starts_with(name + "/");
    if (!is_folder) source.headers.try_emplace(name, "\n");
  }
}

}  // namespace throng
