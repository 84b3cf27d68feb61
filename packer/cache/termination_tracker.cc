#include "packer/cache/termination_tracker.h"

#include <algorithm>

#include "packer/cluster.h"

namespace stowage::packing {
namespace {

constexpr Duration slow_after = 5min;

}  // namespace

void TerminationTracker::expect(const Pod& terminating) {
  const Duration length = terminating.deletion_grace + termination_allowance;
  const auto known = waits_.find(terminating.meta.uid);
  // A second delete can shorten the grace period, but does not make a stuck pod any less so.
  if (known == waits_.end() || !known->second.terminating ||
      (length < known->second.length && !is_stuck(terminating.meta.uid))) {
    start_wait(terminating, length);
  }
}

void TerminationTracker::give_up_on(const Pod& pod) {
  constexpr Duration until_next_try = 1min;
  start_wait(pod, until_next_try);
  stuck_.insert(pod.meta.uid);
}

void TerminationTracker::start_wait(const Pod& pod, Duration length) {
  forget(pod.meta.uid);
  waits_[pod.meta.uid] = {pod.node, length, pod.terminating()};
  untimed_.insert(pod.meta.uid);
}

void TerminationTracker::forget(const Uid& pod) {
  if (const auto wait = waits_.extract(pod)) {
    deadlines_.erase({wait.mapped().deadline.value_or(SteadyTime()), pod});
    untimed_.erase(pod);
    stuck_.erase(pod);
  }
}

std::vector<std::string> TerminationTracker::advance_to(SteadyTime now) {
  for (const Uid& pod : std::exchange(untimed_, {})) {
    Wait& wait = waits_.at(pod);
    wait.deadline = now + std::min(wait.length, slow_after);
    deadlines_.emplace(*wait.deadline, pod);
  }
  std::vector<std::string> nodes;
  while (!deadlines_.empty() && deadlines_.begin()->first <= now) {
    const Uid pod = deadlines_.extract(deadlines_.begin()).value().second;
    Wait& wait = waits_.at(pod);
    nodes.push_back(wait.node);
    if (wait.length > slow_after && !std::exchange(wait.slow, true)) {
      wait.deadline = wait.deadline.value() + (wait.length - slow_after);
      deadlines_.emplace(*wait.deadline, pod);
    } else if (wait.terminating) {
      stuck_.insert(pod);
    } else {
      forget(pod);
    }
  }
  return nodes;
}

bool TerminationTracker::is_slow(const Uid& pod) const {
  const auto wait = waits_.find(pod);
  return wait != waits_.end() && wait->second.slow;
}

std::set<std::string> TerminationTracker::nodes_with_stuck_pods() const {
  std::set<std::string> nodes;
  for (const Uid& pod : stuck_) {
    nodes.insert(waits_.at(pod).node);
  }
  return nodes;
}

std::optional<SteadyTime> TerminationTracker::next_deadline() const {
  return deadlines_.empty() ? std::nullopt : std::optional(deadlines_.begin()->first);
}

}  // namespace stowage::packing
