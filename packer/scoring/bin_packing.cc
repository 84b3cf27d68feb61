#include <algorithm>

#include "packer/scoring/scores.h"

namespace stowage::packing {
namespace {

// The share of the node's extended resources that its free CPU and memory are too little to serve.
std::int64_t stranded_share(const ResourceIndex& resource_index, const NodeClass& node_class,
                            const ResourceVector& free) {
  std::int64_t served = whole_share;
  for (const std::size_t dimension : {cpu_dimension, memory_dimension}) {
    served = node_class.allocatable[dimension] > 0
                 ? std::min(served, node_class.share(dimension, free[dimension]))
                 : served;
  }
  std::int64_t sum = 0;
  for (std::size_t dimension = pods_dimension + 1; dimension < resource_index.size(); ++dimension) {
    sum += resource_index.is_extended(dimension)
               ? std::max<std::int64_t>(0, node_class.share(dimension, free[dimension]) - served)
               : 0;
  }
  return sum;
}

// The squared length of what the pod would leave, given the share that is free of each resource.
// Squares favour the node whose gap has the pod's shape. It never falls as a share grows.
template <class FreeShare>
std::int64_t slack_of(const CycleState& state, const NodeClass& node_class, FreeShare free_share) {
  constexpr std::int64_t extended_weight = 16;
  const ResourceIndex& resource_index = state.cache.resource_index;
  std::int64_t sum = 0;
  for (std::size_t dimension = 0; dimension < resource_index.size(); ++dimension) {
    const Amount wanted = state.request[dimension];
    if (node_class.allocatable[dimension] > 0 && dimension != pods_dimension &&
        (dimension < pods_dimension || wanted > 0)) {
      const auto left =
          std::max<std::int64_t>(0, free_share(dimension) - node_class.share(dimension, wanted));
      sum += left * left * (resource_index.is_extended(dimension) ? extended_weight : 1);
    }
  }
  return sum;
}

// Among idle nodes, this prefers the smallest that holds all that is waiting, or else the largest.
std::int64_t idle_slack(const CycleState& state, const NodeInfo& node_info) {
  constexpr Amount bytes_per_millicore = Amount{4} << 20;  // 4Gi a core, as nodes are often built.
  const ResourceVector& size = node_info.node_class->allocatable;
  const Amount bulk = size[cpu_dimension] / 2 + size[memory_dimension] / bytes_per_millicore / 2;
  return fits(state.backlog, node_info.free) ? bulk : 2 * vast_amount - bulk;
}

// Only an idle node can take a pod that needs all its extended resources, so the last few of each
// class are opened last. A pod that would leave at most one device over is such a pod itself.
bool splits_spare_node(const CycleState& state, const NodeClass& node_class) {
  constexpr std::size_t spare_nodes = 4;
  if (node_class.buckets[NodeClass::idle_bucket].size() > spare_nodes) {
    return false;
  }
  const ResourceIndex& resource_index = state.cache.resource_index;
  for (std::size_t dimension = pods_dimension + 1; dimension < resource_index.size(); ++dimension) {
    if (resource_index.is_extended(dimension) &&
        node_class.allocatable[dimension] - state.request[dimension] > 1) {
      return true;
    }
  }
  return false;
}

}  // namespace

BinPackScore score_bin_pack(const CycleState& state, const NodeInfo& node_info) {
  if (state.strategy == Strategy::Spread) {
    return {.slack = node_info.load};
  }
  constexpr std::int64_t rounding = 8;
  const NodeClass& node_class = *node_info.node_class;
  const ResourceIndex& resource_index = state.cache.resource_index;
  const bool opens = node_info.bucket == NodeClass::idle_bucket;
  const auto free_share = [&](std::size_t dimension) {
    return node_class.share(dimension, node_info.free[dimension]);
  };
  return {
      .splits_spare = opens && splits_spare_node(state, node_class),
      .demand = state.selective_demand.level(node_class),
      .strands = stranded_share(resource_index, node_class, minus(node_info.free, state.request)) >
                 stranded_share(resource_index, node_class, node_info.free) + rounding,
      .opens = opens,
      .slack = opens ? idle_slack(state, node_info) : slack_of(state, node_class, free_share)};
}

std::int64_t least_slack(const CycleState& state, const NodeClass& node_class,
                         std::int64_t free_share) {
  return slack_of(state, node_class, [&](std::size_t /*dimension*/) { return free_share; });
}

}  // namespace stowage::packing
