#include "core/model/allowed_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace throng {
namespace {

using Type = ParameterSpec::Type;

std::string allowed_range(const ParameterSpec& spec) {
  const std::string unit = spec.unit.empty() ? "" : " " + spec.unit;
  if (std::isinf(spec.max)) return fmt::format("at least {}{}", spec.min, unit);
  if (std::isinf(spec.min)) return fmt::format("at most {}{}", spec.max, unit);
  return fmt::format("from {} to {}{}", spec.min, spec.max, unit);
}

}  // namespace

double checked(double number, const ParameterSpec& spec, const std::string& name,
               const Place& place) {
  if (!(number >= spec.min && number <= spec.max)) {
    throw Refusal(place, fmt::format("{} must be {}, not {}", name, allowed_range(spec), number));
  }
  if (spec.type == Type::integer && number != std::floor(number)) {
    throw Refusal(place, fmt::format("{} must be a whole number, not {}", name, number));
  }
  return number;
}

double text_index(const std::string& text, const ParameterSpec& spec, const Place& place) {
  const bool flag = spec.type == Type::boolean;
  if (!flag && spec.type != Type::choice) throw Refusal(place, spec.name + " must be a number");
  if (flag && (text == "0" || text == "1")) return text == "1" ? 1 : 0;
  const auto texts = flag ? std::vector<std::string>{"false", "true"} : spec.choices;
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  auto found = std::ranges::find(texts, text);
  if (found == texts.end()) {
    found = std::ranges::find_if(texts, [&](const std::string& other) {
      return std::ranges::equal(text, other, {}, lower, lower);
    });
  }
  if (found == texts.end()) throw Refusal(place, unknown_name(spec.name, text, texts));
  return static_cast<double>(found - texts.begin());
}

}  // namespace throng
