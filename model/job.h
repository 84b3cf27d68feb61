#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/condition.h"
#include "model/health.h"
#include "model/index_set.h"
#include "model/pod_group.h"
#include "model/workload.h"

namespace stowage {

// On a Job's pod until the pod has been counted.
inline constexpr std::string_view job_tracking_finalizer = "stowage.dev/job-tracking";
// The pod's place in the order in which its Job asked for pods; see JobStatus::open_pods.
inline constexpr std::string_view pod_number_annotation = "stowage.dev/pod-number";
// Both a label and an annotation.
inline constexpr std::string_view completion_index_key = "batch.kubernetes.io/job-completion-index";

enum class FailureAction { Count, Ignore, FailIndex, FailJob };

// One rule of `podFailurePolicy`.
struct FailureRule {
  struct ExitCodes {
    std::string container;  // Empty: any.
    bool among = true;      // In, or else NotIn.
    std::vector<std::int32_t> values;
  };
  struct PodCondition {
    std::string type;
    ConditionStatus status = ConditionStatus::True;
  };

  FailureAction action = FailureAction::Count;
  std::optional<ExitCodes> exit_codes;
  std::vector<PodCondition> conditions;
};

// One rule of `successPolicy`.
struct SuccessRule {
  std::optional<IndexSet> indexes;
  std::optional<std::int64_t> count;
};

enum class Replacement { TerminatingOrFailed, Failed };

// What starts again when a member of a gang fails.
enum class GangRestart { Member, Whole };

// With stock defaults applied.
struct JobSpec {
  PodTemplate pod_template;
  std::optional<Strategy> placement;  // Empty: the operator's default.
  bool gang = false;
  GangRestart gang_restart = GangRestart::Member;
  Topology topology;
  HealthSpec health;

  std::int64_t parallelism = 1;
  std::optional<std::int64_t> completions = 1;  // Empty for a work queue.
  bool indexed = false;
  bool suspend = false;

  bool restarts_on_failure = false;
  std::int64_t backoff_limit = 6;
  std::optional<std::int64_t> backoff_limit_per_index;
  std::optional<std::int64_t> max_failed_indexes;
  std::vector<FailureRule> failure_rules;
  std::vector<SuccessRule> success_rules;
  Replacement replacement = Replacement::TerminatingOrFailed;

  std::optional<Duration> active_deadline;
  std::optional<Duration> run_deadline;
  std::optional<Duration> time_to_live;

  std::optional<Selector> manual_selector;
  bool managed_elsewhere = false;
};

// A pod that the Job has decided to create and has not yet counted as succeeded or failed.
struct OpenPod {
  std::int64_t number = 0;
  std::optional<std::int64_t> index;
  bool operator==(const OpenPod&) const = default;
};

// "0-2,7" or, with indexes, "0-2:10,7:4", where pods 0, 1 and 2 have indexes 10, 11 and 12.
[[nodiscard]] std::string format_open_pods(const std::vector<OpenPod>& pods);
[[nodiscard]] std::optional<std::vector<OpenPod>> parse_open_pods(std::string_view text);

// Failures with no success after them.
struct FailureStreak {
  std::int64_t counted = 0;
  std::int64_t ignored = 0;  // By `podFailurePolicy`. They don't lengthen the wait.
  WallTime last;             // The time from which the back-off runs.
  bool operator==(const FailureStreak&) const = default;
};

// Consecutive rejections by kubelets. Pods that were created together count as one round.
struct RejectionStreak {
  std::int64_t rounds = 0;
  std::int64_t next_round = 0;  // The number of its first pod.
  WallTime retry_at;
  std::string tried_nodes;  // For the next round's tried_nodes_annotation.
  std::string cause;
  bool operator==(const RejectionStreak&) const = default;
};

struct JobStatus {
  std::int64_t observed_generation = -1;
  Conditions conditions;
  std::optional<WallTime> start_time;
  std::optional<WallTime> run_start_time;
  std::optional<WallTime> completion_time;

  std::int64_t active = 0;
  std::int64_t ready = 0;
  std::int64_t terminating = 0;
  std::int64_t succeeded = 0;
  std::int64_t failed = 0;
  IndexSet completed_indexes;
  std::optional<IndexSet> failed_indexes;  // Set with `backoffLimitPerIndex`.
  std::string progress;                    // "3/5", for `kubectl get`.

  // The status lists a pod's number as open before the pod is created, and the write that counts
  // the pod also closes the number. No number is opened twice, so a stale view of the pods can't
  // count one again.
  std::int64_t next_pod = 0;
  std::vector<OpenPod> open_pods;  // By number.
  // Open pods that Stowage is deleting in order to move them. They are closed once that succeeds.
  std::vector<OpenPod> moving_pods;
  bool ran_before_suspension = false;  // Resuming resets run_start_time.

  std::optional<FailureStreak> failures;
  std::map<std::int64_t, FailureStreak> failures_by_index;  // Only of unfinished indexes.
  std::optional<RejectionStreak> rejections;
  std::optional<WallTime> gang_broken_since;
  HealthRecord health;
  Duration clock_offset{};  // See WorkloadClock.

  bool operator==(const JobStatus&) const = default;
};

// A stowage.dev/v1 Job.
struct Job {
  static constexpr Kind kind = Kind::Job;

  ObjectMeta meta;
  JobSpec spec;
  JobStatus status;
};

}  // namespace stowage
