#include "cli/plugin/cluster/workload_follower.h"

#include <algorithm>

namespace stowage::plugin {
namespace {

// A watched workload holds several connections open, so any beyond these are polled.
constexpr int most_watched_workloads = 16;
constexpr Duration workload_poll_period = 5s;

Progress look_through(WorkloadWatcher& watcher) {
  const WorkloadView view = watcher.look();
  return progress_of(view, watcher.pod_events());
}

// The watch of the pods can lag behind that of their workload. Only a Job succeeds with fewer.
bool has_stale_pods(const Progress& progress) {
  return progress.outcome == Exit::Success && progress.done < progress.total &&
         progress.kind != Kind::Job && progress.kind != Kind::StockJob &&
         progress.kind != Kind::CronJob;
}

}  // namespace

WorkloadFollower::WorkloadFollower(Session& session, const std::vector<ResolvedObject>& workloads,
                                   Goal goal)
    : session_(session), goal_(goal), progress_(workloads.size()) {
  for (const ResolvedObject& workload : workloads) {
    followed_.push_back({workload});
  }
}

void WorkloadFollower::look() {
  int watched = 0;
  for (std::size_t at = 0; at < followed_.size(); ++at) {
    Followed& followed = followed_[at];
    if (outcome_of(progress_[at]) != Exit::Unfinished) {
      continue;
    }
    const bool is_watched = watched < most_watched_workloads;
    if (!is_watched && std::chrono::steady_clock::now() < followed.next_poll) {
      continue;
    }
    if (!followed.watcher) {
      followed.watcher = std::make_unique<WorkloadWatcher>(session_, followed.workload);
    }
    progress_[at] = look_through(*followed.watcher);
    if (has_stale_pods(progress_[at])) {
      followed.watcher = std::make_unique<WorkloadWatcher>(session_, followed.workload);
      progress_[at] = look_through(*followed.watcher);
    }
    if (is_watched && outcome_of(progress_[at]) == Exit::Unfinished) {
      ++watched;
    } else {
      followed.watcher.reset();
      followed.next_poll = std::chrono::steady_clock::now() + workload_poll_period;
    }
  }
}

Exit WorkloadFollower::outcome_of(const Progress& progress) const {
  return goal_ == Goal::Canary && progress.awaits_promotion ? Exit::Success : progress.outcome;
}

Exit WorkloadFollower::outcome() const {
  for (const Exit outcome : {Exit::Unfavourable, Exit::Unfinished}) {
    if (std::ranges::any_of(progress_,
                            [&](const Progress& one) { return outcome_of(one) == outcome; })) {
      return outcome;
    }
  }
  return Exit::Success;
}

}  // namespace stowage::plugin
