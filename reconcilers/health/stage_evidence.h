#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "reconcilers/health/stage.h"

namespace stowage {

// What a failure says about whose fault it is.
enum class LikelyCause {
  Unclear,   // Nothing has visibly failed: the pod may only be slow.
  Node,      // The sandbox or the network, which no template should be able to break.
  Either,    // Only other nodes can tell.
  Template,  // It would be the same on any node.
};

// What a pod's status and Events say about its stage. It depends on no stored record and no clock.
struct StageEvidence {
  Stage stage = Stage::Fetching;
  std::string image;
  std::string cause;
  LikelyCause likely_cause = LikelyCause::Unclear;
  PullFault fault = PullFault::Other;
  std::optional<WallTime> first_seen;  // The earliest and latest dated evidence for the stage.
  std::optional<WallTime> last_seen;
  bool ongoing = false;                 // Status says that it holds now: no retry is under way.
  bool backing_off = false;             // Status says ImagePullBackOff.
  bool pull_failed = false;             // Status says that the last pull failed.
  std::optional<WallTime> retry_since;  // A pull began after the last failure.
};

// Unlike stage_of, this keeps the stage of a failed pull while it is being retried.
[[nodiscard]] StageEvidence find_stage_evidence(const Pod& pod, const PodEvents& events);

// When the container last started. Empty if it never has.
[[nodiscard]] std::optional<WallTime> latest_start(const Container& container);

// Whether the runtime could not start the container, and it has never run.
[[nodiscard]] bool could_not_start(const Container& container);

// When a mount or the sandbox last failed.
[[nodiscard]] std::optional<WallTime> last_failed_setup(const PodEvents& events);

// Whether a pull, a container's set-up or the sandbox has ever failed.
[[nodiscard]] bool has_failure_events(const PodEvents& events);

// Whether an Event says that the container has started while its status does not. The kubelet
// updates that only once the pulls of the later containers have ended.
[[nodiscard]] bool has_unreported_start(const Container& container, const PodEvents& events);

}  // namespace stowage
