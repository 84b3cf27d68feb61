#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reconcilers/health/deadlines.h"

namespace stowage {

// When the pod got past `stage`. Empty if it has not. A container can crash after it has turned
// ready, so a pod is past Starting only once it has passed.
[[nodiscard]] std::optional<WallTime> passed_stage_at(const Pod& pod, Stage stage,
                                                      const HealthInput& input, WallTime now);

// Decides which pods are moved. One pod goes first, as a trial on other nodes. The other failing
// pods of its node follow only once its replacement works.
class Rescheduler {
 public:
  enum class Answer { Move, NotYet, Nowhere };

  // Writes its moves, and what they prove, to `result`.
  Rescheduler(const HealthInput& input, const std::vector<TimedPod>& pods, WallTime now,
              Assessment& result);

  // Moves the pod, if a node that is neither tried nor in `failing_nodes` has capacity for it.
  [[nodiscard]] Answer request_move(const PodHealth& health,
                                    const std::set<std::string>& failing_nodes);

  // The nodes that were left in an outage may have recovered, so in time they are tried again.
  void forget_old_moves();

  // Whether its move is already in the status, so that only the delete remains.
  [[nodiscard]] bool is_being_moved(const Pod& pod) const;
  [[nodiscard]] bool is_vetoed(const PodHealth& health) const;

  [[nodiscard]] std::set<std::string> tried_nodes() const;
  // The moves whose replacement has yet to come up.
  [[nodiscard]] const std::vector<Move>& moves() const { return moves_; }
  [[nodiscard]] const std::vector<Move>& confirmed_moves() const { return confirmed_; }

 private:
  [[nodiscard]] bool has_move_left(Stage stage);
  [[nodiscard]] WallTime next_round() const;  // Requires: there are moves.
  [[nodiscard]] bool has_alternative(const Pod& pod, const std::set<std::string>& failing_nodes);
  void cancel_obsolete_move(const std::vector<TimedPod>& pods);
  [[nodiscard]] WallTime fault_end(const Move& move) const;
  [[nodiscard]] bool trial_is_open(const std::vector<TimedPod>& pods);
  void finish_trial();
  [[nodiscard]] bool has_failed_before(const Pod& pod) const;
  void end_outage();
  void confirm_moves(const Pod& replacement);

  const HealthInput& input_;
  WallTime now_;
  Assessment& result_;
  std::vector<Move>& moves_;
  std::vector<Move>& confirmed_;
  std::set<std::string> nodes_without_alternative_;  // Their pods fit on no other node.
  bool trial_open_ = false;  // The last move's replacement is still within its deadline.
};

}  // namespace stowage
