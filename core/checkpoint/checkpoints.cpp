#include "core/checkpoint/checkpoints.hpp"

#include <fmt/core.h>

#include "core/base/files.hpp"
#include "core/checkpoint/progress.hpp"
#include "core/checkpoint/sealed_file.hpp"
#include "core/device/cpu_device.hpp"
#include "core/device/device_archive.hpp"
#include "core/model/catalogue.hpp"
#include "core/result/row_table.hpp"

namespace throng {
namespace fs = std::filesystem;
namespace {

using Clock = std::chrono::steady_clock;
using Folder = CheckpointFolder;
using namespace std::chrono_literals;

constexpr Clock::duration save_interval = 30s;
constexpr Clock::duration show_interval = 2s;
/// Each interval is at least this many times as long as the writing takes.
constexpr int least_spacing = 50;
/// For a first guess at that time.
constexpr double written_bytes_per_second = 3e8;
/// Slurm kills a job 30 s after it has asked it to end.
constexpr Clock::duration last_patience = 20s;

struct State {
  std::string identity;
  JournalEnd journal;
  std::string study;
  std::string timeline;
  SavedRounds rounds;
};

Clock::duration in_ticks(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(
      std::chrono::duration<double>(std::min(seconds, 1e9)));
}

template <class T>
bool is_ready(const std::future<T>& future) {
  return future.valid() && future.wait_for(0s) == std::future_status::ready;
}

std::string state_of(StudyRunner& study) {
  std::ostringstream stream;
  OutputArchive output(stream);
  Archive archive(output);
  study.transfer(archive);
  return std::move(stream).str();
}

/// The state on the disk is never without the files that it needs.
void sync_kept_files(const fs::path& folder) {
  sync_file(folder / Folder::record_name);
  sync_file(folder / Folder::kept_name);
  for (const auto& entry : fs::recursive_directory_iterator(folder / Folder::kept_name)) {
    sync_file(entry);
  }
  sync_file(folder.parent_path());
}

bool was_left_by(const RunRecord& record, const fs::path& target) try {
  const Provenance found = *read_result(target).provenance;
  return found.started == record.started && found.experiment.seed == record.given.seed;
} catch (const Refusal&) {
  return false;
}

}  // namespace

Checkpoints::Checkpoints(const Plan& plan, const RunOptions& options, const Provenance& provenance,
                         bool on_gpu)
    : folder_(options.result_file),
      progress_file_(progress_file(options.result_file)),
      given_seconds_(options.checkpoint_seconds),
      record_{.identity = identity_of(plan, options),
              .given = plan.experiment,
              .effective = provenance.experiment,
              .started = provenance.started,
              .on_gpu = on_gpu,
              .replace = options.replace,
              .own_model = !is_shipped(plan.manifest),
              .extends = options.earlier != nullptr} {
  schedule({});
  if (!folder_.has(Folder::record_name)) return;
  try {
    find_interrupted(options.result_file);
  } catch (const Refusal&) {
    if (!options.replace && folder_.has(Folder::state_name)) throw;
  }
}

void Checkpoints::find_interrupted(const fs::path& target) {
  RunRecord found = read_record(folder() / Folder::record_name);
  if (found.identity != record_.identity) {
    throw Refusal({.file = target},
                  fmt::format("has the checkpoint of a run with other settings, files or source. "
                              "Finish that with `throng resume {}`, or give --force to discard it",
                              target.string()));
  }
  if (folder_.has(Folder::state_name)) (void)open_sealed(folder() / Folder::state_name);
  record_ = std::move(found);
  resumes_ = true;
  owns_target_ = was_left_by(record_, target);
}

Checkpoints::~Checkpoints() {
  wait();
  if (begun_ && !resumes_ && !folder_.has(Folder::state_name)) folder_.clear();
}

void Checkpoints::begin(const Plan& plan, const RunOptions& options, const StudyRunner& study) {
  const RowLayout layout = study.row_layout();
  const auto summaries = static_cast<double>(study.summary_bytes());
  const double rows =
      static_cast<double>(layout.capacity) * static_cast<double>(RowTable::row_bytes(layout));
  const auto tallies = static_cast<double>(plan.program->tallies.bytes() +
                                           plan.program->tallies.cells * sizeof(engine::TallySums));
  // The result and the progress file; the journal; and a state beside the one that it replaces.
  const double needed =
      2 * (rows + summaries) + 2 * (summaries + tallies) + static_cast<double>(kept_bytes(plan));
  const auto taken = static_cast<double>(
      resumes_ && folder_.has(Folder::rows_name) ? fs::file_size(folder() / Folder::rows_name) : 0);
  check_room(options.result_file, folder(), needed - taken, "the result with its checkpoints");
  show_due_ =
      Clock::now() +
      std::max(show_interval, least_spacing * in_ticks(summaries / written_bytes_per_second));
  begun_ = true;
  if (resumes_) return;
  folder_.clear();
  try {
    keep_files(plan, options, folder() / Folder::kept_name);
    write_record(record_, folder() / Folder::record_name);
  } catch (const std::system_error& error) {
    throw Refusal({.file = folder()}, "cannot be written: " + error.code().message());
  }
}

bool Checkpoints::restore(StudyRunner& study, Evaluator& evaluator, ResultWriter& file) {
  if (!folder_.has(Folder::state_name)) return false;
  const fs::path path = folder() / Folder::state_name;
  std::ifstream stream = open_sealed(path);
  State state;
  InputArchive{stream}(state);
  if (state.identity != record_.identity) throw unusable(path, "belongs to another run");
  journal_ = state.journal;
  replay_journal(folder() / Folder::rows_name, journal_, file);
  std::istringstream study_stream(std::move(state.study));
  InputArchive input(study_stream);
  Archive archive(input);
  study.transfer(archive);
  evaluator.restore(std::move(state.rounds), unarchived<Timeline>(std::move(state.timeline)));
  return true;
}

void Checkpoints::schedule(Clock::duration took) {
  save_due_ = Clock::now() + (given_seconds_ ? in_ticks(*given_seconds_)
                                             : std::max(save_interval, least_spacing * took));
}

void Checkpoints::collect() {
  if (!saving_.valid()) return;
  try {
    const Written written = saving_.get();
    journal_ = written.journal;
    trouble_.clear();
    schedule(written.took);
  } catch (const std::runtime_error& error) {
    trouble_ = fmt::format("No checkpoint could be written, and any earlier one stands: {}.",
                           error.what());
    schedule({});
  }
}

bool Checkpoints::due() {
  if (is_ready(saving_)) collect();
  return !saving_.valid() && Clock::now() >= save_due_;
}

void Checkpoints::save(StudyRunner& study, Evaluator& evaluator, ResultWriter& file, bool last) {
  collect();
  const Clock::time_point start = Clock::now();
  std::error_code error;
  const fs::space_info disk = fs::space(folder(), error);
  const std::uint64_t room = error || disk.capacity == 0 ? UINT64_MAX : disk.available / 2;
  std::optional<SavedRounds> rounds =
      evaluator.save(std::min(room, physical_memory_bytes() / 4),
                     [&] { return last && Clock::now() > start + last_patience; });
  if (!rounds) {
    trouble_ =
        "No checkpoint could be taken, and any earlier one stands: instances that add to a tally "
        "are in mid-run, and are too large, keep a pointer in their State, or do not answer.";
    schedule(Clock::now() - start);
    return;
  }
  saving_ = std::async(
      std::launch::async,
      [this, &file, start, rows = file.rows()](State state) {
        if (!folder_.has(Folder::state_name)) sync_kept_files(folder());
        state.journal = extend_journal(folder() / Folder::rows_name, state.journal, file, rows);
        write_sealed(folder() / Folder::state_name, true,
                     [&](std::ostream& stream) { OutputArchive{stream}(state); });
        return Written{state.journal, Clock::now() - start};
      },
      State{record_.identity, journal_, state_of(study), archived(evaluator.timeline()),
            std::move(*rounds)});
}

void Checkpoints::show(const Result& snapshot) {
  const Clock::time_point start = Clock::now();
  if (is_ready(showing_))
    show_due_ = start + std::max(show_interval, least_spacing * showing_.get());
  if (showing_.valid() || start < show_due_) return;
  Result result = snapshot;
  // A sweep goes on writing into the table that its snapshots share.
  if (result.sweep.table) result.sweep.table = std::make_shared<PointTable>(*result.sweep.table);
  showing_ = std::async(std::launch::async, [this, start, result = std::move(result)] {
    try {
      ResultWriter(progress_file_, true, {}, 0).finish(result);
    } catch (const std::runtime_error&) {
      // The checkpoints, which matter more, will say that the disk is full.
      return Clock::now() - start;
    }
    return Clock::now() - start;
  });
}

void Checkpoints::wait() {
  collect();
  if (showing_.valid()) showing_.wait();
}

void Checkpoints::discard() {
  wait();
  folder_.clear();
}

}  // namespace throng
