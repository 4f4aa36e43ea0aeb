// A CSV file as named columns of text, which know where each cell came from.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "throng/names.hpp"
#include "throng/refusal.hpp"

namespace throng {

/// The value of a number written with this decimal mark, '.' or ','. The other mark may stand
/// between thousands.
inline std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  std::string plain(text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0));
  const char thousands_mark = decimal_mark == '.' ? ',' : '.';
  if (plain.find(thousands_mark) != std::string::npos) {
    const std::size_t first = plain.starts_with('-') ? 1 : 0;
    const std::size_t end = std::min(plain.find(decimal_mark), plain.size());
    if (plain[first] < '1' || plain[first] > '9') return std::nullopt;
    // Or the exponent of 1.5e3 would pass for part of a group.
    if (plain.find_first_of("eE") < end) return std::nullopt;
    for (std::size_t i = first; i < plain.size(); ++i) {
      const bool expected = i < end && (end - i) % 4 == 0;
      if ((plain[i] == thousands_mark) != expected) return std::nullopt;
    }
    std::erase(plain, thousands_mark);
  }
  std::ranges::replace(plain, ',', '.');
  double value = 0;
  const auto [stop, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  if (error != std::errc{} || stop != plain.data() + plain.size()) return std::nullopt;
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

struct Table {
  /// The file, with the line of the header.
  Place place{};
  std::vector<std::string> header{};
  /// Row by row, without quotes or surrounding blanks.
  std::vector<std::string> cells{};
  /// The line on which each row starts.
  std::vector<int> lines{};
  /// The decimal marks that the file may be using. With both, "1,234" is ambiguous.
  bool decimal_point = true;
  bool decimal_comma = false;

  [[nodiscard]] std::size_t rows() const { return lines.size(); }
  [[nodiscard]] const std::string& text(std::size_t row, std::size_t column) const {
    return cells[row * header.size() + column];
  }

  /// The column of exactly this name, or else the one that differs only in letter case and in
  /// having a blank, dot, hyphen or underscore between words. Refuses if two match equally well.
  [[nodiscard]] std::optional<std::size_t> find(const std::string& name) const {
    const bool exact = std::ranges::find(header, name) != header.end();
    std::optional<std::size_t> found;
    for (std::size_t column = 0; column < header.size(); ++column) {
      if (exact ? header[column] != name : folded(header[column]) != folded(name)) continue;
      if (found) throw Refusal(place, "two columns are named \"" + name + "\"");
      found = column;
    }
    return found;
  }
  /// As `find`, and refuses if there is none.
  [[nodiscard]] std::size_t column(const std::string& name) const {
    if (const auto found = find(name)) return *found;
    std::string names;
    for (const std::string& other : header) names += (names.empty() ? "" : ", ") + other;
    const std::string hint = suggestion(name, header);
    throw Refusal(place, "there is no column \"" + name + "\"; " +
                             (hint.ends_with('?') ? hint : "it has " + names.substr(0, 400)));
  }

  /// Whether a cell is empty, or marked as missing in the way of R, Stata or a spreadsheet.
  [[nodiscard]] bool missing(std::size_t row, std::size_t column) const {
    const std::string& cell = text(row, column);
    if (cell.size() > 4) return false;
    const std::string word = folded(cell);
    return cell.empty() || cell == "." || word == "na" || word == "nan" || word == "n/a" ||
           word == "#n/a" || word == "null";
  }
  /// A finite number, or nothing if the cell is missing. Refuses anything else.
  [[nodiscard]] std::optional<double> number_if_given(std::size_t row, std::size_t column) const {
    if (missing(row, column)) return std::nullopt;
    const std::string& cell = text(row, column);
    const auto by_point = decimal_point ? parse_number(cell, '.') : std::nullopt;
    const auto by_comma = decimal_comma ? parse_number(cell, ',') : std::nullopt;
    const std::string shown = '"' + cell.substr(0, 40) + '"';
    if (by_point && by_comma && *by_point != *by_comma) {
      throw refusal(row, column,
                    shown + " is ambiguous: its mark may be for decimals or for thousands; save " +
                        "the file with commas between cells and no mark for thousands");
    }
    if (by_point || by_comma) return by_point ? by_point : by_comma;
    const bool other_mark = parse_number(cell, '.') || parse_number(cell, ',');
    throw refusal(row, column,
                  shown + (other_mark ? " has another decimal mark than the rest of the file"
                                      : " is not a finite number"));
  }
  [[nodiscard]] double number(std::size_t row, std::size_t column) const {
    if (const auto value = number_if_given(row, column)) return *value;
    throw refusal(row, column, "a number is missing");
  }

  [[nodiscard]] Place place_of(std::size_t row) const {
    return {place.file, lines[row], place.field};
  }
  /// A refusal that names the file, the line and the column.
  [[nodiscard]] Refusal refusal(std::size_t row, std::size_t column,
                                const std::string& cause) const {
    return {place_of(row), "column \"" + header[column].substr(0, 80) + "\": " + cause};
  }

 private:
  static std::string folded(std::string name) {
    for (char& letter : name) {
      const bool gap = letter == ' ' || letter == '.' || letter == '-';
      letter = gap ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
    return name;
  }
};

}  // namespace throng
