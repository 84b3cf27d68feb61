#include "packer/cluster.h"

#include <algorithm>

#include "packer/cache/cache.h"
#include "packer/framework/run_filters.h"

namespace stowage {
namespace {

using packing::NodeInfo;
using packing::PodInfo;

bool schedule_alike(const Node& left, const Node& right) {
  return left.meta.labels == right.meta.labels && left.allocatable == right.allocatable &&
         left.taints == right.taints && left.cordoned == right.cordoned &&
         left.declared_features == right.declared_features &&
         left.meta.decode_error == right.meta.decode_error;
}

void raise_departure_events(packing::ClusterEvents& events, const NodeInfo& node_info,
                            const PodInfo& pod_info) {
  events.note_freed(node_info);
  events.note_moved(pod_info.pod_class);
  events.storage_changed =
      events.storage_changed || (pod_info.pod && !pod_info.pod->volume_claims.empty());
}

// `after` is null if the pod has left.
void track_termination(packing::Cache& cache, const NodeInfo& node_info, const Pod* before,
                       const Pod* after) {
  const bool was_here = before != nullptr && before->node == node_info.name;
  if (was_here && !before->terminating() && (after == nullptr || after->terminating())) {
    cache.budgets.note_loss(*before);
  }
  if (after != nullptr && after->terminating()) {
    cache.terminations.expect(*after);
  } else if (after == nullptr && was_here) {
    cache.terminations.forget(before->meta.uid);
  }
}

bool is_ready(const PodInfo& pod_info) { return pod_info.pod && ready_since(*pod_info.pod); }

// Notes what a change in a pod's status means for pending pods. `before` is null if it is new.
void raise_progress_events(packing::ClusterEvents& events, NodeInfo& node_info,
                           const PodInfo* before, const Pod& pod) {
  if (pod.bound() && (before == nullptr || !before->pod || !before->pod->bound())) {
    events.lowest_new_priority =
        std::min(events.lowest_new_priority.value_or(pod.priority), pod.priority);
  }
  const bool has_faults = node_info.fault_levels.for_all == NodeFaultLevels::Level::Probation ||
                          !node_info.fault_levels.by_revision.empty();
  if (has_faults && before != nullptr && !is_ready(*before) && ready_since(pod) &&
      pod.scheduler == stowage_scheduler &&
      node_info.level_for(revision_id(pod)) == NodeFaultLevels::Level::Probation) {
    // For a fault of the whole node, any pod is proof enough: the empty revision stands for all.
    const bool own_fault = node_info.fault_levels.by_revision.contains(revision_id(pod));
    node_info.ready_revisions.insert({"", own_fault ? revision_id(pod) : ""});
    events.note_freed(node_info);
  }
}

void update_images(packing::Cache& cache, NodeInfo& node_info, const Node& node) {
  const Node* before = node_info.node.get();
  cache.large_images.update(before, &node);
  if (before == nullptr || (before->images == node.images && before->meta.uid == node.meta.uid)) {
    return;
  }
  node_info.shown_images.drop_unlisted(*before, node);
  // An image that is in use has only been pushed off the list by larger ones.
  for (const Shared<PodInfo>& pod_info : node_info.usage.pods) {
    if (pod_info->pod && before->meta.uid == node.meta.uid) {
      node_info.shown_images.note(*pod_info->pod);
    }
  }
}

}  // namespace

Cluster::Cluster() : cache_(std::make_unique<packing::Cache>()) {}
Cluster::~Cluster() = default;

void Cluster::set(Shared<Node> node) {
  NodeInfo& node_info = cache_->ensure_node_info(node->meta.name);
  update_images(*cache_, node_info, *node);
  if (node_info.node && schedule_alike(*node_info.node, *node)) {
    node_info.node = std::move(node);
    return;
  }
  cache_->set_node(node_info, std::move(node));
  cache_->events.note_changed(node_info);
}

void Cluster::set(const Shared<Namespace>& ns) {
  Labels& labels = cache_->namespaces[ns->meta.name];
  if (labels != ns->meta.labels) {
    labels = ns->meta.labels;
    cache_->events.namespaces_changed = true;
  }
}

void Cluster::set(const Shared<PodDisruptionBudget>& budget) { cache_->budgets.set(budget); }

void Cluster::set(const Shared<PersistentVolumeClaim>& claim) {
  cache_->storage.claims[claim->meta.key()] = claim;
  cache_->events.storage_changed = true;
}

void Cluster::set(const Shared<PersistentVolume>& volume) {
  cache_->storage.volumes[volume->meta.name] = volume;
  cache_->events.storage_changed = true;
}

void Cluster::set_binds_volumes(bool binds) {
  cache_->storage.binds_volumes = binds;
  cache_->events.storage_changed = true;
}

void Cluster::set(const Shared<StorageClass>& storage_class) {
  cache_->storage.classes[storage_class->meta.name] = storage_class;
  cache_->events.storage_changed = true;
}

void Cluster::set(const Shared<CsiNode>& node) {
  cache_->storage.csi_nodes[node->meta.name] = node;
  cache_->events.storage_changed = true;
}

void Cluster::set(const Shared<CsiDriver>& driver) {
  cache_->storage.drivers[driver->meta.name] = driver;
  cache_->events.storage_changed = true;
}

void Cluster::set(const Shared<CsiStorageCapacity>& capacity) {
  cache_->storage.capacities[capacity->meta.key()] = capacity;
  cache_->events.storage_changed = true;
}

void Cluster::set(const Shared<VolumeAttachment>& attachment) {
  cache_->storage.attach(*attachment);
}

void Cluster::set(const Shared<DeviceClass>& device_class) {
  cache_->device_classes[device_class->meta.name] = device_class;
  cache_->events.everything_changed = true;
}

void Cluster::remove(Kind kind, const ObjectKey& key) {
  if (kind == Kind::Node) {
    NodeInfo& node_info = cache_->ensure_node_info(key.name);
    cache_->large_images.update(node_info.node.get(), nullptr);
    node_info.shown_images = {};
    cache_->set_node(node_info, nullptr);
    cache_->events.note_changed(node_info);
    cache_->forget_if_unused(node_info);
  } else if (kind == Kind::Namespace) {
    cache_->namespaces.erase(key.name);
  } else if (kind == Kind::PodDisruptionBudget) {
    cache_->budgets.erase(key);
  } else if (kind == Kind::DeviceClass) {
    cache_->device_classes.erase(key.name);
    cache_->events.everything_changed = true;
  } else if (cache_->storage.erase(kind, key)) {
    cache_->events.storage_changed = true;
  }
}

void Cluster::set_assigned_pod(const std::string& node, AssignedPod assigned_pod) {
  NodeInfo& node_info = cache_->ensure_node_info(node);
  const Shared<PodInfo> before = node_info.usage.find(assigned_pod.uid);
  PodInfo after{std::move(assigned_pod)};
  after.request = cache_->resource_index.project(after.requests.resources);
  after.arrival = before ? before->arrival : ++cache_->last_arrival;
  if (after.pod) {
    track_termination(*cache_, node_info, before ? before->pod.get() : nullptr, after.pod.get());
    const bool same = before && before->pod_class && before->pod_class->describes(*after.pod);
    after.pod_class = same ? before->pod_class : cache_->pod_classes.of(after.pod);
    after.volumes = before ? before->volumes : std::vector<VolumeChoice>();
    raise_progress_events(cache_->events, node_info, before.get(), *after.pod);
    node_info.shown_images.note(*after.pod);
  }
  if (!before || before->pod_class != after.pod_class) {
    cache_->events.note_moved(after.pod_class);
  }
  if (before) {
    if (before->pod_class != after.pod_class || before->requests != after.requests) {
      raise_departure_events(cache_->events, node_info, *before);
    }
    cache_->remove_pod(node_info, before);
  }
  cache_->add_pod(node_info, share(std::move(after)));
}

void Cluster::remove_assigned_pod(const std::string& node, const Uid& uid) {
  NodeInfo* node_info = cache_->find_node_info(node);
  if (const Shared<PodInfo> pod_info =
          node_info != nullptr ? node_info->usage.find(uid) : nullptr) {
    raise_departure_events(cache_->events, *node_info, *pod_info);
    track_termination(*cache_, *node_info, pod_info->pod.get(), nullptr);
    cache_->remove_pod(*node_info, pod_info);
    cache_->forget_if_unused(*node_info);
  }
}

void Cluster::set_fault_levels(const std::string& node, NodeFaultLevels fault_levels) {
  NodeInfo& node_info = cache_->ensure_node_info(node);
  if (node_info.fault_levels != fault_levels) {
    node_info.fault_levels = std::move(fault_levels);
    node_info.ready_revisions.clear();
    cache_->events.note_freed(node_info);
  }
  cache_->forget_if_unused(node_info);
}

void Cluster::set_nominee(const Shared<Pod>& pod) {
  const auto nominated = cache_->nominations.find(pod->meta.uid);
  if (nominated != cache_->nominations.end() && nominated->second->name == pod->nominated_node) {
    return;
  }
  remove_nominee(pod->meta.uid);
  if (!pod->nominated_node.empty()) {
    cache_->add_nomination(cache_->ensure_node_info(pod->nominated_node),
                           {.pod = pod, .pod_class = cache_->pod_classes.of(pod)});
  }
}

void Cluster::remove_nominee(const Uid& uid) {
  if (const auto nominated = cache_->nominations.find(uid);
      nominated != cache_->nominations.end()) {
    cache_->events.note_freed(*nominated->second);
    cache_->remove_nomination(uid);
  }
}

void Cluster::set_pod_group(const GroupId& id, std::optional<std::size_t> minimum) {
  if (minimum) {
    cache_->pod_groups[id] = *minimum;
  } else {
    cache_->pod_groups.erase(id);
  }
}

void Cluster::keep_room(const std::string& holder, std::vector<KeptRoom> rooms) {
  const auto known = cache_->kept_rooms.find(holder);
  if (known == cache_->kept_rooms.end() ? rooms.empty() : known->second == rooms) {
    return;
  }
  for (const KeptRoom& room : cache_->set_kept_rooms(holder, std::move(rooms))) {
    if (const NodeInfo* node_info = cache_->find_node_info(room.node)) {
      cache_->events.note_freed(*node_info);
    }
  }
}

void Cluster::set_emptied(const std::string& node, bool emptied) {
  if (NodeInfo* node_info = cache_->find_node_info(node)) {
    node_info->emptied = emptied;
  }
}

void Cluster::mark_stuck(const Pod& pod) {
  const NodeInfo* node_info = cache_->find_node_info(pod.node);
  if (node_info != nullptr && node_info->usage.find(pod.meta.uid)) {
    cache_->terminations.give_up_on(pod);
    cache_->events.note_freed(*node_info);
  }
}

void Cluster::note_images(const Pod& pod) {
  if (NodeInfo* node_info = cache_->find_node_info(pod.node)) {
    node_info->shown_images.note(pod);
  }
}

void Cluster::set_image_hints(const std::string& revision, ImageHints hints) {
  if (hints == ImageHints()) {
    cache_->image_hints.erase(revision);
  } else {
    cache_->image_hints[revision] = std::move(hints);
  }
}

bool Cluster::has_image(const std::string& node, ImageId image) const {
  const NodeInfo* node_info = cache_->find_node_info(node);
  return node_info != nullptr && node_info->has_image(image);
}

std::map<std::string, std::int64_t> Cluster::count_by_node(const std::string& revision) const {
  packing::PodClasses::List classes;
  cache_->pod_classes.find_revision(revision, classes);
  std::map<std::string, std::int64_t> counts;
  for (const packing::PodClass* pod_class : classes) {
    if (pod_class->revision == revision && !pod_class->sample->terminating()) {
      for (const auto& [node_info, pods] : pod_class->placed) {
        counts[node_info->name] += pods;
      }
    }
  }
  return counts;
}

std::string Cluster::nominated_node(const Uid& pod) const {
  const auto found = cache_->nominations.find(pod);
  return found == cache_->nominations.end() ? "" : found->second->name;
}

Shared<Node> Cluster::node(const std::string& name) const {
  const NodeInfo* node_info = cache_->find_node_info(name);
  return node_info != nullptr ? node_info->node : nullptr;
}

std::vector<Shared<Node>> Cluster::nodes() const {
  std::vector<Shared<Node>> nodes;
  for (const auto& [name, node_info] : cache_->node_infos) {
    if (node_info.node) {
      nodes.push_back(node_info.node);
    }
  }
  return nodes;
}

std::vector<AssignedPod> Cluster::assigned_pods(const std::string& node) const {
  std::vector<AssignedPod> assigned_pods;
  if (const NodeInfo* node_info = cache_->find_node_info(node)) {
    for (const auto& pod_info : node_info->usage.pods) {
      assigned_pods.push_back({pod_info->uid, pod_info->requests, pod_info->pod});
    }
  }
  std::sort(assigned_pods.begin(), assigned_pods.end(),
            [](const AssignedPod& left, const AssignedPod& right) { return left.uid < right.uid; });
  return assigned_pods;
}

std::int64_t Cluster::count_workload_pods(const std::string& node) const {
  const NodeInfo* node_info = cache_->find_node_info(node);
  if (node_info == nullptr) {
    return 0;
  }
  return std::ranges::count_if(node_info->usage.pods, [](const Shared<PodInfo>& pod_info) {
    return !pod_info->is_node_bound() && (!pod_info->pod || !pod_info->pod->terminating());
  });
}

Resources Cluster::used(const std::string& node) const {
  Resources used;
  if (const NodeInfo* node_info = cache_->find_node_info(node)) {
    for (const auto& pod_info : node_info->usage.pods) {
      used += pod_info->requests.resources;
    }
  }
  return used;
}

std::vector<std::string> Cluster::dra_resources() const { return cache_->dra_resources(); }

bool Cluster::fits_elsewhere(const Pod& pod, const std::set<std::string>& except) const {
  Pod replacement = pod;
  replacement.meta.deletion_requested_at.reset();
  std::erase_if(replacement.volume_claims, [](const PodVolumeClaim& use) { return use.ephemeral; });
  const Shared<Pod> shared = share(std::move(replacement));

  packing::CycleState state(*cache_, shared, cache_->pod_classes.of(shared));
  if (state.prefilter_failure) {
    return false;
  }
  const NodeInfo* home = cache_->find_node_info(pod.node);
  packing::NodeUsage home_without_it = home != nullptr ? home->usage : packing::NodeUsage();
  if (const Shared<PodInfo> original = home_without_it.find(pod.meta.uid)) {
    home_without_it.remove(*original);
    state.remove_pod(*original, *home);
  }
  return std::any_of(cache_->node_infos.begin(), cache_->node_infos.end(), [&](const auto& entry) {
    const NodeInfo& node_info = entry.second;
    return node_info.node && !except.contains(node_info.name) &&
           !run_filters(state, node_info, &node_info == home ? home_without_it : node_info.usage);
  });
}

}  // namespace stowage
