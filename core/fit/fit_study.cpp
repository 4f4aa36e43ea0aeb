#include "core/fit/fit_study.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/archive.hpp"
#include "core/base/text.hpp"
#include "core/device/fault.hpp"
#include "core/fit/global_search.hpp"
#include "core/fit/local_fit.hpp"
#include "core/fit/trace.hpp"
#include "core/stats/estimates.hpp"

namespace throng {
namespace {

/// The shares of `Study::seconds` by which the search and the polish must end.
constexpr double search_share = 0.7;
constexpr double polish_share = 0.92;
constexpr double portrait_interval_seconds = 0.25;
/// Sets the seed of the second scoring apart from any that a user can give.
constexpr std::uint64_t fresh_seed_bit = std::uint64_t{1} << 63;

struct OutOfTime {};

/// The plan in double precision, with the manifest's refinement applied `times` times.
std::shared_ptr<const Plan> refined(const Plan& plan, int times) {
  Experiment experiment = plan.experiment;
  experiment.precision = Precision::double_precision;
  for (const auto& [name, factor] : plan.manifest.fit.refine) {
    const Parameter* parameter = find_named(plan.parameters, name);
    if (parameter == nullptr || parameter->variation) continue;
    const ParameterSpec& spec = plan.manifest.parameters[parameter->spec];
    const double value = std::clamp(parameter->value * std::pow(factor, times), spec.min, spec.max);
    experiment.assign(
        {name, spec.type == ParameterSpec::Type::integer ? std::round(value) : value});
  }
  return make_plan(experiment);
}

class FitStudy final : public StudyRunner {
 public:
  explicit FitStudy(std::shared_ptr<const Plan> plan)
      : plan_(std::move(plan)),
        study_(plan_->experiment.study),
        problem_(*plan_),
        polish_plan_(refined(*plan_, 1)),
        check_plan_(refined(*plan_, 2)),
        summary_(problem_.description) {
    summary_.phase = study_.fit.local ? "polishing" : "searching";
  }

  [[nodiscard]] RowLayout row_layout() const override { return {}; }
  [[nodiscard]] std::uint64_t summary_bytes() const override {
    return sizeof(double) *
           (4ULL * plan_->program->array_cells + 2ULL * plan_->program->tallies.cells);
  }
  [[nodiscard]] bool keeps_time() const override { return true; }

  void run(Evaluator& evaluator, ResultWriter* /*file*/) override try {
    evaluator_ = &evaluator;
    if (study_.fit.local) {
      fits_ = {{problem_.start}};
    } else {
      search();
    }
    ledger_.begin_remembering();
    if (!study_.fit.local) score_again(fits_);
    polish_best();
    if (study_.fit.local) fits_.clear();
    summary_.phase = "scoring again";
    keep_better_of_polished_and_searched();
    find_errors();
    summary_.phase = "done";
  } catch (const ModelFault& fault) {
    throw ModelFault(fault.what() + (scorer_ ? scorer_->how_to_replay(fault.what()) : ""));
  }

  void summarise(Result& result) const override {
    ledger_.log.summarise(*plan_, result);
    // A candidate that fails only ranks last: it takes nothing from the answer.
    result.warnings.resize(result.warnings.size() - result.failures.size());
    result.planned = result.instances;
    result.progress = progress_;
    result.unfinished |= out_of_time_;
    result.scalars = portrait_.scalars;
    result.arrays = portrait_.arrays;
    for (const auto* list : {&portrait_.warnings, &warnings_}) {
      result.warnings.insert(result.warnings.end(), list->begin(), list->end());
    }
    result.converged = summary_.phase == "done" && result.warnings.empty();

    FitSummary& fit = result.fit = summary_;
    for (std::size_t i = 0; i < std::min(fit.measurements.size(), portrait_.fitted.size()); ++i) {
      fit.measurements[i].fitted = portrait_.fitted[i];
    }
    if (search_) fit.traces = search_->traces();
    if (!polish_trace_.seconds.empty()) fit.traces.push_back(polish_trace_);
    std::vector<FoundFit> fits = fit.phase == "searching" && search_ ? search_->fits() : fits_;
    std::ranges::stable_sort(fits, {}, standing);
    for (const FoundFit& found : fits) {
      // All but the best are read as independent evidence.
      if (found.bred && !fit.fits.empty()) continue;
      fit.fits.push_back({static_cast<int>(fit.fits.size()) + 1, problem_.shown(found.searched),
                          problem_.shown(found.rescored)});
      std::ranges::copy(problem_.values_at(found.units), back_inserter(fit.fits_values));
    }
  }

