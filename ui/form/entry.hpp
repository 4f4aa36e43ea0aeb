// The two parts that every setting of the form is made of.
#pragma once

#include <QLineEdit>
#include <QWidget>
#include <functional>
#include <string>

#include "ui/state/document.hpp"

class QComboBox;
class QLabel;
class QVBoxLayout;

namespace throng::ui {

/// A line of text that edits the document at each keystroke that leaves it readable.
/// Its object name is its field.
class Entry : public QLineEdit {
 public:
  /// `commit` reads the text into the experiment, or throws a Refusal before changing anything.
  using Commit = std::function<void(const QString&, Experiment&)>;

  Entry(Document& document, std::string field, Commit commit);

  /// Shows the document's value, unless that would disturb typing. A `brief` text stands in while
  /// the entry has no focus.
  void show_value(const QString& full, const QString& brief = {});
  [[nodiscard]] QSize sizeHint() const override;

 protected:
  bool event(QEvent* event) override;
  void focusInEvent(QFocusEvent* event) override;
  void focusOutEvent(QFocusEvent* event) override;

 private:
  void display();

  Document& document_;
  std::string field_;
  QString full_;
  QString brief_;
  /// The document's revision that the typed text stands for.
  std::uint64_t typed_revision_ = 0;
};

/// One setting: its controls, then its problem, then its help.
class Field : public QWidget {
 public:
  Field(Document& document, std::string field, const QString& help);

  [[nodiscard]] const std::string& field() const { return field_; }
  /// Brings the controls and the message into line with the document. A setting that is not
  /// `wanted` shows only if it has a problem.
  void refresh(bool wanted = true);
  /// Whether its name, label or help holds `words`, in any letter case.
  [[nodiscard]] bool mentions(const QString& words) const;
  /// Whether the setting matters, given the others.
  [[nodiscard]] virtual bool applies() const { return true; }

 protected:
  virtual void show_value() = 0;
  [[nodiscard]] Document& document() const { return document_; }
  [[nodiscard]] QVBoxLayout* body() const { return body_; }

 private:
  Document& document_;
  std::string field_;
  QVBoxLayout* body_;
  QLabel* message_;
};

/// A hidden label for a problem's message.
[[nodiscard]] QLabel* problem_label();
void show_problem(QLabel* label, const std::optional<Problem>& problem);
/// A combo box whose longest item does not widen the form.
[[nodiscard]] QComboBox* narrow_combo(const std::string& name, int characters);
/// A small label on one line, to the left of a control.
[[nodiscard]] QLabel* side_label(const QString& text);
[[nodiscard]] QWidget* row_of(std::initializer_list<QWidget*> widgets, bool to_the_right = true);
/// Lines up the controls under the form.
[[nodiscard]] int settings_label_width();
/// Sets a dynamic property that the style reads, and repaints.
void set_flag(QWidget* widget, const char* property, bool on);

}  // namespace throng::ui
