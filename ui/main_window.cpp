#include "ui/main_window.hpp"

#include <QActionGroup>
#include <QBoxLayout>
#include <QCloseEvent>
#include <QDockWidget>
#include <QFrame>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QSettings>

#include "ui/base/dialogs.hpp"
#include "ui/base/tab_order.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/charts/figure.hpp"
#include "ui/charts/figure_export.hpp"
#include "ui/desk/history_panel.hpp"
#include "ui/desk/manual.hpp"
#include "ui/desk/resume_bar.hpp"
#include "ui/desk/room_question.hpp"
#include "ui/desk/start_page.hpp"
#include "ui/form/model_picker.hpp"
#include "ui/form/parameter_form.hpp"
#include "ui/form/run_settings.hpp"
#include "ui/views/result_pane.hpp"
#include "ui/workshop/workshop.hpp"

namespace throng::ui {
namespace {

/// Widgets from top to bottom, with hairlines between them. `growing` takes the spare room.
QWidget* stack(std::initializer_list<QWidget*> parts, const QWidget* growing,
               QWidget* panel = new QWidget) {
  auto* layout = new QVBoxLayout(panel);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(0);
  for (QWidget* part : parts) {
    if (layout->count() > 0) layout->addWidget(rule());
    layout->addWidget(part, part == growing ? 1 : 0);
  }
  return panel;
}

QStringList recent_files() { return QSettings().value("recent").toStringList().mid(0, 10); }

void remember_file(const std::filesystem::path& file) {
  // QSettings waits for the disk, which may be busy with gigabytes of a result.
  detach([file] {
    QStringList files = recent_files();
    files.prepend(qt(file.string()));
    files.removeDuplicates();
    QSettings().setValue("recent", files);
  });
}

}  // namespace

MainWindow::MainWindow(Engine& engine, const std::filesystem::path& file)
    : workspace_(engine, this), pane_(new ResultPane(make_start_page(workspace_))) {
  RunController& runs = workspace_.runs();
  RunBar::Actions actions;
  add_file_menu(actions);
  add_edit_menu();
  add_run_menu(actions);
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  form_dock_ = add_dock("Experiment", make_settings_side(engine), Qt::LeftDockWidgetArea);
  history_dock_ = add_dock("History", new HistoryPanel(workspace_), Qt::BottomDockWidgetArea);
  history_dock_->hide();
  add_view_menu();
  actions.history = history_dock_->toggleViewAction();
  auto* bar = new RunBar(workspace_.document(), runs, actions);
  auto* beneath = new QWidget;
  auto* layout = new QVBoxLayout(beneath);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(0);
  layout->addWidget(make_resume_bar(workspace_));
  layout->addWidget(pane_, 1);
  setCentralWidget(stack({bar, beneath}, beneath));
  workshop_ = new Workshop(engine, workspace_, *this);
  add_command(menuBar()->addMenu("&Help"), "help", "&Manual", Qt::Key_F1,
              [this] { show_manual(this); });
  setAcceptDrops(true);

  // Qt leaves the window as it is if what was saved is damaged.
  resize(QSize(1440, 900).boundedTo(screen()->availableSize() - QSize(0, 40)));
  resizeDocks({form_dock_}, {27 * fontMetrics().height()}, Qt::Horizontal);
  restoreGeometry(QSettings().value("geometry").toByteArray());
  restoreState(QSettings().value("docks").toByteArray());
  bar->findChild<QWidget*>("run")->setFocus();

  connect(&workspace_, &Workspace::news, bar, &RunBar::announce);
  connect(&workspace_, &Workspace::used, this, &remember_file);
  connect(&runs, &RunController::changed, this, &MainWindow::show_result);
  connect(&runs.history(), &History::changed, this, &MainWindow::show_result);
  connect(&runs, &RunController::needs_room, this, [this, &runs](const Overdraft& overdraft) {
    ask_for_room(this, runs, overdraft, [this] {
      if (history_dock_->isHidden()) history_dock_->toggleViewAction()->trigger();
    });
  });
  connect(pane_, &ResultPane::adopted, &workspace_, &Workspace::adopt);
  connect(pane_, &ResultPane::save_fitted, &workspace_, &Workspace::save_fitted);
  connect(pane_, &ResultPane::replay_wanted, this,
          [this, &runs](std::uint64_t point, std::uint64_t replica) {
            // Only the form knows where the input files of a result from disk are.
            workshop_->replay(runs.outdated() ? runs.result()->provenance->experiment
                                              : workspace_.document().experiment(),
                              point, replica);
          });
  connect(&workspace_.document(), &Document::changed, this, &MainWindow::show_title);
  show_title();
  workspace_.open(file);
}

// The widgets refer to the workspace, so they go first.
MainWindow::~MainWindow() {
  for (QObject* source :
       std::initializer_list<QObject*>{&workspace_.runs(), &workspace_.runs().history()}) {
    source->disconnect(this);
  }
  delete workshop_;
  delete form_dock_;
  delete history_dock_;
  delete takeCentralWidget();
}

QDockWidget* MainWindow::add_dock(const QString& title, QWidget* contents,
                                  Qt::DockWidgetArea area) {
  auto* dock = new QDockWidget(title, this);
  dock->setObjectName(title);
  dock->setWidget(contents);
  addDockWidget(area, dock);
  return dock;
}

QWidget* MainWindow::make_settings_side(Engine& engine) {
  Document& document = workspace_.document();
  auto* picker = new ModelPicker(document);
  form_ = new ParameterForm(document);
  auto* settings = new RunSettings(document, engine, [this] { form_->reveal_study(); });
  connect(picker, &ModelPicker::chosen, &workspace_, &Workspace::start_from);
  connect(&workspace_, &Workspace::problem_found, form_, &ParameterForm::reveal_problem);
  QWidget* side = stack({picker, form_, settings}, form_, new OrderedPanel);
  side->setMinimumWidth(24 * fontMetrics().height());
  return side;
}

void MainWindow::show_result() {
  RunController& runs = workspace_.runs();
  History& history = runs.history();
  std::vector<Overlay> others;
  for (const PastRun& run : history.runs()) {
    const auto compared = history.compared().find(run.folder);
    if (compared != history.compared().end() && compared->second)
      others.push_back({compared->second, run.name});
  }
  if (runs.ghost() && runs.tuned()) others.push_back({runs.ghost(), "Before the slider", true});
  pane_->present(runs.result(), std::move(others),
                 runs.can_export() ? runs.file().path : std::filesystem::path());
}

QAction* MainWindow::add_command(QMenu* menu, const char* name, const QString& text,
                                 const QKeySequence& keys, const std::function<void()>& act) {
  QAction* action = menu->addAction(text, keys, this, act);
  action->setObjectName(name);
  return action;
}

void MainWindow::add_file_menu(RunBar::Actions& actions) {
  QMenu* menu = menuBar()->addMenu("&File");
  add_command(menu, "open", "&Open…", QKeySequence::Open, [this] { workspace_.choose_and_open(); });
  QMenu* recent = menu->addMenu("Open &Recent");
  recent->setObjectName("recent");
  connect(recent, &QMenu::aboutToShow, this, [this, recent] {
    recent->clear();
    for (const QString& file : recent_files()) {
      recent->addAction(QString(file).replace('&', "&&"), this,
                        [this, file] { workspace_.open(path_of(file)); });
    }
    if (recent->isEmpty()) recent->addAction("Nothing yet")->setEnabled(false);
  });
  add_command(menu, "examples", "E&xamples", Qt::CTRL | Qt::SHIFT | Qt::Key_O,
              [this] { pane_->toggle_start_page(); });
  menu->addSeparator();
  add_command(menu, "save", "&Save Experiment", QKeySequence::Save, [this] { workspace_.save(); });
  add_command(menu, "save as", "Save Experiment &As…", Qt::CTRL | Qt::SHIFT | Qt::Key_S,
              [this] { workspace_.save_as(); });
  actions.export_result = add_command(menu, "export", "&Export HDF5…", Qt::CTRL | Qt::Key_E,
                                      [this] { workspace_.export_result(); });
  actions.export_table =
      add_command(menu, "export table", "Export &Table as CSV…", Qt::CTRL | Qt::SHIFT | Qt::Key_E,
                  [this] { workspace_.export_table(); });
  add_command(menu, "export chart", "Export &Figure…", Qt::CTRL | Qt::SHIFT | Qt::Key_F, [this] {
    if (Figure* figure = foremost_figure(*this)) return ask_to_export(*figure);
    Q_EMIT workspace_.news("No chart is on show to export.");
  });
  menu->addSeparator();
  add_command(menu, "quit", "&Quit", Qt::CTRL | Qt::Key_Q, [this] { close(); });
}

void MainWindow::add_edit_menu() {
  QMenu* menu = menuBar()->addMenu("&Edit");
  Document& document = workspace_.document();
  QAction* undo =
      add_command(menu, "undo", "&Undo", QKeySequence::Undo, [&document] { document.undo(); });
  QAction* redo = add_command(menu, "redo", "&Redo", {}, [&document] { document.redo(); });
  redo->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
  connect(&document, &Document::changed, this, [&document, undo, redo] {
    undo->setEnabled(document.can_undo());
    redo->setEnabled(document.can_redo());
  });
  menu->addSeparator();
  add_command(menu, "find", "&Find a Setting", QKeySequence::Find, [this] {
    form_dock_->show();
    form_->start_search();
  });
  add_command(menu, "copy command", "Copy as &Command Line", Qt::CTRL | Qt::SHIFT | Qt::Key_C,
              [this] { workspace_.copy_command(); });
}

void MainWindow::add_run_menu(RunBar::Actions& actions) {
  QMenu* menu = menuBar()->addMenu("&Run");
  RunController& runs = workspace_.runs();
  actions.run =
      add_command(menu, "run", "&Run", Qt::CTRL | Qt::Key_R, [this] { workspace_.run(); });
  actions.extend = add_command(menu, "extend", "E&xtend", Qt::CTRL | Qt::SHIFT | Qt::Key_R,
                               [this] { workspace_.extend(); });
  actions.extend->setStatusTip(
      "Goes on to the form's size or precision, or else to four times the size.");
  actions.pause = add_command(menu, "pause", "Pa&use", Qt::CTRL | Qt::Key_P,
                              [&runs] { runs.set_paused(!runs.paused()); });
  actions.cancel =
      add_command(menu, "cancel", "&Cancel", Qt::CTRL | Qt::Key_Period, [&runs] { runs.cancel(); });
  QAction* suspend = add_command(menu, "suspend", "Finish La&ter", {}, [&runs] { runs.suspend(); });
  QAction* clear =
      add_command(menu, "clear queue", "C&lear the Queue", {}, [&runs] { runs.clear_queue(); });
  connect(menu, &QMenu::aboutToShow, this, [&runs, suspend, clear] {
    suspend->setEnabled(runs.active());
    clear->setEnabled(runs.queued() > 0);
  });
  menu->addSeparator();
  QAction* live = menu->addAction("&Follow the Sliders");
  live->setObjectName("live");
  live->setCheckable(true);
  live->setChecked(true);
  connect(live, &QAction::toggled, &runs, &RunController::set_live);
}

void MainWindow::add_view_menu() {
  QMenu* menu = menuBar()->addMenu("&View");
  menu->addAction(form_dock_->toggleViewAction());
  QAction* history = history_dock_->toggleViewAction();
  history->setObjectName("history");
  history->setShortcut(Qt::CTRL | Qt::Key_H);
  connect(history, &QAction::triggered, this, [this](bool shown) {
    if (shown) resizeDocks({history_dock_}, {11 * fontMetrics().height()}, Qt::Vertical);
  });
  menu->addAction(history);
  menu->addSeparator();
  auto* themes = new QActionGroup(this);
  const auto add = [&](const QString& text, Theme theme) {
    QAction* action = menu->addAction(text, this, [theme] {
      apply_theme(theme);
      save_theme(theme);
    });
    action->setCheckable(true);
    action->setChecked(theme == saved_theme());
    themes->addAction(action);
  };
  add("As the &System", Theme::system);
  add("&Light", Theme::light);
  add("&Dark", Theme::dark);
}

void MainWindow::show_title() {
  const Document& document = workspace_.document();
  QString name = qt(workspace_.source().filename().string());
  if (name.isEmpty()) name = titled(document.experiment().title, "Untitled");
  // Qt puts an asterisk for "[*]", and reads it doubled as itself.
  setWindowTitle(name.replace("[*]", "[*][*]") + "[*] – Throng");
  setWindowModified(document.modified());
}

void MainWindow::customEvent(QEvent* event) {
  if (const auto* news = dynamic_cast<News*>(event)) Q_EMIT workspace_.news(news->sentence);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  const QList<QUrl> files = event->mimeData()->urls();
  if (files.size() == 1 && files[0].isLocalFile()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  workspace_.open(path_of(event->mimeData()->urls().value(0).toLocalFile()));
}

void MainWindow::closeEvent(QCloseEvent* event) {
  QSettings().setValue("geometry", saveGeometry());
  QSettings().setValue("docks", saveState());
  if (workspace_.exporting()) {
    event->ignore();
    workspace_.after_exports([this] { close(); });
    return;
  }
  if (may_close_ || !workspace_.would_lose_work()) return;
  event->ignore();
  workspace_.confirm_loss([this] {
    may_close_ = true;
    close();
  });
}

}  // namespace throng::ui
