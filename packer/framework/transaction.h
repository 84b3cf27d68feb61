#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "packer/framework/cycle_state.h"
#include "packer/queue/scheduling_queue.h"

namespace stowage::packing {

// A pod that a transaction has put on a node.
struct TrialPlacement {
  QueuedPod* member = nullptr;
  NodeInfo* node_info = nullptr;
  Shared<PodInfo> pod_info;
  std::vector<Shared<PodInfo>> displaced;  // Those that were taken off the node for it.
};

// Puts pods into the cache one after another, so that each sees those before it. Unless it is
// committed, it leaves the cache as it found it. Volcano calls this a Statement.
class Transaction {
 public:
  // `backlog` is what is about to be placed, these pods included.
  Transaction(Cache& cache, const ResourceVector& backlog) : cache_(cache), backlog_(backlog) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  // Valid until it is called for another member.
  CycleState& state_for(const QueuedPod& member);

  // Places it on its hinted node, or else on the best that it fits on. Returns whether it did.
  bool try_place(QueuedPod& member);
  // Requires: it fits on the node once `displaced` have left that.
  void place_on(QueuedPod& member, NodeInfo& node_info,
                const std::vector<Shared<PodInfo>>& displaced = {});
  void undo_last();
  void undo_all();

  [[nodiscard]] const std::vector<TrialPlacement>& placements() const { return placements_; }
  [[nodiscard]] std::vector<TrialPlacement> commit() { return std::exchange(placements_, {}); }

 private:
  Cache& cache_;
  ResourceVector backlog_;
  std::vector<TrialPlacement> placements_;
  std::optional<CycleState> state_;
  const QueuedPod* state_owner_ = nullptr;  // The member that state_ was last asked for.
};

}  // namespace stowage::packing
