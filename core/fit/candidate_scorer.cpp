#include "core/fit/candidate_scorer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>

#include "core/base/shell_word.hpp"
#include "core/base/text.hpp"
#include "core/device/fault.hpp"
#include "core/stats/estimates.hpp"
#include "core/stats/point_arrays.hpp"
#include "throng/engine/search.hpp"

namespace throng {
namespace {

/// One condition's columns. If any instance failed, an optimiser could gain by that, so all are
/// NaN.
void fill_columns(const Plan& plan, const FitProblem& problem, const PointFigures& figures,
                  std::span<double> all) {
  const auto columns =
      all.subspan(figures.point % problem.conditions.size() * problem.columns, problem.columns);
  std::ranges::fill(columns, unknown);
  if (figures.failed > 0) return;
  std::ranges::transform(figures.moments, columns.begin(), mean_of);
  if (!problem.reads_derived) return;
  std::size_t index = 0;
  for (const Output* output : shown_scalars(plan)) {
    columns[column_of(plan, *output)] = figures.estimates.scalars[index++].mean;
  }
}

double objective_from(const FitProblem& problem, const std::vector<double>& columns) {
  return engine::objective_of(problem.terms.data(), static_cast<u32>(problem.terms.size()),
                              problem.squares, [&](u32 column) { return columns[column]; });
}

/// Puts each measurement of an array at the cell that is nearest to it.
void add_measurements(const Plan& plan, const FitProblem& problem, Portrait& portrait) {
  if (!problem.squares) return;
  for (auto& summary : portrait.arrays) {
    const auto output = std::ranges::find(plan.arrays, summary->name, &Output::name);
    if (output == plan.arrays.end()) continue;
    auto marked = std::make_shared<ArraySummary>(*summary);
    marked->observed.clear();
    for (const engine::Term& term : problem.terms) {
      const u32 cell =
          (term.share < 0.5 ? term.column : term.next_column) - column_of(plan, *output);
      if (cell >= output->cells) continue;
      marked->observed.resize(output->cells, unknown);
      marked->observed[cell] = term.measured;
    }
    summary = marked;
  }
}

/// As a device draws them, from these `normals`.
std::vector<Units> candidates_of(const Generation& generation, std::vector<float>& normals) {
  const engine::GenerationShape& shape = generation.shape;
  normals.resize(std::size_t{shape.freedoms} * shape.candidates());
  const engine::GenerationLaunch launch{.shape = shape,
                                        .freedoms = generation.freedoms.data(),
                                        .laws = generation.laws.data(),
                                        .normals = normals.data()};
  for (u32 item = 0; item < normals.size(); ++item) engine::draw_normal(launch, item);
  std::vector<Units> candidates(shape.candidates(), Units(shape.freedoms));
  for (u32 i = 0; i < shape.candidates(); ++i) {
    for (u32 k = 0; k < shape.freedoms; ++k)
      candidates[i][k] = engine::candidate_units(launch, i, k);
  }
  return candidates;
}

}  // namespace

CandidateScorer::CandidateScorer(Evaluator& evaluator, std::shared_ptr<const Plan> plan,
                                 const FitProblem& problem, FitLedger& ledger, std::uint64_t seed)
    : evaluator_(&evaluator),
      plan_(std::move(plan)),
      problem_(&problem),
      ledger_(&ledger),
      seed_(seed) {
  evaluator.load(plan_->program);
}

std::shared_ptr<PointMeans> CandidateScorer::means_for(std::vector<Units> candidates,
                                                       PointMeans::Wanted wanted) const {
  const FitProblem& problem = *problem_;
  FactorCells cells;
  for (const engine::Freedom& freedom : problem.freedoms) cells.push_back({freedom.cell});
  for (const auto& [cell, value] : problem.conditions.front()) cells.push_back({cell});
  auto values = [&problem, all = std::move(candidates)](std::uint64_t point, std::span<double> to) {
    const std::size_t conditions = problem.conditions.size();
    auto next = std::ranges::transform(problem.freedoms, all[point / conditions], to.begin(),
                                       engine::value_at)
                    .out;
    for (const auto& [cell, value] : problem.conditions[point % conditions]) *next++ = value;
  };
  wanted.replicas = plan_->experiment.study.size;
  return std::make_shared<PointMeans>(plan_, std::move(cells), std::move(values), wanted);
}

Round CandidateScorer::round_for(PointMeans& means, std::size_t candidates) const {
  Round round = means.round(0, candidates * problem_->conditions.size());
  round.seed = seed_;
  round.common_streams = true;
  return round;
}

void CandidateScorer::name(Round& round, std::span<const Units> candidates) const {
  std::size_t hash = round.seed;
  boost::hash_combine(hash, plan_->precision);
  boost::hash_combine(hash, parameter_values(*plan_));
  boost::hash_combine(hash, rounds_);
  boost::hash_range(hash, candidates.begin(), candidates.end());
  round.name = hash | 1;
  round.recommits = true;
}

void CandidateScorer::vary_streams(Round& round) {
  ++rounds_;
  if (plan_->experiment.study.fit.common_random_numbers) return;
  round.common_streams = false;
  round.seed += rounds_ << 32;
}

std::vector<double> CandidateScorer::objectives(std::span<const Units> candidates) {
  const FitProblem& problem = *problem_;
  const std::size_t conditions = problem.conditions.size();
  const auto means = means_for({candidates.begin(), candidates.end()},
                               {.arrays = problem.reads_arrays, .derived = problem.reads_derived});
  Round round = round_for(*means, candidates.size());
  vary_streams(round);
  name(round, candidates);
  if (const auto* known = ledger_->recall(round.name)) return *known;
  std::vector<double> objectives;
  std::vector<double> columns(conditions * problem.columns);
  round.commit = [&](const Batch& batch, const BatchResult& result) {
    ledger_->log.add(batch, result);
    means->add(batch, result, [&](const PointFigures& figures) {
      if (figures.instances < round.end_replica) return;
      fill_columns(*plan_, problem, figures, columns);
      if ((figures.point + 1) % conditions == 0)
        objectives.push_back(objective_from(problem, columns));
    });
  };
  queue(round, [all = std::vector(candidates.begin(), candidates.end())](std::uint64_t i) {
    return all.at(i);
  });
  evaluator_->finish_all();
  ledger_->settle(round.name, objectives);
  return objectives;
}

void CandidateScorer::select_on_host(const Generation& generation, std::span<double> selections) {
  const engine::GenerationShape& shape = generation.shape;
  std::vector<float> normals;
  std::vector<double> scores = objectives(candidates_of(generation, normals));
  std::vector<float> weights(shape.candidates());
  engine::GenerationLaunch launch{.shape = shape,
                                  .freedoms = generation.freedoms.data(),
                                  .laws = generation.laws.data(),
                                  .normals = normals.data(),
                                  .weights = weights.data(),
                                  .selections = selections.data()};
  launch.objectives = scores.data();
  using Sum = decltype([](u32 count, auto term) {
    decltype(term(0)) total = 0;
    for (u32 i = 0; i < count; ++i) total += term(i);
    return total;
  });
  for (u32 i = 0; i < shape.candidates(); ++i) engine::rank_candidate<Sum>(launch, i);
  for (u32 item = 0; item < shape.populations * shape.law_size(); ++item) {
    engine::select_candidates<Sum>(launch, item);
  }
}

void CandidateScorer::queue_generation(Generation generation,
                                       std::function<void(std::span<const double>)> take) {
  const FitProblem& problem = *problem_;
  generation.freedoms = problem.freedoms;
  rounds_ = generation.shape.number - 1;
  if (plan_->experiment.study.size > 1 || problem.conditions.size() > 1 || problem.reads_derived) {
    std::vector<double> selections(std::size_t{generation.shape.populations} *
                                   generation.shape.selection_size());
    select_on_host(generation, selections);
    take(selections);
    return;
  }
  generation.terms = problem.terms;
  generation.shape.terms = static_cast<u32>(problem.terms.size());
  generation.shape.squares = problem.squares ? 1 : 0;
  const auto means = means_for({problem.start}, {.arrays = problem.reads_arrays, .derived = false});
  Round round = round_for(*means, generation.shape.candidates());
  vary_streams(round);
  name(round, {});
  round.rows = 0;
  round.largest_block = nullptr;
  round.generation = generation;
  round.commit = [this, means, take = std::move(take)](const Batch& batch,
                                                       const BatchResult& result) {
    ledger_->log.add(batch, result);
    if (result.selections.empty()) return;
    ledger_->settle();
    take(result.selections);
  };
  queue(std::move(round), [generation = std::move(generation)](std::uint64_t i) {
    std::vector<float> normals;
    return candidates_of(generation, normals).at(i);
  });
}

void CandidateScorer::queue_portrait(const Units& candidate, std::function<void(Portrait)> take) {
  struct Sitting {
    PointArrays arrays;
    std::vector<double> columns;
    Portrait portrait{};
  };
  const FitProblem& problem = *problem_;
  const std::size_t conditions = problem.conditions.size();
  const auto means = means_for({candidate}, {.arrays = true, .errors = true});
  Round round = round_for(*means, 1);
  const std::uint64_t replicas = round.end_replica;
  const auto sitting = std::make_shared<Sitting>(
      Sitting{{*plan_, replicas}, std::vector<double>(conditions * problem.columns)});
  round.tallies = conditions == 1 && plan_->program->tallies.cells > 0;
  round.show_samples = [sitting](const Batch& batch, std::span<const std::byte> cells) {
    if (batch.shape.first_point == 0) sitting->arrays.take_samples(batch, cells);
  };
  const auto finish = [=, this, &problem, take = std::move(take)](const PointFigures& figures) {
    if (figures.instances < replicas) return;
    Portrait& portrait = sitting->portrait;
    fill_columns(*plan_, problem, figures, sitting->columns);
    if (figures.point == 0) {
      for (const Output* output : shown_scalars(*plan_)) {
        const Estimate& estimate = figures.estimates.scalars[portrait.scalars.size()];
        portrait.scalars.push_back({output->name, output->label, output->unit,
                                    is_derived(*plan_, *output), estimate.mean, estimate.error,
                                    estimate.deviation});
      }
      portrait.arrays = sitting->arrays.summarise(figures.moments);
      portrait.warnings = figures.estimates.warnings;
    }
    if (figures.point + 1 < conditions) return;
    portrait.objective = objective_from(problem, sitting->columns);
    for (const engine::Term& term : problem.terms) {
      portrait.fitted.push_back(
          engine::output_of(term, [&](u32 c) { return sitting->columns[c]; }));
    }
    add_measurements(*plan_, problem, portrait);
    take(std::move(portrait));
  };
  round.commit = [=](const Batch& batch, const BatchResult& result) {
    sitting->arrays.take_tallies(batch, result);
    means->add(batch, result, finish);
  };
  queue(std::move(round), [candidate](std::uint64_t /*i*/) { return candidate; });
}

void CandidateScorer::queue(Round round, std::function<Units(std::uint64_t)> candidate) {
  std::erase_if(pending_, [](const Pending& pending) { return pending.candidate.expired(); });
  // It lasts just as long as the evaluator keeps the round.
  const auto kept = std::make_shared<const decltype(candidate)>(std::move(candidate));
  pending_.push_back({kept, round.seed, round.common_streams});
  round.commit = [kept, commit = std::move(round.commit)](
                     const Batch& batch, const BatchResult& result) { commit(batch, result); };
  evaluator_->queue(std::move(round));
}

std::string CandidateScorer::how_to_replay(const std::string& fault) const {
  const auto oldest = std::ranges::find_if(
      pending_, [](const Pending& pending) { return !pending.candidate.expired(); });
  const auto instance = instance_named_in(fault);
  if (!instance || oldest == pending_.end()) return "";
  const auto [replica, point] = *instance;
  const std::size_t conditions = problem_->conditions.size();
  const std::vector<double> values =
      problem_->values_at((*oldest->candidate.lock())(point / conditions));
  Condition set = problem_->conditions[point % conditions];
  for (std::size_t k = 0; k < values.size(); ++k)
    set.emplace_back(problem_->freedoms[k].cell, values[k]);
  std::string options =
      fmt::format("--instance {} --precision {}", replica, name_of(plan_->precision));
  for (const auto& [name, factor] : plan_->manifest.fit.refine) {
    const Parameter* refined = find_named(plan_->parameters, name);
    if (refined != nullptr && !refined->variation)
      set.emplace_back(refined - plan_->parameters.data(), refined->value);
  }
  for (const auto& [cell, value] : set)
    options += fmt::format(" --set {}={}", shell_word(plan_->parameters[cell].name), value);
  const bool same_draws = oldest->common_streams && oldest->seed == plan_->experiment.seed;
  return fmt::format(". To replay that candidate{}, give throng replay {}",
                     same_draws ? "" : " with other random numbers", options);
}

}  // namespace throng
