// The one reader of CSV files.
#pragma once

#include <string_view>

#include "throng/table.hpp"

namespace throng {

/// Reads a table as spreadsheets, R, pandas and Stata save it: with commas, semicolons or tabs,
/// with quotes, and with any line ending. It leaves out a title above the header, empty rows and
/// columns, and a first column without a name, which holds row names. A short row is filled with
/// empty cells. `place` gives the file and field for refusals.
[[nodiscard]] Table read_csv(std::string_view text, const Place& place);

/// A column without any is one of remarks, and cannot be data under a mistyped name.
[[nodiscard]] bool holds_numbers(const Table& table, std::size_t column);

}  // namespace throng
