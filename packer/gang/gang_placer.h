#pragma once

#include <vector>

#include "packer/framework/transaction.h"
#include "packer/gang/group_domains.h"

namespace stowage::packing {

// Places the waiting members of one gang: enough of them to reach its minimum, or none. It tries
// whole topology domains, so the first member's best node decides nothing.
class GangPlacer {
 public:
  struct Outcome {
    std::vector<TrialPlacement> placements;  // They are in the cache.
    Diagnosis diagnosis;                     // For the members that are left over, if any.
  };

  // `demand.min_count` is how many members the gang lacks, beside the `placed` that have a node.
  GangPlacer(Demand demand, std::size_t placed);

  // `was_nominated` says whether room was held for the gang until this try.
  [[nodiscard]] Outcome place(bool was_nominated);

 private:
  [[nodiscard]] bool fit_where_nominated(const GroupDomains& domains);
  [[nodiscard]] bool fit_in_any(const GroupDomains& domains, const GroupDomains* preferred);
  [[nodiscard]] bool fit_in_few(const GroupDomains& preferred, const GroupDomains& domains,
                                const GroupDomain& within);
  [[nodiscard]] bool fit_in_any_order();
  [[nodiscard]] bool fit_from_other_nodes();
  [[nodiscard]] bool fit_by_backtracking();
  void place_the_rest(const std::vector<QueuedPod*>& order);
  [[nodiscard]] bool keep_if_enough();
  [[nodiscard]] std::vector<QueuedPod*> easiest_first() const;

  [[nodiscard]] std::string find_short_resource() const;
  [[nodiscard]] Diagnosis diagnose_rest();
  [[nodiscard]] Diagnosis diagnose_closest(const GroupDomains& domains);

  Demand demand_;
  std::size_t placed_;
  std::vector<Shape> shapes_;
  Transaction transaction_;
  std::uint64_t last_search_step_;
};

}  // namespace stowage::packing
