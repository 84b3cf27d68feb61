#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/condition.h"
#include "model/health.h"
#include "model/workload.h"

namespace stowage {

// On a ControllerRevision: the hash that its pods carry as their template_hash_label.
inline constexpr std::string_view revision_label = "stowage.dev/revision";
// On a Deployment: the hash or number of the revision that may go past its canaries. With "/STEP"
// after it, the revision may go past that step and no further.
inline constexpr std::string_view promote_annotation = "stowage.dev/promote";
// On a ControllerRevision: its RevisionOutcome, and the cause if health has rejected it.
inline constexpr std::string_view outcome_annotation = "stowage.dev/outcome";
inline constexpr std::string_view rejected_annotation = "stowage.dev/rejected";
inline constexpr std::string_view change_cause_annotation = "kubernetes.io/change-cause";

// Names a revision. The same on every build, or an upgrade would roll every Deployment.
[[nodiscard]] std::string template_hash(const PodTemplate& pod_template);

// The best that a revision has ever achieved. One that has completed needs no promotion when it is
// deployed again.
enum class RevisionOutcome { Started, Completed, Proven };
[[nodiscard]] std::string_view name_of(RevisionOutcome outcome);
// Empty if the revision does not say.
[[nodiscard]] std::optional<RevisionOutcome> outcome_of(const ControllerRevision& revision);

// A number of pods, or a percentage of the replicas.
struct PodCount {
  std::int64_t value = 25;
  bool percent = true;
};
enum class Rounding { Down, Up };
[[nodiscard]] std::int64_t pods_in(PodCount count, std::int64_t replicas, Rounding rounding);

// One item of `spec.rollout.steps`.
struct CanaryStep {
  PodCount canaries;  // A number runs beside the old pods, and a percentage takes their place.
  std::optional<Duration> hold;
  std::string check;  // The name of a CanaryCheck, or empty.
};

// One item of `spec.rollout.checks`.
struct CanaryCheck {
  std::string name;
  Shared<std::string> job_spec;  // JSON.
};

// `spec.rollout`: what Stowage adds to the update strategy.
struct RolloutSpec {
  std::int32_t canaries = 0;
  bool auto_promote = false;
  bool auto_revert = false;
  std::vector<CanaryStep> steps;  // Read them with canary_steps_of, which covers `canaries` too.
  std::vector<CanaryCheck> checks;
  std::optional<bool> pull_ahead;  // Empty: the operator's default.
};

struct DeploymentSpec {
  std::int32_t replicas = 1;
  Selector selector;
  PodTemplate pod_template;
  bool recreate = false;
  PodCount max_surge;
  PodCount max_unavailable;
  Duration min_ready{};
  std::int32_t revision_history_limit = 10;
  bool paused = false;
  std::optional<Duration> progress_deadline;
  HealthSpec health;
  RolloutSpec rollout;
  std::optional<Strategy> placement;  // Empty: the operator's default.
};

inline constexpr Duration default_progress_deadline = 10min;

// How many pods a rollout may have, and how few of them may be available.
struct RolloutBounds {
  std::int64_t ceiling = 0;
  std::int64_t floor = 0;
};
[[nodiscard]] RolloutBounds bounds_of(const DeploymentSpec& spec, std::int64_t replicas);

// One word for where a Deployment stands, as `kubectl get` shows it.
enum class RolloutState {
  Updating,  // Pods are being created, placed or removed.
  Pulling,
  Initializing,
  PullFailing,
  Stuck,
  Starting,
  Proving,  // The pods, or the canaries, are available, and have yet to stay so.
  Blocked,  // Pods find no capacity, or are refused.
  Holding,
  Checking,
  AwaitingPromotion,
  Paused,
  Complete,
  Degraded,  // It was complete, and pods are in trouble.
  Failed,
  Reverting,
  Reverted,
};
[[nodiscard]] std::string_view name_of(RolloutState state);
[[nodiscard]] std::optional<RolloutState> parse_rollout_state(std::string_view name);

// How many pods one revision should have: what a ReplicaSet holds in stock Kubernetes.
struct RevisionSize {
  std::string revision;
  std::int64_t replicas = 0;
  bool operator==(const RevisionSize&) const = default;
};

// Old pods that served nothing, and were deleted to free capacity for the target revision's.
struct Displacement {
  WallTime last;
  std::int32_t repeats = 0;  // How often they were themselves replacements for such pods.
  bool operator==(const Displacement&) const = default;
};

// What is stored of the latest rollout. Revisions are named by their template_hash.
struct RolloutRecord {
  std::string revision;  // That of spec.template; while paused, the last one started.
  std::int64_t number = 0;
  std::string stable;     // What runs beside the canaries. Empty once `revision` is promoted.
  std::string proven;     // The last to complete and stay available.
  std::string rejection;  // Why `revision` was reverted. Empty unless it was.
  std::optional<WallTime> all_available;  // When all its pods first were.
  std::optional<WallTime> completed;      // When that was reported. It is not reverted afterwards.
  std::optional<WallTime> last_progress;
  bool has_run = false;             // A pod has started in this rollout. Kept until it is proven.
  bool promotion_is_stale = false;  // The annotation named this hash before it was rejected.
  std::int64_t best_progress = 0;   // A high-water mark, so that flapping does not count.
  std::int32_t sized_for = 0;       // spec.replicas when `sizes` were last set.
  std::vector<RevisionSize> sizes;
  std::optional<Displacement> displacement;
  std::int32_t step = 0;               // Set only while it is at one of `spec.rollout.steps`.
  std::optional<WallTime> hold_start;  // When the canaries of that step had first all passed.
  std::string reverts_to;  // Set only if a revert goes, or would go, elsewhere than to `proven`.

