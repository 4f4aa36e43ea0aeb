#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "app/commands.hpp"
#include "app/terminal.hpp"
#include "core/base/text.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/model/catalogue.hpp"

namespace throng::app {
namespace {

/// Long enough that the first, small batches hardly count.
constexpr double wanted_seconds = 1;

std::vector<std::string> first_example_of_each_model() {
  std::vector<std::string> files;
  std::set<std::string> models;
  for (const std::filesystem::path& file : shipped_examples()) {
    if (models.insert(read_experiment(file).model).second) files.push_back(file);
  }
  return files;
}

/// Grows the ensemble until a run is long enough to time, unless its size was given.
std::shared_ptr<const Result> measure(Engine& engine, Experiment experiment, bool sized) {
  if (!sized) {
    experiment.study.size = static_cast<std::uint64_t>(engine.choose(experiment).processors);
    // Either would keep a run short, however large.
    experiment.study.until.clear();
    experiment.study.seconds.reset();
  }
  while (true) {
    const auto result = follow(*engine.start(make_plan(experiment), {}));
    const double seconds = result->seconds.running;
    if (sized || result->status != Status::done || seconds > wanted_seconds) return result;
    const double growth = std::clamp(1.5 * wanted_seconds / seconds, 2.0, 64.0);
    experiment.study.size =
        static_cast<std::uint64_t>(static_cast<double>(experiment.study.size) * growth);
  }
}

/// The experiment on each device and in each precision that the arguments leave open.
std::vector<Experiment> cases_of(Engine& engine, const ExperimentArguments& arguments) {
  Experiment experiment = experiment_from(arguments);
  std::vector<std::string> devices{experiment.device};
  if (!arguments.device) {
    devices.clear();
    for (const DeviceOffer& offer : engine.devices().offers) devices.push_back(offer.id);
  }
  std::vector<Experiment> cases;
  for (const std::string& device : devices) {
    for (const Precision precision : {Precision::single_precision, Precision::double_precision}) {
      if (arguments.precision && precision != experiment.precision) continue;
      cases.push_back(experiment);
      cases.back().device = device;
      cases.back().precision = precision;
    }
  }
  return cases;
}

}  // namespace

int bench(Engine& engine, const ExperimentArguments& arguments, bool json) {
  catch_interrupts();
  Json lines = Json::array();
  TextRows rows{{"model", "device", "precision", "instances", "instances/s", "busy"}};
  ExperimentArguments one = arguments;
  for (const std::string& file :
       arguments.file.empty() ? first_example_of_each_model() : std::vector{arguments.file}) {
    one.file = file;
    for (const Experiment& experiment : cases_of(engine, one)) {
      const auto result = measure(engine, experiment, arguments.size.has_value());
      if (result->status == Status::cancelled) return exit_failed;
      if (result->status == Status::failed) throw std::runtime_error(result->error);
      const Provenance& provenance = *result->provenance;
      const std::string precision = name_of(experiment.precision.value_or(Precision{}));
      const double rate = static_cast<double>(result->instances) / result->seconds.running;
      const double busy = result->seconds.kernel / result->seconds.running;
      lines.push_back({{"model", provenance.manifest.name},
                       {"device", provenance.device},
                       {"precision", precision},
                       {"instances", result->instances},
                       {"instances_per_second", rate},
                       {"busy", busy}});
      rows.push_back({provenance.manifest.name, provenance.device, precision,
                      grouped(result->instances), fmt::format("{:.3g}", rate),
                      fmt::format("{:.0f}%", 100 * busy)});
    }
  }
  if (json) {
    print_json({{"benchmarks", lines}});
  } else {
    print_table(rows);
  }
  return exit_done;
}

}  // namespace throng::app
