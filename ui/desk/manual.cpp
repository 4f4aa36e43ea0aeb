#include "ui/desk/manual.hpp"

#include <QAbstractTextDocumentLayout>
#include <QBoxLayout>
#include <QDialog>
#include <QDirIterator>
#include <QListWidget>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

namespace throng::ui {
namespace {

constexpr int picture_width = 640;

/// A heading as a link to it spells it.
QString anchor_of(const QString& heading) {
  static const QRegularExpression marks(R"([^\w\- ])",
                                        QRegularExpression::UseUnicodePropertiesOption);
  return heading.toLower().remove(marks).replace(' ', '-');
}

class Pages : public QTextBrowser {
 public:
  void show_page(const QUrl& page) {
    setSource(page);
    for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
      auto* table = qobject_cast<QTextTable*>(frame);
      if (table == nullptr) continue;
      QTextTableFormat format = table->format();
      format.setBorder(0);
      format.setCellPadding(4);
      table->setFormat(format);
    }
  }

  /// Qt gives Markdown's headings no anchors.
  void scroll_to(const QString& anchor) {
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
      if (block.blockFormat().headingLevel() == 0 || anchor_of(block.text()) != anchor) continue;
      const QAbstractTextDocumentLayout* layout = document()->documentLayout();
      // Asking for the size lays out the whole page, which gives the scroll bar its range.
      static_cast<void>(layout->documentSize());
      verticalScrollBar()->setValue(qRound(layout->blockBoundingRect(block).top()));
      return;
    }
  }

  QVariant loadResource(int type, const QUrl& name) override {
    QVariant found = QTextBrowser::loadResource(type, name);
    if (type != QTextDocument::ImageResource) return found;
    const QImage picture = QImage::fromData(found.toByteArray());
    return picture.width() > picture_width
               ? picture.scaledToWidth(picture_width, Qt::SmoothTransformation)
               : picture;
  }
};

class Manual : public QDialog {
 public:
  explicit Manual(QWidget* parent) : QDialog(parent) {
    setObjectName("manual");
    setWindowTitle("Throng's Manual");
    resize(960, 640);
    contents_->setAccessibleName("Pages");
    contents_->setWordWrap(true);
    contents_->setSpacing(2);
    pages_->setOpenLinks(false);
    pages_->document()->setDocumentMargin(16);
    auto* layout = new QHBoxLayout(this);
    layout->addWidget(contents_, 1);
    layout->addWidget(pages_, 3);
    list_pages();
    connect(contents_, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
      if (item != nullptr) pages_->show_page(item->data(Qt::UserRole).toUrl());
    });
    connect(pages_, &QTextBrowser::anchorClicked, this,
            [this](const QUrl& link) { turn_to(pages_->source().resolved(link)); });
    turn_to(QUrl("qrc:/docs/window.md"));
  }

 private:
  void list_pages() {
    for (QDirIterator files(":/docs", {"*.md"}, QDir::Files, QDirIterator::Subdirectories);
         files.hasNext();) {
      QFile page(files.next());
      if (!page.open(QIODevice::ReadOnly)) continue;
      auto* item = new QListWidgetItem(QString(page.readLine()).remove('#').trimmed(), contents_);
      item->setData(Qt::UserRole, QUrl("qrc" + page.fileName()));
    }
    contents_->sortItems();
  }

  void turn_to(const QUrl& page) {
    for (int row = 0; row < contents_->count(); ++row) {
      if (contents_->item(row)->data(Qt::UserRole) != page.adjusted(QUrl::RemoveFragment)) continue;
      contents_->setCurrentRow(row);
      pages_->scroll_to(page.fragment());
    }
  }

  QListWidget* contents_ = new QListWidget;
  Pages* pages_ = new Pages;
};

}  // namespace

void show_manual(QWidget* parent) {
  auto* dialog = parent->findChild<QDialog*>("manual");
  if (dialog == nullptr) dialog = new Manual(parent);
  dialog->show();
  dialog->raise();
}

}  // namespace throng::ui
