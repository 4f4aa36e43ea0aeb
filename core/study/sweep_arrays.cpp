#include "core/study/sweep_arrays.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace throng {

SweepArrays::SweepArrays(const Plan& plan, const std::vector<Axis>& point_axes,
                         std::uint64_t points) {
  for (const auto* outputs : {&plan.arrays, &plan.tallies}) {
    for (const Output& output : *outputs) {
      if (output.hidden) continue;
      const std::uint64_t size = points * output.cells;
      if (cells() + size > cells_limit) {
        too_large_.insert(output.name);
        continue;
      }
      ArraySummary figures{output.name, output.label, output.unit, point_axes};
      for (Axis& axis : figures.axes) {
        // Pictures find their axes by name.
        if (find_named(output.axes, axis.name) != nullptr) axis.name = "swept_" + axis.name;
      }
      figures.axes.insert(figures.axes.end(), output.axes.begin(), output.axes.end());
      figures.mean.resize(size, unknown);
      figures.error.resize(size, unknown);
      if (outputs == &plan.arrays) figures.deviation.resize(size, unknown);
      if (!output.observed.empty()) figures.observed.resize(size, unknown);
      kept_.push_back({output.name, output, std::move(figures)});
    }
  }
}

void SweepArrays::reconcile(const Plan& plan) {
  for (const auto* outputs : {&plan.arrays, &plan.tallies}) {
    for (const Output& output : *outputs) {
      const Kept* kept = find_named(kept_, output.name);
      if (output.hidden || too_large_.contains(output.name)) continue;
      if (kept != nullptr && kept->output.axes == output.axes) continue;
      reshaped_.insert(output.name);
      std::erase_if(kept_, [&](const Kept& other) { return other.name == output.name; });
    }
  }
}

bool SweepArrays::keeps(const std::vector<Output>& outputs) const {
  return std::ranges::any_of(outputs, [&](const Output& output) {
    return !output.hidden && find_named(kept_, output.name) != nullptr;
  });
}

std::uint64_t SweepArrays::cells() const {
  std::uint64_t cells = 0;
  for (const Kept& kept : kept_) cells += kept.figures.mean.size();
  return cells;
}

std::vector<std::string> SweepArrays::tallies_left_out(const Plan& plan) const {
  std::vector<std::string> names;
  if (!keeps(plan.tallies)) return names;
  for (const Output& tally : plan.tallies) {
    if (!tally.hidden && find_named(kept_, tally.name) == nullptr) names.push_back(tally.name);
  }
  return names;
}

void SweepArrays::take_arrays(const Plan& plan, const PointFigures& figures) {
  for (Kept& kept : kept_) {
    const Output* output = find_named(plan.arrays, kept.name);
    if (output == nullptr || output->hidden || output->cells != kept.output.cells) continue;
    const std::size_t first = figures.point * output->cells;
    for (std::size_t i = 0; i < output->cells; ++i) {
      const engine::Moments& cell = figures.moments[plan.scalars.size() + output->first + i];
      kept.figures.mean[first + i] = mean_of(cell);
      kept.figures.error[first + i] = error_of(cell);
      kept.figures.deviation[first + i] = deviation_of(cell);
    }
    if (!kept.figures.observed.empty()) {
      std::ranges::copy(output->observed, &kept.figures.observed[first]);
    }
    kept.shown.reset();
  }
}

void SweepArrays::take_tallies(const Plan& plan, const Batch& batch, const BatchResult& result) {
  const TallyLayout& layout = plan.program->tallies;
  for (std::size_t i = 0; i < plan.tallies.size() && !result.tally_mean.empty(); ++i) {
    const Output& output = plan.tallies[i];
    Kept* kept = find_named(kept_, output.name);
    if (kept == nullptr || output.cells != kept->output.cells) continue;
    const double worth = layout.worth(i);
    for (std::size_t point = 0; point < batch.points; ++point) {
      const std::size_t from = point * layout.cells + output.first;
      const std::size_t to = (batch.shape.first_point + point) * output.cells;
      for (std::size_t cell = 0; cell < output.cells; ++cell) {
        kept->figures.mean[to + cell] = result.tally_mean[from + cell] * worth;
        kept->figures.error[to + cell] = result.tally_error[from + cell] * worth;
      }
      if (!kept->figures.observed.empty())
        std::ranges::copy(output.observed, &kept->figures.observed[to]);
    }
    kept->shown.reset();
  }
}

void SweepArrays::summarise(Result& result) const {
  for (const Kept& kept : kept_) {
    if (!kept.shown) kept.shown = std::make_shared<const ArraySummary>(kept.figures);
    result.arrays.push_back(kept.shown);
  }
  if (!too_large_.empty()) {
    result.warnings.push_back(
        fmt::format("Left out, since a sweep keeps {} values of arrays over all its points: {}.",
                    grouped(cells_limit), fmt::join(too_large_, ", ")));
  }
  if (!reshaped_.empty()) {
    result.warnings.push_back(fmt::format(
        "Left out, since the axes differ from point to point: {}.", fmt::join(reshaped_, ", ")));
  }
}

}  // namespace throng
