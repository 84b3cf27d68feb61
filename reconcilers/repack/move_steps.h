#pragma once

#include <optional>
#include <string>
#include <variant>

#include "model/write.h"
#include "packer/repack/repack_plan.h"
#include "reconcilers/repack/mobility.h"

namespace stowage {

// In the order of repack_outcome_names.
enum class MoveOutcome {
  Moved,
  Cancelled,  // The cluster changed first.
  Refused,    // The API server refused a request, as for a quota or a budget.
  Failed,     // A step failed or was overdue.
};

// Where a move stands. StartFirst goes through Starting, Evicting and Leaving, and EvictFirst
// through Pulling, Evicting, Starting and Leaving.
enum class MoveStep { Pulling, Starting, Evicting, Leaving };

// One move under way, and what the cluster shows of it.
struct MoveState {
  const PodMove& move;
  const MovableWorkload& workload;  // As it was when the move began.
  MoveStep step;
  Duration spent{};  // On that step.
  Shared<Pod> old_pod;
  Shared<Pod> new_pod;  // The replacement, or while Pulling the pull pod.
  bool workload_changed = false;
  HealthLimits limits;
};

struct KeepWaiting {};
struct EndMove {
  MoveOutcome outcome = MoveOutcome::Moved;
  std::string cause;
};
using MoveDecision = std::variant<KeepWaiting, MoveStep, EndMove>;

[[nodiscard]] MoveDecision decide_move(const MoveState& state, WallTime now);

// The pod that starts before `move.pod` is evicted.
[[nodiscard]] CreatePod spare_pod_for(const PodMove& move, const PodTemplate& pod_template,
                                      std::uint64_t random);

// "empty node n3", or "admit pod ns/name".
[[nodiscard]] std::string describe_gain(const RepackPlan& plan);

}  // namespace stowage
