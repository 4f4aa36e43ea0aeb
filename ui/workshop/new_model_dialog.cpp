#include "ui/workshop/new_model_dialog.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"

namespace throng::ui {

NewModelDialog::NewModelDialog(QWidget* window)
    : QDialog(window),
      folder_(new QLineEdit(QDir::home().filePath("my-model"))),
      from_(new QComboBox),
      summary_(caption_label()),
      problem_(caption_label()) {
  setWindowTitle("New Model");
  setAttribute(Qt::WA_DeleteOnClose);
  setMinimumWidth(34 * fontMetrics().height());
  folder_->setObjectName("model folder");
  from_->setObjectName("template");
  problem_->setObjectName("new model problem");
  problem_->setForegroundRole(problem_role);
  summary_->setMinimumHeight(2 * fontMetrics().height());
  summary_->setAlignment(Qt::AlignTop);
  auto* choose = new QPushButton("Choose…");
  auto* place = new QHBoxLayout;
  place->addWidget(folder_, 1);
  place->addWidget(choose);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  QPushButton* accept = buttons->addButton("Create", QDialogButtonBox::AcceptRole);
  accept->setObjectName("create");
  accept->setDefault(true);
  auto* layout = new QFormLayout(this);
  layout->addRow("&Start from", from_);
  layout->addRow("", summary_);
  layout->addRow("New folder", place);
  layout->addRow("", problem_);
  layout->addRow(buttons);

  connect(choose, &QPushButton::clicked, this, &NewModelDialog::browse);
  connect(buttons, &QDialogButtonBox::accepted, this, &NewModelDialog::create);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(from_, &QComboBox::currentIndexChanged, this,
          [this](int index) { summary_->setText(qt(templates_.at(index).summary)); });
  files_.submit(
      model_templates,
      [this](const std::vector<ModelTemplate>& templates) {
        templates_ = templates;
        for (const ModelTemplate& one : templates) from_->addItem(qt(one.title), qt(one.name));
      },
      [this](const Refusal& refusal) { problem_->setText(refusal.what()); });
}

void NewModelDialog::browse() {
  auto* dialog = new QFileDialog(this, "Folder for the Model", QFileInfo(folder_->text()).path());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(QFileDialog::Directory);
  connect(dialog, &QFileDialog::fileSelected, folder_, &QLineEdit::setText);
  dialog->open();
}

void NewModelDialog::create() {
  QString typed = folder_->text().trimmed();
  if (typed.startsWith("~/")) typed.replace(0, 1, QDir::homePath());
  if (typed.isEmpty()) {
    problem_->setText("Name a folder.");
    return;
  }
  files_.submit(
      [folder = path_of(typed), from = from_->currentData().toString().toStdString()] {
        return create_model(folder, from);
      },
      [this](const std::filesystem::path& experiment) {
        accept();
        Q_EMIT created(experiment);
      },
      [this](const Refusal& refusal) { problem_->setText(refusal.what()); });
}

}  // namespace throng::ui
