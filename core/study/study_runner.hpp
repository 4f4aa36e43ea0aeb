// A study decides what to evaluate, and keeps the statistics of what comes back.
#pragma once

#include <memory>

#include "core/engine/engine.hpp"
#include "core/engine/evaluator.hpp"
#include "core/result/result_file.hpp"

namespace throng {

class Archive;

class StudyRunner {
 public:
  virtual ~StudyRunner() = default;

  /// The table of instances that `run` will append to a result file.
  [[nodiscard]] virtual RowLayout row_layout() const = 0;
  /// About how large the rest of that file will be.
  [[nodiscard]] virtual std::uint64_t summary_bytes() const = 0;

  /// Whether `run` itself returns in time for `Study::seconds`. If not, it is cut short then.
  [[nodiscard]] virtual bool keeps_time() const { return false; }

  /// Loads the program and issues the rounds. `file` may be null.
  virtual void run(Evaluator& evaluator, ResultWriter* file) = 0;
  /// Fills in the counts, `planned`, the summaries and their warnings. It is called on the run's
  /// thread: before `run`, from within the evaluator, and after `run` has returned or thrown.
  virtual void summarise(Result& result) const = 0;
  /// Saves what the commits so far have made of it, from within the evaluator; or restores that
  /// before `run`, which then queues the unfinished rounds again. Only a study with a result file
  /// needs it.
  virtual void transfer(Archive& /*archive*/) {}
};

/// Throws a Refusal if the study's settings do not suit the plan.
[[nodiscard]] std::unique_ptr<StudyRunner> make_study_runner(std::shared_ptr<const Plan> plan,
                                                             const RunOptions& options);

}  // namespace throng
