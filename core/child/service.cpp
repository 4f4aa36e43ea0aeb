#include "core/child/service.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <map>
#include <thread>

#include "core/child/crash.hpp"
#include "core/child/device_service.hpp"
#include "core/child/socket_stream.hpp"
#include "core/device/cpu_device.hpp"
#include "core/device/cpu_thread.hpp"
#include "core/device/fault.hpp"

namespace throng {
namespace {

constexpr int watch_milliseconds = 20;

std::atomic<bool> serving = false;
/// For one call of a model on a CPU.
std::atomic<double> call_limit = Limits{}.call_seconds;

/// Counted in the thread's own processor time, so that a busy or sleeping machine is no fault.
double seconds_used_by(const CpuThread& thread) {
  clockid_t clock = 0;
  timespec time{};
  if (pthread_getcpuclockid(thread.id, &clock) == 0) clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

/// Ends the process with its parent, and interrupts a thread that is stuck in one instance.
[[noreturn]] void keep_watch() {
  struct Sighting {
    std::pair<std::uint64_t, std::uint32_t> work;
    double since = 0;
  };
  std::map<const CpuThread*, Sighting> seen;
  while (true) {
    pollfd parent{.fd = message_descriptor, .events = POLLRDHUP};
    if (poll(&parent, 1, watch_milliseconds) > 0) kill(0, SIGKILL);
    CpuThread::for_each([&](const CpuThread& thread) {
      const std::pair work(thread.turn.load(), thread.index.load());
      if (work.second == CpuThread::no_instance) return;
      const double now = seconds_used_by(thread);
      Sighting& last = seen[&thread];
      if (last.work != work) last = {work, now};
      if (now - last.since > call_limit) pthread_kill(thread.id, SIGALRM);
    });
  }
}

class Service {
 public:
  explicit Service(DeviceDiscovery discover) : discover_(std::move(discover)) {}

  Reply operator()(const LoadRequest& request) {
    if (!device_) device_ = offer_of(request.device).open();
    Capacity capacity = device_->load(request.program);
    // A stepped instance stays in hand for a whole slice.
    const bool stepped = request.program->form == Manifest::Form::steps;
    call_limit = request.program->limits.call_seconds + (stepped ? capacity.slice_seconds : 0);
    return capacity;
  }
  Reply operator()(const Request& request) { return device_ ? serve(*device_, request) : Reply{}; }
  Reply operator()(const PlanRequest& request) { return make_plan(request.experiment); }
  Reply operator()(const DeriveRequest& request) {
    if (request.plan) plan_ = request.plan;
    return derive_outputs(*plan_, request.input);
  }

 private:
  [[nodiscard]] DeviceOffer offer_of(const std::string& id) const {
    if (id.starts_with("cpu"))
      return cpu_offer(id.starts_with("cpu:") ? std::stoi(id.substr(4)) : 0);
    const DeviceList list = discover_();
    for (const DeviceOffer& offer : list.offers) {
      if (offer.id == id) return offer;
    }
    throw std::runtime_error(id + " can no longer be used. " + list.no_gpu_reason);
  }

  DeviceDiscovery discover_;
  std::unique_ptr<Device> device_;
  std::shared_ptr<const Plan> plan_;
};

Reply answer(Service& service, const Request& request) {
  try {
    return std::visit(service, request);
  } catch (const KernelFault& fault) {
    report_gpu_fault(fault.what());
  } catch (const std::exception& error) {
    return thrown_from(error);
  }
}

}  // namespace

bool is_child_process() { return serving; }

void serve_parent(const DeviceDiscovery& discover) {
  sockaddr address{};
  socklen_t size = sizeof address;
  if (getsockname(message_descriptor, &address, &size) != 0 || getpgrp() != getpid()) {
    throw Refusal({}, "Throng starts a worker itself, to run a model in");
  }
  serving = true;
  // A job's scheduler signals every process, and the parent then wants a checkpoint from this one.
  for (const int signal : {SIGINT, SIGTERM}) (void)std::signal(signal, SIG_IGN);
  // Compilers should inherit neither the descriptors nor a sanitizer.
  for (const int descriptor : {message_descriptor, crash_descriptor}) {
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  }
  unsetenv("LD_PRELOAD");  // NOLINT(concurrency-mt-unsafe)
  (void)std::setvbuf(stdout, nullptr, _IONBF, 0);
  report_crashes();
  std::thread(keep_watch).detach();

  Service service(discover);
  SocketBuffer buffer(message_descriptor);
  std::iostream stream(&buffer);
  try {
    while (true) write_message(stream, answer(service, read_request(stream)));
  } catch (const std::runtime_error&) {
    _exit(0);
  }
}

}  // namespace throng
