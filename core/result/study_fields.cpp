#include "core/result/study_fields.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/result/merged.hpp"

// As in result_fields.cpp, each `describe` serves both for writing and for reading.

namespace throng {
namespace {

/// A reader takes a group's axes from the file.
Dimensions axes_in(GroupWriter& group, const std::vector<Axis>& axes) {
  return group.model_axes(axes);
}
Dimensions axes_in(GroupReader& group, const std::vector<Axis>& /*axes*/) {
  std::vector<Axis> stored;
  return group.model_axes(stored);
}

void describe_factors(auto& parent, auto& factors) {
  parent.group("factors", [&](auto& all) {
    all.groups(factors, [](auto& group, auto& factor) {
      const auto its = describe_output(group, factor);
      group.attribute("log", factor.log);
      group.list("values", "entry", factor.values, its(""));
      group.list("texts", "value", factor.texts, {"What each value stands for"});
    });
  });
}

void describe_sweep(auto& root, auto& sweep, auto& table, const std::vector<Axis>& axes) {
  root.attribute("grid", table.grid);
  root.attribute("finished", sweep.finished);
  describe_factors(root, table.factors);
  const Dimensions points = axes_in(root, axes);
  root.array("instances", table.instances, points, {"Instances at the point"});
  root.array("failed", table.failed, points, {"Instances that failed"});
  root.group("outputs", [&](auto& all) {
    all.groups(table.outputs, [&](auto& group, auto& output) {
      const auto its = describe_output(group, output);
      group.attribute("derived", output.derived);
      const Dimensions own = axes_in(group, axes);
      group.array("mean", output.mean, own, its(", mean"));
      group.array("stderr", output.error, own, its(", standard error"));
      group.array("deviation", output.deviation, own, its(", standard deviation"));
    });
  });
  root.group("warnings", [&](auto& group) {
    const Dimension point =
        group.key_axis("point", sweep.warnings, &PointWarning::point, {"Point"});
    group.column("text", sweep.warnings, &PointWarning::text, point, {"A failed diagnostic"});
  });
}

/// The number of indices, before they are read.
void make_room(const std::vector<SobolIndex>& /*indices*/, std::size_t /*count*/) {}
void make_room(std::vector<SobolIndex>& indices, std::size_t count) { indices.resize(count); }

void describe_sensitivity(auto& root, auto& summary) {
  root.attribute("samples", summary.samples);
  root.attribute("dropped", summary.dropped);
  describe_factors(root, summary.factors);
  root.group("outputs", [&](auto& all) {
    all.groups(summary.outputs, [&](auto& group, auto& output) {
      const auto its = describe_output(group, output);
      group.value("mean", output.mean, its(", mean"));
      group.value("variance", output.variance, {"Variance, in the square of the output's unit"});
      const Dimension axis =
          group.known_axis("parameter", names_of(summary.factors), {"Parameter"});
      const auto describe = [&](const std::string& name, auto& indices, const std::string& label) {
        make_room(indices, summary.factors.size());
        group.column(name, indices, &SobolIndex::estimate, axis, {label});
        group.column(name + "_low", indices, &SobolIndex::low, axis, {label + ", 2.5%"});
        group.column(name + "_high", indices, &SobolIndex::high, axis, {label + ", 97.5%"});
      };
      describe("first", output.first, "First-order index");
      describe("total", output.total, "Total index");
    });
  });
}

void describe_targets(auto& group, auto& result) {
  using T = TargetProgress;
  auto& targets = result.targets;
  group.attribute("converged", result.converged);
  const Dimension output = group.key_axis("output", targets, &T::output, {"Output"});
  group.column("wanted", targets, &T::wanted, output, {"Half the 95% interval, as wanted"});
  group.column("reached", targets, &T::reached, output, {"Half the 95% interval, as reached"});
  group.column("instances_needed", targets, &T::instances_needed, output, {"Instances in all"});
  group.column("obstacle", targets, &T::obstacle, output, {"Why the error is not trusted"});
}

void describe_state(auto& root, auto& state) {
  root.attribute("tallied", state.tallied);
  root.attribute("next_test", state.next_test);
  auto& tree = state.tree;
  std::vector<std::uint64_t> columns(tree.counts.size() / std::max(tree.sizes.size(), 1UL));
  std::iota(columns.begin(), columns.end(), 0);
  const Dimensions axes{root.axis("node", tree.sizes, {"Replicas in the node"}),
                        root.axis("column", columns, {"The scalars, then the cells of arrays"})};
  root.array("counts", tree.counts, axes, {"Values"});
  root.array("means", tree.means, axes, {"Their mean"});
  root.array("squares", tree.squares, axes, {"Their summed squares about the mean"});
  root.list("sketch_extents", "word", state.sketches.extents,
            {"What fixes each array cell's bins"});
  root.list("sketch_counts", "packed_word", state.sketches.counts,
            {"Values in each bin, as LEB128"});
  root.group("distributions", [&](auto& all) {
    all.groups(state.distributions, [](auto& group, auto& distribution) {
      group.attribute("name", distribution.name);
      group.value("minimum", distribution.min, {"The least value binned"});
      group.value("maximum", distribution.max, {"The greatest value binned"});
      group.list("pilot", "entry", distribution.pilot, {"The first values, which fix the bins"});
      group.list("counts", "bin", distribution.counts, {"Values in the bin"});
    });
  });
}

void describe_merged(auto& root, auto& merged) {
  using P = MergedPart;
  const Dimension seed = root.key_axis("seed", merged.parts, &P::seed, {"Seed"});
  root.column("instances", merged.parts, &P::instances, seed, {"Instances"});
  root.column("rows", merged.parts, &P::rows, seed, {"Its first instances that are listed"});
  root.column("device", merged.parts, &P::device, seed, {"What ran it"});
  root.column("started", merged.parts, &P::started, seed, {"When it started"});
  root.column("shortfall", merged.parts, &P::shortfall, seed, {"Why it is unfinished"});
  root.group("state", [&](auto& group) { describe_state(group, merged.state); });
}

/// Views index the table freely, so one that was read must be whole.
void check(const SweepSummary& sweep, const PointTable& table) {
  const std::size_t points = table.points();
  double combinations = 1;
  bool whole = sweep.finished <= points && table.failed.size() == points;
  for (const Factor& factor : table.factors) {
    combinations *= static_cast<double>(factor.values.size());
    whole &= table.grid || factor.values.size() == points;
  }
  whole &= !table.grid || combinations == static_cast<double>(points);
  for (const PointColumn& output : table.outputs) {
    whole &= output.mean.size() == points && output.error.size() == points &&
             output.deviation.size() == points;
  }
  if (!whole) throw hdf5::Error("the parts of its sweep do not fit together");
}

}  // namespace

void describe_studies(GroupWriter& root, const Result& result) {
  root.attribute("unfinished", result.unfinished);
  if (const auto& table = result.sweep.table) {
    const std::vector<Axis> axes = table->axes();
    root.group("sweep", [&](auto& group) { describe_sweep(group, result.sweep, *table, axes); });
  }
  if (!result.sensitivity.factors.empty()) {
    root.group("sensitivity",
               [&](auto& group) { describe_sensitivity(group, result.sensitivity); });
  }
  if (!result.targets.empty()) {
    root.group("targets", [&](auto& group) { describe_targets(group, result); });
  }
  if (result.state) root.group("state", [&](auto& group) { describe_state(group, *result.state); });
  if (result.merged) {
    root.group("merged", [&](auto& group) { describe_merged(group, *result.merged); });
  }
}

void describe_studies(GroupReader& root, Result& result) {
  root.attribute("unfinished", result.unfinished);
  root.group("sweep", [&](auto& group) {
    const auto table = std::make_shared<PointTable>();
    describe_sweep(group, result.sweep, *table, {});
    check(result.sweep, *table);
    result.sweep.table = table;
  });
  root.group("sensitivity", [&](auto& group) { describe_sensitivity(group, result.sensitivity); });
  root.group("targets", [&](auto& group) { describe_targets(group, result); });
  for (TargetProgress& target : result.targets) {
    target.met = target.instances_needed <= static_cast<double>(result.instances);
  }
  root.group("state", [&](auto& group) {
    const auto state = std::make_shared<EnsembleState>();
    describe_state(group, *state);
    result.state = state;
  });
  root.group("merged", [&](auto& group) {
    const auto merged = std::make_shared<Merged>();
    describe_merged(group, *merged);
    result.merged = merged;
  });
}

}  // namespace throng
