#include "core/cluster/remote_device.hpp"

#include <sstream>
#include <utility>

#include "core/child/child.hpp"
#include "core/child/device_service.hpp"
#include "core/child/guarded_device.hpp"

namespace throng {
namespace {

template <class Message>
std::string bytes_of(const Message& message) {
  std::ostringstream stream;
  write_message(stream, message);
  return std::move(stream).str();
}

class RemoteDevice final : public Device {
 public:
  RemoteDevice(std::shared_ptr<Post> post, int rank, int channel)
      : post_(std::move(post)), rank_(rank), channel_(channel) {}

  Capacity load(std::shared_ptr<const Program> program) override {
    forget();
    return std::get<Capacity>(ask(LoadRequest{.program = std::move(program)}));
  }
  void submit(std::shared_ptr<const Batch> batch) override {
    unsent_.push_back(std::move(batch));
    busy_ = true;
  }
  [[nodiscard]] bool busy() const override { return busy_; }
  Report advance() override {
    auto [report, busy] = std::get<Advanced>(ask(AdvanceRequest{std::exchange(unsent_, {})}));
    busy_ = busy;
    return std::move(report);
  }
  Packed pack(const PackRequest& request) override {
    auto [packed, busy] =
        std::get<PackedUp>(ask(PackUpRequest{std::exchange(unsent_, {}), request}));
    busy_ = busy;
    return std::move(packed);
  }
  void release() override {
    forget();
    (void)ask(ReleaseRequest{});
  }

 private:
  void forget() {
    unsent_.clear();
    busy_ = false;
  }

  Reply ask(const Request& request) {
    post_->send({rank_, channel_, bytes_of(request)});
    std::istringstream stream(post_->receive(rank_, channel_));
    Reply reply = read_reply(stream);
    rethrow_if_thrown(reply);
    return reply;
  }

  std::shared_ptr<Post> post_;
  int rank_;
  int channel_;
  std::vector<std::shared_ptr<const Batch>> unsent_;
  bool busy_ = false;
};

Reply answer(Device& device, std::string bytes) try {
  std::istringstream stream(std::move(bytes));
  return serve(device, read_request(stream));
} catch (const std::exception& error) {
  return thrown_from(error);
} catch (const Abandoned&) {
  return {};
}

}  // namespace

std::unique_ptr<Device> remote_device(std::shared_ptr<Post> post, int rank, int channel) {
  return std::make_unique<RemoteDevice>(std::move(post), rank, channel);
}

void serve_device(Post& post, int channel, const DeviceOffer& offer) {
  const std::unique_ptr<Device> device = guarded_device(offer, [&] { return post.is_gone(0); });
  try {
    while (true) post.send({0, channel, bytes_of(answer(*device, post.receive(0, channel)))});
  } catch (const JobEnded&) {
    device->release();
  }
}

}  // namespace throng
