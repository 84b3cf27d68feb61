#pragma once

#include <optional>
#include <unordered_map>

#include "model/deployment.h"
#include "model/job.h"
#include "reconcilers/clock/pod_times.h"
#include "reconcilers/reconcile_result.h"

namespace stowage {

// The API server's clock, which all instances share. Its readings are coarse, so an instance's
// `own` clock stands in for it while the two agree.
[[nodiscard]] WallTime cluster_time(WallTime own, std::optional<WallTime> server);

// What the cluster's clock reads at the zero of the steady one. It changes only by a step.
[[nodiscard]] inline WallTime clock_origin(WallTime cluster, SteadyTime steady) {
  return cluster - steady.time_since_epoch();
}
[[nodiscard]] bool has_stepped(WallTime origin, WallTime earlier_origin);

// The offset in the workload's status. Empty if that holds no time from which a deadline runs.
[[nodiscard]] std::optional<Duration> running_clock_offset(const Deployment& deployment);
[[nodiscard]] std::optional<Duration> running_clock_offset(const Job& job);

// The latest of the times from which its deadlines run.
[[nodiscard]] std::optional<WallTime> latest_deadline_start(const Deployment& deployment);
[[nodiscard]] std::optional<WallTime> latest_deadline_start(const Job& job);

// A node's failures are timed by the cluster's clock. `offset` is how far the report's is ahead.
[[nodiscard]] NodeFailureReport on_cluster_clock(NodeFailureReport report, Duration offset);

// The clock by which a workload's deadlines run. It is the cluster's clock, except that it does not
// jump when that is set.
//
// It runs on steady time. When the cluster's clock jumps, the difference goes into the workload's
// status, so that the next instance reads the stored times as they were meant.
class WorkloadClock {
 public:
  // Call this before each use, with the cluster's clock_origin and the running_clock_offset.
  void synchronize(WallTime cluster_origin, std::optional<Duration> stored_offset);

  // A stored time that lies ahead shows a step back that no instance had noticed.
  void catch_up(SteadyTime now, std::optional<WallTime> latest_stored);

  [[nodiscard]] WallTime at(SteadyTime time) const { return origin_ + time.time_since_epoch(); }
  // How far it is ahead of the cluster's clock.
  [[nodiscard]] Duration offset() const { return offset_; }

  // Restates the times of the pods and their Events on this clock, and forgets all other pods
  // that are not kept.
  void restate(std::vector<Shared<Pod>>& pods, EventsByPod& events, WallTime now);

  // Restates one pod, and remembers it until it is released.
  const PodTimes& keep(const Shared<Pod>& pod, const PodEvents& events, WallTime now);
  void release(const Uid& pod);
  void release_all();

 private:
  struct WatchedPod {
    PodTimes times;
    std::uint64_t round = 0;  // When it was last among the workload's pods.
    bool kept = false;
  };

  void set_origin(WallTime origin);

  WallTime origin_;
  Duration offset_{};
  std::optional<WallTime> agreed_origin_;  // The cluster's, when the status last had the offset.
  Duration agreed_offset_{};
  std::unordered_map<Uid, WatchedPod> pods_;
  std::vector<Uid> loose_;  // The pods that `restate` may have to forget.
  std::uint64_t round_ = 0;
};

}  // namespace stowage
