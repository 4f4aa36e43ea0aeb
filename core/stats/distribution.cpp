#include "core/stats/distribution.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace throng {
namespace {

constexpr std::size_t equal_bins = 800;
/// Each of the pilot's outermost values is an edge, and then so many doublings of its range.
constexpr std::size_t tail_values = 24;
constexpr int tail_doublings = 40;

double value_of_key(u64 key) {
  return std::bit_cast<double>(key >> 63 != 0 ? key & ~(1ULL << 63) : ~key);
}

/// Interpolated between the order statistics, as NumPy and R do by default.
double sorted_quantile(const std::vector<double>& sorted, double level) {
  const double rank = level * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   rank - static_cast<double>(below));
}

/// Round edges that cover the bulk of the values; a long tail is left outside.
std::vector<double> round_edges(const std::vector<double>& sorted) {
  const double bulk_low = sorted_quantile(sorted, 0.005);
  const double bulk_high = sorted_quantile(sorted, 0.995);
  const double reach = bulk_high > bulk_low ? (bulk_high - bulk_low) / 3 : HUGE_VAL;
  const double low = std::max(sorted.front(), bulk_low - reach);
  const double high = std::min(sorted.back(), bulk_high + reach);
  const double wanted_bins =
      std::clamp(2 * std::sqrt(static_cast<double>(sorted.size())), 8.0, 100.0);
  const double size = std::max(std::abs(low), std::abs(high));
  const double least = high > low ? std::max(high / wanted_bins - low / wanted_bins, size * 1e-14)
                                  : std::max(size, 1e-3) / 1000;
  const double decade = std::pow(10.0, std::floor(std::log10(std::max(least, 1e-300))));
  double width = decade * (least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
  double offset = 0;
  if (size < 1e15 && std::ranges::all_of(sorted, [](double x) { return x == std::floor(x); })) {
    // Counts: every bin should hold the same number of whole numbers.
    width = std::max(width, 1.0);
    offset = -0.5;
  }
  std::vector<double> edges;
  double index = std::floor((low - offset) / width);
  if (index * width + offset > low) --index;
  for (; edges.empty() || edges.back() <= high; ++index) edges.push_back(index * width + offset);
  return edges;
}

}  // namespace

Distribution::Distribution(const DistributionState& state) {
  add(state.pilot);
  if (counts_.size() != state.counts.size()) {
    throw Refusal({}, "the earlier run binned " + state.name + " in another way");
  }
  counts_ = state.counts;
  min_ = state.min;
  max_ = state.max;
}

DistributionState Distribution::state(std::string name) const {
  return {std::move(name), pilot_, counts_, min_, max_};
}

void Distribution::add(std::span<const double> values) {
  for (const double value : values) {
    if (std::isnan(value)) continue;
    // Adding zero turns -0 into 0, as a device's keys do.
    if (has_edges()) {
      count(value + 0.0);
    } else {
      pilot_.push_back(value + 0.0);
      if (pilot_.size() == pilot_size) fix_edges();
    }
  }
}

std::size_t Distribution::bin_of(double value) const {
  // As std::upper_bound, whose branches random values would defeat half of the time.
  std::size_t bin = 0;
  for (std::size_t left = edges_.size(); left > 1; left -= left / 2) {
    bin += left / 2 * static_cast<std::size_t>(edges_[bin + left / 2 - 1] <= value);
  }
  return bin + static_cast<std::size_t>(!edges_.empty() && edges_[bin] <= value);
}

std::pair<double, double> Distribution::extent_of(std::size_t bin) const {
  return {bin == 0 ? min_ : std::max(min_, edges_[bin - 1]),
          bin == edges_.size() ? max_ : std::min(max_, std::nextafter(edges_[bin], -HUGE_VAL))};
}

bool Distribution::take_out(std::span<const double> values) {
  return std::ranges::all_of(values, [&](double value) {
    return std::isnan(value) || (value >= min_ && value <= max_ && counts_[bin_of(value)]-- > 0);
  });
}

