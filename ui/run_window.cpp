#include "ui/run_window.hpp"

#include <QApplication>
#include <QPainter>
#include <QSvgRenderer>

#include "core/base/text.hpp"
#include "ui/base/memory.hpp"
#include "ui/base/theme.hpp"
#include "ui/main_window.hpp"

namespace throng::ui {
namespace {

/// Rendered here, since Qt's SVG image plugin is a separate package on some systems.
QIcon application_icon() {
  QPixmap pixmap(256, 256);
  pixmap.fill(Qt::transparent);
  QPainter painter(&pixmap);
  QSvgRenderer(QStringLiteral(":/icons/throng.svg")).render(&painter);
  painter.end();
  return QIcon{pixmap};
}

}  // namespace

int run_window(int argc, char** argv, Engine& engine, const std::filesystem::path& file) {
  // Qt would abort, with a message about plugins.
  if (environment("DISPLAY").empty() && environment("WAYLAND_DISPLAY").empty() &&
      environment("QT_QPA_PLATFORM").empty()) {
    throw Refusal({}, "there is no display to open a window on; use `throng run EXPERIMENT.toml`");
  }
  share_memory_pools();
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("throng");
  QApplication::setApplicationName("throng");
  QApplication::setWindowIcon(application_icon());
  apply_theme(saved_theme());
  MainWindow window(engine, file);
  window.show();
  return QApplication::exec();
}

}  // namespace throng::ui
