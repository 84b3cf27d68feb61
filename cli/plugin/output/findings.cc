#include "cli/plugin/output/findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/deployment.h"
#include "model/job.h"
#include "model/text.h"
#include "reconcilers/deployment/checks.h"
#include "reconcilers/health/pull_failure.h"

namespace stowage::plugin {
namespace {

std::string kubectl_arguments(const ObjectMeta& meta) { return meta.name + " -n " + meta.ns; }

// Fills in every field of the finding except `detail`.
Finding diagnose(const Unschedulable& waiting, const Cluster& cluster) {
  auto [problem, fix] = advise(waiting, cluster);
  return {std::string(waiting.diagnosis->cause->reason), std::move(problem), "", std::move(fix)};
}

Finding explain_stuck(const Diagnosis::StuckPod& stuck, const Cluster& cluster) {
  std::string name = stuck.name;
  for (const AssignedPod& assigned_pod : cluster.assigned_pods(stuck.node)) {
    name = assigned_pod.uid == stuck.uid ? assigned_pod.pod->meta.key().text() : name;
  }
  return {"StuckTerminating", fmt::format("Pod {} holds its room, and does not end", name), "",
          fmt::format("Check the kubelet of node {}, or add a node.", stuck.node)};
}

std::string fix_for_pull(const PodProgress& progress) {
  return classify_pull_failure(progress.cause) == PullFault::Denied
             ? "Check the image's name, and that imagePullSecrets give access to it."
             : "Check the registry, and the node's network and disk. Stowage tries other nodes.";
}

Finding explain_start(const PodProgress& progress) {
  const Pod& pod = *progress.pod;
  for (const Container& container : pod.containers) {
    const auto* exit = std::get_if<Exited>(&container.state);
    if (exit == nullptr && container.last_exit) {
      exit = &*container.last_exit;
    }
    const bool done = container.role == ContainerRole::Init && exit != nullptr && exit->code == 0;
    if (!container.ready && exit != nullptr && !done) {
      return {"Crashing",
              fmt::format("Container {} keeps exiting, with code {}", container.name, exit->code),
              progress.cause,
              exit->reason == "OOMKilled"
                  ? "It ran out of memory: raise its memory limit."
                  : fmt::format("Read `kubectl logs {} -c {} --previous`.",
                                kubectl_arguments(pod.meta), container.name)};
    }
  }
  return {"Starting", "Started, but not ready yet", progress.cause,
          fmt::format("If it lasts, check the readiness probe and `kubectl logs {}`.",
                      kubectl_arguments(pod.meta))};
}

void explain_conditions(const ObjectMeta& meta, std::int64_t observed, const Conditions& conditions,
                        std::vector<Finding>& findings) {
  if (meta.deletion_requested_at) {
    findings.push_back({"Deleting", "It is being deleted", joined(meta.finalizers, ", "),
                        "Wait for its pods to end, and its finalizers to be removed."});
  } else if (!meta.decode_error.empty()) {
    findings.push_back({"Unreadable", "Stowage can't read it", meta.decode_error,
                        "Correct that field; a Job must be deleted and applied again."});
  } else if (observed < meta.generation) {
    findings.push_back(
        {"NotObserved", "Stowage has yet to see the latest change", "",
         "If this lasts, check that Stowage runs, and manages namespace " + meta.ns + '.'});
  }
  if (holds(conditions, "ReplicaFailure")) {
    const Condition& failure = *find_condition(conditions, "ReplicaFailure");
    findings.push_back({failure.reason,
                        failure.reason == "FailedCreateCheck" ? "Its check can't start"
                                                              : "Its pods are being refused",
                        failure.message,
                        failure.message.find("quota") != std::string::npos
                            ? "Raise the namespace's ResourceQuota, or ask for less."
                            : "Remove that cause. Stowage keeps trying by itself."});
  }
}

std::vector<Finding> explain_rollout(const Deployment& deployment, bool can_undo) {
  const DeploymentStatus& status = deployment.status;
  const auto run = [&](std::string_view verb) {
    return fmt::format("`kubectl stowage {} {}`", verb, kubectl_arguments(deployment.meta));
  };
  const auto check_job = [&] {
    return fmt::format("{} -n {}", check_job_name(deployment, status.rollout, status.rollout.step),
                       deployment.meta.ns);
  };
  const Condition* stalled = find_condition(status.conditions, "Stalled");
  const Condition* activity = find_condition(status.conditions, "Reconciling");
  const std::string detail = activity != nullptr ? activity->message : "";
  std::vector<Finding> findings;
  if (status.rollout.reverted()) {
    findings.push_back({"Reverted",
                        fmt::format("Revision {} was rejected and reverted", status.rollout.number),
                        status.rollout.rejection,
                        fmt::format("Apply a corrected template, or try this one again with {}.",
                                    run("restart"))});
  } else if (stalled != nullptr && stalled->reason == "CheckFailed") {
    findings.push_back({stalled->reason, "A check of its canaries has failed", stalled->message,
                        fmt::format("Read `kubectl stowage logs job/{}`. Delete that Job to run it "
                                    "again, or go back with {}.",
                                    check_job(), run("abort"))});
  } else if (stalled != nullptr) {
    findings.push_back({"Failed", "The rollout has failed", stalled->message,
                        fmt::format("Fix the cause and it goes on by itself{}.",
                                    can_undo ? ", or go back with " + run("undo") : "")});
  }
  if (deployment.spec.paused) {
    findings.push_back({"Paused", "It is paused", "", fmt::format("Run {}.", run("resume"))});
  } else if (status.state == RolloutState::AwaitingPromotion) {
    findings.push_back({"AwaitingPromotion", "Its canaries are available, and wait for you", "",
                        fmt::format("Go on with `{}`, or back with {}.",
                                    promote_command_line(deployment), run("abort"))});
  } else if (status.state == RolloutState::Holding) {
    findings.push_back(
        {"Holding", "Its canaries are being held", detail,
         fmt::format("Wait, or go on now with `{}`.", promote_command_line(deployment))});
  } else if (status.state == RolloutState::Checking) {
    findings.push_back(
        {"Checking", "Its canaries are being checked", detail,
         fmt::format("If this lasts, see `kubectl stowage why job/{}`.", check_job())});
  }
  explain_conditions(deployment.meta, status.observed_generation, status.conditions, findings);
  return findings;
}

std::vector<Finding> explain_job(const Job& job) {
  const Conditions& conditions = job.status.conditions;
  const Condition* activity = find_condition(conditions, "Reconciling");
  std::vector<Finding> findings;
  if (job.spec.managed_elsewhere) {
    return {{"ManagedElsewhere", "Another controller runs it", "", "See spec.managedBy."}};
  }
  if (holds(conditions, "Failed")) {
    const Condition& failure = *find_condition(conditions, "Failed");
    findings.push_back({failure.reason, "The Job has failed", failure.message,
                        "Fix the cause, then delete the Job and apply it again."});
  } else if (job.spec.suspend) {
    findings.push_back({"Suspended", "It is suspended", "", "Set spec.suspend to false."});
  } else if (activity != nullptr &&
             (activity->reason == "BackingOff" || activity->reason == "PodRejected")) {
    findings.push_back({activity->reason, "It is backing off after a failure", activity->message,
                        "Fix what made the pod fail. Stowage tries again by itself."});
  }
  explain_conditions(job.meta, job.status.observed_generation, conditions, findings);
  return findings;
}

}  // namespace

Finding explain_unschedulable(const Unschedulable& waiting, const Cluster& cluster) {
  if (waiting.preemption) {
    return {"Preempting", "Other pods must first leave node " + waiting.preemption->node,
            describe(*waiting.diagnosis), "Wait for them to end."};
  }
  const auto& stuck = waiting.diagnosis->stuck;
  Finding finding = stuck ? explain_stuck(*stuck, cluster) : diagnose(waiting, cluster);
  finding.detail = describe(*waiting.diagnosis);
  return finding;
}

std::optional<Finding> explain_stage(const PodProgress& progress) {
  const Pod& pod = *progress.pod;
  const auto finding = [&](std::string problem, std::string fix) {
    return Finding{progress.label, std::move(problem), progress.cause, std::move(fix)};
  };
  if (pod.phase == Phase::Failed && !pod.terminating()) {
    return was_rejected(pod)
               ? finding("Node " + pod.node + " refused to run it", "Check that node's kubelet.")
               : finding("Failed",
                         fmt::format("Read `kubectl logs {}`.", kubectl_arguments(pod.meta)));
  }
  if (!pod.terminal() && pod.terminating()) {
    return finding("Still shutting down",
                   "Wait for its grace period; if it lasts, check the node.");
  }
  if (!pod.terminal() && holds(pod.conditions, "PodResizePending")) {
    return Finding{
        "ResizePending", "Its node has no room for the size that it was given",
        find_condition(pod.conditions, "PodResizePending")->message,
        "Free room on that node, ask for less, or delete the pod to have it placed anew."};
  }
  switch (progress.stage.value_or(Stage::Up)) {
    case Stage::Unplaced:
      return finding("No node has taken it", "See `kubectl stowage nodes`.");
    case Stage::Fetching:
      return finding("Still pulling " + progress.image,
                     "Wait: this time does not count against its health.");
    case Stage::Initializing:
      return finding(
          "An init container is still running",
          fmt::format("Read `kubectl logs {} --all-containers`.", kubectl_arguments(pod.meta)));
    case Stage::BadImage:
      return finding("The image " + progress.image + " does not exist",
                     "Correct its name or tag, or push it.");
    case Stage::PullError:
      return finding("The image " + progress.image + " cannot be pulled", fix_for_pull(progress));
    case Stage::StuckInSetup:
      return finding("The node cannot set the pod up",
                     "Check the command, and the node's runtime and network plugin.");
    case Stage::StuckOnInputs:
      return finding("A ConfigMap, Secret or volume is missing",
                     "Create it, or correct its name; the pod then starts by itself.");
    case Stage::Starting:
      return explain_start(progress);
    case Stage::Up:
      break;
  }
  return std::nullopt;
}

std::vector<Finding> explain_workload(const AnyObject& workload,
                                      const Shared<ControllerRevision>& previous) {
  const Shared<Job> job = workload.as<Job>();
  return job ? explain_job(*job) : explain_rollout(*workload.as<Deployment>(), previous != nullptr);
}

void add_finding(std::vector<Finding>& findings, Finding finding, const Pod& pod) {
  auto same = std::find_if(findings.begin(), findings.end(), [&](const Finding& known) {
    return known.reason == finding.reason && known.problem == finding.problem;
  });
  if (same == findings.end()) {
    same = findings.insert(same, std::move(finding));
  } else if (same->repack.empty()) {
    same->repack = std::move(finding.repack);
  }
  same->pods.push_back(pod.meta.name);
}

std::string render_finding(const Finding& finding, std::string_view indent) {
  std::string text = fmt::format("{}{}\n", indent, colorize(finding.problem + '.', Tone::Waiting));
  const auto add = [&](std::string_view label, std::string_view value) {
    text += value.empty()
                ? ""
                : fmt::format("{}  {} {}\n", indent, colorize(label, Tone::Faint), colorize(value));
  };
  if (finding.pods.size() > 1) {
    add("Pods: ", fmt::format("{} and {} more", finding.pods.front(), finding.pods.size() - 1));
  } else {
    add("Pod:  ", joined(finding.pods, ""));
  }
  add("Cause:", finding.detail);
  add("Fix:  ", finding.fix);
  add("Moves:", finding.repack);
  return text;
}

Json encode_finding(const Finding& finding) {
  return Json::object({{"reason", finding.reason},
                       {"problem", finding.problem},
                       {"cause", Json(finding.detail).unless_empty()},
                       {"fix", finding.fix},
                       {"repack", Json(finding.repack).unless_empty()},
                       {"pods", Json::array_of(finding.pods).unless_empty()}});
}

}  // namespace stowage::plugin
