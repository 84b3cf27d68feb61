#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/condition.h"
#include "model/constraints.h"
#include "model/object.h"
#include "model/resources.h"
#include "model/shared_text.h"
#include "model/shared_value.h"

namespace stowage {

inline constexpr std::string_view template_hash_label = "pod-template-hash";
// Comma-separated nodes that this pod's predecessors were moved from. They rank last.
inline constexpr std::string_view tried_nodes_annotation = "stowage.dev/tried-nodes";

enum class Protocol { Tcp, Udp, Sctp };

struct HostPort {
  std::uint16_t port = 0;
  Protocol protocol = Protocol::Tcp;
  std::string ip;  // Empty: every address.

  [[nodiscard]] bool clashes_with(const HostPort& other) const {
    return port == other.port && protocol == other.protocol &&
           (ip.empty() || other.ip.empty() || ip == other.ip);
  }
  bool operator==(const HostPort&) const = default;
};

// What a pod takes from its node.
struct PodRequests {
  Resources resources;  // Includes the one of `pods` that every pod takes.
  std::vector<HostPort> ports;

  void raise_to(const PodRequests& other);  // The larger requests, and the ports of both.
  bool operator==(const PodRequests&) const = default;
};

enum class ContainerRole { Init, Sidecar, App };

struct Waiting {
  std::string reason;  // Empty until the kubelet reports.
  std::string message;
  bool operator==(const Waiting&) const = default;
};
struct Running {
  WallTime started;
  bool operator==(const Running&) const = default;
};
struct Exited {
  std::int32_t code = 0;
  std::string reason;
  std::optional<WallTime> started;  // Empty if it never ran.
  std::optional<WallTime> finished;
  bool operator==(const Exited&) const = default;
};

// A container's spec, joined with its status.
struct Container {
  SharedText name;
  SharedText image;
  ContainerRole role = ContainerRole::App;
  std::variant<Waiting, Running, Exited> state;
  SharedValue<Exited> last_exit;
  std::int32_t restarts = 0;
  bool past_startup_probe = false;
  bool ready = false;
  bool has_post_start_hook = false;
  bool operator==(const Container&) const = default;
};

struct PodVolumeClaim {
  std::string claim;       // The PersistentVolumeClaim's name; POD-VOLUME if it is ephemeral.
  bool ephemeral = false;  // Then the pod must own the claim.
  bool operator==(const PodVolumeClaim&) const = default;
};

// An inline GCE PD, EBS, iSCSI or RBD disk, which pods on one node cannot freely share.
struct DiskUse {
  std::string id;          // Its type and identity.
  bool shareable = false;  // Read-only, and of a type that allows several readers.
  bool operator==(const DiskUse&) const = default;
};

// A volume as its CSI driver knows it. Each one that is attached counts against the node's limit.
struct CsiVolume {
  std::string driver;  // Empty if no CSI driver serves it.
  std::string handle;
  auto operator<=>(const CsiVolume&) const = default;
};

enum class Phase { Pending, Running, Succeeded, Failed, Unknown };

struct HealthAnnotation;

struct Pod {
  static constexpr Kind kind = Kind::Pod;

  ObjectMeta meta;

  std::string node;  // Empty until it is bound.
  SharedText scheduler;
  PodRequests requests;
  SharedValue<Constraints> constraints;
  std::vector<PodVolumeClaim> volume_claims;
  std::vector<DiskUse> disks;
  std::vector<CsiVolume> migrated_volumes;  // Inline, of in-tree types that CSI drivers now serve.
  std::int32_t priority = 0;
  bool may_preempt = true;
  bool gated = false;
  bool has_resource_claims = false;
  bool has_local_data = false;      // In a host path, an ephemeral volume or an emptyDir on disk.
  bool runs_to_completion = false;  // Its restartPolicy is not Always.
  Duration deletion_grace{};        // How long it was given to end, if it is terminating.

  Phase phase = Phase::Pending;
  SharedText reason;  // status.reason, such as OutOfcpu or Evicted.
  SharedText message;
  SharedText nominated_node;
  std::optional<WallTime> started;  // When the kubelet took it on.
  Conditions conditions;
  std::vector<Container> containers;  // Init containers first, each group in the spec's order.
  Shared<HealthAnnotation> health;    // Only on a stock workload's pod that is in trouble.

  [[nodiscard]] bool bound() const { return !node.empty(); }
  [[nodiscard]] bool terminal() const {
    return phase == Phase::Succeeded || phase == Phase::Failed;
  }
  [[nodiscard]] bool terminating() const { return meta.deletion_requested_at.has_value(); }
  [[nodiscard]] bool active() const { return !terminal() && !terminating(); }
};

[[nodiscard]] std::optional<WallTime> ready_since(const Pod& pod);
[[nodiscard]] std::optional<WallTime> bound_since(const Pod& pod);

// Whether the kubelet refused to admit it, so that it never ran.
[[nodiscard]] bool was_rejected(const Pod& pod);

// Names the pods of one controller and one template; a pod without a controller stands alone.
[[nodiscard]] std::string revision_id(const Pod& pod);
[[nodiscard]] std::string revision_id(const Uid& workload, std::string_view template_hash);

// A core Event about a pod.
struct PodEvent {
  static constexpr Kind kind = Kind::PodEvent;

  ObjectMeta meta;
  Uid pod;
  std::string container;  // From fieldPath; empty if it is about the whole pod.
  std::string reason;
  std::string message;
  std::int32_t count = 1;
  WallTime first_seen;
  WallTime last_seen;
};

}  // namespace stowage
