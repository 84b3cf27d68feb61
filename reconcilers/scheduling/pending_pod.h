#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "model/any_object.h"
#include "packer/scheduler.h"
#include "reconcilers/scheduling/pod_groups.h"

namespace stowage {

// What a pod's workload asks of the scheduler. This is the only place where scheduling knows the
// kinds of workload, and both the operator and the plugin use it.

// A change to an object of one of these kinds can change what its pods ask for.
inline constexpr std::array workload_kinds{Kind::Deployment, Kind::Job};
// These are read only where a pod names one.
inline constexpr std::array pod_group_kinds{Kind::CoschedulingPodGroup, Kind::VolcanoPodGroup};

// Whether it is ready for some scheduler to place it.
[[nodiscard]] bool needs_node(const Pod& pod);

// Empty if the pod's workload is gone, is being deleted, or is not in view yet.
[[nodiscard]] std::optional<PendingPod> pending_pod_for(const Shared<Pod>& pod,
                                                        const Lister& lister);
// The same for many pods, in order, but with each group's size worked out only once.
[[nodiscard]] std::vector<std::optional<PendingPod>> pending_pods_for(
    const std::vector<Shared<Pod>>& pods, const Lister& lister);

// The pod as if it asked for `stowage`, if it asks for one of Stowage's further `names`.
[[nodiscard]] Shared<Pod> with_own_scheduler_name(const Shared<Pod>& pod,
                                                  const std::vector<std::string>& names);

}  // namespace stowage
