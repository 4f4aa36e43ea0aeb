#include "core/child/device_service.hpp"

#include "core/device/fault.hpp"

namespace throng {

Reply serve(Device& device, const Request& request) {
  if (const auto* load = std::get_if<LoadRequest>(&request)) return device.load(load->program);
  if (const auto* advance = std::get_if<AdvanceRequest>(&request)) {
    for (const auto& batch : advance->batches) device.submit(batch);
    return Advanced{device.advance(), device.busy()};
  }
  if (const auto* pack = std::get_if<PackUpRequest>(&request)) {
    for (const auto& batch : pack->batches) device.submit(batch);
    return PackedUp{device.pack(pack->request), device.busy()};
  }
  device.release();
  return {};
}

Thrown thrown_from(const std::exception& error) {
  if (const auto* refusal = dynamic_cast<const Refusal*>(&error)) {
    return {Thrown::Kind::refusal, refusal->place(), refusal->cause()};
  }
  const bool by_model = dynamic_cast<const ModelFault*>(&error) != nullptr;
  return {.kind = by_model ? Thrown::Kind::model_fault : Thrown::Kind::other,
          .cause = error.what()};
}

void rethrow_if_thrown(const Reply& reply) {
  const auto* thrown = std::get_if<Thrown>(&reply);
  if (thrown == nullptr) return;
  if (thrown->kind == Thrown::Kind::refusal) throw Refusal(thrown->place, thrown->cause);
  if (thrown->kind == Thrown::Kind::model_fault) throw ModelFault(thrown->cause);
  throw std::runtime_error(thrown->cause);
}

}  // namespace throng
