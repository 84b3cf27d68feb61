#include "tests/sim/pull_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "adapters/codec/pull_pod.h"
#include "model/stock.h"
#include "tests/sim/builds.h"
#include "tests/sim/verdict_checks.h"

namespace stowage::sim {
namespace {

std::string image_reverted_to(const Server& server, const Deployment& deployment) {
  for (const Shared<ControllerRevision>& revision : server.all<ControllerRevision>()) {
    if (revision->meta.owned_by(deployment.meta) &&
        revision->meta.labels.get(revision_label) == deployment.status.rollout.target()) {
      return image_of(revision->pod_template);
    }
  }
  return "";
}

// The image that the workload with that UID is heading for; empty if there is none.
std::string image_wanted_by(const Server& server, std::string_view uid) {
  for (const Shared<Deployment>& deployment : server.all<Deployment>()) {
    if (deployment->meta.uid == uid && !deployment->spec.paused) {
      return deployment->status.rollout.reverted() ? image_reverted_to(server, *deployment)
                                                   : image_of(deployment->spec.pod_template);
    }
  }
  std::string image;
  const auto look_among = [&](const auto& workloads) {
    for (const auto& workload : workloads) {
      if (workload->meta.uid == uid && workload->rollout) {
        image = image_of(workload->rollout->pod_template);
      }
    }
  };
  look_among(server.all<StockDeployment>());
  look_among(server.all<StatefulSet>());
  return image;
}

}  // namespace

PullChecks::PullChecks(Surroundings& around) : around_(around), world_(around.world) {
  world_.server.subscribe([this](const Change& change) {
    const Shared<Deployment> before = change.before.as<Deployment>();
    const Shared<Deployment> deployment = change.after.as<Deployment>();
    if (change.kind == Kind::Pod && !change.before && is_pull_pod(change.after.meta())) {
      check_limit(*change.after.as<Pod>());
    } else if (is_deletion_by_stowage(change)) {
      check_stop(*change.before.as<Pod>());
    } else if (deployment && change.author.empty()) {
      Edits& edits = edits_[deployment->meta.uid];
      edits.last = change.at;
      if (!before || before->spec.pod_template.json != deployment->spec.pod_template.json) {
        ++edits.releases[image_of(deployment->spec.pod_template)];
      }
    } else if (deployment) {
      check_failure(*before, *deployment);
    }
  });
}

// Those that have failed at something download nothing, and may stay beyond the limit.
void PullChecks::check_limit(const Pod& created) {
  ++world_.judged["pull pod"];
  const std::vector<Shared<Pod>> pods = world_.server.all<Pod>();
  const auto pulling = std::ranges::count_if(pods, [&](const Shared<Pod>& pod) {
    return is_pull_pod(*pod) && pod->active() && !around_.kubelets.mishaps_of(pod->meta.uid).any;
  });
  if (pulling > world_.habits.max_pulls_ahead && world_.arrangement == Arrangement::Elected &&
      world_.calm()) {
    throw Violation("too many pulls ahead", created.meta.key().text());
  }
}

void PullChecks::check_stop(const Pod& stopped) {
  const Shared<Deployment> deployment = world_.server.owner_of<Deployment>(stopped.meta);
  if (!deployment || !serves(stopped) || is_preempted(stopped) || !world_.calm() ||
      world_.arrangement == Arrangement::Rivals) {
    return;
  }
  const std::string image = image_of(deployment->spec.pod_template);
  Edits& edits = edits_[deployment->meta.uid];
  const WallTime horizon = world_.timeline.horizon();
  const bool shows_missing =
      std::ranges::any_of(around_.pods.pulling_for(deployment->meta, image), [&](const auto* pull) {
        return pull->bound && pull->bound < horizon && !pull->deleted && !pull->ended &&
               around_.nodes.well_since(pull->last->node, pull->created);
      });
  // An undo is never held, and neither is a pod that has yet to become available.
  if (build_of(image) != Build::Missing || !shows_missing || edits.releases[image] > 1 ||
      edits.last >= horizon || deployment->spec.paused || deployment->status.rollout.in_canary() ||
      around_.pods.at(stopped.meta.uid).ready > horizon - deployment->spec.min_ready - rounding) {
    return;
  }
  const std::vector<Shared<Pod>> pods = active_pods_of(world_.server, deployment->meta);
  if (std::ranges::count_if(pods, [](const auto& pod) { return serves(*pod); }) <
          deployment->spec.replicas &&
      !deployment->status.rollout.reverted()) {
    throw Violation("pod stopped for a missing image", stopped.meta.key().text());
  }
}

void PullChecks::check_failure(const Deployment& before, const Deployment& deployment) {
  const DeploymentStatus& status = deployment.status;
  const std::string image = image_of(deployment.spec.pod_template);
  const Condition* progressing = find_condition(status.conditions, "Progressing");
  const std::vector<const PodFacts*> pulls = around_.pods.pulling_for(deployment.meta, image);
  const auto named = std::find_if(pulls.rbegin(), pulls.rend(), [&](const PodFacts* facts) {
    return progressing != nullptr &&
           progressing->message.find(facts->last->meta.name) != std::string::npos;
  });
  if (named == pulls.rend()) {
    return;
  }
  world_.judged["held for a missing image"] += build_of(image) == Build::Missing ? 1U : 0U;
  const Condition* earlier = find_condition(before.status.conditions, "Progressing");
  if (progressing->status != ConditionStatus::False ||
      (earlier != nullptr && earlier->status == ConditionStatus::False)) {
    return;
  }
  ++world_.judged["failed by a pull pod"];
  if (around_.registry.is_sound(image) && !world_.server_clock_could_mislead &&
      std::ranges::none_of(pulls, [&](const PodFacts* facts) {
        return around_.kubelets.mishaps_of(facts->last->meta.uid).any;
      })) {
    throw Violation("failed by a sound pull",
                    deployment.meta.key().text() + ": " + progressing->message);
  }
}

bool may_outlast_settling(const Surroundings& around, const Pod& pull_pod) {
  const std::string& image = image_of(pull_pod);
  return pull_pod.active() && pull_pod.bound() && around.registry.answer(image) &&
         image_wanted_by(around.world.server, pull_pod.meta.labels.get(pull_for_label).value()) ==
             image;
}

bool pulls_could_mislead(const Surroundings& around, const Deployment& deployment) {
  const PodTemplate& pod_template = deployment.spec.pod_template;
  std::deque<PodFacts> stand_ins;
  std::vector<const PodFacts*> pods = around.pods.of(deployment.meta, template_hash(pod_template));
  for (const PodFacts* pull : around.pods.pulling_for(deployment.meta, image_of(pod_template))) {
    Pod pod = preview_pod({.key = pull->last->meta.key(), .pod_template = pod_template}).pod;
    pod.meta.uid = pull->last->meta.uid;
    pod.node = pull->last->node;
    stand_ins.emplace_back(*pull).last = share(std::move(pod));
    pods.push_back(&stand_ins.back());
  }
  return !stand_ins.empty() && nodes_could_mislead(around, pods);
}

}  // namespace stowage::sim
