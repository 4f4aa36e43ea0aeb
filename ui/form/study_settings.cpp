#include "ui/form/study_settings.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>
#include <algorithm>

#include "core/base/text.hpp"
#include "core/stats/estimates.hpp"
#include "ui/base/dialogs.hpp"
#include "ui/base/wording.hpp"
#include "ui/form/study_fields.hpp"
#include "ui/state/study_edits.hpp"

namespace throng::ui {
namespace {

auto is(StudyKind kind) {
  return [kind](const Study& study) { return study.kind == kind; };
}

}  // namespace

StudySettings::StudySettings(Document& document, const std::function<void()>& show_more)
    : document_(document) {
  (new QVBoxLayout(this))->setContentsMargins(0, 0, 0, 0);
  QComboBox* kind = add_list("study.kind",
                             {"Ensemble: means and spread", "Sweep: over a range",
                              "Sensitivity: what matters", "Fit: the best parameters"},
                             [this](int item, Experiment& experiment) {
                               set_study_kind(experiment, static_cast<StudyKind>(item),
                                              document_.manifest().get());
                             });
  auto* more = new QToolButton;
  more->setText("More");
  more->setObjectName("more about the study");
  more->setToolTip("Goes to the study's other settings, at the end of the form");
  more->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
  connect(more, &QToolButton::clicked, this, show_more);
  add_row("Stud&y", {kind, more}, [](const Study&) { return true; });
  add_precision_row();
  add_sweep_rows();
  auto* replicas =
      new Entry(document, "study.replicas", [](const QString& text, Experiment& experiment) {
        experiment.study.replicas = read_count(text, 1, size_limit, "study.replicas");
      });
  replicas->setToolTip("The instances whose mean is taken at each point, for a random model");
  add_row("Replicas", {replicas}, is(StudyKind::sensitivity), "study.replicas");
  add_fit_rows();
  refreshers_.emplace_back([kind, replicas](const Study& study) {
    kind->setCurrentIndex(static_cast<int>(study.kind));
    replicas->show_value(QString::number(study.replicas));
  });
  connect(&document, &Document::changed, this, &StudySettings::refresh);
  refresh();
}

void StudySettings::add_row(const QString& title, std::initializer_list<QWidget*> controls,
                            Applies applies, const std::string& field) {
  auto* widget = new QWidget;
  auto* row = new QHBoxLayout(widget);
  row->setContentsMargins(0, 0, 0, 0);
  auto* label = new QLabel(title);
  label->setBuddy(*controls.begin());
  label->setFixedWidth(settings_label_width());
  row->addWidget(label);
  for (QWidget* control : controls) {
    if (qobject_cast<QToolButton*>(control) == nullptr)
      control->setAccessibleName(QString(title).remove('&'));
    row->addWidget(control, qobject_cast<QLineEdit*>(control) != nullptr ? 2 : 3);
  }
  layout()->addWidget(widget);
  rows_.push_back({widget, std::move(applies), field});
}

QComboBox* StudySettings::add_list(const std::string& field, const QStringList& items,
                                   const std::function<void(int, Experiment&)>& choose) {
  QComboBox* list = narrow_combo(field, 8);
  list->addItems(items);
  connect(list, &QComboBox::activated, this, [this, field, choose](int item) {
    document_.edit(field, [&](Experiment& experiment) { choose(item, experiment); });
  });
  return list;
}

QWidget* StudySettings::file_button(const std::string& field,
                                    std::filesystem::path& (*setting)(Study&)) {
  auto* button = new QPushButton;
  button->setObjectName(qt(field + "#choose"));
  button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  connect(button, &QPushButton::clicked, this, [this, field, setting] {
    ask_what_to_read(this, "Choose a Table", "Tables (*.csv *.tsv *.txt);;All files (*)",
                     [this, field, setting](const std::filesystem::path& file) {
                       document_.edit(field, [&](Experiment& experiment) {
                         setting(experiment.study) = file;
                         experiment.study.fit.objective.clear();
                       });
                     });
  });
  refreshers_.emplace_back([button, setting](Study study) {
    const QString name = qt(setting(study).filename().string()).replace('&', "&&");
    button->setText(name.isEmpty() ? "Choose a CSV…" : name);
    button->setToolTip(tooltip(qt(setting(study).string())));
  });
  return button;
}

void StudySettings::add_precision_row() {
  until_ = add_list("study.until", {}, [this](int item, Experiment& experiment) {
    Study& study = experiment.study;
    if (item == 0) {
      study.until.clear();
      if (study.size == size_limit) study.size = Study{}.size;
      return;
    }
    if (study.until.empty()) {
      study.until.push_back({.within = 0.001, .relative = true});
      study.size = size_limit;
    }
    study.until.front().output = outputs_.at(item - 1);
  });
  auto* within =
      new Entry(document_, "study.until#within", [](const QString& text, Experiment& experiment) {
        if (!experiment.study.until.empty()) read_within(text, experiment.study.until.front());
      });
  within->setToolTip(
      "Half the 95% interval: a share of the mean, as 0.1%, or in the output's unit");
  QLabel* more = side_label({});
  add_row("&Until", {until_, within, more}, is(StudyKind::ensemble), "study.until#within");
  refreshers_.emplace_back([this, within, more](const Study& study) {
    const Target first = study.until.empty() ? Target{} : study.until.front();
    const auto listed = std::ranges::find(outputs_, first.output);
    until_->setCurrentIndex(
        listed == outputs_.end() ? 0 : 1 + static_cast<int>(listed - outputs_.begin()));
    within->setVisible(!study.until.empty());
    within->show_value(within_text(first));
    more->setVisible(study.until.size() > 1);
    more->setText(QString("and %1 more").arg(study.until.size() - 1));
  });
}

void StudySettings::add_sweep_rows() {
  QComboBox* design = add_list(
      "study.design", {"Every combination", "Sobol sequence", "Latin hypercube", "Rows of a file"},
      [this](int item, Experiment& experiment) {
        set_design(experiment, static_cast<Design>(item), document_.manifest().get());
      });
  design->setToolTip(
      "A grid takes the parameters that have steps or a list.\n"
      "Sobol and Latin hypercube points cover those that are drawn.");
  auto* points =
      new Entry(document_, "study.points", [](const QString& text, Experiment& experiment) {
        experiment.study.points = read_count(text, 1, points_limit, "study.points");
      });
  points->setToolTip("How many points");
  QWidget* file =
      file_button("study.points", [](Study& study) -> auto& { return study.points_file; });
  add_row("Points", {design, points, file}, is(StudyKind::sweep), "study.points");
  refreshers_.emplace_back([this, design, points, file](const Study& study) {
    design->setCurrentIndex(static_cast<int>(study.design));
    points->setVisible(study.design == Design::sobol || study.design == Design::latin_hypercube ||
                       document_.is_unreadable("study.points"));
    points->show_value(QString::number(study.points));
    file->setVisible(study.design == Design::table);
  });
}

void StudySettings::add_fit_rows() {
  enum Aim : std::uint8_t { usual, least, most, measurements };
  QWidget* file = file_button("study.measurements",
                              [](Study& study) -> auto& { return study.fit.measurements; });
  QComboBox* aim =
      add_list("study.aim", {"The model's own", "Minimise", "Maximise", "Measurements"},
               [this, file](int item, Experiment& experiment) {
                 FitSettings& fit = experiment.study.fit;
                 if (item == measurements) {
                   // The aim changes once there is a file.
                   static_cast<QPushButton*>(file)->click();
                   return;
                 }
                 fit.measurements.clear();
                 fit.maximise = item == most;
                 if (fit.objective.empty() && !outputs_.empty()) fit.objective = outputs_[0];
                 if (item == usual) fit.objective.clear();
               });
  objective_ = add_list("study.objective", {}, [this](int item, Experiment& experiment) {
    experiment.study.fit.objective = outputs_.at(item);
  });
  add_row("Objective", {aim, objective_, file}, is(StudyKind::fit));
  QComboBox* search =
      add_list("study.search", {"Everywhere within the bounds", "From the values in the form"},
               [](int item, Experiment& experiment) { experiment.study.fit.local = item == 1; });
  add_row("Search", {search}, is(StudyKind::fit));
  refreshers_.emplace_back([this, aim, file, search](const Study& study) {
    const FitSettings& fit = study.fit;
    const Aim named = fit.maximise ? most : least;
    aim->setCurrentIndex(!fit.measurements.empty() ? measurements
                         : fit.objective.empty()   ? usual
                                                   : named);
    file->setVisible(!fit.measurements.empty());
    objective_->setVisible(!fit.objective.empty());
    objective_->setCurrentIndex(
        static_cast<int>(std::ranges::find(outputs_, fit.objective) - outputs_.begin()));
    search->setCurrentIndex(fit.local ? 1 : 0);
  });
}

void StudySettings::list_outputs() {
  std::vector<const Output*> outputs;
  if (document_.plan() != nullptr) outputs = shown_scalars(*document_.plan());
  std::vector<std::string> names(outputs.size());
  std::ranges::transform(outputs, names.begin(), &Output::name);
  if (names == outputs_ && until_->count() > 0) return;
  outputs_ = names;
  until_->clear();
  objective_->clear();
  until_->addItem("The size is reached");
  for (const Output* output : outputs) {
    until_->addItem(titled(output->label, output->name) + " is within");
    objective_->addItem(titled(output->label, output->name));
  }
}

void StudySettings::refresh() {
  const Study& study = document_.experiment().study;
  list_outputs();
  for (const auto& show : refreshers_) show(study);
  for (const Row& row : rows_) {
    row.widget->setVisible(row.applies(study) || document_.is_unreadable(row.field));
  }
}

}  // namespace throng::ui
