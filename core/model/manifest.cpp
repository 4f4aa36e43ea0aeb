#include "core/model/manifest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/experiment/value_read.hpp"
#include "throng/engine/launch.hpp"

namespace throng {
namespace {

constexpr std::uint64_t manifest_bytes_limit = 16'000'000;
constexpr std::uint64_t axis_length_limit = 1'000'000;

/// Names end up in generated source, so nothing but an identifier may pass.
std::string identifier(const TomlValue& value, std::string name) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
      !std::ranges::all_of(name, allowed)) {
    value.refuse("must start with a letter or _, and have only letters, digits and _");
  }
  return name;
}

std::string identifier(const TomlValue& value) { return identifier(value, value.text()); }

std::pair<double, double> ends_of(const TomlValue& table) {
  const std::pair ends(table.at("from").number(), table.at("to").number());
  if (!(ends.first < ends.second) || !std::isfinite(ends.second - ends.first)) {
    table.at("to").refuse("must be finite, and larger than from");
  }
  return ends;
}

double limit_of(const TomlValue& root, const std::string& key, double otherwise) {
  const auto limit = root.find(key);
  if (!limit) return otherwise;
  if (!(limit->number() > 0 && limit->number() <= 1e9)) {
    limit->refuse("must be a number of seconds, above 0 and at most 1e9");
  }
  return limit->number();
}

std::vector<std::string> axes_of(const TomlValue& table, const Manifest& manifest) {
  const auto axes = table.find("axes");
  if (!axes) return {};
  for (const TomlValue& axis : axes->items()) (void)axis.choice(names_of(manifest.axes));
  return axes->texts();
}

Axis read_axis(const TomlValue& table, const Manifest& /*manifest*/) {
  table.allow_only({"name", "label", "unit", "labels", "values", "length", "from", "to"});
  Axis axis{.name = identifier(table.at("name"))};
  axis.label = table.text_or("label", axis.name);
  axis.unit = table.text_or("unit", "");
  if (const auto labels = table.find("labels")) {
    axis.labels = labels->texts();
  } else if (const auto values = table.find("values")) {
    axis.values = values->numbers();
  } else if (const auto length = table.find("length")) {
    const std::uint64_t count = length->count(1, axis_length_limit);
    for (std::uint64_t i = 0; i < count; ++i) axis.values.push_back(static_cast<double>(i));
    if (table.find("from") || table.find("to")) {
      const auto [from, to] = ends_of(table);
      const double last = std::max(1.0, axis.values.back());
      for (double& value : axis.values) value = from + (to - from) * value / last;
    }
  }
  return axis;
}

ParameterSpec read_parameter(const TomlValue& table, const Manifest& manifest) {
  using Type = ParameterSpec::Type;
  using Scope = ParameterSpec::Scope;
  table.allow_only({"name", "label", "unit", "help", "group", "type", "setup", "structural",
                    "default", "min", "max", "axes", "choices", "fields", "when"});
  ParameterSpec spec{.name = identifier(table.at("name"))};
  spec.label = table.text_or("label", spec.name);
  spec.unit = table.text_or("unit", "");
  spec.help = table.text_or("help", "");
  spec.group = table.text_or("group", "");
  if (const auto type = table.find("type")) {
    spec.type = static_cast<Type>(
        type->choice({"real", "integer", "boolean", "choice", "text", "records"}));
  }
  const bool numeric = spec.type == Type::real || spec.type == Type::integer;
  if (table.flag("structural")) {
    spec.scope = Scope::structural;
  } else if (table.flag("setup") || !numeric) {
    spec.scope = Scope::setup;
  }
  if (spec.type == Type::integer) {
    spec.min = std::numeric_limits<int>::min();
    spec.max = std::numeric_limits<int>::max();
  }
  if (const auto min = table.find("min")) spec.min = std::max(spec.min, min->number());
  if (const auto max = table.find("max")) spec.max = std::min(spec.max, max->number());
  spec.axes = axes_of(table, manifest);
  if (!spec.axes.empty() && (spec.type != Type::real || spec.scope == Scope::structural)) {
    table.at("axes").refuse("are for real parameters that are not structural");
  }
  if (spec.type == Type::choice) spec.choices = table.at("choices").texts();
  if (spec.type == Type::records) spec.fields = table.at("fields").texts();
  if (const auto when = table.find("when")) {
    when->allow_only(names_of(manifest.parameters));
    for (const TomlValue& entry : when->entries()) spec.when[entry.key()] = entry.texts();
  }
  spec.default_value = value_of(table.at("default"));
  if (std::holds_alternative<Variation>(spec.default_value)) {
    table.at("default").refuse("must be a fixed value");
  }
  return spec;
}

