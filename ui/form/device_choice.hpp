// Where to run: a list of the devices, and a tick box for each GPU if there are several.
#pragma once

#include <QWidget>
#include <vector>

#include "core/engine/engine.hpp"
#include "ui/state/document.hpp"

class QCheckBox;
class QComboBox;
class QGridLayout;

namespace throng::ui {

class DeviceChoice : public QWidget {
 public:
  DeviceChoice(Document& document, Engine& engine);

 private:
  void list_devices(const DeviceList& devices);
  void choose(const std::string& device);
  void choose_ticked();
  void refresh();

  Document& document_;
  Engine& engine_;
  QComboBox* list_;
  /// The items that are always there. One more stands for any other choice.
  int usual_items_ = 1;
  QGridLayout* tick_rows_;
  std::vector<std::pair<std::string, QCheckBox*>> ticks_;
  Background discovery_;
};

}  // namespace throng::ui
