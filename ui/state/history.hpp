// Every run that the user has started, kept from one day to the next.
#pragma once

#include <QDateTime>
#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "core/checkpoint/progress.hpp"
#include "core/result/result.hpp"
#include "ui/base/background.hpp"

namespace throng::ui {

inline constexpr std::uint64_t gigabyte = 1'000'000'000;

/// A folder that holds the run's settings, its name and note, and its result once it has one.
struct PastRun {
  std::filesystem::path folder;
  QString name{};
  QString note{};
  QDateTime started{};
  std::uint64_t bytes = 0;
  RunState state = RunState::none;

  [[nodiscard]] std::filesystem::path experiment_file() const { return folder / "experiment.toml"; }
  [[nodiscard]] std::filesystem::path result_file() const { return folder / "result.h5"; }
};

/// A run that could take the history past its allowance. In bytes.
struct Overdraft {
  std::uint64_t used = 0;
  /// The most that the run adds, and the part of that which is its list of instances.
  std::uint64_t wanted = 0;
  std::uint64_t listing = 0;
};

[[nodiscard]] std::uint64_t bytes_of(const std::vector<PastRun>& runs);

class History : public QObject {
  Q_OBJECT

 public:
  History();
  /// Finishes writing names and notes.
  ~History() override;

  [[nodiscard]] static std::filesystem::path root();
  /// Makes the folder for a run. It touches the disk, and any thread may call it.
  [[nodiscard]] static PastRun create(const Plan& plan);

  /// The bytes that the history may take before the window asks. It is a setting.
  [[nodiscard]] static std::uint64_t allowance();
  void set_allowance(std::uint64_t bytes);
  /// Empty if a run fits within `allowance`. It reads the disk, and any thread may call it.
  [[nodiscard]] static std::optional<Overdraft> overdraft(const std::shared_ptr<const Plan>& plan,
                                                          std::uint64_t allowance);

  /// Reads the list again.
  void refresh();
  void annotate(std::size_t run, const QString& name, const QString& note);
  void remove(const std::vector<std::filesystem::path>& folders);
  /// Whether a run's result is laid over the one on show.
  void set_compared(std::size_t run, bool compared);

  /// The newest first.
  [[nodiscard]] const std::vector<PastRun>& runs() const { return runs_; }
  /// By folder. A result is null while it is being read.
  [[nodiscard]] const auto& compared() const { return compared_; }

 Q_SIGNALS:
  void changed();
  void removed(const std::filesystem::path& folder);
  void failed(const QString& what, const QString& why);

 private:
  [[nodiscard]] Background::Failed reporting(const QString& what);

  std::vector<PastRun> runs_;
  std::map<std::filesystem::path, std::shared_ptr<const Result>> compared_;
  /// Labels that have been changed and not yet written, by folder.
  std::map<std::filesystem::path, PastRun> unwritten_;
  Background disk_;
};

}  // namespace throng::ui
