#include "core/child/child_device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/base/text.hpp"
#include "core/child/child.hpp"
#include "core/device/cpu_device.hpp"
#include "core/device/fault.hpp"
#include "core/device/host_compiler.hpp"

namespace throng {
namespace {

using Clock = std::chrono::steady_clock;

/// Roughly how much longer one thread of a GPU takes than one of a CPU.
constexpr double gpu_slowness = 20;
/// The longest that a desktop may stand still.
constexpr double display_limit_seconds = 2;
constexpr double trial_seconds = 0.3;
constexpr std::uint32_t trial_instances = 64;
/// For looking on the CPU for a fault that a GPU could not place.
constexpr double search_seconds = 10;
/// For copying a whole card's memory.
constexpr double packing_seconds = 120;

std::vector<std::string> variables_for(const DeviceOffer& offer, bool sanitized) {
  std::vector<std::string> variables{offer.drives_display ? "THRONG_DISPLAY_GPU=1"
                                                          : "THRONG_DISPLAY_GPU=0"};
  if (!sanitized) return variables;
  // The sanitizers say what is wrong and abort, and the child's own handler says where.
  variables.insert(variables.end(),
                   {"LD_PRELOAD=" + sanitizer_library(), "UBSAN_OPTIONS=abort_on_error=1",
                    "ASAN_OPTIONS=abort_on_error=1:detect_leaks=0:symbolize=0:print_legend=0:"
                    "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:"
                    "allocator_may_return_null=1"});
  return variables;
}

std::string hash_of(const Source& source) {
  std::string text;
  for (const auto& [name, header] : source.headers) text += header;
  return sha256(text);
}

}  // namespace

ChildDevice::ChildDevice(DeviceOffer offer, std::function<bool()> abandoned)
    : offer_(std::move(offer)), abandoned_(std::move(abandoned)) {}

ChildDevice::~ChildDevice() = default;

Capacity ChildDevice::load(std::shared_ptr<const Program> program) {
  release();
  const bool sanitized = program->model.build == Source::Build::checked;
  if (!child_ || !child_->alive() || sanitized != sanitized_) {
    child_ = std::make_unique<Child>(variables_for(offer_, sanitized));
    sanitized_ = sanitized;
  }
  program_ = std::move(program);
  try {
    return std::get<Capacity>(
        child_->ask(LoadRequest{offer_.id, program_}, {.abandoned = abandoned_}));
  } catch (const Death& death) {
    throw std::runtime_error(
        describe(death, program_->model, 0, "the process that loads the model"));
  }
}

void ChildDevice::submit(std::shared_ptr<const Batch> batch) {
  unfinished_.push_back(batch);
  unsent_.push_back(std::move(batch));
  busy_ = true;
}

double ChildDevice::limit_seconds() const {
  const double stated = program_->limits.call_seconds;
  return offer_.drives_display ? std::min(stated, display_limit_seconds) : stated;
}

Report ChildDevice::next_report() {
  // On a CPU the child watches its own threads. A GPU can only be watched from outside.
  Patience patience{.abandoned = abandoned_};
  if (offer_.is_gpu()) patience.seconds = limit_seconds() + 0.5;
  auto [report, busy] =
      std::get<Advanced>(child_->ask(AdvanceRequest{std::exchange(unsent_, {})}, patience));
  busy_ = busy;
  if (report.result) unfinished_.pop_front();
  return std::move(report);
}

Report ChildDevice::advance() {
  if (offer_.drives_display) protect_display();
  try {
    return next_report();
  } catch (const Death& death) {
    busy_ = false;
    throw ModelFault(explain(death));
  }
}

Packed ChildDevice::pack(const PackRequest& request) {
  if (offer_.drives_display && busy_) protect_display();
  Patience patience{.abandoned = abandoned_};
  if (offer_.is_gpu()) patience.seconds = 2 * limit_seconds() + packing_seconds;
  try {
    auto [packed, busy] = std::get<PackedUp>(
        child_->ask(PackUpRequest{std::exchange(unsent_, {}), request}, patience));
    busy_ = busy;
    for (const Report& report : packed.reports) {
      if (report.result) unfinished_.pop_front();
    }
    return std::move(packed);
  } catch (const Death& death) {
    busy_ = false;
    if (unfinished_.empty()) throw std::runtime_error("the process that runs the model has ended");
    throw ModelFault(explain(death));
  }
}

void ChildDevice::release() {
  const bool under_way = std::exchange(busy_, false);
  unfinished_.clear();
  unsent_.clear();
  if (!std::exchange(program_, nullptr) || !child_->alive()) return;
  try {
    (void)child_->ask(ReleaseRequest{}, {.abandoned = [=] { return under_way; }});
  } catch (...) {
    child_.reset();
  }
}

std::string ChildDevice::take_output() { return child_ ? child_->take_output() : ""; }

std::optional<Death> ChildDevice::try_on_cpu(const Program& program, const Batches& batches,
                                             double seconds) const {
  Clock::time_point end = Clock::time_point::max();
  ChildDevice cpu(cpu_offer(), [&] { return abandoned_() || Clock::now() > end; });
  try {
    (void)cpu.load(std::make_shared<Program>(program));
    const Clock::time_point start = Clock::now();
    const auto after = [&](double span) {
      return start +
             std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(span));
    };
    // A call that began in time is followed for long enough to reach its limit on a busy machine.
    end = after(seconds + 4 * std::min(program.limits.call_seconds, search_seconds));
    for (const auto& batch : batches) cpu.submit(batch);
    while (cpu.busy() && Clock::now() < after(seconds) && !abandoned_()) (void)cpu.next_report();
  } catch (const Death& death) {
    return death;
  } catch (const Abandoned&) {
    if (abandoned_()) throw;
  } catch (const std::runtime_error&) {
    // What does not fit or run on the CPU says nothing about the GPU.
    return std::nullopt;
  }
  return std::nullopt;
}

