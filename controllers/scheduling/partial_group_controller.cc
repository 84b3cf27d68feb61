#include "controllers/scheduling/partial_group_controller.h"

#include <algorithm>

#include "controllers/client/write_batch.h"
#include "reconcilers/health/stage.h"
#include "reconcilers/scheduling/writes.h"
#include "reconcilers/write_limit.h"

namespace stowage {
namespace {

// A sync costs as much as the group has members, so their changes share one.
constexpr Duration group_sync_delay = 200ms;

std::vector<LostMember> list_lost(const std::map<Uid, LostMember>& lost) {
  std::vector<LostMember> list;
  list.reserve(lost.size());
  for (const auto& [uid, member] : lost) {
    list.push_back(member);
  }
  return list;
}

}  // namespace

PartialGroupController::PartialGroupController(Context& context, std::function<void()> on_synced)
    : context_(context),
      lister_(context.lister()),
      on_synced_(std::move(on_synced)),
      losses_(context.environment, std::bind_front(&PartialGroupController::keep_rooms, this)),
      worker_(context.environment, std::bind_front(&PartialGroupController::sync, this)) {
  context.caches.subscribe<Pod>(std::bind_front(&PartialGroupController::on_pod, this));
}

// Failed pods stay in the API, so a new leader keeps their room too. Deleted ones are forgotten.
void PartialGroupController::set_active(bool active) {
  for (const auto& [id, item] : worker_.items()) {
    context_.cluster.keep_room(id, {});
  }
  losses_.set_open(active);
  worker_.set_active(active);
  if (!active) {
    return;
  }
  std::vector<Shared<Pod>> members = context_.caches.declared_members();
  for (const Shared<Job>& job : context_.caches.all<Job>()) {
    if (job->spec.gang && job->status.active > 0) {
      std::ranges::copy(lister_.pods_of(job->meta.ns, job->meta.uid), std::back_inserter(members));
      context_.caches.settled_pods().add_relevant(*job, members);
    }
  }
  const WallTime now = context_.client.cluster_now();
  for (const Shared<Pod>& member : members) {
    if (const Worker::ItemPtr item = track(member)) {
      if (is_lost_member(*member)) {
        item->state.lost.try_emplace(member->meta.uid,
                                     LostMember{member, std::min(end_time(*member), now)});
      }
      losses_.add(item->key);
    }
  }
}

PartialGroupController::Worker::ItemPtr PartialGroupController::track(const Shared<Pod>& member) {
  const std::optional<GroupId> id =
      context_.in_charge_of(*member) ? find_group_id(*member, lister_) : std::nullopt;
  Worker::ItemPtr item = id ? worker_.item(*id) : nullptr;
  if (item) {
    item->state.member = member;
  }
  return item;
}

void PartialGroupController::on_pod(const Shared<Pod>& before, const Shared<Pod>& after) {
  const Shared<Pod>& pod = after ? after : before;
  if (!worker_.active() || !group_ref_of(*pod)) {
    return;
  }
  const bool had_room = before && before->bound() && !before->terminal();
  if (had_room && (!after || is_lost_member(*after))) {
    if (const Worker::ItemPtr item = track(pod)) {
      // The deadline runs from when its room has come free.
      item->state.lost[pod->meta.uid] = {pod, context_.client.cluster_now()};
      losses_.add(item->key);
    }
  } else if (declares_group(*pod) && !pod->bound() && is_marked_unschedulable(*pod)) {
    if (const Worker::ItemPtr item = track(pod)) {
      losses_.add_after(item->key, group_sync_delay);
    }
  } else if (const GroupId id = pod_group_id_of(*pod); worker_.find(id)) {
    losses_.add_after(id, group_sync_delay);
  }
}

Duration PartialGroupController::deadline_of(const Pod& member) const {
  return time_to_become_whole(member, lister_, context_.settings().health);
}

void PartialGroupController::keep_rooms(const GroupId& id) {
  on_synced_();
  const Worker::ItemPtr item = worker_.find(id);
  const Shared<Pod> member = item ? item->state.member : nullptr;
  const std::optional<GroupView> view =
      member && context_.in_charge_of(*member) ? find_group(*member, lister_) : std::nullopt;
  if (!view || count_lacking(*view) == 0) {
    context_.cluster.keep_room(id, {});
    worker_.forget(id);
    return;
  }
  const WallTime now = context_.client.cluster_now();
  RoomsToKeep kept = find_rooms_to_keep(*view, list_lost(item->state.lost), context_.cluster,
                                        deadline_of(*member), now);
  context_.cluster.keep_room(id, std::move(kept.rooms));
  if (kept.wake_at) {
    losses_.add_after(id, *kept.wake_at - now + 1ms);
  }
  // A gang Job's own reconciler decides when its members go.
  if (declares_group(*member)) {
    worker_.add(id);
  }
}

void PartialGroupController::sync(const GroupId& id) {
  const Worker::ItemPtr item = worker_.find(id);
  // A worker that turns active queues every key that it knows, those of gang Jobs too.
  if (!item || !item->state.member || !declares_group(*item->state.member) ||
      !context_.in_charge_of(*item->state.member)) {
    return;
  }
  const GroupView view = find_group(*item->state.member, lister_).value_or(GroupView());
  if (item->state.retry.waiting(context_.loop().steady_now())) {
    worker_.add_at(id, item->state.retry.next_try());
  } else if (auto survivors = find_preemption_survivors(view, list_lost(item->state.lost));
             !survivors.empty()) {
    delete_members(id, std::move(survivors),
                   {EventType::Normal, "Preempted",
                    "Its pod group was preempted below its minimum, so it leaves whole"});
  } else if (auto overdue = find_overdue_members(*item, view); !overdue.empty()) {
    delete_members(id, std::move(overdue),
                   {EventType::Warning, "GangReleased",
                    "Its pod group has long held nodes without being whole; it gives them up and "
                    "waits for room for all"});
  }
}

std::vector<Shared<Pod>> PartialGroupController::find_overdue_members(Worker::Item& item,
                                                                      const GroupView& view) {
  State& state = item.state;
  const SteadyTime now = context_.loop().steady_now();
  const Duration deadline = deadline_of(*state.member);
  state.stalled_since =
      is_stalled(view) ? std::optional(state.stalled_since.value_or(now)) : std::nullopt;
  state.overdue = state.stalled_since && now >= *state.stalled_since + deadline;
  if (state.stalled_since) {
    // Once it is overdue, it is looked at again for other groups that have come to be so too.
    worker_.add_at(item.key, state.overdue ? now + std::min<Duration>(deadline, 30s)
                                           : *state.stalled_since + deadline);
  }
  if (!state.overdue) {
    return {};
  }
  std::vector<GroupView> others;
  for (const auto& [id, other] : worker_.items()) {
    std::optional<GroupView> theirs = other->state.overdue && id != item.key
                                          ? find_group(*other->state.member, lister_)
                                          : std::nullopt;
    if (theirs) {
      others.push_back(*std::move(theirs));
    }
  }
  return find_members_to_release(view, !state.lost.empty(), others, context_.cluster, lister_);
}

void PartialGroupController::delete_members(const GroupId& id, std::vector<Shared<Pod>> members,
                                            const Event& event) {
  members.resize(std::min(members.size(), max_writes_per_step));
  const auto on_done = [this, item = worker_.begin(id), members,
                        event](const std::vector<FailedWrite>& failures) {
    for (const Shared<Pod>& member : members) {
      if (const Shared<Pod> now = context_.caches.pod(member->meta.uid); !now || !now->active()) {
        context_.events.record(any_version_of(*member), event);
      }
    }
    if (!failures.empty()) {
      item->state.retry.note_failure(context_.environment, Operation::Delete,
                                     target_of(failures.front().write).key.text(),
                                     failures.front().error);
    }
    item->dirty = true;
    worker_.finish(*item);
  };
  write_in_stages(context_.client, RequestPriority::Pods,
                  preempt(members, context_.loop().wall_now(), event.message), on_done);
}

}  // namespace stowage
