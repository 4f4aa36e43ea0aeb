#include "core/study/sweep_design.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/csv.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/model/binding.hpp"
#include "core/study/sampling.hpp"

namespace throng {
namespace {

constexpr std::uint64_t table_bytes_limit = 2'000'000'000;
constexpr std::uint64_t points_file_bytes_limit = 200'000'000;
/// Each takes a run of the host part and a load, and perhaps a compile.
constexpr std::size_t stretches_limit = 4096;

/// Unlike `Experiment::assign`, it leaves the assignments to the elements.
void replace_value(Experiment& experiment, const std::string& name, Value value,
                   const Place& place) {
  if (Assignment* given = find_named(experiment.parameters, name)) {
    given->value = std::move(value);
  } else {
    experiment.parameters.push_back({name, std::move(value), place});
  }
}

Value value_of(const Factor& factor, const ParameterSpec& spec, double value) {
  if (spec.type == ParameterSpec::Type::boolean) return value != 0;
  if (factor.texts.empty()) return value;
  return factor.texts[static_cast<std::size_t>(value)];
}

/// A column that holds no value of any parameter cannot be one whose name is misspelt.
bool holds_remarks(const Table& table, std::size_t column, const Manifest& manifest) {
  std::vector<std::string> words{"true", "false", "TRUE", "FALSE", "True", "False"};
  for (const ParameterSpec& spec : manifest.parameters) {
    words.insert(words.end(), spec.choices.begin(), spec.choices.end());
  }
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (std::ranges::count(words, table.text(row, column)) > 0) return false;
  }
  return !holds_numbers(table, column);
}

/// The parameter of each column, or null for remarks. A name that is spelt exactly has the first
/// claim.
std::vector<const Parameter*> match_columns(const Table& table, const Plan& plan) {
  std::vector<const Parameter*> matches(table.header.size());
  for (const Parameter& parameter : plan.parameters) {
    const std::optional<std::size_t> column = table.find(parameter.name);
    if (!column) continue;
    const std::string& header = table.header[*column];
    if (header != parameter.name && find_named(plan.parameters, header) != nullptr) continue;
    if (matches[*column] != nullptr) {
      throw Refusal(table.place, fmt::format("column \"{}\" may mean {} or {}", header,
                                             matches[*column]->name, parameter.name));
    }
    matches[*column] = &parameter;
  }
  const bool any = std::ranges::any_of(matches, std::identity{});
  for (std::size_t column = 0; column < matches.size(); ++column) {
    if (matches[column] != nullptr || (any && holds_remarks(table, column, plan.manifest)))
      continue;
    throw Refusal(table.place,
                  unknown_name("parameter", table.header[column], names_of(plan.parameters)));
  }
  return matches;
}

}  // namespace

SweepDesign::SweepDesign(std::shared_ptr<const Plan> plan)
    : plan_(std::move(plan)), experiment_(plan_->experiment) {
  if (grid()) {
    lay_grid();
  } else if (experiment_.study.design == Design::table) {
    read_table();
  } else {
    fill_space();
  }
  for (const Parameter& parameter : plan_->parameters) {
    if (grid() || find_named(factors_, parameter.name) != nullptr) continue;
    const Place place = Binding(*plan_).place(parameter.name);
    if (parameter.swept) {
      throw Refusal(place, fmt::format("{} has steps, which belong to a grid, but the design is {}",
                                       parameter.name, name_of(experiment_.study.design)));
    }
    if (parameter.variation && needs_plan({.name = parameter.name})) {
      throw Refusal(place, parameter.name + " cannot be drawn for each instance; name it in over");
    }
  }
  find_stretches();
}

const ParameterSpec& SweepDesign::spec_of(const Factor& factor) const {
  return *plan_->manifest.parameter(factor.name.substr(0, factor.name.find('.')));
}

bool SweepDesign::needs_plan(const Factor& factor) const {
  return spec_of(factor).scope != ParameterSpec::Scope::instance;
}

void SweepDesign::check_size(double points) {
  const Study& study = experiment_.study;
  if (points > static_cast<double>(points_limit)) {
    throw Refusal(experiment_.place_of("study.kind"),
                  fmt::format("the sweep has {:.3g} points, and the limit is {}; take fewer steps, "
                              "or design = \"sobol\"",
                              points, grouped(points_limit)));
  }
  points_ = static_cast<std::uint64_t>(points);
  if (study.size > size_limit / points_) {
    throw Refusal(experiment_.place_of("study.size"),
                  fmt::format("{} points of {} instances each pass the limit of {} instances",
                              grouped(points_), grouped(study.size), grouped(size_limit)));
  }
}

void SweepDesign::check_memory(std::size_t columns) const {
  const std::uint64_t bytes = points_ * (columns + (grid() ? 0 : 2 * factors_.size())) * 8;
  if (bytes <= table_bytes_limit) return;
  throw Refusal(experiment_.place_of("study.kind"),
                fmt::format("the figures of {} points would take {}, and the limit is {}; take "
                            "fewer points",
                            grouped(points_), byte_size(bytes), byte_size(table_bytes_limit)));
}

void SweepDesign::lay_grid() {
  double points = 1;
  for (const Parameter& parameter : plan_->parameters) {
    if (!parameter.swept || find_named(factors_, parameter.swept->name) != nullptr) continue;
    const Swept& swept = *parameter.swept;
    Factor& factor =
        factors_.emplace_back(factor_named(swept.name, plan_->manifest.parameters[parameter.spec]));
    factor.log = swept.log;
    factor.values = swept.values;
    points *= static_cast<double>(swept.values.size());
  }
  if (factors_.empty()) {
    throw Refusal(experiment_.place_of("study.kind"),
                  "nothing is swept; give a parameter a list of values, or steps such as "
                  "{ from = 1, to = 2, steps = 5 }");
  }
  check_size(points);
  // Those that change slowest should be those that need a new plan.
  std::ranges::stable_partition(factors_, [&](const Factor& factor) { return needs_plan(factor); });
}

