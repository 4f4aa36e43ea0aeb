#include "core/checkpoint/sealed_file.hpp"

#include <fmt/core.h>

#include "core/base/files.hpp"

namespace throng {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view signature = "Throng checkpoint ";
/// The number rises whenever anything that is archived changes its members.
constexpr std::string_view version = THRONG_VERSION "/1";
constexpr std::size_t seal_bytes = 64;
constexpr std::size_t heading_limit = 64;

}  // namespace

Refusal unusable(const fs::path& file, const std::string& cause) {
  return {{.file = file},
          cause + ". The checkpoint is left as it is; `throng run` with --force starts afresh"};
}

void write_sealed(const fs::path& file, bool sync,
                  const std::function<void(std::ostream&)>& write) {
  Replacement replacement(file, true);
  std::ofstream stream(replacement.path(), std::ios::binary);
  stream.exceptions(std::ios::badbit | std::ios::failbit);
  try {
    stream << signature << version << '\n';
    write(stream);
    stream.flush();
    stream << file_sha256(replacement.path(), static_cast<std::uint64_t>(stream.tellp()));
    stream.close();
  } catch (const std::runtime_error&) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
  }
  replacement.commit(sync);
}

std::ifstream open_sealed(const fs::path& file) {
  std::error_code error;
  const std::uint64_t size = fs::file_size(file, error);
  if (error) throw unusable(file, "cannot be read: " + error.message());
  std::ifstream stream(file, std::ios::binary);
  std::string heading(heading_limit, '\0');
  stream.getline(heading.data(), heading_limit);
  heading.resize(heading.find('\0'));
  if (!stream || !heading.starts_with(signature)) throw unusable(file, "is no Throng checkpoint");
  if (heading.substr(signature.size()) != version) {
    throw unusable(file, fmt::format("was written by Throng {}, and only that can resume it",
                                     heading.substr(signature.size())));
  }
  const std::streampos start = stream.tellg();
  std::string seal(seal_bytes, '\0');
  stream.seekg(-std::ssize(seal), std::ios::end).read(seal.data(), std::ssize(seal));
  if (!stream || seal != file_sha256(file, size - seal_bytes)) {
    throw unusable(file, "is cut short or damaged");
  }
  stream.seekg(start);
  return stream;
}

}  // namespace throng