void ChildDevice::protect_display() {
  const auto with_instances = std::ranges::find_if(unfinished_, &Batch::instances);
  if (with_instances == unfinished_.end()) return;
  const std::string hash = hash_of(program_->model);
  if (familiar_.contains(hash)) return;
  Program program = *program_;
  // A team shares the work, though never perfectly.
  program.limits.call_seconds = std::min(
      limit_seconds(), display_limit_seconds / 2 / gpu_slowness * std::max(1, program.team / 4));
  const Batch& first = **with_instances;
  Batch few{.shape = first.shape,
            .point_rows = first.point_rows,
            .draws = first.draws,
            .arrays = first.arrays};
  few.shape.replicas = std::min(few.shape.replicas, trial_instances);
  few.points = std::min(first.points, trial_instances / few.shape.replicas);
  if (const auto death = try_on_cpu(program, {std::make_shared<Batch>(few)}, trial_seconds)) {
    if (!death->timed_out()) throw ModelFault(describe(*death, program.model, 0, "the model"));
    throw Refusal({.file = program.model.users_place().file, .field = "device"},
                  fmt::format("one call of the model takes over {} on the CPU, and so would freeze "
                              "the desktop that this GPU draws. To use this GPU, cut it into short "
                              "steps: form = \"steps\", as in the tutorial's \"Long or large "
                              "instances\". To run it as it is, or to find an endless loop, choose "
                              "the CPU: --device cpu, or Device in the window",
                              duration(program.limits.call_seconds)));
  }
  if (abandoned_()) throw Abandoned{};
  familiar_.insert(hash);
}

std::string ChildDevice::explain(const Death& death) const {
  const bool placed = death.report && death.report->knows_instance;
  if (placed || !offer_.is_gpu()) {
    return describe(death, program_->model, limit_seconds(), "the model");
  }
  // A GPU does not say which thread went wrong, but each instance does the same on a CPU.
  Program program = *program_;
  if (death.timed_out()) {
    program.limits.call_seconds = std::max(0.05, limit_seconds() / gpu_slowness);
  } else {
    program.model.build = Source::Build::checked;
  }
  if (const auto again = try_on_cpu(program, unfinished_, search_seconds)) {
    return describe(*again, program.model, limit_seconds(), "the model");
  }
  const engine::BatchShape& first = unfinished_.front()->shape;
  const Batch& last = *unfinished_.back();
  return describe(death, program.model, limit_seconds(),
                  fmt::format("an instance from {} to {}",
                              instance_name(first.first_replica, first.first_point),
                              instance_name(last.shape.replica_of(last.instances() - 1),
                                            last.shape.first_point + last.points - 1))) +
         ". A short search on the CPU did not meet it" +
         (death.timed_out() ? "" : "; a GPU's thread has a small stack, so look for recursion too");
}

}  // namespace throng
