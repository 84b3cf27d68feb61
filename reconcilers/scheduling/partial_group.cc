#include "reconcilers/scheduling/partial_group.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>

#include "model/job.h"
#include "packer/gang/gang_trial.h"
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

bool is_older_group(const GroupView& one, const GroupView& other) {
  return std::tie(one.group.created, one.group.id) < std::tie(other.group.created, other.group.id);
}

// Empty if one of them has no controller to make it again, or a priority above `most_priority`.
std::vector<Shared<Pod>> list_releasable(const GroupView& view, std::int32_t most_priority) {
  std::vector<Shared<Pod>> holders = select_members(view, holds_a_node);
  const bool may_go = std::ranges::all_of(holders, [&](const Shared<Pod>& member) {
    return member->meta.controller.has_value() && member->priority <= most_priority;
  });
  return may_go ? std::move(holders) : std::vector<Shared<Pod>>();
}

// Whether `older` would fit without this group and those that are younger still, but not without
// those alone. It may need the room of several, which then go one after another.
bool is_in_the_way_of(const GroupView& older, const GroupView& view,
                      const std::vector<GroupView>& others, const Cluster& cluster,
                      const Lister& lister) {
  std::vector<PendingPod> waiting;
  std::int32_t priority = INT32_MAX;
  for (std::optional<PendingPod>& pending :
       pending_pods_for(select_members(older, fits_nowhere), lister)) {
    if (pending) {
      priority = std::min(priority, pending->pod->priority);
      waiting.push_back(*std::move(pending));
    }
  }
  std::vector<Shared<Pod>> leaving;
  for (const GroupView& other : others) {
    if (is_older_group(view, other)) {
      std::ranges::copy(list_releasable(other, priority), std::back_inserter(leaving));
    }
  }
  if (waiting.empty() || gang_fits_without(cluster, waiting, leaving)) {
    return false;
  }
  std::ranges::copy(list_releasable(view, priority), std::back_inserter(leaving));
  return gang_fits_without(cluster, waiting, leaving);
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
                                                 const std::vector<GroupView>& others,
                                                 const Cluster& cluster, const Lister& lister) {
  std::vector<Shared<Pod>> holders = list_releasable(view, INT32_MAX);
  const std::vector<Shared<Pod>> waiting = select_members(view, fits_nowhere);
  if (!is_stalled(view) || holders.empty()) {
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
  const bool must_go = never_whole || std::ranges::any_of(others, [&](const GroupView& other) {
                         return is_older_group(other, view) && is_stalled(other) &&
                                is_in_the_way_of(other, view, others, cluster, lister);
                       });
  return must_go ? std::move(holders) : std::vector<Shared<Pod>>();
}

}  // namespace stowage
