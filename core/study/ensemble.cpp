#include "core/study/ensemble.hpp"

#include <fmt/core.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "core/base/archive.hpp"
#include "core/base/text.hpp"
#include "core/result/row_reader.hpp"
#include "core/stats/distribution.hpp"
#include "core/stats/estimates.hpp"
#include "core/stats/failure_log.hpp"
#include "core/stats/point_arrays.hpp"
#include "core/study/extension.hpp"
#include "core/study/targets.hpp"

namespace throng {
namespace {

class Ensemble final : public StudyRunner {
 public:
  Ensemble(std::shared_ptr<const Plan> plan, const RunOptions& options)
      : plan_(std::move(plan)),
        study_(plan_->experiment.study),
        values_(parameter_values(*plan_)),
        distributions_(plan_->scalars.size()),
        arrays_(*plan_, study_.size) {
    check_targets(*plan_);
    if (options.earlier) go_on_from(*options.earlier, options.earlier_file);
  }

  [[nodiscard]] RowLayout row_layout() const override {
    RowLayout layout{.parameter_precision = plan_->precision,
                     .capacity = std::min(study_.rows, study_.size)};
    for (const Parameter& parameter : plan_->parameters) {
      const ParameterSpec& spec = plan_->manifest.parameters[parameter.spec];
      if (parameter.variation) layout.parameters.push_back({parameter.name, spec.label, spec.unit});
    }
    for (const Output& output : plan_->scalars) {
      if (!output.hidden) layout.outputs.push_back({output.name, output.label, output.unit});
    }
    return layout;
  }

  [[nodiscard]] std::uint64_t summary_bytes() const override {
    const Program& program = *plan_->program;
    // The state has three figures for each of up to 32 groups, and for the odd replicas after them.
    const std::uint64_t nodes = std::min<std::uint64_t>(study_.size, 64);
    // A sketched cell has its quantiles, its extent, and its bins with their numbers.
    const std::uint64_t sketched = program.sketched_cells.size();
    return sizeof(double) * ((4 + 3 * nodes) * program.array_cells +
                             (20 + 2 * engine::sketch_bins(sketched)) * sketched +
                             program.scalars * std::min(study_.size, Distribution::pilot_size) +
                             2ULL * program.tallies.cells +
                             std::uint64_t{engine::sampled_replicas} * program.sample_cells);
  }

  void run(Evaluator& evaluator, ResultWriter* file) override {
    // A checkpoint brings the earlier run's rows with its own.
    if (file != nullptr && !earlier_file_.empty() && file->rows() == 0) {
      copy_rows(earlier_file_, row_layout(), *file);
    }
    evaluator.load(plan_->program);
    while (tree_.replicas() < study_.size) {
      if (!study_.until.empty() && tree_.replicas() >= next_test_ && stops()) return;
      run_to(study_.until.empty() ? study_.size : std::min(study_.size, next_test_), evaluator,
             file);
    }
  }

  void summarise(Result& result) const override {
    result.planned = study_.size;
    summarise_scalars(result);
    result.arrays =
        arrays_.summarise(tree_.total(plan_->program->scalars + plan_->program->array_cells));
    if (!study_.until.empty()) summarise_targets(result);
    if (!is_over(result.status)) return;
    EnsembleState state{tree_.state(), {}, arrays_.tallied(), next_test_, arrays_.sketches()};
    for (const Output& output : plan_->scalars) {
      state.distributions.push_back(distributions_[output.first].state(output.name));
    }
    result.state = std::make_shared<const EnsembleState>(std::move(state));
  }

  void transfer(Archive& archive) override {
    archive(failures_, tree_, distributions_, arrays_, milestones_, history_, next_test_);
  }

