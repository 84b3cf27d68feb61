#include "reconcilers/deployment/rollout.h"

#include <algorithm>

#include "model/canary.h"
#include "reconcilers/deployment/canary_steps.h"
#include "reconcilers/deployment/checks.h"
#include "reconcilers/deployment/history.h"
#include "reconcilers/deployment/progress.h"
#include "reconcilers/deployment/pull_ahead.h"
#include "reconcilers/deployment/revert_target.h"
#include "reconcilers/health/stage.h"
#include "reconcilers/wake.h"

namespace stowage {
namespace {

constexpr std::string_view abort_message = "it was aborted";
constexpr std::size_t most_pods_judged_again = 64;  // The status keeps no more records than this.

// Whether the pod's own status shows that it has never been ready, or that it keeps crashing.
bool shows_it_has_not_passed(const Pod& pod) {
  const Condition* ready = find_condition(pod.conditions, "Ready");
  const bool never_ready =
      !ready_since(pod) && (ready == nullptr || ready->changed <= apps_started(pod));
  return never_ready || std::ranges::any_of(pod.containers, [](const Container& container) {
           return run_before_early_crash(container).has_value();
         });
}

// The record names no exceptions among the pods of a revision that is taken up again. Without
// them, all that were bound before the mark would count as passed.
HealthRecord record_for_another_revision(const HealthRecord& before, const RevisionPods& target) {
  HealthRecord record{.passed_before = before.passed_before};
  for (const Shared<Pod>& pod : target.active) {
    if (record.pod_records.size() < most_pods_judged_again && pod->bound() &&
        shows_it_has_not_passed(*pod)) {
      record.pod_records.push_back({.pod = pod->meta.uid});
    }
  }
  std::ranges::sort(record.pod_records, {}, &PodRecord::pod);
  return record;
}

// What keeps serving beside a new revision's canaries. Empty if there is nothing to protect.
std::string stable_revision(const RolloutRecord& before, const Revisions& revisions) {
  if (before.reverted()) {
    return before.target();
  }
  if (before.in_canary()) {
    return before.stable;
  }
  const RevisionPods* largest = nullptr;
  for (const RevisionPods& revision_pods : revisions.all) {
    if (revision_pods.pod_template && !revision_pods.active.empty() &&
        (largest == nullptr || std::pair(revision_pods.available, revision_pods.count()) >
                                   std::pair(largest->available, largest->count()))) {
      largest = &revision_pods;
    }
  }
  return largest == nullptr ? "" : largest->hash;
}

bool has_started_pod(const RevisionPods& revision_pods) {
  return std::any_of(revision_pods.active.begin(), revision_pods.active.end(),
                     [](const Shared<Pod>& pod) { return apps_started(*pod).has_value(); });
}

// Whoever has put the gates there, such as Kueue, decides how long that wait is.
bool waits_only_for_gates(const RevisionPods& target) {
  return target.bound() == target.available && std::ranges::any_of(target.active, &Pod::gated) &&
         std::ranges::none_of(target.active, is_unschedulable);
}

HealthLimits health_limits(const DeploymentSpec& spec, HealthLimits defaults) {
  defaults.healthy_deadline =
      std::max(defaults.healthy_deadline, spec.progress_deadline.value_or(0s));
  return limits_of(spec.health, defaults);
}

// The rollout's state machine. It takes one reconcile's transitions, and writes no pod.
class RolloutSync {
 public:
  RolloutSync(const Observed<Deployment>& observed, const Revisions& revisions, WallTime now)
      : observed_(observed),
        spec_(observed.workload->spec),
        before_(observed.workload->status),
        revisions_(revisions),
        now_(now),
        limits_(health_limits(spec_, observed.default_health)),
        progress_{.rollout = before_.rollout},
        rollout_(progress_.rollout) {}

  RolloutProgress run() && {
    start_rollout_if_template_changed();
    update_revert_target(revisions_, rollout_);
    rollout_.has_run =
        !is_proven() && (rollout_.has_run || has_started_pod(revisions_.at(rollout_.revision)));
    assess_target();
    if (is_aborted(observed_.workload->meta, rollout_)) {
      revert_after_abort();
    } else if (rollout_.in_canary()) {
      std::ignore = count_passed_pods();
      sync_canary_steps(observed_, revisions_, now_, progress_);
    }
    progress_.settled = is_settled();
    progress_.awaited_pulls = awaited_pulls(observed_, revisions_, rollout_);
    if (!rollout_.reverted()) {
      progress_.failure = spec_.paused ? std::nullopt : find_failure();
      record_completion();
      revert_if_rejected();
    }
    return std::move(progress_);
  }

