#include "core/study/point_means.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/model/binding.hpp"

namespace throng {
namespace {

using engine::Moments;

constexpr std::uint64_t unlimited = std::uint64_t{1} << 62;

/// The plan's draws, but for the cells that a study sets.
std::vector<engine::Draw> remaining_draws(const Plan& plan, const FactorCells& set) {
  std::vector<engine::Draw> draws = draws_of(plan);
  if (draws.empty()) return draws;
  for (const auto& cells : set) {
    for (const std::size_t cell : cells) draws[cell] = {};
  }
  u32 drawn = 0;
  for (engine::Draw& draw : draws) {
    if (draw.law != engine::Law::fixed) draw.column = drawn++;
  }
  if (drawn == 0) draws.clear();
  return draws;
}

/// A host part's `derive` should see that what the study sets is the same throughout a point.
std::shared_ptr<const Plan> with_cells_fixed(std::shared_ptr<const Plan> plan,
                                             const FactorCells& set) {
  if (plan->derived.empty()) return plan;
  auto fixed = std::make_shared<Plan>(*plan);
  for (const auto& cells : set) {
    for (const std::size_t cell : cells) fixed->parameters[cell].variation.reset();
  }
  return fixed;
}

PointMeans::Wanted settled(const Plan& plan, PointMeans::Wanted wanted) {
  wanted.derived &= !std::ranges::all_of(plan.derived, &Output::hidden);
  wanted.arrays |= wanted.derived && plan.program->array_cells > 0;
  wanted.errors &= wanted.derived;
  return wanted;
}

}  // namespace

PointMeans::PointMeans(std::shared_ptr<const Plan> plan, FactorCells cells, FactorValues values,
                       Wanted wanted, std::shared_ptr<MomentTree> tree)
    : plan_(with_cells_fixed(std::move(plan), cells)),
      cells_(std::move(cells)),
      values_(std::move(values)),
      wanted_(settled(*plan_, wanted)),
      by_rows_(wanted_.replicas == 1 && !wanted_.arrays && !wanted_.derived),
      largest_block_(wanted_.errors ? MomentTree::group_size(wanted_.replicas) : unlimited),
      shown_(shown_scalars(*plan_)),
      row_(parameter_row(*plan_)),
      factors_(cells_.size()),
      tree_(std::move(tree)) {
  figures_.estimates.scalars.resize(shown_.size());
  figures_.moments.resize(plan_->scalars.size() +
                          (wanted_.arrays ? plan_->program->array_cells : 0));
  for (const Output*& output : shown_) {
    if (is_derived(*plan_, *output)) output = nullptr;
  }
}

Round PointMeans::round(std::uint64_t first, std::uint64_t count) {
  Round round{.seed = plan_->experiment.seed,
              .points = count,
              .end_replica = wanted_.replicas,
              .first_point = first,
              .draws = remaining_draws(*plan_, cells_),
              .arrays = wanted_.arrays,
              .rows = by_rows_ ? unlimited : 0};
  if (!by_rows_) round.largest_block = [this](std::uint64_t) { return largest_block_; };
  round.write_point = [this, first](std::uint64_t point, std::byte* row) {
    std::ranges::copy(row_, row);
    values_(first + point, factors_);
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      for (const std::size_t cell : cells_[i]) {
        plan_->program->store_parameter(row, cell, factors_[i]);
      }
    }
  };
  return round;
}

void PointMeans::gather(const Batch& batch, const BatchResult& result, std::uint32_t point) {
  std::vector<Moments>& total = figures_.moments;
  if (by_rows_) {
    for (std::size_t i = 0; i < total.size(); ++i) {
      total[i] = {result.status[point] == engine::succeeded ? 1.0 : 0.0,
                  result.scalars[i * batch.points + point], 0};
    }
    return;
  }
  const auto block = [&](std::size_t i) {
    return result.moments.subspan((point * batch.blocks.size() + i) * total.size(), total.size());
  };
  if (batch.shape.replicas == wanted_.replicas && !wanted_.derived) {
    // These blocks are the very nodes that a tree would be left with.
    std::ranges::copy(block(0), total.begin());
    for (std::size_t i = 1; i < batch.blocks.size(); ++i) {
      std::ranges::transform(total, block(i), total.begin(),
                             [](const Moments& a, const Moments& b) { return merge(a, b); });
    }
    return;
  }
  if (batch.shape.first_replica == 0) *tree_ = MomentTree(largest_block_);
  for (std::size_t i = 0; i < batch.blocks.size(); ++i) tree_->add(batch.blocks[i], block(i));
  total = tree_->total(total.size());
}

