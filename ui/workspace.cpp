#include "ui/workspace.hpp"

#include <QClipboard>
#include <QGuiApplication>
#include <QMessageBox>
#include <QPushButton>

#include "core/experiment/experiment_file.hpp"
#include "ui/base/dialogs.hpp"
#include "ui/base/wording.hpp"
#include "ui/desk/descriptions.hpp"
#include "ui/state/opening.hpp"
#include "ui/state/study_edits.hpp"

namespace throng::ui {
namespace fs = std::filesystem;

Workspace::Workspace(Engine& engine, QWidget* window) : window_(window), runs_(engine, document_) {
  connect(&runs_, &RunController::refused, this, &Workspace::problem_found);
  connect(&runs_.history(), &History::failed, this, &Workspace::report);
  connect(&runs_, &RunController::not_started, this, [this](const QString& why) {
    report("The run did not start.", capitalised(why.toStdString()) + ".");
  });
}

void Workspace::open(const fs::path& file) {
  const fs::path path = file.empty() ? file : fs::absolute(file);
  // Read first, so that a bad file costs nothing.
  files_.submit([path] { return read_any(path); },
                [this, path](const Opened& opened) {
                  confirm_loss([this, path, opened] {
                    load(opened, opened.run.target.empty() ? path : opened.run.target);
                    if (opened.file.empty() && opened.run.target.empty()) return;
                    folder_ = source_.parent_path();
                    Q_EMIT used(source_);
                  });
                },
                reporting("The file could not be opened."));
}

void Workspace::choose_and_open() {
  ask_what_to_read(
      window_, "Open", "Experiments and results (*.toml *.h5 *.hdf5);;All files (*)",
      [this](const fs::path& file) { open(file); }, folder_);
}

void Workspace::load(const Opened& opened, const fs::path& source) {
  source_ = source;
  document_.load(opened.experiment, opened.file, opened.stored);
  runs_.show(opened.run);
}

void Workspace::start_from(const Experiment& experiment) {
  confirm_loss([this, experiment] { load({experiment}, {}); });
}

void Workspace::restore(const PastRun& run) {
  const auto take = [this](const Opened& opened) {
    if (opened.experiment.model != document_.experiment().model) {
      return confirm_loss([this, opened] { load(opened, {}); });
    }
    // Within one model, Undo brings the edits back.
    confirm_stop([this, opened] {
      document_.edit({}, [&](Experiment& experiment) { experiment = opened.experiment; });
      runs_.show(opened.run);
    });
  };
  files_.submit([run] { return read_past(run); }, take,
                reporting("The run could not be restored."));
}

void Workspace::resume(const fs::path& target) {
  const auto take = [this, target](const Opened& opened) {
    confirm_loss([this, target, opened] {
      load(opened, target.parent_path().parent_path() == History::root() ? fs::path() : target);
      runs_.resume(target);
    });
  };
  files_.submit([target] { return read_unfinished(target); }, take,
                reporting("The run cannot be resumed."));
}

void Workspace::give_up(const fs::path& target) {
  const auto discard = [this, target] {
    files_.submit([target] { discard_checkpoint(target); }, [this] { runs_.history().refresh(); },
                  reporting("The checkpoint was not deleted."));
  };
  confirm_deletion(window_,
                   "Delete this run's checkpoint?\n\nThe run can then only be started afresh. Its "
                   "result file stays, if it has one.",
                   discard);
}

void Workspace::run() {
  with_source_saved([this] { runs_.start(); });
}

void Workspace::run_for_change() {
  with_source_saved([this] { runs_.start_for_change(); });
}

void Workspace::with_source_saved(const Then& then) {
  if (source_edits_.modified()) {
    source_edits_.save([this, then] { with_source_saved(then); });
  } else {
    then();
  }
}

void Workspace::copy_command() {
  QGuiApplication::clipboard()->setText(qt(command_line(document_.experiment())));
  Q_EMIT news("Copied a command that runs these settings from a shell.");
}

void Workspace::extend() {
  if (!runs_.can_extend()) return;
  const std::uint64_t done = runs_.result()->instances;
  if (document_.experiment().study.size <= done && !document_.has_unreadable()) {
    // Four times the instances halve the error.
    document_.edit("study.size", [done](Experiment& experiment) {
      experiment.study.size = std::min(4 * done, size_limit);
    });
  }
  runs_.extend();
}

void Workspace::adopt(const std::vector<Assignment>& values) {
  if (!runs_.result() || values.empty()) return;
  document_.edit("parameters", [&](Experiment& experiment) {
    ui::adopt(experiment, runs_.result()->provenance->experiment, values,
              document_.manifest().get());
  });
  Q_EMIT news("The form has the values now. Undo goes back.");
}

void Workspace::save(const Then& then) {
  if (document_.file().empty()) {
    save_as(then);
  } else {
    write(document_.file(), then);
  }
}

void Workspace::save_as(const Then& then) {
  ask_for_target("Save Experiment", "Experiments (*.toml)",
                 [this, then](const fs::path& file) { write(file, then); });
}

void Workspace::write(const fs::path& file, const Then& then) {
  const auto refuse = [this](const QString& why) {
    Q_EMIT problem_found();
    report("The experiment was not saved, because it would not run.", why);
  };
  if (const auto problem = document_.problem(); problem && document_.has_unreadable()) {
    refuse(qt(problem->message));
    return;
  }
  files_.submit(
      [experiment = document_.experiment(), trusted = document_.trusted(),
       file]() -> std::optional<Refusal> {
        try {
          if (trusted) static_cast<void>(make_plan(experiment));
        } catch (const Refusal& refusal) {
          return refusal;
        }
        write_experiment(experiment, file);
        return std::nullopt;
      },
      [this, file, then, refuse,
       revision = document_.revision()](const std::optional<Refusal>& refusal) {
        document_.set_verdict(revision, refusal);
        if (refusal) {
          refuse(refusal->what());
          return;
        }
        source_ = file;
        Q_EMIT used(file);
        document_.mark_saved(file, revision);
        Q_EMIT news("Saved " + qt(file.filename().string()));
        if (then) then();
      },
      reporting("The experiment was not saved."));
}

bool Workspace::would_lose_work() const {
  return source_edits_.modified() || document_.modified() || runs_.active();
}

void Workspace::confirm_loss(const Then& then) {
  const Then rest = [this, then] { confirm_edits([this, then] { confirm_stop(then); }); };
  if (!source_edits_.modified()) {
    rest();
    return;
  }
  // They are dropped only once nothing else stands in the way.
  const Then discard = [this, then] {
    source_edits_.discard();
    then();
  };
  ask("Save the changes to the model's source?", "They will be lost otherwise.",
      {"Save", [this, rest] { source_edits_.save(rest); }},
      {"Discard", [this, discard] { confirm_edits([this, discard] { confirm_stop(discard); }); }});
}

void Workspace::confirm_edits(const Then& then) {
  if (!document_.modified()) {
    then();
    return;
  }
  ask("Save the changes to this experiment?", "They will be lost otherwise.",
      {"Save", [this, then] { save(then); }}, {"Discard", then});
}

void Workspace::confirm_stop(const Then& then) {
  if (!runs_.active()) {
    then();
    return;
  }
  ask("A run is under way. Stop it?",
      QString("What it has found stays in the history. Finish Later also keeps a checkpoint to "
              "resume it from.") +
          (runs_.queued() > 0 ? " The queued runs are dropped." : ""),
      {"Finish Later", [this, then] { runs_.suspend(then); }}, {"Stop", then});
}

void Workspace::ask(const QString& question, const QString& detail, const Answer& keep,
                    const Answer& discard) {
  QMessageBox* box = message_box(window_, QMessageBox::Question, question + "\n\n" + detail);
  box->setStandardButtons(QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
  box->button(QMessageBox::Save)->setText(keep.text);
  box->button(QMessageBox::Discard)->setText(discard.text);
  box->setDefaultButton(QMessageBox::Save);
  connect(box, &QDialog::finished, this, [keep, discard](int answer) {
    if (answer == QMessageBox::Save) keep.then();
    if (answer == QMessageBox::Discard) discard.then();
  });
  box->open();
}

void Workspace::ask_for_target(const QString& title, const QString& filter,
                               const std::function<void(const fs::path&)>& chosen, QWidget* extra) {
  const fs::path named_after = source_.empty() ? fs::path(document_.experiment().model) : source_;
  ask_where_to_write(
      window_, title, {filter}, folder_ / named_after.stem(),
      [this, chosen](const fs::path& file) {
        folder_ = file.parent_path();
        chosen(file);
      },
      extra);
}

void Workspace::report(const QString& what, const QString& why) {
  report_problem(window_, what, why);
}

Background::Failed Workspace::reporting(const QString& what) {
  return [this, what](const Refusal& refusal) { report(what, refusal.what()); };
}

}  // namespace throng::ui
