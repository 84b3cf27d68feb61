// A pod with required pod affinity must share a domain with a pod that matches all of its terms.

#include "packer/filters/pod_affinity.h"

#include <algorithm>

#include "packer/framework/cycle_state.h"

namespace stowage::packing {
namespace {

constexpr Cause pod_affinity_cause{
    .label = "pod_affinity",
    .reason = "PodAffinity",
    .phrase = "node(s) didn't match pod affinity rules",
    .message_order = 7,
    .problem = "No node with room is near the pods that it must be near",
    .fix = "Start those pods, make room beside them, or make podAffinity preferred.",
    .spans_nodes = true,
};

bool may_satisfy_affinity(const HintInput& input) {
  const auto& moved = input.events.moved_classes;
  return input.other_pods_matter &&
         (input.events.namespaces_changed ||
          std::any_of(moved.begin(), moved.end(), [&](const auto& other) {
            return input.pod_class.selects(Term::Type::RequiredAffinity, *other,
                                           input.cache.namespaces);
          }));
}

}  // namespace

PodAffinity::PodAffinity(const Cache& cache, const PodClass& own, bool match_follows)
    : cache_(cache),
      own_(own),
      matching_(cache.nodes),
      may_be_first_(match_follows || matches_all_terms(own)) {
  for (const Term& term : own.terms) {
    if (term.type == Term::Type::RequiredAffinity) {
      matching_[term.topology_key];
    }
  }
}

bool PodAffinity::matches_all_terms(const PodClass& other) const {
  return std::all_of(own_.terms.begin(), own_.terms.end(), [&](const Term& term) {
    return term.type != Term::Type::RequiredAffinity ||
           term.selects(other.sample->meta, cache_.namespaces);
  });
}

void PodAffinity::add_effects(const PodClass& other, CountEffects& effects) {
  if (!empty() && matches_all_terms(other)) {
    for (DomainCounts& counts : matching_) {
      effects.push_back({&counts});
    }
  }
}

bool PodAffinity::allows(const NodeInfo& node_info, Granularity granularity) const {
  // The first of some pods that want to be near each other may go to any domain.
  const bool is_first = may_be_first_ && std::all_of(matching_.begin(), matching_.end(),
                                                     std::mem_fn(&DomainCounts::empty));
  return std::all_of(matching_.begin(), matching_.end(), [&](const DomainCounts& counts) {
    return counts.has_domain(node_info) &&
           (is_first ||
            (counts.varies_within(granularity) ? !counts.empty() : counts.at(node_info) > 0));
  });
}

constexpr Filter filters::pod_affinity{
    .cause = &pod_affinity_cause,
    .applies_to = [](const CycleState& state) { return !state.affinity.empty(); },
    .check_node =
        [](const CycleState& state, const NodeInfo& node_info, const NodeUsage&) {
          return passes_if(state.affinity.allows(node_info, Granularity::Node));
        },
    .check_class =
        [](const CycleState& state, const NodeClass& node_class) {
          return state.affinity.allows(node_class.sample(), Granularity::NodeClass);
        },
    .remedy =
        [](const CycleState& state, const NodeInfo& node_info) {
          return state.affinity.allows(node_info, Granularity::NodeClass) ? Remedy::MoreNodes
                                                                          : Remedy::None;
        },
    .may_help = may_satisfy_affinity,
    .same_signature =
        [](const Pod& one, const Pod& other) {
          return one.constraints->affinity == other.constraints->affinity;
        },
};

}  // namespace stowage::packing
