// What the statements of an .ant file mean: states with their rates, and all that acts on them.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "core/equations/expressions.hpp"
#include "core/equations/syntax.hpp"

namespace throng::equations {

struct Constant {
  std::string name;
  std::string label;
  double value = 0;
  /// It is a state's initial value.
  bool initial = false;
  /// Some formula reads it.
  bool used = false;
  int line = 0;
};

struct State {
  std::string name;
  Expression start{};
  Expression rate{};
  /// The sum over the noises of each one's coefficient times its increment.
  Expression noise{};
  /// For a species that reactions change, what turns its value into an amount.
  std::optional<Expression> volume{};
};

struct Reaction {
  Expression rate{};
  /// The net number of each state that it makes.
  std::map<std::size_t, double> changes{};
};

struct Event {
  Expression trigger{};
  /// It fires if the trigger holds from the start.
  bool eager = false;
  std::vector<std::pair<std::size_t, Expression>> changes{};
};

struct Quantity {
  enum class Kind : std::uint8_t { course, final_value, highest, lowest };

  std::string name;
  std::string label;
  Kind kind = Kind::course;
  Expression value{};
};

struct System {
  /// Empty unless the file has a `model` block.
  std::string name;
  Expressions expressions;
  std::vector<Constant> parameters;
  std::vector<State> states;
  std::vector<Reaction> reactions;
  std::vector<Event> events;
  std::vector<Quantity> outputs;
  std::vector<std::string> forcings;
  std::size_t noises = 0;
  bool has_rate_rules = false;
};

[[nodiscard]] System system_of(const Syntax& file);

}  // namespace throng::equations
