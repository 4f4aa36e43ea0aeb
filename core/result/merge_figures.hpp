// The scalars, arrays and tallies of several ensembles as those of one.
#pragma once

#include <filesystem>
#include <map>

#include "core/result/result.hpp"
#include "core/stats/array_quantiles.hpp"
#include "core/stats/distribution.hpp"
#include "core/stats/moment_tree.hpp"

namespace throng {

class PooledFigures {
 public:
  /// Whether it has derived outputs, or hidden arrays whose size only its model knows.
  [[nodiscard]] static bool need_plan(const Result& result);

  /// `first` gives the names, shapes and samples, and is yet to be added. `plan` may be null unless
  /// it is needed. `instances` is the number to come.
  PooledFigures(const Result& first, std::shared_ptr<const Plan> plan, std::uint64_t instances);

  /// Roughly what they take in a file.
  [[nodiscard]] std::uint64_t bytes() const;
  /// Throws a Refusal at `file`, which holds its rows, if it does not fit the rest.
  void add(const Result& result, const std::filesystem::path& file);
  /// Sets the figures, adds any failed diagnostics, and returns what a further merge needs.
  [[nodiscard]] EnsembleState summarise(Result& result);

 private:
  void add_moments(const TreeState& tree);
  void add_values(const Result& result, const std::filesystem::path& file);
  void add_tallies(const Result& result);
  void note_history(const Result& result);
  [[nodiscard]] std::size_t column_of(const std::string& scalar) const;

  std::shared_ptr<const Plan> plan_;
  std::vector<ScalarSummary> scalars_;
  /// Of the first columns, hidden ones included.
  std::map<std::string, std::size_t> scalar_columns_;
  std::vector<Distribution> distributions_;
  std::size_t columns_ = 0;
  /// Arrays and samples, and the first column of each array.
  std::vector<std::shared_ptr<const ArraySummary>> arrays_;
  std::map<std::string, std::size_t> array_columns_;
  /// The cells of the arrays that have quantiles, array after array.
  std::size_t sketched_cells_;
  ArrayQuantiles quantiles_;
  std::vector<ArraySummary> tallies_;
  std::uint64_t tallied_ = 0;

  /// Its nodes are the groups of a jackknife, so each but the last has `group_` replicas or more.
  TreeState tree_;
  std::uint64_t group_;
  std::vector<std::uint64_t> history_;
  std::vector<std::string> diagnostics_;
};

}  // namespace throng
