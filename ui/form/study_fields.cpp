#include "ui/form/study_fields.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QListWidget>
#include <QToolButton>
#include <algorithm>

#include "core/base/text.hpp"
#include "core/stats/estimates.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"

namespace throng::ui {
namespace {

using Applies = bool (*)(const Study&);

bool is_fit(const Study& study) { return study.kind == StudyKind::fit; }
bool is_global_fit(const Study& study) { return is_fit(study) && !study.fit.local; }

class StudyField : public Field {
 public:
  StudyField(Document& document, const std::string& key, const QString& title, const QString& help,
             Applies applies)
      : Field(document, "study." + key, help), title_(title), applies_(applies) {
    QLabel* label = plain_label(title);
    label->setToolTip(tooltip("In an experiment file: " + qt(key)));
    head_->addWidget(label, 1);
    body()->addLayout(head_);
  }

  [[nodiscard]] bool applies() const override { return applies_(study()); }

  /// Adds a control to the label's row, with what brings it into line with the study.
  StudyField* with(QWidget* control, std::function<void(const Study&)> show) {
    control->setObjectName(qt(field()));
    control->setAccessibleName(title_);
    head_->addWidget(control);
    show_ = std::move(show);
    return this;
  }

  /// An empty line, which `read` gets too, stands for what `if_empty` says.
  StudyField* with_entry(const QString& if_empty, void (*read)(const QString&, Study&),
                         QString (*text_of)(const Study&)) {
    auto* entry =
        new Entry(document(), field(), [read](const QString& text, Experiment& experiment) {
          read(text.trimmed(), experiment.study);
        });
    entry->setPlaceholderText(if_empty);
    entry->setAlignment(Qt::AlignRight);
    entry->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    return with(entry, [entry, text_of](const Study& study) { entry->show_value(text_of(study)); });
  }

  void edit(const std::function<void(Study&)>& change) {
    document().edit(field(), [&](Experiment& experiment) { change(experiment.study); });
  }

 protected:
  void show_value() override { show_(study()); }
  [[nodiscard]] const Study& study() const { return document().experiment().study; }

 private:
  QString title_;
  Applies applies_;
  QHBoxLayout* head_ = new QHBoxLayout;
  std::function<void(const Study&)> show_;
};

/// The targets after the first, which stands under the form.
class TargetsField : public StudyField {
 public:
  explicit TargetsField(Document& document)
      : StudyField(document, "until", "Further precisions",
                   "The run goes on until these are reached too.",
                   [](const Study& study) { return !study.until.empty(); }) {
    add_->setText("Add");
    with(add_, [this](const Study& study) { show_targets(study); });
    add_->setObjectName("study.until#add");
    connect(add_, &QToolButton::clicked, this, [this] {
      edit([this](Study& study) {
        study.until.push_back({.output = unaimed().front(), .within = 0.001, .relative = true});
      });
    });
  }

 private:
  struct Row {
    QWidget* widget;
    QComboBox* output;
    Entry* within;
  };

  /// The outputs that have no target yet.
  [[nodiscard]] std::vector<std::string> unaimed() const {
    std::vector<std::string> names;
    if (document().plan() == nullptr) return names;
    for (const Output* output : shown_scalars(*document().plan())) {
      if (std::ranges::count(study().until, output->name, &Target::output) == 0)
        names.push_back(output->name);
    }
    return names;
  }

  void add_row() {
    const std::size_t at = rows_.size() + 1;
    const std::string name = field() + "#" + std::to_string(at);
    QComboBox* output = narrow_combo(name + "output", 10);
    output->setAccessibleName("Output");
    auto* within = new Entry(document(), name, [at](const QString& text, Experiment& experiment) {
      if (at < experiment.study.until.size()) read_within(text, experiment.study.until[at]);
    });
    within->setAccessibleName("Within");
    auto* remove = new QToolButton;
    remove->setText("×");
    remove->setAccessibleName("Remove this precision");
    remove->setObjectName(qt(name + "remove"));
    connect(output, &QComboBox::textActivated, this, [this, at](const QString& text) {
      edit([&](Study& study) { study.until.at(at).output = text.toStdString(); });
    });
    connect(remove, &QToolButton::clicked, this, [this, at] {
      edit([&](Study& study) {
        study.until.erase(study.until.begin() + static_cast<std::ptrdiff_t>(at));
      });
    });
    rows_.push_back(
        {row_of({output, side_label("within"), within, remove}, false), output, within});
    body()->addWidget(rows_.back().widget);
  }

