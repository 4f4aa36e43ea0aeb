// Reads whatever the window can open. Everything here touches the disk, and throws a Refusal.
#pragma once

#include "ui/state/history.hpp"
#include "ui/state/watch.hpp"

namespace throng::ui {

struct Opened {
  Experiment experiment;
  /// Where Save writes, or empty.
  std::filesystem::path file{};
  /// Set if nothing of the model may be touched until the user asks. See `Document::load`.
  std::shared_ptr<const Manifest> stored{};
  /// The run that goes with the experiment, if any.
  Sighting run{};
};

/// An experiment, a result, or the checkpoint of one. An empty path gives the first example.
[[nodiscard]] Opened read_any(const std::filesystem::path& file);
[[nodiscard]] Opened read_past(const PastRun& run);
/// The settings that the unfinished run for `target` began with, and what it has found.
[[nodiscard]] Opened read_unfinished(const std::filesystem::path& target);

}  // namespace throng::ui
