#include "core/child/guarded_device.hpp"

#include <utility>

#include "core/child/child_device.hpp"

namespace throng {
namespace {

class GuardedDevice final : public Device {
 public:
  GuardedDevice(DeviceOffer offer, std::function<bool()> abandoned)
      : offer_(std::move(offer)), abandoned_(std::move(abandoned)) {}

  Capacity load(std::shared_ptr<const Program> program) override {
    if (program->shipped && !here_) here_ = offer_.open();
    if (!program->shipped && !apart_) apart_ = std::make_unique<ChildDevice>(offer_, abandoned_);
    in_use_ = program->shipped ? here_.get() : apart_.get();
    return in_use_->load(std::move(program));
  }
  void submit(std::shared_ptr<const Batch> batch) override { in_use_->submit(std::move(batch)); }
  [[nodiscard]] bool busy() const override { return in_use_ != nullptr && in_use_->busy(); }
  Report advance() override { return in_use_->advance(); }
  Packed pack(const PackRequest& request) override { return in_use_->pack(request); }

  void release() override {
    try {
      if (in_use_ != nullptr) in_use_->release();
    } catch (const std::exception&) {
      // Its run has ended. The next one opens the device afresh, and hears of any lasting fault.
      in_use_ = nullptr;
      here_.reset();
    }
  }

 private:
  DeviceOffer offer_;
  std::function<bool()> abandoned_;
  std::unique_ptr<Device> here_;
  std::unique_ptr<Device> apart_;
  Device* in_use_ = nullptr;
};

}  // namespace

std::unique_ptr<Device> guarded_device(DeviceOffer offer, std::function<bool()> abandoned) {
  return std::make_unique<GuardedDevice>(std::move(offer), std::move(abandoned));
}

}  // namespace throng
