#include "packer/gang/group_members.h"

#include <algorithm>

#include "packer/framework/node_matching.h"
#include "packer/framework/run_filters.h"

namespace stowage::packing {
namespace {

bool have_same_shape(const QueuedPod& one, const QueuedPod& other) {
  return one.pod->requests == other.pod->requests &&
         one.pod->constraints == other.pod->constraints && one.topology == other.topology &&
         one.essential == other.essential && one.pod->priority == other.pod->priority &&
         one.pod->meta.controller == other.pod->meta.controller;
}

// Kueue's own topology assignment comes as a node selector, and may differ between members.
void add_key_unless_assigned(std::set<std::string>& keys, const std::string& key, const Pod& pod) {
  const Labels& selector = pod.constraints->node_selector;
  if (!key.empty() && !selector.get(key) && !selector.get(hostname_label)) {
    keys.insert(key);
  }
}

std::vector<Shape> group_by_shape(const Demand& demand) {
  std::vector<Shape> shapes;
  for (QueuedPod* member : demand.entry.members) {
    auto shape = std::find_if(shapes.begin(), shapes.end(), [&](const Shape& known) {
      return have_same_shape(known.sample(), *member);
    });
    if (shape == shapes.end()) {
      const Pod& pod = *member->pod;
      shape = shapes.insert(
          shape, {.request = demand.cache.resource_index.project(pod.requests.resources)});
      add_key_unless_assigned(shape->required_keys, member->topology.required, pod);
      add_key_unless_assigned(shape->preferred_keys, member->topology.preferred, pod);
    }
    shape->members.push_back(member);
    member->role = {.essential = member->essential};
  }
  return shapes;
}

bool satisfies_affinity_of(const QueuedPod& wanting, const QueuedPod& other, const Cache& cache) {
  return std::ranges::all_of(wanting.pod_class->terms, [&](const Term& term) {
    return term.type != Term::Type::RequiredAffinity ||
           term.selects(other.pod->meta, cache.namespaces);
  });
}

// Affinity to a member names a domain for both sides, and that member must then be placed too.
void add_affinity_keys(std::vector<Shape>& shapes, Shape& wanting, const Cache& cache) {
  std::set<std::string> keys;
  for (const PodTerm& term : wanting.sample().pod->constraints->affinity.required) {
    keys.insert(term.topology_key);
  }
  if (keys.empty()) {
    return;
  }
  const auto satisfies = [&](const QueuedPod* other) {
    return satisfies_affinity_of(wanting.sample(), *other, cache);
  };
  if (satisfies(&wanting.sample())) {
    wanting.affinity_keys.insert(keys.begin(), keys.end());
    return;
  }
  for (Shape& shape : shapes) {
    if (const auto match = std::ranges::find_if(shape.members, satisfies);
        match != shape.members.end()) {
      (*match)->role.essential = true;
      shape.affinity_keys.insert(keys.begin(), keys.end());
      wanting.affinity_keys.insert(keys.begin(), keys.end());
      wanting.match_follows = true;
      return;
    }
  }
}

void sort_by_scarcity(std::vector<Shape>& shapes, Cache& cache) {
  std::vector<std::pair<Amount, Shape>> counted;
  counted.reserve(shapes.size());
  constexpr std::size_t most_counted = 32;
  for (Shape& shape : shapes) {
    Amount places = 0;
    if (shapes.size() <= most_counted) {
      for_each_admitting_node(cache, *shape.sample().pod, [&](const NodeInfo& node_info) {
        places += count_fitting(shape.request, node_info.node_class->allocatable);
      });
    }
    counted.emplace_back(places, std::move(shape));
  }
  std::stable_sort(counted.begin(), counted.end(), [](const auto& left, const auto& right) {
    return std::tie(left.first, right.second.request) < std::tie(right.first, left.second.request);
  });
  std::ranges::transform(counted, shapes.begin(),
                         [](auto& each) { return std::move(each.second); });
}

}  // namespace

std::set<std::string> Shape::keys_at(Closeness closeness) const {
  std::set<std::string> keys = required_keys;
  if (closeness <= Closeness::Affine) {
    keys.insert(affinity_keys.begin(), affinity_keys.end());
  }
  if (closeness == Closeness::Preferred) {
    keys.insert(preferred_keys.begin(), preferred_keys.end());
  }
  return keys;
}

void for_each_admitting_node(Cache& cache, const Pod& pod,
                             const std::function<void(const NodeInfo&)>& visit) {
  const bool by_name = names_nodes(*pod.constraints);
  for (const auto& [key, node_class] : cache.nodes.classes()) {
    if (!by_name && run_static_filters(pod, *node_class.sample().node)) {
      continue;
    }
    cache.steps += node_class.nodes.size();
    for (const NodeInfo* node_info : node_class.nodes) {
      if (!by_name || !run_static_filters(pod, *node_info->node)) {
        visit(*node_info);
      }
    }
  }
}

std::vector<Shape> sort_into_shapes(Demand& demand) {
  std::vector<Shape> shapes = group_by_shape(demand);
  for (Shape& shape : shapes) {
    add_affinity_keys(shapes, shape, demand.cache);
  }
  if (shapes.size() > 1) {
    sort_by_scarcity(shapes, demand.cache);
  }
  demand.order.clear();
  for (std::size_t at = 0; at < shapes.size(); ++at) {
    for (QueuedPod* member : shapes[at].members) {
      member->role.shape = at;
      demand.order.push_back(member);
    }
  }
  if (demand.min_count < demand.order.size()) {
    std::stable_partition(demand.order.begin(), demand.order.end(),
                          [](const QueuedPod* member) { return member->role.essential; });
  }
  return shapes;
}

}  // namespace stowage::packing
