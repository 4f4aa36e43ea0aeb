// The kind of study, and the settings that only some kinds have.
#pragma once

#include <QWidget>
#include <functional>
#include <vector>

#include "ui/form/entry.hpp"

namespace throng::ui {

class StudySettings : public QWidget {
 public:
  /// `show_more` goes to the study's rarer settings.
  StudySettings(Document& document, const std::function<void()>& show_more);

 private:
  using Applies = std::function<bool(const Study&)>;
  struct Row {
    QWidget* widget;
    Applies applies;
    /// Its entry's, which keeps it in sight while that is unreadable.
    std::string field;
  };

  void add_row(const QString& title, std::initializer_list<QWidget*> controls, Applies applies,
               const std::string& field = {});
  [[nodiscard]] QComboBox* add_list(const std::string& field, const QStringList& items,
                                    const std::function<void(int, Experiment&)>& choose);
  [[nodiscard]] QWidget* file_button(const std::string& field,
                                     std::filesystem::path& (*setting)(Study&));
  void add_precision_row();
  void add_sweep_rows();
  void add_fit_rows();
  void list_outputs();
  void refresh();

  Document& document_;
  std::vector<Row> rows_;
  /// Each brings one control into line with the study.
  std::vector<std::function<void(const Study&)>> refreshers_;
  std::vector<std::string> outputs_;
  QComboBox* until_ = nullptr;
  QComboBox* objective_ = nullptr;
};

}  // namespace throng::ui
