#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/health.h"
#include "model/pod.h"

namespace stowage {

// Timestamps are cut to whole seconds. Adding this keeps a deadline from running out early.
inline constexpr Duration timestamp_slack = 1s;
// How long a pod, or a revision, must stay available before it is no longer judged.
inline constexpr Duration proving_time = 10s;

using PodEvents = std::vector<Shared<PodEvent>>;

// A pod's stage, as far as the pod and its Events tell it. A ready pod is Up.
// Requires: the pod is not finished.
[[nodiscard]] Stage stage_of(const Pod& pod, const PodEvents& events);

// When the last of its app containers first started, as far back as status tells. Empty until all
// have.
[[nodiscard]] std::optional<WallTime> apps_started(const Pod& pod);

// When it was, or will be, ready for `min_ready`. Empty if it is not ready.
[[nodiscard]] std::optional<WallTime> available_from(const Pod& pod, Duration min_ready);

// How long the run lasted that ended in a container's last crash, if that came soon after its
// start.
[[nodiscard]] std::optional<Duration> run_before_early_crash(const Container& container);

// When it has been, or will be, available for the proving time without a restart. After an early
// crash it must also outlast that run. Empty if it is not ready.
[[nodiscard]] std::optional<WallTime> passes_at(const Pod& pod, Duration min_ready);
[[nodiscard]] bool has_passed(const Pod& pod, Duration min_ready, WallTime now);

// Whether any of its containers has restarted.
[[nodiscard]] bool has_restarted(const Pod& pod);

// Of any role, by its status or by an Event.
[[nodiscard]] bool has_started_container(const Pod& pod, const PodEvents& events);

// Whether an app container has started and its status has yet to say so, or an init container runs.
[[nodiscard]] bool has_begun_work(const Pod& pod, const PodEvents& events);

// When it stopped running, or was deleted. Requires: it is not active.
[[nodiscard]] WallTime end_time(const Pod& pod);

}  // namespace stowage
