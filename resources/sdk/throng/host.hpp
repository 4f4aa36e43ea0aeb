// The contract of a model's host part: ordinary C++ that runs on the host, before and after the
// instances. docs/sdk.md describes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "throng/refusal.hpp"
#include "throng/volume.hpp"

namespace throng {

struct Table;

/// One axis of an array. It has `values` or `labels`, never both.
struct Axis {
  std::string name{};
  std::string label{};
  std::string unit{};
  std::vector<double> values{};
  std::vector<std::string> labels{};

  [[nodiscard]] std::size_t size() const { return labels.empty() ? values.size() : labels.size(); }
  bool operator==(const Axis&) const = default;
};

/// One entry of a parameter of type `records`, such as a shape or a detector.
struct Record {
  std::map<std::string, std::variant<double, std::string, std::vector<double>>> fields;
  Place place;

  bool operator==(const Record& other) const { return fields == other.fields; }
};

/// The values that one parameter takes over a study. For a fixed one all three are equal. For a
/// normal or log-normal draw the ends are those of the manifest's range.
struct Extent {
  double low = 0;
  double typical = 0;
  double high = 0;

  [[nodiscard]] bool fixed() const { return low == high; }
};

/// Where one element of a parameter is usually sought. Equal ends hold it fixed.
struct SearchRange {
  double low = 0;
  double high = 0;
  /// A fit starts between the ends, but may go beyond them.
  bool open = false;
};

/// Parameters by name, and the cells of outputs by name, for `Setup::run_once`.
using Settings = std::map<std::string, std::variant<double, std::string, std::vector<double>>>;
using OutputCells = std::map<std::string, std::vector<double>>;

/// What `prepare` reads from the experiment, and what it tells the engine.
class Setup {
 public:
  virtual ~Setup() = default;

  // The experiment. `number`, `numbers`, `text` and `records` serve `setup` and `structural`
  // parameters; a boolean is the number 0 or 1, and a choice is text.
  [[nodiscard]] virtual double number(const std::string& parameter) const = 0;
  [[nodiscard]] virtual std::vector<double> numbers(const std::string& parameter) const = 0;
  [[nodiscard]] virtual std::string text(const std::string& parameter) const = 0;
  [[nodiscard]] virtual std::vector<Record> records(const std::string& parameter) const = 0;
  /// Each element of a numeric parameter. Set its axes and defaults first.
  [[nodiscard]] virtual std::vector<Extent> extents(const std::string& parameter) const = 0;
  /// Each element's default, whatever the experiment says.
  [[nodiscard]] virtual std::vector<double> defaults(const std::string& parameter) const = 0;
  /// The length of the list that the experiment, or else the manifest, gives for a parameter.
  [[nodiscard]] virtual std::size_t list_length(const std::string& parameter) const = 0;
  [[nodiscard]] virtual bool double_precision() const = 0;
  /// Instances at each point.
  [[nodiscard]] virtual std::uint64_t size() const = 0;
  /// The place to name in a Refusal that blames a parameter.
  [[nodiscard]] virtual Place place(const std::string& parameter) const = 0;

  // Files.
  [[nodiscard]] virtual bool has_input(const std::string& input) const = 0;
  /// The input's path, with no line.
  [[nodiscard]] virtual Place input_place(const std::string& input) const = 0;
  [[nodiscard]] virtual std::string read_input(const std::string& input) const = 0;
  /// The input as CSV. To use the result, include "throng/table.hpp".
  [[nodiscard]] virtual Table read_table(const std::string& input) const = 0;
  /// The input as a NIfTI (.nii, .nii.gz), HDF5 (.h5, .hdf5, .mat) or raw volume.
  [[nodiscard]] virtual Volume read_volume(const std::string& input,
                                           const VolumeLayout& layout) const = 0;
  /// A file in the model's own folder.
  [[nodiscard]] virtual std::string read_model_file(const std::string& name) const = 0;

  /// Runs one instance of this same model, on the CPU and in double precision, with these
  /// parameters, defaults for the rest and no input files. Gives its scalars, arrays and samples,
  /// such as synthetic data to fit. The answer is remembered. That run may not ask for another.
  [[nodiscard]] virtual OutputCells run_once(const Settings& parameters,
                                             std::uint64_t seed) const = 0;

