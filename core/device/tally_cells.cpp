#include "core/device/tally_cells.hpp"

namespace throng {
namespace {

std::size_t sums_bytes(const TallyLayout& layout) {
  return layout.cells * sizeof(engine::TallySums);
}

}  // namespace

u64* TallyCells::begin(Backend& backend, const TallyLayout& layout, const Batch& batch) {
  const std::size_t bytes = layout.bytes();
  auto* cells = reinterpret_cast<u64*>(cells_.reserve(backend, bytes, true));
  if (series_ != batch.tally_series) {
    backend.zero(cells_.data(), bytes);
    series_ = batch.tally_series;
    has_sums_ = false;
  }
  for (const Parcel& share : batch.tally_shares.cells) {
    backend.receive(arrived_.reserve(backend, bytes, true), share);
    const engine::AddLaunch launch{.items = layout.cells * layout.copies,
                                   .cells = cells,
                                   .more = reinterpret_cast<const u64*>(arrived_.data())};
    backend.launch(add_kernel, &launch, launch.items);
  }
  if (batch.tally_shares.sums.bytes > 0) {
    backend.receive(sums_.reserve(backend, sums_bytes(layout), true), batch.tally_shares.sums);
    has_sums_ = true;
  }
  return cells;
}

void TallyCells::sum(Backend& backend, const TallyLayout& layout, const Batch& batch,
                     engine::TallyLaunch launch) {
  const u64 first = batch.shape.first_replica - batch.tally_origin;
  const u64 turn = first / layout.turn_instances;
  launch.items = layout.cells;
  launch.copies = layout.copies;
  launch.first_copy = static_cast<u32>(batch.tally_origin % layout.copies);
  launch.cells = reinterpret_cast<u64*>(cells_.data());
  launch.sums =
      reinterpret_cast<engine::TallySums*>(sums_.reserve(backend, sums_bytes(layout), true));
  launch.earlier_instances = turn * layout.turn_instances;
  launch.turn_instances = first + batch.shape.replicas - launch.earlier_instances;
  launch.earlier_batches = static_cast<u32>(turn * layout.copies);
  launch.ends_turn = launch.turn_instances == layout.turn_instances ? 1 : 0;
  has_sums_ |= launch.ends_turn != 0;
  backend.launch(sum_kernel, &launch, launch.items);
}

std::span<std::byte> TallyCells::of_points(Backend& backend, const TallyLayout& layout,
                                           const Batch& batch) {
  const std::size_t bytes = batch.points * layout.bytes();
  return {point_cells_.reserve(backend, bytes), bytes};
}

void TallyCells::sum_points(Backend& backend, const TallyLayout& layout, const Batch& batch,
                            engine::TallyLaunch launch) const {
  launch.items = batch.points * layout.cells;
  launch.copies = layout.copies;
  launch.cells = reinterpret_cast<u64*>(point_cells_.data());
  launch.turn_instances = batch.shape.replicas;
  backend.launch(sum_kernel, &launch, launch.items);
}

Parcel TallyCells::give_up(Backend& backend, const TallyLayout& layout) {
  series_.reset();
  return backend.lend(cells_.memory(), layout.bytes());
}

TallyShares TallyCells::saved(Backend& backend, const TallyLayout& layout,
                              std::uint64_t series) const {
  if (series_ != series) return {};
  return {{backend.fetch({cells_.data(), layout.bytes()})},
          backend.fetch({sums_.data(), has_sums_ ? sums_bytes(layout) : 0})};
}

}  // namespace throng
