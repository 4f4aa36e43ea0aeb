#include "core/study/sensitivity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/archive.hpp"
#include "core/base/text.hpp"
#include "core/stats/failure_log.hpp"
#include "core/stats/sobol_sums.hpp"
#include "core/study/point_means.hpp"
#include "core/study/sampling.hpp"

namespace throng {
namespace {

/// A base sample takes two streams, and a seed has 2^24 of those.
constexpr std::uint64_t round_samples = std::uint64_t{1} << 20;
/// Each scramble of the sequence has 2^32 points.
constexpr std::uint64_t samples_limit = SobolSums::groups << 32;
constexpr std::uint64_t sums_bytes_limit = 1'000'000'000;

/// The host part should see how many instances each point has.
std::shared_ptr<const Plan> plan_of_a_point(const Plan& plan) {
  Experiment experiment = plan.experiment;
  experiment.study.size = experiment.study.replicas;
  return make_plan(experiment);
}

/// Base sample n is point n / groups of scramble n % groups of one Sobol sequence, which has a
/// dimension for each factor in A and in B. Its points are B, A, and each A with a factor of B.
class Sensitivity final : public StudyRunner {
 public:
  explicit Sensitivity(const Plan& plan)
      : study_(plan.experiment.study),
        plan_(plan_of_a_point(plan)),
        covered_(covered_parameters(*plan_)),
        width_(static_cast<std::uint32_t>(covered_.size() + 2)),
        sequence_(2 * covered_.size()),
        rows_(choose_outputs()) {
    for (std::size_t i = 0; i < SobolSums::groups * 2 * covered_.size(); ++i) {
      scrambles_.push_back(mixed(mixed(plan_->experiment.seed, 0), i));
    }
  }

  [[nodiscard]] RowLayout row_layout() const override { return rows_.layout(); }
  [[nodiscard]] std::uint64_t summary_bytes() const override {
    return 64 * sums_.size() * covered_.size();
  }

  void run(Evaluator& evaluator, ResultWriter* file) override {
    evaluator.load(plan_->program);
    const FactorValues values = factor_values();
    PointMeans means = means_of(values);
    for (; first_sample_ < study_.size; first_sample_ += round_samples) {
      Round round = next_round(means);
      if (file != nullptr) rows_.ask_for(round);
      round.commit = [&](const Batch& batch, const BatchResult& result) {
        if (file != nullptr) rows_.append(*file, *plan_, values, batch, result);
        failures_.add(batch, result);
        if (study_.replicas == 1) return take_rows(batch, result);
        means.add(batch, result, [this](const PointFigures& figures) { take(figures); });
      };
      evaluator.evaluate(round);
    }
  }

  LonePoint lone_point(std::uint64_t point) {
    if (point >= study_.size * width_) {
      throw Refusal({}, fmt::format("the study has instances 0 to {}",
                                    grouped(study_.size * width_ * study_.replicas - 1)));
    }
    first_sample_ = point / width_ / round_samples * round_samples;
    point -= first_sample_ * width_;
    const FactorValues values = factor_values();
    PointMeans means = means_of(values);
    LonePoint lone(plan_, next_round(means), point);
    std::vector<double> factors(covered_.size());
    values(point, factors);
    for (std::size_t i = 0; i < factors.size(); ++i) lone.note(covered_[i].cell, factors[i]);
    return lone;
  }

  void summarise(Result& result) const override {
    result.planned = study_.size * width_ * study_.replicas;
    failures_.summarise(*plan_, result);
    SensitivitySummary& summary = result.sensitivity = blank_;
    for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i].summarise(summary.outputs[i]);
    summary.samples = samples_ - dropped_;
    summary.dropped = dropped_;
    if (dropped_ > 0) {
      result.warnings.push_back(fmt::format(
          "The indices may be biased: {} of {} base samples ({:.2g}%) are left out, since one of "
          "their points gave no result. Narrow the ranges to where the model succeeds.",
          grouped(dropped_), grouped(samples_),
          100.0 * static_cast<double>(dropped_) / static_cast<double>(samples_)));
    }
    if (warned_points_ > 0) {
      result.warnings.push_back(fmt::format("A diagnostic failed at {} points. The first: {}",
                                            grouped(warned_points_), first_warning_));
    }
  }

