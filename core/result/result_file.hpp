// Results as HDF5. docs/result-file.md lists the fields. Any thread may call these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/result/result.hpp"

namespace throng {

struct RowColumn {
  std::string name;
  std::string label;
  std::string unit;
};

/// The table of instances that a result file will hold.
struct RowLayout {
  /// The parameters that vary, held in `parameter_precision`.
  std::vector<RowColumn> parameters;
  Precision parameter_precision = Precision::double_precision;
  /// The scalar outputs, held as doubles.
  std::vector<RowColumn> outputs;
  /// The most rows that will come.
  std::uint64_t capacity = 0;
};

/// The next `count` rows, by column. The pointers lead into memory that `owner` keeps alive.
struct Rows {
  std::uint64_t count = 0;
  std::vector<const void*> parameters;
  std::vector<const double*> outputs;
  const std::uint8_t* status = nullptr;
  std::shared_ptr<const void> owner;
};

/// The same, with memory of its own.
struct RowBlock {
  std::uint64_t count = 0;
  /// The status, the outputs and the parameters.
  std::vector<std::vector<std::byte>> columns{};
};

/// Throws a Refusal at `target` unless the disk of `folder` has room for `what`.
void check_room(const std::filesystem::path& target, const std::filesystem::path& folder,
                double bytes, const std::string& what);

/// Writes beside the target on a thread of its own, and renames at the end. Destroyed unfinished,
/// it removes what it wrote, and an earlier file at the target stays whole.
class ResultWriter {
 public:
  /// Throws a Refusal if the target is unwritable, exists and may not be replaced, or the disk has
  /// no room for the rows and `other_bytes` more. The unfinished file may be put in a `folder`.
  ResultWriter(const std::filesystem::path& target, bool replace, const RowLayout& layout,
               std::uint64_t other_bytes, const std::filesystem::path& folder = {});
  ResultWriter(const ResultWriter&) = delete;
  ResultWriter& operator=(const ResultWriter&) = delete;
  ~ResultWriter();

  /// Waits only while a few blocks are already queued. Throws if an earlier write failed.
  void append(Rows rows);
  void append(RowBlock block);
  /// Appended so far.
  [[nodiscard]] std::uint64_t rows() const;
  /// Some of the appended rows [first, end), from the first. Another thread may call this.
  [[nodiscard]] RowBlock read_back(std::uint64_t first, std::uint64_t end);
  /// Adds the summaries, syncs and renames. Throws std::runtime_error if the disk fails.
  void finish(const Result& result);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// Everything but the rows. Runs none of the code in the file. Throws a Refusal.
[[nodiscard]] Result read_result(const std::filesystem::path& file);

/// Whether the file starts as an HDF5 file does.
[[nodiscard]] bool is_result_file(const std::filesystem::path& file);

}  // namespace throng
