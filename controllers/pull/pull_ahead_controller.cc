#include "controllers/pull/pull_ahead_controller.h"

#include <algorithm>
#include <array>

#include "controllers/repack/repack_controller.h"
#include "controllers/runtime/pace.h"
#include "controllers/stock/stock_watches.h"
#include "controllers/workload/clock_step_watch.h"
#include "model/image.h"
#include "reconcilers/pull/pull_limits.h"

namespace stowage {
namespace {

constexpr std::array pulling_kinds{Kind::Deployment, Kind::Job, Kind::StockDeployment,
                                   Kind::StatefulSet, Kind::DaemonSet};

// The last successors are placed after the last old pod has gone.
constexpr Duration time_to_keep_hints = 30s;

std::string pull_key(const std::string& ns, std::string_view uid) {
  return ns + '/' + std::string(uid);
}

std::string key_of_pull_pod(const Pod& pod) {
  return is_pull_pod(pod) ? pull_key(pod.meta.ns, pod.meta.labels.get(pull_for_label).value_or(""))
                          : "";
}

std::string key_of_replica_set(const ReplicaSet& set) {
  return set.meta.controller ? pull_key(set.meta.ns, set.meta.controller->uid) : "";
}

// A demand sets no other field of its request.
bool preview_alike(const CreatePod& one, const CreatePod& other) {
  return one.key == other.key && one.owner == other.owner && one.labels == other.labels &&
         one.dra_resources == other.dra_resources && one.pod_template.json &&
         other.pod_template.json && *one.pod_template.json == *other.pod_template.json;
}

}  // namespace

PullAheadController::PullAheadController(Context& context,
                                         std::function<void(const ObjectKey&)> on_progress)
    : context_(context),
      on_progress_(std::move(on_progress)),
      worker_(context.environment, std::bind_front(&PullAheadController::sync, this)),
      pull_pods_(key_of_pull_pod),
      replica_sets_(key_of_replica_set) {
  Caches& caches = context.caches;
  for (const Kind kind : pulling_kinds) {
    caches.of(kind).subscribe(std::bind_front(&PullAheadController::on_workload, this));
  }
  caches.subscribe<Pod>(std::bind_front(&PullAheadController::on_pod, this));
  caches.subscribe<ReplicaSet>([this](const auto& before, const auto& after) {
    replica_sets_.update(before, after);
    if (const std::string key = key_of_replica_set(after ? *after : *before); worker_.find(key)) {
      worker_.add(key);
    }
  });
  caches.subscribe<PodEvent>([this](const auto& /*before*/, const Shared<PodEvent>& event) {
    if (const Shared<Pod> pod = event ? context_.caches.pod(event->pod) : nullptr) {
      wake_workload_of(*pod);
    }
  });
  caches.subscribe<Node>([this](const Shared<Node>& before, const Shared<Node>& after) {
    if (!before || !after || before->ready != after->ready || before->cordoned != after->cordoned) {
      wake_if([](const State& state) { return state.progress != nullptr; });
    }
  });
}

void PullAheadController::set_active(bool active) {
  for (const auto& [key, item] : worker_.items()) {
    item->state.basis.clear();  // Another instance may act until the next plan.
  }
  worker_.set_active(active);
  if (!active) {
    return;
  }
  for (const Kind kind : pulling_kinds) {
    context_.caches.of(kind).for_each(
        [&](const AnyObject& workload) { on_workload({}, workload); });
  }
  for (const auto& [key, count] : pull_pod_counts_) {
    worker_.add(key);
  }
}

Shared<PullProgress> PullAheadController::progress_of(const Shared<Deployment>& deployment) {
  const AnyObject workload(deployment);
  const std::string basis = basis_of(workload);
  if (basis.empty()) {
    return nullptr;
  }
  const Worker::ItemPtr item = track(workload);
  if (item->state.basis != basis) {
    std::ignore = plan(*item, workload);
    worker_.add(item->key);
  }
  return item->state.progress;
}

void PullAheadController::review_pull_pods_of(const ObjectRef& workload) {
  if (const std::string key = pull_key(workload.key.ns, workload.uid);
      pull_pod_counts_.contains(key)) {
    worker_.add(key);
  }
}

std::string PullAheadController::basis_of(const AnyObject& workload) const {
  std::string basis = workload ? pull_basis_of(workload) : "";
  if (basis.empty()) {
    return basis;
  }
  const std::string& ns = workload.meta().ns;
  const bool is_stock = names_of(workload.kind()).api_version != stowage_api_version;
  const bool pulls = context_.environment.preview_pod && context_.in_charge_of(ns) &&
                     (!is_stock || context_.stock->is_enabled(ns)) &&
                     wants_pull_ahead(workload, context_.settings().pull_ahead);
  return pulls ? basis : "";
}

PullAheadController::Worker::ItemPtr PullAheadController::track(const AnyObject& workload) {
  Worker::ItemPtr item = worker_.item(pull_key(workload.meta().ns, workload.meta().uid));
  item->state.kind = workload.kind();
  item->state.name = workload.meta().name;
  return item;
}

void PullAheadController::on_workload(const AnyObject& before, const AnyObject& after) {
  if (!worker_.active()) {
    return;
  }
  const ObjectMeta& meta = (after ? after : before).meta();
  if (!basis_of(after).empty()) {
    worker_.add(track(after)->key);
  } else if (const std::string key = pull_key(meta.ns, meta.uid); worker_.find(key)) {
    worker_.add(key);
  }
}

void PullAheadController::on_pod(const Shared<Pod>& before, const Shared<Pod>& after) {
  pull_pods_.update(before, after);
  for (const auto& [pod, change] : {std::pair(&after, 1), std::pair(&before, -1)}) {
    if (const std::string key = *pod ? key_of_pull_pod(**pod) : ""; !key.empty()) {
      pull_pod_counts_[key] += change;
      if (pull_pod_counts_[key] == 0) {
        pull_pod_counts_.erase(key);
      }
      worker_.add(key);
    }
  }
  if (!worker_.active() || worker_.items().empty()) {
    return;
  }
  wake_workload_of(after ? *after : *before);
  if (!after && is_pull_pod(*before)) {
    wake_if([](const State& state) { return state.waits_for_turn; });
  } else if (before && after && after->terminating() && !before->terminating()) {
    // It may be leaving a node whose room is saved for a gang.
    wake_if([](const State& state) { return state.kind == Kind::Job; });
  }
}

void PullAheadController::wake_workload_of(const Pod& pod) {
  if (worker_.items().empty()) {
    return;
  }
  const Shared<ReplicaSet> set = context_.caches.owner_of<ReplicaSet>(pod.meta);
  const ObjectMeta& owned = set ? set->meta : pod.meta;
  const std::string key =
      owned.controller ? pull_key(owned.ns, owned.controller->uid) : key_of_pull_pod(pod);
  if (const Worker::ItemPtr item = worker_.find(key); item && !item->state.has_nothing_to_pull) {
    worker_.add(key);
  }
}

void PullAheadController::wake_if(const std::function<bool(const State&)>& test) {
  for (const auto& [key, item] : worker_.items()) {
    if (test(item->state)) {
      worker_.add(key);
    }
  }
}

void PullAheadController::sync(const std::string& key) {
  const Worker::ItemPtr item = worker_.item(key);
  State& state = item->state;
  const SteadyTime start = context_.loop().steady_now();
  if (start < state.quiet_until) {
    worker_.add_at(key, state.quiet_until);
    return;
  }
  worker_.forget_timer(key);
  const std::string ns = parse_key(key).ns;
  AnyObject workload = context_.caches.of(state.kind).find({ns, state.name});
  if (workload && pull_key(ns, workload.meta().uid) != key) {
    workload = {};
  }
  PullPlan next = plan(*item, workload);
  state.quiet_until = end_of_rest(start, context_.loop().steady_now());
  if (!context_.in_charge_of(ns) || (next.creates.empty() && next.deletes.empty())) {
    rest(*item, !state.basis.empty());
  } else {
    carry_out(item, std::move(next));
  }
}

// Takes over all of the plan but its writes.
PullPlan PullAheadController::plan(Worker::Item& item, const AnyObject& workload) {
  State& state = item.state;
  state.clock.synchronize(cluster_clock_origin(context_), state.clock.offset());
  const std::string basis = basis_of(workload);
  if (std::exchange(state.basis, basis) != basis) {
    state.has_nothing_to_pull = false;
  }
  std::optional<PullPlan> planned =
      basis.empty() || state.has_nothing_to_pull ? std::nullopt : plan_demand(item, workload);
  const Shared<PullProgress> before =
      std::exchange(state.progress, planned ? share(planned->progress) : nullptr);
  if (workload && state.kind == Kind::Deployment &&
      (before && planned ? !reads_alike(*before, planned->progress) : before != state.progress)) {
    on_progress_(workload.meta().key());
  }
  if (planned) {
    set_hints(state, std::move(planned->hints));
  } else {
    planned.emplace();
    for (const Shared<Pod>& pod : pull_pods_[item.key]) {
      if (!pod->terminating() && (context_.repack == nullptr || !context_.repack->uses(*pod))) {
        planned->deletes.push_back(
            {pod, is_past_pulls(*pod) ? PullOutcome::Pulled : PullOutcome::Cancelled});
      }
    }
  }
  const bool frees_turns = planned->wanted < state.wanted || planned->idle > state.idle;
  state.wanted = planned->wanted;
  state.idle = planned->idle;
  state.waits_for_turn = planned->waits_for_turn;
  if (frees_turns) {
    wake_if([&](const State& other) { return other.waits_for_turn && &other != &state; });
  }
  return *std::move(planned);
}

TemplatePod PullAheadController::preview(State& state, const CreatePod& request) const {
  if (!state.preview || !preview_alike(state.preview->request, request)) {
    state.preview = Preview{request, context_.environment.preview_pod(request)};
  }
  return state.preview->pod;
}

std::optional<PullPlan> PullAheadController::plan_demand(Worker::Item& item,
                                                         const AnyObject& workload) {
  State& state = item.state;
  const Caches& caches = context_.caches;
  const ObjectMeta& meta = workload.meta();
  const WallTime now = state.clock.at(context_.loop().steady_now());
  const std::optional<PullDemand> demand = pull_demand_of(
      workload,
      {.cluster = context_.cluster,
       .preview = [&](const CreatePod& request) { return preview(state, request); },
       .pods_of = [&](const Uid& owner) { return caches.pods_of(meta.ns, owner); },
       .revisions_of = [&](const Uid& owner) { return caches.revisions_of(meta.ns, owner); },
       .replica_sets_of = [&](const Uid& owner) { return replica_sets_[pull_key(meta.ns, owner)]; },
       .default_health = context_.settings().health,
       .default_strategy = context_.settings().placement_strategy},
      now);
  state.has_nothing_to_pull = demand && demand->template_pod.images.empty();
  if (!demand || state.has_nothing_to_pull) {
    return std::nullopt;
  }

  std::vector<Shared<Pod>> pull_pods = pull_pods_[item.key];
  EventsByPod events;
  for (const std::vector<Shared<Pod>>& pods : {std::cref(pull_pods), std::cref(demand->updated)}) {
    for (const Shared<Pod>& pod : pods) {
      if (!is_past_pulls(*pod)) {
        events[pod->meta.uid] = caches.events_of(*pod);
      }
    }
  }
  state.clock.restate(pull_pods, events, now);
  if (state.memory.revision != demand->revision) {
    state.failed_creates = 0;
    set_hints(state, {{demand->revision, {.counts_small_images = demand->goes_back}}});
  }
  PullPlan planned = plan_pulls({workload.kind(), meta, *demand, pull_pods, events,
                                 context_.cluster, allowance_of(item, pull_pods.size())},
                                std::move(state.memory), now);
  state.memory = std::move(planned.memory);
  if (planned.event) {
    context_.events.record({workload.kind(), meta.key(), meta.uid}, *planned.event);
  }
  if (planned.wake_at) {
    worker_.add_after(item.key, std::max(*planned.wake_at - now, 0ms) + 1ms);
  }
  return planned;
}

// The pull pods of other instances' namespaces count too.
std::int64_t PullAheadController::allowance_of(const Worker::Item& item,
                                               std::size_t own_pods) const {
  std::int64_t others_under_way = -static_cast<std::int64_t>(own_pods);
  for (const auto& [key, count] : pull_pod_counts_) {
    others_under_way += count;
  }
  std::vector<std::int64_t> others_want;
  for (const auto& [key, other] : worker_.items()) {
    if (other.get() != &item) {
      others_under_way += other->state.creating - other->state.idle;
      others_want.push_back(other->state.wanted);
    }
  }
  return pulls_allowed(context_.settings().max_pulls_ahead, std::move(others_want),
                       std::max<std::int64_t>(others_under_way, 0));
}

void PullAheadController::set_hints(State& state, std::map<std::string, ImageHints> hints) {
  for (const std::string& revision : std::exchange(state.hinted, {})) {
    context_.cluster.set_image_hints(revision, {});
  }
  for (auto& entry : hints) {
    context_.cluster.set_image_hints(entry.first, std::move(entry.second));
    state.hinted.insert(entry.first);
  }
  state.hinted_until = SteadyTime::max();
}

void PullAheadController::rest(Worker::Item& item, bool has_basis) {
  State& state = item.state;
  if (state.progress) {
    return;
  }
  const SteadyTime now = context_.loop().steady_now();
  state.hinted_until = std::min(state.hinted_until, now + time_to_keep_hints);
  if (!state.hinted.empty() && now < state.hinted_until) {
    worker_.add_at(item.key, state.hinted_until);
    return;
  }
  set_hints(state, {});
  if (!has_basis) {
    worker_.forget(item.key);
  }
}

}  // namespace stowage
