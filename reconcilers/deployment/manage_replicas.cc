#include "reconcilers/deployment/manage_replicas.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "model/text.h"
#include "reconcilers/deployment/displacement.h"
#include "reconcilers/deployment/failed_pods.h"
#include "reconcilers/deployment/scale_down.h"
#include "reconcilers/health/deadlines.h"
#include "reconcilers/pods/conditions.h"
#include "reconcilers/pods/naming.h"
#include "reconcilers/pods/rejection_backoff.h"
#include "reconcilers/pods/reschedule.h"
#include "reconcilers/pull/pull_progress.h"

namespace stowage {
namespace {

constexpr std::size_t random_suffix_length = 5;

bool is_below_floor(const DeploymentSpec& spec, const Revisions& revisions) {
  return !spec.recreate &&
         revisions.sum(&RevisionPods::available) < bounds_of(spec, spec.replicas).floor;
}

// Brings each revision to its size, as stock's ReplicaSet controller does.
class ReplicaManager {
 public:
  ReplicaManager(const Observed<Deployment>& observed, const Revisions& revisions,
                 const RevisionPods& target, const Assessment& health, WallTime now)
      : observed_(observed),
        deployment_(*observed.workload),
        target_(target),
        health_(health),
        now_(now),
        below_floor_(is_below_floor(deployment_.spec, revisions)),
        ready_to_spare_(revisions.sum(&RevisionPods::ready) -
                        bounds_of(deployment_.spec, deployment_.spec.replicas).floor),
        // Pods that are yet to be deleted still count against the surge.
        creates_left_(std::min<std::int64_t>(revisions.sum(&RevisionPods::size) - revisions.count(),
                                             max_writes_per_step)),
        displacement_(plan_displacement(observed, revisions, target, now)),
        result_{.displacement = displacement_.displacement, .wake_at = displacement_.wake_at} {}

  void manage(const RevisionPods& revision_pods) {
    const RetainedPod retained = finished_pod_to_retain(revision_pods, deployment_.spec.min_ready);
    for (const Shared<Pod>& pod : revision_pods.finished) {
      if (pod != retained.pod) {
        remove({any_version_of(*pod)}, *pod);
      }
    }
    remove_surplus(revision_pods);
    if (!retained.streak || back_off(*retained.streak, revision_pods)) {
      create_missing(revision_pods, retained.streak.value_or(FailedPodStreak()));
    }
  }

  ReplicaChanges finish() && {
    if (auto failure =
            replica_failure(names_generated_ > 0 ? observed_.create_backoff : std::nullopt,
                            deletes_ ? observed_.delete_backoff : std::nullopt)) {
      result_.failure = std::move(failure);
    }
    return std::move(result_);
  }

 private:
  // An orphan waits until it has been adopted.
  void remove(Delete deletion, const Pod& pod) {
    if (pod.meta.owned_by(deployment_.meta)) {
      result_.writes.emplace_back(std::move(deletion));
      deletes_ = true;
    }
  }

  // Deletes those of `pods` that are among `staying`, and takes them out of that.
  void remove_from(std::vector<Shared<Pod>>& staying, const std::vector<Shared<Pod>>& pods,
                   Delete (*deletion_of)(const Pod&)) {
    if (pods.empty()) {
      return;
    }
    std::unordered_set<Shared<Pod>> left(staying.begin(), staying.end());
    for (const Shared<Pod>& pod : pods) {
      if (left.erase(pod) > 0) {
        remove(deletion_of(*pod), *pod);
      }
    }
    std::erase_if(staying, [&](const Shared<Pod>& pod) { return !left.contains(pod); });
  }

  void remove_surplus(const RevisionPods& revision_pods) {
    std::vector<Shared<Pod>> staying = revision_pods.active;
    remove_from(staying, pods_to_move(health_), delete_for_move);
    remove_from(staying, displacement_.pods,
                [](const Pod& pod) { return Delete{this_version_of(pod)}; });
    const std::int64_t surplus = std::min<std::int64_t>(
        std::ssize(staying) + revision_pods.omitted.active - revision_pods.size,
        max_writes_per_step);
    if (surplus <= 0) {
      return;
    }
    const std::vector<Shared<Pod>> none;
    for (const Shared<Pod>& pod :
         choose_pods_to_delete(staying, static_cast<std::size_t>(surplus),
                               &revision_pods == &target_ ? none : target_.active, deployment_.spec,
                               *observed_.cluster, observed_.default_strategy, now_,
                               observed_.pulls ? &observed_.pulls->stop_order : nullptr)) {
      // A ready pod may have served for long and only look new, since its times are in doubt after
      // a restart. Once it is available, its revision grows to keep it.
      if (below_floor_ && ready_since(*pod) && --ready_to_spare_ < 0) {
        continue;
      }
      // A pod that has become ready since it was seen would be needed.
      remove({below_floor_ ? this_version_of(*pod) : any_version_of(*pod)}, *pod);
    }
  }

