#include "ui/charts/canvas.hpp"

#include <QChartView>
#include <QGraphicsLayout>
#include <QLineSeries>
#include <QPaintEngine>
#include <QValueAxis>
#include <algorithm>

#include "ui/base/theme.hpp"
#include "ui/charts/axes.hpp"
#include "ui/charts/legend.hpp"
#include "ui/charts/trace_style.hpp"

namespace throng::ui {
namespace {

using Kind = Trace::Kind;

constexpr int edge = 12;

/// Qt Charts draws the lines. All else is painted around them: its own ticks are not round, its
/// logarithmic axis blanks a series that holds a zero, it makes a slow item of each dot and each
/// label, and its areas take a third of a redraw.
class ChartsCanvas final : public QChartView, public Canvas {
 public:
  explicit ChartsCanvas(const Plot& plot) : plot_(&plot) {
    setAttribute(Qt::WA_TransparentForMouseEvents);
    setRenderHint(QPainter::Antialiasing);
    setViewportUpdateMode(FullViewportUpdate);
    setFocusPolicy(Qt::NoFocus);
    setMinimumSize(120, 80);
    chart()->legend()->hide();
    chart()->setBackgroundVisible(false);
    chart()->layout()->setContentsMargins(0, 0, 0, 0);
    chart()->addAxis(across_, Qt::AlignBottom);
    chart()->addAxis(up_, Qt::AlignLeft);
    across_->hide();
    up_->hide();
    across_->setRange(0, 1);
    up_->setRange(0, 1);
  }

  void show_plot(const Plot& plot, const std::optional<Region>& zoom) override {
    plot_ = &plot;
    projection_ = project(plot, zoom);
    match_series();
    lay_out();
    for (std::size_t i = 0; i < series_.size(); ++i) fill_series(i);
  }

  void paint_on(QPainter& painter, QSize size) override {
    setAttribute(Qt::WA_DontShowOnScreen);
    setFixedSize(size);
    show();
    painter.setRenderHint(QPainter::Antialiasing);
    render(&painter, QRectF(rect()), rect());
  }

  [[nodiscard]] QWidget* widget() override { return this; }
  [[nodiscard]] const Projection& projection() const override { return projection_; }
  [[nodiscard]] Frame frame() const override { return {area_, {x_.range, y_.range}}; }
  [[nodiscard]] QString entry_at(QPointF pixel) const override {
    return has_legend() ? legend_.name_at(pixel.toPoint()) : QString();
  }
  [[nodiscard]] QSize sizeHint() const override { return {300, 200}; }

 protected:
  void resizeEvent(QResizeEvent* event) override {
    QChartView::resizeEvent(event);
    lay_out();
  }

  void drawBackground(QPainter* painter, const QRectF& exposed) override {
    painter->fillRect(exposed, colour(QPalette::Base));
    if (projection_.points == 0) return;
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing, false);
    painter->setPen(colour(grid_role));
    for (const Tick& tick : x_.ticks) {
      const double x = to_pixels({tick.position, 0}).x();
      painter->drawLine(QLineF(x, area_.top(), x, area_.bottom()));
    }
    for (const Tick& tick : y_.ticks) {
      const double y = to_pixels({0, tick.position}).y();
      painter->drawLine(QLineF(area_.left(), y, area_.right(), y));
    }
    painter->setClipRect(area_);
    painter->setRenderHint(QPainter::Antialiasing, testAttribute(Qt::WA_DontShowOnScreen));
    painter->setPen(Qt::NoPen);
    for (std::size_t i = 0; i < plot_->traces.size(); ++i) {
      if (is_filled(plot_->traces[i].kind)) fill(*painter, plot_->traces[i], projection_.shapes[i]);
    }
    painter->restore();
  }

  void drawForeground(QPainter* painter, const QRectF& /*rect*/) override {
    if (projection_.points > 0) draw_axes(*painter);
    draw_title(*painter, width(), plot_->title);
    painter->setFont(scaled_font(0.9));
    if (has_legend()) legend_.draw(*painter);
    if (projection_.points == 0) {
      draw_notice(*painter, size(), plot_->if_empty);
      return;
    }
    draw_marks(*painter);
    painter->setPen(colour(muted_role));
    for (const Note& note : plot_->notes) {
      const QPointF at = to_pixels({project(plot_->x, note.x), project(plot_->y, note.y)});
      const QPointF offset(8, painter->fontMetrics().xHeight() / 2.0);
      if (area_.adjusted(-1, 0, 0, 0).contains(at)) painter->drawText(at + offset, note.text);
    }
    for (std::size_t i = 0; i < plot_->traces.size(); ++i) {
      if (series_[i] == nullptr && !is_filled(plot_->traces[i].kind))
        draw_singly(*painter, plot_->traces[i], projection_.shapes[i]);
    }
  }

 private:
  [[nodiscard]] bool has_legend() const {
    return projection_.points > 0 || std::ranges::any_of(plot_->traces, &Trace::hidden);
  }
  [[nodiscard]] int line_height() const { return fontMetrics().height() + 2; }

  [[nodiscard]] QPointF to_pixels(QPointF point) const { return frame().to_pixels(point); }

