#include "ui/charts/trace_style.hpp"

#include <array>

#include "ui/base/theme.hpp"

namespace throng::ui {

using Kind = Trace::Kind;

bool is_filled(Kind kind) { return kind == Kind::band || kind == Kind::area; }

QColor tone_of(const Trace& trace) {
  const QColor tone = series_colour(trace.colour);
  return trace.ghost ? blend(tone, colour(QPalette::Base), 0.55) : tone;
}

QColor fill_of(const Trace& trace) {
  QColor fill = tone_of(trace);
  fill.setAlphaF(trace.kind == Kind::band ? 0.22F : 0.7F);
  return fill;
}

/// Qt strokes a pen of one pixel several times faster than a wider one.
QPen pen_of(const Trace& trace, qsizetype points_in_plot) {
  constexpr std::array dashes{Qt::DashLine, Qt::DotLine, Qt::DashDotLine, Qt::DashDotDotLine};
  const bool dashed = trace.kind == Kind::dashed;
  const Qt::PenStyle own = dashed ? Qt::DashLine : Qt::SolidLine;
  return {tone_of(trace), dashed || trace.x.size() > 250 || points_in_plot > 1000 ? 1.0 : 1.8,
          trace.run > 0 && !trace.ghost ? dashes.at((trace.run - 1) % dashes.size()) : own,
          Qt::FlatCap};
}

void draw_dot(QPainter& painter, const Trace& trace, QPointF centre, double radius) {
  const bool hollow = trace.run > 0 && !trace.ghost;
  painter.setPen(hollow ? QPen(tone_of(trace)) : Qt::NoPen);
  painter.setBrush(hollow ? Qt::NoBrush : QBrush(tone_of(trace)));
  painter.drawEllipse(centre, radius, radius);
}

void draw_whisker(QPainter& painter, const QLineF& line) {
  const QPointF cap = line.dx() == 0 ? QPointF(3, 0) : QPointF(0, 3);
  painter.drawLine(line);
  for (const QPointF end : {line.p1(), line.p2()}) painter.drawLine(end - cap, end + cap);
}

}  // namespace throng::ui
