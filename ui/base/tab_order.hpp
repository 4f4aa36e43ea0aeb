// Qt's Tab key goes through controls in the order of their making, which a form that is built
// and rebuilt in parts does not keep.
#pragma once

#include <QWidget>

namespace throng::ui {

/// Tab goes through its controls as its layouts have them.
class OrderedPanel : public QWidget {
 protected:
  bool focusNextPrevChild(bool next) override;
};

}  // namespace throng::ui