  void show_targets(const Study& study) {
    const std::vector<std::string> others = unaimed();
    add_->setEnabled(!others.empty());
    while (rows_.size() + 1 < study.until.size()) add_row();
    for (std::size_t at = 1; const Row& row : rows_) {
      row.widget->setVisible(at < study.until.size());
      if (at >= study.until.size()) continue;
      const Target& target = study.until[at++];
      row.output->clear();
      row.output->addItem(qt(target.output));
      for (const std::string& other : others) row.output->addItem(qt(other));
      row.within->show_value(within_text(target));
    }
  }

  QToolButton* add_ = new QToolButton;
  std::vector<Row> rows_;
};

/// A tick for each number that is drawn.
class CoverField : public StudyField {
 public:
  explicit CoverField(Document& document)
      : StudyField(
            document, "over", "Parameters to cover",
            "Those left out are drawn afresh for each instance, as noise.", [](const Study& study) {
              return study.kind == StudyKind::sensitivity ||
                     (study.kind == StudyKind::sweep &&
                      (study.design == Design::sobol || study.design == Design::latin_hypercube));
            }) {
    auto* all = new QToolButton;
    all->setText("All");
    with(all, [this, all](const Study& study) {
      all->setEnabled(!study.over.empty());
      if (applies()) show_ticks(study);
    });
    list_->setObjectName("study.over#list");
    list_->setAccessibleName("Parameters to cover");
    body()->addWidget(list_);
    connect(all, &QToolButton::clicked, this,
            [this] { edit([](Study& study) { study.over.clear(); }); });
    connect(list_, &QListWidget::itemChanged, this, &CoverField::commit);
  }

 private:
  void show_ticks(const Study& study) {
    const QSignalBlocker blocker(list_);
    QStringList drawn;
    if (const Plan* plan = document().plan()) {
      for (const Parameter& parameter : plan->parameters) {
        if (parameter.variation) drawn << qt(parameter.name);
      }
    }
    if (std::exchange(drawn_, drawn) != drawn) {
      list_->clear();
      list_->addItems(drawn);
    }
    list_->setFixedHeight(std::clamp(list_->count(), 1, 8) * (fontMetrics().height() + 2) + 6);
    for (int row = 0; row < list_->count(); ++row) {
      const auto names_it = [name = drawn[row].toStdString()](const std::string& whole) {
        return is_within(name, whole);
      };
      const bool covered = study.over.empty() || std::ranges::any_of(study.over, names_it);
      list_->item(row)->setCheckState(covered ? Qt::Checked : Qt::Unchecked);
    }
  }

  void commit() {
    std::vector<std::string> ticked;
    for (int row = 0; row < list_->count(); ++row) {
      if (list_->item(row)->checkState() == Qt::Checked)
        ticked.push_back(drawn_[row].toStdString());
    }
    // The last tick stays, since an empty list means all.
    if (ticked.empty()) return show_ticks(study());
    if (std::ssize(ticked) == list_->count()) ticked.clear();
    edit([&](Study& study) { study.over = ticked; });
  }

