#include "ui/workshop/workshop.hpp"

#include <QLineEdit>
#include <QMainWindow>
#include <QMenuBar>
#include <QTabWidget>

#include "core/equations/translation.hpp"
#include "ui/base/wording.hpp"
#include "ui/workshop/new_model_dialog.hpp"
#include "ui/workshop/panels.hpp"
#include "ui/workshop/source_panel.hpp"
#include "ui/workspace.hpp"

namespace throng::ui {
namespace fs = std::filesystem;
namespace {

/// Empty for a shipped model, and for one that only a result names, until the user runs that.
fs::path own_folder(const Document& document) {
  fs::path model = document.experiment().model;
  if (!model.is_absolute() || (document.manifest() && document.manifest()->folder.empty()))
    return {};
  if (is_equations_file(model)) return model;
  return (model.extension() == ".toml" ? model : model / "model.toml").parent_path();
}

}  // namespace

Workshop::Workshop(Engine& engine, Workspace& workspace, QMainWindow& window)
    : QDockWidget("Model", &window),
      workspace_(workspace),
      window_(window),
      tabs_(new QTabWidget),
      source_(new SourcePanel),
      replay_(make_replay_panel(engine, [this] {
        const RunController& runs = workspace_.runs();
        return std::exchange(picked_, false) || !runs.outdated() ? runs.result() : nullptr;
      })) {
  setObjectName("workshop");
  tabs_->setDocumentMode(true);
  tabs_->addTab(source_, "Source");
  setWidget(tabs_);
  window.addDockWidget(Qt::RightDockWidgetArea, this);
  hide();

  auto* menu = new QMenu("&Model", &window);
  window.menuBar()->insertMenu(window.menuBar()->actions().back(), menu);
  menu->addAction("&New Model…", QKeySequence::New, this, &Workshop::new_model)
      ->setObjectName("new model");
  menu->addAction("&Edit Source", Qt::CTRL | Qt::Key_M, this, [this] { reveal(source_); })
      ->setObjectName("edit source");
  menu->addSeparator();
  add_job(*menu, make_check_panel(engine), "Check", "&Check", Qt::CTRL | Qt::Key_K);
  add_job(*menu, replay_, "Replay", "&Replay an Instance", {});
  add_job(*menu, make_scaling_panel(engine), "Is the GPU worth it?", "Is the &GPU Worth It?", {});

  workspace.set_source_edits({.modified = [this] { return source_->modified(); },
                              .save = [this](const Workspace::Then& then) { source_->save(then); },
                              .discard = [this] { source_->set_folder(source_->folder()); }});
  connect(source_, &SourcePanel::saved, this, [this] {
    error_.clear();
    source_->show_error({});
    workspace_.run_for_change();
  });
  connect(&workspace.document(), &Document::changed, this, &Workshop::follow_model);
  connect(&workspace.runs(), &RunController::changed, this, &Workshop::follow_errors);
}

void Workshop::add_job(QMenu& menu, JobPanel* panel, const QString& tab, const QString& action,
                       const QKeySequence& keys) {
  jobs_.push_back(panel);
  tabs_->addTab(panel, tab);
  const auto start = [this, panel] {
    reveal(panel);
    source_->save([this, panel] {
      workspace_.document().trust();
      panel->start(workspace_.document().experiment());
    });
  };
  menu.addAction(action, keys, this, start)->setObjectName(tab.toLower());
  connect(panel, &JobPanel::wanted, this, start);
  connect(panel, &JobPanel::error_found, source_, &SourcePanel::show_error);
}

void Workshop::replay(const Experiment& experiment, std::uint64_t point, std::uint64_t replica) {
  reveal(replay_);
  replay_->findChild<QLineEdit*>("instance")->setText(QString::number(replica));
  replay_->findChild<QLineEdit*>("of point")->setText(QString::number(point));
  picked_ = true;
  replay_->start(experiment);
}

void Workshop::reveal(QWidget* panel) {
  tabs_->setCurrentWidget(panel);
  if (isVisible()) return;
  show();
  window_.resizeDocks({this}, {window_.width() * 3 / 8}, Qt::Horizontal);
}

void Workshop::new_model() {
  auto* dialog = new NewModelDialog(&window_);
  connect(dialog, &NewModelDialog::created, this, [this](const fs::path& experiment) {
    reveal_next_model_ = true;
    workspace_.open(experiment);
  });
  dialog->open();
}

void Workshop::follow_model() {
  const Document& document = workspace_.document();
  if (std::exchange(model_, document.experiment().model) != document.experiment().model) {
    for (JobPanel* panel : jobs_) panel->clear();
  }
  if (const fs::path folder = own_folder(document); folder != source_->folder()) {
    source_->set_folder(folder);
    error_.clear();
    if (std::exchange(reveal_next_model_, false)) reveal(source_);
  }
  follow_errors();
}

void Workshop::follow_errors() {
  const RunController& runs = workspace_.runs();
  QString error;
  if (runs.active() || source_->folder().empty()) {
    error.clear();
  } else if (const auto problem = workspace_.document().problem()) {
    // The form shows what is wrong with a setting.
    if (!problem->field.starts_with("parameters") && !problem->field.starts_with("study"))
      error = qt(problem->message);
  } else if (runs.result()) {
    error = qt(runs.result()->error);
  }
  if (std::exchange(error_, error) == error) return;
  if (source_->show_error(error)) reveal(source_);
}

}  // namespace throng::ui