const PointFigures& PointMeans::add(const Batch& batch, const BatchResult& result,
                                    std::uint32_t point) {
  gather(batch, result, point);
  figures_.point = batch.shape.first_point + point;
  figures_.instances = batch.shape.first_replica + batch.shape.replicas;
  if (!plan_->scalars.empty()) {
    figures_.failed = figures_.instances - static_cast<std::uint64_t>(figures_.moments[0].count);
  }
  if (wanted_.derived) {
    std::vector<double> parameters = parameter_values(*plan_);
    values_(figures_.point, factors_);
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      for (const std::size_t cell : cells_[i]) parameters[cell] = factors_[i];
    }
    figures_.estimates = estimate_point(*plan_, *tree_, parameters);
    return figures_;
  }
  for (std::size_t i = 0; i < shown_.size(); ++i) {
    if (shown_[i] == nullptr) continue;
    const Moments& moments = figures_.moments[shown_[i]->first];
    figures_.estimates.scalars[i] =
        moments.count > 1 ? Estimate{moments.mean, error_of(moments), deviation_of(moments)}
                          : Estimate{.mean = moments.count > 0 ? moments.mean : unknown};
  }
  return figures_;
}

PointRows::PointRows(const Plan& plan, const std::vector<Factor>& factors,
                     std::vector<RowColumn> outputs, std::uint64_t instances)
    : layout_{.outputs = std::move(outputs),
              .capacity = std::min(plan.experiment.study.rows, instances)},
      factors_(factors.size()) {
  for (const Factor& factor : factors) {
    layout_.parameters.push_back({factor.name, factor.label, factor.unit});
  }
  for (const Parameter& parameter : plan.parameters) {
    if (!parameter.variation || find_named(factors, parameter.name) != nullptr) continue;
    const ParameterSpec& spec = plan.manifest.parameters[parameter.spec];
    layout_.parameters.push_back({parameter.name, spec.label, spec.unit});
  }
}

void PointRows::ask_for(Round& round) const {
  round.rows = std::max(round.rows, layout_.capacity - written_);
  round.drawn_columns = written_ < layout_.capacity && !round.draws.empty();
}

void PointRows::append(ResultWriter& file, const Plan& plan, const FactorValues& values,
                       const Batch& batch, const BatchResult& result) {
  const std::size_t count = std::min<std::uint64_t>(batch.instances(), layout_.capacity - written_);
  if (count == 0) return;
  written_ += count;
  // A column for each parameter, and one that stays NaN.
  using Storage = std::pair<std::vector<double>, std::shared_ptr<const void>>;
  const auto storage = std::make_shared<Storage>(
      std::vector((layout_.parameters.size() + 1) * count, unknown), result.owner);
  const auto column = [&](std::size_t i) { return &storage->first[i * count]; };

  std::vector<double> factors(factors_);
  for (std::size_t first = 0; first < count; first += batch.shape.replicas) {
    values(batch.shape.first_point + first / batch.shape.replicas, factors);
    const std::size_t replicas = std::min<std::size_t>(batch.shape.replicas, count - first);
    for (std::size_t i = 0; i < factors_; ++i) std::fill_n(column(i) + first, replicas, factors[i]);
  }
  for (std::size_t i = factors_; i < layout_.parameters.size(); ++i) {
    const Parameter* drawn = find_named(plan.parameters, layout_.parameters[i].name);
    if (drawn == nullptr || !drawn->variation) continue;
    const std::size_t first =
        std::size_t{
            batch.draws.at(static_cast<std::size_t>(drawn - plan.parameters.data())).column} *
        batch.instances();
    for (std::size_t row = 0; row < count; ++row) {
      column(i)[row] = plan.program->load_real(result.drawn.data(), first + row);
    }
  }

  Rows rows{.count = count, .status = result.status.data(), .owner = storage};
  for (std::size_t i = 0; i < layout_.parameters.size(); ++i) rows.parameters.push_back(column(i));
  for (const RowColumn& title : layout_.outputs) {
    const Output* output = find_named(plan.scalars, title.name);
    rows.outputs.push_back(output != nullptr && !output->hidden
                               ? &result.scalars[output->first * batch.instances()]
                               : column(layout_.parameters.size()));
  }
  file.append(std::move(rows));
}

}  // namespace throng