  void transfer(Archive& archive) override {
    for (SobolSums& sums : sums_) archive(sums);
    archive(values_, rows_, *point_tree_, failures_, first_sample_, samples_, dropped_, column_,
            spoilt_, warned_points_, first_warning_);
  }

 private:
  /// The factors of A and then those of B, at one base sample.
  struct Base {
    std::uint64_t sample = ~0ULL;
    std::vector<double> values;
  };

  [[nodiscard]] FactorValues factor_values() const {
    return [this, listed = Base()](std::uint64_t point, std::span<double> factors) mutable {
      const std::uint64_t column = point % width_;
      const std::span<const double> both = base_at(listed, first_sample_ + point / width_);
      const std::span<const double> b = both.subspan(factors.size());
      std::ranges::copy(column == 0 ? b : both.first(factors.size()), factors.begin());
      if (column > 1) factors[column - 2] = b[column - 2];
    };
  }

  [[nodiscard]] PointMeans means_of(const FactorValues& values) const {
    FactorCells cells;
    for (const Covered& parameter : covered_) cells.push_back({parameter.cell});
    return {plan_,
            cells,
            values,
            {.replicas = study_.replicas, .derived = study_.replicas > 1},
            point_tree_};
  }

  /// But for its `commit`.
  [[nodiscard]] Round next_round(PointMeans& means) const {
    Round round = means.round(0, std::min(round_samples, study_.size - first_sample_) * width_);
    round.name = 1 + first_sample_;
    round.seed = mixed(round.seed, 1 + first_sample_);
    // A model's own noise is then one more input, which B has afresh and the others share.
    round.stream_group = width_;
    round.write_point = row_writer();
    round.writes_in_parallel = true;
    return round;
  }

  PointRows choose_outputs() {
    const Experiment& experiment = plan_->experiment;
    if (study_.size < 2 || study_.size > samples_limit ||
        study_.size * width_ > size_limit / study_.replicas) {
      throw Refusal(experiment.place_of("study.size"),
                    fmt::format("a sensitivity study needs 2 base samples or more, and each takes "
                                "{} points, up to {} instances in all",
                                width_, grouped(size_limit)));
    }
    for (const Covered& parameter : covered_) blank_.factors.push_back(parameter.factor);
    std::vector<RowColumn> columns;
    const std::vector<const Output*> shown = shown_scalars(*plan_);
    for (std::size_t i = 0; i < shown.size(); ++i) {
      const Output& output = *shown[i];
      const bool derived = is_derived(*plan_, output);
      if (derived && study_.replicas == 1) continue;
      if (!derived) columns.push_back({output.name, output.label, output.unit});
      blank_.outputs.push_back({output.name, output.label, output.unit});
      estimates_.push_back(i);
    }
    const Place place = experiment.place_of("study.kind");
    if (estimates_.empty()) {
      throw Refusal(place, "the model has no scalar output; a derived one needs replicas above 1");
    }
    if (estimates_.size() * width_ * SobolSums::groups * 3 * sizeof(double) > sums_bytes_limit) {
      throw Refusal(place, fmt::format("{} outputs by {} parameters are too many indices",
                                       grouped(estimates_.size()), grouped(covered_.size())));
    }
    sums_.resize(estimates_.size(), SobolSums(covered_.size()));
    values_.resize(estimates_.size() * width_);
    return {*plan_, blank_.factors, std::move(columns), study_.size * width_ * study_.replicas};
  }

  std::span<const double> base_at(Base& base, std::uint64_t sample) const {
    if (base.sample == sample) return base.values;
    const std::size_t factors = covered_.size();
    const auto index = static_cast<std::uint32_t>(sample / SobolSums::groups);
    const std::uint64_t* scrambles = &scrambles_[sample % SobolSums::groups * 2 * factors];
    base.sample = sample;
    base.values.resize(2 * factors);
    for (std::size_t i = 0; i < 2 * factors; ++i) {
      base.values[i] = covered_[i < factors ? i : i - factors].marginal.quantile(
          sequence_.at(index, i, scrambles[i]));
    }
    return base.values;
  }

