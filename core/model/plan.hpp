// An experiment that has been checked against its model and is ready to run.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/model/manifest.hpp"

namespace throng {

struct Program;
class HostPart;

/// The values that one assignment of `Steps` stands for.
struct Swept {
  /// The assignment's, which may cover several elements.
  std::string name;
  std::vector<double> values{};
  bool log = false;
};

/// One number among a model's parameters: a scalar, or an element of a vector or a matrix.
struct Parameter {
  /// "step" or "T.hb.Kr".
  std::string name;
  /// Its entry in `Manifest::parameters`.
  std::size_t spec = 0;
  /// After the host part has had its say. A boolean is 0 or 1, and a choice is its index.
  double default_value = 0;
  /// The typical value, if it varies.
  double value = 0;
  /// With every end and centre filled in, and `relative` applied.
  std::optional<Variation> variation{};
  std::optional<SearchRange> search{};
  /// In a sweep's grid. `value` is then the first.
  std::shared_ptr<const Swept> swept{};
};

/// An output with its shape known. A scalar with axes has become one of these for each element.
struct Output {
  /// "wls" or "detected.2".
  std::string name;
  std::string label;
  std::string unit;
  /// Its entry in `Manifest::outputs`.
  std::size_t spec = 0;
  std::vector<Axis> axes{};
  /// Its first cell: in an instance's row, or among the tallies.
  std::size_t first = 0;
  std::size_t cells = 1;
  /// Internal, or omitted by the host part.
  bool hidden = false;
  std::vector<double> observed{};
  /// If it has quantiles, its first cell among `Program::sketched_cells`.
  std::optional<std::size_t> first_sketched{};
};

struct InputRecord {
  std::string name;
  /// Without its folder, which would say more about the user than a result needs to.
  std::string file;
  std::string sha256;
};

struct Plan {
  /// As the user gave it.
  Experiment experiment;
  Manifest manifest;
  Precision precision = Precision::double_precision;
  /// The manifest's axes, filled in.
  std::vector<Axis> axes;
  /// The axes that are as long as a list that is given for a parameter.
  std::set<std::string> open_axes;
  /// In the manifest's order, each in row-major order. Text and records are not among them.
  std::vector<Parameter> parameters;
  std::vector<Output> scalars;
  std::vector<Output> arrays;
  std::vector<Output> samples;
  std::vector<Output> tallies;
  std::vector<Output> derived;
  /// The sentence for each status of an instance. Status 0 is success.
  std::vector<std::string> causes;
  std::vector<InputRecord> inputs;
  std::vector<std::string> warnings;
  /// The model's C++ files by name.
  std::map<std::string, std::string> sources;
  /// The other files in its folder that its host part read.
  std::set<std::string> model_data;
  /// The constants and values that the host part set.
  std::map<std::string, double> prepared;

  std::shared_ptr<const Program> program;
  /// Null for a model with no host part.
  std::shared_ptr<const HostPart> host;

  [[nodiscard]] const Axis& axis(const std::string& name) const;
  /// The experiment with every default written out.
  [[nodiscard]] Experiment effective() const;
};

/// Reads the manifest and the input files and runs the host part, but compiles no kernel unless
/// the host part runs an instance. Throws a Refusal. Safe on any thread.
[[nodiscard]] std::shared_ptr<const Plan> make_plan(const Experiment& experiment);

}  // namespace throng