  // The shape of parameters and outputs.
  /// Gives an axis of the manifest its values or labels, and its unit if that is not empty.
  virtual void set_axis(Axis axis) = 0;
  virtual void set_default(const std::string& parameter, std::vector<double> values) = 0;
  virtual void set_search(const std::string& parameter, std::vector<SearchRange> ranges) = 0;
  virtual void set_unit(const std::string& output, std::string unit) = 0;
  /// Leaves an output, and any picture of it, out of the result. The source may still write it.
  virtual void omit(const std::string& output) = 0;
  /// As `omit`, for a scalar that nothing reads back. It then costs no memory traffic.
  virtual void discard(const std::string& output) = 0;
  /// Measurements that pictures draw under an array output, in its shape. NaN marks a gap.
  virtual void set_observed(const std::string& output, std::vector<double> values) = 0;
  /// Something that the user should know, which stands with the result.
  virtual void warn(std::string sentence) = 0;

  // What the source sees.
  /// `constexpr int constant::NAME`. A new value means a new compile.
  virtual void set_constant(const std::string& name, int value) = 0;
  /// `in.tables.NAME` as a `real` or an `int`. A new value compiles nothing.
  virtual void set_real(const std::string& name, double value) = 0;
  virtual void set_int(const std::string& name, int value) = 0;
  /// `in.tables.NAME` as a pointer to `real`, `int` or `u8`, aligned to 64 bytes.
  virtual void set_table(const std::string& name, std::span<const double> values) = 0;
  virtual void set_table(const std::string& name, std::span<const int> values) = 0;
  virtual void set_table(const std::string& name, std::span<const std::uint8_t> values) = 0;
  /// `in.tables.NAME` as a pointer to `double` in either precision.
  virtual void set_double_table(const std::string& name, std::span<const double> values) = 0;

  // How instances run.
  /// GPU threads in a team: a power of two up to 32, or a multiple of 32 up to 1024.
  virtual void set_team(int lanes) = 0;
  /// Caps the GPU registers of a thread, so that more threads are resident.
  virtual void set_register_limit(int registers) = 0;
  /// Appends a stage: `stage<kind>(in, argument, item)` runs for each item in [0, items).
  virtual void add_stage(int kind, int argument, std::uint32_t items) = 0;
  /// Memory that each instance keeps through its stages. It does not start zeroed.
  virtual void set_workspace(std::size_t bytes) = 0;
  /// Scores are rounded to a fixed quantum, so a tally must say the most that one instance adds
  /// to one cell on average. The result is the mean score times `factor`.
  virtual void set_tally(const std::string& output, double largest_mean, double factor) = 0;
};

/// What `derive` sees: means over the instances of one point. It is called on the whole sample for
/// the estimate, and again with each batch left out for the jackknife error.
class Means {
 public:
  virtual ~Means() = default;

  /// The means of an output's elements, in row-major order.
  [[nodiscard]] virtual std::span<const double> of(const std::string& output) const = 0;
  /// A numeric parameter's value at this point; a drawn one gives its typical value.
  [[nodiscard]] virtual double parameter(const std::string& name) const = 0;
  /// Whether a parameter differs from one of these instances to the next.
  [[nodiscard]] virtual bool drawn(const std::string& name) const = 0;
  /// A value that `prepare` gave to `set_constant`, `set_real` or `set_int`.
  [[nodiscard]] virtual double prepared(const std::string& name) const = 0;
  [[nodiscard]] virtual double count() const = 0;

  /// Sets an output of kind `derived`. One that is never set is NaN.
  virtual void set(const std::string& output, double value) = 0;
  /// A failed diagnostic. Nothing is called converged while it stands.
  virtual void warn(std::string sentence) = 0;
};

}  // namespace throng

// A host part defines the first, the second if it has derived outputs, and the third if its field
// has a file format for fitted parameters.
extern "C" void throng_prepare(throng::Setup& setup);
extern "C" void throng_derive(throng::Means& means);
extern "C" void throng_export(const throng::Means& fitted, std::string& text);
