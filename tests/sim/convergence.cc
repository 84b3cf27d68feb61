#include "tests/sim/convergence.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/canary.h"
#include "model/job.h"
#include "model/ledger.h"
#include "tests/sim/builds.h"
#include "tests/sim/canary_checks.h"
#include "tests/sim/pull_checks.h"
#include "tests/sim/recount.h"
#include "tests/sim/room.h"

namespace stowage::sim {
namespace {

using Pods = std::vector<Shared<Pod>>;

std::int64_t count(const Pods& pods, const std::function<bool(const Pod&)>& test) {
  return std::count_if(pods.begin(), pods.end(),
                       [&](const Shared<Pod>& pod) { return test(*pod); });
}

// Whether it is of the revision that its Deployment is heading for, if it has one.
bool is_current(const Server& server, const Pod& pod) {
  const Shared<Deployment> deployment = server.owner_of<Deployment>(pod.meta);
  return !deployment ||
         (!deployment->spec.paused && hash_of(pod) == deployment->status.rollout.target());
}

bool could_run(const Surroundings& around, const Pod& pod) {
  return works(build_of(pod)) && !around.registry.answer(image_of(pod));
}

Room sound_room(const Surroundings& around) {
  Room room(around.world.server);
  room.open_only([&](const std::string& node) { return around.nodes.is_well(node); });
  return room;
}

std::string why_it_should_have_a_node(const Surroundings& around, const Shared<Pod>& pod) {
  const Server& server = around.world.server;
  const Shared<Job> job = server.owner_of<Job>(pod->meta);
  if (!is_due_a_node(server, *pod)) {
    return "";
  }
  const std::int64_t needed =
      job && job->spec.gang ? count(active_pods_of(server, job->meta), waits) : 1;
  Room room = sound_room(around);
  if (room.count(pod, needed) == needed) {
    return "waits although there is room";
  }
  Room cleared = room;
  cleared.remove_if([&](const Pod& other) {
    const bool in_scope = !around.world.is_split_by_namespace() || other.meta.ns == pod->meta.ns;
    return other.active() && other.priority < pod->priority && in_scope &&
           !are_siblings(other, *pod);
  });
  // Preemption clears one node for one pod, which may not be enough for a rule about zones.
  if (!has_zone_rule(*pod) && cleared.count(pod, needed) == needed) {
    return "waits although it could preempt";
  }
  room.remove_if([&](const Pod& other) {
    return !job && are_siblings(other, *pod) && hash_of(other) != hash_of(*pod) && other.active() &&
           !around.pods.at(other.meta.uid).ready && !works(build_of(other));
  });
  return server.owner_of<Deployment>(pod->meta) && is_current(server, *pod) &&
                 could_run(around, *pod) && room.has(pod)
             ? "waits behind old pods that never served"
             : "";
}

// Stowage replaces only its workloads' pods, and none that has run or is running an init container.
bool is_stuck_on_its_node(const Surroundings& around, const Pod& pod) {
  const PodFacts& facts = around.pods.at(pod.meta.uid);
  const bool has_begun = facts.ready || (pod.runs_to_completion && facts.started) ||
                         (pod.runs_to_completion && pod.containers.size() > 1 &&
                          !std::holds_alternative<Waiting>(pod.containers.front().state));
  return pod.meta.controller && pod.active() && !has_begun && !around.nodes.is_well(pod.node);
}

// Whether the workload says that it waits to replace this pod, its latest, which was rejected.
bool awaits_another_try(const Surroundings& around, const ObjectMeta& owner,
                        const Conditions& conditions) {
  const std::vector<const PodFacts*> pods = around.pods.of(owner);
  return std::any_of(conditions.begin(), conditions.end(),
                     [](const Condition& said) { return said.reason == "PodRejected"; }) &&
         !pods.empty() && was_rejected(*pods.back()->last) &&
         could_run(around, *pods.back()->last) && sound_room(around).has(pods.back()->last);
}

template <class Workload>
Business rejected_over_and_over(const Surroundings& around) {
  for (const Shared<Workload>& workload : around.world.server.all<Workload>()) {
    if (awaits_another_try(around, workload->meta, workload->status.conditions)) {
      return {"pods keep being rejected", workload->meta.key().text()};
    }
  }
  return {};
}

std::string business_of(const Surroundings& around, const Shared<Pod>& pod) {
  if (pod->terminating() || (pod->terminal() && !pod->meta.finalizers.empty())) {
    return "is left with a finalizer";
  }
  if (is_pull_pod(*pod)) {
    return may_outlast_settling(around, *pod) ? "" : "was left behind by pulling ahead";
  }
  if (!waits(*pod)) {
    return "";
  }
  const Condition* scheduled = find_condition(pod->conditions, "PodScheduled");
  return scheduled != nullptr && scheduled->reason == "Unschedulable"
             ? why_it_should_have_a_node(around, pod)
             : "waits without a word";
}

std::string business_of(const Surroundings& around, const Shared<NodeLedger>& ledger) {
  const Server& server = around.world.server;
  if (!server.find<Node>(ledger->meta.key())) {
    return "has outlived its node";
  }
  for (const Reservation& reservation : ledger->reservations) {
    const Shared<Pod> pod = server.find<Pod>(reservation.pod);
    if (!pod || pod->meta.uid != reservation.uid || pod->node != ledger->meta.name ||
        pod->terminal()) {
      return "is left with a reservation";
    }
  }
  return "";
}

bool is_mislabelled(const RolloutRecord& rollout, const Pod& pod) {
  return pod.meta.labels.get(track_label).has_value() !=
         (rollout.in_canary() && hash_of(pod) == rollout.revision);
}

// Whether only a user can take it further, or a check whose Job answers for itself.
bool rests_at_a_step(const Server& server, const Deployment& deployment) {
  const auto& [meta, spec, status] = deployment;
  const auto has_check = [&, &owner = meta](bool failed) {
    return std::ranges::any_of(server.all<Job>(), [&](const Shared<Job>& job) {
      return job->meta.owned_by(owner) && !holds(job->status.conditions, "Complete") &&
             holds(job->status.conditions, "Failed") == failed;
    });
  };
  if (status.state == RolloutState::Failed) {
    return has_check(true) || (has_check(false) && holds(status.conditions, "ReplicaFailure")) ||
           (aborted_by_user(deployment) && status.rollout.proven.empty());
  }
  if (status.state == RolloutState::Checking) {
    return has_check(false);
  }
  return status.state == RolloutState::AwaitingPromotion && !spec.rollout.auto_promote;
}

std::string business_of(const Surroundings& around, const Shared<Deployment>& deployment) {
  const DeploymentSpec& spec = deployment->spec;
  const DeploymentStatus& status = deployment->status;
  const Pods pods = active_pods_of(around.world.server, deployment->meta);
  const std::int64_t ready = count(pods, serves);
  if (status.observed_generation != deployment->meta.generation ||
      status.replicas != std::ssize(pods) || status.available_replicas != ready) {
    return "has a stale status";
  }
  if (count(pods, [&](const Pod& pod) { return is_mislabelled(status.rollout, pod); }) > 0) {
    return "has a pod with the wrong track";
  }
  if (spec.paused) {
    return "";
  }
  if (std::ssize(pods) > bounds_of(spec, spec.replicas).ceiling + most_extra_pods(spec)) {
    return "has too many pods";
  }
  const std::string target =
      status.rollout.reverted() ? status.rollout.target() : template_hash(spec.pod_template);
  const std::vector<const PodFacts*> tried = around.pods.of(deployment->meta, target);
  const bool is_held_by_pulls = status.pull_ahead && !status.pull_ahead->waiting_for.empty() &&
                                !status.rollout.reverted() &&
                                around.registry.answer(image_of(spec.pod_template));
  if (spec.replicas > 0 &&
      (is_held_by_pulls || (!tried.empty() && !works(build_of(*tried.back()->last))))) {
    const bool says_so = status.state == RolloutState::Failed || status.rollout.proven == target ||
                         status.rollout.reverts_to == target;
    const bool is_held_up = count(pods, waits) > 0;
    return says_so || is_held_up ? "" : "does not read as failed";
  }
  if (count(pods, waits) > 0 || rests_at_a_step(around.world.server, *deployment)) {
    return "";
  }
  const std::int64_t updated = count(pods, [&](const Pod& pod) { return hash_of(pod) == target; });
  const bool done = std::ssize(pods) == spec.replicas && ready == spec.replicas && updated == ready;
  return done && (status.state == RolloutState::Complete || status.state == RolloutState::Reverted)
             ? ""
             : "has not rolled out";
}

std::string business_of(const Surroundings& around, const Shared<Job>& job) {
  const Pods pods = active_pods_of(around.world.server, job->meta);
  if (job->status.observed_generation != job->meta.generation ||
      job->status.active != std::ssize(pods)) {
    return "has a stale status";
  }
  const bool finished =
      holds(job->status.conditions, "Complete") || holds(job->status.conditions, "Failed");
  if (finished && job->spec.time_to_live) {
    return "has outlived its time";
  }
  if (finished || job->spec.suspend) {
    return pods.empty() ? "" : "still has pods";
  }
  // As in stock, nothing ends a Job whose init container runs for ever.
  const auto is_held_up = [](const Pod& pod) {
    return waits(pod) || build_of(pod) == Build::Hanging;
  };
  return !pods.empty() && count(pods, is_held_up) == std::ssize(pods) ? "" : "has not finished";
}

template <class T>
Business business_of_any(const Surroundings& around) {
  for (const Shared<T>& object : around.world.server.all<T>()) {
    if (const std::string business = business_of(around, object); !business.empty()) {
      return {fmt::format("{} {}", names_of(T::kind).kind, business), object->meta.key().text()};
    }
  }
  return {};
}

}  // namespace

Business stranded_pod(const Surroundings& around, const std::function<bool(const Pod&)>& may_move) {
  const Server& server = around.world.server;
  for (const Shared<Pod>& pod : server.all<Pod>()) {
    std::string why;
    if (waits(*pod)) {
      why = why_it_should_have_a_node(around, pod);
    } else if (is_stuck_on_its_node(around, *pod) && may_move(*pod) && is_current(server, *pod) &&
               could_run(around, *pod) && sound_room(around).without(*pod).has(pod)) {
      why = "stays on a broken node";
    }
    if (!why.empty()) {
      return {"Pod " + why, pod->meta.key().text()};
    }
  }
  const Business business = rejected_over_and_over<Deployment>(around);
  return business ? business : rejected_over_and_over<Job>(around);
}

Business unfinished_business(const Surroundings& around) {
  for (const auto check : {business_of_any<Pod>, business_of_any<NodeLedger>,
                           business_of_any<Deployment>, business_of_any<Job>}) {
    if (Business business = check(around)) {
      return business;
    }
  }
  return {};
}

}  // namespace stowage::sim
