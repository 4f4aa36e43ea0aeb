#include "ui/base/tab_order.hpp"

#include <QLayout>
#include <QScrollArea>
#include <vector>

namespace throng::ui {
namespace {

void collect(QWidget* widget, std::vector<QWidget*>& stops);

void collect(const QLayout* layout, std::vector<QWidget*>& stops) {
  for (int i = 0; layout != nullptr && i < layout->count(); ++i) {
    collect(layout->itemAt(i)->widget(), stops);
    collect(layout->itemAt(i)->layout(), stops);
  }
}

void collect(QWidget* widget, std::vector<QWidget*>& stops) {
  if (widget == nullptr || widget->isHidden()) return;
  if (const auto* scroller = qobject_cast<QScrollArea*>(widget)) {
    collect(scroller->widget(), stops);
  } else if ((widget->focusPolicy() & Qt::TabFocus) != 0) {
    stops.push_back(widget);
  } else {
    collect(widget->layout(), stops);
  }
}

}  // namespace

bool OrderedPanel::focusNextPrevChild(bool next) {
  std::vector<QWidget*> stops;
  collect(layout(), stops);
  for (std::size_t i = 1; i < stops.size(); ++i) setTabOrder(stops[i - 1], stops[i]);
  return QWidget::focusNextPrevChild(next);
}

}  // namespace throng::ui
