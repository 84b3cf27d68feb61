#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "packer/repack/clearing.h"

namespace stowage::packing {

// Looks for the fewest moves after which one waiting pod, or the waiting members of one group,
// would fit. Each attempt chooses the pods in the way, and then seeks each a destination.
class Unblocking {
 public:
  Unblocking(Cache& cache, NodeSurvey& survey, std::vector<PendingPod> waiting)
      : cache_(cache), survey_(survey), waiting_(std::move(waiting)) {}

  // Does a part of an attempt. Returns whether the search is over, with a plan or without.
  [[nodiscard]] bool advance();
  [[nodiscard]] const std::optional<RepackPlan>& plan() const { return plan_; }
  // Why there is no plan, as a sentence. It costs another attempt.
  [[nodiscard]] std::string explain(const MobilityTest& mobility);

 private:
  // The search for the best layout, which goes through the group's topology domains in turn.
  struct LayoutSearch {
    Layout best;
    std::size_t domains_tried = 0;
    std::uint64_t steps = 0;
    bool is_over = false;
  };

  [[nodiscard]] std::string find_lacking_resource() const;
  void lay_out_further(LayoutSearch& search, Clearing::Nodes nodes,
                       const Clearing::MayMove& may_move);
  [[nodiscard]] bool relocate(Layout layout);
  [[nodiscard]] const MovablePod* find_movable(const Pod& pod);
  [[nodiscard]] bool fits_some_other_gap(const MovablePod& pod, const SurveyedNode& home);

  Cache& cache_;
  NodeSurvey& survey_;
  std::vector<PendingPod> waiting_;
  std::set<Uid> without_destination_;
  std::map<ResourceVector, std::size_t> gaps_by_request_;
  int attempts_ = 0;
  std::optional<LayoutSearch> layout_search_;  // Of the attempt under way.
  std::optional<RepackPlan> plan_;
};

}  // namespace stowage::packing
