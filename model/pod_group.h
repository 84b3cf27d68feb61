#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "model/any_object.h"
#include "model/pod.h"

namespace stowage {

inline constexpr std::string_view coscheduling_group_label = "scheduling.x-k8s.io/pod-group";
inline constexpr std::string_view volcano_group_annotation = "scheduling.k8s.io/group-name";
inline constexpr std::string_view volcano_task_annotation = "volcano.sh/task-spec";
inline constexpr std::string_view kueue_group_label = "kueue.x-k8s.io/pod-group-name";
inline constexpr std::string_view kueue_count_annotation = "kueue.x-k8s.io/pod-group-total-count";
inline constexpr std::string_view kueue_fast_admission_annotation =
    "kueue.x-k8s.io/pod-group-fast-admission";
inline constexpr std::string_view required_topology_annotation =
    "kueue.x-k8s.io/podset-required-topology";
inline constexpr std::string_view preferred_topology_annotation =
    "kueue.x-k8s.io/podset-preferred-topology";

// What makes pods a group. Of several that a pod names, the first counts.
enum class GroupSource { Coscheduling, Volcano, Kueue, Job };

// The group that a pod names. A pod of a Stowage Job names that Job, which may not be a gang.
struct GroupRef {
  GroupSource source = GroupSource::Job;
  std::string_view name;  // It points into the pod.
};
[[nodiscard]] std::optional<GroupRef> group_ref_of(const Pod& pod);

// Unique in the cluster. A Job's group has the Job's UID.
using GroupId = std::string;
[[nodiscard]] GroupId pod_group_id(GroupSource source, std::string_view ns, std::string_view name);
// The id of the group that the pod is a member of if such a group exists; empty if it names none.
[[nodiscard]] GroupId pod_group_id_of(const Pod& pod);
// Whether the pod names a group by a label or an annotation.
[[nodiscard]] bool declares_group(const Pod& pod);

// The size that a member of a Kueue group gives. Empty if that is not a positive number.
[[nodiscard]] std::optional<std::size_t> kueue_group_size(const Pod& pod);

// The condition with which a scheduler has marked the pod as its victim; null if it has none.
[[nodiscard]] const Condition* find_preemption_mark(const Pod& pod);

// Node labels, of each of which a group's members must, or should, share one value.
struct Topology {
  std::string required;
  std::string preferred;
  bool operator==(const Topology&) const = default;
};

// A gang: pods that are placed together or not at all. This is all that the packer knows of one.
struct PodGroup {
  GroupId id;
  std::size_t min_count = 0;  // Members that are on a node already count towards it.
  WallTime created;           // Older groups are placed first.
  std::string name;           // Empty for a Job's.
  Resources min_resources;    // What must be free in the whole cluster before it starts.
  std::string obstacle;       // Why it can't be placed on any nodes, if that is so.
  bool operator==(const PodGroup&) const = default;
};

// What a PodGroup object of coscheduling or of Volcano says.
struct PodGroupSpec {
  std::size_t min_member = 1;
  std::map<std::string, std::size_t> min_task_member;
  Resources min_resources;
  std::string unsupported_field;  // One that is set, and that Stowage can't honour.
  bool operator==(const PodGroupSpec&) const = default;
};

template <Kind object_kind>
struct PodGroupObject {
  static constexpr Kind kind = object_kind;

  ObjectMeta meta;
  PodGroupSpec spec;
};
using CoschedulingPodGroup = PodGroupObject<Kind::CoschedulingPodGroup>;
using VolcanoPodGroup = PodGroupObject<Kind::VolcanoPodGroup>;

// The kind of the object that holds the size of such a group, if one does.
[[nodiscard]] std::optional<Kind> pod_group_kind(GroupSource source);
// The kind of PodGroup that the pod names, if any.
[[nodiscard]] std::optional<Kind> pod_group_kind_of(const Pod& pod);
// Null unless it is a PodGroup of either kind.
[[nodiscard]] const PodGroupSpec* pod_group_spec_of(const AnyObject& object);

}  // namespace stowage
