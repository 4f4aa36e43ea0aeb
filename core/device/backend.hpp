// Memory, kernels and clocks: all that differs between the CPU and a GPU. KernelDevice does the
// rest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "core/device/kernel_use.hpp"
#include "core/device/parcel.hpp"
#include "core/device/program.hpp"

namespace throng {

struct Kernel {
  /// The backend's handle, which keeps the code loaded.
  std::shared_ptr<const void> entry;
  engine::KernelShape shape{};
  /// Teams that run at the same time.
  std::uint32_t resident_teams = 1;
  KernelUse use{};
  /// Somewhere among the data of its library, on the device.
  std::uintptr_t data_address = 0;
};

struct BackendFacts {
  /// Whether calls return before their work is done.
  bool asynchronous = false;
  double slice_seconds = 0;
  /// Of the SDK's SliceClock.
  double ticks_per_second = 0;
  /// The most memory that is worth spending on one batch.
  std::uint64_t batch_bytes = 0;
  std::map<std::string, std::string> versions{};
  /// As `Parcel::card`.
  int card = -1;
};

/// Work runs in order in two queues: downloads in one, and everything else in the other.
class Backend {
 public:
  enum class Queue : std::uint8_t { work, download };

  virtual ~Backend() = default;

  [[nodiscard]] virtual const BackendFacts& facts() const = 0;
  /// Bytes that may still be allocated.
  [[nodiscard]] virtual std::uint64_t free_bytes() const = 0;

  /// Compiles into the disk cache without touching the device, so any thread may call it.
  [[nodiscard]] virtual std::filesystem::path compile(const Source& source) const = 0;
  [[nodiscard]] virtual Kernel kernel(const std::filesystem::path& compiled,
                                      const std::string& name) = 0;

  /// Aligned to 256 bytes. Freeing it waits for work that is under way.
  [[nodiscard]] virtual Memory allocate(std::size_t bytes) = 0;
  /// Host memory that copies to and from quickly. Any thread may let go of it.
  [[nodiscard]] virtual Memory allocate_host(std::size_t bytes) = 0;

  /// Sets the first `width` bytes of each of `rows` rows.
  virtual void fill(std::byte* to, std::uint8_t value, std::size_t width, std::size_t rows,
                    std::size_t pitch) = 0;
  /// Packs the first `width` bytes of each of `rows` rows, within the device.
  virtual void gather(std::byte* to, const std::byte* from, std::size_t width, std::size_t rows,
                      std::size_t pitch) = 0;
  virtual void upload(std::byte* to, const std::byte* from, std::size_t bytes) = 0;
  virtual void download(std::byte* to, const std::byte* from, std::size_t bytes) = 0;
  /// Copies from the host or from a device of the same kind, once that has the parcel ready.
  virtual void receive(std::byte* to, const Parcel& from) = 0;
  virtual void launch(const Kernel& kernel, const void* argument, std::uint32_t teams) = 0;

  [[nodiscard]] virtual Mark mark(Queue queue) = 0;
  /// Holds back later downloads until the work queue has reached `mark`.
  virtual void download_after(const Mark& mark) = 0;
  /// Waits for `to`.
  [[nodiscard]] virtual double seconds_between(const Mark& from, const Mark& to) = 0;
  /// Waits for both queues.
  virtual void drain() = 0;

  void zero(std::byte* to, std::size_t bytes) { fill(to, 0, bytes, 1, bytes); }
  /// For another device to receive, as it will be when the work so far is done.
  [[nodiscard]] Parcel lend(Memory memory, std::size_t bytes) {
    return {std::move(memory), bytes, facts().card, mark(Queue::work)};
  }
  /// Waits for the work so far, and for the copy.
  [[nodiscard]] Parcel fetch(std::span<const std::byte> memory) {
    if (memory.empty()) return {};
    Parcel copy = Parcel::on_host(memory.size());
    const Mark start = mark(Queue::work);
    download_after(start);
    download(copy.memory.get(), memory.data(), memory.size());
    (void)seconds_between(start, mark(Queue::download));
    return copy;
  }
};

/// Device memory that grows on demand and loses its contents when it does.
class Buffer {
 public:
  std::byte* reserve(Backend& backend, std::size_t bytes, bool exactly = false) {
    if (bytes > size_) {
      *this = {};
      // With room to spare, since growing waits for the device and batches vary a little.
      const std::size_t size = exactly ? bytes : bytes + bytes / 4;
      memory_ = backend.allocate(size);
      size_ = size;
    }
    return memory_.get();
  }
  [[nodiscard]] std::byte* data() const { return memory_.get(); }
  [[nodiscard]] const Memory& memory() const { return memory_; }

 private:
  Memory memory_;
  std::size_t size_ = 0;
};

}  // namespace throng
