#include "core/device/batch_launches.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace throng {
namespace {

template <class T>
std::size_t bytes_of(const std::vector<T>& items) {
  return items.size() * sizeof(T);
}

/// How many runs of this length cover `count`.
u32 runs(u32 count, u32 length) { return (count + length - 1) / length; }

template <class Launch>
void launch_with(Backend& backend, const Kernel& kernel, const Launch& launch) {
  if (launch.items > 0) backend.launch(kernel, &launch, launch.items);
}

}  // namespace

BatchLaunches::BatchLaunches(Backend& backend, LoadedProgram& loaded,
                             std::shared_ptr<const Batch> batch, Buffer& outbox)
    : backend_(&backend),
      loaded_(&loaded),
      program_(loaded.program.get()),
      batch_(std::move(batch)),
      columns_(program_->scalars + (batch_->arrays ? program_->array_cells : 0)) {
  const Batch& wanted = *batch_;
  const std::size_t count = instances();
  if (wanted.image && wanted.image->layout == loaded.capacity.layout) resumed_ = wanted.image.get();
  launch_.sampled_end = wanted.first_sampled + engine::sampled_replicas;
  if (wanted.arrays && program_->sample_cells > 0 &&
      wanted.shape.first_replica < launch_.sampled_end) {
    sampled_ = std::min(wanted.shape.replicas,
                        static_cast<u32>(launch_.sampled_end - wanted.shape.first_replica));
  }
  point_rows_.bytes = wanted.point_rows.size();
  draws_ = point_rows_.then(bytes_of(wanted.draws));
  const Generation none;
  const Generation& generation = wanted.generation ? *wanted.generation : none;
  laws_ = draws_.then(bytes_of(generation.laws));
  freedoms_ = laws_.then(bytes_of(generation.freedoms));
  terms_ = freedoms_.then(bytes_of(generation.terms));
  given_objectives_ = terms_.then(bytes_of(generation.objectives));
  blocks_ = given_objectives_.then(bytes_of(wanted.blocks));
  const std::size_t sketched = wanted.sketches ? program_->sketched_cells.size() : 0;
  sketched_ = blocks_.then(sketched * sizeof(u32));
  edges_ = sketched_.then(bytes_of(wanted.edges));

  const auto drawn = static_cast<std::size_t>(std::ranges::count_if(
      wanted.draws, [](const engine::Draw& draw) { return draw.law != engine::Law::fixed; }));
  const std::size_t points_read = wanted.point_tallies                    ? wanted.points
                                  : wanted.read_tallies && !wanted.defers ? 1
                                                                          : 0;
  const std::size_t tally_bytes = points_read * program_->tallies.cells * sizeof(float);
  counters_.bytes = sizeof(engine::SliceCounters);
  samples_ =
      counters_.then(std::size_t{sampled_} * program_->sample_cells * program_->real_bytes());
  failures_ = samples_.then(engine::status_count * sizeof(engine::FailureTally));
  overflowed_ = failures_.then(sizeof(u32));
  bins_ = overflowed_.then(wanted.edges.empty() ? 0 : program_->scalars * sizeof(engine::Bins));
  extents_ = bins_.then(sketched * sizeof(engine::CellExtent));
  sketch_counts_ = extents_.then(sketched * engine::sketch_bins(sketched) * sizeof(u32));
  const bool selects =
      !wanted.defers && wanted.shape.first_point + count == generation.shape.candidates();
  selections_ = sketch_counts_.then(selects ? sizeof(double) * generation.shape.populations *
                                                  generation.shape.selection_size()
                                            : 0);
  const bool whole = selects && count == generation.shape.candidates();
  objectives_ = selections_.then(wanted.generation && !whole ? count * sizeof(double) : 0);
  moments_ =
      objectives_.then(wanted.points * wanted.blocks.size() * columns_ * sizeof(engine::Moments));
  tally_mean_ = moments_.then(tally_bytes);
  tally_error_ = tally_mean_.then(tally_bytes);
  status_ = tally_error_.then(count);
  scalars_ = status_.then(count * program_->scalars * sizeof(double));
  drawn_ = scalars_.then(wanted.drawn_columns ? count * drawn * program_->real_bytes() : 0);

  inbox_ = loaded.inbox.reserve(backend, edges_.end());
  outbox_ = outbox.reserve(backend, drawn_.end());
  point_rows_on_device_ = inbox_;
  if (wanted.generation) {
    generation_.emplace(backend, loaded, wanted,
                        engine::GenerationLaunch{.shape = generation.shape,
                                                 .freedoms = freedoms_.in<engine::Freedom>(inbox_),
                                                 .laws = laws_.in<double>(inbox_),
                                                 .terms = terms_.in<engine::Term>(inbox_),
                                                 .fixed_row = inbox_,
                                                 .selections = selections_.in<double>(outbox_)});
    point_rows_on_device_ = generation_->rows();
  }
  prepare_model_launch();
}

