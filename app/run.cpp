#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/summary.hpp"
#include "app/terminal.hpp"
#include "core/result/result_file.hpp"
#include "core/result/result_json.hpp"

namespace throng::app {
namespace {
namespace fs = std::filesystem;

/// Even with --force, a result must not take the place of what it was made from.
void check_target(const fs::path& target, const ExperimentArguments& arguments,
                  const Experiment& experiment) {
  std::vector<fs::path> inputs{arguments.file, experiment.study.points_file,
                               experiment.study.fit.measurements};
  for (const auto& [name, file] : experiment.data) inputs.push_back(file);
  for (const fs::path& input : inputs) {
    std::error_code missing;
    if (fs::equivalent(target, input, missing)) {
      throw Refusal({.file = target}, "is an input of this run, and cannot be its result too");
    }
  }
}

int run_and_report(Engine& engine, const Experiment& experiment, RunOptions options, bool json) {
  const std::shared_ptr<const Plan> plan = make_plan(experiment);
  const fs::path target = options.result_file;
  // Part of a run is worth keeping, but not in place of another run.
  std::error_code unreachable;
  options.keep_cancelled =
      !fs::exists(target, unreachable) || fs::equivalent(target, options.earlier_file, unreachable);
  catch_interrupts();
  const std::unique_ptr<Run> started = engine.start(plan, options);
  if (experiment.device == "auto" && !engine.devices().no_gpu_reason.empty()) {
    fmt::print(stderr, "{} Running on the CPU.\n", engine.devices().no_gpu_reason);
  }

  const std::shared_ptr<const Result> result = follow(*started);
  if (json) {
    fmt::print("{}\n", to_json(*result));
  } else if (result->instances > result->failed) {
    print_summary(*result);
  }
  for (const std::string& warning : result->warnings) fmt::print(stderr, "Warning: {}\n", warning);
  if (result->status == Status::failed) fmt::print(stderr, "throng: {}\n", result->error);
  const bool broke_off =
      result->status == Status::failed && result->unfinished && result->instances > 0;
  if ((broke_off || result->status == Status::cancelled) && !target.empty()) {
    fmt::print(stderr, "{} {}\n", target.string(),
               options.keep_cancelled ? "holds what was finished." : "is left as it was.");
  }
  return result->status == Status::done ? exit_done : exit_failed;
}

}  // namespace

int run(Engine& engine, const ExperimentArguments& arguments, RunOptions options, bool json) {
  const Experiment experiment = experiment_from(arguments);
  check_target(options.result_file, arguments, experiment);
  return run_and_report(engine, experiment, std::move(options), json);
}

int extend(Engine& engine, const ExperimentArguments& arguments, const std::string& model,
           RunOptions options, bool json) {
  options.earlier_file = arguments.file;
  options.earlier = std::make_shared<const Result>(read_result(arguments.file));
  Experiment experiment = experiment_behind(*options.earlier, {.file = arguments.file}, model);
  experiment.study.seconds.reset();
  if (arguments.size || !arguments.until.empty()) experiment.study.until.clear();
  apply_options(arguments, experiment);
  check_target(options.result_file, {}, experiment);
  if (options.result_file.empty()) {
    options.result_file = arguments.file;
    options.replace = true;
  }
  return run_and_report(engine, experiment, std::move(options), json);
}

}  // namespace throng::app
