#include "controllers/repack/plan_runner.h"

#include <fmt/core.h>

#include <algorithm>

#include "adapters/interfaces/log.h"
#include "controllers/pull/pull_ahead_controller.h"
#include "model/deployment.h"
#include "model/repack.h"
#include "model/stock.h"
#include "reconcilers/pull/pull_limits.h"

namespace stowage {
namespace {

constexpr Duration time_between_evictions = 2s;
constexpr Duration longest_wait_for_admission = 1min;
// A budget's status takes a moment to show the last move.
constexpr Duration longest_wait_between_moves = 10s;

bool has_images_of(const Cluster& cluster, const std::string& node, const Pod& pod) {
  return std::ranges::all_of(pod.containers, [&](const Container& container) {
    return cluster.has_image(node, image_id(container.image));
  });
}

}  // namespace

MobilityJudge::Sources mobility_sources(Context& context) {
  return {.cluster = &context.cluster,
          .lister = context.lister(),
          .manages = [&context](const std::string& ns) { return context.in_charge_of(ns); },
          .has_webhook = context.environment.webhook != nullptr,
          .scheduler_names = context.settings().scheduler_names};
}

PlanRunner::PlanRunner(Context& context, std::string holder, RepackPlan plan, Observer observer)
    : context_(context),
      holder_(std::move(holder)),
      plan_(std::move(plan)),
      observer_(std::move(observer)) {
  keep_rooms();
}

template <class Then>
auto PlanRunner::when_answered(Then then) {
  busy_ = true;
  return [self = shared_from_this(), then = std::move(then)](const auto& reply) {
    self->busy_ = false;
    if (!self->done_) {
      then(reply);
      self->observer_.on_change();
    }
  };
}

void PlanRunner::abandon() {
  done_ = true;
  context_.cluster.keep_room(holder_, {});
  // A spare pod is left to its Deployment, which knows whether it is needed by now.
  if (const std::optional<Move> move = std::exchange(move_, std::nullopt)) {
    context_.pulls->review_pull_pods_of(move->workload.deployment);
    if (move->workload.deployment.kind == Kind::Deployment) {
      observer_.on_spare_released(move->workload.deployment.key);
    }
  }
  observer_.on_change();
}

std::string PlanRunner::spare_pod_of(const ObjectMeta& deployment) const {
  if (!move_ || move_->workload.deployment.uid != deployment.uid ||
      move_->workload.generation != deployment.generation ||
      plan_.moves.front().order != MoveOrder::StartFirst) {
    return "";
  }
  // It counts from the moment that the old pod no longer does.
  const Shared<Pod> old_pod = context_.caches.pod(plan_.moves.front().pod->meta.uid);
  return old_pod && old_pod->active() ? move_->created.name : "";
}

bool PlanRunner::has_created(const Pod& pod) const {
  return move_ && move_->step == MoveStep::Pulling && move_->created == pod.meta.key();
}

MobilityJudge PlanRunner::make_judge(const Uid& hidden) const {
  MobilityJudge::Sources sources = mobility_sources(context_);
  sources.lister.pods_of = [this, hidden](const std::string& ns, const Uid& controller) {
    std::vector<Shared<Pod>> pods = context_.caches.pods_of(ns, controller);
    std::erase_if(pods, [&](const Shared<Pod>& pod) { return pod->meta.uid == hidden; });
    return pods;
  };
  return {std::move(sources), context_.client.cluster_now()};
}

// Once the new pod has its node, that holds its room.
void PlanRunner::keep_rooms() {
  if (done_) {
    return;
  }
  std::vector<KeptRoom> rooms = rooms_for(plan_);
  if (const Shared<Pod> pod = move_ && move_->step != MoveStep::Pulling ? find_new_pod() : nullptr;
      pod && pod->bound()) {
    rooms.erase(rooms.begin());
  }
  context_.cluster.keep_room(holder_, std::move(rooms));
}

bool PlanRunner::is_gain_wanted() const {
  if (const auto* admitted = std::get_if<AdmittedPods>(&plan_.gain)) {
    return std::ranges::all_of(*admitted, [&](const AdmittedPod& one) {
      const Shared<Pod> pod = context_.caches.pod(one.pending.pod->meta.uid);
      return pod && needs_node(*pod);
    });
  }
  // A pod that has come since would keep the node in use.
  const std::string& node = std::get<EmptiedNode>(plan_.gain).node;
  return context_.cluster.count_workload_pods(node) <=
         std::ranges::count(plan_.moves, node, [](const PodMove& move) { return move.pod->node; });
}

Shared<Pod> PlanRunner::find_new_pod() const {
  const PodMove& move = plan_.moves.front();
  if (move.order == MoveOrder::StartFirst || move_->step == MoveStep::Pulling) {
    return context_.caches.find<Pod>(move_->created);
  }
  if (move_->step == MoveStep::Evicting) {
    return nullptr;
  }
  Shared<Pod> found;
  for (const Shared<Pod>& pod :
       context_.caches.pods_of(move.pod->meta.ns, move.pod->meta.controller->uid)) {
    if (!move_->siblings.contains(pod->meta.uid) && (!found || pod->node == move.to)) {
      found = pod;
    }
  }
  return found;
}

void PlanRunner::note_siblings() {
  const ObjectMeta& pod = plan_.moves.front().pod->meta;
  for (const Shared<Pod>& sibling : context_.caches.pods_of(pod.ns, pod.controller->uid)) {
    move_->siblings.insert(sibling->meta.uid);
  }
}

bool PlanRunner::has_workload_changed() const {
  const ObjectRef& was = move_->workload.deployment;
  const AnyObject now = context_.caches.of(was.kind).find(was.key);
  return !now || now.meta().uid != was.uid || now.meta().generation != move_->workload.generation ||
         !context_.in_charge_of(was.key.ns);
}

void PlanRunner::advance() {
  if (busy_ || done_) {
    return;
  }
  if (move_) {
    advance_move();
  } else if (plan_.moves.empty()) {
    await_admission();
  } else {
    begin_move();
  }
}

void PlanRunner::await_admission() {
  if (std::holds_alternative<EmptiedNode>(plan_.gain) || !is_gain_wanted() ||
      context_.loop().steady_now() > last_move_ended_ + longest_wait_for_admission) {
    abandon();
  }
}

void PlanRunner::begin_move() {
  MobilityJudge judge = make_judge();
  const SteadyTime now = context_.loop().steady_now();
  if (!is_gain_wanted() || !still_holds(plan_, context_.cluster,
                                        std::bind_front(&MobilityJudge::judge, &judge), holder_)) {
    if (!is_gain_wanted() || now >= last_move_ended_ + longest_wait_between_moves) {
      log::info("giving up a repacking plan that no longer holds",
                {{"gain", describe_gain(plan_)}});
      abandon();
    }
    return;
  }
  const PodMove& move = plan_.moves.front();
  move_ = Move{.workload = judge.workload_of(*move.pod), .step_began = now};
  note_siblings();
  observer_.on_move_begun(move_->workload.deployment.uid);
  log::info(
      "moving a pod",
      {{"pod", move.pod->meta.key().text()}, {"to", move.to}, {"gain", describe_gain(plan_)}});
  if (move.order == MoveOrder::StartFirst) {
    const auto deployment = context_.caches.find<Deployment>(move_->workload.deployment.key);
    create(spare_pod_for(move, deployment->spec.pod_template, context_.environment.random()));
  } else if (has_images_of(context_.cluster, move.to, *move.pod)) {
    enter(MoveStep::Evicting);
  } else {
    start_pull();
  }
}

// The templates of stock workloads are not cached.
void PlanRunner::start_pull() {
  move_->step = MoveStep::Pulling;
  const ObjectMeta& pod = plan_.moves.front().pod->meta;
  if (const Shared<Deployment> deployment = context_.caches.owner_of<Deployment>(pod)) {
    return create_pull_pod(deployment->spec.pod_template);
  }
  context_.client.list(
      RequestPriority::Pods,
      {Kind::ReplicaSetTemplate, pod.ns, "", "metadata.name=" + pod.controller->name},
      when_answered([this](const Outcome<Page>& outcome) {
        const auto* page = std::get_if<Page>(&outcome);
        if (page == nullptr || page->objects.empty()) {
          return end_move({MoveOutcome::Failed, "its ReplicaSet could not be read"});
        }
        create_pull_pod(page->objects.front().as<ReplicaSetTemplate>()->pod_template);
      }));
}

void PlanRunner::create_pull_pod(const PodTemplate& pod_template) {
  const PodMove& move = plan_.moves.front();
  const ObjectRef& deployment = move_->workload.deployment;
  const ObjectMeta owner{
      .ns = deployment.key.ns, .name = deployment.key.name, .uid = deployment.uid};
  CreatePod pod{.key = {owner.ns, pull_pod_name(owner, move.pod->meta.uid, move.to)},
                .owner = as_owner(deployment.kind, owner),
                .pod_template = pod_template};
  pod.pull = PullPodSpec{move.to, context_.environment.preview_pod(pod).images};
  if (pod.pull->images.empty()) {
    return end_move({MoveOutcome::Failed, "its images are not there, and are never pulled"});
  }
  context_.client.list(RequestPriority::Pods, {Kind::LimitRange, owner.ns},
                       when_answered([this, pod](const Outcome<Page>& outcome) {
                         std::vector<Shared<LimitRange>> ranges;
                         if (const auto* page = std::get_if<Page>(&outcome)) {
                           std::ranges::transform(page->objects, std::back_inserter(ranges),
                                                  &AnyObject::as<LimitRange>);
                         }
                         CreatePod fitted = pod;
                         fit_limit_ranges(*fitted.pull, ranges);
                         create(std::move(fitted));
                       }));
}

void PlanRunner::create(CreatePod pod) {
  move_->created = pod.key;
  pod.dra_resources = context_.cluster.dra_resources();
  context_.client.write(RequestPriority::Pods, std::move(pod),
                        when_answered([this](const std::optional<ApiError>& error) {
                          if (error && !context_.caches.find<Pod>(move_->created)) {
                            const bool refused = error->type == ApiError::Type::Refused;
                            end_move({refused ? MoveOutcome::Refused : MoveOutcome::Failed,
                                      "a pod could not be created: " + error->message});
                          }
                        }));
}

void PlanRunner::advance_move() {
  keep_rooms();
  const PodMove& move = plan_.moves.front();
  const MoveDecision decision =
      decide_move({.move = move,
                   .workload = move_->workload,
                   .step = move_->step,
                   .spent = context_.loop().steady_now() - move_->step_began,
                   .old_pod = context_.caches.pod(move.pod->meta.uid),
                   .new_pod = find_new_pod(),
                   .workload_changed = has_workload_changed(),
                   .limits = limits_of(move_->workload.health, context_.settings().health)},
                  context_.client.cluster_now());
  if (const auto* end = std::get_if<EndMove>(&decision)) {
    end_move(*end);
  } else if (const auto* step = std::get_if<MoveStep>(&decision)) {
    enter(*step);
  } else if (move_->step == MoveStep::Evicting &&
             context_.loop().steady_now() >= move_->next_eviction) {
    evict();
  }
}

void PlanRunner::enter(MoveStep step) {
  const bool was_pulling = move_->step == MoveStep::Pulling;
  move_->step = step;
  move_->step_began = context_.loop().steady_now();
  // The pull pod gives up its slot on the node first.
  if (const Shared<Pod> pull = was_pulling ? context_.caches.find<Pod>(move_->created) : nullptr) {
    context_.client.write(RequestPriority::Pods, Delete{any_version_of(*pull)},
                          when_answered([this](const std::optional<ApiError>&) {
                            context_.pulls->review_pull_pods_of(move_->workload.deployment);
                          }));
  }
  observer_.on_change();
}

// Much may have changed while the new pod started or the images were pulled.
bool PlanRunner::may_evict_now() {
  const PodMove& move = plan_.moves.front();
  const Shared<Pod> spare = find_new_pod();
  MobilityJudge judge = make_judge(spare ? spare->meta.uid : "");
  if (!is_gain_wanted()) {
    return false;
  }
  return spare ? judge.judge(*context_.caches.pod(move.pod->meta.uid)).order == move.order
               : still_holds(plan_, context_.cluster,
                             std::bind_front(&MobilityJudge::judge, &judge), holder_);
}

void PlanRunner::evict() {
  if (!may_evict_now()) {
    return end_move({MoveOutcome::Cancelled, "the plan no longer holds"});
  }
  const Pod& pod = *plan_.moves.front().pod;
  note_siblings();
  move_->next_eviction = context_.loop().steady_now() + time_between_evictions;
  const auto send = [this, target = any_version_of(pod)] {
    // The reply does not show the pod, so it is read.
    context_.client.write(RequestPriority::Pods, Evict{target},
                          when_answered([this, target](const std::optional<ApiError>&) {
                            context_.client.read(RequestPriority::Pods, Kind::Pod, target.key,
                                                 when_answered([](const Outcome<AnyObject>&) {}));
                          }));
  };
  // A watch can lag, and the eviction rests on the other pods being available.
  const Shared<Pod> spare = find_new_pod();
  std::vector<Shared<Pod>> others = context_.caches.pods_of(pod.meta.ns, pod.meta.controller->uid);
  std::erase_if(others, [&](const Shared<Pod>& one) {
    return !one->active() || one->meta.uid == pod.meta.uid;
  });
  const Shared<Pod> witness = spare ? spare : others.front();
  context_.client.read(
      RequestPriority::Pods, Kind::Pod, witness->meta.key(),
      when_answered([this, witness, send](const Outcome<AnyObject>& outcome) {
        const auto* live = std::get_if<AnyObject>(&outcome);
        const Shared<Pod> old_pod = context_.caches.pod(plan_.moves.front().pod->meta.uid);
        if (live != nullptr && *live && old_pod && old_pod->active() &&
            live->meta().resource_version == witness->meta.resource_version && may_evict_now()) {
          send();
        }
      }));
}

void PlanRunner::end_move(const EndMove& end) {
  const PodMove move = plan_.moves.front();
  const ObjectRef deployment = move_->workload.deployment;
  // The waiting pod may be another tenant's, so its name is not given.
  const std::string gain = std::holds_alternative<EmptiedNode>(plan_.gain)
                               ? describe_gain(plan_)
                               : "make room for a waiting pod";
  const std::string what = fmt::format("pod {} from node {} to node {}, to {}", move.pod->meta.name,
                                       move.pod->node, move.to, gain);
  const std::string_view outcome = repack_outcome_names.at(static_cast<std::size_t>(end.outcome));
  context_.environment.telemetry.repack_move_ended(outcome);
  log::info("a move has ended",
            {{"pod", move.pod->meta.key().text()}, {"outcome", outcome}, {"cause", end.cause}});
  if (end.outcome == MoveOutcome::Moved) {
    context_.events.record(deployment, {EventType::Normal, "Repacked", "Moved " + what});
    move_.reset();
    plan_.moves.erase(plan_.moves.begin());
    last_move_ended_ = context_.loop().steady_now();
    keep_rooms();
    observer_.on_change();
    return;
  }
  const bool cancelled = end.outcome == MoveOutcome::Cancelled;
  context_.events.record(deployment,
                         {cancelled ? EventType::Normal : EventType::Warning, "RepackAbandoned",
                          fmt::format("Gave up moving {}: {}", what, end.cause)});
  if (!cancelled) {
    observer_.on_move_failed(deployment.uid);
  }
  abandon();
}

}  // namespace stowage
