#include <fmt/core.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "app/terminal.hpp"
#include "app/workshop.hpp"
#include "core/child/child.hpp"
#include "core/device/cpu_device.hpp"
#include "core/device/fault.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/result/result_file.hpp"
#include "core/study/extension.hpp"
#include "core/workshop/replay.hpp"

namespace throng::app {
namespace {

/// A longer series is thinned for the terminal.
constexpr std::size_t trace_lines = 24;

[[noreturn]] void become_gdb(std::vector<std::string> command) {
  std::ranges::replace(command, std::string("--gdb"), std::string("--debuggee"));
  command.front() = throng_program();
  // Whichever of the three the model has.
  command.insert(command.begin(), {"gdb", "-quiet", "-ex", "set breakpoint pending on", "-ex",
                                   "break -qualified run", "-ex", "break -qualified start", "-ex",
                                   "break -qualified stage", "-ex", "run", "--args"});
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execvp("gdb", words.data());
  throw std::system_error(errno, std::generic_category(), "cannot start gdb");
}

Json json_of(const Replay& replayed) {
  const InstanceOutcome& outcome = replayed.instances.front();
  Json object{{"status", replayed.fault.empty() && outcome.failure.empty() ? "done" : "failed"},
              {"error", replayed.fault + outcome.failure},
              {"instance", outcome.replica},
              {"printed", replayed.printed},
              {"parameters", Json::object()},
              {"outputs", Json::object()}};
  for (const NamedValue& one : outcome.parameters) object["parameters"][one.name] = one.value;
  for (const NamedValue& one : outcome.scalars) object["outputs"][one.name] = one.value;
  for (const ArraySummary& series : outcome.series) object["outputs"][series.name] = series.mean;
  return object;
}

void print_outcome(const InstanceOutcome& outcome) {
  TextRows rows;
  for (const auto* values : {&outcome.parameters, &outcome.scalars}) {
    if (!values->empty())
      rows.insert(rows.end(), {{}, {values == &outcome.scalars ? "output" : "parameter"}});
    for (const NamedValue& one : *values)
      rows.push_back({one.name, fmt::format("{}", one.value), one.unit});
  }
  for (const ArraySummary& series : outcome.series) {
    const std::size_t stride = series.mean.size() / trace_lines + 1;
    rows.emplace_back();
    for (std::size_t cell = 0; cell < series.mean.size(); cell += stride) {
      rows.push_back(
          {cell_name(series, cell), fmt::format("{:.9g}", series.mean[cell]), series.unit});
    }
    if (stride > 1) rows.push_back({fmt::format("(1 in {}; --json gives all)", stride)});
  }
  print_table(rows);
}

}  // namespace

int replay_instance(Engine& engine, const ExperimentArguments& arguments,
                    const ReplayArguments& chosen, const std::vector<std::string>& command,
                    bool json) {
  ReplayOptions options{
      .point = parse_count(chosen.point, 0, size_limit, {.file = "--point"}),
      .first = parse_count(chosen.instance, 0, size_limit - 1, {.file = "--instance"})};
  if (is_result_file(arguments.file))
    options.result = std::make_shared<const Result>(read_result(arguments.file));
  const Experiment experiment = options.result
                                    ? experiment_behind(*options.result, arguments, chosen.model)
                                    : experiment_from(arguments);
  if (chosen.gdb) become_gdb(command);
  if (options.result) {
    const std::string what = difference(*options.result->provenance, *make_plan(experiment));
    if (!what.empty()) fmt::print(stderr, "Warning: {} has changed since the run.\n", what);
  }
  if (chosen.debuggee) options.build = Source::Build::debug;
  options.in_this_process = chosen.debuggee;
  const DeviceOffer device = chosen.debuggee ? cpu_offer(1) : engine.choose(experiment);
  const Replay replayed = replay(experiment, device, options);
  const InstanceOutcome& outcome = replayed.instances.front();
  const std::string& name = replayed.name;
  if (json) {
    print_json(json_of(replayed));
  } else {
    fmt::print("Replay of {} on {} ({})\n{}", name, device.id, device.name, replayed.printed);
    print_outcome(outcome);
  }
  (void)std::fflush(stdout);
  if (!replayed.fault.empty()) throw ModelFault(replayed.fault);
  if (!outcome.failure.empty()) throw ModelFault(name + " failed: " + outcome.failure);
  return exit_done;
}

}  // namespace throng::app
