#include "ui/charts/legend.hpp"

#include <algorithm>

#include "ui/base/theme.hpp"
#include "ui/charts/trace_style.hpp"

namespace throng::ui {
namespace {

using Kind = Trace::Kind;

constexpr int edge = 12;
constexpr int swatch_width = 14;

}  // namespace

Legend::Legend(const Plot& plot, QSize chart, int line) {
  lay_out(plot, chart.width(), line, chart.width() - 3 * edge - swatch_width);
  // Long names are cut short until the rows leave most of the height to the data.
  const int lowest = std::max(chart.height() / 4, 8 + 2 * line);
  for (int longest = chart.width() / 2; bottom_ > lowest && longest > 3 * line; longest -= line) {
    lay_out(plot, chart.width(), line, longest);
  }
}

void Legend::lay_out(const Plot& plot, int width, int line, int longest) {
  const QFontMetrics metrics(scaled_font(0.9));
  entries_.clear();
  QPoint next(edge, 8 + line);
  bool wrapped = false;
  for (const Trace& trace : plot.traces) {
    if (trace.name.isEmpty()) continue;
    const QString text = metrics.elidedText(trace.name, Qt::ElideRight, longest);
    const int room = swatch_width + 5 + metrics.horizontalAdvance(text);
    if (next.x() + room > width - edge && !entries_.empty()) {
      next = {edge, next.y() + line};
      wrapped = true;
    }
    entries_.push_back({&trace, QRect(next, QSize(room + 1, line)), text});
    next.rx() += room + edge;
  }
  const int spare = width - next.x();
  if (!wrapped && spare > QFontMetrics(scaled_font(1, true)).horizontalAdvance(plot.title) + edge) {
    for (Entry& entry : entries_) entry.box.translate(spare, -line);
  }
  bottom_ = entries_.empty() ? 8 + line : entries_.back().box.bottom() + 1;
}

QString Legend::name_at(QPoint pixel) const {
  for (const Entry& entry : entries_) {
    if (entry.box.contains(pixel)) return entry.trace->name;
  }
  return {};
}

void Legend::draw(QPainter& painter) const {
  for (const auto& [trace, box, text] : entries_) {
    const QRectF swatch(box.left(), box.center().y() - 3.5, swatch_width, 9);
    const double middle = swatch.center().y();
    if (is_filled(trace->kind) || trace->kind == Kind::bars) {
      painter.fillRect(swatch, fill_of(*trace));
    } else if (trace->kind == Kind::dots) {
      draw_dot(painter, *trace, swatch.center(), 2.5);
    } else if (trace->kind == Kind::whiskers) {
      painter.setPen(colour(QPalette::Text));
      draw_whisker(painter, {swatch.left(), middle, swatch.right(), middle});
    } else {
      painter.setPen(pen_of(*trace, 0));
      painter.drawLine(QLineF(swatch.left(), middle, swatch.right(), middle));
    }
    painter.setPen(colour(trace->hidden ? muted_role : QPalette::Text));
    painter.drawText(box.adjusted(swatch_width + 5, 0, 0, 0), Qt::AlignVCenter, text);
    if (trace->hidden) painter.drawLine(QLineF(swatch.right() + 5, middle, box.right(), middle));
  }
}

}  // namespace throng::ui
