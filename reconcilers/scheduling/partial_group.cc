#include "reconcilers/scheduling/partial_group.h"

#include <algorithm>

#include "model/job.h"
#include "packer/preemption/blocking_pods.h"
#include "reconcilers/health/deadlines.h"
#include "reconcilers/scheduling/pending_pod.h"
#include "reconcilers/scheduling/writes.h"
#include "reconcilers/wake.h"

namespace stowage {
namespace {

std::vector<Shared<Pod>> select_members(const GroupView& view, bool (*test)(const Pod&)) {
  std::vector<Shared<Pod>> selected;
  std::ranges::copy_if(view.members, std::back_inserter(selected),
                       [&](const Shared<Pod>& member) { return test(*member); });
  return selected;
}

bool holds_a_node(const Pod& pod) { return pod.active() && pod.bound(); }
bool fits_nowhere(const Pod& pod) { return needs_node(pod) && is_marked_unschedulable(pod); }

// A pod that is still terminating has its room yet, and one that has been replaced there needs
// none.
bool is_room_free(const Pod& pod, const Cluster& cluster, Resources& kept) {
  const Shared<Node> node = cluster.node(pod.node);
  const Resources needed = cluster.used(pod.node) + kept + pod.requests.resources;
  const bool is_free =
      node &&
      std::ranges::count(cluster.assigned_pods(pod.node), pod.meta.uid, &AssignedPod::uid) == 0 &&
      std::ranges::all_of(pod.requests.resources, [&](const Resources::Entry& request) {
        return needed[request.first] <= node->allocatable[request.first];
      });
  kept += is_free ? pod.requests.resources : Resources();
  return is_free;
}

}  // namespace

bool is_lost_member(const Pod& pod) {
  return pod.bound() && !pod.active() && (pod.phase != Phase::Succeeded || pod.terminating());
}

std::size_t count_lacking(const GroupView& view) {
  const std::size_t holding = select_members(view, holds_a_node).size();
  return holding == 0 ? 0 : view.group.min_count - std::min(view.group.min_count, holding);
}

Duration time_to_become_whole(const Pod& member, const Lister& lister,
                              const HealthLimits& defaults) {
  const Shared<Job> job = lister.owner_of<Job>(member.meta);
  return limits_of(job ? job->spec.health : HealthSpec(), defaults).healthy_deadline;
}

RoomsToKeep find_rooms_to_keep(const GroupView& view, std::vector<LostMember> lost,
                               const Cluster& cluster, Duration deadline, WallTime now) {
  std::ranges::stable_sort(lost, std::greater<>(), &LostMember::at);
  const std::size_t lacking = count_lacking(view);
  RoomsToKeep result;
  std::map<std::string, Resources> kept;
  for (const auto& [pod, at] : lost) {
    if (result.rooms.size() < lacking && !is_due_or_wake(at + deadline, now, result.wake_at) &&
        is_room_free(*pod, cluster, kept[pod->node])) {
      result.rooms.push_back({pod, pod->node, KeptRoom::For::Group});
    }
  }
  return result;
}

std::vector<Shared<Pod>> find_preemption_survivors(const GroupView& view,
                                                   const std::vector<LostMember>& lost) {
  std::optional<WallTime> preempted_at;
  std::int32_t priority = INT32_MIN;
  for (const auto& [pod, at] : lost) {
    if (const Condition* mark = find_preemption_mark(*pod); mark != nullptr && pod->terminating()) {
      preempted_at = std::max(preempted_at, pod->meta.deletion_requested_at);
      priority = std::max(priority, pod->priority);
    }
  }
  if (!preempted_at || count_lacking(view) == 0) {
    return {};
  }
  // Members that were bound afterwards belong to its next run.
  std::vector<Shared<Pod>> survivors = select_members(view, holds_a_node);
  std::erase_if(survivors, [&](const Shared<Pod>& member) {
    return member->priority > priority || bound_since(*member) > preempted_at;
  });
  return survivors;
}

bool is_stalled(const GroupView& view) {
  return view.group.obstacle.empty() && count_lacking(view) > 0 &&
         !select_members(view, fits_nowhere).empty();
}

std::vector<Shared<Pod>> find_members_to_release(const GroupView& view, bool has_lost_members,
                                                 const std::vector<GroupView>& older,
                                                 const Cluster& cluster) {
  std::vector<Shared<Pod>> holders = select_members(view, holds_a_node);
  const std::vector<Shared<Pod>> waiting = select_members(view, fits_nowhere);
  if (!is_stalled(view) || !std::ranges::all_of(holders, [](const Shared<Pod>& member) {
        return member->meta.controller.has_value();
      })) {
    return {};
  }
  WallTime first_bound = WallTime::max();
  for (const Shared<Pod>& member : holders) {
    first_bound = std::min(first_bound, bound_since(*member).value_or(WallTime::min()));
  }
  const bool never_whole =
      !has_lost_members && holders.size() + waiting.size() <= view.group.min_count &&
      std::ranges::any_of(waiting,
                          [&](const Shared<Pod>& pod) { return pod->meta.created <= first_bound; });
  const bool in_the_way = std::ranges::any_of(older, [&](const GroupView& other) {
    const std::vector<Shared<Pod>> theirs = select_members(other, fits_nowhere);
    return !theirs.empty() && theirs.front()->priority >= holders.front()->priority &&
           !find_blocking_pods(cluster, {theirs.front()}, holders).pods.empty();
  });
  return never_whole || in_the_way ? std::move(holders) : std::vector<Shared<Pod>>();
}

}  // namespace stowage
