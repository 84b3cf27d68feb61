#pragma once

#include <vector>

#include "reconcilers/plan/simulated_workload.h"

namespace stowage {

// What is known before the simulation: an earlier rejection, and the waits that it will skip.
[[nodiscard]] PlanResult describe_rollout_ahead(
    const Deployment& deployment, const std::vector<Shared<ControllerRevision>>& revisions);

// Completes the workload's result from the pods that the simulation has left it with.
void summarize(SimulatedWorkload& simulated);

}  // namespace stowage
