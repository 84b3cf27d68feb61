#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "controllers/operator.h"
#include "tests/sim/server.h"

namespace stowage::sim {

// One instance of Stowage on the simulated API server, with no faults, no kubelets and no other
// controllers: nothing happens but what the caller does. It times the instance's work alone.
class QuietCluster final : EventLoop, ApiServer, Telemetry {
 public:
  using CpuTime = std::chrono::duration<double, std::milli>;
  enum class PodState { Pending, Ready, Unready, PullFailed, PullBackOff };

  static constexpr const char* ns = "default";  // It is enabled for stock workloads.

  QuietCluster();

  void elect_by(const ObjectKey& lease) {
    election_ = ElectionSettings{.lease = lease, .identity = "this"};
  }

  // With `clock_counts_cpu`, a task sees time pass as it works, so slices end as they really would.
  void start(SampleAudit* audit = nullptr, bool clock_counts_cpu = false);
  void run_for(Duration span) {
    timeline_.run_for(span, [] {});
  }

  void add_nodes(int count, Amount millicpu);
  // Each makes the workload and, unless they are to be Pending, its pods, spread over the nodes.
  void add_deployment(const std::string& name, int replicas, PodState state);
  void add_job(const std::string& name, int parallelism, PodState state, bool gang = false);
  void add_replica_set(const std::string& name, int replicas, PodState state);
  void add_bare_pod(const std::string& name, Amount millicpu);
  void set_state(const ObjectKey& key, PodState state);

  [[nodiscard]] Server& server() { return server_; }

  // Since the last `reset_measures`.
  struct Measures {
    CpuTime cpu{};
    CpuTime longest_turn{};
    int exceptions = 0;
    std::vector<WriteEvent> events;
  };
  [[nodiscard]] const Measures& measures() const { return measures_; }
  void reset_measures() { measures_ = {}; }

 private:
  [[nodiscard]] WallTime wall_now() const override { return timeline_.now(); }
  [[nodiscard]] SteadyTime steady_now() const override;
  void post(Task task) override;
  [[nodiscard]] std::unique_ptr<Timer> after(Duration delay, Task task) override;
  void run_timed(const Task& task);

  void list(const ListOptions& source, const std::string& page_token, Reply<Page> reply) override;
  void get(Kind kind, const ObjectKey& key, Reply<AnyObject> reply) override;
  [[nodiscard]] std::unique_ptr<Watch> watch(const ListOptions& source, const ResourceVersion& from,
                                             Duration timeout, WatchHandlers handlers) override;
  void write(const Write& write, Reply<AnyObject> reply) override;
  template <class Serve, class T>
  void answer(Serve serve, Reply<T> reply);

  void pod_bound(Duration /*since_creation*/) override {}
  void stage_ended(std::string_view /*stage*/, Duration /*spent*/) override {}
  void rollout_ended(std::string_view /*outcome*/) override {}
  void repack_move_ended(std::string_view /*outcome*/) override {}
  void pull_ahead_ended(std::string_view /*outcome*/, Duration /*spent*/) override {}
  void nacked(Operation operation) override {
    measures_.exceptions += operation == Operation::Reconcile ? 1 : 0;
  }
  void followed_up(Operation /*operation*/) override {}
  void ledger_conflict() override {}

  void add_pod(const CreatePod& create, PodState state);
  void add_replicas(const OwnerReference& owner, int count, PodState state);

  using Listener = std::function<void(const Change&)>;

  Timeline timeline_;
  Server server_{timeline_};
  std::vector<std::weak_ptr<Listener>> watches_;
  std::optional<ElectionSettings> election_;
  Dice dice_{1};
  int nodes_ = 0;
  int pods_ = 0;
  bool clock_counts_cpu_ = false;
  CpuTime turn_began_{};
  mutable SteadyTime latest_reading_;
  Measures measures_;
  std::unique_ptr<Operator> stowage_;
};

}  // namespace stowage::sim
