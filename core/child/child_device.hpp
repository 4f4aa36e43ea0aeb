// A device that a child process drives, for models that are not shipped.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <set>

#include "core/device/device.hpp"
#include "core/device/device_offer.hpp"

namespace throng {

class Child;
struct Death;

/// The child lives from one load to the next, and is replaced if it dies. `advance` throws a
/// ModelFault that names the instance and the line, as far as they can be found.
class ChildDevice final : public Device {
 public:
  /// Once `abandoned` holds, a call that does not end soon kills the child and throws Abandoned.
  ChildDevice(DeviceOffer offer, std::function<bool()> abandoned);
  ~ChildDevice() override;

  Capacity load(std::shared_ptr<const Program> program) override;
  void submit(std::shared_ptr<const Batch> batch) override;
  [[nodiscard]] bool busy() const override { return busy_; }
  Report advance() override;
  Packed pack(const PackRequest& request) override;
  void release() override;

  /// What the model has printed since the last call.
  [[nodiscard]] std::string take_output();

 private:
  using Batches = std::deque<std::shared_ptr<const Batch>>;

  [[nodiscard]] Report next_report();
  [[nodiscard]] double limit_seconds() const;
  /// Runs batches on a CPU for a while, and returns how that died, if it did.
  [[nodiscard]] std::optional<Death> try_on_cpu(const Program& program, const Batches& batches,
                                                double seconds) const;
  void protect_display();
  [[nodiscard]] std::string explain(const Death& death) const;

  DeviceOffer offer_;
  std::function<bool()> abandoned_;
  std::unique_ptr<Child> child_;
  bool sanitized_ = false;
  std::shared_ptr<const Program> program_;
  Batches unfinished_;
  std::vector<std::shared_ptr<const Batch>> unsent_;
  bool busy_ = false;
  /// Hashes of the sources that have been timed on the CPU.
  std::set<std::string> familiar_;
};

}  // namespace throng
