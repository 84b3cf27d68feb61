// A member of a gang must go to the topology domain that is being tried for the gang.

#include <algorithm>

#include "packer/framework/cycle_state.h"

namespace stowage::packing {
namespace {

constexpr Cause group_topology_cause{
    .label = "group_topology",
    .reason = "GroupTopology",
    .phrase = "node(s) were outside the {} domain that came closest",
    .message_order = 6,
    .problem = "No usable node has the label {}, by which its group must stay together",
    .fix = "Label the nodes, or correct the topology that the group asks for.",
};

FilterResult check_group_domain(const CycleState& state, const Node& node, bool for_class) {
  for (const auto& [key, value] : state.confinement.domain) {
    if (!(for_class && key == hostname_label) && node.meta.labels.get(key) != value) {
      return key;
    }
  }
  return std::nullopt;
}

}  // namespace

constexpr Filter filters::group_topology{
    .cause = &group_topology_cause,
    .applies_to = [](const CycleState& state) { return !state.confinement.domain.empty(); },
    .check_node =
        [](const CycleState& state, const NodeInfo& node_info, const NodeUsage&) {
          return check_group_domain(state, *node_info.node, false);
        },
    .check_class =
        [](const CycleState& state, const NodeClass& node_class) {
          return !check_group_domain(state, *node_class.sample().node, true);
        },
};

}  // namespace stowage::packing
