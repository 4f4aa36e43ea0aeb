#include "core/workshop/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/device/cpu_device.hpp"
#include "core/workshop/replay.hpp"

namespace throng {
namespace {

using Verdict = Finding::Verdict;

constexpr std::uint32_t checked_instances = engine::sampled_replicas;
constexpr double seconds_for_each_run = 10;
/// Of an output's largest magnitude: some million roundings of a double, some thousand of a float.
constexpr double double_tolerance = 1e-9;
constexpr double single_tolerance = 1e-3;

/// Where two runs of the same instances differ by more than a tolerance.
struct Parting {
  std::size_t values = 0;
  std::size_t instances = 0;
  double largest = 0;
  /// The earliest, as a share of its series. Scalars and failures come after any series.
  double when = 3;
  std::string where{};
  /// Whether the difference had been growing before.
  bool gradual = false;
};

double gap_between(double a, double b, double scale) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isfinite(a - b) && scale > 0 ? std::abs(a - b) / scale : 1;
}

double magnitude(double so_far, double value) {
  return std::isfinite(value) ? std::max(so_far, std::abs(value)) : so_far;
}

class Comparison {
 public:
  Comparison(const Replay& reference, const Replay& other, double tolerance)
      : reference_(reference), whole_(reference.finished && other.finished), tolerance_(tolerance) {
    for (std::size_t i = 0; i < reference.instances.size(); ++i) {
      parted_ = false;
      compare(reference.instances[i], other.instances[i]);
      found.instances += parted_ ? 1 : 0;
    }
  }

  Parting found;

 private:
  void note(double when, std::uint64_t replica, const std::string& what, bool gradual) {
    parted_ = true;
    if (when >= found.when) return;
    found.when = when;
    found.where = fmt::format("instance {}, where {}", replica, what);
    found.gradual = gradual;
  }

  /// Whether they agree.
  bool weigh(double gap) {
    ++found.values;
    found.largest = std::max(found.largest, gap);
    return gap <= tolerance_;
  }

  void compare(std::uint64_t replica, const ArraySummary& a, const ArraySummary& b) {
    double scale = 0;
    for (const double value : a.mean) scale = magnitude(scale, value);
    double before = 0;
    for (std::size_t cell = 0; cell < a.mean.size(); ++cell) {
      if (!whole_ && std::isnan(a.mean[cell] + b.mean[cell])) continue;
      const double gap = gap_between(a.mean[cell], b.mean[cell], scale);
      if (!weigh(gap)) {
        return note(static_cast<double>(cell) / static_cast<double>(a.mean.size()), replica,
                    fmt::format("{} is {:.12g} against {:.12g}", cell_name(a, cell), a.mean[cell],
                                b.mean[cell]),
                    before > gap / 1000);
      }
      before = std::max(before, gap);
    }
  }

  void compare(const InstanceOutcome& a, const InstanceOutcome& b) {
    for (const ArraySummary& series : a.series) {
      const ArraySummary* same = find_named(b.series, series.name);
      if (same != nullptr && same->axes == series.axes) compare(a.replica, series, *same);
    }
    if (!whole_) return;
    if (!weigh(a.failure == b.failure ? 0 : 1)) {
      return note(1, a.replica, "only one fails: " + (a.failure.empty() ? b : a).failure, false);
    }
    for (std::size_t k = 0; k < std::min(a.scalars.size(), b.scalars.size()); ++k) {
      double scale = 0;
      for (const InstanceOutcome& any : reference_.instances)
        scale = magnitude(scale, any.scalars[k].value);
      if (weigh(gap_between(a.scalars[k].value, b.scalars[k].value, scale))) continue;
      note(2, a.replica,
           fmt::format("{} is {:.12g} against {:.12g}", a.scalars[k].name, a.scalars[k].value,
                       b.scalars[k].value),
           false);
    }
  }

