// Particles in the unit cube, turned by dragging or with the arrow keys.
#include <QKeyEvent>
#include <QMatrix4x4>
#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <array>
#include <cmath>

#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/charts/axes.hpp"
#include "ui/charts/figure.hpp"
#include "ui/views/picture_view.hpp"

namespace throng::ui {
namespace {

/// Keeps a redraw within a frame or two.
constexpr std::size_t point_limit = 10'000;
constexpr int shades = 8;
/// From the middle of the cube to a corner.
constexpr float half_diagonal = 0.8661F;

QPixmap ball(double radius, const QColor& tone, double pixel_ratio) {
  const int side = static_cast<int>(std::ceil((2 * radius + 2) * pixel_ratio));
  QPixmap sprite(side, side);
  sprite.setDevicePixelRatio(pixel_ratio);
  sprite.fill(Qt::transparent);
  const QPointF centre(radius + 1, radius + 1);
  QRadialGradient light(centre - QPointF(radius, radius) / 3, 1.4 * radius);
  light.setColorAt(0, blend(tone, Qt::white, 0.6));
  light.setColorAt(1, tone.darker(125));
  QPainter painter(&sprite);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(light);
  painter.drawEllipse(centre, radius, radius);
  return sprite;
}

class Box : public Figure {
 public:
  Box() {
    setObjectName("box");
    setCursor(Qt::OpenHandCursor);
    setMinimumSize(180, 140);
  }

  /// The points are relative to the middle of the cube.
  void set(const QString& title, const QString& caption, std::vector<QVector3D> points) {
    title_ = title;
    setAccessibleName(title);
    caption_ = caption;
    points_ = std::move(points);
    update();
  }

  [[nodiscard]] Frame frame() const override { return frame_for(size()); }
  [[nodiscard]] QString describe(QPointF /*pixel*/) const override { return {}; }

  [[nodiscard]] std::string csv() const override {
    QString table = "x (box lengths),y (box lengths),z (box lengths)\n";
    for (const QVector3D point : points_) {
      for (const int axis : {0, 1, 2})
        table += QString::number(point[axis] + 0.5F, 'g', 7) + (axis < 2 ? ',' : '\n');
    }
    return table.toStdString();
  }

  void paint_on(QPainter& painter, QSize size) const override {
    painter.setRenderHint(QPainter::Antialiasing);
    const Frame now = frame_for(size);
    const QVector3D middle(now.to_pixels({0, 0}));
    const float side = QVector3D(now.to_pixels({1, 0})).x() - middle.x();
    QMatrix4x4 view;
    view.translate(middle);
    view.scale(side, -side, 1);
    view.rotate(static_cast<float>(angles_.y()) - 90, 1, 0, 0);
    view.rotate(static_cast<float>(angles_.x()), 0, 0, 1);
    draw_edges(painter, view, false);
    draw_balls(painter, view, side);
    draw_edges(painter, view, true);
    draw_title(painter, size.width(), title_);
  }

 protected:
  void mousePressEvent(QMouseEvent* event) override { grabbed_ = event->position(); }
  void mouseMoveEvent(QMouseEvent* event) override {
    if (!event->buttons().testFlag(Qt::LeftButton)) return;
    turn(0.5 * (event->position() - grabbed_));
    grabbed_ = event->position();
  }
  void keyPressEvent(QKeyEvent* event) override {
    const auto step = [event](Qt::Key more, Qt::Key less) {
      return 5.0 *
             (static_cast<int>(event->key() == more) - static_cast<int>(event->key() == less));
    };
    const QPointF degrees(step(Qt::Key_Right, Qt::Key_Left), step(Qt::Key_Down, Qt::Key_Up));
    if (degrees.isNull()) return Figure::keyPressEvent(event);
    turn(degrees);
  }

  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    paint_on(painter, size());
    painter.setFont(scaled_font(0.9));
    painter.setPen(colour(muted_role));
    painter.drawText(rect().adjusted(12, 9, -12, -8), Qt::AlignBottom | Qt::AlignRight, caption_);
  }

 private:
  void zoom_changed() override { update(); }

  /// A square that holds the cube however it is turned.
  [[nodiscard]] Frame frame_for(QSize size) const {
    const double side = std::min(size.width(), size.height()) - 30;
    constexpr Projection::Range whole{-half_diagonal, half_diagonal};
    return {{(size.width() - side) / 2, (size.height() - side) / 2, side, side},
            zoom().value_or(Region{whole, whole})};
  }

