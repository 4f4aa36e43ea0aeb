#include "core/engine/timeline.hpp"

#include <algorithm>

namespace throng {
namespace {

/// About the pixels across a chart, twice over.
constexpr std::size_t most_entries = 4096;
/// For each lane, however many there are.
constexpr std::size_t least_entries = 64;

void absorb(LaunchTiming& entry, const LaunchTiming& next) {
  entry.kernel_seconds += next.kernel_seconds;
  entry.reduce_seconds += next.reduce_seconds;
  entry.copy_seconds += next.copy_seconds;
  entry.instances += next.instances;
  entry.copied_bytes += next.copied_bytes;
  entry.launches += next.launches;
}

}  // namespace

double Timeline::wall_seconds() const {
  return std::chrono::duration<double>(paused_since_.value_or(Clock::now()) - start_).count();
}

void Timeline::set_wall_seconds(double seconds) {
  start_ = paused_since_.value_or(Clock::now()) -
           std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

void Timeline::go_on_from(const Timeline& earlier) {
  const std::size_t lanes = lanes_.size();
  *this = earlier;
  lanes_.resize(lanes);
  paused_since_.reset();
  loading_since_ = earlier.wall_seconds();
  set_wall_seconds(*loading_since_);
}

void Timeline::loaded(double compile_seconds) {
  seconds_.compile += compile_seconds;
  loading_seconds_ += loading_since_ ? wall_seconds() - *loading_since_ : compile_seconds;
  loading_since_.reset();
  if (!first_load_) first_load_ = wall_seconds();
  device_clock_offset_ = wall_seconds() - *first_load_;
}

void Timeline::set_paused(bool paused) {
  if (paused == paused_since_.has_value()) return;
  if (paused_since_) start_ += Clock::now() - *paused_since_;
  paused_since_ = paused ? std::optional(Clock::now()) : std::nullopt;
}

void Timeline::add(LaunchTiming launch) {
  launch.start += device_clock_offset_;
  const auto lanes = static_cast<double>(lanes_.size());
  seconds_.kernel += (launch.kernel_seconds + launch.reduce_seconds) / lanes;
  seconds_.copy += launch.copy_seconds / lanes;
  // Launches that were already queued go on during a pause, and that time is no pause.
  const std::chrono::duration<double> uncounted(std::max(0.0, seconds_.kernel - working_seconds()));
  start_ -= std::chrono::duration_cast<Clock::duration>(uncounted);
  seconds_.running = working_seconds();
  work_ += launch.instances;
  auto& [launches, launches_per_entry] = lanes_.at(launch.lane);
  if (!launches.empty() && launches.back().launches + launch.launches <= launches_per_entry) {
    absorb(launches.back(), launch);
    return;
  }
  const std::size_t half = std::max(least_entries, most_entries / lanes_.size()) / 2;
  while (launches.size() >= 2 * half) {
    for (std::size_t i = 0; i < launches.size(); i += 2) {
      launches[i / 2] = launches[i];
      if (i + 1 < launches.size()) absorb(launches[i / 2], launches[i + 1]);
    }
    launches.resize((launches.size() + 1) / 2);
    launches_per_entry *= 2;
  }
  launches.push_back(launch);
}

void Timeline::summarise(Result& result) const {
  result.launches.clear();
  for (const Lane& lane : lanes_) {
    result.launches.insert(result.launches.end(), lane.launches.begin(), lane.launches.end());
  }
  if (lanes_.size() > 1) std::ranges::stable_sort(result.launches, {}, &LaunchTiming::start);
  result.seconds = seconds_;
  result.seconds.wall = wall_seconds();
}

}  // namespace throng
