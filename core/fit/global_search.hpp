// Many independent populations, each started again at random when it is spent.
#pragma once

#include <array>
#include <optional>
#include <random>

#include "core/fit/candidate_scorer.hpp"
#include "core/fit/population.hpp"

namespace throng {

class Archive;

struct FoundFit {
  Units units;
  /// Lower is better. `rescored` is NaN until it is known.
  double searched = std::numeric_limits<double>::infinity();
  double rescored = unknown;
};

class GlobalSearch {
 public:
  /// `breadth` is as in Capacity.
  GlobalSearch(const Experiment& experiment, const FitProblem& problem, std::uint32_t breadth);

  /// Takes one generation of half the populations, while the other half's is on the device.
  /// Throws if the objective is never finite.
  void advance(Evaluator& evaluator, CandidateScorer& scorer, double seconds);
  /// Queues any generation that has its number and is not under way, as after a checkpoint.
  void queue_numbered(CandidateScorer& scorer);
  void transfer(Archive& archive);

  /// Whether enough searches agree on the best, or all that were allowed have ended.
  [[nodiscard]] bool done() const;
  [[nodiscard]] double progress() const;
  [[nodiscard]] const FoundFit& best() const { return best_; }
  /// The searches that have ended, and any under way that has beaten one of them.
  [[nodiscard]] std::vector<FoundFit> fits() const;
  /// How many ended at the best objective.
  [[nodiscard]] std::size_t agreeing() const;
  [[nodiscard]] const std::vector<SearchTrace>& traces() const { return traces_; }

 private:
  [[nodiscard]] Population start();
  void queue(CandidateScorer& scorer, std::size_t half);
  void restart(std::size_t index, double seconds);

  const FitProblem* problem_;
  engine::GenerationShape shape_{};
  std::optional<double> goal_;
  std::uint64_t most_searches_;
  std::mt19937_64 starts_;
  std::vector<Population> populations_;
  std::vector<SearchTrace> traces_;
  /// For each half: the number of its next generation, or 0; whether that has been queued; and its
  /// selections, once they have come.
  std::array<std::uint64_t, 2> numbers_{};
  std::array<bool, 2> queued_{};
  std::array<std::vector<double>, 2> selections_;
  std::size_t next_half_ = 0;

  FoundFit best_;
  double scale_ = 0;
  std::vector<FoundFit> ended_;
  std::uint64_t barren_searches_ = 0;
};

}  // namespace throng
