#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "packer/preemption/running_groups.h"
#include "packer/preemption/select_victims.h"

namespace stowage::packing {

// The harm that a preemption on one node would do, mostly in the order of kube-scheduler's
// pickOneNodeForPreemption. Lower is better, field by field.
struct PreemptionCost {
  std::int32_t needs_new_victims = 0;  // 1 if it does.
  std::int64_t fault_penalty = 0;
  std::size_t broken_budgets = 0;
  std::int64_t top_priority = INT64_MIN;
  std::size_t stopped_groups = 0;
  std::int64_t priority_sum = 0;
  std::size_t victims = 0;  // With all the members of each stopped group.
  std::int64_t moved_share = 0;
  // The negated start of the earliest victim of the top priority, so that a later start is better.
  Duration victim_start_time{};
  auto operator<=>(const PreemptionCost&) const = default;
};

// What becomes of the pods that are in the way.
enum class VictimFate {
  Preempted,
  Moved,  // They run on elsewhere, so only their number and their size count.
};

// Prices victims for a series of preemptors. It remembers the victims so far, so that a
// PodDisruptionBudget is spent only once, and a group is paid for only once.
class VictimCosts {
 public:
  explicit VictimCosts(const Cache& cache, VictimFate fate = VictimFate::Preempted)
      : cache_(cache), fate_(fate), groups_(cache) {}

  // Returns whether that has stopped a group, which makes its other members cheaper.
  bool count_as_lost(const Pod& victim);
  // Whether the losses so far take the group below its minimum.
  [[nodiscard]] bool is_stopped(const RunningGroup& group) const;
  [[nodiscard]] const RunningGroups& groups() const { return groups_; }

  // Those that a budget protects come first, and then the more important.
  void sort_for_reprieve(PotentialVictims& potential) const;
  [[nodiscard]] PreemptionCost cost_of(const PotentialVictims& victims) const;
  [[nodiscard]] PreemptionCost cost_of(const std::vector<Shared<Pod>>& victims) const;

 private:
  struct Losses {
    std::map<const Budget*, std::int32_t> by_budget;
    std::map<const RunningGroup*, std::int64_t> by_group;
  };

  [[nodiscard]] std::int64_t spare_left(const RunningGroup& group) const;
  bool charge_budgets(const Pod& victim, Losses& more) const;
  void add_pod_cost(PreemptionCost& cost, const Pod& victim, Losses& more) const;
  [[nodiscard]] const PreemptionCost& cost_to_stop(const RunningGroup& group) const;
  void add_cost(PreemptionCost& cost, const Pod& victim, Losses& more) const;

  const Cache& cache_;
  VictimFate fate_;
  RunningGroups groups_;
  Losses losses_;
  std::set<Uid> lost_pods_;
  mutable std::map<const RunningGroup*, PreemptionCost> costs_to_stop_;
};

}  // namespace stowage::packing
