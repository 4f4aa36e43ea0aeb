#include "core/model/preparation.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/base/csv.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/model/host_part.hpp"
#include "core/model/input_tables.hpp"
#include "core/model/single_instance.hpp"
#include "core/model/times.hpp"
#include "core/volume/volume_file.hpp"

namespace throng {
namespace {

constexpr std::uint64_t input_bytes_limit = 4'000'000'000;

template <class Stored, class Given>
std::vector<std::byte> bytes_as(std::span<const Given> values) {
  std::vector<std::byte> bytes(values.size() * sizeof(Stored));
  std::ranges::transform(values, reinterpret_cast<Stored*>(bytes.data()),
                         [](Given value) { return static_cast<Stored>(value); });
  return bytes;
}

class PlanSetup final : public Setup {
 public:
  PlanSetup(Plan& plan, Binding& binding, Preparation& preparation)
      : plan_(plan), binding_(binding), preparation_(preparation) {}

  [[nodiscard]] double number(const std::string& parameter) const override {
    return numbers(parameter).front();
  }
  [[nodiscard]] std::vector<double> numbers(const std::string& parameter) const override {
    const ParameterSpec& spec = binding_.spec(parameter);
    if (spec.scope == ParameterSpec::Scope::instance) {
      throw std::logic_error(parameter + " may vary: read its extents, or mark it setup = true");
    }
    std::vector<double> values;
    for (const Parameter& element : binding_.elements(spec)) values.push_back(element.value);
    return values;
  }
  [[nodiscard]] std::string text(const std::string& parameter) const override {
    return binding_.text(binding_.spec(parameter));
  }
  [[nodiscard]] std::vector<Record> records(const std::string& parameter) const override {
    return binding_.records(binding_.spec(parameter));
  }
  [[nodiscard]] std::vector<Extent> extents(const std::string& parameter) const override {
    const ParameterSpec& spec = binding_.spec(parameter);
    std::vector<Extent> extents;
    for (const Parameter& element : binding_.elements(spec)) {
      extents.push_back(extent_of(element, spec));
    }
    return extents;
  }
  [[nodiscard]] std::vector<double> defaults(const std::string& parameter) const override {
    std::vector<double> values;
    for (const Parameter& element : binding_.defaults(binding_.spec(parameter))) {
      values.push_back(element.value);
    }
    return values;
  }
  [[nodiscard]] std::size_t list_length(const std::string& parameter) const override {
    const ParameterSpec& spec = binding_.spec(parameter);
    if (spec.axes.size() == 1) plan_.open_axes.insert(spec.axes.front());
    const auto* list = std::get_if<std::vector<double>>(&binding_.whole_value(spec));
    return list == nullptr ? 1 : list->size();
  }
  [[nodiscard]] bool double_precision() const override {
    return plan_.precision == Precision::double_precision;
  }
  [[nodiscard]] std::uint64_t size() const override { return plan_.experiment.study.size; }
  [[nodiscard]] Place place(const std::string& parameter) const override {
    return binding_.place(parameter);
  }

  [[nodiscard]] bool has_input(const std::string& input) const override {
    return plan_.experiment.data.contains(input);
  }
  [[nodiscard]] Place input_place(const std::string& input) const override {
    return {.file = plan_.experiment.data.at(input), .field = "data." + input};
  }
  [[nodiscard]] std::string read_input(const std::string& input) const override {
    const std::filesystem::path& file = plan_.experiment.data.at(input);
    std::string content =
        read_file(file, input_bytes_limit, plan_.experiment.place_of("data." + input));
    if (find_named(plan_.inputs, input) == nullptr) {
      plan_.inputs.push_back({input, file.filename(), sha256(content)});
    }
    return content;
  }
  [[nodiscard]] Table read_table(const std::string& input) const override {
    return read_csv(read_input(input), input_place(input));
  }
  [[nodiscard]] Volume read_volume(const std::string& input,
                                   const VolumeLayout& layout) const override {
    // For its hash, and for the refusal of a file that is missing or too large.
    (void)read_input(input);
    try {
      return read_volume_file(plan_.experiment.data.at(input), layout);
    } catch (const Refusal& refusal) {
      throw Refusal(input_place(input), refusal.cause());
    }
  }
  [[nodiscard]] std::string read_model_file(const std::string& name) const override {
    plan_.model_data.insert(name);
    return read_file(plan_.manifest.folder / name, input_bytes_limit);
  }

  [[nodiscard]] OutputCells run_once(const Settings& parameters,
                                     std::uint64_t seed) const override {
    return run_single_instance(plan_, parameters, seed);
  }

