#include "packer/repack/node_survey.h"

#include <algorithm>

namespace stowage::packing {
namespace {

void survey_pod(SurveyedNode& node, const Shared<PodInfo>& pod_info, const MobilityTest& mobility) {
  if (pod_info->is_node_bound() || (pod_info->pod && pod_info->pod->terminating())) {
    return;
  }
  // A reservation can outlive its pod for a while, so it alone makes no node a destination.
  node.in_use = node.in_use || pod_info->pod != nullptr;
  const Mobility found = pod_info->pod && pod_info->pod->bound()
                             ? mobility(*pod_info->pod)
                             : Mobility{{}, "it is being bound"};
  if (found.order) {
    node.movable.push_back({pod_info, *found.order, found.spread});
    node.movable_sum = plus(node.movable_sum, pod_info->request);
  }
  if (!found.order || found.spread) {
    node.stays = true;
    if (!node.pinned || (pod_info->pod && pod_info->pod->meta.key() < node.pinned->meta.key())) {
      node.pinned = pod_info->pod;
      node.pinned_because = found.order ? "its placement strategy is Spread" : found.pinned_because;
    }
  }
}

std::array<double, max_dimensions> weights_for(const ResourceVector& allocatable,
                                               const ResourceIndex& index) {
  constexpr double extended_weight = 4;
  std::array<double, max_dimensions> weights{};
  for (std::size_t dimension = 0; dimension < index.size(); ++dimension) {
    const bool is_extended = index.is_extended(dimension);
    if ((dimension < pods_dimension || is_extended) && allocatable[dimension] > 0) {
      weights[dimension] =
          (is_extended ? extended_weight : 1) / static_cast<double>(allocatable[dimension]);
    }
  }
  return weights;
}

SurveyedNode survey_node(Cache& cache, const NodeInfo& node_info, const MobilityTest& mobility) {
  constexpr std::uint64_t steps_for_a_pod = 8;
  cache.steps += 1 + steps_for_a_pod * node_info.usage.pods.size();
  SurveyedNode node{.name = node_info.name,
                    .allocatable = node_info.node_class->allocatable,
                    .free = node_info.free,
                    .stays = !node_info.nominations.empty(),
                    // Someone else is draining it, or its pods may be dead already.
                    .closed = node_info.node->cordoned || !node_info.node->ready};
  node.weights = weights_for(node.allocatable, cache.resource_index);
  for (const Nomination& nomination : node_info.nominations) {
    node.free = minus(node.free, cache.resource_index.project(nomination.pod->requests.resources));
  }
  for (const Shared<PodInfo>& pod_info : node_info.usage.pods) {
    survey_pod(node, pod_info, mobility);
  }
  std::ranges::sort(node.movable, {}, [&](const MovablePod& pod) {
    return std::pair(-node.weigh(pod.pod_info->request),
                     std::string_view(pod.pod_info->pod->meta.name));
  });
  return node;
}

}  // namespace

bool NodeSurvey::advance(Cache& cache, const MobilityTest& mobility, std::uint64_t last_step) {
  auto next =
      nodes_.empty() ? cache.node_infos.begin() : cache.node_infos.upper_bound(nodes_.back().name);
  for (; next != cache.node_infos.end() && cache.steps < last_step; ++next) {
    if (next->second.node) {
      nodes_.push_back(survey_node(cache, next->second, mobility));
    }
  }
  return next == cache.node_infos.end();
}

SurveyedNode* NodeSurvey::find(std::string_view name) {
  const auto found = std::partition_point(
      nodes_.begin(), nodes_.end(), [&](const SurveyedNode& node) { return node.name < name; });
  return found != nodes_.end() && found->name == name ? &*found : nullptr;
}

}  // namespace stowage::packing
