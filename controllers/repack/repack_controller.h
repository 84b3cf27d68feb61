#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "controllers/repack/plan_runner.h"
#include "controllers/runtime/work_queue.h"
#include "packer/repack/repack_search.h"

namespace stowage {

// Searches for repacking plans from time to time, and runs a few of them at once. With
// `--repack=off` it does nothing, and keeps nothing.
class RepackController {
 public:
  struct Links {
    std::function<std::vector<Unschedulable>()> blocked_pods;
    std::function<void()> schedule_soon;
    std::function<void(const ObjectKey&)> reconcile_deployment;
  };

  RepackController(Context& context, Links links);

  void set_active(bool active);

  // See PlanRunner.
  [[nodiscard]] std::string spare_pod_of(const ObjectMeta& deployment) const;
  [[nodiscard]] bool uses(const Pod& pull_pod) const;
  [[nodiscard]] std::optional<std::size_t> freeable_nodes() const { return freeable_nodes_; }

 private:
  // Of one Deployment.
  struct MoveHistory {
    std::deque<SteadyTime> begun;  // In the last hour.
    SteadyTime rests_until;
  };

  void on_pod(const Shared<Pod>& before, const Shared<Pod>& after);
  void note_change();
  void advance_plans();
  void search();
  void begin_search();
  void end_search();
  [[nodiscard]] Mobility judge(const Pod& pod);
  [[nodiscard]] bool is_due(const std::string& node) const;
  [[nodiscard]] bool may_start(const RepackPlan& plan);
  void start_plan(const RepackPlan& plan);
  void forget_the_past();
  [[nodiscard]] std::int64_t moves_left(const MovableWorkload& workload) const;

  Context& context_;
  Links links_;
  WorkQueue plan_steps_;  // Each of these two has one key.
  WorkQueue searches_;
  std::optional<MobilityJudge> judge_;
  std::optional<RepackSearch> search_;
  std::size_t next_plan_ = 0;  // Of those that the search has found, once it is over.
  bool search_is_over_ = false;
  std::size_t freeable_at_start_ = 0;  // By the plans that were under way then.
  Duration search_time_{};
  SteadyTime next_search_;
  std::vector<std::shared_ptr<PlanRunner>> runners_;
  std::uint64_t plans_started_ = 0;
  SteadyTime active_since_;
  std::map<std::string, SteadyTime> changed_at_;  // By node, when a pod last came or went.
  std::map<std::string, SteadyTime> emptied_at_;
  std::map<Uid, MoveHistory> histories_;
  std::optional<std::size_t> freeable_nodes_;
};

}  // namespace stowage
