#include "core/engine/engine.hpp"

#include <map>
#include <mutex>

#include "core/checkpoint/resumption.hpp"
#include "core/device/cpu_device.hpp"
#include "core/engine/device_choice.hpp"
#include "core/engine/study_run.hpp"

namespace throng {

class Engine::Impl {
 public:
  DeviceDiscovery discover;
  std::once_flag discovered;
  DeviceList list;
  std::mutex mutex;
  /// By a device's title, and by how often a run has named it before.
  std::map<std::pair<std::string, int>, Worker> workers;
};

Engine::Engine(DeviceDiscovery discover) : impl_(std::make_unique<Impl>()) {
  impl_->discover = std::move(discover);
}

Engine::~Engine() = default;

const DeviceList& Engine::devices() {
  std::call_once(impl_->discovered, [&] {
    impl_->list = impl_->discover();
    impl_->list.offers.insert(impl_->list.offers.begin(), cpu_offer());
  });
  return impl_->list;
}

std::vector<DeviceOffer> Engine::choose_all(const Experiment& experiment) {
  return devices_for(experiment, [this]() -> const DeviceList& { return devices(); });
}

DeviceOffer Engine::choose(const Experiment& experiment) { return choose_all(experiment).front(); }

std::unique_ptr<Run> Engine::start(std::shared_ptr<const Plan> plan, RunOptions options) {
  if (options.devices.empty()) options.devices = choose_all(plan->experiment);
  if (options.urgent) options.devices.resize(1);
  std::vector<Worker*> workers;
  std::map<std::string, int> uses;
  for (const DeviceOffer& device : options.devices) {
    const std::pair key(device.title(), uses[device.title()]++);
    const std::lock_guard lock(impl_->mutex);
    workers.push_back(&impl_->workers.try_emplace(key, device).first->second);
  }
  return start_run(std::move(plan), std::move(options), workers);
}

std::unique_ptr<Run> Engine::resume(const std::filesystem::path& result_file,
                                    const std::string& device, RunOptions options) {
  auto plan = plan_to_resume(result_file, device, options);
  return start(std::move(plan), std::move(options));
}

}  // namespace throng
