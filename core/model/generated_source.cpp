#include "core/model/generated_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>

#include "core/model/source_files.hpp"

namespace throng {
namespace {

using Type = ParameterSpec::Type;
using Kind = OutputSpec::Kind;

constexpr std::string_view keywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl"
    " concept const const_cast consteval constexpr constinit continue decltype default delete do"
    " double dynamic_cast else enum explicit export extern false float for friend goto if inline"
    " int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private"
    " protected public real register reinterpret_cast requires return short signed sizeof static"
    " static_assert static_cast struct switch template this thread_local throw true try typedef"
    " typeid typename union unsigned using virtual void volatile while xor xor_eq ";

/// "hard-sphere" becomes hard_sphere, and "auto" becomes auto_.
std::string identifier(std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0) name.insert(0, "_");
  return keywords.find(" " + name + " ") == std::string::npos ? name : name + "_";
}

std::string real_alias(Precision precision) {
  return fmt::format("using real = {};\n",
                     precision == Precision::single_precision ? "float" : "double");
}

std::string dimensions(const Plan& plan, const std::vector<std::string>& axes) {
  std::string text;
  for (const std::string& axis : axes) {
    text += fmt::format("[{}]", std::max<std::size_t>(1, plan.axis(axis).size()));
  }
  return text;
}

std::string constants(const Plan& plan, const Preparation& preparation) {
  std::string text = fmt::format(
      "inline constexpr int team_lanes = {};\ninline constexpr int register_limit = {};\n",
      preparation.team, preparation.register_limit);
  const auto add = [&](const char* space, const std::string& name, auto value) {
    text += fmt::format("namespace {} {{ inline constexpr int {} = {}; }}\n", space,
                        identifier(name), value);
  };
  for (const auto& [name, value] : preparation.constants) add("constant", name, value);
  for (const Axis& axis : plan.axes) add("length", axis.name, axis.size());
  return text;
}

/// Choices such as "+" and "-" have one identifier, so the later gains a `_`.
std::string enumeration(const std::string& name, const std::vector<std::string>& choices) {
  std::string text = "namespace choice { enum class " + name + " : int {";
  std::set<std::string> taken;
  for (const std::string& choice : choices) {
    std::string word = identifier(choice);
    while (!taken.insert(word).second) word += '_';
    text += " " + word + ",";
  }
  return text + " }; }\n";
}

std::string parameters(const Plan& plan) {
  std::string choices;
  std::string members;
  for (std::size_t cell = 0; cell < plan.parameters.size(); ++cell) {
    const Parameter& parameter = plan.parameters[cell];
    if (cell > 0 && parameter.spec == plan.parameters[cell - 1].spec) continue;
    const ParameterSpec& spec = plan.manifest.parameters[parameter.spec];
    const std::string name = identifier(plan.manifest.prefix + spec.name);
    std::string type = spec.type == Type::real ? "real" : "int";
    if (spec.type == Type::choice) {
      type = "choice::" + name;
      choices += enumeration(name, spec.choices);
    }
    if (spec.scope == ParameterSpec::Scope::structural) {
      members += fmt::format("  static constexpr {0} {1} = {0}({2});\n  real _{3};\n", type, name,
                             parameter.value, cell);
    } else {
      members += fmt::format("  alignas(real) {} {}{};\n", type, name, dimensions(plan, spec.axes));
    }
  }
  return choices + "struct alignas(real) Parameters {\n" + members + "};\n";
}

std::string tables(const Preparation& preparation) {
  std::string text = "struct alignas(8) Tables {\n";
  for (const TableEntry& table : preparation.tables) {
    if (table.type.empty()) continue;
    text += fmt::format(
        "  alignas(8) {} {};\n",
        table.is_array && table.type != lookup_type ? "const " + table.type + "*" : table.type,
        identifier(table.name));
  }
  return text + "};\n";
}

std::string outputs(const Plan& plan, const Preparation& preparation) {
  std::string text = "struct alignas(8) Outputs {\n";
  for (const Kind kind : {Kind::scalar, Kind::array, Kind::sample}) {
    for (const OutputSpec& spec : plan.manifest.outputs) {
      if (spec.kind != kind) continue;
      const std::string name = identifier(plan.manifest.prefix + spec.name);
      if (preparation.discarded.contains(spec.name)) {
        // Not [[no_unique_address]]: NVRTC then doubles the size of a row that ends in one.
        text += fmt::format("  static constexpr Discarded {}{{}};\n", name);
        continue;
      }
      text += fmt::format("  {} {}{};\n", kind == Kind::scalar ? "double" : "real", name,
                          dimensions(plan, spec.axes));
    }
  }
  return text + "};\n";
}

std::string tallies(const Plan& plan) {
  std::string members;
  std::string setting;
  std::size_t index = 0;
  for (const Output& tally : plan.tallies) {
    const std::string name = identifier(plan.manifest.prefix + tally.name);
    const OutputSpec& spec = plan.manifest.outputs[tally.spec];
    std::string value = fmt::format("{{{}, cells + {}, real(quanta[{}])}}",
                                    tally.hidden ? "false" : "wanted", tally.first, index++);
    if (spec.is_histogram()) {
      value =
          fmt::format("{{{}, real({:a}), real({:a}), {}}}", value, spec.from, spec.to, tally.cells);
    }
    members +=
        fmt::format("  Basic{}<real> {};\n", spec.is_histogram() ? "Histogram" : "Tally", name);
    setting += fmt::format("    this->{} = {};\n", name, value);
  }
  return "struct Tallies {\n" + members +
         "  THRONG_INLINE Tallies(bool wanted, u64* cells, const double* quanta) {\n" + setting +
         "  }\n};\n";
}

std::string failures(const Manifest& manifest) {
  std::string text = "enum class Failure : u8 {\n";
  int status = engine::first_model_failure;
  for (const FailureSpec& failure : manifest.failures) {
    text += fmt::format("  {} = {},\n", identifier(failure.name), status++);
  }
  return text + "};\n";
}

std::string kernels(const Manifest& manifest, const Preparation& preparation) {
  const auto kernel = [](const std::string& name, const std::string& function, const char* slot,
                         int kind = 0) {
    return fmt::format("THRONG_MODEL_KERNEL({}, {}, {}, {})\n", name, function, slot, kind);
  };
  const std::string drivers = "#include \"throng/engine/drivers.hpp\"\n";
  if (manifest.form == Manifest::Form::run) {
    return "#define THRONG_FORM_RUN\n" + drivers + kernel(model_kernel_name, "run_instance", "0");
  }
  if (manifest.form == Manifest::Form::steps) {
    return drivers + kernel(model_kernel_name, "run_slice", "sizeof(throng::engine::SavedSlot)");
  }
  std::set<int> kinds;
  for (const Stage& stage : preparation.stages) kinds.insert(stage.kind);
  std::string text = "#define THRONG_FORM_STAGES\n" + drivers;
  for (const int kind : kinds) {
    text += kernel(stage_kernel_name(kind), fmt::format("run_stage<{}>", kind), "0", kind);
  }
  return text;
}

/// Keeps a pasted program's macros, such as `N` or `step`, out of the engine's code that follows.
/// A name that is only mentioned in a comment does no harm here.
std::string without_macros_of(const std::map<std::string, std::string>& files) {
  std::string text;
  for (const auto& [name, source] : files) {
    std::istringstream lines(source);
    for (std::string line; std::getline(lines, line);) {
      const std::size_t hash = line.find('#');
      if (hash == std::string::npos) continue;
      std::replace_if(
          line.begin(), line.end(),
          [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
      std::istringstream words(line.substr(hash));
      std::string directive;
      std::string macro;
      if (words >> directive >> macro && directive == "define" && !macro.starts_with("THRONG_") &&
          std::isalpha(static_cast<unsigned char>(macro[0])) != 0 && macro != "defined" &&
          macro != "and" && macro != "or" && macro != "not" && macro != "xor") {
        text += "#undef " + macro + "\n";
      }
    }
  }
  return text + "#include \"throng/std/renames.hpp\"\n";
}

}  // namespace

Source model_source(const Plan& plan, const Preparation& preparation) {
  auto files = plan.sources;
  std::erase_if(files, [](const auto& file) { return file.first.starts_with("host/"); });
  Source source = source_with(plan.manifest, files);
  source.headers["throng/generated.hpp"] =
      "#pragma once\nnamespace throng {\n" + real_alias(plan.precision) +
      constants(plan, preparation) + parameters(plan) + tables(preparation) +
      outputs(plan, preparation) + tallies(plan) + failures(plan.manifest) + "}\n";
  source.main = "#include \"throng/model.hpp\"\n#include \"model.cpp\"\n" +
                without_macros_of(files) + kernels(plan.manifest, preparation);
  use_own_library(source);
  return source;
}

Source bookkeeping_source(Precision precision) {
  Source source = sdk_source();
  source.main = "namespace throng {\n" + real_alias(precision) +
                "}\n#include \"throng/engine/bookkeeping.hpp\"\n";
  use_own_library(source);
  return source;
}

}  // namespace throng
