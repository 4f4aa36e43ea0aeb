#include "core/fit/fit_problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "core/base/text.hpp"
#include "core/device/program.hpp"
#include "core/fit/measurements.hpp"
#include "core/stats/estimates.hpp"
#include "throng/engine/search.hpp"

namespace throng {
namespace {

using Law = Variation::Law;

constexpr std::size_t freedoms_limit = 500;

double units_of(const engine::Freedom& freedom, double value) {
  const double scaled = freedom.log != 0 ? std::log(std::max(value, 0.0)) : value;
  return (scaled - freedom.origin) / freedom.width;
}

engine::Freedom freedom_of(std::size_t cell, const Variation& range, const ParameterSpec& spec) {
  const double from = range.from.value_or(0);
  const double to = range.to.value_or(0);
  const bool log = range.law == Law::log_uniform;
  engine::Freedom freedom{.cell = static_cast<u32>(cell),
                          .log = log ? 1U : 0U,
                          .whole = spec.type == ParameterSpec::Type::integer ? 1U : 0U,
                          .origin = log ? std::log(from) : from,
                          .width = log ? std::log(to / from) : to - from,
                          .min = range.open ? spec.min : from,
                          .max = range.open ? spec.max : to};
  freedom.lower = units_of(freedom, freedom.min);
  freedom.upper = units_of(freedom, freedom.max);
  return freedom;
}

/// "gene.hb" for "T.hb.Kr".
std::string group_of(const std::string& name, const ParameterSpec& spec) {
  if (spec.axes.empty()) return name;
  const std::string labels = name.substr(spec.name.size());
  return spec.axes.front() + labels.substr(0, labels.find('.', 1));
}

void find_freedoms(const Plan& plan, FitProblem& problem) {
  const Experiment& experiment = plan.experiment;
  std::mt19937_64 coin(experiment.seed);
  std::map<std::string, std::vector<std::size_t>> groups;
  for (std::size_t cell = 0; cell < plan.parameters.size(); ++cell) {
    const Parameter& parameter = plan.parameters[cell];
    if (!parameter.variation || parameter.variation->law > Law::log_uniform) continue;
    const Variation& range = *parameter.variation;
    const ParameterSpec& spec = plan.manifest.parameters[parameter.spec];
    const engine::Freedom freedom = freedom_of(cell, range, spec);
    const double given = range.centre.value_or(parameter.default_value);
    const double off = given * (1 + experiment.study.fit.perturb * (coin() % 2 == 0 ? 1 : -1));
    const bool usable =
        given >= freedom.min && given <= freedom.max && (given > 0 || freedom.log == 0);
    groups[group_of(parameter.name, spec)].push_back(problem.freedoms.size());
    problem.freedoms.push_back(freedom);
    problem.start.push_back(
        usable ? std::clamp(units_of(freedom, off), freedom.lower, freedom.upper) : 0.5);
    problem.description.parameters.push_back(
        {parameter.name, spec.label, spec.unit, range.from.value_or(0), range.to.value_or(0)});
  }
  for (const auto& [name, group] : groups) problem.groups.push_back(group);
  const Place place = experiment.place_of("study.kind");
  if (problem.freedoms.empty()) {
    throw Refusal(place,
                  "nothing is free to fit: give a parameter bounds, as in { from = 1, to = 2 }");
  }
  if (problem.freedoms.size() > freedoms_limit) {
    throw Refusal(place, fmt::format("a fit may have {} free parameters, not {}", freedoms_limit,
                                     problem.freedoms.size()));
  }
}

void aim_at_output(const Plan& plan, FitProblem& problem) {
  const FitSettings& settings = plan.experiment.study.fit;
  const FitSpec& usual = plan.manifest.fit;
  const bool named = !settings.objective.empty();
  const std::string& name = named ? settings.objective : usual.objective;
  const bool maximise = named ? settings.maximise : usual.maximise;
  if (name.empty()) {
    throw Refusal(plan.experiment.place_of("study.kind"),
                  "a fit needs an output to minimise or maximise, or a file of measurements");
  }
  std::vector<std::string> known;
  for (const Output* output : shown_scalars(plan)) {
    known.push_back(output->name);
    if (output->name != name) continue;
    problem.terms = {{.column = column_of(plan, *output), .weight = maximise ? -1.0 : 1.0}};
  }
  if (problem.terms.empty()) {
    const char* key = !named ? "study.kind" : maximise ? "study.maximise" : "study.minimise";
    throw Refusal(plan.experiment.place_of(key), unknown_name("scalar output", name, known));
  }
  problem.description.objective_name = name;
  problem.description.maximise = maximise;
  if (name == usual.objective && maximise == usual.maximise) problem.statistic = usual.statistic;
  if (plan.prepared.contains(usual.terms)) problem.observations = plan.prepared.at(usual.terms);
}

}  // namespace

std::uint32_t column_of(const Plan& plan, const Output& output) {
  const Program& program = *plan.program;
  const auto first = static_cast<std::uint32_t>(output.first);
  if (is_derived(plan, output)) return program.scalars + program.array_cells + first;
  return output.axes.empty() ? first : program.scalars + first;
}

FitProblem::FitProblem(const Plan& plan) {
  const Program& program = *plan.program;
  const FitSettings& settings = plan.experiment.study.fit;
  if (std::abs(settings.perturb) >= 1) {
    throw Refusal(plan.experiment.place_of("study.perturb"), "perturb must be a fraction below 1");
  }
  columns = program.scalars + program.array_cells + static_cast<std::uint32_t>(plan.derived.size());
  find_freedoms(plan, *this);
  if (settings.measurements.empty()) {
    aim_at_output(plan, *this);
  } else {
    aim_at_measurements(plan, *this);
  }
  statistic = settings.statistic.value_or(statistic);
  for (const engine::Term& term : terms) {
    // A host part may derive its outputs from any array.
    reads_arrays |= term.column % columns >= program.scalars;
    reads_derived |= term.column % columns >= program.scalars + program.array_cells;
  }
}

std::vector<double> FitProblem::values_at(const Units& units) const {
  std::vector<double> values(units.size());
  std::ranges::transform(freedoms, units, values.begin(), engine::value_at);
  return values;
}

double FitProblem::shown(double objective) const {
  return !std::isfinite(objective) ? unknown : description.maximise ? -objective : objective;
}

}  // namespace throng
