#include "cuda/gpu_backend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "cuda/check.hpp"
#include "cuda/gpu_compiler.hpp"
#include "cuda/gpus.hpp"
#include "cuda/pinned_pool.hpp"

namespace throng::cuda {
namespace {

/// What a desktop needs to keep drawing, and what the driver needs for stacks and code.
constexpr std::uint64_t display_reserve_bytes = std::uint64_t{1} << 30;
constexpr std::uint64_t driver_reserve_bytes = std::uint64_t{1} << 28;
constexpr std::uint64_t compiled_bytes_limit = std::uint64_t{1} << 30;
/// Enough for a launch of short walks to outlast its tail, and the wait between two batches.
constexpr std::uint64_t most_batch_bytes = std::uint64_t{8} << 30;
constexpr std::size_t libraries_kept = 16;

template <class Handle>
using Owner = std::shared_ptr<std::remove_pointer_t<Handle>>;

Owner<cudaStream_t> make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  return {stream, cudaStreamDestroy};
}

cudaEvent_t event_of(const Mark& mark) { return static_cast<cudaEvent_t>(mark.get()); }

/// Host memory, which can still be read once a kernel has broken the context.
void connect_fault_record(cudaLibrary_t code) {
  static engine::FaultRecord* const record = [] {
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, sizeof *record, cudaHostAllocPortable | cudaHostAllocMapped),
          "pinning host memory");
    return fault_record() = new (memory) engine::FaultRecord{};
  }();
  void* pointer = nullptr;
  if (cudaLibraryGetGlobal(&pointer, nullptr, code, fault_record_symbol) != cudaSuccess) {
    // The compiler has dropped it from code that cannot stop.
    (void)cudaGetLastError();
    return;
  }
  check(
      cudaMemcpy(pointer, static_cast<const void*>(&record), sizeof(void*), cudaMemcpyHostToDevice),
      "loading the model");
}

class GpuBackend final : public Backend {
 public:
  GpuBackend(int device, bool drives_display)
      : device_(device), capability_(capability_of(device)), drives_display_(drives_display) {
    check(cudaSetDevice(device), "starting");
    work_ = make_stream();
    downloads_ = make_stream();
    facts_ = {.asynchronous = true,
              .slice_seconds = drives_display ? 0.005 : 0.05,
              .ticks_per_second = 1e3 * attribute(cudaDevAttrClockRate, device),
              .batch_bytes = std::min(spare_bytes() / 8, most_batch_bytes),
              .versions = {{"compiler", "NVRTC " + version_text(toolkit()->version)},
                           {"driver", "CUDA " + version_text(driver_version())}},
              .card = device};
  }

  [[nodiscard]] const BackendFacts& facts() const override { return facts_; }
  [[nodiscard]] std::uint64_t free_bytes() const override { return spare_bytes(); }

  [[nodiscard]] std::filesystem::path compile(const Source& source) const override {
    return cuda::compile(source, capability_);
  }

