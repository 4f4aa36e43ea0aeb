// The sub-commands for writing a model. Each returns its exit status, or throws.
#pragma once

#include "app/commands.hpp"

namespace throng::app {

struct ReplayArguments {
  /// For a result: where its model is now, if that is not shipped.
  std::string model;
  std::string instance = "0";
  std::string point = "0";
  bool gdb = false;
  /// What gdb runs: the model unoptimised, on one thread of this process.
  bool debuggee = false;
};

[[nodiscard]] int new_model(const std::string& folder, const std::string& from, bool json);
[[nodiscard]] int check(Engine& engine, const ExperimentArguments& arguments, bool json);
/// `command` is this program's own, for gdb.
[[nodiscard]] int replay_instance(Engine& engine, const ExperimentArguments& arguments,
                                  const ReplayArguments& chosen,
                                  const std::vector<std::string>& command, bool json);
[[nodiscard]] int compare_devices(Engine& engine, const ExperimentArguments& arguments, bool json);

}  // namespace throng::app
