#include "ui/views/plots.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "ui/base/wording.hpp"

namespace throng::ui {
namespace {

using Kind = Trace::Kind;

/// As many as there are colours.
constexpr std::size_t named_lanes = 8;

/// Says why the followed output has nothing to draw, where waiting would not help.
Plot output_plot(const Shown& shown, const QString& title) {
  Plot plot{.title = title};
  if (shown.result->instances > 0 || is_over(shown.result->status)) {
    plot.if_empty = "This output has no values.";
  }
  return plot;
}

Scale count_scale(const Result& result) {
  Scale scale{.title = capitalised(result.provenance->manifest.instances), .log = true};
  // The axis then stands still while the curve grows along it.
  const std::uint64_t end = is_over(result.status) ? result.instances : result.planned;
  // Less than a decade would have ticks between whole numbers.
  scale.includes = {std::max(10.0, static_cast<double>(end))};
  return scale;
}

/// The first few instances give a band so wide that it would flatten the rest.
std::size_t first_worth_showing(const Result& result) {
  const auto& counts = result.history_instances;
  const std::uint64_t least = std::min<std::uint64_t>(32, result.instances / 16);
  return std::ranges::lower_bound(counts, least) - counts.begin();
}

std::vector<double> from_index(const auto& values, std::size_t first) {
  return {values.begin() + std::min(first, values.size()), values.end()};
}

Plot timing_plot(const Shown& shown, const QString& title, const QString& quantity) {
  return {.title = title,
          .x = {.title = "Time since the first launch (s)",
                .includes = {0, shown.result->seconds.running}},
          .y = {.title = quantity, .includes = {0}},
          .if_empty = "No launch has been timed."};
}

using Launches = std::vector<LaunchTiming>;

/// Each device's launches, in order.
std::vector<Launches> lanes_of(const Result& result) {
  std::vector<Launches> lanes(std::max<std::size_t>(1, result.provenance->lanes.size()));
  for (const LaunchTiming& launch : result.launches) {
    if (launch.lane < lanes.size()) lanes[launch.lane].push_back(launch);
  }
  return lanes;
}

double busy_seconds(const LaunchTiming& launch) {
  return launch.kernel_seconds + launch.reduce_seconds;
}

/// A trace of `value(launch, seconds)`, where `seconds` run until the next launch begins.
template <class Value>
Trace launch_trace(const Launches& launches, const QString& name, int colour, Value value) {
  // A handful of launches would not make a line.
  Trace trace{
      .kind = launches.size() < 8 ? Kind::dots : Kind::line, .name = name, .colour = colour};
  for (std::size_t i = 0; i < launches.size(); ++i) {
    const LaunchTiming& launch = launches[i];
    const double busy = busy_seconds(launch);
    const double gap = i + 1 < launches.size() ? launches[i + 1].start - launch.start : busy;
    trace.x.push_back(launch.start);
    trace.y.push_back(value(launch, std::max(gap, busy)));
  }
  return trace;
}

/// The same for each device, in its own colour.
template <class Value>
std::vector<Trace> lane_traces(const Result& result, Value value) {
  const std::vector<std::string>& names = result.provenance->lanes;
  std::vector<Trace> traces;
  for (const Launches& launches : lanes_of(result)) {
    const std::size_t lane = traces.size();
    const bool named = !names.empty() && names.size() <= named_lanes;
    traces.push_back(launch_trace(launches, named ? device_title(names[lane]) : QString(),
                                  static_cast<int>(lane), value));
  }
  return traces;
}

auto milliseconds_of(double LaunchTiming::* seconds) {
  return [seconds](const LaunchTiming& launch, double) {
    return 1000 * launch.*seconds / static_cast<double>(launch.launches);
  };
}

/// A row for each device, with a bar while it was at work.
Plot lanes_plot(const Shown& shown) {
  const Result& result = *shown.result;
  const std::vector<Launches> lanes = lanes_of(result);
  Plot plot = timing_plot(shown, "Each device at work, and its share of the instances", {});
  plot.y.includes = {-0.4, static_cast<double>(lanes.size()) - 0.6};
  const double all = instances_per_second(result) * result.seconds.running;
  for (std::size_t lane = lanes.size(); lane-- > 0;) {
    Trace bars{.kind = Kind::bars, .colour = static_cast<int>(lane)};
    double instances = 0;
    for (const LaunchTiming& launch : lanes[lane]) {
      bars.left.push_back(launch.start);
      bars.x.push_back(launch.start + busy_seconds(launch));
      bars.y.push_back(static_cast<double>(plot.y.labels.size()));
      instances += launch.instances;
    }
    plot.y.labels << device_title(result.provenance->lanes[lane]) + ": " +
                         percent_text(instances / all);
    plot.traces.push_back(std::move(bars));
  }
  return plot;
}

}  // namespace

Plot running_mean_plot(const Shown& shown) {
  const Result& result = *shown.result;
  Plot plot = output_plot(shown, "Running mean");
  const ScalarSummary* output = result.scalar(shown.output);
  if (output == nullptr) return plot;
  plot.x = count_scale(result);
  plot.y.title = title_of(*output);
  const std::size_t first = first_worth_showing(result);
  const Trace mean{.kind = result.history_instances.size() == 1 ? Kind::dots : Kind::line,
                   .x = from_index(result.history_instances, first),
                   .y = from_index(output->mean_history, first)};
  const std::vector<double> errors = from_index(output->error_history, first);
  Trace band{.kind = Kind::band, .name = "95% interval", .x = mean.x};
  for (std::size_t i = 0; i < std::min(mean.y.size(), errors.size()); ++i) {
    band.y.push_back(mean.y[i] + interval_95 * errors[i]);
    band.low.push_back(mean.y[i] - interval_95 * errors[i]);
  }
  plot.traces = {band, mean};
  return plot;
}

Plot error_plot(const Shown& shown) {
  const Result& result = *shown.result;
  Plot plot = output_plot(shown, "Error of the mean");
  const ScalarSummary* output = result.scalar(shown.output);
  if (output == nullptr) return plot;
  if (output->error == 0) plot.if_empty = "Every instance gave the same value: there is no error.";
  if (result.planned == 1) plot.if_empty = "A single instance has no error.";
  plot.x = count_scale(result);
  plot.y = {.title = titled("Standard error", {}, output->unit), .log = true};
  const std::size_t first = first_worth_showing(result);
  const Trace error{.name = "Measured",
                    .x = from_index(result.history_instances, first),
                    .y = from_index(output->error_history, first)};
  Trace guide{.kind = Kind::dashed, .name = "1/√N", .colour = -1};
  if (!error.x.empty()) {
    guide.x = {error.x.front(), plot.x.includes[0]};
    for (const double count : guide.x) {
      guide.y.push_back(output->error * std::sqrt(error.x.back() / count));
    }
  }
  plot.traces = {error, guide};
  return plot;
}

Plot histogram_plot(const Shown& shown) {
  Plot plot = output_plot(shown, "Distribution");
  const ScalarSummary* output = shown.result->scalar(shown.output);
  if (output == nullptr) return plot;
  if (output->derived) {
    plot.if_empty = "This output is worked out from the whole ensemble, so it has no distribution.";
  } else if (output->min == output->max) {
    plot.if_empty = QString("Every instance gave %1.").arg(rounded(output->min, 8));
    return plot;
  }
  const Histogram& histogram = output->histogram;
  const std::span counts(histogram.counts);
  const std::uint64_t total =
      std::accumulate(counts.begin(), counts.end(), histogram.below + histogram.above);
  if (total == 0 || histogram.edges.size() != counts.size() + 1) return plot;

  // Bins that hold next to nothing are trimmed from the ends, and the rest merged into bars.
  std::size_t first = 0;
  std::size_t last = counts.size();
  std::uint64_t below = histogram.below;
  std::uint64_t above = histogram.above;
  const std::uint64_t trim = total / 2000;
  while (first + 1 < last && below + counts[first] <= std::max(trim, below)) {
    below += counts[first++];
  }
  while (first + 1 < last && above + counts[last - 1] <= std::max(trim, above)) {
    above += counts[--last];
  }
  const auto most_bars = std::clamp(static_cast<std::size_t>(std::sqrt(total)), 8UL, 100UL);
  const std::size_t merged = (last - first - 1) / most_bars + 1;
  Trace bars{.kind = Kind::area};
  for (std::size_t bin = first; bin < last; bin += merged) {
    const std::size_t end = std::min(bin + merged, last);
    const auto held = counts.subspan(bin, end - bin);
    // A density, so that runs whose bars differ in width can be laid over each other.
    const double density = std::accumulate(held.begin(), held.end(), 0.0) /
                           static_cast<double>(total) /
                           (histogram.edges[end] - histogram.edges[bin]);
    bars.x.insert(bars.x.end(), {histogram.edges[bin], histogram.edges[end]});
    bars.y.insert(bars.y.end(), {density, density});
  }
  bars.low.resize(bars.y.size());
  if (below + above > 0) {
    const double outside = 100 * static_cast<double>(below + above) / static_cast<double>(total);
    plot.title += QString(" (%1% not shown)").arg(rounded(outside, 2));
  }
  plot.x.title = title_of(*output);
  plot.y.title = "Probability density";
  plot.traces = {bars};
  for (std::size_t i = 0; i < std::min(output->quantiles.size(), quantile_levels.size()); ++i) {
    const double level = quantile_levels.at(i);
    if (level != 0.025 && level != 0.5 && level != 0.975) continue;
    plot.marks.push_back({output->quantiles[i], rounded(100 * level) + "%"});
  }
  return plot;
}

Plot launch_plot(const Shown& shown) {
  Plot plot = timing_plot(shown, "Launches", "Duration (ms)");
  if (!shown.result->provenance->lanes.empty()) {
    plot.traces = lane_traces(*shown.result, milliseconds_of(&LaunchTiming::kernel_seconds));
    return plot;
  }
  const auto add = [&](const QString& name, int colour, double LaunchTiming::* seconds) {
    plot.traces.push_back(
        launch_trace(shown.result->launches, name, colour, milliseconds_of(seconds)));
  };
  add("Model", 0, &LaunchTiming::kernel_seconds);
  add("Reduce", 1, &LaunchTiming::reduce_seconds);
  if (shown.result->seconds.copy > 0) add("Copy", 2, &LaunchTiming::copy_seconds);
  return plot;
}

Plot throughput_plot(const Shown& shown) {
  Plot plot = timing_plot(shown, "Throughput", count_scale(*shown.result).title + " per second");
  plot.traces = lane_traces(*shown.result, [](const LaunchTiming& launch, double seconds) {
    return launch.instances / seconds;
  });
  return plot;
}

Plot busy_plot(const Shown& shown) {
  if (!shown.result->provenance->lanes.empty()) return lanes_plot(shown);
  Plot plot = timing_plot(shown, device_kind(*shown.result) + " busy", "Share of wall time (%)");
  plot.y.includes = {0, 100};
  plot.traces = lane_traces(*shown.result, [](const LaunchTiming& launch, double seconds) {
    return 100 * busy_seconds(launch) / seconds;
  });
  return plot;
}

double instances_per_second(const Result& result) {
  double work = 0;
  for (const LaunchTiming& launch : result.launches) work += launch.instances;
  return work / result.seconds.running;
}

QString device_kind(const Result& result) {
  return result.provenance->device.starts_with("gpu") ? "GPU" : "CPU";
}

double busy_share(const Result& result) {
  return result.seconds.running > 0 ? result.seconds.kernel / result.seconds.running : unknown;
}

}  // namespace throng::ui
