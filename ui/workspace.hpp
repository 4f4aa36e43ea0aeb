// Opening, saving and exporting, and the questions that keep them from losing anything.
#pragma once

#include <QObject>
#include <filesystem>
#include <functional>

#include "ui/base/background.hpp"
#include "ui/state/document.hpp"
#include "ui/state/run_controller.hpp"

namespace throng::ui {

struct Opened;

/// Dialogs never block: what is to follow an answer is passed as `then`.
class Workspace : public QObject {
  Q_OBJECT

 public:
  using Then = std::function<void()>;

  /// The editor's unsaved changes to the model's files.
  struct SourceEdits {
    std::function<bool()> modified = [] { return false; };
    std::function<void(const Then&)> save{};
    Then discard{};
  };

  /// `window` is the parent of the dialogs.
  Workspace(Engine& engine, QWidget* window);

  [[nodiscard]] Document& document() { return document_; }
  [[nodiscard]] RunController& runs() { return runs_; }
  /// The file that the window's title names.
  [[nodiscard]] const std::filesystem::path& source() const { return source_; }

  /// An experiment, a result, or a run that is unfinished. An empty path opens the first shipped
  /// example.
  void open(const std::filesystem::path& file);
  void choose_and_open();
  /// Starts from an example, which Save will not overwrite.
  void start_from(const Experiment& experiment);
  /// Shows a past run's result, and puts its settings in the form.
  void restore(const PastRun& run);
  /// Goes on with the interrupted run that was to write `target`, or deletes its checkpoint.
  void resume(const std::filesystem::path& target);
  void give_up(const std::filesystem::path& target);
  void run();
  /// See `RunController::start_for_change`.
  void run_for_change();
  void set_source_edits(SourceEdits edits) { source_edits_ = std::move(edits); }
  /// Goes on from the result on show. If the form asks for no more than that has, it quadruples.
  void extend();
  /// Takes values from the result on show into the form.
  void adopt(const std::vector<Assignment>& values);
  void copy_command();
  void save(const Then& then = {});
  void save_as(const Then& then = {});
  void export_result();
  void export_table();
  /// Writes a fit's best values in the model's own format.
  void save_fitted();
  [[nodiscard]] bool exporting() const { return exports_.busy(); }
  /// While `exporting`: calls `then` once every export is written, unless one fails.
  void after_exports(const Then& then);

  [[nodiscard]] bool would_lose_work() const;
  /// Calls `then` unless the user would rather keep their edits or their run.
  void confirm_loss(const Then& then);

 Q_SIGNALS:
  void news(const QString& sentence);
  /// The user has opened or written an experiment or a result.
  void used(const std::filesystem::path& file);
  /// A setting must be mended first.
  void problem_found();

 private:
  struct Answer {
    QString text;
    Then then;
  };

  void load(const Opened& opened, const std::filesystem::path& source);
  void with_source_saved(const Then& then);
  void confirm_edits(const Then& then);
  void confirm_stop(const Then& then);
  void ask(const QString& question, const QString& detail, const Answer& keep,
           const Answer& discard);
  void ask_for_target(const QString& title, const QString& filter,
                      const std::function<void(const std::filesystem::path&)>& chosen,
                      QWidget* extra = nullptr);
  /// Runs `work`, which writes `target`, in the background, and says how it went.
  void export_with(const std::filesystem::path& target, const Then& work, const Then& then = {});
  void write(const std::filesystem::path& file, const Then& then);
  void report(const QString& what, const QString& why);
  [[nodiscard]] Background::Failed reporting(const QString& what);

  QWidget* window_;
  Document document_;
  RunController runs_;
  std::filesystem::path source_;
  /// Where the user last opened or wrote something.
  std::filesystem::path folder_;
  SourceEdits source_edits_;
  Background files_;
  /// Apart from `files_`, so that Open and Save need not wait for gigabytes.
  Background exports_;
  Then after_exports_;
};

}  // namespace throng::ui
