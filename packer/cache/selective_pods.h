#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "packer/cache/node_info.h"

namespace stowage::packing {

// The extended resources held by pods that choose their nodes by label, such as by GPU model.
class SelectivePods {
 public:
  // What the pods with one node selector and required node affinity hold of one resource.
  struct Holding {
    Shared<Pod> sample;
    std::string resource;
    std::unordered_map<const NodeInfo*, Amount> by_node;
  };

  void add(const PodInfo& pod_info, const NodeInfo& node_info) { count(pod_info, node_info, 1); }
  void remove(const PodInfo& pod_info, const NodeInfo& node_info) {
    count(pod_info, node_info, -1);
  }

  [[nodiscard]] const std::vector<Holding>& holdings() const { return holdings_; }

 private:
  void count(const PodInfo& pod_info, const NodeInfo& node_info, Amount sign);

  std::vector<Holding> holdings_;
};

}  // namespace stowage::packing