InputSpec read_input(const TomlValue& table, const Manifest& manifest) {
  table.allow_only({"name", "label", "help", "tables"});
  const std::string name = identifier(table.at("name"));
  InputSpec spec{name, table.text_or("label", name), table.text_or("help", "")};
  const auto tables = table.find("tables");
  if (!tables) return spec;
  const bool renamed = tables->node().is_table();
  for (const TomlValue& entry : renamed ? tables->entries() : tables->items()) {
    const std::string own = identifier(entry, renamed ? entry.key() : entry.text());
    for (const InputSpec& other : manifest.inputs) {
      if (other.tables.contains(own)) entry.refuse(fmt::format("\"{}\" is used twice", own));
    }
    spec.tables[own] = entry.text();
  }
  return spec;
}

/// Its label and unit are those of the values, and go to an axis of the bins' centres.
OutputSpec read_histogram(const TomlValue& table, Manifest& manifest) {
  table.allow_only({"name", "label", "unit", "help", "kind", "from", "to", "bins"});
  const std::string name = identifier(table.at("name"));
  const auto [from, to] = ends_of(table);
  Axis axis{name + "_bin", table.text_or("label", name), table.text_or("unit", "")};
  if (find_named(manifest.axes, axis.name) != nullptr) {
    table.at("name").refuse("needs the axis name " + axis.name + " for its bins");
  }
  const std::uint64_t bins = table.at("bins").count(1, axis_length_limit);
  for (std::uint64_t i = 0; i < bins; ++i) {
    axis.values.push_back(from +
                          (to - from) * (static_cast<double>(i) + 0.5) / static_cast<double>(bins));
  }
  manifest.axes.push_back(axis);
  return {.name = name,
          .label = "Count for each instance",
          .help = table.text_or("help", ""),
          .kind = OutputSpec::Kind::tally,
          .axes = {axis.name},
          .from = from,
          .to = to};
}

PictureSpec::Band usual_band(const OutputSpec& output) {
  return output.quantiles ? PictureSpec::Band::quantiles : PictureSpec::Band::error;
}

/// A curve for each histogram and series, in a manifest that has no pictures of its own.
void add_plain_pictures(Manifest& manifest) {
  using Kind = OutputSpec::Kind;
  for (const OutputSpec& output : manifest.outputs) {
    const bool series =
        output.axes.size() == 1 && output.kind != Kind::scalar && output.kind != Kind::derived;
    if (!series || output.internal) continue;
    const Axis& axis = *find_named(manifest.axes, output.axes.front());
    manifest.pictures.push_back({.title = output.is_histogram() ? axis.label : output.label,
                                 .output = output.name,
                                 .x = axis.name,
                                 .series = output.kind == Kind::sample ? "sample" : "",
                                 .band = usual_band(output)});
  }
}

OutputSpec read_output(const TomlValue& table, Manifest& manifest) {
  using Kind = OutputSpec::Kind;
  if (table.text_or("kind", "") == "histogram") return read_histogram(table, manifest);
  table.allow_only({"name", "label", "unit", "help", "kind", "axes", "internal", "quantiles"});
  OutputSpec spec{.name = identifier(table.at("name"))};
  spec.label = table.text_or("label", spec.name);
  spec.unit = table.text_or("unit", "");
  spec.help = table.text_or("help", "");
  spec.axes = axes_of(table, manifest);
  spec.kind = spec.axes.empty() ? Kind::scalar : Kind::array;
  if (const auto kind = table.find("kind")) {
    spec.kind = static_cast<Kind>(
        kind->choice({"scalar", "array", "sample", "tally", "derived", "histogram"}));
    if (spec.axes.empty() && spec.kind != Kind::scalar && spec.kind != Kind::derived) {
      kind->refuse("needs axes");
    }
  }
  spec.internal = table.flag("internal");
  spec.quantiles = table.flag("quantiles");
  if (spec.quantiles && spec.kind != Kind::array) {
    table.at("quantiles").refuse("is for arrays; a scalar has its quantiles unasked");
  }
  return spec;
}

FailureSpec read_failure(const TomlValue& table, const Manifest& manifest) {
  table.allow_only({"name", "text"});
  if (manifest.failures.size() + engine::first_model_failure >= engine::status_count) {
    table.refuse("are too many");
  }
  return {identifier(table.at("name")), table.at("text").text()};
}

PictureSpec read_picture(const TomlValue& table, const Manifest& manifest) {
  using Kind = PictureSpec::Kind;
  table.allow_only({"title", "kind", "output", "x", "y", "series", "band", "log", "against"});
  const OutputSpec& output =
      manifest.outputs[table.at("output").choice(names_of(manifest.outputs))];
  std::vector<std::string> axes = output.axes;
  if (output.kind == OutputSpec::Kind::sample) axes.emplace_back("sample");
  const auto axis = [&](const std::string& key) { return axes[table.at(key).choice(axes)]; };

  PictureSpec spec{.title = table.text_or("title", output.label), .output = output.name};
  if (const auto kind = table.find("kind")) {
    spec.kind = static_cast<Kind>(kind->choice({"curves", "points", "map"}));
  }
  if (spec.kind != Kind::points) spec.x = axis("x");
  if (spec.kind == Kind::map) spec.y = axis("y");
  if (table.find("series")) spec.series = axis("series");
  spec.against = table.text_or("against", "");
  spec.band = usual_band(output);
  if (const auto band = table.find("band")) {
    spec.band =
        static_cast<PictureSpec::Band>(band->choice({"error", "deviation", "none", "quantiles"}));
    if (spec.band == PictureSpec::Band::quantiles && !output.quantiles) {
      band->refuse("needs quantiles = true in the output " + output.name);
    }
  }
  spec.log = table.flag("log");
  return spec;
}

