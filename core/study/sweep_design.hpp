// The points of a sweep, and the plans that they need.
#pragma once

#include "core/study/point_means.hpp"

namespace throng {

class SweepDesign {
 public:
  /// Neighbouring points with the same setup and structural parameters, which share a plan.
  struct Stretch {
    std::uint64_t first;
    std::uint64_t count;
  };

  /// Throws a Refusal if nothing is swept, or too much.
  explicit SweepDesign(std::shared_ptr<const Plan> plan);

  [[nodiscard]] std::uint64_t points() const { return points_; }
  [[nodiscard]] bool grid() const { return plan_->experiment.study.design == Design::grid; }
  [[nodiscard]] const std::vector<Factor>& factors() const { return factors_; }
  [[nodiscard]] const std::vector<Stretch>& stretches() const { return stretches_; }

  void values_at(std::uint64_t point, std::span<double> values) const;
  /// "density = 0.3, solver = rk4".
  [[nodiscard]] std::string describe(std::uint64_t point) const;
  /// Runs the host part, and throws its Refusal. `omitted` is as `Study::omitted`.
  [[nodiscard]] std::shared_ptr<const Plan> plan_at(
      std::uint64_t point, const std::vector<std::string>& omitted = {}) const;
  [[nodiscard]] FactorCells cells_in(const Plan& plan) const;
  /// Refuses a sweep whose table, at so many doubles a point, would be too large.
  void check_memory(std::size_t columns) const;

 private:
  void lay_grid();
  void fill_space();
  void read_table();
  void check_size(double points);
  void find_stretches();
  [[nodiscard]] const ParameterSpec& spec_of(const Factor& factor) const;
  [[nodiscard]] bool needs_plan(const Factor& factor) const;

  std::shared_ptr<const Plan> plan_;
  /// With the extent of each column of a table, for the host part to see.
  Experiment experiment_;
  std::vector<Factor> factors_;
  std::uint64_t points_ = 0;
  std::vector<Stretch> stretches_;
};

}  // namespace throng
