#include "ui/base/theme.hpp"

#include <QApplication>
#include <QLabel>
#include <QSettings>
#include <algorithm>
#include <array>

#include "ui/base/flat_style.hpp"

namespace throng::ui {
namespace {

bool is_dark(const QPalette& palette) { return palette.color(QPalette::Window).lightness() < 128; }

QPalette make_palette(bool dark) {
  const auto pick = [dark](QRgb light, QRgb night) { return QColor(dark ? night : light); };
  const QColor window = pick(0xf4f5f7, 0x22262c);
  const QColor text = pick(0x1d232b, 0xe3e7ec);
  const QColor accent = pick(0x0a6aa8, 0x56b4e9);
  QPalette palette(pick(0xffffff, 0x2e333b), window);
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, text);
    palette.setColor(QPalette::Disabled, role, blend(text, window, 0.6));
  }
  palette.setColor(QPalette::Base, pick(0xffffff, 0x191c21));
  palette.setColor(QPalette::AlternateBase, pick(0xf7f8fa, 0x1e2227));
  palette.setColor(QPalette::ToolTipBase, window);
  palette.setColor(QPalette::Highlight, accent);
  palette.setColor(QPalette::Link, accent);
  palette.setColor(QPalette::HighlightedText, pick(0xffffff, 0x10161c));
  palette.setColor(muted_role, pick(0x5f6975, 0x9aa4b0));
  palette.setColor(problem_role, pick(0xb8300f, 0xff8f70));
  palette.setColor(warning_role, pick(0xc98500, 0xe6a93a));
  palette.setColor(border_role, pick(0xd0d5dc, 0x3e454f));
  palette.setColor(grid_role, pick(0xebeef2, 0x292e35));
  return palette;
}

bool on_paper = false;

QPalette present_palette() {
  static const QPalette paper = make_palette(false);
  return on_paper ? paper : QApplication::palette();
}

}  // namespace

void apply_theme(Theme theme) {
  // Asked before the first palette of ours hides the desktop's.
  static const bool desktop_is_dark = is_dark(QApplication::palette());
  use_flat_style();
  QApplication::setPalette(
      make_palette(theme == Theme::system ? desktop_is_dark : theme == Theme::dark));
}

Theme saved_theme() {
  return static_cast<Theme>(std::clamp(QSettings().value("theme").toInt(), 0, 2));
}

void save_theme(Theme theme) { QSettings().setValue("theme", static_cast<int>(theme)); }

PaperColours::PaperColours() { on_paper = true; }

PaperColours::~PaperColours() { on_paper = false; }

QColor colour(QPalette::ColorRole role) { return present_palette().color(QPalette::Active, role); }

QColor series_colour(int index) {
  constexpr std::array<QRgb, 8> light{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                      0xe69f00, 0x56b4e9, 0x333333, 0xb5a800};
  constexpr std::array<QRgb, 8> dark{0x56b4e9, 0xf07f2e, 0x1fbf93, 0xdd92bb,
                                     0xf0e442, 0x3a86d4, 0xdddddd, 0xe69f00};
  if (index < 0) return colour(muted_role);
  return {(is_dark(present_palette()) ? dark : light).at(index % light.size())};
}

QColor blend(const QColor& from, const QColor& to, double share) {
  const auto mix = [share](int a, int b) { return qRound(a + share * (b - a)); };
  return {mix(from.red(), to.red()), mix(from.green(), to.green()), mix(from.blue(), to.blue())};
}

QFont scaled_font(double scale, bool bold) {
  QFont font = QApplication::font();
  if (font.pointSizeF() > 0) font.setPointSizeF(font.pointSizeF() * scale);
  font.setBold(bold);
  return font;
}

QLabel* plain_label(const QString& text) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  return label;
}

QLabel* caption_label(const QString& text) {
  QLabel* label = plain_label(text);
  label->setFont(scaled_font(0.9));
  label->setForegroundRole(muted_role);
  label->setWordWrap(true);
  // A long path must not widen the window.
  label->setMinimumWidth(1);
  return label;
}

QLabel* heading_label(const QString& text) {
  QLabel* label = plain_label(text);
  label->setFont(scaled_font(1, true));
  return label;
}

QFrame* rule(Qt::Orientation orientation) {
  auto* line = new QFrame;
  line->setAutoFillBackground(true);
  line->setBackgroundRole(border_role);
  if (orientation == Qt::Horizontal) {
    line->setFixedHeight(1);
  } else {
    line->setFixedWidth(1);
  }
  return line;
}

}  // namespace throng::ui
