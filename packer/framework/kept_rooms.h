#pragma once

#include "packer/cache/cache.h"

namespace stowage::packing {

// A plan moves the replicas of one revision in turn, and each must go to its own destination.
[[nodiscard]] bool is_kept_for_a_later_move(const Cache& cache, const KeptRoom& room);

// Whether the replacement that the room is kept for has been given the node, and so counts there
// already. The room's holder releases it once that pod is bound.
[[nodiscard]] bool is_taken_by_replacement(const Cache& cache, const Nomination& nomination,
                                           const NodeInfo& node_info);

}  // namespace stowage::packing
