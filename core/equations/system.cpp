#include "core/equations/system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "core/equations/formulas.hpp"
#include "core/equations/symbols.hpp"

namespace throng::equations {
namespace {

using Kind = Syntax::Kind;
constexpr Expression zero = Expression::zero;

constexpr std::size_t states_limit = 1000;
/// Their triggers are the bits of one word.
constexpr std::size_t events_limit = 64;

/// "highest", "lowest" or "first_time" if that is the symbol's whole rule, or else empty.
std::string summary_of(const Symbol& symbol, const Symbols& symbols) {
  const Syntax* rule = symbol.rule;
  if (rule == nullptr || symbol.is_reaction || rule->kind != Kind::call) return "";
  const std::string& name = rule->parts[0].text;
  const auto hides = [&](const Syntax* function) { return function->parts[0].text == name; };
  const bool known = name == "highest" || name == "lowest" || name == "first_time";
  return known && rule->parts.size() == 2 && std::ranges::none_of(symbols.functions, hides) ? name
                                                                                            : "";
}

class Builder {
 public:
  explicit Builder(const Syntax& file) : symbols_(file) {}

  System build() && {
    system_.name = symbols_.model;
    for (const Syntax* function : symbols_.functions) formulas_.define(*function);
    for (const Symbol& symbol : symbols_.all) number(symbol);
    if (system_.states.empty()) {
      refuse({}, "nothing changes: give a rate, as in x' = -x, or a reaction, as in A -> B; k*A");
    }
    for (const Symbol& symbol : symbols_.all) define(symbol);
    for (const Syntax* reaction : symbols_.reactions) add_reaction(*reaction);
    for (const Syntax* event : symbols_.events) add_event(*event);
    for (const Symbol& symbol : symbols_.all) add_summary(symbol);
    for (Constant& constant : system_.parameters) {
      constant.used = constant.initial || used_.contains(constant.name);
    }
    return std::move(system_);
  }

 private:
  enum class When : std::uint8_t { at_start, throughout };
  using Use = std::pair<const Symbol*, When>;

  /// Gives states and forcings their places, so that formulas can refer to them.
  void number(const Symbol& symbol) {
    const std::string& name = symbol.name->text;
    if (symbol.is_forcing) {
      index_[name] = system_.forcings.size();
      system_.forcings.push_back(name);
    } else if (symbol.is_state()) {
      if (system_.states.size() == states_limit)
        refuse(*symbol.name, "there are over 1,000 states");
      index_[name] = system_.states.size();
      system_.states.push_back({name});
    }
  }

  Expression read(const Syntax& formula, When when = When::throughout) {
    return formulas_.read(formula, [&](const Syntax& name) { return resolve(name, when); });
  }

  Expression resolve(const Syntax& name, When when) {
    if (name.kind == Kind::call) refuse(name, "noise() belongs in a rate, as in x' = s*noise()");
    if (const Symbol* symbol = symbols_.find(name.text)) {
      used_.insert(name.text);
      return meaning(*symbol, when, name);
    }
    if (name.text == "time") return when == When::at_start ? zero : Expression::time;
    const auto constant = Formulas::constants().find(name.text);
    if (constant != Formulas::constants().end()) return e_.number(constant->second);
    if (name.text == "t") refuse(name, R"(unknown name "t"; did you mean "time"?)");
    std::vector<std::string> known{"time"};
    for (const Symbol& symbol : symbols_.all) known.push_back(symbol.name->text);
    refuse(name, unknown_name("name", name.text, known));
  }

  Expression meaning(const Symbol& symbol, When when, const Syntax& asked_at) {
    const std::string& name = symbol.name->text;
    if (symbol.is_forcing) {
      if (when == When::at_start)
        refuse(asked_at, "a value (=) cannot use forcing; use a rule (:=)");
      return e_.leaf(Op::forcing, index_.at(name));
    }
    if (symbol.is_state() && when == When::throughout) {
      return e_.leaf(symbol.moves() ? Op::state : Op::held, index_.at(name));
    }
    if (!summary_of(symbol, symbols_).empty()) {
      refuse(asked_at, name + " is known only at the end, so no formula can use it");
    }
    const Use use{&symbol, symbol.rule != nullptr ? when : When::at_start};
    if (const auto known = meanings_.find(use); known != meanings_.end()) return known->second;
    if (auto first = std::ranges::find(pending_, use); first != pending_.end()) {
      std::string circle;
      for (; first != pending_.end(); ++first) circle += first->first->name->text + " needs ";
      refuse(asked_at, "the definitions go in a circle: " + circle + name);
    }
    pending_.push_back(use);
    const Expression value =
        symbol.rule != nullptr ? read(*symbol.rule, when) : start_of(symbol, asked_at);
    pending_.pop_back();
    return meanings_[use] = value;
  }

