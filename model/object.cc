#include "model/object.h"

#include <algorithm>
#include <array>

namespace stowage {

const KindNames& names_of(Kind kind) {
  static constexpr auto names = std::to_array<KindNames>({
      {"v1", "Pod", "pods", true},
      {"v1", "Node", "nodes", false},
      {"v1", "Namespace", "namespaces", false},
      {"v1", "Event", "events", true},
      {stowage_api_version, "Deployment", "deployments", true},
      {stowage_api_version, "Job", "jobs", true},
      {"apps/v1", "ControllerRevision", "controllerrevisions", true},
      {"apps/v1", "Deployment", "deployments", true},
      {"apps/v1", "ReplicaSet", "replicasets", true},
      {"apps/v1", "StatefulSet", "statefulsets", true},
      {"apps/v1", "DaemonSet", "daemonsets", true},
      {"batch/v1", "Job", "jobs", true},
      {"batch/v1", "CronJob", "cronjobs", true},
      {"apps/v1", "ControllerRevision", "controllerrevisions", true},
      {stowage_api_version, "NodeLedger", "nodeledgers", false},
      {"coordination.k8s.io/v1", "Lease", "leases", true},
      {"admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration",
       "mutatingwebhookconfigurations", false},
      {"policy/v1", "PodDisruptionBudget", "poddisruptionbudgets", true},
      {"v1", "PersistentVolumeClaim", "persistentvolumeclaims", true},
      {"v1", "PersistentVolume", "persistentvolumes", false},
      {"storage.k8s.io/v1", "StorageClass", "storageclasses", false},
      {"storage.k8s.io/v1", "CSINode", "csinodes", false},
      {"storage.k8s.io/v1", "CSIDriver", "csidrivers", false},
      {"storage.k8s.io/v1", "VolumeAttachment", "volumeattachments", false},
      {"resource.k8s.io/v1", "DeviceClass", "deviceclasses", false, true},
      {"storage.k8s.io/v1", "CSIStorageCapacity", "csistoragecapacities", true},
      {"v1", "LimitRange", "limitranges", true},
      {"scheduling.x-k8s.io/v1alpha1", "PodGroup", "podgroups", true, true},
      {"scheduling.volcano.sh/v1beta1", "PodGroup", "podgroups", true, true},
      {"apps/v1", "ReplicaSet", "replicasets", true},
  });
  return names.at(static_cast<std::size_t>(kind));
}

bool OwnerReference::is(Kind wanted) const {
  return kind == names_of(wanted).kind && api_version == names_of(wanted).api_version;
}

bool ObjectMeta::has_finalizer(std::string_view finalizer) const {
  return std::find(finalizers.begin(), finalizers.end(), finalizer) != finalizers.end();
}

OwnerReference as_owner(Kind kind, const ObjectMeta& meta) {
  const KindNames& names = names_of(kind);
  return {std::string(names.api_version), std::string(names.kind), meta.name, meta.uid};
}

bool is_kept_annotation(std::string_view name) {
  static constexpr auto prefixes = std::to_array<std::string_view>(
      {"stowage.dev/", "batch.kubernetes.io/", "controller.kubernetes.io/", "pv.kubernetes.io/",
       "volume.kubernetes.io/", "volume.beta.kubernetes.io/", "kubernetes.io/change-cause",
       "kubernetes.io/config.mirror", "kueue.x-k8s.io/pod-group-", "kueue.x-k8s.io/podset-",
       "scheduling.k8s.io/group-name", "volcano.sh/task-spec", "karpenter.sh/do-not-disrupt",
       "cluster-autoscaler.kubernetes.io/safe-to-evict",
       "descheduler.alpha.kubernetes.io/prefer-no-eviction"});
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return name.starts_with(prefix); });
}

}  // namespace stowage
