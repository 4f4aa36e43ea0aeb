#include "ui/form/parameter_field.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QPlainTextEdit>
#include <QToolButton>
#include <algorithm>
#include <climits>
#include <cmath>

#include "core/base/text.hpp"
#include "core/experiment/experiment_file.hpp"
#include "ui/base/dialogs.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/form/number_field.hpp"
#include "ui/state/elements.hpp"

namespace throng::ui {
namespace {

using Type = ParameterSpec::Type;

/// Beyond this many cells a grid is no easier to read than a list, and slow to build.
constexpr std::size_t grid_limit = 256;

QString help_text(const ParameterSpec& spec) {
  QStringList parts{qt(spec.help)};
  // Ends that only keep the arithmetic safe are no news.
  const auto limits = [](double end) { return std::abs(end) < 1e9; };
  if (limits(spec.min) && limits(spec.max)) {
    parts << QString("From %1 to %2.").arg(exact(spec.min), exact(spec.max));
  } else if (limits(spec.min)) {
    parts << QString("At least %1.").arg(exact(spec.min));
  } else if (limits(spec.max)) {
    parts << QString("At most %1.").arg(exact(spec.max));
  }
  if (spec.type == Type::boolean || spec.type == Type::choice) parts.resize(1);
  if (!spec.fields.empty()) {
    QStringList keys;
    for (const std::string& key : spec.fields) keys << qt(key);
    parts << "Keys: " + keys.join(", ") + ".";
  }
  return parts.join(' ').trimmed();
}

QToolButton* small_button(const QString& text, const QString& purpose, const std::string& name) {
  auto* button = new QToolButton;
  button->setText(text);
  button->setToolTip(purpose);
  button->setAccessibleName(purpose);
  button->setObjectName(qt(name));
  button->setAutoRaise(true);
  QSizePolicy policy = button->sizePolicy();
  policy.setRetainSizeWhenHidden(true);
  button->setSizePolicy(policy);
  return button;
}

/// A choice or a boolean, which a sweep's grid can take through all of its values.
class ListedField : public ParameterField {
 public:
  ListedField(Document& document, std::size_t index, QWidget* control)
      : ParameterField(document, index), control_(control) {
    control->setObjectName(qt(field()));
    each_->setObjectName(qt(field() + "#each"));
    add_to_head(control);
    add_to_head(each_);
    connect(each_, &QCheckBox::clicked, this, [this, &document](bool each) {
      const std::vector<std::string> flags{"false", "true"};
      document.edit(field(), [&](Experiment& experiment) {
        experiment.unassign(spec().name);
        if (!each) return;
        assign(experiment, spec().name,
               Steps{.texts = spec().choices.empty() ? flags : spec().choices});
      });
    });
  }

 protected:
  void show_value() override {
    ParameterField::show_value();
    const Study& study = document().experiment().study;
    const bool swept = std::holds_alternative<Steps>(value_of(spec()));
    each_->setVisible(swept || (study.kind == StudyKind::sweep && study.design == Design::grid));
    each_->setChecked(swept);
    control_->setEnabled(!swept);
  }

 private:
  QWidget* control_;
  QCheckBox* each_ = new QCheckBox("Sweep");
};

class BooleanField : public ListedField {
 public:
  BooleanField(Document& document, std::size_t index, QCheckBox* box = new QCheckBox)
      : ListedField(document, index, box), box_(box) {
    connect(box_, &QCheckBox::clicked, this, [this, &document](bool on) {
      document.edit(field(), [&](Experiment& experiment) { assign(experiment, spec().name, on); });
    });
  }

 private:
  void show_value() override {
    ListedField::show_value();
    box_->setChecked(value_of(spec()) == Value(true));
  }

  QCheckBox* box_;
};

class ChoiceField : public ListedField {
 public:
  ChoiceField(Document& document, std::size_t index, QComboBox* choices = narrow_combo({}, 14))
      : ListedField(document, index, choices), choices_(choices) {
    for (const std::string& choice : spec().choices) choices_->addItem(qt(choice));
    connect(choices_, &QComboBox::textActivated, this, [this, &document](const QString& choice) {
      document.edit(field(), [&](Experiment& experiment) {
        assign(experiment, spec().name, choice.toStdString());
      });
    });
  }

