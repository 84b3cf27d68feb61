#include "packer/preemption/preemptor.h"

#include <algorithm>
#include <map>
#include <set>

#include "model/workload_ref.h"
#include "packer/framework/transaction.h"
#include "packer/gang/pinning.h"

namespace stowage::packing {
namespace {

using Victims = std::map<Uid, Shared<Pod>>;
using VictimTest = Preemptor::VictimTest;

// A rollout decides for itself when its old pods go, so no pod preempts its own workload's.
bool can_preempt(const Pod& pod, const Pod& victim, const VictimTest& allowed) {
  return pod.may_preempt && victim.priority < pod.priority && victim.bound() &&
         !share_workload(pod, victim) &&
         !(declares_group(pod) && pod_group_id_of(pod) == pod_group_id_of(victim)) &&
         (!allowed || allowed(victim));
}

// A grace period can last for days. kube-scheduler waits that out only for a pod of lower priority.
bool is_given_up(const TerminationTracker& terminations, const PodInfo& other, const Pod& pod) {
  return terminations.is_stuck(other.uid) ||
         (other.pod->terminating() && other.pod->priority >= pod.priority &&
          terminations.is_slow(other.uid));
}

// A gang may preempt only what each of its members may.
const Pod& weakest_member(const Demand& demand) {
  const auto strength = [](const QueuedPod* member) {
    return std::pair(member->pod->may_preempt, member->pod->priority);
  };
  return *(demand.entry.gang ? *std::ranges::min_element(demand.order, {}, strength)
                             : demand.order.front())
              ->pod;
}

// Adds those of `chosen` whose deletion has yet to be seen.
void add_undeleted(Victims& victims, Cache& cache, const std::vector<Shared<Pod>>& chosen) {
  for (const Shared<Pod>& victim : chosen) {
    const NodeInfo* node_info = cache.find_node_info(victim->node);
    const auto pod_info = node_info != nullptr ? node_info->usage.find(victim->meta.uid) : nullptr;
    if (pod_info && pod_info->pod && !pod_info->pod->terminating()) {
      victims[victim->meta.uid] = pod_info->pod;
    }
  }
}

Victims find_own_victims(const Demand& demand) {
  Victims victims;
  for (const QueuedPod* member : demand.entry.members) {
    if (const auto& earlier = member->preemption) {
      add_undeleted(victims, demand.cache, earlier->victims);
    }
  }
  return victims;
}

Victims find_victims_of_others(Cache& cache) {
  std::set<const NodeInfo*> nodes;
  for (const auto& [pod, node_info] : cache.nominations) {
    nodes.insert(node_info);
  }
  Victims victims;
  for (const NodeInfo* node_info : nodes) {
    for (const Nomination& nomination : node_info->nominations) {
      add_undeleted(victims, cache, nomination.victims);
    }
  }
  return victims;
}

Victims victims_in(const Plan& plan) {
  Victims victims;
  for (const PlannedPlacement& planned : plan) {
    for (const Shared<Pod>& victim : planned.victims) {
      victims[victim->meta.uid] = victim;
    }
  }
  return victims;
}

// Makes the plan for one try, and then looks for cheaper ones.
class PreemptionPlanner {
 public:
  PreemptionPlanner(const Demand& demand, const VictimTest& allowed)
      : demand_(demand),
        pod_(weakest_member(demand)),
        allowed_(allowed),
        own_(find_own_victims(demand)),
        others_(find_victims_of_others(demand.cache)) {}

  [[nodiscard]] PricedPlan run();

 private:
  [[nodiscard]] TrialResult try_preemption(const VictimTest& allowed, const Victims& chosen);
  [[nodiscard]] TrialResult spare_needless_victims(TrialResult best);
  [[nodiscard]] PricedPlan complete(Plan plan) const;

