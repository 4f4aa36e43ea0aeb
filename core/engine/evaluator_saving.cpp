// The part of Evaluator that gives a checkpoint the work under way, and takes it up again.
#include <algorithm>
#include <utility>

#include "core/engine/evaluator.hpp"

namespace throng {
namespace {

/// Makes one piece of neighbours that no device has begun, so that they can be cut afresh.
void append(std::vector<Piece>& pieces, Piece piece) {
  if (!piece.batch && !pieces.empty() && !pieces.back().batch) {
    pieces.back().to = piece.to;
  } else {
    pieces.push_back(std::move(piece));
  }
}

}  // namespace

bool Evaluator::can_take_up(const Member& member, const BatchImage& image) {
  const Capacity& capacity = member.sizer.value().capacity();
  std::uint64_t bytes = 0;
  for (const Parcel& part : image.memory) bytes += part.bytes;
  // Buffers are given room to grow.
  return image.layout == capacity.layout && bytes + bytes / 3 <= capacity.spare_bytes;
}

void Evaluator::pack(const PackRequest& request, const std::function<bool()>& impatient) {
  std::list<Member>& members = crew_->members();
  for (const Member& member : members) member.worker->pack(request);
  while (std::ranges::any_of(members, [](const Member& member) { return !member.packed; })) {
    if (controls_->cancelled) throw Cancelled{};
    if (impatient()) return;
    listen();
  }
}

std::optional<SavedRound> Evaluator::saved(const QueuedRound& queued) {
  SavedRound saved{queued.committed.value_or(std::vector<Piece>{})};
  std::map<const Piece*, const Packed*> begun;
  for (const Member& member : crew_->members()) {
    if (!member.packed && queued.round.tallies) return std::nullopt;
    if (!member.packed) continue;
    if (member.packed->begun) begun[member.under_way.front().get()] = &*member.packed;
    if (!queued.round.tallies) continue;
    const TallyShares& own = member.packed->tallies;
    std::ranges::copy(own.cells, std::back_inserter(saved.tallies.cells));
    if (own.sums.bytes > 0) saved.tallies.sums = own.sums;
  }
  for (const auto& piece : queued.pieces) {
    Piece copy = *piece;
    if (const auto found = begun.find(piece.get()); found != begun.end()) {
      if (found->second->image) {
        const auto batch = std::make_shared<Batch>(*piece->batch);
        batch->image = found->second->image;
        copy.batch = batch;
      } else if (piece->batch->tallies) {
        return std::nullopt;
      }
    }
    if (!copy.result) copy.give_back();
    saved.forgone += piece->progress - copy.progress;
    append(saved.pieces, std::move(copy));
  }
  return saved;
}

std::optional<SavedRounds> Evaluator::save(std::uint64_t most_image_bytes,
                                           const std::function<bool()>& impatient) {
  const auto is_saved = [](const QueuedRound& queued) {
    return queued.round.name != 0 && (queued.committed || !queued.round.recommits);
  };
  PackRequest request{.most_image_bytes = most_image_bytes / crew_->members().size()};
  for (const QueuedRound& queued : rounds_) {
    if (is_saved(queued) && queued.round.tallies) request.tally_series = queued.series();
  }
  // A call of `run` cannot be cut short, and is not worth waiting for unless it scores.
  const bool sliced = !rounds_.empty() && program_->form != Manifest::Form::run;
  if (request.tally_series || sliced) pack(request, impatient);
  std::optional<SavedRounds> rounds = restored_;
  for (const QueuedRound& queued : rounds_) {
    if (!rounds || !is_saved(queued)) continue;
    if (auto round = saved(queued)) {
      (*rounds)[queued.round.name] = std::move(*round);
    } else {
      rounds.reset();
    }
  }
  for (Member& member : crew_->members()) member.packed.reset();
  return rounds;
}

void Evaluator::restore(SavedRounds rounds, const Timeline& timeline) {
  restored_ = std::move(rounds);
  timeline_.go_on_from(timeline);
  for (auto& [name, round] : restored_) timeline_.forget(std::exchange(round.forgone, 0));
}

void Evaluator::adopt(QueuedRound& queued, SavedRound saved) {
  for (Piece& piece : saved.pieces) {
    queued.pieces.push_back(std::make_shared<Piece>(std::move(piece)));
  }
  queued.first_listed = queued.pieces.front()->from;
  // No device has the objectives of the candidates that were scored before.
  queued.shared |= queued.round.generation.has_value();
  if (!queued.round.tallies) return;
  queued.tally_rounds = ++tally_rounds_;
  const auto errand = std::make_shared<Piece>();
  hand(crew_->members().front(), errand,
       {.points = 0,
        .tallies = true,
        .tally_series = queued.series(),
        .tally_shares = std::move(saved.tallies),
        .defers = true});
  (void)await_errand(*errand);
}

}  // namespace throng
