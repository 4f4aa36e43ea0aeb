#include "core/checkpoint/row_journal.hpp"

#include "core/base/archive.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/checkpoint/sealed_file.hpp"

// Each entry is the length of an archived RowBlock, its bytes, and their hash.

namespace throng {
namespace fs = std::filesystem;

JournalEnd extend_journal(const fs::path& journal, JournalEnd end, ResultWriter& file,
                          std::uint64_t rows) {
  if (end.rows == rows) return end;
  if (fs::exists(journal)) fs::resize_file(journal, end.bytes);
  std::ofstream stream(journal, std::ios::binary | std::ios::app);
  while (end.rows < rows && stream) {
    const RowBlock block = file.read_back(end.rows, rows);
    const std::string bytes = archived(block);
    const std::uint64_t length = bytes.size();
    stream.write(reinterpret_cast<const char*>(&length), sizeof length) << bytes << sha256(bytes);
    end.rows += block.count;
  }
  if (!stream.flush()) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + journal.string());
  }
  sync_file(journal);
  end.bytes = fs::file_size(journal);
  return end;
}

void replay_journal(const fs::path& journal, JournalEnd end, ResultWriter& file) {
  std::ifstream stream(journal, std::ios::binary);
  std::string seal = sha256("");
  for (std::uint64_t rows = 0; rows < end.rows;) {
    std::uint64_t length = 0;
    stream.read(reinterpret_cast<char*>(&length), sizeof length);
    std::string bytes(std::min(length, end.bytes), '\0');
    stream.read(bytes.data(), std::ssize(bytes)).read(seal.data(), std::ssize(seal));
    if (!stream || seal != sha256(bytes)) throw unusable(journal, "is cut short or damaged");
    auto block = unarchived<RowBlock>(std::move(bytes));
    rows += block.count;
    file.append(std::move(block));
  }
}

}  // namespace throng
