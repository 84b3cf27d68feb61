#include "packer/preemption/victim_costs.h"

#include <algorithm>
#include <tuple>

namespace stowage::packing {
namespace {

WallTime start_of(const Pod& pod) { return pod.started.value_or(WallTime::max()); }

// A potential victim with what decides its place in the order of reprieve.
struct RankedVictim {
  enum class GroupHarm { StopsGroup, None, GroupIsStopped };  // From the worst to the least.

  PotentialVictim victim;
  GroupHarm group_harm = GroupHarm::None;
  bool breaks_budget = false;

  [[nodiscard]] auto rank() const {
    const Pod& pod = *victim.pod_info->pod;
    return std::tuple(victim.already_chosen, !breaks_budget, -std::int64_t{pod.priority},
                      group_harm, start_of(pod), std::string_view(pod.meta.uid));
  }
  bool operator<(const RankedVictim& other) const { return rank() < other.rank(); }
};

std::int64_t share_of_its_node(const PotentialVictim& victim) {
  return victim.node_info->node_class->total_share(victim.pod_info->request);
}

void raise_top_victim(PreemptionCost& cost, std::int64_t priority, Duration start_time) {
  if (std::pair(priority, start_time) > std::pair(cost.top_priority, cost.victim_start_time)) {
    cost.top_priority = priority;
    cost.victim_start_time = start_time;
  }
}

}  // namespace

std::int64_t VictimCosts::spare_left(const RunningGroup& group) const {
  const auto lost = losses_.by_group.find(&group);
  return group.spare - (lost == losses_.by_group.end() ? 0 : lost->second);
}

bool VictimCosts::is_stopped(const RunningGroup& group) const { return spare_left(group) < 0; }

bool VictimCosts::count_as_lost(const Pod& victim) {
  if (!lost_pods_.insert(victim.meta.uid).second) {
    return false;
  }
  for (const Budget* budget : cache_.budgets.covering(victim)) {
    ++losses_.by_budget[budget];
  }
  const RunningGroup* group = groups_.of(victim);
  return group != nullptr && ++losses_.by_group[group] == group->spare + 1;
}

// Adds the victim to `more`, which is what is lost beyond `losses_`. Returns whether that takes
// more than some budget allows.
bool VictimCosts::charge_budgets(const Pod& victim, Losses& more) const {
  bool overdraws = false;
  for (const Budget* budget : cache_.budgets.covering(victim)) {
    const auto before = losses_.by_budget.find(budget);
    const std::int32_t lost =
        ++more.by_budget[budget] + (before == losses_.by_budget.end() ? 0 : before->second);
    overdraws = overdraws || lost > budget->left();
  }
  return overdraws;
}

void VictimCosts::sort_for_reprieve(PotentialVictims& potential) const {
  using enum RankedVictim::GroupHarm;
  if (fate_ == VictimFate::Moved) {
    // To keep the small pods leaves the fewest to move.
    std::ranges::sort(potential, {}, [](const PotentialVictim& victim) {
      return std::pair(share_of_its_node(victim), std::string_view(victim.pod_info->uid));
    });
    return;
  }
  std::vector<RankedVictim> ranked;
  ranked.reserve(potential.size());
  for (PotentialVictim& victim : potential) {
    RankedVictim& added = ranked.emplace_back(RankedVictim{std::move(victim)});
    const RunningGroup* group = groups_.of(*added.victim.pod_info->pod);
    if (group != nullptr && spare_left(*group) <= 0) {
      added.group_harm = group->stalled || is_stopped(*group) ? GroupIsStopped : StopsGroup;
    }
  }
  std::sort(ranked.begin(), ranked.end());
  // What a budget still allows goes to its least important pods.
  Losses more;
  for (auto each = ranked.rbegin(); each != ranked.rend(); ++each) {
    each->breaks_budget =
        !each->victim.already_chosen && charge_budgets(*each->victim.pod_info->pod, more);
  }
  if (!more.by_budget.empty()) {
    std::sort(ranked.begin(), ranked.end());
  }
  std::transform(ranked.begin(), ranked.end(), potential.begin(),
                 [](RankedVictim& each) { return std::move(each.victim); });
}

void VictimCosts::add_pod_cost(PreemptionCost& cost, const Pod& victim, Losses& more) const {
  raise_top_victim(cost, victim.priority, -start_of(victim).time_since_epoch());
  cost.broken_budgets += charge_budgets(victim, more) ? 1U : 0U;
  // The offset makes each victim add to the sum, even one of negative priority.
  cost.priority_sum += std::int64_t{victim.priority} - INT32_MIN;
  ++cost.victims;
}

const PreemptionCost& VictimCosts::cost_to_stop(const RunningGroup& group) const {
  const auto [known, is_new] = costs_to_stop_.try_emplace(&group);
  PreemptionCost& cost = known->second;
  if (is_new) {
    Losses more;
    for (const Shared<Pod>& member : group.members) {
      add_pod_cost(cost, *member, more);
    }
    cost.stopped_groups = 1;
    if (group.stalled) {
      cost.stopped_groups = cost.victims = 0;
      cost.priority_sum = 0;
    }
  }
  return cost;
}

void VictimCosts::add_cost(PreemptionCost& cost, const Pod& victim, Losses& more) const {
  cost.needs_new_victims = 1;
  const RunningGroup* group = groups_.of(victim);
  const std::int64_t left = group == nullptr ? 0 : spare_left(*group) - ++more.by_group[group];
  if (left >= 0) {
    add_pod_cost(cost, victim, more);
  } else if (left == -1) {
    const PreemptionCost& whole = cost_to_stop(*group);
    raise_top_victim(cost, whole.top_priority, whole.victim_start_time);
    cost.broken_budgets += whole.broken_budgets;
    cost.stopped_groups += whole.stopped_groups;
    cost.priority_sum += whole.priority_sum;
    cost.victims += whole.victims;
  }
}

PreemptionCost VictimCosts::cost_of(const PotentialVictims& victims) const {
  PreemptionCost cost;
  Losses more;
  for (const PotentialVictim& victim : victims) {
    if (fate_ == VictimFate::Moved) {
      cost.needs_new_victims = 1;
      ++cost.victims;
      cost.moved_share += share_of_its_node(victim);
    } else if (!victim.already_chosen) {
      add_cost(cost, *victim.pod_info->pod, more);
    }
  }
  return cost;
}

PreemptionCost VictimCosts::cost_of(const std::vector<Shared<Pod>>& victims) const {
  PreemptionCost cost;
  Losses more;
  for (const Shared<Pod>& victim : victims) {
    if (!lost_pods_.contains(victim->meta.uid)) {
      add_cost(cost, *victim, more);
    }
  }
  return cost;
}

}  // namespace stowage::packing
