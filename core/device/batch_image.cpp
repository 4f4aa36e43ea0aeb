// The part of BatchLaunches that saves a batch in mid-run, and takes one up again.
#include <algorithm>
#include <cstring>

#include "core/device/batch_launches.hpp"

namespace throng {
namespace {

/// A model's constant arrays lie within this distance of its kernel's own data.
constexpr std::uintptr_t module_reach = std::uintptr_t{1} << 24;

}  // namespace

std::array<std::span<std::byte>, 7> BatchLaunches::working_memory() const {
  const engine::KernelShape& shape = loaded_->model.begin()->second.shape;
  const std::size_t count = instances();
  const std::size_t groups = (launch_.slot_count + shape.scratch_teams - 1) / shape.scratch_teams;
  return {{{loaded_->slots.data(), std::size_t{launch_.slot_count} * shape.slot_bytes},
           {loaded_->scratch.data(), groups * shape.scratch_bytes},
           {loaded_->workspace.data(), count * program_->workspace_bytes},
           {loaded_->outputs.data(), count * program_->output_row_bytes()},
           {outbox_ + counters_.offset, counters_.bytes},
           {outbox_ + status_.offset, status_.bytes},
           point_tallies_}};
}

std::uint64_t BatchLaunches::image_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto memory : working_memory()) bytes += memory.size();
  return bytes;
}

bool BatchLaunches::holds_address(const Parcel& slots) const {
  std::vector<std::pair<std::uintptr_t, std::size_t>> ranges;
  const auto add = [&](const void* start, std::size_t bytes) {
    if (bytes > 0) ranges.emplace_back(reinterpret_cast<std::uintptr_t>(start), bytes);
  };
  for (const auto memory : working_memory()) add(memory.data(), memory.size());
  for (const auto& table : loaded_->tables) add(table->memory.get(), table->bytes);
  add(launch_.parameters,
      (launch_.drawn != 0 ? instances() : batch_->points) * program_->parameter_row_bytes());
  add(launch_.tallies, std::size_t{launch_.tally_cells} * launch_.tally_copies * sizeof(u64));
  ranges.emplace_back(loaded_->model.begin()->second.data_address - module_reach, 2 * module_reach);
  for (std::size_t at = 0; at + sizeof(std::uintptr_t) <= slots.bytes; at += sizeof at) {
    std::uintptr_t word = 0;
    std::memcpy(&word, slots.memory.get() + at, sizeof word);
    // No address has these bits set, and nearly every number has.
    if (word == 0 || word >> 48 != 0) continue;
    const auto within = [&](const auto& range) { return word - range.first <= range.second; };
    if (std::ranges::any_of(ranges, within)) return true;
  }
  return false;
}

std::optional<BatchImage> BatchLaunches::image() const {
  BatchImage image{.layout = loaded_->capacity.layout, .slot_count = launch_.slot_count};
  for (const auto memory : working_memory()) {
    image.memory.push_back(backend_->fetch(memory));
    // An instance that keeps a pointer would find other things there after a restart.
    if (image.memory.size() == 1 && holds_address(image.memory.front())) return std::nullopt;
  }
  return image;
}

void BatchLaunches::restore(const BatchImage& image) {
  const auto memory = working_memory();
  for (std::size_t i = 0; i < memory.size(); ++i) {
    const Parcel& saved = image.memory.at(i);
    if (saved.bytes > memory.at(i).size()) throw std::logic_error("an image of another batch");
    backend_->receive(memory.at(i).data(), saved);
  }
}

}  // namespace throng
