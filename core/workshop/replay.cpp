#include "core/workshop/replay.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cmath>

#include "core/base/text.hpp"
#include "core/child/child.hpp"
#include "core/child/child_device.hpp"
#include "core/device/fault.hpp"
#include "core/fit/fit_study.hpp"
#include "core/result/merged.hpp"
#include "core/study/sensitivity.hpp"
#include "core/study/sweep_design.hpp"

namespace throng {
namespace {

using Clock = std::chrono::steady_clock;

LonePoint sweep_point(const std::shared_ptr<const Plan>& plan, std::uint64_t point) {
  const SweepDesign design(plan);
  if (point >= design.points())
    throw Refusal({}, fmt::format("the points are 0 to {}", grouped(design.points() - 1)));
  const std::shared_ptr<const Plan> there = design.plan_at(point);
  PointMeans means(there, design.cells_in(*there),
                   [&](std::uint64_t at, std::span<double> to) { design.values_at(at, to); }, {});
  LonePoint lone(there, means.round(point, 1), 0);
  std::vector<double> values(design.factors().size());
  design.values_at(point, values);
  for (std::size_t i = 0; i < values.size(); ++i) {
    lone.set.push_back({design.factors()[i].name, values[i], design.factors()[i].unit});
  }
  return lone;
}

bool is_fitted(const ReplayOptions& options) {
  return options.result && std::isfinite(options.result->fit.objective);
}

LonePoint point_of(const Experiment& experiment, const ReplayOptions& options) {
  const std::shared_ptr<const Plan> plan = make_plan(experiment);
  const StudyKind kind = experiment.study.kind;
  if (kind == StudyKind::sweep) return sweep_point(plan, options.point);
  if (kind == StudyKind::sensitivity && !options.draws_all)
    return sensitivity_point(*plan, options.point);
  if (is_fitted(options)) return fitted_point(*plan, options.result->fit.parameters, options.point);
  if (options.point > 0) {
    throw Refusal({}, kind == StudyKind::fit
                          ? "a fit's candidate is replayed by giving its values with --set, and "
                            "its best values by naming its result file"
                          : "an ensemble has no points");
  }
  return {plan, {.seed = experiment.seed, .draws = draws_of(*plan)}, 0};
}

/// Turns the number of a row into that of an instance at its point, or with its seed; and names it.
std::string locate(Experiment& experiment, ReplayOptions& options) {
  if (options.result && options.result->merged) {
    const auto [part, replica] = find_instance(options.result->merged->parts, options.first);
    experiment.seed = part.seed;
    experiment.study.size = part.instances;
    options.first = replica;
    return fmt::format("instance {} of seed {}", replica, part.seed);
  }
  const Study& study = experiment.study;
  const bool sensitivity = study.kind == StudyKind::sensitivity;
  if ((sensitivity || study.kind == StudyKind::sweep) && options.point == 0) {
    const std::uint64_t each = sensitivity ? study.replicas : study.size;
    options.point = options.first / each;
    options.first %= each;
  }
  return instance_name(options.first, options.point) +
         (is_fitted(options) ? " at the best fit" : "");
}

/// The instances as their study would issue them.
LonePoint work_for(const Experiment& experiment, const ReplayOptions& options) {
  LonePoint work = point_of(experiment, options);
  Batch& batch = work.batch;
  batch.shape.first_replica = options.first;
  batch.shape.replicas = options.count;
  batch.arrays = batch.rows = batch.drawn_columns = true;
  batch.first_sampled = batch.tally_origin = options.first;
  batch.tallies = batch.read_tallies = options.count == 1 && work.plan->program->tallies.cells > 0;
  for (std::uint32_t i = 0; i < options.count; ++i) batch.blocks.push_back({options.first + i, 0});
  return work;
}

InstanceOutcome outcome_of(const LonePoint& work, const Report& report, std::size_t index) {
  const Plan& plan = *work.plan;
  const Program& program = *plan.program;
  InstanceOutcome outcome{.replica = work.batch.shape.first_replica + index,
                          .parameters = work.set};
  const auto add_series = [&](const std::vector<Output>& outputs, const auto& cell) {
    for (const Output& output : outputs) {
      if (output.hidden) continue;
      ArraySummary& series = outcome.series.emplace_back(
          ArraySummary{output.name, output.label, output.unit, output.axes});
      for (std::size_t i = 0; i < output.cells; ++i)
        series.mean.push_back(cell(output, output.first + i));
    }
  };
  if (!report.samples.empty()) {
    add_series(plan.samples, [&](const Output&, std::size_t cell) {
      return program.load_real(report.samples.data(), index * program.sample_cells + cell);
    });
  }
  if (!report.result) return outcome;
  const BatchResult& result = *report.result;
  const std::size_t count = work.batch.instances();
  if (result.status[index] != engine::succeeded)
    outcome.failure = plan.causes.at(result.status[index]);
  for (std::size_t cell = 0; cell < work.batch.draws.size(); ++cell) {
    const engine::Draw& draw = work.batch.draws[cell];
    if (draw.law == engine::Law::fixed) continue;
    outcome.parameters.push_back(
        {plan.parameters[cell].name,
         program.load_real(result.drawn.data(), draw.column * count + index),
         plan.manifest.parameters[plan.parameters[cell].spec].unit});
  }
  for (const Output& output : plan.scalars) {
    if (output.hidden) continue;
    outcome.scalars.push_back(
        {output.name, result.scalars[output.first * count + index], output.unit});
  }
  add_series(plan.arrays, [&](const Output&, std::size_t cell) {
    return mean_of(
        result.moments[index * (program.scalars + program.array_cells) + program.scalars + cell]);
  });
  if (!result.tally_mean.empty()) {
    add_series(plan.tallies, [&](const Output& output, std::size_t cell) {
      const auto tally = static_cast<std::size_t>(&output - plan.tallies.data());
      return result.tally_mean[cell] * program.tallies.factors[tally] /
             program.tallies.quanta[tally];
    });
  }
  return outcome;
}

}  // namespace

Replay replay(Experiment experiment, const DeviceOffer& device, ReplayOptions options) {
  Replay replayed{.name = locate(experiment, options)};
  const LonePoint work = work_for(experiment, options);
  const auto program = std::make_shared<Program>(*work.plan->program);
  program->model.build = options.build;
  if (options.prints) program->model.main.insert(0, "#define THRONG_REPLAY\n");
  // Checks slow a call several times over.
  if (options.build != Source::Build::fast) program->limits.call_seconds *= 10;

  std::optional<Clock::time_point> start;
  const auto over = [&] {
    return options.abandoned() ||
           (start &&
            std::chrono::duration<double>(Clock::now() - *start).count() > options.seconds);
  };
  ChildDevice child(device, over);
  const std::unique_ptr<Device> own = options.in_this_process ? device.open() : nullptr;
  Device& runner = own ? *own : child;
  Report report;
  try {
    (void)runner.load(program);
    start = Clock::now();
    runner.submit(std::make_shared<Batch>(work.batch));
    while (!report.result && !over()) report = runner.advance();
    replayed.finished = report.result.has_value();
  } catch (const ModelFault& fault) {
    replayed.fault = fault.what();
  } catch (const Abandoned&) {
    replayed.finished = false;
  }
  replayed.printed = child.take_output();
  for (std::size_t i = 0; i < options.count; ++i) {
    replayed.instances.push_back(outcome_of(work, report, i));
  }
  return replayed;
}

std::string cell_name(const ArraySummary& series, std::size_t cell) {
  std::string place;
  for (std::size_t remaining = series.axes.size(); remaining > 0; --remaining) {
    const auto* axis = &series.axes[remaining - 1];
    const std::size_t index = cell % axis->size();
    cell /= axis->size();
    const std::string value =
        axis->labels.empty() ? fmt::format("{:g}", axis->values[index]) : axis->labels[index];
    place.insert(0, fmt::format("{} = {}{}{}{}", axis->name, value, axis->unit.empty() ? "" : " ",
                                axis->unit, place.empty() ? "" : ", "));
  }
  return series.name + " at " + place;
}

}  // namespace throng