  void transfer(Archive& archive) override {
    bool searching = search_.has_value();
    archive(searching, search_over_, polish_trace_, progress_);
    if (searching && !search_) search_.emplace(plan_->experiment, problem_, 1);
    if (search_) search_->transfer(archive);
    ledger_.transfer(archive);
  }

 private:
  static double standing(const FoundFit& fit) {
    return std::isnan(fit.rescored) ? fit.searched : fit.rescored;
  }

  [[nodiscard]] double seconds() const { return evaluator_->timeline().working_seconds(); }
  [[nodiscard]] bool past(double share) const {
    return study_.seconds && !ledger_.replaying() && seconds() > share * *study_.seconds;
  }

  void show(const FoundFit& best) {
    best_ = best;
    const std::vector<double> values = problem_.values_at(best.units);
    for (std::size_t k = 0; k < values.size(); ++k) summary_.parameters[k].value = values[k];
    summary_.searched = problem_.shown(best.searched);
    summary_.objective = problem_.shown(best.rescored);
    if (study_.seconds)
      progress_ = std::max(progress_, std::min(seconds() / *study_.seconds, 0.99));
  }

  /// Keeps the picture of the best fit fresh, without holding up the work.
  void sketch(CandidateScorer& scorer) {
    if (ledger_.replaying() || best_.units.empty() || best_.units == sketched_ ||
        seconds() < sketch_due_)
      return;
    sketched_ = best_.units;
    sketch_due_ = seconds() + portrait_interval_seconds;
    scorer.queue_portrait(sketched_,
                          [this](Portrait portrait) { portrait_ = std::move(portrait); });
  }

  CandidateScorer& use(std::shared_ptr<const Plan> plan, std::uint64_t seed_bits) {
    evaluator_->finish_all();
    return scorer_.emplace(*evaluator_, std::move(plan), problem_, ledger_,
                           plan_->experiment.seed | seed_bits);
  }

  void search() {
    CandidateScorer& scorer = use(plan_, 0);
    if (!search_) search_.emplace(plan_->experiment, problem_, evaluator_->capacity().breadth);
    GlobalSearch& search = *search_;
    search.queue_numbered(scorer);
    while (!search_over_) {
      search.advance(*evaluator_, scorer, seconds());
      progress_ = std::max(progress_, search_share * search.progress());
      show(search.best());
      search_over_ = search.done() || past(search_share);
      sketch(scorer);
    }
    fits_ = search.fits();
    if (fits_.empty()) throw std::runtime_error("the objective was not finite for any candidate");
    out_of_time_ = !search.done();
    if (search.agreeing() < 2) {
      warnings_.push_back(
          fmt::format("No two of the {} independent searches ended at the best objective, so a "
                      "better fit may exist.",
                      std::ranges::count(fits_, false, &FoundFit::bred)));
    }
    summary_.phase = "scoring again";
  }

  void score_again(std::vector<FoundFit>& fits) {
    std::vector<Units> candidates(fits.size());
    std::ranges::transform(fits, candidates.begin(), &FoundFit::units);
    const std::vector<double> scores = use(check_plan_, fresh_seed_bit).objectives(candidates);
    for (std::size_t i = 0; i < fits.size(); ++i) fits[i].rescored = scores[i];
    std::ranges::stable_sort(fits, {}, standing);
    show(fits.front());
  }

  /// Throws OutOfTime between batches once `share` of the time has gone.
  BatchObjective timed_objective(CandidateScorer& scorer, double share) {
    const std::size_t portion =
        study_.seconds ? 8 * candidates_in(evaluator_->capacity().wave) : SIZE_MAX;
    return [this, &scorer, share, portion](std::span<const Units> candidates) {
      std::vector<double> scores;
      while (!candidates.empty()) {
        if (past(share) && !polish_trace_.seconds.empty()) throw OutOfTime{};
        const std::size_t count = std::min(portion, candidates.size());
        std::ranges::copy(scorer.objectives(candidates.first(count)), back_inserter(scores));
        candidates = candidates.subspan(count);
      }
      return scores;
    };
  }

  [[nodiscard]] std::uint64_t candidates_in(std::uint64_t instances) const {
    return std::max<std::uint64_t>(1, instances / (study_.size * problem_.conditions.size()));
  }

