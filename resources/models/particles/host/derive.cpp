// The figures and diagnostics that need all replicas at once.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "../layout.hpp"
#include "throng/host.hpp"

namespace particles {
namespace {

using throng::Means;

constexpr double largest_r_hat = 1.01;
/// The autocorrelation is summed out to this many autocorrelation times.
constexpr double window_times = 6;
constexpr double fewest_effective_ghosts = 100;
constexpr double fewest_screening_lengths = 4;

double mean(const Means& means, const std::string& output) { return means.of(output).front(); }

/// Chains with different parameters have different means, so they cannot be pooled.
bool chains_differ(const Means& means) {
  return std::ranges::any_of(
      std::array{"density", "temperature", "cutoff", "coupling", "screening"},
      [&](const char* name) { return means.drawn(name); });
}

/// The variance of the chains' means. Where chains differ, each one's halves stand in for it.
double variance_between(const Means& means) {
  if (chains_differ(means)) return mean(means, "halves_apart");
  return std::max(0.0,
                  mean(means, "series_mean_squared") - std::pow(mean(means, "series_mean"), 2));
}

void derive_heat_capacity(Means& means) {
  const double pooled = means.parameter("count") *
                        (mean(means, "series_variance") + variance_between(means)) /
                        std::pow(means.parameter("temperature"), 2);
  const double capacity = chains_differ(means) ? mean(means, "own_heat_capacity") : pooled;
  means.set("heat_capacity", means.prepared("hard_spheres") != 0 ? 0 : capacity);
}

/// In samples. With blocks of one sample this is 1/2 + the sum of C(t) / C(0); longer blocks sum
/// the same covariances a block at a time.
double autocorrelation_time(const Means& means) {
  const double between = variance_between(means);
  const double variance = mean(means, "series_variance") + between;
  const double block = means.prepared("block_length");
  const std::span<const double> covariance = means.of("covariance");
  const auto lags =
      std::min(covariance.size(), static_cast<std::size_t>(means.prepared("samples") / block));
  double time = block * (covariance[0] + between) / variance / 2;
  for (std::size_t lag = 1; lag < lags; ++lag) {
    if (lag > 1 && static_cast<double>(lag) * block >= window_times * time) break;
    time += block * (covariance[lag] + between) / variance;
  }
  return std::max(time, 0.5);
}

double r_hat(const Means& means) {
  const double samples = means.prepared("samples") / 2;
  const double halves = 2 * means.count();
  const double apart = mean(means, "halves_apart");
  const double between =
      chains_differ(means) ? 2 * apart : (variance_between(means) + apart) * halves / (halves - 1);
  return std::sqrt((samples - 1) / samples + between / mean(means, "half_variance"));
}

void judge_mixing(Means& means) {
  if (means.prepared("samples") < 4) {
    means.warn("There are too few sweeps to tell whether the chains have mixed.");
    return;
  }
  double time = 0.5;
  double ratio = 1;
  // A series that never changes, such as the energy of an ideal gas, has nothing to mix.
  if (mean(means, "half_variance") > 0) {
    time = autocorrelation_time(means);
    ratio = r_hat(means);
  }
  means.set("autocorrelation_time", time * means.prepared("sweeps_per_sample"));
  means.set("r_hat", ratio);
  if (ratio > largest_r_hat) {
    means.warn(fmt::format(
        "R-hat is {:.3f}, above {}: the chains have not mixed. Raise sweeps, and equilibration too "
        "if the traces drift. More replicas will not help.",
        ratio, largest_r_hat));
  }
}

void derive_chemical_potential(Means& means) {
  const double weight = mean(means, "ghost_weight");
  if (weight <= 0 || std::log(weight) > largest_log_weight - 50) {
    means.warn(
        "Widom's insertions give no chemical potential at this density and temperature. Set "
        "insertions to 0 to leave it out.");
    return;
  }
  means.set("chemical_potential", -std::log(weight));
  const double ghosts =
      means.count() * means.prepared("measurements") * means.parameter("insertions");
  const double effective = ghosts * weight * weight / mean(means, "ghost_weight_squared");
  if (effective < fewest_effective_ghosts) {
    means.warn(fmt::format(
        "The chemical potential rests on about {:.0f} of {:.0f} insertions, so it and its error "
        "are unreliable. Raise insertions or the replicas, or set insertions to 0 to leave it out.",
        effective, ghosts));
  }
}

void judge_reaction_field(Means& means) {
  const double density = means.parameter("density");
  const double coupling = means.parameter("coupling") / means.parameter("temperature");
  const double lengths = std::sqrt(4 * std::numbers::pi * coupling * density) *
                         std::cbrt(means.parameter("count") / density) / 2;
  if (coupling > 0 && lengths < fewest_screening_lengths) {
    means.warn(fmt::format(
        "Half the box is only {:.2g} Debye lengths, and below {} the reaction field is inaccurate. "
        "Raise count, or set electrostatics to \"ewald\".",
        lengths, fewest_screening_lengths));
  }
}

}  // namespace
}  // namespace particles

void throng_derive(throng::Means& means) {
  if (means.prepared("widom") != 0) particles::derive_chemical_potential(means);
  if (means.prepared("reaction_field") != 0) particles::judge_reaction_field(means);
  if (means.parameter("sweeps") == 0) return;
  particles::derive_heat_capacity(means);
  particles::judge_mixing(means);
}
