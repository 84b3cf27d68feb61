#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "model/workload.h"
#include "packer/cache/cache.h"
#include "packer/scoring/replica_spread.h"

namespace stowage::packing {

// How long a pod would wait for its images on a node. Lower is better.
struct ImageScore {
  // 0 where they were pulled ahead for it, 1 where that is under way, and 2 elsewhere.
  std::int64_t pull_ahead = 0;
  std::int64_t missing_mebibytes = 0;
  auto operator<=>(const ImageScore&) const = default;
};

// Ranks nodes by the images of one pod. Small images count only if the pod's ImageHints say so,
// and so they cost no nodes.
class ImageLocality {
 public:
  // The nodes that have room and do better than one without the images.
  struct Shortlist {
    std::vector<NodeInfo*> nodes;  // Empty if they are many.
    ImageScore best_of_rest;       // No node with room that is left out does better.
  };

  ImageLocality(Cache& cache, const Pod& pod, const PodClass& own, Strategy strategy,
                const ReplicaSpread& replicas);

  [[nodiscard]] bool applies() const { return !images_.empty() || has_planned_nodes(); }
  [[nodiscard]] ImageScore score(const NodeInfo& node_info) const;
  [[nodiscard]] Shortlist shortlist(const ResourceVector& request) const;

 private:
  [[nodiscard]] bool has_planned_nodes() const {
    return hints_ != nullptr && !hints_->nodes.empty();
  }
  [[nodiscard]] std::int64_t missing_on(const NodeInfo& node_info) const;
  [[nodiscard]] std::vector<NodeInfo*> find_candidates() const;

  Cache& cache_;
  const ReplicaSpread& replicas_;
  const ImageHints* hints_ = nullptr;
  std::vector<NodeImage> images_;  // Those that count.
  ImageScore worst_;
  mutable std::optional<std::vector<NodeInfo*>> candidates_;  // Found at the first search.
};

}  // namespace stowage::packing
