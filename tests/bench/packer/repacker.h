#pragma once

#include <deque>
#include <list>
#include <map>
#include <string>
#include <vector>

#include "model/repack.h"
#include "packer/repack/repack_plan.h"
#include "tests/bench/packer/contender.h"

namespace stowage::bench {

// Stowage with --repack. The search and the check of each plan are the operator's own.
// The delay and the limits are those of RepackController, on a simulated clock. The moves of a plan
// are made in turn, and each holds room at both ends while it lasts.
class Repacker : public StowagePacker {
 public:
  struct Pace {
    Duration tick = 5min;
    Duration move = 30s;  // A pod starts, stays ready for the proving time, and the old one stops.
  };

  Repacker(const Nodes& nodes, RepackMode mode, Pace pace)
      : StowagePacker(nodes), mode_(mode), pace_(pace) {}
  void place(const Pods& pods) override;
  void between_ticks() override;
  [[nodiscard]] std::size_t moves() const override { return moves_begun_; }

  void run_on(const std::string& node, const Shared<Pod>& pod);
  // Unlike the pods of `place`, these wait until they fit.
  void submit_group(std::vector<PendingPod> members);

 private:
  struct Workload {
    std::int64_t replicas = 0;
    Duration scaled_at{};
    std::deque<Duration> moves_begun;  // In the last hour.
  };
  struct RunningPlan {
    std::string holder;
    RepackPlan plan;
  };

  void release(const Assignment& assignment) override;
  void bind(const std::string& node, Pod pod);
  void note_scaling(const Pod& pod, std::int64_t change);
  void place_waiting_group();

  [[nodiscard]] std::int64_t moves_left(const Pod& pod) const;
  [[nodiscard]] Mobility judge_settled(const Pod& pod) const;
  [[nodiscard]] Mobility judge(const Pod& pod) const;
  [[nodiscard]] bool is_due(const std::string& node) const;
  [[nodiscard]] bool may_start(const RepackPlan& plan) const;
  [[nodiscard]] bool is_gain_wanted(const RepackPlan& plan) const;

  void forget_the_past();
  void search();
  // These two return whether the plan goes on.
  [[nodiscard]] bool begin_move(RunningPlan& running);
  [[nodiscard]] bool finish_move(RunningPlan& running);
  void advance_plans(bool (Repacker::*step)(RunningPlan&));

  RepackMode mode_;
  Pace pace_;
  Duration now_{};
  Duration next_search_{};
  std::map<Uid, Workload> workloads_;
  std::map<std::string, Duration> changed_at_;  // By node, as is the next.
  std::map<std::string, Duration> emptied_at_;
  std::vector<PendingPod> waiting_;
  Duration waiting_since_{};
  std::list<RunningPlan> plans_;
  std::size_t plans_started_ = 0;
  std::size_t moves_begun_ = 0;
};

}  // namespace stowage::bench