  void draw_axes(QPainter& painter) const {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing, false);
    // Qt leaves clipping out of an SVG, so what a zoom puts beyond the axes is painted over.
    if (painter.paintEngine()->type() == QPaintEngine::SVG) {
      QPainterPath margins;
      margins.addRect(rect().adjusted(-edge, -edge, edge, edge));
      margins.addRect(area_);
      painter.fillPath(margins, colour(QPalette::Base));
    }
    painter.setPen(colour(border_role));
    painter.drawLine(area_.bottomLeft(), area_.topLeft());
    painter.drawLine(area_.bottomLeft(), area_.bottomRight());
    painter.setFont(scaled_font(0.9));
    draw_bottom_axis(painter, area_, x_);
    draw_upright_axis(painter, area_, y_, true);
    painter.restore();
  }

  void fill(QPainter& painter, const Trace& trace, const Projection::Shape& shape) const {
    QPolygonF outline = shape.points;
    std::copy(shape.floor.rbegin(), shape.floor.rend(), std::back_inserter(outline));
    for (QPointF& point : outline) point = to_pixels(point);
    painter.setBrush(fill_of(trace));
    painter.drawPolygon(outline);
  }

  void draw_singly(QPainter& painter, const Trace& trace, const Projection::Shape& shape) const {
    const auto within = [this](QPointF pixel) {
      return QPointF(std::clamp(pixel.x(), area_.left(), area_.right()),
                     std::clamp(pixel.y(), area_.top(), area_.bottom()));
    };
    if (!area_.isValid()) return;
    const double thickness = area_.height() / (y_.range.to - y_.range.from) / 3;
    painter.setPen(QPen(trace.colour < 0 ? colour(QPalette::Text) : tone_of(trace), 1));
    for (qsizetype i = 0; i < shape.points.size(); ++i) {
      const QPointF end = to_pixels(shape.points[i]);
      const QPointF start = i < shape.floor.size() ? to_pixels(shape.floor[i]) : end;
      if (!QRectF(start, end).normalized().adjusted(-1, -1, 1, 1).intersects(area_)) continue;
      if (trace.kind == Kind::dots) {
        draw_dot(painter, trace, end, shape.points.size() > 500 ? 1.4 : 2.4);
      } else if (trace.kind == Kind::bars) {
        const QPointF half(0, std::min(thickness, 40.0) / 2);
        painter.fillRect(QRectF(within(start - half), within(end + half)), fill_of(trace));
      } else if (trace.kind == Kind::whiskers) {
        if (QLineF(start, end).length() > 1) draw_whisker(painter, {within(start), within(end)});
      } else {
        painter.drawLine(within(start), within(end));
      }
    }
  }

  /// Series are costly to make, so they stay while the traces are of the same kinds.
  void match_series() {
    if (std::ranges::equal(kinds_, plot_->traces, {}, {}, &Trace::kind)) return;
    chart()->removeAllSeries();
    series_.clear();
    kinds_.clear();
    for (const Trace& trace : plot_->traces) {
      QLineSeries* series = trace.kind < Kind::dots ? new QLineSeries : nullptr;
      kinds_.push_back(trace.kind);
      series_.push_back(series);
      if (series == nullptr) continue;
      chart()->addSeries(series);
      series->attachAxis(across_);
      series->attachAxis(up_);
    }
  }

  [[nodiscard]] QList<QPointF> to_shares(QList<QPointF> points) const {
    for (QPointF& point : points) point = {x_.share(point.x()), y_.share(point.y())};
    return points;
  }

  void fill_series(std::size_t i) {
    if (series_[i] == nullptr) return;
    series_[i]->setPen(pen_of(plot_->traces[i], projection_.points));
    series_[i]->replace(to_shares(projection_.shapes[i].points));
  }

  void lay_out() {
    chart()->setVisible(projection_.points > 0);
    legend_ = Legend(*plot_, size(), line_height());
    const int top = legend_.bottom();
    const QFontMetrics metrics(scaled_font(0.9));
    area_ = rect().adjusted(0, top + (plot_->marks.empty() ? 8 : line_height() + 2), -edge - 4,
                            -bottom_room(metrics) - 8);
    y_ = place_axis(plot_->y, projection_.y, Qt::Vertical, area_.height(), metrics);
    area_.setLeft(edge + upright_room(y_, metrics));
    x_ = place_axis(plot_->x, projection_.x, Qt::Horizontal, area_.width(), metrics);
    if (area_.isValid() && chart()->plotArea() != area_) chart()->setPlotArea(area_);
    viewport()->update();
  }

  void draw_marks(QPainter& painter) const {
    double free_from = 0;
    for (const Mark& mark : plot_->marks) {
      const double x = to_pixels({project(plot_->x, mark.x), 0}).x();
      if (!(x >= area_.left() && x <= area_.right())) continue;
      painter.setPen(QPen(colour(muted_role), 1, Qt::DashLine));
      painter.drawLine(QLineF(x, area_.top(), x, area_.bottom()));
      const double half = painter.fontMetrics().horizontalAdvance(mark.name) / 2.0;
      if (x - half < free_from) continue;
      painter.drawText(QPointF(x - half, area_.top() - 4), mark.name);
      free_from = x + half + 4;
    }
  }

  const Plot* plot_;
  Projection projection_;
  Legend legend_;
  QRectF area_;
  PlacedAxis x_;
  PlacedAxis y_;
  /// Both run from 0 to 1, since Qt Charts ignores a range that is narrower than 1e-12.
  QValueAxis* across_ = new QValueAxis;
  QValueAxis* up_ = new QValueAxis;
  std::vector<Kind> kinds_;
  /// Null for a trace that is no line.
  std::vector<QLineSeries*> series_;
};

}  // namespace

Canvas* Canvas::make(const Plot& plot) { return new ChartsCanvas(plot); }

}  // namespace throng::ui
