// Writes a model's model.cpp: a system for the SDK's solvers, and the `run` that calls one.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/equations/model.hpp"
#include "core/equations/statements.hpp"

namespace throng::equations {
namespace {

using Statements = std::vector<Statement>;
constexpr Expression zero = Expression::zero;

/// A function of more lines is compiled once, and not into each stage of a method.
constexpr std::ptrdiff_t inline_lines_limit = 40;

bool is_peak(const Quantity& output) { return output.kind >= Quantity::Kind::highest; }

class Writer {
 public:
  explicit Writer(Model& model) : model_(model), system_(model.system), e_(system_.expressions) {}

  std::string text() && {
    text_ = "#include \"throng/solve.hpp\"\n\nusing namespace throng;\n\n";
    std::vector<std::string> indices;
    for (std::size_t i = 0; i < size(); ++i) indices.push_back(index_of(system_, i));
    text_ += fmt::format("enum {{ {} }};\n\n", fmt::join(indices, ", "));
    if (model_.jacobian && size() > dense_limit) add_pattern(*model_.jacobian);
    text_ += fmt::format("struct Equations : solve::System<{}> {{\n  Parameters p;\n", size());
    if (!system_.forcings.empty()) {
      text_ += fmt::format("  solve::Forcing forcing[{}];\n", system_.forcings.size());
    }
    add("void start(State& x)", for_states("x", &State::start));
    add("void rates(real t, const State& x, State& dx)", for_states("dx", &State::rate));
    if (model_.jacobian) add_slopes(*model_.jacobian);
    if (system_.noises > 0) add_noise();
    if (!model_.unsuited.contains("gillespie")) add_reactions();
    if (!system_.events.empty()) add_events();
    add_stops();
    add_outputs();
    text_ += "};\n";
    add_run();
    return std::move(text_);
  }

 private:
  [[nodiscard]] std::size_t size() const { return system_.states.size(); }
  [[nodiscard]] std::string own(const std::string& usual) const {
    return name_prefix + model_.own(usual);
  }
  [[nodiscard]] std::string cell(const char* vector, std::size_t state) const {
    return fmt::format("{}[{}] = ", vector, index_of(system_, state));
  }
  [[nodiscard]] Statements for_states(const char* vector, Expression State::* member) const {
    Statements statements;
    for (std::size_t i = 0; i < size(); ++i) {
      statements.push_back({cell(vector, i), system_.states[i].*member});
    }
    return statements;
  }

  void add(const std::string& head, const Statements& statements, const std::string& first = "",
           const std::string& last = "") {
    const std::string body = first + body_of(system_, statements) + last;
    const bool small = std::ranges::count(body, '\n') <= inline_lines_limit;
    text_ += fmt::format("\n  THRONG_{} {} const {{\n{}  }}\n", small ? "INLINE" : "OUTLINE", head,
                         body);
  }
  template <class Value>
  void add_constant(const char* declared, Value value) {
    text_ += fmt::format("\n  static constexpr {} = {};\n", declared, value);
  }

  void add_pattern(const Jacobian& jacobian) {
    for (const auto& [name, values] : {std::pair("order", &jacobian.order),
                                       {"starts", &jacobian.starts},
                                       {"diagonals", &jacobian.diagonals},
                                       {"columns", &jacobian.columns}}) {
      text_ += fmt::format("const int lu_{}[] = {{{}}};\n\n", name, fmt::join(*values, ", "));
    }
  }

  void add_slopes(const Jacobian& jacobian) {
    const bool dense = size() <= dense_limit;
    text_ += dense ? "\n  using Matrix = solve::DenseMatrix<size>;\n"
                   : fmt::format(
                         "\n  using Matrix = solve::SparseMatrix<size, {}, lu_order, lu_starts, "
                         "lu_diagonals, lu_columns>;\n",
                         jacobian.columns.size());
    Statements slopes;
    Statements loops;
    for (const auto& [at, slope] : jacobian.by_state) {
      const auto [row, column] = at;
      slopes.push_back({dense ? fmt::format("by_state({}, {}) = ", index_of(system_, row),
                                            index_of(system_, column))
                              : fmt::format("by_state.cells[{}] = ", jacobian.places.at(at)),
                        slope});
      const auto back = jacobian.by_state.find({column, row});
      if (row > column || back == jacobian.by_state.end()) continue;
      loops.push_back(
          {"most = fmax(most, fabs(", e_.make(Op::multiply, slope, back->second), "));"});
    }
    for (std::size_t i = 0; i < size(); ++i) {
      if (jacobian.by_time[i] != zero) slopes.push_back({cell("by_time", i), jacobian.by_time[i]});
    }
    add("void slopes(real t, const State& x, Matrix& by_state, State& by_time)", slopes);
    // The feedback of one state or two on themselves does not depend on their units.
    add("real fastest_rate(const State& x)", loops, "    real t = 0, most = 0;\n",
        "    return sqrt(most);\n");
  }

