#include "core/base/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/evp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <random>
#include <system_error>

#include "core/base/text.hpp"

namespace throng {
namespace fs = std::filesystem;
namespace {

std::string last_error() { return std::generic_category().message(errno); }

fs::path install_prefix() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

}  // namespace

std::string read_file(const fs::path& file, std::uint64_t limit, const Place& asked_at) {
  const auto refusal = [&](const std::string& cause) {
    return Refusal(asked_at, fmt::format("cannot read {}: {}", file.string(), cause));
  };
  std::error_code error;
  const std::uint64_t size = fs::file_size(file, error);
  if (error) throw refusal(error.message());
  if (size > limit) {
    throw refusal(fmt::format("it has {}, and the limit is {}", byte_size(size), byte_size(limit)));
  }
  std::string content(size, '\0');
  std::ifstream stream(file, std::ios::binary);
  if (!stream.read(content.data(), static_cast<std::streamsize>(size))) throw refusal(last_error());
  return content;
}

std::string file_sha256(const fs::path& file, std::uint64_t most) {
  std::error_code error;
  const std::uint64_t size = std::min(most, fs::file_size(file, error));
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  EVP_DigestInit(hash.get(), EVP_sha256());
  std::ifstream stream(file, std::ios::binary);
  std::string block(std::size_t{1} << 16, '\0');
  for (std::uint64_t left = size; left > 0 && stream && !error; left -= block.size()) {
    block.resize(std::min<std::uint64_t>(block.size(), left));
    stream.read(block.data(), std::ssize(block));
    EVP_DigestUpdate(hash.get(), block.data(), block.size());
  }
  if (error || !stream) {
    throw Refusal({.file = file}, "cannot be read: " + (error ? error.message() : last_error()));
  }
  std::array<unsigned char, 32> digest{};
  EVP_DigestFinal(hash.get(), digest.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

void sync_file(const fs::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor >= 0 && ::fsync(descriptor) == 0 ? 0 : errno;
  ::close(descriptor);
  // Some network file systems cannot sync a folder.
  if (error != 0 && !fs::is_directory(path)) {
    throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
  }
}

Replacement::Replacement(const fs::path& target, bool replace, const fs::path& folder)
    : replace_(replace) {
  const auto refusal = [&](const std::string& cause) {
    return Refusal({.file = target.string()}, cause);
  };
  std::error_code error;
  // Through any link, so that the link stays and the file behind it is replaced.
  target_ = fs::weakly_canonical(fs::absolute(target), error);
  if (error) throw refusal("cannot be written: " + error.message());
  const fs::file_status existing = fs::status(target_, error);
  if (fs::exists(existing)) {
    if (!fs::is_regular_file(existing)) throw refusal("is not an ordinary file");
    if (!replace) throw refusal("already exists; give --force to replace it");
    if (::access(target_.c_str(), W_OK) != 0) throw refusal("cannot be written: " + last_error());
  }
  sibling_ = fmt::format("{}.{:08x}.part", target_.string(), std::random_device{}());
  if (!folder.empty()) sibling_ = folder / sibling_.filename();
  // A file that its owner had made private stays private.
  const auto mode = fs::exists(existing) ? static_cast<mode_t>(existing.permissions()) : 0666;
  const int descriptor = ::open(sibling_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor < 0) throw refusal("cannot be written: " + last_error());
  ::close(descriptor);
}

Replacement::~Replacement() {
  std::error_code ignored;
  if (!keep_) fs::remove(sibling_, ignored);
}

void Replacement::commit(bool sync) {
  if (sync) sync_file(sibling_);
  keep_ = true;
  if (!replace_ && fs::exists(target_)) {
    throw std::runtime_error(fmt::format("{} was created by something else meanwhile; see {}",
                                         target_.string(), sibling_.string()));
  }
  fs::rename(sibling_, target_);
  if (sync) sync_file(target_.parent_path());
}

void replace_file(const fs::path& target, std::string_view content) {
  Replacement replacement(target, true);
  std::ofstream stream(replacement.path(), std::ios::binary);
  stream << content;
  stream.close();
  if (!stream) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + target.string());
  }
  replacement.commit();
}

void replace_with_copy(const fs::path& target, const fs::path& source) {
  Replacement replacement(target, true);
  const fs::perms permissions = fs::status(replacement.path()).permissions();
  std::error_code error;
  fs::copy_file(source, replacement.path(), fs::copy_options::overwrite_existing, error);
  if (error) throw std::system_error(error, "cannot write " + target.string());
  fs::permissions(replacement.path(), permissions, error);
  replacement.commit();
}

fs::path resource_folder() { return install_prefix() / "share/throng"; }

fs::path host_part_folder() { return install_prefix() / "lib/throng"; }

fs::path cache_folder() {
  fs::path base = environment("XDG_CACHE_HOME");
  if (base.empty()) {
    if (environment("HOME").empty()) {
      throw std::runtime_error("set HOME or XDG_CACHE_HOME, so that compiled models can be kept");
    }
    base = fs::path(environment("HOME")) / ".cache";
  }
  const fs::path folder = base / "throng";
  if (fs::create_directories(folder)) fs::permissions(folder, fs::perms::owner_all);
  return folder;
}

}  // namespace throng
