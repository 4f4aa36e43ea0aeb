// The rows that a checkpoint covers. An HDF5 file that was being written cannot be trusted after a
// kill, so they are copied out of it, and put into a new one on resuming.
#pragma once

#include "core/result/result_file.hpp"

namespace throng {

/// How much of the journal belongs to a checkpoint. What lies beyond is from one that failed.
struct JournalEnd {
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
};

/// Adds the file's rows from `end` up to `rows`, and syncs. Throws std::runtime_error.
[[nodiscard]] JournalEnd extend_journal(const std::filesystem::path& journal, JournalEnd end,
                                        ResultWriter& file, std::uint64_t rows);

/// Appends its rows to a new file. Throws a Refusal if it is damaged.
void replay_journal(const std::filesystem::path& journal, JournalEnd end, ResultWriter& file);

}  // namespace throng
