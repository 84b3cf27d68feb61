#include "reconcilers/scheduling/pending_pod.h"

#include <algorithm>
#include <map>

#include "model/deployment.h"
#include "model/job.h"
#include "reconcilers/stock/placement.h"

namespace stowage {
namespace {

// Empty if none of Stowage's kinds controls the pod. Nothing if one does that is not in view.
std::optional<AnyObject> workload_in_view(const Pod& pod, const Lister& lister) {
  for (const Kind kind : workload_kinds) {
    if (pod.meta.controller && pod.meta.controller->is(kind)) {
      const AnyObject found = lister.find(kind, {pod.meta.ns, pod.meta.controller->name});
      return found && pod.meta.owned_by(found.meta()) ? found : AnyObject();
    }
  }
  return std::nullopt;
}

// All but what its group asks.
std::optional<PendingPod> read_workload_requests(const Shared<Pod>& pod, const Lister& lister) {
  PendingPod pending{pod, lister.default_strategy};
  const std::optional<AnyObject> workload = workload_in_view(*pod, lister);
  if (!workload) {
    add_stock_requests(pending, lister);
    return pending;
  }
  if (!*workload || workload->meta().deletion_requested_at) {
    return std::nullopt;
  }
  if (const Shared<Deployment> deployment = workload->as<Deployment>()) {
    pending.strategy = deployment->spec.placement.value_or(pending.strategy);
  } else if (const Shared<Job> job = workload->as<Job>()) {
    pending.strategy = job->spec.placement.value_or(pending.strategy);
    pending.topology = job->spec.topology;
  }
  return pending;
}

void add_group_requests(PendingPod& pending, const GroupView& view) {
  const ObjectMeta& meta = pending.pod->meta;
  pending.group = view.group;
  pending.essential = view.essential.contains(meta.uid);
  for (const auto& [key, annotation] :
       {std::pair(&pending.topology.required, required_topology_annotation),
        std::pair(&pending.topology.preferred, preferred_topology_annotation)}) {
    if (key->empty()) {
      *key = meta.annotations.get(annotation).value_or("");
    }
  }
}

}  // namespace

bool needs_node(const Pod& pod) { return !pod.bound() && pod.active() && !pod.gated; }

std::optional<PendingPod> pending_pod_for(const Shared<Pod>& pod, const Lister& lister) {
  return std::move(pending_pods_for({pod}, lister).front());
}

std::vector<std::optional<PendingPod>> pending_pods_for(const std::vector<Shared<Pod>>& pods,
                                                        const Lister& lister) {
  std::vector<std::optional<PendingPod>> all;
  all.reserve(pods.size());
  std::map<GroupId, GroupView> groups;
  for (const Shared<Pod>& pod : pods) {
    std::optional<PendingPod>& pending = all.emplace_back(read_workload_requests(pod, lister));
    if (const std::optional<GroupId> id = pending ? find_group_id(*pod, lister) : std::nullopt) {
      if (!groups.contains(*id)) {
        groups[*id] = *find_group(*pod, lister);
      }
      add_group_requests(*pending, groups[*id]);
    }
  }
  return all;
}

Shared<Pod> with_own_scheduler_name(const Shared<Pod>& pod, const std::vector<std::string>& names) {
  if (std::ranges::find(names, pod->scheduler.str()) == names.end()) {
    return pod;
  }
  Pod renamed = *pod;
  renamed.scheduler = stowage_scheduler;
  return share(std::move(renamed));
}

}  // namespace stowage
