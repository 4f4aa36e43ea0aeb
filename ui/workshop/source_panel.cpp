#include "ui/workshop/source_panel.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QPushButton>
#include <QRegularExpression>
#include <QTabWidget>

#include "core/base/files.hpp"
#include "core/equations/translation.hpp"
#include "core/model/source_files.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/workshop/code_editor.hpp"

namespace throng::ui {
namespace fs = std::filesystem;
namespace {

constexpr int settle_ms = 60;
constexpr int pause_ms = 500;
constexpr std::uint64_t manifest_bytes_limit = 16'000'000;

}  // namespace

SourcePanel::SourcePanel()
    : tabs_(new QTabWidget),
      message_(caption_label()),
      follow_(new QCheckBox("As I type")),
      save_(new QPushButton("Save and Run")) {
  tabs_->setDocumentMode(true);
  tabs_->setTabPosition(QTabWidget::South);
  message_->setObjectName("source message");
  message_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  save_->setObjectName("save source");
  auto* foot = new QHBoxLayout;
  foot->setContentsMargins(10, 4, 10, 8);
  foot->addWidget(message_, 1);
  foot->addWidget(save_, 0, Qt::AlignBottom);
  foot->addWidget(follow_, 0, Qt::AlignBottom);
  follow_->setObjectName("follow typing");
  follow_->setToolTip("Save and run at each pause in typing");
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(tabs_, 1);
  layout->addLayout(foot);

  settle_.setSingleShot(true);
  settle_.setInterval(settle_ms);
  connect(&settle_, &QTimer::timeout, this, &SourcePanel::read);
  for (const auto signal :
       {&QFileSystemWatcher::fileChanged, &QFileSystemWatcher::directoryChanged}) {
    connect(&watcher_, signal, &settle_, qOverload<>(&QTimer::start));
  }
  connect(save_, &QPushButton::clicked, this, [this] { save([this] { Q_EMIT saved(); }); });
  connect(tabs_, &QTabWidget::tabBarClicked, this, &SourcePanel::refresh, Qt::QueuedConnection);
  pause_.setSingleShot(true);
  pause_.setInterval(pause_ms);
  connect(&pause_, &QTimer::timeout, this, [this] {
    if (follow_->isChecked() && modified()) save_->click();
  });
  refresh();
}

void SourcePanel::set_folder(const fs::path& folder) {
  folder_ = folder;
  follow_->setChecked(false);
  for (const auto& [name, editor] : std::exchange(editors_, {})) delete editor;
  const QStringList watched = watcher_.files() + watcher_.directories();
  if (!watched.isEmpty()) watcher_.removePaths(watched);
  error_.clear();
  read();
  refresh();
}

fs::path SourcePanel::directory() const {
  return is_equations_file(folder_) ? folder_.parent_path() : folder_;
}

bool SourcePanel::is_example() const { return directory() == resource_folder() / "examples"; }

bool SourcePanel::modified() const {
  return std::ranges::any_of(editors_,
                             [](const auto& entry) { return entry.second->isModified(); });
}

void SourcePanel::read() {
  reader_.drop_stale();
  if (folder_.empty()) return;
  if (writer_.busy()) {
    settle_.start();
    return;
  }
  reader_.submit(
      [folder = folder_] {
        if (is_equations_file(folder)) {
          return Texts{{folder.filename(), read_file(folder, manifest_bytes_limit)}};
        }
        Texts texts = model_files({.folder = folder});
        texts["model.toml"] = read_file(folder / "model.toml", manifest_bytes_limit);
        return texts;
      },
      [this](const Texts& texts) { take(texts); },
      [this](const Refusal& refusal) { show_error(refusal.what()); });
}

void SourcePanel::add_editor(const std::string& name) {
  auto* editor = editors_[name] = new CodeEditor(qt(name));
  tabs_->insertTab(name == "model.cpp" ? 0 : name == "model.toml" ? 1 : tabs_->count(), editor, {});
  connect(editor, &CodeEditor::modificationChanged, this, &SourcePanel::refresh);
  connect(editor, &CodeEditor::textChanged, &pause_, qOverload<>(&QTimer::start));
  connect(editor, &CodeEditor::save_wanted, save_, &QPushButton::click);
}

void SourcePanel::take(const Texts& texts) {
  const bool first = editors_.empty();
  bool changed = false;
  QString clash;
  QStringList paths{qt(directory().string())};
  for (const auto& [name, text] : texts) {
    paths << qt((directory() / name).string());
    const bool known = editors_.contains(name);
    if (!known) add_editor(name);
    if (known && editors_[name]->on_disk == qt(text)) continue;
    changed |= known;
    // Saving would replace each byte that the editor could not read.
    editors_[name]->setReadOnly(is_example() || !QByteArrayView(text).isValidUtf8());
    if (!editors_[name]->take_from_disk(qt(text))) clash = qt(name);
  }
  // A file that was replaced by another is no longer watched.
  for (const QString& path : paths) watcher_.addPath(path);
  if (first) tabs_->setCurrentIndex(0);
  show_error(clash.isEmpty() ? error_
                             : clash + " was changed elsewhere. Saving here would replace that.");
  if (changed && clash.isEmpty()) Q_EMIT saved();
}

void SourcePanel::save(const std::function<void()>& then) {
  Texts edited;
  for (const auto& [name, editor] : editors_) {
    if (editor->isModified()) edited[name] = editor->text().toStdString();
  }
  reader_.drop_stale();
  writer_.submit(
      [edited, into = directory()] {
        for (const auto& [name, text] : edited) replace_file(into / name, text);
      },
      [this, edited, then, folder = folder_] {
        for (const auto& [name, text] : edited) {
          if (folder != folder_ || !editors_.contains(name)) continue;
          CodeEditor& editor = *editors_[name];
          editor.on_disk = qt(text);
          if (editor.text() == editor.on_disk) editor.setModified(false);
        }
        then();
      },
      [this](const Refusal& refusal) { show_error(refusal.what()); });
}

bool SourcePanel::show_error(const QString& message) {
  static const QRegularExpression placed(R"(^(.*?):(\d+): (.*)$)",
                                         QRegularExpression::DotMatchesEverythingOption);
  error_ = QString(message).replace(qt(directory().string()) + "/", "");
  const QRegularExpressionMatch match = placed.match(error_);
  bool found = false;
  for (const auto& [name, editor] : editors_) {
    editor->clear_mark();
    if (!match.hasMatch() || found) continue;
    found = match.captured(1) == qt(name) || "host/" + match.captured(1) == qt(name);
    if (!found) continue;
    tabs_->setCurrentWidget(editor);
    editor->mark(match.captured(2).toInt(), match.captured(3));
  }
  refresh();
  return found;
}

void SourcePanel::refresh() {
  for (const auto& [name, editor] : editors_) {
    tabs_->setTabText(tabs_->indexOf(editor),
                      qt(name).replace("&", "&&") + (editor->isModified() ? " •" : ""));
  }
  save_->setEnabled(!folder_.empty() && !is_example());
  follow_->setVisible(is_equations_file(folder_) && !is_example());
  message_->setForegroundRole(error_.isEmpty() ? muted_role : problem_role);
  const auto* shown = qobject_cast<CodeEditor*>(tabs_->currentWidget());
  QString hint = "Saving, here or in another editor, runs the model again.";
  if (folder_.empty() || is_example()) {
    hint = "To edit a shipped model, copy it with Model ▸ New Model.";
  } else if (shown != nullptr && shown->isReadOnly()) {
    hint = "This file is not in UTF-8, so only another editor can change it without loss.";
  }
  message_->setText(error_.isEmpty() ? hint : error_.left(600));
}

}  // namespace throng::ui
