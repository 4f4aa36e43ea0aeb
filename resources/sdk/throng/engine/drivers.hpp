// Calls a model's functions for each instance. It is compiled after the model's source.
#pragma once

#include "throng/engine/kernel.hpp"
#include "throng/engine/scratch.hpp"
#include "throng/model.hpp"

namespace throng::engine {

struct FullLaunch : ModelLaunch {
  Tables tables;
};

template <class T>
constexpr u64 size_if_defined() {
  if constexpr (requires { sizeof(T); }) return sizeof(T);
  return 0;
}
inline constexpr u32 shared_bytes = size_if_defined<::Shared>();
inline constexpr u64 scratch_bytes = size_if_defined<::Scratch>();
inline constexpr u32 scratch_teams = scratch_bytes > 0 ? interleaved(Team::lanes) : 1;

THRONG_INLINE ::Scratch* scratch_of(const FullLaunch& launch, u32 slot) {
  // Without one, any address serves, but a reference may not be null.
  if constexpr (scratch_bytes == 0) return reinterpret_cast<::Scratch*>(launch.outputs);
  return reinterpret_cast<::Scratch*>(launch.scratch + slot / scratch_teams * scratch_bytes);
}

/// Leaves word of the instance in hand, for the message if it goes wrong.
THRONG_INLINE void note_instance(const FullLaunch& launch, u32 index, void* shared) {
#if defined(__CUDACC_RTC__)
  running[threadIdx.x / Team::lanes] = {launch.batch.replica_of(index),
                                        launch.batch.first_point + launch.batch.point_of(index)};
  running_lanes = Team::lanes;
#else
  __atomic_store_n(static_cast<u32**>(shared)[-1], index, __ATOMIC_RELAXED);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
#endif
}

/// What the engine keeps of an instance besides the model's own state.
struct Cursor {
  u32 index;
  u32 parameter_row;
  /// Counted from the batch's first.
  u32 replica;
  u32 tally_row;
  float progress;
  Random random;
};

THRONG_INLINE Cursor begin_instance(const FullLaunch& launch, u32 index) {
  const BatchShape& batch = launch.batch;
  const u32 point = batch.point_of(index);
  const u32 copy = u32(batch.replica_of(index)) & (launch.tally_copies - 1);
  return {index,
          launch.drawn ? index : point,
          index - point * batch.replicas,
          copy * launch.tally_points + point,
          0,
          Random(batch.seed, batch.stream_of(index))};
}

THRONG_INLINE Instance instance_at(const FullLaunch& launch, Cursor& cursor, void* shared,
                                   u32 slot = 0) {
  const u64 replica = launch.batch.first_replica + cursor.replica;
  return {static_cast<const Parameters*>(launch.parameters)[cursor.parameter_row],
          launch.tables,
          static_cast<Outputs*>(launch.outputs)[cursor.index],
          cursor.random,
          *static_cast<::Shared*>(shared),
          *scratch_of(launch, slot),
          Tallies(launch.tallies != nullptr,
                  launch.tallies + u64(cursor.tally_row) * launch.tally_cells, launch.tally_quanta),
          Team{},
          replica,
          launch.wants_arrays != 0,
          launch.wants_arrays && replica < launch.sampled_end,
          cursor.progress,
          launch.workspace + cursor.index * launch.workspace_bytes,
          launch.status + cursor.index};
}

/// An instance whose parameters were drawn out of range never starts.
THRONG_INLINE bool may_start(const FullLaunch& launch, u32 index) {
  return !launch.drawn || !Team{}.any(launch.status[index] != succeeded);
}

#if defined(THRONG_FORM_RUN)

/// With scratch, an item is a slot, which takes one instance after another.
THRONG_INLINE void run_instance(const FullLaunch& launch, u32 item, void* shared) {
  const Team team;
  u32 index = item;
  do {
    if (may_start(launch, index)) {
      note_instance(launch, index, shared);
      clear(scratch_of(launch, item));
      Cursor cursor = begin_instance(launch, index);
      Instance in = instance_at(launch, cursor, shared, item);
      ::run(in);
    }
    if constexpr (scratch_bytes == 0) return;
    index =
        launch.items + team.from(team.leads() ? atomic_add(launch.counters->claimed, 1U) : 0, 0);
  } while (index < launch.instances);
}

#elif defined(THRONG_FORM_STAGES)

static_assert(scratch_bytes == 0, "stages share in.workspace<T>(), and have no Scratch");

template <int Kind>
THRONG_INLINE void run_stage(const FullLaunch& launch, u32 item, void* shared) {
  const u32 index = item / launch.stage_items;
  if (Team{}.any(launch.status[index] != succeeded)) return;
  note_instance(launch, index, shared);
  Cursor cursor = begin_instance(launch, index);
  Instance in = instance_at(launch, cursor, shared);
  ::stage<Kind>(in, launch.stage_argument, item % launch.stage_items);
}

#else

/// The instances [next, end) that a team has taken on. All zeros is a slot not yet used.
struct Claim {
  u32 next;
  u32 end;
  u32 reported_progress;
  bool live;
  bool drained;
};

/// A team's whole situation between two slices.
struct SavedSlot {
  Claim claim;
  /// Ticks that the live instance has had.
  i64 age;
  Cursor cursors[Team::lanes];
  ::State states[Team::lanes];
  u32 shared[aligned(shared_bytes, 16) / 4 + 1];
};

THRONG_INLINE void claim_more(const FullLaunch& launch, Claim& claim) {
  const Team team;
  u32& claimed = launch.counters->claimed;
  u32 count = math::max((launch.instances - claim.end) >> launch.claim_shift, 1U);
  claim.next = Team::lanes == 1 ? take_numbers(claimed, count)
                                : team.from(team.leads() ? atomic_add(claimed, count) : 0, 0);
  claim.drained = claim.next >= launch.instances;
  claim.end = math::min(claim.next + count, launch.instances);
}

THRONG_INLINE void copy_shared(void* to, const void* from) {
  using Word __attribute__((may_alias)) = u32;
  const Team team;
  team.sync();
  team.each(aligned(shared_bytes, 16) / 4,
            [&](int i) { static_cast<Word*>(to)[i] = static_cast<const Word*>(from)[i]; });
  team.sync();
}

/// Steps instances until the slice's time is up. A finished instance's place is refilled at once.
THRONG_INLINE void run_slice(const FullLaunch& launch, u32 item, void* shared) {
  const Team team;
  const u32 slot = (launch.first_slot + item) % launch.slot_count;
  SavedSlot& saved = static_cast<SavedSlot*>(launch.slots)[slot];
  Claim claim = saved.claim;
  if (claim.drained) return;
  Cursor cursor{};
  ::State state{};
  if (claim.live) {
    cursor = saved.cursors[team.lane()];
    state = saved.states[team.lane()];
    copy_shared(shared, saved.shared);
    note_instance(launch, cursor.index, shared);
  }

  SliceClock clock(launch.slice_ticks);
  u32 finished = 0;
  do {
    if (!claim.live) {
      if (claim.next == claim.end) claim_more(launch, claim);
      if (claim.drained) break;
      cursor = begin_instance(launch, claim.next++);
      if (may_start(launch, cursor.index)) {
        note_instance(launch, cursor.index, shared);
        clear(scratch_of(launch, slot));
        Instance in = instance_at(launch, cursor, shared, slot);
        state = ::State{};
        team.sync();
        ::start(in, state);
        claim.live = !team.any(in.failed_);
      }
    }
    if (claim.live) {
      cursor.random.restore_seed(launch.batch.seed);
      Instance in = instance_at(launch, cursor, shared, slot);
      const bool more = ::step(in, state);
      const bool failed = team.any(in.failed_);
      claim.live = more && !failed;
      if (!more && !failed) ::finish(in, state);
    }
    finished += claim.live ? 0 : 1;
  } while (!team.any(clock.expired()));

  if (claim.live) {
    saved.cursors[team.lane()] = cursor;
    saved.states[team.lane()] = state;
    copy_shared(saved.shared, shared);
  }
  team.sync();
  if (team.leads()) {
    const u32 progress = claim.live ? u32(cursor.progress * progress_unit) : 0;
    atomic_add(launch.counters->progress, u64(progress) - claim.reported_progress);
    atomic_add(launch.counters->finished, finished);
    claim.reported_progress = progress;
    saved.claim = claim;
    saved.age = finished > 0 ? 0 : saved.age + i64(launch.slice_ticks) + clock.overrun();
    if (claim.live && saved.age > i64(launch.instance_ticks)) {
      atomic_max(launch.counters->overdue, cursor.index + 1ULL);
    }
  }
}

#endif

}  // namespace throng::engine

#define THRONG_MODEL_KERNEL(name, function, slot_bytes, kind)                                 \
  THRONG_KERNEL(                                                                              \
      name, throng::engine::FullLaunch, throng::engine::function,                             \
      throng::engine::shape_of(throng::Team::lanes, throng::engine::shared_bytes, slot_bytes, \
                               throng::engine::scratch_bytes, throng::engine::scratch_teams), \
      throng::stage_register_limit<kind>)
