// Draws a Plot.
#pragma once

#include <QSet>

#include "ui/charts/figure.hpp"

namespace throng::ui {

class Canvas;

class Chart : public Figure {
  Q_OBJECT

 public:
  Chart();

  /// The user's zoom and choice of scales stay while the axes keep their titles.
  void set_plot(Plot plot);
  [[nodiscard]] const Plot& plot() const { return plot_; }
  /// How many of the plot's points are on show, after gaps and thinning.
  [[nodiscard]] qsizetype drawn_points() const;

  [[nodiscard]] Frame frame() const override;
  void paint_on(QPainter& painter, QSize size) const override;
  [[nodiscard]] std::string csv() const override;
  [[nodiscard]] QString describe(QPointF pixel) const override;

 protected:
  void changeEvent(QEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  void zoom_changed() override;
  void add_series_menu();
  void toggle_series(const QString& name);
  /// The plot without the series that are switched off.
  [[nodiscard]] Plot switched() const;
  QAction* add_log_switch(const char* name, const QString& text, Scale Plot::* scale);

  Plot plot_;
  /// What the canvas shows while some series are switched off.
  Plot switched_;
  QSet<QString> hidden_;
  Canvas* canvas_;
  QAction* log_x_;
  QAction* log_y_;
};

}  // namespace throng::ui
