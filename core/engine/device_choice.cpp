#include "core/engine/device_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "core/base/text.hpp"
#include "core/device/cpu_device.hpp"
#include "core/experiment/experiment_file.hpp"

namespace throng {
namespace {

constexpr std::uint64_t threads_limit = 4096;
constexpr std::size_t listed_limit = 64;
constexpr std::size_t named_devices = 4;

/// The cards that drive no display, the largest first; or else the largest of the others.
std::vector<DeviceOffer> best_gpus(const DeviceList& list) {
  std::vector<DeviceOffer> gpus;
  std::ranges::copy_if(list.offers, back_inserter(gpus), &DeviceOffer::is_gpu);
  std::ranges::stable_sort(gpus, {}, [](const DeviceOffer& offer) {
    return std::pair(offer.drives_display, -offer.processors);
  });
  while (gpus.size() > 1 && gpus.back().drives_display) gpus.pop_back();
  return gpus;
}

/// "gpu:0,1" and "gpu:0, gpu:1" both give "0" and "1".
std::vector<std::string> numbers_in(const std::string& wanted, const Place& place) {
  const std::string kind = wanted.substr(0, 4);
  std::vector<std::string> numbers;
  std::istringstream items(wanted + ',');
  for (std::string item; std::getline(items >> std::ws, item, ',');) {
    if (item.starts_with(kind)) item.erase(0, kind.size());
    if (item.starts_with("cpu") || item.starts_with("gpu")) {
      throw Refusal(place, "the CPU and a GPU round differently, and so cannot share a run");
    }
    numbers.push_back(item);
  }
  if (numbers.size() > listed_limit) {
    throw Refusal(place, fmt::format("up to {} devices can be listed", listed_limit));
  }
  return numbers;
}

}  // namespace

std::vector<DeviceOffer> devices_for(const Experiment& experiment,
                                     const std::function<const DeviceList&()>& list) {
  const std::string& wanted = experiment.device;
  const Place place = experiment.place_of("device");
  if (wanted == "cpu") return {cpu_offer()};
  std::vector<DeviceOffer> chosen;
  if (wanted.starts_with("cpu:")) {
    for (const std::string& threads : numbers_in(wanted, place)) {
      chosen.push_back(cpu_offer(static_cast<int>(parse_count(threads, 1, threads_limit, place))));
    }
    return chosen;
  }
  const std::vector<DeviceOffer> gpus = best_gpus(list());
  if (wanted == "auto") return gpus.empty() ? std::vector{cpu_offer()} : gpus;
  if (wanted.starts_with("gpu") && gpus.empty()) {
    throw Refusal(place, "no GPU can be used. " + list().no_gpu_reason);
  }
  if (wanted == "gpu") return {gpus.front()};
  const auto find = [&](const std::string& id) {
    std::vector<std::string> known{"auto", "gpu"};
    for (const DeviceOffer& offer : list().offers) {
      if (offer.id == id) return offer;
      known.push_back(offer.id);
    }
    throw Refusal(place, unknown_name("device", id, known));
  };
  if (!wanted.starts_with("gpu:")) return {find(wanted)};
  for (const std::string& number : numbers_in(wanted, place))
    chosen.push_back(find("gpu:" + number));
  return chosen;
}

std::string describe(const std::vector<DeviceOffer>& devices) {
  std::vector<std::string> titles;
  std::map<std::string, int> counts;
  for (const DeviceOffer& device : devices) {
    titles.push_back(device.title());
    ++counts[device.name];
  }
  if (titles.size() > named_devices) titles = {fmt::format("{} devices", titles.size())};
  std::vector<std::string> names;
  names.reserve(counts.size());
  for (const auto& [name, count] : counts) {
    names.push_back(count == 1 ? name : fmt::format("{} × {}", count, name));
  }
  return fmt::format("{} ({})", fmt::join(titles, ", "), fmt::join(names, ", "));
}

}  // namespace throng
