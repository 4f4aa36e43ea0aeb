#include "core/fit/global_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <ranges>
#include <utility>

#include "core/base/archive.hpp"
#include "core/fit/trace.hpp"

namespace throng {
namespace {

/// Candidates of all populations together: enough to fill a device eight times over, up to this.
constexpr std::uint64_t most_candidates = 32768;
/// Populations this large for their dimension see past most local optima.
constexpr std::uint64_t candidates_per_freedom = 12;
constexpr std::uint64_t least_population = 32;
constexpr std::uint64_t most_populations = 32;
/// Without a time limit.
constexpr std::uint64_t searches_per_population = 8;
/// Of the objective's scale.
constexpr double agreement = 1e-4;
/// Independent searches that must agree on the best.
constexpr std::size_t least_agreeing = 4;
/// Of so many populations, one is never bred, so that new valleys are still found.
constexpr std::size_t independent_one_in = 4;
/// Random starts with no finite objective, before it is clear that there is none to find.
constexpr std::uint64_t barren_limit = 64;

FoundFit fit_of(const Population& population) {
  return {
      .units = population.best_units(), .searched = population.best(), .bred = population.bred()};
}

}  // namespace

GlobalSearch::GlobalSearch(const Experiment& experiment, const FitProblem& problem,
                           std::uint32_t breadth)
    : problem_(&problem), starts_(experiment.seed) {
  const FitSettings& settings = experiment.study.fit;
  const std::uint64_t freedoms = problem.freedoms.size();
  const std::uint64_t instances = experiment.study.size * problem.conditions.size();
  const std::uint64_t candidates =
      std::bit_ceil(std::min(8 * std::uint64_t{breadth} / instances, most_candidates));
  const std::uint64_t size =
      settings.population > 0
          ? settings.population
          : std::max({least_population, std::bit_ceil(candidates_per_freedom * freedoms),
                      candidates / most_populations});
  // In each half.
  const std::uint64_t count = std::clamp<std::uint64_t>(candidates / size, 2, most_populations) / 2;
  shape_ = {.seed = experiment.seed,
            .freedoms = static_cast<u32>(freedoms),
            .populations = static_cast<u32>(count),
            .population = static_cast<u32>(size)};
  most_searches_ = settings.searches > 0      ? settings.searches
                   : experiment.study.seconds ? std::numeric_limits<std::uint64_t>::max()
                                              : 2 * count * searches_per_population;
  if (settings.goal) goal_ = problem.shown(*settings.goal);
  for (std::uint64_t i = 0; i < 2 * count; ++i) {
    populations_.push_back(start());
    traces_.push_back({fmt::format("population {}", i + 1)});
  }
}

Population GlobalSearch::start() {
  Units mean(shape_.freedoms);
  // In the middle half of each range, from where the first generation covers all of it.
  for (double& units : mean) units = 0.25 + static_cast<double>(starts_() >> 11) * 0x1p-54;
  return {mean, shape_.population};
}

Population GlobalSearch::start_again(std::size_t index) {
  // Where independent searches agree, all that is wanted is more of them.
  if (index % independent_one_in == 0 || agreeing() >= least_agreeing) return start();
  std::vector<double> law = bred_law(choose_parents(fits(most_parents)), *problem_, starts_);
  return law.empty() ? start() : populations_[index].successor(std::move(law));
}

void GlobalSearch::queue(CandidateScorer& scorer, std::size_t half) {
  queued_.at(half) = true;
  Generation generation{.shape = shape_};
  generation.shape.number = numbers_.at(half);
  for (const Population& population :
       std::span(populations_).subspan(half * shape_.populations, shape_.populations)) {
    generation.laws.insert(generation.laws.end(), population.law().begin(), population.law().end());
  }
  scorer.queue_generation(std::move(generation), [this, half](std::span<const double> selections) {
    selections_.at(half).assign(selections.begin(), selections.end());
  });
}

void GlobalSearch::queue_numbered(CandidateScorer& scorer) {
  for (const std::size_t half : {next_half_, 1 - next_half_}) {
    if (numbers_.at(half) != 0 && !queued_.at(half) && selections_.at(half).empty()) {
      queue(scorer, half);
    }
  }
}

void GlobalSearch::transfer(Archive& archive) {
  std::string starts = (std::ostringstream() << starts_).str();
  archive(starts, shape_, most_searches_, populations_, traces_, numbers_, selections_, next_half_,
          best_, scale_, ended_, bred_, ended_searches_, barren_searches_);
  std::istringstream(starts) >> starts_;
}

void GlobalSearch::keep(FoundFit fit) {
  ++ended_searches_;
  if (!fit.bred) {
    const auto place = std::ranges::upper_bound(ended_, fit.searched, {}, &FoundFit::searched);
    ended_.insert(place, std::move(fit));
    return;
  }
  bred_.push_back(std::move(fit));
  std::ranges::copy(ended_ | std::views::take(most_parents), back_inserter(bred_));
  bred_ = choose_parents(std::move(bred_));
  std::erase_if(bred_, std::not_fn(&FoundFit::bred));
}

void GlobalSearch::restart(std::size_t index, double seconds) {
  Population& population = populations_[index];
  if (std::isfinite(population.best())) {
    keep(fit_of(population));
    extend(traces_[index], seconds, unknown);
  } else if (++barren_searches_ >= barren_limit && !std::isfinite(best_.searched)) {
    throw std::runtime_error(fmt::format("the objective was not finite for any of {} candidates",
                                         barren_searches_ * shape_.population));
  }
  population = start_again(index);
}

void GlobalSearch::advance(Evaluator& evaluator, CandidateScorer& scorer, double seconds) {
  const std::size_t half = next_half_;
  for (const std::size_t each : {half, 1 - half}) {
    if (numbers_.at(each) == 0) numbers_.at(each) = ++shape_.number;
  }
  queue_numbered(scorer);
  while (selections_.at(half).empty()) evaluator.finish_oldest();
  for (std::size_t i = 0; i < shape_.populations; ++i) {
    const std::size_t index = half * shape_.populations + i;
    Population& population = populations_[index];
    population.adapt(std::span(selections_.at(half))
                         .subspan(i * shape_.selection_size(), shape_.selection_size()),
                     problem_->freedoms);
    if (population.best() < best_.searched) {
      best_ = fit_of(population);
      scale_ = population.scale();
    }
    if (std::isfinite(population.best()))
      extend(traces_[index], seconds, problem_->shown(population.best()));
    if (population.spent(best_.searched)) restart(index, seconds);
  }
  numbers_.at(half) = 0;
  queued_.at(half) = false;
  selections_.at(half).clear();
  next_half_ = 1 - half;
}

std::size_t GlobalSearch::agreeing() const {
  return static_cast<std::size_t>(std::ranges::count_if(ended_, [&](const FoundFit& fit) {
    return fit.searched <= best_.searched + agreement * scale_;
  }));
}

bool GlobalSearch::done() const {
  if (ended_searches_ >= most_searches_ || (goal_ && best_.searched <= *goal_)) return true;
  return ended_.size() >= 2 * populations_.size() &&
         agreeing() >= std::max(least_agreeing, ended_.size() / 8);
}

double GlobalSearch::progress() const {
  return static_cast<double>(ended_searches_) / static_cast<double>(most_searches_);
}

std::vector<FoundFit> GlobalSearch::fits() const { return fits(ended_.size()); }

std::vector<FoundFit> GlobalSearch::fits(std::size_t most_ended) const {
  std::vector<FoundFit> fits = bred_;
  std::ranges::copy(ended_ | std::views::take(most_ended), back_inserter(fits));
  const double worst = ended_.empty() ? HUGE_VAL : ended_.back().searched;
  for (const Population& population : populations_) {
    if (population.best() < worst) fits.push_back(fit_of(population));
  }
  return fits;
}

}  // namespace throng
