#include <algorithm>

#include "packer/scoring/scores.h"

namespace stowage::packing {
namespace {

// The share of an extended resource that the node's free CPU and memory are too little to serve.
std::int64_t stranded_share(const NodeClass& node_class, const ResourceVector& free,
                            std::size_t extended) {
  std::int64_t served = whole_share;
  for (const std::size_t dimension : {cpu_dimension, memory_dimension}) {
    served = node_class.allocatable[dimension] > 0
                 ? std::min(served, node_class.share(dimension, free[dimension]))
                 : served;
  }
  return std::max<std::int64_t>(0, node_class.share(extended, free[extended]) - served);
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
  constexpr std::size_t spare_nodes = 8;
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

// A pod that takes devices seldom has just their share of CPU and memory, so for it the node's
// total is rounded to the nearest device. For any other pod, a part of a device counts as one.
std::int64_t count_stranded(const ResourceIndex& resource_index, const NodeClass& node_class,
                            const ResourceVector& free, const ResourceVector& request) {
  constexpr std::int64_t rounding = 8;
  // Some resources come in thousands, and their count would leave the later rules no say.
  constexpr Amount most_devices = 8;
  std::int64_t count = 0;
  for (std::size_t dimension = pods_dimension + 1; dimension < resource_index.size(); ++dimension) {
    if (!resource_index.is_extended(dimension) || free[dimension] == 0) {
      continue;
    }
    const Amount devices = std::min(node_class.allocatable[dimension], most_devices);
    const std::int64_t before = stranded_share(node_class, free, dimension);
    const std::int64_t after = stranded_share(node_class, minus(free, request), dimension);
    const auto nearest = [&](std::int64_t share) {
      return ((share + rounding) * devices + whole_share / 2) / whole_share;
    };
    const std::int64_t more =
        request[dimension] > 0
            ? nearest(after) - nearest(before)
            : ((after - before - rounding) * devices + whole_share - 1) / whole_share;
    count += std::max<std::int64_t>(more, 0);
  }
  return count;
}

BinPackScore score_bin_pack(const CycleState& state, const NodeInfo& node_info) {
  if (state.strategy == Strategy::Spread) {
    return {.slack = node_info.load};
  }
  const NodeClass& node_class = *node_info.node_class;
  const bool opens = node_info.bucket == NodeClass::idle_bucket;
  const auto free_share = [&](std::size_t dimension) {
    return node_class.share(dimension, node_info.free[dimension]);
  };
  return {.splits_spare = opens && splits_spare_node(state, node_class),
          .demand = state.selective_demand.level(node_class),
          .stranded =
              count_stranded(state.cache.resource_index, node_class, node_info.free, state.request),
          .opens = opens,
          .slack = opens ? idle_slack(state, node_info) : slack_of(state, node_class, free_share)};
}

std::int64_t least_slack(const CycleState& state, const NodeClass& node_class,
                         std::int64_t free_share) {
  return slack_of(state, node_class, [&](std::size_t /*dimension*/) { return free_share; });
}

}  // namespace stowage::packing
