#include "reconcilers/deployment/status.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "model/canary.h"
#include "model/text.h"
#include "reconcilers/deployment/checks.h"
#include "reconcilers/deployment/pull_ahead.h"
#include "reconcilers/pods/conditions.h"

namespace stowage {
namespace {

std::int32_t clamp_count(std::int64_t count) {
  return static_cast<std::int32_t>(
      std::clamp<std::int64_t>(count, 0, std::numeric_limits<std::int32_t>::max()));
}

// Rounds `spent` down and up to the few values that the status shows, so that it is seldom written.
std::pair<Duration, Duration> steps_around(Duration spent) {
  constexpr auto steps =
      std::to_array<Duration>({10s, 30s, 1min, 2min, 5min, 10min, 20min, 30min, 1h});
  Duration reached = 0s;
  for (const Duration step : steps) {
    if (spent < step) {
      return {reached, step};
    }
    reached = step;
  }
  while (spent >= 2 * reached) {
    reached *= 2;
  }
  return {reached, 2 * reached};
}

// The most severe pod, unless it is up, or has only just been made.
const PodHealth* find_blocking_pod(const RolloutProgress& progress) {
  for (const PodHealth& health : progress.health.pods) {
    if (health.stage != Stage::Up && (health.stage != Stage::Unplaced || !health.cause.empty())) {
      return &health;
    }
  }
  return nullptr;
}

RolloutState state_while(StepWait wait) {
  if (wait == StepWait::Promotion) {
    return RolloutState::AwaitingPromotion;
  }
  return wait == StepWait::Hold ? RolloutState::Holding : RolloutState::Checking;
}

// The pod that was bound first speaks for its revision, since every sample has that one.
std::string images_in_use(const Revisions& revisions) {
  constexpr std::size_t longest_list = 1000;
  std::vector<std::string> images;
  for (const RevisionPods& revision_pods : revisions.all) {
    if (revision_pods.active.empty()) {
      continue;
    }
    const Shared<Pod> first =
        std::ranges::min(revision_pods.active, {}, [](const Shared<Pod>& pod) {
          return std::pair(bound_since(*pod).value_or(pod->meta.created),
                           std::string_view(pod->meta.uid));
        });
    for (const Container& container : first->containers) {
      if (container.role == ContainerRole::App &&
          std::ranges::count(images, container.image.str()) == 0) {
        images.push_back(container.image);
      }
    }
  }
  return printable(shortened(joined(images, ","), longest_list));
}

// Progressing, and for kstatus (Helm, Flux) Ready, with Reconciling or Stalled while one holds.
void set_progress_conditions(DeploymentStatus& status, Condition progressing, bool ready,
                             const std::string& reason, const std::string& message, WallTime now) {
  const bool stalled = progressing.status == ConditionStatus::False;
  set_condition(status.conditions, std::move(progressing), now);
  set_condition(status.conditions, {"Ready", condition_status_of(ready), reason}, now);
  for (const auto& [type, applies] :
       {std::pair("Reconciling", !ready && !stalled), std::pair("Stalled", stalled)}) {
    if (applies) {
      set_condition(status.conditions, {type, ConditionStatus::True, reason, message}, now);
    } else {
      remove_condition(status.conditions, type);
    }
  }
}

// Fills in the parts of the status that describe the rollout, and the Events that announce its
// changes.
class StatusBuilder {
 public:
  StatusBuilder(const Deployment& deployment, const Revisions& revisions,
                const RolloutProgress& progress, const std::optional<Condition>& replica_failure,
                ReconcileResult<DeploymentStatus>& result)
      : deployment_(deployment),
        spec_(deployment.spec),
        before_(deployment.status),
        revisions_(revisions),
        progress_(progress),
        rollout_(result.status.rollout),
        replica_failure_(replica_failure),
        blocking_pod_(blocking_pod_or_pull(progress, find_blocking_pod(progress))),
        result_(result),
        title_(fmt::format("Revision {} ({})", rollout_.number, rollout_.revision)) {}

  void report_waiting_for(WallTime now) {
    result_.status.waiting_for.reset();
    if (blocking_pod_ == nullptr) {
      return;
    }
    result_.reported_pod = blocking_pod_->pod->meta.uid;
    const auto [spent, next] = steps_around(now - blocking_pod_->since);
    wake_by(result_.wake_at, blocking_pod_->since + next);
    result_.status.waiting_for = {.pod = blocking_pod_->pod->meta.name,
                                  .node = blocking_pod_->pod->node,
                                  .image = printable(blocking_pod_->image),
                                  .stage = blocking_pod_->stage,
                                  .since = whole_seconds(blocking_pod_->since),
                                  .spent = spent,
                                  .allowed = blocking_pod_->allowed,
                                  .cause = printable(blocking_pod_->cause)};
  }

