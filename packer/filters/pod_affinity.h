#pragma once

#include "packer/cache/cache.h"
#include "packer/framework/domain_counts.h"

namespace stowage::packing {

// Counts, for one pod, where the pods are that its required pod affinity asks for.
class PodAffinity {
 public:
  // See Confinement for `match_follows`.
  PodAffinity(const Cache& cache, const PodClass& own, bool match_follows);

  void add_effects(const PodClass& other, CountEffects& effects);

  [[nodiscard]] bool empty() const { return matching_.empty(); }
  [[nodiscard]] bool allows(const NodeInfo& node_info, Granularity granularity) const;

 private:
  [[nodiscard]] bool matches_all_terms(const PodClass& other) const;

  const Cache& cache_;
  const PodClass& own_;
  CountsByKey matching_;
  bool may_be_first_ = false;
};

}  // namespace stowage::packing
