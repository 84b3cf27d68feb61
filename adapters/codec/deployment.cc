#include "adapters/codec/deployment.h"

#include <algorithm>

#include "adapters/codec/common.h"
#include "adapters/codec/health.h"
#include "model/text.h"

namespace stowage {
namespace {

std::int32_t decode_count(JsonView json, std::int32_t fallback = 0) {
  return std::max(decode_int32(json).value_or(fallback), 0);
}

CanaryStep decode_canary_step(JsonView json) {
  return {decode_pod_count(json["canaries"]), decode_seconds(json["holdSeconds"]),
          json["check"].string()};
}

CanaryCheck decode_canary_check(JsonView json) {
  const PodTemplate pod_template = decode_pod_template(json["spec"]["template"]);
  return {json["name"].string(),
          share(with_members(json["spec"], {{"template", Json::raw(*pod_template.json)}}).text())};
}

DeploymentSpec decode_deployment_spec(JsonView spec) {
  const JsonView rolling = spec["strategy"]["rollingUpdate"];
  const JsonView rollout = spec["rollout"];
  const DeploymentSpec defaults;
  return {.replicas = decode_count(spec["replicas"], defaults.replicas),
          .selector = decode_selector(spec["selector"]).value_or(Selector()),
          .pod_template = decode_pod_template(spec["template"]),
          .recreate = spec["strategy"]["type"].view() == "Recreate",
          .max_surge = decode_pod_count(rolling["maxSurge"]),
          .max_unavailable = decode_pod_count(rolling["maxUnavailable"]),
          .min_ready = decode_seconds(spec["minReadySeconds"]).value_or(0s),
          .revision_history_limit =
              decode_count(spec["revisionHistoryLimit"], defaults.revision_history_limit),
          .paused = spec["paused"].boolean().value_or(false),
          .progress_deadline = decode_seconds(spec["progressDeadlineSeconds"]),
          .health = decode_health(spec["health"]),
          .rollout = {.canaries = decode_count(rollout["canaries"]),
                      .auto_promote = rollout["autoPromote"].boolean().value_or(false),
                      .auto_revert = rollout["autoRevert"].boolean().value_or(false),
                      .steps = rollout["steps"].map(decode_canary_step),
                      .checks = rollout["checks"].map(decode_canary_check),
                      .pull_ahead = rollout["pullAhead"].boolean()},
          .placement = parse_strategy(spec["placement"]["strategy"].view())};
}

RevisionSize decode_revision_size(JsonView json) {
  return {json["revision"].string(), decode_count(json["replicas"])};
}

Json encode_revision_size(const RevisionSize& size) {
  return Json::object({{"revision", size.revision}, {"replicas", size.replicas}});
}

std::optional<Displacement> decode_displacement(JsonView json) {
  const std::optional<WallTime> last = decode_time(json["lastTime"]);
  return last ? std::optional(Displacement{*last, decode_count(json["repeats"])}) : std::nullopt;
}

Json encode_displacement(const std::optional<Displacement>& displacement) {
  return displacement ? Json::object({{"lastTime", encode_time(displacement->last)},
                                      {"repeats", displacement->repeats}})
                      : Json();
}

RolloutRecord decode_rollout_record(JsonView json) {
  return {.revision = json["revision"].string(),
          .number = json["revisionNumber"].integer().value_or(0),
          .stable = json["stableRevision"].string(),
          .proven = json["provenRevision"].string(),
          .rejection = json["rejection"].string(),
          .all_available = decode_time(json["availableTime"]),
          .completed = decode_time(json["completionTime"]),
          .last_progress = decode_time(json["lastProgressTime"]),
          .has_run = json["hasRun"].boolean().value_or(false),
          .promotion_is_stale = json["promotionIsStale"].boolean().value_or(false),
          .best_progress = json["bestProgress"].integer().value_or(0),
          .sized_for = decode_count(json["sizedFor"]),
          .sizes = json["sizes"].map(decode_revision_size),
          .displacement = decode_displacement(json["displacement"]),
          .step = decode_count(json["step"]),
          .hold_start = decode_time(json["holdStartTime"]),
          .reverts_to = json["revertsTo"].string()};
}

Json encode_rollout_record(const RolloutRecord& rollout) {
  return Json::object(
      {{"revision", Json(rollout.revision).unless_empty()},
       {"revisionNumber", Json(rollout.number).only_if(rollout.number != 0)},
       {"stableRevision", Json(rollout.stable).unless_empty()},
       {"provenRevision", Json(rollout.proven).unless_empty()},
       {"rejection", Json(rollout.rejection).unless_empty()},
       {"availableTime", encode_time(rollout.all_available)},
       {"completionTime", encode_time(rollout.completed)},
       {"lastProgressTime", encode_time(rollout.last_progress)},
       {"hasRun", Json(true).only_if(rollout.has_run)},
       {"promotionIsStale", Json(true).only_if(rollout.promotion_is_stale)},
       {"bestProgress", Json(rollout.best_progress).only_if(rollout.best_progress != 0)},
       {"sizedFor", rollout.sized_for},
       {"sizes", Json::array_of(rollout.sizes, encode_revision_size).unless_empty()},
       {"displacement", encode_displacement(rollout.displacement)},
       {"step", Json(rollout.step).only_if(rollout.step != 0)},
       {"holdStartTime", encode_time(rollout.hold_start)},
       {"revertsTo", Json(rollout.reverts_to).unless_empty()}});
}

std::optional<WaitingFor> decode_holdup(JsonView json) {
  if (!json.exists()) {
    return std::nullopt;
  }
  return WaitingFor{.pod = json["pod"].string(),
                    .node = json["node"].string(),
                    .image = json["image"].string(),
                    .stage = parse_stage(json["stage"].view()).value_or(Stage::Unplaced),
                    .since = decode_time(json["since"]).value_or(WallTime()),
                    .spent = parse_duration(json["spentAtLeast"].view()).value_or(0s),
                    .allowed = parse_duration(json["allowed"].view()),
                    .cause = json["cause"].string()};
}

Json encode_holdup(const WaitingFor& holdup) {
  return Json::object(
      {{"pod", holdup.pod},
       {"node", Json(holdup.node).unless_empty()},
       {"image", Json(holdup.image).unless_empty()},
       {"stage", name_of(holdup.stage)},
       {"since", encode_time(holdup.since)},
       {"spentAtLeast", format_duration(holdup.spent)},
       {"allowed", holdup.allowed ? Json(format_duration(*holdup.allowed)) : Json()},
       {"cause", Json(holdup.cause).unless_empty()}});
}

std::optional<PullAheadStatus> decode_pull_ahead(JsonView json) {
  if (!json.exists()) {
    return std::nullopt;
  }
  return PullAheadStatus{decode_count(json["nodes"]), decode_count(json["nodesWithImages"]),
                         json["waitingFor"].strings()};
}

DeploymentStatus decode_deployment_status(JsonView status) {
  return {.observed_generation = status["observedGeneration"].integer().value_or(-1),
          .replicas = decode_count(status["replicas"]),
          .updated_replicas = decode_count(status["updatedReplicas"]),
          .ready_replicas = decode_count(status["readyReplicas"]),
          .available_replicas = decode_count(status["availableReplicas"]),
          .unavailable_replicas = decode_count(status["unavailableReplicas"]),
          .terminating_replicas = decode_count(status["terminatingReplicas"]),
          .selector = status["selector"].string(),
          .images = status["images"].string(),
          .conditions = decode_conditions(status["conditions"], ConditionStamp::LastUpdateTime),
          .state = parse_rollout_state(status["state"].view()).value_or(RolloutState::Updating),
          .waiting_for = decode_holdup(status["waitingFor"]),
          .pull_ahead = decode_pull_ahead(status["pullAhead"]),
          .rollout = decode_rollout_record(status["rollout"]),
          .health = decode_health_record(status["health"]),
          .clock_offset = decode_clock_offset(status["clockOffsetSeconds"])};
}

}  // namespace

PodCount decode_pod_count(JsonView json) {
  if (const std::optional<std::int64_t> pods = json.integer()) {
    return {*pods, false};
  }
  const std::string_view text = json.view();
  const std::optional<std::int64_t> percent =
      text.ends_with('%') ? parse_integer(text.substr(0, text.size() - 1)) : std::nullopt;
  return percent ? PodCount{*percent, true} : PodCount();
}

Deployment decode_deployment(JsonView object) {
  return {decode_meta(object["metadata"]), decode_deployment_spec(object["spec"]),
          decode_deployment_status(object["status"])};
}

Json encode_pull_ahead(const PullAheadStatus& pulls) {
  return Json::object({{"nodes", Json(pulls.nodes).only_if(pulls.nodes > 0)},
                       {"nodesWithImages", Json(pulls.nodes_with_images).only_if(pulls.nodes > 0)},
                       {"waitingFor", Json::array_of(pulls.waiting_for).unless_empty()}});
}

Json encode_status(const DeploymentStatus& status) {
  return Json::object(
      {{"observedGeneration", status.observed_generation},
       {"replicas", status.replicas},
       {"updatedReplicas", status.updated_replicas},
       {"readyReplicas", status.ready_replicas},
       {"availableReplicas", status.available_replicas},
       {"unavailableReplicas", status.unavailable_replicas},
       {"terminatingReplicas", status.terminating_replicas},
       {"selector", status.selector},
       {"images", Json(status.images).unless_empty()},
       {"conditions", encode_conditions(status.conditions, ConditionStamp::LastUpdateTime)},
       {"state", name_of(status.state)},
       {"waitingFor", status.waiting_for ? encode_holdup(*status.waiting_for) : Json()},
       {"pullAhead", status.pull_ahead ? encode_pull_ahead(*status.pull_ahead) : Json()},
       {"rollout", encode_rollout_record(status.rollout)},
       {"health", encode_health_record(status.health)},
       {"clockOffsetSeconds", encode_clock_offset(status.clock_offset)}});
}

}  // namespace stowage