  void add_noise() {
    add_constant("int noises", system_.noises);
    add_constant("bool additive", std::ranges::none_of(system_.states, [&](const State& state) {
                   return e_.uses(state.noise, Uses::state);
                 }));
    add("void noise(real t, const State& x, const solve::Vector<noises>& w, State& dx)",
        for_states("dx", &State::noise));
  }

  /// A species's value after it gains `count`, and as a whole number of molecules.
  Expression after_gain(std::size_t state, double count) {
    const Expression volume = system_.states[state].volume.value_or(Expression::one);
    const Expression amount = e_.make(Op::multiply, e_.leaf(Op::state, state), volume);
    const auto plus = [&](Expression a, double b) { return e_.make(Op::add, a, e_.number(b)); };
    if (volume == Expression::one && count != 0) return plus(amount, count);
    return e_.make(Op::divide, plus(e_.call("floor", plus(amount, 0.5)), count), volume);
  }

  void add_reactions() {
    add_constant("int reactions", system_.reactions.size());
    Statements rates;
    std::string cases = "    switch (reaction) {\n";
    for (const Reaction& reaction : system_.reactions) {
      Statements changes;
      for (const auto& [state, count] : reaction.changes) {
        changes.push_back({cell("x", state), after_gain(state, count)});
      }
      cases += fmt::format("    case {}: {{\n{}    }} break;\n", rates.size(),
                           body_of(system_, changes));
      rates.push_back({fmt::format("rate[{}] = ", rates.size()), reaction.rate});
    }
    add("void propensities(real t, const State& x, solve::Vector<reactions>& rate)", rates);
    add("void react(int reaction, State& x)", {}, cases + "    }\n");
    Statements whole;
    for (std::size_t i = 0; i < size(); ++i) {
      if (system_.states[i].volume) whole.push_back({cell("x", i), after_gain(i, 0)});
    }
    add("void round_amounts(State& x)", whole);
  }

  void add_events() {
    Statements triggers;
    Statements changes;
    std::uint64_t eager = 0;
    for (const Event& event : system_.events) {
      const std::size_t bit = triggers.size();
      eager |= event.eager ? std::uint64_t{1} << bit : 0;
      triggers.push_back({"if (", event.trigger, fmt::format(") bits |= 1ULL << {};", bit)});
      for (const auto& [state, value] : event.changes) {
        changes.push_back({fmt::format("if (due >> {} & 1) {}", bit, cell("next", state)), value});
      }
    }
    add_constant("int events", system_.events.size());
    add_constant("u64 eager_events", fmt::format("{:#x}", eager));
    add("u64 triggers(real t, const State& x)", triggers, "    u64 bits = 0;\n",
        "    return bits;\n");
    add("void fire(u64 due, real t, State& next)", changes, "    const State x = next;\n");
  }

  /// The times that no step may cross, and how long a step may be where those are not known.
  void add_stops() {
    std::vector<Expression> roots;
    for (const State& state : system_.states) roots.insert(roots.end(), {state.rate, state.noise});
    for (const Event& event : system_.events) roots.push_back(event.trigger);
    for (const Quantity& output : system_.outputs) {
      if (is_peak(output)) roots.push_back(output.value);
    }
    const auto any_uses = [&](unsigned bits) {
      return std::ranges::any_of(roots, [&](Expression root) { return e_.uses(root, bits); });
    };
    if (any_uses(Uses::time) || !system_.events.empty()) {
      add_constant("int least_steps", any_uses(Uses::abrupt_time) ? 2000 : 100);
    }
    std::set<Expression> times;
    for (const Expression part : e_.parts_of(roots)) times.insert(e_.switch_time(e_[part]));
    times.erase(Expression::time);
    const std::string first = "    real next = solve::never;\n";
    const std::string last = "    return next;\n";
    Statements switches;
    for (const Expression time : times) {
      switches.push_back({"if (const real at = ", time, "; at > t && at < next) next = at;"});
    }
    if (!times.empty()) add("real next_switch(real t, const State& x)", switches, first, last);
    if (system_.forcings.empty()) return;
    add("real next_corner(real t)", {},
        first + "    for (const auto& f : forcing) next = math::min(next, f.next_corner(t));\n",
        last);
  }

