// The settings that every model has: its study, size, time limit, seed, precision and device.
#pragma once

#include <QWidget>

#include "core/engine/engine.hpp"
#include "ui/form/entry.hpp"

namespace throng::ui {

class RunSettings : public QWidget {
 public:
  /// `show_more` goes to the study's rarer settings.
  RunSettings(Document& document, Engine& engine, const std::function<void()>& show_more = [] {});

 private:
  void refresh();

  Document& document_;
  Entry* size_;
  Entry* seconds_;
  Entry* seed_;
  QLabel* size_label_ = nullptr;
  QComboBox* precision_;
  QLabel* message_;
};

}  // namespace throng::ui
