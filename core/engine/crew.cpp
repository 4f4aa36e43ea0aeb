#include "core/engine/crew.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace throng {

Crew::Crew(const std::vector<Worker*>& workers) : lanes_(workers.size()) {
  for (Worker* worker : workers) {
    members_.push_back({worker, members_.size(), {worker->turn(), std::defer_lock}});
  }
}

bool Crew::take_turns(std::chrono::milliseconds patience) {
  // Every run takes them in the same order, so no two wait for each other.
  std::vector<Member*> sorted;
  for (Member& member : members_) sorted.push_back(&member);
  std::ranges::sort(sorted, {}, &Member::worker);
  // By the wall clock, since ThreadSanitizer does not see a lock that is timed by the steady one.
  const auto due = std::chrono::system_clock::now() + patience;
  return std::ranges::all_of(
      sorted, [&](Member* member) { return member->turn || member->turn.try_lock_until(due); });
}

void Crew::set_paused(bool paused) {
  for (const Member& member : members_) member.worker->set_paused(paused);
}

void Crew::dismiss(Member& member, const std::string& cause) {
  notices_.push_back(fmt::format("{} dropped out, and the other devices took over its work: {}",
                                 member.worker->offer().title(), cause));
  for (const auto& piece : member.under_way) piece->give_back();
  member.worker->release();
  members_.remove_if([&](const Member& other) { return &other == &member; });
}

void Crew::release() {
  for (Member& member : members_) {
    if (member.turn) member.worker->release();
    member = {member.worker, member.lane, {member.worker->turn(), std::defer_lock}};
  }
}

}  // namespace throng
