// The form that a manifest describes: its inputs, then its parameters by group, then the study's
// rarer settings.
#pragma once

#include <QScrollArea>
#include <QTimer>
#include <deque>
#include <functional>
#include <vector>

#include "ui/form/entry.hpp"

class QPushButton;

namespace throng::ui {

class ParameterForm : public QWidget {
 public:
  explicit ParameterForm(Document& document);

  /// Scrolls to the document's first problem.
  void reveal_problem();
  /// Scrolls to the study's rarer settings.
  void reveal_study();
  /// Gives the focus to the line that narrows the form to the settings with some words.
  void start_search();

 private:
  struct Group {
    QLabel* heading = nullptr;
    std::vector<Field*> fields;
  };

  void rebuild();
  void build_some();
  void add_group(const QString& title);
  void add_field(Field* field);
  void refresh();
  /// The problem, if no field of the window will show it.
  [[nodiscard]] std::optional<Problem> stray_problem() const;
  void remove_stray_setting();

  Document& document_;
  QLineEdit* search_ = new QLineEdit;
  QScrollArea* scroller_ = new QScrollArea;
  QLabel* no_match_ = nullptr;
  QVBoxLayout* column_ = nullptr;
  QLabel* stray_ = nullptr;
  QPushButton* remove_ = nullptr;
  std::vector<Group> groups_;
  /// Which parameters have number fields. The form is built again when that changes.
  std::vector<bool> numeric_;
  /// A long form is built a few fields at a time, so that the window stays responsive.
  std::deque<std::function<void()>> steps_;
  QTimer builder_;
};

}  // namespace throng::ui
