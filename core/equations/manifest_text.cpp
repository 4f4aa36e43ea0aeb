// Writes a model's model.toml.
#include <fmt/format.h>

#include <array>

#include "core/base/text.hpp"
#include "core/equations/model.hpp"

namespace throng::equations {
namespace {

std::string in_quotes(const std::string& text) {
  std::string literal = "\"";
  for (const char c : text) {
    const bool special = c == '"' || c == '\\' || c == '\x7f' || (c >= 0 && c < ' ');
    literal += special ? fmt::format("\\u{:04x}", static_cast<int>(c)) : std::string(1, c);
  }
  return literal + '"';
}

std::string list_of(const std::vector<std::string>& names) {
  return fmt::format("[\"{}\"]", fmt::join(names, "\", \""));
}

std::string entry(const char* list, const std::string& name, const std::string& label) {
  return fmt::format("\n[[{}]]\nname = \"{}\"\nlabel = {}\n", list, name, in_quotes(label));
}

struct Setting {
  const char* name;
  const char* label;
  double usual;
  const char* keys;
  const char* help;
};

constexpr auto solver_settings = std::to_array<Setting>(
    {{"t_end", "End time", 10, "setup = true\nmin = 0\nmax = 1e30", "The solution starts at 0."},
     {"points", "Times kept", 101, "type = \"integer\"\nsetup = true\nmin = 0\nmax = 100000",
      "Equally spaced times in each time course. With 0 there are only final values, which is "
      "fastest."},
     {"rtol", "Relative tolerance", 1e-6, "min = 1e-14\nmax = 0.1",
      "The error allowed in one adaptive step, as a share of each state."},
     {"atol", "Absolute tolerance", 1e-12, "min = 1e-30",
      "The error allowed in one adaptive step, for a state near 0."},
     {"step", "Longest step", 0, "min = 0", "With 0 the method chooses."},
     {"max_steps", "Most steps", 1e6, "type = \"integer\"\nmin = 1",
      "An instance that needs more steps or reactions than this gives up."}});

std::string parameters(const Model& model) {
  std::string text;
  for (const bool initial : {false, true}) {
    for (const Constant& constant : model.system.parameters) {
      if (constant.initial != initial || model.settings.contains(constant.name)) continue;
      text += entry("parameters", constant.name, constant.label) +
              fmt::format("group = \"{}\"\ndefault = {}\n",
                          initial ? "Initial values" : "Constants", constant.value);
    }
  }
  text += entry("parameters", model.own("method"), "Method") +
          "group = \"Solver\"\ntype = \"choice\"\nstructural = true\ndefault = \"auto\"\n" +
          "choices = " + list_of(names_of(model.methods)) + "\n";
  for (const Setting& setting : solver_settings) {
    const auto given = model.settings.find(setting.name);
    text += entry("parameters", model.own(setting.name), setting.label) +
            fmt::format("group = \"Solver\"\nhelp = \"{}\"\ndefault = {}\n{}\n", setting.help,
                        given == model.settings.end() ? setting.usual : given->second.value,
                        setting.keys);
  }
  return text;
}

std::string outputs(const Model& model) {
  std::string text;
  for (const Quantity& output : model.system.outputs) {
    text += entry("outputs", output.name, output.label);
    if (output.kind == Quantity::Kind::course) text += "help = \"At the end time.\"\n";
  }
  const std::string axes = "axes = [\"variable\", \"time\"]\n";
  return text + entry("outputs", model.own("course"), "Mean") + "quantiles = true\n" + axes +
         entry("outputs", model.own("paths"), "Value") + "kind = \"sample\"\n" + axes;
}

std::string failures(const Model& model) {
  const auto failure = [](const char* name, const std::string& cause) {
    return fmt::format(
        "\n[[failures]]\nname = \"{}\"\ntext = \"the solver gave up at time {{}}, as {}\"\n", name,
        cause);
  };
  return failure("not_finite",
                 "a rate or a state was no longer a finite number: look for unbounded growth, a "
                 "division by 0, the root or logarithm of a negative number, or too long a step") +
         failure("stalled",
                 "its step had shrunk to nothing: the solution probably grows without bound there, "
                 "or the tolerances are too tight for the precision") +
         failure("too_many_steps",
                 fmt::format("it needed more than {}: raise that, or if the system is stiff, use "
                             "the method auto or rosenbrock",
                             model.own("max_steps"))) +
         failure("negative_rate",
                 "a reaction's rate was negative: write a reversible reaction as two") +
         failure("endless_events", "events set each other off without end");
}

std::string pictures(const Model& model) {
  const auto picture = [&](const char* title, const char* output, const std::string& keys) {
    return fmt::format("\n[[pictures]]\ntitle = \"{}\"\noutput = \"{}\"\nx = \"time\"\n{}\n", title,
                       model.own(output), keys);
  };
  const std::string together = "series = \"variable\"\n";
  std::string text = picture("Time courses", "course", together) +
                     picture("Single runs", "paths", "series = \"sample\"");
  const std::vector<Quantity> courses = model.courses();
  if (courses.size() < 2) return text;
  return text + picture("Phase plane", "paths", together + "against = \"" + courses[0].name + '"');
}

}  // namespace

std::string manifest_text(const Model& model) {
  const System& system = model.system;
  std::string text = fmt::format(
      R"(name = {}
summary = "Typed equations."
instances = "runs"
prefix = "{}"
call_limit = 600

[fit]
refine = {{ {} = 0.01, {} = 0.01, {} = 0.5, {} = 4 }}

[times]
axis = "time"
series = "variable"
end = "{}"
count = "{}"
)",
      in_quotes(system.name), name_prefix, model.own("rtol"), model.own("atol"), model.own("step"),
      model.own("max_steps"), model.own("t_end"), model.own("points"));
  if (!system.forcings.empty()) {
    text += "input = \"forcing\"\nforcing = " + list_of(system.forcings) + "\n" +
            entry("inputs", "forcing", "Forcing") +
            fmt::format("help = \"A CSV file with the columns time, {}.\"\n",
                        fmt::join(system.forcings, ", "));
  }
  return text + entry("axes", "time", "Time") + entry("axes", "variable", "Variable") +
         "labels = " + list_of(names_of(model.courses())) + "\n" + parameters(model) +
         outputs(model) + failures(model) + pictures(model);
}

}  // namespace throng::equations
