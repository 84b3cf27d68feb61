#include "packer/framework/cycle_state.h"

#include <algorithm>

#include "model/text.h"
#include "packer/framework/kept_rooms.h"
#include "packer/framework/node_matching.h"

namespace stowage::packing {
namespace {

// Such pods are always spread, since nothing else would stop them from piling up on one node.
bool requests_nothing(const Pod& pod) {
  const Resources& requests = pod.requests.resources;
  return requests.size() == (requests[resource::pods] > 0 ? 1U : 0U);
}

void apply_effects(const CountEffects& effects, const NodeInfo& node_info, std::int64_t pods) {
  if (node_info.node) {
    for (const auto& [counts, weight] : effects) {
      counts->add(node_info, weight * pods);
    }
  }
}

}  // namespace

CycleState::CycleState(Cache& its_cache, Shared<Pod> its_pod, std::shared_ptr<PodClass> its_class,
                       Strategy wanted, Confinement its_confinement)
    : cache(its_cache),
      pod(std::move(its_pod)),
      pod_class(std::move(its_class)),
      request(cache.resource_index.project(pod->requests.resources)),
      unindexed_request(cache.resource_index.unindexed(pod->requests.resources)),
      strategy(requests_nothing(*pod) ? Strategy::Spread : wanted),
      names_nodes(packing::names_nodes(*pod->constraints)),
      pinned_nodes(packing::pinned_nodes(*pod->constraints)),
      tried_nodes(split(pod->meta.annotations.get(tried_nodes_annotation).value_or(""), ',')),
      confinement(std::move(its_confinement)),
      volumes(cache.storage, *pod),
      volume_limits(cache.storage, *pod),
      spread(cache, *pod, *pod_class),
      affinity(cache, *pod_class, confinement.match_follows),
      anti_affinity(cache, *pod_class),
      preferred_affinity(cache, *pod_class),
      replica_spread(cache, *pod_class),
      selective_demand(cache, *pod->constraints, request),
      image_locality(cache, *pod, *pod_class, strategy, replica_spread) {
  constexpr std::uint64_t steps_to_set_up = 10;
  cache.steps += steps_to_set_up + (pod->volume_claims.empty() ? 0 : cache.storage.volumes.size());
  count_placed_pods();
  count_nominees();
  own_effects_ = find_effects(*pod_class);
  choose_filters();
}

PodClasses::List CycleState::find_related_classes() const {
  PodClasses::List found;
  cache.pod_classes.find_selecting(pod->meta.labels, found);
  for (const Term& term : pod_class->terms) {
    if (term.selector) {
      cache.pod_classes.find_selected_by(*term.selector, found);
    }
  }
  spread.find_counted_classes(found);
  replica_spread.find_counted_classes(found);
  std::sort(found.begin(), found.end(), std::less<>());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

CountEffects CycleState::find_effects(const PodClass& other) {
  CountEffects effects;
  spread.add_effects(other, effects);
  affinity.add_effects(other, effects);
  anti_affinity.add_effects(other, effects);
  preferred_affinity.add_effects(other, effects);
  replica_spread.add_effects(other, effects);
  return effects;
}

void CycleState::count_placed_pods() {
  for (const PodClass* other : find_related_classes()) {
    replica_spread.count_replicas(*other);
    const CountEffects effects = find_effects(*other);
    cache.steps += 1 + other->placed.size();
    for (const auto& [node_info, pods] : other->placed) {
      apply_effects(effects, *node_info, pods);
    }
  }
}

// A nominated pod counts against this one, but satisfies no affinity, since it may never come.
void CycleState::count_nominees() {
  for (const auto& [uid, node_info] : cache.nominations) {
    ++cache.steps;
    const Nomination& nomination = *std::find_if(
        node_info->nominations.begin(), node_info->nominations.end(),
        [&nominee = uid](const Nomination& known) { return known.pod->meta.uid == nominee; });
    if (may_use(nomination)) {
      if (nomination.pod->requests.resources == pod->requests.resources &&
          !is_kept_for_a_later_move(cache, nomination.kept)) {
        kept_nodes.push_back(node_info);
      }
    } else if (nomination.reason != Nomination::Reason::Starvation &&
               nomination.pod->priority >= pod->priority) {
      spread.add_nominee(*nomination.pod_class, *node_info);
      anti_affinity.add_nominee(*nomination.pod_class, *node_info);
    }
  }
  std::ranges::sort(kept_nodes, {}, &NodeInfo::name);
}

bool CycleState::may_use(const Nomination& nomination) const {
  if (nomination.reason != Nomination::Reason::Kept) {
    return false;
  }
  switch (nomination.kept.kept_for) {
    case KeptRoom::For::Group:
      return nomination.pod_class->group_id == pod_class->group_id;
    case KeptRoom::For::Revision:
      return nomination.pod_class->revision == pod_class->revision;
    case KeptRoom::For::Pod:
      break;
  }
  return nomination.kept.pod->meta.uid == pod->meta.uid;
}

void CycleState::choose_filters() {
  for (std::size_t position = 0; position < filter_table.size(); ++position) {
    const Filter& filter = *filter_table[position];
    if (filter.check_pod != nullptr && !prefilter_failure) {
      if (const FilterResult subject = filter.check_pod(*this)) {
        prefilter_failure = FilterFailure{filter.cause, *subject, position};
      }
    }
    if ((filter.check_static != nullptr || filter.check_node != nullptr) &&
        (filter.applies_to == nullptr || filter.applies_to(*this))) {
      filters_[filter_count_++] = static_cast<std::uint8_t>(position);
    }
  }
}

void CycleState::count(const PodInfo& other, const NodeInfo& node_info, std::int64_t change) {
  if (!other.pod) {
    return;
  }
  if (other.pod_class == pod_class) {
    apply_effects(own_effects_, node_info, change);
  } else {
    apply_effects(find_effects(*other.pod_class), node_info, change);
  }
  volume_limits.count(*other.pod, change);
}

bool CycleState::has_inter_pod_rules() const {
  return !pod_class->terms.empty() || !anti_affinity.empty() || !preferred_affinity.empty() ||
         !spread.empty();
}

}  // namespace stowage::packing