  /// A value that names nothing else becomes a parameter.
  Expression start_of(const Symbol& symbol, const Syntax& asked_at) {
    const std::string& name = symbol.name->text;
    if (symbol.value == nullptr && !symbol.is_compartment) refuse(asked_at, name + " has no value");
    const Expression value =
        symbol.value != nullptr ? read(*symbol.value, When::at_start) : Expression::one;
    if (e_[value].op != Op::number) {
      const auto is_parameter = [&](Expression part) { return e_[part].op == Op::parameter; };
      if (std::ranges::any_of(e_.parts_of({value}), is_parameter)) return value;
      refuse(*symbol.value, name + " is not a finite number");
    }
    system_.parameters.push_back(
        {.name = name,
         .label = symbol.label,
         .value = e_[value].number,
         .initial = symbol.is_state(),
         .line = (symbol.value != nullptr ? symbol.value : symbol.name)->line});
    return e_.leaf(Op::parameter, system_.parameters.size() - 1);
  }

  void define(const Symbol& symbol) {
    const Syntax& name = *symbol.name;
    if (symbol.value != nullptr) meaning(symbol, When::at_start, name);
    const bool ruled = symbol.rule != nullptr && !symbol.is_reaction;
    if (symbol.is_state() || symbol.is_forcing || (ruled && summary_of(symbol, symbols_).empty())) {
      system_.outputs.push_back({name.text, symbol.label, Quantity::Kind::course,
                                 meaning(symbol, When::throughout, name)});
    }
    if (!symbol.is_state()) return;
    State& state = system_.states[index_.at(name.text)];
    state.start = meaning(symbol, When::at_start, name);
    if (symbol.rate != nullptr) add_rate(*symbol.rate, state);
    if (!symbol.reacts()) return;
    state.volume = Expression::one;
    if (symbol.place == nullptr || symbol.is_amount) return;
    state.volume = read(*symbol.place);
    for (const Expression part : e_.parts_of({*state.volume})) {
      if (e_[part].op == Op::held || e_.uses(part, ~0U)) {
        refuse(*symbol.place, "Throng does not support compartments that change in size");
      }
    }
  }

  /// Splits a rate into its drift and its noise.
  void add_rate(const Syntax& formula, State& state) {
    system_.has_rate_rules = true;
    const auto read_with = [&](bool noisy) {
      return formulas_.read(formula, [&](const Syntax& name) {
        if (name.kind != Kind::call) return resolve(name, When::throughout);
        return noisy ? noise_of(name) : zero;
      });
    };
    state.rate = read_with(false);
    const Expression whole = read_with(true);
    for (const Expression part : e_.parts_of({whole})) {
      const Node node = e_[part];
      if (!e_.uses(part, Uses::noise)) continue;
      if (!is_linear_in_noise(node)) refuse(formula, "noise() may only be scaled and added");
      if (node.op != Op::noise) continue;
      const Expression term = e_.make(Op::multiply, e_.derivative(whole, part), part);
      state.noise = e_.make(Op::add, state.noise, term);
    }
  }

  [[nodiscard]] bool is_linear_in_noise(const Node& node) const {
    const bool first = e_.uses(node.operands[0], Uses::noise);
    const bool second = e_.uses(node.operands[1], Uses::noise);
    if (node.op == Op::multiply) return !(first && second);
    if (node.op == Op::divide) return !second;
    if (node.op == Op::select) return !first;
    return node.op == Op::noise || (node.op >= Op::negate && node.op <= Op::subtract);
  }

