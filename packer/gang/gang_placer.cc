#include "packer/gang/gang_placer.h"

#include <algorithm>
#include <unordered_set>

#include "packer/framework/diagnosis.h"
#include "packer/framework/run_filters.h"
#include "packer/gang/backtracking.h"

namespace stowage::packing {
namespace {

// What one try may spend on backtracking, which is some tens of milliseconds at most.
constexpr std::uint64_t most_search_steps = 400'000;

std::unordered_set<const QueuedPod*> members_in(const Transaction& transaction) {
  std::unordered_set<const QueuedPod*> members;
  for (const TrialPlacement& placement : transaction.placements()) {
    members.insert(placement.member);
  }
  return members;
}

bool lies_within(const GroupDomain& part, const GroupDomain& whole) {
  return std::ranges::all_of(whole.labels, [&](const Labels::Entry& label) {
    return part.labels.get(label.first) == label.second;
  });
}

}  // namespace

GangPlacer::GangPlacer(Demand demand, std::size_t placed)
    : demand_(std::move(demand)),
      placed_(placed),
      shapes_(sort_into_shapes(demand_)),
      transaction_(demand_.cache, demand_.backlog),
      last_search_step_(demand_.cache.steps + most_search_steps) {}

GangPlacer::Outcome GangPlacer::place(bool was_nominated) {
  if (std::string resource = was_nominated ? "" : find_short_resource(); !resource.empty()) {
    return {.diagnosis = {.cause = &gang_cause,
                          .remedy = Remedy::MoreNodes,
                          .node_count = demand_.cache.nodes.size(),
                          .short_resource = std::move(resource)}};
  }
  const auto any_shape_has = [&](std::set<std::string> Shape::*keys) {
    return std::ranges::any_of(shapes_, [&](const Shape& shape) { return !(shape.*keys).empty(); });
  };
  const GroupDomains affine(demand_, shapes_, Closeness::Affine);
  bool fits = was_nominated && fit_where_nominated(affine);
  if (!fits && any_shape_has(&Shape::preferred_keys)) {
    const GroupDomains preferred(demand_, shapes_, Closeness::Preferred);
    fits = fit_in_any(preferred, nullptr) || fit_in_any(affine, &preferred);
  } else if (!fits) {
    fits = fit_in_any(affine, nullptr);
  }
  if (!fits && any_shape_has(&Shape::affinity_keys)) {
    fits = fit_in_any(GroupDomains(demand_, shapes_, Closeness::Required), nullptr);
  }
  if (!fits) {
    return {.diagnosis = diagnose_closest(affine)};
  }
  Diagnosis diagnosis = diagnose_rest();
  return {transaction_.commit(), std::move(diagnosis)};
}

// The nominated nodes come first, so that no preemption is wasted.
bool GangPlacer::fit_where_nominated(const GroupDomains& domains) {
  const GroupDomain* domain = domains.find_nominated();
  if (domain == nullptr) {
    return false;
  }
  domains.confine_to(*domain);
  for (QueuedPod* member : demand_.order) {
    member->hinted_node = member->nominated_node;
  }
  place_the_rest(demand_.order);
  for (QueuedPod* member : demand_.order) {
    member->hinted_node.clear();
  }
  return keep_if_enough();
}

// With `preferred`, the members take as few of those domains as they easily can.
bool GangPlacer::fit_in_any(const GroupDomains& domains, const GroupDomains* preferred) {
  const auto fits_in = [&](const GroupDomain& domain) {
    if (preferred != nullptr && fit_in_few(*preferred, domains, domain)) {
      return true;
    }
    domains.confine_to(domain);
    return fit_in_any_order();
  };
  // A gang with members above its minimum takes a domain that holds those too, if there is one.
  std::vector<const GroupDomain*> order;
  for (const GroupDomain& domain : domains.all()) {
    if (domain.fitting_now >= std::max<std::size_t>(demand_.min_count, 1)) {
      order.push_back(&domain);
    }
  }
  std::ranges::stable_sort(order, std::greater<>(), &GroupDomain::fitting_now);
  return std::ranges::any_of(order, [&](const GroupDomain* domain) { return fits_in(*domain); });
}

bool GangPlacer::fit_in_few(const GroupDomains& preferred, const GroupDomains& domains,
                            const GroupDomain& within) {
  std::vector<const GroupDomain*> parts;
  for (const GroupDomain& part : preferred.all()) {
    if (part.fitting_now > 0 && lies_within(part, within)) {
      parts.push_back(&part);
    }
  }
  std::ranges::stable_sort(parts, std::greater<>(), &GroupDomain::free_places);
  for (const GroupDomain* part : parts) {
    if (transaction_.placements().size() < demand_.order.size()) {
      preferred.confine_to(*part);
      place_the_rest(demand_.order);
    }
  }
  domains.confine_to(within);
  place_the_rest(demand_.order);
  return keep_if_enough();
}

bool GangPlacer::fit_in_any_order() {
  place_the_rest(demand_.order);
  if (keep_if_enough() || fit_from_other_nodes()) {
    return true;
  }
  if (shapes_.size() == 1) {
    return false;
  }
  place_the_rest(easiest_first());
  return keep_if_enough() || fit_by_backtracking();
}

// Members that share a claim must follow the first of them, whose best node may not hold the rest.
// So that one is also tried on the emptiest node of each class.
bool GangPlacer::fit_from_other_nodes() {
  constexpr std::size_t most_tried = 16;
  QueuedPod& first = *demand_.order.front();
  if (std::ranges::all_of(first.pod->volume_claims, &PodVolumeClaim::ephemeral)) {
    return false;
  }
  const CycleState& state = transaction_.state_for(first);
  std::set<NodeInfo*, NodeClass::ByLoad> emptiest;
  for (const auto& [key, node_class] : demand_.cache.nodes.classes()) {
    if (!state.prefilter_failure && run_class_filters(state, node_class)) {
      const auto found = std::ranges::find_if(
          node_class.nodes, [&](const NodeInfo* node_info) { return fits_on(state, *node_info); });
      if (found != node_class.nodes.end()) {
        emptiest.insert(*found);
      }
    }
  }
  std::vector<NodeInfo*> starts(emptiest.begin(), emptiest.end());
  starts.resize(std::min(starts.size(), most_tried));
  return std::ranges::any_of(starts, [&](NodeInfo* start) {
    transaction_.place_on(first, *start);
    place_the_rest(demand_.order);
    return keep_if_enough();
  });
}

bool GangPlacer::fit_by_backtracking() {
  std::vector<QueuedPod*> needed = easiest_first();
  const auto essential = static_cast<std::size_t>(std::ranges::count_if(
      needed, [](const QueuedPod* member) { return member->role.essential; }));
  needed.resize(std::min(needed.size(), std::max(demand_.min_count, essential)));
  std::ranges::stable_sort(needed, {}, [](const QueuedPod* member) { return member->role.shape; });
  if (demand_.cache.steps >= last_search_step_ ||
      !place_by_backtracking(demand_.cache, transaction_, needed, last_search_step_)) {
    return false;
  }
  place_the_rest(demand_.order);
  return keep_if_enough();
}

// Gives each member that has no node yet its best one, if it has any.
void GangPlacer::place_the_rest(const std::vector<QueuedPod*>& order) {
  const std::unordered_set<const QueuedPod*> done = members_in(transaction_);
  std::set<std::size_t> failed_shapes;
  for (QueuedPod* member : order) {
    if (!done.contains(member) && !failed_shapes.contains(member->role.shape) &&
        !transaction_.try_place(*member)) {
      failed_shapes.insert(member->role.shape);
    }
  }
}

// Undoes the placements unless the gang can start on them.
bool GangPlacer::keep_if_enough() {
  const std::unordered_set<const QueuedPod*> done = members_in(transaction_);
  const bool enough = done.size() >= std::max<std::size_t>(demand_.min_count, 1) &&
                      std::ranges::all_of(demand_.order, [&](const QueuedPod* member) {
                        return !member->role.essential || done.contains(member);
                      });
  if (!enough) {
    transaction_.undo_all();
  }
  return enough;
}

std::vector<QueuedPod*> GangPlacer::easiest_first() const {
  std::vector<QueuedPod*> order = demand_.order;
  std::ranges::stable_sort(order, std::greater<>(), [](const QueuedPod* member) {
    return std::pair(member->role.essential, member->role.shape);
  });
  return order;
}

// A Spark driver is its group's only member at first, and asks in this way for its executors' room.
std::string GangPlacer::find_short_resource() const {
  const ResourceIndex& index = demand_.cache.resource_index;
  const ResourceVector wanted =
      index.project(demand_.entry.gang.value_or(PodGroup()).min_resources);
  ResourceVector requested{};
  for (const Shape& shape : shapes_) {
    for (std::size_t counted = 0; counted < shape.members.size(); ++counted) {
      requested = plus(requested, shape.request);
    }
  }
  if (placed_ > 0 || fits(wanted, requested)) {
    return "";
  }
  ResourceVector free{};
  for (const auto& [name, node_info] : demand_.cache.node_infos) {
    free = node_info.node && !node_info.node->cordoned ? plus(free, node_info.free) : free;
  }
  for (std::size_t dimension = 0; dimension < index.size(); ++dimension) {
    if (wanted[dimension] > std::max(free[dimension], requested[dimension])) {
      return index.name(dimension);
    }
  }
  return "";
}

Diagnosis GangPlacer::diagnose_rest() {
  const std::unordered_set<const QueuedPod*> done = members_in(transaction_);
  const auto unplaced = std::ranges::find_if(
      demand_.order, [&](const QueuedPod* member) { return !done.contains(member); });
  return unplaced == demand_.order.end() ? Diagnosis()
                                         : diagnose(transaction_.state_for(**unplaced));
}

Diagnosis GangPlacer::diagnose_closest(const GroupDomains& domains) {
  const std::vector<GroupDomain>& all = domains.all();
  const auto closest = std::ranges::max_element(all, {}, [](const GroupDomain& domain) {
    return std::pair(domain.fitting_now, domain.fitting_if_empty);
  });
  // No node has such a label, so none has this value of it.
  domains.confine_to(closest == all.end() ? GroupDomain() : *closest);
  place_the_rest(demand_.order);
  const std::size_t fitting = transaction_.placements().size();
  Diagnosis diagnosis = diagnose_rest();
  transaction_.undo_all();
  if (demand_.min_count == 0) {
    return diagnosis;
  }
  diagnosis.cause = fitting > 0 ? &gang_cause : diagnosis.cause;
  diagnosis.gang_size = placed_ + demand_.min_count;
  diagnosis.gang_fitting = placed_ + fitting;
  diagnosis.closest_domain = closest == all.end() ? "" : closest->text();
  const bool never_fits = std::ranges::all_of(
      all, [&](const GroupDomain& domain) { return domain.fitting_if_empty < demand_.min_count; });
  if (!domains.keys().empty() && never_fits) {
    diagnosis.remedy = std::max(diagnosis.remedy, Remedy::OtherNodes);
  }
  return diagnosis;
}

}  // namespace stowage::packing
