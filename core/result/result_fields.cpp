#include "core/result/result_fields.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <numeric>

#include "core/experiment/experiment_file.hpp"
#include "core/result/fit_fields.hpp"
#include "core/result/study_fields.hpp"

// Each `describe` serves both ways: with a GroupWriter and constant fields, and with a GroupReader
// and fields to fill. A new field is one line here, and one in docs/result-file.md.

namespace throng {
namespace {

namespace fs = std::filesystem;

/// It rises only when a field changes its meaning or goes. A new field needs no new version.
constexpr int format_version = 1;

using NamedText = std::pair<std::string, std::string>;

/// A Provenance as plain texts and tables.
struct StoredProvenance {
  std::string experiment;
  std::string manifest;
  std::vector<NamedText> sources;
  std::vector<InputRecord> inputs;
  std::vector<std::string> causes;
  std::string device;
  std::vector<NamedText> versions;
  std::string started;
  std::vector<std::string> lanes;
};

std::vector<double> centres(const std::vector<double>& edges) {
  std::vector<double> middles;
  for (std::size_t i = 1; i < edges.size(); ++i) {
    middles.push_back(std::midpoint(edges[i - 1], edges[i]));
  }
  return middles;
}

void describe_scalar(auto& group, auto& scalar, const std::vector<std::uint64_t>& history) {
  const auto its = describe_output(group, scalar);
  group.attribute("derived", scalar.derived);
  group.value("mean", scalar.mean, its(", mean"));
  group.value("stderr", scalar.error, its(", standard error"));
  group.value("deviation", scalar.deviation, its(", standard deviation"));
  group.value("minimum", scalar.min, its(", minimum"));
  group.value("maximum", scalar.max, its(", maximum"));

  const Dimension level = group.known_axis("level", quantile_levels, {"Quantile level"});
  group.array("quantiles", scalar.quantiles, {level}, its(", quantile"));

  group.axis("edge", scalar.histogram.edges, its(", edge of bin"));
  const Dimension bin = group.known_axis("bin", centres(scalar.histogram.edges), its(""));
  group.array("histogram", scalar.histogram.counts, {bin}, {"Instances in the bin"});
  group.value("below", scalar.histogram.below, {"Instances below the first bin"});
  group.value("above", scalar.histogram.above, {"Instances above the last bin"});

  const Dimension instances = group.known_axis("instances", history, {"Instances"});
  group.array("mean_history", scalar.mean_history, {instances}, its(", running mean"));
  group.array("stderr_history", scalar.error_history, {instances}, its(", running standard error"));
}

void describe_array(auto& group, auto& array) {
  const auto its = describe_output(group, array);
  Dimensions axes = group.model_axes(array.axes);
  group.array("mean", array.mean, axes, its(""));
  group.array("stderr", array.error, axes, its(", standard error"));
  group.array("deviation", array.deviation, axes, its(", standard deviation"));
  group.array("observed", array.observed, axes, its(", observed"));
  if (std::is_same_v<decltype(group), GroupWriter&> && array.quantiles.empty()) return;
  axes.insert(axes.begin(), group.known_axis("level", quantile_levels, {"Quantile level"}));
  group.array("quantiles", array.quantiles, axes, its(", quantile"));
}

void describe_failures(auto& group, auto& failures) {
  using F = FailureCount;
  const Dimension status = group.key_axis("status", failures, &F::status, {"Status"});
  group.column("cause", failures, &F::cause, status, {"Cause"});
  group.column("instances", failures, &F::count, status, {"Instances that failed"});
  group.column("first_instance", failures, &F::first_instance, status, {"The first of them"});
}

void describe_timing(auto& group, auto& seconds, auto& launches) {
  group.value("compile", seconds.compile, {"Time compiling", "s"});
  group.value("kernel", seconds.kernel, {"Time in all kernels", "s"});
  group.value("copy", seconds.copy, {"Time in copies", "s"});
  group.value("running", seconds.running, {"Time from first launch to last commit", "s"});
  group.value("wall", seconds.wall, {"Time of the whole run", "s"});

  using L = LaunchTiming;
  const Dimension start = group.key_axis("start", launches, &L::start, {"Start of launch", "s"});
  group.column("kernel_seconds", launches, &L::kernel_seconds, start, {"The model's kernel", "s"});
  group.column("reduce_seconds", launches, &L::reduce_seconds, start, {"Draws and sums", "s"});
  group.column("copy_seconds", launches, &L::copy_seconds, start, {"Copies to the host", "s"});
  group.column("instances", launches, &L::instances, start, {"Instances' worth of work"});
  group.column("copied_bytes", launches, &L::copied_bytes, start, {"Copied to the host", "B"});
  group.column("launches", launches, &L::launches, start, {"Launches in this entry"});
  group.column("lane", launches, &L::lane, start, {"The device, among provenance/lanes"});
}

void describe_provenance(auto& group, auto& stored) {
  group.value("experiment", stored.experiment, {"The experiment, as TOML"});
  group.value("manifest", stored.manifest, {"The model's manifest, as TOML"});
  const Dimension file = group.key_axis("file", stored.sources, &NamedText::first, {"File"});
  group.column("source", stored.sources, &NamedText::second, file, {"The model's source"});
  group.list("cause", "status", stored.causes, {"What the status means"});
  const Dimension input = group.key_axis("input", stored.inputs, &InputRecord::name, {"Input"});
  group.column("input_file", stored.inputs, &InputRecord::file, input, {"Name of the file"});
  group.column("input_sha256", stored.inputs, &InputRecord::sha256, input, {"SHA-256 of the file"});
  const Dimension part =
      group.key_axis("software", stored.versions, &NamedText::first, {"Software"});
  group.column("version", stored.versions, &NamedText::second, part, {"Version"});
  group.list("lanes", "lane", stored.lanes, {"The devices, if there were several"});
}

void describe(auto& root, auto& result, auto& stored) {
  root.attribute("device", stored.device);
  root.attribute("started", stored.started);
  root.choice("status", result.status, Status::failed);
  root.attribute("error", result.error);
  root.attribute("planned", result.planned);
  root.attribute("instances", result.instances);
  root.attribute("failed", result.failed);
  root.attribute("progress", result.progress);
  root.attribute("seconds_left", result.seconds_left);

  root.list("warnings", "warning", result.warnings, {"Warning"});
  root.list("notices", "notice", result.notices, {"What befell the run"});
  root.axis("history", result.history_instances, {"Instances at each entry of the histories"});

  root.group("scalars", [&](auto& scalars) {
    scalars.groups(result.scalars, [&](auto& group, auto& scalar) {
      describe_scalar(group, scalar, result.history_instances);
    });
  });
  root.group("arrays", [&](auto& arrays) {
    arrays.groups(result.arrays, [](auto& group, auto& array) { describe_array(group, array); });
  });
  root.group("fit", [&](auto& group) { describe_fit(group, result.fit); });
  describe_studies(root, result);
  root.group("failures", [&](auto& group) { describe_failures(group, result.failures); });
  root.group("timing",
             [&](auto& group) { describe_timing(group, result.seconds, result.launches); });
  root.group("provenance", [&](auto& group) { describe_provenance(group, stored); });
}

/// Messages name files by their paths, which say more about the user than a result needs to.
Result without_folders(Result result) {
  const Experiment& experiment = result.provenance->experiment;
  std::vector<fs::path> files{result.provenance->manifest.folder / ""};
  for (const auto& [name, file] : experiment.data) files.push_back(file);
  for (const auto& [field, place] : experiment.places) files.emplace_back(place.file);
  // In this order, a folder goes before those that hold it.
  std::map<std::string, std::string, std::greater<>> cuts;
  for (const fs::path& file : files) {
    if (!file.parent_path().has_relative_path()) continue;
    // A relative folder alone, such as "m/", also occurs in "km/h".
    const fs::path kept = file.is_absolute() ? "" : file.filename();
    cuts[file.parent_path() / kept] = kept;
  }
  const auto strip = [&](std::string& text) {
    for (const auto& [path, kept] : cuts) boost::replace_all(text, path, kept);
  };
  strip(result.error);
  std::ranges::for_each(result.warnings, strip);
  std::ranges::for_each(result.notices, strip);
  return result;
}

}  // namespace

void write_fields(const hdf5::Group& root, const Result& result) {
  const Provenance& from = *result.provenance;
  const StoredProvenance stored{.experiment = to_toml(from.experiment, {}),
                                .manifest = from.manifest.text,
                                .sources = {from.sources.begin(), from.sources.end()},
                                .inputs = from.inputs,
                                .causes = from.causes,
                                .device = from.device,
                                .versions = {from.versions.begin(), from.versions.end()},
                                .started = from.started,
                                .lanes = from.lanes};
  Contents contents;
  GroupWriter writer(root.open_group("."), "", contents);
  writer.attribute("format", std::string("Throng result"));
  writer.attribute("format_version", format_version);
  // For other readers. Throng takes these from the experiment and the manifest.
  writer.attribute("title", from.experiment.title);
  writer.attribute("model", from.manifest.name);
  writer.attribute("seed", from.experiment.seed);
  writer.attribute("precision",
                   name_of(from.experiment.precision.value_or(from.manifest.precision)));
  const Result shared = without_folders(result);
  describe(writer, shared, stored);
  writer.finish();
  write_contents(root, contents);
}

Result read_fields(const hdf5::Group& root, const fs::path& file) {
  const Place place{.file = file.string()};
  if (!root.has_attribute("format_version") || !has_contents(root)) {
    throw Refusal(place, "is an HDF5 file, but not a Throng result");
  }
  if (const int version = root.integer_attribute("format_version"); version > format_version) {
    throw Refusal(place, fmt::format("has format version {}, and this Throng reads up to version "
                                     "{}; open it with a newer one",
                                     version, format_version));
  }
  // Throng compresses nothing. The margin is for a file that its owner has compressed since.
  std::uint64_t budget = fs::file_size(file) + 256'000'000;
  const Contents contents = read_contents(root, budget);
  GroupReader reader(root.open_group("."), "", contents, budget);
  Result result;
  StoredProvenance stored;
  describe(reader, result, stored);

  result.provenance = std::make_shared<const Provenance>(
      Provenance{.experiment = parse_experiment(stored.experiment, file),
                 .manifest = parse_manifest(stored.manifest, file.string()),
                 .sources = {stored.sources.begin(), stored.sources.end()},
                 .inputs = std::move(stored.inputs),
                 .causes = std::move(stored.causes),
                 .device = std::move(stored.device),
                 .versions = {stored.versions.begin(), stored.versions.end()},
                 .started = std::move(stored.started),
                 .lanes = std::move(stored.lanes)});
  return result;
}

}  // namespace throng
