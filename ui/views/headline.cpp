#include "ui/views/headline.hpp"

#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QPainter>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/views/plots.hpp"
#include "ui/views/study_plots.hpp"

namespace throng::ui {
namespace {

constexpr double figure_scale = 1.6;

QLabel* figure_label(const QString& name) {
  QLabel* label = plain_label();
  label->setObjectName(name);
  label->setFont(scaled_font(figure_scale));
  label->setMinimumHeight(label->fontMetrics().height());
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  // The columns stand still while the figures change.
  label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  return label;
}

/// In smaller type if need be, since a number that is cut short reads as another number.
void fit_figure(QLabel* label) {
  double scale = figure_scale;
  while (scale > 0.8 &&
         QFontMetrics(scaled_font(scale)).horizontalAdvance(label->text()) > label->width()) {
    scale -= 0.1;
  }
  label->setFont(scaled_font(scale));
}

QString main_figure(const Result& result, const std::string& output) {
  if (result.instances == 0) return "–";
  if (const auto& table = result.sweep.table) {
    return QString("%1 of %2 points")
        .arg(count_text(result.sweep.finished), count_text(table->points()));
  }
  if (const OutputIndices* indices = find_named(result.sensitivity.outputs, output)) {
    return "variance " + rounded(indices->variance);
  }
  if (!result.fit.parameters.empty()) {
    return std::isfinite(result.fit.objective) ? rounded(result.fit.objective, 8)
                                               : rounded(result.fit.searched, 7) + " so far";
  }
  const ScalarSummary* scalar = result.scalar(output);
  return scalar != nullptr ? estimate_text(scalar->mean, scalar->error) : "–";
}

}  // namespace

Headline::Headline() : outputs_(new QComboBox), estimate_(figure_label("estimate")) {
  outputs_->setObjectName("output");
  outputs_->setToolTip("The output that the charts follow: its mean ± standard error");
  outputs_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(14, 10, 14, 6);
  grid->setHorizontalSpacing(24);
  grid->setVerticalSpacing(3);
  grid->addWidget(outputs_, 0, 0);
  grid->addWidget(estimate_, 1, 0);
  grid->setColumnStretch(0, 8);
  int column = 0;
  for (const char* name : {"instances", "throughput", "busy"}) {
    Reading& reading = readings_.at(column++);
    reading = {plain_label(), figure_label(name)};
    reading.caption->setForegroundRole(muted_role);
    reading.caption->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    grid->addWidget(reading.caption, 0, column);
    grid->addWidget(reading.value, 1, column);
    grid->setColumnStretch(column, column == 3 ? 4 : 5);
  }
  readings_[2].value->setToolTip(
      "The share of the wall time since the first launch spent in kernels");
  connect(outputs_, &QComboBox::activated, this, [this] {
    chosen_ = outputs_->currentData().toString();
    Q_EMIT output_chosen();
  });
}

std::string Headline::output() const { return outputs_->currentData().toString().toStdString(); }

void Headline::list_outputs(const Result& result) {
  QStringList titles;
  QStringList names;
  const auto add = [&](const auto& outputs) {
    for (const auto& output : outputs) {
      titles << title_of(output);
      names << qt(output.name);
    }
  };
  if (result.fit.parameters.empty()) {
    add(result.scalars);
    add(result.sensitivity.outputs);
    if (result.sweep.table) add(result.sweep.table->outputs);
  } else {
    titles << objective_title(result);
  }
  if (titles == listed_) return;
  listed_ = titles;
  outputs_->clear();
  for (qsizetype i = 0; i < titles.size(); ++i) outputs_->addItem(titles[i], names.value(i));
  outputs_->setCurrentIndex(std::max(0, outputs_->findData(chosen_)));
}

void Headline::present(const Result& result) {
  list_outputs(result);
  estimate_->setText(spaced(main_figure(result, output())));
  noun_ = capitalised(result.provenance->manifest.instances);
  readings_[0].caption->setText(
      result.failed > 0 ? QString("%1 (%2 failed)").arg(noun_, count_text(result.failed)) : noun_);
  readings_[0].value->setText(result.instances < 1'000'000'000
                                  ? count_text(result.instances)
                                  : amount_text(static_cast<double>(result.instances)));
  readings_[1].value->setText(amount_text(instances_per_second(result)));
  readings_[2].caption->setText(device_kind(result) + " busy");
  readings_[2].value->setText(percent_text(busy_share(result)));
  fit_to_width();
}

void Headline::resizeEvent(QResizeEvent* /*event*/) { fit_to_width(); }

void Headline::fit_to_width() {
  fit_figure(estimate_);
  for (const Reading& reading : readings_) fit_figure(reading.value);
  QLabel* rate = readings_[1].caption;
  const QString whole = noun_ + " per second";
  rate->setText(fontMetrics().horizontalAdvance(whole) > rate->width() ? "Per second" : whole);
}

Banner::Banner() : text_(new QPlainTextEdit) {
  setObjectName("banner");
  text_->setReadOnly(true);
  text_->setFrameShape(QFrame::NoFrame);
  text_->viewport()->setAutoFillBackground(false);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(22, 5, 14, 5);
  layout->addWidget(text_);
  hide();
}

void Banner::present(const Result& result) {
  QStringList lines;
  if (!result.error.empty()) lines << "The run failed: " + qt(result.error);
  for (const std::string& warning : result.warnings) lines << qt(warning);
  for (const std::string& notice : result.notices) lines << qt(notice);
  for (const FailureCount& failure : result.failures) {
    // A fit's candidate that fails only ranks last.
    if (!result.fit.parameters.empty() || !lines.filter(qt(failure.cause)).isEmpty()) continue;
    lines << QString("%1 failed, first instance %2: %3")
                 .arg(count_text(failure.count), QString::number(failure.first_instance),
                      qt(failure.cause));
  }
  failed_ = result.status == Status::failed;
  calm_ = std::ssize(result.notices) == lines.size();
  setVisible(!lines.isEmpty());
  if (const QString text = lines.join('\n'); text != text_->toPlainText()) {
    const int scrolled = text_->verticalScrollBar()->value();
    text_->setPlainText(text);
    text_->verticalScrollBar()->setValue(scrolled);
    fit_text();
    update();
  }
}

void Banner::fit_text() {
  const int line = fontMetrics().lineSpacing();
  const QRect needed = fontMetrics().boundingRect(0, 0, width() - 50, 0, Qt::TextWordWrap,
                                                  text_->toPlainText().left(4000));
  // A compiler's message deserves more room than warnings do; the rest scrolls.
  const int lines = std::clamp(qRound(1.0 * needed.height() / line), 1, failed_ ? 12 : 4);
  setFixedHeight(lines * (line + 1) + 20);
}

void Banner::resizeEvent(QResizeEvent* /*event*/) { fit_text(); }

void Banner::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const QColor tone = colour(failed_ ? problem_role : calm_ ? QPalette::Highlight : warning_role);
  const QRect box = rect().adjusted(14, 3, -14, -3);
  painter.fillRect(box, blend(colour(QPalette::Base), tone, 0.14));
  painter.fillRect(box.left(), box.top(), 3, box.height(), tone);
}

}  // namespace throng::ui
