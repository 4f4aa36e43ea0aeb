#include "core/base/csv.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "core/base/text.hpp"

namespace throng {
namespace {

constexpr std::size_t most_cells = 30'000'000;
/// The rows that settle the separator and the header.
constexpr std::size_t opening_rows = 100;

struct Row {
  int line = 0;
  std::vector<std::string> cells{};

  [[nodiscard]] std::size_t filled() const {
    return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
  }
  /// Without the empty cells at its end.
  [[nodiscard]] std::size_t width() const {
    std::size_t count = cells.size();
    while (count > 0 && cells[count - 1].empty()) --count;
    return count;
  }
};

/// The rows that hold anything, up to a limit.
struct Rows {
  std::vector<Row> rows{};
  Row current{};
  std::size_t cells = 0;
  /// Whether a quote that opens in `current` is never closed.
  bool open_quote = false;

  static void end_cell(void* text, std::size_t size, void* self) {
    auto& found = *static_cast<Rows*>(self);
    if (++found.cells > most_cells) return;
    std::string_view cell(static_cast<const char*>(text), size);
    cell.remove_prefix(std::min(cell.find_first_not_of(" \t"), size));
    found.current.cells.emplace_back(cell.substr(0, cell.find_last_not_of(" \t") + 1));
  }
  static void end_row(int /*terminator*/, void* self) {
    auto& found = *static_cast<Rows*>(self);
    Row row = std::exchange(found.current, {});
    if (row.filled() > 0) found.rows.push_back(std::move(row));
  }
};

Rows split(std::string_view text, char separator, std::size_t most_rows) {
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  csv_set_space_func(&parser, [](unsigned char letter) { return letter == ' ' ? 1 : 0; });
  csv_set_blk_size(&parser, 1 << 20);
  Rows found;
  // The parser counts no lines, so it gets one at a time.
  for (int line = 1; !text.empty() && found.rows.size() < most_rows && found.cells <= most_cells;
       ++line) {
    const std::string_view piece = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(piece.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    if (found.current.line == 0) found.current.line = line;
    for (const std::string_view part : {piece, std::string_view("\n")}) {
      csv_parse(&parser, part.data(), part.size(), Rows::end_cell, Rows::end_row, &found);
    }
  }
  found.open_quote = text.empty() && found.current.line != 0;
  return found;
}

/// The one that cuts the most rows into the same number of cells. A comma comes last, since it
/// also occurs in numbers.
char find_separator(std::string_view text) {
  char best = ',';
  int best_count = 0;
  for (const char separator : {'\t', ';', ','}) {
    std::map<std::size_t, int> counts;
    for (const Row& row : split(text.substr(0, 1 << 20), separator, opening_rows).rows) {
      if (row.cells.size() > 1 && ++counts[row.cells.size()] > best_count) {
        best_count = counts[row.cells.size()];
        best = separator;
      }
    }
  }
  return best;
}

bool holds_a_number(const Row& row) {
  return std::ranges::any_of(row.cells, [](const std::string& cell) {
    return parse_number(cell, '.') || parse_number(cell, ',');
  });
}

/// Of the rows above the first with a number, the fullest: a title has fewer cells.
std::size_t find_header(const std::vector<Row>& rows) {
  // Row names have no heading, and that empty cell counts.
  const auto names = [](const Row& row) { return row.filled() + (row.cells[0].empty() ? 1 : 0); };
  const std::size_t end = std::min(rows.size(), opening_rows);
  std::size_t fullest = 0;
  for (std::size_t i = 0; i < end; ++i) fullest = std::max(fullest, rows[i].filled());
  std::size_t best = 0;
  for (std::size_t i = 1; i < end; ++i) {
    // A title may hold a number too, such as a year.
    if (holds_a_number(rows[i]) && 2 * rows[i].filled() > fullest) break;
    if (names(rows[i]) > names(rows[best]) && !holds_a_number(rows[i])) best = i;
  }
  return best;
}

/// R's write.table gives each row a distinct name, and the header no cell for it.
bool lacks_heading_for_row_names(const Row& header, const std::vector<Row>& rows) {
  if (header.width() < 2 || rows.empty()) return false;
  std::set<std::string_view> names;
  const auto fits = [&](const Row& row) {
    return row.cells.size() == header.cells.size() + 1 && names.insert(row.cells[0]).second;
  };
  return std::ranges::all_of(rows, fits) &&
         std::ranges::any_of(rows, [](const Row& row) { return !row.cells.back().empty(); });
}

/// A cell that is a number under only one mark shows which mark the file uses.
void find_decimal_mark(Table& table, char separator) {
  std::size_t points = 0;
  std::size_t commas = 0;
  bool any_comma = false;
  for (const std::string& cell : table.cells) {
    if (cell.find_first_of(".,") == std::string::npos) continue;
    const bool by_point = parse_number(cell, '.').has_value();
    const bool by_comma = parse_number(cell, ',').has_value();
    points += by_point && !by_comma ? 1 : 0;
    commas += by_comma && !by_point ? 1 : 0;
    any_comma = any_comma || (by_comma && cell.find(',') != std::string::npos);
  }
  table.decimal_point = points >= commas;
  table.decimal_comma = commas > points || (points == 0 && (any_comma || separator == ';'));
}

}  // namespace

Table read_csv(std::string_view text, const Place& place) {
  const auto refusal = [&](int line, const std::string& cause) {
    return Refusal({place.file, line, place.field}, cause);
  };
  const std::string too_large = "a table may have " + grouped(most_cells) + " cells at most";
  if (text.find('\0') != std::string_view::npos) {
    throw refusal(0, "this is not a CSV file in UTF-8; save it as one");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);

  const char separator = find_separator(text);
  Rows found = split(text, separator, most_cells);
  if (found.cells > most_cells) throw refusal(0, too_large);
  if (found.open_quote) throw refusal(found.current.line, "a quote opens here and never closes");
  std::vector<Row>& rows = found.rows;
  if (rows.empty()) throw refusal(0, "the file is empty");

  const auto header_row = rows.begin() + static_cast<std::ptrdiff_t>(find_header(rows));
  Row header = std::move(*header_row);
  rows.erase(rows.begin(), header_row + 1);
  if (lacks_heading_for_row_names(header, rows)) header.cells.insert(header.cells.begin(), "");
  if (rows.size() * header.cells.size() > most_cells) throw refusal(0, too_large);

  Table table{.place = {place.file, header.line, place.field}};
  std::ranges::copy_if(header.cells, std::back_inserter(table.header),
                       [](const std::string& name) { return !name.empty(); });
  table.cells.reserve(rows.size() * table.header.size());
  for (Row& row : rows) {
    row.cells.resize(std::max(row.cells.size(), header.cells.size()));
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (column < header.cells.size() && !header.cells[column].empty()) {
        table.cells.push_back(std::move(row.cells[column]));
      } else if (column > 0 && !row.cells[column].empty()) {
        throw refusal(row.line, fmt::format("cell {} has no name in the header on line {}",
                                            column + 1, header.line));
      }
    }
    table.lines.push_back(row.line);
    row = {};
  }
  find_decimal_mark(table, separator);
  return table;
}

bool holds_numbers(const Table& table, std::size_t column) {
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::string& cell = table.text(row, column);
    if (parse_number(cell, '.') || parse_number(cell, ',')) return true;
  }
  return false;
}

}  // namespace throng
