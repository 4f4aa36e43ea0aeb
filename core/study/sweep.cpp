#include "core/study/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/archive.hpp"
#include "core/base/text.hpp"
#include "core/stats/failure_log.hpp"
#include "core/study/sweep_arrays.hpp"
#include "core/study/sweep_design.hpp"

namespace throng {
namespace {

constexpr std::size_t point_warnings_limit = 100'000;
constexpr std::size_t plan_warnings_limit = 10;

class Sweep final : public StudyRunner {
 public:
  explicit Sweep(std::shared_ptr<const Plan> plan)
      : plan_(std::move(plan)),
        size_(plan_->experiment.study.size),
        design_(plan_),
        first_plan_(design_.plan_at(0)),
        table_(make_table()),
        arrays_(*first_plan_, table_->axes(), design_.points()),
        rows_(check_plans()) {
    for (PointColumn& column : table_->outputs) {
      for (auto* figures : {&column.mean, &column.error, &column.deviation}) {
        figures->resize(design_.points(), unknown);
      }
    }
  }

  [[nodiscard]] RowLayout row_layout() const override { return rows_.layout(); }

  [[nodiscard]] std::uint64_t summary_bytes() const override {
    const std::size_t columns = 4 * table_->outputs.size() + 2 * table_->factors.size() + 3;
    return sizeof(double) * (design_.points() * columns + 4 * arrays_.cells());
  }

  void run(Evaluator& evaluator, ResultWriter* file) override {
    const std::vector<std::string> unscored = arrays_.tallies_left_out(*first_plan_);
    for (const SweepDesign::Stretch& stretch : design_.stretches()) {
      if (stretch.first < round_start_) continue;
      const bool planned = stretch.first == 0 && unscored.empty();
      run_stretch(evaluator, file, stretch,
                  planned ? first_plan_ : design_.plan_at(stretch.first, unscored));
      round_start_ = stretch.first + stretch.count;
    }
  }

  void summarise(Result& result) const override {
    result.planned = design_.points() * size_;
    result.warnings.insert(result.warnings.end(), plan_warnings_.begin(), plan_warnings_.end());
    failures_.summarise(*plan_, result);
    result.sweep = {.table = table_, .finished = finished_, .warnings = warnings_};
    // A point under way is past what any snapshot reads, so the last one may claim it.
    if (under_way_ && is_over(result.status)) {
      ++result.sweep.finished;
    } else if (under_way_) {
      for (const PointColumn& column : table_->outputs) {
        result.sweep.under_way.push_back(
            {column.mean[finished_], column.error[finished_], column.deviation[finished_]});
      }
    }
    if (warned_points_ > 0) {
      result.warnings.push_back(fmt::format(
          "A diagnostic failed at {} of {} points, first at {}: {}", grouped(warned_points_),
          grouped(finished_), design_.describe(warnings_[0].point), warnings_[0].text));
    }
    arrays_.summarise(result);
  }

  void transfer(Archive& archive) override {
    // In place, since snapshots share the table.
    for (PointColumn& column : table_->outputs)
      archive(column.mean, column.error, column.deviation);
    archive(table_->instances, table_->failed, arrays_, rows_, *point_tree_, failures_,
            round_start_, finished_, under_way_, warnings_, warned_points_);
  }

 private:
  [[nodiscard]] std::shared_ptr<PointTable> make_table() const {
    design_.check_memory(2 + 3 * shown_scalars(*first_plan_).size());
    return std::make_shared<PointTable>(
        PointTable{.grid = design_.grid(),
                   .factors = design_.factors(),
                   .instances = std::vector<std::uint64_t>(design_.points()),
                   .failed = std::vector<std::uint64_t>(design_.points())});
  }

