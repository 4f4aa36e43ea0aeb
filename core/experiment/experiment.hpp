// What the user asked for, as plain data. Nothing here has been checked against a model yet.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "throng/host.hpp"

namespace throng {

enum class Precision : std::uint8_t { single_precision, double_precision };

/// A parameter that takes many values in one study.
struct Variation {
  enum class Law : std::uint8_t { uniform, log_uniform, normal, log_normal };

  Law law = Law::uniform;
  /// The uniform laws. An end that is left out comes from the model's search range.
  std::optional<double> from{};
  std::optional<double> to{};
  /// The mean of a normal law or the median of a log-normal one; left out, the default value.
  /// For the uniform laws, where a fit's local search starts.
  std::optional<double> centre{};
  /// The standard deviation of a normal law, or that of the logarithm for a log-normal one.
  double spread = 0;
  /// A normal law's `spread` is a fraction of |centre|.
  bool relative = false;
  /// A fit starts between the ends, but may go beyond them.
  bool open = false;

  bool operator==(const Variation&) const = default;
};

/// The values that a sweep's grid gives to a parameter: `steps` of them between two ends, or a
/// list. In a sweep, a plain list given to a single number means the same as `values`.
struct Steps {
  /// An end that is left out comes from the model's search range.
  std::optional<double> from{};
  std::optional<double> to{};
  /// 0 if the values are listed.
  std::uint64_t steps = 0;
  /// Equal ratios in place of equal differences.
  bool log = false;
  std::vector<double> values{};
  /// In place of `values` for a choice, or "true" and "false" for a boolean.
  std::vector<std::string> texts{};

  bool operator==(const Steps&) const = default;
};

/// A matrix is a flat list in row-major order.
using Value = std::variant<double, bool, std::string, std::vector<double>, std::vector<Record>,
                           Variation, Steps>;

struct Assignment {
  /// A parameter ("T"), one of its rows ("T.hb") or one element ("T.hb.Kr"). The longest wins.
  std::string name;
  Value value;
  Place place{};
};

enum class StudyKind : std::uint8_t { ensemble, sweep, sensitivity, fit };

/// Where a sweep's points come from.
enum class Design : std::uint8_t {
  grid,             ///< every combination of the parameters that have `Steps`
  sobol,            ///< `Study::points` points that fill the space of the `Variation`s
  latin_hypercube,  ///< the same, with one point in each equally likely slice of each parameter
  table,            ///< the rows of `Study::points_file`
};

/// How well an ensemble should come to know the mean of a scalar or derived output.
struct Target {
  std::string output;
  /// Half the width of the 95% interval: in the output's unit, or as a fraction of |mean|.
  double within = 0;
  bool relative = false;

  bool operator==(const Target&) const = default;
};

/// The largest ensemble: a replica's number has 40 bits of its random stream.
inline constexpr std::uint64_t size_limit = 1'000'000'000'000;

/// The most points of a sweep: a point's number has the other 24 bits.
inline constexpr std::uint64_t points_limit = 16'000'000;

/// What an objective is to a statistician, which sets the scale of a fit's standard errors.
enum class Statistic : std::uint8_t { none, log_likelihood, chi_square, sum_of_squares };

/// A fit's free parameters are those with a uniform or log-uniform Variation.
struct FitSettings {
  /// A scalar or derived output. Left empty with no measurements, the model's own objective.
  std::string objective{};
  bool maximise = false;
  /// A CSV file to fit outputs to, in place of an objective. Absolute.
  std::filesystem::path measurements{};
  /// Left out, what the manifest or the measurements say.
  std::optional<Statistic> statistic{};
  /// Whether to polish from the given values only, with no global search.
  bool local = false;
  /// A local search starts this fraction above or below each value, chosen at random.
  double perturb = 0;
  /// The search ends once it has an objective this good.
  std::optional<double> goal{};
  /// The most independent searches, and the candidates in a generation. 0 suits them to the device.
  std::uint64_t searches = 0;
  std::uint64_t population = 0;
  bool common_random_numbers = true;
};

struct Study {
  StudyKind kind = StudyKind::ensemble;
  /// Instances at each point. With `until`, the most that may be run (a file that gives no size
  /// then means `size_limit`). For a sensitivity study, the number of base samples.
  std::uint64_t size = 1024;
  /// Instances whose parameters, outputs and status the result file lists.
  std::uint64_t rows = 10'000'000;
  /// The run ends after this long, with what it has.
  std::optional<double> seconds{};

  /// An ensemble stops once all of these are met.
  std::vector<Target> until{};

  Design design = Design::grid;
  /// How many points a Sobol or Latin hypercube design has.
  std::uint64_t points = 256;
  /// A CSV file with a column for each swept parameter. Absolute.
  std::filesystem::path points_file{};
  /// Of the parameters with a `Variation`, those that a Sobol or Latin hypercube design or a
  /// sensitivity study covers; the others are drawn for each instance. Empty, it covers them all.
  std::vector<std::string> over{};
  /// A sensitivity study takes the mean of this many instances at each of its points.
  std::uint64_t replicas = 1;
  /// Outputs that a sweep has no room for. No file sets it.
  std::vector<std::string> omitted{};

  /// For a fit, `size` is the instances that each candidate's objective is the mean of.
  FitSettings fit{};
};

struct Experiment {
  /// A shipped model's name, or the absolute path of a model's folder or manifest.
  std::string model;
  std::string title;
  std::string description;
  std::uint64_t seed = 1;
  /// Left out, the model's default.
  std::optional<Precision> precision;
  /// "auto", "cpu", "gpu" or "gpu:N".
  std::string device = "auto";
  std::vector<Assignment> parameters;
  /// Absolute paths by input name.
  std::map<std::string, std::filesystem::path> data;
  Study study;
  /// Where each setting other than a parameter was read, by `Place::field`.
  std::map<std::string, Place> places;

  /// Replaces the assignments to `assignment.name` and to its elements.
  void assign(Assignment assignment);
  /// Removes the assignments to `name` and to its elements.
  void unassign(const std::string& name);
  [[nodiscard]] const Assignment* find(const std::string& name) const;
  [[nodiscard]] Place place_of(const std::string& field) const;
};

[[nodiscard]] std::string name_of(Precision precision);
[[nodiscard]] std::string name_of(Variation::Law law);
[[nodiscard]] std::string name_of(StudyKind kind);
[[nodiscard]] std::string name_of(Design design);
[[nodiscard]] std::string name_of(Statistic statistic);

}  // namespace throng
