// The real window over the real engine, with settings and history of its own.
#pragma once

#include <QAction>
#include <QMenuBar>
#include <QTabWidget>
#include <QTableView>
#include <QTemporaryDir>

#include "app/devices.hpp"
#include "core/base/files.hpp"
#include "tests/ui/driving.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/charts/figure.hpp"
#include "ui/main_window.hpp"

namespace throng::ui::testing {

/// A quick ensemble.
inline constexpr auto drawn =
    "model = 'ishigami'\nstudy.size = 20000\n[parameters]\n"
    "x1 = { from = -3, to = 3 }\nx2 = { from = 0, to = 3 }\n";

inline std::filesystem::path example(const char* name) {
  return resource_folder() / "examples" / name;
}

class WindowFixture {
 protected:
  explicit WindowFixture(DeviceDiscovery discover = discover_devices)
      : engine_(std::move(discover)) {
    QLocale::setDefault(QLocale::c());
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    apply_theme(Theme::light);
  }

  MainWindow& open_window(const std::filesystem::path& opened = {}) {
    window_.reset();
    window_ = std::make_unique<MainWindow>(engine_, opened);
    window_->resize(1366, 740);
    window_->show();
    wait_until([this] { return document().revision() > 0 && !document().checking(); }, "the file");
    return *window_;
  }

  MainWindow& open_experiment(const std::string& text) {
    replace_file(file("experiment.toml"), text);
    return open_window(file("experiment.toml"));
  }

  Document& document() { return window_->workspace().document(); }
  RunController& runs() { return window_->workspace().runs(); }
  void trigger(const char* action) { window_->findChild<QAction*>(action)->trigger(); }
  /// Presses a shortcut, wherever the focus is.
  void press(const QKeySequence& keys) {
    window_->activateWindow();
    wait_until([this] { return QApplication::activeWindow() == window_.get(); },
               "the window's focus", patience_ms / 8);
    QWidget* focused = window_->focusWidget();
    QTest::keySequence(focused != nullptr ? focused : window_.get(), keys);
  }
  /// Clicks a menu of the bar, and then one of its items.
  void from_menu(const QString& title, const QString& item) {
    QMenuBar* bar = window_->menuBar();
    QTest::mouseClick(bar, Qt::LeftButton, {},
                      bar->actionGeometry(action_titled(*bar, title)).center());
    click_item(item);
  }
  std::filesystem::path file(const char* name) const { return path_of(folder_.filePath(name)); }

  std::shared_ptr<const Result> finish() {
    wait_until([this] { return !runs().active(); }, "the run");
    if (!runs().result()) throw std::runtime_error(document().problem().value().message);
    return runs().result();
  }

  std::shared_ptr<const Result> run(const QString& size) {
    type(*window_, "study.size", size);
    click(*window_, "run");
    return finish();
  }

  void open_tab(const QString& title) {
    QTabBar* bar = find<QTabWidget>(*window_, "views")->tabBar();
    for (int tab = 0; tab < bar->count(); ++tab) {
      if (bar->tabText(tab) == title)
        QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
    }
    offer_picture(*window_, QString(QTest::currentTestFunction()).left(20) + " " + title);
  }

  template <class Widget>
  Widget* within(const QString& view) {
    return find<Widget>(*find<QWidget>(*window_, view));
  }

  QString cell(const QString& table, int row, int column) {
    return within<QTableView>(table)->model()->index(row, column).data().toString();
  }

  /// Waits for a file that is written in the background.
  std::string written(const char* name) {
    wait_until([&] { return std::filesystem::exists(file(name)); }, name, patience_ms / 8);
    return read_file(file(name), 1 << 30);
  }

  static void click_at(Figure* figure, QPointF position) {
    QTest::mouseClick(figure, Qt::LeftButton, {}, figure->frame().to_pixels(position).toPoint());
  }

  Isolated isolated_;
  QTemporaryDir folder_;
  Engine engine_;
  std::unique_ptr<MainWindow> window_;
};

}  // namespace throng::ui::testing
