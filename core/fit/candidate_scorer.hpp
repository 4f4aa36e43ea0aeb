// Runs a fit's candidates on a device, under one plan.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <span>

#include "core/engine/evaluator.hpp"
#include "core/fit/fit_ledger.hpp"
#include "core/fit/fit_problem.hpp"
#include "core/study/point_means.hpp"

namespace throng {

/// All that a result shows of one candidate.
struct Portrait {
  double objective = 0;
  /// Under the first condition.
  std::vector<ScalarSummary> scalars;
  std::vector<std::shared_ptr<const ArraySummary>> arrays;
  std::vector<std::string> warnings;
  /// For each term.
  std::vector<double> fitted;
};

class CandidateScorer {
 public:
  /// Loads the plan's program. Candidates are counted in `ledger`.
  CandidateScorer(Evaluator& evaluator, std::shared_ptr<const Plan> plan, const FitProblem& problem,
                  FitLedger& ledger, std::uint64_t seed);

  /// As one round. A candidate with any failed instance gets an infinite objective.
  [[nodiscard]] std::vector<double> objectives(std::span<const Units> candidates);

  /// Queues a generation, whose selections go to `take` when the evaluator commits it.
  void queue_generation(Generation generation, std::function<void(std::span<const double>)> take);
  /// Queues one candidate with all of its outputs. It is not counted, and changes no later figure.
  void queue_portrait(const Units& candidate, std::function<void(Portrait)> take);

  /// A sentence to follow a fault's, with the options that replay the instance which that names.
  [[nodiscard]] std::string how_to_replay(const std::string& fault) const;

 private:
  /// A round that the evaluator has not finished.
  struct Pending {
    std::weak_ptr<const std::function<Units(std::uint64_t)>> candidate;
    std::uint64_t seed;
    bool common_streams;
  };

  /// Queues a round. `candidate(i)` gives each of its candidates again.
  void queue(Round round, std::function<Units(std::uint64_t)> candidate);
  /// Point p is candidate p / conditions, under condition p % conditions.
  [[nodiscard]] std::shared_ptr<PointMeans> means_for(std::vector<Units> candidates,
                                                      PointMeans::Wanted wanted) const;
  [[nodiscard]] Round round_for(PointMeans& means, std::size_t candidates) const;
  /// Gives it a name that follows from what it scores.
  void name(Round& round, std::span<const Units> candidates) const;
  void vary_streams(Round& round);
  void select_on_host(const Generation& generation, std::span<double> selections);

  Evaluator* evaluator_;
  std::shared_ptr<const Plan> plan_;
  const FitProblem* problem_;
  FitLedger* ledger_;
  std::uint64_t seed_;
  std::uint64_t rounds_ = 0;
  std::deque<Pending> pending_;
};

}  // namespace throng