 private:
  void go_on_from(const Result& earlier, const std::filesystem::path& file) {
    const EnsembleState& state = *earlier.state;
    failures_ = FailureLog(earlier);
    tree_ = MomentTree(state.tree);
    distributions_ =
        std::vector<Distribution>(state.distributions.begin(), state.distributions.end());
    arrays_.go_on_from(earlier);
    first_replica_ = earlier.instances;
    if (earlier.provenance->experiment.study.until == study_.until) next_test_ = state.next_test;
    milestones_ = earlier.history_instances;
    if (!tree_.at_milestone() && !milestones_.empty()) milestones_.pop_back();
    for (std::size_t i = 0; i < milestones_.size(); ++i) {
      std::vector<Estimate>& then = history_.emplace_back();
      for (const Output* output : shown_scalars(*plan_)) {
        const ScalarSummary* summary = earlier.scalar(output->name);
        then.push_back(summary == nullptr
                           ? Estimate{}
                           : Estimate{summary->mean_history.at(i), summary->error_history.at(i)});
      }
    }
    // Rows are numbered from 0 without a gap.
    earlier_file_ = file;
    const std::uint64_t listed = file.empty() ? 0 : RowReader(file).rows();
    if (listed < earlier.instances) study_.rows = std::min(study_.rows, listed);
  }

  /// Tests the targets, and if the run goes on, says when to test them next.
  bool stops() {
    Result now;
    summarise_scalars(now);
    const TargetProgress furthest = progress_towards(study_.until, now).front();
    // More instances do not help an output that is undefined, as when every instance fails.
    if (furthest.met || (next_test_ > 0 && std::isnan(now.scalar(furthest.output)->mean)))
      return true;
    next_test_ = next_test(furthest, tree_.replicas());
    return false;
  }

  void summarise_targets(Result& result) const {
    result.targets = progress_towards(study_.until, result);
    const TargetProgress& furthest = result.targets.front();
    const double needed = std::fmax(furthest.instances_needed, static_cast<double>(next_test_));
    result.planned = static_cast<std::uint64_t>(
        std::clamp(needed, static_cast<double>(std::max<std::uint64_t>(1, result.instances)),
                   static_cast<double>(study_.size)));
    if (!furthest.obstacle.empty()) result.progress = 0;
    if (!is_over(result.status)) return;
    if (furthest.met) {
      if (!result.unfinished) result.planned = result.instances;
      result.converged = result.warnings.empty() && !result.unfinished;
      return;
    }
    const std::string outlook =
        furthest.obstacle.empty()
            ? fmt::format("; that takes about {:.2g} instances", furthest.instances_needed)
            : "";
    result.warnings.push_back(fmt::format("The precision was not reached after {} instances: {}{}.",
                                          grouped(result.instances), describe(furthest), outlook));
  }

  void run_to(std::uint64_t end, Evaluator& evaluator, ResultWriter* file) {
    const std::vector<std::byte> row = parameter_row(*plan_);
    const std::uint64_t first = tree_.replicas();
    evaluator.evaluate({
        .name = end,
        .seed = plan_->experiment.seed,
        .first_replica = first,
        .end_replica = end,
        .write_point = [&](std::uint64_t, std::byte* to) { std::ranges::copy(row, to); },
        .draws = draws_of(*plan_),
        .arrays = true,
        .sketches = true,
        .tallies = plan_->program->tallies.cells > 0,
        .tally_origin = first_replica_,
        .largest_block = MomentTree::group_size,
        .rows = file != nullptr ? study_.rows - std::min(first, study_.rows) : 0,
        .drawn_columns = true,
        .edges = [&] { return edges(); },
        .commit =
            [&](const Batch& batch, const BatchResult& result) {
              if (file != nullptr) write_rows(*file, batch, result);
              commit(batch, result);
            },
        .show_samples = [&](const Batch& batch, auto cells) { arrays_.take_samples(batch, cells); },
    });
  }

