#include "core/result/row_reader.hpp"

#include <algorithm>

#include "core/result/hdf5.hpp"
#include "throng/refusal.hpp"

namespace throng {
namespace {

constexpr std::uint64_t block_values = 1 << 20;
/// Bounds a block where another program has cut the table anew.
constexpr std::uint64_t longest_chunk = 1 << 15;

void with_table(const std::filesystem::path& file,
                const std::function<void(const hdf5::Group&)>& use) {
  try {
    const hdf5::File opened(file, hdf5::File::Access::read);
    use(opened.root().open_group("instances"));
  } catch (const hdf5::Error& damage) {
    throw Refusal({.file = file}, std::string("is damaged among its instances: ") + damage.what());
  }
}

}  // namespace

RowReader::RowReader(std::filesystem::path file) : file_(std::move(file)) {
  with_table(file_, [&](const hdf5::Group& table) {
    names_ = table.names();
    const hdf5::Shape shape = table.open_dataset("instance").shape();
    if (shape.size() != 1 || shape[0] > std::filesystem::file_size(file_)) {
      throw hdf5::Error("the table has the wrong shape");
    }
    rows_ = shape[0];
  });
}

void RowReader::read(std::uint64_t most, const std::function<void(Columns)>& take) const {
  with_table(file_, [&](const hdf5::Group& table) {
    const std::uint64_t end = std::min(most, rows_);
    // Whole chunks, since a part of one takes as long to check.
    const std::uint64_t chunk =
        std::min(table.open_dataset("instance").chunk_rows(), longest_chunk);
    const std::uint64_t step = std::max(block_values / names_.size() / chunk, 1UL) * chunk;
    for (std::uint64_t first = 0; first < end; first += step) {
      Columns columns;
      for (const std::string& name : names_) {
        table.open_dataset(name).read_rows(first,
                                           columns.emplace_back(std::min(step, end - first)));
      }
      take(std::move(columns));
    }
  });
}

std::vector<double> RowReader::column(const std::string& name, std::uint64_t most) const {
  std::vector<double> values(std::min(rows_, most));
  with_table(file_,
             [&](const hdf5::Group& table) { table.open_dataset(name).read_rows(0, values); });
  return values;
}

std::map<std::string, double> RowReader::row(std::uint64_t instance) const {
  std::map<std::string, double> values;
  with_table(file_, [&](const hdf5::Group& table) {
    for (const std::string& name : names_)
      table.open_dataset(name).read_rows(instance, {&values[name], 1});
  });
  return values;
}

}  // namespace throng