  Kernel kernel(const std::filesystem::path& compiled, const std::string& name) override {
    const Owner<cudaLibrary_t> code = library(compiled);
    cudaKernel_t function = nullptr;
    check(cudaLibraryGetKernel(&function, code.get(), name.c_str()), "loading a kernel");
    Kernel kernel{.entry = {code, function}};
    void* shape = nullptr;
    check(cudaLibraryGetGlobal(&shape, nullptr, code.get(), (name + "_shape").c_str()),
          "loading a kernel");
    kernel.data_address = reinterpret_cast<std::uintptr_t>(shape);
    check(cudaMemcpy(&kernel.shape, shape, sizeof kernel.shape, cudaMemcpyDeviceToHost),
          "loading a kernel");

    const std::uint32_t teams = kernel.shape.block_threads / kernel.shape.lanes;
    const std::uint32_t shared_bytes = teams * kernel.shape.shared_bytes;
    if (cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(shared_bytes)) != cudaSuccess) {
      (void)cudaGetLastError();
      const int most = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device_);
      throw Refusal({.field = "device"},
                    fmt::format("one instance needs {} on the chip, and this GPU has {}; make it "
                                "smaller, or use the CPU",
                                byte_size(shared_bytes), byte_size(static_cast<unsigned>(most))));
    }
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
              &blocks, function, static_cast<int>(kernel.shape.block_threads), shared_bytes),
          "sizing a kernel");
    kernel.resident_teams =
        teams * static_cast<std::uint32_t>(std::max(blocks, 1) *
                                           attribute(cudaDevAttrMultiProcessorCount, device_));
    cudaFuncAttributes used{};
    check(cudaFuncGetAttributes(&used, function), "sizing a kernel");
    const int threads = attribute(cudaDevAttrMaxThreadsPerMultiProcessor, device_);
    kernel.use = {
        .registers = used.numRegs,
        .local_bytes = used.localSizeBytes,
        .reserved_bytes =
            used.localSizeBytes *
            static_cast<std::size_t>(threads * attribute(cudaDevAttrMultiProcessorCount, device_)),
        .occupancy = static_cast<double>(blocks) * kernel.shape.block_threads / threads};
    return kernel;
  }

  Memory allocate(std::size_t bytes) override {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "taking memory");
    return {static_cast<std::byte*>(memory), cudaFree};
  }
  Memory allocate_host(std::size_t bytes) override { return pinned_.take(bytes); }

  void fill(std::byte* to, std::uint8_t value, std::size_t width, std::size_t rows,
            std::size_t pitch) override {
    if (width * rows == 0) return;
    check(width == pitch ? cudaMemsetAsync(to, value, width * rows, work_.get())
                         : cudaMemset2DAsync(to, pitch, value, width, rows, work_.get()),
          "clearing memory");
  }
  void gather(std::byte* to, const std::byte* from, std::size_t width, std::size_t rows,
              std::size_t pitch) override {
    check(cudaMemcpy2DAsync(to, width, from, pitch, width, rows, cudaMemcpyDeviceToDevice,
                            work_.get()),
          "copying");
  }
  void upload(std::byte* to, const std::byte* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, work_.get()), "copying");
  }
  void download(std::byte* to, const std::byte* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, downloads_.get()), "copying");
  }
  void receive(std::byte* to, const Parcel& from) override {
    if (from.bytes == 0) return;
    if (from.card < 0) {
      upload(to, from.memory.get(), from.bytes);
      return;
    }
    if (from.card != device_ && peers_.insert(from.card).second) {
      // Where the cards do not allow it, the runtime copies through pinned memory of its own.
      (void)cudaDeviceEnablePeerAccess(from.card, 0);
      (void)cudaGetLastError();
    }
    check(cudaStreamWaitEvent(work_.get(), event_of(from.ready), 0), "ordering a copy");
    check(cudaMemcpyPeerAsync(to, device_, from.memory.get(), from.card, from.bytes, work_.get()),
          "copying from another card");
  }
  void launch(const Kernel& kernel, const void* argument, std::uint32_t teams) override {
    const std::uint32_t per_block = kernel.shape.block_threads / kernel.shape.lanes;
    void* only_argument = const_cast<void*>(argument);
    check(cudaLaunchKernel(kernel.entry.get(), {(teams + per_block - 1) / per_block, 1, 1},
                           {kernel.shape.block_threads, 1, 1}, &only_argument,
                           std::size_t{per_block} * kernel.shape.shared_bytes, work_.get()),
          "starting a kernel");
  }

  Mark mark(Queue queue) override {
    cudaEvent_t event = nullptr;
    // Only downloads are waited for. Spinning would cost a core to save some microseconds.
    check(cudaEventCreateWithFlags(
              &event, queue == Queue::download ? cudaEventBlockingSync : cudaEventDefault),
          "making an event");
    const Owner<cudaEvent_t> owner(event, cudaEventDestroy);
    check(cudaEventRecord(event, (queue == Queue::work ? work_ : downloads_).get()), "timing");
    return owner;
  }
  void download_after(const Mark& mark) override {
    check(cudaStreamWaitEvent(downloads_.get(), event_of(mark), 0), "ordering a copy");
  }
  double seconds_between(const Mark& from, const Mark& to) override {
    check(cudaEventSynchronize(event_of(to)), "running the model");
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, event_of(from), event_of(to)), "timing");
    return milliseconds / 1e3;
  }
  void drain() override {
    check(cudaStreamSynchronize(work_.get()), "running the model");
    check(cudaStreamSynchronize(downloads_.get()), "copying");
    pinned_.trim();
  }

 private:
  [[nodiscard]] std::uint64_t spare_bytes() const {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "describing itself");
    return free -
           std::min(free, driver_reserve_bytes + (drives_display_ ? display_reserve_bytes : 0));
  }

  /// Recent code stays loaded, so that a rerun with other values starts at once.
  Owner<cudaLibrary_t> library(const std::filesystem::path& compiled) {
    if (const auto found = libraries_.find(compiled); found != libraries_.end())
      return found->second;
    if (libraries_.size() == libraries_kept) libraries_.clear();
    cudaLibrary_t code = nullptr;
    check(cudaLibraryLoadData(&code, read_file(compiled, compiled_bytes_limit).c_str(), nullptr,
                              nullptr, 0, nullptr, nullptr, 0),
          "loading the model");
    connect_fault_record(code);
    return libraries_[compiled] = {code, cudaLibraryUnload};
  }

  int device_;
  int capability_;
  bool drives_display_;
  BackendFacts facts_;
  Owner<cudaStream_t> work_;
  Owner<cudaStream_t> downloads_;
  PinnedPool pinned_;
  std::set<int> peers_;
  std::map<std::filesystem::path, Owner<cudaLibrary_t>> libraries_;
};

}  // namespace

std::unique_ptr<Backend> open_gpu(int device, bool drives_display) {
  return std::make_unique<GpuBackend>(device, drives_display);
}

}  // namespace throng::cuda
