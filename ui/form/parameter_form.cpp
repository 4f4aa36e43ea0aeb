#include "ui/form/parameter_form.hpp"

#include <QBoxLayout>
#include <QElapsedTimer>
#include <QLabel>
#include <QPushButton>
#include <QScrollBar>
#include <QShortcut>
#include <algorithm>

#include "core/base/text.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/form/parameter_field.hpp"
#include "ui/form/study_fields.hpp"

namespace throng::ui {
namespace {

constexpr int build_slice_ms = 8;
/// A form with more parameters than this shows its search line from the start.
constexpr std::size_t short_form = 12;

std::vector<bool> numeric_parameters(const Document& document) {
  std::vector<bool> numeric(document.manifest() ? document.manifest()->parameters.size() : 0);
  for (std::size_t i = 0; i < numeric.size(); ++i) numeric[i] = has_number_field(document, i);
  return numeric;
}

}  // namespace

ParameterForm::ParameterForm(Document& document) : document_(document) {
  scroller_->setWidgetResizable(true);
  scroller_->setFrameShape(QFrame::NoFrame);
  scroller_->setFocusPolicy(Qt::NoFocus);
  search_->setObjectName("find setting");
  search_->setAccessibleName("Find a setting");
  search_->setPlaceholderText("Find a setting");
  search_->setClearButtonEnabled(true);
  search_->setFrame(false);
  search_->setTextMargins(12, 0, 0, 0);
  connect(search_, &QLineEdit::textChanged, this, &ParameterForm::refresh);
  new QShortcut(Qt::Key_Escape, search_, search_, &QLineEdit::clear, Qt::WidgetShortcut);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(0);
  layout->addWidget(search_);
  layout->addWidget(scroller_);
  connect(&builder_, &QTimer::timeout, this, &ParameterForm::build_some);
  connect(&document, &Document::model_changed, this, &ParameterForm::rebuild);
  connect(&document, &Document::changed, this, &ParameterForm::refresh);
  rebuild();
}

void ParameterForm::rebuild() {
  groups_.clear();
  steps_.clear();
  numeric_ = numeric_parameters(document_);
  if (QWidget* old = scroller_->takeWidget()) old->deleteLater();
  auto* page = new QWidget;
  column_ = new QVBoxLayout(page);
  column_->setContentsMargins(14, 10, 10, 14);
  column_->setSpacing(10);
  stray_ = problem_label();
  stray_->setObjectName("problem");
  remove_ = new QPushButton("Remove this setting");
  remove_->setObjectName("remove setting");
  remove_->hide();
  connect(remove_, &QPushButton::clicked, this, &ParameterForm::remove_stray_setting);
  column_->addWidget(stray_);
  column_->addWidget(remove_, 0, Qt::AlignLeft);
  no_match_ = caption_label("No setting that applies has these words.");
  no_match_->hide();
  column_->addWidget(no_match_);
  column_->addStretch(1);
  scroller_->setWidget(page);
  search_->clear();
  search_->setVisible(numeric_.size() > short_form);

  const auto manifest = document_.manifest();
  if (!manifest) return;
  if (!manifest->inputs.empty()) add_group("Data");
  for (const InputSpec& input : manifest->inputs) {
    steps_.emplace_back([this, input] { add_field(make_input_field(document_, input)); });
  }
  std::vector<std::string> titles;
  for (const ParameterSpec& first : manifest->parameters) {
    if (std::ranges::find(titles, first.group) != titles.end()) continue;
    titles.push_back(first.group);
    steps_.emplace_back([this, title = titled(first.group, "Parameters")] { add_group(title); });
    for (std::size_t i = 0; i < manifest->parameters.size(); ++i) {
      if (manifest->parameters[i].group != first.group) continue;
      steps_.emplace_back([this, i] { add_field(make_parameter_field(document_, i)); });
    }
  }
  steps_.emplace_back([this] {
    add_group("More about the study");
    for (Field* field : make_study_fields(document_)) add_field(field);
  });
  builder_.start();
}

void ParameterForm::build_some() {
  QElapsedTimer spent;
  spent.start();
  for (; !steps_.empty() && spent.elapsed() < build_slice_ms; steps_.pop_front()) steps_.front()();
  if (!steps_.empty()) return;
  builder_.stop();
  refresh();
  QTimer::singleShot(0, this, &ParameterForm::reveal_problem);
}

void ParameterForm::add_group(const QString& title) {
  QLabel* heading = heading_label(title);
  heading->setContentsMargins(0, groups_.empty() ? 0 : 8, 0, 0);
  heading->setIndent(0);
  column_->insertWidget(column_->count() - 1, heading);
  groups_.push_back({.heading = heading});
}

void ParameterForm::add_field(Field* field) {
  column_->insertWidget(column_->count() - 1, field);
  groups_.back().fields.push_back(field);
  field->refresh();
}

void ParameterForm::refresh() {
  if (numeric_ != numeric_parameters(document_)) rebuild();
  const QString words = search_->text().trimmed();
  for (const Group& group : groups_) {
    const bool whole = group.heading->text().contains(words, Qt::CaseInsensitive);
    for (Field* field : group.fields) field->refresh(whole || field->mentions(words));
    group.heading->setHidden(std::ranges::all_of(group.fields, &QWidget::isHidden));
  }
  no_match_->setVisible(!words.isEmpty() &&
                        std::ranges::all_of(groups_, &QWidget::isHidden, &Group::heading));
  const auto stray = stray_problem();
  show_problem(stray_, stray);
  remove_->setVisible(
      stray && (stray->field.starts_with("parameters.") || stray->field.starts_with("data.")));
}

std::optional<Problem> ParameterForm::stray_problem() const {
  auto problem = document_.problem();
  if (!problem) return problem;
  std::vector<std::string> fields{"study", "seed", "precision", "device"};
  if (const auto& manifest = document_.manifest()) {
    for (const auto& name : names_of(manifest->parameters)) fields.push_back("parameters." + name);
    for (const auto& name : names_of(manifest->inputs)) fields.push_back("data." + name);
  }
  const auto shows_it = [&](const std::string& field) { return is_within(problem->field, field); };
  return std::ranges::any_of(fields, shows_it) ? std::nullopt : problem;
}

void ParameterForm::remove_stray_setting() {
  const auto stray = stray_problem();
  if (!stray) return;
  const std::string name = stray->field.substr(stray->field.find('.') + 1);
  document_.edit(stray->field, [&](Experiment& experiment) {
    if (stray->field.starts_with("data.")) {
      experiment.data.erase(name);
    } else {
      experiment.unassign(name);
    }
  });
}

void ParameterForm::start_search() {
  search_->show();
  search_->setFocus();
  search_->selectAll();
}

void ParameterForm::reveal_study() {
  if (groups_.empty()) return;
  search_->clear();
  // Once the form has its full height again.
  const QLabel* heading = groups_.back().heading;
  QTimer::singleShot(0, heading,
                     [this, heading] { scroller_->verticalScrollBar()->setValue(heading->y()); });
}

void ParameterForm::reveal_problem() {
  if (stray_problem()) scroller_->ensureWidgetVisible(stray_);
  for (const Group& group : groups_) {
    for (Field* field : group.fields) {
      if (document_.problem(field->field())) {
        scroller_->ensureWidgetVisible(field);
        return;
      }
    }
  }
}

}  // namespace throng::ui
