// A result with every field set, and rows whose values follow from their place.
#pragma once

#include <fmt/format.h>

#include <memory>
#include <string>
#include <vector>

#include "core/experiment/experiment_file.hpp"
#include "core/result/result_file.hpp"

namespace throng::sample {

inline std::shared_ptr<const Provenance> provenance() {
  Provenance made{
      .experiment = parse_experiment("model = 'walk/model.toml'\ntitle = 'Größe'\nseed = 7\n"
                                     "[parameters]\nrate = 2.5\n[data]\npanel = 'people.csv'\n",
                                     "/home/private/walk.toml"),
      .manifest = parse_manifest("name = 'walk'\n[[outputs]]\nname = 'distance'\n", "model.toml"),
      .sources = {{"model.cpp", "// µ\nvoid run() {}\n"}, {"parts/empty.hpp", ""}},
      .inputs = {{"panel", "people.csv", std::string(64, 'a')}},
      .causes = {"succeeded", "an output was not finite", "fell off the edge"},
      .device = "cpu (2 threads)",
      .versions = {{"compiler", "12.2"}, {"throng", "0.1.0"}},
      .started = "2027-01-02T03:04:05Z"};
  made.manifest.folder = "/home/private/walk";
  return std::make_shared<const Provenance>(made);
}

inline Result result() {
  const Axis time{.name = "time", .label = "Time", .unit = "min", .values = {0.5, 1.5, 4}};
  const Axis gene{.name = "gene", .label = "Gene", .labels = {"hb", "Krüppel"}};
  return {
      .provenance = provenance(),
      .status = Status::cancelled,
      .error = "stopped",
      .warnings = {"3 instances failed.", "The run was cancelled."},
      .planned = 1'000'000'000'000,
      .instances = 100,
      .failed = 3,
      .failures = {{1, "an output was not finite", 1, 17}, {2, "fell off the edge", 2, 40}},
      .progress = 0.1 + 0.2,
      .scalars = {{.name = "distance",
                   .label = "Distance",
                   .unit = "µm",
                   .mean = 1.0 / 3,
                   .error = 0.01,
                   .deviation = 0.1,
                   .min = -2,
                   .max = 5,
                   .quantiles = {1, 2, 3, 4, 5, 6, 7, 8, 9},
                   .histogram = {.edges = {0, 1, 2}, .counts = {60, 30}, .below = 3, .above = 4},
                   .mean_history = {0.2, 0.3, 1.0 / 3},
                   .error_history = {unknown, 0.03, 0.01}},
                  {.name = "capacity", .derived = true, .mean = 4, .mean_history = {3, 5, 4}}},
      .arrays = {std::make_shared<const ArraySummary>(
          ArraySummary{.name = "pattern",
                       .label = "Expression",
                       .unit = "counts",
                       .axes = {time, gene},
                       .mean = {1, 2, 3, 4, 5, 6},
                       .error = {.1, .2, .3, .4, .5, unknown},
                       .deviation = {6, 5, 4, 3, 2, 1},
                       .observed = {1, unknown, 3, 4, 5, 7},
                       .quantiles = std::vector(6 * quantile_levels.size(), 2.5)})},
      .history_instances = {1, 10, 100},
      .launches = {{0, 0.1, 0.2, 0.3, 40.5, 1000, 1}, {0.5, 0.4, 0.5, 0.6, 59.5, 2000, 3}},
      .seconds = {.compile = 1, .kernel = 2, .copy = 3, .running = 4, .wall = 5}};
}

/// Names that HDF5 forbids, that the file uses itself, or that come twice.
inline std::vector<std::string> awkward_names() {
  return {"instance",           "status", "mean", "mean", "mean_2", "a/b", ".", "..", "", "größe",
          std::string(300, 'x')};
}

/// A scalar and an array for each name. The array's axes bear it too.
inline Result result_with_names(const std::vector<std::string>& names) {
  Result made = result();
  for (const std::string& name : names) {
    made.scalars.push_back({.name = name, .mean = static_cast<double>(made.scalars.size())});
    const Axis axis{.name = name, .labels = {name, "other"}};
    made.arrays.push_back(std::make_shared<const ArraySummary>(
        ArraySummary{.name = name, .axes = {axis, axis}, .mean = {1, 2, 3, 4}}));
  }
  return made;
}

inline RowLayout layout(std::uint64_t capacity) {
  return {.parameters = {{"rate", "Rate", "1/s"}},
          .parameter_precision = Precision::single_precision,
          .outputs = {{"distance", "Distance", "µm"}},
          .capacity = capacity};
}

/// Instance i has status i mod 3, parameters i mod 1000 in single precision, and outputs i / 2.
inline Rows rows(const RowLayout& table, std::uint64_t first, std::uint64_t count) {
  struct Block {
    std::vector<std::uint8_t> status;
    std::vector<float> parameter;
    std::vector<double> output;
  };
  const auto block = std::make_shared<Block>();
  for (std::uint64_t i = first; i < first + count; ++i) {
    block->status.push_back(static_cast<std::uint8_t>(i % 3));
    block->parameter.push_back(static_cast<float>(i % 1000));
    block->output.push_back(static_cast<double>(i) / 2);
  }
  return {.count = count,
          .parameters = std::vector<const void*>(table.parameters.size(), block->parameter.data()),
          .outputs = std::vector<const double*>(table.outputs.size(), block->output.data()),
          .status = block->status.data(),
          .owner = block};
}

/// Every field, with each number in full, so that two results can be compared as text.
inline std::string listing(const Result& r) {
  std::string text;
  const auto line = [&](const auto&... fields) {
    ((text += fmt::format("{}|", fields)), ...);
    text += '\n';
  };
  const auto all = [](const auto& items) { return fmt::to_string(fmt::join(items, ",")); };
  const Provenance& from = *r.provenance;
  line(to_toml(from.experiment, {}), from.manifest.text, from.manifest.name, all(from.causes),
       from.device, from.started);
  for (const auto& [name, source] : from.sources) line(name, source);
  for (const auto& [name, version] : from.versions) line(name, version);
  for (const InputRecord& input : from.inputs) line(input.name, input.file, input.sha256);
  line(name_of(r.status), r.error, all(r.warnings), r.planned, r.instances, r.failed, r.progress,
       r.seconds_left, all(r.history_instances));
  for (const FailureCount& f : r.failures) line(f.status, f.cause, f.count, f.first_instance);
  for (const ScalarSummary& s : r.scalars) {
    line(s.name, s.label, s.unit, s.derived, s.mean, s.error, s.deviation, s.min, s.max,
         all(s.quantiles), all(s.histogram.edges), all(s.histogram.counts), s.histogram.below,
         s.histogram.above, all(s.mean_history), all(s.error_history));
  }
  for (const auto& a : r.arrays) {
    line(a->name, a->label, a->unit, all(a->mean), all(a->error), all(a->deviation),
         all(a->observed), all(a->quantiles));
    for (const Axis& x : a->axes) line(x.name, x.label, x.unit, all(x.values), all(x.labels));
  }
  for (const LaunchTiming& l : r.launches) {
    line(l.start, l.kernel_seconds, l.reduce_seconds, l.copy_seconds, l.instances, l.copied_bytes,
         l.launches);
  }
  line(r.seconds.compile, r.seconds.kernel, r.seconds.copy, r.seconds.running, r.seconds.wall);
  return text;
}

}  // namespace throng::sample