void Distribution::add_bins_of(const Distribution& other) {
  if (!other.has_edges()) return;
  if (!has_edges()) throw Refusal({}, "a result is damaged: it lists fewer values than it counted");
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
  for (std::size_t from = 0; from < other.counts_.size(); ++from) {
    const std::uint64_t count = other.counts_[from];
    if (count == 0) continue;
    const auto [low, high] = other.extent_of(from);
    const std::size_t last = bin_of(high);
    std::uint64_t placed = 0;
    for (std::size_t to = bin_of(low); to < last; ++to) {
      const double share = (edges_[to] - low) / (high - low);
      const auto below = static_cast<std::uint64_t>(
          std::round(static_cast<double>(count) * std::fmin(share, 1.0)));
      counts_[to] += below - std::exchange(placed, below);
    }
    counts_[last] += count - placed;
  }
}

void Distribution::count(double value) {
  ++counts_[bin_of(value)];
  min_ = std::min(min_, value);
  max_ = std::max(max_, value);
}

void Distribution::add(const engine::Bins& bins) {
  for (std::size_t bin = 0; bin < counts_.size(); ++bin) counts_[bin] += bins.counts[bin];
  if (bins.largest == 0) return;
  min_ = std::min(min_, value_of_key(~bins.smallest_complement));
  max_ = std::max(max_, value_of_key(bins.largest));
}

void Distribution::fix_edges() {
  std::ranges::sort(pilot_);
  const std::size_t size = pilot_.size();
  edges_ = shown_edges_ = round_edges(pilot_);
  const auto add_edge = [&](std::size_t rank) {
    const double value = pilot_[rank];
    edges_.push_back(value);
    // A value that recurs gets a bin to itself, so that a quantile can be exactly that value.
    const auto same = std::ranges::equal_range(pilot_, value);
    if (same.size() > 1) edges_.push_back(std::nextafter(value, HUGE_VAL));
  };
  for (std::size_t bin = 1; bin < equal_bins; ++bin) add_edge(bin * size / equal_bins);
  for (std::size_t rank = 0; rank < std::min(tail_values, size); ++rank) {
    add_edge(rank);
    add_edge(size - 1 - rank);
  }
  const double range = shown_edges_.back() - shown_edges_.front();
  for (int doubling = -8; doubling < tail_doublings - 8; ++doubling) {
    edges_.push_back(pilot_.front() - std::ldexp(range, doubling));
    edges_.push_back(pilot_.back() + std::ldexp(range, doubling));
  }
  std::ranges::sort(edges_);
  edges_.erase(std::unique(edges_.begin(), edges_.end()), edges_.end());
  counts_.resize(edges_.size() + 1);
  for (const double value : pilot_) count(value);
}

std::vector<u64> Distribution::edge_keys() const {
  std::vector<u64> keys(engine::bin_count, ~0ULL);
  std::ranges::transform(edges_, keys.begin(),
                         [](double edge) { return engine::ordered_key(std::bit_cast<u64>(edge)); });
  return keys;
}

double Distribution::quantile(double level) const {
  const std::uint64_t total = std::reduce(counts_.begin(), counts_.end());
  if (total == pilot_.size()) return sorted_quantile(pilot_, level);
  double rank = level * static_cast<double>(total);
  std::size_t bin = 0;
  for (; rank > static_cast<double>(counts_[bin]); ++bin) rank -= static_cast<double>(counts_[bin]);
  const auto [low, high] = extent_of(bin);
  return std::lerp(low, high, rank / static_cast<double>(counts_[bin]));
}

Histogram Distribution::histogram() const {
  Histogram histogram{.edges = shown_edges_};
  histogram.counts.resize(shown_edges_.size() - 1);
  histogram.below = counts_.front();
  for (std::size_t bin = 1; bin < counts_.size(); ++bin) {
    const auto shown = static_cast<std::size_t>(
        std::ranges::upper_bound(shown_edges_, edges_[bin - 1]) - shown_edges_.begin());
    (shown == 0                     ? histogram.below
     : shown == shown_edges_.size() ? histogram.above
                                    : histogram.counts[shown - 1]) += counts_[bin];
  }
  return histogram;
}

void Distribution::summarise(ScalarSummary& summary) const {
  if (pilot_.empty()) return;
  if (!has_edges()) {
    Distribution provisional = *this;
    provisional.fix_edges();
    provisional.summarise(summary);
    return;
  }
  summary.min = min_;
  summary.max = max_;
  for (const double level : quantile_levels) summary.quantiles.push_back(quantile(level));
  summary.histogram = histogram();
}

}  // namespace throng