  void summarise_scalars(Result& result) const {
    failures_.summarise(*plan_, result);
    const PointEstimates now = estimate_point(*plan_, tree_, values_);
    result.warnings.insert(result.warnings.end(), now.warnings.begin(), now.warnings.end());
    result.history_instances = milestones_;
    const bool between_milestones = !tree_.at_milestone();
    if (between_milestones) result.history_instances.push_back(tree_.replicas());

    for (const Output* output : shown_scalars(*plan_)) {
      const std::size_t index = result.scalars.size();
      ScalarSummary summary{.name = output->name,
                            .label = output->label,
                            .unit = output->unit,
                            .derived = is_derived(*plan_, *output),
                            .mean = now.scalars[index].mean,
                            .error = now.scalars[index].error,
                            .deviation = now.scalars[index].deviation};
      if (!summary.derived) distributions_[output->first].summarise(summary);
      const auto record = [&](const Estimate& estimate) {
        summary.mean_history.push_back(estimate.mean);
        summary.error_history.push_back(estimate.error);
      };
      for (const std::vector<Estimate>& then : history_) record(then[index]);
      if (between_milestones) record(now.scalars[index]);
      result.scalars.push_back(std::move(summary));
    }
  }

  [[nodiscard]] std::vector<u64> edges() const {
    std::vector<u64> keys;
    // An instance has all of its scalars or none, so every pilot fills at the same moment.
    for (const Distribution& distribution : distributions_) {
      if (distribution.has_edges())
        std::ranges::copy(distribution.edge_keys(), back_inserter(keys));
    }
    return keys;
  }

  void commit(const Batch& batch, const BatchResult& result) {
    failures_.add(batch, result);
    arrays_.take_tallies(batch, result);
    arrays_.take_sketches(result);
    const std::size_t count = batch.instances();
    if (result.bins.empty()) {
      // A GPU waits for this, and its first batch is large.
      tbb::parallel_for(std::size_t{0}, distributions_.size(), [&](std::size_t i) {
        distributions_[i].add(result.scalars.subspan(i * count, count));
      });
    }
    for (std::size_t i = 0; i < result.bins.size(); ++i) distributions_[i].add(result.bins[i]);
    const std::size_t columns = result.moments.size() / batch.blocks.size();
    for (std::size_t i = 0; i < batch.blocks.size(); ++i) {
      tree_.add(batch.blocks[i], result.moments.subspan(i * columns, columns));
      if (!tree_.at_milestone()) continue;
      milestones_.push_back(tree_.replicas());
      history_.push_back(estimate_point(*plan_, tree_, values_).scalars);
    }
  }

  void write_rows(ResultWriter& file, const Batch& batch, const BatchResult& result) const {
    if (batch.shape.first_replica >= study_.rows) return;
    const std::size_t count = batch.instances();
    Rows rows{.count = std::min<std::uint64_t>(count, study_.rows - batch.shape.first_replica),
              .status = result.status.data(),
              .owner = result.owner};
    for (std::size_t at = 0; at < result.drawn.size(); at += count * plan_->program->real_bytes()) {
      rows.parameters.push_back(&result.drawn[at]);
    }
    for (const Output& output : plan_->scalars) {
      if (!output.hidden) rows.outputs.push_back(&result.scalars[output.first * count]);
    }
    file.append(std::move(rows));
  }

  std::shared_ptr<const Plan> plan_;
  Study study_;
  std::vector<double> values_;
  FailureLog failures_;
  MomentTree tree_;
  std::vector<Distribution> distributions_;
  PointArrays arrays_;
  std::vector<std::uint64_t> milestones_;
  std::vector<std::vector<Estimate>> history_;
  std::uint64_t next_test_ = 0;
  /// Above 0 where an earlier run is extended.
  std::uint64_t first_replica_ = 0;
  std::filesystem::path earlier_file_;
};

}  // namespace

std::unique_ptr<StudyRunner> make_ensemble(std::shared_ptr<const Plan> plan,
                                           const RunOptions& options) {
  return std::make_unique<Ensemble>(std::move(plan), options);
}

}  // namespace throng
