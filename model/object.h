#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/labels.h"
#include "model/shared_text.h"
#include "model/shared_value.h"
#include "model/time.h"

namespace stowage {

// Records are immutable once read, and shared between caches, plans and threads.
template <class T>
using Shared = std::shared_ptr<const T>;

template <class T>
[[nodiscard]] Shared<T> share(T value) {
  return std::make_shared<const T>(std::move(value));
}

template <class... Handlers>
struct Overloaded : Handlers... {
  using Handlers::operator()...;
};
template <class... Handlers>
Overloaded(Handlers...) -> Overloaded<Handlers...>;

using Uid = std::string;
using ResourceVersion = std::string;  // Opaque: compare for equality only.

inline constexpr std::string_view stowage_api_version = "stowage.dev/v1";
inline constexpr std::string_view stowage_scheduler = "stowage";

enum class Kind {
  Pod,
  Node,
  Namespace,
  PodEvent,  // A core Event about a pod.
  Deployment,
  Job,
  ControllerRevision,
  StockDeployment,  // Of apps/v1.
  ReplicaSet,
  StatefulSet,
  DaemonSet,
  StockJob,  // Of batch/v1.
  CronJob,
  MoveRecord,  // Stored as a ControllerRevision.
  NodeLedger,
  Lease,
  WebhookConfiguration,
  PodDisruptionBudget,
  PersistentVolumeClaim,
  PersistentVolume,
  StorageClass,
  CsiNode,
  CsiDriver,
  VolumeAttachment,
  DeviceClass,
  CsiStorageCapacity,
  LimitRange,
  CoschedulingPodGroup,
  VolcanoPodGroup,
  ReplicaSetTemplate,  // A ReplicaSet, read for its template.
};

struct KindNames {
  std::string_view api_version;  // "apps/v1"
  std::string_view kind;         // "ControllerRevision"
  std::string_view plural;       // "controllerrevisions"
  bool namespaced;
  bool optional = false;  // Some supported servers lack it, and then there are none.
};
[[nodiscard]] const KindNames& names_of(Kind kind);

struct ObjectKey {
  std::string ns;  // Empty if cluster-scoped.
  std::string name;

  [[nodiscard]] std::string text() const { return ns.empty() ? name : ns + '/' + name; }
  auto operator<=>(const ObjectKey&) const = default;
};

// The ownerReference that has `controller: true`.
struct OwnerReference {
  std::string api_version;
  std::string kind;
  std::string name;
  Uid uid;

  [[nodiscard]] bool is(Kind wanted) const;
  bool operator==(const OwnerReference&) const = default;
};

struct ObjectMeta {
  std::string ns;
  std::string name;
  Uid uid;
  ResourceVersion resource_version;
  std::int64_t generation = 0;
  WallTime created;
  std::optional<WallTime> deletion_requested_at;  // deletionTimestamp, less the grace period.
  Labels labels;
  Labels annotations;  // Only those for which is_kept_annotation holds.
  std::vector<std::string> finalizers;
  SharedValue<OwnerReference> controller;
  SharedText decode_error;  // Why part of the object could not be read; empty if all of it could.

  [[nodiscard]] ObjectKey key() const { return {ns, name}; }
  [[nodiscard]] bool has_finalizer(std::string_view finalizer) const;
  [[nodiscard]] bool owned_by(const ObjectMeta& other) const {
    return controller && controller->uid == other.uid;
  }
  bool operator==(const ObjectMeta&) const = default;
};

[[nodiscard]] OwnerReference as_owner(Kind kind, const ObjectMeta& meta);

// Annotations can be large, so caches keep only the families that Stowage reads.
[[nodiscard]] bool is_kept_annotation(std::string_view name);

}  // namespace stowage
