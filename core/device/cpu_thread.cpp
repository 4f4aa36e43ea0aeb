#include "core/device/cpu_thread.hpp"

#include <csignal>
#include <cstring>
#include <mutex>
#include <set>

namespace throng {
namespace {

constexpr std::size_t alignment = 256;
constexpr std::size_t signal_stack_bytes = std::size_t{1} << 17;

struct Roll {
  std::mutex mutex;
  std::set<const CpuThread*> threads;
};

/// Never destroyed, since a pool's threads can outlive `main`.
Roll& roll() {
  static auto* const all = new Roll;
  return *all;
}

thread_local const CpuThread* current = nullptr;

}  // namespace

CpuThread& CpuThread::own() {
  thread_local CpuThread thread;
  return thread;
}

const CpuThread* CpuThread::own_if_any() { return current; }

void CpuThread::for_each(const std::function<void(const CpuThread&)>& visit) {
  const std::lock_guard lock(roll().mutex);
  for (const CpuThread* thread : roll().threads) visit(*thread);
}

CpuThread::CpuThread() : signal_stack_(signal_stack_bytes) {
  const stack_t stack{.ss_sp = signal_stack_.data(), .ss_size = signal_stack_.size()};
  sigaltstack(&stack, nullptr);
  current = this;
  const std::lock_guard lock(roll().mutex);
  roll().threads.insert(this);
}

CpuThread::~CpuThread() {
  const stack_t none{.ss_flags = SS_DISABLE};
  sigaltstack(&none, nullptr);
  current = nullptr;
  const std::lock_guard lock(roll().mutex);
  roll().threads.erase(this);
}

std::byte* CpuThread::begin_work(const void* argument, std::size_t shared_bytes) {
  launch.store(static_cast<const engine::ModelLaunch*>(argument), std::memory_order_relaxed);
  turn.fetch_add(1, std::memory_order_relaxed);
  // Zeroed as it grows: an old address among a model's data would keep that out of checkpoints.
  if (shared_.size() < shared_bytes + 2 * alignment)
    shared_.assign(shared_bytes + 2 * alignment, {});
  std::byte* start =
      shared_.data() + 2 * alignment - reinterpret_cast<std::uintptr_t>(shared_.data()) % alignment;
  const void* where = &index;
  std::memcpy(start - sizeof where, static_cast<const void*>(&where), sizeof where);
  return start;
}

}  // namespace throng
