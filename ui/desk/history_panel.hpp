// The list of past runs: name them, lay them over the result, restore or delete them.
#pragma once

#include <QWidget>

#include "ui/workspace.hpp"

class QLabel;
class QPushButton;
class QSpinBox;
class QTreeView;

namespace throng::ui {

class HistoryPanel : public QWidget {
 public:
  explicit HistoryPanel(Workspace& workspace);

 private:
  [[nodiscard]] std::vector<PastRun> selected() const;
  void ask_to_delete();
  void refresh();

  Workspace& workspace_;
  QTreeView* list_;
  QPushButton* restore_;
  QPushButton* delete_;
  QLabel* summary_;
  QSpinBox* allowance_;
};

}  // namespace throng::ui
