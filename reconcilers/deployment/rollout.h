#pragma once

#include <optional>
#include <string>

#include "reconcilers/deployment/revisions.h"
#include "reconcilers/health/assess.h"

namespace stowage {

// Why a rollout reads as failed.
struct RolloutFailure {
  HealthAction action = HealthAction::Report;  // Or Reject.
  std::string reason;                          // One word.
  std::string message;
};

// What a step whose canaries have all passed is waiting for.
enum class StepWait { None, Hold, Check, Promotion };

// Where a rollout stands after this reconcile.
struct RolloutProgress {
  RolloutRecord rollout;  // Its sizes are still those of the last reconcile.
  Assessment health;      // Of the pods of rollout.target().
  bool settled = false;   // The target revision has all the pods, and all are available.
  bool proving = false;   // Its pods or canaries are available, and must stay so before it goes on.
  bool watching = false;  // Its step waits only until this instance has watched for long enough.
  StepWait step_wait = StepWait::None;
  std::optional<RolloutFailure> check_failure;
  const PullProgress* awaited_pulls = nullptr;  // Set while old pods are held for them.
  std::optional<RolloutFailure> failure;
  std::optional<WallTime> wake_at;
};

// Begins, promotes, completes, proves, fails or reverts the rollout, as the pods and the time ask.
[[nodiscard]] RolloutProgress sync_rollout(const Observed<Deployment>& observed,
                                           const Revisions& revisions, WallTime now);

}  // namespace stowage
