#pragma once

#include <array>

#include "packer/framework/filter.h"

// Every filter, in the order in which they run. Each is defined in packer/filters/NAME.cc.
//
// A diagnosis takes its main cause from the nodes that get furthest down this list. So the list
// starts with what says most about a node, and ends with what is likely to pass soonest.
#define STOWAGE_FOR_EACH_FILTER(FILTER) \
  FILTER(supported_pod)                 \
  FILTER(node_unschedulable)            \
  FILTER(taint_toleration)              \
  FILTER(node_affinity)                 \
  FILTER(group_topology)                \
  FILTER(node_features)                 \
  FILTER(volume_binding)                \
  FILTER(node_ports)                    \
  FILTER(node_resources)                \
  FILTER(volume_limits)                 \
  FILTER(topology_spread)               \
  FILTER(pod_affinity)                  \
  FILTER(pod_anti_affinity)             \
  FILTER(nominated_pods)                \
  FILTER(readable_node)                 \
  FILTER(node_probation)

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define STOWAGE_DECLARE_FILTER(name) extern const Filter name;
#define STOWAGE_FILTER_ADDRESS(name) &filters::name,
// NOLINTEND(bugprone-macro-parentheses)

namespace stowage::packing {

namespace filters {
STOWAGE_FOR_EACH_FILTER(STOWAGE_DECLARE_FILTER)
}  // namespace filters

inline constexpr std::array filter_table{STOWAGE_FOR_EACH_FILTER(STOWAGE_FILTER_ADDRESS)};

}  // namespace stowage::packing

#undef STOWAGE_DECLARE_FILTER
#undef STOWAGE_FILTER_ADDRESS
#undef STOWAGE_FOR_EACH_FILTER
