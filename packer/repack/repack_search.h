#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "packer/repack/node_survey.h"
#include "packer/repack/unblocking.h"

namespace stowage {

// One pass over the cluster, which finds plans that do not stand in each other's way: first those
// that admit waiting pods, and then those that empty nodes, the ones with the fewest moves first.
// It is deterministic, and leaves the cluster as it was. The cluster may change between its slices,
// so a plan must be checked with still_holds before it is acted on.
class RepackSearch {
 public:
  struct Input {
    MobilityTest mobility;
    std::vector<std::vector<PendingPod>> waiting;  // Each a lone pod or a group, in their order.
    std::set<std::string> busy_nodes;              // Plans under way take pods off these.
    // Whether a node's pods have been unchanged for a while. Empty: true for all. The more nodes
    // have changed, the more room a long plan must leave for the pods that will arrive meanwhile.
    std::function<bool(const std::string&)> is_due;
    bool empties_nodes = true;
    bool explains = false;
  };

  RepackSearch(const Cluster& cluster, Input input)
      : cache_(cluster.cache()), input_(std::move(input)) {}

  // Does one slice of the work, bounded in steps. Returns whether the pass is over.
  [[nodiscard]] bool advance();
  void run();  // Does all the slices.

  [[nodiscard]] const std::vector<RepackPlan>& plans() const { return plans_; }
  // With `explains`: why no plan admits a waiting pod, by its UID.
  [[nodiscard]] const std::map<Uid, std::string>& obstacles() const { return obstacles_; }
  [[nodiscard]] const std::vector<packing::SurveyedNode>& nodes() const { return survey_.nodes(); }

 private:
  enum class Phase { Survey, Unblock, Empty };
  struct Candidate {
    packing::SurveyedNode* node = nullptr;
    bool with_exchanges = false;
  };

  void unblock_next();
  void list_candidates();
  [[nodiscard]] bool leaves_room(const packing::SurveyedNode& node,
                                 const packing::ResourceVector& lost, std::size_t moves) const;
  void try_to_empty(const Candidate& candidate);

  packing::Cache& cache_;
  Input input_;
  Phase phase_ = Phase::Survey;
  packing::NodeSurvey survey_;
  std::size_t next_waiting_ = 0;
  std::optional<packing::Unblocking> unblocking_;
  std::deque<Candidate> candidates_;
  packing::ResourceVector room_{};   // What is free on the nodes in use that can take pods.
  double changing_share_ = 0;        // Of the nodes in use, those that are not due.
  std::uint64_t steps_in_vain_ = 0;  // Spent on nodes that could not be emptied.
  std::vector<RepackPlan> plans_;
  std::map<Uid, std::string> obstacles_;
};

}  // namespace stowage
