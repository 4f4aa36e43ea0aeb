// Runs the host part of a model that is not shipped in a child process. Any thread may call these.
#pragma once

#include <atomic>
#include <memory>

#include "core/stats/derivation.hpp"

namespace throng {

/// As `make_plan`. If the host part crashes or never ends, it throws a ModelFault.
[[nodiscard]] std::shared_ptr<const Plan> make_plan_in_child(const Experiment& experiment,
                                                             const Manifest& manifest);
/// As `derive_outputs`.
[[nodiscard]] Derived derive_in_child(const Plan& plan, const DerivationInput& input);

/// While one lasts, `derive_in_child` on its thread gives up soon after `cancelled` is set, and
/// keeps a fault here in place of throwing it. From then on it answers at once that nothing is
/// known, so that the instances which were counted can still be summarised.
class DeriveWatch {
 public:
  explicit DeriveWatch(const std::atomic<bool>& cancelled);
  DeriveWatch(const DeriveWatch&) = delete;
  DeriveWatch& operator=(const DeriveWatch&) = delete;
  ~DeriveWatch();

  /// Throws the ModelFault, if there was one on this thread.
  static void heed();

 private:
  friend Derived derive_in_child(const Plan& plan, const DerivationInput& input);

  const std::atomic<bool>* cancelled_;
  std::string fault_;
};

}  // namespace throng
