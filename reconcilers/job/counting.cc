#include "reconcilers/job/counting.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/text.h"
#include "reconcilers/exponential_backoff.h"
#include "reconcilers/health/deadlines.h"
#include "reconcilers/job/policy.h"
#include "reconcilers/pods/rejection_backoff.h"

namespace stowage::job {
namespace {

bool has_ended(const JobSpec& spec, const Pod& pod) {
  // A pod that is deleted before it has a node can never run, so there is nothing to wait for.
  return pod.terminal() ||
         (pod.terminating() && (spec.replacement != Replacement::Failed || !pod.bound()));
}

constexpr Duration first_retry_delay = 10s;

Duration retry_delay(const FailureStreak& streak) {
  return doubled(first_retry_delay, streak.counted - 1, 10min);
}

// Adds a failure to the streak. `pods` is how many of the streak's pods run at once.
void extend(FailureStreak& streak, std::int64_t pods, const Pod& pod, FailureAction action,
            WallTime at) {
  if (action != FailureAction::Ignore) {
    ++streak.counted;
    streak.last = std::max(streak.last, at);
    return;
  }
  // Ignored failures are replaced at once, but only one for each pod. Further ones wait, so that
  // pods that fail at once cause no storm.
  if (++streak.ignored > pods) {
    streak.last = std::max(streak.last, pod.meta.created + first_retry_delay - retry_delay(streak));
  }
}

// An elastic Job forgets the indexes that it no longer has.
void drop_indexes_out_of_range(const JobSpec& spec, PodTracker& tracker, JobStatus& status) {
  const std::int64_t limit = spec.completions.value_or(0);
  tracker.close_if(
      [&](const TrackedPod& tracked) { return tracked.index.value_or(limit) >= limit; });
  status.completed_indexes.keep_below(limit);
  if (spec.backoff_limit_per_index) {
    status.failed_indexes = status.failed_indexes.value_or(IndexSet());
    status.failed_indexes->keep_below(limit);
  }
  status.failures_by_index.erase(status.failures_by_index.lower_bound(limit),
                                 status.failures_by_index.end());
}

void count_success(const TrackedPod& tracked, JobStatus& status) {
  status.failures.reset();
  if (!tracked.index) {
    ++status.succeeded;
  } else if (!status.failed_indexes || !status.failed_indexes->contains(*tracked.index)) {
    status.completed_indexes.add(*tracked.index);
    status.failures_by_index.erase(*tracked.index);
  }
}

void count_failure(const JobSpec& spec, const TrackedPod& tracked, FailureAction action,
                   WallTime at, JobStatus& status) {
  status.failed += action == FailureAction::Ignore ? 0 : 1;
  if (!tracked.index || !status.failed_indexes) {
    FailureStreak streak = status.failures.value_or(FailureStreak{});
    extend(streak, spec.parallelism, *tracked.pod, action, at);
    status.failures = streak;
  } else if (!status.completed_indexes.contains(*tracked.index)) {
    FailureStreak& streak = status.failures_by_index[*tracked.index];
    extend(streak, 1, *tracked.pod, action, at);
    if (action == FailureAction::FailIndex || streak.counted > spec.backoff_limit_per_index) {
      status.failed_indexes->add(*tracked.index);
      status.failures_by_index.erase(*tracked.index);
    }
  }
}

// A kubelet that restarts admits its pods again, and may reject one that was running. Of the pod's
// status it keeps only the start time, so an Event or the record of health must show that it ran.
bool was_rejected_before_it_ran(const Pod& pod, const HealthRecord& health,
                                const EventsByPod& events) {
  if (!was_rejected(pod)) {
    return false;
  }
  const bool had_passed = pod.started && *pod.started - timestamp_slack <= health.passed_before &&
                          pod_record_of(pod, health) == nullptr;
  return !had_passed && !has_started_container(pod, events_of(pod, events));
}

const Container* find_start_error(const Pod& pod) {
  const auto found = std::ranges::find_if(pod.containers, could_not_start);
  const bool has_worked = std::ranges::any_of(pod.containers, [](const Container& container) {
    return container.role == ContainerRole::App && latest_start(container);
  });
  return found == pod.containers.end() || has_worked ? nullptr : &*found;
}

// Packing may have put all of a Job's pods on one node that can start none. So of the pods that
// existed when the first one failed in that way, those on its node share that one failure.
bool repeats_start_error(const TrackedPod& tracked, const JobStatus& status) {
  return find_start_error(*tracked.pod) != nullptr && status.rejections &&
         tracked.number < status.rejections->next_round &&
         split(status.rejections->tried_nodes, ',').front() == tracked.pod->node;
}

std::string describe_rejection(const Pod& pod) {
  const Container* container = was_rejected(pod) ? nullptr : find_start_error(pod);
  return container != nullptr ? fmt::format("node {} could not start container {} of pod {}",
                                            pod.node, container->name, pod.meta.name)
                              : fmt::format("node {} refused pod {} ({}): {}", pod.node,
                                            pod.meta.name, pod.reason, pod.message);
}

// Pods that were created together and are rejected together lengthen the back-off only once.
void record_rejection(const TrackedPod& tracked, const PodTracker& tracker, JobStatus& status,
                      WallTime now) {
  constexpr std::size_t longest_cause = 300;
  const RejectionStreak before = status.rejections.value_or(RejectionStreak{});
  if (tracked.number < before.next_round) {
    return;
  }
  const Pod& pod = *tracked.pod;
  status.rejections = RejectionStreak{
      .rounds = before.rounds + 1,
      .next_round = tracker.next_number(),
      .retry_at = std::chrono::ceil<std::chrono::seconds>(now + rejection_delay(before.rounds)),
      .tried_nodes = nodes_tried_after(pod),
      .cause = shortened(describe_rejection(pod), longest_cause)};
}

void end_rejections_if_admitted(const PodTracker& tracker, JobStatus& status) {
  const auto admitted = [&](const TrackedPod& tracked) {
    return status.rejections && tracked.number >= status.rejections->next_round && tracked.pod &&
           tracked.pod->phase != Phase::Pending && !was_rejected(*tracked.pod) &&
           find_start_error(*tracked.pod) == nullptr;
  };
  if (tracker.count(admitted) > 0) {
    status.rejections.reset();
  }
}

// Whether Kueue has stopped the pod, or a scheduler has preempted it as a member of a group.
// Neither says anything about its work, so it is not counted, however it exits.
bool was_stopped(const JobSpec& spec, const Pod& pod) {
  const bool is_marked =
      holds(pod.conditions, "TerminationTarget") ||
      ((spec.gang || declares_group(pod)) && find_preemption_mark(pod) != nullptr);
  return is_marked && (pod.terminating() || pod.phase == Phase::Failed);
}

// A gang that has lost a member in that way leaves whole, so its members' exits don't count either.
void close_stopped_pods(const JobSpec& spec, PodTracker& tracker) {
  const auto stopped = [&](const TrackedPod& tracked) {
    return tracked.pod && was_stopped(spec, *tracked.pod);
  };
  if (tracker.count(stopped) > 0) {
    tracker.close_if([&](const TrackedPod& tracked) {
      return stopped(tracked) ||
             (spec.gang && (!tracked.pod || tracked.pod->phase != Phase::Succeeded));
    });
  }
}

using EndedPods = std::vector<std::pair<WallTime, TrackedPod>>;

// For gangRestart Whole: closes the other members, and leaves one failure in `ended`. That is the
// first, unless another one fails the Job.
void restart_whole_gang(const JobSpec& spec, const HealthRecord& health, const EventsByPod& events,
                        PodTracker& tracker, EndedPods& ended) {
  const auto has_failed = [&](const EndedPods::value_type& entry) {
    const Pod& pod = *entry.second.pod;
    return pod.phase != Phase::Succeeded && !was_rejected_before_it_ran(pod, health, events);
  };
  auto cause = std::ranges::find_if(ended, [&](const auto& entry) {
    return has_failed(entry) &&
           match_failure_policy(spec.failure_rules, *entry.second.pod).action ==
               FailureAction::FailJob;
  });
  cause = cause == ended.end() ? std::ranges::find_if(ended, has_failed) : cause;
  if (cause != ended.end()) {
    const std::int64_t number = cause->second.number;
    std::erase_if(ended, [&](const auto& entry) {
      return has_failed(entry) && entry.second.number != number;
    });
    tracker.close_if([](const TrackedPod&) { return true; });
  }
}

}  // namespace

std::optional<std::string> count_ended(const JobSpec& spec, const EventsByPod& events,
                                       PodTracker& tracker, JobStatus& status, WallTime now) {
  if (spec.indexed) {
    drop_indexes_out_of_range(spec, tracker, status);
  }
  end_rejections_if_admitted(tracker, status);
  close_stopped_pods(spec, tracker);

  EndedPods ended;
  tracker.close_if([&](const TrackedPod& tracked) {
    const bool over = tracked.pod && has_ended(spec, *tracked.pod);
    if (over) {
      ended.emplace_back(whole_seconds(std::min(end_time(*tracked.pod), now)), tracked);
    }
    return over;
  });
  // In order of time, since a success ends the streak of failures before it. It wins a tie.
  const auto order = [](const auto& entry) {
    return std::pair(entry.first, entry.second.pod->phase == Phase::Succeeded);
  };
  std::stable_sort(ended.begin(), ended.end(),
                   [&](const auto& a, const auto& b) { return order(a) < order(b); });
  if (spec.gang && spec.gang_restart == GangRestart::Whole) {
    restart_whole_gang(spec, status.health, events, tracker, ended);
  }

  std::optional<std::string> fatal;
  for (const auto& [at, tracked] : ended) {
    if (tracked.pod->phase == Phase::Succeeded) {
      count_success(tracked, status);
    } else if (was_rejected_before_it_ran(*tracked.pod, status.health, events)) {
      record_rejection(tracked, tracker, status, now);
    } else if (!repeats_start_error(tracked, status)) {
      if (!status.rejections && find_start_error(*tracked.pod) != nullptr) {
        record_rejection(tracked, tracker, status, now);
      }
      const PolicyMatch policy_match = match_failure_policy(spec.failure_rules, *tracked.pod);
      count_failure(spec, tracked, policy_match.action, at, status);
      if (policy_match.action == FailureAction::FailJob && !fatal) {
        fatal = policy_match.message;
      }
    }
  }
  if (spec.indexed) {
    status.succeeded = status.completed_indexes.size();
  }
  return fatal;
}

void count_interrupted_pods(const JobSpec& spec, const PodTracker& tracker, JobStatus& status) {
  status.failed += tracker.count([&](const TrackedPod& tracked) {
    return tracked.pod &&
           match_failure_policy(spec.failure_rules, *tracked.pod).action != FailureAction::Ignore;
  });
}

WallTime retry_time(const FailureStreak& streak) { return streak.last + retry_delay(streak); }

}  // namespace stowage::job
