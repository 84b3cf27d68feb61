#include "tests/rig/kubelet/report.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/text.h"

namespace stowage::rig {
namespace {

using ContainerRole = ContainerReport::Role;

Json text_or_null(const std::string& text) { return text.empty() ? Json::null() : Json(text); }

Json terminated_state(const std::optional<ContainerEnd>& end) {
  if (!end) {
    return Json::object({});
  }
  return Json::object(
      {{"terminated", Json::object({{"exitCode", end->code},
                                    {"reason", end->reason},
                                    {"startedAt", text_or_null(end->started_at)},
                                    {"finishedAt", text_or_null(end->finished_at)}})}});
}

Json container_state(const ContainerReport& container) {
  if (!container.waiting_reason.empty()) {
    return Json::object(
        {{"waiting", Json::object({{"reason", container.waiting_reason},
                                   {"message", Json(container.waiting_message).unless_empty()}})}});
  }
  return container.end
             ? terminated_state(container.end)
             : Json::object({{"running", Json::object({{"startedAt", container.started_at}})}});
}

Json container_status_list(const PodReport& report, bool apps) {
  std::vector<Json> statuses;
  for (const ContainerReport& container : report.containers) {
    if ((container.role == ContainerRole::App) != apps) {
      continue;
    }
    const bool awaits_restart = container.end && !container.waiting_reason.empty();
    const std::string id = fmt::format("containerd://{}-{}", container.name, container.starts);
    statuses.push_back(Json::object(
        {{"name", container.name},
         {"image", container.image},
         {"imageID", container.starts > 0 ? container.image : ""},
         {"containerID", Json(id).only_if(container.starts > 0)},
         {"state", container_state(container)},
         {"lastState", terminated_state(awaits_restart ? container.end : container.last_end)},
         {"ready", container.role == ContainerRole::Init ? container.lets_pass() : container.ready},
         {"started", container.running()},
         {"restartCount", std::max(container.starts - 1, 0)}}));
  }
  return Json::array(statuses).unless_empty();
}

std::string phase_of(const PodReport& report) {
  if (!report.final_phase.empty()) {
    return report.final_phase;
  }
  const bool all_started =
      std::all_of(report.containers.begin(), report.containers.end(),
                  [](const ContainerReport& container) { return container.starts > 0; });
  return all_started ? "Running" : "Pending";
}

std::string pod_path(const Pod& pod) {
  return fmt::format("/api/v1/namespaces/{}/pods/{}", pod.ns(), pod.name());
}

}  // namespace

bool ContainerReport::lets_pass() const {
  return role == Role::Init ? end && end->code == 0 : role == Role::App || starts > 0;
}

std::string ContainerReport::field_path() const {
  return fmt::format("spec.{}{{{}}}", role == Role::App ? "containers" : "initContainers", name);
}

Json Reporter::condition(const std::string& type, bool holds, const std::string& reason,
                         const std::string& message) {
  auto& [held, since] = transitions_[type];
  if (since.empty() || held != holds) {
    held = holds;
    since = rfc3339_now(node_.script.clock_offset);
  }
  const bool notable = holds == (type == "DisruptionTarget");
  return Json::object({{"type", type},
                       {"status", holds ? "True" : "False"},
                       {"lastTransitionTime", since},
                       {"reason", text_or_null(notable ? reason : "")},
                       {"message", text_or_null(notable ? message : "")}});
}

Json Reporter::conditions(const Pod& pod, const PodReport& report) {
  std::vector<std::string> incomplete;
  std::vector<std::string> unready;
  for (const ContainerReport& container : report.containers) {
    if (!container.lets_pass()) {
      incomplete.push_back(container.name);
    }
    if (container.role != ContainerRole::Init && !container.ready) {
      unready.push_back(container.name);
    }
  }
  const auto gates = pod["spec"]["readinessGates"].items();
  const bool gates_open = std::all_of(gates.begin(), gates.end(), [&](JsonView gate) {
    return pod.is(gate["conditionType"].view());
  });

  const bool over = !report.final_phase.empty();
  std::string reason = report.final_phase == "Failed" ? "PodFailed" : "PodCompleted";
  std::string message;
  if (!over) {
    reason = unready.empty() ? "ReadinessGatesNotReady" : "ContainersNotReady";
    message = fmt::format("containers with unready status: [{}]", joined(unready, " "));
  }
  return Json::array(
      {condition("PodReadyToStartContainers", !report.address.empty() && !over),
       condition("Initialized", incomplete.empty(), "ContainersNotInitialized",
                 fmt::format("containers with incomplete status: [{}]", joined(incomplete, " "))),
       condition("Ready", unready.empty() && gates_open && !node_.script.not_ready, reason,
                 message),
       condition("ContainersReady", unready.empty(), reason, message),
       condition("PodScheduled", true).only_if(!bound_by_scheduler_),
       condition("DisruptionTarget", true, "TerminationByKubelet", report.message)
           .only_if(report.reason == "Evicted")});
}

void Reporter::status(const Pod& pod, const PodReport& report) {
  std::vector<Json::Member> members{{"phase", phase_of(report)},
                                    {"reason", Json(report.reason).unless_empty()},
                                    {"message", Json(report.message).unless_empty()},
                                    {"startTime", start_time_}};
  if (report.rejected) {
    members.emplace_back("conditions", Json::raw("null"));  // Even PodScheduled goes.
  } else {
    members.insert(members.end(), {{"conditions", conditions(pod, report)},
                                   {"podIP", Json(report.address).unless_empty()},
                                   {"initContainerStatuses", container_status_list(report, false)},
                                   {"containerStatuses", container_status_list(report, true)}});
  }
  const Json patch = Json::object(
      {{"metadata", Json::object({{"uid", pod.uid()}})}, {"status", Json::object(members)}});
  if (patch.text() != last_status_) {
    last_status_ = patch.text();
    world_.outbox.post(pod.uid(), {"PATCH", pod_path(pod) + "/status", last_status_});
  }
}

bool Reporter::may_send(Type type) {
  constexpr int burst = 25;
  const Duration refill = world_.scaled(5min);
  const Instant now = Clock::now();
  Instant& spent_until = ration_spent_until_[type];
  if (spent_until > now + (burst - 1) * refill) {
    return false;
  }
  spent_until = std::max(spent_until, now) + refill;
  return true;
}

void Reporter::event(const Pod& pod, Type type, const std::string& reason,
                     const std::string& message, const std::string& field_path) {
  Series& series = series_[field_path + reason + message];
  ++series.count;
  if (node_.script.loses_events || !may_send(type)) {
    return;
  }
  const std::string events = fmt::format("/api/v1/namespaces/{}/events", pod.ns());
  const std::string now = rfc3339_now(node_.script.clock_offset);
  if (!series.name.empty()) {
    const Json repeat = Json::object({{"count", series.count}, {"lastTimestamp", now}});
    world_.outbox.post(pod.uid(), {"PATCH", events + "/" + series.name, repeat.text()});
    return;
  }
  series.name = fmt::format("{}.{:x}", pod.name().substr(0, 200),
                            std::chrono::system_clock::now().time_since_epoch().count());
  const Json created = Json::object(
      {{"metadata", Json::object({{"name", series.name}})},
       {"involvedObject", Json::object({{"apiVersion", "v1"},
                                        {"kind", "Pod"},
                                        {"namespace", pod.ns()},
                                        {"name", pod.name()},
                                        {"uid", pod.uid()},
                                        {"fieldPath", Json(field_path).unless_empty()}})},
       {"type", type == Type::Normal ? "Normal" : "Warning"},
       {"reason", reason},
       {"message", message},
       {"count", series.count},
       {"firstTimestamp", now},
       {"lastTimestamp", now},
       {"source", Json::object({{"component", "kubelet"}, {"host", pod.node()}})},
       {"reportingComponent", "kubelet"},
       {"reportingInstance", pod.node()}});
  world_.outbox.post(pod.uid(), {"POST", events, created.text()});
}

void Reporter::finish_deletion(const Pod& pod) {
  const Json options = Json::object(
      {{"gracePeriodSeconds", 0}, {"preconditions", Json::object({{"uid", pod.uid()}})}});
  world_.outbox.post(pod.uid(), {"DELETE", pod_path(pod), options.text()});
}

}  // namespace stowage::rig
