#include "tests/support/running.hpp"

#include <fmt/format.h>

#include "app/devices.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/result/result_json.hpp"

namespace throng::testing {
namespace fs = std::filesystem;

Engine& shared_engine() {
  static auto* const engine = [] {
    // Its threads must have let go of the GPU before `exit` shuts the CUDA runtime down.
    qAddPostRoutine([] { delete &shared_engine(); });
    return new Engine(discover_devices);
  }();
  return *engine;
}

bool has_gpu() { return shared_engine().devices().offers.size() > 1; }

Experiment experiment_of(const std::string& toml) {
  return parse_experiment(toml, fs::path(THRONG_SOURCE_DIR) / "tests/experiment.toml");
}

Experiment example(const std::string& name) {
  return read_experiment(resource_folder() / "examples" / name);
}

void set(Experiment& experiment, const std::string& name, const std::string& value) {
  const Place place{.file = "--set " + name, .field = "parameters." + name};
  experiment.assign({name, parse_value(value, place), place});
}

std::shared_ptr<const Result> run(const Experiment& experiment, RunOptions options) {
  return shared_engine().start(make_plan(experiment), std::move(options))->wait();
}

const ScalarSummary& scalar(const Result& result, const std::string& name) {
  if (const ScalarSummary* found = result.scalar(name)) return *found;
  throw std::runtime_error("no scalar " + name + ". " + result.error);
}

const ArraySummary& array(const Result& result, const std::string& name) {
  if (const ArraySummary* found = result.array(name)) return *found;
  throw std::runtime_error("no array " + name + ". " + result.error);
}

std::string fingerprint(const Result& result) {
  Result timeless = result;
  timeless.seconds = {};
  timeless.notices.clear();
  auto provenance = std::make_shared<Provenance>(*result.provenance);
  provenance->device.clear();
  timeless.provenance = provenance;
  std::string text = to_json(timeless);
  const auto add = [&](const std::vector<double>& values) {
    text += sha256({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)});
  };
  for (const ScalarSummary& summary : result.scalars) {
    text += fmt::format("{}{}", fmt::join(summary.mean_history, " "),
                        fmt::join(summary.error_history, " "));
  }
  for (const auto& summary : result.arrays) {
    add(summary->mean);
    add(summary->error);
    add(summary->quantiles);
  }
  return text;
}

std::string refusal_of(const Experiment& experiment) {
  try {
    (void)run(experiment);
  } catch (const Refusal& refusal) {
    return refusal.what();
  }
  return "not refused";
}

fs::path test_data(const std::string& name) {
  const std::string folder = environment("THRONG_TEST_DATA");
  return fs::absolute(folder.empty() ? fs::path(THRONG_SOURCE_DIR).parent_path() / "shared/data"
                                     : fs::path(folder)) /
         name;
}

void add_devices_and_precisions() {
  QTest::addColumn<bool>("gpu");
  QTest::addColumn<bool>("single");
  QTest::newRow("cpu single") << false << true;
  QTest::newRow("cpu double") << false << false;
  QTest::newRow("gpu single") << true << true;
  QTest::newRow("gpu double") << true << false;
}

bool row_is_single() {
  QFETCH(bool, single);
  return single;
}

bool row_is_gpu() {
  QFETCH(bool, gpu);
  return gpu;
}

void use_row(Experiment& experiment) {
  experiment.device = row_is_gpu() ? "gpu" : "cpu";
  experiment.precision =
      row_is_single() ? Precision::single_precision : Precision::double_precision;
}

}  // namespace throng::testing
