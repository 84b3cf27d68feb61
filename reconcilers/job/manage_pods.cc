#include "reconcilers/job/manage_pods.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "reconcilers/job/counting.h"
#include "reconcilers/job/pods.h"
#include "reconcilers/reconcile_result.h"

namespace stowage::job {
namespace {

// The higher, the more is lost by deleting the pod.
auto value_of(const TrackedPod& tracked) {
  const Pod* pod = tracked.pod.get();
  return std::tuple(pod != nullptr, pod != nullptr && pod->bound(),
                    pod != nullptr && pod->phase == Phase::Running,
                    pod != nullptr && ready_since(*pod).has_value(), -tracked.number);
}

std::int64_t first_unfinished_index(const JobStatus& status, std::int64_t from) {
  while (true) {
    const std::int64_t not_completed = status.completed_indexes.first_absent(from);
    from =
        status.failed_indexes ? status.failed_indexes->first_absent(not_completed) : not_completed;
    if (from == not_completed) {
      return from;
    }
  }
}

// Terminating pods that may not be replaced yet. A closed pod whose delete has yet to be sent is
// among them, so that the Job never exceeds its parallelism and no index has two pods.
std::vector<Shared<Pod>> pods_blocking_replacement(const JobSpec& spec, const PodTracker& tracker) {
  std::vector<Shared<Pod>> pods = tracker.terminating();
  if (spec.replacement == Replacement::TerminatingOrFailed) {
    std::erase_if(pods, [](const Shared<Pod>& pod) { return pod->terminating(); });
  }
  return pods;
}

std::vector<std::int64_t> taken_indexes(const PodTracker& tracker,
                                        const std::vector<Shared<Pod>>& blocking) {
  std::vector<std::int64_t> taken;
  taken.reserve(tracker.open_pods().size() + blocking.size());
  for (const TrackedPod& tracked : tracker.open_pods()) {
    taken.push_back(tracked.index.value_or(-1));
  }
  for (const Shared<Pod>& pod : blocking) {
    taken.push_back(index_of(*pod).value_or(-1));
  }
  std::sort(taken.begin(), taken.end());
  return taken;
}

// As in stock, an index that is backing off keeps its place among the `count` lowest free ones.
std::optional<WallTime> open_indexes(const JobSpec& spec, const JobStatus& status,
                                     PodTracker& tracker, const std::vector<std::int64_t>& taken,
                                     std::int64_t count, WallTime now) {
  std::optional<WallTime> backoff_until;
  for (std::int64_t index = first_unfinished_index(status, 0);
       count > 0 && index < spec.completions; index = first_unfinished_index(status, index + 1)) {
    if (std::binary_search(taken.begin(), taken.end(), index)) {
      continue;
    }
    --count;
    const auto streak = status.failures_by_index.find(index);
    if (streak != status.failures_by_index.end() && now < retry_time(streak->second)) {
      wake_by(backoff_until, retry_time(streak->second));
    } else {
      tracker.open_number(index);
    }
  }
  return backoff_until;
}

}  // namespace

std::int64_t wanted_pods(const JobSpec& spec, const JobStatus& status, const PodTracker& tracker) {
  if (!spec.completions) {
    return status.succeeded > 0 ? tracker.count(&TrackedPod::active) : spec.parallelism;
  }
  const std::int64_t finished =
      status.succeeded + (status.failed_indexes ? status.failed_indexes->size() : 0);
  return std::max<std::int64_t>(0, std::min(spec.parallelism, *spec.completions - finished));
}

void close_surplus(const JobSpec& spec, const JobStatus& status, PodTracker& tracker) {
  std::vector<const TrackedPod*> active;
  for (const TrackedPod& tracked : tracker.open_pods()) {
    if (tracked.active()) {
      active.push_back(&tracked);
    }
  }
  std::int64_t places = spec.suspend ? 0 : wanted_pods(spec, status, tracker);
  const bool adopted_none = tracker.next_number() == status.next_pod;
  if (std::ssize(active) <= places && adopted_none) {
    return;
  }

  std::sort(active.begin(), active.end(),
            [](const TrackedPod* a, const TrackedPod* b) { return value_of(*a) > value_of(*b); });
  std::set<std::int64_t> served_indexes;
  std::set<std::int64_t> surplus;
  for (const TrackedPod* tracked : active) {
    // Adopted pods may repeat an index, or bring one that is finished.
    const bool useful =
        !tracked->index || (first_unfinished_index(status, *tracked->index) == *tracked->index &&
                            served_indexes.insert(*tracked->index).second);
    if (!useful || places-- <= 0) {
      surplus.insert(tracked->number);
    }
  }
  tracker.close_if([&](const TrackedPod& tracked) { return surplus.contains(tracked.number); });
}

std::optional<WallTime> open_missing(const JobSpec& spec, const JobStatus& status,
                                     PodTracker& tracker, WallTime now) {
  const std::vector<Shared<Pod>> blocking = pods_blocking_replacement(spec, tracker);
  const std::int64_t not_created =
      tracker.count([](const TrackedPod& tracked) { return !tracked.pod; });
  const std::int64_t missing =
      std::min(wanted_pods(spec, status, tracker) - tracker.count(&TrackedPod::active) -
                   std::ssize(blocking),
               static_cast<std::int64_t>(max_writes_per_step) - not_created);
  // A new member must not be placed as one of a gang whose others are about to be deleted.
  if (missing <= 0 || (spec.gang && std::ranges::any_of(tracker.closed(), &Pod::active))) {
    return std::nullopt;
  }

  const WallTime backoff_until = std::max(status.failures ? retry_time(*status.failures) : now,
                                          status.rejections ? status.rejections->retry_at : now);
  if (now < backoff_until) {
    return backoff_until;
  }
  if (spec.indexed) {
    return open_indexes(spec, status, tracker, taken_indexes(tracker, blocking), missing, now);
  }
  for (std::int64_t opened = 0; opened < missing; ++opened) {
    tracker.open_number(std::nullopt);
  }
  return std::nullopt;
}

}  // namespace stowage::job
