#include "ui/run_bar.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <cmath>

#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/state/document.hpp"
#include "ui/state/run_controller.hpp"

namespace throng::ui {
namespace {

constexpr int progress_steps = 1000;
/// The width, in heights of a line, that holds all six buttons and a readable status.
constexpr int roomy_lines = 52;

QPushButton* button_for(QAction* action) {
  auto* button = new QPushButton;
  button->setObjectName(action->objectName());
  button->setToolTip(
      (action->statusTip() + " " + action->shortcut().toString(QKeySequence::NativeText))
          .trimmed());
  const auto follow = [button, action] {
    button->setText(action->iconText());
    button->setEnabled(action->isEnabled());
  };
  follow();
  QObject::connect(action, &QAction::changed, button, follow);
  QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
  return button;
}

void set_elided(QLabel* label, const QString& text) {
  label->setText(label->fontMetrics().elidedText(text, Qt::ElideRight, label->width()));
  label->setToolTip(label->text() == text ? QString() : tooltip(text));
}

}  // namespace

RunBar::RunBar(const Document& document, const RunController& runs, const Actions& actions)
    : document_(document),
      runs_(runs),
      actions_(actions),
      status_(plain_label()),
      note_(plain_label()),
      progress_(new QProgressBar) {
  status_->setObjectName("status");
  note_->setObjectName("note");
  note_->setFont(scaled_font(0.9));
  progress_->setMaximum(progress_steps);
  progress_->setTextVisible(false);
  progress_->setFixedHeight(4);
  auto* middle = new QVBoxLayout;
  middle->setContentsMargins(10, 0, 10, 0);
  middle->setSpacing(2);
  for (QWidget* part : std::initializer_list<QWidget*>{status_, progress_, note_}) {
    part->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    middle->addWidget(part);
  }
  QPushButton* run = button_for(actions.run);
  run->setProperty(primary_property, true);
  run->setFont(scaled_font(1, true));
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(14, 7, 14, 7);
  layout->addWidget(run);
  layout->addWidget(button_for(actions.pause));
  layout->addWidget(button_for(actions.cancel));
  layout->addLayout(middle, 1);
  for (QAction* action : {actions.extend, actions.history, actions.export_result}) {
    layout->addWidget(spare_.emplace_back(button_for(action)));
  }
  connect(&document, &Document::changed, this, &RunBar::refresh);
  connect(&runs, &RunController::changed, this, &RunBar::refresh);
  refresh();
}

void RunBar::announce(const QString& news) {
  news_ = news;
  news_revision_ = document_.revision();
  refresh();
}

void RunBar::resizeEvent(QResizeEvent* /*event*/) {
  const bool roomy = width() > roomy_lines * fontMetrics().height();
  for (QWidget* button : spare_) button->setVisible(roomy);
  layout()->activate();
  refresh();
}

QString RunBar::status() const {
  if (runs_.starting()) return "Starting…";
  const Result* result = runs_.result().get();
  if (runs_.suspending()) return "Writing a checkpoint…";
  const RunState elsewhere = runs_.watched().state;
  if (result == nullptr && elsewhere == RunState::under_way) return "Starting elsewhere…";
  if (result == nullptr) return document_.problem() ? "Not ready" : "Ready";
  if (runs_.tuned() && is_over(result->status) && result->status != Status::failed &&
      !runs_.can_export()) {
    return "Following the slider, with a small run";
  }
  if (runs_.tuned() && !is_over(result->status) && !runs_.tuning()) return "Stopped refining";
  const QString share = QString::number(std::floor(100 * result->progress)) + "%";
  const QString wall = duration_text(result->seconds.wall);
  if (!is_over(result->status) && !runs_.watched().target.empty()) {
    return (elsewhere == RunState::under_way ? "Running elsewhere: " : "Interrupted at ") + share;
  }
  switch (result->status) {
    case Status::compiling:
      return "Compiling the model…";
    case Status::running:
      if (runs_.tuned()) return "Refining: " + share;
      if (!std::isfinite(result->seconds_left)) return "Running: " + share;
      return QString("Running: %1, %2 left")
          .arg(share, duration_text(std::max(1.0, std::ceil(result->seconds_left))));
    case Status::paused:
      return "Paused at " + share;
    case Status::done:
      if (result->unfinished) return "Stopped at its time limit, after " + wall;
      return "Done in " + wall + (result->warnings.empty() ? "" : ", with warnings");
    case Status::cancelled:
      return "Cancelled at " + share;
    case Status::failed:
      return result->launches.empty() ? "Failed" : "Failed after " + wall;
  }
  return {};
}

QString RunBar::waiting() const {
  QStringList parts;
  if (runs_.queued() > 0)
    parts << (runs_.queued() == 1 ? "1 more run" : count_text(runs_.queued()) + " more runs");
  if (runs_.tuning_waits()) parts << "the slider's new value";
  return parts.empty() ? QString() : "Queued: " + parts.join(", then ");
}

void RunBar::refresh() {
  const Result* result = runs_.result().get();
  // A disabled button would pass its focus to the form, where a key press is an edit.
  const bool had_focus = isAncestorOf(window()->focusWidget());
  const bool was_active = actions_.pause->isEnabled();
  actions_.run->setText(runs_.active() ? "&Queue" : "&Run");
  actions_.extend->setEnabled(runs_.can_extend());
  actions_.export_table->setEnabled(result != nullptr && result->instances > 0);
  actions_.pause->setEnabled(runs_.active());
  actions_.pause->setText(runs_.paused() ? "Res&ume" : "Pa&use");
  actions_.cancel->setEnabled(runs_.active() || runs_.tuning());
  actions_.export_result->setEnabled(runs_.can_export());
  if (had_focus && was_active != runs_.active()) {
    findChild<QPushButton*>((runs_.active() ? actions_.pause : actions_.run)->objectName())
        ->setFocus();
  }
  progress_->setValue(
      result != nullptr && !runs_.starting()
          ? static_cast<int>(progress_steps * std::clamp(result->progress, 0.0, 1.0))
          : 0);
  set_elided(status_, status());

  if (runs_.starting() || news_revision_ != document_.revision()) news_.clear();
  const auto problem = document_.problem();
  QString note = waiting().isEmpty() ? news_ : waiting();
  QPalette::ColorRole tone = note.isEmpty() ? muted_role : QPalette::WindowText;
  if (note.isEmpty() && problem) {
    note = "Cannot run: " + qt(problem->message).simplified();
    tone = problem_role;
  } else if (note.isEmpty() && runs_.outdated() && !runs_.tuning()) {
    note = "The settings have changed since this run began.";
    tone = QPalette::WindowText;
  } else if (note.isEmpty() && runs_.tuned() && runs_.can_export()) {
    note = "From a slider. Press Run to keep it in the history.";
  } else if (note.isEmpty() && result != nullptr) {
    note = qt(result->provenance->device);
    if (const auto precision = result->provenance->experiment.precision) {
      note += ", " + qt(name_of(*precision)) + " precision";
    }
  }
  note_->setForegroundRole(tone);
  set_elided(note_, note);
}

}  // namespace throng::ui
