#include "ui/charts/projection.hpp"

#include <QLocale>
#include <algorithm>
#include <cmath>

#include "core/result/result_csv.hpp"
#include "ui/base/wording.hpp"

namespace throng::ui {
namespace {

using Kind = Trace::Kind;

/// More points than this cost time and add nothing at a chart's width.
constexpr qsizetype point_limit = 800;
constexpr qsizetype mark_limit = 5000;

enum class Keep : std::uint8_t { lowest, highest, both };

/// Keeps the extremes of each stretch, so that no spike is lost. An edge of a band needs only its
/// outer one: a jagged outline is slow to fill, and looks striped.
void thin(QList<QPointF>& points, Keep keep) {
  // A curve that turns back on itself needs its points in between too.
  const qsizetype limit =
      std::ranges::is_sorted(points, {}, &QPointF::x) ? point_limit : 5 * point_limit;
  if (points.size() <= limit) return;
  const qsizetype stretch = 2 * points.size() / limit + 1;
  QList<QPointF> kept{points.front()};
  for (qsizetype start = 0; start < points.size(); start += stretch) {
    const auto [lowest, highest] = std::minmax_element(
        points.cbegin() + start, points.cbegin() + std::min(start + stretch, points.size()),
        [](QPointF a, QPointF b) { return a.y() < b.y(); });
    if (keep == Keep::both) {
      kept << *std::min(lowest, highest) << *std::max(lowest, highest);
    } else {
      kept << *(keep == Keep::lowest ? lowest : highest);
    }
  }
  points = kept << points.back();
}

void thin_evenly(QList<QPointF>& points) {
  const qsizetype stride = points.size() / mark_limit + 1;
  qsizetype kept = 0;
  for (qsizetype i = 0; i < points.size(); i += stride) points[kept++] = points[i];
  points.resize(kept);
}

/// Leaves out the start and the end of a curve that lie beside the range.
void crop(QList<QPointF>& points, Projection::Range range) {
  if (!std::ranges::is_sorted(points, {}, &QPointF::x)) return;
  const qsizetype first =
      std::ranges::lower_bound(points, range.from, {}, &QPointF::x) - points.begin();
  const qsizetype end =
      std::ranges::upper_bound(points, range.to, {}, &QPointF::x) - points.begin();
  points = points.mid(first - 1, end - first + 2);
}

std::optional<QString> label_at(const Scale& scale, double value) {
  if (!(value > -0.5 && value < static_cast<double>(scale.labels.size()) - 0.5)) return {};
  return scale.labels[std::lround(value)];
}

}  // namespace

void Extremes::add(double position) {
  if (!std::isfinite(position)) return;
  low_ = std::min(low_, position);
  high_ = std::max(high_, position);
}

Projection::Range Extremes::range(const Scale& scale, double margin) {
  for (const double value : scale.includes) add(project(scale, value));
  if (low_ > high_) return {};
  const double size = std::max(std::abs(low_), std::abs(high_));
  double pad = margin * (high_ - low_);
  if (high_ - low_ <= 1e-12 * size) pad = size == 0 || scale.log ? 0.5 : 0.01 * size;
  return {low_ == 0 && !scale.log ? 0 : low_ - pad, high_ + pad};
}

double project(const Scale& scale, double value) { return scale.log ? std::log10(value) : value; }

double value_at(const Scale& scale, double position) {
  return scale.log ? std::pow(10.0, position) : position;
}

Projection project(const Plot& plot, const std::optional<Region>& zoom) {
  Projection projection;
  Extremes across;
  Extremes up;
  for (const Trace& trace : plot.traces) {
    const std::size_t count = std::min(trace.x.size(), trace.y.size());
    Projection::Shape shape;
    shape.points.reserve(static_cast<qsizetype>(count));
    if (trace.kind >= Kind::band) shape.floor.reserve(static_cast<qsizetype>(count));
    for (std::size_t i = 0; i < count; ++i) {
      const QPointF point(project(plot.x, trace.x[i]), project(plot.y, trace.y[i]));
      if (!std::isfinite(point.x()) || !std::isfinite(point.y())) continue;
      const QPointF floor(i < trace.left.size() ? project(plot.x, trace.left[i]) : point.x(),
                          i < trace.low.size() ? project(plot.y, trace.low[i]) : point.y());
      if (trace.kind == Kind::segments && !std::isfinite(floor.x() + floor.y())) continue;
      shape.points << point;
      across.add(point.x());
      up.add(point.y());
      if (trace.kind < Kind::band) continue;
      shape.floor << floor;
      // On a logarithmic axis a band that nearly reaches zero would take all the room.
      if (!plot.x.log || trace.kind == Kind::segments) across.add(floor.x());
      if (!plot.y.log || trace.kind == Kind::segments) up.add(floor.y());
    }
    projection.shapes.push_back(std::move(shape));
  }
  projection.x = zoom ? zoom->x : across.range(plot.x, 0.015);
  projection.y = zoom ? zoom->y : up.range(plot.y, 0.05);
  for (std::size_t i = 0; i < plot.traces.size(); ++i) {
    Projection::Shape& shape = projection.shapes[i];
    const Kind kind = plot.traces[i].kind;
    for (QPointF& point : shape.floor) {
      if (!std::isfinite(point.x())) point.setX(projection.x.from);
      if (!std::isfinite(point.y())) point.setY(projection.y.from);
    }
    for (QList<QPointF>* points : {&shape.points, &shape.floor}) {
      if (zoom && kind < Kind::bars) crop(*points, zoom->x);
      if (kind == Kind::dots || kind >= Kind::bars) {
        thin_evenly(*points);
      } else {
        const Keep outer = points == &shape.points ? Keep::highest : Keep::lowest;
        thin(*points, kind < Kind::dots ? Keep::both : outer);
      }
    }
    projection.points += shape.points.size();
  }
  return projection;
}

std::vector<Tick> ticks_for(const Scale& scale, Projection::Range range, int most) {
  if (scale.labels.isEmpty()) {
    // A double holds no value beyond these.
    if (scale.log && (range.from < -320 || range.to > 308.25)) return {};
    return (scale.log ? log_ticks : linear_ticks)(range.from, range.to, most);
  }
  std::vector<Tick> ticks;
  const auto count = static_cast<double>(scale.labels.size());
  const auto first = static_cast<qsizetype>(std::clamp(std::ceil(range.from), 0.0, count));
  const auto end = static_cast<qsizetype>(std::clamp(std::floor(range.to) + 1, 0.0, count));
  const qsizetype stride = std::max<qsizetype>(end - first - 1, 0) / std::max(most, 1) + 1;
  for (qsizetype i = first; i < end; i += stride) {
    ticks.push_back({static_cast<double>(i), scale.labels[i]});
  }
  return ticks;
}

QString reading(const Scale& scale, double position) {
  const QString value = label_at(scale, position).value_or(rounded(value_at(scale, position), 6));
  return scale.title.isEmpty() ? value : scale.title + ": " + value;
}

std::string csv_cell(const Scale& scale, double value) {
  if (std::isnan(value)) return {};
  if (const auto label = label_at(scale, value)) {
    bool numeric = false;
    value = QLocale().toDouble(*label, &numeric);
    if (!numeric) return csv_text(label->toStdString());
  }
  return QString::number(value, 'g', QLocale::FloatingPointShortest).toStdString();
}

QString series_name(const Plot& plot, const Trace& trace) {
  if (!trace.name.isEmpty()) return trace.name;
  const auto named = std::ranges::find_if(plot.traces, [&](const Trace& other) {
    return other.colour == trace.colour && other.run == trace.run && !other.name.isEmpty();
  });
  if (named != plot.traces.end()) return named->name;
  const bool several =
      std::ranges::any_of(plot.traces, [](const Trace& t) { return t.colour > 0; });
  return several ? QString("Series %1").arg(trace.colour + 1) : QString();
}

}  // namespace throng::ui
