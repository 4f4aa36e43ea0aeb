#include "ui/views/picture_view.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <algorithm>

#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"

namespace throng::ui {

PictureView::PictureView(PictureSpec spec)
    : spec_(std::move(spec)), note_(caption_label()), controls_(new QHBoxLayout) {
  setObjectName("picture " + qt(spec_.output));
  note_->setAlignment(Qt::AlignCenter);
  controls_->setContentsMargins(12, 0, 12, 6);
  controls_->setSpacing(18);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(0);
  layout->addWidget(note_, 1);
  layout->addLayout(controls_);
}

void PictureView::set_canvas(QWidget* canvas) {
  canvas_ = canvas;
  static_cast<QVBoxLayout*>(layout())->insertWidget(0, canvas, 1);
}

void PictureView::add_control(QWidget* control) { controls_->addWidget(control); }

QString PictureView::title(const ArraySummary& array) const {
  QString text = spec_.title.empty() ? titled(array.label, array.name) : qt(spec_.title);
  // An exported figure has no selectors to say which slice it is.
  QStringList slice;
  for (std::size_t i = 0; i < selectors_.size(); ++i) {
    if (selectors_[i] == nullptr) continue;
    const Axis& axis = axes_[i];
    const QString entry = entry_text(axis, selectors_[i]->entry());
    slice << titled(axis.label, axis.name) + ": " + entry;
  }
  return slice.empty() ? text : text + " (" + slice.join(", ") + ")";
}

std::optional<std::size_t> PictureView::find_axis(const ArraySummary& array,
                                                  const std::string& name) {
  const auto found = std::ranges::find(array.axes, name, &Axis::name);
  if (found == array.axes.end()) return std::nullopt;
  return found - array.axes.begin();
}

void PictureView::draw(const Shown& shown) {
  const auto& arrays = shown.result->arrays;
  const auto found = std::ranges::find(arrays, spec_.output, &ArraySummary::name);
  std::optional<Plane> plane;
  if (found != arrays.end()) {
    std::size_t cells = 1;
    for (const Axis& axis : (*found)->axes) cells *= axis.size();
    if (cells > 0 && cells == (*found)->mean.size()) plane = plane_of(**found);
  }
  canvas_->setVisible(plane.has_value());
  note_->setVisible(!plane);
  if (!plane) {
    note_->setText(is_over(shown.result->status) ? "This result has nothing for this picture."
                                                 : "Waiting for the first instances.");
    return;
  }
  if (axes_ != (*found)->axes) {
    // A selector stays where it is while a slider changes the values along its axis.
    const std::size_t cell = placed_ ? slice(*plane).first : 0;
    const bool same_shape =
        placed_ && std::ranges::equal(axes_, (*found)->axes, {}, &Axis::size, &Axis::size);
    axes_ = (*found)->axes;
    build_selectors(*plane);
    if (same_shape) {
      place(cell);
      provisional_ = false;
    }
  }
  // The array lives as long as its snapshot, which knows on which thread to free it.
  draw_array(Array(shown.result, found->get()), *plane);
}

void PictureView::build_selectors(const Plane& plane) {
  qDeleteAll(selectors_);
  selectors_.assign(axes_.size(), nullptr);
  placed_ = false;
  int position = 0;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    if (i == plane.across || i == plane.down || axes_[i].size() <= 1) continue;
    selectors_[i] = new AxisSelector(axes_[i], [this] {
      placed_ = true;
      provisional_ = false;
      redraw();
    });
    const bool stretches = selectors_[i]->stretches();
    controls_->insertWidget(position++, selectors_[i], stretches ? 1 : 0,
                            stretches ? Qt::Alignment() : Qt::AlignLeft);
  }
}

Slice PictureView::slice(const Plane& plane) const {
  Slice slice;
  std::size_t stride = 1;
  for (std::size_t i = axes_.size(); i-- > 0; stride *= axes_[i].size()) {
    if (i == plane.across) {
      slice.columns = axes_[i].size();
      slice.column_stride = stride;
    } else if (i == plane.down) {
      slice.rows = axes_[i].size();
      slice.row_stride = stride;
    } else if (selectors_[i] != nullptr) {
      slice.first += stride * selectors_[i]->entry();
    }
  }
  return slice;
}

void PictureView::place(std::size_t cell) {
  provisional_ = unplaced() && !is_over(on_show().result->status);
  placed_ = true;
  for (std::size_t i = axes_.size(); i-- > 0; cell /= axes_[i].size()) {
    if (selectors_[i] != nullptr) selectors_[i]->place(static_cast<int>(cell % axes_[i].size()));
  }
}

View* make_picture_view(const PictureSpec& spec) {
  if (spec.kind == PictureSpec::Kind::points) return make_points_view(spec);
  return spec.kind == PictureSpec::Kind::map ? make_map_view(spec) : make_curves_view(spec);
}

}  // namespace throng::ui
