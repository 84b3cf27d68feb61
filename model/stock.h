#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/condition.h"
#include "model/health.h"
#include "model/job.h"
#include "model/object.h"

namespace stowage {

// Kubernetes' own workload kinds, as far as health needs them. A cluster has very many, so these
// records hold no labels, a template only during a rollout, and of the annotations only the
// settings below.

inline constexpr std::string_view healthy_deadline_annotation = "stowage.dev/healthy-deadline";
inline constexpr std::string_view image_pull_deadline_annotation =
    "stowage.dev/image-pull-deadline";
inline constexpr std::string_view image_error_grace_annotation = "stowage.dev/image-error-grace";
inline constexpr std::string_view placement_strategy_annotation = "stowage.dev/placement-strategy";
inline constexpr std::string_view pull_ahead_annotation = "stowage.dev/pull-ahead";

// What pulling ahead needs of a workload whose status says that it still has old pods. With
// Recreate there is none, since the new revision shows only as all its pods are created.
struct StockRollout {
  PodTemplate pod_template;
  Selector selector;
  // These are a Deployment's.
  std::int64_t replicas = 0;
  std::int64_t max_surge = 0;
  std::int64_t max_unavailable = 0;
  std::string create_failure;  // The message of its condition ReplicaFailure.
};

struct StockDeployment {
  static constexpr Kind kind = Kind::StockDeployment;

  ObjectMeta meta;
  std::int64_t revision = 0;  // That of its newest ReplicaSet.
  std::int64_t observed_generation = 0;
  bool paused = false;
  Duration min_ready{};
  std::optional<Duration> progress_deadline;
  std::optional<Condition> progressing;
  Shared<StockRollout> rollout;
  std::int32_t replicas = 1;
  std::int32_t max_unavailable = 0;  // In pods.
  bool recreate = false;
};

struct ReplicaSet {
  static constexpr Kind kind = Kind::ReplicaSet;

  ObjectMeta meta;
  std::int64_t revision = 0;  // Given by its Deployment.
  std::int32_t replicas = 0;
  Duration min_ready{};
  std::string template_scheduler;
};

// It is read when it is needed, and is never cached.
struct ReplicaSetTemplate {
  static constexpr Kind kind = Kind::ReplicaSetTemplate;

  ObjectMeta meta;
  PodTemplate pod_template;
};

struct StatefulSet {
  static constexpr Kind kind = Kind::StatefulSet;

  ObjectMeta meta;
  std::int32_t replicas = 1;
  std::int32_t first_ordinal = 0;
  bool parallel = false;   // Its podManagementPolicy.
  bool on_delete = false;  // Its update strategy, which is otherwise RollingUpdate.
  // Counted from the first ordinal. Empty without `rollingUpdate`, which is not the same as 0.
  std::optional<std::int32_t> partition;
  bool has_host_path = false;  // Among its template's volumes.
  Duration min_ready{};
  std::string template_scheduler;

  std::int64_t observed_generation = 0;
  std::string current_revision;
  std::string update_revision;
  std::int32_t current_replicas = 0;
  std::int32_t ready_replicas = 0;
  Shared<StockRollout> rollout;
};

struct DaemonSet {
  static constexpr Kind kind = Kind::DaemonSet;

  ObjectMeta meta;
  std::string template_generation;  // Its newest pods have this as pod-template-generation.
  Duration min_ready{};
  std::string template_scheduler;
  Shared<StockRollout> rollout;
};

struct StockJob {
  static constexpr Kind kind = Kind::StockJob;

  ObjectMeta meta;
  bool suspend = false;
  bool managed_elsewhere = false;  // `managedBy` names another controller than the stock one.
  bool work_queue = false;         // It has no `completions`.
  std::int32_t backoff_limit = 6;
  std::optional<std::int32_t> backoff_limit_per_index;
  std::vector<FailureRule> failure_rules;

  std::int32_t active = 0;
  std::int32_t ready = 0;
  std::int64_t succeeded = 0;  // Both counts include `uncountedTerminatedPods`.
  std::int64_t failed = 0;
  bool outcome_decided = false;  // It has finished, or has a condition that says how it will.
  bool has_been_suspended = false;
  std::optional<Condition> ending;  // Its condition Complete or Failed, once one is true.
};

struct CronJob {
  static constexpr Kind kind = Kind::CronJob;

  ObjectMeta meta;
};

// What health keeps on a stock workload's pod while that is in trouble.
struct HealthAnnotation {
  static constexpr std::string_view name = "stowage.dev/health";

  PodRecord record;
  bool rejected = false;  // Kept for a StatefulSet, whose next revision then replaces the pod.
  bool operator==(const HealthAnnotation&) const = default;
};

// What health must remember of a stock controller's pods after they are gone. A moved pod can't
// hold that, since its replacement may be made much later. It is stored as a ControllerRevision
// that the controller owns, and only for as long as it has something to say.
struct MoveRecord {
  static constexpr Kind kind = Kind::MoveRecord;
  static constexpr std::string_view marker = "stowage.dev/moves";  // A label and an annotation.

  struct Content {
    std::string revision;  // Of the pods that were moved; see revision_id.
    std::vector<Move> moves;
    std::vector<Move> confirmed;
    // Of a Job: its moves so far, and whether a pod that may be gone by now has run.
    std::int64_t pods_moved = 0;
    bool has_run = false;
    Duration clock_offset{};  // Of the times here and on the pods; see WorkloadClock.
    bool operator==(const Content&) const = default;
  };

  [[nodiscard]] static ObjectKey key_for(const std::string& ns, const Uid& controller) {
    return {ns, "stowage-moves-" + controller};
  }

  ObjectMeta meta;
  Content content;
};

}  // namespace stowage
