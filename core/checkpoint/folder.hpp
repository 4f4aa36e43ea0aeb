// The folder beside a result that holds its checkpoint, for one run at a time.
#pragma once

#include <filesystem>

namespace throng {

class CheckpointFolder {
 public:
  /// What is run; how far it has come; the rows that go with that; and copies of its files.
  static constexpr const char* record_name = "run";
  static constexpr const char* state_name = "state";
  static constexpr const char* rows_name = "rows";
  static constexpr const char* kept_name = "kept";
  static constexpr const char* progress_name = "progress.h5";

  /// Makes it if need be. Throws a Refusal if that fails, or if another run holds it.
  explicit CheckpointFolder(const std::filesystem::path& target);
  CheckpointFolder(const CheckpointFolder&) = delete;
  CheckpointFolder& operator=(const CheckpointFolder&) = delete;
  /// Removes it if it has no record.
  ~CheckpointFolder();

  [[nodiscard]] static bool is_held(const std::filesystem::path& folder);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool has(const char* name) const;
  /// Removes all that a run put there. A kill on the way leaves a folder with no record.
  void clear() const noexcept;

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

}  // namespace throng
