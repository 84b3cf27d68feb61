#include "packer/repack/repack_plan.h"

#include <algorithm>

#include "packer/repack/move_trial.h"

namespace stowage {
namespace {

void assign_copy(Cluster& cluster, Pod pod, const std::string& node) {
  pod.node = node;
  const Shared<Pod> copy = share(std::move(pod));
  cluster.set_assigned_pod(node, {copy->meta.uid, copy->requests, copy});
}

// Emptying one node into another that would be empty too gains nothing.
bool goes_only_to_nodes_in_use(const RepackPlan& plan, packing::Cache& cache) {
  return std::ranges::all_of(plan.moves, [&](const PodMove& move) {
    const packing::NodeInfo* to = cache.find_node_info(move.to);
    return to != nullptr && std::ranges::any_of(to->usage.pods, [](const auto& other) {
             return other->pod && !other->is_node_bound() && !other->pod->terminating();
           });
  });
}

}  // namespace

std::vector<KeptRoom> rooms_for(const RepackPlan& plan) {
  std::vector<KeptRoom> rooms;
  rooms.reserve(plan.moves.size());
  // Room that a later move has yet to free on the first destination would keep the first pod out.
  bool awaits_departure = false;
  for (const PodMove& move : plan.moves) {
    const std::string& first = plan.moves.front().to;
    awaits_departure = awaits_departure || move.pod->node == first;
    if (!awaits_departure || move.to != first) {
      rooms.push_back({move.pod, move.to, KeptRoom::For::Revision});
    }
  }
  if (const auto* admitted = std::get_if<AdmittedPods>(&plan.gain)) {
    for (const AdmittedPod& one : *admitted) {
      rooms.push_back({one.pending.pod, one.node,
                       one.pending.group ? KeptRoom::For::Group : KeptRoom::For::Pod});
    }
  }
  return rooms;
}

bool still_holds(const RepackPlan& plan, const Cluster& cluster, const MobilityTest& mobility,
                 const std::string& holder) {
  packing::Cache& cache = cluster.cache();
  packing::MoveTrial trial(cache);
  trial.lift_kept_rooms(holder);
  const auto* admitted = std::get_if<AdmittedPods>(&plan.gain);
  if (admitted == nullptr && !goes_only_to_nodes_in_use(plan, cache)) {
    return false;
  }
  for (const AdmittedPod& one : admitted != nullptr ? *admitted : AdmittedPods()) {
    trial.lift_nomination(one.pending.pod->meta.uid);
  }
  for (const PodMove& move : plan.moves) {
    std::optional<packing::MovingPod> moving;
    packing::NodeInfo* to = cache.find_node_info(move.to);
    if (to == nullptr || !trial.begin_move(*move.pod, move.order, moving) ||
        mobility(moving->pod()).order != move.order || !moving->may_go_to(*to)) {
      return false;
    }
    trial.move(*moving, *to);
  }
  return admitted != nullptr
             ? trial.would_admit(*admitted)
             : cluster.count_workload_pods(std::get<EmptiedNode>(plan.gain).node) == 0;
}

void apply_plan(const RepackPlan& plan, Cluster& cluster) {
  for (const PodMove& move : plan.moves) {
    // The replacement keeps the UID, so that a later plan can name it. No budget has lost a pod.
    packing::Cache& cache = cluster.cache();
    packing::NodeInfo& from = cache.ensure_node_info(move.pod->node);
    cache.remove_pod(from, from.usage.find(move.pod->meta.uid));
    cache.events.note_freed(from);
    assign_copy(cluster, *move.pod, move.to);
  }
  if (const auto* admitted = std::get_if<AdmittedPods>(&plan.gain)) {
    for (const AdmittedPod& one : *admitted) {
      assign_copy(cluster, *one.pending.pod, one.node);
    }
  }
}

}  // namespace stowage
