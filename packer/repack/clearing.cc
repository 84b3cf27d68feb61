#include "packer/repack/clearing.h"

#include <algorithm>

#include "packer/framework/run_filters.h"
#include "packer/preemption/select_victims.h"
#include "packer/scoring/scores.h"

namespace stowage::packing {
namespace {

constexpr std::size_t nodes_compared = 32;
constexpr std::uint64_t most_steps_judging = 200'000;

// How many of its pods would have to move, if they were all of one size.
double estimate_moves(const SurveyedNode& node, const ResourceVector& request) {
  const ResourceVector lacking = minus(request, node.free);
  double share = 0;
  for (std::size_t dimension = 0; dimension < max_dimensions; ++dimension) {
    share =
        std::max(share, static_cast<double>(lacking[dimension]) /
                            static_cast<double>(std::max<Amount>(node.movable_sum[dimension], 1)));
  }
  return share * static_cast<double>(std::max<std::size_t>(node.movable.size(), 1));
}

}  // namespace

Clearing::Clearing(const Demand& demand, const NodeSurvey& survey, Nodes nodes, MayMove may_move)
    : demand_(demand),
      survey_(survey),
      nodes_(nodes),
      may_move_(std::move(may_move)),
      costs_(demand.cache, VictimFate::Moved) {}

const std::vector<NodeInfo*>& Clearing::promising_nodes(const QueuedPod& member) {
  const auto [known, is_new] = promising_.try_emplace(member.role.shape);
  if (!is_new) {
    return known->second;
  }
  Cache& cache = demand_.cache;
  const ResourceVector request = cache.resource_index.project(member.pod->requests.resources);
  std::vector<std::pair<double, const SurveyedNode*>> estimates;
  for (const SurveyedNode& node : survey_.nodes()) {
    if (nodes_ == Nodes::All ? fits(request, node.allocatable)
                             : !node.closed && fits(request, plus(node.free, node.movable_sum))) {
      estimates.emplace_back(estimate_moves(node, request), &node);
    }
  }
  std::sort(estimates.begin(), estimates.end());
  for (const auto& [moves, node] : estimates) {
    if (NodeInfo* node_info = cache.find_node_info(node->name);
        node_info != nullptr && node_info->node) {
      known->second.push_back(node_info);
    }
  }
  const std::uint64_t steps = survey_.nodes().size() / 8 + 3 * estimates.size();
  cache.steps += steps;
  steps_judging_ += steps;
  return known->second;
}

std::optional<Candidate> Clearing::judge(CycleState& state, NodeInfo& node_info) {
  constexpr std::uint64_t steps_for_a_pod = 16;
  const bool admits = !filters::group_topology.check_node(state, node_info, node_info.usage) &&
                      !run_static_filters(*state.pod, *node_info.node);
  const std::uint64_t steps = 1 + (admits ? steps_for_a_pod * node_info.usage.pods.size() : 0);
  state.cache.steps += steps;
  steps_judging_ += steps;
  if (!admits) {
    return std::nullopt;
  }
  NodeUsage staying;
  PotentialVictims movable;
  const std::uint64_t steps_before = state.cache.steps;
  for (const Shared<PodInfo>& pod_info : node_info.usage.pods) {
    if (pod_info->pod && !pod_info->pod->terminating() && may_move_(*pod_info)) {
      movable.push_back({pod_info, &node_info});
    } else {
      staying.add(pod_info);
    }
  }
  steps_judging_ += state.cache.steps - steps_before;
  const std::optional<PotentialVictims> in_the_way =
      select_victims(state, node_info, std::move(staying), std::move(movable),
                     [this](PotentialVictims& pods) { costs_.sort_for_reprieve(pods); });
  if (!in_the_way) {
    return std::nullopt;
  }
  Candidate candidate{.node_info = &node_info, .cost = costs_.cost_of(*in_the_way)};
  candidate.cost.fault_penalty = fault_penalty_of(state, node_info);
  for (const PotentialVictim& pod : *in_the_way) {
    candidate.leaving.push_back(pod.pod_info);
    candidate.victims.push_back(pod.pod_info->pod);
  }
  return candidate;
}

// An earlier member can have raised a node's cost, and then the node takes its new place.
std::optional<Candidate> Clearing::take_cheapest(CycleState& state, const QueuedPod& member,
                                                 Choice& choice) {
  const auto has_steps = [&] {
    return nodes_ == Nodes::All || steps_judging_ < most_steps_judging;
  };
  if (state.prefilter_failure || !has_steps()) {
    return std::nullopt;
  }
  const std::vector<NodeInfo*>& nodes = promising_nodes(member);
  while (true) {
    for (; choice.ranked.size() < nodes_compared && choice.judged < nodes.size() && has_steps();
         ++choice.judged) {
      if (const std::optional<Candidate> candidate = judge(state, *nodes[choice.judged])) {
        choice.ranked.emplace(candidate->cost, choice.judged);
      }
    }
    if (choice.ranked.empty()) {
      return std::nullopt;
    }
    const auto [cost, place] = choice.ranked.extract(choice.ranked.begin()).value();
    if (std::optional<Candidate> candidate = judge(state, *nodes[place])) {
      choice.ranked.emplace(candidate->cost, place);
      if (candidate->cost <= cost) {
        return candidate;
      }
    }
  }
}

bool Clearing::place(Transaction& transaction, QueuedPod& member, Choice& choice, Layout& layout) {
  if (!transaction.try_place(member)) {
    const std::optional<Candidate> candidate =
        take_cheapest(transaction.state_for(member), member, choice);
    if (!candidate) {
      return false;
    }
    transaction.place_on(member, *candidate->node_info, candidate->leaving);
    layout.in_the_way.insert(layout.in_the_way.end(), candidate->victims.begin(),
                             candidate->victims.end());
  }
  layout.admitted.push_back({static_cast<const PendingPod&>(member),
                             transaction.placements().back().node_info->name,
                             member.role.confinement});
  return true;
}

Layout Clearing::lay_out() {
  steps_judging_ = 0;
  Transaction transaction(demand_.cache, demand_.backlog);
  Layout layout;
  std::map<std::size_t, Choice> choices;
  std::set<std::size_t> failed_shapes;
  for (QueuedPod* member : demand_.order) {
    const std::size_t shape = member->role.shape;
    if (layout.admitted.size() >= demand_.min_count && !member->role.essential) {
      continue;
    }
    if (failed_shapes.contains(shape) || !place(transaction, *member, choices[shape], layout)) {
      if (member->role.essential || demand_.min_count >= demand_.order.size()) {
        return {};
      }
      failed_shapes.insert(shape);
    }
    if (layout.in_the_way.size() > most_moves) {
      return {.takes_too_many_moves = true};
    }
  }
  return layout.admitted.size() >= demand_.min_count ? layout : Layout();
}

}  // namespace stowage::packing
