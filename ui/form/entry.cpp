#include "ui/form/entry.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QKeyEvent>
#include <QLabel>
#include <algorithm>

#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"

namespace throng::ui {

Entry::Entry(Document& document, std::string field, Commit commit)
    : document_(document), field_(std::move(field)) {
  setObjectName(qt(field_));
  connect(this, &QLineEdit::textEdited, this,
          [this, commit = std::move(commit)](const QString& text) {
            typed_revision_ = document_.revision() + 1;
            try {
              document_.continue_edit(field_,
                                      [&](Experiment& experiment) { commit(text, experiment); });
            } catch (const Refusal& refusal) {
              typed_revision_ = 0;
              document_.set_unreadable(field_, refusal.cause());
            }
          });
}

void Entry::show_value(const QString& full, const QString& brief) {
  full_ = full;
  brief_ = brief.isEmpty() ? full : brief;
  const auto problem = document_.problem(field_);
  set_flag(this, marked_property, problem && problem->field == field_);
  if (typed_revision_ != document_.revision()) display();
}

QSize Entry::sizeHint() const {
  return {fontMetrics().horizontalAdvance("-0.00000000"), QLineEdit::sizeHint().height()};
}

bool Entry::event(QEvent* event) {
  // Undo and redo are the document's, and not this line's own.
  if (event->type() == QEvent::ShortcutOverride) {
    const auto* key = static_cast<QKeyEvent*>(event);
    if (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)) return false;
  }
  return QLineEdit::event(event);
}

void Entry::focusInEvent(QFocusEvent* event) {
  if (typed_revision_ != document_.revision()) display();
  QLineEdit::focusInEvent(event);
}

void Entry::focusOutEvent(QFocusEvent* event) {
  QLineEdit::focusOutEvent(event);
  typed_revision_ = 0;
  document_.end_step();
  display();
}

void Entry::display() {
  const QString& wanted = hasFocus() ? full_ : brief_;
  if (document_.is_unreadable(field_) || text() == wanted) return;
  setText(wanted);
  setCursorPosition(0);
}

Field::Field(Document& document, std::string field, const QString& help)
    : document_(document),
      field_(std::move(field)),
      body_(new QVBoxLayout),
      message_(problem_label()) {
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(3);
  body_->setSpacing(4);
  layout->addLayout(body_);
  layout->addWidget(message_);
  if (!help.isEmpty()) layout->addWidget(caption_label(help));
  message_->setObjectName(qt(field_ + "#problem"));
}

bool Field::mentions(const QString& words) const {
  const auto has_them = [&](const QString& text) {
    return text.contains(words, Qt::CaseInsensitive);
  };
  return has_them(qt(field_).section('.', 1)) ||
         std::ranges::any_of(findChildren<QLabel*>(), has_them, &QLabel::text);
}

void Field::refresh(bool wanted) {
  show_value();
  const auto problem = document_.problem(field_);
  show_problem(message_, problem);
  // A setting that blocks the run stays in sight.
  const bool hidden = !(wanted && applies()) && !problem;
  if (hidden != isHidden() || hidden) setHidden(hidden);
}

QLabel* problem_label() {
  QLabel* label = caption_label();
  label->setForegroundRole(problem_role);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label->hide();
  return label;
}

void show_problem(QLabel* label, const std::optional<Problem>& problem) {
  label->setText(problem ? qt(problem->message) : QString());
  label->setVisible(problem.has_value());
}

QComboBox* narrow_combo(const std::string& name, int characters) {
  auto* combo = new QComboBox;
  combo->setObjectName(qt(name));
  combo->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  combo->setMinimumContentsLength(characters);
  combo->setIconSize({0, 0});
  combo->setMaxVisibleItems(20);
  return combo;
}

QLabel* side_label(const QString& text) {
  QLabel* label = caption_label(text);
  label->setWordWrap(false);
  label->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  label->setMinimumWidth(0);
  return label;
}

QWidget* row_of(std::initializer_list<QWidget*> widgets, bool to_the_right) {
  auto* row = new QWidget;
  auto* layout = new QHBoxLayout(row);
  layout->setContentsMargins(0, 0, 0, 0);
  if (to_the_right) layout->addStretch(1);
  for (QWidget* widget : widgets) layout->addWidget(widget);
  return row;
}

int settings_label_width() { return QFontMetrics(scaled_font(1)).horizontalAdvance("Time limit "); }

void set_flag(QWidget* widget, const char* property, bool on) {
  if (widget->property(property).toBool() == on) return;
  widget->setProperty(property, on);
  widget->update();
}

}  // namespace throng::ui
