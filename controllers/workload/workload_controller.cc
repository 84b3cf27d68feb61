#include "controllers/workload/workload_controller.h"

#include <algorithm>

#include "controllers/exception_events.h"
#include "controllers/pull/pull_ahead_controller.h"
#include "controllers/repack/repack_controller.h"
#include "controllers/runtime/pace.h"
#include "controllers/sample_audit.h"
#include "model/text.h"
#include "reconcilers/deployment/reconcile.h"
#include "reconcilers/job/reconcile.h"
#include "reconcilers/status_messages.h"

namespace stowage {
namespace {

// Each pod that changes would otherwise cost a status write of its own.
constexpr Duration min_time_between_status_writes = 200ms;

const Selector& selector_of(const Deployment& deployment) { return deployment.spec.selector; }

// Whether `status` would only put back the messages that another instance has since replaced with
// its own.
template <class Status>
bool only_restores_messages(Status status, Status stored, std::uint64_t written_hash) {
  std::ignore = take_messages(stored);
  return stable_hash(take_messages(status)) == written_hash && status == stored;
}

std::optional<Backoff> backoff_of(const Retry& retry, const WorkloadClock& clock) {
  std::optional<Backoff> backoff = retry.backoff();
  if (backoff) {
    backoff->next_try = clock.at(retry.next_try());
  }
  return backoff;
}

template <class T>
void keep_matching(std::vector<Shared<T>>& objects, const Selector& selector) {
  std::erase_if(objects, [&](const Shared<T>& object) {
    return selector.requirements.empty() || !selector.matches(object->meta.labels);
  });
}

Duration min_ready_in(const Deployment& deployment) { return deployment.spec.min_ready; }
Duration min_ready_in(const Job& /*job*/) { return 0s; }

}  // namespace

template <class Workload>
WorkloadController<Workload>::WorkloadController(
    Context& context, std::function<void(const NodeFailureReport&)> on_node_failure)
    : context_(context),
      on_node_failure_(std::move(on_node_failure)),
      worker_(context.environment, std::bind_front(&WorkloadController::sync, this),
              std::bind_front(&WorkloadController::on_exception, this)),
      pod_changes_(context.environment,
                   std::bind_front(&WorkloadController::apply_pod_changes, this),
                   std::bind_front(&WorkloadController::on_exception, this)),
      creates_(context.loop(), std::bind_front(&WorkloadController::enqueue, this)),
      clock_steps_(context, [this] { enqueue_all(); }) {
  subscribe();
  if constexpr (Workload::kind == Kind::Deployment) {
    context.caches.subscribe<Job>([this](const Shared<Job>& before, const Shared<Job>& after) {
      enqueue_owner_of((before && before->meta.controller) || !after ? before->meta : after->meta);
    });
    stock_pods_.emplace(context.caches, [this](const ObjectKey& key) {
      if (worker_.find(key.text())) {
        worker_.add(key.text());
      }
    });
  }
}

template <class Workload>
void WorkloadController<Workload>::set_active(bool active) {
  // A sample is kept current only while its workload is reconciled.
  for (const auto& [key, item] : worker_.items()) {
    if (!active || !context_.in_charge_of(parse_key(key).ns)) {
      item->state.pods.reset();
      item->state.watched_since.reset();
    }
  }
  worker_.set_active(active);
  pod_changes_.set_open(active);
  enqueue_all();
  clock_steps_.set_active(active);
}

template <class Workload>
void WorkloadController<Workload>::subscribe() {
  Caches& caches = context_.caches;
  caches.subscribe<Workload>([this](const auto& before, const auto& after) {
    if (after) {
      worker_.add(after->meta.key().text());
    } else {
      worker_.forget(before->meta.key().text());
      worker_.forget_timer(before->meta.key().text());
      creates_.forget(before->meta.key());
    }
  });
  for (const Kind kind : {Kind::Pod, Kind::ControllerRevision}) {
    const auto notify_owner =
        std::bind_front(kind == Kind::Pod ? &WorkloadController::on_pod_change
                                          : &WorkloadController::enqueue_owner_of,
                        this);
    caches.of(kind).subscribe(
        [this, notify_owner](const AnyObject& before, const AnyObject& after) {
          if (before) {
            notify_owner(before.meta());
          }
          if (after && after.meta().controller) {
            notify_owner(after.meta());
          } else if (after && (!before || before.meta().controller ||
                               before.meta().labels != after.meta().labels)) {
            enqueue_adopters_of(after.meta());
          }
        });
  }
  caches.subscribe<PodEvent>(std::bind_front(&WorkloadController::on_pod_event, this));
  caches.subscribe<Node>([this](const Shared<Node>& before, const Shared<Node>& after) {
    if (worker_.active() && (!before || !after || before->ready != after->ready)) {
      enqueue_owners_on((after ? after : before)->meta.name);
    }
  });
}

template <class Workload>
void WorkloadController<Workload>::enqueue_all() {
  for (const Shared<Workload>& workload : context_.caches.all<Workload>()) {
    worker_.add(workload->meta.key().text());
  }
}

template <class Workload>
void WorkloadController<Workload>::enqueue_owners_on(const std::string& node) {
  for (const AssignedPod& assigned : context_.cluster.assigned_pods(node)) {
    if (assigned.pod) {
      enqueue_owner_of(assigned.pod->meta);
    }
  }
}

template <class Workload>
void WorkloadController<Workload>::enqueue_owner_of(const ObjectMeta& owned) {
  if (owned.controller && owned.controller->is(Workload::kind)) {
    worker_.add(ObjectKey{owned.ns, owned.controller->name}.text());
  }
}

template <class Workload>
void WorkloadController<Workload>::enqueue_adopters_of(const ObjectMeta& orphan) {
  const std::string prefix = orphan.ns + '/';
  for (auto item = worker_.items().lower_bound(prefix);
       item != worker_.items().end() && item->first.starts_with(prefix); ++item) {
    const auto workload = context_.caches.find<Workload>(parse_key(item->first));
    if (workload && selector_of(*workload).matches(orphan.labels)) {
      worker_.add(item->first);
    }
  }
}

// Null unless the pod's controller is a workload of this kind that is sampled.
template <class Workload>
SampledPods* WorkloadController<Workload>::sample_with(const ObjectMeta& pod) const {
  const typename Worker::ItemPtr item =
      pod.controller && pod.controller->is(Workload::kind)
          ? worker_.find(ObjectKey{pod.ns, pod.controller->name}.text())
          : nullptr;
  return item ? item->state.pods.get() : nullptr;
}

template <class Workload>
void WorkloadController<Workload>::on_pod_change(const ObjectMeta& pod) {
  if (SampledPods* sampled = sample_with(pod)) {
    sampled->note_change(pod.uid);
    pod_changes_.add(ObjectKey{pod.ns, pod.controller->name}.text());
  } else {
    enqueue_owner_of(pod);
  }
}

template <class Workload>
void WorkloadController<Workload>::on_pod_event(const Shared<PodEvent>& before,
                                                const Shared<PodEvent>& after) {
  const Shared<Pod> pod = context_.caches.pod((after ? after : before)->pod);
  if (pod && after) {
    on_pod_change(pod->meta);
  } else if (SampledPods* sampled = pod ? sample_with(pod->meta) : nullptr) {
    sampled->note_change(pod->meta.uid);  // An Event that expires is worth no reconcile.
  }
}

// A change that leaves the reconciler's input as it was costs no reconcile.
template <class Workload>
void WorkloadController<Workload>::apply_pod_changes(const std::string& key) {
  const typename Worker::ItemPtr item = worker_.find(key);
  if (!item || !item->state.pods) {
    worker_.add(key);
    return;
  }
  const WorkloadClock& clock = item->state.clock;
  const WallTime now = clock.at(context_.loop().steady_now());
  // After a step of the server's clock, a new pod's times can be read only with the new offset,
  // which a reconcile works out.
  if (has_stepped(context_.client.cluster_now(), now - clock.offset()) ||
      item->state.pods->apply_changes(now)) {
    worker_.add(key);
  } else {
    schedule_recount(*item);
  }
}

template <class Workload>
void WorkloadController<Workload>::on_exception(const std::string& key, const std::string& cause) {
  if (const typename Worker::ItemPtr item = worker_.find(key)) {
    item->state.pods.reset();  // It may have missed a change.
  }
  record_on(context_, Workload::kind)(key, cause);
}

template <class Workload>
void WorkloadController<Workload>::sync(const std::string& key) {
  const auto workload = context_.caches.find<Workload>(parse_key(key));
  if (!workload || !context_.in_charge_of(workload->meta.ns)) {
    return;
  }
  const typename Worker::ItemPtr item = worker_.item(key);
  WorkloadState& state = item->state;
  const SteadyTime start = context_.loop().steady_now();
  if (start < state.quiet_until) {
    worker_.add_at(key, state.quiet_until);
    return;
  }
  state.watched_since = state.watched_since.value_or(start);
  if (!state.generation) {
    state.writes.name_seed = context_.environment.random();
  }
  if (std::exchange(state.generation, workload->meta.generation) != workload->meta.generation) {
    state.writes.retries.clear();  // The new spec may be the fix.
  }
  state.clock.synchronize(cluster_clock_origin(context_), running_clock_offset(*workload));
  state.clock.catch_up(context_.loop().steady_now(), latest_deadline_start(*workload));
  const WallTime now = state.clock.at(context_.loop().steady_now());

  worker_.forget_timer(key);
  update_sample(*workload, state, now);
  Result result = decide(*item, workload, now);
  state.reported_pod = result.reported_pod;

  if (result.wake_at) {
    worker_.add_after(key, std::max(*result.wake_at - now, 0ms) + 1ms);
  }
  drop_writes_in_backoff(key, state.writes, result.writes);
  for (NodeFailureReport& report : result.node_failures) {
    report = on_cluster_clock(std::move(report), state.clock.offset());
  }
  apply(item, workload, std::move(result));
  state.quiet_until = end_of_rest(start, context_.loop().steady_now());
}

template <class Workload>
void WorkloadController<Workload>::update_sample(const Workload& workload, WorkloadState& state,
                                                 WallTime now) const {
  const std::size_t size = context_.settings().sampling.size;
  const ObjectMeta& meta = workload.meta;
  const SampledPods::Basis basis{meta.ns, meta.uid, selector_of(workload), min_ready_in(workload),
                                 size};
  if (state.pods && (!state.pods->is_valid_for(basis) || state.pods->sample().size() <= size)) {
    state.pods.reset();
  }
  if (!state.pods && context_.caches.pods_of(meta.ns, meta.uid).size() > size) {
    state.pods = std::make_unique<SampledPods>(context_.caches, state.clock, basis, now);
  }
}

// What health makes of a pod depends on its siblings, so a sample can miss a reason to act.
template <class Workload>
void WorkloadController<Workload>::schedule_recount(typename Worker::Item& item) {
  WorkloadState& state = item.state;
  if (!state.pods->sample().any_judged()) {
    state.recount_at.reset();
    return;
  }
  const SteadyTime due = state.recount_at.value_or(context_.loop().steady_now() +
                                                   context_.settings().sampling.recount_within);
  state.recount_at = due;
  worker_.add_at(item.key, due);
}

// Reconciles on a sample of the pods if that will do, and else on all of them.
template <class Workload>
typename WorkloadController<Workload>::Result WorkloadController<Workload>::decide(
    typename Worker::Item& item, const Shared<Workload>& workload, WallTime now) {
  WorkloadState& state = item.state;
  const ObjectMeta& meta = workload->meta;
  const std::string spare = context_.repack != nullptr ? context_.repack->spare_pod_of(meta) : "";
  const auto recount = [&] {
    std::vector<Shared<Pod>> pods = context_.caches.pods_of(meta.ns, meta.uid);
    std::erase_if(pods, [&](const Shared<Pod>& pod) { return pod->meta.name == spare; });
    return reconcile(observe(workload, state, std::move(pods), now), now);
  };
  if (state.pods && spare.empty() &&
      context_.loop().steady_now() < state.recount_at.value_or(SteadyTime::max())) {
    const Observed<Workload> observed = observe_sample(workload, state, now);
    Result result = reconcile(observed, now);
    if (!needs_all_pods(observed, result, now)) {
      if (SampleAudit* audit = context_.environment.audit) {
        audit->compare(observed.omitted, result, recount());
      }
      if (!observed.omitted.empty()) {
        schedule_recount(item);
      }
      return result;
    }
  }
  state.recount_at.reset();
  return recount();
}

template <class Workload>
Observed<Workload> WorkloadController<Workload>::observe_sample(const Shared<Workload>& workload,
                                                                WorkloadState& state,
                                                                WallTime now) const {
  PodSample::Selection selection =
      state.pods->select(workload->status.health, state.reported_pod, now);
  if constexpr (Workload::kind == Kind::Job) {
    selection.omitted.pods = state.pods->sample().omitted_from(selection);
  }
  // The sample holds the pods with their times restated, and `observe` takes them as cached.
  for (Shared<Pod>& pod : selection.pods) {
    pod = context_.caches.pod(pod->meta.uid);
  }
  std::erase(selection.pods, nullptr);  // One whose ownerReference has a wrong name goes unseen.
  Observed<Workload> observed = observe(workload, state, std::move(selection.pods), now);
  observed.omitted = std::move(selection.omitted);
  return observed;
}

template <class Workload>
Observed<Workload> WorkloadController<Workload>::observe(const Shared<Workload>& workload,
                                                         WorkloadState& state,
                                                         std::vector<Shared<Pod>> pods,
                                                         WallTime now) const {
  const Caches& caches = context_.caches;
  const ObjectMeta& meta = workload->meta;
  Observed<Workload> observed{
      .workload = workload,
      .orphans = caches.ownerless_pods(meta.ns),
      .revisions = caches.ownerless_revisions(meta.ns),
      .cluster = &context_.cluster,
      .default_health = context_.settings().health,
      .default_strategy = context_.settings().placement_strategy,
      .clock_offset = state.clock.offset(),
      .watched_since = state.clock.at(state.watched_since.value()),
      .stock_namesake_pods = stock_pods_ ? stock_pods_->of(meta.key()) : 0,
      .create_backoff = backoff_of(state.writes.retries[Operation::Create], state.clock),
      .delete_backoff = backoff_of(state.writes.retries[Operation::Delete], state.clock),
      .name_seed = state.writes.name_seed};
  observed.pods.swap(pods);
  if constexpr (Workload::kind == Kind::Job) {
    caches.settled_pods().add_relevant(*workload, observed.pods);
  } else {
    observed.checks = caches.jobs_of(meta.ns, meta.uid);
    observed.check_backoff = backoff_of(state.writes.retries[Operation::Check], state.clock);
    observed.pulls = context_.pulls != nullptr ? context_.pulls->progress_of(workload) : nullptr;
  }
  const Selector& selector = selector_of(*workload);
  keep_matching(observed.orphans, selector);
  keep_matching(observed.revisions, selector);
  const auto owned = caches.revisions_of(meta.ns, meta.uid);
  observed.revisions.insert(observed.revisions.begin(), owned.begin(), owned.end());
  for (const Shared<Pod>& pod : observed.pods) {
    if (auto events = caches.events_of(*pod); !events.empty()) {
      observed.events[pod->meta.uid] = std::move(events);
    }
  }
  // In one call, since the clock forgets the pods that it is not given.
  const auto owned_count = std::ssize(observed.pods);
  observed.pods.insert(observed.pods.end(), observed.orphans.begin(), observed.orphans.end());
  state.clock.restate(observed.pods, observed.events, now);
  observed.orphans.assign(observed.pods.begin() + owned_count, observed.pods.end());
  observed.pods.erase(observed.pods.begin() + owned_count, observed.pods.end());
  return observed;
}

// A back-off holds back only the operation that failed, and what must follow it on the same object.
template <class Workload>
void WorkloadController<Workload>::drop_writes_in_backoff(const std::string& key,
                                                          WriteHistory& history,
                                                          std::vector<Write>& writes) {
  const SteadyTime now = context_.loop().steady_now();
  for (auto& [operation, retry] : history.retries) {
    const bool wanted =
        operation == Operation::Status ||
        std::any_of(writes.begin(), writes.end(),
                    [op = operation](const Write& write) { return operation_of(write) == op; });
    if (retry.waiting(now)) {
      worker_.add_at(key, retry.next_try());
    } else if (retry.backoff() && !wanted) {
      retry = {};
      worker_.add(key);
    }
  }
  std::set<ObjectKey> held;
  std::erase_if(writes, [&](const Write& write) {
    if (history.retries[operation_of(write)].waiting(now)) {
      held.insert(target_of(write).key);
    }
    return !held.empty() && held.contains(target_of(write).key);
  });
}

// Starts the writes, unless the status has to wait. Then a later reconcile decides them again.
template <class Workload>
void WorkloadController<Workload>::apply(const typename Worker::ItemPtr& item,
                                         const Shared<Workload>& workload, Result result) {
  WriteHistory& history = item->state.writes;
  const bool writes_status =
      result.status != workload->status &&
      !only_restores_messages(result.status, workload->status, history.status_messages_hash);
  if (writes_status) {
    const bool can_wait = result.writes.empty() && result.new_events.empty() &&
                          result.status.observed_generation == workload->status.observed_generation;
    const SteadyTime due = std::max(
        history.retries[Operation::Status].next_try(),
        can_wait ? history.status_written_at + min_time_between_status_writes : SteadyTime());
    if (context_.loop().steady_now() < due) {
      worker_.add_at(item->key, due);
      return;
    }
  }
  const bool was_limited = limit_writes(result.writes);
  const CreateBudget::Grant grant = creates_.limit(workload->meta.key(), result.writes);
  // A workload that is left with nothing to write is called when it is its turn.
  const bool has_more = !result.writes.empty() && (was_limited || grant.creates < grant.wanted);
  const auto on_done = [this, busy = worker_.begin(item->key), grant, has_more,
                        seed = history.name_seed](bool requeue) {
    if (grant.creates < grant.wanted) {
      // The creates that were left out may be repeats, which must keep their names.
      busy->state.writes.name_seed = seed;
    }
    busy->retry = {};
    busy->dirty = busy->dirty || requeue || has_more;
    worker_.finish(*busy);
  };
  const auto writer = std::make_shared<ResultWriter<Workload>>(
      context_, workload, std::move(result), history,
      typename ResultWriter<Workload>::Callbacks{on_node_failure_, on_done});
  if (writes_status) {
    writer->start();
  } else {
    writer->start_after_status();
  }
}

template class WorkloadController<Deployment>;
template class WorkloadController<Job>;

}  // namespace stowage
