// The sub-commands. Each returns its exit status, or throws.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/cluster/cluster.hpp"
#include "core/engine/engine.hpp"

namespace throng::app {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_refused = 2;

/// An experiment file, and the options that override it, as typed.
struct ExperimentArguments {
  std::string file;
  std::vector<std::string> sets;
  std::vector<std::string> data;
  std::vector<std::string> until;
  std::optional<std::string> seconds;
  std::optional<std::string> size;
  std::optional<std::string> rows;
  std::optional<std::string> seed;
  std::optional<std::string> precision;
  std::optional<std::string> device;
};

[[nodiscard]] Experiment experiment_from(const ExperimentArguments& arguments);
void apply_options(const ExperimentArguments& arguments, Experiment& experiment);
/// The experiment of the result `arguments.file`, with the inputs and the model where `--data` and
/// `model` say that they are now.
[[nodiscard]] Experiment experiment_behind(const Result& result,
                                           const ExperimentArguments& arguments,
                                           const std::string& model);

/// What the commands that run a study share.
struct Job {
  Engine* engine;
  /// Null unless this is rank 0 of several.
  Cluster* cluster;
  RunOptions options;
  bool json;
};

/// Calls `lead`, unless a launcher has started this process to lend its devices to another.
[[nodiscard]] int as_job(Job job, const std::vector<std::string>& command_line,
                         const std::function<int(Job)>& lead);
[[nodiscard]] int run(Job job, const ExperimentArguments& arguments);
/// `arguments.file` is a result.
[[nodiscard]] int resume(Job job, const ExperimentArguments& arguments);
/// `arguments.file` is a result. `model` is where its model is now, if that is not shipped.
[[nodiscard]] int extend(Job job, const ExperimentArguments& arguments, const std::string& model);
/// Of `arguments`, only `data` and `rows` count.
[[nodiscard]] int merge(const std::vector<std::string>& files, const ExperimentArguments& arguments,
                        const std::string& model, const RunOptions& options, bool json);
/// `table` is "summary", "instances" or an array's name.
[[nodiscard]] int export_table(const std::string& file, const std::string& table,
                               const RunOptions& options);
/// With no file, every shipped model's first example.
[[nodiscard]] int bench(Engine& engine, const ExperimentArguments& arguments, bool json);
/// With a name, that model's parameters, inputs and outputs.
[[nodiscard]] int list_models(const std::string& name, bool json);
[[nodiscard]] int list_devices(Engine& engine, bool json);

}  // namespace throng::app
