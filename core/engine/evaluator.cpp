#include "core/engine/evaluator.hpp"

#include <algorithm>
#include <utility>

#include "core/device/fault.hpp"
#include "core/engine/batching.hpp"

namespace throng {
namespace {

constexpr std::chrono::milliseconds patience{10};
/// One running, one queued on the device, and one ready for when the first ends.
constexpr std::size_t batches_ahead = 3;
/// For each device: how far the others may run ahead of the slowest, since results wait in memory.
constexpr std::size_t uncommitted_batches = 8;
constexpr double urgent_slice_seconds = 0.005;
/// A live map is read at most this many cells a second, and at most five times.
constexpr double tally_cells_per_second = 8e6;
constexpr double brief_reading_seconds = 0.2;
constexpr std::uint64_t recommitted_bytes_limit = std::uint64_t{1} << 28;
/// The least that a result keeps pinned.
constexpr std::uint64_t result_bytes = std::uint64_t{1} << 18;

std::uint64_t divide_up(std::uint64_t a, std::uint64_t b) { return (a + b - 1) / b; }

}  // namespace

Evaluator::Evaluator(Crew& crew, const Controls& controls, std::function<void()> heartbeat,
                     Settings settings)
    : crew_(&crew),
      controls_(&controls),
      heartbeat_(std::move(heartbeat)),
      settings_(settings),
      timeline_(crew.lanes()),
      tallies_due_(crew.lanes() > 1 ? 1 : 0) {}

void Evaluator::heed_controls() {
  if (controls_->cancelled) throw Cancelled{};
  if (has_turns_ && paused_ != controls_->paused) {
    paused_ = !paused_;
    crew_->set_paused(paused_);
    timeline_.set_paused(paused_);
  }
  heartbeat_();
}

void Evaluator::load(std::shared_ptr<const Program> program) {
  while (!crew_->take_turns(patience)) heed_controls();
  has_turns_ = true;
  program_ = std::move(program);
  std::list<Member>& members = crew_->members();
  for (Member& member : members) {
    member.sizer.reset();
    member.worker->load(program_, crew_->doorbell());
  }
  while (std::ranges::any_of(members, [](const Member& member) { return !member.sizer; })) {
    // Between two programs, a study has work behind it and none under way.
    can_save_ = loaded() && rounds_.empty();
    heed_controls();
    can_save_ = false;
    listen();
  }
  double compile_seconds = 0;
  for (const Member& member : members) {
    compile_seconds = std::max(compile_seconds, member.sizer.value().capacity().compile_seconds);
  }
  timeline_.loaded(compile_seconds);
  capacity_ = members.front().sizer.value().capacity();
}

void Evaluator::queue(Round round) {
  if (round.tallies && round.first_replica == round.tally_origin) ++tally_rounds_;
  QueuedRound& queued = rounds_.emplace_back(QueuedRound{
      .round = std::move(round), .tally_rounds = tally_rounds_, .shared = crew_->lanes() > 1});
  queued.first_listed = queued.round.first_replica;
  if (queued.round.recommits) queued.committed.emplace();
  if (auto saved = restored_.extract(queued.round.name)) {
    adopt(queued, std::move(saved.mapped()));
  } else if (queued.first_listed < queued.round.end()) {
    queued.pieces = {std::make_shared<Piece>(Piece{queued.first_listed, queued.round.end()})};
  }
  dispatch();
}

void Evaluator::evaluate(Round round) {
  queue(std::move(round));
  finish_all();
}

void Evaluator::finish_all() {
  while (!rounds_.empty()) finish_oldest();
}

void Evaluator::finish_oldest() {
  QueuedRound& queued = rounds_.front();
  for (dispatch(); !queued.pieces.empty(); dispatch()) {
    can_save_ = true;
    heed_controls();
    can_save_ = false;
    if (!queued.pieces.front()->result) listen();
    if (queued.pieces.front()->result) commit(queued);
  }
  rounds_.pop_front();
}

void Evaluator::commit(QueuedRound& queued) {
  Piece& piece = *queued.pieces.front();
  const Batch& batch = *piece.batch;
  const BatchResult& result = piece.result.value();
  std::ranges::copy(result.objectives, std::back_inserter(queued.objectives));
  const bool selects = batch.generation && piece.to == queued.round.end();
  if (batch.defers && (selects || batch.closes_tallies(program_->tallies))) close(queued, piece);
  if (result.tally_overflowed) {
    throw std::runtime_error("a tally overflowed: the model scores far more than it said it would");
  }
  queued.round.commit(batch, result);
  queued.committed_bytes += result_bytes + batch.point_rows.size() + result.moments.size_bytes() +
                            result.scalars.size_bytes();
  if (queued.committed_bytes > recommitted_bytes_limit) queued.committed.reset();
  if (queued.committed) queued.committed->push_back(piece);
  queued.pieces.pop_front();
}

void Evaluator::dispatch() {
  const std::size_t window = uncommitted_batches * crew_->members().size();
  std::size_t open = 0;
  for (QueuedRound& queued : rounds_) {
    for (auto at = queued.pieces.begin(); at != queued.pieces.end(); ++at, ++open) {
      if (!(*at)->taken && (open >= window || !start(queued, at))) return;
      // The tallies are about to be gathered, and must not hold the scores of later instances.
      const Batch& batch = *(*at)->batch;
      if (batch.defers && batch.closes_tallies(program_->tallies)) return;
    }
  }
}

Evaluator::Member* Evaluator::free_member(const Piece& piece) {
  Member* chosen = nullptr;
  for (Member& member : crew_->members()) {
    const BatchSizer& sizer = member.sizer.value();
    // A long batch should not wait behind another while some other device may fall idle.
    const bool one_by_one = sizer.awaits_first() || (crew_->lanes() > 1 && !sizer.brief());
    if (member.under_way.size() >= (one_by_one ? 1 : batches_ahead)) continue;
    if (piece.batch && !can_take_up(member, *piece.batch->image)) continue;
    if (chosen == nullptr || member.under_way.size() < chosen->under_way.size()) chosen = &member;
  }
  return chosen;
}

std::uint64_t Evaluator::batch_size(const Round& round, const Piece& piece,
                                    const BatchSizer& sizer) const {
  const std::uint64_t left = piece.to - piece.from;
  if (settings_.forced_batch > 0) {
    return std::min({settings_.forced_batch, left, std::uint64_t{sizer.capacity().most_instances}});
  }
  const std::size_t devices = crew_->members().size();
  if (devices == 1) return sizer.next(left);
  // Batches shrink towards the end, so that the devices finish together.
  const std::uint64_t whole = takes_turns(round, *program_, sizer.capacity())
                                  ? std::min(round.replicas(), program_->tallies.turn_instances)
                                  : round.points * round.replicas();
  const std::uint64_t share = divide_up(
      std::min(left, left_in_turn(round, *program_, sizer.capacity(), piece.from)), devices);
  return sizer.next(
      std::min(left, std::max(share, std::min(sizer.least(), divide_up(whole, devices)))));
}

bool Evaluator::reads_tallies_now(const BatchSizer& sizer) {
  const double now = timeline_.wall_seconds();
  const bool gathered = crew_->lanes() > 1;
  // To gather them, every device has to wait for the others' batches.
  if (now < tallies_due_ || (gathered && !sizer.brief())) return false;
  // A large map is costly to read, and changes less and less.
  const double least = program_->tallies.cells / tally_cells_per_second;
  if (tallies_due_ == 0 && least > brief_reading_seconds) {
    // A short run should not pay for it twice.
    tallies_due_ = now + least / 4;
    return false;
  }
  tallies_due_ = now + (gathered ? std::max({1.0, least, now / 2})
                                 : std::max(0.2, std::clamp(now / 2, least, 8 * least)));
  return true;
}

bool Evaluator::start(QueuedRound& queued, Pieces::iterator at) {
  Piece& piece = **at;
  const auto takes_it_up = [&](const Member& one) { return can_take_up(one, *piece.batch->image); };
  if (piece.batch && std::ranges::none_of(crew_->members(), takes_it_up)) {
    if (piece.batch->tallies) {
      throw Refusal({.field = "device"},
                    "the checkpoint has instances in mid-run that this device cannot take up; "
                    "resume it on the kind of device that it began on");
    }
    timeline_.forget(std::exchange(piece.progress, 0));
    piece.batch.reset();
  }
  Member* member = free_member(piece);
  if (member == nullptr) return false;
  const BatchSizer& sizer = member->sizer.value();
  Batch batch =
      piece.batch
          ? *piece.batch
          : cut_batch(queued.round, *program_, sizer.capacity(),
                      {piece.from, batch_size(queued.round, piece, sizer), queued.first_listed});
  if (batch.tallies && queued.round.point_of(piece.from) != queued.open_point()) return false;
  if (!piece.batch && batch.tallies && piece.to == queued.round.end()) {
    batch.read_tallies |= reads_tallies_now(sizer);
  }
  if (const std::uint64_t end = piece.from + batch.instances(); end < piece.to) {
    queued.pieces.insert(std::next(at),
                         std::make_shared<Piece>(Piece{end, std::exchange(piece.to, end)}));
  }
  batch.tally_series = queued.series();
  batch.defers = queued.shared;
  batch.slice_seconds = sizer.capacity().slice_seconds;
  member->has_scores |= batch.tallies;
  hand(*member, *at, std::move(batch));
  return true;
}

void Evaluator::hand(Member& member, const std::shared_ptr<Piece>& piece, Batch batch) {
  piece->batch = std::make_shared<const Batch>(std::move(batch));
  piece->taken = true;
  member.under_way.push_back(piece);
  member.worker->submit(piece->batch);
}

void Evaluator::listen() {
  bool heard = false;
  std::list<Member>& members = crew_->members();
  for (auto at = members.begin(); at != members.end();) {
    Member& member = *at++;
    std::optional<Worker::Answer> answer;
    try {
      if (!member.packed) answer = member.worker->next();
    } catch (const ModelFault&) {
      throw;
    } catch (const std::exception& error) {
      if (members.size() == 1) throw;
      drop(member, error);
      heard = true;
    }
    if (!answer) continue;
    take(member, std::move(*answer));
    heard = true;
  }
  if (!heard) crew_->doorbell().wait(patience);
}

void Evaluator::drop(Member& member, const std::exception& error) {
  const auto pieces = member.under_way;
  for (const auto& piece : pieces) timeline_.forget(piece->progress);
  crew_->dismiss(member, error.what());
  for (const auto& piece : pieces) timeline_.forget(-piece->progress);
  if (std::ranges::any_of(rounds_, [](const QueuedRound& one) { return one.round.tallies; })) {
    throw TalliesLost{};
  }
}

void Evaluator::take(Member& member, Worker::Answer answer) {
  if (auto* capacity = std::get_if<Capacity>(&answer)) {
    if (settings_.urgent) {
      capacity->slice_seconds = std::min(capacity->slice_seconds, urgent_slice_seconds);
    }
    member.sizer.emplace(std::move(*capacity), program_->form);
  } else if (auto* packed = std::get_if<Packed>(&answer)) {
    for (Report& report : packed->reports) take(member, std::move(report));
    member.packed = std::move(*packed);
  } else {
    take(member, std::get<Report>(std::move(answer)));
  }
}

void Evaluator::take(Member& member, Report report) {
  const std::shared_ptr<Piece> piece = member.under_way.front();
  const Batch& batch = *piece->batch;
  report.timing.lane = member.lane;
  timeline_.add(report.timing);
  piece->progress += report.timing.instances;
  member.batch_seconds += report.timing.kernel_seconds + report.timing.reduce_seconds;
  member.idle_seconds += report.idle * report.timing.kernel_seconds;
  for (const QueuedRound& queued : rounds_) {
    if (report.samples.empty() || !queued.round.show_samples) continue;
    if (std::ranges::count(queued.pieces, piece) > 0)
      queued.round.show_samples(batch, report.samples);
  }
  if (!report.result) return;
  const double seconds = std::exchange(member.batch_seconds, 0);
  const double idle_seconds = std::exchange(member.idle_seconds, 0);
  if (batch.instances() > 0) {
    const double earlier = batch.image ? batch.image->seconds : 0;
    member.sizer.value().measure(batch.instances(), earlier + seconds, idle_seconds);
  }
  piece->result = std::move(report.result);
  piece->tallies = std::move(report.tallies);
  member.under_way.pop_front();
}

}  // namespace throng
