#include "ui/state/opening.hpp"

#include <algorithm>

#include "core/checkpoint/folder.hpp"
#include "core/checkpoint/run_record.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/model/catalogue.hpp"
#include "core/model/host_part.hpp"
#include "core/result/result_file.hpp"
#include "ui/state/study_edits.hpp"

namespace throng::ui {
namespace fs = std::filesystem;
namespace {

bool is_shipped(const std::string& model) {
  return std::ranges::any_of(shipped_models(),
                             [&](const Manifest& shipped) { return shipped.name == model; });
}

/// Checking an experiment would compile and run a host part, which waits until the user asks.
std::shared_ptr<const Manifest> manifest_if_untrusted(const Experiment& experiment) try {
  auto manifest = std::make_shared<const Manifest>(find_model(experiment));
  return has_own_host_part(*manifest) ? manifest : nullptr;
} catch (const Refusal&) {
  // The check says the same, beside the form.
  return nullptr;
}

Opened from_result(const Sighting& run) {
  const Provenance& provenance = *run.result->provenance;
  Opened opened{.experiment = provenance.experiment, .run = run};
  restore_relative_spreads(opened.experiment);
  // Checking the experiment would run the host part of a model that a stranger's file names.
  if (!is_shipped(opened.experiment.model)) {
    opened.stored = std::make_shared<const Manifest>(provenance.manifest);
  }
  return opened;
}

}  // namespace

Opened read_any(const fs::path& file) {
  const std::vector<fs::path> examples = shipped_examples();
  if (file.empty()) return {.experiment = read_experiment(examples.at(0))};
  const fs::path target = target_of(file).value_or(file);
  const RunState state = run_state(target);
  if (state == RunState::under_way || (state == RunState::interrupted && !fs::exists(target))) {
    return read_unfinished(target);
  }
  if (is_result_file(target)) {
    if (const Sighting run = look_at(target); run.result) return from_result(run);
  }
  const bool example = std::ranges::find(examples, file) != examples.end();
  Opened opened{.experiment = read_experiment(file), .file = example ? fs::path() : file};
  opened.stored = manifest_if_untrusted(opened.experiment);
  return opened;
}

Opened read_past(const PastRun& run) {
  return {.experiment = read_experiment(run.experiment_file()), .run = look_at(run.result_file())};
}

Opened read_unfinished(const fs::path& target) {
  Opened opened{
      .experiment = read_record(checkpoint_folder(target) / CheckpointFolder::record_name).given,
      .run = look_at(target)};
  opened.stored = manifest_if_untrusted(opened.experiment);
  return opened;
}

}  // namespace throng::ui
