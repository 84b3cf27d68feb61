#include "packer/gang/group_domains.h"

#include <algorithm>
#include <unordered_map>

#include "model/text.h"

namespace stowage::packing {
namespace {

// How many pods of one shape a domain's nodes have the resources for.
struct Places {
  Amount now = 0;
  Amount on_sound_nodes = 0;
  Amount if_empty = 0;
};

void add_places(Places& places, const Shape& shape, const NodeInfo& node_info) {
  const Amount now = count_fitting(shape.request, node_info.free);
  const bool sound =
      node_info.level_for(shape.sample().pod_class->revision) < NodeFaultLevels::Level::Suspect;
  places.now += now;
  places.on_sound_nodes += sound ? now : 0;
  places.if_empty += count_fitting(shape.request, node_info.node_class->allocatable);
}

void subtract_shortfall(GroupDomain& domain, const Places& places, Amount members) {
  const auto shortfall = [&](Amount had) {
    return static_cast<std::size_t>(std::max<Amount>(members - had, 0));
  };
  domain.fitting_now -= shortfall(places.now);
  domain.fitting_on_sound_nodes -= shortfall(places.on_sound_nodes);
  domain.fitting_if_empty -= shortfall(places.if_empty);
  domain.free_places = std::min(domain.free_places, places.now);
}

// Whether a member that has a node asked to be held together by `key`, as the shape's members do.
bool shares_key(const Pod& placed, const Shape& shape, const std::string& key) {
  const Labels& annotations = placed.meta.annotations;
  return annotations.get(required_topology_annotation) == key ||
         annotations.get(preferred_topology_annotation) == key ||
         (placed.meta.controller && placed.meta.controller == shape.sample().pod->meta.controller);
}

}  // namespace

std::string GroupDomain::text() const {
  std::vector<std::string> parts;
  parts.reserve(labels.size());
  for (const auto& [key, value] : labels) {
    parts.push_back(std::string(key).append("=").append(value));
  }
  return joined(parts, ",");
}

GroupDomains::GroupDomains(const Demand& demand, const std::vector<Shape>& shapes,
                           Closeness closeness)
    : demand_(demand), shapes_(shapes), closeness_(closeness) {
  for (const Shape& shape : shapes) {
    keys_.merge(shape.keys_at(closeness));
  }
  if (keys_.empty() && shapes.size() == 1) {
    const std::size_t all = demand.order.size();
    domains_.push_back({{}, all, all, all});
    return;
  }
  measure();
  const auto rank = [&](const GroupDomain& domain) {
    return std::pair(domain.fitting_on_sound_nodes < demand.min_count, domain.free_places);
  };
  std::ranges::stable_sort(domains_, {}, rank);
}

// Members that have a node already have chosen the domain.
GroupDomains::Values GroupDomains::find_values_in_use() const {
  Values in_use;
  if (keys_.empty() || !demand_.entry.gang) {
    return in_use;
  }
  const PodClasses::List classes = demand_.cache.pod_classes.of_group(demand_.entry.gang->id);
  const auto add_values = [&](const Shape& shape, const std::string& key) {
    for (const PodClass* members : classes) {
      if (members->sample->terminating() || !shares_key(*members->sample, shape, key)) {
        continue;
      }
      for (const auto& [node_info, pods] : members->placed) {
        if (const auto value =
                node_info->node ? node_info->node->meta.labels.get(key) : std::nullopt) {
          in_use[key].emplace(*value);
        }
      }
    }
  };
  for (const Shape& shape : shapes_) {
    for (const std::string& key : shape.keys_at(closeness_)) {
      add_values(shape, key);
    }
  }
  return in_use;
}

std::optional<Labels> GroupDomains::labels_of(const Node& node, const Values& in_use) const {
  Labels labels;
  for (const std::string& key : keys_) {
    const std::optional<std::string_view> value = node.meta.labels.get(key);
    const auto chosen = in_use.find(key);
    if (!value || (chosen != in_use.end() && !chosen->second.contains(std::string(*value)))) {
      return std::nullopt;
    }
    labels.set(key, *value);
  }
  return labels;
}

void GroupDomains::measure() {
  const Values in_use = find_values_in_use();
  const std::size_t all = demand_.order.size();
  const bool per_node = keys_.contains(std::string(hostname_label));
  const auto unit_of = [&](const NodeInfo& node_info) {
    return per_node ? static_cast<const void*>(&node_info) : node_info.node_class;
  };
  std::map<std::string, GroupDomain> by_text;
  std::unordered_map<const void*, GroupDomain*> by_unit;
  for (const auto& [name, node_info] : demand_.cache.node_infos) {
    if (!node_info.node || !by_unit.try_emplace(unit_of(node_info)).second) {
      continue;
    }
    if (std::optional<Labels> labels = labels_of(*node_info.node, in_use)) {
      GroupDomain domain{*std::move(labels), all, all, all, vast_amount};
      by_unit[unit_of(node_info)] = &by_text.try_emplace(domain.text(), domain).first->second;
    }
  }
  constexpr std::size_t most_measured = 8;
  std::size_t measured = 0;
  for (const Shape& shape : shapes_) {
    // One that is held by fewer keys can also use nodes outside the domain.
    if (shape.keys_at(closeness_) != keys_ || ++measured > most_measured) {
      continue;
    }
    std::unordered_map<const GroupDomain*, Places> places;
    for_each_admitting_node(demand_.cache, *shape.sample().pod, [&](const NodeInfo& node_info) {
      add_places(places[by_unit[unit_of(node_info)]], shape, node_info);
    });
    for (auto& [text, domain] : by_text) {
      subtract_shortfall(domain, places[&domain], std::ssize(shape.members));
    }
  }
  for (auto& [text, domain] : by_text) {
    domains_.push_back(std::move(domain));
  }
}

const GroupDomain* GroupDomains::find_nominated() const {
  for (const Shape& shape : shapes_) {
    const NodeInfo* node_info = demand_.cache.find_node_info(shape.sample().nominated_node);
    if (node_info == nullptr || !node_info->node || shape.keys_at(closeness_) != keys_) {
      continue;
    }
    const auto found =
        std::ranges::find(domains_, labels_of(*node_info->node, {}), &GroupDomain::labels);
    return found == domains_.end() ? nullptr : &*found;
  }
  return nullptr;
}

void GroupDomains::confine_to(const GroupDomain& domain) const {
  for (const Shape& shape : shapes_) {
    Labels own;
    for (const std::string& key : shape.keys_at(closeness_)) {
      own.set(key, domain.labels.get(key).value_or(""));
    }
    for (QueuedPod* member : shape.members) {
      member->role.confinement = {own, shape.match_follows && closeness_ != Closeness::Required};
    }
  }
  demand_.cache.steps += demand_.order.size();
}

void GroupDomains::search(const std::function<bool()>& plan) const {
  constexpr std::uint64_t most_steps = 500'000;
  std::vector<const GroupDomain*> order;
  for (const GroupDomain& domain : domains_) {
    if (domain.fitting_if_empty >= demand_.min_count) {
      order.push_back(&domain);
    }
  }
  const GroupDomain* nominated = find_nominated();
  std::ranges::stable_sort(order, {}, [&](const GroupDomain* domain) {
    return std::pair(domain != nominated, -domain->free_places);
  });
  const std::uint64_t end = demand_.cache.steps + most_steps;
  for (const GroupDomain* domain : order) {
    confine_to(*domain);
    if (plan() || demand_.cache.steps > end) {
      return;
    }
  }
}

}  // namespace stowage::packing
