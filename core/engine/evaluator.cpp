#include "core/engine/evaluator.hpp"

#include <algorithm>
#include <deque>
#include <utility>

namespace throng {
namespace {

constexpr std::chrono::milliseconds patience{10};
/// One running, one queued on the device, and one ready for when the first ends.
constexpr std::size_t batches_ahead = 3;
/// Pinning memory is slow, so what a batch sends or brings back is kept to a size that can be
/// reused.
constexpr std::uint64_t transfer_bytes = std::uint64_t{30} << 20;
/// A live map is read at most this many cells a second, and at most five times.
constexpr double tally_cells_per_second = 8e6;

}  // namespace

Evaluator::Evaluator(Worker& worker, const Controls& controls, std::function<void()> heartbeat,
                     std::uint64_t forced_batch)
    : worker_(&worker),
      controls_(&controls),
      heartbeat_(std::move(heartbeat)),
      forced_batch_(forced_batch),
      turn_(worker.turn(), std::defer_lock) {}

Evaluator::~Evaluator() {
  if (turn_) worker_->release();
}

void Evaluator::heed_controls() {
  if (controls_->cancelled) throw Cancelled{};
  if (turn_ && paused_ != controls_->paused) {
    paused_ = !paused_;
    worker_->set_paused(paused_);
    timeline_.set_paused(paused_);
  }
  heartbeat_();
}

Worker::Answer Evaluator::await_answer() {
  while (true) {
    heed_controls();
    if (auto answer = worker_->next(patience)) return std::move(*answer);
  }
}

void Evaluator::load(std::shared_ptr<const Program> program) {
  while (!turn_ && !turn_.try_lock_for(patience)) heed_controls();
  program_ = std::move(program);
  worker_->load(program_);
  Capacity capacity = std::get<Capacity>(await_answer());
  timeline_.loaded(capacity.compile_seconds);
  sizer_.emplace(std::move(capacity), program_->form);
}

std::uint64_t Evaluator::batch_size(const Round& round, const Position& next, bool rows) const {
  const std::uint64_t replicas = round.end_replica - round.first_replica;
  const std::uint64_t remaining =
      (round.points - next.point - 1) * replicas + round.end_replica - next.replica;
  std::uint64_t size = forced_batch_ > 0
                           ? std::min<std::uint64_t>(forced_batch_, capacity().most_instances)
                           : sizer_.value().next(remaining);
  if (rows) {
    const std::uint64_t row_bytes = 1 + program_->scalars * sizeof(double) +
                                    (round.drawn_columns ? program_->parameter_row_bytes() : 0);
    const std::uint64_t wave = capacity().wave;
    size = std::min(size, std::max(2 * wave, transfer_bytes / row_bytes / wave * wave));
  }
  return size;
}

Batch Evaluator::next_batch(const Round& round, Position& next) {
  const std::uint64_t replicas = round.end_replica - round.first_replica;
  const bool listed = next.point * replicas + next.replica - round.first_replica < round.rows;
  Batch batch{.draws = round.draws,
              .arrays = round.arrays,
              .sketches = round.sketches,
              .tallies = round.tallies};
  if (round.edges) batch.edges = round.edges();
  batch.rows = listed || (round.edges && batch.edges.empty() && program_->scalars > 0);
  batch.drawn_columns = listed && round.drawn_columns;

  const std::uint64_t size = batch_size(round, next, batch.rows);
  std::uint64_t end = std::min(round.end_replica, next.replica + size);
  if (round.tallies) {
    const TallyLayout& tallies = program_->tallies;
    batch.tally_origin = round.tally_origin;
    const std::uint64_t in_turn = (next.replica - round.tally_origin) % tallies.turn_instances;
    end = std::min(end, next.replica - in_turn + tallies.turn_instances);
    batch.read_tallies = end == round.end_replica || timeline_.wall_seconds() >= tallies_due_;
    if (batch.read_tallies) {
      // A large map is costly to read, and changes less and less.
      const double now = timeline_.wall_seconds();
      const double least = tallies.cells / tally_cells_per_second;
      tallies_due_ = now + std::max(0.2, std::clamp(now / 2, least, 8 * least));
    }
  }
  if (round.largest_block) batch.blocks = blocks_of(next.replica, end, round.largest_block);
  const std::size_t row_bytes = program_->parameter_row_bytes();
  if (end - next.replica == replicas) {
    const std::uint64_t columns = program_->scalars + (round.arrays ? program_->array_cells : 0);
    const std::uint64_t point_bytes =
        row_bytes + batch.blocks.size() * columns * sizeof(engine::Moments);
    batch.points = static_cast<std::uint32_t>(
        std::min({size / replicas, round.points - next.point, transfer_bytes / point_bytes + 1}));
  }
  batch.shape = {.seed = round.seed,
                 .first_replica = next.replica,
                 .first_point = round.first_point + next.point,
                 .replicas = static_cast<u32>(end - next.replica),
                 .common_streams = round.common_streams ? 1U : 0U,
                 .stream_group = round.stream_group};
  batch.generation = round.generation;
  const std::size_t written = round.generation ? 1 : batch.points;
  batch.point_rows.resize(written * row_bytes);
  for (std::size_t i = 0; i < written; ++i) {
    round.write_point(round.generation ? 0 : next.point + i, &batch.point_rows[i * row_bytes]);
  }
  next = end < round.end_replica ? Position{next.point, end}
                                 : Position{next.point + batch.points, round.first_replica};
  return batch;
}

void Evaluator::submit_batches() {
  const std::size_t most = sizer_.value().awaits_first() ? 1 : batches_ahead;
  std::size_t ahead = 0;
  for (auto& [round, next, under_way] : rounds_) {
    ahead += under_way.size();
    for (; next.point < round.points && ahead < most; ++ahead) {
      worker_->submit(under_way.emplace_back(std::make_shared<Batch>(next_batch(round, next))));
    }
  }
}

void Evaluator::queue(Round round) {
  const Position first{0, round.first_replica};
  rounds_.push_back({std::move(round), first});
  submit_batches();
}

void Evaluator::evaluate(Round round) {
  queue(std::move(round));
  finish_all();
}

void Evaluator::finish_all() {
  while (!rounds_.empty()) finish_oldest();
}

void Evaluator::finish_oldest() {
  auto& [round, next, under_way] = rounds_.front();
  double batch_seconds = 0;
  double idle_seconds = 0;
  for (submit_batches(); !under_way.empty(); submit_batches()) {
    const Report report = std::get<Report>(await_answer());
    const Batch& batch = *under_way.front();
    timeline_.add(report.timing);
    batch_seconds += report.timing.kernel_seconds + report.timing.reduce_seconds;
    idle_seconds += report.idle * report.timing.kernel_seconds;
    if (round.show_samples && !report.samples.empty()) round.show_samples(batch, report.samples);
    if (!report.result) continue;
    if (report.result->tally_overflowed) {
      throw std::runtime_error(
          "a tally overflowed: the model scores far more than it said it would");
    }
    sizer_.value().measure(batch.instances(), std::exchange(batch_seconds, 0),
                           std::exchange(idle_seconds, 0));
    round.commit(batch, *report.result);
    under_way.pop_front();
  }
  rounds_.pop_front();
}

}  // namespace throng