void BatchLaunches::prepare_model_launch() {
  const std::uint32_t count = instances();
  const bool drawn = !batch_->draws.empty();
  launch_.instances = count;
  launch_.batch = batch_->shape;
  launch_.parameters =
      drawn ? loaded_->instance_rows.reserve(*backend_, count * program_->parameter_row_bytes())
            : point_rows_on_device_;
  launch_.outputs = loaded_->outputs.reserve(*backend_, count * program_->output_row_bytes());
  launch_.status = status_.in<u8>(outbox_);
  launch_.drawn = drawn ? 1 : 0;
  launch_.wants_arrays = batch_->arrays ? 1 : 0;
  launch_.workspace_bytes = program_->workspace_bytes;
  launch_.workspace = reinterpret_cast<u8*>(
      loaded_->workspace.reserve(*backend_, count * program_->workspace_bytes));

  const TallyLayout& tallies = program_->tallies;
  launch_.tally_copies = tallies.copies;
  if (batch_->point_tallies) {
    point_tallies_ = loaded_->tallies.of_points(*backend_, tallies, *batch_);
    launch_.tallies = reinterpret_cast<u64*>(point_tallies_.data());
  }
  if (batch_->tallies || batch_->point_tallies) {
    launch_.tally_cells = tallies.cells;
    launch_.tally_points = batch_->points;
    std::ranges::copy(tallies.quanta, launch_.tally_quanta);
  }

  if (program_->form != Manifest::Form::stages) prepare_slots();
}

void BatchLaunches::prepare_slots() {
  const std::uint32_t count = instances();
  const std::uint32_t wave = loaded_->capacity.wave;
  const engine::KernelShape& shape = loaded_->model[0].shape;
  const bool stepped = program_->form == Manifest::Form::steps;
  // A second wave would leave much of the device idle, so up to two take turns from the start.
  const bool turns = stepped && count < 2 * wave && count <= loaded_->most_slots &&
                     wave % shape.scratch_teams == 0;
  const std::uint32_t slots =
      std::max(turns ? count : std::min(count, wave), resumed_ ? resumed_->slot_count : 0);
  // A slot must keep its place among the teams that share a Scratch, whichever turn it is.
  const std::uint32_t groups = (slots + shape.scratch_teams - 1) / shape.scratch_teams;
  launch_.slot_count = slots > wave ? groups * shape.scratch_teams : slots;
  launch_.scratch = reinterpret_cast<u8*>(
      loaded_->scratch.reserve(*backend_, groups * shape.scratch_bytes, true));
  launch_.counters = counters_.in<engine::SliceCounters>(outbox_);
  if (!stepped) return;
  launch_.slots = loaded_->slots.reserve(
      *backend_, std::size_t{launch_.slot_count} * loaded_->model[0].shape.slot_bytes);
  launch_.instance_ticks = static_cast<u64>(
      program_->shipped ? 9e18
                        : program_->limits.instance_seconds * backend_->facts().ticks_per_second);
  launch_.claim_shift = std::bit_width(launch_.slot_count) + 2;
  launch_.slice_ticks = static_cast<u64>(slice_seconds() * backend_->facts().ticks_per_second);
}

double BatchLaunches::slice_seconds() const {
  return std::min(backend_->facts().slice_seconds, batch_->slice_seconds);
}

void BatchLaunches::upload() {
  staging_ = backend_->allocate_host(edges_.end());
  const auto stage = [&](const Part& part, const void* data) {
    if (part.bytes > 0) std::memcpy(staging_.get() + part.offset, data, part.bytes);
  };
  stage(point_rows_, batch_->point_rows.data());
  stage(draws_, batch_->draws.data());
  if (batch_->generation) {
    stage(laws_, batch_->generation->laws.data());
    stage(freedoms_, batch_->generation->freedoms.data());
    stage(terms_, batch_->generation->terms.data());
    stage(given_objectives_, batch_->generation->objectives.data());
  }
  stage(blocks_, batch_->blocks.data());
  stage(sketched_, program_->sketched_cells.data());
  stage(edges_, batch_->edges.data());
  backend_->upload(inbox_, staging_.get(), edges_.end());
}

