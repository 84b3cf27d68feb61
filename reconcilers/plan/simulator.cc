#include "reconcilers/plan/simulator.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "model/canary.h"
#include "reconcilers/deployment/reconcile.h"
#include "reconcilers/health/stage.h"
#include "reconcilers/job/reconcile.h"
#include "reconcilers/plan/plan_result.h"
#include "reconcilers/plan/snapshot_index.h"
#include "reconcilers/pull/pull_demand.h"
#include "reconcilers/scheduling/pending_pod.h"

namespace stowage {
namespace {

// More pods are not made once so many wait, so that absurd sizes take no longer than this.
constexpr std::int64_t most_simulated_waiting = 2000;
// Enough for canaries to prove themselves, and short of the usual deadlines.
constexpr Duration longest_simulation = 1min;

Pod as_ready_on(Pod pod, const std::string& node, WallTime time) {
  pod.node = node;
  pod.phase = Phase::Running;
  pod.started = time;
  pod.conditions = {{"PodScheduled", ConditionStatus::True, "", "", time},
                    {"Ready", ConditionStatus::True, "", "", time}};
  for (Container& container : pod.containers) {
    container = {container.name, container.image, container.role, Running{time}};
    container.ready = true;
    if (container.role == ContainerRole::Init) {
      container.state = Exited{0, "Completed", time, time};
    }
  }
  return pod;
}

// Plays the part of the API server, the kubelets and the event loop for the workloads of a plan.
class PlanSimulator {
 public:
  PlanSimulator(Cluster& cluster, const ClusterSnapshot& snapshot, PlanInput input)
      : snapshot_(snapshot),
        index_(snapshot),
        input_(std::move(input)),
        quotas_(input_.quotas, input_.charges),
        cluster_(cluster),
        scheduler_(cluster_, input_.may_preempt),
        now_(snapshot.now) {
    fill_cluster(cluster_, snapshot);
    queue_pending_pods(scheduler_, cluster_, snapshot);
    // Pods that already wait go first.
    schedule();
  }

  void add(Deployment deployment) {
    RolloutSpec& rollout = deployment.spec.rollout;
    PlanResult result = describe_rollout_ahead(deployment, input_.revisions);
    rollout.auto_promote = true;
    for (CanaryStep& step : rollout.steps) {
      step = {step.canaries};
    }
    time_for_steps_ = std::max(time_for_steps_, std::ssize(rollout.steps) * 2 * proving_time);
    // Pods come up at once, and stay for as long as the rollout asks.
    deployment.spec.min_ready = 0s;
    const Selector selector = deployment.spec.selector;
    add_workload(std::move(deployment), &selector).result = std::move(result);
  }

  void add(Job job) {
    const bool in_waves = job.spec.completions > job.spec.parallelism;
    const bool suspended = job.spec.suspend;
    SimulatedWorkload& simulated = add_workload(std::move(job), nullptr);
    if (suspended) {
      simulated.result.notes.emplace_back("It is suspended, so it would make no pods.");
    } else if (in_waves) {
      simulated.result.notes.emplace_back("These are its first pods; the rest follow as they end.");
    }
  }

  void add(PlannedStockWorkload stock) {
    choose_daemon_nodes(stock, cluster_);
    PlanResult result{.notes = stock.notes, .unchecked = stock.unchecked};
    index_by_uid_[stock.pod_owner.uid] = workloads_.size();
    for (const Uid& controller : stock.controllers) {
      index_by_uid_[controller] = workloads_.size();
    }
    SimulatedWorkload& simulated =
        workloads_.emplace_back(SimulatedWorkload{.workload = stock, .result = std::move(result)});
    for (const Shared<Pod>& live : snapshot_.pods) {
      if (live->meta.ns == stock.meta.ns && workload_of(*live) == &simulated) {
        add_existing_pod(simulated, live, *live);
      }
    }
  }

  std::vector<PlanResult> run() {
    for (bool moved = true; moved;) {
      moved = false;
      for (SimulatedWorkload& simulated : workloads_) {
        const auto take_step = [&](auto& workload) { return reconcile_once(workload, simulated); };
        moved = std::visit(take_step, simulated.workload) || moved;
      }
      queue_new_pods();
      moved = schedule() || moved || advance_time();
    }
    for (const Unschedulable& waiting : scheduler_.blocked()) {
      if (SimulatedWorkload* simulated = workload_of(*waiting.pod)) {
        simulated->result.unschedulable.push_back(waiting);
      }
    }
    std::vector<PlanResult> results;
    for (SimulatedWorkload& simulated : workloads_) {
      summarize(simulated);
      list_pulling_nodes(simulated.result);
      results.push_back(std::move(simulated.result));
    }
    return results;
  }

