// Clocks and gauges for a window whose real event loop is running.
#pragma once

#include <malloc.h>

#include <QApplication>
#include <QMessageBox>
#include <QTimer>
#include <algorithm>
#include <chrono>
#include <fstream>
#include <functional>
#include <vector>

#include "ui/base/background.hpp"
#include "ui/state/redraw_pace.hpp"

namespace throng::ui {

/// On the system's monotonic clock, which every process shares.
inline double now_ms() {
  using namespace std::chrono;
  return duration<double, std::milli>(steady_clock::now().time_since_epoch()).count();
}

class Stopwatch {
 public:
  [[nodiscard]] double ms() const { return now_ms() - start_ms_; }

 private:
  double start_ms_ = now_ms();
};

/// The longest gap between the ticks of a fast timer. On a busy machine part of a gap is waiting
/// for a core, so the thread's own work is measured too.
class StallMeter {
 public:
  StallMeter() {
    timer_.setTimerType(Qt::PreciseTimer);
    QObject::connect(&timer_, &QTimer::timeout, [this] {
      longest_ms_ = std::max(longest_ms_, gap_.ms());
      longest_work_ms_ = std::max(longest_work_ms_, thread_cpu_ms() - worked_ms_);
      excuse();
    });
    timer_.start(2);
  }

  /// Leaves out the time since the last tick.
  void excuse() {
    gap_ = {};
    worked_ms_ = thread_cpu_ms();
  }
  [[nodiscard]] double longest_work_ms() const { return longest_work_ms_; }
  [[nodiscard]] double longest_ms() const { return longest_ms_; }

 private:
  QTimer timer_;
  Stopwatch gap_;
  double worked_ms_ = thread_cpu_ms();
  double longest_ms_ = 0;
  double longest_work_ms_ = 0;
};

/// Runs the real event loop until `done`. A message box means that it never will be.
inline void run_until(const std::function<bool()>& done) {
  const auto box = [] { return qobject_cast<QMessageBox*>(QApplication::activeModalWidget()); };
  QEventLoop loop;
  QTimer check;
  QObject::connect(&check, &QTimer::timeout, [&] {
    if (done() || box() != nullptr) loop.quit();
  });
  check.setTimerType(Qt::PreciseTimer);
  check.start(1);
  loop.exec();
  if (box() != nullptr) throw Refusal({}, box()->text().simplified().toStdString());
}

/// Until no other thread has work for the window, and its answers are painted.
inline void run_until_settled() {
  // An answer may start the next job, so one quiet turn of the loop proves nothing.
  int quiet_turns = 0;
  run_until([&] {
    quiet_turns = has_detached_work() ? 0 : quiet_turns + 1;
    return quiet_turns > 3;
  });
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

inline double resident_megabytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmRSS:";) {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes / 1000;
}

/// What is allocated and not freed. The resident size also counts what the allocator holds on to.
inline double heap_megabytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6;
}

}  // namespace throng::ui
