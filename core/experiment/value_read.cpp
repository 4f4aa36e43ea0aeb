#include "core/experiment/value_read.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace throng {
namespace {

Record record_of(const TomlValue& table) {
  Record record{.place = table.place()};
  for (const TomlValue& entry : table.entries()) {
    auto& field = record.fields[entry.key()];
    if (entry.node().is_string()) {
      field = entry.text();
    } else if (entry.node().is_array()) {
      field = entry.numbers();
    } else {
      field = entry.number();
    }
  }
  return record;
}

std::optional<double> number_if_given(const TomlValue& table, const std::string& key) {
  const auto entry = table.find(key);
  return entry ? std::optional(entry->number()) : std::nullopt;
}

bool has_log_scale(const TomlValue& table) {
  const auto scale = table.find("scale");
  return scale && scale->choice({"linear", "log"}) == 1;
}

Steps listed_steps(const TomlValue& list) {
  Steps steps;
  for (const TomlValue& item : list.items()) {
    if (item.node().is_number()) {
      steps.values.push_back(item.number());
    } else {
      steps.texts.push_back(item.node().is_boolean() ? fmt::format("{}", item.boolean())
                                                     : item.text());
    }
  }
  if (steps.values.empty() == steps.texts.empty()) list.refuse("must list either numbers or texts");
  return steps;
}

Steps steps_of(const TomlValue& table) {
  Steps steps;
  if (const auto values = table.find("values")) {
    table.allow_only({"values", "scale"});
    steps = listed_steps(*values);
  } else {
    table.allow_only({"from", "to", "steps", "scale"});
    steps.from = number_if_given(table, "from");
    steps.to = number_if_given(table, "to");
    steps.steps = table.at("steps").count(1, points_limit);
  }
  steps.log = has_log_scale(table);
  return steps;
}

Variation variation_of(const TomlValue& table) {
  using Law = Variation::Law;
  Variation variation;
  if (const auto law = table.find("draw")) {
    variation.law = law->choice(Law::log_normal);
  } else if (table.find("sd") || table.find("relative_sd")) {
    variation.law = Law::normal;
  }
  if (variation.law == Law::normal) {
    table.allow_only({"draw", "mean", "sd", "relative_sd"});
    variation.centre = number_if_given(table, "mean");
    variation.relative = table.find("relative_sd").has_value();
    if (variation.relative && table.find("sd")) {
      table.refuse("may have sd or relative_sd, but not both");
    }
    variation.spread = table.at(variation.relative ? "relative_sd" : "sd").number();
  } else if (variation.law == Law::log_normal) {
    table.allow_only({"draw", "median", "sigma"});
    variation.centre = number_if_given(table, "median");
    variation.spread = table.at("sigma").number();
  } else {
    table.allow_only({"draw", "from", "to", "scale", "free", "start", "bounded"});
    if (table.find("free") && !table.flag("free"))
      table.refuse("is held fixed by giving it a value");
    variation.centre = number_if_given(table, "start");
    variation.open = table.find("bounded") && !table.flag("bounded");
    if (has_log_scale(table)) variation.law = Law::log_uniform;
    variation.from = number_if_given(table, "from");
    variation.to = number_if_given(table, "to");
  }
  return variation;
}

}  // namespace

Value value_of(const TomlValue& given) {
  const toml::node& node = given.node();
  if (node.is_boolean()) return given.boolean();
  if (node.is_string()) return given.text();
  if (node.is_table()) {
    return given.find("steps") || given.find("values") ? Value(steps_of(given))
                                                       : variation_of(given);
  }
  if (!node.is_array()) return given.number();
  const toml::node* first = node.as_array()->get(0);
  if (first != nullptr && (first->is_string() || first->is_boolean())) return listed_steps(given);
  if (!node.is_array_of_tables()) return given.numbers();
  std::vector<Record> records;
  for (const TomlValue& item : given.items()) records.push_back(record_of(item));
  return records;
}

bool is_variation(const TomlValue& given) {
  constexpr std::array keys{"draw",  "from",   "to",   "sd",   "relative_sd",
                            "steps", "values", "free", "start"};
  return given.node().is_table() &&
         std::ranges::any_of(keys, [&](const char* key) { return given.find(key).has_value(); });
}

}  // namespace throng
