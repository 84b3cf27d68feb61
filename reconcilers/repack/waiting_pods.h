#pragma once

#include <vector>

#include "packer/result.h"
#include "reconcilers/scheduling/pending_pod.h"

namespace stowage {

// False if what keeps it waiting is not how the running pods are laid out.
[[nodiscard]] bool could_moves_help(const Unschedulable& waiting);

// Of the pods that fit nowhere, those that moves might admit and that began to wait by `latest`.
// Each list is a lone pod or a group. They come in the scheduler's order, and only the first few.
[[nodiscard]] std::vector<std::vector<PendingPod>> select_for_unblocking(
    const std::vector<Unschedulable>& blocked, const Lister& lister, WallTime latest);

// When it was first found unschedulable. Time behind a gate does not count.
[[nodiscard]] WallTime waiting_since(const Pod& pod);

}  // namespace stowage