  /// Each noise() is a process of its own, and those with the same name are one.
  Expression noise_of(const Syntax& call) {
    if (call.parts.size() == 1) return e_.leaf(Op::noise, system_.noises++);
    if (call.parts.size() > 2 || call.parts[1].kind != Kind::name ||
        symbols_.find(call.parts[1].text) != nullptr) {
      refuse(call,
             "noise takes nothing, or a new name for a shared process; scale it as s*noise()");
    }
    const auto [entry, added] = named_noises_.emplace(call.parts[1].text, system_.noises);
    if (added) ++system_.noises;
    return e_.leaf(Op::noise, entry->second);
  }

  void add_reaction(const Syntax& statement) {
    Reaction reaction{read(statement.parts.back())};
    double sign = -1;
    for (const Syntax& side : statement.parts) {
      if (side.kind != Kind::side) continue;
      for (const Syntax& term : side.parts) {
        const std::string& name = term.parts.back().text;
        const Syntax* count = term.find(Kind::number);
        if (!symbols_.find(name)->reacts()) continue;
        reaction.changes[index_.at(name)] +=
            sign * (count != nullptr ? e_[read(*count)].number : 1);
      }
      sign = 1;
    }
    std::erase_if(reaction.changes, [](const auto& change) { return change.second == 0; });
    for (const auto& [index, count] : reaction.changes) {
      State& state = system_.states[index];
      const Expression flow =
          e_.make(Op::divide, reaction.rate, state.volume.value_or(Expression::one));
      state.rate = e_.make(Op::add, state.rate, e_.make(Op::multiply, e_.number(count), flow));
    }
    system_.reactions.push_back(std::move(reaction));
  }

  void add(Event event, const Syntax& at) {
    if (system_.events.size() == events_limit) refuse(at, "there are over 64 events");
    system_.events.push_back(std::move(event));
  }

  void add_event(const Syntax& statement) {
    Event event;
    for (const Syntax& part : statement.parts) {
      if (part.kind == Kind::value) {
        event.changes.emplace_back(index_.at(part.parts[0].text), read(part.parts[1]));
      } else if (part.kind == Kind::option) {
        if (part.parts[0].text != "t0") {
          refuse(part, "Throng does not support the event option " + part.parts[0].text);
        }
        event.eager = read(part.parts[1]) == zero;
      } else if (part.kind != Kind::label) {
        event.trigger = read(part);
      }
    }
    add(std::move(event), statement);
  }

  /// A first passage is an event that notes the time in a hidden state, which is -1 until then.
  void add_summary(const Symbol& symbol) {
    using enum Quantity::Kind;
    const std::string summary = summary_of(symbol, symbols_);
    if (summary.empty()) return;
    const std::string& name = symbol.name->text;
    const Expression watched = read(symbol.rule->parts[1]);
    if (summary != "first_time") {
      system_.outputs.push_back(
          {name, symbol.label, summary == "lowest" ? lowest : highest, watched});
      return;
    }
    const std::string flag = name + "_reached";
    if (symbols_.find(flag) != nullptr) refuse(*symbol.name, name + " needs the name " + flag);
    const std::size_t index = system_.states.size();
    system_.states.push_back({name, e_.number(-1)});
    const Expression noted = e_.leaf(Op::held, index);
    const Expression waiting = e_.make(Op::less, noted, zero);
    add({e_.make(Op::both, waiting, watched), true, {{index, Expression::time}}}, *symbol.name);
    system_.outputs.push_back(
        {name, symbol.label, final_value, e_.make(Op::select, waiting, Expression::time, noted)});
    system_.outputs.push_back(
        {flag, symbol.label + " reached", final_value, e_.make(Op::at_most, zero, noted)});
  }

  Symbols symbols_;
  System system_;
  Expressions& e_ = system_.expressions;
  Formulas formulas_{e_};
  /// Among the states, or among the forcings.
  std::map<std::string, std::size_t> index_;
  std::map<std::string, std::size_t> named_noises_;
  std::map<Use, Expression> meanings_;
  std::vector<Use> pending_;
  std::set<std::string> used_;
};

}  // namespace

System system_of(const Syntax& file) { return Builder(file).build(); }

}  // namespace throng::equations
