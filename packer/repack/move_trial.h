#pragma once

#include <optional>
#include <string>
#include <vector>

#include "packer/repack/repack_plan.h"
#include "packer/scoring/scores.h"

namespace stowage::packing {

// Judges destinations for one running pod. It is valid until the cache changes.
class MovingPod {
 public:
  MovingPod(Cache& cache, NodeInfo& from, Shared<PodInfo> pod_info, MoveOrder order);

  [[nodiscard]] const Pod& pod() const { return *pod_info_->pod; }
  // Whether it passes every filter there, and is no worse off by any preference or by the spread of
  // its replicas. A node with a record of faults is never a destination.
  [[nodiscard]] bool may_go_to(const NodeInfo& to);

 private:
  friend class MoveTrial;

  [[nodiscard]] bool keeps_others_rules(const NodeInfo& to) const;

  NodeInfo& from_;
  Shared<PodInfo> pod_info_;
  MoveOrder order_;
  CycleState state_;  // It does not count the pod itself.
  PreferenceScore at_home_;
};

// Moves pods in the cache, so that each sees those before it, and undoes all that when it ends.
class MoveTrial {
 public:
  explicit MoveTrial(Cache& cache) : cache_(cache) {}
  MoveTrial(const MoveTrial&) = delete;
  MoveTrial& operator=(const MoveTrial&) = delete;
  ~MoveTrial();

  // These keep a plan from standing in its own way.
  void lift_nomination(const Uid& pod);
  void lift_kept_rooms(const std::string& holder);

  // Fills in `moving`, unless the pod is no longer on its node.
  [[nodiscard]] bool begin_move(const Pod& pod, MoveOrder order, std::optional<MovingPod>& moving);
  void move(const MovingPod& moving, NodeInfo& to);
  [[nodiscard]] std::size_t size() const { return moves_.size(); }
  void undo_to(std::size_t size);

  // Whether the waiting pods now all fit on their nodes.
  [[nodiscard]] bool would_admit(const AdmittedPods& admitted) const;

 private:
  struct Move {
    Shared<PodInfo> pod_info;
    NodeInfo* from = nullptr;
    NodeInfo* to = nullptr;
  };

  Cache& cache_;
  std::vector<Move> moves_;
  std::vector<std::pair<std::string, Nomination>> nominations_;
  std::vector<std::pair<std::string, std::vector<KeptRoom>>> kept_rooms_;
};

}  // namespace stowage::packing