  const Demand& demand_;
  const Pod& pod_;
  const VictimTest& allowed_;
  Victims own_;     // Those that the entry has already.
  Victims others_;  // Those of other entries.
  std::map<GroupId, RunningGroup> groups_seen_;
};

// The `chosen` pods cost nothing.
TrialResult PreemptionPlanner::try_preemption(const VictimTest& allowed, const Victims& chosen) {
  VictimSearch search(demand_.cache, [&](const PodInfo& other, const NodeInfo& /*node_info*/) {
    if (is_given_up(demand_.cache.terminations, other, pod_)) {
      return Eligibility::Stays;
    }
    if (other.pod->terminating() || others_.contains(other.uid)) {
      return Eligibility::Leaving;
    }
    if (!can_preempt(pod_, *other.pod, allowed)) {
      return Eligibility::Stays;
    }
    return chosen.contains(other.uid) ? Eligibility::Chosen : Eligibility::Eligible;
  });
  for (const Victims* victims : {&chosen, &std::as_const(others_)}) {
    for (const auto& [uid, victim] : *victims) {
      search.count_as_lost(*victim);
    }
  }
  TrialResult trial = run_trial(demand_, &search, demand_.order.size());
  if (groups_seen_.empty()) {
    groups_seen_ = search.groups().seen();
  }
  return trial;
}

// Prices the plan, and adds the other members of each group that it stops.
PricedPlan PreemptionPlanner::complete(Plan plan) const {
  VictimCosts costs(demand_.cache);
  for (const Victims* victims : {&own_, &others_}) {
    for (const auto& [uid, victim] : *victims) {
      costs.count_as_lost(*victim);
    }
  }
  std::vector<Shared<Pod>> direct;
  for (const PlannedPlacement& planned : plan) {
    direct.insert(direct.end(), planned.victims.begin(), planned.victims.end());
  }
  const PreemptionCost cost = costs.cost_of(direct);

  VictimCosts losses(demand_.cache);
  Victims taken = victims_in(plan);
  taken.insert(others_.begin(), others_.end());
  for (const auto& [uid, victim] : taken) {
    losses.count_as_lost(*victim);
  }
  std::set<const RunningGroup*> added;
  for (PlannedPlacement& planned : plan) {
    for (const Shared<Pod>& victim : std::vector(planned.victims)) {
      const RunningGroup* group = losses.groups().of(*victim);
      if (group == nullptr || !losses.is_stopped(*group) || !added.insert(group).second) {
        continue;
      }
      std::ranges::copy_if(
          group->members, std::back_inserter(planned.victims), [&](const Shared<Pod>& member) {
            return !taken.contains(member->meta.uid) && can_preempt(pod_, *member, allowed_);
          });
    }
  }
  return {std::move(plan), cost};
}

// The victims without any one of whom the plan's nodes would still have the resources for all of
// its pods. The most important come first.
std::vector<Shared<Pod>> find_doubtful_victims(const ResourceIndex& index,
                                               const TrialResult& trial) {
  std::vector<Shared<Pod>> doubtful;
  if (trial.plan.size() < 2) {
    return doubtful;
  }
  // The count below holds only for pods of one shape.
  const bool mixed = trial.plan.front().member->role.shape != trial.plan.back().member->role.shape;
  const ResourceVector request = index.project(trial.plan.front().member->pod->requests.resources);
  Amount spare = -std::ssize(trial.plan);
  for (const auto& [node, capacity] : trial.capacity) {
    spare += count_fitting(request, capacity);
  }
  for (const PlannedPlacement& planned : trial.plan) {
    const ResourceVector& capacity = trial.capacity.at(planned.node);
    for (const Shared<Pod>& victim : planned.victims) {
      const ResourceVector less = minus(capacity, index.project(victim->requests.resources));
      if (mixed || count_fitting(request, capacity) - count_fitting(request, less) <= spare) {
        doubtful.push_back(victim);
      }
    }
  }
  std::stable_sort(doubtful.begin(), doubtful.end(), [](const auto& left, const auto& right) {
    return left->priority > right->priority;
  });
  return doubtful;
}

// Whether one member would fit on one of a few nodes. It spares a search of the whole cluster.
bool fits_on_any(const Demand& demand, VictimSearch search, const std::set<std::string>& nodes) {
  Transaction transaction(demand.cache, demand.backlog);
  CycleState& state = transaction.state_for(*demand.order.front());
  return std::any_of(nodes.begin(), nodes.end(), [&](const std::string& node) {
    return search.check_without_victims(state, node).has_value();
  });
}

// The victims of a late member may leave room for an earlier one too, whose victim can then stay.
// Only placing them all again proves that, since a victim may be in the way of a rule.
TrialResult PreemptionPlanner::spare_needless_victims(TrialResult best) {
  constexpr std::size_t most_retries = 16;
  std::set<Uid> tried;
  while (tried.size() < most_retries) {
    const auto doubtful = find_doubtful_victims(demand_.cache.resource_index, best);
    const auto next = std::find_if(doubtful.begin(), doubtful.end(), [&](const auto& victim) {
      return !own_.contains(victim->meta.uid) && !tried.contains(victim->meta.uid);
    });
    if (next == doubtful.end()) {
      break;
    }
    tried.insert((*next)->meta.uid);
    Victims rest = victims_in(best.plan);
    rest.erase((*next)->meta.uid);
    const auto is_of_rest = [&](const Pod& victim) { return rest.contains(victim.meta.uid); };
    TrialResult retry = try_preemption(is_of_rest, rest);
    if (retry.plan.size() >= best.plan.size()) {
      best = std::move(retry);
    }
  }
  return best;
}

PricedPlan PreemptionPlanner::run() {
  constexpr std::size_t most_groups_tried = 8;
  constexpr std::uint64_t most_steps = 500'000;
  PricedPlan best = complete(spare_needless_victims(try_preemption(allowed_, own_)).plan);
  if (best.cost.stopped_groups == 0) {
    return best;
  }
  // Members are placed one by one, and so can't tell that all the room of one group would do.
  const Victims victims = victims_in(best.plan);
  std::vector<const RunningGroup*> groups;
  for (const auto& [id, group] : groups_seen_) {
    if (!group.members.empty()) {
      groups.push_back(&group);
    }
  }
  std::ranges::stable_sort(groups, std::greater<>(), [&](const RunningGroup* group) {
    return std::pair(victims.contains(group->members.front()->meta.uid), group->members.size());
  });
  groups.resize(std::min(groups.size(), most_groups_tried));
  const std::uint64_t end = demand_.cache.steps + most_steps;
  for (auto group = groups.begin(); group != groups.end() && demand_.cache.steps < end; ++group) {
    Victims chosen = own_;
    for (const Shared<Pod>& member : (*group)->members) {
      chosen[member->meta.uid] = member;
    }
    PricedPlan other = complete(spare_needless_victims(try_preemption(allowed_, chosen)).plan);
    if (other.beats(best)) {
      best = std::move(other);
    }
  }
  return best;
}

}  // namespace

PricedPlan Preemptor::plan_preemption(const Demand& demand) const {
  const Pod& pod = weakest_member(demand);
  if (!pod.may_preempt || !demand.cache.has_priority_below(pod.priority)) {
    return {};
  }
  PricedPlan priced = PreemptionPlanner(demand, may_be_victim_).run();
  const auto may_leave = [&](const PodInfo& other) {
    return !is_given_up(demand.cache.terminations, other, pod) &&
           (other.pod->terminating() || can_preempt(pod, *other.pod, may_be_victim_));
  };
  // The next domain, or the next try, confines the members anew.
  if (priced.plan.empty() && pin_members(demand, may_leave)) {
    return PreemptionPlanner(demand, may_be_victim_).run();
  }
  return priced;
}

std::optional<Diagnosis::StuckPod> Preemptor::find_stuck_pod(const Demand& demand) const {
  const TerminationTracker& terminations = demand.cache.terminations;
  if (!terminations.any_stuck()) {
    return std::nullopt;
  }
  const Pod& pod = weakest_member(demand);
  const auto if_none_were_stuck = [&](const PodInfo& other, const NodeInfo& /*node_info*/) {
    if (other.pod->terminating()) {
      return terminations.is_stuck(other.uid) ? Eligibility::Eligible : Eligibility::Leaving;
    }
    return can_preempt(pod, *other.pod, may_be_victim_) ? Eligibility::Eligible
                                                        : Eligibility::Stays;
  };
  const auto if_all_left = [&](const PodInfo& other, const NodeInfo& node_info) {
    const bool stays = if_none_were_stuck(other, node_info) == Eligibility::Stays;
    return stays ? Eligibility::Stays : Eligibility::Leaving;
  };
  if (!fits_on_any(demand, VictimSearch(demand.cache, if_all_left),
                   terminations.nodes_with_stuck_pods())) {
    return std::nullopt;
  }
  VictimSearch search(demand.cache, if_none_were_stuck);
  for (const PlannedPlacement& planned : run_trial(demand, &search, demand.min_count).plan) {
    for (const Shared<Pod>& other : planned.victims) {
      if (terminations.is_stuck(other->meta.uid)) {
        return Diagnosis::StuckPod{other->meta.ns == pod.meta.ns ? other->meta.name : "",
                                   other->meta.uid, other->node, other->terminating()};
      }
    }
  }
  return std::nullopt;
}

}  // namespace stowage::packing
