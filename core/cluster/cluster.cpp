#include "core/cluster/cluster.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <future>

#include "core/base/archive.hpp"
#include "core/cluster/dealing.hpp"
#include "core/cluster/remote_device.hpp"

namespace throng {
namespace {

constexpr int setup_channel = Post::first_channel;
constexpr int first_device_channel = setup_channel + 1;

/// What a DeviceOffer says of itself.
struct Label {
  std::string id;
  std::string name;
};

/// A rank's answer to a device's name.
struct Survey {
  Reach reach;
  std::vector<Label> devices{};
  /// Why it has none.
  std::string refusal{};
};

/// "gpu:0,1" and "cpu:4" are taken at their word by every rank.
bool is_dealt(const std::string& device) {
  return device == "auto" || device == "gpu" || device == "cpu";
}

std::vector<DeviceOffer> offers_for(Engine& engine, const std::string& device) {
  Experiment experiment;
  experiment.device = device;
  return engine.choose_all(experiment);
}

Reach own_reach() {
  utsname machine{};
  uname(&machine);
  Reach reach{.host = machine.nodename};
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof allowed, &allowed);
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed)) reach.cores.push_back(core);
  }
  return reach;
}

Survey survey(Engine& engine, const std::string& device) {
  Survey found{own_reach()};
  try {
    for (const DeviceOffer& offer : offers_for(engine, device == "gpu" ? "auto" : device)) {
      found.devices.push_back({offer.id, offer.name});
      if (offer.is_gpu()) found.reach.cards.push_back(offer.address);
    }
  } catch (const Refusal& refusal) {
    found.refusal = refusal.cause();
  }
  return found;
}

/// For each rank, the devices that it is to work.
std::vector<std::vector<Label>> assign(const std::vector<Survey>& surveys,
                                       const std::string& device) {
  std::vector<Reach> reaches;
  std::ranges::transform(surveys, back_inserter(reaches), &Survey::reach);
  const bool has_cards = !std::ranges::all_of(reaches, [](auto& one) { return one.cards.empty(); });
  const std::vector<std::vector<std::size_t>> cards = deal_cards(reaches);
  const std::vector<int> threads = deal_threads(reaches);
  std::vector<std::vector<Label>> assigned(surveys.size());
  for (std::size_t rank = 0; rank < surveys.size(); ++rank) {
    const std::vector<Label>& own = surveys[rank].devices;
    if (!is_dealt(device)) {
      assigned[rank] = own;
    } else if (has_cards) {
      for (const std::size_t place : cards[rank]) assigned[rank].push_back(own[place]);
    } else if (device != "gpu") {
      assigned[rank] = {{fmt::format("cpu:{}", threads[rank]), own.front().name}};
    }
  }
  return assigned;
}

}  // namespace

Cluster::Cluster(std::unique_ptr<Transport> transport, const std::string& task,
                 Post::Clock::duration patience)
    : post_(std::make_shared<Post>(std::move(transport), patience)) {
  if (!leads()) {
    post_->send({0, setup_channel, archived(task)});
    shares_task_ = unarchived<bool>(post_->receive(0, setup_channel));
    return;
  }
  for (int rank = 1; rank < post_->ranks(); ++rank) {
    shares_task_ &= unarchived<std::string>(post_->receive(rank, setup_channel)) == task;
  }
  for (int rank = 1; rank < post_->ranks(); ++rank) {
    post_->send({rank, setup_channel, archived(shares_task_)});
  }
}

std::vector<DeviceOffer> Cluster::devices(Engine& engine, const Experiment& experiment) {
  for (int rank = 1; rank < post_->ranks(); ++rank) {
    post_->send({rank, setup_channel, archived(experiment.device)});
  }
  std::vector<Survey> surveys;
  for (int rank = 0; rank < post_->ranks(); ++rank) {
    const Survey& found =
        surveys.emplace_back(rank == 0 ? survey(engine, experiment.device)
                                       : unarchived<Survey>(post_->receive(rank, setup_channel)));
    if (found.refusal.empty()) continue;
    throw Refusal(experiment.place_of("device"),
                  fmt::format("for rank {}, on {}: {}", rank, found.reach.host, found.refusal));
  }
  const std::vector<std::vector<Label>> assigned = assign(surveys, experiment.device);
  std::vector<DeviceOffer> offers;
  for (const Label& own : assigned.front()) offers.push_back(offers_for(engine, own.id).front());
  for (int rank = 1; rank < post_->ranks(); ++rank) {
    const std::vector<Label>& labels = assigned[static_cast<std::size_t>(rank)];
    post_->send({rank, setup_channel, archived(labels)});
    for (int channel = first_device_channel; const Label& label : labels) {
      offers.push_back(
          {.id = label.id,
           .name = label.name,
           .open = [post = post_, rank, channel] { return remote_device(post, rank, channel); },
           .rank = rank});
      ++channel;
    }
  }
  if (offers.empty()) {
    throw Refusal(experiment.place_of("device"),
                  "no rank can use a GPU. " + engine.devices().no_gpu_reason);
  }
  idle_ranks_ = static_cast<int>(std::ranges::count(assigned, 0U, std::ranges::size));
  return offers;
}

void Cluster::serve(Engine& engine) try {
  const auto device = unarchived<std::string>(post_->receive(0, setup_channel));
  post_->send({0, setup_channel, archived(survey(engine, device))});
  const auto labels = unarchived<std::vector<Label>>(post_->receive(0, setup_channel));
  std::vector<std::future<void>> services;
  services.reserve(labels.size());
  for (int channel = first_device_channel; const Label& label : labels) {
    services.push_back(std::async(std::launch::async, serve_device, std::ref(*post_), channel++,
                                  offers_for(engine, label.id).front()));
  }
  for (std::future<void>& service : services) service.get();
} catch (const JobEnded&) {
  return;
}

}  // namespace throng
