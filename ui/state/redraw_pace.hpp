// How often mere progress is drawn: ten times a second, or less if drawing is what takes the time.
#pragma once

#include <QElapsedTimer>

#include "core/result/result.hpp"

namespace throng::ui {

/// It belongs to the window's thread, whose processor time it reads.
class RedrawPace {
 public:
  RedrawPace() { restart(); }

  /// Call it whenever a snapshot is shown.
  void restart();
  [[nodiscard]] bool due(const Result& snapshot) const;

 private:
  QElapsedTimer since_shown_;
  double worked_ms_ = 0;
};

/// The processor time that the calling thread has used.
[[nodiscard]] double thread_cpu_ms();
/// The wait between two redraws that each take `work_ms` of one of the machine's `cores`.
[[nodiscard]] double redraw_interval_ms(double work_ms, bool run_is_on_cpu, int cores);

}  // namespace throng::ui
