#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "packer/cache/node_images.h"
#include "packer/cache/pod_class.h"
#include "packer/cache/resource_vector.h"
#include "packer/cluster.h"
#include "packer/result.h"

namespace stowage::packing {

struct NodeClass;
struct Domain;
struct TopologyKey;

// A pod on a node, with what the scheduler has worked out about it.
struct PodInfo : AssignedPod {
  ResourceVector request{};
  std::shared_ptr<PodClass> pod_class;  // Null without a pod.
  std::vector<VolumeChoice> volumes;
  std::uint64_t arrival = 0;  // Pods are numbered in the order in which they came to a node.

  // Whether it comes with the node, so that it alone does not make the node count as in use.
  [[nodiscard]] bool is_node_bound() const;
  // Whether it will end by itself.
  [[nodiscard]] bool will_terminate() const;
};

// The pods on a node, and their sums. Preemption tries out copies that lack some of the pods.
struct NodeUsage {
  std::vector<Shared<PodInfo>> pods;
  ResourceVector requested{};
  ResourceVector non_zero_requested{};  // A missing CPU or memory request counts a little here.
  std::size_t workload_pods = 0;        // Those that are not bound to the node.

  void add(Shared<PodInfo> pod_info);
  void remove(const PodInfo& pod_info);
  [[nodiscard]] Shared<PodInfo> find(const Uid& uid) const;
};

// Room that is held on a node for a pod that is not there yet.
struct Nomination {
  enum class Reason {
    Preemption,  // It has preempted there. Only a higher priority may take the room.
    Starvation,  // It has waited longest. An older pod may take the room too.
    Kept,        // See KeptRoom.
  };

  Reason reason = Reason::Preemption;
  Shared<Pod> pod;
  std::shared_ptr<PodClass> pod_class;
  WallTime since;
  std::vector<Shared<Pod>> victims;  // Those that are to be deleted for it. A group goes whole.
  KeptRoom kept;                     // Set if that is the reason.
};

// All that is known under one node name. It outlives the Node object while anything refers to it.
struct NodeInfo {
  std::string name;
  Shared<Node> node;  // Null if there is no such node.
  NodeUsage usage;
  std::vector<Nomination> nominations;
  NodeFaultLevels fault_levels;
  // Those with a pod that became Ready here since `fault_levels` last changed. "" stands for any.
  std::set<std::string> ready_revisions;
  ShownImages shown_images;
  bool emptied = false;  // Repacking is emptying it, or has just done so.

  // Kept by NodeIndex, while there is a node.
  NodeClass* node_class = nullptr;
  std::vector<std::pair<const TopologyKey*, const Domain*>> domains;
  ResourceVector free{};
  std::size_t bucket = 0;
  std::int64_t tightest = 0;  // The least share that is free of any resource.
  std::int64_t load = 0;      // The shares of CPU and memory in use, added up.

  [[nodiscard]] const Domain* domain(const TopologyKey* key) const {
    for (const auto& [known, domain] : domains) {
      if (known == key) {
        return domain;
      }
    }
    return nullptr;
  }
  [[nodiscard]] bool has_image(ImageId image) const {
    return (node && lists_image(*node, image)) || shown_images.contains(image);
  }
  [[nodiscard]] NodeFaultLevels::Level level_for(const std::string& revision) const;
};

}  // namespace stowage::packing
