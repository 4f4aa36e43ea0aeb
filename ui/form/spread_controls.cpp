#include "ui/form/spread_controls.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QRegularExpression>
#include <algorithm>
#include <cmath>

#include "ui/base/wording.hpp"
#include "ui/state/study_edits.hpp"

namespace throng::ui {
namespace {

using Law = Variation::Law;

std::optional<double> read_end(const QString& text) {
  return text.trimmed().isEmpty() ? std::nullopt : std::optional(read_number(text));
}

/// A comma alone may be a decimal one, so it separates only before a space.
std::vector<double> read_list(const QString& text) {
  std::vector<double> values;
  for (const QString& part : text.split(QRegularExpression("[;\\s]+|,\\s+"), Qt::SkipEmptyParts)) {
    values.push_back(read_number(part));
  }
  if (values.empty()) throw Refusal({}, "Type the values, with spaces between them.");
  return values;
}

void show_end(Entry* entry, std::optional<double> end) {
  entry->show_value(end ? exact(*end) : QString(), end ? rounded(*end, 6) : QString());
}

}  // namespace

SpreadControls::SpreadControls(Document& document, const ParameterSpec& spec,
                               const Elements& elements)
    : document_(document),
      spec_(spec),
      elements_(elements),
      field_("parameters." + spec.name),
      targets_(narrow_combo(field_ + "#target", 5)),
      ways_(narrow_combo(field_ + "#law", 8)),
      free_(new QCheckBox("Free")) {
  auto* rows = new QVBoxLayout(this);
  rows->setContentsMargins(0, 0, 0, 0);
  rows->setSpacing(3);
  targets_->setToolTip("The elements that the choice on the right applies to");
  ways_->setPlaceholderText("Mixed");
  ways_->setToolTip("One value, a draw for each instance, or the values of a sweep");
  free_->setObjectName(qt(field_ + "#free"));
  free_->setToolTip("Whether the fit may change it");
  connect(targets_, &QComboBox::activated, this, &SpreadControls::refresh);
  connect(ways_, &QComboBox::activated, this,
          [this] { choose_way(static_cast<Way>(ways_->currentData().toInt())); });
  connect(free_, &QCheckBox::clicked, this, [this](bool free) { set_free(target(), free); });
}

std::vector<QWidget*> SpreadControls::choosers() const { return {targets_, ways_, free_}; }

void SpreadControls::list_elements() {
  targets_->clear();
  targets_->addItem("All");
  for (std::size_t i = 0; i < elements_.size(); ++i) {
    targets_->addItem(qt(elements_.at(i).name.substr(spec_.name.size() + 1)));
  }
}

void SpreadControls::follow(std::size_t element) {
  if (spec_.axes.empty() || (!target() && !mixed())) return;
  targets_->setCurrentIndex(static_cast<int>(element) + 1);
  refresh();
}

std::optional<std::size_t> SpreadControls::target() const {
  if (targets_->currentIndex() <= 0) return std::nullopt;
  return targets_->currentIndex() - 1;
}

std::optional<Variation> SpreadControls::target_law() const {
  for (std::size_t i = 0; i < elements_.size(); ++i) {
    if (target().value_or(i) != i) continue;
    if (const auto law = elements_.law(document_.experiment(), i)) return law;
  }
  return std::nullopt;
}

std::optional<Steps> SpreadControls::target_steps() const {
  if (elements_.size() == 0) return std::nullopt;
  return elements_.steps(document_.experiment(), target().value_or(0));
}

bool SpreadControls::mixed() const {
  if (target()) return false;
  const Experiment& experiment = document_.experiment();
  const auto law = target_law();
  const auto steps = target_steps();
  for (std::size_t i = 0; i < elements_.size(); ++i) {
    if (elements_.steps(experiment, i) != steps) return true;
    // A share of zero is no draw at all.
    const bool exempt = law && law->relative && elements_.value(experiment, i) == 0;
    if (!exempt && elements_.law(experiment, i) != law) return true;
  }
  return false;
}

Variation SpreadControls::first_guess(std::optional<std::size_t> element, Law law,
                                      double reach) const {
  double low = spec_.max;
  double high = spec_.min;
  bool searched = true;
  bool held = true;
  for (std::size_t i = 0; i < elements_.size(); ++i) {
    if (element.value_or(i) != i) continue;
    const double value = elements_.value(document_.experiment(), i);
    const double span = value == 0 ? reach : reach * std::abs(value);
    const auto& search = elements_.at(i).search;
    low = std::min(low, value - span);
    high = std::max(high, value + span);
    searched = searched && search;
    held = held && search && search->low == search->high;
  }
  if (law == Law::normal) return {.law = law, .spread = 0.05, .relative = low != -high};
  if (law == Law::log_normal) return {.law = law, .spread = 0.05};
  if (searched && !held && law == Law::uniform) return {.law = law};
  const bool whole = spec_.type == ParameterSpec::Type::integer;
  return {.law = law,
          .from = std::max(whole ? std::floor(low) : tidy(low, 3), spec_.min),
          .to = std::min(whole ? std::ceil(high) : tidy(high, 3), spec_.max)};
}

void SpreadControls::set_free(std::optional<std::size_t> element, bool free) {
  if (element && !spec_.axes.empty()) targets_->setCurrentIndex(static_cast<int>(*element) + 1);
  const Variation together = first_guess(element, Law::uniform, 0.5);
  document_.edit(field_, [&](Experiment& experiment) {
    elements_.set_laws(experiment, element, [&](std::size_t i) -> std::optional<Variation> {
      if (!free) return std::nullopt;
      // Without a range from the model, each element gets bounds of its own size.
      return together.from ? first_guess(i, Law::uniform, 0.5) : together;
    });
  });
}

void SpreadControls::choose_way(Way way) {
  document_.edit(field_, [&](Experiment& experiment) {
    const auto present = target_law();
    if (way <= Way::fixed) {
      std::optional<Variation> law;
      if (way != Way::fixed) law = first_guess(target(), static_cast<Law>(way), 0.1);
      if (law && present && present->law == law->law) law = present;
      elements_.set_law(experiment, target(), law);
      return;
    }
    const Variation ends =
        first_guess(target(), way == Way::steps ? Law::uniform : Law::log_uniform, 0.5);
    Steps steps{.from = ends.from, .to = ends.to, .steps = 11};
    if (const auto old = target_steps(); old && old->steps > 0) steps = *old;
    steps.log = way == Way::log_steps;
    if (way == Way::list) steps = {.values = {elements_.value(experiment, target().value_or(0))}};
    set_study_kind(experiment, StudyKind::sweep, document_.manifest().get());
    experiment.study.design = Design::grid;
    elements_.set_steps(experiment, target(), steps);
  });
}

template <class Change>
Entry* SpreadControls::figure_entry(const char* part, Change change) {
  auto* entry = new Entry(document_, field_ + part,
                          [this, change](const QString& text, Experiment& experiment) {
                            Variation law = target_law().value_or(Variation{});
                            Steps steps = target_steps().value_or(Steps{});
                            change(law, steps, text);
                            if (target_steps()) {
                              elements_.set_steps(experiment, target(), steps);
                            } else {
                              elements_.set_law(experiment, target(), law);
                            }
                          });
  entry->setAccessibleName(title_of(spec_) + " " + (part + 1));
  entry->setAlignment(Qt::AlignRight);
  entry->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
  return entry;
}

void SpreadControls::build_rows() {
  from_ = figure_entry("#from", [](Variation& law, Steps& steps, const QString& text) {
    law.from = steps.from = read_end(text);
    law.open = false;
  });
  to_ = figure_entry("#to", [](Variation& law, Steps& steps, const QString& text) {
    law.to = steps.to = read_end(text);
    law.open = false;
  });
  for (Entry* end : {from_, to_}) {
    end->setPlaceholderText("model's");
    end->setToolTip("Left empty, the end of the model's own search range");
  }
  count_ = figure_entry("#steps", [](Variation&, Steps& steps, const QString& text) {
    steps.steps = read_count(text, 2, points_limit);
  });
  count_->setMaximumWidth(fontMetrics().horizontalAdvance("0000000"));
  list_ = figure_entry("#values", [](Variation&, Steps& steps, const QString& text) {
    steps.values = read_list(text);
  });
  list_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  list_->setToolTip("The values, with spaces between them");
  spread_ = figure_entry("#spread", [](Variation& law, Steps&, const QString& text) {
    law.spread = law.relative ? tidy(read_number(text) / 100, 15) : read_number(text);
  });
  relative_ = narrow_combo(field_ + "#relative", 8);
  relative_->addItems({"absolute", "% of value"});
  connect(relative_, &QComboBox::activated, this, [this](int item) {
    Variation law = target_law().value_or(Variation{});
    // The figure that is on show stays.
    if (law.relative != (item == 1)) law.spread = tidy(law.spread * (item == 1 ? 0.01 : 100), 15);
    law.relative = item == 1;
    document_.edit(field_,
                   [&](Experiment& experiment) { elements_.set_law(experiment, target(), law); });
  });
  spread_label_ = side_label({});
  count_row_ = row_of({side_label("in"), count_, side_label("steps")}, false);
  ends_row_ = row_of({side_label("from"), from_, side_label("to"), to_, count_row_});
  spread_row_ = row_of({spread_label_, spread_, relative_});
  for (QWidget* row : std::initializer_list<QWidget*>{ends_row_, spread_row_, list_}) {
    layout()->addWidget(row);
  }
}

void SpreadControls::list_ways(bool stepped) {
  const Study& study = document_.experiment().study;
  const bool sweep = study.kind == StudyKind::sweep;
  const bool by_instance = spec_.scope == ParameterSpec::Scope::instance;
  const bool drawable = (by_instance && (spec_.type == ParameterSpec::Type::real || sweep)) ||
                        (sweep && study.design != Design::grid) || target_law();
  std::vector<Way> ways{Way::fixed};
  if (drawable)
    ways.insert(ways.end(), {Way::uniform, Way::log_uniform, Way::normal, Way::log_normal});
  if (stepped ||
      (sweep ? study.design == Design::grid : drawable && study.kind == StudyKind::ensemble)) {
    ways.insert(ways.end(), {Way::steps, Way::log_steps, Way::list});
  }
  if (ways_->count() == std::ssize(ways)) return;
  constexpr std::array names{"Uniform", "Log-uniform", "Normal",    "Log-normal",
                             "Fixed",   "Steps",       "Log steps", "List"};
  ways_->clear();
  for (const Way way : ways) ways_->addItem(names.at(static_cast<int>(way)), static_cast<int>(way));
}

void SpreadControls::refresh() {
  const Experiment& experiment = document_.experiment();
  const auto law = target_law();
  const auto steps = target_steps();
  Way way = law ? static_cast<Way>(law->law) : Way::fixed;
  if (steps) way = steps->steps == 0 ? Way::list : steps->log ? Way::log_steps : Way::steps;
  const bool differ = mixed();
  list_ways(steps.has_value());
  ways_->setCurrentIndex(differ ? -1 : ways_->findData(static_cast<int>(way)));

  const bool fit = experiment.study.kind == StudyKind::fit;
  const bool ticked = fit && spec_.scope == ParameterSpec::Scope::instance;
  const bool listed = fit ? way != Way::fixed && way != Way::uniform : ways_->count() > 1;
  free_->setVisible(ticked);
  ways_->setVisible(listed);
  targets_->setVisible(elements_.size() > 1 && (ticked || listed));
  bool free = false;
  for (std::size_t i = 0; ticked && !free && i < elements_.size(); ++i) {
    free = target().value_or(i) == i && elements_.is_free(experiment, i);
  }
  free_->setChecked(free);
  show_figures(differ ? Way::fixed : way);
}

void SpreadControls::show_figures(Way way) {
  // An entry that blocks the run stays in sight.
  const auto blocks = [this](const char* part) { return document_.is_unreadable(field_ + part); };
  const bool counted = way == Way::steps || way == Way::log_steps || blocks("#steps");
  const bool ends = way <= Way::log_uniform || counted || blocks("#from") || blocks("#to");
  const bool spread = way == Way::normal || way == Way::log_normal || blocks("#spread");
  const bool listed = way == Way::list || blocks("#values");
  setVisible(ends || spread || listed);
  if (isHidden()) return;
  if (ends_row_ == nullptr) build_rows();
  ends_row_->setVisible(ends);
  count_row_->setVisible(counted);
  spread_row_->setVisible(spread);
  list_->setVisible(listed);

  const Variation law = target_law().value_or(Variation{});
  const Steps steps = target_steps().value_or(Steps{.from = law.from, .to = law.to});
  show_end(from_, steps.from);
  show_end(to_, steps.to);
  count_->show_value(QString::number(steps.steps));
  QStringList values;
  for (const double value : steps.values) values << exact(value);
  list_->show_value(values.join("  "));
  spread_label_->setText(law.law == Law::normal ? "standard deviation"
                                                : "standard deviation of the logarithm");
  spread_->show_value(exact(law.relative ? tidy(100 * law.spread, 15) : law.spread));
  relative_->setVisible(law.law == Law::normal);
  relative_->setCurrentIndex(law.relative ? 1 : 0);
}

}  // namespace throng::ui
