#include <algorithm>

#include "packer/framework/node_matching.h"
#include "packer/scoring/scores.h"

namespace stowage::packing {
namespace {

std::int64_t count_untolerated_soft_taints(const Constraints& pod, const Node& node) {
  return std::count_if(node.taints.begin(), node.taints.end(), [&](const Taint& taint) {
    return taint.effect == TaintEffect::PreferNoSchedule && !tolerates(pod, taint);
  });
}

std::int64_t score_node_affinity(const Constraints& pod, const Node& node,
                                 Granularity granularity) {
  std::int64_t sum = 0;
  for (const auto& [weight, term] : pod.preferred_nodes) {
    sum += (granularity == Granularity::NodeClass && names_nodes(term)) || matches(term, node)
               ? weight
               : 0;
  }
  return sum;
}

std::int64_t crowding_beyond(std::optional<std::int64_t> allowance) {
  return std::max<std::int64_t>(0, 1 - allowance.value_or(1));
}

}  // namespace

std::int64_t fault_penalty_of(const CycleState& state, const NodeInfo& node_info) {
  using Level = NodeFaultLevels::Level;
  const auto& tried = state.tried_nodes;
  if (const auto place = std::find(tried.begin(), tried.end(), node_info.name);
      place != tried.end()) {
    // Once every node has been tried, the one that is listed last is the least bad.
    return static_cast<std::int64_t>(Level::Faulty) + (tried.end() - place);
  }
  const Level level = node_info.level_for(state.pod_class->revision);
  return level < Level::Suspect ? 0 : static_cast<std::int64_t>(std::min(level, Level::Faulty));
}

PreferenceScore score_preferences(const CycleState& state, const NodeInfo& node_info,
                                  Granularity granularity) {
  const Constraints& constraints = *state.pod->constraints;
  const ReplicaSpread& replicas = state.replica_spread;
  const bool exact = granularity == Granularity::Node;
  const bool had_failure =
      exact && node_info.level_for(state.pod_class->revision) == NodeFaultLevels::Level::HadFailure;
  return {.fault_penalty = exact ? fault_penalty_of(state, node_info) : 0,
          .taints = count_untolerated_soft_taints(constraints, *node_info.node),
          .affinity_penalty = -score_node_affinity(constraints, *node_info.node, granularity) -
                              state.preferred_affinity.score(node_info, granularity),
          .skew = state.spread.soft_skew(node_info, granularity),
          .zone_crowding = crowding_beyond(replicas.zone_allowance(node_info)),
          .node_crowding = exact ? crowding_beyond(replicas.node_allowance(node_info)) : 0,
          .had_failure = had_failure ? 1 : 0,
          .emptied = exact && node_info.emptied ? 1 : 0,
          .images = exact ? state.image_locality.score(node_info) : ImageScore()};
}

}  // namespace stowage::packing
