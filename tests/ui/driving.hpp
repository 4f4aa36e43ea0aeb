// Finds controls by name and works them as a user does.
#pragma once

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QDir>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>
#include <stdexcept>

namespace throng::ui::testing {

/// Long enough to compile a model on a busy machine.
inline constexpr int patience_ms = 120'000;

/// Keeps a window's settings and history away from the user's own.
class Isolated {
 public:
  Isolated() {
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, folder_.path());
    qputenv("XDG_DATA_HOME", folder_.path().toLocal8Bit());
  }

 private:
  QTemporaryDir folder_;
};

template <class Condition>
void wait_until(Condition condition, const QString& what, int limit_ms = patience_ms) {
  if (!QTest::qWaitFor(condition, limit_ms)) {
    throw std::runtime_error("gave up waiting for " + what.toStdString());
  }
}

/// Waits for a visible widget of this type, and of this name if one is given.
template <class Widget>
Widget* find(QWidget& parent, const QString& name = {}) {
  Widget* found = nullptr;
  wait_until(
      [&] {
        for (Widget* child : parent.findChildren<Widget*>(name)) {
          if (child->isVisible()) found = child;
        }
        return found != nullptr;
      },
      Widget::staticMetaObject.className() + (" " + name), patience_ms / 8);
  return found;
}

/// Saves a picture in $THRONG_PICTURES, if that is set, for a person to look at.
inline void offer_picture(QWidget& widget, const QString& name) {
  if (!qEnvironmentVariableIsSet("THRONG_PICTURES")) return;
  QTest::qWait(200);
  widget.grab().save(QDir(qEnvironmentVariable("THRONG_PICTURES")).filePath(name + ".png"));
}

inline void click(QWidget& parent, const QString& name) {
  // A button in a new row has no height until every layout around it has had its turn.
  wait_until([&] { return !find<QAbstractButton>(parent, name)->size().isEmpty(); }, name,
             patience_ms / 8);
  QTest::mouseClick(find<QAbstractButton>(parent, name), Qt::LeftButton);
}

inline QAction* action_titled(const QWidget& owner, const QString& title) {
  for (QAction* action : owner.actions()) {
    if (action->text().remove('&').startsWith(title)) return action;
  }
  throw std::runtime_error("there is no item " + title.toStdString());
}

/// Clicks an item of the menu that is open.
inline void click_item(const QString& title) {
  wait_until([] { return QApplication::activePopupWidget() != nullptr; }, "a menu",
             patience_ms / 8);
  auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
  QTest::mouseClick(menu, Qt::LeftButton, {},
                    menu->actionGeometry(action_titled(*menu, title)).center());
}

inline void type(QWidget& parent, const QString& name, const QString& text) {
  auto* entry = find<QLineEdit>(parent, name);
  entry->setFocus();
  entry->selectAll();
  QTest::keyClicks(entry, text);
}

/// Opens a list and takes the item with this text.
inline void choose(QWidget& parent, const QString& name, const QString& text) {
  auto* list = find<QComboBox>(parent, name);
  wait_until([&] { return list->findText(text) >= 0; }, text);
  list->showPopup();
  offer_picture(*list->view(), "list " + name);
  list->view()->setCurrentIndex(list->model()->index(list->findText(text), 0));
  QTest::keyClick(list->view(), Qt::Key_Return);
}

inline QString text_of(QWidget& parent, const QString& name) {
  return find<QLabel>(parent, name)->text();
}

inline void pick_file(QWidget& parent, const QString& file) {
  auto* dialog = find<QFileDialog>(parent);
  auto* name = find<QLineEdit>(*dialog, "fileNameEdit");
  // The suggested name is selected in the list too, and would win over the text.
  dialog->findChild<QAbstractItemView*>("listView")->clearSelection();
  name->setText(file);
  QTest::keyClick(name, Qt::Key_Return);
}

/// Presses a button of the next message box, and returns the box's text.
inline QString answer(QWidget& parent, QMessageBox::StandardButton button) {
  auto* box = find<QMessageBox>(parent);
  QString text = box->text();
  QTest::mouseClick(box->button(button), Qt::LeftButton);
  return text;
}

}  // namespace throng::ui::testing