void BatchLaunches::begin() {
  const std::uint32_t count = instances();
  const std::size_t row_bytes = program_->output_row_bytes();
  std::byte* outputs = loaded_->outputs.data();
  backend_->zero(outbox_, selections_.end());
  backend_->zero(outbox_ + status_.offset, status_.bytes);
  backend_->fill(outputs, 0, batch_->arrays ? row_bytes : program_->scalars * sizeof(double), count,
                 row_bytes);
  // All bits set is a NaN in both precisions: a sample that is not yet written.
  backend_->fill(outputs + program_->sample_offset(), 0xFF,
                 program_->sample_cells * program_->real_bytes(), sampled_, row_bytes);
  if (launch_.slots != nullptr) {
    backend_->zero(loaded_->slots.data(),
                   std::size_t{launch_.slot_count} * loaded_->model[0].shape.slot_bytes);
  }
  backend_->zero(point_tallies_.data(), point_tallies_.size());
  if (batch_->tallies) {
    launch_.tallies = loaded_->tallies.begin(*backend_, program_->tallies, *batch_);
  }
  if (generation_) generation_->draw();
  const auto cells = static_cast<u32>(batch_->draws.size());
  launch_with(*backend_, loaded_->draw,
              engine::DrawLaunch{.items = runs(count, engine::draw_tile) * engine::draw_tile *
                                          runs(cells, engine::draw_run),
                                 .cells = cells,
                                 .instances = count,
                                 .batch = batch_->shape,
                                 .draws = draws_.in<engine::Draw>(inbox_),
                                 .point_rows = point_rows_on_device_,
                                 .instance_rows = loaded_->instance_rows.data(),
                                 .columns = drawn_.in<void>(outbox_),
                                 .status = launch_.status});
  if (resumed_ != nullptr) restore(*resumed_);
}

void BatchLaunches::launch_model(const Kernel& kernel, std::uint32_t teams) {
  launch_.items = teams;
  std::memcpy(loaded_->argument.data(), &launch_, sizeof launch_);
  backend_->launch(kernel, loaded_->argument.data(), teams);
}

void BatchLaunches::run() {
  launch_model(loaded_->model[0], launch_.scratch != nullptr ? launch_.slot_count : instances());
}

void BatchLaunches::run_slice() {
  const std::uint32_t group = loaded_->model[0].shape.scratch_teams;
  const std::uint32_t wave = loaded_->capacity.wave;
  const std::uint32_t teams =
      launch_.slot_count <= wave ? launch_.slot_count : std::max(group, wave / group * group);
  launch_model(loaded_->model[0], teams);
  launch_.first_slot = (launch_.first_slot + teams) % launch_.slot_count;
}

void BatchLaunches::run_stages(std::size_t first, std::size_t end) {
  for (const Stage& stage : std::span(program_->stages).subspan(first, end - first)) {
    launch_.stage_items = stage.items;
    launch_.stage_argument = stage.argument;
    launch_model(loaded_->model[stage.kind], instances() * stage.items);
  }
}

void BatchLaunches::collect_samples() {
  if (sampled_ == 0) return;
  backend_->gather(outbox_ + samples_.offset, loaded_->outputs.data() + program_->sample_offset(),
                   samples_.bytes / sampled_, sampled_, program_->output_row_bytes());
}

void BatchLaunches::reduce() {
  const std::uint32_t count = instances();
  launch_with(*backend_, loaded_->screen,
              engine::ScreenLaunch{.items = count,
                                   .scalars = program_->scalars,
                                   .row_bytes = program_->output_row_bytes(),
                                   .outputs = static_cast<u8*>(launch_.outputs),
                                   .status = launch_.status,
                                   .columns = scalars_.in<double>(outbox_),
                                   .failures = failures_.in<engine::FailureTally>(outbox_)});
  if (generation_ && count > 0) generation_->score(launch_, objectives_.in<std::byte>(outbox_));
  if (generation_ && selections_.bytes > 0) {
    generation_->select(given_objectives_.in<std::byte>(inbox_));
  }
  if (moments_.bytes > 0) fold();
  if (bins_.bytes > 0) {
    launch_with(*backend_, loaded_->bin,
                engine::BinLaunch{.items = runs(count, engine::bin_run) * program_->scalars,
                                  .instances = count,
                                  .scalars = program_->scalars,
                                  .columns = scalars_.in<double>(outbox_),
                                  .edges = edges_.in<u64>(inbox_),
                                  .bins = bins_.in<engine::Bins>(outbox_)});
  }
  if (extents_.bytes > 0) sketch();
  const engine::TallyLaunch reading{.mean = tally_mean_.in<float>(outbox_),
                                    .error = tally_error_.in<float>(outbox_),
                                    .overflowed = overflowed_.in<u32>(outbox_)};
  if (batch_->point_tallies) {
    loaded_->tallies.sum_points(*backend_, program_->tallies, *batch_, reading);
  } else if (!batch_->defers && batch_->closes_tallies(program_->tallies)) {
    loaded_->tallies.sum(*backend_, program_->tallies, *batch_, reading);
  }
}