 private:
  void show_value() override {
    ListedField::show_value();
    const Value value = value_of(spec());
    const auto* choice = std::get_if<std::string>(&value);
    choices_->setCurrentIndex(choice != nullptr ? choices_->findText(qt(*choice)) : -1);
  }

  QComboBox* choices_;
};

class TextField : public ParameterField {
 public:
  TextField(Document& document, std::size_t index)
      : ParameterField(document, index),
        entry_(new Entry(document, field(), [this](const QString& text, Experiment& experiment) {
          assign(experiment, spec().name, text.toStdString());
        })) {
    body()->addWidget(entry_);
  }

 private:
  void show_value() override {
    ParameterField::show_value();
    const Value value = value_of(spec());
    const auto* text = std::get_if<std::string>(&value);
    entry_->show_value(qt(text != nullptr ? *text : to_toml(value)));
  }

  Entry* entry_;
};

/// The value as it would stand in an experiment file.
class TomlField : public ParameterField {
 public:
  TomlField(Document& document, std::size_t index) : ParameterField(document, index) {
    editor_->setObjectName(qt(field()));
    QFont font = scaled_font(0.9);
    font.setFamily("monospace");
    editor_->setFont(font);
    editor_->setTabChangesFocus(true);
    body()->addWidget(editor_);
    connect(editor_, &QPlainTextEdit::textChanged, this, &TomlField::commit);
  }

 private:
  void commit() {
    const std::string text = editor_->toPlainText().trimmed().toStdString();
    try {
      const Value value = parse_value(text.empty() ? "[]" : text, {.field = field()});
      shown_ = value;
      document().continue_edit(
          field(), [&](Experiment& experiment) { assign(experiment, spec().name, value); });
    } catch (const Refusal& refusal) {
      shown_.reset();
      document().set_unreadable(field(), refusal.cause());
    }
  }

  void show_value() override {
    ParameterField::show_value();
    const Value value = value_of(spec());
    if (!document().is_unreadable(field()) && shown_ != value) {
      shown_ = value;
      const QSignalBlocker blocker(editor_);
      editor_->setPlainText(qt(to_toml(value)));
    }
    const int lines = editor_->document()->characterCount() > 30 ? 7 : 3;
    editor_->setFixedHeight(lines * editor_->fontMetrics().lineSpacing());
  }

  QPlainTextEdit* editor_ = new QPlainTextEdit;
  std::optional<Value> shown_;
};

class InputField : public Field {
 public:
  InputField(Document& document, const InputSpec& input)
      : Field(document, "data." + input.name, {}),
        name_(input.name),
        help_(qt(input.help)),
        help_label_(caption_label(help_)),
        path_(new Entry(document, field(),
                        [this](const QString& text, Experiment& experiment) {
                          set_path(experiment, text.trimmed());
                        })),
        clear_(small_button("×", "Use no file", field() + "#clear")) {
    const QString title = titled(input.label, input.name);
    path_->setPlaceholderText("No file");
    path_->setAccessibleName(title);
    QToolButton* browse = small_button("Choose…", "Choose a file", field() + "#choose");
    browse->setAutoRaise(false);
    auto* row = new QHBoxLayout;
    row->setSpacing(6);
    row->addWidget(plain_label(title));
    QToolButton* explain = small_button("?", "What this file holds", field() + "#help");
    explain->setCheckable(true);
    explain->setVisible(!help_.isEmpty());
    help_label_->hide();
    connect(explain, &QToolButton::toggled, help_label_, &QWidget::setVisible);
    row->addWidget(explain);
    row->addWidget(path_, 1);
    row->addWidget(browse);
    row->addWidget(clear_);
    body()->addLayout(row);
    body()->addWidget(help_label_);
    connect(clear_, &QToolButton::clicked, this, [this] { choose({}); });
    connect(browse, &QToolButton::clicked, this, [this, title] {
      ask_what_to_read(this, title, {},
                       [this](const std::filesystem::path& file) { choose(qt(file.string())); });
    });
  }

