#include <fmt/core.h>

#include <algorithm>

#include "cli/plugin/cluster/deployment_client.h"
#include "cli/plugin/cluster/instances.h"
#include "cli/plugin/cluster/resolve.h"
#include "cli/plugin/cluster/snapshot.h"
#include "cli/plugin/commands/command.h"
#include "cli/plugin/output/repack.h"
#include "cli/plugin/output/stock_findings.h"
#include "reconcilers/repack/waiting_pods.h"

namespace stowage::plugin {
namespace {

// Explains a pod that has a reservation but is not bound yet.
Finding explain_reservation(const Pod& pod, const std::string& node) {
  if (pod.volume_claims.empty()) {
    return {"Binding", "It has its room, and is about to be bound", "On node " + node,
            "If this lasts, check that Stowage runs, and read its log."};
  }
  return {"AwaitingVolume", "It has its room, and waits for a volume to be bound or provisioned",
          "On node " + node,
          fmt::format("If this lasts, see `kubectl describe pvc -n {}`, and the provisioner's log.",
                      pod.meta.ns)};
}

void keep_pods_and_their_groups(const std::vector<PodProgress>& pods,
                                std::vector<Unschedulable>& blocked) {
  std::set<Uid> uids;
  std::set<GroupId> groups;
  for (const PodProgress& line : pods) {
    uids.insert(line.pod->meta.uid);
    groups.insert(pod_group_id_of(*line.pod));
  }
  std::erase_if(blocked, [&](const Unschedulable& waiting) {
    return !uids.contains(waiting.pod->meta.uid) &&
           (waiting.diagnosis->gang_size == 0 || !groups.contains(pod_group_id_of(*waiting.pod)));
  });
}

// Runs the scheduler on the waiting pods, and explains each result. If the user may not read the
// whole cluster, this finds nothing, and the pods' own conditions are shown instead.
std::map<Uid, Finding> rerun_scheduler(Session& session, const Instances& instances,
                                       const std::string& ns,
                                       const std::vector<PodProgress>& asked_about) {
  ClusterSnapshot snapshot;
  try {
    snapshot = read_snapshot(session, Depth::Placement);
    apply_flags(instances.flags_for(ns), snapshot);
  } catch (const RequestFailed& error) {
    if (error.code != 403) {
      throw;
    }
  }
  Cluster cluster;
  fill_cluster(cluster, snapshot);
  Scheduler scheduler(cluster);
  queue_pending_pods(scheduler, cluster, snapshot);

  std::map<Uid, Finding> answers;
  for (const Shared<Node>& node : cluster.nodes()) {
    for (const AssignedPod& assigned_pod : cluster.assigned_pods(node->meta.name)) {
      if (assigned_pod.pod && !assigned_pod.pod->bound()) {
        answers[assigned_pod.uid] = explain_reservation(*assigned_pod.pod, node->meta.name);
      }
    }
  }
  while (scheduler.has_work()) {
    for (const Assignment& assignment : scheduler.schedule().assignments) {
      answers[assignment.pod->meta.uid] = {
          "NotPlacedYet", "There is room, but Stowage has yet to place it",
          "It would fit on node " + assignment.node,
          "If this lasts, check that Stowage runs, and read its log."};
    }
  }
  std::vector<Unschedulable> blocked = scheduler.blocked();
  for (const Unschedulable& waiting : blocked) {
    answers[waiting.pod->meta.uid] = explain_unschedulable(waiting, cluster);
  }
  keep_pods_and_their_groups(asked_about, blocked);
  if (std::ranges::any_of(blocked, could_moves_help)) {
    deepen_snapshot(session, Depth::Owners, snapshot);
    for (const auto& [uid, answer] :
         preview_unblocking(cluster, snapshot, blocked, repack_scope_of(instances, ns))) {
      answers[uid].repack = describe_unblocking(answer, instances.flags_for(ns));
    }
  }
  return answers;
}

std::optional<Finding> explain_pod(const PodProgress& progress,
                                   const std::map<Uid, Finding>& scheduler_findings,
                                   const WebhookFacts& facts) {
  const Pod& pod = *progress.pod;
  if (progress.stage != Stage::Unplaced) {
    return explain_stage(progress);
  }
  if (pod.gated) {
    return Finding{"Gated", "A scheduling gate holds it back", "",
                   "Whatever added spec.schedulingGates has to remove them."};
  }
  if (pod.scheduler != stowage_scheduler) {
    Finding finding = explain_other_scheduler(pod, facts);
    finding.detail = progress.cause;
    return finding;
  }
  if (const Condition* scheduled = find_condition(pod.conditions, "PodScheduled");
      scheduled != nullptr && scheduled->reason == "SchedulerError") {
    return Finding{"BindFailed", "It has a node, but could not be bound to it", scheduled->message,
                   "Remove that cause. Stowage keeps trying by itself."};
  }
  const auto answer = scheduler_findings.find(pod.meta.uid);
  return answer != scheduler_findings.end() ? answer->second : explain_stage(progress);
}

WebhookFacts read_webhook_facts(Session& session, const ResolvedObject& resolved) {
  WebhookFacts facts{
      .namespace_enabled = is_namespace_enabled(session, resolved.object.meta().ns),
      .template_names_node = pod_template_of(resolved.json.root())["spec"]["nodeName"].exists()};
  try {
    facts.dra_resources =
        dra_resources_in({.objects = session.list_all({Kind::DeviceClass}).objects});
  } catch (const RequestFailed& error) {
    if (error.code != 403 && error.type != ApiError::Type::NotFound) {
      throw;
    }
  }
  return facts;
}

// Only a failed rollout is advised to go back, so no other has its history read.
Shared<ControllerRevision> find_way_back(Session& session, const WorkloadView& view) {
  const Shared<Deployment> deployment = view.workload.object.as<Deployment>();
  if (!deployment || deployment->status.state != RolloutState::Failed) {
    return nullptr;
  }
  try {
    return previous_revision(*deployment, list_revisions(session, deployment->meta));
  } catch (const RequestFailed& error) {
    if (error.code != 403) {
      throw;
    }
    return nullptr;
  }
}

// What `why` has found out.
struct Explanation {
  std::vector<Finding> findings;
  std::vector<Finding> notes;  // These hold nothing up: pods that another scheduler has placed.
};

void explain_pods(Session& session, const ResolvedObject& resolved, std::vector<PodProgress> pods,
                  bool complete, Explanation& explanation) {
  const std::string& ns = resolved.object.meta().ns;
  const Instances instances = Instances::read(session, {ns});
  const Settings flags = instances.flags_for(ns);
  for (PodProgress& line : pods) {
    line.pod = with_own_scheduler_name(line.pod, flags.scheduler_names);
  }
  const auto is_foreign = [](const PodProgress& line) {
    return line.pod->scheduler != stowage_scheduler && line.pod->active();
  };
  const bool any_unplaced = std::ranges::any_of(pods, [&](const PodProgress& line) {
    return line.stage == Stage::Unplaced && !is_foreign(line);
  });
  const std::map<Uid, Finding> answers = any_unplaced && !complete
                                             ? rerun_scheduler(session, instances, ns, pods)
                                             : std::map<Uid, Finding>();
  const WebhookFacts facts = std::ranges::any_of(pods, is_foreign)
                                 ? read_webhook_facts(session, resolved)
                                 : WebhookFacts();
  for (const PodProgress& line : pods) {
    if (std::optional<Finding> finding = explain_pod(line, answers, facts); finding && !complete) {
      add_finding(explanation.findings, *std::move(finding), *line.pod);
    }
    if (is_foreign(line) && line.pod->bound()) {
      add_finding(explanation.notes, explain_other_scheduler(*line.pod, facts), *line.pod);
    }
  }
}

Exit run_why(const Options& options) {
  Session session(options);
  const ResolvedObject resolved = resolve_object(session, options.names, why_command().kinds);
  const ObjectMeta& meta = resolved.object.meta();
  const EventsByPod events =
      group_events_by_pod(session.list_all(pod_event_list_options(meta.ns)).objects);

  Explanation explanation;
  std::vector<Finding>& findings = explanation.findings;
  std::string state;
  std::string tally;
  if (const Shared<Pod> pod = resolved.object.as<Pod>()) {
    const PodProgress progress = progress_of(pod, events);
    state = progress.label;
    tally = pod->bound() ? " on node " + pod->node : "";
    explain_pods(session, resolved, {progress}, false, explanation);
  } else {
    const WorkloadView view = WorkloadWatcher(session, resolved).look();
    const Progress progress = progress_of(view, events);
    state = progress.state;
    tally = fmt::format(", with {}/{} {}", progress.done, progress.total, progress.tally);
    findings = is_stock_kind(resolved.kind)
                   ? explain_stock_workload(view, progress)
                   : explain_workload(view.workload.object, find_way_back(session, view));
    explain_pods(session, resolved, progress.pods, progress.outcome == Exit::Success, explanation);
  }

  if (options.format != Format::Text) {
    print(
        Json::object({{"apiVersion", names_of(resolved.kind).api_version},
                      {"kind", names_of(resolved.kind).kind},
                      {"namespace", meta.ns},
                      {"name", meta.name},
                      {"state", state},
                      {"findings", Json::array_of(findings, encode_finding)},
                      {"notes", Json::array_of(explanation.notes, encode_finding).unless_empty()}}),
        options.format);
    return Exit::Success;
  }
  print(fmt::format(
      "{} is {}{}.{}\n", colorize(kind_and_name(resolved.kind, meta.name), Tone::Strong),
      colorize(state), colorize(tally), findings.empty() ? " Nothing holds it up." : ""));
  findings.insert(findings.end(), explanation.notes.begin(), explanation.notes.end());
  for (const Finding& finding : findings) {
    print('\n' + render_finding(finding, "  "));
  }
  return Exit::Success;
}

}  // namespace

Command why_command() {
  std::vector<Kind> kinds = all_workload_kinds();
  kinds.push_back(Kind::Pod);
  return {.name = "why",
          .group = "Inspect",
          .summary = "Say why a workload or a pod is waiting, and what would fix it",
          .kinds = kinds,
          .takes_all_namespaces = true,
          .run = run_why};
}

}  // namespace stowage::plugin
