// A model as a device needs it: source, tables and sizes. Plain data, like every message to a
// device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/model/manifest.hpp"
#include "throng/engine/launch.hpp"

namespace throng {

/// One translation unit, with every file that it includes but the system's.
struct Source {
  /// How a CPU compiles it: for speed, with sanitizers, or for a debugger.
  enum class Build : std::uint8_t { fast, checked, debug };

  std::string main;
  std::map<std::string, std::string> headers;
  /// For each header that is the model's own, the path that messages call it by.
  std::map<std::string, std::string> paths;
  Build build = Build::fast;

  [[nodiscard]] bool is_users(const std::string& path) const;
  /// The model's main file, with no line.
  [[nodiscard]] Place users_place() const;
};

/// One member of the model's `Tables`: a value of up to 8 bytes, or the array that it points to.
struct TableEntry {
  std::string name;
  /// As the source spells it. Empty for 8 more bytes of the member before.
  std::string type;
  bool is_array = false;
  std::vector<std::byte> bytes;
};

struct Stage {
  int kind = 0;
  int argument = 0;
  std::uint32_t items = 0;
};

/// Instances take turns of `turn_instances`, and within a turn are dealt to `copies` of the cells.
/// Each copy in each turn is one batch for the error bars.
struct TallyLayout {
  std::uint32_t cells = 0;
  std::uint32_t copies = 1;
  std::uint64_t turn_instances = 0;
  /// For each tally: the integer that a score of 1 becomes, and what the mean score is scaled by.
  std::vector<double> quanta;
  std::vector<double> factors;

  /// What a quantum of a tally is worth in a result.
  [[nodiscard]] double worth(std::size_t tally) const { return factors[tally] / quanta[tally]; }
  /// Of all copies of the cells.
  [[nodiscard]] std::size_t bytes() const { return std::size_t{cells} * copies * sizeof(u64); }
};

struct Program {
  Manifest::Form form = Manifest::Form::run;
  Precision precision = Precision::double_precision;
  /// Any other model is vetted, held to its limits, and run in a child process.
  bool shipped = true;
  Limits limits;
  int team = 1;
  Source model;
  Source bookkeeping;
  std::vector<TableEntry> tables;
  std::vector<Stage> stages;
  std::uint64_t workspace_bytes = 0;
  TallyLayout tallies;

  /// A row of parameters has one `real`-sized cell for each of `Plan::parameters`.
  std::vector<bool> cell_is_whole;
  /// A row of outputs is `scalars` doubles, then the `real` cells of arrays, then those of samples.
  std::uint32_t scalars = 0;
  std::uint32_t array_cells = 0;
  std::uint32_t sample_cells = 0;
  /// The array cells that have quantiles, in rising order.
  std::vector<std::uint32_t> sketched_cells{};

  [[nodiscard]] std::size_t real_bytes() const {
    return precision == Precision::single_precision ? sizeof(float) : sizeof(double);
  }
  [[nodiscard]] std::size_t parameter_row_bytes() const {
    return std::max<std::size_t>(1, cell_is_whole.size()) * real_bytes();
  }
  [[nodiscard]] std::size_t sample_offset() const {
    return scalars * sizeof(double) + array_cells * real_bytes();
  }
  [[nodiscard]] std::size_t output_row_bytes() const {
    return std::max<std::size_t>(8, (sample_offset() + sample_cells * real_bytes() + 7) / 8 * 8);
  }

  /// Writes one cell of a row of parameters as the source will read it.
  void store_parameter(std::byte* row, std::size_t cell, double value) const;
  /// Reads element `index` of an array of `real`.
  [[nodiscard]] double load_real(const std::byte* array, std::size_t index) const;
};

[[nodiscard]] std::string stage_kernel_name(int kind);
inline constexpr const char* model_kernel_name = "throng_model";

}  // namespace throng
