#pragma once

#include <string>
#include <vector>

#include "model/write.h"
#include "packer/result.h"

namespace stowage {

// The writes that carry out the packer's decisions.

// Tells users and autoscalers why a pod waits. Empty if the pod already says so.
[[nodiscard]] std::optional<EditPodStatus> report_unschedulable(const Pod& pod,
                                                                const Unschedulable& unschedulable,
                                                                WallTime now);
[[nodiscard]] EditPodStatus report_bind_failure(const Pod& pod, const std::string& cause,
                                                WallTime now);
[[nodiscard]] bool is_marked_unschedulable(const Pod& pod);

// Marks all the victims with DisruptionTarget, and then deletes them. So a member of a group that
// exits because another has gone is known to be a victim too.
[[nodiscard]] std::vector<std::vector<Write>> preempt(
    const std::vector<Shared<Pod>>& victims, WallTime now,
    const std::string& why = "making room for a pod of higher priority");

// Annotates the pod, so that a bind at the version that the reservation names can never succeed.
[[nodiscard]] EditMetadata fence_reservation(const ObjectKey& pod, const Uid& uid,
                                             const ResourceVersion& version);

// Asks the stock controller to bind the chosen volumes, and provisioners to make the others.
[[nodiscard]] std::vector<Write> volume_binding_writes(const std::vector<VolumeChoice>& choices,
                                                       const std::string& node);

// From worst to best, so that a pod's progress is the least of its claims'.
enum class VolumeProgress { NotStarted, Underway, Bound };

// `reserved` is whether a volume's claimRef points at the claim.
[[nodiscard]] VolumeProgress progress_of(const PersistentVolumeClaim& claim, bool reserved,
                                         const std::string& node);

}  // namespace stowage
