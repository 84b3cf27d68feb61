#include "reconcilers/health/stage_evidence.h"

#include <fmt/core.h>

#include <algorithm>

#include "reconcilers/health/pull_failure.h"
#include "reconcilers/health/text_matching.h"

namespace stowage {
namespace {

// The Events of a pod that match some test, summed up.
struct EventSummary {
  std::optional<WallTime> first;
  std::optional<WallTime> last;
  std::int64_t count = 0;
  std::string message;  // The latest.
};

template <class Matches>
EventSummary summarize_events(const PodEvents& events, Matches matches) {
  EventSummary seen;
  for (const Shared<PodEvent>& event : events) {
    if (!matches(*event)) {
      continue;
    }
    seen.first = std::min(seen.first.value_or(event->first_seen), event->first_seen);
    seen.count += event->count;
    if (event->last_seen > seen.last) {
      seen.last = event->last_seen;
      seen.message = event->message;
    }
  }
  return seen;
}

EventSummary summarize_events(const PodEvents& events, Words reasons) {
  return summarize_events(events,
                          [&](const PodEvent& event) { return is_one_of(event.reason, reasons); });
}

EventSummary summarize_events(const PodEvents& events, const Container& container,
                              std::string_view reason, std::string_view words = "") {
  return summarize_events(events, [&](const PodEvent& event) {
    return event.container == container.name && event.reason == reason &&
           mentions(event.message, {words});
  });
}

bool is_start_error(const Exited& exit) {
  return is_one_of(exit.reason, {"StartError", "ContainerCannotRun"});
}

bool never_ran(const Exited& exit) {
  return !exit.started || *exit.started <= WallTime() || is_start_error(exit);
}

// The exit that it is in, or else the one before.
const Exited* latest_exit(const Container& container) {
  if (const auto* exit = std::get_if<Exited>(&container.state)) {
    return exit;
  }
  return container.last_exit ? &*container.last_exit : nullptr;
}

std::string exit_cause(const Container& container) {
  const Exited* exit = latest_exit(container);
  return exit == nullptr ? ""
                         : fmt::format("container {} exited with code {} ({})", container.name,
                                       exit->code, exit->reason);
}

// One restart is common in a sound pod that waits for something else to start.
LikelyCause likely_cause_of_restarts(const Pod& pod) {
  return std::any_of(pod.containers.begin(), pod.containers.end(),
                     [](const Container& container) {
                       const Exited* exit = latest_exit(container);
                       const bool recovered = container.role == ContainerRole::Init &&
                                              exit != nullptr && exit->code == 0;
                       return container.restarts > 1 && !recovered;
                     })
             ? LikelyCause::Either
             : LikelyCause::Unclear;
}

LikelyCause likely_cause_of_missing_input(std::string_view cause) {
  const bool absent =
      (mentions(cause, {"configmap \"", "secret \""}) && cause.ends_with("not found")) ||
      mentions(cause, {"couldn't find key", "non-existent", "runAsNonRoot"});
  return absent ? LikelyCause::Template : LikelyCause::Either;
}

StageEvidence read_unplaced(const Pod& pod) {
  const Condition* scheduled = find_condition(pod.conditions, "PodScheduled");
  return {.stage = Stage::Unplaced, .cause = scheduled == nullptr ? "" : scheduled->message};
}

StageEvidence read_starting(const Pod& pod, WallTime since) {
  StageEvidence evidence{
      .stage = Stage::Starting, .likely_cause = likely_cause_of_restarts(pod), .first_seen = since};
  for (const Container& container : pod.containers) {
    if (container.role == ContainerRole::Init || container.ready) {
      continue;
    }
    evidence.image = container.image;
    evidence.cause = exit_cause(container);
    if (!evidence.cause.empty()) {
      break;
    }
    evidence.cause = fmt::format("container {} is not ready", container.name);
  }
  return evidence;
}

// Finds an init container or sidecar that has failed, and so blocks the containers after it.
std::optional<StageEvidence> read_failing_init(const Pod& pod) {
  for (const Container& container : pod.containers) {
    const Exited* exit = latest_exit(container);
    if (container.role == ContainerRole::App || exit == nullptr || never_ran(*exit)) {
      continue;
    }
    const bool recovered =
        container.role == ContainerRole::Init ? exit->code == 0 : container.past_startup_probe;
    if (!recovered) {
      return StageEvidence{.stage = Stage::Starting,
                           .image = container.image,
                           .cause = exit_cause(container),
                           .likely_cause = likely_cause_of_restarts(pod),
                           .first_seen = container.last_exit.value_or(*exit).finished};
    }
  }
  return std::nullopt;
}

// Status lags behind Events, and Events get dropped. So if either tells of an outage, that counts.
void read_pull_cause(const Waiting& waiting, const EventSummary& failures,
                     StageEvidence& evidence) {
  std::vector<std::string> causes;
  if (failures.last) {
    causes.push_back(failures.message);
  }
  if (evidence.ongoing || (evidence.pull_failed && !(failures.last && waiting.message.empty())) ||
      mentions(waiting.message, {"ErrImagePull: "})) {
    causes.push_back(fmt::format("{}: {}", waiting.reason, waiting.message));
  }
  for (std::string& cause : causes) {
    const PullFault fault = classify_pull_failure(cause);
    if (evidence.cause.empty() || (fault == PullFault::Other && evidence.fault != fault)) {
      evidence.cause = std::move(cause);
      evidence.fault = fault;
    }
  }
  evidence.stage = stage_for(evidence.fault);
}

std::optional<StageEvidence> read_pull_failure(const Container& container,
                                               const PodEvents& events) {
  const auto* waiting = std::get_if<Waiting>(&container.state);
  if (waiting == nullptr) {
    return std::nullopt;
  }
  const EventSummary failures =
      summarize_events(events, container, "Failed", "Failed to pull image");
  StageEvidence evidence{
      .image = container.image,
      .first_seen = failures.first,
      .last_seen = failures.last,
      .ongoing = is_one_of(waiting->reason, {"InvalidImageName", "ErrImageNeverPull"}),
      .backing_off = waiting->reason == "ImagePullBackOff",
      .pull_failed =
          is_one_of(waiting->reason, {"ErrImagePull", "ImageInspectError", "RegistryUnavailable",
                                      "SignatureValidationFailed"})};
  if (!evidence.ongoing && !evidence.backing_off && !evidence.pull_failed && !failures.last) {
    return std::nullopt;
  }
  if (failures.last && summarize_events(events, container, "Pulled").last >= failures.last) {
    return std::nullopt;
  }

  read_pull_cause(*waiting, failures, evidence);

  // Times are whole seconds, so the counts break a tie.
  const EventSummary pulls = summarize_events(events, container, "Pulling");
  const bool pulled_again =
      pulls.last > failures.last || (pulls.last == failures.last && pulls.count > failures.count);
  if (failures.last && pulled_again &&
      pulls.last >= summarize_events(events, container, "BackOff", "Back-off pulling").last) {
    evidence.retry_since = pulls.last;
  }
  return evidence;
}

std::optional<StageEvidence> read_pull_failures(const Pod& pod, const PodEvents& events) {
  std::optional<StageEvidence> first;
  for (const Container& container : pod.containers) {
    std::optional<StageEvidence> evidence = read_pull_failure(container, events);
    if (evidence && evidence->stage == Stage::BadImage) {
      return evidence;
    }
    if (!first) {
      first = std::move(evidence);
    }
  }
  return first;
}

std::optional<StageEvidence> read_stuck_container(const Pod& pod) {
  for (const Container& container : pod.containers) {
    StageEvidence evidence{.stage = Stage::StuckInSetup,
                           .image = container.image,
                           .likely_cause = LikelyCause::Either,
                           .ongoing = true};
    const auto* waiting = std::get_if<Waiting>(&container.state);
    if (waiting != nullptr &&
        is_one_of(waiting->reason, {"CreateContainerConfigError", "CreateContainerError",
                                    "RunContainerError", "PreCreateHookError"})) {
      if (waiting->reason == "CreateContainerConfigError") {
        evidence.stage = Stage::StuckOnInputs;
        evidence.likely_cause = likely_cause_of_missing_input(waiting->message);
      }
      evidence.cause = waiting->message;
      return evidence;
    }
    const Exited* exit = latest_exit(container);
    if (exit != nullptr && never_ran(*exit) && !latest_start(container)) {
      evidence.cause =
          fmt::format("container {} could not start ({})", container.name, exit->reason);
      return evidence;
    }
  }
  return std::nullopt;
}

EventSummary failed_mounts(const PodEvents& events) {
  return summarize_events(events, {"FailedMount", "FailedAttachVolume", "FailedMapVolume"});
}

EventSummary failed_sandboxes(const PodEvents& events) {
  return summarize_events(
      events, {"FailedCreatePodSandBox", "NetworkNotReady", "FailedCreatePodContainer"});
}

// Mounts come first, then the sandbox, then pulls: a sign of a later phase ends an earlier one.
std::optional<StageEvidence> read_stuck_pod(const Pod& pod, const PodEvents& events) {
  if (holds(pod.conditions, "PodReadyToStartContainers") ||
      std::any_of(pod.containers.begin(), pod.containers.end(),
                  [](const Container& container) { return latest_start(container); })) {
    return std::nullopt;
  }
  const EventSummary mounts = failed_mounts(events);
  const EventSummary sandboxes = failed_sandboxes(events);
  const bool in_setup = sandboxes.last >= mounts.last;
  const EventSummary& failures = in_setup ? sandboxes : mounts;
  if (summarize_events(events, {"Pulling", "Pulled", "Started"}).last >= failures.last) {
    return std::nullopt;
  }
  return StageEvidence{.stage = in_setup ? Stage::StuckInSetup : Stage::StuckOnInputs,
                       .cause = failures.message,
                       .likely_cause = in_setup ? LikelyCause::Node
                                                : likely_cause_of_missing_input(failures.message),
                       .first_seen = failures.first,
                       .last_seen = failures.last};
}

// An init container that runs, or a sidecar that has yet to pass its startup probe.
std::optional<StageEvidence> read_running_init(const Pod& pod, const PodEvents& events) {
  std::optional<StageEvidence> evidence;
  for (const Container& container : pod.containers) {
    const auto* running = std::get_if<Running>(&container.state);
    if (evidence && summarize_events(events, container, "Pulling").last >= evidence->first_seen) {
      return std::nullopt;  // It has ended, and status lags behind the next pull.
    }
    if (running != nullptr &&
        (container.role == ContainerRole::Init ||
         (container.role == ContainerRole::Sidecar && !container.past_startup_probe))) {
      evidence = {.stage = Stage::Initializing,
                  .image = container.image,
                  .cause = fmt::format("init container {} is running", container.name),
                  .first_seen = running->started};
    }
  }
  return evidence;
}

// The kubelet reports no status, and turns to no further container, until a postStart hook ends.
std::optional<StageEvidence> read_running_hook(const Pod& pod, const PodEvents& events) {
  std::optional<StageEvidence> evidence;
  for (const Container& container : pod.containers) {
    const EventSummary progress = summarize_events(events, [&](const PodEvent& event) {
      return event.container == container.name &&
             is_one_of(event.reason, {"Pulling", "Pulled", "Started"});
    });
    if (container.has_post_start_hook && has_unreported_start(container, events)) {
      evidence = {
          .stage = Stage::Initializing,
          .image = container.image,
          .cause = fmt::format("the postStart hook of container {} is running", container.name),
          .first_seen = progress.last};
    } else if (progress.last) {
      evidence.reset();
    }
  }
  return evidence;
}

StageEvidence read_fetching(const Pod& pod, const PodEvents& events) {
  for (const Container& container : pod.containers) {
    if (!latest_start(container) && !summarize_events(events, container, "Pulled").last) {
      return {.image = container.image};
    }
  }
  return {};
}

}  // namespace

StageEvidence find_stage_evidence(const Pod& pod, const PodEvents& events) {
  if (!pod.bound()) {
    return read_unplaced(pod);
  }
  const std::optional<WallTime> started = apps_started(pod);
  if (const std::optional<WallTime> ready = ready_since(pod)) {
    return {.stage = Stage::Up,
            .likely_cause = likely_cause_of_restarts(pod),
            .first_seen = started.value_or(*ready)};
  }
  if (started) {
    return read_starting(pod, *started);
  }
  if (auto evidence = read_failing_init(pod)) {
    return *evidence;
  }
  if (auto evidence = read_stuck_container(pod)) {
    return *evidence;
  }
  if (auto evidence = read_pull_failures(pod, events)) {
    return *evidence;
  }
  if (auto evidence = read_stuck_pod(pod, events)) {
    return *evidence;
  }
  if (auto evidence = read_running_init(pod, events)) {
    return *evidence;
  }
  if (auto evidence = read_running_hook(pod, events)) {
    return *evidence;
  }
  return read_fetching(pod, events);
}

std::optional<WallTime> latest_start(const Container& container) {
  if (const auto* running = std::get_if<Running>(&container.state)) {
    return running->started;
  }
  const Exited* exit = latest_exit(container);
  return exit == nullptr || never_ran(*exit) ? std::nullopt : exit->started;
}

bool could_not_start(const Container& container) {
  const Exited* exit = latest_exit(container);
  return exit != nullptr && is_start_error(*exit) && !latest_start(container);
}

std::optional<WallTime> last_failed_setup(const PodEvents& events) {
  return std::max(failed_mounts(events).last, failed_sandboxes(events).last);
}

bool has_failure_events(const PodEvents& events) {
  return summarize_events(events, {"Failed", "FailedCreatePodSandBox", "NetworkNotReady"}).count >
         0;
}

bool has_unreported_start(const Container& container, const PodEvents& events) {
  return !latest_start(container) && summarize_events(events, container, "Started").last;
}

}  // namespace stowage
