#include "app/workshop.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "app/terminal.hpp"
#include "core/base/text.hpp"
#include "core/child/child.hpp"
#include "core/device/cpu_device.hpp"
#include "core/device/fault.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/result/result_file.hpp"
#include "core/study/extension.hpp"
#include "core/workshop/check.hpp"
#include "core/workshop/new_model.hpp"
#include "core/workshop/replay.hpp"
#include "core/workshop/scaling.hpp"

namespace throng::app {
namespace {

using Json = nlohmann::ordered_json;
using Table = std::vector<std::vector<std::string>>;

/// A longer series is thinned for the terminal.
constexpr std::size_t trace_lines = 24;

void print_json(const Json& object) {
  fmt::print("{}\n", object.dump(-1, ' ', false, Json::error_handler_t::replace));
}

bool never() { return false; }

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
  Table rows;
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

Json json_of(const Scaling& scaling) {
  Json curves = Json::array();
  for (const ScalingCurve& curve : scaling.curves) {
    curves.push_back({{"device", curve.device},
                      {"precision", name_of(curve.precision)},
                      {"sizes", curve.sizes},
                      {"instances_per_second", curve.rates},
                      {"at_once", curve.kernel.wave},
                      {"registers", curve.kernel.registers},
                      {"local_bytes", curve.kernel.local_bytes},
                      {"occupancy", curve.kernel.occupancy},
                      {"problem", curve.problem}});
  }
  return {{"advice", scaling.advice}, {"break_even", scaling.break_even}, {"curves", curves}};
}

void print_scaling(const Scaling& scaling) {
  std::map<double, std::vector<std::string>> by_size;
  Table rates{{"instances/s at"}};
  Table kernels{
      {}, {"device", "precision", "at once", "registers", "spills and local arrays", "occupancy"}};
  for (const ScalingCurve& curve : scaling.curves) {
    const std::size_t column = rates.front().size();
    rates.front().push_back(curve.device.substr(0, curve.device.find(' ')) + " " +
                            name_of(curve.precision));
    for (std::size_t i = 0; i < curve.sizes.size(); ++i) {
      std::vector<std::string>& row = by_size[curve.sizes[i]];
      row.resize(column);
      row.front() = grouped(static_cast<std::uint64_t>(curve.sizes[i]));
      row.push_back(fmt::format("{:.3g}", curve.rates[i]));
    }
    const KernelUse& use = curve.kernel;
    kernels.push_back({curve.device, name_of(curve.precision), grouped(use.wave)});
    if (curve.is_gpu) {
      kernels.back().insert(kernels.back().end(),
                            {std::to_string(use.registers), byte_size(use.local_bytes),
                             fmt::format("{:.0f}%", 100 * use.occupancy)});
    }
    if (!curve.problem.empty()) fmt::print(stderr, "{}: {}\n", rates.front().back(), curve.problem);
  }
  for (const auto& [size, row] : by_size) rates.push_back(row);
  print_table(rates);
  print_table(kernels);
  fmt::print("\n{}\n", scaling.advice);
}

}  // namespace

int new_model(const std::string& folder, const std::string& from, bool json) {
  const std::filesystem::path experiment = create_model(folder, from);
  if (json) {
    print_json({{"experiment", experiment.string()}});
  } else {
    fmt::print("Edit {2} in {0}. To run it:\n  throng run {1}\n", folder,
               (std::filesystem::path(folder) / experiment.filename()).string(),
               from == "equations" ? "model.ant" : "model.cpp and model.toml");
  }
  return exit_done;
}

int check(Engine& engine, const ExperimentArguments& arguments, bool json) {
  bool failed = false;
  Json list = Json::array();
  for (const auto& [subject, verdict, sentence] :
       check_model(engine, experiment_from(arguments), never)) {
    failed |= verdict == Finding::Verdict::failed;
    list.push_back({{"subject", subject}, {"verdict", name_of(verdict)}, {"sentence", sentence}});
    if (!json) fmt::print("{}: {}\n  {}\n", subject, name_of(verdict), sentence);
  }
  if (json) print_json({{"status", failed ? "failed" : "done"}, {"findings", list}});
  return failed ? exit_failed : exit_done;
}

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

int compare_devices(Engine& engine, const ExperimentArguments& arguments, bool json) {
  const bool terminal = isatty(STDERR_FILENO) != 0;
  const auto show = [&](const Scaling& so_far) {
    const ScalingCurve& curve = so_far.curves.back();
    if (!terminal) return;
    fmt::print(stderr, "\r{}, {}: {:.0f} instances\033[K", curve.device, name_of(curve.precision),
               curve.sizes.back());
  };
  const Scaling scaling = measure_scaling(engine, experiment_from(arguments), show, never);
  if (terminal) fmt::print(stderr, "\r\033[K");
  if (json) {
    print_json(json_of(scaling));
  } else {
    print_scaling(scaling);
  }
  return exit_done;
}

}  // namespace throng::app
