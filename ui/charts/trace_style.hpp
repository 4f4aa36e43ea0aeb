// How each kind of trace looks, in a chart and in its legend alike.
#pragma once

#include <QPainter>

#include "ui/charts/plot.hpp"

namespace throng::ui {

[[nodiscard]] bool is_filled(Trace::Kind kind);
[[nodiscard]] QColor tone_of(const Trace& trace);
[[nodiscard]] QColor fill_of(const Trace& trace);
[[nodiscard]] QPen pen_of(const Trace& trace, qsizetype points_in_plot);
void draw_dot(QPainter& painter, const Trace& trace, QPointF centre, double radius);
void draw_whisker(QPainter& painter, const QLineF& line);

}  // namespace throng::ui
