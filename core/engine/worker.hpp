// The thread that alone touches one device.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <variant>

#include "core/device/device.hpp"
#include "core/device/device_offer.hpp"

namespace throng {

/// Lets one thread wait for any of several workers.
class Doorbell {
 public:
  void ring();
  /// Returns at once if it has rung since the last wait.
  void wait(std::chrono::milliseconds patience);

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool rung_ = false;
};

/// Every call returns at once, and answers come from `next` in order.
class Worker {
 public:
  using Answer = std::variant<Capacity, Report, Packed>;

  explicit Worker(DeviceOffer offer);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  [[nodiscard]] const DeviceOffer& offer() const { return offer_; }
  /// A run holds this for as long as it uses the device.
  [[nodiscard]] std::timed_mutex& turn() { return turn_; }

  /// Opens the device if need be. The answer is a Capacity. Until `release`, `doorbell` rings for
  /// each answer.
  void load(std::shared_ptr<const Program> program, Doorbell& doorbell);
  void submit(std::shared_ptr<const Batch> batch);
  /// The answer is a Packed.
  void pack(const PackRequest& request);
  /// A paused worker starts no launch.
  void set_paused(bool paused);
  /// Drops all work and all answers, even those that are still to come.
  void release();

  /// Nothing if no answer is waiting. Throws what the device threw.
  [[nodiscard]] std::optional<Answer> next();

 private:
  using Command = std::function<std::optional<Answer>()>;

  void post(Command command);
  void serve();
  [[nodiscard]] std::unique_ptr<Device> open();

  DeviceOffer offer_;
  std::timed_mutex turn_;
  std::unique_ptr<Device> device_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Doorbell* doorbell_ = nullptr;
  std::deque<Command> commands_;
  std::deque<Answer> answers_;
  std::exception_ptr failure_;
  /// Counts releases, so that an answer to earlier work is recognised.
  std::uint64_t epoch_ = 0;
  std::uint64_t epoch_in_hand_ = 0;
  bool paused_ = false;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace throng
