#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "controllers/ledger/ledger_writer.h"
#include "controllers/ledger/node_fault_tracker.h"
#include "controllers/ledger/reservation_cache.h"
#include "controllers/ledger/reservation_reaper.h"
#include "controllers/scheduling/binder.h"
#include "controllers/scheduling/evictor.h"
#include "controllers/scheduling/failure_handler.h"
#include "controllers/scheduling/partial_group_controller.h"
#include "packer/scheduler.h"
#include "reconcilers/gauges.h"
#include "reconcilers/reconcile_result.h"
#include "reconcilers/scheduling/pending_pod.h"

namespace stowage {

// Takes each pod from waiting to bound; `advance` lists the steps. The parts that carry them out
// never start the next one. They only queue the pod again.
class SchedulerController {
 public:
  explicit SchedulerController(Context& context);

  void set_active(bool active);
  void report_node_failure(const NodeFailureReport& report) {
    faults_.record(report.node, report.failure);
  }
  // For when what a workload asks of its waiting pods has changed.
  void requeue_pods_of(const std::string& ns, const Uid& controller);
  void schedule_soon() { cycles_.add("all"); }
  [[nodiscard]] std::vector<Unschedulable> blocked() const { return scheduler_.blocked(); }
  void add_to(MetricsInput& input) const;

 private:
  enum class GroupState { Reserved, Incomplete };
  // The pods of one controller, or of one group, that need a node.
  struct WaitingPods {
    std::int64_t count = 0;
    SteadyTime quiet_until;  // A sync costs as much as there are pods, so large ones are paced.
    std::string obstacle;    // The group's, and when it took that form.
    SteadyTime obstacle_since;
  };

  void advance(const PendingPod& pending, GroupState group);
  void schedule();
  void assume_and_reserve(const std::vector<Assignment>& assignments);
  void handle_unschedulable(std::vector<Unschedulable> pods);

  void on_pod(const Shared<Pod>& before, const Shared<Pod>& after);
  void count_waiting(const Shared<Pod>& pod, std::int64_t change);
  void on_reservation_change(const Uid& uid);
  void on_reservation_refused(const Uid& uid, const std::string& cause);
  void on_bind_result(const Uid& pod, BindResult result);
  void sync_pod(const Uid& uid);
  void sync_pods_of(const std::string& key);
  [[nodiscard]] std::vector<Shared<Pod>> list_pods_of(const std::string& key);
  [[nodiscard]] bool is_still_forming(const std::string& key, const PodGroup& group);
  [[nodiscard]] bool is_ours_to_place(const Pod& pod) const;
  [[nodiscard]] bool is_for_the_packer(const Uid& pod) const;
  [[nodiscard]] bool is_in_progress(const Pod& pod) const;
  [[nodiscard]] bool keep_gathering();
  void dequeue(const Uid& pod);
  void forget(const Uid& pod);
  void yield_to_rival_gangs(const Pod& waiting);

  Context& context_;
  Lister lister_;
  Scheduler scheduler_;
  WorkQueue pods_;
  WorkQueue controllers_;  // By "namespace/UID", or by a group's id in the UID's place.
  WorkQueue cycles_;       // Has one key, which runs `schedule`.
  std::unordered_map<std::string, WaitingPods> waiting_;  // By the same keys.
  std::optional<SteadyTime> gathering_since_;
  ReservationCache reservations_;
  NodeFaultTracker faults_;
  LedgerWriter ledgers_;
  ReservationReaper reaper_;
  Binder binder_;
  FailureHandler failures_;
  Evictor evictor_;
  PartialGroupController partial_groups_;
};

}  // namespace stowage
