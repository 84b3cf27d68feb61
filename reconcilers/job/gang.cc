#include "reconcilers/job/gang.h"

#include <fmt/core.h>

#include <algorithm>

#include "reconcilers/health/stage.h"
#include "reconcilers/job/counting.h"
#include "reconcilers/job/manage_pods.h"
#include "reconcilers/job/reconcile.h"

namespace stowage {

std::size_t gang_size(const Job& job, const std::vector<Shared<Pod>>& pods) {
  if (!job.spec.gang) {
    return 0;
  }
  // Pods that have ended shrink the gang at once, without waiting for the status.
  job::PodTracker tracker(job, pods);
  JobStatus status = job.status;
  job::count_ended(job.spec, {}, tracker, status, WallTime::max() - longest_duration);
  return static_cast<std::size_t>(
      std::max<std::int64_t>(1, job::wanted_pods(job.spec, status, tracker)));
}

namespace job {
namespace {

WallTime last_back_off_end(const JobStatus& status) {
  WallTime end = status.failures ? retry_time(*status.failures) : WallTime();
  end = std::max(end, status.rejections ? status.rejections->retry_at : end);
  for (const auto& [index, streak] : status.failures_by_index) {
    end = std::max(end, retry_time(streak));
  }
  return end;
}

// Whether the members that have nodes were once a whole gang, and none has been lost since. The
// gang then lacks only what a success or a higher `parallelism` has added.
bool has_only_grown(const JobStatus& status, const PodTracker& tracker) {
  WallTime last_bind;
  WallTime first_waiting = WallTime::max();
  for (const TrackedPod& tracked : tracker.open_pods()) {
    if (tracked.holds_node()) {
      last_bind =
          std::max(last_bind, bound_since(*tracked.pod).value_or(tracked.pod->meta.created));
    } else if (!tracked.active()) {
      return false;
    } else if (tracked.pod) {
      first_waiting = std::min(first_waiting, tracked.pod->meta.created);
    }
  }
  const auto has_succeeded = [](const Shared<Pod>& pod) { return pod->phase == Phase::Succeeded; };
  return !status.gang_broken_since && status.moving_pods.empty() && first_waiting > last_bind &&
         last_back_off_end(status) <= last_bind + timestamp_slack &&
         std::ranges::all_of(tracker.closed(), has_succeeded);
}

}  // namespace

bool release_quota(const Observed<Job>& observed, PodTracker& tracker, WallTime now) {
  const auto& backoff = observed.create_backoff;
  if (!observed.workload->spec.gang || !backoff || !backoff->refused || now >= backoff->next_try ||
      tracker.count(&TrackedPod::holds_node) > 0) {
    return false;
  }
  if (tracker.count([](const TrackedPod& tracked) { return !tracked.pod; }) > 0) {
    tracker.close_if(&TrackedPod::active);
  }
  return true;
}

void release_incomplete_gang(const JobSpec& spec, Duration deadline, PodTracker& tracker,
                             ReconcileResult<JobStatus>& result, WallTime now) {
  std::optional<WallTime>& broken_since = result.status.gang_broken_since;
  const std::int64_t size = wanted_pods(spec, result.status, tracker);
  const std::int64_t placed = tracker.count(&TrackedPod::holds_node);
  const auto is_gated = [](const TrackedPod& tracked) {
    return tracked.pod && tracked.active() && tracked.pod->gated;
  };
  if (!spec.gang || placed == 0 || placed >= size || tracker.count(is_gated) > 0 ||
      has_only_grown(result.status, tracker)) {
    broken_since.reset();
    return;
  }
  broken_since = std::max(broken_since.value_or(std::chrono::ceil<std::chrono::seconds>(now)),
                          last_back_off_end(result.status));
  if (now < *broken_since + deadline) {
    wake_by(result.wake_at, *broken_since + deadline);
    return;
  }
  tracker.close_if(&TrackedPod::holds_node);
  broken_since.reset();
  result.new_events.push_back(
      {EventType::Warning, "GangReleased",
       fmt::format("Only {} of the gang's {} pods had a node for {}; it gives them up and waits "
                   "for room for all",
                   placed, size, format_duration(deadline))});
}

}  // namespace job
}  // namespace stowage
