#pragma once

#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/ledger.h"
#include "model/pod.h"
#include "model/workload.h"
#include "model/write.h"
#include "packer/cluster.h"
#include "reconcilers/write_limit.h"

namespace stowage {

// A write that failed, and is held back until its next try.
struct Backoff {
  std::string cause;
  WallTime next_try;
  bool refused = false;  // The server said no (a quota, admission), so nothing was written.
};

struct PullProgress;

using EventsByPod = std::map<Uid, std::vector<Shared<PodEvent>>>;

// The pods of a large workload that a reconciler is not given, since it has others like them. See
// PodSample.
struct OmittedPods {
  struct Counts {
    std::int64_t active = 0;
    std::int64_t bound = 0;   // Of the active ones.
    std::int64_t passed = 0;  // These are ready and available, and the other active ones are not.
    std::int64_t terminating = 0;

    bool operator==(const Counts&) const = default;
  };

  std::map<std::string, Counts> by_revision;  // By template hash.
  std::int64_t judged = 0;                    // Active, and not ready.
  std::vector<Shared<Pod>> pods;              // Listed only for a Job, which tracks each pod.

  [[nodiscard]] bool empty() const { return by_revision.empty(); }
};

// The input of a workload's reconciler. It includes the result of every write that this instance
// has made, however far the watches lag. Others' writes may be missing. Every time in its pods and
// Events is on the same clock as `now`; see WorkloadClock.
template <class Workload>
struct Observed {
  Shared<Workload> workload;
  std::vector<Shared<Pod>> pods;     // Those it owns, by name, finished and terminating ones too.
  std::vector<Shared<Pod>> orphans;  // Ownerless pods that its selector matches.
  std::vector<Shared<ControllerRevision>> revisions;  // Those it owns, and matching orphans.
  std::vector<Shared<Job>> checks;                    // The Jobs that a Deployment owns.
  EventsByPod events;
  const Cluster* cluster = nullptr;
  HealthLimits default_health;
  Strategy default_strategy = Strategy::Pack;
  Duration clock_offset{};  // To be stored in the status.
  WallTime watched_since;   // When this instance took the workload up. Earlier times are estimates.
  // The unfinished pods of the apps/v1 Deployment that has this workload's name.
  std::int64_t stock_namesake_pods = 0;
  Shared<PullProgress> pulls;  // Null unless images are being pulled ahead for it.

  // While one is set, the last such write failed. Until its `next_try`, those writes are skipped.
  std::optional<Backoff> create_backoff;
  std::optional<Backoff> delete_backoff;
  std::optional<Backoff> check_backoff;

  // Random, for new pods' names. It stays the same until every create that used it has succeeded,
  // so a create whose outcome is unknown is repeated under the same name.
  std::uint64_t name_seed = 0;

  OmittedPods omitted;  // What `pods` and `events` leave out.
};

// A pod's failure that is charged to its node, because its replacement worked on another.
struct NodeFailureReport {
  std::string node;
  NodeFailure failure;
};

enum class RolloutOutcome { Completed, Stalled, Rejected, Reverted };

// The first few of `pods`, in the versions that were seen: see ReconcileResult::evidence.
[[nodiscard]] inline std::vector<ObjectRef> pods_to_confirm(const std::vector<Shared<Pod>>& pods) {
  constexpr std::size_t most = 8;
  std::vector<ObjectRef> evidence;
  for (std::size_t at = 0; at < pods.size() && at < most; ++at) {
    evidence.push_back(this_version_of(*pods[at]));
  }
  return evidence;
}

// What a workload's reconciler wants done. The controller does it in this order, and it is safe to
// stop at any point:
//
// 1. It reads the evidence from the API server, and drops the result if any of that has changed.
// 2. It writes the status if that differs from the stored one, on condition of the workload's
//    version. The rest happens only once that has succeeded.
// 3. It reads the workload from the API server if anything is to be adopted.
// 4. It sends the writes, up to max_writes_per_step of each type. Those to one object go in order
//    and stop at a failure. Pod creates go last, in batches of 1, 2, 4... until one fails.
//
// If it wrote anything, another reconcile follows.
template <class Status>
struct ReconcileResult {
  Status status;
  // The pods that a rejection, a promotion or a failure rests on, since a watch can lag for long.
  std::vector<ObjectRef> evidence;
  std::vector<Write> writes;
  std::vector<Event> new_events;                 // Events on the workload.
  std::vector<NodeFailureReport> node_failures;  // One that is repeated counts once.
  std::vector<RolloutOutcome> outcomes;
  std::optional<WallTime> wake_at;  // Empty if only a change in the cluster can matter.
  Uid reported_pod;                 // The pod that the status describes, if any.

  void add_writes(std::vector<Write> more) {
    writes.insert(writes.end(), std::make_move_iterator(more.begin()),
                  std::make_move_iterator(more.end()));
  }
};

}  // namespace stowage
