#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "model/disruption_budget.h"
#include "model/node.h"
#include "model/pod.h"
#include "model/pod_group.h"
#include "model/storage.h"

namespace stowage {
namespace packing {
struct Cache;
}  // namespace packing

// How long past its grace period a terminating pod's room is still counted on.
inline constexpr Duration termination_allowance = 30s;

// A pod that holds room on a node, by being bound there or by a live reservation.
struct AssignedPod {
  Uid uid;
  PodRequests requests;  // The larger of what is reserved and what is observed.
  Shared<Pod> pod;       // It may still be unbound. Null if only its reservation has been seen.
};

// Calls `visit` with a null pointer to each type of record that Cluster::set takes.
template <class Visit>
void for_each_cluster_record(Visit visit) {
  std::apply(
      [&](const auto&... records) { (visit(records), ...); },
      std::tuple<Shared<Node>, Shared<Namespace>, Shared<PodDisruptionBudget>,
                 Shared<PersistentVolumeClaim>, Shared<PersistentVolume>, Shared<StorageClass>,
                 Shared<CsiNode>, Shared<CsiDriver>, Shared<CsiStorageCapacity>,
                 Shared<VolumeAttachment>, Shared<DeviceClass>>());
}

// A node's record of failing pods, as far as it bears on placement.
struct NodeFaultLevels {
  enum class Level {
    Sound,
    HadFailure,  // A pod has failed there: it ranks after the nodes that the pod likes as well.
    Suspect,     // A recent rejection, eviction or move: it ranks after sound nodes.
    Faulty,      // It ranks last.
    Probation,   // It ranks last, and takes affected pods one at a time until one is Ready.
  };

  Level for_all = Level::Sound;
  std::map<std::string, Level> by_revision;  // See revision_id. The worse of the two applies.
  bool ledger_unusable = false;              // Its ledger can't be read or written: no new pods.
  bool operator==(const NodeFaultLevels&) const = default;
};

// What pulling ahead asks of the placement of one revision's pods.
struct ImageHints {
  struct PlannedNode {
    std::int64_t pods = 0;  // It is preferred until it has so many of them.
    bool has_images = false;
    bool operator==(const PlannedNode&) const = default;
  };

  std::map<std::string, PlannedNode> nodes;
  // A kubelet pulls one image at a time, so even a small one can wait long behind a pull ahead.
  bool counts_small_images = false;
  Duration pull_time{};  // So long it is worth waiting for room on one of the nodes.
  bool operator==(const ImageHints&) const = default;
};

// Room on a node that no other pod may take, unless it has a higher priority than `pod`.
struct KeptRoom {
  enum class For {
    Pod,       // `pod` itself, which is waiting.
    Group,     // Any member of its group.
    Revision,  // Any pod of its revision.
  };

  Shared<Pod> pod;  // It gives the size.
  std::string node;
  For kept_for = For::Pod;
  bool operator==(const KeptRoom&) const = default;
};

// The minimum of a group that needs all its members.
inline constexpr std::size_t every_member = SIZE_MAX;

// The scheduler's view of the cluster, which the caller keeps current one change at a time. Changes
// may come in any order: a pod or a fault may come before its node, or after the node is gone.
class Cluster {
 public:
  Cluster();
  ~Cluster();

  void set(Shared<Node> node);
  void set(const Shared<Namespace>& ns);
  void set(const Shared<PodDisruptionBudget>& budget);
  void set(const Shared<PersistentVolumeClaim>& claim);
  void set(const Shared<PersistentVolume>& volume);
  void set(const Shared<StorageClass>& storage_class);
  void set(const Shared<CsiNode>& node);
  void set(const Shared<CsiDriver>& driver);
  void set(const Shared<CsiStorageCapacity>& capacity);
  void set(const Shared<VolumeAttachment>& attachment);
  void set(const Shared<DeviceClass>& device_class);
  // Whether a claim may be matched to a volume that exists, which needs permission to patch it.
  void set_binds_volumes(bool binds);
  void remove(Kind kind, const ObjectKey& key);

  // Adds or updates. While rival reservations last, one pod can be on two nodes.
  void set_assigned_pod(const std::string& node, AssignedPod assigned_pod);
  void remove_assigned_pod(const std::string& node, const Uid& uid);
  void set_fault_levels(const std::string& node, NodeFaultLevels fault_levels);
  // Another scheduler's unbound pod: room is kept on its nominated node, if it has one.
  void set_nominee(const Shared<Pod>& pod);
  void remove_nominee(const Uid& uid);
  // For preemption, which takes a group whole. Without a minimum, the group does not exist.
  void set_pod_group(const GroupId& id, std::optional<std::size_t> minimum);
  // Replaces all that is kept under that holder's name.
  void keep_room(const std::string& holder, std::vector<KeptRoom> rooms);
  // Such a node ranks after the others.
  void set_emptied(const std::string& node, bool emptied);
  // Its room is no longer counted on: for good if it is terminating, and else for a minute.
  void mark_stuck(const Pod& pod);
  // Learns from a bound pod which images its node has. Assigned pods are learnt from anyway.
  void note_images(const Pod& pod);
  // See revision_id. Default hints remove the revision's.
  void set_image_hints(const std::string& revision, ImageHints hints);

  [[nodiscard]] Shared<Node> node(const std::string& name) const;  // Null if there is none.
  [[nodiscard]] std::vector<Shared<Node>> nodes() const;           // By name.
  [[nodiscard]] std::vector<AssignedPod> assigned_pods(const std::string& node) const;
  // Those that keep the node in use: they neither come with it, nor are terminating.
  [[nodiscard]] std::int64_t count_workload_pods(const std::string& node) const;
  [[nodiscard]] Resources used(const std::string& node) const;
  [[nodiscard]] bool has_image(const std::string& node, ImageId image) const;
  // How many pods of the revision each node has or has reserved, without terminating ones.
  [[nodiscard]] std::map<std::string, std::int64_t> count_by_node(
      const std::string& revision) const;
  // Where room is held for a waiting pod; empty if nowhere.
  [[nodiscard]] std::string nominated_node(const Uid& pod) const;
  // The extended resources that DeviceClasses offer, and that only kube-scheduler can allocate.
  [[nodiscard]] std::vector<std::string> dra_resources() const;

  // Whether a replacement for `pod`, once that is gone, would fit now on a node not in `except`.
  // It moves no pod, so an exception leaves the cluster as it was.
  [[nodiscard]] bool fits_elsewhere(const Pod& pod, const std::set<std::string>& except) const;

  // For the packer's own use.
  [[nodiscard]] packing::Cache& cache() const { return *cache_; }

 private:
  std::unique_ptr<packing::Cache> cache_;
};

}  // namespace stowage
