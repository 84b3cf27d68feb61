#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "controllers/context.h"
#include "controllers/runtime/keyed_worker.h"
#include "controllers/workload/clock_step_watch.h"
#include "controllers/workload/create_budget.h"
#include "controllers/workload/result_writer.h"
#include "controllers/workload/sampled_pods.h"
#include "controllers/workload/stock_pod_counts.h"
#include "reconcilers/clock/workload_clock.h"

namespace stowage {

// The controller of Stowage's Deployments, or of its Jobs. When something changes that concerns a
// workload, it gathers the input for the pure reconciler, and hands the result to a ResultWriter.
template <class Workload>
class WorkloadController {
 public:
  WorkloadController(Context& context,
                     std::function<void(const NodeFailureReport&)> on_node_failure);

  void set_active(bool active);
  void enqueue(const ObjectKey& workload) { worker_.add(workload.text()); }
  [[nodiscard]] std::size_t queue_depth() const { return worker_.depth(); }

 private:
  using Result = typename ResultWriter<Workload>::Result;

  // What is remembered of a workload between reconciles. None of it is needed after a restart.
  struct WorkloadState {
    std::optional<std::int64_t> generation;  // Empty until the first reconcile.
    WriteHistory writes;
    WorkloadClock clock;
    SteadyTime quiet_until;
    std::optional<SteadyTime> watched_since;  // Empty while another instance is in charge.

    std::unique_ptr<SampledPods> pods;     // Only while it is large. It refers to `clock`.
    std::optional<SteadyTime> recount_at;  // See SamplePolicy.
    Uid reported_pod;
  };
  using Worker = KeyedWorker<WorkloadState>;  // By "namespace/name".

  void subscribe();
  void enqueue_all();
  void enqueue_owners_on(const std::string& node);
  void enqueue_owner_of(const ObjectMeta& owned);
  void enqueue_adopters_of(const ObjectMeta& orphan);
  [[nodiscard]] SampledPods* sample_with(const ObjectMeta& pod) const;
  void on_pod_change(const ObjectMeta& pod);
  void on_pod_event(const Shared<PodEvent>& before, const Shared<PodEvent>& after);
  void apply_pod_changes(const std::string& key);
  void on_exception(const std::string& key, const std::string& cause);

  void sync(const std::string& key);
  void update_sample(const Workload& workload, WorkloadState& state, WallTime now) const;
  void schedule_recount(typename Worker::Item& item);
  [[nodiscard]] Result decide(typename Worker::Item& item, const Shared<Workload>& workload,
                              WallTime now);
  [[nodiscard]] Observed<Workload> observe(const Shared<Workload>& workload, WorkloadState& state,
                                           std::vector<Shared<Pod>> pods, WallTime now) const;
  [[nodiscard]] Observed<Workload> observe_sample(const Shared<Workload>& workload,
                                                  WorkloadState& state, WallTime now) const;
  void drop_writes_in_backoff(const std::string& key, WriteHistory& history,
                              std::vector<Write>& writes);
  void apply(const typename Worker::ItemPtr& item, const Shared<Workload>& workload, Result result);

  Context& context_;
  std::function<void(const NodeFailureReport&)> on_node_failure_;
  Worker worker_;
  WorkQueue pod_changes_;  // The sampled workloads whose pods have changed.
  CreateBudget creates_;
  ClockStepWatch clock_steps_;
  std::optional<StockPodCounts> stock_pods_;  // Only for Deployments.
};

extern template class WorkloadController<Deployment>;
extern template class WorkloadController<Job>;

}  // namespace stowage
