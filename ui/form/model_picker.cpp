#include "ui/form/model_picker.hpp"

#include <QAbstractItemView>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPainter>
#include <QStyledItemDelegate>
#include <algorithm>

#include "core/base/text.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/model/catalogue.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/form/entry.hpp"

namespace throng::ui {
namespace {

constexpr int sentence_role = Qt::UserRole + 1;

struct Catalogue {
  std::vector<Manifest> models;
  std::vector<ModelPicker::Example> examples;
};

Catalogue read_catalogue() {
  Catalogue catalogue{.models = shipped_models()};
  for (const auto& file : shipped_examples()) {
    catalogue.examples.push_back({file, read_experiment(file)});
    // Typed equations have no folder among the models, so their example stands for them.
    if (const std::filesystem::path model = catalogue.examples.back().experiment.model;
        model.is_absolute() && find_named(catalogue.models, model) == nullptr) {
      catalogue.models.push_back(
          {.name = model, .title = model.filename(), .summary = "Typed equations."});
    }
  }
  return catalogue;
}

/// A title in bold over its sentence.
class SentenceDelegate : public QStyledItemDelegate {
 public:
  explicit SentenceDelegate(QComboBox* list) : QStyledItemDelegate(list), list_(list) {}

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    const double tint = option.state.testFlag(QStyle::State_Selected) ? 0.15 : 0;
    painter->save();
    painter->fillRect(option.rect,
                      blend(colour(QPalette::Base), colour(QPalette::Highlight), tint));
    const QRect text = option.rect.adjusted(padding, padding, -padding, 0);
    painter->setFont(scaled_font(1, true));
    painter->setPen(colour(QPalette::Text));
    painter->drawText(text, Qt::TextSingleLine, index.data().toString());
    const int title_height = painter->fontMetrics().height();
    painter->setFont(scaled_font(0.9));
    painter->setPen(colour(muted_role));
    painter->drawText(text.adjusted(0, title_height + 2, 0, 0), Qt::TextWordWrap,
                      index.data(sentence_role).toString());
    painter->restore();
  }

  [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& /*option*/,
                               const QModelIndex& index) const override {
    const int width = list_->width() - 4 * padding;
    const QRect sentence =
        QFontMetrics(scaled_font(0.9))
            .boundingRect(0, 0, width, 0, Qt::TextWordWrap, index.data(sentence_role).toString());
    return {width,
            QFontMetrics(scaled_font(1, true)).height() + sentence.height() + 2 * padding + 2};
  }

 private:
  static constexpr int padding = 8;
  QComboBox* list_;
};

void add_item(QComboBox* list, const QString& title, const std::string& sentence, int key) {
  list->addItem(title, key);
  list->setItemData(list->count() - 1, qt(sentence).simplified(), sentence_role);
}

}  // namespace

ModelPicker::ModelPicker(const Document& document)
    : document_(document),
      model_list_(narrow_combo("model", 10)),
      example_list_(narrow_combo("example", 10)),
      summary_(caption_label()),
      description_(caption_label()) {
  model_list_->setFont(scaled_font(1.1, true));
  model_list_->setAccessibleName("Model");
  example_list_->setAccessibleName("Example");
  example_list_->setPlaceholderText("Choose an example");
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(14, 12, 14, 10);
  layout->setSpacing(5);
  layout->addWidget(model_list_);
  layout->addWidget(summary_);

  layout->addWidget(example_list_);
  layout->addWidget(description_);
  for (QComboBox* list : {model_list_, example_list_}) {
    list->setItemDelegate(new SentenceDelegate(list));
  }

  connect(model_list_, &QComboBox::activated, this, &ModelPicker::choose_model);
  connect(example_list_, &QComboBox::activated, this, [this] {
    Q_EMIT chosen(examples_.at(example_list_->currentData().toInt()).experiment);
    refresh();
  });
  connect(&document, &Document::model_changed, this, &ModelPicker::refresh);
  reader_.submit(
      read_catalogue,
      [this](const Catalogue& catalogue) {
        models_ = catalogue.models;
        examples_ = catalogue.examples;
        for (const Manifest& model : models_) {
          add_item(model_list_, titled(model.title, model.name), model.summary,
                   model_list_->count());
        }
        refresh();
      },
      [this](const Refusal& refusal) {
        summary_->setText(refusal.what());
        summary_->show();
      });
}

void ModelPicker::choose_model(int item) {
  const std::string& name = models_.at(item).name;
  if (name == document_.experiment().model) return;
  const auto example = std::ranges::find_if(
      examples_, [&](const Example& other) { return other.experiment.model == name; });
  Q_EMIT chosen(example != examples_.end() ? example->experiment : Experiment{.model = name});
  refresh();
}

void ModelPicker::refresh() {
  const Experiment& experiment = document_.experiment();
  const auto shipped = std::ranges::find(models_, experiment.model, &Manifest::name);
  const bool listed = shipped != models_.end();
  const Manifest* model = listed ? &*shipped : document_.manifest().get();
  model_list_->setPlaceholderText(model != nullptr ? titled(model->title, model->name)
                                                   : "Choose a model");
  model_list_->setCurrentIndex(listed ? static_cast<int>(shipped - models_.begin()) : -1);
  summary_->setText(model != nullptr ? qt(model->summary) : QString());

  example_list_->clear();
  int current = -1;
  for (std::size_t i = 0; i < examples_.size(); ++i) {
    const Experiment& example = examples_[i].experiment;
    if (example.model != experiment.model) continue;
    if (example.title == experiment.title && !example.title.empty()) {
      current = example_list_->count();
    }
    add_item(example_list_, titled(example.title, examples_[i].file.stem().string()),
             example.description, static_cast<int>(i));
  }
  example_list_->setCurrentIndex(current);
  example_list_->setVisible(example_list_->count() > 0);
  // The form needs the room more than a long description does.
  constexpr int longest = 220;
  const QString description = qt(experiment.description).simplified();
  description_->setText(description.size() > longest ? description.left(longest) + "…"
                                                     : description);
  description_->setToolTip(tooltip(description));
  description_->setVisible(!description.isEmpty());
  summary_->setVisible(description.isEmpty());
  model_list_->setToolTip(tooltip(summary_->text()));
}

}  // namespace throng::ui
