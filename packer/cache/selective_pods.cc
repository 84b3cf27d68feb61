#include "packer/cache/selective_pods.h"

#include <algorithm>

#include "packer/framework/node_matching.h"

namespace stowage::packing {

void SelectivePods::count(const PodInfo& pod_info, const NodeInfo& node_info, Amount sign) {
  constexpr Amount most_counted = Amount{1} << 40;  // So that no sum overflows.
  const Constraints& wants = *pod_info.pod->constraints;
  if ((wants.node_selector.empty() && !wants.required_nodes) || names_nodes(wants)) {
    return;
  }
  for (const auto& [name, amount] : pod_info.requests.resources) {
    if (amount <= 0 || !is_extended_resource(name)) {
      continue;
    }
    const auto is_alike = [&, &resource = name](const Holding& known) {
      const Constraints& theirs = *known.sample->constraints;
      return known.resource == resource && theirs.node_selector == wants.node_selector &&
             theirs.required_nodes == wants.required_nodes;
    };
    auto holding = std::find_if(holdings_.begin(), holdings_.end(), is_alike);
    if (holding == holdings_.end()) {
      holding = holdings_.insert(holding, {pod_info.pod, std::string(name), {}});
    }
    Amount& held = holding->by_node[&node_info];
    held += sign * std::min(amount, most_counted);
    if (held == 0) {
      holding->by_node.erase(&node_info);
    }
    if (holding->by_node.empty()) {
      holdings_.erase(holding);
    }
  }
}

}  // namespace stowage::packing
