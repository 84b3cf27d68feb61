#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/constraints.h"
#include "model/object.h"
#include "model/pod.h"
#include "model/resources.h"

namespace stowage {

inline constexpr std::string_view selected_node_annotation = "volume.kubernetes.io/selected-node";

enum class AccessMode { ReadWriteOnce, ReadOnlyMany, ReadWriteMany, ReadWriteOncePod };
enum class VolumeMode { Filesystem, Block };

// A PersistentVolumeClaim.
struct PersistentVolumeClaim {
  static constexpr Kind kind = Kind::PersistentVolumeClaim;

  ObjectMeta meta;
  std::string storage_class;
  std::string attributes_class;
  std::string volume;
  Amount size = 0;
  std::vector<AccessMode> access_modes;
  VolumeMode mode = VolumeMode::Filesystem;
  std::optional<Selector> selector;
  bool lost = false;

  [[nodiscard]] bool bound() const {
    return !volume.empty() && meta.annotations.get("pv.kubernetes.io/bind-completed");
  }
};

// A PersistentVolume.
struct PersistentVolume {
  static constexpr Kind kind = Kind::PersistentVolume;

  ObjectMeta meta;
  std::string storage_class;
  std::string attributes_class;
  Amount size = 0;
  std::vector<AccessMode> access_modes;
  VolumeMode mode = VolumeMode::Filesystem;
  std::optional<NodeTerms> required_nodes;
  std::optional<ObjectKey> claim;  // claimRef
  Uid claim_uid;                   // May be empty although `claim` is set.
  bool available = true;           // The phase is Available.
  bool local = false;              // Its data is on one node.
  CsiVolume csi;

  // Of an in-tree type: its plugin, and the node affinity that holds where that has been migrated.
  std::string in_tree_plugin;
  std::optional<NodeTerms> migrated_required_nodes;
};

struct StorageClass {
  static constexpr Kind kind = Kind::StorageClass;

  ObjectMeta meta;
  std::string provisioner;
  std::string driver;  // The provisioner, or the CSI driver that serves an in-tree one.
  bool waits_for_consumer = false;
  NodeTerms allowed_topologies;  // Empty: anywhere.
};

struct CsiNode {
  static constexpr Kind kind = Kind::CsiNode;

  ObjectMeta meta;
  std::map<std::string, std::optional<std::int64_t>> drivers;  // With their attach limits.
  std::vector<std::string> migrated_plugins;
};

struct CsiDriver {
  static constexpr Kind kind = Kind::CsiDriver;

  ObjectMeta meta;
  bool reports_capacity = false;
  bool required_on_node = false;  // preventPodSchedulingIfMissing
};

struct VolumeAttachment {
  static constexpr Kind kind = Kind::VolumeAttachment;

  ObjectMeta meta;
  std::string node;
  std::string volume;  // Empty for an inline one.
};

// A CSIStorageCapacity.
struct CsiStorageCapacity {
  static constexpr Kind kind = Kind::CsiStorageCapacity;

  ObjectMeta meta;
  std::string storage_class;
  std::optional<Selector> nodes;  // Empty: no node.
  Amount largest_volume = 0;      // maximumVolumeSize, else capacity.
};

}  // namespace stowage
