#include "ui/charts/ticks.hpp"

#include <QLocale>
#include <algorithm>
#include <cmath>

#include "ui/base/wording.hpp"

namespace throng::ui {
namespace {

int exponent_of(double value) { return static_cast<int>(std::floor(std::log10(value) + 1e-9)); }

QString power_of_ten(int exponent) {
  const QString digits = "⁰¹²³⁴⁵⁶⁷⁸⁹";
  QString text = "10";
  for (const QChar digit : QString::number(exponent)) {
    text += digit == '-' ? QChar(0x207b) : digits[digit.digitValue()];
  }
  return text;
}

QString fixed(double value, int decimals) {
  QLocale locale;
  locale.setNumberOptions(QLocale::OmitGroupSeparator);
  return locale.toString(value, 'f', std::max(0, decimals)).replace('-', QChar(0x2212));
}

}  // namespace

std::vector<Tick> linear_ticks(double from, double to, int most) {
  const double least_step = (to - from) / std::max(most, 2);
  const double largest = std::max(std::abs(from), std::abs(to));
  if (!std::isfinite(least_step) || least_step <= largest * 1e-15) return {};
  const double decade = std::pow(10.0, exponent_of(least_step));
  double step = 10 * decade;
  for (const double multiple : {5, 2, 1}) {
    if (multiple * decade >= least_step) step = multiple * decade;
  }
  const int power = exponent_of(largest);
  const bool scientific = power >= 6 || power < -4;
  std::vector<Tick> ticks;
  for (auto i = std::llround(std::ceil(from / step - 1e-9));
       static_cast<double>(i) <= to / step + 1e-9; ++i) {
    const double value = static_cast<double>(i) * step;
    QString label = fixed(value, -exponent_of(step));
    if (scientific) {
      label = fixed(value / std::pow(10.0, power), power - exponent_of(step)) + "×" +
              power_of_ten(power);
    }
    ticks.push_back({value, i == 0 ? "0" : label});
  }
  return ticks;
}

std::vector<Tick> log_ticks(double from, double to, int most) {
  std::vector<Tick> ticks;
  if (to - from < 1) {
    ticks = linear_ticks(std::pow(10.0, from), std::pow(10.0, to), most);
    for (Tick& tick : ticks) tick.position = std::log10(tick.position);
    return ticks;
  }
  const int stride = static_cast<int>(std::ceil((to - from) / std::max(most, 2)));
  const bool plain = from > -3.5 && to < 5.5;
  const bool subdivided = 3 * (to - from) < std::max(most, 6);
  for (auto power = static_cast<int>(std::floor(from)); power <= to; ++power) {
    for (const int multiple : {1, 2, 5}) {
      const double position = power + std::log10(multiple);
      if (position < from || position > to) continue;
      if (!subdivided && (multiple > 1 || power % stride != 0)) continue;
      const QString factor = multiple > 1 ? QString::number(multiple) + "×" : "";
      ticks.push_back(
          {position, plain ? rounded(std::pow(10.0, position), 6) : factor + power_of_ten(power)});
    }
  }
  return ticks;
}

}  // namespace throng::ui
