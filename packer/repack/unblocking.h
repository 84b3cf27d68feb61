#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "packer/preemption/trial.h"
#include "packer/repack/node_survey.h"

namespace stowage::packing {

// Looks for the fewest moves after which one waiting pod, or the waiting members of one group,
// would fit. It chooses the pods in the way as preemption does, and then seeks each a destination.
class Unblocking {
 public:
  Unblocking(Cache& cache, NodeSurvey& survey, std::vector<PendingPod> waiting)
      : cache_(cache), survey_(survey), waiting_(std::move(waiting)) {}

  // Makes one attempt. Returns whether the search is over, with a plan or without.
  [[nodiscard]] bool advance();
  [[nodiscard]] const std::optional<RepackPlan>& plan() const { return plan_; }
  // Why there is no plan, as a sentence. It costs another attempt.
  [[nodiscard]] std::string explain(const MobilityTest& mobility);

 private:
  struct Layout {
    AdmittedPods admitted;
    std::vector<Shared<Pod>> in_the_way;
  };

  [[nodiscard]] std::string find_lacking_resource() const;
  [[nodiscard]] Layout lay_out(const VictimSearch::Policy& policy);
  [[nodiscard]] const MovablePod* find_movable(const Pod& pod);
  [[nodiscard]] bool fits_some_other_gap(const MovablePod& pod, const SurveyedNode& home);

  Cache& cache_;
  NodeSurvey& survey_;
  std::vector<PendingPod> waiting_;
  std::set<Uid> without_destination_;
  std::map<ResourceVector, std::size_t> gaps_by_request_;
  int attempts_ = 0;
  std::optional<RepackPlan> plan_;
};

}  // namespace stowage::packing
