#include "core/result/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/base/text.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/result/merge_figures.hpp"
#include "core/result/merged.hpp"
#include "core/result/result_file.hpp"
#include "core/result/row_reader.hpp"
#include "core/stats/failure_log.hpp"
#include "core/study/extension.hpp"

namespace throng {
namespace {

namespace fs = std::filesystem;

struct Input {
  fs::path file;
  std::vector<MergedPart> parts;
};

std::vector<MergedPart> parts_of(const Result& result, const fs::path& file) {
  const Provenance& run = *result.provenance;
  if (!result.state && !result.merged) {
    const StudyKind kind = run.experiment.study.kind;
    throw Refusal({.file = file},
                  kind == StudyKind::ensemble
                      ? "is from a run that has not ended"
                      : "is a " + name_of(kind) + " study, and only ensembles can be merged");
  }
  if (result.instances == 0) throw Refusal({.file = file}, "holds no instances; leave it out");
  const std::uint64_t rows = RowReader(file).rows();
  std::vector<MergedPart> parts{{run.experiment.seed, result.instances,
                                 std::min(rows, result.instances), run.device, run.started}};
  if (result.merged) {
    parts = result.merged->parts;
  } else if (result.unfinished) {
    parts[0].shortfall =
        fmt::format("it ended after {} of {} instances{}{}", grouped(result.instances),
                    grouped(result.planned), result.error.empty() ? "" : ", since ", result.error);
  }
  if (total_of(parts, &MergedPart::rows) != rows ||
      total_of(parts, &MergedPart::instances) != result.instances) {
    throw Refusal({.file = file}, "is damaged: its table of instances has another length");
  }
  return parts;
}

/// The two values, for a difference in a parameter that they are short enough to show.
std::string values_of(const std::string& what, const Experiment& one, const Experiment& other) {
  const std::string name = what.substr(what.find(' ', what.find(' ') + 1) + 1);
  const Assignment* here = one.find(name);
  const Assignment* there = other.find(name);
  if (!what.starts_with("the parameter ") || here == nullptr || there == nullptr) return "";
  const std::string both =
      fmt::format(": {} against {}", to_toml(here->value), to_toml(there->value));
  return both.size() < 200 ? both : "";
}

/// In the order of their seeds.
std::vector<Input> checked(const std::vector<fs::path>& files, const fs::path& target) {
  if (files.size() < 2) throw Refusal({}, "name two results or more to merge");
  std::vector<Input> inputs;
  std::shared_ptr<const Provenance> first;
  std::map<std::uint64_t, fs::path> seeds;
  for (const fs::path& file : files) {
    if (std::error_code missing; fs::equivalent(file, target, missing))
      throw Refusal({.file = target}, "is an input of this merge, and cannot be its result too");
    const Result result = read_result(file);
    const Provenance& run = *result.provenance;
    inputs.push_back({file, parts_of(result, file)});
    if (!first) first = result.provenance;
    if (const std::string what = difference(run, *first); !what.empty()) {
      throw Refusal({.file = file},
                    fmt::format("cannot be merged with {}, since {} differs{}", files[0].string(),
                                what, values_of(what, run.experiment, first->experiment)));
    }
    for (const MergedPart& part : inputs.back().parts) {
      if (const auto [earlier, fresh] = seeds.emplace(part.seed, file); !fresh) {
        throw Refusal({.file = file},
                      fmt::format("has instances of seed {}, as {} has, and they would count "
                                  "twice. Give each job its own --seed",
                                  part.seed, earlier->second.string()));
      }
    }
  }
  std::ranges::sort(inputs, {}, [](const Input& input) { return input.parts.front().seed; });
  return inputs;
}

RowLayout layout_of(const Result& result, const fs::path& file, std::uint64_t rows) {
  const Provenance& run = *result.provenance;
  RowLayout layout{.parameter_precision = run.experiment.precision.value_or(run.manifest.precision),
                   .capacity = rows};
  for (const ScalarSummary& scalar : result.scalars) {
    if (!scalar.derived) layout.outputs.push_back({scalar.name, scalar.label, scalar.unit});
  }
  const std::vector<std::string> names = RowReader(file).names();
  for (std::size_t i = 2 + layout.outputs.size(); i < names.size(); ++i) {
    std::string name = names[i];
    // A parameter that is named like an output has a number after its column's name.
    const std::string unnumbered = name.substr(0, name.rfind('_'));
    if (run.experiment.find(name) == nullptr && run.experiment.find(unnumbered) != nullptr)
      name = unnumbered;
    const ParameterSpec* spec = run.manifest.parameter(name.substr(0, name.find('.')));
    layout.parameters.push_back(spec != nullptr ? RowColumn{name, spec->label, spec->unit}
                                                : RowColumn{name, "", ""});
  }
  return layout;
}

std::shared_ptr<const Plan> plan_of(const Result& result, const fs::path& file,
                                    const MergeOptions& options) {
  const std::string need = "Pooling its outputs takes the model and its input files";
  std::shared_ptr<const Plan> plan;
  try {
    plan = make_plan(options.locate(result));
  } catch (const Refusal& refusal) {
    const std::string cause = refusal.place().field.starts_with("data")
                                  ? refusal.cause() + "; say where it is with --data"
                                  : refusal.cause();
    throw Refusal({.file = file}, cause + ". " + need);
  }
  if (const std::string what = difference(*result.provenance, *plan); !what.empty())
    throw Refusal({.file = file}, what + " has changed since the run. " + need + ", as they were");
  return plan;
}

/// Those that a result's counts call for, which therefore do not carry over to a merged one.
std::vector<std::string> counted_warnings(const Result& result) {
  Result worded;
  FailureLog(result).summarise({}, worded);
  for (const MergedPart& part : result.merged ? result.merged->parts : std::vector<MergedPart>{}) {
    if (part.shortfall.empty()) continue;
    worded.warnings.push_back(
        fmt::format("The run with seed {} is unfinished: {}.", part.seed, part.shortfall));
  }
  return worded.warnings;
}

void carry_warnings(const Result& from, std::vector<std::string>& to) {
  const std::vector<std::string> counted = counted_warnings(from);
  for (const std::string& warning : from.warnings) {
    if (std::ranges::count(counted, warning) + std::ranges::count(to, warning) > 0) continue;
    if (!warning.starts_with("The run is unfinished") && !warning.starts_with("The precision was"))
      to.push_back(warning);
  }
}

/// Adds an input's counts and times.
void count(const Result& from, const Input& input, const std::vector<MergedPart>& all, Result& to) {
  to.instances += from.instances;
  to.failed += from.failed;
  to.planned += from.unfinished ? from.planned : from.instances;
  to.unfinished |= from.unfinished;
  for (FailureCount failure : from.failures) {
    const auto same = std::ranges::find(to.failures, failure.status, &FailureCount::status);
    if (same != to.failures.end()) {
      same->count += failure.count;
      continue;
    }
    const auto [part, replica] = find_instance(input.parts, failure.first_instance);
    failure.first_instance = number_of_instance(all, part.seed, replica);
    to.failures.push_back(std::move(failure));
  }
  std::ranges::sort(to.failures, {}, &FailureCount::status);
  for (const auto time :
       {&Seconds::compile, &Seconds::kernel, &Seconds::copy, &Seconds::running, &Seconds::wall}) {
    to.seconds.*time += from.seconds.*time;
  }
}

Provenance provenance_of(Provenance pooled, const std::vector<MergedPart>& parts) {
  Study& study = pooled.experiment.study;
  study.size = total_of(parts, &MergedPart::instances);
  study.until.clear();
  pooled.lanes.clear();
  study.seconds.reset();
  for (const MergedPart& part : parts) {
    if (pooled.device.find(part.device) == std::string::npos) pooled.device += ", " + part.device;
    pooled.started = std::min(pooled.started, part.started);
  }
  return pooled;
}

}  // namespace

Result merge_results(const std::vector<fs::path>& files, const MergeOptions& options) {
  const std::vector<Input> inputs = checked(files, options.target);
  const auto merged = std::make_shared<Merged>();
  std::vector<MergedPart>& parts = merged->parts;
  std::uint64_t room = options.rows;
  for (const Input& input : inputs) {
    for (MergedPart part : input.parts) {
      room -= part.rows = std::min(part.rows, room);
      parts.push_back(std::move(part));
    }
  }
  const std::uint64_t instances = total_of(parts, &MergedPart::instances);
  if (instances > size_limit)
    throw Refusal({}, fmt::format("a result may have {} instances", grouped(size_limit)));

  const fs::path& first_file = inputs.front().file;
  const Result first = read_result(first_file);
  const std::shared_ptr<const Plan> plan =
      PooledFigures::need_plan(first) ? plan_of(first, first_file, options) : nullptr;
  PooledFigures figures(first, plan, instances);
  RowLayout layout = layout_of(first, first_file, total_of(parts, &MergedPart::rows));
  ResultWriter writer(options.target, options.replace, layout, figures.bytes());
  Result result{.provenance = std::make_shared<Provenance>(provenance_of(*first.provenance, parts)),
                .status = Status::done,
                .progress = 1,
                .seconds_left = 0,
                .merged = merged};
  if (plan) result.warnings = plan->warnings;
  // One at a time, so that memory does not grow with the number of jobs.
  for (const Input& input : inputs) {
    const Result one = &input == inputs.data() ? first : read_result(input.file);
    if (parts_of(one, input.file) != input.parts)
      throw Refusal({.file = input.file}, "changed while it was being merged");
    figures.add(one, input.file);
    count(one, input, parts, result);
    if (!plan) carry_warnings(one, result.warnings);
    copy_rows(input.file, layout, writer);
    layout.capacity -= std::min(layout.capacity, total_of(input.parts, &MergedPart::rows));
  }
  std::ranges::copy(counted_warnings(result), std::back_inserter(result.warnings));
  merged->state = figures.summarise(result);
  if (result.failed == result.instances) {
    result.status = Status::failed;
    result.error = "every instance failed: " + result.failures.front().cause;
  }
  writer.finish(result);
  return result;
}

}  // namespace throng
