#include "core/checkpoint/progress.hpp"

#include "core/checkpoint/folder.hpp"

namespace throng {
namespace fs = std::filesystem;
namespace {

constexpr const char* ending = ".checkpoint";

}  // namespace

fs::path checkpoint_folder(const fs::path& target) {
  // Beside the file behind any link, since the result is renamed from it to there.
  std::error_code error;
  fs::path folder = fs::weakly_canonical(fs::absolute(target), error);
  return (error ? fs::absolute(target) : folder) += ending;
}

fs::path progress_file(const fs::path& target) {
  return checkpoint_folder(target) / CheckpointFolder::progress_name;
}

std::optional<fs::path> target_of(const fs::path& path) {
  for (fs::path folder : {path, path.parent_path()}) {
    if (folder.extension() == ending) return folder.replace_extension();
  }
  return std::nullopt;
}

RunState run_state(const fs::path& target) {
  const fs::path folder = checkpoint_folder(target);
  if (CheckpointFolder::is_held(folder)) return RunState::under_way;
  std::error_code missing;
  return fs::exists(folder / CheckpointFolder::record_name, missing) ? RunState::interrupted
                                                                     : RunState::none;
}

void discard_checkpoint(const fs::path& target) { CheckpointFolder(target).clear(); }

}  // namespace throng
