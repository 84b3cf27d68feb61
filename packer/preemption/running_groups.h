#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "packer/cache/cache.h"

namespace stowage::packing {

// A pod group that has members on nodes, as preemption sees it.
struct RunningGroup {
  std::vector<Shared<Pod>> members;  // By UID, without terminating ones.
  std::int64_t spare = 0;            // How many it can lose and still have its minimum.
  bool stalled = false;              // It is below its minimum already, so it does no work.
};

// Finds the groups of placed pods. Each is as the cache showed it when it was first asked for.
class RunningGroups {
 public:
  explicit RunningGroups(const Cache& cache) : cache_(cache) {}

  [[nodiscard]] const RunningGroup* of(const Pod& pod) const;  // Null for a lone pod.
  [[nodiscard]] const std::map<GroupId, RunningGroup>& seen() const { return groups_; }

 private:
  const Cache& cache_;
  mutable std::map<GroupId, RunningGroup> groups_;
};

}  // namespace stowage::packing
