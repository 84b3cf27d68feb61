#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "packer/cluster.h"
#include "packer/framework/transaction.h"
#include "packer/optimizer/batch_optimizer.h"
#include "packer/pending_pod.h"
#include "packer/preemption/preemptor.h"
#include "packer/queue/event_handler.h"
#include "packer/queue/nominator.h"
#include "packer/queue/scheduling_queue.h"
#include "packer/queue/starvation_guard.h"
#include "packer/result.h"

namespace stowage {

// Gives the pending pods their nodes. Each entry of its queue gets a try, at which its pods are
// placed, or preempt, or have room saved for them, or wait for an event that could help. It is
// deterministic: the same calls give the same results.
class Scheduler {
 public:
  // `may_be_victim` says whether a pod may be preempted at all.
  // `patience` is how long room is first saved for a pod while none of those in its way ends.
  explicit Scheduler(Cluster& cluster, std::function<bool(const Pod&)> may_be_victim = {},
                     Duration patience = HealthLimits().healthy_deadline);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  // Ends the waits that have run out. A wait is timed from the first call after it began, so call
  // this after each change and each slice, and at the time that it returns.
  std::optional<SteadyTime> advance_to(SteadyTime now);

  // Adds or updates. A change that can't affect placement, such as a new condition, costs no try.
  void set(PendingPod pending_pod);
  // Takes in a new version of a queued pod. Returns false, and does nothing, if it is not queued or
  // the change could affect placement.
  bool update(const Shared<Pod>& pod);
  void remove(const Uid& pod);

  // Whether a pod is new, or the cluster has changed in a way that might let one fit.
  [[nodiscard]] bool has_work();

  // Does one slice of the work, bounded in steps. Each assigned pod leaves the queue and is added
  // to its node in the Cluster, where its volumes are held until it is removed. Each unschedulable
  // pod stays, and is reported whenever its diagnosis or preemption is new or has changed.
  // An exception takes the entry that was being tried out of the queue, and undoes its try.
  [[nodiscard]] ScheduleResult schedule();

  [[nodiscard]] std::size_t size() const { return queue_.size(); }
  [[nodiscard]] bool contains(const Uid& pod) const { return queue_.contains(pod); }
  // The pods that were unschedulable at their last try. A gang counts whole.
  [[nodiscard]] std::vector<Unschedulable> blocked() const;

 private:
  // The room that an entry held until its try.
  struct ReleasedRoom {
    packing::ReleasedNodes nodes;
    bool was_saved = false;  // By the StarvationGuard.
  };

  [[nodiscard]] packing::ResourceVector sum_new_demand() const;
  [[nodiscard]] bool run_optimizer();

  void try_entry(packing::QueueEntry& entry);
  void drop_entry(packing::QueueEntry& entry, const std::string& cause);
  void place_identical_pods(packing::QueueEntry& entry, bool may_pause);
  void place_gang(packing::QueueEntry& entry, bool was_nominated);
  [[nodiscard]] bool assign_pods(const std::vector<packing::TrialPlacement>& placements);

  [[nodiscard]] Shared<Diagnosis> diagnose_entry(packing::QueueEntry& entry,
                                                 const packing::CycleState& state) const;
  void handle_failure(packing::QueueEntry& entry, Diagnosis diagnosis, std::size_t min_count);
  [[nodiscard]] packing::Plan make_room(packing::Demand demand, Diagnosis& diagnosis);
  void report_pod(packing::QueuedPod& member, std::optional<Preemption> preemption);

  void withdraw_pod(packing::QueuedPod& member);
  [[nodiscard]] ReleasedRoom release_room(packing::QueueEntry& entry);
  void announce_room(const ReleasedRoom& released);

  packing::Cache& cache_;
  packing::SchedulingQueue queue_;
  packing::Preemptor preemptor_;
  packing::StarvationGuard starvation_guard_;
  packing::EventHandler event_handler_;
  std::unique_ptr<packing::BatchOptimizer> optimizer_;  // While it searches, no entry is tried.
  bool batch_is_optimized_ = false;                     // Until no entry is active.

  // Of the slice under way.
  std::uint64_t slice_end_ = 0;
  packing::ResourceVector backlog_{};
  ScheduleResult result_;
};

}  // namespace stowage
