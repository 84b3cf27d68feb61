#pragma once

#include <optional>
#include <set>
#include <vector>

#include "reconcilers/scheduling/lister.h"

namespace stowage {

// A group, with the pods that it has now.
struct GroupView {
  PodGroup group;
  std::vector<Shared<Pod>> members;  // Finished and terminating ones too.
  std::set<Uid> essential;           // See PendingPod.
};

// Empty unless the pod names a group by a label or an annotation, or is a gang Job's.
[[nodiscard]] std::optional<GroupId> find_group_id(const Pod& pod, const Lister& lister);
// The pods of the group that this one is in, or would be in if its Job were a gang.
[[nodiscard]] std::vector<Shared<Pod>> list_members(const Pod& pod, const Lister& lister);
// Works the group's size out from whatever defines it, and from the members that have succeeded.
[[nodiscard]] std::optional<GroupView> find_group(const Pod& pod, const Lister& lister);

// Whether two versions of a pod do the same for the size of its group, and for its quorum.
[[nodiscard]] bool count_alike_in_group(const Pod& one, const Pod& other);

// The group that a gang Job or a PodGroup object defines, and its minimum.
[[nodiscard]] std::optional<std::pair<GroupId, std::size_t>> group_defined_by(
    const AnyObject& object);

}  // namespace stowage
