// What a model says of itself in model.toml. Forms, charts and result files all follow from it.
#pragma once

#include <filesystem>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "core/experiment/experiment.hpp"

namespace throng {

struct ParameterSpec {
  enum class Type : std::uint8_t { real, integer, boolean, choice, text, records };
  enum class Scope : std::uint8_t {
    instance,    ///< may differ from one instance to the next
    setup,       ///< read by the host part, so one value serves a whole run
    structural,  ///< as `setup`, and a constant of the compiled source
  };

  std::string name;
  std::string label;
  std::string unit;
  std::string help;
  /// The heading that the form puts it under.
  std::string group;
  Type type = Type::real;
  Scope scope = Scope::instance;
  Value default_value;
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  /// A real parameter with axes is a vector or a matrix.
  std::vector<std::string> axes;
  std::vector<std::string> choices;
  /// The keys that a record may have.
  std::vector<std::string> fields;
  /// It matters only while each named choice parameter has one of these values.
  std::map<std::string, std::vector<std::string>> when;
};

struct InputSpec {
  std::string name;
  std::string label;
  std::string help;
  /// Tables for the source, each with the CSV column or the HDF5 dataset that fills it.
  std::map<std::string, std::string> tables{};
};

struct OutputSpec {
  enum class Kind : std::uint8_t {
    scalar,   ///< a double from each instance; with axes, one scalar for each element
    array,    ///< an array from each instance, averaged on the device
    sample,   ///< an array that is kept for the first few instances and never averaged
    tally,    ///< an array that all instances of a point add to
    derived,  ///< a scalar that the host part works out from means
  };

  std::string name;
  std::string label;
  std::string unit;
  std::string help;
  Kind kind = Kind::scalar;
  std::vector<std::string> axes;
  /// Only the host part reads it.
  bool internal = false;
  /// Whether an ensemble gives each cell of this array its quantiles.
  bool quantiles = false;
  /// A histogram is a tally over equal bins between these. For any other output they are equal.
  double from = 0;
  double to = 0;

  [[nodiscard]] bool is_histogram() const { return from < to; }
};

/// A reason for which the model gives up on an instance.
struct FailureSpec {
  std::string name;
  std::string text;
};

/// A view of one array, sample or tally. Each axis that it does not name gets a selector.
struct PictureSpec {
  enum class Kind : std::uint8_t {
    curves,  ///< against axis `x`, a curve for each entry of `series`, over any observed values
    points,  ///< a sample of shape [point, 3], drawn in the unit cube; `series` is unused
    map,     ///< a colour image over axes `x` and `y`
  };
  enum class Band : std::uint8_t { error, deviation, none, quantiles };

  std::string title;
  Kind kind = Kind::curves;
  std::string output;
  std::string x;
  std::string y;
  std::string series;
  Band band = Band::error;
  /// A logarithmic scale for the output's values.
  bool log = false;
  /// For a phase plane: the label in `series` whose values the other curves are drawn against.
  std::string against;
};

/// What a fit of the model does unless the experiment says otherwise.
struct FitSpec {
  /// Empty if the model has no objective of its own.
  std::string objective;
  bool maximise = false;
  Statistic statistic = Statistic::none;
  /// For a sum of squares, the host part's value that says how many terms it has.
  std::string terms;
  /// What to multiply each of these parameters by to get a tighter solver.
  std::map<std::string, double> refine;
};

/// An axis of times that follows the experiment. Each member is a name, or empty.
struct TimesSpec {
  std::string axis;
  /// The setup parameters that give the last time and the number of times.
  std::string end;
  std::string count;
  /// An axis that is emptied when there are no times, so that time courses then cost nothing.
  std::string series;
  /// An input with a column of times, and its columns that the source reads against those.
  std::string input;
  std::vector<std::string> forcing;
};

/// What tells an endless loop from honest work.
struct Limits {
  /// For one call of any of the model's functions.
  double call_seconds = 30;
  /// For all the steps of one instance.
  double instance_seconds = 86'400;
};

struct Manifest {
  enum class Form : std::uint8_t { run, steps, stages };

  std::string name;
  std::string title;
  /// One sentence, for lists of models.
  std::string summary;
  /// What one instance is, in the plural: "circuits", "walkers".
  std::string instances = "instances";
  Form form = Form::run;
  Precision precision = Precision::double_precision;
  int team = 1;
  Limits limits;
  std::vector<ParameterSpec> parameters;
  std::vector<InputSpec> inputs;
  std::vector<Axis> axes;
  std::vector<OutputSpec> outputs;
  std::vector<FailureSpec> failures;
  std::vector<PictureSpec> pictures;
  FitSpec fit;
  TimesSpec times;
  /// Goes before each parameter's and output's name in the source, so that any name is safe there.
  std::string prefix;

  /// Empty for a manifest that was read back from a result.
  std::filesystem::path folder;
  std::string text;

  [[nodiscard]] const ParameterSpec* parameter(const std::string& wanted) const;
  [[nodiscard]] const OutputSpec* output(const std::string& wanted) const;
};

[[nodiscard]] Manifest read_manifest(const std::filesystem::path& file);
[[nodiscard]] Manifest parse_manifest(const std::string& text, const std::string& file);

}  // namespace throng
