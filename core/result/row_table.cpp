#include "core/result/row_table.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "core/result/labelled_group.hpp"

namespace throng {
namespace {

std::uint64_t divide_up(std::uint64_t a, std::uint64_t b) { return (a + b - 1) / b; }

/// Long enough that a write's fixed cost does not show, short enough that the waiting rows of a
/// wide table stay small, and evened out so that a full table ends on a full chunk.
std::uint64_t chunk_rows_for(std::uint64_t capacity, std::uint64_t row_bytes) {
  constexpr std::uint64_t waiting_bytes = 32'000'000;
  const std::uint64_t longest = std::clamp<std::uint64_t>(waiting_bytes / row_bytes, 256, 32'768);
  return capacity == 0 ? 1 : divide_up(capacity, divide_up(capacity, longest));
}

}  // namespace

RowTable::RowTable(hdf5::Group group, const RowLayout& layout)
    : group_(std::move(group)),
      columns_(columns_of(layout)),
      capacity_(layout.capacity),
      row_bytes_(row_bytes(layout)),
      chunk_rows_(chunk_rows_for(capacity_, row_bytes_)) {}

std::vector<RowTable::Column> RowTable::columns_of(const RowLayout& layout) {
  std::vector<Column> columns{{{"instance", "Instance", ""}, "", hdf5::Type::u64},
                              {{"status", "Status, 0 for success", ""}, "", hdf5::Type::u8}};
  for (const RowColumn& output : layout.outputs) {
    columns.push_back({output, "output", hdf5::Type::f64});
  }
  const bool single = layout.parameter_precision == Precision::single_precision;
  for (const RowColumn& parameter : layout.parameters) {
    columns.push_back({parameter, "parameter", single ? hdf5::Type::f32 : hdf5::Type::f64});
  }
  return columns;
}

std::uint64_t RowTable::row_bytes(const RowLayout& layout) {
  std::uint64_t bytes = 0;
  for (const Column& column : columns_of(layout)) bytes += size_of(column.type);
  return bytes;
}

std::vector<std::span<const std::byte>> RowTable::slice(const Rows& rows, std::uint64_t first,
                                                        std::uint64_t count) {
  instance_numbers_.resize(count);
  std::iota(instance_numbers_.begin(), instance_numbers_.end(), received_);
  std::vector<std::span<const std::byte>> slices{std::as_bytes(std::span(instance_numbers_))};
  const auto add = [&](const void* data) {
    const std::size_t size = size_of(columns_[slices.size()].type);
    slices.emplace_back(static_cast<const std::byte*>(data) + first * size, count * size);
  };
  add(rows.status);
  std::ranges::for_each(rows.outputs, add);
  std::ranges::for_each(rows.parameters, add);
  return slices;
}

void RowTable::append(const Rows& rows) {
  if (rows.count > capacity_ - received_ ||
      2 + rows.outputs.size() + rows.parameters.size() != columns_.size()) {
    throw std::logic_error("rows do not fit the table that was announced");
  }
  const bool chunked = capacity_ > chunk_rows_;
  for (std::uint64_t first = 0; first < rows.count;) {
    const std::uint64_t count = std::min(rows.count - first, written_ + chunk_rows_ - received_);
    const auto slices = slice(rows, first, count);
    first += count;
    received_ += count;
    if (chunked && count == chunk_rows_) {
      write_chunk(slices);
      continue;
    }
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].waiting.insert(columns_[i].waiting.end(), slices[i].begin(), slices[i].end());
    }
    if (chunked && received_ - written_ == chunk_rows_) write_waiting();
  }
}

RowBlock RowTable::read(std::uint64_t first, std::uint64_t end) const {
  const std::uint64_t start = std::min(first / chunk_rows_ * chunk_rows_, written_);
  RowBlock block{std::min(end, start + chunk_rows_) - first};
  for (std::size_t i = 1; i < columns_.size(); ++i) {
    const std::size_t size = size_of(columns_[i].type);
    std::vector<std::byte> chunk;
    if (start < written_) chunk = datasets_[i].read_chunk(start);
    const auto wanted = std::span(start < written_ ? chunk : columns_[i].waiting)
                            .subspan((first - start) * size, block.count * size);
    block.columns.emplace_back(wanted.begin(), wanted.end());
  }
  return block;
}

void RowTable::create_columns() {
  for (const Column& column : columns_) {
    const std::string name = group_.free_name(column.title.name);
    datasets_.push_back(group_.create_column(name, column.type, capacity_, chunk_rows_));
  }
}

void RowTable::write_chunk(const std::vector<std::span<const std::byte>>& chunks) {
  if (datasets_.empty()) create_columns();
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    datasets_[i].write_chunk(written_, chunks[i]);
  }
  written_ = received_;
}

void RowTable::write_waiting() {
  std::vector<std::span<const std::byte>> chunks;
  chunks.reserve(columns_.size());
  for (const Column& column : columns_) chunks.emplace_back(column.waiting);
  write_chunk(chunks);
  for (Column& column : columns_) column.waiting.clear();
}

void RowTable::finish() {
  if (datasets_.empty()) {
    chunk_rows_ = capacity_ = received_;
    create_columns();
  }
  if (received_ > written_) write_waiting();
  if (received_ < capacity_) {
    for (const hdf5::Dataset& dataset : datasets_) dataset.shrink(received_);
  }
  datasets_.front().make_scale(columns_.front().title.name);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const RowColumn& title = columns_[i].title;
    set_caption(datasets_[i], {title.label.empty() ? title.name : title.label, title.unit});
    if (i > 0) datasets_[i].attach_scale(0, datasets_.front());
    if (columns_[i].role.empty()) continue;
    datasets_[i].set_attribute("role", hdf5::value_of(columns_[i].role));
    datasets_[i].set_attribute("name", hdf5::value_of(title.name));
  }
}

}  // namespace throng
