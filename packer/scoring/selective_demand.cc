#include "packer/scoring/selective_demand.h"

#include <algorithm>
#include <vector>

#include "packer/framework/node_matching.h"

namespace stowage::packing {
namespace {

// One node of each class that could take the pod if it were empty.
std::vector<const Node*> find_choices(Cache& cache, const Constraints& constraints,
                                      const ResourceVector& request) {
  std::vector<const Node*> choices;
  cache.steps += cache.nodes.classes().size();
  for (const auto& [key, node_class] : cache.nodes.classes()) {
    const Node& node = *node_class.sample().node;
    if (fits(request, node_class.allocatable) && matches_node_affinity(constraints, node) &&
        find_untolerated_taint(constraints, node) == nullptr) {
      choices.push_back(&node);
    }
  }
  return choices;
}

// What the pods that reject one of the choices hold of the resource, in each class.
std::unordered_map<const NodeClass*, Amount> sum_holdings(Cache& cache, const std::string& resource,
                                                          const std::vector<const Node*>& choices) {
  std::unordered_map<const NodeClass*, Amount> sums;
  for (const SelectivePods::Holding& holding : cache.selective_pods.holdings()) {
    const auto accepts = [&](const Node* node) {
      ++cache.steps;
      return matches_node_affinity(*holding.sample->constraints, *node);
    };
    if (holding.resource != resource || std::all_of(choices.begin(), choices.end(), accepts)) {
      continue;
    }
    cache.steps += holding.by_node.size();
    for (const auto& [node_info, amount] : holding.by_node) {
      if (node_info->node_class != nullptr) {
        sums[node_info->node_class] += amount;
      }
    }
  }
  return sums;
}

}  // namespace

SelectiveDemand::SelectiveDemand(Cache& cache, const Constraints& constraints,
                                 const ResourceVector& request) {
  constexpr double steps = 16;
  if (cache.selective_pods.holdings().empty() || names_nodes(constraints)) {
    return;
  }
  const ResourceIndex& index = cache.resource_index;
  for (std::size_t dimension = 0; dimension < index.size(); ++dimension) {
    if (!index.is_extended(dimension) || request[dimension] == 0) {
      continue;
    }
    const std::vector<const Node*> choices = find_choices(cache, constraints, request);
    for (const auto& [node_class, held] : sum_holdings(cache, index.name(dimension), choices)) {
      const double offered = static_cast<double>(node_class->allocatable[dimension]) *
                             static_cast<double>(node_class->nodes.size());
      levels_[node_class] +=
          static_cast<std::int64_t>(steps * static_cast<double>(held) / std::max(1.0, offered));
    }
  }
}

}  // namespace stowage::packing
