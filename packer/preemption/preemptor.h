#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "packer/preemption/trial.h"

namespace stowage::packing {

struct PricedPlan {
  Plan plan;
  PreemptionCost cost;  // Of all its victims together.

  // Whether it places more members, or as many for less.
  [[nodiscard]] bool beats(const PricedPlan& other) const {
    return plan.size() != other.plan.size() ? plan.size() > other.plan.size() : cost < other.cost;
  }
};

// Decides whom an entry that fits nowhere must preempt. It changes nothing itself.
class Preemptor {
 public:
  // Whether a pod may be made a victim at all. An empty one allows every pod.
  using VictimTest = std::function<bool(const Pod&)>;

  explicit Preemptor(VictimTest may_be_victim) : may_be_victim_(std::move(may_be_victim)) {}

  // Places its first members in the room of terminating pods, and of as few victims as will do.
  // If those take a group below its minimum, its other members are victims too.
  [[nodiscard]] PricedPlan plan_preemption(const Demand& demand) const;

  // A pod that should have left by now, and without which there would be a plan.
  // Requires: plan_preemption finds none.
  [[nodiscard]] std::optional<Diagnosis::StuckPod> find_stuck_pod(const Demand& demand) const;

 private:
  VictimTest may_be_victim_;
};

}  // namespace stowage::packing
