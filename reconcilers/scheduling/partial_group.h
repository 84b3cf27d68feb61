#pragma once

#include <optional>
#include <vector>

#include "packer/cluster.h"
#include "reconcilers/scheduling/pod_groups.h"

namespace stowage {

// What is done about a group that has some members on nodes, but fewer than its minimum.

// A member that had a node, and has failed or been deleted.
struct LostMember {
  Shared<Pod> pod;  // As it was last seen.
  WallTime at;
};

[[nodiscard]] bool is_lost_member(const Pod& pod);
// How many more members it needs on nodes. It is 0 if it has none there, too.
[[nodiscard]] std::size_t count_lacking(const GroupView& view);

// The healthy deadline of the member's Job, or else the default one.
[[nodiscard]] Duration time_to_become_whole(const Pod& member, const Lister& lister,
                                            const HealthLimits& defaults);

struct RoomsToKeep {
  std::vector<KeptRoom> rooms;
  std::optional<WallTime> wake_at;
};
// The room of the members that it lost within `deadline`, as far as that is free and needed.
[[nodiscard]] RoomsToKeep find_rooms_to_keep(const GroupView& view, std::vector<LostMember> lost,
                                             const Cluster& cluster, Duration deadline,
                                             WallTime now);

// The members that still run although preemption has taken the group below its minimum.
[[nodiscard]] std::vector<Shared<Pod>> find_preemption_survivors(
    const GroupView& view, const std::vector<LostMember>& lost);

// Whether it holds nodes while the members that it lacks fit nowhere.
[[nodiscard]] bool is_stalled(const GroupView& view);

// The members that a group which has been stalled for long must give up. It does so only if it has
// never been whole, or if an older one of the `others` that are as stalled needs that room. Else it
// may well be doing useful work, and stock would let it. It never gives up a pod that nothing would
// make again.
[[nodiscard]] std::vector<Shared<Pod>> find_members_to_release(const GroupView& view,
                                                               bool has_lost_members,
                                                               const std::vector<GroupView>& others,
                                                               const Cluster& cluster,
                                                               const Lister& lister);

}  // namespace stowage
