#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "packer/cache/cache.h"
#include "packer/repack/repack_plan.h"

namespace stowage::packing {

struct MovablePod {
  Shared<PodInfo> pod_info;
  MoveOrder order = MoveOrder::StartFirst;
  bool spread = false;
};

// A node as a search has found it, and as the plans that it has made so far would leave it.
struct SurveyedNode {
  std::string name;
  ResourceVector allocatable{};
  ResourceVector free{};            // Less the room that is held for pods to come.
  ResourceVector movable_sum{};     // What `movable` requests.
  std::vector<MovablePod> movable;  // The largest first.
  Shared<Pod> pinned;               // One pod that keeps it in use, and why.
  std::string_view pinned_because;
  bool in_use = false;
  bool stays = false;   // It can't be emptied, or pods are being moved to it.
  bool closed = false;  // A plan takes pods off it, so no other may touch it.

  std::array<double, max_dimensions> weights{};  // Of one unit of each resource.

  // The squared length of `amounts`, in shares of the node. An extended resource weighs most.
  [[nodiscard]] double weigh(const ResourceVector& amounts) const {
    double sum = 0;
    for (std::size_t dimension = 0; dimension < max_dimensions; ++dimension) {
      const double weighed = static_cast<double>(amounts[dimension]) * weights[dimension];
      sum += weighed * weighed;
    }
    return sum;
  }
};

// What a search knows of the nodes. It holds no pointer into the cache, which changes between the
// search's slices; each move is judged by the cache as it is then.
class NodeSurvey {
 public:
  // Takes in further nodes until the cache's steps reach `last_step`. Returns whether it has all.
  [[nodiscard]] bool advance(Cache& cache, const MobilityTest& mobility, std::uint64_t last_step);

  [[nodiscard]] std::vector<SurveyedNode>& nodes() { return nodes_; }  // By name.
  [[nodiscard]] const std::vector<SurveyedNode>& nodes() const { return nodes_; }
  [[nodiscard]] SurveyedNode* find(std::string_view name);

 private:
  std::vector<SurveyedNode> nodes_;
};

}  // namespace stowage::packing
