#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "packer/cluster.h"
#include "packer/framework/confinement.h"
#include "packer/pending_pod.h"

namespace stowage {

enum class MoveOrder {
  StartFirst,  // The new pod is available before the old one is evicted.
  EvictFirst,
};

// Whether a running pod may be replaced by one on another node.
struct Mobility {
  std::optional<MoveOrder> order;  // Empty if it is pinned.
  std::string_view pinned_because;
  bool spread = false;  // Its strategy is Spread, so it is never moved only to empty a node.
};
using MobilityTest = std::function<Mobility(const Pod&)>;

struct PodMove {
  Shared<Pod> pod;
  std::string to;
  MoveOrder order = MoveOrder::StartFirst;
};

// The two gains that a plan can have.
struct EmptiedNode {
  std::string node;
};
struct AdmittedPod {
  PendingPod pending;
  std::string node;
  packing::Confinement confinement;
};
using AdmittedPods = std::vector<AdmittedPod>;

// Moves that reach one gain. They are made one after another.
struct RepackPlan {
  std::variant<EmptiedNode, AdmittedPods> gain;
  std::vector<PodMove> moves;
};

// What is kept while the plan is under way: each destination, and the room that is being freed.
[[nodiscard]] std::vector<KeptRoom> rooms_for(const RepackPlan& plan);

// Whether the plan's moves are all still allowed, and would still reach its gain. `holder` is the
// name under which its room is kept, if it is. It leaves the cluster as it was.
[[nodiscard]] bool still_holds(const RepackPlan& plan, const Cluster& cluster,
                               const MobilityTest& mobility, const std::string& holder = "");

// Changes the cluster to what the plan would make of it. Requires: the plan holds.
void apply_plan(const RepackPlan& plan, Cluster& cluster);

}  // namespace stowage
