// How many batches a second rank 0 can hand out and take in: `mpirun -n N messages
// EXPERIMENT.toml`. A batch is one instance, and only the other ranks compute, so the messages are
// all the cost.
#include <fmt/core.h>

#include <iostream>

#include "core/cluster/launcher.hpp"
#include "core/experiment/experiment_file.hpp"

int main(int argc, char** argv) try {
  using namespace throng;
  Engine engine([] { return DeviceList{}; });
  const std::unique_ptr<Cluster> cluster = join_cluster({}, std::cerr);
  if (argc != 2 || !cluster) throw std::runtime_error("start it with mpirun and an experiment");
  if (!cluster->leads()) {
    cluster->serve(engine);
    return 0;
  }
  Experiment experiment = read_experiment(argv[1]);
  experiment.device = "cpu:1";
  experiment.study.size = size_limit;
  experiment.study.seconds = 2;
  std::vector<DeviceOffer> devices = cluster->devices(engine, experiment);
  devices.erase(devices.begin());
  const auto result = engine.start(make_plan(experiment), {.batch = 1, .devices = devices})->wait();
  fmt::print("{{\"messages_per_second\": {}}}\n",
             static_cast<double>(result->instances) / result->seconds.running);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
