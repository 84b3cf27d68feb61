#pragma once

#include <optional>
#include <string>

#include "model/job.h"
#include "reconcilers/job/tracking.h"
#include "reconcilers/reconcile_result.h"

namespace stowage::job {

// Counts the open pods that have ended, and closes them. If one of them matches a FailJob rule,
// gives the message for that.
std::optional<std::string> count_ended(const JobSpec& spec, const EventsByPod& events,
                                       PodTracker& tracker, JobStatus& status, WallTime now);

// Counts as failed the open pods that a failing Job is about to close.
void count_interrupted_pods(const JobSpec& spec, const PodTracker& tracker, JobStatus& status);

// When a failure allows the next pod: after 10 s, doubling to 10 minutes.
[[nodiscard]] WallTime retry_time(const FailureStreak& streak);

}  // namespace stowage::job