  QListWidget* list_ = new QListWidget;
  QStringList drawn_;
};

Field* statistic_field(Document& document) {
  auto* field = new StudyField(document, "statistic", "The objective is",
                               "This sets the scale of the standard errors.", is_fit);
  QComboBox* list = narrow_combo({}, 16);
  list->addItems({"As the model says", "Something else", "A log-likelihood", "A chi-square",
                  "A sum of squares"});
  QObject::connect(list, &QComboBox::activated, field, [field](int item) {
    field->edit([item](Study& study) {
      study.fit.statistic.reset();
      if (item > 0) study.fit.statistic = static_cast<Statistic>(item - 1);
    });
  });
  return field->with(list, [list](const Study& study) {
    list->setCurrentIndex(study.fit.statistic ? 1 + static_cast<int>(*study.fit.statistic) : 0);
  });
}

Field* common_numbers_field(Document& document) {
  auto* field =
      new StudyField(document, "common_random_numbers", "Common random numbers",
                     "All candidates get the same, so that a noisy objective is smooth.", is_fit);
  auto* tick = new QCheckBox;
  QObject::connect(tick, &QCheckBox::clicked, field, [field](bool on) {
    field->edit([on](Study& study) { study.fit.common_random_numbers = on; });
  });
  return field->with(
      tick, [tick](const Study& study) { tick->setChecked(study.fit.common_random_numbers); });
}

QString unless_zero(std::uint64_t count) { return count == 0 ? QString() : QString::number(count); }

}  // namespace

void read_within(const QString& text, Target& target) {
  const bool relative = text.trimmed().endsWith('%');
  const double within = read_number(text.trimmed().chopped(relative ? 1 : 0));
  if (within <= 0) throw Refusal({}, "The precision must be above 0.");
  target.within = relative ? tidy(within / 100, 15) : within;
  target.relative = relative;
}

QString within_text(const Target& target) {
  return target.relative ? exact(tidy(100 * target.within, 15)) + "%" : exact(target.within);
}

std::vector<Field*> make_study_fields(Document& document) {
  const auto field = [&](const char* key, const char* title, const char* help, Applies applies) {
    return new StudyField(document, key, title, help, applies);
  };
  return {
      new TargetsField(document),
      new CoverField(document),
      field("goal", "Good enough", "The search ends once it has an objective this good.", is_fit)
          ->with_entry(
              "none",
              [](const QString& text, Study& study) {
                study.fit.goal = text.isEmpty() ? std::nullopt : std::optional(read_number(text));
              },
              [](const Study& study) {
                return study.fit.goal ? exact(*study.fit.goal) : QString();
              }),
      field("searches", "Searches", "The most independent searches.", is_global_fit)
          ->with_entry(
              "automatic",
              [](const QString& text, Study& study) {
                study.fit.searches = text.isEmpty() ? 0 : read_count(text, 1, 100'000);
              },
              [](const Study& study) { return unless_zero(study.fit.searches); }),
      field("population", "Population", "The candidates in each generation of a search.",
            is_global_fit)
          ->with_entry(
              "automatic",
              [](const QString& text, Study& study) {
                study.fit.population = text.isEmpty() ? 0 : read_count(text, 4, 16'384);
              },
              [](const Study& study) { return unless_zero(study.fit.population); }),
      field("perturb", "Start away by (%)", "The search starts this far above or below each value.",
            [](const Study& study) { return is_fit(study) && study.fit.local; })
          ->with_entry(
              "0",
              [](const QString& text, Study& study) {
                const double percent = text.isEmpty() ? 0 : read_number(text);
                if (percent < 0 || percent >= 100)
                  throw Refusal({}, "It must be from 0 to below 100.");
                study.fit.perturb = tidy(percent / 100, 15);
              },
              [](const Study& study) { return exact(tidy(100 * study.fit.perturb, 15)); }),
      statistic_field(document),
      common_numbers_field(document),
      field("rows", "Instances to list",
            "The first so many get a row in the result, for Explore and for export. Rows take most "
            "of its room on disk. The means count every instance.",
            [](const Study&) { return true; })
          ->with_entry(
              {},
              [](const QString& text, Study& study) {
                study.rows = read_count(text, 0, size_limit);
              },
              [](const Study& study) { return QString::number(study.rows); })};
}

}  // namespace throng::ui
