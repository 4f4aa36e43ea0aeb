#include "core/experiment/toml_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/text.hpp"

namespace throng {
namespace {

bool counts_lines(const Place& origin) { return origin.field.empty() || origin.line > 0; }

Refusal not_toml(Place place, std::size_t line, std::string_view cause) {
  if (counts_lines(place)) place.line = static_cast<int>(line);
  return {place, fmt::format("not valid TOML: {}", cause)};
}

/// toml++ limits the nesting of values, but overruns its stack on a key such as a.a.a...
void refuse_endless_keys(const std::string& text, const Place& origin) {
  constexpr int most_parts = 2000;
  std::size_t line = 1;
  int parts = 0;
  for (const char c : text) {
    line += c == '\n' ? 1 : 0;
    if (c == '\n' || c == ',' || c == '=') parts = 0;
    if (c == '.' && ++parts > most_parts) throw not_toml(origin, line, "a key has too many parts");
  }
}

}  // namespace

TomlValue::TomlValue(const toml::node& node, Place place, std::string key)
    : node_(&node), place_(std::move(place)), key_(std::move(key)) {}

toml::table TomlValue::parse(const std::string& text, const Place& origin) {
  refuse_endless_keys(text, origin);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw not_toml(origin, error.source().begin.line, error.description());
  }
}

void TomlValue::refuse(const std::string& cause) const {
  throw Refusal(place_, key_.empty() ? cause : key_ + " " + cause);
}

TomlValue TomlValue::child(const toml::node& node, const std::string& key, bool named) const {
  Place place = place_;
  if (counts_lines(place_)) place.line = static_cast<int>(node.source().begin.line);
  if (named) place.field += (place.field.empty() ? "" : ".") + key;
  return {node, place, key};
}

std::string TomlValue::text() const {
  if (!node_->is_string()) refuse("must be text, in quotes");
  return node_->as_string()->get();
}

double TomlValue::number() const {
  if (node_->is_integer()) return static_cast<double>(node_->as_integer()->get());
  if (!node_->is_floating_point()) refuse("must be a number");
  const double number = node_->as_floating_point()->get();
  if (!std::isfinite(number)) refuse("must be a finite number");
  return number;
}

bool TomlValue::boolean() const {
  if (!node_->is_boolean()) refuse("must be true or false");
  return node_->as_boolean()->get();
}

std::uint64_t TomlValue::count(std::uint64_t least, std::uint64_t most) const {
  std::optional<std::int64_t> whole;
  if (node_->is_integer()) {
    whole = node_->as_integer()->get();
  } else if (node_->is_floating_point() && std::abs(number()) < 0x1p53 &&
             number() == std::floor(number())) {
    whole = static_cast<std::int64_t>(number());
  }
  if (!whole || std::cmp_less(*whole, least) || std::cmp_greater(*whole, most)) {
    refuse(fmt::format("must be a whole number from {} to {}", grouped(least), grouped(most)));
  }
  return static_cast<std::uint64_t>(*whole);
}

std::size_t TomlValue::choice(const std::vector<std::string>& names) const {
  const auto found = std::ranges::find(names, text());
  if (found == names.end()) throw Refusal(place_, unknown_name(key_, text(), names));
  return static_cast<std::size_t>(found - names.begin());
}

std::vector<TomlValue> TomlValue::items() const {
  if (!node_->is_array()) refuse("must be a list, in square brackets");
  std::vector<TomlValue> items;
  for (const toml::node& item : *node_->as_array()) items.push_back(child(item, key_, false));
  return items;
}

std::vector<std::string> TomlValue::texts() const {
  std::vector<std::string> texts;
  for (const TomlValue& item : items()) texts.push_back(item.text());
  return texts;
}

std::vector<double> TomlValue::numbers() const {
  std::vector<double> numbers;
  std::optional<std::size_t> row_length;
  for (const TomlValue& item : items()) {
    const std::vector<double> row =
        item.node().is_array() ? item.numbers() : std::vector{item.number()};
    if (row.size() != row_length.value_or(row.size())) item.refuse("has rows of unequal length");
    row_length = row.size();
    numbers.insert(numbers.end(), row.begin(), row.end());
  }
  return numbers;
}

std::vector<TomlValue> TomlValue::entries() const {
  if (!node_->is_table()) refuse("must be a table");
  std::vector<TomlValue> entries;
  for (const auto& [key, node] : *node_->as_table()) {
    entries.push_back(child(node, std::string(key.str()), true));
  }
  std::ranges::stable_sort(entries, [](const TomlValue& a, const TomlValue& b) {
    return a.node().source().begin < b.node().source().begin;
  });
  return entries;
}

std::optional<TomlValue> TomlValue::find(const std::string& key) const {
  if (!node_->is_table()) refuse("must be a table");
  const toml::node* node = node_->as_table()->get(key);
  return node == nullptr ? std::nullopt : std::optional(child(*node, key, true));
}

TomlValue TomlValue::at(const std::string& key) const {
  const auto entry = find(key);
  if (!entry) refuse(fmt::format("has no \"{}\"", key));
  return *entry;
}

std::string TomlValue::text_or(const std::string& key, const std::string& otherwise) const {
  const auto entry = find(key);
  return entry ? entry->text() : otherwise;
}

bool TomlValue::flag(const std::string& key) const {
  const auto entry = find(key);
  return entry && entry->boolean();
}

void TomlValue::allow_only(const std::vector<std::string>& keys) const {
  for (const TomlValue& entry : entries()) {
    if (std::ranges::find(keys, entry.key()) == keys.end()) {
      throw Refusal(entry.place(), unknown_name("key", entry.key(), keys));
    }
  }
}

}  // namespace throng
