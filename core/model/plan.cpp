#include "core/model/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/base/text.hpp"
#include "core/child/child_host.hpp"
#include "core/child/service.hpp"
#include "core/equations/translation.hpp"
#include "core/model/catalogue.hpp"
#include "core/model/generated_source.hpp"
#include "core/model/host_part.hpp"
#include "core/model/source_files.hpp"
#include "throng/engine/sketch.hpp"

namespace throng {
namespace {

using Kind = OutputSpec::Kind;
using Type = ParameterSpec::Type;

constexpr std::size_t scalars_limit = 4096;
constexpr std::size_t row_cells_limit = std::size_t{1} << 22;
constexpr std::size_t tally_cells_limit = std::size_t{1} << 30;
/// Error bars from fewer batches than this would be too noisy themselves.
constexpr std::uint32_t tally_batches = 32;
/// Copies of a tally relieve crowded cells, but past this size they only spoil the cache.
constexpr std::uint64_t tally_copies_bytes = std::uint64_t{32} << 20;

Refusal model_refusal(const Plan& plan, const std::string& cause) {
  const std::filesystem::path model = plan.experiment.model;
  return {{.file = is_equations_file(model) ? model : plan.manifest.folder / "model.toml",
           .field = "model"},
          cause};
}

void check_inputs(const Plan& plan) {
  for (const auto& [name, file] : plan.experiment.data) {
    if (find_named(plan.manifest.inputs, name) == nullptr) {
      throw Refusal(plan.experiment.place_of("data." + name),
                    unknown_name("input", name, names_of(plan.manifest.inputs)));
    }
    if (std::error_code missing; !std::filesystem::exists(file, missing)) {
      throw Refusal(plan.experiment.place_of("data." + name), "there is no file " + file.string());
    }
  }
}

void bind_parameters(Plan& plan, const Binding& binding) {
  for (const ParameterSpec& spec : plan.manifest.parameters) {
    if (spec.type == Type::text) {
      (void)binding.text(spec);
    } else if (spec.type == Type::records) {
      (void)binding.records(spec);
    } else {
      std::ranges::move(binding.elements(spec), std::back_inserter(plan.parameters));
    }
  }
}

std::size_t cells_in(const std::vector<Output>& outputs) {
  return outputs.empty() ? 0 : outputs.back().first + outputs.back().cells;
}

void add_output(Plan& plan, std::size_t index, Preparation& preparation) {
  const OutputSpec& spec = plan.manifest.outputs[index];
  if (preparation.discarded.contains(spec.name)) return;
  const auto unit = preparation.units.find(spec.name);
  Output output{.name = spec.name,
                .label = spec.label,
                .unit = unit == preparation.units.end() ? spec.unit : unit->second,
                .spec = index,
                .hidden = spec.internal || preparation.omitted.contains(spec.name)};
  // C++ has no empty array, so an empty axis takes one place, hidden.
  double cells = 1;
  for (const std::string& name : spec.axes) {
    output.axes.push_back(plan.axis(name));
    if (output.axes.back().size() == 0) {
      output.axes.back().values = {0};
      output.hidden = true;
    }
    cells *= static_cast<double>(output.axes.back().size());
  }
  const std::array lists{&plan.scalars, &plan.arrays, &plan.samples, &plan.tallies, &plan.derived};
  const std::array limits{scalars_limit, row_cells_limit, row_cells_limit, tally_cells_limit,
                          scalars_limit};
  std::vector<Output>& list = *lists.at(static_cast<std::size_t>(spec.kind));
  const std::size_t limit = limits.at(static_cast<std::size_t>(spec.kind));
  output.first = cells_in(list);
  if (cells > static_cast<double>(limit - output.first)) {
    throw model_refusal(
        plan, fmt::format("with {}, outputs of its kind pass their limit of {} values", spec.name,
                          grouped(limit)));
  }
  if (spec.kind == Kind::scalar || spec.kind == Kind::derived) {
    for (const std::string& name : element_names(spec.name, std::exchange(output.axes, {}))) {
      output.name = name;
      output.label =
          spec.label + (name == spec.name ? "" : " " + name.substr(spec.name.size() + 1));
      list.push_back(output);
      ++output.first;
    }
    return;
  }
  output.cells = spec.kind == Kind::tally && output.hidden ? 0 : static_cast<std::size_t>(cells);
  if (output.cells > 0) output.observed = std::move(preparation.observed[spec.name]);
  if (!output.observed.empty() && output.observed.size() != output.cells) {
    throw model_refusal(plan, "the observed values do not have the shape of " + spec.name);
  }
  list.push_back(std::move(output));
}

TallyLayout tally_layout(const Plan& plan, Preparation& preparation) {
  if (plan.tallies.size() > engine::most_tallies) {
    throw model_refusal(plan, fmt::format("a model may have {} tallies", engine::most_tallies));
  }
  TallyLayout layout{.cells = static_cast<std::uint32_t>(cells_in(plan.tallies))};
  const std::uint64_t fitting = tally_copies_bytes / (std::max(layout.cells, 1U) * sizeof(u64));
  layout.copies = std::bit_floor(
      static_cast<std::uint32_t>(std::clamp<std::uint64_t>(fitting, 1, tally_batches)));
  const Study& study = plan.experiment.study;
  // A run to a precision may stop far short of its size. Further turns just make more batches.
  const std::uint64_t size = study.until.empty() ? study.size : std::min(study.size, 1UL << 24);
  const std::uint64_t batch = (size + tally_batches - 1) / tally_batches;
  layout.turn_instances = batch * layout.copies;
  for (const Output& tally : plan.tallies) {
    auto [largest_mean, factor] = preparation.tallies[tally.name];
    // A histogram adds whole counts, which need no fine quantum.
    if (plan.manifest.outputs[tally.spec].is_histogram()) {
      largest_mean = 0x1p56 / static_cast<double>(std::max(batch, 64UL));
    }
    // The expected total stays under 2^58, which is 16 times below what counts as overflow.
    const double most = std::max(largest_mean, 1e-15) * static_cast<double>(std::max(batch, 64UL));
    layout.quanta.push_back(std::ldexp(1.0, 57 - std::ilogb(most)));
    layout.factors.push_back(factor);
  }
  return layout;
}

/// Only an ensemble has quantiles.
std::vector<std::uint32_t> choose_sketched_cells(Plan& plan) {
  std::vector<std::uint32_t> cells;
  if (plan.experiment.study.kind != StudyKind::ensemble) return cells;
  for (Output& output : plan.arrays) {
    if (output.hidden || !plan.manifest.outputs[output.spec].quantiles) continue;
    if (cells.size() + output.cells > engine::most_sketched_cells) {
      plan.warnings.push_back(fmt::format("{} has no quantiles, since those are kept for {} cells.",
                                          output.name, grouped(engine::most_sketched_cells)));
      continue;
    }
    output.first_sketched = cells.size();
    for (std::size_t cell = output.first; cell < output.first + output.cells; ++cell) {
      cells.push_back(static_cast<std::uint32_t>(cell));
    }
  }
  return cells;
}

Program make_program(Plan& plan, Preparation& preparation) {
  const auto lanes = static_cast<unsigned>(preparation.team);
  if (lanes > 1024 || (lanes > 32 ? lanes % 32 != 0 : !std::has_single_bit(lanes))) {
    throw model_refusal(plan, "a team is 1, 2, 4, 8 or 16 lanes, or a multiple of 32 up to 1024");
  }
  if (plan.manifest.form == Manifest::Form::stages && preparation.stages.empty()) {
    throw model_refusal(plan, "a model in stages needs a host part that adds them");
  }
  Program program{.form = plan.manifest.form,
                  .precision = plan.precision,
                  .shipped = is_shipped(plan.manifest),
                  .limits = plan.manifest.limits,
                  .team = preparation.team,
                  .model = model_source(plan, preparation),
                  .bookkeeping = bookkeeping_source(plan.precision),
                  .tables = std::move(preparation.tables),
                  .stages = std::move(preparation.stages),
                  .workspace_bytes = preparation.workspace_bytes,
                  .tallies = tally_layout(plan, preparation),
                  .scalars = static_cast<std::uint32_t>(plan.scalars.size()),
                  .array_cells = static_cast<std::uint32_t>(cells_in(plan.arrays)),
                  .sample_cells = static_cast<std::uint32_t>(cells_in(plan.samples)),
                  .sketched_cells = choose_sketched_cells(plan)};
  for (const Parameter& parameter : plan.parameters) {
    program.cell_is_whole.push_back(plan.manifest.parameters[parameter.spec].type != Type::real);
  }
  return program;
}

}  // namespace

const Axis& Plan::axis(const std::string& name) const {
  if (const Axis* found = find_named(axes, name)) return *found;
  throw std::logic_error(unknown_name("axis", name, names_of(axes)));
}

Experiment Plan::effective() const {
  Experiment whole = experiment;
  whole.precision = precision;
  whole.parameters.clear();
  for (std::size_t index = 0; index < manifest.parameters.size(); ++index) {
    const ParameterSpec& spec = manifest.parameters[index];
    std::vector<double> values;
    std::vector<Assignment> varied;
    bool swept = false;
    for (const Parameter& parameter :
         std::ranges::equal_range(parameters, index, {}, &Parameter::spec)) {
      values.push_back(parameter.value);
      swept |= parameter.swept != nullptr;
      if (parameter.variation) varied.push_back({parameter.name, *parameter.variation});
    }
    if (swept) {
      // Which elements move together shows only in the assignments as they were given.
      std::ranges::copy_if(experiment.parameters, std::back_inserter(whole.parameters),
                           [&](const Assignment& given) { return covers(spec.name, given.name); });
      continue;
    }
    Value value = values;
    if (spec.type == Type::text || spec.type == Type::records) {
      const Assignment* given = experiment.find(spec.name);
      value = given != nullptr ? given->value : spec.default_value;
    } else if (spec.type == Type::choice) {
      value = spec.choices[static_cast<std::size_t>(values.front())];
    } else if (spec.type == Type::boolean) {
      value = values.front() != 0;
    } else if (spec.axes.empty()) {
      value = values.front();
    }
    if (varied.empty() || !spec.axes.empty())
      whole.parameters.push_back({spec.name, std::move(value)});
    std::ranges::move(varied, std::back_inserter(whole.parameters));
  }
  return whole;
}

std::shared_ptr<const Plan> make_plan(const Experiment& experiment) {
  auto plan = std::make_shared<Plan>();
  plan->experiment = experiment;
  plan->manifest = find_model(experiment);
  if (has_own_host_part(plan->manifest) && !is_child_process()) {
    return make_plan_in_child(experiment, plan->manifest);
  }
  plan->precision = experiment.precision.value_or(plan->manifest.precision);
  plan->axes = plan->manifest.axes;
  plan->causes = {"succeeded", "an output is not a finite number",
                  "a parameter was drawn outside its allowed range"};
  for (const FailureSpec& failure : plan->manifest.failures) plan->causes.push_back(failure.text);
  check_inputs(*plan);
  Binding binding(*plan);
  plan->sources = model_files(plan->manifest);
  if (!plan->sources.contains("model.cpp")) throw model_refusal(*plan, "model.cpp is missing");
  plan->host = HostPart::load(plan->manifest);

  Preparation preparation = prepare(*plan, binding);
  bind_parameters(*plan, binding);
  for (std::size_t i = 0; i < plan->manifest.outputs.size(); ++i) add_output(*plan, i, preparation);
  plan->program = std::make_shared<Program>(make_program(*plan, preparation));
  return plan;
}

}  // namespace throng
