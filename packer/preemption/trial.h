#pragma once

#include <map>
#include <string>
#include <vector>

#include "packer/preemption/victim_search.h"
#include "packer/queue/scheduling_queue.h"

namespace stowage::packing {

// What an entry asks for at one try.
struct Demand {
  Cache& cache;
  QueueEntry& entry;
  ResourceVector backlog;     // All that is about to be placed, this entry included.
  std::size_t min_count = 1;  // How many of its members must get a node for any to have one.
  std::vector<QueuedPod*> order{entry.members.begin(), entry.members.end()};  // They are tried so.
};

// Where one pod would go, and who would have to leave first.
struct PlannedPlacement {
  QueuedPod* member = nullptr;
  std::string node;
  std::vector<Uid> displaced;
  std::vector<Shared<Pod>> victims;  // Those of the displaced that are not leaving in any case.
};
using Plan = std::vector<PlannedPlacement>;  // In the order of the demand.

struct TrialResult {
  Plan plan;  // Empty if fewer than min_count members found a node.
  std::map<std::string, ResourceVector> capacity;  // What each of its nodes has for these pods.
};

// Works out where up to `most` members would go, and leaves the cache as it was. With a `search`,
// a member that fits nowhere may displace other pods.
[[nodiscard]] TrialResult run_trial(const Demand& demand, VictimSearch* search, std::size_t most);

}  // namespace stowage::packing
