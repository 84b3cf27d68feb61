#pragma once

#include <optional>

#include "model/pod.h"
#include "model/pod_group.h"
#include "model/workload.h"

namespace stowage {

// An unbound and ungated pod without a reservation, and what its workload asks of placement.
struct PendingPod {
  Shared<Pod> pod;
  Strategy strategy = Strategy::Pack;
  std::optional<PodGroup> group;
  Topology topology;       // This and the next are a member's.
  bool essential = false;  // Its group can't start without it, however many others have a node.
};

}  // namespace stowage
