#include "reconcilers/job/status.h"

#include <fmt/core.h>

#include <algorithm>

#include "reconcilers/job/counting.h"
#include "reconcilers/pods/conditions.h"

namespace stowage::job {
namespace {

bool is_stowage_condition(const Condition& condition) {
  return condition.type == "Reconciling" || condition.type == "Stalled" ||
         condition.type == replica_failure_type;
}

void report_backoff(const Observed<Job>& observed, JobStatus& status, WallTime now) {
  const bool creating =
      observed.create_backoff && !recorded_outcome(status) && !observed.workload->spec.suspend;
  const std::optional<Condition> failure =
      replica_failure(creating ? observed.create_backoff : std::nullopt, observed.delete_backoff);
  set_replica_failure(status.conditions,
                      final_condition(status) == nullptr ? failure : std::nullopt, now);
}

// Ordinary waits go unreported: each would cost a write.
bool is_worth_reporting(const PodHealth& health) {
  return health.action != HealthAction::Wait ||
         (health.stage >= Stage::BadImage && health.stage <= Stage::StuckOnInputs) ||
         (health.stage == Stage::Unplaced && !health.cause.empty());
}

// Whether no pod may be added until one that is terminating has ended.
bool waits_for_termination(const JobSpec& spec, const JobStatus& status) {
  const std::int64_t wanted = spec.completions
                                  ? std::min(spec.parallelism, *spec.completions - status.succeeded)
                                  : spec.parallelism;
  return spec.replacement == Replacement::Failed && status.terminating > 0 &&
         status.active + status.terminating >= wanted;
}

Condition reconciling_condition(const JobSpec& spec, const JobStatus& status,
                                const std::vector<PodHealth>& pods, WallTime now) {
  const auto busy = [](std::string_view reason, const std::string& message) {
    return Condition{"Reconciling", ConditionStatus::True, std::string(reason), message};
  };
  if (const Condition* last = final_condition(status)) {
    return {"Reconciling", ConditionStatus::False, last->type, last->message};
  }
  if (const auto outcome = recorded_outcome(status)) {
    return busy(outcome->success ? "Completing" : "Failing", outcome->message);
  }
  if (spec.suspend) {
    return {"Reconciling", ConditionStatus::False, "Suspended", "Job suspended"};
  }
  if (const PodHealth* pod = pod_to_report(pods)) {
    return busy(name_of(pod->stage), describe(*pod));
  }
  if (const Condition* backoff = find_condition(status.conditions, replica_failure_type)) {
    return busy(backoff->reason, backoff->message);
  }
  if (status.rejections && !waits_for_termination(spec, status)) {
    return busy("PodRejected", status.rejections->cause);
  }
  if (status.active == 0 && status.failures && now < retry_time(*status.failures)) {
    return busy("BackingOff",
                "The next pod is due at " + format_time(retry_time(*status.failures)));
  }
  return busy(status.ready > 0 || status.run_start_time ? "Running" : "Starting", "");
}

}  // namespace

const PodHealth* pod_to_report(const std::vector<PodHealth>& pods) {
  const auto pod = std::find_if(pods.begin(), pods.end(), is_worth_reporting);
  return pod == pods.end() ? nullptr : &*pod;
}

const Condition* final_condition(const JobStatus& status) {
  for (const std::string_view type : {"Complete", "Failed"}) {
    if (holds(status.conditions, type)) {
      return find_condition(status.conditions, type);
    }
  }
  return nullptr;
}

void report_suspension(const JobSpec& spec, ReconcileResult<JobStatus>& result, WallTime now) {
  JobStatus& status = result.status;
  if (spec.suspend == holds(status.conditions, "Suspended")) {
    return;
  }
  if (spec.suspend) {
    set_condition(status.conditions,
                  {"Suspended", ConditionStatus::True, "JobSuspended", "Job suspended"}, now);
    result.new_events.push_back({EventType::Normal, "Suspended", "Job suspended"});
  } else {
    set_condition(status.conditions,
                  {"Suspended", ConditionStatus::False, "JobResumed", "Job resumed"}, now);
    result.new_events.push_back({EventType::Normal, "Resumed", "Job resumed"});
    status.start_time = whole_seconds(now);
    status.run_start_time.reset();
  }
}

void report_outcome(const JobOutcome& outcome, bool pods_have_ended,
                    ReconcileResult<JobStatus>& result, WallTime now) {
  JobStatus& status = result.status;
  const auto set_true = [&](const char* type) {
    set_condition(status.conditions, {type, ConditionStatus::True, outcome.reason, outcome.message},
                  now);
  };
  set_true(outcome.success ? "SuccessCriteriaMet" : "FailureTarget");
  if (!pods_have_ended) {
    return;
  }
  status.start_time = status.start_time.value_or(whole_seconds(now));
  if (outcome.success) {
    set_true("Complete");
    status.completion_time = whole_seconds(now);
    result.new_events.push_back({EventType::Normal, "Completed", "Job completed"});
  } else {
    set_true("Failed");
    set_true("Stalled");
    result.new_events.push_back({EventType::Warning, outcome.reason, outcome.message});
  }
}

void report_progress(const Observed<Job>& observed, const std::vector<PodHealth>& pods,
                     JobStatus& status, WallTime now) {
  const JobSpec& spec = observed.workload->spec;
  status.progress = fmt::format("{}/{}", status.succeeded, spec.completions.value_or(1));
  if (!spec.completions && spec.parallelism > 1) {
    status.progress += fmt::format(" of {}", spec.parallelism);
  }
  report_backoff(observed, status, now);
  set_condition(status.conditions, reconciling_condition(spec, status, pods, now), now);
  // Scripts written for batch/v1 often read conditions by position.
  std::stable_partition(status.conditions.begin(), status.conditions.end(),
                        [](const Condition& known) { return !is_stowage_condition(known); });
}

}  // namespace stowage::job