void SweepDesign::fill_space() {
  const std::vector<Covered> covered = covered_parameters(*plan_);
  check_size(static_cast<double>(experiment_.study.points));
  for (const Covered& parameter : covered) factors_.push_back(parameter.factor);
  check_memory(0);
  const SobolSequence sequence(covered.size());
  for (std::size_t i = 0; i < covered.size(); ++i) {
    const std::uint64_t seed = mixed(mixed(experiment_.seed, 0), i);
    std::vector<double>& values = factors_[i].values;
    if (experiment_.study.design == Design::latin_hypercube) values = latin_shares(points_, seed);
    for (auto point = static_cast<std::uint32_t>(values.size()); point < points_; ++point) {
      values.push_back(sequence.at(point, i, seed));
    }
    for (double& value : values) value = covered[i].marginal.quantile(value);
  }
}

void SweepDesign::read_table() {
  const std::filesystem::path& file = experiment_.study.points_file;
  const Place asked_at = experiment_.place_of("study.points");
  if (file.empty()) throw Refusal(asked_at, "name the CSV file of points: points = \"FILE.csv\"");
  const Table table = read_csv(read_file(file, points_file_bytes_limit, asked_at),
                               {.file = file, .field = "study.points"});
  if (table.rows() == 0) throw Refusal(table.place, "there are no points under the header");
  const std::vector<const Parameter*> parameters = match_columns(table, *plan_);
  check_size(static_cast<double>(table.rows()));
  for (std::size_t column = 0; column < parameters.size(); ++column) {
    if (parameters[column] == nullptr) continue;
    const ParameterSpec& spec = plan_->manifest.parameters[parameters[column]->spec];
    Factor& factor = factors_.emplace_back(factor_named(parameters[column]->name, spec));
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const Place place = table.place_of(row);
      factor.values.push_back(factor.texts.empty()
                                  ? checked(table.number(row, column), spec, factor.name, place)
                                  : text_index(table.text(row, column), spec, place));
    }
    if (needs_plan(factor)) continue;
    const auto [low, high] = std::ranges::minmax(factor.values);
    replace_value(experiment_, factor.name, Steps{.values = {low, high}}, table.place);
  }
}

void SweepDesign::find_stretches() {
  std::vector<const Factor*> planned;
  std::uint64_t stride = 1;
  for (const Factor& factor : factors_) {
    if (needs_plan(factor)) {
      planned.push_back(&factor);
    } else if (grid()) {
      stride *= factor.values.size();
    }
  }
  for (std::uint64_t point = 0; point < points_; point += stride) {
    const auto changes = [&](const Factor* f) { return f->values[point] != f->values[point - 1]; };
    if (point == 0 || grid() || std::ranges::any_of(planned, changes))
      stretches_.push_back({point, 0});
    stretches_.back().count += stride;
    if (stretches_.size() <= stretches_limit) continue;
    throw Refusal(Binding(*plan_).place(planned.front()->name),
                  fmt::format("each change of {} sets the model up anew, and a sweep may do so {} "
                              "times; take fewer values",
                              planned.front()->name, grouped(stretches_limit)));
  }
}

void SweepDesign::values_at(std::uint64_t point, std::span<double> values) const {
  auto rest = static_cast<std::uint32_t>(point);
  for (std::size_t i = factors_.size(); i-- > 0;) {
    const auto size = static_cast<std::uint32_t>(factors_[i].values.size());
    values[i] = factors_[i].values[grid() ? rest % size : point];
    if (grid()) rest /= size;
  }
}

std::string SweepDesign::describe(std::uint64_t point) const {
  constexpr std::size_t most_named = 6;
  std::vector<double> values(factors_.size());
  values_at(point, values);
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < std::min(factors_.size(), most_named); ++i) {
    parts.push_back(factors_[i].name + " = " + factors_[i].text_of(values[i]));
  }
  return fmt::format("{}{}", fmt::join(parts, ", "), factors_.size() > most_named ? ", …" : "");
}

std::shared_ptr<const Plan> SweepDesign::plan_at(std::uint64_t point,
                                                 const std::vector<std::string>& omitted) const {
  Experiment experiment = experiment_;
  experiment.study.omitted = omitted;
  std::vector<double> values(factors_.size());
  values_at(point, values);
  bool changed = experiment.study.design == Design::table || !omitted.empty();
  for (std::size_t i = 0; i < factors_.size(); ++i) {
    if (!needs_plan(factors_[i])) continue;
    replace_value(experiment, factors_[i].name,
                  value_of(factors_[i], spec_of(factors_[i]), values[i]),
                  experiment.place_of("study.points"));
    changed = true;
  }
  try {
    return changed ? make_plan(experiment) : plan_;
  } catch (const Refusal& refusal) {
    if (stretches_.size() == 1) throw;
    throw Refusal(refusal.place(), fmt::format("{} (at {})", refusal.cause(), describe(point)));
  }
}

FactorCells SweepDesign::cells_in(const Plan& plan) const {
  FactorCells cells(factors_.size());
  for (std::size_t cell = 0; cell < plan.parameters.size(); ++cell) {
    const Parameter& parameter = plan.parameters[cell];
    if (!parameter.swept && !parameter.variation) continue;
    const Factor* factor =
        find_named(factors_, parameter.swept ? parameter.swept->name : parameter.name);
    if (factor != nullptr)
      cells[static_cast<std::size_t>(factor - factors_.data())].push_back(cell);
  }
  return cells;
}

}  // namespace throng
