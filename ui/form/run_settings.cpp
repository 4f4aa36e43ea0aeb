#include "ui/form/run_settings.hpp"

#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <array>
#include <limits>

#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/form/device_choice.hpp"
#include "ui/form/study_settings.hpp"

namespace throng::ui {
namespace {

/// TOML's integers are signed.
constexpr std::uint64_t seed_limit = std::numeric_limits<std::int64_t>::max();

}  // namespace

RunSettings::RunSettings(Document& document, Engine& engine, const std::function<void()>& show_more)
    : document_(document),
      size_(new Entry(document, "study.size",
                      [](const QString& text, Experiment& experiment) {
                        experiment.study.size = read_count(text, 1, size_limit, "study.size");
                      })),
      seconds_(new Entry(document, "study.seconds",
                         [](const QString& text, Experiment& experiment) {
                           std::optional<double> seconds;
                           if (!text.trimmed().isEmpty()) seconds = read_number(text);
                           if (seconds.value_or(1) <= 0)
                             throw Refusal({}, "The time must be above 0.");
                           experiment.study.seconds = seconds;
                         })),
      seed_(new Entry(document, "seed",
                      [](const QString& text, Experiment& experiment) {
                        experiment.seed = read_count(text, 0, seed_limit, "seed");
                      })),
      precision_(narrow_combo("precision", 8)),
      message_(problem_label()) {
  seconds_->setPlaceholderText("none");
  seconds_->setToolTip("In seconds. The run ends then, with what it has");
  seed_->setToolTip("The same seed gives the same result");
  precision_->addItems({"Model's", "Single", "Double"});
  message_->setObjectName("settings#problem");

  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(14, 10, 14, 12);
  grid->setSpacing(6);
  const auto add = [grid](const QString& text, QWidget* control, int row, int column) {
    auto* label = new QLabel(text);
    label->setBuddy(control);
    label->setIndent(8 * column);
    if (column == 0) label->setFixedWidth(settings_label_width());
    grid->addWidget(label, row, 2 * column);
    grid->addWidget(control, row, 2 * column + 1);
    grid->setColumnStretch(2 * column + 1, 5 + column);
    return label;
  };
  grid->addWidget(new StudySettings(document, show_more), 0, 0, 1, -1);
  size_label_ = add("Si&ze", size_, 1, 0);
  add("&Seed", seed_, 1, 1);
  add("&Time limit", seconds_, 2, 0);
  add("&Precision", precision_, 2, 1);
  auto* device_label = new QLabel("&Device");
  auto* device = new DeviceChoice(document, engine);
  device_label->setBuddy(device);
  device_label->setFixedHeight(precision_->sizeHint().height());
  grid->addWidget(device_label, 3, 0, Qt::AlignTop);
  grid->addWidget(device, 3, 1, 1, -1);
  grid->addWidget(message_, 4, 0, 1, -1);

  connect(precision_, &QComboBox::activated, this, [this](int item) {
    document_.edit("precision", [item](Experiment& experiment) {
      experiment.precision.reset();
      if (item > 0) experiment.precision = static_cast<Precision>(item - 1);
    });
  });
  connect(&document, &Document::changed, this, &RunSettings::refresh);
}

void RunSettings::refresh() {
  const Experiment& experiment = document_.experiment();
  const Study& study = experiment.study;
  constexpr std::array size_titles{"Si&ze", "Si&ze each", "S&amples", "Rep&licas"};
  constexpr std::array size_hints{
      "How many instances to run, such as 50000 or 1e6",
      "The instances at each point; 1 for a model without randomness",
      "Base samples. Each costs two instances, and one for each parameter",
      "The instances for each candidate; 1 for a model without randomness"};
  const auto kind = static_cast<std::size_t>(study.kind);
  size_label_->setText(study.until.empty() ? size_titles.at(kind) : "&At most");
  size_->setToolTip(size_hints.at(kind));
  size_->show_value(QString::number(study.size),
                    study.size == size_limit ? "1e12" : QLocale().toString(qulonglong{study.size}));
  const QString seconds = study.seconds ? exact(*study.seconds) : QString();
  seconds_->show_value(seconds, study.seconds ? seconds + " s" : QString());
  seed_->show_value(QString::number(experiment.seed));
  if (const auto& manifest = document_.manifest()) {
    precision_->setItemText(0, "Auto: " + qt(name_of(manifest->precision)));
  }
  precision_->setCurrentIndex(experiment.precision ? 1 + static_cast<int>(*experiment.precision)
                                                   : 0);
  std::optional<Problem> problem;
  for (const char* field : {"study", "seed", "precision", "device"}) {
    if (!problem) problem = document_.problem(field);
  }
  show_problem(message_, problem);
}

}  // namespace throng::ui
