#include "reconcilers/gauges.h"

#include "model/pull_pod.h"
#include "model/workload_ref.h"

namespace stowage {
namespace {

Gauges::WorkloadStatus gauges_of(const Deployment& deployment) {
  const auto& [meta, spec, status] = deployment;
  return {meta.ns,
          meta.name,
          name_of(status.state),
          {{"desired", spec.replicas},
           {"updated", status.updated_replicas},
           {"ready", status.ready_replicas},
           {"available", status.available_replicas}}};
}

std::string_view state_of(const JobStatus& status) {
  for (const std::string_view state : {"Complete", "Failed", "Suspended"}) {
    if (holds(status.conditions, state)) {
      return state;
    }
  }
  return "Running";
}

Gauges::WorkloadStatus gauges_of(const Job& job) {
  const auto& [meta, spec, status] = job;
  return {meta.ns,
          meta.name,
          state_of(status),
          {{"desired", spec.completions.value_or(spec.parallelism)},
           {"active", status.active},
           {"ready", status.ready},
           {"succeeded", status.succeeded},
           {"failed", status.failed}}};
}

void add_workload_gauges(const MetricsInput& input, Gauges& gauges) {
  for (const Shared<Deployment>& deployment : input.deployments) {
    gauges.deployments.push_back(gauges_of(*deployment));
  }
  for (const Shared<Job>& job : input.jobs) {
    // A canary's check shows in the state of its Deployment, and must not raise a second alert.
    if (!job->meta.controller || !job->meta.controller->is(Kind::Deployment)) {
      gauges.jobs.push_back(gauges_of(*job));
    }
  }
}

void add_blocked_group(const Unschedulable& waiting, Gauges& gauges) {
  const Diagnosis& diagnosis = *waiting.diagnosis;
  const std::optional<GroupRef> ref = group_ref_of(*waiting.pod);
  if (!ref || !diagnosis.is_of_group()) {
    return;
  }
  Gauges::BlockedGroup& group = gauges.blocked_groups[{
      waiting.pod->meta.ns, ref->source == GroupSource::Job ? "Job" : "PodGroup",
      std::string(ref->name)}];
  group = {group.demand + waiting.pod->requests.resources, diagnosis.closest_domain,
           diagnosis.gang_size, diagnosis.gang_fitting};
}

}  // namespace

Gauges compute_gauges(const MetricsInput& input) {
  Gauges gauges{.leader = input.leader,
                .webhook = input.webhook,
                .queue_depths = input.queue_depths,
                .load = input.load};
  if (!input.leader) {
    return gauges;
  }
  add_workload_gauges(input, gauges);
  gauges.freeable_nodes = input.freeable_nodes;
  for (const Unschedulable& waiting : input.blocked) {
    if (is_pull_pod(*waiting.pod)) {
      continue;
    }
    const WorkloadRef workload = workload_of(*waiting.pod);
    Gauges::Blocked& blocked = gauges.blocked[{waiting.pod->meta.ns, workload.kind, workload.name}];
    blocked.demand += waiting.pod->requests.resources;
    ++blocked.pods[{waiting.diagnosis->cause->label, name_of(waiting.diagnosis->remedy)}];
    add_blocked_group(waiting, gauges);
  }
  for (const Shared<Node>& node : input.nodes) {
    gauges.nodes[node->meta.name].allocatable = node->allocatable;
  }
  for (const Shared<Pod>& pod : input.pods) {
    const auto node = gauges.nodes.find(pod->node);
    if (node != gauges.nodes.end() && !pod->terminal()) {
      node->second.allocated += pod->requests.resources;
    }
  }
  for (const auto& [node, faults] : input.faults) {
    if (!gauges.nodes.contains(node)) {
      continue;
    }
    for (const Fault& fault : faults) {
      Gauges::NodeFaults& counts = gauges.faults[node];
      counts.for_all = counts.for_all || fault.revision.empty();
      counts.revisions += fault.revision.empty() ? 0U : 1U;
    }
  }
  return gauges;
}

}  // namespace stowage
