#include "packer/preemption/trial.h"

#include <set>

#include "packer/framework/transaction.h"

namespace stowage::packing {
namespace {

std::optional<PlannedPlacement> place_member(Transaction& transaction, QueuedPod& member,
                                             VictimSearch* search) {
  CycleState& state = transaction.state_for(member);
  // Room that is already coming for it goes before room that has turned up elsewhere.
  std::optional<Candidate> candidate =
      search != nullptr && member.preemption
          ? search->check_without_victims(state, member.nominated_node)
          : std::nullopt;
  if (!candidate && transaction.try_place(member)) {
    return PlannedPlacement{&member, transaction.placements().back().node_info->name};
  }
  if (!candidate && search != nullptr) {
    candidate = search->find_candidate(state, member.nominated_node);
  }
  if (!candidate) {
    return std::nullopt;
  }
  PlannedPlacement planned{&member, candidate->node_info->name, {}, std::move(candidate->victims)};
  for (const auto& pod_info : candidate->leaving) {
    planned.displaced.push_back(pod_info->uid);
  }
  transaction.place_on(member, *candidate->node_info, candidate->leaving);
  return planned;
}

std::map<std::string, ResourceVector> measure_capacity(const Transaction& transaction) {
  std::map<std::string, ResourceVector> capacity;
  for (const TrialPlacement& placement : transaction.placements()) {
    const NodeInfo& node_info = *placement.node_info;
    ResourceVector& sum = capacity.try_emplace(node_info.name, node_info.free).first->second;
    sum = plus(sum, placement.pod_info->request);
  }
  return capacity;
}

}  // namespace

TrialResult run_trial(const Demand& demand, VictimSearch* search, std::size_t most) {
  Transaction transaction(demand.cache, demand.backlog);
  Plan plan;
  std::set<std::size_t> failed_shapes;
  for (QueuedPod* member : demand.order) {
    const bool skips = failed_shapes.contains(member->role.shape) ||
                       (plan.size() >= most && !member->role.essential);
    if (auto planned = skips ? std::nullopt : place_member(transaction, *member, search)) {
      plan.push_back(*std::move(planned));
    } else if (member->role.essential) {
      return {};
    } else if (!demand.entry.gang || demand.min_count >= demand.order.size()) {
      break;
    } else {
      failed_shapes.insert(member->role.shape);
    }
  }
  if (plan.size() < demand.min_count) {
    return {};
  }
  return {std::move(plan), measure_capacity(transaction)};
}

}  // namespace stowage::packing
