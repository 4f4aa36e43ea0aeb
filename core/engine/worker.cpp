#include "core/engine/worker.hpp"

#include <utility>

#include "core/child/guarded_device.hpp"

namespace throng {

void Doorbell::ring() {
  const std::lock_guard lock(mutex_);
  rung_ = true;
  changed_.notify_one();
}

void Doorbell::wait(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [&] { return rung_; });
  rung_ = false;
}

Worker::Worker(DeviceOffer offer) : offer_(std::move(offer)), thread_([this] { serve(); }) {}

Worker::~Worker() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Worker::post(Command command) {
  {
    const std::lock_guard lock(mutex_);
    commands_.push_back(std::move(command));
  }
  changed_.notify_all();
}

std::unique_ptr<Device> Worker::open() {
  if (offer_.rank != 0) return offer_.open();
  return guarded_device(offer_, [this] {
    const std::lock_guard lock(mutex_);
    return closing_ || epoch_ != epoch_in_hand_;
  });
}

void Worker::load(std::shared_ptr<const Program> program, Doorbell& doorbell) {
  {
    const std::lock_guard lock(mutex_);
    doorbell_ = &doorbell;
  }
  post([this, program = std::move(program)]() -> std::optional<Answer> {
    if (!device_) device_ = open();
    return device_->load(program);
  });
}

void Worker::submit(std::shared_ptr<const Batch> batch) {
  post([this, batch = std::move(batch)] {
    device_->submit(batch);
    return std::nullopt;
  });
}

void Worker::pack(const PackRequest& request) {
  post([this, request]() -> std::optional<Answer> { return device_->pack(request); });
}

void Worker::set_paused(bool paused) {
  {
    const std::lock_guard lock(mutex_);
    paused_ = paused;
  }
  changed_.notify_all();
}

void Worker::release() {
  {
    const std::lock_guard lock(mutex_);
    ++epoch_;
    paused_ = false;
    failure_ = nullptr;
    doorbell_ = nullptr;
    commands_.clear();
    answers_.clear();
  }
  post([this] {
    if (device_) device_->release();
    return std::nullopt;
  });
}

std::optional<Worker::Answer> Worker::next() {
  const std::lock_guard lock(mutex_);
  if (answers_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    return std::nullopt;
  }
  Answer answer = std::move(answers_.front());
  answers_.pop_front();
  return answer;
}

void Worker::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] {
      return closing_ ||
             (!failure_ && (!commands_.empty() || (!paused_ && device_ && device_->busy())));
    });
    if (closing_) break;
    Command command = [this] { return device_->advance(); };
    if (!commands_.empty()) {
      command = std::move(commands_.front());
      commands_.pop_front();
    }
    epoch_in_hand_ = epoch_;
    lock.unlock();
    std::optional<Answer> answer;
    std::exception_ptr failure;
    try {
      answer = command();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (epoch_in_hand_ != epoch_) continue;
    if (answer) answers_.push_back(std::move(*answer));
    failure_ = failure;
    if (doorbell_ != nullptr && (answer || failure)) doorbell_->ring();
  }
  answers_.clear();
  lock.unlock();
  device_.reset();
}

}  // namespace throng
