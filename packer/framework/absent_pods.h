#pragma once

#include <utility>
#include <vector>

#include "packer/cache/cache.h"

namespace stowage::packing {

// Keeps pods off their nodes for as long as it lives.
class AbsentPods {
 public:
  explicit AbsentPods(Cache& cache) : cache_(cache) {}
  AbsentPods(const AbsentPods&) = delete;
  AbsentPods& operator=(const AbsentPods&) = delete;
  ~AbsentPods() {
    for (const auto& [node_info, pod_info] : absent_) {
      cache_.add_pod(*node_info, pod_info);
    }
  }

  void add(NodeInfo& node_info, const Shared<PodInfo>& pod_info) {
    cache_.remove_pod(node_info, pod_info);
    absent_.emplace_back(&node_info, pod_info);
  }

 private:
  Cache& cache_;
  std::vector<std::pair<NodeInfo*, Shared<PodInfo>>> absent_;
};

}  // namespace stowage::packing