 private:
  void set_path(Experiment& experiment, const QString& path) const {
    if (path.isEmpty()) {
      experiment.data.erase(name_);
    } else {
      experiment.data[name_] = std::filesystem::absolute(path_of(path));
    }
  }

  void choose(const QString& path) {
    document().edit(field(), [&](Experiment& experiment) { set_path(experiment, path); });
  }

  void show_value() override {
    const auto& data = document().experiment().data;
    const std::filesystem::path path = data.contains(name_) ? data.at(name_) : "";
    path_->show_value(qt(path.string()), qt(path.filename().string()));
    path_->setToolTip(tooltip(path.empty() ? help_ : qt(path.string())));
    clear_->setVisible(!path.empty());
  }

  std::string name_;
  QString help_;
  QLabel* help_label_;
  Entry* path_;
  QToolButton* clear_;
};

}  // namespace

ParameterField::ParameterField(Document& document, std::size_t index)
    : Field(document, "parameters." + document.manifest()->parameters.at(index).name,
            help_text(document.manifest()->parameters.at(index))),
      manifest_(document.manifest()),
      index_(index),
      head_(new QHBoxLayout),
      reset_(small_button("↺", "Back to the default", field() + "#reset")) {
  // A word joiner keeps a unit such as 1/min on one line.
  QLabel* label = plain_label(title_of(spec()).replace("/", "/\u2060"));
  label->setWordWrap(true);
  label->setMinimumWidth(60);
  label->setToolTip(tooltip("In an experiment file: " + qt(spec().name)));
  head_->addWidget(label, 1);
  head_->addWidget(reset_);
  body()->addLayout(head_);
  connect(reset_, &QToolButton::clicked, this, [this, &document] {
    document.edit(field(), [&](Experiment& experiment) { experiment.unassign(spec().name); });
  });
}

void ParameterField::add_to_head(QWidget* control) {
  control->setAccessibleName(title_of(spec()));
  head_->insertWidget(head_->count() - 1, control);
}

Value ParameterField::value_of(const ParameterSpec& parameter) const {
  if (const Assignment* given = document().experiment().find(parameter.name)) return given->value;
  const Plan* plan = document().plan();
  const Parameter* planned =
      plan != nullptr ? find_named(plan->parameters, parameter.name) : nullptr;
  if (planned != nullptr && parameter.type == Type::boolean) return planned->default_value != 0;
  if (planned != nullptr && parameter.type == Type::choice) {
    return parameter.choices.at(static_cast<std::size_t>(planned->default_value));
  }
  return parameter.default_value;
}

bool ParameterField::applies() const {
  return std::ranges::all_of(spec().when, [this](const auto& rule) {
    const ParameterSpec* choice = manifest_->parameter(rule.first);
    return choice == nullptr || std::holds_alternative<Steps>(value_of(*choice)) ||
           std::ranges::any_of(rule.second, [&](const std::string& wanted) {
             return value_of(*choice) == Value(wanted);
           });
  });
}

void ParameterField::show_value() {
  const auto is_mine = [this](const Assignment& given) {
    return is_within(given.name, spec().name);
  };
  reset_->setVisible(std::ranges::any_of(document().experiment().parameters, is_mine) ||
                     document().problem(field()));
}

bool has_number_field(const Document& document, std::size_t index) {
  const ParameterSpec& spec = document.manifest()->parameters.at(index);
  if (spec.type != Type::real && spec.type != Type::integer) return false;
  if (spec.axes.empty()) return true;
  return document.plan() != nullptr &&
         Elements(*document.manifest(), index, document.plan()).size() <= grid_limit;
}

Field* make_parameter_field(Document& document, std::size_t index) {
  if (has_number_field(document, index)) return new NumberField(document, index);
  switch (document.manifest()->parameters.at(index).type) {
    case Type::boolean:
      return new BooleanField(document, index);
    case Type::choice:
      return new ChoiceField(document, index);
    case Type::text:
      return new TextField(document, index);
    default:
      return new TomlField(document, index);
  }
}

Field* make_input_field(Document& document, const InputSpec& input) {
  return new InputField(document, input);
}

}  // namespace throng::ui