Parcel BatchLaunches::hand_over() {
  if (batch_->handover == Batch::Handover::none) return {};
  Parcel cells = loaded_->tallies.give_up(*backend_, program_->tallies);
  if (batch_->handover == Batch::Handover::to_peer) return cells;
  Parcel copy{backend_->allocate_host(cells.bytes), cells.bytes};
  backend_->download(copy.memory.get(), cells.memory.get(), cells.bytes);
  return copy;
}

void BatchLaunches::sketch() {
  const auto cells = static_cast<u32>(program_->sketched_cells.size());
  engine::SketchLaunch launch{
      .instances = instances(),
      .cells = cells,
      .room = engine::sketch_bins(cells),
      .arrays = static_cast<u8*>(launch_.outputs) + program_->scalars * sizeof(double),
      .row_bytes = program_->output_row_bytes(),
      .status = launch_.status,
      .places = sketched_.in<u32>(inbox_),
      .extents = extents_.in<engine::CellExtent>(outbox_),
      .counts = sketch_counts_.in<u32>(outbox_)};
  launch.items = runs(instances(), engine::extent_run) * cells;
  launch_with(*backend_, loaded_->take_extents, launch);
  launch.items = runs(instances(), engine::sketch_run) * runs(cells, engine::sketch_team_cells);
  launch_with(*backend_, loaded_->count_sketches, launch);
}

void BatchLaunches::fold() {
  engine::FoldLaunch launch{.instances = instances(),
                            .batch = batch_->shape,
                            .columns = columns_,
                            .scalars = program_->scalars,
                            .row_bytes = program_->output_row_bytes(),
                            .scalar_columns = scalars_.in<double>(outbox_),
                            .outputs = static_cast<u8*>(launch_.outputs),
                            .status = launch_.status,
                            .block_count = static_cast<u32>(batch_->blocks.size()),
                            .blocks = blocks_.in<engine::Block>(inbox_),
                            .results = moments_.in<engine::Moments>(outbox_)};
  const u32 top =
      std::ranges::max(batch_->blocks, {}, &engine::Block::order).order / engine::fold_radix_bits;
  const u32 per_node = batch_->points * columns_;
  const u64 first = batch_->shape.first_replica;
  const u64 end = first + batch_->shape.replicas;
  auto* nodes = reinterpret_cast<engine::Moments*>(loaded_->fold_nodes.reserve(
      *backend_, (end - first) / (engine::fold_radix - 1) * per_node * sizeof(engine::Moments)));
  launch.levels[0] = {nullptr, first, batch_->shape.replicas};
  for (u32 level = 1; level <= top; ++level) {
    const u64 span = u64{1} << (level * engine::fold_radix_bits);
    const u64 first_node = (first + span - 1) / span;
    launch.levels[level] = {nodes, first_node, static_cast<u32>(end / span - first_node)};
    launch.level = level;
    launch.items = launch.levels[level].count * per_node;
    launch_with(*backend_, loaded_->fold, launch);
    nodes += launch.items;
  }
  launch.level = 0;
  launch.items = launch.block_count * per_node;
  launch_with(*backend_, loaded_->fold, launch);
}

std::size_t BatchLaunches::final_bytes() const {
  return batch_->rows ? drawn_.end() : tally_error_.end();
}

engine::SliceCounters BatchLaunches::counters(const Memory& copy) const {
  return *counters_.in<engine::SliceCounters>(copy.get());
}

std::vector<std::byte> BatchLaunches::samples(const Memory& copy) const {
  return {copy.get() + samples_.offset, copy.get() + samples_.end()};
}

BatchResult BatchLaunches::result(const Memory& copy) const {
  BatchResult result{.tally_overflowed = *overflowed_.in<u32>(copy.get()) != 0, .owner = copy};
  const auto view = [&]<class T>(std::span<const T>& span, const Part& part) {
    span = {part.in<T>(copy.get()), part.bytes / sizeof(T)};
  };
  view(result.failures, failures_);
  view(result.moments, moments_);
  view(result.bins, bins_);
  view(result.extents, extents_);
  view(result.sketch_counts, sketch_counts_);
  view(result.selections, selections_);
  view(result.objectives, objectives_);
  view(result.tally_mean, tally_mean_);
  view(result.tally_error, tally_error_);
  if (batch_->rows) {
    view(result.status, status_);
    view(result.scalars, scalars_);
    view(result.drawn, drawn_);
  }
  return result;
}

}  // namespace throng
