#include <fmt/core.h>

#include <algorithm>

#include "tests/rig/kubelet/simulated_pod.h"

namespace stowage::rig {
namespace {

constexpr auto normal = Reporter::Type::Normal;
constexpr auto warning = Reporter::Type::Warning;
constexpr Duration sync_period = 12s;

bool valid_image_name(const std::string& image) {
  const std::string repository = image.substr(0, image.rfind(':'));
  return image.find(' ') == std::string::npos &&
         std::none_of(repository.begin(), repository.end(), isupper);
}

// No image has a folder of this name.
bool has_command(const Object& container) {
  return !container["command"].at(0).view().starts_with("/stowage.dev/");
}

double seconds_in(Clock::duration span) { return std::chrono::duration<double>(span).count(); }

}  // namespace

void SimulatedPod::note(Reporter::Type type, const Container& container, const std::string& reason,
                        const std::string& message) {
  reporter_.event(pod_, type, reason, message, container.report.field_path());
}

void SimulatedPod::hold(Container& container, const std::string& reason,
                        const std::string& message) {
  container.report.waiting_reason = reason;
  container.report.waiting_message = message;
  const bool of_config = reason == "CreateContainerConfigError";
  note(warning, container, "Failed", "Error: " + (of_config ? message : reason));
}

void SimulatedPod::advance(Container& container) {
  const ContainerReport& report = container.report;
  if (!report.running() && (!report.end || restart_is_due(container)) && fetch_image(container) &&
      configure(container)) {
    const bool can_start = has_command(container.spec) && !node_.script.containers_cannot_start;
    can_start ? start(container) : fail_to_start(container);
  }
  watch_running(container);
}

bool SimulatedPod::will_restart(const ContainerReport& container) const {
  using enum ContainerReport::Role;
  const std::string_view policy = pod_["spec"]["restartPolicy"].view();
  return container.role == Sidecar || (policy == "Always" && container.role == App) ||
         (policy != "Never" && container.end && container.end->code != 0);
}

bool SimulatedPod::restart_is_due(Container& container) {
  Retry& retry = container.restarts;
  ContainerReport& report = container.report;
  if (!will_restart(report)) {
    return false;
  }
  if (retry.back_off_shows_at && due(*retry.back_off_shows_at)) {
    retry.back_off_shows_at.reset();
    const std::string who = fmt::format("{}_{}({})", pod_.name(), pod_.ns(), pod_.uid());
    note(warning, container, "BackOff",
         fmt::format("Back-off restarting failed container {} in pod {}", report.name, who));
    report.waiting_reason = "CrashLoopBackOff";
    report.waiting_message =
        fmt::format("back-off {}s restarting failed container={} pod={}",
                    seconds_in(world_.back_off(retry.failures - 2)), report.name, who);
  }
  return due(retry.at);
}

bool SimulatedPod::pull_is_due(Container& container) {
  Retry& retry = container.pulls;
  if (retry.back_off_shows_at && due(*retry.back_off_shows_at)) {
    retry.back_off_shows_at.reset();
    const std::string backing_off =
        fmt::format("Back-off pulling image \"{}\"", container.report.image);
    note(normal, container, "BackOff", backing_off);
    hold(container, "ImagePullBackOff", backing_off + ": ErrImagePull: " + container.pull_failure);
  }
  return due(retry.at);
}

bool SimulatedPod::fetch_image(Container& container) {
  const std::string& image = container.report.image;
  const std::string_view policy = container.spec["imagePullPolicy"].view();
  Retry& retry = container.pulls;
  if (!container.pull) {
    if (!pull_is_due(container)) {
      return false;
    }
    if (policy != "Always" && node_.images.contains(image)) {
      note(normal, container, "Pulled",
           fmt::format("Container image \"{}\" already present on machine", image));
      return true;
    }
    if (policy == "Never" || !valid_image_name(image)) {
      const bool never = policy == "Never";
      const std::string message =
          never ? fmt::format("Container image \"{}\" is not present with pull policy of Never",
                              image)
                : fmt::format(
                      "Failed to apply default image tag \"{0}\": couldn't parse image name "
                      "\"{0}\": invalid reference format",
                      image);
      note(warning, container, never ? "ErrImageNeverPull" : "InspectFailed", message);
      hold(container, never ? "ErrImageNeverPull" : "InvalidImageName", message);
      return due(retry.at = now_ + world_.scaled(sync_period));
    }
    note(normal, container, "Pulling", fmt::format("Pulling image \"{}\"", image));
    container.pull = node_.pulls.emplace_back(std::make_shared<Pull>(Pull{image, now_}));
  }

  const Instant next_ends = world_.advance_pulls(node_, now_);
  const Pull pull = *container.pull;
  if (!pull.ended) {
    return due(next_ends);
  }
  container.pull.reset();
  if (pull.error == PullError::None) {
    note(normal, container, "Pulled",
         fmt::format("Successfully pulled image \"{}\" in {:.3f}s ({:.3f}s including waiting). "
                     "Image size: 1084938 bytes.",
                     image, seconds_in(now_ - pull.began), seconds_in(now_ - pull.queued)));
    return true;
  }
  const std::string& scripted = world_.script_of(image).pull_error_text;
  container.pull_failure = scripted.empty() ? pull_error_message(pull.error, image) : scripted;
  note(warning, container, "Failed",
       fmt::format("Failed to pull image \"{}\": {}", image, container.pull_failure));
  hold(container, "ErrImagePull", container.pull_failure);
  const Duration pause = world_.back_off(retry.failures++);
  retry.at = now_ + pause;
  retry.back_off_shows_at = now_ + std::min(pause / 2, world_.scaled(sync_period));
  wake_ = std::min(wake_, *retry.back_off_shows_at);
  return false;
}

bool SimulatedPod::configure(Container& container) {
  std::string absent;
  const auto need = [&](Kind kind, JsonView reference) {
    absent = absent.empty() ? missing(kind, reference["name"], reference["optional"]) : absent;
  };
  for (const JsonView variable : container.spec["env"].items()) {
    need(kinds::config_map, variable["valueFrom"]["configMapKeyRef"]);
    need(kinds::secret, variable["valueFrom"]["secretKeyRef"]);
  }
  for (const JsonView source : container.spec["envFrom"].items()) {
    need(kinds::config_map, source["configMapRef"]);
    need(kinds::secret, source["secretRef"]);
  }
  if (absent.empty()) {
    return true;
  }
  hold(container, "CreateContainerConfigError", absent);
  return due(container.pulls.at = now_ + world_.scaled(sync_period));
}

void SimulatedPod::start(Container& container) {
  ContainerReport& report = container.report;
  note(normal, container, "Created", "Created container: " + report.name);
  note(normal, container, "Started", "Started container " + report.name);
  const ImageScript& script = world_.script_of(report.image);
  container.exit_by_callback =
      script.exit_for ? script.exit_for(pod_, report.starts) : std::nullopt;
  container.started = now_;
  report.last_end = std::exchange(report.end, std::nullopt);
  report.waiting_reason.clear();
  report.waiting_message.clear();
  report.started_at = rfc3339_now(node_.script.clock_offset);
  ++report.starts;
}

void SimulatedPod::fail_to_start(Container& container) {
  ContainerReport& report = container.report;
  if (node_.script.runs_cri_o) {
    hold(container, "CreateContainerError", "container create failed: executable file not found");
    std::ignore = due(container.pulls.at = now_ + world_.scaled(sync_period));
    return;
  }
  note(normal, container, "Created", "Created container: " + report.name);
  note(warning, container, "Failed", "Error: failed to create containerd task: no such file");
  report.waiting_reason.clear();
  report.waiting_message.clear();
  report.end = {128, "StartError", "1970-01-01T00:00:00Z", rfc3339_now(node_.script.clock_offset)};
  container.restarts.at = now_ + world_.back_off(container.restarts.failures++);
  ++report.starts;
}

void SimulatedPod::watch_running(Container& container) {
  using enum ContainerReport::Role;
  ContainerReport& report = container.report;
  if (!report.running()) {
    return;
  }
  const ImageScript& script = world_.script_of(report.image);
  std::optional<Exit> exit = script.exit_for ? container.exit_by_callback : script.exit;
  const auto ordered = world_.ordered_exits.find(pod_.uid());
  if (report.role == Init) {
    exit = exit.value_or(Exit{});
  } else if (report.role == App && ordered != world_.ordered_exits.end()) {
    exit = Exit{0ms, ordered->second};
    if (&container == &containers_.back()) {
      world_.ordered_exits.erase(ordered);
    }
  } else if (report.role == App && node_.script.containers_crash) {
    exit = Exit{0ms, 1};
  }

  if (exit && due(container.started + exit->after)) {
    end(container, exit->code);
  } else {
    report.ready = !script.never_ready && due(container.started + script.ready_after);
  }
}

void SimulatedPod::end(Container& container, int code) {
  ContainerReport& report = container.report;
  report.ready = false;
  report.end = {code, code == 0 ? "Completed" : "Error", report.started_at,
                rfc3339_now(node_.script.clock_offset)};

  // The first restart comes with the next look at the pod, and later ones back off.
  Retry& retry = container.restarts;
  const bool first = retry.failures++ == 0;
  const Duration pause = first ? world_.scaled(1s) : world_.back_off(retry.failures - 2);
  retry.at = now_ + pause;
  if (!first) {
    retry.back_off_shows_at = now_ + std::min(pause / 2, world_.scaled(sync_period));
  }
  wake_ = std::min(wake_, retry.back_off_shows_at.value_or(retry.at));
}

}  // namespace stowage::rig
