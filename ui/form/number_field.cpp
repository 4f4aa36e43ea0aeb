#include "ui/form/number_field.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QEvent>
#include <QGridLayout>
#include <QLabel>
#include <QStyle>
#include <QToolButton>
#include <algorithm>

#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/form/spread_controls.hpp"
#include "ui/form/value_slider.hpp"

namespace throng::ui {
namespace {

using Law = Variation::Law;

/// The most cells that fit across the form.
constexpr int grid_columns = 4;

QLabel* column_label(const QString& text) {
  QLabel* label = side_label(text);
  label->setAlignment(Qt::AlignCenter);
  label->setToolTip(tooltip(text));
  label->setMinimumWidth(1);
  return label;
}

}  // namespace

NumberField::NumberField(Document& document, std::size_t index)
    : ParameterField(document, index),
      elements_(manifest(), index, document.plan()),
      spread_(new SpreadControls(document, spec(), elements_)),
      slider_(new ValueSlider(spec(),
                              [this, &document](double value) {
                                document.slide(field(), [&](Experiment& experiment) {
                                  elements_.set_value(experiment, slid_, value);
                                });
                              })),
      slid_label_(side_label({})),
      slider_row_(row_of({slid_label_, slider_}, false)) {
  if (spec().axes.empty()) add_to_head(add_cell(0));
  for (QWidget* chooser : spread_->choosers()) add_to_head(chooser);
  body()->addWidget(spread_);
  body()->addWidget(slider_row_);
  slid_label_->setVisible(!spec().axes.empty());
  if (!spec().axes.empty()) build_grid();
  connect(slider_, &QSlider::sliderPressed, this, [&document] { document.hold(true); });
  // Queued, since a slider that does not track gives its value after this signal.
  connect(
      slider_, &QSlider::sliderReleased, &document, [&document] { document.hold(false); },
      Qt::QueuedConnection);
}

bool NumberField::wants_ticks() const {
  return document().experiment().study.kind == StudyKind::fit && !spec().axes.empty() &&
         spec().scope == ParameterSpec::Scope::instance && elements_.size() > 0;
}

QWidget* NumberField::with_tick(Entry* cell, std::size_t element) {
  auto* tick = ticks_.emplace_back(new QCheckBox);
  tick->setObjectName(cell->objectName() + "#free");
  tick->setAccessibleName(cell->accessibleName() + " is free");
  tick->setFixedWidth(style()->pixelMetric(QStyle::PM_IndicatorWidth) + 1);
  connect(tick, &QCheckBox::clicked, this,
          [this, element](bool free) { spread_->set_free(element, free); });
  QWidget* pair = row_of({tick, cell}, false);
  pair->layout()->setSpacing(0);
  return pair;
}

bool NumberField::eventFilter(QObject* watched, QEvent* event) {
  const auto cell = std::ranges::find(cells_, watched);
  if (event->type() == QEvent::FocusIn && cell != cells_.end()) {
    slid_ = cell - cells_.begin();
    spread_->follow(slid_);
    show_slider();
  }
  return false;
}

Entry* NumberField::add_cell(std::size_t element) {
  const std::string name = elements_.size() > element ? elements_.at(element).name : spec().name;
  auto* cell = new Entry(document(), "parameters." + name,
                         [this, element](const QString& text, Experiment& experiment) {
                           elements_.set_value(experiment, element, read_number(text));
                         });
  cell->setAccessibleName(qt(name));
  cell->setAlignment(Qt::AlignRight);
  cell->setSizePolicy(spec().axes.empty() ? QSizePolicy::Fixed : QSizePolicy::Ignored,
                      QSizePolicy::Fixed);
  cell->installEventFilter(this);
  cells_.push_back(cell);
  return cell;
}

void NumberField::build_grid() {
  if (grid_ != nullptr) {
    grid_->hide();
    grid_->deleteLater();
  }
  cells_.clear();
  ticks_.clear();
  slid_ = 0;
  grid_ = new QWidget;
  auto* grid = new QGridLayout(grid_);
  grid->setContentsMargins(0, 0, 0, 0);
  grid->setSpacing(3);
  const std::vector<Axis>& axes = elements_.axes();
  const Axis& across = axes.back();
  const int width = static_cast<int>(across.size());
  const int rows = width == 0 ? 0 : static_cast<int>(elements_.size()) / width;
  // A wide table continues in blocks below, each with its own column headings.
  const int columns = width == grid_columns + 1 && !wants_ticks() ? width : grid_columns;
  for (int column = 0; column < width; ++column) {
    grid->addWidget(column_label(series_text(across, column)), column / columns * (rows + 1),
                    1 + column % columns);
  }
  for (int element = 0; element < rows * width; ++element) {
    const int column = element % width;
    const int line = column / columns * (rows + 1) + 1 + element / width;
    Entry* cell = add_cell(element);
    grid->addWidget(wants_ticks() ? with_tick(cell, element) : cell, line, 1 + column % columns);
    if (axes.size() == 1 || column % columns != 0) continue;
    QStringList names;
    std::size_t rest = element / width;
    for (std::size_t axis = axes.size() - 1; axis-- > 0; rest /= axes[axis].size()) {
      names.prepend(entry_text(axes[axis], rest % axes[axis].size()));
    }
    grid->addWidget(side_label(names.join(", ")), line, 0);
  }
  for (int column = 1; column <= columns; ++column) grid->setColumnStretch(column, 1);
  grid->setColumnMinimumWidth(0, fontMetrics().horizontalAdvance("000"));
  if (elements_.resizable()) add_resize_buttons(grid);
  body()->insertWidget(body()->indexOf(slider_row_), grid_);
  spread_->list_elements();
}

void NumberField::add_resize_buttons(QGridLayout* grid) {
  const Axis& axis = elements_.axes().front();
  const auto button = [&](const QString& text, const char* part, std::size_t length) {
    auto* made = new QToolButton;
    made->setText(text);
    made->setObjectName(qt(field() + part));
    connect(made, &QToolButton::clicked, this, [this, length] { resize_axis(length); });
    return made;
  };
  const QString what = titled(axis.label, axis.name).toLower().replace('&', "&&");
  QToolButton* remove = button("Remove last", "#shrink", elements_.size() - 1);

  QWidget* buttons = row_of({button("Add " + what, "#grow", elements_.size() + 1), remove});
  if (elements_.size() == 1) {
    remove->hide();
    grid->addWidget(buttons, 1, 3, 1, 2);
  } else {
    grid->addWidget(buttons, grid->rowCount(), 0, 1, -1);
  }
}

void NumberField::resize_axis(std::size_t length) {
  // Every vector along the axis must keep the same length.
  document().edit("parameters", [&](Experiment& experiment) {
    for (std::size_t other = 0; other < manifest().parameters.size(); ++other) {
      if (manifest().parameters[other].axes != spec().axes) continue;
      Elements(manifest(), other, document().plan()).resize(experiment, length);
    }
  });
}

void NumberField::show_value() {
  ParameterField::show_value();
  Elements planned(manifest(), index(), document().plan());
  const bool reshaped = planned.axes() != elements_.axes();
  elements_ = std::move(planned);
  if (reshaped || wants_ticks() == ticks_.empty()) build_grid();
  for (std::size_t i = 0; i < std::min(cells_.size(), elements_.size()); ++i) show_cell(i);
  spread_->refresh();
  show_slider();
}

void NumberField::show_cell(std::size_t element) {
  const Experiment& experiment = document().experiment();
  Entry* cell = cells_[element];
  const auto law = elements_.law(experiment, element);
  const bool swept = elements_.steps(experiment, element).has_value();
  const bool ranged = law && !has_centre(*law);
  // In a fit the number is where a local search starts.
  const bool blank = swept || (ranged && experiment.study.kind != StudyKind::fit);
  const double value = elements_.value(experiment, element);
  QString hint = qt(elements_.at(element).name);
  if (ranged) {
    const Variation ends = elements_.at(element).variation.value_or(*law);
    if (ends.from && ends.to) {
      hint += QString(": from %1 to %2").arg(rounded(*ends.from), rounded(*ends.to));
    }
  } else if (law) {
    hint += law->law == Law::normal ? ": the mean of its draws" : ": their median";
  }
  const int digits = spec().axes.empty() ? 7 : ticks_.empty() ? 4 : 3;
  cell->show_value(blank ? QString() : exact(value), blank ? QString() : rounded(value, digits));
  cell->setPlaceholderText(swept ? "swept" : blank ? "drawn" : "");
  cell->setReadOnly(blank);
  cell->setToolTip(tooltip(hint));
  set_flag(cell, drawn_property, law || swept);
  if (element < ticks_.size()) ticks_[element]->setChecked(elements_.is_free(experiment, element));
}

void NumberField::show_slider() {
  const bool movable = slid_ < std::min(cells_.size(), elements_.size()) &&
                       document().experiment().study.kind != StudyKind::fit;
  // A grid keeps its row, so that nothing shifts as the focus goes from cell to cell.
  slider_row_->setVisible(movable && (!spec().axes.empty() || !cells_[slid_]->isReadOnly()));
  if (!movable) return;
  slider_row_->setEnabled(!cells_[slid_]->isReadOnly());
  const std::vector<Axis>& axes = elements_.axes();
  slid_label_->setText(axes.size() == 1
                           ? series_text(axes[0], slid_)
                           : qt(elements_.at(slid_).name).mid(qt(spec().name).size() + 1));
  slid_label_->setVisible(elements_.size() > 1);
  slider_->show_value(elements_.at(slid_), elements_.value(document().experiment(), slid_));
}

}  // namespace throng::ui
