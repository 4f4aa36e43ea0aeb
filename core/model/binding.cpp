#include "core/model/binding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "core/base/text.hpp"

namespace throng {
namespace {

using Type = ParameterSpec::Type;
using Law = Variation::Law;

constexpr std::uint64_t elements_limit = 10'000'000;

std::vector<Axis> axes_of(const ParameterSpec& spec, const Plan& plan) {
  std::vector<Axis> axes;
  double elements = 1;
  for (const std::string& name : spec.axes) {
    elements *= static_cast<double>(axes.emplace_back(plan.axis(name)).size());
  }
  if (elements > elements_limit) {
    throw Refusal({.file = plan.manifest.folder / "model.toml"},
                  fmt::format("{} has over {} elements; give data of that size as a table",
                              spec.name, grouped(elements_limit)));
  }
  return axes;
}

double fixed_number(const Value& value, const ParameterSpec& spec, const Place& place) {
  if (spec.type == Type::boolean) {
    if (const auto* flag = std::get_if<bool>(&value)) return *flag ? 1 : 0;
    throw Refusal(place, spec.name + " must be true or false");
  }
  if (spec.type == Type::choice) {
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr) {
      throw Refusal(place, fmt::format(R"({} must be one of "{}", in quotes)", spec.name,
                                       fmt::join(spec.choices, R"(", ")")));
    }
    const auto found = std::ranges::find(spec.choices, *text);
    if (found == spec.choices.end()) {
      throw Refusal(place, unknown_name(spec.name, *text, spec.choices));
    }
    return static_cast<double>(found - spec.choices.begin());
  }
  if (const auto* number = std::get_if<double>(&value)) return *number;
  throw Refusal(place, spec.name + " must be a number");
}

void vary_within_ends(Parameter& element, Variation variation, const ParameterSpec& spec,
                      const Place& place) {
  const SearchRange usual = element.search.value_or(SearchRange{spec.min, spec.max});
  const double from = variation.from.value_or(usual.low);
  const double to = variation.to.value_or(usual.high);
  const auto refusal = [&](const std::string& cause) {
    return Refusal(place, element.name + " " + cause);
  };
  if (!std::isfinite(from) || !std::isfinite(to)) throw refusal("needs both from and to");
  if (from > to) throw refusal(fmt::format("has its ends reversed: from {} to {}", from, to));
  if (!variation.from && !variation.to && usual.open) variation.open = true;
  if (variation.centre && !variation.open && (*variation.centre < from || *variation.centre > to)) {
    throw refusal(
        fmt::format("starts at {}, outside its bounds {} to {}", *variation.centre, from, to));
  }
  variation.from = checked(from, spec, element.name, place);
  variation.to = checked(to, spec, element.name, place);
  element.value = from;
  if (from == to) return;
  if (variation.law == Law::log_uniform && from <= 0) {
    throw refusal("must start above 0 on a logarithmic scale");
  }
  element.value =
      variation.law == Law::uniform ? from / 2 + to / 2 : std::sqrt(from) * std::sqrt(to);
  element.variation = variation;
}

void vary_about_centre(Parameter& element, Variation variation, const ParameterSpec& spec,
                       const Place& place) {
  if (variation.spread < 0) throw Refusal(place, element.name + " has a negative spread");
  element.value = checked(variation.centre.value_or(element.value), spec, element.name, place);
  if (variation.law == Law::log_normal && element.value <= 0) {
    throw Refusal(place, element.name + " needs a median above 0 to be drawn log-normally");
  }
  if (variation.relative) variation.spread *= std::abs(element.value);
  variation.relative = false;
  variation.centre = element.value;
  if (variation.spread > 0) element.variation = variation;
}

/// Rounding would leave 0.30000000000000004 between 0.1 and 0.9, and 1e-17 between -0.1 and 0.2.
double tidied(double value, double size) {
  const double scale = std::pow(10.0, 13 - std::floor(std::log10(size)));
  return scale >= 1 && scale <= 1e22 ? std::round(value * scale) / scale + 0.0 : value;
}

std::vector<double> values_between(const Steps& steps, Parameter ends, const ParameterSpec& spec,
                                   const Place& place) {
  ends.variation.reset();
  vary_within_ends(ends, {steps.log ? Law::log_uniform : Law::uniform, steps.from, steps.to}, spec,
                   place);
  if (!ends.variation) return {ends.value};
  const double from = ends.variation->from.value_or(0);
  const double to = ends.variation->to.value_or(0);
  if (steps.steps == 1) throw Refusal(place, ends.name + " needs 2 steps or more for its two ends");
  std::vector<double> values{from};
  for (std::uint64_t i = 1; i + 1 < steps.steps; ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(steps.steps - 1);
    const double value = steps.log ? std::exp(std::lerp(std::log(from), std::log(to), share))
                                   : std::lerp(from, to, share);
    const double size = steps.log ? value : std::max(std::abs(from), std::abs(to));
    values.push_back(spec.type == Type::integer ? std::round(value)
                                                : std::clamp(tidied(value, size), from, to));
  }
  values.push_back(to);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

void sweep(std::span<Parameter> elements, const Assignment& assignment, const Steps& steps,
           const ParameterSpec& spec) {
  const Place& place = assignment.place;
  const auto swept = std::make_shared<Swept>(Swept{assignment.name, steps.values, steps.log});
  if (steps.steps > 0) swept->values = values_between(steps, elements.front(), spec, place);
  for (const std::string& text : steps.texts) {
    swept->values.push_back(text_index(text, spec, place));
  }
  if (swept->values.empty()) throw Refusal(place, assignment.name + " needs at least one value");
  const std::size_t texts = spec.type == Type::boolean ? 2 : spec.choices.size();
  for (const double value : swept->values) {
    checked(value, spec, assignment.name, place);
    if (texts > 0 &&
        (value != std::floor(value) || value < 0 || value >= static_cast<double>(texts))) {
      throw Refusal(place, assignment.name + " is no number; list its values by name");
    }
  }
  for (Parameter& element : elements) {
    element.variation.reset();
    element.swept = swept;
    element.value = swept->values.front();
  }
}

void assign(std::span<Parameter> elements, const Assignment& assignment, const ParameterSpec& spec,
            const Study& study) {
  const Place& place = assignment.place;
  const auto* list = std::get_if<std::vector<double>>(&assignment.value);
  const auto* steps = std::get_if<Steps>(&assignment.value);
  const bool in_sweep = study.kind == StudyKind::sweep;
  const bool one_number = spec.axes.empty() || (assignment.name == elements.front().name &&
                                                list != nullptr && list->size() > 1);
  if (steps != nullptr || (list != nullptr && one_number)) {
    if (!in_sweep) {
      throw Refusal(place, assignment.name + " has several values, which needs kind = \"sweep\"");
    }
    sweep(elements, assignment, steps != nullptr ? *steps : Steps{.values = *list}, spec);
    return;
  }
  if (list != nullptr && !spec.axes.empty() && list->size() != elements.size()) {
    throw Refusal(place, fmt::format("{} needs {} numbers, not {}", assignment.name,
                                     elements.size(), list->size()));
  }
  const auto* variation = std::get_if<Variation>(&assignment.value);
  // A design sets a parameter for a whole point, where a draw sets it for one instance.
  const bool designed = in_sweep && study.design != Design::grid;
  if (variation != nullptr && spec.scope != ParameterSpec::Scope::instance && !designed) {
    throw Refusal(place, spec.name + " is the same for all instances, so it cannot be drawn");
  }
  for (std::size_t i = 0; i < elements.size(); ++i) {
    Parameter& element = elements[i];
    element.variation.reset();
    element.swept.reset();
    if (variation == nullptr) {
      const bool listed = list != nullptr && !spec.axes.empty();
      element.value = listed ? (*list)[i] : fixed_number(assignment.value, spec, place);
      // A result spells every default out, and must run again even if one is out of its range.
      if (element.value != element.default_value) checked(element.value, spec, element.name, place);
    } else if (variation->law <= Law::log_uniform) {
      vary_within_ends(element, *variation, spec, place);
    } else {
      vary_about_centre(element, *variation, spec, place);
    }
    if (spec.type == Type::integer) element.value = std::round(element.value);
  }
}

}  // namespace

bool covers(const std::string& name, const std::string& element) {
  return element == name || (element.starts_with(name) && element[name.size()] == '.');
}

std::vector<std::string> element_names(const std::string& name, const std::vector<Axis>& axes) {
  std::vector<std::string> names{name};
  for (const Axis& axis : axes) {
    std::vector<std::string> longer;
    for (const std::string& start : names) {
      for (std::size_t i = 0; i < axis.size(); ++i) {
        longer.push_back(
            start + "." +
            (axis.labels.empty() ? fmt::format("{}", axis.values[i]) : axis.labels[i]));
      }
    }
    names = std::move(longer);
  }
  return names;
}

std::map<std::string, Cells> cells_by_name(std::span<const Parameter> elements, const Plan& plan) {
  std::map<std::string, Cells> cells;
  for (std::size_t first = 0; first < elements.size();) {
    const ParameterSpec& spec = plan.manifest.parameters[elements[first].spec];
    const std::size_t count =
        std::ranges::equal_range(elements, elements[first].spec, {}, &Parameter::spec).size();
    // Elements first, so that theirs is a name that a row has too.
    for (std::vector<Axis> axes = axes_of(spec, plan);; axes.pop_back()) {
      const std::vector<std::string> names = element_names(spec.name, axes);
      const std::size_t each = count / names.size();
      for (std::size_t i = 0; i < names.size(); ++i) {
        cells.emplace(names[i], Cells{first + i * each, each});
      }
      if (axes.empty()) break;
    }
    first += count;
  }
  return cells;
}

Binding::Binding(const Plan& plan) : plan_(&plan) {
  for (const Assignment& assignment : plan.experiment.parameters) {
    const std::string name = assignment.name.substr(0, assignment.name.find('.'));
    const ParameterSpec* spec = plan.manifest.parameter(name);
    if (spec == nullptr) {
      throw Refusal(assignment.place,
                    unknown_name("parameter", name, names_of(plan.manifest.parameters)));
    }
    if (spec->axes.empty() && name != assignment.name) {
      throw Refusal(assignment.place,
                    fmt::format("{} has no part \"{}\"; give it a value, or a draw such as "
                                "{{ from = 1, to = 2 }}",
                                name, assignment.name.substr(name.size() + 1)));
    }
  }
}

void Binding::set_default(const std::string& parameter, std::vector<double> values) {
  defaults_[spec(parameter).name] = std::move(values);
}

void Binding::set_search(const std::string& parameter, std::vector<SearchRange> ranges) {
  searches_[spec(parameter).name] = std::move(ranges);
}

const ParameterSpec& Binding::spec(const std::string& parameter) const {
  const ParameterSpec* spec = plan_->manifest.parameter(parameter);
  if (spec != nullptr) return *spec;
  throw std::logic_error(
      unknown_name("parameter", parameter, names_of(plan_->manifest.parameters)));
}

const Value& Binding::whole_value(const ParameterSpec& spec) const {
  const Assignment* assignment = plan_->experiment.find(spec.name);
  return assignment != nullptr ? assignment->value : spec.default_value;
}

Place Binding::place(const std::string& parameter) const {
  for (const Assignment& assignment : plan_->experiment.parameters) {
    if (covers(parameter, assignment.name) || covers(assignment.name, parameter)) {
      return assignment.place;
    }
  }
  return {.file = plan_->experiment.place_of("model").file, .field = "parameters." + parameter};
}

std::vector<Parameter> Binding::defaults(const ParameterSpec& spec) const {
  std::vector<Parameter> elements;
  for (std::string& name : element_names(spec.name, axes_of(spec, *plan_))) {
    elements.push_back(
        {.name = std::move(name),
         .spec = static_cast<std::size_t>(&spec - plan_->manifest.parameters.data())});
  }
  if (elements.empty()) throw Refusal(place(spec.name), spec.name + " needs at least one value");

  const auto from_host = defaults_.find(spec.name);
  const auto* list = from_host != defaults_.end()
                         ? &from_host->second
                         : std::get_if<std::vector<double>>(&spec.default_value);
  const Place manifest{.file = plan_->manifest.folder / "model.toml"};
  if (list != nullptr && list->empty())
    throw Refusal(manifest, spec.name + " has an empty default");
  const auto search = searches_.find(spec.name);
  for (std::size_t i = 0; i < elements.size(); ++i) {
    // Where the experiment has made a vector longer than its default, the last entry repeats.
    elements[i].value = elements[i].default_value =
        list != nullptr ? list->at(std::min(i, list->size() - 1))
                        : fixed_number(spec.default_value, spec, manifest);
    if (spec.type == Type::integer && std::abs(elements[i].value) > INT_MAX) {
      checked(elements[i].value, spec, "the default of " + spec.name, manifest);
    }
    if (search != searches_.end()) elements[i].search = search->second.at(i);
  }
  return elements;
}

std::vector<Parameter> Binding::elements(const ParameterSpec& spec) const {
  std::vector<Parameter> elements = defaults(spec);
  std::vector<const Assignment*> assignments;
  for (const Assignment& assignment : plan_->experiment.parameters) {
    if (covers(spec.name, assignment.name)) assignments.push_back(&assignment);
  }
  if (assignments.empty()) return elements;
  std::ranges::stable_sort(assignments, {}, [](const Assignment* a) { return a->name.size(); });
  const std::map<std::string, Cells> cells = cells_by_name(elements, *plan_);
  for (const Assignment* assignment : assignments) {
    const auto named = cells.find(assignment->name);
    if (named == cells.end()) {
      throw Refusal(assignment->place,
                    unknown_name("parameter", assignment->name, names_of(elements)));
    }
    assign(std::span(elements).subspan(named->second.first, named->second.count), *assignment, spec,
           plan_->experiment.study);
  }
  return elements;
}

std::string Binding::text(const ParameterSpec& spec) const {
  if (spec.type == Type::choice) {
    return spec.choices.at(static_cast<std::size_t>(elements(spec).front().value));
  }
  if (const auto* text = std::get_if<std::string>(&whole_value(spec))) return *text;
  throw Refusal(place(spec.name), spec.name + " must be text, in quotes");
}

std::vector<Record> Binding::records(const ParameterSpec& spec) const {
  const Value& value = whole_value(spec);
  if (value == Value(std::vector<double>{})) return {};
  const auto* records = std::get_if<std::vector<Record>>(&value);
  if (records == nullptr) {
    throw Refusal(place(spec.name), spec.name + " must be a list of tables: [{ ... }, { ... }]");
  }
  for (const Record& record : *records) {
    for (const auto& [key, field] : record.fields) {
      if (std::ranges::find(spec.fields, key) == spec.fields.end()) {
        throw Refusal(record.place, unknown_name("key", key, spec.fields));
      }
    }
  }
  return *records;
}

Extent extent_of(const Parameter& parameter, const ParameterSpec& spec) {
  if (parameter.swept) {
    const auto [low, high] = std::ranges::minmax(parameter.swept->values);
    return {low, parameter.swept->values[parameter.swept->values.size() / 2], high};
  }
  if (!parameter.variation) return {parameter.value, parameter.value, parameter.value};
  const Variation& variation = *parameter.variation;
  const double least = variation.law == Law::log_normal ? std::max(spec.min, 0.0) : spec.min;
  return {variation.from.value_or(least), parameter.value, variation.to.value_or(spec.max)};
}

}  // namespace throng
