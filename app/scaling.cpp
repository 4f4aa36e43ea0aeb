#include <fmt/core.h>
#include <unistd.h>

#include <map>
#include <nlohmann/json.hpp>

#include "app/terminal.hpp"
#include "app/workshop.hpp"
#include "core/base/text.hpp"
#include "core/workshop/scaling.hpp"

namespace throng::app {
namespace {

Json json_of(const Scaling& scaling) {
  Json curves = Json::array();
  for (const ScalingCurve& curve : scaling.curves) {
    curves.push_back({{"device", curve.device},
                      {"precision", name_of(curve.precision)},
                      {"sizes", curve.sizes},
                      {"instances_per_second", curve.rates},
                      {"at_once", curve.kernel.wave},
                      {"registers", curve.kernel.registers},
                      {"local_bytes", curve.kernel.local_bytes},
                      {"occupancy", curve.kernel.occupancy},
                      {"problem", curve.problem}});
  }
  return {{"advice", scaling.advice}, {"break_even", scaling.break_even}, {"curves", curves}};
}

void print_scaling(const Scaling& scaling) {
  std::map<double, std::vector<std::string>> by_size;
  TextRows rates{{"instances/s at"}};
  TextRows kernels{
      {}, {"device", "precision", "at once", "registers", "spills and local arrays", "occupancy"}};
  for (const ScalingCurve& curve : scaling.curves) {
    const std::size_t column = rates.front().size();
    rates.front().push_back(curve.device.substr(0, curve.device.find(' ')) + " " +
                            name_of(curve.precision));
    for (std::size_t i = 0; i < curve.sizes.size(); ++i) {
      std::vector<std::string>& row = by_size[curve.sizes[i]];
      row.resize(column);
      row.front() = grouped(static_cast<std::uint64_t>(curve.sizes[i]));
      row.push_back(fmt::format("{:.3g}", curve.rates[i]));
    }
    const KernelUse& use = curve.kernel;
    kernels.push_back({curve.device, name_of(curve.precision), grouped(use.wave)});
    if (curve.is_gpu) {
      kernels.back().insert(kernels.back().end(),
                            {std::to_string(use.registers), byte_size(use.local_bytes),
                             fmt::format("{:.0f}%", 100 * use.occupancy)});
    }
    if (!curve.problem.empty()) fmt::print(stderr, "{}: {}\n", rates.front().back(), curve.problem);
  }
  for (const auto& [size, row] : by_size) rates.push_back(row);
  print_table(rates);
  print_table(kernels);
  fmt::print("\n{}\n", scaling.advice);
}

}  // namespace

int compare_devices(Engine& engine, const ExperimentArguments& arguments, bool json) {
  const bool terminal = isatty(STDERR_FILENO) != 0;
  const auto show = [&](const Scaling& so_far) {
    const ScalingCurve& curve = so_far.curves.back();
    if (!terminal) return;
    fmt::print(stderr, "\r{}, {}: {:.0f} instances\033[K", curve.device, name_of(curve.precision),
               curve.sizes.back());
  };
  const Scaling scaling =
      measure_scaling(engine, experiment_from(arguments), show, [] { return false; });
  if (terminal) fmt::print(stderr, "\r\033[K");
  if (json) {
    print_json(json_of(scaling));
  } else {
    print_scaling(scaling);
  }
  return exit_done;
}

}  // namespace throng::app