 private:
  [[nodiscard]] const RevisionPods& target() const { return revisions_.at(rollout_.target()); }
  [[nodiscard]] bool has_template(const std::string& hash) const {
    return revisions_.at(hash).pod_template.has_value();
  }
  [[nodiscard]] bool is_proven() const {
    return rollout_.completed && rollout_.proven == rollout_.revision;
  }

  bool is_due(WallTime time) { return is_due_or_wake(time, now_, progress_.wake_at); }

  // What has been reported as complete, in this rollout or an earlier one, is never reverted.
  [[nodiscard]] bool needs_proof() const {
    return spec_.rollout.auto_revert && !rollout_.completed &&
           rollout_.proven != rollout_.revision &&
           revisions_.at(rollout_.revision).outcome() == RevisionOutcome::Started;
  }
  [[nodiscard]] bool may_revert() const {
    return needs_proof() && !rollout_.reverted() && has_template(rollout_.revert_target());
  }

  // Also asks to be woken when the next pod passes.
  std::int64_t count_passed_pods() {
    for (const Shared<Pod>& pod : target().active) {
      if (const std::optional<WallTime> passes = passes_at(*pod, spec_.min_ready)) {
        std::ignore = is_due(*passes);
      }
    }
    return target().passed;
  }

  void start_rollout_if_template_changed() {
    if (rollout_.revision != revisions_.spec_hash && !spec_.paused) {
      std::string stable = stable_revision(rollout_, revisions_);
      const bool goes_back =
          revisions_.spec_hash == stable || revisions_.spec_hash == rollout_.proven;
      const bool was_rejected = revisions_.at(revisions_.spec_hash).is_marked_rejected();
      const std::string revert_target = next_revert_target(revisions_, rollout_);
      rollout_ = {.revision = revisions_.spec_hash,
                  .stable = goes_back ? "" : std::move(stable),
                  .proven = rollout_.proven,
                  .promotion_is_stale = was_rejected && promotion() == revisions_.spec_hash,
                  .sized_for = rollout_.sized_for,
                  .sizes = rollout_.sizes};
      set_revert_target(revert_target, rollout_);
    }
    if (!rollout_.revision.empty()) {
      rollout_.number = newest_number(revisions_, rollout_.revision);
    }
  }

  void assess_target(std::optional<Duration> start_deadline = std::nullopt) {
    const bool same_target = rollout_.target() == before_.rollout.target();
    const HealthRecord fresh =
        same_target ? HealthRecord() : record_for_another_revision(before_.health, target());
    progress_.health = assess_health({.workload = observed_.workload->meta,
                                      .pods = target().active,
                                      .events = observed_.events,
                                      .cluster = *observed_.cluster,
                                      .record = same_target ? before_.health : fresh,
                                      .limits = limits_,
                                      .min_ready = spec_.min_ready,
                                      .policy = replica_health_policy,
                                      .has_run = rollout_.has_run,
                                      .is_unproven = !is_proven() && !rollout_.reverted(),
                                      .revert_follows = may_revert() && !spec_.paused,
                                      .start_deadline = start_deadline},
                                     now_);
  }

  [[nodiscard]] bool is_settled() const {
    return target().available == spec_.replicas && revisions_.count() == spec_.replicas &&
           (!rollout_.in_canary() || spec_.replicas == 0);
  }

  [[nodiscard]] std::optional<std::string_view> promotion() const {
    return observed_.workload->meta.annotations.get(promote_annotation);
  }

  // When the progress deadline ran out. Empty if it has not.
  std::optional<WallTime> check_progress_deadline() {
    const bool done =
        progress_.settled && (!needs_proof() || count_passed_pods() == spec_.replicas);
    // A check has its own deadlines, once it can start.
    const bool waits = progress_.watching || (progress_.step_wait != StepWait::None &&
                                              !check_refusal(observed_, progress_));
    if (rollout_.completed || waits || progress_.check_failure || done ||
        waits_only_for_pulls(progress_, target()) || waits_only_for_gates(target())) {
      rollout_.last_progress.reset();
      rollout_.best_progress = 0;
    } else {
      record_progress(*observed_.workload, revisions_, now_, progress_);
    }
    const std::optional<WallTime> start =
        rollout_.completed ? rollout_.completed : rollout_.last_progress;
    if (!start || is_proven()) {
      return std::nullopt;
    }
    const WallTime end = *start + progress_deadline_of(spec_) + timestamp_slack;
    return is_due(end) ? std::optional(end) : std::nullopt;
  }

