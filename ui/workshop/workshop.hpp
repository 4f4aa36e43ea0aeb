// The Model menu, and the side panel in which a model is edited, checked, replayed and timed.
#pragma once

#include <QDockWidget>

#include "core/engine/engine.hpp"

class QMainWindow;
class QMenu;
class QTabWidget;

namespace throng::ui {

class JobPanel;
class SourcePanel;
class Workspace;

class Workshop : public QDockWidget {
  Q_OBJECT

 public:
  /// Docks itself in the window, hidden. It must be destroyed before the workspace.
  Workshop(Engine& engine, Workspace& workspace, QMainWindow& window);

  /// Shows the Replay panel at work on one instance.
  void replay(const Experiment& experiment, std::uint64_t point, std::uint64_t replica);

 private:
  void add_job(QMenu& menu, JobPanel* panel, const QString& tab, const QString& action,
               const QKeySequence& keys);
  void reveal(QWidget* panel);
  void new_model();
  void follow_model();
  void follow_errors();

  Workspace& workspace_;
  QMainWindow& window_;
  QTabWidget* tabs_;
  SourcePanel* source_;
  JobPanel* replay_;
  std::vector<JobPanel*> jobs_;
  std::string model_;
  /// That of the document or its run, as last shown.
  QString error_;
  /// Whether the next replay is of an instance picked from the result, whatever the form says.
  bool picked_ = false;
  bool reveal_next_model_ = false;
};

}  // namespace throng::ui
