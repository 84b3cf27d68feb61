#include "packer/repack/move_trial.h"

#include <algorithm>

#include "packer/framework/run_filters.h"
#include "packer/framework/transaction.h"

namespace stowage::packing {
namespace {

Shared<Pod> replacement_for(Pod pod) {
  pod.meta.annotations.erase(tried_nodes_annotation);
  return share(std::move(pod));
}

bool share_domain(const NodeInfo& one, const NodeInfo& other, const std::string& key) {
  return one.node->meta.labels.get(key) == other.node->meta.labels.get(key);
}

}  // namespace

MovingPod::MovingPod(Cache& cache, NodeInfo& from, Shared<PodInfo> pod_info, MoveOrder order)
    : from_(from),
      pod_info_(std::move(pod_info)),
      order_(order),
      state_(cache, replacement_for(*pod_info_->pod), pod_info_->pod_class) {
  state_.remove_pod(*pod_info_, from_);
  at_home_ = score_preferences(state_, from_, Granularity::Node);
}

// The filters judge only where a pod arrives. These rules can also be broken by its departure.
bool MovingPod::keeps_others_rules(const NodeInfo& to) const {
  for (const SpreadRule& rule : pod().constraints->spread) {
    const bool no_less_even =
        rule.topology_key == hostname_label
            ? state_.replica_spread.on_node(to) <= state_.replica_spread.on_node(from_)
            : share_domain(from_, to, rule.topology_key);
    if (rule.hard && !no_less_even) {
      return false;
    }
  }
  PodClasses::List others;
  state_.cache.pod_classes.find_selecting(pod().meta.labels, others);
  return std::ranges::none_of(others, [&](const PodClass* other) {
    return other->placed_count > 0 && std::ranges::any_of(other->terms, [&](const Term& term) {
             return term.type == Term::Type::RequiredAffinity &&
                    term.selects(pod().meta, state_.cache.namespaces) &&
                    !share_domain(from_, to, term.topology_key);
           });
  });
}

bool MovingPod::may_go_to(const NodeInfo& to) {
  if (&to == &from_ || state_.prefilter_failure || !fits_on(state_, to) || !to.node->ready) {
    return false;
  }
  const PreferenceScore there = score_preferences(state_, to, Granularity::Node);
  const bool no_worse = there.fault_penalty == 0 && there.taints <= at_home_.taints &&
                        there.affinity_penalty <= at_home_.affinity_penalty &&
                        there.skew <= at_home_.skew &&
                        there.zone_crowding <= at_home_.zone_crowding &&
                        there.node_crowding <= at_home_.node_crowding;
  if (!no_worse || !keeps_others_rules(to)) {
    return false;
  }
  if (order_ == MoveOrder::EvictFirst || !state_.has_inter_pod_rules()) {
    return true;
  }
  // The new pod is placed while the old one still runs.
  state_.add_pod(*pod_info_, from_);
  const bool fits_beside = fits_on(state_, to);
  state_.remove_pod(*pod_info_, from_);
  return fits_beside;
}

MoveTrial::~MoveTrial() {
  undo_to(0);
  for (auto& [node, nomination] : nominations_) {
    cache_.add_nomination(cache_.ensure_node_info(node), std::move(nomination));
  }
  for (auto& [holder, rooms] : kept_rooms_) {
    cache_.set_kept_rooms(holder, std::move(rooms));
  }
}

void MoveTrial::lift_nomination(const Uid& pod) {
  const auto found = cache_.nominations.find(pod);
  if (found == cache_.nominations.end()) {
    return;
  }
  const NodeInfo& node_info = *found->second;
  nominations_.emplace_back(
      node_info.name, *std::ranges::find(node_info.nominations, pod,
                                         [](const Nomination& one) { return one.pod->meta.uid; }));
  cache_.remove_nomination(pod);
}

void MoveTrial::lift_kept_rooms(const std::string& holder) {
  kept_rooms_.emplace_back(holder, cache_.set_kept_rooms(holder, {}));
}

bool MoveTrial::begin_move(const Pod& pod, MoveOrder order, std::optional<MovingPod>& moving) {
  NodeInfo* from = cache_.find_node_info(pod.node);
  const Shared<PodInfo> pod_info =
      from != nullptr && from->node ? from->usage.find(pod.meta.uid) : nullptr;
  if (!pod_info || !pod_info->pod || pod_info->pod->terminating() || from->node->cordoned ||
      !from->node->ready) {
    return false;
  }
  moving.emplace(cache_, *from, pod_info, order);
  return true;
}

void MoveTrial::move(const MovingPod& moving, NodeInfo& to) {
  moves_.push_back({moving.pod_info_, &moving.from_, &to});
  cache_.remove_pod(moving.from_, moving.pod_info_);
  cache_.add_pod(to, moving.pod_info_);
}

void MoveTrial::undo_to(std::size_t size) {
  for (; moves_.size() > size; moves_.pop_back()) {
    const Move& last = moves_.back();
    cache_.remove_pod(*last.to, last.pod_info);
    cache_.add_pod(*last.from, last.pod_info);
  }
}

bool MoveTrial::would_admit(const AdmittedPods& admitted) const {
  QueueEntry entry;
  std::vector<QueuedPod> members;
  members.reserve(admitted.size());
  Transaction transaction(cache_, {});
  for (const AdmittedPod& one : admitted) {
    QueuedPod& member = members.emplace_back(
        QueuedPod{one.pending, cache_.pod_classes.of(one.pending.pod), &entry});
    member.role.confinement = one.confinement;
    entry.key.since =
        one.pending.group ? one.pending.group->created : one.pending.pod->meta.created;
    const CycleState& state = transaction.state_for(member);
    NodeInfo* node_info = cache_.find_node_info(one.node);
    if (node_info == nullptr || state.prefilter_failure || !fits_on(state, *node_info)) {
      return false;
    }
    transaction.place_on(member, *node_info);
  }
  return true;
}

}  // namespace stowage::packing