FitSpec read_fit(const TomlValue& table, const Manifest& manifest) {
  table.allow_only({"minimise", "maximise", "statistic", "terms", "refine"});
  FitSpec spec{.maximise = table.find("maximise").has_value(), .terms = table.text_or("terms", "")};
  if (const auto objective = table.find(spec.maximise ? "maximise" : "minimise")) {
    spec.objective = manifest.outputs[objective->choice(names_of(manifest.outputs))].name;
  }
  if (const auto statistic = table.find("statistic"))
    spec.statistic = statistic->choice(Statistic::sum_of_squares);
  if (const auto refine = table.find("refine")) {
    refine->allow_only(names_of(manifest.parameters));
    for (const TomlValue& entry : refine->entries()) spec.refine[entry.key()] = entry.number();
  }
  return spec;
}

TimesSpec read_times(const TomlValue& table, const Manifest& manifest) {
  table.allow_only({"axis", "end", "count", "series", "input", "forcing"});
  const auto named = [&](const std::string& key, const auto& specs) {
    return specs[table.at(key).choice(names_of(specs))].name;
  };
  TimesSpec spec{.axis = named("axis", manifest.axes),
                 .end = named("end", manifest.parameters),
                 .count = named("count", manifest.parameters)};
  if (table.find("series")) spec.series = named("series", manifest.axes);
  if (const auto forcing = table.find("forcing")) {
    spec.input = named("input", manifest.inputs);
    spec.forcing = forcing->texts();
  }
  return spec;
}

template <class Spec, class Read>
void read_list(const TomlValue& root, const std::string& key, Manifest& manifest,
               std::vector<Spec>& specs, Read read) {
  const auto list = root.find(key);
  if (!list) return;
  std::set<std::string> seen;
  for (const TomlValue& table : list->items()) {
    specs.push_back(read(table, manifest));
    if (const auto name = table.find("name"); name && !seen.insert(name->text()).second) {
      name->refuse(fmt::format("\"{}\" is used twice", name->text()));
    }
  }
}

}  // namespace

const ParameterSpec* Manifest::parameter(const std::string& wanted) const {
  return find_named(parameters, wanted);
}

const OutputSpec* Manifest::output(const std::string& wanted) const {
  return find_named(outputs, wanted);
}

Manifest read_manifest(const std::filesystem::path& file) {
  Manifest manifest = parse_manifest(read_file(file, manifest_bytes_limit), file);
  manifest.folder = file.parent_path();
  return manifest;
}

Manifest parse_manifest(const std::string& text, const std::string& file) {
  const Place origin{.file = file};
  const toml::table document = TomlValue::parse(text, origin);
  const TomlValue root(document, origin, "the manifest");
  root.allow_only({"name", "title", "summary", "instances", "form", "precision", "team", "axes",
                   "parameters", "inputs", "outputs", "failures", "pictures", "fit", "call_limit",
                   "instance_limit", "times", "prefix"});
  Manifest manifest{.name = root.at("name").text(), .text = text};
  manifest.title = root.text_or("title", manifest.name);
  manifest.summary = root.text_or("summary", "");
  manifest.instances = root.text_or("instances", manifest.instances);
  if (const auto form = root.find("form")) {
    manifest.form = static_cast<Manifest::Form>(form->choice({"run", "steps", "stages"}));
  }
  if (const auto precision = root.find("precision")) {
    manifest.precision = precision->choice(Precision::double_precision);
  }
  if (const auto team = root.find("team")) manifest.team = static_cast<int>(team->count(1, 1024));
  Limits& limits = manifest.limits;
  limits = {limit_of(root, "call_limit", limits.call_seconds),
            limit_of(root, "instance_limit", limits.instance_seconds)};
  read_list(root, "axes", manifest, manifest.axes, read_axis);
  read_list(root, "parameters", manifest, manifest.parameters, read_parameter);
  read_list(root, "inputs", manifest, manifest.inputs, read_input);
  read_list(root, "outputs", manifest, manifest.outputs, read_output);
  read_list(root, "failures", manifest, manifest.failures, read_failure);
  read_list(root, "pictures", manifest, manifest.pictures, read_picture);
  if (!root.find("pictures")) add_plain_pictures(manifest);
  if (const auto fit = root.find("fit")) manifest.fit = read_fit(*fit, manifest);
  if (const auto times = root.find("times")) manifest.times = read_times(*times, manifest);
  if (const auto prefix = root.find("prefix")) manifest.prefix = identifier(*prefix);
  if (manifest.outputs.empty()) root.refuse("has no [[outputs]]");
  return manifest;
}

}  // namespace throng
