// Many populations, each started again when it is spent: at random, or among the best fits so far.
#pragma once

#include <array>
#include <optional>
#include <random>

#include "core/fit/breeding.hpp"
#include "core/fit/candidate_scorer.hpp"
#include "core/fit/population.hpp"

namespace throng {

class Archive;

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
  /// The independent searches that have ended, the best bred ones, and any under way that has
  /// beaten one of those.
  [[nodiscard]] std::vector<FoundFit> fits() const;
  /// How many independent searches ended at the best objective.
  [[nodiscard]] std::size_t agreeing() const;
  [[nodiscard]] const std::vector<SearchTrace>& traces() const { return traces_; }

 private:
  [[nodiscard]] Population start();
  [[nodiscard]] Population start_again(std::size_t index);
  /// As `fits`, with only this many of the independent searches that have ended.
  [[nodiscard]] std::vector<FoundFit> fits(std::size_t most_ended) const;
  void keep(FoundFit fit);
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
  /// The independent searches, best first. Of the bred ones, only those fit to be parents are kept.
  std::vector<FoundFit> ended_;
  std::vector<FoundFit> bred_;
  /// Of both kinds.
  std::uint64_t ended_searches_ = 0;
  std::uint64_t barren_searches_ = 0;
};

}  // namespace throng
