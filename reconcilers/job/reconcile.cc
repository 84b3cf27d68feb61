#include "reconcilers/job/reconcile.h"

#include <algorithm>
#include <set>

#include "reconcilers/health/assess.h"
#include "reconcilers/health/deadlines.h"
#include "reconcilers/job/counting.h"
#include "reconcilers/job/gang.h"
#include "reconcilers/job/manage_pods.h"
#include "reconcilers/job/outcome.h"
#include "reconcilers/job/pod_writes.h"
#include "reconcilers/job/pods.h"
#include "reconcilers/job/status.h"
#include "reconcilers/job/tracking.h"
#include "reconcilers/pods/rejection_backoff.h"
#include "reconcilers/pods/reschedule.h"

namespace stowage {
namespace job {
namespace {

void delete_after_ttl(const Job& job, const Condition& finished, ReconcileResult<JobStatus>& result,
                      WallTime now) {
  if (!job.spec.time_to_live) {
    return;
  }
  if (is_due_or_wake(finished.changed + *job.spec.time_to_live, now, result.wake_at) &&
      result.status == job.status) {
    // On condition of the version, in case the time to live has just been raised.
    result.writes.emplace_back(Delete{this_version_of(job)});
  }
}

void record_start_times(const JobSpec& spec, const PodTracker& tracker,
                        ReconcileResult<JobStatus>& result, WallTime now) {
  JobStatus& status = result.status;
  if (spec.suspend) {
    status.ran_before_suspension =
        status.ran_before_suspension || status.run_start_time || first_run(tracker);
    return;
  }
  if (!recorded_outcome(status)) {
    report_suspension(spec, result, now);
  }
  status.start_time = status.start_time.value_or(whole_seconds(now));
  if (const auto first = status.run_start_time ? std::nullopt : first_run(tracker)) {
    status.run_start_time = whole_seconds(*first);
  }
}

Assessment assess_pods(const Observed<Job>& observed, const PodTracker& tracker,
                       const JobStatus& status, WallTime now) {
  bool has_run = status.run_start_time || status.ran_before_suspension || status.succeeded > 0;
  std::vector<Shared<Pod>> pods;
  std::copy_if(observed.pods.begin(), observed.pods.end(), std::back_inserter(pods),
               [](const Shared<Pod>& pod) { return pod->terminal(); });
  for (const TrackedPod& tracked : tracker.open_pods()) {
    if (tracked.pod && !tracked.omitted) {
      pods.push_back(tracked.pod);
      has_run = has_run || has_begun_work(*tracked.pod, events_of(*tracked.pod, observed.events));
    }
  }
  const Job& job = *observed.workload;
  return assess_health({.workload = job.meta,
                        .pods = pods,
                        .events = observed.events,
                        .cluster = *observed.cluster,
                        .record = job.status.health,
                        .limits = limits_of(job.spec.health, observed.default_health),
                        .policy = job_health_policy,
                        .has_run = has_run},
                       now);
}

std::optional<JobOutcome> outcome_by_health(const JobSpec& spec, const Assessment& health) {
  if (spec.suspend || health.pods.empty() || health.pods.front().action != HealthAction::Reject) {
    return std::nullopt;
  }
  const PodHealth& pod = health.pods.front();
  return JobOutcome{false, pod.stage == Stage::BadImage ? "BadImage" : "ImagePullDenied",
                    describe(pod)};
}

// A pod that has started since it was judged must not be deleted, so it stays open until it is.
void move_pods(const Assessment& health, const PodTracker& tracker,
               ReconcileResult<JobStatus>& result) {
  const std::vector<Shared<Pod>> to_move = pods_to_move(health);
  const std::set<Shared<Pod>> moving(to_move.begin(), to_move.end());
  const std::vector<OpenPod> earlier = std::exchange(result.status.moving_pods, {});
  for (const TrackedPod& tracked : tracker.open_pods()) {
    const bool moves = moving.contains(tracked.pod);
    if (moves) {
      result.writes.emplace_back(delete_for_move(*tracked.pod));
    }
    // An earlier delete may have succeeded unseen, unless the pod has started since.
    if (moves || (std::find(earlier.begin(), earlier.end(), tracked) != earlier.end() &&
                  !(tracked.pod && apps_started(*tracked.pod)))) {
      result.status.moving_pods.push_back(tracked);
    }
  }
  record_health(health, result);
}

void create_missing_pods(const Job& job, const PodTracker& tracker, const std::string& tried_nodes,
                         ReconcileResult<JobStatus>& result) {
  const RejectionStreak rejections = result.status.rejections.value_or(RejectionStreak());
  const NodesToAvoid avoided{rejections.rounds, rejections.tried_nodes, tried_nodes};
  std::size_t creates = 0;
  for (const TrackedPod& tracked : tracker.open_pods()) {
    if (!tracked.pod && creates++ < max_writes_per_step) {
      CreatePod create = new_pod(job, result.status, tracked);
      set_nodes_to_avoid(avoided, create);
      result.writes.emplace_back(std::move(create));
    }
  }
}

void manage_pods(const Observed<Job>& observed, const Assessment& health, PodTracker& tracker,
                 ReconcileResult<JobStatus>& result, WallTime now) {
  const Job& job = *observed.workload;
  report_suspension(job.spec, result, now);
  wake_by_if_set(result.wake_at, next_deadline(job.spec, result.status));
  close_surplus(job.spec, result.status, tracker);
  if (!job.spec.completions && result.status.succeeded > 0 && observed.create_backoff) {
    // The queue is empty, so the pods that could not be made are no longer wanted.
    tracker.close_if([](const TrackedPod& tracked) { return !tracked.pod; });
  }
  release_incomplete_gang(job.spec,
                          limits_of(job.spec.health, observed.default_health).healthy_deadline,
                          tracker, result, now);

  move_pods(health, tracker, result);

  // Adopted pods take the next numbers, so no number is opened until they have theirs.
  if (std::vector<Write> adoptions = adopt_pods(observed, tracker); !adoptions.empty()) {
    result.add_writes(std::move(adoptions));
  } else if (release_quota(observed, tracker, now)) {
    wake_by_if_set(result.wake_at, observed.create_backoff->next_try);
  } else if (!job.spec.suspend) {
    wake_by_if_set(result.wake_at, open_missing(job.spec, result.status, tracker, now));
    create_missing_pods(job, tracker, health.tried_nodes, result);
  }
}

void finish_job(const JobSpec& spec, const JobOutcome& outcome, PodTracker& tracker,
                ReconcileResult<JobStatus>& result, WallTime now) {
  JobStatus& status = result.status;
  if (!outcome.success) {
    count_interrupted_pods(spec, tracker, status);
  }
  tracker.close_all();
  status.moving_pods.clear();
  status.failures.reset();
  status.failures_by_index.clear();
  status.rejections.reset();
  status.gang_broken_since.reset();
  status.health = {};
  report_outcome(outcome, tracker.closed().empty(), result, now);
}

// Reconciles an unfinished Job, and returns the pods that health judged.
std::vector<PodHealth> sync_job(const Observed<Job>& observed, PodTracker& tracker,
                                ReconcileResult<JobStatus>& result, WallTime now) {
  const JobSpec& spec = observed.workload->spec;
  record_start_times(spec, tracker, result, now);
  const std::optional<std::string> fatal =
      count_ended(spec, observed.events, tracker, result.status, now);

  std::optional<JobOutcome> outcome = recorded_outcome(result.status);
  if (!outcome) {
    outcome = fatal ? JobOutcome{false, "PodFailurePolicy", *fatal}
                    : decide_outcome(spec, result.status, tracker, now);
  }
  Assessment health;
  if (!outcome) {
    health = assess_pods(observed, tracker, result.status, now);
    outcome = outcome_by_health(spec, health);
    result.evidence = outcome ? pods_to_confirm(health) : std::vector<ObjectRef>();
  }
  if (outcome) {
    finish_job(spec, *outcome, tracker, result, now);
  } else {
    manage_pods(observed, health, tracker, result, now);
  }
  return std::move(health.pods);
}

}  // namespace
}  // namespace job

ReconcileResult<JobStatus> reconcile(const Observed<Job>& observed, WallTime now) {
  const Job& stowage_job = *observed.workload;
  ReconcileResult<JobStatus> result{.status = stowage_job.status};
  if (stowage_job.meta.deletion_requested_at) {
    result.writes = job::stop_tracking(observed.pods);
    result.add_writes(job::stop_tracking(observed.omitted.pods));
    return result;
  }

  if (!stowage_job.meta.decode_error.empty()) {
    // Writing a status would overwrite what could not be read.
    result.new_events.push_back({EventType::Warning, "Unreadable", stowage_job.meta.decode_error});
    return result;
  }

  const Condition* finished = job::final_condition(stowage_job.status);
  if (!stowage_job.spec.managed_elsewhere) {
    job::PodTracker tracker(stowage_job, observed.pods, observed.omitted.pods);
    std::vector<PodHealth> judged;
    if (finished != nullptr) {
      tracker.close_all();
    } else {
      judged = job::sync_job(observed, tracker, result, now);
      tracker.store(result.status);
    }
    result.add_writes(job::clean_up_closed_pods(stowage_job, tracker));
    job::report_progress(observed, judged, result.status, now);
    if (const PodHealth* reported = job::pod_to_report(judged)) {
      result.reported_pod = reported->pod->meta.uid;
    }
    result.status.observed_generation = stowage_job.meta.generation;
    result.status.clock_offset = observed.clock_offset;
  }
  if (finished != nullptr) {
    job::delete_after_ttl(stowage_job, *finished, result, now);
  }
  return result;
}

bool needs_all_pods(const Observed<Job>& observed, const ReconcileResult<JobStatus>& result,
                    WallTime /*now*/) {
  return !observed.omitted.empty() &&
         (health_needs_all_pods(observed, result) || !result.status.moving_pods.empty());
}

}  // namespace stowage
