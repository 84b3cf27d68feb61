#include "reconcilers/scheduling/writes.h"

namespace stowage {
namespace {

constexpr std::string_view scheduled_condition = "PodScheduled";
constexpr std::string_view unschedulable_reason = "Unschedulable";  // Autoscalers look for this.

Condition not_scheduled(const Pod& pod, std::string_view reason, const std::string& message,
                        WallTime now) {
  const Condition* old = find_condition(pod.conditions, scheduled_condition);
  return {.type = std::string(scheduled_condition),
          .status = ConditionStatus::False,
          .reason = std::string(reason),
          .message = message,
          .changed = old != nullptr && old->status == ConditionStatus::False ? old->changed : now};
}

}  // namespace

bool is_marked_unschedulable(const Pod& pod) {
  const Condition* condition = find_condition(pod.conditions, scheduled_condition);
  return condition != nullptr && condition->reason == unschedulable_reason;
}

std::optional<EditPodStatus> report_unschedulable(const Pod& pod,
                                                  const Unschedulable& unschedulable,
                                                  WallTime now) {
  const std::string message = describe(*unschedulable.diagnosis);
  const std::string nominee = unschedulable.preemption ? unschedulable.preemption->node : "";
  if (is_marked_unschedulable(pod) && nominee == pod.nominated_node &&
      find_condition(pod.conditions, scheduled_condition)->message == message) {
    return std::nullopt;
  }
  // The version keeps this from landing after a bind.
  return EditPodStatus{
      .pod = this_version_of(pod),
      .condition = not_scheduled(pod, unschedulable_reason, message, now),
      .nominated_node = nominee == pod.nominated_node ? std::nullopt : std::optional(nominee)};
}

EditPodStatus report_bind_failure(const Pod& pod, const std::string& cause, WallTime now) {
  return {this_version_of(pod), not_scheduled(pod, "SchedulerError", cause, now)};
}

std::vector<std::vector<Write>> preempt(const std::vector<Shared<Pod>>& victims, WallTime now,
                                        const std::string& why) {
  const Condition disrupted{.type = "DisruptionTarget",
                            .status = ConditionStatus::True,
                            .reason = "PreemptionByScheduler",
                            .message = "stowage: " + why,
                            .changed = now};
  std::vector<std::vector<Write>> stages(2);
  for (const Shared<Pod>& victim : victims) {
    stages.front().emplace_back(EditPodStatus{any_version_of(*victim), disrupted});
    stages.back().emplace_back(Delete{any_version_of(*victim)});
  }
  return stages;
}

EditMetadata fence_reservation(const ObjectKey& pod, const Uid& uid,
                               const ResourceVersion& version) {
  return {.target = {Kind::Pod, pod, uid, version},
          .annotations = {{"stowage.dev/claim-freed", version}}};
}

std::vector<Write> volume_binding_writes(const std::vector<VolumeChoice>& choices,
                                         const std::string& node) {
  std::vector<Write> writes;
  for (const auto& [claim, volume] : choices) {
    if (volume && !volume->claim) {
      writes.emplace_back(ReserveVolume{this_version_of(*volume), any_version_of(*claim)});
    } else if (!volume && claim->meta.annotations.get(selected_node_annotation) != node) {
      writes.emplace_back(
          EditMetadata{.target = this_version_of(*claim),
                       .annotations = {{std::string(selected_node_annotation), node}}});
    }
  }
  return writes;
}

VolumeProgress progress_of(const PersistentVolumeClaim& claim, bool reserved,
                           const std::string& node) {
  if (claim.bound()) {
    return VolumeProgress::Bound;
  }
  return reserved || claim.meta.annotations.get(selected_node_annotation) == node
             ? VolumeProgress::Underway
             : VolumeProgress::NotStarted;
}

}  // namespace stowage
