// Follows a run that is not this window's: another process has it, or it was interrupted.
#pragma once

#include <QTimer>

#include "core/checkpoint/progress.hpp"
#include "core/result/result.hpp"
#include "ui/base/background.hpp"

namespace throng::ui {

/// What the disk says of the run that writes `target`.
struct Sighting {
  std::filesystem::path target{};
  RunState state = RunState::none;
  /// Null if the run has shown nothing yet.
  std::shared_ptr<const Result> result{};
  /// Where that was read from: `target` itself, or the run's progress.
  std::filesystem::path file{};
  std::filesystem::file_time_type written{};
};

/// Reads the progress of a run under way, and otherwise the result file, if there is one. What
/// `earlier` has is not read again. Throws a Refusal.
[[nodiscard]] Sighting look_at(const std::filesystem::path& target, const Sighting& earlier = {});

class Watch : public QObject {
  Q_OBJECT

 public:
  Watch();

  /// Looks again and again, until the run has ended for good.
  void follow(const Sighting& first);
  void stop() { follow({}); }
  [[nodiscard]] const Sighting& last() const { return last_; }

 Q_SIGNALS:
  void changed();

 private:
  void look();

  Sighting last_;
  QTimer ticks_;
  Background reader_;
};

}  // namespace throng::ui