  [[nodiscard]] bool reverted() const { return !rejection.empty(); }
  [[nodiscard]] bool in_canary() const { return !stable.empty(); }
  [[nodiscard]] const std::string& revert_target() const {
    return reverts_to.empty() ? proven : reverts_to;
  }
  // The revision that pods are heading for.
  [[nodiscard]] const std::string& target() const {
    return reverted() ? revert_target() : revision;
  }
  bool operator==(const RolloutRecord&) const = default;
};

// The pod that delays a Deployment the most, for people to read.
struct WaitingFor {
  std::string pod;
  std::string node;
  std::string image;
  Stage stage = Stage::Unplaced;
  WallTime since;
  Duration spent{};  // Rounded down to one of a few steps, so that it is seldom written.
  std::optional<Duration> allowed;
  std::string cause;
  bool operator==(const WaitingFor&) const = default;
};

// How far the nodes that a rollout's pods will go to are with its images.
struct PullAheadStatus {
  std::int32_t nodes = 0;
  std::int32_t nodes_with_images = 0;
  std::vector<std::string> waiting_for;  // The first few of the nodes that are still pulling.
  bool operator==(const PullAheadStatus&) const = default;
};

struct DeploymentStatus {
  std::int64_t observed_generation = -1;
  std::int32_t replicas = 0;
  std::int32_t updated_replicas = 0;
  std::int32_t ready_replicas = 0;
  std::int32_t available_replicas = 0;
  std::int32_t unavailable_replicas = 0;
  std::int32_t terminating_replicas = 0;
  std::string selector;
  std::string images;  // Those that the pods have, for `kubectl get -o wide`.
  Conditions conditions;
  RolloutState state = RolloutState::Updating;
  std::optional<WaitingFor> waiting_for;
  std::optional<PullAheadStatus> pull_ahead;
  RolloutRecord rollout;
  HealthRecord health;
  Duration clock_offset{};  // See WorkloadClock.
  bool operator==(const DeploymentStatus&) const = default;
};

// A stowage.dev/v1 Deployment. It owns its pods directly, without ReplicaSets.
struct Deployment {
  static constexpr Kind kind = Kind::Deployment;

  ObjectMeta meta;
  DeploymentSpec spec;
  DeploymentStatus status;
};

}  // namespace stowage
