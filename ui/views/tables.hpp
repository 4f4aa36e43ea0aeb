// The figures of a result, as tables.
#pragma once

#include <QStringList>
#include <functional>
#include <vector>

#include "ui/views/view.hpp"

class QTableView;

namespace throng::ui {

/// Cells are worked out only when they are seen, since a model may have thousands of outputs.
struct Table {
  QStringList headings;
  int rows = 0;
  std::function<QString(int row, int column)> cell;
  /// Optional.
  std::function<QString(int row)> help{};
};

[[nodiscard]] Table listed(const QStringList& headings, const QList<QStringList>& rows);

[[nodiscard]] Table output_table(const Shown& shown);
[[nodiscard]] Table quantile_table(const Shown& shown);
[[nodiscard]] Table time_table(const Shown& shown);

/// Keeps its selection and scroll position from one snapshot to the next. Copy takes the selected
/// rows as tab-separated text.
class TableView : public View {
 public:
  TableView(const QString& name, std::function<Table(const Shown&)> make_table);

  using View::redraw;
  /// Its columns then share the width, and long headings wrap.
  void make_narrow() { narrow_ = true; }
  [[nodiscard]] QTableView* table() const { return table_; }

 private:
  class Model;

  void resizeEvent(QResizeEvent* event) override;
  void draw(const Shown& shown) override;
  void copy() const;

  QTableView* table_;
  Model* model_;
  bool narrow_ = false;
  std::function<Table(const Shown&)> make_table_;
};

}  // namespace throng::ui