  void polish_best() {
    summary_.phase = "polishing";
    CandidateScorer& scorer = use(polish_plan_, 0);
    const PolishSettings settings{.most_iterations = study_.seconds ? 10'000 : 1000,
                                  .breadth = candidates_in(evaluator_->capacity().breadth),
                                  .improved = [&](const Units& units, double objective) {
                                    show({units, objective});
                                    if (ledger_.replaying()) return;
                                    extend(polish_trace_, seconds(), problem_.shown(objective));
                                    sketch(scorer);
                                  }};
    try {
      at_rest_ = polish(problem_.freedoms, fits_.front().units,
                        timed_objective(scorer, polish_share), settings);
    } catch (const OutOfTime&) {
      out_of_time_ = true;
    }
    if (!std::isfinite(best_.searched)) {
      throw std::runtime_error(
          "the objective is not finite at the start; give other values, or search globally");
    }
    if (!at_rest_)
      warnings_.emplace_back("The polish was still improving the fit when it had to stop.");
  }

  /// A polish can gain by the errors of its solver or the luck of its draws, and lose in truth.
  void keep_better_of_polished_and_searched() {
    CandidateScorer& scorer = use(check_plan_, fresh_seed_bit);
    const auto paint = [&](const Units& units) {
      scorer.queue_portrait(units, [this](Portrait portrait) { portrait_ = std::move(portrait); });
      evaluator_->finish_all();
      return portrait_.objective;
    };
    FoundFit polished{best_.units, best_.searched, paint(best_.units)};
    if (fits_.empty()) fits_.push_back(polished);
    if (polished.rescored <= fits_.front().rescored) {
      fits_.front() = polished;
    } else {
      paint(fits_.front().units);
    }
    show(fits_.front());
    if (!std::isfinite(best_.rescored))
      throw std::runtime_error("the best fit fails when it is scored again");
    summary_.exported = export_parameters(*plan_, all_values());
  }

  [[nodiscard]] std::vector<double> all_values() const {
    std::vector<double> values = parameter_values(*plan_);
    for (std::size_t k = 0; k < problem_.freedoms.size(); ++k) {
      values[problem_.freedoms[k].cell] = summary_.parameters[k].value;
    }
    return values;
  }

  void find_errors() {
    summary_.phase = "estimating errors";
    try {
      const BatchObjective objective = timed_objective(use(polish_plan_, 0), 1);
      std::ranges::copy(estimate_errors(problem_, best_.units, at_rest_, objective, summary_),
                        back_inserter(warnings_));
    } catch (const OutOfTime&) {
      out_of_time_ = true;
      warnings_.emplace_back("There was no time left for standard errors.");
    }
  }

  std::shared_ptr<const Plan> plan_;
  Study study_;
  FitProblem problem_;
  std::shared_ptr<const Plan> polish_plan_;
  std::shared_ptr<const Plan> check_plan_;

  /// Only while `run` lasts.
  Evaluator* evaluator_ = nullptr;
  std::optional<CandidateScorer> scorer_;
  std::optional<GlobalSearch> search_;
  bool search_over_ = false;
  FitLedger ledger_;

  FitSummary summary_;
  FoundFit best_;
  std::vector<FoundFit> fits_;
  SearchTrace polish_trace_{"polish"};
  Portrait portrait_;
  Units sketched_;
  double sketch_due_ = 0;
  std::vector<std::string> warnings_;
  double progress_ = 0;
  bool at_rest_ = false;
  bool out_of_time_ = false;
};

}  // namespace

std::unique_ptr<StudyRunner> make_fit(std::shared_ptr<const Plan> plan) {
  return std::make_unique<FitStudy>(std::move(plan));
}

LonePoint fitted_point(const Plan& plan, const std::vector<FittedParameter>& fitted,
                       std::uint64_t condition) {
  const FitProblem problem(plan);
  if (names_of(fitted) != names_of(problem.description.parameters))
    throw Refusal({}, "the fit had other free parameters than this experiment has");
  if (condition >= problem.conditions.size())
    throw Refusal({}, fmt::format("the fit's points are 0 to {}", problem.conditions.size() - 1));
  Condition set = problem.conditions[condition];
  for (std::size_t k = 0; k < fitted.size(); ++k)
    set.emplace_back(problem.freedoms[k].cell, fitted[k].value);
  FactorCells cells;
  for (const auto& [cell, value] : set) cells.push_back({cell});
  const std::shared_ptr<const Plan> check_plan = refined(plan, 2);
  const auto values = [&](std::uint64_t /*point*/, std::span<double> to) {
    std::ranges::transform(set, to.begin(), &Condition::value_type::second);
  };
  PointMeans means(check_plan, cells, values, {});
  Round round = means.round(0, 1);
  round.seed |= fresh_seed_bit;
  LonePoint lone(check_plan, round, 0);
  for (const auto& [cell, value] : set) lone.note(cell, value);
  return lone;
}

}  // namespace throng