  void report_conditions(WallTime now) {
    DeploymentStatus& status = result_.status;
    status.state = state();
    const bool ready = progress_.settled && !progress_.proving && !progress_.failure &&
                       !rollout_.reverted() && rollout_.revision == revisions_.spec_hash;
    const std::string reason =
        progress_.failure ? progress_.failure->reason : std::string(name_of(status.state));
    set_progress_conditions(status, progressing(), ready, reason, summary(), now);
    set_replica_failure(status.conditions, replica_failure_, now);
  }

  void record_events() {
    const RolloutRecord& earlier = before_.rollout;
    const bool begins = rollout_.revision != earlier.revision;
    const bool takes_step = !begins && rollout_.step > earlier.step;
    const auto enters = [&](RolloutState state) {
      return result_.status.state == state && (begins || takes_step || before_.state != state);
    };
    if (begins) {
      record_event(EventType::Normal, "RolloutStarted", title_ + " is rolling out");
    } else if (earlier.in_canary() && !rollout_.in_canary() && !rollout_.reverted()) {
      record_event(EventType::Normal, "Promoted", title_ + " goes on past its canaries");
    } else if (takes_step) {
      record_event(EventType::Normal, "StepStarted",
                   fmt::format("{} goes on to {}", title_, describe_step(spec_, rollout_)));
    }
    if (enters(RolloutState::AwaitingPromotion)) {
      record_event(EventType::Normal, "AwaitingPromotion", summary());
    }
    if (progress_.failure && enters(RolloutState::Failed)) {
      record_event(EventType::Warning, "RolloutFailed", summary());
      result_.outcomes.push_back(progress_.failure->action == HealthAction::Reject
                                     ? RolloutOutcome::Rejected
                                     : RolloutOutcome::Stalled);
    }
    if (rollout_.reverted() && !earlier.reverted()) {
      record_event(EventType::Warning, "RolloutReverted", summary());
      result_.outcomes.push_back(RolloutOutcome::Reverted);
    }
    if (rollout_.completed && (begins || !earlier.completed)) {
      record_event(EventType::Normal, "RolloutCompleted", title_ + " has rolled out");
      result_.outcomes.push_back(RolloutOutcome::Completed);
    }
  }

 private:
  void record_event(EventType event_type, std::string reason, std::string message) {
    result_.new_events.push_back({event_type, std::move(reason), std::move(message)});
  }

  [[nodiscard]] const RevisionPods& target() const { return revisions_.at(rollout_.target()); }

  [[nodiscard]] RolloutState state() const {
    if (rollout_.reverted()) {
      return revisions_.count() == target().count() &&
                     (progress_.settled || before_.state == RolloutState::Reverted)
                 ? RolloutState::Reverted
                 : RolloutState::Reverting;
    }
    if (spec_.paused) {
      return RolloutState::Paused;
    }
    if (progress_.failure) {
      return RolloutState::Failed;
    }
    if (progress_.proving) {
      return RolloutState::Proving;
    }
    if (progress_.settled) {
      return RolloutState::Complete;
    }
    if (progress_.step_wait != StepWait::None) {
      return state_while(progress_.step_wait);
    }
    if (replica_failure_) {
      return RolloutState::Blocked;
    }
    if (blocking_pod_ != nullptr) {
      return blocking_pod_->action >= HealthAction::Report ? RolloutState::Degraded
                                                           : state_at(blocking_pod_->stage);
    }
    const bool passed_pod_is_down =
        std::any_of(target().active.begin(), target().active.end(),
                    [](const Shared<Pod>& pod) { return pod->bound() && !ready_since(*pod); });
    return passed_pod_is_down ? RolloutState::Degraded : RolloutState::Updating;
  }

  [[nodiscard]] std::string summary() const {
    if (rollout_.reverted()) {
      return fmt::format(
          "{} was rejected, and its pods revert to revision {} ({}) until the template changes: {}",
          title_, target().number(), rollout_.target(), rollout_.rejection);
    }
    if (spec_.paused) {
      return "The Deployment is paused";
    }
    const std::string refusal = replica_failure_ ? "; " + replica_failure_->message : "";
    if (progress_.failure) {
      return fmt::format("{} has failed: {}{}", title_, progress_.failure->message, refusal);
    }
    const std::string subject =
        rollout_.step == 0 ? title_
                           : fmt::format("{}, at {},", title_, describe_step(spec_, rollout_));
    if (progress_.step_wait != StepWait::None) {
      return fmt::format("{} has its canaries available, and {}{}", subject, describe_step_wait(),
                         refusal);
    }
    if (progress_.proving) {
      return fmt::format("{} has its {} available, and they must stay so for {}", subject,
                         rollout_.in_canary() ? "canaries" : "pods", format_duration(proving_time));
    }
    return fmt::format(
        "{} has {} of {} {} available{}{}", subject, target().available,
        rollout_.in_canary() ? current_step_size(spec_, rollout_).canaries : spec_.replicas,
        rollout_.in_canary() ? "canaries" : "pods",
        blocking_pod_ == nullptr ? "" : "; " + describe(*blocking_pod_), refusal);
  }

