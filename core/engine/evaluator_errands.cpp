// The part of Evaluator that brings together what several devices have of one round.
#include <algorithm>
#include <utility>

#include "core/engine/batching.hpp"
#include "core/engine/evaluator.hpp"

namespace throng {

bool Evaluator::await_errand(const Piece& errand) {
  on_errand_ = true;
  while (errand.taken && !errand.result) {
    heed_controls();
    listen();
    dispatch();
  }
  on_errand_ = false;
  return errand.taken;
}

TallyShares Evaluator::gather_tallies(const Batch& errand) {
  const Member& keeper = crew_->members().front();
  const auto in_this_process = [&](const Member& member) {
    return program_->shipped && member.worker->offer().rank == 0;
  };
  std::vector<std::shared_ptr<Piece>> handovers;
  for (Member& member : crew_->members()) {
    if (!std::exchange(member.has_scores, false) || &member == &keeper) continue;
    Batch handover = errand;
    handover.defers = true;
    handover.handover = in_this_process(member) && in_this_process(keeper)
                            ? Batch::Handover::to_peer
                            : Batch::Handover::to_host;
    hand(member, handovers.emplace_back(std::make_shared<Piece>()), std::move(handover));
  }
  TallyShares shares;
  for (const auto& handover : handovers) {
    if (await_errand(*handover)) shares.cells.push_back(handover->tallies);
  }
  return shares;
}

void Evaluator::close(QueuedRound& queued, Piece& last) {
  Batch errand = errand_after(*last.batch);
  errand.tally_series = queued.series();
  if (errand.generation) errand.generation->objectives = std::move(queued.objectives);
  if (errand.tallies) errand.tally_shares = gather_tallies(errand);
  const auto done = std::make_shared<Piece>();
  do {
    // The first device keeps the sums of the turns that have ended, and any other can select.
    std::list<Member>& members = crew_->members();
    const auto load = [](const Member& member) { return member.under_way.size(); };
    hand(errand.tallies ? members.front() : *std::ranges::min_element(members, {}, load), done,
         errand);
  } while (!await_errand(*done));

  BatchResult& result = last.result.value();
  const BatchResult& closing = done->result.value();
  result.tally_mean = closing.tally_mean;
  result.tally_error = closing.tally_error;
  result.tally_overflowed = closing.tally_overflowed;
  result.selections = closing.selections;
  result.owner = std::make_shared<const std::array<std::shared_ptr<const void>, 2>>(
      std::array{result.owner, closing.owner});
}

}  // namespace throng
