#include "reconcilers/deployment/canary_steps.h"

#include <algorithm>

#include "model/canary.h"
#include "reconcilers/deployment/checks.h"
#include "reconcilers/deployment/progress.h"
#include "reconcilers/health/stage.h"
#include "reconcilers/wake.h"

namespace stowage {
namespace {

WallTime latest_restart_in(const RevisionPods& revision_pods) {
  WallTime latest;
  for (const Shared<Pod>& pod : revision_pods.active) {
    for (const Container& container : pod->containers) {
      const auto* running = std::get_if<Running>(&container.state);
      if (running != nullptr && container.restarts > 0) {
        latest = std::max(latest, running->started);
      }
    }
  }
  return latest;
}

// The state machine of the steps. Within a step, the canaries pass, are held, are checked and are
// promoted, in that order.
class CanaryStepSync {
 public:
  CanaryStepSync(const Observed<Deployment>& observed, const Revisions& revisions, WallTime now,
                 RolloutProgress& progress)
      : observed_(observed),
        spec_(observed.workload->spec),
        revisions_(revisions),
        now_(now),
        progress_(progress),
        rollout_(progress.rollout),
        canaries_(revisions.at(rollout_.revision)),
        steps_(canary_steps_of(spec_)) {}

  void run() {
    for (std::int64_t number = current_step(spec_, rollout_); number <= std::ssize(steps_);
         ++number) {
      enter(number);
      // With no replicas there are no canaries, and that must not promote the revision.
      if (spec_.replicas == 0) {
        rollout_.hold_start.reset();
        return;
      }
      if (!is_over(number) || spec_.paused) {
        return;
      }
      if (has_completed_before()) {
        break;
      }
    }
    leave_canary_steps(rollout_);
    restart_deadline(revisions_, now_, rollout_);
  }

 private:
  // Such a revision is a way back, so it takes only the first step, without its hold, check or
  // promotion. It still runs canaries, since it may have stopped working.
  [[nodiscard]] bool has_completed_before() const {
    return canaries_.outcome() != RevisionOutcome::Started;
  }

  void enter(std::int64_t number) {
    const auto stored = static_cast<std::int32_t>(spec_.rollout.steps.empty() ? 0 : number);
    if (std::exchange(rollout_.step, stored) != stored) {
      rollout_.hold_start.reset();
      restart_deadline(revisions_, now_, rollout_);
    }
  }

  bool is_over(std::int64_t number) {
    const CanaryStep& step = steps_[static_cast<std::size_t>(number - 1)];
    if (is_promoted(observed_.workload->meta, rollout_, number)) {
      return true;
    }
    const Shared<Job> check = find_check(observed_, rollout_, number);
    progress_.check_failure = check ? failure_of_check(*check, step) : std::nullopt;
    if (progress_.check_failure) {
      return false;
    }
    const std::int64_t wanted = size_of(step, spec_.replicas).canaries;
    if (canaries_.passed < wanted) {
      progress_.proving = canaries_.available >= wanted;
      return false;
    }
    progress_.step_wait = has_completed_before() ? StepWait::None : find_wait(step, check);
    if (progress_.step_wait != StepWait::None) {
      return false;
    }
    // A node's clock may have been set since its pod started, which spoils the estimate of how long
    // the pod had been ready when this instance first saw it.
    progress_.watching =
        !is_due_or_wake(observed_.watched_since + proving_time, now_, progress_.wake_at);
    progress_.proving = progress_.watching;
    return !progress_.watching;
  }

  StepWait find_wait(const CanaryStep& step, const Shared<Job>& check) {
    if (step.hold > 0s) {
      // A hold is there to catch a build that crashes after a while, so a restart begins it anew.
      rollout_.hold_start = std::max(rollout_.hold_start.value_or(whole_seconds(now_)),
                                     whole_seconds(latest_restart_in(canaries_)));
      if (!is_due_or_wake(*rollout_.hold_start + *step.hold + timestamp_slack, now_,
                          progress_.wake_at)) {
        return StepWait::Hold;
      }
    }
    if (!step.check.empty() && !(check && holds(check->status.conditions, "Complete"))) {
      return StepWait::Check;
    }
    return needs_promotion(step, spec_.rollout) ? StepWait::Promotion : StepWait::None;
  }

  const Observed<Deployment>& observed_;
  const DeploymentSpec& spec_;
  const Revisions& revisions_;
  WallTime now_;
  RolloutProgress& progress_;
  RolloutRecord& rollout_;
  const RevisionPods& canaries_;
  std::vector<CanaryStep> steps_;
};

}  // namespace

void sync_canary_steps(const Observed<Deployment>& observed, const Revisions& revisions,
                       WallTime now, RolloutProgress& progress) {
  CanaryStepSync(observed, revisions, now, progress).run();
}

void leave_canary_steps(RolloutRecord& rollout) {
  rollout.stable.clear();
  rollout.step = 0;
  rollout.hold_start.reset();
}

}  // namespace stowage
