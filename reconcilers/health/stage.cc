#include "reconcilers/health/stage.h"

#include <algorithm>

#include "reconcilers/health/stage_evidence.h"

namespace stowage {

Stage stage_of(const Pod& pod, const PodEvents& events) {
  const StageEvidence evidence = find_stage_evidence(pod, events);
  return evidence.retry_since ? Stage::Fetching : evidence.stage;
}

std::optional<WallTime> apps_started(const Pod& pod) {
  std::optional<WallTime> last;
  for (const Container& container : pod.containers) {
    if (container.role != ContainerRole::App) {
      continue;
    }
    std::optional<WallTime> start = latest_start(container);
    if (!start) {
      return std::nullopt;
    }
    if (container.last_exit && container.last_exit->started > WallTime()) {
      start = std::min(start, container.last_exit->started);
    }
    last = std::max(last, start);
  }
  return last;
}

std::optional<WallTime> available_from(const Pod& pod, Duration min_ready) {
  const std::optional<WallTime> ready = ready_since(pod);
  return ready ? std::optional(*ready + min_ready) : std::nullopt;
}

std::optional<Duration> run_before_early_crash(const Container& container) {
  constexpr Duration longest = 1min;
  const auto* current = std::get_if<Exited>(&container.state);
  const Exited exit = current != nullptr ? *current : container.last_exit.value_or(Exited());
  if (container.role == ContainerRole::Init || !exit.started || !exit.finished ||
      *exit.finished - *exit.started > longest) {
    return std::nullopt;
  }
  return std::max(*exit.finished - *exit.started, 0ms);
}

std::optional<WallTime> passes_at(const Pod& pod, Duration min_ready) {
  std::optional<WallTime> steady = available_from(pod, min_ready);
  if (!steady) {
    return std::nullopt;
  }
  for (const Container& container : pod.containers) {
    if (const std::optional<WallTime> start = latest_start(container)) {
      steady = std::max(*steady, *start + run_before_early_crash(container).value_or(0s));
    }
  }
  return *steady + proving_time + timestamp_slack;
}

bool has_passed(const Pod& pod, Duration min_ready, WallTime now) {
  const std::optional<WallTime> passes = passes_at(pod, min_ready);
  return passes && *passes <= now;
}

bool has_restarted(const Pod& pod) {
  return std::any_of(pod.containers.begin(), pod.containers.end(),
                     [](const Container& container) { return container.restarts > 0; });
}

bool has_started_container(const Pod& pod, const PodEvents& events) {
  return std::ranges::any_of(pod.containers, [&](const Container& container) {
    return latest_start(container) || has_unreported_start(container, events);
  });
}

bool has_begun_work(const Pod& pod, const PodEvents& events) {
  return std::any_of(pod.containers.begin(), pod.containers.end(), [&](const Container& container) {
    return container.role == ContainerRole::App
               ? has_unreported_start(container, events)
               : container.role == ContainerRole::Init &&
                     std::holds_alternative<Running>(container.state);
  });
}

WallTime end_time(const Pod& pod) {
  std::optional<WallTime> last_exit;
  for (const Container& container : pod.containers) {
    const auto* exit = std::get_if<Exited>(&container.state);
    if (exit != nullptr && exit->finished) {
      last_exit = std::max(last_exit, exit->finished);
    }
  }
  if (pod.terminal() && last_exit) {
    return *last_exit;
  }
  const Condition* ready = find_condition(pod.conditions, "Ready");
  const bool turned_unready = ready != nullptr && ready->status == ConditionStatus::False;
  return pod.meta.deletion_requested_at.value_or(turned_unready ? ready->changed
                                                                : pod.meta.created);
}

}  // namespace stowage
