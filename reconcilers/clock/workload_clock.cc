#include "reconcilers/clock/workload_clock.h"

#include <utility>

#include "reconcilers/job/status.h"

namespace stowage {
namespace {

// The server tells its time in whole seconds, so a first reading can be this far off.
constexpr Duration half_a_second = 500ms;
// After a step it can be off by a whole second, and the instance's own clock adds its lead.
constexpr Duration reading_error = 1s + half_a_second;
// Two instances may each be off by the error of a reading, in opposite directions.
constexpr Duration least_clock_step = 2 * reading_error + 1s;

}  // namespace

WallTime cluster_time(WallTime own, std::optional<WallTime> server) {
  return server && std::chrono::abs(*server - own) > half_a_second ? *server : own;
}

bool has_stepped(WallTime origin, WallTime earlier_origin) {
  return std::chrono::abs(origin - earlier_origin) >= least_clock_step;
}

std::optional<Duration> running_clock_offset(const Deployment& deployment) {
  const DeploymentStatus& status = deployment.status;
  const bool at_rest = status.state == RolloutState::Complete &&
                       status.rollout.proven == status.rollout.revision &&
                       status.health.pod_records.empty() && status.health.moves.empty() &&
                       status.health.confirmed.empty();
  return at_rest ? std::nullopt : std::optional(status.clock_offset);
}

std::optional<Duration> running_clock_offset(const Job& job) {
  const bool at_rest = job::final_condition(job.status) != nullptr && !job.spec.time_to_live;
  return at_rest ? std::nullopt : std::optional(job.status.clock_offset);
}

std::optional<WallTime> latest_deadline_start(const Deployment& deployment) {
  const RolloutRecord& rollout = deployment.status.rollout;
  return rollout.proven == rollout.revision || rollout.reverted()
             ? rollout.last_progress
             : std::max({rollout.last_progress, rollout.all_available, rollout.hold_start});
}

std::optional<WallTime> latest_deadline_start(const Job& job) {
  const JobStatus& status = job.status;
  return running_clock_offset(job)
             ? std::max({status.start_time, status.run_start_time,
                         status.failures ? std::optional(status.failures->last) : std::nullopt})
             : std::nullopt;
}

NodeFailureReport on_cluster_clock(NodeFailureReport report, Duration offset) {
  NodeFailure& failure = report.failure;
  failure.at -= offset;
  failure.until = failure.until ? std::optional(*failure.until - offset) : std::nullopt;
  return report;
}

void WorkloadClock::synchronize(WallTime cluster_origin, std::optional<Duration> stored_offset) {
  offset_ = stored_offset.value_or(0s);
  const WallTime stored_origin = cluster_origin + offset_;
  if (!agreed_origin_) {
    origin_ = stored_origin;
  } else if (has_stepped(stored_origin, origin_)) {
    // If nobody has changed the offset, the cluster's clock has moved, perhaps in small steps.
    if (stored_offset &&
        (offset_ == agreed_offset_ || has_stepped(cluster_origin, *agreed_origin_))) {
      offset_ = std::chrono::round<std::chrono::seconds>(origin_ - cluster_origin);
      return;
    }
    // Nothing is being timed, or another instance has stored an offset.
    set_origin(stored_origin);
  }
  agreed_origin_ = cluster_origin;
  agreed_offset_ = offset_;
}

void WorkloadClock::catch_up(SteadyTime now, std::optional<WallTime> latest_stored) {
  if (latest_stored && *latest_stored - at(now) >= least_clock_step) {
    const Duration behind = std::chrono::ceil<std::chrono::seconds>(*latest_stored - at(now));
    offset_ += behind;
    agreed_offset_ += behind;
    set_origin(origin_ + behind);
  }
}

void WorkloadClock::set_origin(WallTime origin) {
  for (auto& [uid, pod] : pods_) {
    pod.times.shift(origin - origin_);
  }
  origin_ = origin;
}

void WorkloadClock::restate(std::vector<Shared<Pod>>& pods, EventsByPod& events, WallTime now) {
  const PodEvents none;
  ++round_;
  for (Shared<Pod>& pod : pods) {
    const auto [entry, is_new] = pods_.try_emplace(pod->meta.uid);
    if (is_new) {
      loose_.push_back(pod->meta.uid);
    }
    WatchedPod& watched = entry->second;
    const auto own = events.find(pod->meta.uid);
    watched.round = round_;
    watched.times.observe(pod, own == events.end() ? none : own->second, now, offset_);
    pod = watched.times.pod();
    if (own != events.end()) {
      own->second = watched.times.events();
    }
  }
  std::erase_if(loose_, [&](const Uid& uid) {
    const auto entry = pods_.find(uid);
    if (entry == pods_.end() || entry->second.kept) {
      return true;
    }
    const bool is_gone = entry->second.round != round_;
    if (is_gone) {
      pods_.erase(entry);
    }
    return is_gone;
  });
}

const PodTimes& WorkloadClock::keep(const Shared<Pod>& pod, const PodEvents& events, WallTime now) {
  WatchedPod& watched = pods_[pod->meta.uid];
  watched.kept = true;
  watched.times.observe(pod, events, now, offset_);
  return watched.times;
}

void WorkloadClock::release(const Uid& pod) {
  const auto entry = pods_.find(pod);
  if (entry != pods_.end() && std::exchange(entry->second.kept, false)) {
    loose_.push_back(pod);
  }
}

void WorkloadClock::release_all() {
  for (const auto& [uid, watched] : pods_) {
    release(uid);
  }
}

}  // namespace stowage
