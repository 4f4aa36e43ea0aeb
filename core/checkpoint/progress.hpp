// What a run that writes a result file shows to other processes. `target` is that result file,
// which need not exist yet. None of this runs any of a model's code.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace throng {

enum class RunState : std::uint8_t { none, under_way, interrupted };

[[nodiscard]] RunState run_state(const std::filesystem::path& target);

/// RESULT.h5.checkpoint
[[nodiscard]] std::filesystem::path checkpoint_folder(const std::filesystem::path& target);
/// A result file without rows, which is replaced every few seconds. A young run has none.
[[nodiscard]] std::filesystem::path progress_file(const std::filesystem::path& target);
/// The target of a checkpoint's folder, or of a file directly in one.
[[nodiscard]] std::optional<std::filesystem::path> target_of(const std::filesystem::path& path);

/// Throws a Refusal if its run is under way.
void discard_checkpoint(const std::filesystem::path& target);

}  // namespace throng
