#include <fmt/core.h>

#include <csignal>
#include <iostream>

#include "app/commands.hpp"
#include "app/summary.hpp"
#include "app/terminal.hpp"
#include "core/base/shell_word.hpp"
#include "core/checkpoint/progress.hpp"
#include "core/checkpoint/resumption.hpp"
#include "core/cluster/launcher.hpp"
#include "core/result/result_file.hpp"

namespace throng::app {
namespace {
namespace fs = std::filesystem;

/// Even with --force, a result must not take the place of what it was made from.
void check_target(const fs::path& target, const Plan& plan, const fs::path& experiment_file = {}) {
  const Experiment& experiment = plan.experiment;
  const fs::path& model = plan.manifest.folder;
  std::vector<fs::path> inputs{experiment_file, experiment.study.points_file,
                               experiment.study.fit.measurements, model / "model.toml"};
  if (fs::path(experiment.model).is_absolute()) inputs.emplace_back(experiment.model);
  for (const auto& [name, file] : experiment.data) inputs.push_back(file);
  for (const auto& [name, text] : plan.sources) inputs.push_back(model / name);
  for (const std::string& name : plan.model_data) inputs.push_back(model / name);
  for (const fs::path& input : inputs) {
    std::error_code missing;
    if (fs::equivalent(target, input, missing)) {
      throw Refusal({.file = target}, "is an input of this run, and cannot be its result too");
    }
  }
}

std::unique_ptr<Run> start(Job& job, const std::shared_ptr<const Plan>& plan) {
  Engine& engine = *job.engine;
  std::vector<DeviceOffer>& devices = job.options.devices;
  devices = job.cluster != nullptr ? job.cluster->devices(engine, plan->experiment)
                                   : engine.choose_all(plan->experiment);
  std::unique_ptr<Run> started = engine.start(plan, job.options);
  if (plan->experiment.device == "auto" && !devices.front().is_gpu()) {
    fmt::print(stderr, "{} Running on the CPU.\n", engine.devices().no_gpu_reason);
  }
  if (job.cluster != nullptr && job.cluster->idle_ranks() > 0) {
    fmt::print(stderr, "Ranks that have no GPU of their own stay idle: {}.\n",
               job.cluster->idle_ranks());
  }
  return started;
}

int run_and_report(Job job, const std::shared_ptr<const Plan>& plan) {
  const fs::path target = job.options.result_file;
  // Part of a run is worth keeping, but not in place of another run.
  std::error_code missing;
  job.options.keep_cancelled =
      !fs::exists(target, missing) || fs::equivalent(target, job.options.earlier_file, missing);
  const fs::file_time_type written_before = fs::last_write_time(target, missing);
  catch_interrupts();
  const std::shared_ptr<const Result> result = follow(*start(job, plan));
  report(*result, job.json);
  if (result->status == Status::done) return exit_done;
  if (target.empty()) return exit_failed;
  if (result->unfinished && fs::exists(target, missing)) {
    const bool written = fs::last_write_time(target, missing) != written_before;
    fmt::print(stderr, "{} {}\n", target.string(),
               written ? "holds what was finished." : "is left as it was.");
  }
  if (run_state(target) == RunState::interrupted) {
    fmt::print(stderr, "To go on from its checkpoint: throng resume {}\n",
               shell_word(target.string()));
  }
  return exit_failed;
}

}  // namespace

int as_job(Job job, const std::vector<std::string>& command_line,
           const std::function<int(Job)>& lead) {
  const std::unique_ptr<Cluster> cluster = join_cluster(command_line, std::cerr);
  job.cluster = cluster.get();
  if (!cluster || cluster->leads()) return lead(std::move(job));
  // Rank 0 has the signal too, and needs this rank's instances for its checkpoint.
  for (const int signal : {SIGINT, SIGTERM}) (void)std::signal(signal, SIG_IGN);
  cluster->serve(*job.engine);
  return exit_done;
}

int run(Job job, const ExperimentArguments& arguments) {
  const std::shared_ptr<const Plan> plan = make_plan(experiment_from(arguments));
  check_target(job.options.result_file, *plan, arguments.file);
  return run_and_report(std::move(job), plan);
}

int resume(Job job, const ExperimentArguments& arguments) {
  const fs::path target = target_of(arguments.file).value_or(arguments.file);
  if (run_state(target) == RunState::none && fs::exists(target)) {
    const Result result = read_result(target);
    if (result.status == Status::done) {
      report(result, job.json);
      fmt::print(stderr, "{} is finished already.\n", target.string());
      return exit_done;
    }
  }
  const auto plan = plan_to_resume(target, arguments.device.value_or(""), job.options);
  return run_and_report(std::move(job), plan);
}

int extend(Job job, const ExperimentArguments& arguments, const std::string& model) {
  RunOptions& options = job.options;
  options.earlier_file = arguments.file;
  options.earlier = std::make_shared<const Result>(read_result(arguments.file));
  Experiment experiment = experiment_behind(*options.earlier, {.file = arguments.file}, model);
  experiment.study.seconds.reset();
  if (arguments.size || !arguments.until.empty()) experiment.study.until.clear();
  apply_options(arguments, experiment);
  const std::shared_ptr<const Plan> plan = make_plan(experiment);
  check_target(options.result_file, *plan);
  if (options.result_file.empty()) {
    options.result_file = arguments.file;
    options.replace = true;
  }
  return run_and_report(std::move(job), plan);
}

}  // namespace throng::app
