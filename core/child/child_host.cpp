#include "core/child/child_host.hpp"

#include <chrono>
#include <cstdio>
#include <mutex>

#include "core/child/child.hpp"
#include "core/device/fault.hpp"
#include "core/model/host_part.hpp"
#include "core/model/source_files.hpp"

namespace throng {
namespace {

/// `prepare` may take this much longer than the limit, to read its inputs.
constexpr double input_bytes_per_second = 1e7;
/// A cancelled run still has its figures derived, unless one call takes this long.
constexpr std::chrono::milliseconds honest_derivation{500};

thread_local DeriveWatch* watch = nullptr;

struct HostChild {
  std::mutex mutex;
  std::optional<Child> child;
  /// Stands for the plan that the child holds.
  std::weak_ptr<const Program> known;

  void revive() {
    if (child && child->alive()) return;
    known.reset();
    child.emplace();
  }

  Reply ask(const Request& request, const Manifest& manifest, double seconds, const char* subject,
            const std::function<bool()>& abandoned = {}) {
    try {
      Reply reply = child.value().ask(request, {seconds, abandoned});
      (void)std::fputs(child.value().take_output().c_str(), stderr);
      return reply;
    } catch (const Death& death) {
      Source source = source_with(manifest, model_files(manifest));
      source.paths["model.cpp"] = manifest.folder / "host";
      throw ModelFault(describe(death, source, seconds, subject));
    }
  }
};

}  // namespace

std::shared_ptr<const Plan> make_plan_in_child(const Experiment& experiment,
                                               const Manifest& manifest) {
  // Compiled here, so that the limit is for the model's own code alone.
  (void)HostPart::load(manifest);
  double seconds = manifest.limits.call_seconds + 1;
  for (const auto& [name, file] : experiment.data) {
    std::error_code missing;
    const std::uintmax_t bytes = std::filesystem::file_size(file, missing);
    if (!missing) seconds += static_cast<double>(bytes) / input_bytes_per_second;
  }
  static HostChild planner;
  const std::lock_guard lock(planner.mutex);
  planner.revive();
  return std::get<std::shared_ptr<const Plan>>(
      planner.ask(PlanRequest{experiment}, manifest, seconds, "throng_prepare"));
}

Derived derive_in_child(const Plan& plan, const DerivationInput& input) {
  const auto nothing = [&] { return Derived{std::vector<Estimate>(plan.derived.size())}; };
  if (watch != nullptr && !watch->fault_.empty()) return nothing();
  // Another child than the planner, so that a run never waits for the form's checks.
  static HostChild deriver;
  const std::lock_guard lock(deriver.mutex);
  deriver.revive();
  DeriveRequest request{.input = input};
  if (deriver.known.lock() != plan.program) request.plan = {std::shared_ptr<void>(), &plan};
  deriver.known = plan.program;
  const auto abandoned = [due = std::chrono::steady_clock::now() + honest_derivation] {
    return watch != nullptr && *watch->cancelled_ && std::chrono::steady_clock::now() > due;
  };
  try {
    return std::get<Derived>(deriver.ask(
        request, plan.manifest, plan.manifest.limits.call_seconds + 1, "throng_derive", abandoned));
  } catch (const ModelFault& fault) {
    if (watch == nullptr) throw;
    watch->fault_ = fault.what();
  } catch (const Abandoned&) {
    watch->fault_ = "the run was stopped while throng_derive was still in one call";
  }
  return nothing();
}

DeriveWatch::DeriveWatch(const std::atomic<bool>& cancelled) : cancelled_(&cancelled) {
  watch = this;
}

DeriveWatch::~DeriveWatch() { watch = nullptr; }

void DeriveWatch::heed() {
  if (watch != nullptr && !watch->fault_.empty()) throw ModelFault(watch->fault_);
}

}  // namespace throng
