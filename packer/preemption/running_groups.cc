#include "packer/preemption/running_groups.h"

#include <algorithm>

namespace stowage::packing {
namespace {

std::optional<std::size_t> find_group_minimum(const Cache& cache, const Pod& pod) {
  const std::optional<GroupRef> ref = group_ref_of(pod);
  if (!ref) {
    return std::nullopt;
  }
  if (ref->source == GroupSource::Kueue) {
    return kueue_group_size(pod);
  }
  const auto found = cache.pod_groups.find(pod_group_id_of(pod));
  return found == cache.pod_groups.end() ? std::nullopt : std::optional(found->second);
}

void add_placed_members(const PodClass& pod_class, std::vector<Shared<Pod>>& members) {
  for (const auto& [node_info, count] : pod_class.placed) {
    for (const Shared<PodInfo>& pod_info : node_info->usage.pods) {
      if (pod_info->pod_class.get() == &pod_class) {
        members.push_back(pod_info->pod);
      }
    }
  }
}

}  // namespace

const RunningGroup* RunningGroups::of(const Pod& pod) const {
  // A group whose minimum is one pod loses nothing more than the pods that are taken.
  const std::size_t minimum = find_group_minimum(cache_, pod).value_or(1);
  if (minimum == 1) {
    return nullptr;
  }
  const auto [known, is_new] = groups_.try_emplace(pod_group_id_of(pod));
  RunningGroup& group = known->second;
  if (!is_new) {
    return &group;
  }
  bool lacks_members = false;
  for (const PodClass* pod_class : cache_.pod_classes.of_group(known->first)) {
    const bool leaving = pod_class->sample->terminating();
    lacks_members =
        lacks_members || pod_class->waiting > 0 || (leaving && pod_class->placed_count > 0);
    if (!leaving) {
      add_placed_members(*pod_class, group.members);
    }
  }
  std::ranges::sort(group.members, {}, [](const Shared<Pod>& one) { return one->meta.uid; });
  const std::size_t size = group.members.size();
  group.spare = static_cast<std::int64_t>(size - std::min(size, minimum));
  group.stalled = lacks_members && size < minimum;
  return &group;
}

}  // namespace stowage::packing
