#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/condition.h"
#include "model/object.h"
#include "model/resources.h"
#include "model/workload.h"

namespace stowage {

struct Deployment;
struct Job;
struct Lease;
struct NodeLedger;
struct HealthAnnotation;
struct MoveRecord;

// The object that a write is aimed at. The UID is always a precondition, and the version if set.
struct ObjectRef {
  Kind kind = Kind::Pod;
  ObjectKey key;
  Uid uid;
  ResourceVersion version;
  bool operator==(const ObjectRef&) const = default;
};

template <class T>
[[nodiscard]] ObjectRef any_version_of(const T& object) {
  return {T::kind, object.meta.key(), object.meta.uid, {}};
}
template <class T>
[[nodiscard]] ObjectRef this_version_of(const T& object) {
  return {T::kind, object.meta.key(), object.meta.uid, object.meta.resource_version};
}

// What makes a pod from a template a pull pod; see model/pull_pod.h.
struct PullPodSpec {
  std::string node;
  std::vector<std::string> images;  // Each gets one container, with these requests and limits.
  Resources requests;
  Resources limits;
};

// A pod from a template. It is given `schedulerName: stowage` unless the template names a
// scheduler other than the default one or a node, or uses what only kube-scheduler can judge.
struct CreatePod {
  ObjectKey key;
  OwnerReference owner;
  PodTemplate pod_template;
  Labels labels;  // These three add to the template's.
  Labels annotations;
  std::vector<std::string> finalizers;
  std::string hostname;  // Empty: as in the template.
  Labels environment;    // For every container that doesn't define the name itself.
  std::vector<std::string> dra_resources;  // The extended resources that DeviceClasses offer.
  std::optional<PullPodSpec> pull;
};

// A Stowage Job that checks a canary step.
struct CreateJob {
  ObjectKey key;
  OwnerReference owner;
  Shared<std::string> spec;  // JSON.
  Labels environment;        // As in CreatePod.
};

struct CreateRevision {
  ControllerRevision revision;
};

struct RenumberRevision {
  ObjectRef revision;
  std::int64_t number = 0;
};

struct Delete {
  ObjectRef target;  // Its dependents go in the background.
};

// Deletes a pod through the Eviction API, which refuses if a PodDisruptionBudget forbids that.
struct Evict {
  ObjectRef pod;
};

// An empty value removes the label or annotation.
using MetadataEdits = std::vector<std::pair<std::string, std::optional<std::string>>>;

// Finalizers and owners can be edited only on built-in kinds, which take strategic merge patches.
struct EditMetadata {
  ObjectRef target;
  MetadataEdits labels;
  MetadataEdits annotations;
  std::optional<std::string> add_finalizer;
  std::optional<std::string> remove_finalizer;
  std::optional<OwnerReference> add_owner;
  std::optional<Uid> remove_owner;
};

// Replaces the whole status with the object's, on condition of the object's version.
struct WriteDeploymentStatus {
  Shared<Deployment> deployment;
};
struct WriteJobStatus {
  Shared<Job> job;
};

// Replaces one condition of a stock Deployment or Job, and leaves the rest of its status alone.
struct SetStockCondition {
  ObjectRef workload;
  Condition condition;
};

struct WriteHealthAnnotation {
  ObjectRef pod;
  Shared<HealthAnnotation> annotation;  // Null removes it.
};

struct Bind {
  ObjectRef pod;
  std::string node;
};

struct EditPodStatus {
  ObjectRef pod;
  std::optional<Condition> condition;         // Replaces the one of its type.
  std::optional<std::string> nominated_node;  // "" clears it.
};

// Points a PersistentVolume's claimRef at a claim; the stock controller completes the binding.
struct ReserveVolume {
  ObjectRef volume;
  ObjectRef claim;
};

// These create the object if its version is empty, and else replace that version.
struct WriteLedger {
  Shared<NodeLedger> ledger;
};
struct WriteMoveRecord {
  Shared<MoveRecord> record;
};
struct WriteLease {
  Shared<Lease> lease;
};

// Sets the caBundle of some webhooks of a MutatingWebhookConfiguration, and edits its annotations.
struct WriteCaBundle {
  ObjectRef configuration;
  std::vector<std::string> webhooks;
  std::string ca_bundle;
  MetadataEdits annotations;
};

enum class EventType { Normal, Warning };

// What an Event says.
struct Event {
  EventType event_type = EventType::Normal;
  std::string reason;
  std::string message;
  bool operator==(const Event&) const = default;
};

// Creates a core Event, or with a count above 1 updates it.
struct WriteEvent {
  ObjectKey key;
  ObjectRef about;
  Event event;
  std::int32_t count = 1;
  WallTime first_seen;
  WallTime last_seen;
  // If set, the Event is about this controller of `about`, which may be of any kind.
  std::optional<OwnerReference> controller;
};

using Write = std::variant<CreatePod, CreateRevision, RenumberRevision, Delete, EditMetadata,
                           WriteDeploymentStatus, WriteJobStatus, Bind, EditPodStatus,
                           ReserveVolume, WriteLedger, WriteLease, WriteEvent, SetStockCondition,
                           WriteHealthAnnotation, WriteMoveRecord, WriteCaBundle, CreateJob, Evict>;

// The object that `write` creates or changes. A new one has no UID.
[[nodiscard]] ObjectRef target_of(const Write& write);

}  // namespace stowage