  // Returns whether the wait is over.
  bool back_off(const FailedPodStreak& streak, const RevisionPods& revision_pods) {
    const bool rejected = was_rejected(*streak.last);
    if (!streak.next_try || (!rejected && revision_pods.count() >= revision_pods.size)) {
      return true;
    }
    result_.failure =
        replica_failure(rejected ? "PodRejected" : "PodFailed", describe(streak), *streak.next_try);
    return is_due_or_wake(*streak.next_try, now_, result_.wake_at);
  }

  // Recreate promises that two versions never run at once, and a move from stock is a new version.
  bool waits_for_stock_pods() {
    if (!deployment_.spec.recreate || observed_.stock_namesake_pods == 0) {
      return false;
    }
    result_.failure = replica_failure(
        "StockPodsRunning",
        fmt::format("The strategy is Recreate, and deployment.apps/{} still has {}; delete it or "
                    "scale it to 0",
                    deployment_.meta.name, counted(observed_.stock_namesake_pods, "pod")));
    return true;
  }

  // Whoever chose Recreate wants no further copy to run, and stock would not have moved the pod.
  // Returns how many replacements have to wait.
  std::int64_t wait_for_moved_pods(const RevisionPods& revision_pods) {
    const HealthRecord& record = health_.record;
    if (!deployment_.spec.recreate || revision_pods.count() >= revision_pods.size ||
        (record.moves.empty() && record.confirmed.empty())) {
      return 0;
    }
    std::int64_t running = 0;
    for (const Shared<Pod>& pod : revision_pods.terminating) {
      if (has_started_container(*pod, events_of(*pod, observed_.events)) && ++running == 1) {
        result_.failure = replica_failure(
            "MovedPodRunning",
            fmt::format("The strategy is Recreate, and pod {} has yet to end on node {}",
                        pod->meta.name, pod->node));
      }
    }
    return running;
  }

  void create_missing(const RevisionPods& revision_pods, const FailedPodStreak& streak) {
    const std::int64_t missing =
        std::min(revision_pods.size - revision_pods.count() - wait_for_moved_pods(revision_pods),
                 creates_left_);
    if (missing <= 0 || !revision_pods.pod_template ||
        displacement_.revisions_on_hold.contains(revision_pods.hash) || waits_for_stock_pods()) {
      return;
    }
    CreatePod create{.owner = as_owner(Kind::Deployment, deployment_.meta),
                     .pod_template = *revision_pods.pod_template};
    create.labels.set(template_hash_label, revision_pods.hash);
    for (const auto& [name, count] : {std::pair(rejections_annotation, streak.length),
                                      {evictions_annotation, streak.evictions}}) {
      if (count > 0) {
        create.annotations.set(name, std::to_string(count));
      }
    }
    const bool rejected = streak.last && was_rejected(*streak.last);
    set_nodes_to_avoid({.rejections = streak.length,
                        .rejecting = rejected ? nodes_tried_after(*streak.last) : "",
                        .moved_from = &revision_pods == &target_ ? health_.tried_nodes : ""},
                       create);
    for (const Shared<Pod>& pod : observed_.pods) {
      names_taken_.insert(pod->meta.name);
    }
    for (std::int64_t made = 0; made < missing; ++made) {
      create.key = {deployment_.meta.ns, generate_name(revision_pods.hash)};
      result_.writes.emplace_back(create);
    }
    creates_left_ -= missing;
  }

  std::string generate_name(const std::string& hash) {
    std::string name;
    do {
      const std::uint64_t random =
          stable_hash(fmt::format("{}/{}", names_generated_++, observed_.name_seed));
      name = child_name(deployment_.meta.name,
                        fmt::format("-{}-{}", hash, name_fragment(random, random_suffix_length)));
    } while (!names_taken_.insert(name).second);
    return name;
  }

  const Observed<Deployment>& observed_;
  const Deployment& deployment_;
  const RevisionPods& target_;
  const Assessment& health_;
  WallTime now_;
  bool below_floor_;
  std::int64_t ready_to_spare_;
  std::int64_t creates_left_;
  DisplacementPlan displacement_;
  std::set<std::string> names_taken_;
  std::int64_t names_generated_ = 0;
  bool deletes_ = false;
  ReplicaChanges result_;
};

}  // namespace

ReplicaChanges manage_replicas(const Observed<Deployment>& observed, const Revisions& revisions,
                               const std::string& target, const Assessment& health, WallTime now) {
  ReplicaManager manager(observed, revisions, revisions.at(target), health, now);
  for (const RevisionPods& revision_pods : revisions.all) {
    manager.manage(revision_pods);
  }
  return std::move(manager).finish();
}

}  // namespace stowage
