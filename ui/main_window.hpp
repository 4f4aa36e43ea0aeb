// The window: the run and its result, with the form and the history docked around them.
#pragma once

#include <QMainWindow>
#include <filesystem>
#include <functional>

#include "ui/run_bar.hpp"
#include "ui/workspace.hpp"

namespace throng::ui {

class ParameterForm;
class ResultPane;
class Workshop;

class MainWindow : public QMainWindow {
 public:
  /// Opens `file` as `Workspace::open` does. The engine must outlive the window.
  MainWindow(Engine& engine, const std::filesystem::path& file);
  ~MainWindow() override;

  [[nodiscard]] Workspace& workspace() { return workspace_; }

 protected:
  void closeEvent(QCloseEvent* event) override;
  void customEvent(QEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  QAction* add_command(QMenu* menu, const char* name, const QString& text, const QKeySequence& keys,
                       const std::function<void()>& act);
  void add_file_menu(RunBar::Actions& actions);
  void add_edit_menu();
  void add_run_menu(RunBar::Actions& actions);
  void add_view_menu();
  QDockWidget* add_dock(const QString& title, QWidget* contents, Qt::DockWidgetArea area);
  [[nodiscard]] QWidget* make_settings_side(Engine& engine);
  void show_result();
  void show_title();

  Workspace workspace_;
  ResultPane* pane_ = nullptr;
  ParameterForm* form_ = nullptr;
  QDockWidget* form_dock_ = nullptr;
  QDockWidget* history_dock_ = nullptr;
  Workshop* workshop_ = nullptr;
  bool may_close_ = false;
};

}  // namespace throng::ui
