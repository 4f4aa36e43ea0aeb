// One run's checkpoints and progress file: when each is due, and writing them beside the work.
#pragma once

#include <chrono>
#include <future>

#include "core/checkpoint/folder.hpp"
#include "core/checkpoint/row_journal.hpp"
#include "core/checkpoint/run_record.hpp"
#include "core/study/study_runner.hpp"

namespace throng {

class Checkpoints {
 public:
  /// Claims the folder beside `options.result_file`, and goes on with an interrupted run of the
  /// same plan if that holds one. Throws a Refusal if the run would lose another's work.
  Checkpoints(const Plan& plan, const RunOptions& options, const Provenance& provenance,
              bool on_gpu);
  Checkpoints(const Checkpoints&) = delete;
  Checkpoints& operator=(const Checkpoints&) = delete;
  /// Leaves the folder only if it holds work, or was found and is still needed.
  ~Checkpoints();

  /// That of the interrupted run, if there was one.
  [[nodiscard]] const RunRecord& record() const { return record_; }
  [[nodiscard]] bool resumes() const { return resumes_; }
  /// Whether the result file is what the interrupted run left of itself.
  [[nodiscard]] bool owns_target() const { return owns_target_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_.path(); }
  /// A sentence on why the latest checkpoint was not written, or empty.
  [[nodiscard]] const std::string& trouble() const { return trouble_; }

  /// Copies the files that a resume needs. Throws a Refusal unless the disk has room for those, the
  /// result and its checkpoints.
  void begin(const Plan& plan, const RunOptions& options, const StudyRunner& study);
  /// Brings a new study, evaluator and file to the last checkpoint. False if there is none.
  bool restore(StudyRunner& study, Evaluator& evaluator, ResultWriter& file);

  [[nodiscard]] bool due();
  /// Copies the state, and writes it on another thread. A `last` one gives the devices only so
  /// long.
  void save(StudyRunner& study, Evaluator& evaluator, ResultWriter& file, bool last);
  /// Writes the progress file on another thread, if it is due.
  void show(const Result& snapshot);
  /// Until neither is being written. The result file must not be finished or destroyed before.
  void wait();
  /// The run has its result, or is given up.
  void discard();

 private:
  using Clock = std::chrono::steady_clock;
  struct Written {
    JournalEnd journal;
    Clock::duration took;
  };

  void find_interrupted(const std::filesystem::path& target);
  void collect();
  void schedule(Clock::duration took);

  CheckpointFolder folder_;
  std::filesystem::path progress_file_;
  std::optional<double> given_seconds_;
  RunRecord record_;
  bool resumes_ = false;
  bool owns_target_ = false;
  /// Until `begin`, the folder may hold another run's checkpoint.
  bool begun_ = false;
  std::string trouble_;
  JournalEnd journal_;
  Clock::time_point save_due_;
  Clock::time_point show_due_;
  std::future<Written> saving_;
  std::future<Clock::duration> showing_;
};

}  // namespace throng
