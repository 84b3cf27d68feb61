#pragma once

#include <tuple>
#include <vector>

#include "packer/repack/move_trial.h"
#include "packer/repack/node_survey.h"

namespace stowage::packing {

// Finds destinations for the pods of one plan. Unless it is committed, it leaves the survey as it
// found it. It always leaves the cache so.
class Relocation {
 public:
  enum class Reach {
    NodesInUse,
    Exchanges,  // Also nodes in use from which a few smaller pods can first be moved to others.
    IdleNodes,  // Also idle nodes, as the last choice.
  };

  Relocation(Cache& cache, NodeSurvey& survey, Reach reach);
  Relocation(const Relocation&) = delete;
  Relocation& operator=(const Relocation&) = delete;
  ~Relocation();

  [[nodiscard]] MoveTrial& trial() { return trial_; }
  void close(SurveyedNode& node);
  // Returns whether the pod has been given a destination.
  [[nodiscard]] bool relocate(const MovablePod& pod);
  [[nodiscard]] std::size_t size() const { return steps_.size(); }
  [[nodiscard]] std::vector<PodMove> commit();

 private:
  struct Step {
    MovablePod pod;
    SurveyedNode* from = nullptr;
    SurveyedNode* to = nullptr;
  };

  struct Destination {
    std::tuple<bool, double, bool> rank;
    SurveyedNode* node = nullptr;
    bool operator>(const Destination& other) const {
      return std::tie(rank, node) > std::tie(other.rank, other.node);
    }
  };

  [[nodiscard]] bool move_to_best(const MovablePod& pod, const SurveyedNode* except);
  [[nodiscard]] bool move_to_first(const MovablePod& pod, std::vector<Destination> destinations);
  [[nodiscard]] bool strands_more(const MovablePod& pod, const SurveyedNode& from,
                                  const SurveyedNode& to) const;
  [[nodiscard]] std::vector<SurveyedNode*> find_near_misses(const ResourceVector& request) const;
  [[nodiscard]] bool exchange(const MovablePod& pod);
  [[nodiscard]] std::vector<MovablePod> choose_displaced(
      const MovablePod& pod, const SurveyedNode& node,
      const std::vector<const SurveyedNode*>& gaps) const;
  [[nodiscard]] std::vector<const SurveyedNode*> find_largest_gaps() const;
  [[nodiscard]] bool is_moved(const MovablePod& pod) const;
  void undo_to(std::size_t size);

  Cache& cache_;
  NodeSurvey& survey_;
  Reach reach_;
  std::uint64_t last_step_;
  MoveTrial trial_;
  std::vector<Step> steps_;
  std::vector<SurveyedNode*> closed_;
};

}  // namespace stowage::packing
