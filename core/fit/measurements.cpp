#include "core/fit/measurements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/csv.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/model/binding.hpp"
#include "core/stats/estimates.hpp"

namespace throng {
namespace {

constexpr std::uint64_t file_bytes_limit = 64'000'000;
/// Of all conditions together, which the host holds for each candidate.
constexpr std::uint64_t columns_limit = std::uint64_t{1} << 26;

using Column = std::optional<std::size_t>;

struct MeasuredOutput {
  const Output* output;
  std::size_t column;
  Column deviation;
  Column weight;
  /// For each of its axes. One of length 1 needs none.
  std::vector<Column> axes{};
  /// For a column that is named after a label of the output's first axis, that label's index.
  std::optional<std::size_t> label{};

  [[nodiscard]] const std::string& name() const {
    return label ? output->axes.front().labels[*label] : output->name;
  }
};

struct Columns {
  std::vector<MeasuredOutput> outputs;
  /// (index in `Plan::parameters`, column)
  std::vector<std::pair<std::size_t, std::size_t>> parameters;
};

/// Whether the table is wide for this array: with a column for each axis but the first, whose
/// labels may then name columns.
bool is_wide_for(const Output& array, const Table& table) {
  const auto has_column = [&](const Axis& axis) { return table.find(axis.name).has_value(); };
  return !array.hidden && array.axes.size() > 1 && !array.axes.front().labels.empty() &&
         std::all_of(array.axes.begin() + 1, array.axes.end(), has_column) &&
         std::ranges::count(table.header, array.name) == 0;
}

/// Gives every column of the table a meaning, or refuses.
Columns match_columns(const Plan& plan, const Table& table) {
  std::set<std::size_t> matched;
  std::vector<std::string> known;
  const auto claim = [&](const std::string& name) {
    known.push_back(name);
    const Column column = table.find(name);
    // Letter case is passed over, unless the model has a name for each spelling.
    if (column && table.header[*column] != name &&
        (plan.manifest.output(table.header[*column]) != nullptr ||
         plan.manifest.parameter(table.header[*column]) != nullptr)) {
      return Column{};
    }
    if (column) matched.insert(*column);
    return column;
  };
  std::vector<const Output*> outputs = shown_scalars(plan);
  for (const Output& array : plan.arrays) {
    if (!array.hidden) outputs.push_back(&array);
  }
  Columns columns;
  for (const Output& array : plan.arrays) {
    if (!is_wide_for(array, table)) continue;
    for (std::size_t i = 0; i < array.axes.front().size(); ++i) {
      if (const Column column = claim(array.axes.front().labels[i])) {
        columns.outputs.push_back({&array, *column, {}, {}, {}, i});
      }
    }
  }
  for (const Output* output : outputs) {
    const Column column = claim(output->name);
    if (column && std::ranges::count(columns.outputs, *column, &MeasuredOutput::column) == 0) {
      columns.outputs.push_back({output, *column, {}, {}});
    }
  }
  for (MeasuredOutput& measured : columns.outputs) {
    const auto own_or_shared = [&](const std::string& name) {
      const Column shared = plan.manifest.output(name) != nullptr ? std::nullopt : claim(name);
      const Column own = claim(measured.name() + "_" + name);
      return own ? own : shared;
    };
    measured.deviation = own_or_shared("sd");
    measured.weight = own_or_shared("weight");
    for (const Axis& axis : measured.output->axes) measured.axes.push_back(claim(axis.name));
  }
  for (std::size_t i = 0; i < plan.parameters.size(); ++i) {
    const Parameter& parameter = plan.parameters[i];
    const Column column = table.find(parameter.name);
    if (!column || !matched.insert(*column).second) continue;
    if (parameter.variation ||
        plan.manifest.parameters[parameter.spec].scope != ParameterSpec::Scope::instance) {
      throw Refusal(table.place, parameter.name +
                                     " cannot be a column: it is free, drawn, or the "
                                     "same for a whole run");
    }
    columns.parameters.emplace_back(i, *column);
  }
  for (const Axis& axis : plan.axes) claim(axis.name);
  for (std::size_t column = 0; column < table.header.size(); ++column) {
    if (matched.contains(column) || !holds_numbers(table, column)) continue;
    throw Refusal(table.place, "a column matches no scalar or array output: " +
                                   unknown_name("name", table.header[column], known));
  }
  if (columns.outputs.empty()) throw Refusal(table.place, "no column is named after an output");
  return columns;
}

/// An index along the axis. A number between two of its values gives a fraction.
double position_on(const Axis& axis, const Table& table, std::size_t row, std::size_t column) {
  if (!axis.labels.empty()) {
    const Table labels{.place = table.place_of(row), .header = axis.labels};
    if (const Column found = labels.find(table.text(row, column)))
      return static_cast<double>(*found);
    throw table.refusal(row, column, unknown_name(axis.name, table.text(row, column), axis.labels));
  }
  const double value = table.number(row, column);
  const auto [least, most] = std::ranges::minmax(axis.values);
  for (std::size_t i = 0; i < axis.size(); ++i) {
    if (std::abs(value - axis.values[i]) <= 1e-9 * (most - least)) return static_cast<double>(i);
  }
  for (std::size_t i = 0; i + 1 < axis.size(); ++i) {
    const double share = (value - axis.values[i]) / (axis.values[i + 1] - axis.values[i]);
    if (share > 0 && share < 1) return static_cast<double>(i) + share;
  }
  throw table.refusal(
      row, column,
      fmt::format("{} is outside the model's {}, {} to {}", value, axis.name, least, most));
}

void locate(const MeasuredOutput& measured, const Table& table, std::size_t row, engine::Term& term,
            std::string& label) {
  auto stride = static_cast<u32>(measured.output->cells);
  u32 neighbour = 0;
  for (std::size_t i = 0; i < measured.axes.size(); ++i) {
    const Axis& axis = measured.output->axes[i];
    stride /= static_cast<u32>(axis.size());
    if (i == 0 && measured.label) {
      term.column += static_cast<u32>(*measured.label) * stride;
      continue;
    }
    if (axis.size() == 1 && !measured.axes[i]) continue;
    const std::size_t column = table.column(axis.name);
    const double position = position_on(axis, table, row, column);
    label += fmt::format(", {} = {}", axis.name, table.text(row, column));
    term.column += static_cast<u32>(position) * stride;
    if (position == std::floor(position)) continue;
    if (neighbour != 0) {
      throw table.refusal(row, column, "a row may lie between the model's values on one axis only");
    }
    term.share = position - std::floor(position);
    neighbour = stride;
  }
  term.next_column = term.column + neighbour;
}

double weight_of(const MeasuredOutput& measured, const Table& table, std::size_t row) {
  double weight = 1;
  if (measured.weight) {
    weight = table.number(row, *measured.weight);
    if (weight < 0) throw table.refusal(row, *measured.weight, "a weight cannot be negative");
  }
  if (!measured.deviation) return weight;
  const double deviation = table.number(row, *measured.deviation);
  if (deviation <= 0) throw table.refusal(row, *measured.deviation, "an sd must be above 0");
  return weight / deviation;
}

Condition condition_of(const Plan& plan, const Columns& columns, const Table& table,
                       std::size_t row, std::string& label) {
  Condition condition;
  for (const auto& [index, column] : columns.parameters) {
    const ParameterSpec& spec = plan.manifest.parameters[plan.parameters[index].spec];
    const double value =
        checked(table.number(row, column), spec, plan.parameters[index].name, table.place_of(row));
    condition.emplace_back(index, value);
    label += fmt::format(", {} = {}", plan.parameters[index].name, value);
  }
  return condition;
}

}  // namespace

void aim_at_measurements(const Plan& plan, FitProblem& problem) {
  const std::filesystem::path& file = plan.experiment.study.fit.measurements;
  const Place place = plan.experiment.place_of("study.measurements");
  const Table table =
      read_csv(read_file(file, file_bytes_limit, place), {.file = file, .field = place.field});
  const Columns columns = match_columns(plan, table);
  std::map<Condition, u32> numbers;
  problem.conditions.clear();
  for (std::size_t row = 0; row < table.rows(); ++row) {
    std::string where;
    const Condition condition = condition_of(plan, columns, table, row, where);
    const auto [entry, added] = numbers.emplace(condition, static_cast<u32>(numbers.size()));
    if (added) problem.conditions.push_back(condition);
    if (numbers.size() * problem.columns > columns_limit) {
      throw Refusal(table.place_of(row), "there are too many different settings of parameters");
    }
    for (const MeasuredOutput& measured : columns.outputs) {
      const std::optional<double> value = table.number_if_given(row, measured.column);
      if (!value) continue;
      engine::Term term{
          .column = entry->second * problem.columns + column_of(plan, *measured.output),
          .measured = *value,
          .weight = weight_of(measured, table, row)};
      if (term.weight == 0) continue;
      std::string label = measured.name() + where;
      locate(measured, table, row, term, label);
      problem.terms.push_back(term);
      problem.description.measurements.push_back({label, term.measured, term.weight});
    }
  }
  if (problem.terms.empty()) throw Refusal(table.place, "there are no measurements in it");
  const bool deviations_known = std::ranges::all_of(
      columns.outputs, [](const MeasuredOutput& m) { return m.deviation && !m.weight; });
  problem.statistic = deviations_known ? Statistic::chi_square : Statistic::sum_of_squares;
  problem.observations = static_cast<double>(problem.terms.size());
  problem.squares = true;
  problem.description.objective_name = "misfit";
}

}  // namespace throng
