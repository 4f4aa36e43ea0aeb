// Run, Pause, Cancel and Export, with the run's progress between them.
#pragma once

#include <QWidget>
#include <vector>

class QAction;
class QLabel;
class QProgressBar;

namespace throng::ui {

class Document;
class RunController;

class RunBar : public QWidget {
 public:
  struct Actions {
    QAction* run = nullptr;
    QAction* extend = nullptr;
    QAction* export_table = nullptr;
    QAction* history = nullptr;
    QAction* pause = nullptr;
    QAction* cancel = nullptr;
    QAction* export_result = nullptr;
  };

  RunBar(const Document& document, const RunController& runs, const Actions& actions);

  /// Shows a piece of news, such as a file written, until the next edit or run.
  void announce(const QString& news);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void refresh();
  [[nodiscard]] QString status() const;
  [[nodiscard]] QString waiting() const;

  const Document& document_;
  const RunController& runs_;
  Actions actions_;
  QLabel* status_;
  QLabel* note_;
  QProgressBar* progress_;
  /// Buttons that give way to the status in a narrow bar. The menus have them too.
  std::vector<QWidget*> spare_;
  QString news_;
  std::uint64_t news_revision_ = 0;
};

}  // namespace throng::ui
