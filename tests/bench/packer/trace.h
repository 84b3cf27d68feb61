#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tests/bench/packer/contender.h"

namespace stowage::bench {

// Alibaba's GPU trace, as published by Weng et al. with "Beware of Fragmentation", USENIX ATC 2023.
class GpuTrace {
 public:
  struct Sample {
    Nodes nodes;
    Amount gpus = 0;  // Of all the nodes.
    Pods pods;        // In their order of arrival. They ask for 130% of the GPUs.
  };

  // `list` names a list of pods, such as "default". Those that share a GPU are left out.
  GpuTrace(const std::filesystem::path& folder, const std::string& list);

  // Random nodes in random order, and the pods shuffled, again if they run out.
  [[nodiscard]] Sample sample(std::size_t nodes, std::uint64_t seed) const;

 private:
  struct Row {
    Resources resources;
    std::vector<std::string> models;  // A node's one GPU model, or all that a pod accepts.
  };

  std::vector<Row> nodes_;
  std::vector<Row> pods_;
};

}  // namespace stowage::bench
