#include "reconcilers/repack/mobility.h"

#include <algorithm>

#include "model/admission.h"
#include "model/deployment.h"
#include "model/repack.h"
#include "model/stock.h"
#include "packer/cache/cache.h"
#include "reconcilers/deployment/revisions.h"
#include "reconcilers/stock/settings.h"

namespace stowage {
namespace {

constexpr std::string_view not_settled = "its Deployment is not settled";
constexpr std::int32_t system_critical_priority = 2'000'000'000;

Mobility pinned(std::string_view because) { return {.pinned_because = because}; }

// Karpenter takes `true`, or on a pod a duration from its start.
bool forbids_disruption(const Labels& annotations, std::optional<WallTime> started, WallTime now) {
  const std::string_view value = annotations.get(do_not_disrupt_annotation).value_or("false");
  const std::optional<Duration> span = parse_duration(value);
  return (value != "false" && !(span && started && now >= *started + *span)) ||
         annotations.get(safe_to_evict_annotation) == "false" ||
         annotations.get(prefer_no_eviction_annotation);
}

Mobility evicted_first(std::int64_t replicas, std::int64_t max_unavailable) {
  if (replicas < 2) {
    return pinned("it must stop before its replacement starts, and is the only replica");
  }
  return max_unavailable < 1
             ? pinned("it must stop before its replacement starts, and maxUnavailable comes to 0")
             : Mobility{MoveOrder::EvictFirst};
}

Mobility mobility_by_spec(const Deployment& deployment) {
  const DeploymentSpec& spec = deployment.spec;
  const RolloutRecord& rollout = deployment.status.rollout;
  if (spec.recreate) {
    return pinned("its Deployment's strategy is Recreate");
  }
  if (deployment.meta.deletion_requested_at || !deployment.meta.decode_error.empty() ||
      deployment.status.observed_generation != deployment.meta.generation || spec.paused ||
      !rollout.completed || rollout.proven != rollout.revision || rollout.reverted()) {
    return pinned(not_settled);
  }
  const RolloutBounds bounds = bounds_of(spec, spec.replicas);
  return bounds.ceiling > spec.replicas
             ? Mobility{MoveOrder::StartFirst}
             : evicted_first(spec.replicas, spec.replicas - bounds.floor);
}

Mobility mobility_by_spec(const StockDeployment& deployment, const ReplicaSet& set) {
  if (deployment.recreate) {
    return pinned("its Deployment's strategy is Recreate");
  }
  if (deployment.meta.deletion_requested_at || deployment.paused || deployment.rollout ||
      deployment.observed_generation != deployment.meta.generation ||
      set.revision != deployment.revision || set.replicas != deployment.replicas) {
    return pinned(not_settled);
  }
  return evicted_first(deployment.replicas, deployment.max_unavailable);
}

}  // namespace

std::int64_t hourly_move_limit(std::int64_t replicas) {
  constexpr std::int64_t least = 4;
  return std::max(least, (replicas + 1) / 2);
}

MovableWorkload MobilityJudge::read_own(const Pod& pod) const {
  const Shared<Deployment> deployment = sources_.lister.owner_of<Deployment>(pod.meta);
  if (!deployment) {
    return {pinned(not_settled)};
  }
  const DeploymentSpec& spec = deployment->spec;
  MovableWorkload workload{mobility_by_spec(*deployment),
                           any_version_of(*deployment),
                           deployment->meta.generation,
                           spec.replicas,
                           spec.min_ready,
                           spec.health};
  workload.mobility.spread =
      spec.placement.value_or(sources_.lister.default_strategy) == Strategy::Spread;
  return workload;
}

MovableWorkload MobilityJudge::read_stock(const Pod& pod) const {
  const Lister& lister = sources_.lister;
  const Shared<Namespace> ns = lister.get<Namespace>({"", pod.meta.ns});
  if (!sources_.assumes_opted_in && !(ns && is_enabled(ns->meta))) {
    return {pinned("its namespace is not labelled stowage.dev/enabled")};
  }
  const Shared<ReplicaSet> set = lister.owner_of<ReplicaSet>(pod.meta);
  const Shared<StockDeployment> deployment =
      set ? lister.owner_of<StockDeployment>(set->meta) : nullptr;
  if (!deployment) {
    return {pinned("it is not a Deployment's")};
  }
  if (set->template_scheduler != stowage_scheduler &&
      set->template_scheduler != default_scheduler && !set->template_scheduler.empty() &&
      std::ranges::count(sources_.scheduler_names, set->template_scheduler) == 0) {
    return {pinned("another scheduler would place its replacement")};
  }
  const StockSettings settings = read_stock_settings(deployment->meta.annotations);
  MovableWorkload workload{mobility_by_spec(*deployment, *set),
                           any_version_of(*deployment),
                           deployment->meta.generation,
                           deployment->replicas,
                           deployment->min_ready,
                           settings.health};
  workload.mobility.spread =
      settings.strategy.value_or(lister.default_strategy) == Strategy::Spread;
  return workload;
}

bool MobilityJudge::are_all_available(const Pod& pod, const MovableWorkload& workload) const {
  std::vector<Shared<Pod>> pods = sources_.lister.pods_of(pod.meta.ns, pod.meta.controller->uid);
  std::erase_if(pods, [](const Shared<Pod>& one) { return !one->active(); });
  return std::ssize(pods) == workload.replicas &&
         std::ranges::all_of(pods, [&](const Shared<Pod>& one) {
           return is_available(*one, workload.min_ready, now_) &&
                  one->meta.labels.get(template_hash_label) ==
                      pod.meta.labels.get(template_hash_label);
         });
}

const MovableWorkload& MobilityJudge::workload_of(const Pod& pod) {
  const auto& controller = pod.meta.controller;
  const auto [known, is_new] = workloads_.try_emplace({pod.meta.ns, controller->uid});
  MovableWorkload& workload = known->second;
  if (!is_new) {
    return workload;
  }
  if (!controller->is(Kind::Deployment) && !controller->is(Kind::ReplicaSet)) {
    workload.mobility = pinned("it is not a Deployment's");
  } else if (!sources_.manages(pod.meta.ns)) {
    workload.mobility = pinned("its namespace is not this instance's");
  } else {
    workload = controller->is(Kind::Deployment) ? read_own(pod) : read_stock(pod);
  }
  if (workload.mobility.order && !are_all_available(pod, workload)) {
    workload.mobility = pinned(not_settled);
  }
  return workload;
}

std::string_view MobilityJudge::find_volume_pin(const Pod& pod) const {
  constexpr std::string_view single_writer = "it has a volume that only one pod or node may write";
  if (pod.has_local_data) {
    return "it has data on its node";
  }
  if (!std::ranges::all_of(pod.disks, &DiskUse::shareable) || !pod.migrated_volumes.empty()) {
    return single_writer;
  }
  for (const PodVolumeClaim& use : pod.volume_claims) {
    const auto claim = sources_.lister.get<PersistentVolumeClaim>({pod.meta.ns, use.claim});
    const auto volume =
        claim ? sources_.lister.get<PersistentVolume>({"", claim->volume}) : nullptr;
    if (!volume || volume->local) {
      return "it has data on its node";
    }
    if (std::ranges::any_of(claim->access_modes, [](AccessMode mode) {
          return mode == AccessMode::ReadWriteOnce || mode == AccessMode::ReadWriteOncePod;
        })) {
      return single_writer;
    }
  }
  return "";
}

std::string_view MobilityJudge::find_pin(const Pod& pod, MoveOrder order) const {
  const Shared<Node> node = sources_.cluster->node(pod.node);
  if (forbids_disruption(pod.meta.annotations, pod.started, now_)) {
    return "it has an annotation against eviction";
  }
  if (node && forbids_disruption(node->meta.annotations, std::nullopt, now_)) {
    return "its node has an annotation against eviction";
  }
  if (declares_group(pod)) {
    return "it is a member of a pod group";
  }
  const bool is_stock = !pod.meta.controller->is(Kind::Deployment);
  // kube-scheduler may have placed a stock pod before its namespace was labelled.
  if ((is_stock && (is_exempt(pod) || uses_dra(pod, sources_.cluster->dra_resources()))) ||
      (pod.scheduler != stowage_scheduler && !(is_stock && sources_.has_webhook))) {
    return "another scheduler would place its replacement";
  }
  if (pod.priority >= system_critical_priority) {
    return "it is system-critical";
  }
  // The Eviction API refuses a pod with two budgets. A pod that starts first adds to the allowance.
  const std::vector<const packing::Budget*> budgets =
      sources_.cluster->cache().budgets.covering(pod);
  const auto forbids = [&](const packing::Budget* budget) {
    return order == MoveOrder::StartFirst ? !budget->object->satisfied : budget->left() < 1;
  };
  if (budgets.size() > 1 || std::ranges::any_of(budgets, forbids)) {
    return "a PodDisruptionBudget forbids its eviction";
  }
  return find_volume_pin(pod);
}

Mobility MobilityJudge::judge(const Pod& pod) {
  const Mobility& mobility = workload_of(pod).mobility;
  const std::string_view pin = mobility.order ? find_pin(pod, *mobility.order) : "";
  return pin.empty() ? mobility : pinned(pin);
}

}  // namespace stowage
