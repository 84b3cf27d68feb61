#include "reconcilers/repack/waiting_pods.h"

#include <algorithm>
#include <map>

#include "model/pull_pod.h"
#include "model/repack.h"

namespace stowage {
namespace {

constexpr std::size_t most_unblocked = 64;
// So that one large workload can't keep all the others from being looked at.
constexpr std::size_t most_of_one_workload = 8;

}  // namespace

bool could_moves_help(const Unschedulable& waiting) {
  const Diagnosis& diagnosis = *waiting.diagnosis;
  return !waiting.preemption && !diagnosis.too_large && diagnosis.obstacle.empty() &&
         diagnosis.short_resource.empty() && !is_pull_pod(*waiting.pod) &&
         !waiting.pod->meta.annotations.get(replaces_annotation);
}

WallTime waiting_since(const Pod& pod) {
  const Condition* scheduled = find_condition(pod.conditions, "PodScheduled");
  return std::max(pod.meta.created, scheduled != nullptr ? scheduled->changed : WallTime::min());
}

std::vector<std::vector<PendingPod>> select_for_unblocking(
    const std::vector<Unschedulable>& blocked, const Lister& lister, WallTime latest) {
  std::vector<std::vector<Shared<Pod>>> units;
  std::map<GroupId, std::size_t> unit_of_group;
  std::map<Uid, std::size_t> taken;  // By controller.
  for (const Unschedulable& waiting : blocked) {
    const Pod& pod = *waiting.pod;
    const std::optional<GroupId> group = find_group_id(pod, lister);
    if (group && unit_of_group.contains(*group)) {
      units[unit_of_group[*group]].push_back(waiting.pod);
    } else if (units.size() < most_unblocked && could_moves_help(waiting) &&
               waiting_since(pod) <= latest &&
               (!pod.meta.controller ||
                ++taken[pod.meta.controller->uid] <= most_of_one_workload)) {
      unit_of_group[group.value_or("")] = units.size();
      units.push_back({waiting.pod});
    }
  }
  std::vector<std::vector<PendingPod>> selected;
  for (const std::vector<Shared<Pod>>& unit : units) {
    std::vector<PendingPod> pods;
    for (std::optional<PendingPod>& pending : pending_pods_for(unit, lister)) {
      if (pending) {
        pods.push_back(*std::move(pending));
      }
    }
    if (!pods.empty()) {
      selected.push_back(std::move(pods));
    }
  }
  return selected;
}

}  // namespace stowage
