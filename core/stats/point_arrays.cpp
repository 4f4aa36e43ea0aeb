#include "core/stats/point_arrays.hpp"

#include <algorithm>
#include <cmath>
#include <future>

#include "core/base/pages.hpp"
#include "core/base/text.hpp"

namespace throng {
namespace {

/// Cells that are worth a second thread.
constexpr std::size_t large_tally = std::size_t{1} << 20;

std::shared_ptr<ArraySummary> describe(const Output& output) {
  return std::make_shared<ArraySummary>(ArraySummary{.name = output.name,
                                                     .label = output.label,
                                                     .unit = output.unit,
                                                     .axes = output.axes,
                                                     .observed = output.observed});
}

std::vector<double> scaled(std::span<const float> quanta, double factor) {
  std::vector<double> values;
  values.reserve(quanta.size());
  prefer_huge_pages(values.data(), quanta.size() * sizeof(double));
  for (const float cell : quanta) values.push_back(cell * factor);
  return values;
}

/// Those that are not hidden.
std::vector<std::shared_ptr<ArraySummary>> tallies_of(const Plan& plan, const BatchResult& result) {
  std::vector<std::shared_ptr<ArraySummary>> tallies;
  const TallyLayout& layout = plan.program->tallies;
  for (std::size_t i = 0; i < plan.tallies.size(); ++i) {
    const Output& output = plan.tallies[i];
    if (output.hidden) continue;
    const double factor = layout.worth(i);
    const auto& summary = tallies.emplace_back(describe(output));
    auto error = std::async(output.cells > large_tally ? std::launch::async : std::launch::deferred,
                            scaled, result.tally_error.subspan(output.first, output.cells), factor);
    summary->mean = scaled(result.tally_mean.subspan(output.first, output.cells), factor);
    summary->error = error.get();
  }
  return tallies;
}

}  // namespace

void pool_tally(ArraySummary& tally, const ArraySummary& earlier, double share) {
  for (std::size_t i = 0; i < tally.mean.size(); ++i) {
    // A part has no error where nothing reached the cell, or where it was all one batch. The other
    // part's then stands for both.
    const double old = earlier.error.at(i);
    const double fresh = tally.error[i];
    const bool both = !std::isnan(old) && !std::isnan(fresh);
    const double weight = std::isnan(old) ? 1 - share : share;
    const double other_mean = std::isnan(old) ? earlier.mean.at(i) : tally.mean[i];
    tally.error[i] = both ? std::hypot(share * old, (1 - share) * fresh)
                          : std::fmax(old, fresh) * (other_mean == 0 ? weight : std::sqrt(weight));
    tally.mean[i] = std::lerp(tally.mean[i], earlier.mean.at(i), share);
  }
}

void set_moments(ArraySummary& array, std::span<const engine::Moments> cells) {
  for (auto* figures : {&array.mean, &array.error, &array.deviation}) figures->resize(cells.size());
  std::ranges::transform(cells, array.mean.begin(), mean_of);
  std::ranges::transform(cells, array.error.begin(), error_of);
  std::ranges::transform(cells, array.deviation.begin(), deviation_of);
}

PointArrays::PointArrays(const Plan& plan, std::uint64_t replicas)
    : plan_(&plan),
      sample_axis_{.name = "sample", .label = "Instance"},
      quantiles_(plan.program->sketched_cells.size()) {
  for (std::uint64_t i = 0; i < std::min<std::uint64_t>(replicas, engine::sampled_replicas); ++i) {
    sample_axis_.values.push_back(static_cast<double>(i));
  }
  samples_.resize(sample_axis_.size() * plan.program->sample_cells, unknown);
}

void PointArrays::take_samples(const Batch& batch, std::span<const std::byte> cells) {
  const Program& program = *plan_->program;
  const std::size_t first = batch.shape.first_replica * program.sample_cells;
  const std::size_t end = std::min(samples_.size(), first + cells.size() / program.real_bytes());
  for (std::size_t i = first; i < end; ++i)
    samples_[i] = program.load_real(cells.data(), i - first);
}

void PointArrays::go_on_from(const Result& earlier) {
  for (const Output& output : plan_->samples) {
    const ArraySummary* kept = earlier.array(output.name);
    if (kept == nullptr) continue;
    const std::size_t replicas = std::min(kept->mean.size() / output.cells, sample_axis_.size());
    for (std::size_t replica = 0; replica < replicas; ++replica) {
      std::copy_n(&kept->mean[replica * output.cells], output.cells,
                  &samples_[replica * plan_->program->sample_cells + output.first]);
    }
  }
  for (const auto& summary : earlier.arrays) {
    if (find_named(plan_->tallies, summary->name) != nullptr) tallies_.push_back(summary);
  }
  quantiles_ = ArrayQuantiles(plan_->program->sketched_cells.size(), earlier.state->sketches);
  earlier_tallies_ = tallies_;
  tallied_ = earlier_tallied_ = earlier.state->tallied;
}

void PointArrays::take_tallies(const Batch& batch, const BatchResult& result) {
  if (result.tally_mean.empty()) return;
  tallied_ =
      earlier_tallied_ + batch.shape.first_replica + batch.shape.replicas - batch.tally_origin;
  tallies_.clear();
  for (const auto& summary : tallies_of(*plan_, result)) {
    for (const auto& earlier : earlier_tallies_) {
      if (earlier->name != summary->name) continue;
      pool_tally(*summary, *earlier,
                 static_cast<double>(earlier_tallied_) / static_cast<double>(tallied_));
    }
    tallies_.push_back(summary);
  }
}

std::vector<std::shared_ptr<const ArraySummary>> PointArrays::summarise(
    std::span<const engine::Moments> total) const {
  const Program& program = *plan_->program;
  std::vector<std::shared_ptr<const ArraySummary>> summaries;
  for (const Output& output : plan_->arrays) {
    if (output.hidden) continue;
    const auto summary = describe(output);
    set_moments(*summary, total.subspan(program.scalars + output.first, output.cells));
    if (output.first_sketched) {
      summary->quantiles = quantiles_.quantiles(*output.first_sketched, output.cells);
    }
    summaries.push_back(summary);
  }
  for (const Output& output : plan_->samples) {
    if (output.hidden) continue;
    const auto summary = describe(output);
    summary->axes.insert(summary->axes.begin(), sample_axis_);
    for (std::size_t replica = 0; replica < sample_axis_.size(); ++replica) {
      const double* row = &samples_[replica * program.sample_cells + output.first];
      summary->mean.insert(summary->mean.end(), row, row + output.cells);
    }
    summaries.push_back(summary);
  }
  summaries.insert(summaries.end(), tallies_.begin(), tallies_.end());
  return summaries;
}

}  // namespace throng
