#pragma once

#include <cstdint>
#include <unordered_map>

#include "packer/cache/cache.h"

namespace stowage::packing {

// How much each class of nodes is needed by pods that have less choice of nodes than this one. The
// pods that run stand for those to come. Only the extended resources that this pod asks for count.
class SelectiveDemand {
 public:
  SelectiveDemand(Cache& cache, const Constraints& constraints, const ResourceVector& request);

  // The share of the class's resource that such pods hold, in whole sixteenths.
  [[nodiscard]] std::int64_t level(const NodeClass& node_class) const {
    const auto found = levels_.find(&node_class);
    return found == levels_.end() ? 0 : found->second;
  }

 private:
  std::unordered_map<const NodeClass*, std::int64_t> levels_;
};

}  // namespace stowage::packing
