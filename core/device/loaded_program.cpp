#include "core/device/loaded_program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <future>
#include <mutex>

#include "core/base/text.hpp"
#include "core/device/vetting.hpp"

namespace throng {
namespace {

/// Keeps every count of items, which is instances times something, within 32 bits.
constexpr std::uint64_t items_limit = std::uint64_t{1} << 30;

void load_kernels(LoadedProgram& loaded, Backend& backend) {
  const Program& program = *loaded.program;
  auto pending =
      std::async(std::launch::async, [&] { return backend.compile(program.bookkeeping); });
  const std::filesystem::path model = backend.compile(vetted(program));
  const std::filesystem::path bookkeeping = pending.get();
  if (program.stages.empty()) loaded.model[0] = backend.kernel(model, model_kernel_name);
  for (const Stage& stage : program.stages) {
    if (loaded.model.contains(stage.kind)) continue;
    loaded.model[stage.kind] = backend.kernel(model, stage_kernel_name(stage.kind));
  }
  loaded.draw = backend.kernel(bookkeeping, "throng_draw");
  loaded.screen = backend.kernel(bookkeeping, "throng_screen");
  loaded.fold = backend.kernel(bookkeeping, "throng_fold");
  loaded.bin = backend.kernel(bookkeeping, "throng_bin");
  loaded.take_extents = backend.kernel(bookkeeping, "throng_take_extents");
  loaded.count_sketches = backend.kernel(bookkeeping, "throng_count_sketches");
  loaded.tallies.add_kernel = backend.kernel(bookkeeping, "throng_add_tally");
  loaded.tallies.sum_kernel = backend.kernel(bookkeeping, "throng_tally");
  loaded.draw_normals = backend.kernel(bookkeeping, "throng_draw_normals");
  loaded.place_candidates = backend.kernel(bookkeeping, "throng_place_candidates");
  loaded.score_candidates = backend.kernel(bookkeeping, "throng_score_candidates");
  loaded.rank_candidates = backend.kernel(bookkeeping, "throng_rank_candidates");
  loaded.select_candidates = backend.kernel(bookkeeping, "throng_select_candidates");
}

void measure_capacity(LoadedProgram& loaded, const Backend& backend) {
  const Program& program = *loaded.program;
  const Kernel& kernel = loaded.model.begin()->second;
  const std::uint64_t columns = program.scalars + program.array_cells;
  // Its rows, its share of the fold's nodes, and its columns in both outboxes.
  const std::uint64_t instance_bytes = program.output_row_bytes() + program.workspace_bytes +
                                       program.parameter_row_bytes() + 2 * columns +
                                       2 * (program.scalars * sizeof(double) + 1);
  const std::uint64_t slot_bytes = kernel.shape.slot_bytes;
  std::uint64_t fixed_bytes =
      std::uint64_t{program.tallies.cells} *
      (program.tallies.copies * sizeof(u64) + sizeof(engine::TallySums) + 4 * sizeof(float));
  for (const TableEntry& table : program.tables) fixed_bytes += table.bytes.size();
  const std::uint64_t sketched = program.sketched_cells.size();
  const std::uint64_t sketch_bytes =
      sketched * (sizeof(engine::CellExtent) + engine::sketch_bins(sketched) * sizeof(u32));
  fixed_bytes += 2 * sketch_bytes;
  fixed_bytes += kernel.use.reserved_bytes;
  const std::uint64_t scratch_bytes = kernel.shape.scratch_bytes;

  const std::uint64_t free = backend.free_bytes();
  if (const auto needed = fixed_bytes + instance_bytes + slot_bytes + scratch_bytes;
      needed > free) {
    throw Refusal({.field = "device"},
                  fmt::format("this experiment needs {} of memory, and the device can spare {}",
                              byte_size(needed), byte_size(free)));
  }
  loaded.capacity.spare_bytes = free - fixed_bytes;
  loaded.capacity.layout = fmt::format("{} {} {} {}", backend.facts().asynchronous,
                                       kernel.shape.lanes, slot_bytes, scratch_bytes);
  std::uint64_t widest = std::max({std::uint64_t{16}, columns, program.cell_is_whole.size()});
  std::uint64_t wave = kernel.resident_teams;
  // Every batch pays for each stage's launch, so a wave fills the average stage twice over.
  double fill = 0;
  for (const Stage& stage : program.stages) {
    widest = std::max<std::uint64_t>(widest, stage.items);
    fill += static_cast<double>(stage.items) / loaded.model[stage.kind].resident_teams;
  }
  if (fill > 0) {
    const double filling = 2 * static_cast<double>(program.stages.size()) / fill;
    wave = std::min(wave, static_cast<std::uint64_t>(filling) + 1);
  }
  if (scratch_bytes > 0) {
    const std::uint64_t teams = kernel.shape.scratch_teams;
    const std::uint64_t group_bytes = scratch_bytes + teams * (slot_bytes + 2 * instance_bytes);
    const std::uint64_t groups = std::clamp<std::uint64_t>(
        (free - fixed_bytes) / 20 * 19 / group_bytes, 1, (2 * wave + teams - 1) / teams);
    loaded.most_slots = static_cast<std::uint32_t>(groups * teams);
    wave = std::min(wave, groups * teams);
    fixed_bytes += groups * scratch_bytes;
  }
  if (program.tallies.cells > 0) {
    const std::uint64_t point_bytes =
        program.tallies.bytes() + 4 * sizeof(float) * program.tallies.cells;
    loaded.capacity.tally_points = static_cast<std::uint32_t>(
        std::min(backend.facts().batch_bytes / 4, (free - fixed_bytes) / 16) / point_bytes);
  }
  // Only the instances that are under way have a slot, and those are at most two waves.
  const std::uint64_t budget = (free - fixed_bytes) / 4 * 3;
  const std::uint64_t slotted = std::min(2 * wave, budget / (instance_bytes + slot_bytes));
  const std::uint64_t fitting =
      slotted < 2 * wave ? slotted : (budget - slotted * slot_bytes) / instance_bytes;
  // Every batch clears, copies and adds all the bins of its sketches, however small it is.
  const std::uint64_t batch_bytes = std::max(backend.facts().batch_bytes, 4 * sketch_bytes);
  // Rows of parameters are made only if some are drawn, and must not keep other batches short.
  const std::uint64_t worthwhile =
      std::max(batch_bytes / (instance_bytes - program.parameter_row_bytes()), 2 * wave);
  loaded.capacity.most_instances = static_cast<std::uint32_t>(
      std::max<std::uint64_t>(1, std::min({worthwhile, fitting, items_limit / widest})));
  loaded.capacity.wave =
      static_cast<std::uint32_t>(std::min<std::uint64_t>(wave, loaded.capacity.most_instances));
  loaded.capacity.breadth = backend.facts().asynchronous ? loaded.capacity.wave : 1;
  KernelUse& use = loaded.capacity.use = kernel.use;
  use.wave = loaded.capacity.wave;
  use.scratch_bytes = scratch_bytes / kernel.shape.scratch_teams;
  use.memory_bound = program.stages.empty() && use.wave < kernel.resident_teams;
  if (use.memory_bound) use.occupancy *= static_cast<double>(use.wave) / kernel.resident_teams;
}

/// From another device of the same kind if one has the table, and otherwise from the host.
std::shared_ptr<const Parcel> place_table(Backend& backend, const std::vector<std::byte>& bytes) {
  using Key = std::pair<const void*, bool>;
  static std::mutex mutex;
  static std::map<Key, std::weak_ptr<const Parcel>> placed;
  const Memory table = backend.allocate(bytes.size());
  const std::lock_guard lock(mutex);
  std::erase_if(placed, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<const Parcel>& known = placed[{bytes.data(), backend.facts().card >= 0}];
  if (const auto elsewhere = known.lock()) {
    backend.receive(table.get(), *elsewhere);
    backend.drain();
  } else {
    backend.upload(table.get(), bytes.data(), bytes.size());
  }
  auto parcel = std::make_shared<const Parcel>(backend.lend(table, bytes.size()));
  known = parcel;
  return parcel;
}

void upload_tables(LoadedProgram& loaded, Backend& backend) {
  const std::vector<TableEntry>& tables = loaded.program->tables;
  constexpr std::size_t head = sizeof(engine::ModelLaunch) / sizeof(std::uint64_t);
  loaded.argument.resize(head + std::max<std::size_t>(1, tables.size()));
  for (std::size_t i = 0; i < tables.size(); ++i) {
    const std::vector<std::byte>& bytes = tables[i].bytes;
    if (!tables[i].is_array) {
      std::memcpy(&loaded.argument[head + i], bytes.data(), bytes.size());
    } else if (!bytes.empty()) {
      const Parcel& table = *loaded.tables.emplace_back(place_table(backend, bytes));
      loaded.argument[head + i] = reinterpret_cast<std::uintptr_t>(table.memory.get());
    }
  }
}

}  // namespace

LoadedProgram::LoadedProgram(Backend& backend, std::shared_ptr<const Program> to_load)
    : program(std::move(to_load)),
      capacity{.slice_seconds = backend.facts().slice_seconds,
               .versions = backend.facts().versions} {
  const auto start = std::chrono::steady_clock::now();
  load_kernels(*this, backend);
  capacity.compile_seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  measure_capacity(*this, backend);
  upload_tables(*this, backend);
}

}  // namespace throng