  [[nodiscard]] std::string describe_step_wait() const {
    if (progress_.step_wait == StepWait::Promotion) {
      const bool by_hash = rollout_.step == 0 && !rollout_.promotion_is_stale;
      return fmt::format("waits for the annotation {}={}", promote_annotation,
                         by_hash ? rollout_.revision : promotion_of_step(spec_, rollout_));
    }
    const CanaryStep& step = spec_.rollout.steps.at(static_cast<std::size_t>(rollout_.step - 1));
    if (progress_.step_wait == StepWait::Hold) {
      return "is held until " + format_time(*rollout_.hold_start + *step.hold);
    }
    return fmt::format("waits for its check {}, in Job {}", step.check,
                       check_job_name(deployment_, rollout_, rollout_.step));
  }

  // With stock's reasons wherever stock has one, since tools match on them.
  [[nodiscard]] Condition progressing() const {
    const std::string type = "Progressing";
    if (rollout_.reverted()) {
      return {type, ConditionStatus::False, "RolloutReverted", summary()};
    }
    if (spec_.paused) {
      return {type, ConditionStatus::Unknown, "DeploymentPaused", summary()};
    }
    if (progress_.failure) {
      return {type, ConditionStatus::False, "ProgressDeadlineExceeded", summary()};
    }
    if ((progress_.settled && !progress_.proving) || rollout_.completed) {
      return {type, ConditionStatus::True, "NewReplicaSetAvailable", title_ + " has rolled out"};
    }
    return {type, ConditionStatus::True,
            progress_.step_wait == StepWait::Promotion ? "AwaitingPromotion" : "ReplicaSetUpdated",
            summary()};
  }

  const Deployment& deployment_;
  const DeploymentSpec& spec_;
  const DeploymentStatus& before_;
  const Revisions& revisions_;
  const RolloutProgress& progress_;
  const RolloutRecord& rollout_;
  const std::optional<Condition>& replica_failure_;
  const PodHealth* blocking_pod_;
  ReconcileResult<DeploymentStatus>& result_;
  std::string title_;
};

}  // namespace

RolloutState state_at(Stage stage) {
  switch (stage) {
    case Stage::Unplaced:
      return RolloutState::Blocked;
    case Stage::Fetching:
      return RolloutState::Pulling;
    case Stage::Initializing:
      return RolloutState::Initializing;
    case Stage::BadImage:
    case Stage::PullError:
      return RolloutState::PullFailing;
    case Stage::StuckInSetup:
    case Stage::StuckOnInputs:
      return RolloutState::Stuck;
    case Stage::Starting:
    case Stage::Up:
      break;
  }
  return RolloutState::Starting;
}

void report_counts(const Deployment& deployment, const Revisions& revisions, WallTime now,
                   DeploymentStatus& status) {
  const DeploymentSpec& spec = deployment.spec;
  const std::int64_t available = revisions.sum(&RevisionPods::available);
  status.observed_generation = deployment.meta.generation;
  status.replicas = clamp_count(revisions.count());
  status.updated_replicas = clamp_count(revisions.at(revisions.spec_hash).count());
  status.ready_replicas = clamp_count(revisions.sum(&RevisionPods::ready));
  status.available_replicas = clamp_count(available);
  status.unavailable_replicas = clamp_count(revisions.sum(&RevisionPods::size) - available);
  status.terminating_replicas = clamp_count(revisions.terminating());
  status.selector = spec.selector.text();
  status.images = images_in_use(revisions);

  const std::int64_t least = bounds_of(spec, spec.replicas).floor;
  const bool enough = available >= least;
  set_condition(status.conditions,
                {"Available", condition_status_of(enough),
                 enough ? "MinimumReplicasAvailable" : "MinimumReplicasUnavailable",
                 fmt::format("It {} the minimum of {}", enough ? "has" : "lacks",
                             counted(least, "available pod"))},
                now);
}

void report_rollout(const Deployment& deployment, const Revisions& revisions,
                    const RolloutProgress& progress,
                    const std::optional<Condition>& replica_failure, WallTime now,
                    ReconcileResult<DeploymentStatus>& result) {
  StatusBuilder builder(deployment, revisions, progress, replica_failure, result);
  builder.report_waiting_for(now);
  builder.report_conditions(now);
  builder.record_events();
}

void report_invalid(const std::string& why, WallTime now, DeploymentStatus& status) {
  status.state = RolloutState::Failed;
  set_progress_conditions(status, {"Progressing", ConditionStatus::False, "InvalidSpec", why},
                          false, "InvalidSpec", why, now);
}

}  // namespace stowage
