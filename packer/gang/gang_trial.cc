#include "packer/gang/gang_trial.h"

#include <algorithm>

#include "packer/framework/absent_pods.h"
#include "packer/gang/gang_placer.h"

namespace stowage {

bool gang_fits_without(const Cluster& cluster, const std::vector<PendingPod>& waiting,
                       const std::vector<Shared<Pod>>& leaving) {
  packing::Cache& cache = cluster.cache();
  const PodGroup group = waiting.front().group.value_or(PodGroup());
  // As the oldest entry, it may use room that is being saved, which may be saved for itself.
  packing::QueueEntry entry{.gang = group, .key = {.since = WallTime::min()}};
  std::vector<packing::QueuedPod> members;
  members.reserve(waiting.size());
  for (const PendingPod& pending : waiting) {
    entry.members.insert(&members.emplace_back(
        packing::QueuedPod{pending, cache.pod_classes.of(pending.pod), &entry}));
  }
  packing::AbsentPods absent(cache);
  for (const Shared<Pod>& pod : leaving) {
    packing::NodeInfo* node_info = cache.find_node_info(pod->node);
    if (const auto pod_info =
            node_info == nullptr ? nullptr : node_info->usage.find(pod->meta.uid)) {
      absent.add(*node_info, pod_info);
    }
  }
  const std::size_t placed = cache.count_placed_members(group.id);
  const std::size_t lacking = group.min_count - std::min(group.min_count, placed);
  const std::vector<packing::TrialPlacement> placements =
      packing::GangPlacer({cache, entry, {}, lacking}, placed).place(false).placements;
  for (const packing::TrialPlacement& placement : placements) {
    cache.remove_pod(*placement.node_info, placement.pod_info);
    ++placement.member->pod_class->waiting;
  }
  return !placements.empty();
}

}  // namespace stowage
