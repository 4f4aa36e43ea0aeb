// A checkpoint's files, which end in a hash so that damage is found before anything is believed.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>

#include "throng/refusal.hpp"

namespace throng {

/// Takes the file's place in one step, and with `sync` outlasts a loss of power. Throws
/// std::runtime_error, and leaves an earlier file whole.
void write_sealed(const std::filesystem::path& file, bool sync,
                  const std::function<void(std::ostream&)>& write);

/// Throws a Refusal if it is damaged, foreign, or of another version of Throng.
[[nodiscard]] std::ifstream open_sealed(const std::filesystem::path& file);

/// For a file of a checkpoint that cannot be used.
[[nodiscard]] Refusal unusable(const std::filesystem::path& file, const std::string& cause);

}  // namespace throng
