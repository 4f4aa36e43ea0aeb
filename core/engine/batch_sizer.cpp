#include "core/engine/batch_sizer.hpp"

#include <algorithm>

namespace throng {
namespace {

/// One timing says little about a batch that is very much larger.
constexpr double most_growth = 32;
/// A device with launches this short shares its time with a display.
constexpr double brief_slice_seconds = 0.01;
/// A batch commits only as a whole, so even for the sake of a full device it has at most these.
constexpr double most_waves = 64;
constexpr double most_idle_share = 0.1;

}  // namespace

void BatchSizer::measure(std::uint64_t instances, double seconds, double idle_seconds) {
  finished_ += instances;
  brief_ = seconds < 4 * capacity_.slice_seconds;
  if (seconds > 2 * capacity_.slice_seconds && instances >= capacity_.wave) {
    // A batch's tail hardly grows with its size.
    const double needed = static_cast<double>(instances) * idle_seconds /
                          std::max(seconds - idle_seconds, 0.01 * seconds) / most_idle_share;
    against_stragglers_ = std::min(needed, most_waves * capacity_.wave);
  }
  const double growth = capacity_.slice_seconds / std::max(seconds, 1e-6);
  const double fitting = static_cast<double>(instances) * std::min(growth, most_growth);
  // A small batch that was quick, such as the end of a round, is mostly overhead.
  fitting_ = growth > 2 ? std::max(fitting_, fitting) : fitting;
}

std::uint64_t BatchSizer::next(std::uint64_t remaining) const {
  const std::uint64_t wave = capacity_.wave;
  const bool stepped = form_ == Manifest::Form::steps;
  // A stepped batch that just overran its slice would need a second, nearly empty one.
  auto size = static_cast<std::uint64_t>(fitting_ * (stepped ? 0.85 : 1));
  if (size < wave) {
    // Stepped instances are sliced whatever their number, and the more of them a batch has, the
    // less its stragglers matter. Others keep a display waiting less if the card is not full.
    const bool brief = capacity_.slice_seconds < brief_slice_seconds;
    size = stepped ? std::max(wave, finished_ / 4) : brief ? std::max(size, wave / 16 + 1) : wave;
  }
  size = std::max(size, static_cast<std::uint64_t>(against_stragglers_));
  size = std::min<std::uint64_t>(size, capacity_.most_instances);
  if (size > wave) size -= size % wave;
  if (stepped && remaining < size + wave && remaining <= capacity_.most_instances) return remaining;
  return std::min(size, remaining);
}

}  // namespace throng