 private:
  // `adopts` selects the orphans that it would take over.
  template <class Workload>
  SimulatedWorkload& add_workload(Workload workload, const Selector* adopts) {
    const OwnerReference owner = as_owner(Workload::kind, workload.meta);
    index_by_uid_[owner.uid] = workloads_.size();
    SimulatedWorkload& simulated = workloads_.emplace_back(SimulatedWorkload{std::move(workload)});
    for (const Shared<Pod>& live : snapshot_.pods) {
      const bool adopted = adopts != nullptr && !live->meta.controller && live->active() &&
                           live->meta.ns == simulated.meta().ns &&
                           adopts->matches(live->meta.labels);
      if (!adopted && !live->meta.owned_by(simulated.meta())) {
        continue;
      }
      Pod pod = *live;
      pod.meta.controller = owner;
      add_existing_pod(simulated, live, std::move(pod));
    }
    for (const Shared<ControllerRevision>& revision : input_.revisions) {
      if (revision->meta.owned_by(simulated.meta())) {
        simulated.revisions.push_back(revision);
      }
    }
    return simulated;
  }

  void add_existing_pod(SimulatedWorkload& simulated, const Shared<Pod>& live, Pod pod) {
    if (const auto node = placements_.find(pod.meta.uid); node != placements_.end()) {
      pod = as_ready_on(pod, node->second, snapshot_.now);
    }
    simulated.pods[pod.meta.name] = share(pod);
    if (pod.terminating() && !pod.terminal()) {
      remove(simulated, pod.meta.name);
    } else if (pod.active()) {
      simulated.before[pod.meta.name] = live;
      assume_ready(simulated, pod);
    }
  }

  // Pods of an old template stay as they are: a broken one must not seem to be serving.
  void assume_ready(SimulatedWorkload& simulated, const Pod& pod) const {
    const auto* deployment = std::get_if<Deployment>(&simulated.workload);
    const auto* stock = std::get_if<PlannedStockWorkload>(&simulated.workload);
    const bool updated = deployment != nullptr ? pod.meta.labels.get(template_hash_label) ==
                                                     template_hash(deployment->spec.pod_template)
                                               : stock != nullptr && stock->is_updated(pod);
    if (updated && pod.bound() && !ready_since(pod)) {
      simulated.pods[pod.meta.name] = share(as_ready_on(pod, pod.node, snapshot_.now));
    }
  }

  SimulatedWorkload* workload_of(const Pod& pod) {
    const auto found = index_by_uid_.find(pod.meta.controller ? pod.meta.controller->uid : "");
    return found == index_by_uid_.end() ? nullptr : &workloads_[found->second];
  }

  // Moves on to the next time that a rollout waits for, if one waits for nothing else.
  bool advance_time() {
    std::optional<WallTime> next;
    for (const SimulatedWorkload& simulated : workloads_) {
      if (simulated.wake_at > now_ && !simulated.is_blocked() && is_under_way(simulated)) {
        wake_by(next, *simulated.wake_at);
      }
    }
    if (!next || *next > snapshot_.now + longest_simulation + time_for_steps_) {
      return false;
    }
    now_ = *next;
    return true;
  }

  // Whether it changed anything.
  template <class Workload>
  bool reconcile_once(Workload& workload, SimulatedWorkload& simulated) {
    const Observed<Workload> observed{.workload = share(workload),
                                      .pods = simulated.pod_list(),
                                      .revisions = simulated.revisions,
                                      .cluster = &cluster_,
                                      .default_health = snapshot_.default_health,
                                      .default_strategy = snapshot_.default_strategy,
                                      .name_seed = serial_};
    const auto next = reconcile(observed, now_);
    simulated.wake_at = next.wake_at;
    bool moved = next.status != workload.status;
    workload.status = next.status;
    planned_objects_[{Workload::kind, workload.meta.key()}] = AnyObject(share(workload));

    const bool crowded = simulated.unplaced() >= most_simulated_waiting;
    simulated.refusal.clear();
    for (const Write& write : next.writes) {
      if (const auto* create = std::get_if<CreatePod>(&write); create != nullptr && !crowded) {
        if (Shared<Pod> pod = create_pod(simulated, *create)) {
          new_pods_.push_back(std::move(pod));
          moved = true;
        }
      } else if (const auto* del = std::get_if<Delete>(&write); del != nullptr) {
        moved = (del->target.kind == Kind::Pod && remove(simulated, del->target.key.name)) || moved;
      } else if (const auto* revision = std::get_if<CreateRevision>(&write)) {
        simulated.revisions.push_back(share(revision->revision));
      }
    }
    return moved;
  }

