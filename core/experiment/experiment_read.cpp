#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/base/files.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/experiment/value_read.hpp"

namespace throng {
namespace fs = std::filesystem;
namespace {

constexpr std::uint64_t experiment_bytes_limit = 16'000'000;

Precision precision_of(const TomlValue& value) { return value.choice(Precision::double_precision); }

/// `T.hb.Kr = 1` is nested tables to TOML, and one name to us.
void read_parameters(const TomlValue& table, const std::string& prefix, Experiment& experiment) {
  for (const TomlValue& entry : table.entries()) {
    const std::string name = prefix + entry.key();
    if (entry.node().is_table() && !is_variation(entry) && !entry.entries().empty()) {
      read_parameters(entry, name + ".", experiment);
    } else {
      experiment.parameters.push_back({name, value_of(entry), entry.place()});
    }
  }
}

double seconds_of(const TomlValue& value) {
  if (value.number() <= 0) value.refuse("must be above 0");
  return value.number();
}

Target target_of(const std::string& output, const TomlValue& value) {
  Target target{.output = output, .relative = value.node().is_string()};
  if (target.relative) {
    const std::string text = value.text();
    const char* end = text.data() + text.size();
    const std::string_view rest(std::from_chars(text.data(), end, target.within).ptr, end);
    target.within = rest == "%" || rest == " %" ? target.within / 100 : 0;
  } else {
    target.within = value.number();
  }
  if (!std::isfinite(target.within) || target.within <= 0) {
    value.refuse("must be a percentage such as \"0.1%\", or a number above 0 in the output's unit");
  }
  return target;
}

void read_targets(const TomlValue& table, const std::string& prefix, Study& study) {
  for (const TomlValue& entry : table.entries()) {
    if (entry.node().is_table()) {
      read_targets(entry, prefix + entry.key() + ".", study);
    } else {
      study.until.push_back(target_of(prefix + entry.key(), entry));
    }
  }
}

fs::path path_of(const TomlValue& value, const fs::path& folder) {
  return fs::absolute(folder / value.text()).lexically_normal();
}

void read_design(const TomlValue& table, const fs::path& folder, Study& study) {
  const auto design = table.find("design");
  if (design) study.design = design->choice(Design::table);
  const auto points = table.find("points");
  if (!points) return;
  if (study.design == Design::table || (!design && points->node().is_string())) {
    study.design = Design::table;
    study.points_file = path_of(*points, folder);
  } else if (study.design == Design::grid) {
    points->refuse(R"(must name a CSV file, or go with design = "sobol" or "latin-hypercube")");
  } else {
    study.points = points->count(1, points_limit);
  }
}

void read_fit(const TomlValue& table, const fs::path& folder, FitSettings& fit) {
  int objectives = 0;
  for (const TomlValue& entry : table.entries()) {
    if (entry.key() == "measurements") {
      fit.measurements = path_of(entry, folder);
    } else if (entry.key().starts_with("minimi") || entry.key().starts_with("maximi")) {
      fit.objective = entry.text();
      fit.maximise = entry.key().starts_with("max");
    } else {
      continue;
    }
    if (++objectives > 1) entry.refuse("is a second objective; a fit has one");
  }
  if (const auto statistic = table.find("statistic"))
    fit.statistic = statistic->choice(Statistic::sum_of_squares);
  if (const auto search = table.find("search"))
    fit.local = search->choice({"global", "local"}) == 1;
  if (const auto perturb = table.find("perturb")) fit.perturb = perturb->number();
  if (const auto goal = table.find("goal")) fit.goal = goal->number();
  if (const auto searches = table.find("searches")) fit.searches = searches->count(1, 100'000);
  if (const auto size = table.find("population")) fit.population = size->count(4, 16'384);
  if (const auto common = table.find("common_random_numbers")) {
    fit.common_random_numbers = common->boolean();
  }
}

void read_study(const TomlValue& table, const fs::path& folder, Experiment& experiment) {
  table.allow_only({"kind",     "size",         "rows",
                    "seconds",  "until",        "design",
                    "points",   "over",         "replicas",
                    "minimise", "maximise",     "minimize",
                    "maximize", "measurements", "statistic",
                    "search",   "perturb",      "goal",
                    "searches", "population",   "common_random_numbers"});
  Study& study = experiment.study;
  if (const auto kind = table.find("kind")) study.kind = kind->choice(StudyKind::fit);
  read_fit(table, folder, study.fit);
  if (study.kind == StudyKind::fit) study.size = 1;
  if (const auto until = table.find("until")) read_targets(*until, "", study);
  if (!study.until.empty()) study.size = size_limit;
  if (const auto seconds = table.find("seconds")) study.seconds = seconds_of(*seconds);
  read_design(table, folder, study);
  if (study.design != Design::grid && !table.find("kind")) study.kind = StudyKind::sweep;
  if (const auto over = table.find("over")) study.over = over->texts();
  if (const auto replicas = table.find("replicas")) study.replicas = replicas->count(1, size_limit);
  if (const auto size = table.find("size")) study.size = size->count(1, size_limit);
  if (const auto rows = table.find("rows")) study.rows = rows->count(0, size_limit);
}

void note_places(const TomlValue& table, Experiment& experiment) {
  for (const TomlValue& entry : table.entries()) {
    experiment.places[entry.place().field] = entry.place();
    if (entry.node().is_table() && entry.key() != "parameters") note_places(entry, experiment);
  }
}

/// Reads text that was typed alone, on a command line or in a form, as TOML would.
template <class Read>
auto read_typed(const std::string& text, Place place, Read read) {
  if (place.field.empty()) place.field = "value";
  place.line = 0;
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool quoted_or_nested = first != std::string::npos &&
                                std::string_view("[{\"'").find(text[first]) != std::string::npos;
  toml::table table;
  try {
    table = TomlValue::parse("value = " + text, place);
  } catch (const Refusal&) {
    if (quoted_or_nested) throw;
    // People write .5 and 5. for numbers, which TOML does not allow.
    double number = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    if (error == std::errc() && stop == end) {
      table.insert("value", number);
    } else {
      table.insert("value", text);
    }
  }
  if (table.size() != 1) throw Refusal(place, "give one value only");
  return read(TomlValue(*table.get("value"), place, place.field.substr(place.field.find('.') + 1)));
}

}  // namespace

Experiment read_experiment(const fs::path& file) {
  return parse_experiment(read_file(file, experiment_bytes_limit), file);
}

Experiment parse_experiment(const std::string& text, const fs::path& file) {
  const Place origin{.file = file.string()};
  const toml::table document = TomlValue::parse(text, origin);
  const TomlValue root(document, origin, "the experiment");
  root.allow_only({"model", "title", "description", "seed", "precision", "device", "parameters",
                   "data", "study"});
  const fs::path folder = file.parent_path();

  Experiment experiment;
  note_places(root, experiment);
  experiment.model = root.at("model").text();
  if (experiment.model.find_first_of("./") != std::string::npos) {
    experiment.model = path_of(root.at("model"), folder);
  }
  experiment.title = root.text_or("title", "");
  experiment.description = root.text_or("description", "");
  experiment.device = root.text_or("device", experiment.device);
  if (const auto seed = root.find("seed")) {
    experiment.seed = seed->count(0, std::numeric_limits<std::int64_t>::max());
  }
  if (const auto precision = root.find("precision"))
    experiment.precision = precision_of(*precision);
  if (const auto parameters = root.find("parameters")) read_parameters(*parameters, "", experiment);
  if (const auto data = root.find("data")) {
    for (const TomlValue& input : data->entries()) {
      experiment.data[input.key()] = path_of(input, folder);
    }
  }
  if (const auto study = root.find("study")) read_study(*study, folder, experiment);
  return experiment;
}

Value parse_value(const std::string& text, const Place& place) {
  return read_typed(text, place, value_of);
}

Precision parse_precision(const std::string& text, const Place& place) {
  return read_typed(text, place, precision_of);
}

Target parse_target(const std::string& output, const std::string& text, const Place& place) {
  return read_typed(text, place, [&](const TomlValue& value) { return target_of(output, value); });
}

double parse_seconds(const std::string& text, const Place& place) {
  return read_typed(text, place, seconds_of);
}

std::uint64_t parse_count(const std::string& text, std::uint64_t least, std::uint64_t most,
                          const Place& place) {
  return read_typed(text, place, [&](const TomlValue& value) { return value.count(least, most); });
}

}  // namespace throng