  void turn(QPointF degrees) {
    angles_ = {angles_.x() + degrees.x(), std::clamp(angles_.y() + degrees.y(), -90.0, 90.0)};
    update();
  }

  static void draw_edges(QPainter& painter, const QMatrix4x4& view, bool near) {
    const auto corner = [&view](int bits) {
      const auto end = [bits](int bit) { return (bits & bit) != 0 ? 0.5F : -0.5F; };
      return view.map(QVector3D(end(1), end(2), end(4)));
    };
    painter.setPen(colour(near ? muted_role : border_role));
    for (int from = 0; from < 8; ++from) {
      for (const int bit : {1, 2, 4}) {
        const QVector3D a = corner(from);
        const QVector3D b = corner(from | bit);
        if ((from & bit) == 0 && (a.z() + b.z() > 0) == near) {
          painter.drawLine(a.toPointF(), b.toPointF());
        }
      }
    }
  }

  void draw_balls(QPainter& painter, const QMatrix4x4& view, double side) const {
    std::vector<QVector3D> seen(points_.size());
    std::ranges::transform(points_, seen.begin(), [&](QVector3D point) { return view.map(point); });
    std::ranges::sort(seen, {}, &QVector3D::z);
    // A fifth of the mean spacing leaves a view into the box.
    const double radius = std::clamp(0.2 * side / std::cbrt(seen.size() + 1), 1.5, 40.0);
    // Sprites are quicker on the screen, and circles stay sharp on paper.
    const bool on_screen = painter.device() == this;
    std::array<QColor, shades> tones;
    std::array<QPixmap, shades> sprites;
    for (int i = 0; i < shades; ++i) {
      tones.at(i) =
          blend(series_colour(0), colour(QPalette::Base), 0.75 * (shades - 1 - i) / shades);
      if (on_screen) sprites.at(i) = ball(radius, tones.at(i), devicePixelRatioF());
    }
    for (const QVector3D point : seen) {
      const float nearness = std::clamp(0.5F + point.z() / (2 * half_diagonal), 0.0F, 0.999F);
      const auto shade = static_cast<std::size_t>(nearness * shades);
      if (on_screen) {
        painter.drawPixmap(point.toPointF() - QPointF(radius + 1, radius + 1), sprites.at(shade));
      } else {
        painter.setPen(QPen(tones.at(shade).darker(140), 0.5));
        painter.setBrush(tones.at(shade));
        painter.drawEllipse(point.toPointF(), radius, radius);
      }
    }
  }

  QString title_;
  QString caption_;
  std::vector<QVector3D> points_;
  /// About the vertical, and tilted towards the eye, in degrees.
  QPointF angles_{-28, 20};
  QPointF grabbed_;
};

class PointsView : public PictureView {
 public:
  explicit PointsView(const PictureSpec& spec) : PictureView(spec) { set_canvas(box_); }

 private:
  [[nodiscard]] std::optional<Plane> plane_of(const ArraySummary& array) const override {
    const std::size_t rank = array.axes.size();
    if (rank < 2 || array.axes.back().size() != 3) return std::nullopt;
    return Plane{rank - 1, rank - 2};
  }

  void draw_array(const Array& array, const Plane& plane) override {
    const Slice cells = slice(plane);
    const std::size_t stride = (cells.rows - 1) / point_limit + 1;
    std::vector<QVector3D> points;
    for (std::size_t row = 0; row < cells.rows; row += stride) {
      const auto along = [&](std::size_t axis) {
        return static_cast<float>(array->mean[cells.cell(row, axis)] - 0.5);
      };
      const QVector3D point(along(0), along(1), along(2));
      if (std::isfinite(point.lengthSquared())) points.push_back(point);
    }
    QString caption = QString("%1 points. Drag to turn.").arg(count_text(points.size()));
    if (stride > 1) caption.prepend(QString("One in %1: ").arg(stride));
    if (points.empty()) caption = "Nothing has been written here.";
    box_->set(title(*array), caption, std::move(points));
  }

  Box* box_ = new Box;
};

}  // namespace

View* make_points_view(const PictureSpec& spec) { return new PointsView(spec); }

}  // namespace throng::ui
