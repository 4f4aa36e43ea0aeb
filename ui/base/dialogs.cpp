#include "ui/base/dialogs.hpp"

#include <QAbstractButton>
#include <QFileDialog>
#include <QGridLayout>

#include "ui/base/wording.hpp"

namespace throng::ui {
namespace {

void open_dialog(QFileDialog* dialog, const Chosen& chosen) {
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(dialog, &QFileDialog::fileSelected, dialog,
                   [chosen](const QString& file) { chosen(path_of(file)); });
  dialog->open();
}

}  // namespace

QMessageBox* message_box(QWidget* parent, QMessageBox::Icon icon, const QString& text) {
  auto* box = new QMessageBox(icon, "Throng", {}, QMessageBox::NoButton, parent);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->setTextFormat(Qt::PlainText);
  box->setText(text);
  return box;
}

void report_problem(QWidget* parent, const QString& what, const QString& why) {
  message_box(parent, QMessageBox::Warning, what + "\n\n" + why)->open();
}

void confirm_deletion(QWidget* parent, const QString& question, const std::function<void()>& then) {
  QMessageBox* box = message_box(parent, QMessageBox::Question, question);
  box->setStandardButtons(QMessageBox::Yes | QMessageBox::Cancel);
  box->button(QMessageBox::Yes)->setText("Delete");
  box->setDefaultButton(QMessageBox::Cancel);
  QObject::connect(box, &QDialog::finished, parent, [then](int answer) {
    if (answer == QMessageBox::Yes) then();
  });
  box->open();
}

void ask_where_to_write(QWidget* parent, const QString& title, const QStringList& filters,
                        const std::filesystem::path& suggestion, const Chosen& chosen,
                        QWidget* extra) {
  auto* dialog = new QFileDialog(parent, title, qt(suggestion.parent_path().string()));
  if (extra != nullptr) {
    // The desktop's own dialog has no room for it.
    dialog->setOption(QFileDialog::DontUseNativeDialog);
    auto* grid = static_cast<QGridLayout*>(dialog->layout());
    grid->addWidget(extra, grid->rowCount(), 0, 1, -1);
  }
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setNameFilters(filters);
  const auto follow = [dialog](const QString& filter) {
    dialog->setDefaultSuffix(filter.section("*.", 1, 1).section(')', 0, 0));
  };
  follow(filters.front());
  QObject::connect(dialog, &QFileDialog::filterSelected, dialog, follow);
  dialog->selectFile(qt(suggestion.filename().string()) + "." + dialog->defaultSuffix());
  open_dialog(dialog, chosen);
}

void ask_what_to_read(QWidget* parent, const QString& title, const QString& filter,
                      const Chosen& chosen, const std::filesystem::path& folder) {
  auto* dialog = new QFileDialog(parent, title, qt(folder.string()), filter);
  dialog->setFileMode(QFileDialog::ExistingFile);
  open_dialog(dialog, chosen);
}

}  // namespace throng::ui
