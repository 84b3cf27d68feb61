#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/workload.h"
#include "model/write.h"
#include "reconcilers/plan/quota_usage.h"
#include "reconcilers/plan/snapshot.h"
#include "reconcilers/plan/stock_controllers.h"

namespace stowage {

// What the API server makes of the pods of one template.
struct DryRunPod {
  Pod pod;
  std::string refusal;       // Empty if it takes them.
  bool lacks_quota = false;  // Then the refusal lapses once old pods have given theirs back.
  Charges charges;
  std::vector<std::string> notes;
  std::vector<std::string> unchecked;
};

// What a plan depends on apart from the snapshot and the workloads.
struct PlanInput {
  std::function<DryRunPod(const CreatePod&)> admit;  // Asked once for each template.
  std::vector<Shared<ControllerRevision>> revisions;
  std::vector<QuotaHeadroom> quotas;
  std::map<Uid, Charges> charges;               // Of the pods that exist.
  std::function<bool(const Pod&)> may_preempt;  // Whether the operator may make it a victim.
  std::map<Uid, PlannedStockWorkload> stock;    // The workloads of stock kinds, by their UIDs.
};

// What applying one workload would do.
struct PlanResult {
  std::vector<Shared<Pod>> placed;  // With their nodes.
  std::vector<Shared<Pod>> removed;
  std::vector<Shared<Pod>> preempted;
  // If it replaces pods by some with new images: the nodes that are not known to have those.
  std::set<std::string> pulling_nodes;
  std::int64_t kept = 0;
  std::int64_t waiting = 0;  // With those that would not even be made until others have capacity.
  std::vector<Unschedulable> unschedulable;
  std::string refusal;  // Why the API server would refuse its pods; empty if it would not.
  std::vector<std::string> notes;
  std::vector<std::string> unchecked;    // What could make this wrong, and why it is not known.
  std::optional<std::string> rejection;  // The cause, if this template has been rejected.
  std::string invalid;                   // Why Stowage would not act on it; empty if it would.
};

// Runs the workloads through the operator's own reconcilers and packer, as if each pod that is
// placed became Ready at once, until nothing changes. Gives a result for each, in order. `cluster`
// starts empty, and is left as the plan would leave it.
[[nodiscard]] std::vector<PlanResult> simulate_plan(Cluster& cluster,
                                                    const ClusterSnapshot& snapshot,
                                                    const std::vector<AnyObject>& workloads,
                                                    PlanInput input);

}  // namespace stowage
