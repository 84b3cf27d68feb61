#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/pod.h"
#include "model/storage.h"
#include "packer/cause.h"

namespace stowage {

// How an unbound claim of a placed pod gets its volume.
struct VolumeChoice {
  Shared<PersistentVolumeClaim> claim;
  Shared<PersistentVolume> volume;  // Null: have one provisioned for the pod's node.
};

// A pod and the node that it was given.
struct Assignment {
  Shared<Pod> pod;
  std::string node;
  std::vector<VolumeChoice> volumes;  // The pod is bound only once these are.
};

// What a cluster autoscaler could do for an unschedulable pod, from the most to the least.
enum class Remedy {
  MoreNodes,   // One more node like a present one would take it.
  OtherNodes,  // No node of any present shape or label ever could.
  None,        // Nodes are not what it lacks.
};
[[nodiscard]] std::string_view name_of(Remedy remedy);  // "more_nodes", as a metric label.

// Why a pod fits nowhere, like kube-scheduler's FitError.
struct Diagnosis {
  // How many nodes failed for one reason.
  struct ReasonCount {
    const Cause* cause = nullptr;
    std::string subject;  // The resource, taint or claim concerned, if any.
    std::size_t nodes = 0;
    bool operator==(const ReasonCount&) const = default;
  };

  // A pod that should have left by now, and without which this one would fit.
  struct StuckPod {
    std::string name;  // Empty if it is in another namespace, whose names are not for all to read.
    Uid uid;
    std::string node;
    bool terminating = true;  // Otherwise its deletion was refused.
    bool operator==(const StuckPod&) const = default;
  };

  const Cause* cause = &no_nodes_cause;  // The main one: that of the nodes that come closest.
  Remedy remedy = Remedy::None;
  std::size_t node_count = 0;
  std::vector<ReasonCount> reasons;
  std::string obstacle;    // What keeps it off every node alike. If set, there are no `reasons`.
  bool too_large = false;  // It would not fit on any node that admits it, even an empty one.
  // For a gang below its minimum: how many members fit. `reasons` are those of the first that does
  // not.
  std::size_t gang_size = 0;
  std::size_t gang_fitting = 0;
  std::string group;           // See PodGroup::name.
  std::string closest_domain;  // "rack=r4", if it must stay in one.
  std::string short_resource;  // One of which less is free than the group's minResources.
  std::optional<StuckPod> stuck;

  [[nodiscard]] bool is_of_group() const { return gang_size > 0 || !group.empty(); }
  bool operator==(const Diagnosis&) const = default;
};

// "0/3 nodes are available: 2 Insufficient cpu, ...", for the pod's PodScheduled condition.
[[nodiscard]] std::string describe(const Diagnosis& diagnosis);

// The sentence of that message which is about the pod's gang; empty if there is none.
[[nodiscard]] std::string describe_gang(const Diagnosis& diagnosis);

// The obstacle, or the subjects of the main cause joined by "or".
[[nodiscard]] std::string main_subjects(const Diagnosis& diagnosis);

// The node that a pod is nominated to, and the pods that must be deleted for it.
struct Preemption {
  std::string node;
  std::vector<Shared<Pod>> victims;  // Empty if all that must leave are leaving already.
};

// A pod that fits nowhere for now.
struct Unschedulable {
  Shared<Pod> pod;
  Shared<Diagnosis> diagnosis;
  std::optional<Preemption> preemption;  // Without one, any earlier nomination is void.
};

// The main cause's advice for the pod.
[[nodiscard]] Advice advise(const Unschedulable& unschedulable, const Cluster& cluster);

// A pod whose try ended in an exception. It has left the queue.
struct SchedulingError {
  Shared<Pod> pod;
  std::string cause;
};

// What one slice of scheduling has decided.
struct ScheduleResult {
  std::vector<Assignment> assignments;  // Those of a gang all come in the same result.
  std::vector<Unschedulable> unschedulable;
  std::vector<SchedulingError> errors;
};

}  // namespace stowage
