// Reading files, replacing them safely, and the folders that Throng keeps its own in.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "throng/refusal.hpp"

namespace throng {

/// The whole file. Throws a Refusal at `asked_at` if it cannot be read or exceeds `limit` bytes.
[[nodiscard]] std::string read_file(const std::filesystem::path& file, std::uint64_t limit,
                                    const Place& asked_at = {});

/// Of the file's first `most` bytes, as `sha256` gives it. Throws a Refusal.
[[nodiscard]] std::string file_sha256(const std::filesystem::path& file,
                                      std::uint64_t most = UINT64_MAX);
/// Returns once a file or a folder is on the disk. Throws std::system_error for a file.
void sync_file(const std::filesystem::path& path);

/// A new, empty sibling of a target, which takes the target's place in one step or not at all.
class Replacement {
 public:
  /// Throws a Refusal if the target is unwritable, or exists and may not be replaced. The
  /// sibling may be put in another `folder` of the same file system.
  Replacement(const std::filesystem::path& target, bool replace,
              const std::filesystem::path& folder = {});
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  /// Removes the sibling unless it was committed.
  ~Replacement();

  [[nodiscard]] const std::filesystem::path& path() const { return sibling_; }
  /// Syncs the sibling, renames it and syncs the folder. If the target appeared meanwhile and may
  /// not be replaced, the sibling is kept and the exception names it.
  void commit(bool sync = true);

 private:
  std::filesystem::path target_;
  std::filesystem::path sibling_;
  bool replace_;
  bool keep_ = false;
};

void replace_file(const std::filesystem::path& target, std::string_view content);
/// Copies `source` beside `target`, then renames.
void replace_with_copy(const std::filesystem::path& target, const std::filesystem::path& source);

/// share/throng beside the program's folder: sdk/, models/ and examples/.
[[nodiscard]] std::filesystem::path resource_folder();
/// lib/throng beside the program's folder: the shipped models' host parts.
[[nodiscard]] std::filesystem::path host_part_folder();
/// $XDG_CACHE_HOME/throng or ~/.cache/throng. It is created if it is missing.
[[nodiscard]] std::filesystem::path cache_folder();

}  // namespace throng
