#include "packer/framework/transaction.h"

#include "packer/framework/run_filters.h"
#include "packer/scoring/select_node.h"

namespace stowage::packing {
namespace {

// Null unless the hint still holds. A gang may fit in no other way, so it also follows a hint to a
// node that has had faults.
NodeInfo* find_hinted_node(const CycleState& state, const std::string& hint, bool for_gang) {
  NodeInfo* node_info = hint.empty() ? nullptr : state.cache.find_node_info(hint);
  const bool holds = node_info != nullptr && !state.prefilter_failure &&
                     (for_gang || fault_penalty_of(state, *node_info) == 0) &&
                     fits_on(state, *node_info);
  return holds ? node_info : nullptr;
}

// A member may have been lost because of its node, so a node with faults gets no preference.
NodeInfo* find_kept_node(const CycleState& state) {
  for (const NodeInfo* node_info : state.kept_nodes) {
    if (NodeInfo* kept = find_hinted_node(state, node_info->name, false)) {
      return kept;
    }
  }
  return nullptr;
}

}  // namespace

Transaction::~Transaction() { undo_all(); }

void Transaction::undo_all() {
  while (!placements_.empty()) {
    undo_last();
  }
}

void Transaction::undo_last() {
  const TrialPlacement& placement = placements_.back();
  if (placement.pod_info) {
    cache_.remove_pod(*placement.node_info, placement.pod_info);
    ++placement.member->pod_class->waiting;
    backlog_ = plus(backlog_, placement.pod_info->request);
  }
  for (const auto& pod_info : placement.displaced) {
    cache_.add_pod(*placement.node_info, pod_info);
  }
  placements_.pop_back();
  state_.reset();
}

CycleState& Transaction::state_for(const QueuedPod& member) {
  // Placing a pod with claims can bind their volumes, which the state would not know of.
  const bool can_reuse =
      state_owner_ == &member || (state_owner_ != nullptr && state_owner_->entry == member.entry &&
                                  member.pod->volume_claims.empty() &&
                                  (!member.group || have_same_signature(*state_owner_, member)));
  if (!can_reuse || !state_ || state_->confinement != member.role.confinement) {
    state_.emplace(cache_, member.pod, member.pod_class, member.strategy, member.role.confinement);
  }
  state_owner_ = &member;
  state_->since = member.group ? member.entry->key.since : member.pod->meta.created;
  state_->backlog = plus(minus(backlog_, state_->request), state_->request);
  return *state_;
}

bool Transaction::try_place(QueuedPod& member) {
  const CycleState& state = state_for(member);
  const std::string hint = std::exchange(member.hinted_node, {});
  NodeInfo* hinted = find_hinted_node(state, hint, member.group.has_value());
  hinted = hinted != nullptr ? hinted : find_kept_node(state);
  NodeInfo* node_info = hinted != nullptr ? hinted : select_node(state);
  if (node_info != nullptr) {
    place_on(member, *node_info);
  }
  return node_info != nullptr;
}

void Transaction::place_on(QueuedPod& member, NodeInfo& node_info,
                           const std::vector<Shared<PodInfo>>& displaced) {
  // This also stands for the caller's work on each assignment, which takes up the same slice.
  constexpr std::uint64_t steps_to_place = 100;
  cache_.steps += steps_to_place;
  CycleState& state = state_for(member);
  // Each change to the cache is noted as it is made, so that an exception undoes just those.
  TrialPlacement& placement = placements_.emplace_back(TrialPlacement{&member, &node_info});
  for (const auto& other : displaced) {
    cache_.remove_pod(node_info, other);
    placement.displaced.push_back(other);
    state.remove_pod(*other, node_info);
  }
  const Shared<PodInfo> pod_info = share(
      PodInfo{{member.pod->meta.uid, member.pod->requests, member.pod},
              state.request,
              member.pod_class,
              state.volumes.choose_volumes(*node_info.node).value_or(std::vector<VolumeChoice>()),
              ++cache_.last_arrival});
  cache_.add_pod(node_info, pod_info);
  placement.pod_info = pod_info;
  --member.pod_class->waiting;
  member.hinted_node.clear();
  state.add_pod(*pod_info, node_info);
  backlog_ = minus(backlog_, state.request);
}

}  // namespace stowage::packing
