#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "packer/preemption/victim_costs.h"

namespace stowage::packing {

// What a victim search may do with a placed pod.
enum class Eligibility {
  Stays,
  Eligible,  // It can be made to leave.
  Chosen,    // The same, but its loss has been accepted already and costs no more.
  Leaving,   // It leaves whatever is decided here.
};

// A node that would take the pod once some of its pods are gone.
struct Candidate {
  NodeInfo* node_info = nullptr;
  std::vector<Shared<PodInfo>> leaving;  // The victims, and the pods that leave in any case.
  std::vector<Shared<Pod>> victims;      // By UID.
  PreemptionCost cost;
};

// Finds the node on which the fewest and least important pods stand in a pod's way. It serves a
// series of pods, of which each is placed before the next is asked for.
class VictimSearch {
 public:
  // It is asked only about a PodInfo whose pod is known.
  using Policy = std::function<Eligibility(const PodInfo&, const NodeInfo&)>;

  VictimSearch(const Cache& cache, Policy policy)
      : cache_(cache), policy_(std::move(policy)), costs_(cache) {}

  // The groups whose members it has considered.
  [[nodiscard]] const RunningGroups& groups() const { return costs_.groups(); }

  // Takes in a victim that was chosen earlier, and that the cache still shows as running.
  void count_as_lost(const Pod& victim);

  // Keeps to the `nominated` node while that needs no new victim, so that no deletion is wasted.
  // The candidate's victims count as lost from then on.
  [[nodiscard]] std::optional<Candidate> find_candidate(CycleState& state,
                                                        const std::string& nominated);
  // The node, if it will take the pod once the pods that leave in any case are gone.
  [[nodiscard]] std::optional<Candidate> check_without_victims(CycleState& state,
                                                               const std::string& node);

 private:
  [[nodiscard]] Eligibility judge_pod(const PodInfo& pod_info, const NodeInfo& node_info) const;
  [[nodiscard]] const PotentialVictims& list_leaving_pods();
  template <class Search>
  [[nodiscard]] std::optional<Candidate> search_without_leaving(CycleState& state, Search search);
  [[nodiscard]] std::optional<Candidate> evaluate_node(CycleState& state,
                                                       NodeInfo& node_info) const;
  [[nodiscard]] std::optional<Candidate> take_cheapest_ranked(CycleState& state);
  [[nodiscard]] std::optional<Candidate> find_cheapest(CycleState& state,
                                                       const std::string& nominated);

  const Cache& cache_;
  Policy policy_;
  VictimCosts costs_;
  std::optional<PotentialVictims> leaving_;
  // The nodes by their cost when they were last evaluated. It spares later pods a scan of them all.
  std::set<std::pair<PreemptionCost, std::string>> ranked_;
  Shared<Pod> ranked_for_;
};

}  // namespace stowage::packing
