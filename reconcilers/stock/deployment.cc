#include <algorithm>

#include "reconcilers/health/deadlines.h"
#include "reconcilers/health/text_matching.h"
#include "reconcilers/pods/reschedule.h"
#include "reconcilers/stock/workload.h"

namespace stowage {
namespace {

constexpr std::string_view timed_out_reason = "ProgressDeadlineExceeded";
constexpr std::string_view resumed_reason = "DeploymentResumed";
// For a move to be made before the stock controller gives up on the rollout.
constexpr Duration time_to_move = 30s;

class DeploymentWorkload final : public StockWorkload {
 public:
  using StockWorkload::StockWorkload;

  [[nodiscard]] Activity activity() const override {
    if (observed().owners.replica_set->revision < deployment().revision) {
      return Activity::Over;
    }
    const bool behind = observed().owners.replica_set->revision > deployment().revision ||
                        deployment().observed_generation < deployment().meta.generation;
    return deployment().paused || behind ? Activity::Waiting : Activity::Active;
  }

  // A move counts as progress, so rounds within the deadline would keep a rollout from ever
  // failing.
  [[nodiscard]] HealthPolicy policy() const override {
    HealthPolicy policy = replica_health_policy;
    policy.time_between_rounds = std::max(policy.time_between_rounds, 2 * deadline());
    return policy;
  }

  // No pull, init container or start is given less time than it would have had under stock.
  [[nodiscard]] HealthLimits default_limits() const override {
    HealthLimits limits = observed().default_health;
    limits.healthy_deadline = std::max(limits.healthy_deadline, deadline());
    limits.image_pull_deadline = std::max(limits.image_pull_deadline, deadline());
    return limits;
  }

  // The ReplicaSet would start a second copy at once, which Recreate is chosen to rule out.
  [[nodiscard]] bool may_move(const PodHealth& health) const override {
    return !deployment().recreate ||
           !has_started_container(*health.pod, events_of(*health.pod, observed().events));
  }

  void act(const Assessment& newest, StockResult& result) const override {
    if (newest.pods.empty() || !deployment().progressing || !deployment().progress_deadline) {
      return;
    }
    const PodHealth& gravest = newest.pods.front();
    const std::string& reason = deployment().progressing->reason;
    if (reason == timed_out_reason) {
      // The stock controller names no cause.
      if (!result.overdue && gravest.stage != Stage::Up && gravest.action != HealthAction::Move) {
        result.overdue = gravest;
      }
    } else if (is_one_of(reason, {"NewReplicaSetCreated", "FoundNewReplicaSet", "ReplicaSetUpdated",
                                  resumed_reason})) {
      if (gravest.action != HealthAction::Reject) {
        extend_deadline(newest, result);
      } else if (!is_just_resumed(gravest, result)) {
        fail_rollout(newest, result);
      }
    }
  }

 private:
  [[nodiscard]] const StockDeployment& deployment() const { return *observed().owners.deployment; }
  [[nodiscard]] Duration deadline() const { return deployment().progress_deadline.value_or(0s); }
  [[nodiscard]] WallTime stamp_for(WallTime time) const {
    return whole_seconds(time - observed().clock_offset);
  }

  // The stock controller's deadline starts again on a resume, while a pod's runs through the pause.
  bool is_just_resumed(const PodHealth& health, StockResult& result) const {
    const Condition progressing = deployment().progressing.value_or(Condition());
    return progressing.reason == resumed_reason && progressing.updated &&
           !is_due_or_wake(*progressing.updated + observed().clock_offset +
                               std::min(health.allowed.value_or(0s), deadline()),
                           now(), result.wake_at);
  }

  void fail_rollout(const Assessment& newest, StockResult& result) const {
    const std::string cause = overdue_event(newest.pods.front()).message;
    const WallTime stamp = stamp_for(now());
    const Condition failed{
        "Progressing", ConditionStatus::False, std::string(timed_out_reason), cause, stamp, stamp};
    result.evidence = pods_to_confirm(newest);
    result.writes.push_back({SetStockCondition{this_version_of(deployment()), failed},
                             Event{EventType::Warning, "RolloutFailed", cause}});
  }

  // The time from which the progress deadline should run, as far as this pod goes. It may lie
  // ahead.
  [[nodiscard]] std::optional<WallTime> deadline_start(const PodHealth& health,
                                                       const HealthRecord& record) const {
    const PodRecord* remembered = pod_record_of(*health.pod, record);
    // What comes after a pull gets the whole deadline, once.
    if (health.stage == Stage::Initializing || health.stage == Stage::Starting) {
      return remembered != nullptr || !has_restarted(*health.pod) ? std::optional(health.since)
                                                                  : std::nullopt;
    }
    // Pulls that have failed on several nodes are no progress, however long each retry hangs.
    const bool pulling = health.stage == Stage::Fetching &&
                         (remembered == nullptr || !remembered->pull || record.moves.empty());
    // A pod that is stuck gets its move first, unless the deadline is the shorter of the two.
    const bool awaits_move =
        (health.stage == Stage::StuckInSetup || health.stage == Stage::StuckOnInputs) &&
        health.allowed <= deadline() && health.pod->scheduler == stowage_scheduler;
    if (health.action > HealthAction::Move || (!pulling && !awaits_move)) {
      return std::nullopt;
    }
    const WallTime overdue_at = health.since + health.allowed.value_or(0s) + timestamp_slack;
    return overdue_at + std::min(time_to_move, deadline()) - deadline();
  }

  // The stock controller measures its deadline from lastUpdateTime. That is moved on only when a
  // third of the deadline has gone, so most rollouts get no write at all.
  void extend_deadline(const Assessment& newest, StockResult& result) const {
    std::optional<WallTime> start;
    if (!newest.record.moves.empty()) {
      start = newest.record.moves.back().at;
    }
    for (const PodHealth& health : newest.pods) {
      start = std::max(start, deadline_start(health, newest.record));
    }
    Condition progressing = deployment().progressing.value_or(Condition());
    if (!start || !progressing.updated || stamp_for(*start) <= *progressing.updated) {
      return;
    }
    const WallTime due =
        *progressing.updated + observed().clock_offset + std::max<Duration>(deadline() / 3, 1s);
    if (!is_due_or_wake(due, now(), result.wake_at)) {
      return;
    }
    progressing.updated = stamp_for(std::min(*start, now()));
    result.writes.push_back({SetStockCondition{this_version_of(deployment()), progressing}});
  }
};

}  // namespace

std::unique_ptr<StockWorkload> describe_deployment(const StockObserved& observed, WallTime now) {
  return std::make_unique<DeploymentWorkload>(observed, now);
}

}  // namespace stowage
