// Numbers and text as the window reads and writes them.
#pragma once

#include <QString>
#include <cstdint>
#include <filesystem>
#include <string>

#include "throng/host.hpp"

namespace throng::ui {

[[nodiscard]] inline QString qt(const std::string& text) { return QString::fromStdString(text); }
[[nodiscard]] inline std::filesystem::path path_of(const QString& text) {
  return text.toStdString();
}

/// A finite number as the locale or C writes it. Throws a Refusal, also if the two readings differ.
[[nodiscard]] double read_number(const QString& text);
/// A whole number in [least, most]: 1000000, 1e6, or grouped as the locale does. Throws a Refusal.
[[nodiscard]] std::uint64_t read_count(const QString& text, std::uint64_t least, std::uint64_t most,
                                       const std::string& field = {});

/// The shortest text that `read_number` turns back into `value`.
[[nodiscard]] QString exact(double value);
/// Without the stray digits that arithmetic leaves.
[[nodiscard]] double tidy(double value, int digits);
/// A dash for NaN.
[[nodiscard]] QString rounded(double value, int digits = 4);
[[nodiscard]] QString count_text(std::uint64_t count);
/// "131775 ± 12".
[[nodiscard]] QString estimate_text(double mean, double error);
/// With thin spaces in its long numbers, which read alike in every locale.
[[nodiscard]] QString spaced(QString figures);
[[nodiscard]] QString duration_text(double seconds);
/// "12.3 million".
[[nodiscard]] QString amount_text(double amount);
[[nodiscard]] QString percent_text(double fraction);

[[nodiscard]] QString capitalised(const std::string& text);
/// "Time (min)". `name` stands in for an empty label.
[[nodiscard]] QString titled(const std::string& label, const std::string& name,
                             const std::string& unit = {});
template <class Item>
[[nodiscard]] QString title_of(const Item& item) {
  return titled(item.label, item.name, item.unit);
}
/// An entry's label, or its value with the axis's unit.
[[nodiscard]] QString entry_text(const Axis& axis, std::size_t index);
/// The same, but "Detector 2" where that would be a bare number.
[[nodiscard]] QString series_text(const Axis& axis, std::size_t index);
/// "GPU 1" for "gpu:1".
[[nodiscard]] QString device_title(const std::string& id);
/// Text for a tooltip, which Qt would otherwise read as markup.
[[nodiscard]] QString tooltip(const QString& text);

}  // namespace throng::ui
