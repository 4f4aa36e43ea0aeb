// A program on a device: its kernels, its tables, and the memory that its batches work in.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <vector>

#include "core/device/backend.hpp"
#include "core/device/device.hpp"
#include "core/device/tally_cells.hpp"

namespace throng {

struct LoadedProgram {
  /// Throws a Refusal if it does not compile or cannot fit.
  LoadedProgram(Backend& backend, std::shared_ptr<const Program> to_load);

  std::shared_ptr<const Program> program;
  Capacity capacity;
  /// The most instances that can have scratch memory at once.
  std::uint32_t most_slots = ~0U;

  /// By kind of stage; a model without stages has only number 0.
  std::map<int, Kernel> model;
  Kernel draw;
  Kernel screen;
  Kernel fold;
  Kernel bin;
  Kernel take_extents;
  Kernel count_sketches;
  Kernel draw_normals;
  Kernel place_candidates;
  Kernel score_candidates;
  Kernel rank_candidates;
  Kernel select_candidates;

  /// The model kernel's argument: room for a ModelLaunch, then the `Tables`.
  std::vector<std::uint64_t> argument;
  std::vector<std::shared_ptr<const Parcel>> tables;

  // One batch at a time uses these, in the order of the work queue.
  Buffer inbox;
  Buffer instance_rows;
  Buffer outputs;
  Buffer fold_nodes;
  Buffer slots;
  Buffer scratch;
  Buffer workspace;
  TallyCells tallies;
  Buffer candidate_rows;
  Buffer candidate_scores;
  /// The number of the generation that those hold.
  std::optional<std::uint64_t> drawn_generation;
  /// Batches take turns, so that one is downloaded while the next is written.
  std::array<Buffer, 2> outboxes;
};

}  // namespace throng
