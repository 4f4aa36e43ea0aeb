#include "ui/state/redraw_pace.hpp"

#include <QThread>
#include <algorithm>
#include <ctime>

namespace throng::ui {
namespace {

constexpr double least_ms = 100;
constexpr double most_ms = 500;
/// Of the window's thread, so that it stays free for the user.
constexpr double thread_share = 0.25;
/// Of all cores, where the run wants them too.
constexpr double machine_share = 0.015;

}  // namespace

double thread_cpu_ms() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e3 * static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e6;
}

double redraw_interval_ms(double work_ms, bool run_is_on_cpu, int cores) {
  const double share = run_is_on_cpu ? std::min(thread_share, machine_share * cores) : thread_share;
  return std::clamp(work_ms / share, least_ms, most_ms);
}

void RedrawPace::restart() {
  since_shown_.start();
  worked_ms_ = thread_cpu_ms();
}

bool RedrawPace::due(const Result& snapshot) const {
  return static_cast<double>(since_shown_.elapsed()) >=
         redraw_interval_ms(thread_cpu_ms() - worked_ms_,
                            !snapshot.provenance->device.starts_with("gpu"),
                            QThread::idealThreadCount());
}

}  // namespace throng::ui
