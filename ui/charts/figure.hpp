// What every chart has: zoom, pan, the values under the pointer, a menu, and export.
#pragma once

#include <QWidget>
#include <optional>
#include <string>

#include "ui/charts/projection.hpp"

class QRubberBand;
class QToolButton;

namespace throng::ui {

/// Ties a chart's pixels to positions on its axes, as `project` gives them.
struct Frame {
  QRectF area;
  Region shown;

  [[nodiscard]] QPointF to_pixels(QPointF position) const;
  [[nodiscard]] QPointF to_position(QPointF pixel) const;
};

class Figure : public QWidget {
  Q_OBJECT

 public:
  Figure();

  [[nodiscard]] virtual Frame frame() const = 0;
  /// Lays the chart out afresh for `size`, and paints it.
  virtual void paint_on(QPainter& painter, QSize size) const = 0;
  /// The numbers behind the chart.
  [[nodiscard]] virtual std::string csv() const = 0;
  /// The values at a pixel, or nothing.
  [[nodiscard]] virtual QString describe(QPointF pixel) const = 0;

  /// Empty while everything is on show.
  [[nodiscard]] const std::optional<Region>& zoom() const { return zoom_; }
  void set_zoom(const std::optional<Region>& zoom);
  /// Dragging then selects a region, and pans with Shift.
  void make_selectable() { selectable_ = true; }

 Q_SIGNALS:
  void clicked(QPointF position);
  void selected(const throng::ui::Region& region);

 protected:
  virtual void zoom_changed() = 0;
  /// Adds to the chart's menu an action that is found by `name`.
  QAction* add_command(const char* name, const QString& text);

  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void focusInEvent(QFocusEvent* event) override;
  void focusOutEvent(QFocusEvent* event) override;

 private:
  enum class Drag : std::uint8_t { none, undecided, pan, box };

  void show_pixels(const Frame& frame, const QRectF& pixels);
  void magnify(QPointF pixel, double factor);

  std::optional<Region> zoom_;
  bool selectable_ = false;
  Drag drag_ = Drag::none;
  QPointF grabbed_;
  Frame grabbed_frame_;
  QRubberBand* box_;
  QToolButton* more_;
  /// Shows where the keys go, once Tab has come here.
  QWidget* focus_mark_;
};

/// The chart that has the focus, or else the largest in sight, or null.
[[nodiscard]] Figure* foremost_figure(const QWidget& window);

}  // namespace throng::ui