  /// Makes every plan once before the work, for its refusals, warnings and outputs. They are not
  /// kept, since each may hold large tables.
  PointRows check_plans() {
    std::vector<RowColumn> columns;
    for (const SweepDesign::Stretch& stretch : design_.stretches()) {
      const auto plan = stretch.first == 0 ? first_plan_ : design_.plan_at(stretch.first);
      arrays_.reconcile(*plan);
      for (const Output* output : shown_scalars(*plan)) {
        if (find_named(table_->outputs, output->name) != nullptr) continue;
        const bool derived = is_derived(*plan, *output);
        table_->outputs.push_back({output->name, output->label, output->unit, derived});
        if (!derived) columns.push_back({output->name, output->label, output->unit});
      }
      for (const std::string& warning : plan->warnings) {
        const auto repeats = [&](const std::string& other) { return other.ends_with(warning); };
        if (plan_warnings_.size() == plan_warnings_limit ||
            std::ranges::any_of(plan_->warnings, repeats) ||
            std::ranges::any_of(plan_warnings_, repeats)) {
          continue;
        }
        plan_warnings_.push_back(
            fmt::format("At {}: {}", design_.describe(stretch.first), warning));
      }
    }
    design_.check_memory(2 + 3 * table_->outputs.size());
    return {*first_plan_, design_.factors(), std::move(columns), design_.points() * size_};
  }

  void run_stretch(Evaluator& evaluator, ResultWriter* file, const SweepDesign::Stretch& stretch,
                   const std::shared_ptr<const Plan>& plan) {
    evaluator.load(plan->program);
    const FactorValues values = [this](std::uint64_t point, std::span<double> factors) {
      design_.values_at(point, factors);
    };
    const bool arrays = arrays_.keeps(plan->arrays);
    PointMeans means(plan, design_.cells_in(*plan), values,
                     {.replicas = size_, .arrays = arrays, .errors = true}, point_tree_);
    std::vector<PointColumn*> columns;
    for (const Output* output : shown_scalars(*plan)) {
      columns.push_back(find_named(table_->outputs, output->name));
    }
    Round round = means.round(stretch.first, stretch.count);
    round.name = 1 + stretch.first;
    round.tallies = arrays_.keeps(plan->tallies);
    if (file != nullptr) rows_.ask_for(round);
    round.commit = [&](const Batch& batch, const BatchResult& result) {
      if (file != nullptr) rows_.append(*file, *plan, values, batch, result);
      failures_.add(batch, result);
      arrays_.take_tallies(*plan, batch, result);
      means.add(batch, result, [&](const PointFigures& figures) {
        if (arrays) arrays_.take_arrays(*plan, figures);
        take(figures, columns);
      });
    };
    evaluator.evaluate(round);
  }

  void take(const PointFigures& figures, const std::vector<PointColumn*>& columns) {
    const std::uint64_t point = figures.point;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i] == nullptr) continue;
      const Estimate& estimate = figures.estimates.scalars[i];
      columns[i]->mean[point] = estimate.mean;
      columns[i]->error[point] = estimate.error;
      columns[i]->deviation[point] = estimate.deviation;
    }
    table_->instances[point] = figures.instances;
    table_->failed[point] = figures.failed;
    under_way_ = figures.instances < size_;
    if (under_way_) return;
    finished_ = point + 1;
    if (!figures.estimates.warnings.empty()) ++warned_points_;
    for (const std::string& text : figures.estimates.warnings) {
      if (warnings_.size() < point_warnings_limit) warnings_.push_back({point, text});
    }
  }

  // `check_plans` fills those above `rows_`.
  std::shared_ptr<const Plan> plan_;
  std::uint64_t size_;
  SweepDesign design_;
  std::shared_ptr<const Plan> first_plan_;
  std::shared_ptr<PointTable> table_;
  SweepArrays arrays_;
  std::vector<std::string> plan_warnings_;
  PointRows rows_;

  std::shared_ptr<MomentTree> point_tree_ = std::make_shared<MomentTree>();
  FailureLog failures_;
  /// The first point of the round under way.
  std::uint64_t round_start_ = 0;
  std::uint64_t finished_ = 0;
  bool under_way_ = false;
  std::vector<PointWarning> warnings_;
  std::uint64_t warned_points_ = 0;
};

}  // namespace

std::unique_ptr<StudyRunner> make_sweep(std::shared_ptr<const Plan> plan) {
  return std::make_unique<Sweep>(std::move(plan));
}

}  // namespace throng
