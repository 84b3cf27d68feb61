#include "adapters/codec/stock.h"

#include <algorithm>
#include <limits>

#include "adapters/codec/common.h"
#include "adapters/codec/deployment.h"
#include "adapters/codec/health.h"
#include "adapters/codec/job.h"
#include "model/text.h"

namespace stowage {
namespace {

ObjectMeta decode_stock_meta(JsonView object) {
  ObjectMeta meta = decode_meta(object["metadata"]);
  meta.labels = {};
  meta.finalizers = {};
  Labels settings;
  for (const std::string_view name :
       {healthy_deadline_annotation, image_pull_deadline_annotation, image_error_grace_annotation,
        placement_strategy_annotation, pull_ahead_annotation}) {
    if (const std::optional<std::string_view> value = meta.annotations.get(name)) {
      settings.set(name, *value);
    }
  }
  meta.annotations = std::move(settings);
  return meta;
}

std::int64_t decode_deployment_revision(JsonView object) {
  return parse_integer(
             object["metadata"]["annotations"]["deployment.kubernetes.io/revision"].view())
      .value_or(0);
}

Duration decode_min_ready(JsonView object) {
  return decode_seconds(object["spec"]["minReadySeconds"]).value_or(0s);
}

std::string decode_template_scheduler(JsonView object) {
  return object["spec"]["template"]["spec"]["schedulerName"].string();
}

RolloutBounds decode_stock_bounds(JsonView spec, std::int64_t replicas) {
  const JsonView rolling = spec["strategy"]["rollingUpdate"];
  return bounds_of({.max_surge = decode_pod_count(rolling["maxSurge"]),
                    .max_unavailable = decode_pod_count(rolling["maxUnavailable"])},
                   replicas);
}

// Null unless the status counts fewer updated pods than pods.
Shared<StockRollout> decode_stock_rollout(JsonView object, std::string_view updated,
                                          std::string_view all) {
  const JsonView spec = object["spec"];
  const JsonView status = object["status"];
  if (status[updated].integer().value_or(0) >= status[all].integer().value_or(0) ||
      spec["strategy"]["type"].view() == "Recreate") {
    return nullptr;
  }
  const std::int64_t replicas = decode_int32(spec["replicas"]).value_or(1);
  const RolloutBounds bounds = decode_stock_bounds(spec, replicas);
  const Conditions conditions =
      decode_conditions(status["conditions"], ConditionStamp::LastUpdateTime);
  const Condition* failure = find_condition(conditions, "ReplicaFailure");
  return share(StockRollout{.pod_template = decode_pod_template(spec["template"]),
                            .selector = decode_selector(spec["selector"]).value_or(Selector()),
                            .replicas = replicas,
                            .max_surge = bounds.ceiling - replicas,
                            .max_unavailable = replicas - bounds.floor,
                            .create_failure = failure == nullptr ? "" : failure->message});
}

JsonDocument parse_annotation(const ObjectMeta& meta, std::string_view name) {
  try {
    const std::optional<std::string_view> text = meta.annotations.get(name);
    return text ? JsonDocument(*text) : JsonDocument();
  } catch (const BadJson&) {
    return {};
  }
}

}  // namespace

StockDeployment decode_stock_deployment(JsonView object) {
  const JsonView spec = object["spec"];
  StockDeployment deployment{
      .meta = decode_stock_meta(object),
      .revision = decode_deployment_revision(object),
      .observed_generation = object["status"]["observedGeneration"].integer().value_or(0),
      .paused = spec["paused"].boolean().value_or(false),
      .min_ready = decode_min_ready(object),
      .rollout = decode_stock_rollout(object, "updatedReplicas", "replicas"),
      .replicas = decode_int32(spec["replicas"]).value_or(1),
      .recreate = spec["strategy"]["type"].view() == "Recreate"};
  deployment.max_unavailable = static_cast<std::int32_t>(
      deployment.replicas - decode_stock_bounds(spec, deployment.replicas).floor);
  // The largest value means that there is no deadline.
  if (decode_int32(spec["progressDeadlineSeconds"]) != std::numeric_limits<std::int32_t>::max()) {
    deployment.progress_deadline = decode_seconds(spec["progressDeadlineSeconds"]).value_or(10min);
  }
  const Conditions conditions =
      decode_conditions(object["status"]["conditions"], ConditionStamp::LastUpdateTime);
  if (const Condition* progressing = find_condition(conditions, "Progressing")) {
    deployment.progressing = *progressing;
  }
  return deployment;
}

ReplicaSetTemplate decode_replica_set_template(JsonView object) {
  return {decode_stock_meta(object), decode_pod_template(object["spec"]["template"])};
}

ReplicaSet decode_replica_set(JsonView object) {
  ReplicaSet set{.meta = decode_stock_meta(object),
                 .revision = decode_deployment_revision(object),
                 .replicas = decode_int32(object["spec"]["replicas"]).value_or(1),
                 .min_ready = decode_min_ready(object),
                 .template_scheduler = decode_template_scheduler(object)};
  // Its annotations are copies of its Deployment's, which it keeps after those are removed.
  if (set.meta.controller && set.meta.controller->is(Kind::StockDeployment)) {
    set.meta.annotations = {};
  }
  return set;
}

StatefulSet decode_stateful_set(JsonView object) {
  const JsonView spec = object["spec"];
  const JsonView status = object["status"];
  const JsonView rolling_update = spec["updateStrategy"]["rollingUpdate"];
  const std::vector<JsonView> volumes = spec["template"]["spec"]["volumes"].items();
  return {.meta = decode_stock_meta(object),
          .replicas = decode_int32(spec["replicas"]).value_or(1),
          .first_ordinal = decode_int32(spec["ordinals"]["start"]).value_or(0),
          .parallel = spec["podManagementPolicy"].view() == "Parallel",
          .on_delete = spec["updateStrategy"]["type"].view() == "OnDelete",
          .partition = rolling_update.exists()
                           ? std::optional(decode_int32(rolling_update["partition"]).value_or(0))
                           : std::nullopt,
          .has_host_path = std::any_of(volumes.begin(), volumes.end(),
                                       [](JsonView volume) { return volume["hostPath"].exists(); }),
          .min_ready = decode_min_ready(object),
          .template_scheduler = decode_template_scheduler(object),
          .observed_generation = status["observedGeneration"].integer().value_or(0),
          .current_revision = status["currentRevision"].string(),
          .update_revision = status["updateRevision"].string(),
          .current_replicas = decode_int32(status["currentReplicas"]).value_or(0),
          .ready_replicas = decode_int32(status["readyReplicas"]).value_or(0),
          .rollout = decode_stock_rollout(object, "updatedReplicas", "replicas")};
}

DaemonSet decode_daemon_set(JsonView object) {
  return {
      .meta = decode_stock_meta(object),
      .template_generation =
          object["metadata"]["annotations"]["deprecated.daemonset.template.generation"].string(),
      .min_ready = decode_min_ready(object),
      .template_scheduler = decode_template_scheduler(object),
      .rollout = decode_stock_rollout(object, "updatedNumberScheduled", "currentNumberScheduled")};
}

StockJob decode_stock_job(JsonView object) {
  const JsonView spec = object["spec"];
  const JsonView status = object["status"];
  const std::string_view manager = spec["managedBy"].view();
  const Conditions conditions =
      decode_conditions(status["conditions"], ConditionStamp::LastProbeTime);
  const std::string_view ending = holds(conditions, "Failed") ? "Failed" : "Complete";
  const auto count = [&](std::string_view outcome) {
    return decode_int32(status[outcome]).value_or(0) +
           std::ssize(status["uncountedTerminatedPods"][outcome].items());
  };
  return {.meta = decode_stock_meta(object),
          .suspend = spec["suspend"].boolean().value_or(false),
          .managed_elsewhere = !manager.empty() && manager != "kubernetes.io/job-controller",
          .work_queue = !spec["completions"].exists(),
          .backoff_limit = decode_int32(spec["backoffLimit"]).value_or(6),
          .backoff_limit_per_index = decode_int32(spec["backoffLimitPerIndex"]),
          .failure_rules = spec["podFailurePolicy"]["rules"].map(decode_failure_rule),
          .active = decode_int32(status["active"]).value_or(0),
          .ready = decode_int32(status["ready"]).value_or(0),
          .succeeded = count("succeeded"),
          .failed = count("failed"),
          .outcome_decided = holds(conditions, "Complete") || holds(conditions, "Failed") ||
                             holds(conditions, "SuccessCriteriaMet") ||
                             holds(conditions, "FailureTarget"),
          .has_been_suspended = find_condition(conditions, "Suspended") != nullptr,
          .ending = holds(conditions, ending) ? std::optional(*find_condition(conditions, ending))
                                              : std::nullopt};
}

CronJob decode_cron_job(JsonView object) { return {decode_stock_meta(object)}; }

MoveRecord decode_move_record(JsonView object) {
  MoveRecord record{.meta = decode_meta(object["metadata"])};
  const JsonDocument stored = parse_annotation(record.meta, MoveRecord::marker);
  HealthRecord health = decode_health_record(stored["health"]);
  record.content = {.revision = stored["revision"].string(),
                    .moves = std::move(health.moves),
                    .confirmed = std::move(health.confirmed),
                    .pods_moved = decode_int32(stored["podsMoved"]).value_or(0),
                    .has_run = stored["hasRun"].boolean().value_or(false),
                    .clock_offset = decode_clock_offset(stored["clockOffsetSeconds"])};
  return record;
}

Json encode_move_record(const MoveRecord::Content& content) {
  return Json::object(
      {{"revision", Json(content.revision).unless_empty()},
       {"health", encode_health_record({.moves = content.moves, .confirmed = content.confirmed})},
       {"podsMoved", Json(content.pods_moved).only_if(content.pods_moved > 0)},
       {"hasRun", Json(true).only_if(content.has_run)},
       {"clockOffsetSeconds", encode_clock_offset(content.clock_offset)}});
}

Shared<HealthAnnotation> decode_health_annotation(const ObjectMeta& pod) {
  const JsonDocument stored = parse_annotation(pod, HealthAnnotation::name);
  if (!stored["pod"].exists() || stored["pod"]["uid"].view() != pod.uid) {
    return nullptr;
  }
  return share(HealthAnnotation{decode_pod_record(stored["pod"]),
                                stored["rejected"].boolean().value_or(false)});
}

Json encode_health_annotation(const HealthAnnotation& annotation) {
  return Json::object({{"pod", encode_pod_record(annotation.record)},
                       {"rejected", Json(true).only_if(annotation.rejected)}});
}

}  // namespace stowage
