#pragma once

#include <compare>
#include <cstdint>

#include "packer/framework/cycle_state.h"

namespace stowage::packing {

// Scores are not weighted and summed as in kube-scheduler. They are compared field by field, so a
// later field only settles ties in the earlier ones. Lower is better.

// What the pod and its workload want of a node.
struct PreferenceScore {
  std::int64_t fault_penalty = 0;  // For the node's record of failing pods.
  std::int64_t taints = 0;         // PreferNoSchedule taints that it does not tolerate.
  std::int64_t affinity_penalty = 0;
  std::int64_t skew = 0;
  std::int64_t zone_crowding = 0;  // By how many replicas it would go beyond the default spread.
  std::int64_t node_crowding = 0;
  std::int64_t had_failure = 0;  // 1 if a pod of its revision has failed there.
  std::int64_t emptied = 0;      // 1 if repacking has emptied it, for an autoscaler to remove.
  ImageScore images;
  auto operator<=>(const PreferenceScore&) const = default;
};

// How well the pod's size suits a node.
struct BinPackScore {
  bool splits_spare = false;  // It would take a small part of one of the last idle GPU nodes.
  std::int64_t demand = 0;    // See SelectiveDemand.
  std::int64_t stranded = 0;  // See count_stranded.
  bool opens = false;         // It would bring the node into use.
  std::int64_t slack = 0;
  // NOLINTNEXTLINE(readability-implicit-bool-conversion): in the code that the compiler writes.
  auto operator<=>(const BinPackScore&) const = default;
};

struct NodeScore {
  PreferenceScore preference;
  BinPackScore bin_pack;
  auto operator<=>(const NodeScore&) const = default;
};

[[nodiscard]] std::int64_t fault_penalty_of(const CycleState& state, const NodeInfo& node_info);
// With Granularity::NodeClass, no node of that node's class does better.
[[nodiscard]] PreferenceScore score_preferences(const CycleState& state, const NodeInfo& node_info,
                                                Granularity granularity);

// How many more of a node's GPUs, or other extended resources, the request would leave without
// their share of CPU and memory. Requires: it fits in `free`.
[[nodiscard]] std::int64_t count_stranded(const ResourceIndex& resource_index,
                                          const NodeClass& node_class, const ResourceVector& free,
                                          const ResourceVector& request);
// Requires: the pod fits there.
[[nodiscard]] BinPackScore score_bin_pack(const CycleState& state, const NodeInfo& node_info);
// No node in use has less slack, if it is of that class and has that share free of every resource.
[[nodiscard]] std::int64_t least_slack(const CycleState& state, const NodeClass& node_class,
                                       std::int64_t free_share);

}  // namespace stowage::packing
