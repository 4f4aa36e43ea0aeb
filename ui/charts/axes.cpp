#include "ui/charts/axes.hpp"

#include <QPainter>
#include <algorithm>

#include "ui/base/theme.hpp"

namespace throng::ui {
namespace {

constexpr int tick_length = 4;
constexpr int gap = 3;

int widest_label(const PlacedAxis& axis, const QFontMetrics& metrics) {
  int widest = 0;
  for (const Tick& tick : axis.ticks) {
    widest = std::max(widest, metrics.horizontalAdvance(tick.label));
  }
  return widest;
}

void draw_centred(QPainter& painter, QPointF centre, const QString& text, double room) {
  painter.drawText(QRectF(centre, QSizeF(0, 0)), Qt::AlignCenter | Qt::TextDontClip,
                   painter.fontMetrics().elidedText(text, Qt::ElideRight, qRound(room)));
}

/// In smaller type, before any of it is left out.
void draw_axis_title(QPainter& painter, QPointF centre, const QString& title, double room) {
  constexpr double least_scale = 0.75;
  QFont font = painter.font();
  const double share = room / (painter.fontMetrics().horizontalAdvance(title) + 8);
  if (share < 1 && font.pointSizeF() > 0) {
    font.setPointSizeF(font.pointSizeF() * std::max(share, least_scale));
    painter.setFont(font);
  }
  draw_centred(painter, centre, title, room);
}

}  // namespace

PlacedAxis place_axis(const Scale& scale, Projection::Range range, Qt::Orientation orientation,
                      double length, const QFontMetrics& metrics) {
  PlacedAxis axis{scale.title, range, {}};
  const int usual = orientation == Qt::Horizontal ? 12 : 9;
  const bool named = !scale.labels.isEmpty();
  for (int most = named ? 40 : usual; most >= 2; --most) {
    axis.ticks = ticks_for(scale, range, most);
    if (axis.ticks.size() < 2) break;
    const double spacing =
        length * (axis.share(axis.ticks.back().position) - axis.share(axis.ticks[0].position)) /
        static_cast<double>(axis.ticks.size() - 1);
    const int label =
        orientation == Qt::Horizontal ? widest_label(axis, metrics) : metrics.height();
    if (spacing >= label + (named && orientation == Qt::Vertical ? 0 : metrics.height())) break;
  }
  return axis;
}

int upright_room(const PlacedAxis& axis, const QFontMetrics& metrics) {
  // Room for a usual label at least, so that the area stands still as the ticks change.
  return tick_length + 3 * gap + metrics.height() +
         std::max(widest_label(axis, metrics), metrics.horizontalAdvance("0.00"));
}

int bottom_room(const QFontMetrics& metrics) {
  return tick_length + 2 * gap + 2 * metrics.height();
}

void draw_title(QPainter& painter, int width, const QString& title) {
  painter.setFont(scaled_font(1, true));
  painter.setPen(colour(QPalette::Text));
  painter.drawText(QRect(12, 9, width, painter.fontMetrics().height()), Qt::AlignVCenter,
                   painter.fontMetrics().elidedText(title, Qt::ElideRight, width - 24));
}

void draw_notice(QPainter& painter, QSize size, const QString& notice) {
  painter.setPen(colour(muted_role));
  painter.drawText(QRect({}, size).adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap,
                   notice);
}

void draw_upright_axis(QPainter& painter, const QRectF& area, const PlacedAxis& axis, bool left) {
  const QFontMetrics metrics = painter.fontMetrics();
  const double edge = left ? area.left() : area.right();
  const double outward = left ? -1 : 1;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing, false);
  painter.setPen(colour(muted_role));
  for (const Tick& tick : axis.ticks) {
    const double y = area.bottom() - area.height() * axis.share(tick.position);
    const int reach = tick_length + gap + (left ? metrics.horizontalAdvance(tick.label) : 0);
    painter.drawLine(QLineF(edge, y, edge + outward * tick_length, y));
    painter.drawText(QPointF(edge + outward * reach, y + metrics.capHeight() / 2.0), tick.label);
  }
  painter.setPen(colour(QPalette::Text));
  painter.translate(edge + outward * (upright_room(axis, metrics) - metrics.height() / 2.0),
                    area.center().y());
  painter.rotate(-90);
  // A long title reaches further down than up, where the legend is.
  const double line = metrics.height();
  const bool reaches = metrics.horizontalAdvance(axis.title) > area.height();
  draw_axis_title(painter, {reaches ? -line / 2 : 0, 0}, axis.title, area.height() + 2 * line);
  painter.restore();
}

void draw_bottom_axis(QPainter& painter, const QRectF& area, const PlacedAxis& axis) {
  const double line = painter.fontMetrics().height();
  const double labels = area.bottom() + tick_length + gap + line / 2;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing, false);
  painter.setPen(colour(muted_role));
  for (const Tick& tick : axis.ticks) {
    const double x = area.left() + area.width() * axis.share(tick.position);
    const double half = painter.fontMetrics().horizontalAdvance(tick.label) / 2.0;
    painter.drawLine(QLineF(x, area.bottom(), x, area.bottom() + tick_length));
    draw_centred(painter, {std::min(x, area.right() + 14 - half), labels}, tick.label,
                 area.width());
  }
  painter.setPen(colour(QPalette::Text));
  draw_axis_title(painter, {area.center().x(), labels + gap + line}, axis.title,
                  area.width() + line);
  painter.restore();
}

}  // namespace throng::ui
