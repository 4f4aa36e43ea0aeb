// The few figures that matter most, and what stands against them.
#pragma once

#include <QStringList>
#include <array>
#include <string>

#include "ui/views/view.hpp"

class QComboBox;
class QLabel;
class QPlainTextEdit;

namespace throng::ui {

class Headline : public QWidget {
  Q_OBJECT

 public:
  Headline();

  void present(const Result& result);
  /// The scalar output that the user follows.
  [[nodiscard]] std::string output() const;

 Q_SIGNALS:
  void output_chosen();

 private:
  struct Reading {
    QLabel* caption = nullptr;
    QLabel* value = nullptr;
  };

  void resizeEvent(QResizeEvent* event) override;
  void list_outputs(const Result& result);
  void fit_to_width();

  QComboBox* outputs_;
  QStringList listed_;
  QString chosen_;
  /// What the model calls its instances.
  QString noun_;
  QLabel* estimate_;
  std::array<Reading, 3> readings_;
};

/// Why a run failed, its warnings and its failed instances. Hidden while there are none.
class Banner : public QWidget {
 public:
  Banner();

  void present(const Result& result);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void fit_text();

  QPlainTextEdit* text_;
  bool failed_ = false;
  /// It holds only notices, which take nothing from the answer.
  bool calm_ = false;
};

}  // namespace throng::ui
