#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "packer/cache/cluster_events.h"
#include "packer/cache/disruption_budgets.h"
#include "packer/cache/node_class.h"
#include "packer/cache/node_info.h"
#include "packer/cache/pod_class.h"
#include "packer/cache/selective_pods.h"
#include "packer/cache/storage.h"
#include "packer/cache/termination_tracker.h"

namespace stowage::packing {

// The scheduler's indexed view of the cluster, which Cluster keeps current. Its own functions raise
// no events, so that a placement can be tried out and undone.
struct Cache {
  PodClasses pod_classes;  // First, since it must outlive all that holds a PodClass.
  ResourceIndex resource_index;
  std::map<std::string, NodeInfo, std::less<>> node_infos;
  NodeIndex nodes;
  Namespaces namespaces;
  Storage storage;
  std::map<std::string, Shared<DeviceClass>> device_classes;
  DisruptionBudgets budgets;
  TerminationTracker terminations;
  SelectivePods selective_pods;
  std::map<GroupId, std::size_t> pod_groups;  // The minimum of each that an object defines.
  LargeImages large_images;
  std::map<std::string, ImageHints> image_hints;  // By revision.

  std::unordered_map<Uid, NodeInfo*> nominations;           // By pod.
  std::map<std::string, std::vector<KeptRoom>> kept_rooms;  // By holder. Each is a nomination.
  std::map<std::int32_t, std::size_t> priorities;           // How many placed pods have each.
  std::size_t pods_that_will_terminate = 0;
  std::uint64_t last_arrival = 0;  // See PodInfo::arrival.

  ClusterEvents events;
  std::uint64_t steps = 0;  // The work done so far. One step is about one look at a node or a pod.

  NodeInfo& ensure_node_info(const std::string& name);
  [[nodiscard]] NodeInfo* find_node_info(std::string_view name);
  void forget_if_unused(NodeInfo& node_info);
  void set_node(NodeInfo& node_info, Shared<Node> node);

  void add_pod(NodeInfo& node_info, Shared<PodInfo> pod_info);
  void remove_pod(NodeInfo& node_info, const Shared<PodInfo>& pod_info);

  void add_nomination(NodeInfo& node_info, Nomination nomination);
  // Returns the node that the pod was nominated to, if any.
  std::optional<std::string> remove_nomination(const Uid& pod);

  // Returns those that the holder had.
  std::vector<KeptRoom> set_kept_rooms(const std::string& holder, std::vector<KeptRoom> rooms);

  // Without terminating ones.
  [[nodiscard]] std::size_t count_placed_members(const GroupId& group) const;
  [[nodiscard]] std::vector<std::string> dra_resources() const;
  [[nodiscard]] bool has_priority_below(std::int32_t priority) const {
    return !priorities.empty() && priorities.begin()->first < priority;
  }
};

}  // namespace stowage::packing