  const Replay& reference_;
  bool whole_;
  double tolerance_;
  bool parted_ = false;
};

Finding finding_on_checks(const Replay& checked) {
  Finding finding{"Memory and arithmetic"};
  const auto failed = std::ranges::find_if(
      checked.instances, [](const InstanceOutcome& one) { return !one.failure.empty(); });
  if (!checked.fault.empty()) return {finding.subject, Verdict::failed, checked.fault};
  finding.sentence = fmt::format(
      "No bad index, stray address or overflow showed in {} {} instances on the CPU.",
      checked.finished ? "the first" : "the first " + duration(seconds_for_each_run) + " of",
      checked.instances.size());
  if (failed != checked.instances.end()) {
    finding.verdict = Verdict::caution;
    finding.sentence +=
        fmt::format(" But instance {} failed: {}.", failed->replica, failed->failure);
  }
  return finding;
}

/// `parted` is the verdict and the closing words, should they part.
Finding finding_on(const Replay& reference, const Replay& other, double tolerance,
                   const std::function<Finding(const Parting&)>& parted,
                   const std::string& subject) {
  if (!other.fault.empty()) return {subject, Verdict::failed, other.fault};
  const Parting found = Comparison(reference, other, tolerance).found;
  if (found.values == 0) {
    return {subject, Verdict::skipped,
            fmt::format("The instances take longer than {}, and wrote no sample output to compare "
                        "on the way. Check a shorter run.",
                        duration(seconds_for_each_run))};
  }
  if (found.instances == 0) {
    const char* extent = reference.finished && other.finished ? "" : ", as far as they got";
    return {subject, Verdict::passed,
            found.largest == 0 ? fmt::format("They agree in every digit{}.", extent)
                               : fmt::format("They agree to {:.0f} digits{}.",
                                             std::floor(-std::log10(found.largest)), extent)};
  }
  const Finding closing = parted(found);
  return {subject, closing.verdict,
          fmt::format("They differ in {} of {} instances, and first part in {}. {}",
                      found.instances, reference.instances.size(), found.where, closing.sentence)};
}

}  // namespace

std::string name_of(Finding::Verdict verdict) {
  return std::array{"passed", "skipped", "caution", "failed"}.at(static_cast<std::size_t>(verdict));
}

std::vector<Finding> check_model(Engine& engine, const Experiment& experiment,
                                 const std::function<bool()>& abandoned) {
  const bool uses_single = make_plan(experiment)->precision == Precision::single_precision;
  DeviceOffer gpu = engine.choose(experiment);
  if (!gpu.is_gpu()) gpu = engine.choose({});
  const auto run = [&](const DeviceOffer& device, Precision precision,
                       Source::Build build = Source::Build::fast) {
    Experiment variant = experiment;
    variant.precision = precision;
    return replay(variant, device,
                  {.draws_all = true,
                   .count = checked_instances,
                   .build = build,
                   .prints = false,
                   .seconds = seconds_for_each_run,
                   .abandoned = abandoned});
  };
  const Replay checked = run(cpu_offer(), Precision::double_precision, Source::Build::checked);
  std::vector findings{finding_on_checks(checked)};
  if (!checked.fault.empty() || abandoned()) return findings;
  const Replay reference = run(cpu_offer(), Precision::double_precision);
  if (!reference.fault.empty()) return {finding_on_checks(reference)};
  // The checked build rounds differently, so it shows how much this model makes of rounding.
  const bool touchy = Comparison(reference, checked, double_tolerance / 100).found.instances > 0;

  const std::string devices = "CPU against GPU";
  const auto on_devices = [&](const Parting& found) -> Finding {
    if (touchy || found.gradual) {
      return {"", Verdict::caution,
              "The model magnifies rounding, as a chaotic one does, or reads a variable that it "
              "never set. Trust the statistics of an ensemble, not single instances."};
    }
    return {
        "", Verdict::failed,
        "Rounding does not explain that. Look for a variable that is read before it is set, two "
        "random draws in one expression, or lanes of a team that lack a sync()."};
  };
  findings.push_back(
      gpu.is_gpu() ? finding_on(reference, run(gpu, Precision::double_precision), double_tolerance,
                                on_devices, devices)
                   : Finding{devices, Verdict::skipped,
                             "There is no GPU to compare. " + engine.devices().no_gpu_reason});

  const auto on_precisions = [&](const Parting& /*found*/) -> Finding {
    return {"", uses_single ? Verdict::caution : Verdict::passed,
            uses_single ? "This experiment uses single: see that a whole ensemble in double gives "
                          "the same statistics."
                        : "Keep to double, as this experiment does, unless whole ensembles agree."};
  };
  const std::string precisions = "Double against single";
  try {
    findings.push_back(finding_on(reference, run(gpu, Precision::single_precision),
                                  single_tolerance, on_precisions, precisions));
  } catch (const Refusal& refusal) {
    findings.push_back({precisions, uses_single ? Verdict::failed : Verdict::skipped,
                        std::string("It does not run in single precision: ") + refusal.what()});
  }
  return findings;
}

}  // namespace throng
