#include "reconcilers/plan/snapshot.h"

#include <map>
#include <set>

#include "reconcilers/health/stage.h"
#include "reconcilers/ledger/accounting.h"
#include "reconcilers/plan/snapshot_index.h"
#include "reconcilers/scheduling/cluster_sync.h"
#include "reconcilers/scheduling/partial_group.h"
#include "reconcilers/scheduling/pending_pod.h"

namespace stowage {
namespace {

// The pods were listed after the ledgers, so they serve as the live read of each reservation.
void apply_ledgers(Cluster& cluster, const ClusterSnapshot& snapshot) {
  std::map<Uid, Shared<Pod>> by_uid;
  LastReadyTimes last_ready;
  for (const Shared<Pod>& pod : snapshot.pods) {
    by_uid[pod->meta.uid] = pod;
    last_ready.note(*pod);
  }
  for (const Shared<NodeLedger>& ledger : snapshot.ledgers) {
    const std::string& node = ledger->meta.name;
    for (const Reservation& reservation : ledger->reservations) {
      const Shared<Pod>& pod = by_uid[reservation.uid];
      if (!live_pod_proves_dead(reservation, node, pod.get())) {
        update_assigned_pod(cluster, node, reservation.uid, pod, {reservation});
      }
    }
    NodeFaultLevels levels =
        node_fault_state(node, ledger->failures, last_ready, snapshot.faults, snapshot.now)
            .fault_levels;
    levels.ledger_unusable = !ledger->unreadable_reservations.empty();
    cluster.set_fault_levels(node, std::move(levels));
  }
}

// A member that has been deleted leaves no trace in a list, so only failed ones are known here.
void keep_rooms_of_lost_members(Cluster& cluster, const ClusterSnapshot& snapshot) {
  std::map<GroupId, std::vector<LostMember>> lost;
  for (const Shared<Pod>& pod : snapshot.pods) {
    if (group_ref_of(*pod) && is_lost_member(*pod) && pod->scheduler == stowage_scheduler) {
      lost[pod_group_id_of(*pod)].push_back({pod, std::min(end_time(*pod), snapshot.now)});
    }
  }
  if (lost.empty()) {
    return;
  }
  const SnapshotIndex index(snapshot);
  const Lister lister = index.lister();
  for (const auto& [id, members] : lost) {
    const Pod& member = *members.front().pod;
    if (const std::optional<GroupView> view = find_group(member, lister)) {
      const Duration deadline = time_to_become_whole(member, lister, snapshot.default_health);
      cluster.keep_room(id,
                        find_rooms_to_keep(*view, members, cluster, deadline, snapshot.now).rooms);
    }
  }
}

}  // namespace

void fill_cluster(Cluster& cluster, const ClusterSnapshot& snapshot) {
  cluster.set_binds_volumes(snapshot.bind_volumes);
  for (const AnyObject& object : snapshot.objects) {
    apply_change(cluster, {}, object);
  }
  for (const Shared<Pod>& pod : snapshot.pods) {
    if (pod->bound()) {
      update_assigned_pod(cluster, pod->node, pod->meta.uid, pod, {});
    } else if (is_foreign_nominee(*pod, pod->scheduler == stowage_scheduler)) {
      cluster.set_nominee(pod);
    }
  }
  apply_ledgers(cluster, snapshot);
  for (const Shared<Pod>& pod : snapshot.pods) {
    // One list can't time a wait, so this goes by the timestamp. It only shapes advice.
    const std::optional<WallTime>& deleted = pod->meta.deletion_requested_at;
    if (deleted && *deleted + pod->deletion_grace + termination_allowance < snapshot.now) {
      cluster.mark_stuck(*pod);
    }
  }
  keep_rooms_of_lost_members(cluster, snapshot);
}

void queue_pending_pods(Scheduler& scheduler, const Cluster& cluster,
                        const ClusterSnapshot& snapshot) {
  std::set<Uid> assigned;
  for (const Shared<Node>& node : cluster.nodes()) {
    for (const AssignedPod& pod : cluster.assigned_pods(node->meta.name)) {
      assigned.insert(pod.uid);
    }
  }
  std::vector<Shared<Pod>> waiting;
  for (const Shared<Pod>& pod : snapshot.pods) {
    if (needs_node(*pod) && pod->scheduler == stowage_scheduler &&
        !assigned.contains(pod->meta.uid)) {
      waiting.push_back(pod);
    }
  }
  const SnapshotIndex index(snapshot);
  for (std::optional<PendingPod>& pending : pending_pods_for(waiting, index.lister())) {
    if (pending) {
      scheduler.set(*std::move(pending));
    }
  }
}

void schedule_all(Scheduler& scheduler) {
  while (scheduler.has_work()) {
    std::ignore = scheduler.schedule();
  }
}

std::vector<std::string> dra_resources_in(const ClusterSnapshot& snapshot) {
  Cluster cluster;
  for (const AnyObject& object : snapshot.objects) {
    if (const Shared<DeviceClass> device_class = object.as<DeviceClass>()) {
      cluster.set(device_class);
    }
  }
  return cluster.dra_resources();
}

void leave_out_devices(Pod& pod, const ClusterSnapshot& snapshot) {
  pod.has_resource_claims = false;
  const std::vector<std::string> offered = dra_resources_in(snapshot);
  for (const auto& [name, amount] : Resources(pod.requests.resources)) {
    if (is_dra_resource(name, offered)) {
      pod.requests.resources.set(name, 0);
    }
  }
}

}  // namespace stowage