  void add_outputs() {
    Statements courses;
    Statements finals;
    Statements peaks;
    for (const Quantity& output : system_.outputs) {
      const std::string target = fmt::format("out.{}{} = ", name_prefix, output.name);
      if (is_peak(output)) {
        const bool lowest = output.kind == Quantity::Kind::lowest;
        peak_lines_ +=
            fmt::format("  in.{}{}solution.peak({});\n", target, lowest ? "-" : "", peaks.size());
        peaks.push_back({fmt::format("value[{}] = ", peaks.size()),
                         lowest ? e_.make(Op::negate, output.value) : output.value});
        continue;
      }
      finals.push_back({target, output.value});
      if (output.kind != Quantity::Kind::course) continue;
      courses.push_back({fmt::format("value[{}] = ", courses.size()), output.value});
    }
    add_constant("int variables", courses.size());
    add("void observe(real t, const State& x, solve::Vector<variables>& value)", courses);
    add("void conclude(real t, const State& x, Outputs& out)", finals);
    if (peaks.empty()) return;
    add_constant("int peaks", peaks.size());
    add("void watch(real t, const State& x, solve::Vector<peaks>& value)", peaks);
  }

  void add_run() {
    std::string preparing;
    for (std::size_t i = 0; i < system_.forcings.size(); ++i) {
      preparing += fmt::format(
          "  equations.forcing[{0}] = {{in.tables.forcing_{0}, in.tables.forcing_{0}_count}};\n",
          i);
    }
    preparing += "  Equations::State x;\n  equations.start(x);\n";
    if (!model_.unsuited.contains("gillespie")) {
      preparing += "  if constexpr (method == Method::gillespie) equations.round_amounts(x);\n";
    }
    std::string solving;
    for (const Method& method : model_.methods) {
      const bool random = system_.noises > 0 || method.name == "gillespie";
      solving += fmt::format("  if constexpr (method == Method::{}) outcome = solution.{}({});\n",
                             method.name == "auto" ? "auto_" : method.name, method.solver,
                             random ? "in.random" : "");
    }
    text_ += fmt::format(
        R"(
void run(Instance& in) {{
  using Method = choice::{method};
  constexpr Method method = Parameters::{method};
  Equations equations{{{{}}, in.p}};
{preparing}  const auto record = [&](int point, real t, const Equations::State& state) {{
    solve::Vector<Equations::variables> value;
    equations.observe(t, state, value);
    solve::each<length::variable>([&](int i) {{
      in.out.{course}[i][point] = value[i];
      if (in.sampled) in.out.{paths}[i][point] = value[i];
    }});
  }};
  const solve::Settings settings{{
      in.p.{t_end}, in.p.{rtol}, in.p.{atol}, in.p.{step}, in.p.{max_steps},
      {{in.tables.usual_step, {{in.tables.whole_step, in.tables.half_step, in.tables.sixth_step}}}}}};
  solve::Solution solution(equations, settings, x,
                           {{in.tables.time, length::time, in.wants_arrays}}, record);
  solve::Outcome outcome;
{solving}  if (outcome != solve::Outcome::done) {{
    // A failure's text shows the first output. The manifest lists failures in Outcome's order.
    in.out.{first} = solution.time();
    return in.fail(Failure(int(Failure::not_finite) + int(outcome) - 1));
  }}
  equations.conclude(solution.time(), solution.state(), in.out);
{peaks}}}
)",
        fmt::arg("method", own("method")), fmt::arg("preparing", preparing),
        fmt::arg("course", own("course")), fmt::arg("paths", own("paths")),
        fmt::arg("t_end", own("t_end")), fmt::arg("rtol", own("rtol")),
        fmt::arg("atol", own("atol")), fmt::arg("step", own("step")),
        fmt::arg("max_steps", own("max_steps")), fmt::arg("solving", solving),
        fmt::arg("first", name_prefix + system_.outputs.front().name),
        fmt::arg("peaks", peak_lines_));
  }

  const Model& model_;
  System& system_;
  Expressions& e_;
  std::string text_;
  std::string peak_lines_;
};

}  // namespace

std::string source_text(Model& model) { return Writer(model).text(); }

}  // namespace throng::equations
