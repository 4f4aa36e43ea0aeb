// Matches an experiment's assignments to a model's parameters, and refuses what does not fit.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/model/allowed_values.hpp"
#include "core/model/plan.hpp"

namespace throng {

/// "T.hb.hb", "T.hb.Kr" and so on, in row-major order; just `name` if there are no axes.
[[nodiscard]] std::vector<std::string> element_names(const std::string& name,
                                                     const std::vector<Axis>& axes);

/// Whether `element` is `name`, or starts with that and a dot.
[[nodiscard]] bool covers(const std::string& name, const std::string& element);

/// A run of neighbouring elements.
struct Cells {
  std::size_t first = 0;
  std::size_t count = 0;
};
/// What the name of each parameter, row and element stands for among `elements`, which are those
/// of whole parameters. A name alone cannot tell: "w.0.5" may be no part of "w.0".
[[nodiscard]] std::map<std::string, Cells> cells_by_name(std::span<const Parameter> elements,
                                                         const Plan& plan);

class Binding {
 public:
  /// Refuses an assignment to a parameter that the manifest lacks. `plan` gives the experiment, the
  /// manifest and the axes, as they stand at each later call.
  explicit Binding(const Plan& plan);

  void set_default(const std::string& parameter, std::vector<double> values);
  void set_search(const std::string& parameter, std::vector<SearchRange> ranges);

  /// Throws std::logic_error for a name that the manifest lacks: the host part is at fault.
  [[nodiscard]] const ParameterSpec& spec(const std::string& parameter) const;
  /// The value that the experiment gives for the whole parameter, or else the manifest's.
  [[nodiscard]] const Value& whole_value(const ParameterSpec& spec) const;
  [[nodiscard]] Place place(const std::string& parameter) const;

  /// The elements of any parameter but text and records.
  [[nodiscard]] std::vector<Parameter> elements(const ParameterSpec& spec) const;
  /// The same before the experiment's assignments.
  [[nodiscard]] std::vector<Parameter> defaults(const ParameterSpec& spec) const;
  [[nodiscard]] std::string text(const ParameterSpec& spec) const;
  [[nodiscard]] std::vector<Record> records(const ParameterSpec& spec) const;

 private:
  const Plan* plan_;
  std::map<std::string, std::vector<double>> defaults_;
  std::map<std::string, std::vector<SearchRange>> searches_;
};

[[nodiscard]] Extent extent_of(const Parameter& parameter, const ParameterSpec& spec);

}  // namespace throng
