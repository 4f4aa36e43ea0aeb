// A device that could be opened, as discovery describes it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace throng {

class Device;

/// Of large copies, in bytes a second.
struct CopyRates {
  struct Peer {
    std::string id;
    /// Whether the cards reach each other's memory. If not, copies pass through the host's.
    bool direct = false;
    double rate = 0;
  };

  double from_host = 0;
  double to_host = 0;
  /// From each card of the machine, itself included.
  std::vector<Peer> peers{};
};

struct DeviceOffer {
  /// "cpu", "cpu:THREADS" or "gpu:N".
  std::string id;
  std::string name;
  /// Threads of a CPU, or multiprocessors of a GPU.
  int processors = 0;
  std::uint64_t memory_bytes = 0;
  bool drives_display = false;
  /// Called on the thread that will use the device.
  std::function<std::unique_ptr<Device>()> open;
  /// For a GPU. It takes a fraction of a second, and throws std::runtime_error if the card is full.
  std::function<CopyRates()> measure_copies{};
  /// Tells a card from the others of its machine, however a process numbers them.
  std::string address{};
  /// In an MPI job, the process that drives it. A device of another process guards itself against
  /// a user's model.
  int rank = 0;

  /// "gpu:1", or "gpu:1 of rank 3".
  [[nodiscard]] std::string title() const {
    return rank == 0 ? id : id + " of rank " + std::to_string(rank);
  }
  [[nodiscard]] bool is_gpu() const { return id.starts_with("gpu"); }
};

struct DeviceList {
  std::vector<DeviceOffer> offers;
  /// A sentence on why no GPU can be used, or empty.
  std::string no_gpu_reason;
};

using DeviceDiscovery = std::function<DeviceList()>;

}  // namespace throng