  /// Converts A and B once, so that a point costs a copy however many factors there are.
  [[nodiscard]] std::function<void(std::uint64_t, std::byte*)> row_writer() const {
    return [this, base = Base(), a = parameter_row(*plan_), b = parameter_row(*plan_)](
               std::uint64_t point, std::byte* row) mutable {
      const Program& program = *plan_->program;
      const std::uint64_t sample = first_sample_ + static_cast<std::uint32_t>(point) / width_;
      const std::uint32_t column = static_cast<std::uint32_t>(point) % width_;
      if (base.sample != sample) {
        const std::span<const double> both = base_at(base, sample);
        for (std::size_t i = 0; i < covered_.size(); ++i) {
          program.store_parameter(a.data(), covered_[i].cell, both[i]);
          program.store_parameter(b.data(), covered_[i].cell, both[covered_.size() + i]);
        }
      }
      std::ranges::copy(column == 0 ? b : a, row);
      if (column < 2) return;
      program.store_parameter(row, covered_[column - 2].cell,
                              base.values[covered_.size() + column - 2]);
    };
  }

  void take(const PointFigures& figures) {
    if (figures.instances < study_.replicas) return;
    const PointEstimates& point = figures.estimates;
    if (!point.warnings.empty() && warned_points_++ == 0) first_warning_ = point.warnings.front();
    spoilt_ |= figures.failed == figures.instances;
    for (std::size_t i = 0; i < estimates_.size(); ++i) {
      values_[i * width_ + column_] = point.scalars[estimates_[i]].mean;
    }
    end_point();
  }

  /// Points of one instance are their own means, and there may be billions of them.
  void take_rows(const Batch& batch, const BatchResult& result) {
    const std::vector<const Output*> shown = shown_scalars(*plan_);
    for (std::size_t point = 0; point < batch.points; ++point) {
      spoilt_ |= result.status[point] != engine::succeeded;
      for (std::size_t i = 0; i < estimates_.size(); ++i) {
        values_[i * width_ + column_] =
            result.scalars[shown[estimates_[i]]->first * batch.points + point];
      }
      end_point();
    }
  }

  void end_point() {
    if (++column_ < width_) return;
    bool dropped = spoilt_;
    for (std::size_t i = 0; i < sums_.size() && !spoilt_; ++i) {
      const auto values = std::span(values_).subspan(i * width_, width_);
      // A derived output can be undefined by itself, and that should not spoil the others.
      const auto finite = [](double value) { return std::isfinite(value); };
      if (std::ranges::all_of(values, finite)) {
        sums_[i].add(samples_ % SobolSums::groups, values);
      } else {
        dropped |= std::ranges::any_of(values, finite);
      }
    }
    ++samples_;
    dropped_ += dropped ? 1 : 0;
    column_ = 0;
    spoilt_ = false;
  }

  // `choose_outputs` fills those between `sequence_` and `rows_`.
  Study study_;
  std::shared_ptr<const Plan> plan_;
  std::vector<Covered> covered_;
  /// Points in a base sample.
  std::uint32_t width_;
  SobolSequence sequence_;
  SensitivitySummary blank_;
  /// For each output, its place among a point's estimates.
  std::vector<std::size_t> estimates_;
  std::vector<SobolSums> sums_;
  /// [output][column], for the base sample that is coming in.
  std::vector<double> values_;
  PointRows rows_;

  std::vector<std::uint64_t> scrambles_;
  std::shared_ptr<MomentTree> point_tree_ = std::make_shared<MomentTree>();
  FailureLog failures_;
  std::uint64_t first_sample_ = 0;
  std::uint64_t samples_ = 0;
  std::uint64_t dropped_ = 0;
  std::uint32_t column_ = 0;
  bool spoilt_ = false;
  std::uint64_t warned_points_ = 0;
  std::string first_warning_;
};

}  // namespace

std::unique_ptr<StudyRunner> make_sensitivity(const Plan& plan) {
  return std::make_unique<Sensitivity>(plan);
}

LonePoint sensitivity_point(const Plan& plan, std::uint64_t point) {
  return Sensitivity(plan).lone_point(point);
}

}  // namespace throng
