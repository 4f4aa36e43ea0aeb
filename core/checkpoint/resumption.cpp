#include "core/checkpoint/resumption.hpp"

#include "core/checkpoint/folder.hpp"
#include "core/checkpoint/progress.hpp"
#include "core/checkpoint/run_record.hpp"
#include "core/checkpoint/sealed_file.hpp"
#include "core/result/result_file.hpp"

namespace throng {
namespace fs = std::filesystem;

std::shared_ptr<const Plan> plan_to_resume(const fs::path& target, const std::string& device,
                                           RunOptions& options) {
  const RunState state = run_state(target);
  const fs::path folder = checkpoint_folder(target);
  if (state != RunState::interrupted) {
    throw Refusal({.file = target}, state == RunState::under_way
                                        ? "is being written by another run"
                                        : "has no checkpoint: there is none in " + folder.string());
  }
  const RunRecord record = read_record(folder / CheckpointFolder::record_name);
  // Here, since a run that may replace its result would start afresh instead of refusing.
  if (fs::exists(folder / CheckpointFolder::state_name)) {
    (void)open_sealed(folder / CheckpointFolder::state_name);
  }
  const fs::path kept = folder / CheckpointFolder::kept_name;
  Experiment experiment = kept_experiment(record, kept);
  experiment.device = !device.empty() ? device : record.on_gpu ? "auto" : "cpu";
  experiment.places["device"] = {.file = "--device", .field = "device"};
  options.result_file = target;
  if (record.extends) {
    options.earlier_file = kept_result(kept);
    options.earlier = std::make_shared<const Result>(read_result(options.earlier_file));
  }
  auto plan = make_plan(experiment);
  if (identity_of(*plan, options) != record.identity) {
    throw unusable(kept, "has been changed, or the run began with another version of Throng");
  }
  return plan;
}

}  // namespace throng
