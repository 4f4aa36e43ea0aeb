#include "ui/desk/start_page.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QListWidget>
#include <QPainter>
#include <QStyledItemDelegate>
#include <algorithm>
#include <set>

#include "core/experiment/experiment_file.hpp"
#include "core/model/catalogue.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"

namespace throng::ui {
namespace {

constexpr QSize picture_size(208, 130);
constexpr int padding = 8;
constexpr int kind_role = Qt::UserRole;
/// Whether the form holds this example.
constexpr int loaded_role = Qt::UserRole + 1;

struct Card {
  Experiment experiment;
  QString kind;
  QImage picture;
  /// It is the first example of its model.
  bool leads = false;
};

std::vector<Card> read_cards() {
  std::vector<Card> cards;
  for (std::filesystem::path file : shipped_examples()) {
    const Experiment experiment = read_experiment(file);
    const QString model = std::filesystem::path(experiment.model).is_absolute()
                              ? "Typed equations"
                              : titled(find_model(experiment).title, experiment.model);
    cards.push_back({experiment,
                     experiment.study.kind == StudyKind::ensemble
                         ? model
                         : capitalised(name_of(experiment.study.kind)) + " · " + model,
                     QImage(qt(file.replace_extension(".png").string()))});
  }
  // Each model is in sight without scrolling.
  std::set<std::string> seen;
  for (Card& card : cards) card.leads = seen.insert(card.experiment.model).second;
  std::ranges::stable_partition(cards, &Card::leads);
  return cards;
}

class CardDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    const bool lit = option.state.testAnyFlags(QStyle::State_MouseOver | QStyle::State_HasFocus);
    const QRect picture(option.rect.topLeft() + QPoint(padding, padding), picture_size);
    painter->save();
    painter->setRenderHint(QPainter::SmoothPixmapTransform);
    painter->fillRect(picture, colour(grid_role));
    painter->drawImage(picture, index.data(Qt::DecorationRole).value<QImage>());
    painter->setPen(QPen(colour(lit ? QPalette::Highlight : border_role), lit ? 2 : 1));
    painter->drawRect(picture);
    if (index.data(loaded_role).toBool()) {
      painter->setPen(QPen(colour(QPalette::Highlight), 3));
      painter->drawRect(picture);
    }
    QRect text(picture.left(), picture.bottom() + 5, picture.width(),
               2 * option.fontMetrics.height());
    painter->setFont(scaled_font(0.95, true));
    painter->setPen(colour(QPalette::Text));
    QRect used;
    painter->drawText(text, Qt::TextWordWrap, index.data().toString(), &used);
    text.moveTop(text.top() + std::min(used.height(), text.height()) + 1);
    painter->setFont(scaled_font(0.9));
    painter->setPen(colour(muted_role));
    painter->drawText(text, Qt::TextSingleLine,
                      painter->fontMetrics().elidedText(index.data(kind_role).toString(),
                                                        Qt::ElideRight, text.width()));
    painter->restore();
  }

  [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option,
                               const QModelIndex& /*index*/) const override {
    return picture_size + QSize(2 * padding, 2 * padding + 3 * option.fontMetrics.height() + 4);
  }
};

class StartPage : public QWidget {
 public:
  explicit StartPage(Workspace& workspace) {
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    QLabel* title = plain_label("Press Run, or drag a slider");
    title->setFont(scaled_font(1.5));
    QLabel* advice = caption_label(
        "The result appears here as it grows. To start from something else, choose an example "
        "below, or drop an experiment or a result on this window.");
    list_->setObjectName("examples");
    list_->setAccessibleName("Examples");
    list_->setViewMode(QListView::IconMode);
    list_->setMovement(QListView::Static);
    list_->setResizeMode(QListView::Adjust);
    list_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    list_->setFrameShape(QFrame::NoFrame);
    list_->setItemDelegate(new CardDelegate(list_));
    list_->viewport()->setAttribute(Qt::WA_Hover);
    list_->viewport()->setCursor(Qt::PointingHandCursor);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(14, 14, 0, 0);
    for (QLabel* label : {title, advice}) {
      label->setIndent(padding);
      layout->addWidget(label);
    }
    layout->addWidget(list_, 1);
    // A click can raise both signals, and a double click raises them in turn.
    choice_.setSingleShot(true);
    for (const auto signal : {&QListWidget::clicked, &QListWidget::activated}) {
      connect(list_, signal, this, [this] { choice_.start(0); });
    }
    connect(&choice_, &QTimer::timeout, this, [this, &workspace] {
      if (list_->currentRow() >= 0) workspace.start_from(cards_.at(list_->currentRow()).experiment);
    });
    reader_.submit(read_cards, [this, &workspace](const std::vector<Card>& cards) {
      show_cards(cards);
      mark(workspace.document().experiment());
    });
    connect(&workspace.document(), &Document::model_changed, this,
            [this, &workspace] { mark(workspace.document().experiment()); });
  }

 private:
  void mark(const Experiment& loaded) {
    for (int row = 0; row < list_->count(); ++row) {
      const Experiment& example = cards_.at(row).experiment;
      list_->item(row)->setData(loaded_role,
                                example.title == loaded.title && example.model == loaded.model);
    }
  }

  void show_cards(const std::vector<Card>& cards) {
    cards_ = cards;
    for (const Card& card : cards) {
      auto* item = new QListWidgetItem(qt(card.experiment.title), list_);
      item->setData(Qt::DecorationRole, card.picture);
      item->setData(kind_role, card.kind);
      item->setToolTip(tooltip(qt(card.experiment.description)));
    }
  }

  QListWidget* list_ = new QListWidget;
  std::vector<Card> cards_;
  QTimer choice_;
  Background reader_;
};

}  // namespace

QWidget* make_start_page(Workspace& workspace) { return new StartPage(workspace); }

}  // namespace throng::ui
