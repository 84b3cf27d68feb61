#include "model/pod_group.h"

#include <fmt/core.h>

#include "model/text.h"

namespace stowage {

std::optional<GroupRef> group_ref_of(const Pod& pod) {
  const ObjectMeta& meta = pod.meta;
  for (const auto& [source, name] :
       {std::pair(GroupSource::Coscheduling, meta.labels.get(coscheduling_group_label)),
        std::pair(GroupSource::Volcano, meta.annotations.get(volcano_group_annotation)),
        std::pair(GroupSource::Kueue, meta.labels.get(kueue_group_label))}) {
    if (name && !name->empty()) {
      return GroupRef{source, *name};
    }
  }
  if (meta.controller && meta.controller->is(Kind::Job)) {
    return GroupRef{GroupSource::Job, meta.controller->name};
  }
  return std::nullopt;
}

GroupId pod_group_id(GroupSource source, std::string_view ns, std::string_view name) {
  return fmt::format("{}:{}:{}", static_cast<int>(source), ns, name);
}

GroupId pod_group_id_of(const Pod& pod) {
  const std::optional<GroupRef> ref = group_ref_of(pod);
  if (!ref) {
    return "";
  }
  return ref->source == GroupSource::Job ? pod.meta.controller->uid
                                         : pod_group_id(ref->source, pod.meta.ns, ref->name);
}

bool declares_group(const Pod& pod) {
  return group_ref_of(pod).value_or(GroupRef()).source != GroupSource::Job;
}

std::optional<std::size_t> kueue_group_size(const Pod& pod) {
  const Labels& annotations = pod.meta.annotations;
  const std::int64_t count =
      parse_integer(annotations.get(kueue_count_annotation).value_or("")).value_or(0);
  if (count < 1) {
    return std::nullopt;
  }
  // Such a group's pods may be made one after another, as a StatefulSet's are.
  return annotations.get(kueue_fast_admission_annotation) == "true"
             ? 1
             : static_cast<std::size_t>(count);
}

const Condition* find_preemption_mark(const Pod& pod) {
  const Condition* mark = find_condition(pod.conditions, "DisruptionTarget");
  return mark != nullptr && mark->status == ConditionStatus::True &&
                 mark->reason == "PreemptionByScheduler"
             ? mark
             : nullptr;
}

std::optional<Kind> pod_group_kind(GroupSource source) {
  if (source == GroupSource::Coscheduling) {
    return Kind::CoschedulingPodGroup;
  }
  return source == GroupSource::Volcano ? std::optional(Kind::VolcanoPodGroup) : std::nullopt;
}

std::optional<Kind> pod_group_kind_of(const Pod& pod) {
  return pod_group_kind(group_ref_of(pod).value_or(GroupRef()).source);
}

const PodGroupSpec* pod_group_spec_of(const AnyObject& object) {
  if (const auto coscheduling = object.as<CoschedulingPodGroup>()) {
    return &coscheduling->spec;
  }
  const auto volcano = object.as<VolcanoPodGroup>();
  return volcano ? &volcano->spec : nullptr;
}

}  // namespace stowage
