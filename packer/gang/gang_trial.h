#pragma once

#include <vector>

#include "packer/cluster.h"
#include "packer/pending_pod.h"

namespace stowage {

// Whether a group would reach its minimum with its `waiting` members if the `leaving` pods were
// gone. It leaves the cluster as it was. Requires: `waiting` is not empty, and is of one group.
[[nodiscard]] bool gang_fits_without(const Cluster& cluster, const std::vector<PendingPod>& waiting,
                                     const std::vector<Shared<Pod>>& leaving);

}  // namespace stowage