  bool reconcile_once(PlannedStockWorkload& stock, SimulatedWorkload& simulated) {
    const StockStep step = next_stock_step(stock, simulated.pod_list(), most_simulated_waiting);
    bool moved = false;
    for (const std::string& name : step.deletes) {
      moved = remove(simulated, name) || moved;
    }
    simulated.refusal.clear();
    for (const PodSlot& slot : step.creates) {
      const Shared<Pod> made = create_pod(simulated, stock_pod_create(stock, serial_));
      if (!made) {
        break;
      }
      Pod pod = *made;
      fit_to_slot(stock, slot, snapshot_, pod, simulated.result.unchecked);
      new_pods_.push_back(simulated.pods[made->meta.name] = share(std::move(pod)));
      moved = true;
    }
    return moved;
  }

  // The snapshot, with the planned workloads and their pods in place of the live ones.
  Lister planned_lister() {
    const Lister live = index_.lister();
    Lister lister = live;
    lister.find = [this, live](Kind kind, const ObjectKey& key) {
      const auto planned = planned_objects_.find({kind, key});
      return planned != planned_objects_.end() ? planned->second : live.find(kind, key);
    };
    lister.pods_of = [this, live](const std::string& ns, const Uid& controller) {
      const auto index = index_by_uid_.find(controller);
      return index != index_by_uid_.end() ? workloads_[index->second].pod_list()
                                          : live.pods_of(ns, controller);
    };
    lister.declared_members = [this, live](const GroupId& id) {
      std::vector<Shared<Pod>> members = live.declared_members(id);
      std::erase_if(members, [&](const Shared<Pod>& pod) { return workload_of(*pod) != nullptr; });
      for (const SimulatedWorkload& simulated : workloads_) {
        std::ranges::copy_if(simulated.pod_list(), std::back_inserter(members),
                             [&](const Shared<Pod>& pod) { return pod_group_id_of(*pod) == id; });
      }
      return members;
    };
    return lister;
  }

  // A group can span workloads, so this follows a step of each. A new member changes what the
  // others of its group ask for.
  void queue_new_pods() {
    const Lister lister = planned_lister();
    std::vector<Shared<Pod>> pods = std::exchange(new_pods_, {});
    std::set<GroupId> groups;
    for (const Shared<Pod>& pod : std::vector(pods)) {
      if (declares_group(*pod) && groups.insert(pod_group_id_of(*pod)).second) {
        std::ranges::copy_if(
            list_members(*pod, lister), std::back_inserter(pods),
            [&](const Shared<Pod>& member) { return scheduler_.contains(member->meta.uid); });
      }
    }
    for (std::optional<PendingPod>& pending : pending_pods_for(pods, lister)) {
      const SimulatedWorkload* simulated = pending ? workload_of(*pending->pod) : nullptr;
      if (const auto* stock = simulated != nullptr
                                  ? std::get_if<PlannedStockWorkload>(&simulated->workload)
                                  : nullptr) {
        pending->strategy = stock->strategy.value_or(snapshot_.default_strategy);
      }
      if (pending) {
        scheduler_.set(*std::move(pending));
      }
    }
  }

  // Null if the pod would be refused.
  Shared<Pod> create_pod(SimulatedWorkload& simulated, const CreatePod& create) {
    auto dry_run = simulated.dry_runs.find(*create.pod_template.json);
    if (dry_run == simulated.dry_runs.end()) {
      dry_run = simulated.dry_runs.emplace(*create.pod_template.json, input_.admit(create)).first;
      for (const auto& [name, value] : create.annotations) {
        dry_run->second.pod.meta.annotations.erase(name);  // These are one pod's own.
      }
      const std::vector<std::string>& notes = dry_run->second.notes;
      simulated.result.notes.insert(simulated.result.notes.end(), notes.begin(), notes.end());
      const std::vector<std::string>& unchecked = dry_run->second.unchecked;
      simulated.result.unchecked.insert(simulated.result.unchecked.end(), unchecked.begin(),
                                        unchecked.end());
    }
    Pod pod = dry_run->second.pod;
    const bool taken =
        dry_run->second.refusal.empty() || (dry_run->second.lacks_quota && simulated.removed_a_pod);
    simulated.refusal =
        taken ? quotas_.refusal_of(dry_run->second.charges) : dry_run->second.refusal;
    if (!simulated.refusal.empty()) {
      return nullptr;
    }
    pod.meta.name = create.key.name;
    pod.meta.uid = fmt::format("planned-{:09}", ++serial_);
    quotas_.add_pod(pod.meta.uid, dry_run->second.charges);
    pod.meta.controller = create.owner;
    pod.meta.created = now_ + Duration(index_by_uid_[create.owner.uid]);
    for (const auto& [name, value] : create.labels) {
      pod.meta.labels.set(name, value);
    }
    for (const auto& [name, value] : create.annotations) {
      pod.meta.annotations.set(name, value);
    }
    return simulated.pods[create.key.name] = share(std::move(pod));
  }

