#include "packer/queue/starvation_guard.h"

#include <algorithm>
#include <set>

#include "packer/queue/nominator.h"

namespace stowage::packing {

bool StarvationGuard::save_room(const Demand& demand) {
  QueueEntry& entry = demand.entry;
  if (cache_.pods_that_will_terminate == 0 || !may_save_for(entry)) {
    return false;
  }
  const Plan plan = plan_after_terminations(demand);
  if (plan.empty()) {
    return false;
  }
  const ReleasedNodes displaced =
      saved_for_ != nullptr ? release_nominations(cache_, *saved_for_) : ReleasedNodes();
  nominate(cache_, entry, plan, Nomination::Reason::Starvation);
  saved_for_ = &entry;
  start_wait_if_closer(entry, plan);
  reopened_ = announce_freed_nodes(cache_, displaced) || reopened_;
  return true;
}

bool StarvationGuard::stop_saving_for(const QueueEntry& entry) {
  if (saved_for_ != &entry) {
    return false;
  }
  saved_for_ = nullptr;
  return true;
}

void StarvationGuard::reopen_unless_saved_again(bool any_node_freed) {
  reopened_ = reopened_ || any_node_freed || saved_for_ == nullptr;
}

std::optional<SteadyTime> StarvationGuard::advance_to(SteadyTime now) {
  // An active entry may be about to save its room again, and then its wait goes on.
  if (saved_for_ == nullptr && queue_.active().empty()) {
    wait_.reset();
  }
  if (saved_for_ == nullptr || !wait_) {
    return std::nullopt;
  }
  const SteadyTime deadline = wait_->deadline.value_or(now + wait_->length);
  wait_->deadline = deadline;
  if (now < deadline) {
    return deadline;
  }
  ++saved_for_->lapses;
  saved_for_->last_long_running = wait_->last_arrival;
  wait_.reset();
  queue_.activate(*saved_for_);
  return std::nullopt;
}

// This is a victim search in which the victims are the pods that will end by themselves.
Plan StarvationGuard::plan_after_terminations(const Demand& demand) const {
  const QueueEntry& entry = demand.entry;
  const std::uint64_t last_long_running = find_last_long_running(entry);
  std::set<std::string_view> draining;
  for (const QueuedPod* member : entry.members) {
    draining.insert(member->nominated_node);
  }
  VictimSearch search(cache_, [&](const PodInfo& other, const NodeInfo& node_info) {
    if (!other.will_terminate() || cache_.terminations.is_stuck(other.uid)) {
      return Eligibility::Stays;
    }
    if (other.pod->terminating()) {
      return Eligibility::Leaving;
    }
    if (other.arrival <= last_long_running ||
        (entry.gang && other.pod_class->group_id == entry.gang->id)) {
      return Eligibility::Stays;
    }
    // A node that has been draining for it is not given up for one that looks a little better.
    return draining.contains(node_info.name) ? Eligibility::Chosen : Eligibility::Eligible;
  });
  return run_trial(demand, &search, demand.min_count).plan;
}

// Nobody waits again for the pods that this entry, or one ahead of it, has waited for in vain.
std::uint64_t StarvationGuard::find_last_long_running(const QueueEntry& entry) const {
  std::uint64_t last = 0;
  for (const auto* entries : {&queue_.unschedulable(), &queue_.active()}) {
    for (auto other = entries->begin(); other != entries->end() && !(entry.key < (*other)->key);
         ++other) {
      last = std::max(last, (*other)->last_long_running);
    }
  }
  return last;
}

void StarvationGuard::start_wait_if_closer(const QueueEntry& entry, const Plan& plan) {
  std::size_t blocking_pods = 0;
  for (const PlannedPlacement& planned : plan) {
    blocking_pods += planned.displaced.size();
  }
  const Uid& pod = entry.first().pod->meta.uid;
  // Only a new low is progress, since pods of a higher priority can come and go for ever.
  if (wait_ && wait_->pod == pod && blocking_pods >= wait_->blocking_pods) {
    return;
  }
  // Each wait is twice the last, so that the entry also gets through a stream of long Jobs.
  constexpr int most_doublings = 8;
  const Duration length = patience_ * (1 << std::min(entry.lapses, most_doublings));
  wait_ = Wait{pod, blocking_pods, cache_.last_arrival, std::min(length, longest_duration)};
}

}  // namespace stowage::packing
