#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "controllers/client/write_batch.h"
#include "controllers/context.h"
#include "controllers/runtime/keyed_worker.h"
#include "reconcilers/clock/workload_clock.h"
#include "reconcilers/pull/plan_pulls.h"

namespace stowage {

// Creates and deletes the pull pods of every kind of workload, as plan_pulls decides. A key is
// "namespace/UID" of a workload. Nothing is kept or done for one that has nothing to pull.
class PullAheadController {
 public:
  // `on_progress` hears of each Deployment for which `progress_of` has a new answer.
  PullAheadController(Context& context, std::function<void(const ObjectKey&)> on_progress);

  // Call this again whenever the namespaces that are enabled or managed change.
  void set_active(bool active);

  // A rollout's first reconcile must already know what to hold, so this plans if nothing has yet.
  [[nodiscard]] Shared<PullProgress> progress_of(const Shared<Deployment>& deployment);
  // Deletes those that neither a rollout nor a move still uses.
  void review_pull_pods_of(const ObjectRef& workload);

 private:
  // The last pod that was worked out from a workload's template, which every plan needs.
  struct Preview {
    CreatePod request;
    TemplatePod pod;
  };

  struct State {
    Kind kind = Kind::Deployment;
    std::string name;                  // Empty if only the workload's pull pods are known.
    std::string basis;                 // Of the last plan; see pull_basis_of.
    bool has_nothing_to_pull = false;  // For that basis.
    std::optional<Preview> preview;
    PullMemory memory;
    WorkloadClock clock;
    Shared<PullProgress> progress;
    std::set<std::string> hinted;  // The revisions that have ImageHints.
    SteadyTime hinted_until;

    // Its part in the cluster's limit.
    std::int64_t wanted = 0;
    std::int64_t idle = 0;
    std::int64_t creating = 0;
    bool waits_for_turn = false;

    SteadyTime quiet_until;
    SteadyTime next_create;
    int failed_creates = 0;
    std::string limits_read_for;  // A revision.
    Retry delete_retry;
  };
  using Worker = KeyedWorker<State>;

  [[nodiscard]] TemplatePod preview(State& state, const CreatePod& request) const;
  void on_workload(const AnyObject& before, const AnyObject& after);
  void on_pod(const Shared<Pod>& before, const Shared<Pod>& after);
  void wake_workload_of(const Pod& pod);
  void wake_if(const std::function<bool(const State&)>& test);
  [[nodiscard]] std::string basis_of(const AnyObject& workload) const;
  Worker::ItemPtr track(const AnyObject& workload);

  void sync(const std::string& key);
  [[nodiscard]] PullPlan plan(Worker::Item& item, const AnyObject& workload);
  [[nodiscard]] std::optional<PullPlan> plan_demand(Worker::Item& item, const AnyObject& workload);
  [[nodiscard]] std::int64_t allowance_of(const Worker::Item& item, std::size_t own_pods) const;
  void set_hints(State& state, std::map<std::string, ImageHints> hints);
  void rest(Worker::Item& item, bool has_basis);

  // These are in pull_writes.cc.
  void carry_out(const Worker::ItemPtr& item, PullPlan plan);
  void delete_pods(const Worker::ItemPtr& item, const std::vector<EndedPull>& ended,
                   const std::function<void()>& done);
  void create_pods(const Worker::ItemPtr& item, const std::vector<CreatePod>& creates);
  void on_create_failed(const Worker::ItemPtr& item, const CreatePod& create,
                        const ApiError& error);
  void give_up_creating(Worker::Item& item, const CreatePod& create, const std::string& cause);
  void finish(Worker::Item& item);

  Context& context_;
  std::function<void(const ObjectKey&)> on_progress_;
  Worker worker_;
  Indexer<Pod> pull_pods_;  // By key.
  std::map<std::string, std::int64_t> pull_pod_counts_;
  Indexer<ReplicaSet> replica_sets_;  // By their Deployment's key.
};

}  // namespace stowage
