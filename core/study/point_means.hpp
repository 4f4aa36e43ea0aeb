// What the studies of many points share: they set some parameters, and take means at each point.
#pragma once

#include <functional>
#include <span>

#include "core/engine/round.hpp"
#include "core/result/result_file.hpp"
#include "core/stats/estimates.hpp"

namespace throng {

/// Writes the value of each factor at a point.
using FactorValues = std::function<void(std::uint64_t point, std::span<double> values)>;
/// For each factor, the cells of `Plan::parameters` that take its value.
using FactorCells = std::vector<std::vector<std::size_t>>;

/// A point's figures so far. They last until the callback returns.
struct PointFigures {
  std::uint64_t point = 0;
  std::uint64_t instances = 0;
  std::uint64_t failed = 0;
  PointEstimates estimates{};
  /// The scalars, then the array cells if those are wanted.
  std::vector<engine::Moments> moments{};
};

class PointMeans {
 public:
  struct Wanted {
    std::uint64_t replicas = 1;
    bool arrays = false;
    bool derived = true;
    /// Of derived outputs.
    bool errors = false;
  };

  /// `values` is asked for points as a round's streams number them: from `Round::first_point`. The
  /// point under way is gathered in `tree`, which a study may keep in order to save it.
  PointMeans(std::shared_ptr<const Plan> plan, FactorCells cells, FactorValues values,
             Wanted wanted, std::shared_ptr<MomentTree> tree = std::make_shared<MomentTree>());

  /// A round of points [first, first + count), but for its `commit`. It refers to this object.
  [[nodiscard]] Round round(std::uint64_t first, std::uint64_t count);

  /// Calls `take(figures)` for each point of the batch, whether that is finished or not.
  template <class Take>
  void add(const Batch& batch, const BatchResult& result, const Take& take) {
    for (std::uint32_t point = 0; point < batch.points; ++point) take(add(batch, result, point));
  }

 private:
  const PointFigures& add(const Batch& batch, const BatchResult& result, std::uint32_t point);
  void gather(const Batch& batch, const BatchResult& result, std::uint32_t point);

  std::shared_ptr<const Plan> plan_;
  FactorCells cells_;
  FactorValues values_;
  Wanted wanted_;
  /// A point of one instance needs no sums: its scalars come back as they are.
  bool by_rows_;
  std::uint64_t largest_block_;
  std::vector<const Output*> shown_;
  std::vector<std::byte> row_;
  std::vector<double> factors_;
  std::shared_ptr<MomentTree> tree_;
  PointFigures figures_;
};

/// The result file's table of instances, for a study that sets some parameters itself.
class PointRows {
 public:
  /// The columns are the factors, the plan's other drawn parameters, and `outputs`.
  PointRows(const Plan& plan, const std::vector<Factor>& factors, std::vector<RowColumn> outputs,
            std::uint64_t instances);

  [[nodiscard]] const RowLayout& layout() const { return layout_; }
  /// Makes a round bring back the rows that the file still lacks.
  void ask_for(Round& round) const;
  /// `plan` may be another than the first. A column that it lacks is NaN.
  void append(ResultWriter& file, const Plan& plan, const FactorValues& values, const Batch& batch,
              const BatchResult& result);

  template <class Archive>
  void serialize(Archive& archive) {
    archive(written_);
  }

 private:
  RowLayout layout_;
  std::size_t factors_;
  std::uint64_t written_ = 0;
};

}  // namespace throng
