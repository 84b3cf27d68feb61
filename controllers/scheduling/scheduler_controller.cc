#include "controllers/scheduling/scheduler_controller.h"

#include <algorithm>
#include <set>

#include "controllers/exception_events.h"
#include "controllers/stock/stock_watches.h"
#include "packer/prediction/planned_room.h"
#include "reconcilers/ledger/gang_reservation.h"
#include "reconcilers/scheduling/cluster_sync.h"

namespace stowage {
namespace {

std::string controller_key(const std::string& ns, const Uid& uid) { return ns + '/' + uid; }

}  // namespace

// Starts the first step on the pod's way that is not done. It goes only by what is so now, so it
// also finishes what a crashed or rival instance began.
void SchedulerController::advance(const PendingPod& pending, GroupState group) {
  const Shared<Pod>& pod = pending.pod;
  const Uid& uid = pod->meta.uid;
  const std::vector<LiveReservation>& reservations = reservations_.of(uid);
  const std::optional<SteadyTime> backoff = binder_.backoff_until(uid);

  // 1. The packer chooses a node, in `schedule`, and the pod is assumed to be there.
  if (is_for_the_packer(uid)) {
    return scheduler_.set(pending);
  }
  dequeue(uid);
  if (backoff) {
    return pods_.add_at(uid, *backoff);
  }

  // 2. The ledger writer stores its reservation. If it can't, the pod is back at step 1.
  if (reservations.empty() || reaper_.is_busy(uid) || binder_.is_busy(uid)) {
    return;
  }
  const LiveReservation reserved = reservations.back();
  if (!reservations_.is_stored(reserved)) {
    return reaper_.fence(uid);
  }

  // 3. A member of a group waits until enough of the others have come this far.
  if (group == GroupState::Incomplete) {
    return;
  }

  // 4. Its volumes are bound.
  switch (binder_.volume_state(*pod, reserved.node)) {
    case VolumeState::NodeMissing:
      return;  // If the node is gone for good, the reaper frees the reservation.
    case VolumeState::Chosen:
      return binder_.bind_volumes(pod);
    case VolumeState::Pending:
      return binder_.await_volumes(uid);
    case VolumeState::ProvisioningFailed:
      return binder_.fail(pod, "a volume could not be provisioned for node " + reserved.node);
    case VolumeState::BoundElsewhere:
      return reaper_.fence(uid);
    case VolumeState::Bound:
      break;
  }

  // 5. The pod is bound.
  binder_.bind(pod, reserved);
}

void SchedulerController::schedule() {
  if (const std::optional<SteadyTime> next = scheduler_.advance_to(context_.loop().steady_now())) {
    cycles_.add_at("all", *next);
  }
  if (pods_.size() > 0 || controllers_.size() > 0 || partial_groups_.is_behind()) {
    return;  // The packer's queue is behind. Each sync asks for a cycle again.
  }
  if (!scheduler_.has_work()) {
    gathering_since_.reset();
    return;
  }
  if (keep_gathering()) {
    return;
  }
  ScheduleResult result = scheduler_.schedule();
  assume_and_reserve(result.assignments);
  handle_unschedulable(std::move(result.unschedulable));
  for (const auto& [pod, cause] : result.errors) {
    dequeue(pod->meta.uid);
    binder_.fail(pod, cause, Operation::Reconcile);
  }
  schedule_soon();
}

// While more pods are being created, a larger batch packs better and shares its ledger updates.
bool SchedulerController::keep_gathering() {
  constexpr Duration longest_gathering = 1s;
  const SteadyTime now = context_.loop().steady_now();
  gathering_since_ = gathering_since_.value_or(now);
  const SteadyTime until = *gathering_since_ + longest_gathering;
  if (now >= until || !context_.client.has_backlog(RequestPriority::Pods)) {
    return false;
  }
  cycles_.add_at("all", until);
  return true;
}

void SchedulerController::assume_and_reserve(const std::vector<Assignment>& assignments) {
  const WallTime now = context_.client.cluster_now();
  std::vector<ReservationRequest> requests;
  for (const Assignment& assignment : assignments) {
    const Pod& pod = *assignment.pod;
    dequeue(pod.meta.uid);
    // It is not marked unschedulable meanwhile, which would have an autoscaler add a node.
    if (awaits_planned_room(context_.cluster, pod, assignment.node,
                            std::chrono::abs(now - pod.meta.created))) {
      context_.cluster.remove_assigned_pod(assignment.node, pod.meta.uid);
      pods_.add_after(pod.meta.uid, 250ms);
      continue;
    }
    binder_.set_volume_choices(assignment);
    reservations_.assume(assignment.node, pod);
    requests.push_back({assignment.node, pod.meta.uid, find_group_id(pod, lister_)});
  }
  ledgers_.reserve(requests);
}

void SchedulerController::handle_unschedulable(std::vector<Unschedulable> pods) {
  std::set<Uid> groups;
  for (Unschedulable& waiting : pods) {
    if (const std::optional<Uid> group = find_group_id(*waiting.pod, lister_);
        group && groups.insert(*group).second) {
      yield_to_rival_gangs(*waiting.pod);
    }
    evictor_.set_preemption(waiting);
    failures_.report(std::move(waiting));
  }
}

// A gang that has reserved some nodes and can't get the rest has clashed with another instance.
void SchedulerController::yield_to_rival_gangs(const Pod& waiting) {
  const GroupId group = pod_group_id_of(waiting);
  const std::vector<Shared<Pod>> members = list_members(waiting, lister_);
  if (std::ranges::all_of(members, [&](const Shared<Pod>& member) {
        return member->bound() || reservations_.of(member->meta.uid).empty();
      })) {
    return;
  }
  std::map<Uid, std::vector<Shared<Pod>>> rivals;
  for (const Uid& uid : reservations_.unbound_pods()) {
    const Shared<Pod> pod = context_.caches.pod(uid);
    const GroupId rival = pod ? pod_group_id_of(*pod) : "";
    if (!rival.empty() && rival != group && !rivals.contains(rival)) {
      rivals[rival] = list_members(*pod, lister_);
    }
  }
  if (must_yield(members, rivals)) {
    for (const Shared<Pod>& member : members) {
      if (member->active()) {
        reaper_.fence(member->meta.uid);
      }
    }
  }
}

SchedulerController::SchedulerController(Context& context)
    : context_(context),
      lister_(context.lister()),
      scheduler_(
          context.cluster, [&context](const Pod& pod) { return context.in_charge_of(pod.meta.ns); },
          context.settings().health.healthy_deadline),
      pods_(context.environment, std::bind_front(&SchedulerController::sync_pod, this),
            record_on_pod(context)),
      controllers_(context.environment, std::bind_front(&SchedulerController::sync_pods_of, this),
                   record_on_controller(context)),
      cycles_(context.environment, [this](const std::string&) { schedule(); }),
      reservations_(context, std::bind_front(&SchedulerController::on_reservation_change, this)),
      faults_(context,
              [this](const std::string& node) {
                ledgers_.flush_soon(node);
                schedule_soon();
              }),
      ledgers_(context, reservations_, faults_,
               std::bind_front(&SchedulerController::on_reservation_refused, this)),
      reaper_(context, reservations_, std::bind_front(&SchedulerController::is_in_progress, this),
              [this](const Uid& pod) { pods_.add(pod); }),
      binder_(context, std::bind_front(&SchedulerController::on_bind_result, this)),
      failures_(context),
      evictor_(context, [this] { schedule_soon(); }),
      partial_groups_(context, [this] { schedule_soon(); }) {
  for (const Kind kind : cluster_kinds()) {
    context.caches.of(kind).subscribe(
        [this](const AnyObject&, const AnyObject&) { schedule_soon(); });
  }
  for (const Kind kind : workload_kinds) {
    context.caches.of(kind).subscribe([this](const AnyObject& before, const AnyObject& after) {
      // A group's size also follows its workload's status.
      if (!before || !after || before.meta().generation != after.meta().generation ||
          group_defined_by(after)) {
        const ObjectMeta& meta = (after ? after : before).meta();
        requeue_pods_of(meta.ns, meta.uid);
      }
    });
  }
  for (const Kind kind : pod_group_kinds) {
    context.caches.of(kind).subscribe([this](const AnyObject& before, const AnyObject& after) {
      const AnyObject& object = after ? after : before;
      requeue_pods_of(object.meta().ns, group_defined_by(object)->first);
    });
  }
  context.caches.subscribe<Pod>(std::bind_front(&SchedulerController::on_pod, this));
}

void SchedulerController::set_active(bool active) {
  for (WorkQueue* queue : {&pods_, &controllers_, &cycles_}) {
    queue->set_open(active);
  }
  faults_.set_active(active);
  ledgers_.set_active(active);
  reaper_.set_active(active);
  failures_.set_active(active);
  evictor_.set_active(active);
  partial_groups_.set_active(active);
  for (const Shared<Pod>& pod : context_.caches.unbound_pods()) {
    // The namespaces that this instance is in charge of may have changed.
    if (!is_ours_to_place(*pod)) {
      forget(pod->meta.uid);
    } else if (!active) {
      dequeue(pod->meta.uid);  // A standby would not keep the pod's group or victims up to date.
    }
    pods_.add(pod->meta.uid);
  }
  for (const Uid& pod : reservations_.unbound_pods()) {
    pods_.add(pod);
  }
}

void SchedulerController::requeue_pods_of(const std::string& ns, const Uid& controller) {
  const auto waiting = waiting_.find(controller_key(ns, controller));
  if (waiting == waiting_.end()) {
    return;
  }
  if (context_.loop().steady_now() < waiting->second.quiet_until) {
    controllers_.add_at(waiting->first, waiting->second.quiet_until);
  } else {
    controllers_.add(waiting->first);
  }
}

void SchedulerController::add_to(MetricsInput& input) const {
  input.blocked = scheduler_.blocked();
  input.faults = faults_.faults();
  input.queue_depths["waiting_pods"] = scheduler_.size();
  input.queue_depths["claims"] = ledgers_.unwritten();
}

void SchedulerController::on_pod(const Shared<Pod>& before, const Shared<Pod>& after) {
  const Pod& pod = after ? *after : *before;
  count_waiting(after, 1);
  count_waiting(before, -1);
  if (after && is_ours_to_place(pod)) {
    pods_.add(pod.meta.uid);
  } else if (before && needs_node(*before)) {
    forget(pod.meta.uid);  // It may have been ours until a sidecar took over just now.
  }
  for (const Shared<Pod>* version : {&before, &after}) {
    const std::optional<GroupId> group =
        *version ? find_group_id(**version, lister_) : std::nullopt;
    if (group && !(before && after && count_alike_in_group(*before, *after))) {
      requeue_pods_of(pod.meta.ns, *group);
    }
  }
  schedule_soon();
}

void SchedulerController::count_waiting(const Shared<Pod>& pod, std::int64_t change) {
  if (!pod || !needs_node(*pod) || pod->scheduler != stowage_scheduler) {
    return;
  }
  for (const std::string& id :
       {pod->meta.controller->uid, declares_group(*pod) ? pod_group_id_of(*pod) : ""}) {
    if (id.empty()) {
      continue;
    }
    const auto waiting = waiting_.try_emplace(controller_key(pod->meta.ns, id)).first;
    waiting->second.count += change;
    if (waiting->second.count == 0) {
      waiting_.erase(waiting);
    }
  }
}

void SchedulerController::on_reservation_change(const Uid& uid) {
  pods_.add(uid);
  // A member that has lost its node is queued before any other pod can take the capacity.
  const Shared<Pod> pod = context_.caches.pod(uid);
  if (pod && needs_node(*pod) && reservations_.of(uid).empty()) {
    if (const std::optional<Uid> group = find_group_id(*pod, lister_)) {
      controllers_.add(controller_key(pod->meta.ns, *group));
    }
  }
}

void SchedulerController::on_reservation_refused(const Uid& uid, const std::string& cause) {
  if (const Shared<Pod> pod = context_.caches.pod(uid);
      pod && is_ours_to_place(*pod) && !binder_.is_busy(uid)) {
    binder_.fail(pod, cause);
  }
}

void SchedulerController::on_bind_result(const Uid& pod, BindResult result) {
  if (result == BindResult::ReservationInDoubt) {
    reaper_.verify(pod);
  } else if (result == BindResult::ReservationUseless) {
    reaper_.fence(pod);
  }
  pods_.add(pod);
}

void SchedulerController::sync_pod(const Uid& uid) {
  schedule_soon();
  reaper_.enqueue(uid);
  const Shared<Pod> pod = context_.caches.pod(uid);
  if (!pod || !is_ours_to_place(*pod)) {
    return;
  }
  if (context_.stock->awaits_owner(*pod, context_.client.cluster_now())) {
    pods_.add_after(uid, 20ms);
  } else if (const std::optional<Uid> group = find_group_id(*pod, lister_)) {
    // A member that only has a new condition is no news to the others.
    if (!is_for_the_packer(uid) || !scheduler_.update(pod)) {
      requeue_pods_of(pod->meta.ns, *group);
    }
  } else if (const std::optional<PendingPod> pending = pending_pod_for(pod, lister_)) {
    advance(*pending, GroupState::Reserved);
  } else {
    forget(uid);
  }
}

// A controller's pods that name a group are synced with that group instead.
std::vector<Shared<Pod>> SchedulerController::list_pods_of(const std::string& key) {
  const auto [ns, id] = parse_key(key);
  std::vector<Shared<Pod>> pods = lister_.declared_members(id);
  if (pods.empty()) {
    pods = lister_.pods_of(ns, id);
    std::erase_if(pods, [this](const Shared<Pod>& pod) {
      if (declares_group(*pod) && needs_node(*pod)) {
        requeue_pods_of(pod->meta.ns, pod_group_id_of(*pod));
      }
      return declares_group(*pod);
    });
  }
  return pods;
}

// While members are being created or let through their gates, each would change what all the others
// say. So an obstacle is reported only once it has stayed the same for a moment.
bool SchedulerController::is_still_forming(const std::string& key, const PodGroup& group) {
  constexpr Duration time_to_form = 2s;
  const auto waiting = waiting_.find(key);
  if (waiting == waiting_.end()) {
    return false;
  }
  WaitingPods& pods = waiting->second;
  const SteadyTime now = context_.loop().steady_now();
  if (std::exchange(pods.obstacle, group.obstacle) != group.obstacle) {
    pods.obstacle_since = now;
  }
  const bool forming = !group.obstacle.empty() && now < pods.obstacle_since + time_to_form;
  if (forming) {
    controllers_.add_at(key, pods.obstacle_since + time_to_form);
  }
  return forming;
}

void SchedulerController::sync_pods_of(const std::string& key) {
  schedule_soon();
  const std::vector<Shared<Pod>> all = list_pods_of(key);
  if (const auto known = waiting_.find(key); known != waiting_.end()) {
    constexpr std::int64_t pods_per_millisecond = 20;
    known->second.quiet_until =
        context_.loop().steady_now() + Duration(std::ssize(all) / pods_per_millisecond);
  }
  std::vector<Shared<Pod>> waiting = all;
  std::erase_if(waiting, [&](const Shared<Pod>& pod) { return !is_ours_to_place(*pod); });
  const std::vector<std::optional<PendingPod>> pending = pending_pods_for(waiting, lister_);

  const auto is_reserved = [&](const Pod& member) {
    const Uid& uid = member.meta.uid;
    const std::vector<LiveReservation>& live = reservations_.of(uid);
    return !live.empty() && !reaper_.is_busy(uid) &&
           (binder_.is_busy(uid) || reservations_.is_stored(live.back()));
  };
  const auto first =
      std::ranges::find_if(pending, [](const auto& pod) { return pod && pod->group; });
  const PodGroup* gang = first == pending.end() ? nullptr : &*(*first)->group;
  const bool forming = gang != nullptr && is_still_forming(key, *gang);
  const GroupState group = gang != nullptr && !may_bind(*gang, all, is_reserved)
                               ? GroupState::Incomplete
                               : GroupState::Reserved;
  for (std::size_t at = 0; at < waiting.size(); ++at) {
    if (forming) {
      dequeue(waiting[at]->meta.uid);
    } else if (const std::optional<PendingPod>& next = pending[at]) {
      advance(*next, group);
    } else {
      forget(waiting[at]->meta.uid);
    }
  }
}

bool SchedulerController::is_ours_to_place(const Pod& pod) const {
  return needs_node(pod) && context_.in_charge_of(pod);
}

bool SchedulerController::is_for_the_packer(const Uid& pod) const {
  return reservations_.of(pod).empty() && !reservations_.is_assumed(pod) && !binder_.is_busy(pod) &&
         !binder_.backoff_until(pod);
}

bool SchedulerController::is_in_progress(const Pod& pod) const {
  return binder_.is_busy(pod.meta.uid) || ledgers_.is_reserving(pod_group_id_of(pod));
}

void SchedulerController::dequeue(const Uid& pod) {
  scheduler_.remove(pod);
  failures_.forget(pod);
  evictor_.forget(pod);
}

void SchedulerController::forget(const Uid& pod) {
  dequeue(pod);
  binder_.forget(pod);
}

}  // namespace stowage
