#include "packer/preemption/victim_search.h"

#include <algorithm>

#include "packer/framework/run_filters.h"
#include "packer/scoring/select_node.h"

namespace stowage::packing {

Eligibility VictimSearch::judge_pod(const PodInfo& pod_info, const NodeInfo& node_info) const {
  return pod_info.pod ? policy_(pod_info, node_info) : Eligibility::Stays;
}

void VictimSearch::count_as_lost(const Pod& victim) {
  if (costs_.count_as_lost(victim)) {
    ranked_.clear();
  }
}

// Requires: the state no longer counts the pods that leave in any case, if they matter to it.
std::optional<Candidate> VictimSearch::evaluate_node(CycleState& state, NodeInfo& node_info) const {
  ++state.cache.steps;
  if (!node_info.node || !fits(state.request, node_info.node_class->allocatable) ||
      (!state.confinement.domain.empty() &&
       filters::group_topology.check_node(state, node_info, node_info.usage)) ||
      run_static_filters(*state.pod, *node_info.node)) {
    return std::nullopt;
  }
  state.cache.steps += node_info.usage.pods.size();
  Candidate candidate{.node_info = &node_info};
  NodeUsage staying;
  PotentialVictims potential;
  for (const auto& pod_info : node_info.usage.pods) {
    const Eligibility eligibility = judge_pod(*pod_info, node_info);
    if (eligibility == Eligibility::Stays) {
      staying.add(pod_info);
    } else if (eligibility == Eligibility::Leaving) {
      candidate.leaving.push_back(pod_info);
    } else {
      potential.push_back({pod_info, &node_info, eligibility == Eligibility::Chosen});
    }
  }
  auto victims = select_victims(state, node_info, std::move(staying), std::move(potential),
                                [this](PotentialVictims& pods) { costs_.sort_for_reprieve(pods); });
  if (!victims) {
    return std::nullopt;
  }
  candidate.cost = costs_.cost_of(*victims);
  candidate.cost.fault_penalty = fault_penalty_of(state, node_info);
  std::sort(victims->begin(), victims->end(), [](const auto& left, const auto& right) {
    return left.pod_info->uid < right.pod_info->uid;
  });
  for (const PotentialVictim& victim : *victims) {
    candidate.leaving.push_back(victim.pod_info);
    candidate.victims.push_back(victim.pod_info->pod);
  }
  return candidate;
}

// A cost can have risen since the node was ranked, and then the node takes its new place.
std::optional<Candidate> VictimSearch::take_cheapest_ranked(CycleState& state) {
  while (!ranked_.empty()) {
    const auto [cost, name] = ranked_.extract(ranked_.begin()).value();
    auto candidate = evaluate_node(state, state.cache.ensure_node_info(name));
    if (!candidate) {
      continue;
    }
    ranked_.emplace(candidate->cost, name);
    if (candidate->cost <= cost) {
      return candidate;
    }
  }
  return std::nullopt;
}

std::optional<Candidate> VictimSearch::find_cheapest(CycleState& state,
                                                     const std::string& nominated) {
  if (NodeInfo* node_info = state.cache.find_node_info(nominated)) {
    if (auto candidate = evaluate_node(state, *node_info);
        candidate && candidate->cost.needs_new_victims == 0) {
      return candidate;
    }
  }
  const Shared<Pod> last = std::exchange(ranked_for_, state.pod);
  if (last &&
      (last->requests != state.pod->requests || last->constraints != state.pod->constraints)) {
    ranked_.clear();
  }
  if (auto candidate = take_cheapest_ranked(state)) {
    return candidate;
  }
  for (auto& [name, node_info] : state.cache.node_infos) {
    if (const auto candidate = evaluate_node(state, node_info)) {
      ranked_.emplace(candidate->cost, name);
    }
  }
  return take_cheapest_ranked(state);
}

const PotentialVictims& VictimSearch::list_leaving_pods() {
  if (!leaving_) {
    leaving_.emplace();
    for (const auto& [name, node_info] : cache_.node_infos) {
      for (const auto& pod_info : node_info.usage.pods) {
        if (judge_pod(*pod_info, node_info) == Eligibility::Leaving) {
          leaving_->push_back({pod_info, &node_info});
        }
      }
    }
  }
  // Earlier pods of the series have displaced some.
  std::erase_if(*leaving_, [](const PotentialVictim& pod) {
    return !pod.node_info->usage.find(pod.pod_info->uid);
  });
  return *leaving_;
}

template <class Search>
std::optional<Candidate> VictimSearch::search_without_leaving(CycleState& state, Search search) {
  if (state.prefilter_failure) {
    return std::nullopt;
  }
  // Only through a rule or a claim can a pod on one node stand in the way on another.
  if (!state.has_inter_pod_rules() && state.pod->volume_claims.empty()) {
    return search();
  }
  const PotentialVictims& leaving = list_leaving_pods();
  for (const PotentialVictim& pod : leaving) {
    state.remove_pod(*pod.pod_info, *pod.node_info);
  }
  std::optional<Candidate> candidate = search();
  for (const PotentialVictim& pod : leaving) {
    state.add_pod(*pod.pod_info, *pod.node_info);
  }
  return candidate;
}

std::optional<Candidate> VictimSearch::check_without_victims(CycleState& state,
                                                             const std::string& node) {
  NodeInfo* node_info = state.cache.find_node_info(node);
  if (node_info == nullptr) {
    return std::nullopt;
  }
  auto candidate = search_without_leaving(state, [&] { return evaluate_node(state, *node_info); });
  return candidate && candidate->victims.empty() ? candidate : std::nullopt;
}

std::optional<Candidate> VictimSearch::find_candidate(CycleState& state,
                                                      const std::string& nominated) {
  auto candidate = search_without_leaving(state, [&] { return find_cheapest(state, nominated); });
  if (candidate) {
    for (const Shared<Pod>& victim : candidate->victims) {
      count_as_lost(*victim);
    }
  }
  return candidate;
}

}  // namespace stowage::packing
