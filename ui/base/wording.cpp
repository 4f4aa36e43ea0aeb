#include "ui/base/wording.hpp"

#include <QLocale>
#include <QRegularExpression>
#include <cmath>
#include <optional>

#include "core/base/text.hpp"
#include "core/experiment/experiment_file.hpp"

namespace throng::ui {
namespace {

std::optional<double> read_in(QLocale locale, const QString& text, bool groups) {
  if (!groups) locale.setNumberOptions(QLocale::RejectGroupSeparator);
  bool read = false;
  const double value = locale.toDouble(text, &read);
  return read && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

QLocale ungrouped() {
  QLocale locale;
  locale.setNumberOptions(QLocale::OmitGroupSeparator | QLocale::OmitLeadingZeroInExponent);
  return locale;
}

QString localised(const std::string& text) {
  return qt(text).replace('.', QLocale().decimalPoint());
}

/// 1e-6 and 1e7, where a locale or C has 1E-6, 1e-06 or 1e+07.
QString short_exponent(QString figures) {
  static const QRegularExpression exponent(R"([eE]\+?(-?)0*(?=\d))");
  return figures.replace(exponent, "e\\1");
}

}  // namespace

double read_number(const QString& text) {
  const QString number = text.trimmed().replace(QChar(0x2212), '-').remove(QChar(0x202f));
  // Nobody groups 125 as "0,125".
  const bool groups = !number.startsWith('0') && !number.startsWith("-0");
  const auto local = read_in(QLocale(), number, groups);
  const auto plain = read_in(QLocale::c(), number, false);
  if (local && plain && *local != *plain) {
    throw Refusal(
        {}, QString("Ambiguous: write %1 or %2.").arg(exact(*local), exact(*plain)).toStdString());
  }
  if (local) return *local;
  if (plain) return *plain;
  throw Refusal({}, QString("Type a number, such as %1 or 2e-3.").arg(exact(1.5)).toStdString());
}

std::uint64_t read_count(const QString& text, std::uint64_t least, std::uint64_t most,
                         const std::string& field) {
  bool read = false;
  const qulonglong count = QLocale().toULongLong(text.trimmed(), &read);
  const QString plain =
      read ? QString::number(count) : text.trimmed().replace(QLocale().decimalPoint(), ".");
  return parse_count(plain.toStdString(), least, most, {.field = field});
}

QString exact(double value) {
  const double size = std::abs(value);
  const char format = size >= 1e-4 && size < 1e7 ? 'f' : 'g';
  return short_exponent(ungrouped().toString(value, format, QLocale::FloatingPointShortest));
}

double tidy(double value, int digits) { return QString::number(value, 'g', digits).toDouble(); }

QString rounded(double value, int digits) {
  if (std::isnan(value)) return "–";
  if (std::abs(value) >= std::pow(10.0, digits) && std::abs(value) < 1e7) {
    return ungrouped().toString(value, 'f', 0);
  }
  return short_exponent(ungrouped().toString(value, 'g', digits));
}

QString count_text(std::uint64_t count) {
  // The C locale has no separator, and a long count is hard to read without one.
  return QLocale().language() == QLocale::C ? qt(grouped(count))
                                            : QLocale().toString(qulonglong{count});
}

QString estimate_text(double mean, double error) {
  return short_exponent(localised(with_error(mean, error)));
}

QString spaced(QString figures) {
  static const QRegularExpression whole_part(R"((?<![\d.,])\d{5,})");
  for (auto run = whole_part.match(figures); run.hasMatch(); run = whole_part.match(figures)) {
    for (qsizetype at = run.capturedEnd() - 3; at > run.capturedStart(); at -= 3) {
      figures.insert(at, QChar(0x202f));
    }
  }
  return figures;
}

QString duration_text(double seconds) { return localised(duration(seconds)); }

QString amount_text(double amount) {
  if (!std::isfinite(amount)) return "–";
  if (amount >= 999.5e9) return rounded(amount / 1e12, 3) + " trillion";
  if (amount >= 999.5e6) return rounded(amount / 1e9, 3) + " billion";
  if (amount >= 999.5e3) return rounded(amount / 1e6, 3) + " million";
  return amount >= 100 ? count_text(std::llround(amount)) : rounded(amount, 3);
}

QString percent_text(double fraction) {
  return std::isfinite(fraction) ? ungrouped().toString(100 * fraction, 'f', 1) + "%" : "–";
}

QString capitalised(const std::string& text) {
  return qt(text).left(1).toUpper() + qt(text).mid(1);
}

QString titled(const std::string& label, const std::string& name, const std::string& unit) {
  QString text = qt(label.empty() ? name : label);
  return unit.empty() ? text : text + " (" + qt(unit) + ")";
}

QString entry_text(const Axis& axis, std::size_t index) {
  if (!axis.labels.empty()) return qt(axis.labels.at(index));
  return (rounded(axis.values.at(index), 5) + " " + qt(axis.unit)).trimmed();
}

QString series_text(const Axis& axis, std::size_t index) {
  const QString entry = entry_text(axis, index);
  bool bare_number = false;
  static_cast<void>(QLocale().toDouble(entry, &bare_number));
  return bare_number ? titled(axis.label, axis.name) + " " + entry : entry;
}

QString device_title(const std::string& id) {
  return qt(id).replace("gpu", "GPU").replace("cpu", "CPU").replace(':', ' ');
}

QString tooltip(const QString& text) {
  return text.isEmpty() ? text : "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

}  // namespace throng::ui