  void set_axis(Axis axis) override {
    Axis* declared = find_named(plan_.axes, axis.name);
    if (declared == nullptr) {
      throw std::logic_error(unknown_name("axis", axis.name, names_of(plan_.axes)));
    }
    declared->values = std::move(axis.values);
    declared->labels = std::move(axis.labels);
    if (!axis.unit.empty()) declared->unit = axis.unit;
  }
  void set_default(const std::string& parameter, std::vector<double> values) override {
    binding_.set_default(parameter, std::move(values));
  }
  void set_search(const std::string& parameter, std::vector<SearchRange> ranges) override {
    binding_.set_search(parameter, std::move(ranges));
  }
  void set_unit(const std::string& output, std::string unit) override {
    preparation_.units[known_output(output)] = std::move(unit);
  }
  void omit(const std::string& output) override {
    preparation_.omitted.insert(known_output(output));
  }
  void discard(const std::string& output) override {
    if (plan_.manifest.output(known_output(output))->kind != OutputSpec::Kind::scalar) {
      throw std::logic_error(output + " is no scalar: omit it instead");
    }
    preparation_.discarded.insert(output);
  }
  void set_observed(const std::string& output, std::vector<double> values) override {
    preparation_.observed[known_output(output)] = std::move(values);
  }
  void warn(std::string sentence) override { plan_.warnings.push_back(std::move(sentence)); }

  void set_constant(const std::string& name, int value) override {
    plan_.prepared[name] = preparation_.constants[name] = value;
  }
  void set_real(const std::string& name, double value) override {
    plan_.prepared[name] = value;
    add({name, "real", false, reals({&value, 1})});
  }
  void set_int(const std::string& name, int value) override {
    plan_.prepared[name] = value;
    add({name, "int", false, bytes_as<int, int>({&value, 1})});
  }
  void set_table(const std::string& name, std::span<const double> values) override {
    add({name, "real", true, reals(values)});
  }
  void set_table(const std::string& name, std::span<const int> values) override {
    add({name, "int", true, bytes_as<int>(values)});
  }
  void set_table(const std::string& name, std::span<const std::uint8_t> values) override {
    add({name, "u8", true, bytes_as<std::uint8_t>(values)});
  }
  void set_double_table(const std::string& name, std::span<const double> values) override {
    add({name, "double", true, bytes_as<double>(values)});
  }

  void set_team(int lanes) override { preparation_.team = lanes; }
  void set_register_limit(int registers) override {
    preparation_.register_limit = std::clamp(registers, 32, 255);
  }
  void add_stage(int kind, int argument, std::uint32_t items) override {
    if (items > 0) preparation_.stages.push_back({kind, argument, items});
  }
  void set_workspace(std::size_t bytes) override {
    preparation_.workspace_bytes = (bytes + 255) / 256 * 256;
  }
  void set_tally(const std::string& output, double largest_mean, double factor) override {
    preparation_.tallies[known_output(output)] = {largest_mean, factor};
  }

  /// The tables that the manifest itself asks for, each laid out as the SDK's BasicLookup.
  void read_tables(const InputSpec& input) {
    if (!has_input(input.name)) {
      throw Refusal(
          {.file = plan_.experiment.place_of("model").file, .field = "data." + input.name},
          "the model reads a file: give " + input.name + " = \"FILE\" under [data]");
    }
    for (const auto& [name, values, extents] :
         read_input_tables(input, read_input(input.name), input_place(input.name))) {
      const std::array sizes{static_cast<u32>(values.size()), extents[0], extents[1], extents[2]};
      add({name, lookup_type, true, reals(values)});
      for (const std::size_t first : {0, 2}) {
        preparation_.tables.push_back({.bytes = bytes_as<u32, u32>({&sizes.at(first), 2})});
      }
    }
  }

 private:
  [[nodiscard]] std::string known_output(const std::string& name) const {
    if (plan_.manifest.output(name) != nullptr) return name;
    throw std::logic_error(unknown_name("output", name, names_of(plan_.manifest.outputs)));
  }
  [[nodiscard]] std::vector<std::byte> reals(std::span<const double> values) const {
    return double_precision() ? bytes_as<double>(values) : bytes_as<float>(values);
  }
  void add(TableEntry entry) {
    std::erase_if(preparation_.tables, [&](const TableEntry& e) { return e.name == entry.name; });
    preparation_.tables.push_back(std::move(entry));
  }

  Plan& plan_;
  Binding& binding_;
  Preparation& preparation_;
};

}  // namespace

Preparation prepare(Plan& plan, Binding& binding) {
  Preparation preparation{.team = plan.manifest.team};
  PlanSetup setup(plan, binding, preparation);
  for (const InputSpec& input : plan.manifest.inputs) {
    if (!input.tables.empty()) setup.read_tables(input);
  }
  preparation.omitted.insert(plan.experiment.study.omitted.begin(),
                             plan.experiment.study.omitted.end());
  try {
    set_times(plan, setup);
    if (plan.host) plan.host->prepare(setup);
  } catch (const std::logic_error& mistake) {
    throw Refusal({.file = plan.manifest.folder / "host", .field = "model"}, mistake.what());
  }
  return preparation;
}

}  // namespace throng
