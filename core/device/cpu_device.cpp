#include "core/device/cpu_device.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstring>
#include <new>

#include "core/base/pages.hpp"
#include "core/base/shared_library.hpp"
#include "core/device/cpu_thread.hpp"
#include "core/device/fault.hpp"
#include "core/device/host_compiler.hpp"
#include "core/device/kernel_device.hpp"

namespace throng {
namespace {

using Clock = std::chrono::steady_clock;
using Range = tbb::blocked_range<std::size_t>;

Memory aligned_memory(std::size_t bytes) {
  static constexpr std::align_val_t alignment{256};
  void* block = ::operator new(bytes, alignment);
  prefer_huge_pages(block, bytes);
  return {static_cast<std::byte*>(block),
          [](std::byte* memory) { ::operator delete(memory, alignment); }};
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(int threads)
      : arena_(threads),
        facts_{.slice_seconds = 0.05,
               .ticks_per_second = 1e9,
               // Small enough that the outputs are still in cache when they are reduced.
               .batch_bytes = static_cast<std::uint64_t>(threads) << 22,
               .versions = {{"compiler", host_compiler_version()}}} {}

  [[nodiscard]] const BackendFacts& facts() const override { return facts_; }
  [[nodiscard]] std::uint64_t free_bytes() const override { return physical_memory_bytes() / 2; }

  [[nodiscard]] std::filesystem::path compile(const Source& source) const override {
    return compile_cpu_kernels(source);
  }
  Kernel kernel(const std::filesystem::path& compiled, const std::string& name) override {
    const SharedLibrary library(compiled);
    // Several workers may load the one library at once.
    std::atomic_ref(*library.find<engine::FaultRecord*>(fault_record_symbol)) = fault_record();
    const auto* shape = library.find<engine::KernelShape>(name + "_shape");
    return {.entry = std::make_shared<Entry>(Entry{library, library.find<Function>(name)}),
            .shape = *shape,
            .resident_teams = static_cast<std::uint32_t>(arena_.max_concurrency()),
            .data_address = reinterpret_cast<std::uintptr_t>(shape)};
  }

  Memory allocate(std::size_t bytes) override { return aligned_memory(bytes); }
  Memory allocate_host(std::size_t bytes) override { return aligned_memory(bytes); }

  void fill(std::byte* to, std::uint8_t value, std::size_t width, std::size_t rows,
            std::size_t pitch) override {
    if (width == pitch) {
      share(Range(0, width * rows, bytes_grain),
            [&](const Range& part) { std::memset(to + part.begin(), value, part.size()); });
    } else {
      for (std::size_t row = 0; row < rows; ++row) std::memset(to + row * pitch, value, width);
    }
  }
  void gather(std::byte* to, const std::byte* from, std::size_t width, std::size_t rows,
              std::size_t pitch) override {
    for (std::size_t row = 0; row < rows; ++row)
      upload(to + row * width, from + row * pitch, width);
  }
  void upload(std::byte* to, const std::byte* from, std::size_t bytes) override {
    share(Range(0, bytes, bytes_grain), [&](const Range& part) {
      std::memcpy(to + part.begin(), from + part.begin(), part.size());
    });
  }
  void download(std::byte* to, const std::byte* from, std::size_t bytes) override {
    upload(to, from, bytes);
  }
  void receive(std::byte* to, const Parcel& from) override {
    upload(to, from.memory.get(), from.bytes);
  }
  void launch(const Kernel& kernel, const void* argument, std::uint32_t teams) override {
    Function* function = static_cast<const Entry*>(kernel.entry.get())->function;
    share(Range(0, teams), [&](const Range& part) {
      CpuThread& thread = CpuThread::own();
      function(argument, static_cast<u32>(part.begin()), static_cast<u32>(part.end()),
               thread.begin_work(argument, kernel.shape.shared_bytes));
      thread.end_work();
    });
  }

  Mark mark(Queue /*queue*/) override { return std::make_shared<Clock::time_point>(Clock::now()); }
  void download_after(const Mark& /*mark*/) override {}
  double seconds_between(const Mark& from, const Mark& to) override {
    const auto time = [](const Mark& mark) { return *static_cast<Clock::time_point*>(mark.get()); };
    return std::chrono::duration<double>(time(to) - time(from)).count();
  }
  void drain() override {}

 private:
  using Function = void(const void* launch, u32 begin, u32 end, void* shared);
  struct Entry {
    SharedLibrary library;
    Function* function;
  };
  static constexpr std::size_t bytes_grain = std::size_t{1} << 18;

  void share(const Range& range, const std::function<void(const Range&)>& work) {
    arena_.execute([&] { tbb::parallel_for(range, work); });
  }

  tbb::task_arena arena_;
  BackendFacts facts_;
};

}  // namespace

std::uint64_t physical_memory_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
         static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

DeviceOffer cpu_offer(int threads) {
  const int cores = tbb::info::default_concurrency();
  const int used = threads > 0 ? std::min(threads, cores) : cores;
  const std::string name = processor_field("model name");
  return {.id = threads > 0 ? "cpu:" + std::to_string(threads) : "cpu",
          .name = name.empty() ? "CPU" : name,
          .processors = used,
          .memory_bytes = physical_memory_bytes(),
          .open = [used] { return make_kernel_device(std::make_unique<CpuBackend>(used)); }};
}

}  // namespace throng
