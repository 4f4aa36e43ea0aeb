// Paints a Plot. This is the only class that knows of Qt Charts.
#pragma once

#include "ui/charts/figure.hpp"

namespace throng::ui {

class Canvas {
 public:
  /// The canvas and its widget are one object. It is given its plots by reference, since they may
  /// be large.
  [[nodiscard]] static Canvas* make(const Plot& plot);
  virtual ~Canvas() = default;

  [[nodiscard]] virtual QWidget* widget() = 0;
  /// The plot must stay as it is until the next call.
  virtual void show_plot(const Plot& plot, const std::optional<Region>& zoom) = 0;
  [[nodiscard]] virtual const Projection& projection() const = 0;
  [[nodiscard]] virtual Frame frame() const = 0;
  /// The name of the legend's entry at a pixel, or nothing.
  [[nodiscard]] virtual QString entry_at(QPointF pixel) const = 0;
  /// For a canvas that is not on the screen.
  virtual void paint_on(QPainter& painter, QSize size) = 0;
};

}  // namespace throng::ui