  [[nodiscard]] std::optional<RolloutFailure> failure_by_health(HealthAction action) const {
    const std::vector<PodHealth>& pods = progress_.health.pods;
    if (is_proven() || pods.empty() || pods.front().action != action) {
      return std::nullopt;
    }
    return RolloutFailure{action, std::string(name_of(pods.front().stage)), describe(pods.front())};
  }

  std::optional<RolloutFailure> find_failure() {
    const std::optional<WallTime> ran_out = check_progress_deadline();
    if (is_aborted(observed_.workload->meta, rollout_)) {
      return RolloutFailure{HealthAction::Reject, "Aborted", std::string(abort_message)};
    }
    if (progress_.check_failure) {
      return progress_.check_failure;
    }
    if (auto failure = failure_by_health(HealthAction::Reject)) {
      return failure;
    }
    if (auto failure = failure_by_pulls(progress_, target())) {
      return failure;
    }
    if (auto failure = ran_out ? pods_keep_failing(spec_, target(), *ran_out) : std::nullopt) {
      return failure;
    }
    std::optional<RolloutFailure> late;
    if (ran_out && !rollout_.completed) {
      // From here on, no pod has longer to start than the rollout had.
      if (progress_deadline_of(spec_) < limits_.healthy_deadline) {
        assess_target(progress_deadline_of(spec_));
      }
      late = missed_deadline(*observed_.workload, progress_.health);
    }
    const std::optional<RolloutFailure> reported = failure_by_health(HealthAction::Report);
    return reported ? reported : late;
  }

  void record_completion() {
    // A pause hides the failure of an aborted rollout, which still must not complete.
    if (progress_.failure || is_aborted(observed_.workload->meta, rollout_) ||
        spec_.replicas == 0 || is_proven()) {
      return;
    }
    if (!rollout_.all_available) {
      rollout_.all_available =
          progress_.settled ? std::optional(whole_seconds(now_)) : rollout_.completed;
    }
    const bool proves =
        rollout_.all_available &&
        is_due(std::max(*rollout_.all_available, observed_.watched_since) + proving_time) &&
        count_passed_pods() >= std::max<std::int64_t>(bounds_of(spec_, spec_.replicas).floor, 1);
    if (!rollout_.completed && (proves || (progress_.settled && !needs_proof()))) {
      rollout_.completed = whole_seconds(now_);
    }
    if (proves) {
      rollout_.proven = rollout_.revision;
      rollout_.reverts_to.clear();
      rollout_.has_run = false;
    }
    progress_.proving = progress_.proving || (progress_.settled && !rollout_.completed);
  }

  void revert_if_rejected() {
    if (progress_.failure && progress_.failure->action == HealthAction::Reject && may_revert()) {
      revert(progress_.failure->message, rollout_.revert_target());
    }
  }

  // With nothing to return to, the rollout only reads as failed.
  void revert_after_abort() {
    if (!rollout_.reverted() && has_template(revision_after_abort(rollout_))) {
      revert(abort_message, revision_after_abort(rollout_));
    }
  }

  void revert(std::string_view rejection, const std::string& destination) {
    rollout_.rejection = rejection;
    set_revert_target(destination, rollout_);
    leave_canary_steps(rollout_);
    rollout_.last_progress.reset();
    progress_.failure.reset();
    progress_.step_wait = StepWait::None;
    progress_.awaited_pulls = nullptr;
    progress_.proving = false;
    progress_.settled = is_settled();
    assess_target();
  }

  const Observed<Deployment>& observed_;
  const DeploymentSpec& spec_;
  const DeploymentStatus& before_;
  const Revisions& revisions_;
  WallTime now_;
  HealthLimits limits_;
  RolloutProgress progress_;
  RolloutRecord& rollout_;
};

}  // namespace

RolloutProgress sync_rollout(const Observed<Deployment>& observed, const Revisions& revisions,
                             WallTime now) {
  return RolloutSync(observed, revisions, now).run();
}

}  // namespace stowage
