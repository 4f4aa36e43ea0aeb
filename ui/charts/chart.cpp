#include "ui/charts/chart.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QEvent>
#include <QMenu>
#include <QMouseEvent>
#include <algorithm>
#include <cmath>

#include "core/result/result_csv.hpp"
#include "ui/base/wording.hpp"
#include "ui/charts/canvas.hpp"

namespace throng::ui {

namespace {

/// Whether a legend's entry stands for a trace: as its run, its kind of mark, or its colour.
bool stands_for(const Trace& entry, const Trace& trace) {
  using Kind = Trace::Kind;
  if (entry.run > 0) return trace.run == entry.run;
  if (entry.colour < 0 || entry.kind == Kind::band)
    return trace.kind == entry.kind && trace.run == 0;
  return trace.colour == entry.colour;
}

}  // namespace

Chart::Chart()
    : canvas_(Canvas::make(plot_)),
      log_x_(add_log_switch("log x", "Logarithmic &Horizontal Axis", &Plot::x)),
      log_y_(add_log_switch("log y", "Logarithmic &Vertical Axis", &Plot::y)) {
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(canvas_->widget());
  add_series_menu();
}

void Chart::add_series_menu() {
  auto* menu = new QMenu(this);
  add_command("series", "&Show")->setMenu(menu);
  connect(menu, &QMenu::aboutToShow, this, [this, menu] {
    menu->clear();
    for (const Trace& trace : plot_.traces) {
      if (trace.name.isEmpty()) continue;
      QAction* action = menu->addAction(QString(trace.name).replace('&', "&&"), this,
                                        [this, name = trace.name] { toggle_series(name); });
      action->setCheckable(true);
      action->setChecked(!hidden_.contains(trace.name));
    }
    if (menu->isEmpty()) menu->addAction("There is one series only")->setEnabled(false);
  });
}

void Chart::toggle_series(const QString& name) {
  if (!hidden_.remove(name)) hidden_.insert(name);
  zoom_changed();
}

Plot Chart::switched() const {
  Plot plot = plot_;
  for (const Trace& entry : plot_.traces) {
    if (!hidden_.contains(entry.name)) continue;
    for (Trace& trace : plot.traces) {
      if (!stands_for(entry, trace)) continue;
      trace.hidden = true;
      trace.x.clear();
    }
    // What is left gets all of the room.
    if (plot.y.labels.isEmpty())
      std::erase_if(plot.y.includes, [](double end) { return end != 0; });
    plot.if_empty = "Click a name in the legend to show it again.";
  }
  return plot;
}

void Chart::mousePressEvent(QMouseEvent* event) {
  const QString name = canvas_->entry_at(event->position());
  if (event->button() == Qt::LeftButton && !name.isEmpty()) toggle_series(name);
  Figure::mousePressEvent(event);
}

void Chart::mouseDoubleClickEvent(QMouseEvent* event) {
  if (canvas_->entry_at(event->position()).isEmpty()) return Figure::mouseDoubleClickEvent(event);
  mousePressEvent(event);
}

void Chart::mouseMoveEvent(QMouseEvent* event) {
  setCursor(canvas_->entry_at(event->position()).isEmpty() ? Qt::ArrowCursor
                                                           : Qt::PointingHandCursor);
  Figure::mouseMoveEvent(event);
}

QAction* Chart::add_log_switch(const char* name, const QString& text, Scale Plot::* scale) {
  QAction* action = add_command(name, text);
  action->setCheckable(true);
  connect(action, &QAction::triggered, this, [this, action, scale](bool log) {
    // The data marks the scale as the user's choice.
    action->setData(log);
    (plot_.*scale).log = log;
    set_zoom({});
    zoom_changed();
  });
  return action;
}

void Chart::set_plot(Plot plot) {
  setAccessibleName(plot.title);
  bool same_axes = true;
  for (const auto& [action, scale] : {std::pair(log_x_, &Plot::x), {log_y_, &Plot::y}}) {
    Scale& fresh = plot.*scale;
    const Scale& old = plot_.*scale;
    if (fresh.title != old.title || !fresh.labels.isEmpty()) action->setData({});
    if (action->data().isValid()) fresh.log = action->data().toBool();
    same_axes = same_axes && fresh.title == old.title && fresh.log == old.log;
    action->setChecked(fresh.log);
    action->setEnabled(fresh.labels.isEmpty());
  }
  plot_ = std::move(plot);
  if (!same_axes) set_zoom({});
  zoom_changed();
}

void Chart::zoom_changed() {
  switched_ = hidden_.isEmpty() ? Plot{} : switched();
  canvas_->show_plot(hidden_.isEmpty() ? plot_ : switched_, zoom());
}

qsizetype Chart::drawn_points() const { return canvas_->projection().points; }

Frame Chart::frame() const { return canvas_->frame(); }

void Chart::paint_on(QPainter& painter, QSize size) const {
  Plot plot = switched();
  std::erase_if(plot.traces, [](const Trace& trace) { return trace.hidden; });
  const std::unique_ptr<Canvas> copy(Canvas::make(plot));
  copy->show_plot(plot, zoom());
  copy->paint_on(painter, size);
}

std::string Chart::csv() const {
  const auto text = [](const QString& cell) { return csv_text(cell.toStdString()); };
  const auto cell = [&](const Scale& scale, const std::vector<double>& values, std::size_t i) {
    return i < values.size() ? csv_cell(scale, values[i]) : std::string();
  };
  const QString x = plot_.x.title.isEmpty() ? "x" : plot_.x.title;
  const QString y = plot_.y.title.isEmpty() ? "y" : plot_.y.title;
  std::string table = "series,drawn as," + text(x) + "," + text(y) + "," + text(x + ": from") +
                      "," + text(y + ": from") + "\n";
  constexpr std::array kinds{"line", "dashed", "dots",     "band",
                             "area", "bars",   "interval", "segments"};
  for (const Trace& trace : plot_.traces) {
    const std::string start =
        text(series_name(plot_, trace)) + "," + kinds.at(static_cast<std::size_t>(trace.kind));
    for (std::size_t i = 0; i < std::min(trace.x.size(), trace.y.size()); ++i) {
      if (std::isnan(trace.x[i]) || std::isnan(trace.y[i])) continue;
      table += start + "," + cell(plot_.x, trace.x, i) + "," + cell(plot_.y, trace.y, i) + "," +
               cell(plot_.x, trace.left, i) + "," + cell(plot_.y, trace.low, i) + "\n";
    }
  }
  return table;
}

QString Chart::describe(QPointF pixel) const {
  const Frame now = frame();
  const auto& shapes = canvas_->projection().shapes;
  QPointF position = now.to_position(pixel);
  QString name;
  // Within this many pixels of a point, its own values are given.
  double nearest = 24;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const Trace& trace = plot_.traces[i];
    if (trace.kind == Trace::Kind::band || trace.kind == Trace::Kind::whiskers) continue;
    for (const QPointF point : shapes[i].points) {
      const double distance = QLineF(now.to_pixels(point), pixel).length();
      if (distance >= nearest) continue;
      nearest = distance;
      position = point;
      name = series_name(plot_, trace);
    }
  }
  if (drawn_points() == 0) return {};
  return (name + "\n" + reading(plot_.x, position.x()) + "\n" + reading(plot_.y, position.y()))
      .trimmed();
}

void Chart::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) zoom_changed();
  Figure::changeEvent(event);
}

}  // namespace throng::ui
