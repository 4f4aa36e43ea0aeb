#include "ui/charts/figure_export.hpp"

#include <QBoxLayout>
#include <QBuffer>
#include <QCoreApplication>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QPainter>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QSettings>
#include <QSvgGenerator>

#include "core/base/files.hpp"
#include "ui/base/background.hpp"
#include "ui/base/dialogs.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/charts/figure.hpp"

namespace throng::ui {
namespace {

constexpr double mm_per_inch = 25.4;
constexpr double image_dpi = 300;

/// The chart is laid out in the screen's font, at the size that gives that font its share of the
/// page, and then scaled as a whole.
QSize layout_size(const Figure& figure, const Page& page) {
  const double font_pixels = scaled_font(0.9).pointSizeF() * figure.logicalDpiY() / 72;
  const double pixels_per_mm = font_pixels / page.font_points * 72 / mm_per_inch;
  return (QSizeF(page.width_mm, page.height_mm) * pixels_per_mm).toSize();
}

/// The device must have the screen's resolution, so that fonts keep their size in pixels.
void paint(const Figure& figure, QPaintDevice& device, QSize size, double scale) {
  const PaperColours paper;
  QPainter painter(&device);
  // A PDF would otherwise hold a map as a JPEG, with colours that are not on its scale.
  painter.setRenderHint(QPainter::LosslessImageRendering);
  painter.scale(scale, scale);
  figure.paint_on(painter, size);
}

void set_resolution(QImage& image, double dpi) {
  image.setDotsPerMeterX(qRound(1000 * dpi / mm_per_inch));
  image.setDotsPerMeterY(image.dotsPerMeterX());
}

QDoubleSpinBox* add_setting(QBoxLayout& row, const char* key, const QString& title,
                            const QString& unit, double usual, double least, double most) {
  auto* box = new QDoubleSpinBox;
  box->setObjectName(key);
  box->setDecimals(1);
  box->setRange(least, most);
  box->setSuffix(unit);
  bool saved = false;
  const double value = QSettings().value(key).toDouble(&saved);
  box->setValue(saved && std::isfinite(value) ? value : usual);
  QObject::connect(box, &QDoubleSpinBox::valueChanged, box,
                   [key](double chosen) { QSettings().setValue(key, chosen); });
  auto* label = new QLabel(title);
  label->setBuddy(box);
  row.addWidget(label);
  row.addWidget(box, 1);
  return box;
}

}  // namespace

QImage figure_image(const Figure& figure, const Page& page) {
  const QSize size = layout_size(figure, page);
  QImage image((QSizeF(page.width_mm, page.height_mm) * image_dpi / mm_per_inch).toSize(),
               QImage::Format_RGB32);
  image.fill(Qt::white);
  set_resolution(image, figure.logicalDpiY());
  paint(figure, image, size, 1.0 * image.width() / size.width());
  set_resolution(image, image_dpi);
  return image;
}

QByteArray figure_bytes(const Figure& figure, const Page& page, const QString& suffix) {
  if (suffix == ".csv") return QByteArray::fromStdString(figure.csv());
  const QSize size = layout_size(figure, page);
  const QSizeF pixels = QSizeF(page.width_mm, page.height_mm) * figure.logicalDpiY() / mm_per_inch;
  const double scale = pixels.width() / size.width();
  QBuffer bytes;
  bytes.open(QIODevice::WriteOnly);
  if (suffix == ".png") {
    figure_image(figure, page).save(&bytes, "PNG");
  } else if (suffix == ".svg") {
    QSvgGenerator svg;
    svg.setOutputDevice(&bytes);
    svg.setResolution(figure.logicalDpiY());
    svg.setSize(pixels.toSize());
    svg.setViewBox(QRectF({}, pixels));
    paint(figure, svg, size, scale);
  } else if (suffix == ".pdf") {
    QPdfWriter pdf(&bytes);
    pdf.setResolution(figure.logicalDpiY());
    pdf.setPageSize(QPageSize({page.width_mm, page.height_mm}, QPageSize::Millimeter, {},
                              QPageSize::ExactMatch));
    pdf.setPageMargins({});
    paint(figure, pdf, size, scale);
  } else {
    throw Refusal({}, "End the name with .pdf, .svg, .png or .csv.");
  }
  return bytes.data();
}

void ask_to_export(Figure& figure) {
  auto* settings = new QWidget;
  auto* row = new QHBoxLayout(settings);
  row->setContentsMargins(0, 0, 0, 0);
  const Page usual;
  auto* width = add_setting(*row, "figure width", "&Width", " mm", usual.width_mm, 40, 500);
  auto* height = add_setting(*row, "figure height", "&Height", " mm", usual.height_mm, 30, 500);
  auto* font = add_setting(*row, "figure font", "F&ont", " pt", usual.font_points, 4, 36);
  const auto write = [=, &figure](const std::filesystem::path& file) {
    QWidget* window = figure.window();
    const auto failed = [window](const Refusal& refusal) {
      report_problem(window, "The figure was not exported.", refusal.what());
    };
    try {
      const QByteArray bytes =
          figure_bytes(figure, {width->value(), height->value(), font->value()},
                       qt(file.extension().string()).toLower());
      auto* writer = new Background;
      writer->setParent(window);
      writer->submit([file, bytes] { replace_file(file, bytes.toStdString()); },
                     [writer, window, file] {
                       writer->deleteLater();
                       QCoreApplication::postEvent(
                           window, new News("Exported " + qt(file.filename().string())));
                     },
                     failed);
    } catch (const Refusal& refusal) {
      failed(refusal);
    }
  };
  const QString name =
      figure.accessibleName()
          .section(" (", 0, 0)
          .toLower()
          .replace(QRegularExpression("\\W+", QRegularExpression::UseUnicodePropertiesOption), " ")
          .trimmed()
          .replace(' ', '-');
  ask_where_to_write(&figure, "Export Figure",
                     {"PDF (*.pdf)", "SVG (*.svg)", "PNG (*.png)", "The numbers, as CSV (*.csv)"},
                     path_of(name), write, settings);
}

}  // namespace throng::ui
