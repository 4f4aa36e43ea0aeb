// The names of a plot's traces: right of its title if they all fit there, or else in rows below it.
#pragma once

#include <QPainter>
#include <vector>

#include "ui/charts/plot.hpp"

namespace throng::ui {

class Legend {
 public:
  Legend() = default;
  /// The plot must outlive it. `chart` is the whole chart's size, and `line` a row's height.
  Legend(const Plot& plot, QSize chart, int line);

  /// Where the room of the title and the legend ends.
  [[nodiscard]] int bottom() const { return bottom_; }
  /// Empty if no entry is there.
  [[nodiscard]] QString name_at(QPoint pixel) const;
  void draw(QPainter& painter) const;

 private:
  struct Entry {
    const Trace* trace;
    QRect box;
    QString text;
  };

  /// With no name wider than `longest`.
  void lay_out(const Plot& plot, int width, int line, int longest);

  std::vector<Entry> entries_;
  int bottom_ = 0;
};

}  // namespace throng::ui
