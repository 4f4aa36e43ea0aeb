// The part of Workspace that writes a result, or a piece of one, where the user says.
#include <QComboBox>
#include <QLabel>
#include <QPointer>

#include "core/base/files.hpp"
#include "core/result/result_csv.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/desk/descriptions.hpp"
#include "ui/workspace.hpp"

namespace throng::ui {
namespace fs = std::filesystem;

void Workspace::export_with(const fs::path& target, const Then& work, const Then& then) {
  const QString name = qt(target.filename().string());
  Q_EMIT news("Exporting " + name + "…");
  exports_.submit(
      work,
      [this, name, then] {
        Q_EMIT news("Exported " + name);
        if (then) then();
        if (after_exports_ && !exporting()) std::exchange(after_exports_, {})();
      },
      [this](const Refusal& refusal) {
        after_exports_ = {};
        Q_EMIT news({});
        report("Nothing was exported.", refusal.what());
      });
}

void Workspace::after_exports(const Then& then) {
  after_exports_ = then;
  Q_EMIT news("Waiting for the export to be written…");
}

void Workspace::export_result() {
  if (!runs_.can_export()) return;
  const auto copy_to = [this, source = runs_.file()](const fs::path& target) {
    export_with(
        target, [source, target] { replace_with_copy(target, source.path); },
        [this, target] { Q_EMIT used(target); });
  };
  const QPointer<QLabel> contents = caption_label("Measuring the file…");
  contents->setObjectName("contents");
  contents->setForegroundRole(QPalette::WindowText);
  const auto say = [contents](const QString& text) {
    if (contents) contents->setText(text);
  };
  files_.submit([result = runs_.result(),
                 source = runs_.file()] { return describe_file(*result, source.path); },
                say, [say](const Refusal& refusal) { say(refusal.what()); });
  ask_for_target("Export HDF5", "HDF5 results (*.h5)", copy_to, contents);
}

void Workspace::export_table() {
  const auto result = runs_.result();
  if (!result) return;
  auto* tables = new QComboBox;
  tables->setObjectName("table");
  tables->setAccessibleName("Table");
  tables->addItem("The study's summary");
  for (const auto& array : result->arrays) tables->addItem(title_of(*array) + ": every cell");
  if (runs_.can_export()) tables->addItem("Every instance that the result lists");
  const auto write = [this, tables, result, source = runs_.file()](const fs::path& target) {
    export_with(target, [target, result, source, item = tables->currentIndex()] {
      if (item == 0) {
        export_csv(*result, target, true);
      } else if (item <= std::ssize(result->arrays)) {
        export_csv(*result->arrays[item - 1], target, true);
      } else {
        export_instances_csv(source.path, target, true);
      }
    });
  };
  ask_for_target("Export Table", "Tables (*.csv)", write, tables);
}

void Workspace::save_fitted() {
  ask_for_target("Save the Best Values", "Text (*.txt)",
                 [this, text = runs_.result()->fit.exported](const fs::path& target) {
                   export_with(target, [target, text] { replace_file(target, text); });
                 });
}

}  // namespace throng::ui
