#include "packer/gang/pinning.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "packer/framework/absent_pods.h"
#include "packer/gang/backtracking.h"

namespace stowage::packing {
namespace {

bool is_in_confinement(const Node& node, const Confinement& confinement) {
  return std::ranges::all_of(confinement.domain, [&](const Labels::Entry& label) {
    return node.meta.labels.get(label.first) == label.second;
  });
}

}  // namespace

bool pin_members(const Demand& demand, const std::function<bool(const PodInfo&)>& may_leave) {
  constexpr std::size_t most_leaving = 2000;
  constexpr std::uint64_t most_steps = 100'000;
  const std::vector<QueuedPod*>& members = demand.order;
  if (demand.min_count < members.size() ||
      members.front()->role.shape == members.back()->role.shape) {
    return false;
  }
  const QueuedPod* most_confined = *std::ranges::max_element(
      members, {}, [](const QueuedPod* member) { return member->role.confinement.domain.size(); });
  Cache& cache = demand.cache;
  std::vector<std::pair<NodeInfo*, Shared<PodInfo>>> leaving;
  for (auto& [name, node_info] : cache.node_infos) {
    ++cache.steps;
    if (!node_info.node || !is_in_confinement(*node_info.node, most_confined->role.confinement)) {
      continue;
    }
    cache.steps += node_info.usage.pods.size();
    for (const Shared<PodInfo>& pod_info : node_info.usage.pods) {
      if (pod_info->pod && may_leave(*pod_info)) {
        leaving.emplace_back(&node_info, pod_info);
      }
    }
    if (leaving.size() > most_leaving) {
      return false;
    }
  }
  AbsentPods absent(cache);
  for (const auto& [node_info, pod_info] : leaving) {
    absent.add(*node_info, pod_info);
  }
  Transaction transaction(cache, demand.backlog);
  if (leaving.empty() ||
      !place_by_backtracking(cache, transaction, members, cache.steps + most_steps)) {
    return false;
  }
  for (const TrialPlacement& placement : transaction.placements()) {
    placement.member->role.confinement.domain.set(
        hostname_label, placement.node_info->node->meta.labels.get(hostname_label).value_or(""));
  }
  return true;
}

}  // namespace stowage::packing
