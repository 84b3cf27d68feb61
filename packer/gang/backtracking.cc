#include "packer/gang/backtracking.h"

#include <algorithm>
#include <map>

#include "packer/framework/run_filters.h"

namespace stowage::packing {
namespace {

// Whether nothing but their class and their free resources tells nodes apart for the pod.
bool goes_by_resources(const CycleState& state) {
  const Pod& pod = *state.pod;
  return !state.has_inter_pod_rules() && !state.names_nodes && pod.requests.ports.empty() &&
         pod.volume_claims.empty() && !state.confinement.domain.get(hostname_label);
}

// The nodes worth trying, the fullest last. Of nodes that are alike, one stands for all.
std::vector<NodeInfo*> list_choices(const CycleState& state, std::string_view least_name,
                                    bool merges_like_nodes) {
  std::vector<NodeInfo*> choices;
  for (const auto& [key, node_class] : state.cache.nodes.classes()) {
    if (state.prefilter_failure || !run_class_filters(state, node_class)) {
      continue;
    }
    std::map<ResourceVector, NodeInfo*> by_free;
    for (NodeInfo* node_info : node_class.nodes) {
      if (node_info->name < least_name || !fits_on(state, *node_info)) {
        continue;
      }
      if (!merges_like_nodes || !node_info->nominations.empty()) {
        choices.push_back(node_info);
      } else if (NodeInfo*& known = by_free[node_info->free];
                 known == nullptr || node_info->name < known->name) {
        known = node_info;
      }
    }
    for (const auto& [free, node_info] : by_free) {
      choices.push_back(node_info);
    }
  }
  std::ranges::sort(choices, std::greater<>(), [](const NodeInfo* node_info) {
    return std::tie(node_info->tightest, node_info->name);
  });
  return choices;
}

}  // namespace

bool place_by_backtracking(Cache& cache, Transaction& transaction,
                           const std::vector<QueuedPod*>& members, std::uint64_t last_step) {
  const bool plain = std::ranges::all_of(members, [&](const QueuedPod* member) {
    return goes_by_resources(transaction.state_for(*member));
  });
  const std::vector<TrialPlacement>& placed = transaction.placements();
  std::vector<std::vector<NodeInfo*>> untried;  // For each member up to the next.
  while (placed.size() < members.size() && cache.steps < last_step) {
    QueuedPod& next = *members[placed.size()];
    if (untried.size() == placed.size()) {
      // Members of one shape can swap nodes, so only one order of their nodes is tried.
      const bool follows_like =
          plain && !placed.empty() && placed.back().member->role.shape == next.role.shape;
      untried.push_back(list_choices(transaction.state_for(next),
                                     follows_like ? placed.back().node_info->name : "", plain));
    }
    if (!untried.back().empty()) {
      transaction.place_on(next, *untried.back().back());
      untried.back().pop_back();
    } else if (placed.empty()) {
      return false;
    } else {
      untried.pop_back();
      transaction.undo_last();
    }
  }
  if (placed.size() < members.size()) {
    transaction.undo_all();
  }
  return placed.size() == members.size();
}

}  // namespace stowage::packing
