#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "packer/framework/transaction.h"
#include "packer/preemption/trial.h"
#include "packer/repack/node_survey.h"

namespace stowage::packing {

// Where waiting pods would go, and the running pods that would have to move first.
struct Layout {
  AdmittedPods admitted;  // Empty if there is no way.
  std::vector<Shared<Pod>> in_the_way;
  bool takes_too_many_moves = false;
};

// Chooses the pods in the way of waiting ones. Preemption judges every pod in the cluster for
// that. This judges those on the nodes that the survey shows to need the fewest moves, and so is
// bounded in steps. It is valid until the cache changes.
class Clearing {
 public:
  // A plan is checked as a whole before each of its moves, and that must fit in a slice.
  static constexpr std::size_t most_moves = 256;

  using MayMove = std::function<bool(const PodInfo&)>;
  enum class Nodes { Clearable, All };  // The first: by moving pods that the survey found movable.

  Clearing(const Demand& demand, const NodeSurvey& survey, Nodes nodes, MayMove may_move);

  // Keeps to the domain that the members are confined to, and leaves the cache as it was.
  [[nodiscard]] Layout lay_out();

 private:
  // The nodes for the members of one shape.
  struct Choice {
    std::size_t judged = 0;                                   // So many of the promising ones.
    std::set<std::pair<PreemptionCost, std::size_t>> ranked;  // With each one's place among those.
  };

  [[nodiscard]] const std::vector<NodeInfo*>& promising_nodes(const QueuedPod& member);
  [[nodiscard]] std::optional<Candidate> judge(CycleState& state, NodeInfo& node_info);
  [[nodiscard]] std::optional<Candidate> take_cheapest(CycleState& state, const QueuedPod& member,
                                                       Choice& choice);
  [[nodiscard]] bool place(Transaction& transaction, QueuedPod& member, Choice& choice,
                           Layout& layout);

  const Demand& demand_;
  const NodeSurvey& survey_;
  Nodes nodes_;
  MayMove may_move_;
  VictimCosts costs_;
  std::map<std::size_t, std::vector<NodeInfo*>> promising_;  // By shape.
  std::uint64_t steps_judging_ = 0;                          // In this layout.
};

}  // namespace stowage::packing
