#include "ui/charts/figure.hpp"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QFrame>
#include <QMenu>
#include <QMouseEvent>
#include <QRubberBand>
#include <QToolButton>
#include <QToolTip>
#include <cmath>

#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/charts/figure_export.hpp"

namespace throng::ui {
namespace {

/// A double cannot tell the ticks of a narrower range apart.
bool is_drawable(Projection::Range range) {
  const double width = range.to - range.from;
  return width > 1e-11 * std::abs(range.to) && width > 1e-300 && width < 1e300;
}

Region region_of(const Frame& frame, const QRectF& pixels) {
  const QPointF from = frame.to_position(pixels.bottomLeft());
  const QPointF to = frame.to_position(pixels.topRight());
  return {{from.x(), to.x()}, {from.y(), to.y()}};
}

}  // namespace

QPointF Frame::to_pixels(QPointF position) const {
  return {area.left() + area.width() * shown.x.share(position.x()),
          area.bottom() - area.height() * shown.y.share(position.y())};
}

QPointF Frame::to_position(QPointF pixel) const {
  return {std::lerp(shown.x.from, shown.x.to, (pixel.x() - area.left()) / area.width()),
          std::lerp(shown.y.from, shown.y.to, (area.bottom() - pixel.y()) / area.height())};
}

Figure::Figure()
    : box_(new QRubberBand(QRubberBand::Rectangle, this)),
      more_(new QToolButton(this)),
      focus_mark_(new QFrame(this)) {
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setContextMenuPolicy(Qt::ActionsContextMenu);
  box_->hide();
  focus_mark_->setAutoFillBackground(true);
  focus_mark_->setBackgroundRole(QPalette::Highlight);
  focus_mark_->hide();
  more_->setText("Export ▾");
  more_->setObjectName("chart menu");
  more_->setFont(scaled_font(0.8));
  more_->setFocusPolicy(Qt::NoFocus);
  more_->setAutoRaise(true);
  more_->setAccessibleName("Chart menu");
  more_->setToolTip(
      "Export, axes and series.\nScroll to zoom, drag to pan, double-click to see it all.\n"
      "Click a name in the legend to hide it.");
  more_->adjustSize();
  connect(more_, &QToolButton::clicked, this, [this] {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addActions(actions());
    menu->popup(mapToGlobal(more_->geometry().bottomLeft()));
  });
  connect(add_command("export figure", "&Export Figure or Numbers…"), &QAction::triggered, this,
          [this] { ask_to_export(*this); });
  connect(add_command("copy figure", "&Copy Picture"), &QAction::triggered, this,
          [this] { QApplication::clipboard()->setImage(figure_image(*this, {})); });
  connect(add_command("reset zoom", "&Reset Zoom\tHome"), &QAction::triggered, this,
          [this] { set_zoom({}); });
}

QAction* Figure::add_command(const char* name, const QString& text) {
  QAction* action = addAction(text);
  action->setObjectName(name);
  return action;
}

void Figure::set_zoom(const std::optional<Region>& zoom) {
  if (zoom ? !is_drawable(zoom->x) || !is_drawable(zoom->y) : !zoom_) return;
  zoom_ = zoom;
  zoom_changed();
}

void Figure::show_pixels(const Frame& frame, const QRectF& pixels) {
  set_zoom(region_of(frame, pixels));
}

void Figure::magnify(QPointF pixel, double factor) {
  const Frame now = frame();
  show_pixels(now, {pixel + (now.area.topLeft() - pixel) / factor, now.area.size() / factor});
}

void Figure::wheelEvent(QWheelEvent* event) {
  magnify(event->position(), std::pow(1.25, event->angleDelta().y() / 120.0));
}

void Figure::mousePressEvent(QMouseEvent* event) {
  grabbed_ = event->position();
  grabbed_frame_ = frame();
  const bool inside = event->button() == Qt::LeftButton && grabbed_frame_.area.contains(grabbed_);
  drag_ = inside ? Drag::undecided : Drag::none;
}

void Figure::mouseMoveEvent(QMouseEvent* event) {
  const QPointF moved = event->position() - grabbed_;
  if (drag_ == Drag::undecided && moved.manhattanLength() > 4) {
    drag_ = event->modifiers().testFlag(Qt::ShiftModifier) != selectable_ ? Drag::box : Drag::pan;
  }
  if (drag_ == Drag::pan) {
    show_pixels(grabbed_frame_, grabbed_frame_.area.translated(-moved));
  } else if (drag_ == Drag::box) {
    box_->setGeometry(QRectF(grabbed_, event->position()).normalized().toRect());
    box_->show();
    box_->raise();
  } else if (drag_ == Drag::none) {
    const bool inside = frame().area.contains(event->position());
    QToolTip::showText(event->globalPosition().toPoint(),
                       inside ? tooltip(describe(event->position())) : QString(), this);
  }
}

void Figure::mouseReleaseEvent(QMouseEvent* event) {
  const Drag ended = std::exchange(drag_, Drag::none);
  const QRectF pixels = QRectF(grabbed_, event->position()).normalized();
  box_->hide();
  if (ended == Drag::undecided) {
    Q_EMIT clicked(grabbed_frame_.to_position(grabbed_));
  } else if (ended == Drag::box && selectable_) {
    Q_EMIT selected(region_of(grabbed_frame_, pixels));
  } else if (ended == Drag::box) {
    show_pixels(grabbed_frame_, pixels);
  }
}

void Figure::mouseDoubleClickEvent(QMouseEvent* /*event*/) { set_zoom({}); }

void Figure::keyPressEvent(QKeyEvent* event) {
  const Frame now = frame();
  const auto pan = [&](double right, double down) {
    show_pixels(now, now.area.translated(right * now.area.width(), down * now.area.height()));
  };
  switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal:
      return magnify(now.area.center(), 1.25);
    case Qt::Key_Minus:
      return magnify(now.area.center(), 0.8);
    case Qt::Key_Home:
      return set_zoom({});
    case Qt::Key_Space:
      Q_EMIT clicked(now.to_position(now.area.center()));
      return;
    case Qt::Key_Return:
    case Qt::Key_Enter:
      Q_EMIT selected(now.shown);
      return;
    case Qt::Key_Left:
      return pan(-0.1, 0);
    case Qt::Key_Right:
      return pan(0.1, 0);
    case Qt::Key_Up:
      return pan(0, -0.1);
    case Qt::Key_Down:
      return pan(0, 0.1);
    default:
      event->ignore();
  }
}

void Figure::resizeEvent(QResizeEvent* /*event*/) {
  more_->move(2, height() - more_->height() - 2);
  more_->raise();
  focus_mark_->setGeometry(0, 0, 3, height());
}

void Figure::focusInEvent(QFocusEvent* event) {
  focus_mark_->setVisible(event->reason() == Qt::TabFocusReason ||
                          event->reason() == Qt::BacktabFocusReason);
  focus_mark_->raise();
}

void Figure::focusOutEvent(QFocusEvent* /*event*/) { focus_mark_->hide(); }

Figure* foremost_figure(const QWidget& window) {
  Figure* found = nullptr;
  const auto merit = [](const Figure* figure) {
    return std::pair(figure->hasFocus(), figure->width() * figure->height());
  };
  for (Figure* figure : window.findChildren<Figure*>()) {
    if (figure->isVisible() && (found == nullptr || merit(figure) > merit(found))) found = figure;
  }
  return found;
}

}  // namespace throng::ui
