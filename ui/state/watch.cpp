#include "ui/state/watch.hpp"

#include "core/result/result_file.hpp"

namespace throng::ui {
namespace fs = std::filesystem;
namespace {

/// File systems that are shared among machines send no notice of a change.
constexpr int look_ms = 500;

}  // namespace

Sighting look_at(const fs::path& target, const Sighting& earlier) {
  const RunState state = run_state(target);
  // A result file beside the checkpoint of a run under way is one that the run will replace.
  const bool unfinished = state == RunState::under_way || earlier.state == RunState::under_way;
  std::error_code missing;
  fs::path file = target;
  fs::file_time_type written = fs::last_write_time(file, missing);
  if (state == RunState::under_way || missing || (unfinished && written < earlier.written)) {
    file = progress_file(target);
    written = fs::last_write_time(file, missing);
  }
  const bool news = !missing && (file != earlier.file || written != earlier.written) &&
                    (unfinished || state != earlier.state || !earlier.result);
  if (!news) return {target, state, earlier.result, earlier.file, earlier.written};
  return {target, state, destroyed_in_background(std::make_shared<const Result>(read_result(file))),
          file, written};
}

Watch::Watch() { connect(&ticks_, &QTimer::timeout, this, &Watch::look); }

void Watch::follow(const Sighting& first) {
  reader_.drop_stale();
  last_ = first;
  if (first.state == RunState::none) {
    ticks_.stop();
  } else {
    ticks_.start(look_ms);
  }
}

void Watch::look() {
  if (reader_.busy()) return;
  // A file that goes while it is being read is no news, and the next look finds what followed it.
  reader_.submit([earlier = last_] { return look_at(earlier.target, earlier); },
                 [this](const Sighting& seen) {
                   if (seen.state == last_.state && seen.result == last_.result) return;
                   follow(seen);
                   Q_EMIT changed();
                 });
}

}  // namespace throng::ui
