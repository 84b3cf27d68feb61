#pragma once

#include <cstdint>
#include <vector>

#include "packer/framework/transaction.h"

namespace stowage::packing {

// Places all of `members`, in this order, by trying each on every node that could make a
// difference. It gives up when the cache's steps reach `last_step`, and then leaves the transaction
// empty. Requires: the transaction is empty, and members of one shape follow each other.
[[nodiscard]] bool place_by_backtracking(Cache& cache, Transaction& transaction,
                                         const std::vector<QueuedPod*>& members,
                                         std::uint64_t last_step);

}  // namespace stowage::packing
