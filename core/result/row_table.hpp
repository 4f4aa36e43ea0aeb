// The table of instances in a result file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/result/hdf5.hpp"
#include "core/result/result_file.hpp"

namespace throng {

/// Cuts blocks of any size into chunks of one size. A table that never fills a chunk is stored
/// at its exact size.
class RowTable {
 public:
  RowTable(hdf5::Group group, const RowLayout& layout);

  [[nodiscard]] static std::uint64_t row_bytes(const RowLayout& layout);
  /// Bytes of rows that the file has been given so far.
  [[nodiscard]] std::uint64_t bytes_written() const { return written_ * row_bytes_; }

  void append(const Rows& rows);
  /// Rows from `first`, as far as `end` or the end of their chunk.
  [[nodiscard]] RowBlock read(std::uint64_t first, std::uint64_t end) const;
  void finish();

 private:
  struct Column {
    RowColumn title;
    /// "parameter" or "output", or empty for the table's own columns.
    std::string role;
    hdf5::Type type;
    /// The rows of a chunk that is not yet full.
    std::vector<std::byte> waiting{};
  };

  /// In the file's order, which is also the order of their claims to a name.
  static std::vector<Column> columns_of(const RowLayout& layout);
  /// Rows [first, first + count) of `rows`, for each column.
  std::vector<std::span<const std::byte>> slice(const Rows& rows, std::uint64_t first,
                                                std::uint64_t count);
  void create_columns();
  void write_chunk(const std::vector<std::span<const std::byte>>& chunks);
  /// Writes the waiting rows as a chunk, padded if they are too few.
  void write_waiting();

  hdf5::Group group_;
  std::vector<Column> columns_;
  std::vector<hdf5::Dataset> datasets_;
  std::vector<std::uint64_t> instance_numbers_;
  std::uint64_t capacity_;
  std::uint64_t row_bytes_;
  std::uint64_t chunk_rows_;
  std::uint64_t received_ = 0;
  std::uint64_t written_ = 0;
};

}  // namespace throng
