#include "core/result/merge_figures.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/text.hpp"
#include "core/result/merged.hpp"
#include "core/result/row_reader.hpp"
#include "core/stats/estimates.hpp"
#include "core/stats/point_arrays.hpp"

namespace throng {
namespace {

using Kind = OutputSpec::Kind;
using engine::Moments;

const EnsembleState& state_of(const Result& result) {
  return result.merged ? result.merged->state : *result.state;
}

std::size_t columns_of(const TreeState& tree) {
  return tree.means.size() / std::max<std::size_t>(1, tree.sizes.size());
}

bool is_tally(const Result& result, const ArraySummary& array) {
  const OutputSpec* spec = result.provenance->manifest.output(array.name);
  return spec != nullptr && spec->kind == Kind::tally;
}

/// The first column of each array that is shown, and under "" the end of the last. A hidden array
/// has one cell or more, so this is right if that end is the tree's.
std::map<std::string, std::size_t> least_array_columns(const Result& result) {
  std::map<std::string, std::size_t> columns;
  std::size_t next = state_of(result).distributions.size();
  for (const OutputSpec& spec : result.provenance->manifest.outputs) {
    if (spec.kind != Kind::array) continue;
    const ArraySummary* shown = result.array(spec.name);
    if (shown != nullptr) columns[spec.name] = next;
    next += shown != nullptr ? shown->mean.size() : 1;
  }
  columns[""] = next;
  return columns;
}

std::size_t sketched_cells(const Result& result) {
  std::size_t cells = 0;
  for (const auto& array : result.arrays) cells += array->quantiles.size() / quantile_levels.size();
  return cells;
}

/// A full pilot is sorted, and only its first values may come to fix the pool's bins.
std::vector<double> shuffled(const std::vector<double>& pilot) {
  constexpr std::size_t odd_stride = 10'125;
  if (pilot.size() != Distribution::pilot_size) return pilot;
  std::vector<double> values(pilot.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = pilot[i * odd_stride % pilot.size()];
  return values;
}

}  // namespace

bool PooledFigures::need_plan(const Result& result) {
  return std::ranges::any_of(result.scalars, &ScalarSummary::derived) ||
         least_array_columns(result).at("") != columns_of(state_of(result).tree);
}

PooledFigures::PooledFigures(const Result& first, std::shared_ptr<const Plan> plan,
                             std::uint64_t instances)
    : plan_(std::move(plan)),
      scalars_(first.scalars),
      distributions_(state_of(first).distributions.size()),
      columns_(columns_of(state_of(first).tree)),
      array_columns_(least_array_columns(first)),
      sketched_cells_(sketched_cells(first)),
      quantiles_(sketched_cells_),
      group_(MomentTree::group_size(instances)) {
  for (const DistributionState& scalar : state_of(first).distributions)
    scalar_columns_.emplace(scalar.name, scalar_columns_.size());
  std::ranges::copy_if(first.arrays, std::back_inserter(arrays_),
                       [&](const auto& array) { return !is_tally(first, *array); });
  if (!plan_) return;
  if (plan_->scalars.size() + plan_->program->array_cells != columns_ ||
      shown_scalars(*plan_).size() != scalars_.size()) {
    throw Refusal({}, "the model's outputs have another shape now than in these results");
  }
  for (const Output& array : plan_->arrays)
    array_columns_[array.name] = plan_->scalars.size() + array.first;
}

std::uint64_t PooledFigures::bytes() const {
  constexpr std::uint64_t figures_of_a_column = 3 * 33 + 4;
  return sizeof(double) *
         (figures_of_a_column * columns_ + Distribution::pilot_size * distributions_.size() +
          2 * sketched_cells_ * engine::sketch_bins(sketched_cells_));
}

std::size_t PooledFigures::column_of(const std::string& scalar) const {
  return scalar_columns_.at(scalar);
}

void PooledFigures::add(const Result& result, const std::filesystem::path& file) {
  const EnsembleState& state = state_of(result);
  bool fits = columns_of(state.tree) == columns_ &&
              names_of(result.scalars) == names_of(scalars_) &&
              state.distributions.size() == distributions_.size() &&
              sketched_cells(result) == sketched_cells_;
  for (const auto& array : result.arrays) {
    const ArraySummary* tally = find_named(tallies_, array->name);
    fits &= tally == nullptr || tally->axes == array->axes;
  }
  if (!fits)
    throw Refusal({.file = file}, "cannot be merged, since its outputs have another shape");
  add_moments(state.tree);
  add_values(result, file);
  quantiles_.add(ArrayQuantiles(sketched_cells_, state.sketches));
  add_tallies(result);
  note_history(result);
}

void PooledFigures::add_moments(const TreeState& tree) {
  for (std::size_t node = 0; node < tree.sizes.size(); ++node) {
    if (tree_.sizes.empty() || tree_.sizes.back() >= group_) {
      tree_.sizes.push_back(0);
      for (auto* figures : {&tree_.counts, &tree_.means, &tree_.squares})
        figures->resize(figures->size() + columns_);
    }
    tree_.sizes.back() += tree.sizes[node];
    std::size_t to = tree_.counts.size() - columns_;
    for (std::size_t from = node * columns_; from < (node + 1) * columns_; ++from, ++to) {
      const Moments both =
          engine::merge(Moments{tree_.counts[to], tree_.means[to], tree_.squares[to]},
                        Moments{tree.counts.at(from), tree.means[from], tree.squares.at(from)});
      tree_.counts[to] = both.count;
      tree_.means[to] = both.mean;
      tree_.squares[to] = both.squares;
    }
  }
}

/// Values that the file has are counted exactly, and the rest by its bins.
void PooledFigures::add_values(const Result& result, const std::filesystem::path& file) {
  const std::vector<DistributionState>& states = state_of(result).distributions;
  std::vector<Distribution> rests(states.begin(), states.end());
  const auto count_exactly = [&](std::size_t column, std::span<const double> values) {
    if (rests[column].has_edges() && !rests[column].take_out(values))
      throw Refusal({.file = file}, "is damaged: its rows do not agree with its summaries");
    distributions_[column].add(values);
  };
  std::vector<std::size_t> listed;
  const RowReader reader(file);
  // The rows serve only if they hold at least as many values as a pilot.
  if (reader.rows() >= Distribution::pilot_size + result.failed) {
    for (const ScalarSummary& scalar : scalars_) {
      if (!scalar.derived) listed.push_back(column_of(scalar.name));
    }
    reader.read(reader.rows(), [&](const RowReader::Columns& columns) {
      if (columns.size() < 2 + listed.size())
        throw Refusal({.file = file}, "is damaged: its table of instances has other columns");
      for (std::size_t i = 0; i < listed.size(); ++i) count_exactly(listed[i], columns[2 + i]);
    });
  }
  for (std::size_t column = 0; column < rests.size(); ++column) {
    if (!std::ranges::binary_search(listed, column))
      count_exactly(column, shuffled(states[column].pilot));
    distributions_[column].add_bins_of(rests[column]);
  }
}

void PooledFigures::add_tallies(const Result& result) {
  const std::uint64_t earlier = tallied_;
  tallied_ += state_of(result).tallied;
  for (const auto& array : result.arrays) {
    if (!is_tally(result, *array)) continue;
    ArraySummary fresh = *array;
    if (ArraySummary* kept = find_named(tallies_, fresh.name)) {
      pool_tally(fresh, *kept, static_cast<double>(earlier) / static_cast<double>(tallied_));
      *kept = std::move(fresh);
    } else {
      tallies_.push_back(std::move(fresh));
    }
  }
}

/// The first input's own history, and then an entry for each further one.
void PooledFigures::note_history(const Result& result) {
  if (history_.empty()) {
    history_ = result.history_instances;
    return;
  }
  const MomentTree tree(tree_);
  history_.push_back(tree.replicas());
  const std::vector<Moments> total = tree.total(distributions_.size());
  PointEstimates point;
  if (plan_) point = estimate_point(*plan_, tree, parameter_values(*plan_));
  diagnostics_ = point.warnings;
  for (std::size_t i = 0; i < scalars_.size(); ++i) {
    ScalarSummary& scalar = scalars_[i];
    if (scalar.derived) {
      scalar.mean = point.scalars[i].mean;
      scalar.error = point.scalars[i].error;
    } else {
      const Moments& moments = total[column_of(scalar.name)];
      scalar.mean = mean_of(moments);
      scalar.error = error_of(moments);
      scalar.deviation = deviation_of(moments);
    }
    scalar.mean_history.push_back(scalar.mean);
    scalar.error_history.push_back(scalar.error);
  }
}

EnsembleState PooledFigures::summarise(Result& result) {
  for (ScalarSummary& scalar : scalars_) {
    scalar.quantiles.clear();
    if (!scalar.derived) distributions_[column_of(scalar.name)].summarise(scalar);
  }
  result.scalars = scalars_;
  result.history_instances = history_;
  std::ranges::copy(diagnostics_, std::back_inserter(result.warnings));
  const std::vector<Moments> total = MomentTree(tree_).total(columns_);
  std::size_t sketched = 0;
  for (const auto& array : arrays_) {
    const auto first = array_columns_.find(array->name);
    const auto pooled = std::make_shared<ArraySummary>(*array);
    if (first != array_columns_.end())
      set_moments(*pooled, std::span(total).subspan(first->second, array->mean.size()));
    const std::size_t cells = array->quantiles.size() / quantile_levels.size();
    pooled->quantiles = quantiles_.quantiles(sketched, cells);
    sketched += cells;
    result.arrays.push_back(pooled);
  }
  for (ArraySummary& tally : tallies_)
    result.arrays.push_back(std::make_shared<ArraySummary>(std::move(tally)));

  EnsembleState state{.tree = tree_, .tallied = tallied_, .sketches = quantiles_.state()};
  state.distributions.resize(distributions_.size());
  for (const auto& [name, column] : scalar_columns_)
    state.distributions[column] = distributions_[column].state(name);
  return state;
}

}  // namespace throng
