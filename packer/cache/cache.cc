#include "packer/cache/cache.h"

namespace stowage::packing {
namespace {

template <class Counts>
void count_down(Counts& counts, const typename Counts::key_type& key) {
  const auto found = counts.find(key);
  if (--found->second == 0) {
    counts.erase(found);
  }
}

// Brings every vector in line with the dimensions that have been added.
void reindex(Cache& cache) {
  for (auto& [name, node_info] : cache.node_infos) {
    if (node_info.node) {
      cache.nodes.remove(node_info);
    }
  }
  for (auto& [name, node_info] : cache.node_infos) {
    const NodeUsage before = std::exchange(node_info.usage, {});
    for (const auto& old : before.pods) {
      PodInfo pod_info = *old;
      pod_info.request = cache.resource_index.project(pod_info.requests.resources);
      node_info.usage.add(share(std::move(pod_info)));
    }
    if (node_info.node) {
      cache.nodes.add(node_info, cache.resource_index);
    }
  }
}

}  // namespace

NodeInfo& Cache::ensure_node_info(const std::string& name) {
  const auto [slot, is_new] = node_infos.try_emplace(name);
  if (is_new) {
    slot->second.name = name;
  }
  return slot->second;
}

NodeInfo* Cache::find_node_info(std::string_view name) {
  const auto found = node_infos.find(name);
  return found == node_infos.end() ? nullptr : &found->second;
}

void Cache::forget_if_unused(NodeInfo& node_info) {
  if (!node_info.node && node_info.usage.pods.empty() && node_info.nominations.empty() &&
      node_info.fault_levels == NodeFaultLevels{}) {
    node_infos.erase(node_infos.find(node_info.name));
  }
}

void Cache::set_node(NodeInfo& node_info, Shared<Node> node) {
  if (node && resource_index.register_resources(node->allocatable)) {
    reindex(*this);
  }
  if (node_info.node) {
    nodes.remove(node_info);
  }
  node_info.node = std::move(node);
  if (node_info.node) {
    nodes.add(node_info, resource_index);
  }
}

void Cache::add_pod(NodeInfo& node_info, Shared<PodInfo> pod_info) {
  if (pod_info->pod) {
    ++pod_info->pod_class->placed[&node_info];
    ++pod_info->pod_class->placed_count;
    ++priorities[pod_info->pod->priority];
    pods_that_will_terminate += pod_info->will_terminate() ? 1U : 0U;
    selective_pods.add(*pod_info, node_info);
    storage.note_arrival(*pod_info, node_info.name);
  }
  node_info.usage.add(std::move(pod_info));
  NodeIndex::rebucket(node_info);
}

void Cache::remove_pod(NodeInfo& node_info, const Shared<PodInfo>& pod_info) {
  if (pod_info->pod) {
    count_down(pod_info->pod_class->placed, &node_info);
    --pod_info->pod_class->placed_count;
    count_down(priorities, pod_info->pod->priority);
    pods_that_will_terminate -= pod_info->will_terminate() ? 1U : 0U;
    selective_pods.remove(*pod_info, node_info);
    storage.note_departure(*pod_info);
  }
  node_info.usage.remove(*pod_info);
  NodeIndex::rebucket(node_info);
}

std::size_t Cache::count_placed_members(const GroupId& group) const {
  std::int64_t count = 0;
  for (const PodClass* pod_class : pod_classes.of_group(group)) {
    count += pod_class->sample->terminating() ? 0 : pod_class->placed_count;
  }
  return static_cast<std::size_t>(count);
}

std::vector<std::string> Cache::dra_resources() const {
  std::vector<std::string> names;
  for (const auto& [name, device_class] : device_classes) {
    if (!device_class->extended_resource.empty()) {
      names.push_back(device_class->extended_resource);
    }
  }
  return names;
}

void Cache::add_nomination(NodeInfo& node_info, Nomination nomination) {
  nominations[nomination.pod->meta.uid] = &node_info;
  node_info.nominations.push_back(std::move(nomination));
}

std::vector<KeptRoom> Cache::set_kept_rooms(const std::string& holder,
                                            std::vector<KeptRoom> rooms) {
  // The pod may have a nomination of its own, so this one goes under another UID.
  const auto uid_for = [&](const KeptRoom& room) { return holder + '/' + room.pod->meta.uid; };
  std::vector<KeptRoom> before = std::exchange(kept_rooms[holder], std::move(rooms));
  for (const KeptRoom& room : before) {
    remove_nomination(uid_for(room));
  }
  for (const KeptRoom& room : kept_rooms[holder]) {
    Pod copy = *room.pod;
    copy.meta.uid = uid_for(room);
    copy.meta.deletion_requested_at.reset();
    const Shared<Pod> pod = share(std::move(copy));
    add_nomination(ensure_node_info(room.node), {.reason = Nomination::Reason::Kept,
                                                 .pod = pod,
                                                 .pod_class = pod_classes.of(pod),
                                                 .kept = room});
  }
  if (kept_rooms[holder].empty()) {
    kept_rooms.erase(holder);
  }
  return before;
}

std::optional<std::string> Cache::remove_nomination(const Uid& pod) {
  const auto entry = nominations.extract(pod);
  if (entry.empty()) {
    return std::nullopt;
  }
  NodeInfo& node_info = *entry.mapped();
  std::erase_if(node_info.nominations, [&](const Nomination& nomination) {
    return nomination.pod->meta.uid == entry.key();
  });
  std::string name = node_info.name;
  forget_if_unused(node_info);
  return name;
}

}  // namespace stowage::packing
