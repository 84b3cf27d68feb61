#include "reconcilers/plan/repack_preview.h"

#include <algorithm>

#include "model/admission.h"
#include "packer/repack/repack_search.h"
#include "reconcilers/plan/snapshot_index.h"
#include "reconcilers/repack/mobility.h"
#include "reconcilers/repack/waiting_pods.h"

namespace stowage {
namespace {

void send_waiting_pods_to_stowage(ClusterSnapshot& snapshot) {
  const std::vector<std::string> dra_resources = dra_resources_in(snapshot);
  for (Shared<Pod>& pod : snapshot.pods) {
    if (needs_node(*pod) && has_bypassed_webhook(*pod, dra_resources)) {
      pod = with_own_scheduler_name(pod, {std::string(default_scheduler)});
    }
  }
}

MobilityJudge judge_for(const Cluster& cluster, const ClusterSnapshot& snapshot,
                        const SnapshotIndex& index, const RepackScope& scope) {
  return {{.cluster = &cluster,
           .lister = index.lister(),
           .manages = scope.manages,
           .assumes_opted_in = scope.assumes_enabled,
           .has_webhook = scope.has_webhook || scope.assumes_enabled,
           .scheduler_names = snapshot.scheduler_names},
          snapshot.now};
}

std::map<std::string, NodeLoad> measure_loads(const Cluster& cluster) {
  std::map<std::string, NodeLoad> loads;
  for (const Shared<Node>& node : cluster.nodes()) {
    const std::string& name = node->meta.name;
    loads[name] = {cluster.used(name), cluster.count_workload_pods(name)};
  }
  return loads;
}

std::vector<PinnedNode> list_pinned_nodes(const RepackSearch& search) {
  std::vector<PinnedNode> pinned;
  for (const packing::SurveyedNode& node : search.nodes()) {
    if (node.pinned) {
      pinned.push_back({node.name, node.pinned->meta.key(), std::string(node.pinned_because)});
    }
  }
  return pinned;
}

void carry_out_in(Cluster& cluster, const RepackPlan& plan, Scheduler& scheduler) {
  if (const auto* admitted = std::get_if<AdmittedPods>(&plan.gain)) {
    for (const AdmittedPod& one : *admitted) {
      scheduler.remove(one.pending.pod->meta.uid);
    }
  } else {
    cluster.set_emptied(std::get<EmptiedNode>(plan.gain).node, true);
  }
  apply_plan(plan, cluster);
}

}  // namespace

RepackPreview preview_repacking(ClusterSnapshot snapshot, const RepackScope& scope) {
  if (scope.assumes_enabled) {
    send_waiting_pods_to_stowage(snapshot);
  }
  const SnapshotIndex index(snapshot);
  Cluster cluster;
  fill_cluster(cluster, snapshot);
  // The preview deletes nothing, so a pod that waits is one for the moves to admit.
  Scheduler scheduler(cluster, [](const Pod&) { return false; });
  queue_pending_pods(scheduler, cluster, snapshot);
  schedule_all(scheduler);
  MobilityJudge judge = judge_for(cluster, snapshot, index, scope);

  RepackPreview preview{.nodes = cluster.nodes(),
                        .before = measure_loads(cluster),
                        .waiting_before = std::ssize(scheduler.blocked())};
  for (bool is_first = true, gained = true; gained; is_first = false) {
    RepackSearch search(cluster, {.mobility = std::bind_front(&MobilityJudge::judge, &judge),
                                  .waiting = select_for_unblocking(
                                      scheduler.blocked(), index.lister(), WallTime::max())});
    search.run();
    if (is_first) {
      preview.pinned = list_pinned_nodes(search);
    }
    gained = false;
    for (const RepackPlan& plan : search.plans()) {
      if (still_holds(plan, cluster, std::bind_front(&MobilityJudge::judge, &judge))) {
        carry_out_in(cluster, plan, scheduler);
        preview.plans.push_back(plan);
        gained = true;
      }
    }
    schedule_all(scheduler);
  }
  preview.after = measure_loads(cluster);
  preview.still_waiting = std::ssize(scheduler.blocked());
  return preview;
}

std::map<Uid, UnblockingAnswer> preview_unblocking(const Cluster& cluster,
                                                   const ClusterSnapshot& snapshot,
                                                   const std::vector<Unschedulable>& blocked,
                                                   const RepackScope& scope) {
  const SnapshotIndex index(snapshot);
  MobilityJudge judge = judge_for(cluster, snapshot, index, scope);
  RepackSearch search(cluster,
                      {.mobility = std::bind_front(&MobilityJudge::judge, &judge),
                       .waiting = select_for_unblocking(blocked, index.lister(), WallTime::max()),
                       .empties_nodes = false,
                       .explains = true});
  search.run();
  std::map<Uid, UnblockingAnswer> answers(search.obstacles().begin(), search.obstacles().end());
  for (const RepackPlan& plan : search.plans()) {
    for (const AdmittedPod& admitted : std::get<AdmittedPods>(plan.gain)) {
      answers[admitted.pending.pod->meta.uid] = plan;
    }
  }
  return answers;
}

}  // namespace stowage