  bool remove(SimulatedWorkload& simulated, const std::string& name) {
    const auto found = simulated.pods.extract(name);
    if (found) {
      free_capacity(*found.mapped());
      simulated.removed_a_pod = true;
    }
    return !found.empty();
  }

  void free_capacity(const Pod& pod) {
    scheduler_.remove(pod.meta.uid);
    cluster_.remove_assigned_pod(pod.node, pod.meta.uid);
    if (!pod.terminal()) {
      quotas_.remove_pod(pod.meta.uid);
    }
  }

  // Whether any pod found a node.
  bool schedule() {
    bool moved = false;
    while (scheduler_.has_work()) {
      const ScheduleResult scheduled = scheduler_.schedule();
      if (!scheduled.errors.empty()) {
        throw std::logic_error(scheduled.errors.front().cause);
      }
      for (const Assignment& assignment : scheduled.assignments) {
        const Shared<Pod> pod = share(as_ready_on(*assignment.pod, assignment.node, now_));
        note_pull(*pod);
        cluster_.set_assigned_pod(pod->node, {pod->meta.uid, pod->requests, pod});
        placements_[pod->meta.uid] = pod->node;
        if (SimulatedWorkload* simulated = workload_of(*pod)) {
          simulated->pods[pod->meta.name] = pod;
        }
        moved = true;
      }
      for (const Unschedulable& waiting : scheduled.unschedulable) {
        preempt_for(waiting);
      }
    }
    return moved;
  }

  // Call this before the cluster has seen the pod run.
  void note_pull(const Pod& pod) {
    for (const Container& container : pod.containers) {
      if (!cluster_.has_image(pod.node, image_id(container.image))) {
        pulled_.emplace(pod.node, container.image);
      }
    }
  }

  void list_pulling_nodes(PlanResult& result) const {
    if (result.placed.empty()) {
      return;
    }
    std::vector<std::string> images;
    for (const Container& container : result.placed.front()->containers) {
      images.push_back(container.image);
    }
    if (!has_new_image(images, result.removed)) {
      return;
    }
    for (const Shared<Pod>& pod : result.placed) {
      if (std::ranges::any_of(images, [&](const std::string& image) {
            return pulled_.contains({pod->node, image});
          })) {
        result.pulling_nodes.insert(pod->node);
      }
    }
  }

  void preempt_for(const Unschedulable& waiting) {
    SimulatedWorkload* simulated = workload_of(*waiting.pod);
    if (simulated == nullptr || !waiting.preemption) {
      return;
    }
    for (const Shared<Pod>& victim : waiting.preemption->victims) {
      if (SimulatedWorkload* victim_workload = workload_of(*victim)) {
        victim_workload->pods.erase(victim->meta.name);
      }
      if (snapshot_.now > victim->meta.created) {
        simulated->result.preempted.push_back(victim);
      }
      free_capacity(*victim);
    }
  }

  const ClusterSnapshot& snapshot_;
  SnapshotIndex index_;
  PlanInput input_;
  QuotaUsage quotas_;
  Cluster& cluster_;
  Scheduler scheduler_;
  WallTime now_;
  Duration time_for_steps_{};
  std::vector<SimulatedWorkload> workloads_;
  std::map<std::pair<Kind, ObjectKey>, AnyObject> planned_objects_;
  std::vector<Shared<Pod>> new_pods_;  // Not queued yet.
  std::map<Uid, std::size_t> index_by_uid_;
  std::map<Uid, std::string> placements_;
  std::set<std::pair<std::string, std::string>> pulled_;  // Each a node and an image.
  std::uint64_t serial_ = 0;
};

}  // namespace

std::vector<PlanResult> simulate_plan(Cluster& cluster, const ClusterSnapshot& snapshot,
                                      const std::vector<AnyObject>& workloads, PlanInput input) {
  const std::map<Uid, PlannedStockWorkload> stock = std::move(input.stock);
  PlanSimulator simulator(cluster, snapshot, std::move(input));
  for (const AnyObject& workload : workloads) {
    if (const auto found = stock.find(workload.meta().uid); found != stock.end()) {
      simulator.add(found->second);
    } else if (const Shared<Job> job = workload.as<Job>()) {
      simulator.add(*job);
    } else {
      simulator.add(*workload.as<Deployment>());
    }
  }
  return simulator.run();
}

}  // namespace stowage
