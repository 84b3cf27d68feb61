#pragma once

#include "model/time.h"

namespace stowage {

// What health may do to the pods of one kind of workload.
struct HealthPolicy {
  // Whether a pod may be moved to another node once that would lose work that it has done.
  bool moves_started_pods = true;
  // Whether only an image that can't be pulled leads to Reject. Other failures are then reported.
  bool rejects_only_for_image = false;
  // Whether a denied pull is rejected only at the pull deadline, instead of after the error grace.
  bool denied_pull_gets_pull_deadline = false;
  // The least time after the last move before nodes that have been tried are tried again.
  Duration time_between_rounds = 20min;
};

// Replicas are interchangeable, and rejecting their template deletes no pod that serves.
inline constexpr HealthPolicy replica_health_policy;

// A Job's pod loses its work when it is moved, and rejecting the template fails the Job for good.
inline constexpr HealthPolicy job_health_policy{.moves_started_pods = false,
                                                .rejects_only_for_image = true,
                                                .denied_pull_gets_pull_deadline = true};

}  // namespace stowage
