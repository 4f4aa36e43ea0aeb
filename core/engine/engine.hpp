// Starts runs. The window and the command line both work through these two classes.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/device/device_offer.hpp"
#include "core/result/result.hpp"

namespace throng {

class StudyRunner;

struct RunOptions {
  /// Where the result goes. Left empty, only summaries are made.
  std::filesystem::path result_file{};
  bool replace = false;
  /// Whether a cancelled run still writes what it has.
  bool keep_cancelled = true;
  /// Instances in a batch, for tests. Left at 0, batches are sized by measurement.
  std::uint64_t batch = 0;
  /// An ensemble to go on from. The experiment may differ from its own in [study] alone.
  std::shared_ptr<const Result> earlier{};
  /// The file that holds the rows of `earlier`, if any. It may be `result_file` itself.
  std::filesystem::path earlier_file{};
  /// A study of the caller's own, in place of the one that the experiment names.
  std::shared_ptr<StudyRunner> study{};
  /// For a run that a slider may overtake at any moment: short launches, on one device.
  bool urgent = false;
  /// Between checkpoints, which need a `result_file`. With 0 there are none. Left out, 30 s or 50
  /// times as long as one takes.
  std::optional<double> checkpoint_seconds{};
  /// In place of those that the experiment names.
  std::vector<DeviceOffer> devices{};
};

/// One study under way on a thread of its own. Any thread may call any member, and only `wait`
/// and the destructor block. The destructor cancels.
class Run {
 public:
  virtual ~Run() = default;

  /// The newest snapshot, never null. The pointer changes when there is news. Once its status
  /// `is_over`, the result file is in place.
  [[nodiscard]] virtual std::shared_ptr<const Result> snapshot() const = 0;
  virtual void pause() = 0;
  virtual void resume() = 0;
  /// Gives the run up. Its checkpoint goes too, unless the run was resumed from one.
  virtual void cancel() = 0;
  /// Writes a checkpoint that stays, and then ends as if cancelled.
  virtual void suspend() = 0;
  /// The last snapshot. Throws the Refusal if the model's source did not compile or the work does
  /// not fit the device; the snapshot then has status `failed` and the same message.
  virtual std::shared_ptr<const Result> wait() = 0;
  /// Whether the run ended within `seconds`.
  virtual bool wait_for(double seconds) = 0;
};

/// Owns the devices, which stay open from one run to the next. It must outlive its runs.
/// Runs on one device take turns.
class Engine {
 public:
  /// `discover` lists the GPUs. It is called once, when they are first needed.
  explicit Engine(DeviceDiscovery discover);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// The CPU, then each GPU. The first call loads the driver, which can take a second.
  [[nodiscard]] const DeviceList& devices();
  /// The devices that "auto", "cpu", "gpu" or "gpu:0,1" stands for, or the first of them. Each
  /// throws a Refusal.
  [[nodiscard]] std::vector<DeviceOffer> choose_all(const Experiment& experiment);
  [[nodiscard]] DeviceOffer choose(const Experiment& experiment);

  /// Throws a Refusal for a missing device or a bad target. It opens the result file and may load
  /// the driver, so a window calls it off its own thread. If the result file has the checkpoint of
  /// the same plan, the run goes on from there.
  [[nodiscard]] std::unique_ptr<Run> start(std::shared_ptr<const Plan> plan, RunOptions options);
  /// The same from a checkpoint alone, whose model it runs. An empty `device` stands for the kind
  /// that the run began on.
  [[nodiscard]] std::unique_ptr<Run> resume(const std::filesystem::path& result_file,
                                            const std::string& device = "",
                                            RunOptions options = {});

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace throng
