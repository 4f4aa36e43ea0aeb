#include "core/result/result_json.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <span>

#include "core/result/merged.hpp"

namespace throng {
namespace {

using Json = nlohmann::ordered_json;

/// A larger array belongs in the result file.
constexpr std::size_t listed_cells_limit = 20'000;

Json json_of(const ScalarSummary& summary) {
  Json json{{"mean", summary.mean}, {"stderr", summary.error}, {"unit", summary.unit}};
  if (summary.derived) return json;
  json.update(Json{{"sd", summary.deviation}, {"min", summary.min}, {"max", summary.max}});
  for (std::size_t i = 0; i < summary.quantiles.size(); ++i) {
    json["quantiles"][fmt::format("{}", quantile_levels.at(i))] = summary.quantiles[i];
  }
  const Histogram& histogram = summary.histogram;
  json["histogram"] = {{"edges", histogram.edges},
                       {"counts", histogram.counts},
                       {"below", histogram.below},
                       {"above", histogram.above}};
  return json;
}

void add_fit(Json& json, const FitSummary& fit) {
  const std::size_t count = fit.parameters.size();
  Json& best = json["best"] = {
      {"objective", fit.objective}, {"searched", fit.searched}, {"name", fit.objective_name}};
  for (std::size_t k = 0; k < count; ++k) {
    const FittedParameter& parameter = fit.parameters[k];
    best["parameters"][parameter.name] = parameter.value;
    best["stderr"][parameter.name] = parameter.error;
    if (!parameter.note.empty()) best["notes"][parameter.name] = parameter.note;
    if (!fit.correlations.empty())
      best["correlations"].push_back(std::span(fit.correlations).subspan(k * count, count));
  }
  if (!fit.exported.empty()) best["export"] = fit.exported;
  for (std::size_t i = 0; i < fit.fits.size(); ++i) {
    Json& entry = json["fits"][i] = {{"objective", fit.fits[i].objective},
                                     {"searched", fit.fits[i].searched}};
    for (std::size_t k = 0; k < count; ++k)
      entry["parameters"][fit.parameters[k].name] = fit.fits_values[i * count + k];
  }
}

Json json_of(const ArraySummary& summary) {
  Json json{{"unit", summary.unit}};
  for (const Axis& axis : summary.axes) {
    json["axes"][axis.name] = axis.labels.empty() ? Json(axis.values) : Json(axis.labels);
  }
  if (summary.mean.size() > listed_cells_limit) return json;
  json["mean"] = summary.mean;
  if (!summary.error.empty()) json["stderr"] = summary.error;
  const std::size_t cells = summary.mean.size();
  for (std::size_t i = 0; i < quantile_levels.size() && !summary.quantiles.empty(); ++i) {
    json["quantiles"][fmt::format("{}", quantile_levels.at(i))] =
        std::span(summary.quantiles).subspan(i * cells, cells);
  }
  return json;
}

std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json json_of(const SensitivitySummary& summary, const OutputIndices& output) {
  Json json;
  for (std::size_t i = 0; i < summary.factors.size(); ++i) {
    Json& entry = json[summary.factors[i].name];
    for (const auto& [order, index] : {std::pair<std::string, SobolIndex>("first", output.first[i]),
                                       {"total", output.total[i]}}) {
      const SobolIndex shown = index.without_negatives();
      entry[order] = shown.estimate;
      entry[order + "_interval"] = {shown.low, shown.high};
      if (index.indistinguishable_from_zero())
        entry[order + "_note"] = "indistinguishable from zero";
    }
  }
  return json;
}

void add_studies(Json& json, const Result& result) {
  json["unfinished"] = result.unfinished;
  if (!result.targets.empty()) json["converged"] = result.converged;
  for (const TargetProgress& target : result.targets) {
    Json& entry = json["targets"][target.output] = {{"wanted", target.wanted},
                                                    {"reached", target.reached},
                                                    {"met", target.met},
                                                    {"instances_needed", target.instances_needed}};
    if (!target.obstacle.empty()) entry["obstacle"] = target.obstacle;
  }
  const SensitivitySummary& summary = result.sensitivity;
  if (!summary.factors.empty())
    json.update(Json{{"samples", summary.samples}, {"dropped", summary.dropped}});
  for (const OutputIndices& output : summary.outputs) {
    json["outputs"][output.name] = {
        {"mean", output.mean}, {"variance", output.variance}, {"unit", output.unit}};
    json["indices"][output.name] = json_of(summary, output);
  }
}

/// Written as text, since a tree of a million points would take gigabytes.
void append_points(std::string& text, const SweepSummary& sweep) {
  const PointTable& table = *sweep.table;
  const auto keys_of = [](const auto& columns) {
    std::vector<std::string> keys;
    keys.reserve(columns.size());
    for (const auto& column : columns)
      keys.push_back((keys.empty() ? "" : ",") + text_of(column.name) + ':');
    return keys;
  };
  const auto append = [&](std::string_view key, double number) {
    text += key;
    if (std::isfinite(number)) {
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}"), number);
    } else {
      text += "null";
    }
  };
  const std::vector<std::string> factors = keys_of(table.factors);
  const std::vector<std::string> outputs = keys_of(table.outputs);
  auto warning = sweep.warnings.begin();
  for (std::uint64_t point = 0; point < sweep.finished; ++point) {
    text += point == 0 ? R"({"parameters":{)" : R"(,{"parameters":{)";
    for (std::size_t i = 0; i < factors.size(); ++i) {
      const Factor& factor = table.factors[i];
      if (factor.texts.empty()) {
        append(factors[i], table.value(i, point));
        continue;
      }
      const std::string word = factor.text_of(table.value(i, point));
      text += factors[i] + (word == "true" || word == "false" ? word : text_of(word));
    }
    text += R"(},"outputs":{)";
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const Estimate estimate = sweep.at(i, point);
      text += outputs[i];
      append(R"({"mean":)", estimate.mean);
      append(R"(,"stderr":)", estimate.error);
      if (!table.outputs[i].derived) append(R"(,"sd":)", estimate.deviation);
      text += '}';
    }
    append(R"(},"instances":)", static_cast<double>(table.instances[point]));
    append(R"(,"failed":)", static_cast<double>(table.failed[point]));
    Json warnings;
    for (; warning != sweep.warnings.end() && warning->point == point; ++warning)
      warnings.push_back(warning->text);
    if (!warnings.empty()) text += R"(,"warnings":)" + text_of(warnings);
    text += '}';
  }
}

}  // namespace

