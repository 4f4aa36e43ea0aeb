#include <algorithm>
#include <limits>

#include "app/commands.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/model/catalogue.hpp"
#include "core/result/result_file.hpp"

namespace throng::app {
namespace {

std::pair<std::string, std::string> split_pair(const std::string& option, const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw Refusal({.file = option + " " + text}, "write it as NAME=VALUE");
  }
  return {text.substr(0, text.find_last_not_of(' ', equals - 1) + 1), text.substr(equals + 1)};
}

/// Only the model can tell that M.0.5 lies in the row M.0, and is replaced with it.
void clear_row(Experiment& experiment, const std::string& name) {
  const auto within = [&](const Assignment& other) { return other.name.starts_with(name + "."); };
  if (std::ranges::none_of(experiment.parameters, within)) return;
  const Manifest manifest = find_model(experiment);
  const ParameterSpec* spec = manifest.parameter(name.substr(0, name.find('.')));
  if (spec != nullptr && spec->axes.size() > 1) std::erase_if(experiment.parameters, within);
}

}  // namespace

Experiment experiment_from(const ExperimentArguments& arguments) {
  if (is_result_file(arguments.file)) {
    throw Refusal({.file = arguments.file},
                  "is a result, not an experiment; `throng resume` and `throng extend` take one");
  }
  Experiment experiment = read_experiment(arguments.file);
  apply_options(arguments, experiment);
  return experiment;
}

Experiment experiment_behind(const Result& result, const ExperimentArguments& arguments,
                             const std::string& model) {
  namespace fs = std::filesystem;
  Experiment experiment = result.provenance->experiment;
  if (!model.empty()) experiment.model = fs::absolute(model).lexically_normal();
  if (fs::path(experiment.model).is_absolute() && !fs::exists(experiment.model)) {
    throw Refusal({.file = arguments.file},
                  "there is no model at " + experiment.model + "; say where it is with --model");
  }
  apply_options(arguments, experiment);
  return experiment;
}

void apply_options(const ExperimentArguments& arguments, Experiment& experiment) {
  const auto place = [&](const std::string& option, const std::string& field) {
    return experiment.places[field] = {.file = option, .field = field};
  };
  for (const std::string& set : arguments.sets) {
    const auto [name, value] = split_pair("--set", set);
    const Place where{.file = "--set " + name, .field = "parameters." + name};
    experiment.assign({name, parse_value(value, where), where});
    clear_row(experiment, name);
  }
  for (const std::string& data : arguments.data) {
    const auto [name, file] = split_pair("--data", data);
    if (file.empty()) throw Refusal({.file = "--data " + data}, "name a file");
    place("--data " + name, "data." + name);
    const std::filesystem::path path = std::filesystem::absolute(file).lexically_normal();
    if (name == "measurements" && experiment.study.kind == StudyKind::fit) {
      place("--data " + name, "study.measurements");
      experiment.study.fit.measurements = path;
      experiment.study.fit.objective.clear();
    } else {
      experiment.data[name] = path;
    }
  }
  Study& study = experiment.study;
  if (!arguments.until.empty()) {
    if (study.until.empty()) study.size = size_limit;
    study.until.clear();
  }
  for (const std::string& until : arguments.until) {
    const auto [name, value] = split_pair("--until", until);
    study.until.push_back(parse_target(name, value, place("--until", "study.until")));
  }
  if (arguments.seconds)
    study.seconds = parse_seconds(*arguments.seconds, place("--seconds", "study.seconds"));
  if (arguments.size) {
    study.size = parse_count(*arguments.size, 1, size_limit, place("--size", "study.size"));
  }
  if (arguments.rows) {
    study.rows = parse_count(*arguments.rows, 0, size_limit, place("--rows", "study.rows"));
  }
  if (arguments.seed) {
    experiment.seed = parse_count(*arguments.seed, 0, std::numeric_limits<std::int64_t>::max(),
                                  place("--seed", "seed"));
  }
  if (arguments.precision) {
    experiment.precision = parse_precision(*arguments.precision, place("--precision", "precision"));
  }
  if (arguments.device) {
    place("--device", "device");
    experiment.device = *arguments.device;
  }
}

}  // namespace throng::app
