#include "ui/state/history.hpp"

#include <QDirIterator>
#include <QFile>
#include <QFileInfo>
#include <QJsonDocument>
#include <QJsonObject>
#include <QSettings>
#include <QStandardPaths>
#include <QUuid>
#include <algorithm>

#include "core/base/files.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/result/result_file.hpp"
#include "core/result/row_table.hpp"
#include "core/study/study_runner.hpp"
#include "ui/base/wording.hpp"

namespace throng::ui {
namespace fs = std::filesystem;
namespace {

constexpr auto label_name = "run.json";
constexpr std::uint64_t usual_allowance = 5 * gigabyte;
constexpr qint64 label_bytes_limit = 1'000'000;

void write_label(const PastRun& run) {
  const QJsonObject label{{"name", run.name},
                          {"note", run.note},
                          {"started", run.started.toUTC().toString(Qt::ISODateWithMs)}};
  replace_file(run.folder / label_name, QJsonDocument(label).toJson().toStdString());
}

/// A run whose label is damaged is still listed, under its folder's name.
PastRun read_run(const fs::path& folder) {
  QFile file(folder / label_name);
  const QJsonObject label =
      QJsonDocument::fromJson(file.open(QIODevice::ReadOnly) ? file.read(label_bytes_limit) : "")
          .object();
  PastRun run{folder, label["name"].toString(qt(folder.filename().string())),
              label["note"].toString(),
              QDateTime::fromString(label["started"].toString(), Qt::ISODateWithMs)};
  if (!run.started.isValid()) run.started = QFileInfo(folder).lastModified();
  for (QDirIterator files(qt(folder.string()), QDir::Files | QDir::Hidden,
                          QDirIterator::Subdirectories);
       files.hasNext();) {
    run.bytes += files.nextFileInfo().size();
  }
  run.state = run_state(run.result_file());
  return run;
}

std::vector<PastRun> read_runs(const fs::path& root) {
  std::vector<PastRun> runs;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(root, ignored)) {
    if (entry.is_directory(ignored)) runs.push_back(read_run(entry.path()));
  }
  std::ranges::sort(runs, std::greater{}, &PastRun::started);
  return runs;
}

}  // namespace

std::uint64_t bytes_of(const std::vector<PastRun>& runs) {
  std::uint64_t bytes = 0;
  for (const PastRun& run : runs) bytes += run.bytes;
  return bytes;
}

History::History() { refresh(); }

History::~History() {
  disk_.wait();
  for (const auto& [folder, run] : unwritten_) {
    try {
      write_label(run);
    } catch (const std::exception& error) {
      qWarning("%s", error.what());
    }
  }
}

fs::path History::root() {
  return path_of(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation)) / "throng" /
         "history";
}

PastRun History::create(const Plan& plan) {
  const QDateTime now = QDateTime::currentDateTime();
  const QString stem =
      now.toString("yyyy-MM-dd-hhmmss-") + QUuid::createUuid().toString(QUuid::Id128).left(8);
  PastRun run{.folder = root() / path_of(stem),
              .name = now.toString("hh:mm:ss ") + titled(plan.experiment.title, plan.manifest.name),
              .started = now};
  fs::create_directories(run.folder);
  write_experiment(plan.experiment, run.experiment_file());
  write_label(run);
  return run;
}

std::uint64_t History::allowance() {
  const std::uint64_t saved = QSettings().value("history allowance").toULongLong();
  return saved > 0 ? saved : usual_allowance;
}

void History::set_allowance(std::uint64_t bytes) {
  QSettings().setValue("history allowance", qulonglong{bytes});
  Q_EMIT changed();
}

std::optional<Overdraft> History::overdraft(const std::shared_ptr<const Plan>& plan,
                                            std::uint64_t allowance) {
  const auto study = make_study_runner(plan, {});
  const RowLayout layout = study->row_layout();
  const std::uint64_t listing = layout.capacity * RowTable::row_bytes(layout);
  const Overdraft room{bytes_of(read_runs(root())), listing + study->summary_bytes(), listing};
  return room.used + room.wanted > allowance ? std::optional(room) : std::nullopt;
}

Background::Failed History::reporting(const QString& what) {
  return [this, what](const Refusal& refusal) {
    std::erase_if(compared_, [](const auto& entry) { return !entry.second; });
    refresh();
    Q_EMIT failed(what, refusal.what());
  };
}

void History::refresh() {
  disk_.submit([folder = root()] { return read_runs(folder); },
               [this](const std::vector<PastRun>& runs) {
                 runs_ = runs;
                 for (PastRun& run : runs_) {
                   if (unwritten_.contains(run.folder)) run = unwritten_.at(run.folder);
                 }
                 Q_EMIT changed();
               });
}

void History::annotate(std::size_t run, const QString& name, const QString& note) {
  PastRun& past = runs_.at(run);
  past.name = name;
  past.note = note;
  unwritten_[past.folder] = past;
  disk_.submit([past] { write_label(past); },
               [this, written = past] {
                 std::erase_if(unwritten_, [&](const auto& entry) {
                   return entry.first == written.folder && entry.second.name == written.name &&
                          entry.second.note == written.note;
                 });
               },
               reporting("The name and note were not saved."));
  Q_EMIT changed();
}

void History::remove(const std::vector<fs::path>& folders) {
  for (const fs::path& folder : folders) {
    compared_.erase(folder);
    unwritten_.erase(folder);
    Q_EMIT removed(folder);
    disk_.submit(
        [run = PastRun{folder}] {
          // This refuses a run that another window has under way.
          if (run_state(run.result_file()) != RunState::none) discard_checkpoint(run.result_file());
          fs::remove_all(run.folder);
        },
        [] {}, reporting("A run was not deleted."));
  }
  refresh();
}

void History::set_compared(std::size_t run, bool compared) {
  const PastRun& past = runs_.at(run);
  compared_.erase(past.folder);
  if (compared) {
    compared_[past.folder] = nullptr;
    disk_.submit(
        [file = past.result_file()] {
          return destroyed_in_background(std::make_shared<const Result>(read_result(file)));
        },
        [this, folder = past.folder](const std::shared_ptr<const Result>& result) {
          if (compared_.contains(folder)) compared_[folder] = result;
          Q_EMIT changed();
        },
        reporting("This run has no result to compare."));
  }
  Q_EMIT changed();
}

}  // namespace throng::ui