std::string to_json(const Result& result) {
  const Provenance& provenance = *result.provenance;
  const Experiment& experiment = provenance.experiment;
  const Seconds& seconds = result.seconds;
  Json json{{"status", name_of(result.status)},
            {"warnings", result.warnings},
            {"notices", result.notices},
            {"model", provenance.manifest.name},
            {"study", name_of(experiment.study.kind)},
            {"seed", experiment.seed},
            {"precision", name_of(experiment.precision.value_or(provenance.manifest.precision))},
            {"device", provenance.device},
            {"instances", result.instances},
            {"failed", result.failed},
            {"failures", Json::array()},
            {"seconds",
             {{"compile", seconds.compile},
              {"kernel", seconds.kernel},
              {"copy", seconds.copy},
              {"running", seconds.running},
              {"wall", seconds.wall}}}};
  if (result.merged) {
    for (const MergedPart& part : result.merged->parts) {
      json["merged"].push_back(
          {{"seed", part.seed}, {"instances", part.instances}, {"rows", part.rows}});
    }
  }
  if (!result.error.empty()) json["error"] = result.error;
  if (!result.fit.parameters.empty()) add_fit(json, result.fit);
  for (const FailureCount& failure : result.failures) {
    json["failures"].push_back({{"cause", failure.cause},
                                {"count", failure.count},
                                {"first_instance", failure.first_instance}});
  }
  for (const ScalarSummary& summary : result.scalars)
    json["outputs"][summary.name] = json_of(summary);
  for (const auto& summary : result.arrays) json["arrays"][summary->name] = json_of(*summary);
  add_studies(json, result);
  std::string text = text_of(json);
  if (!result.sweep.table) return text;
  text.pop_back();
  text += R"(,"points":[)";
  append_points(text, result.sweep);
  text += "]}";
  return text;
}

}  // namespace throng
