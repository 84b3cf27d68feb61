#include "controllers/repack/repack_controller.h"

#include <algorithm>

#include "model/deployment.h"
#include "model/workload_ref.h"
#include "reconcilers/repack/waiting_pods.h"

namespace stowage {
namespace {

constexpr std::size_t most_plans_at_once = 10;
constexpr Duration shortest_time_between_searches = 2s;
// Some changes raise no event here: a wait or a limit runs out, or a rollout is proven.
constexpr Duration longest_time_between_searches = 30s;
constexpr int rest_for_each_unit_of_search = 19;
constexpr Duration rest_after_failure = 15min;
// Longer than the 10 minutes for which cluster-autoscaler wants a node to be unneeded.
constexpr Duration time_to_rank_last = 15min;

bool keeps_node_in_use(const Pod& pod) {
  return pod.bound() && !pod.terminal() && workload_class_of(pod) != WorkloadClass::NodeBound &&
         !is_pull_pod(pod);
}

bool moves_pod_of(const RepackPlan& plan, const Pod& pod) {
  return std::ranges::any_of(plan.moves, [&](const PodMove& move) {
    return move.pod->meta.controller == pod.meta.controller;
  });
}

bool admits(const RepackPlan& plan, const Pod& pod) {
  const auto* admitted = std::get_if<AdmittedPods>(&plan.gain);
  return admitted != nullptr && std::ranges::any_of(*admitted, [&](const AdmittedPod& one) {
           return one.pending.pod->meta.uid == pod.meta.uid ||
                  (one.pending.group && one.pending.group->id == pod_group_id_of(pod));
         });
}

bool empties_a_node(const RepackPlan& plan) {
  return std::holds_alternative<EmptiedNode>(plan.gain);
}

}  // namespace

RepackController::RepackController(Context& context, Links links)
    : context_(context),
      links_(std::move(links)),
      plan_steps_(context.environment, [this](const std::string&) { advance_plans(); }),
      searches_(
          context.environment, [this](const std::string&) { search(); },
          [this](const std::string&, const std::string&) { search_.reset(); }) {
  if (context.settings().repack != RepackMode::Off) {
    context.caches.subscribe<Pod>(std::bind_front(&RepackController::on_pod, this));
    context.caches.subscribe<Deployment>([this](const auto&, const auto&) { note_change(); });
  }
}

void RepackController::set_active(bool active) {
  active = active && context_.settings().repack != RepackMode::Off;
  if (active == searches_.open()) {
    return;
  }
  for (const std::shared_ptr<PlanRunner>& runner : std::exchange(runners_, {})) {
    runner->abandon();
  }
  search_.reset();
  freeable_nodes_.reset();
  active_since_ = context_.loop().steady_now();
  plan_steps_.set_open(active);
  searches_.set_open(active);
  searches_.add("all");
}

std::string RepackController::spare_pod_of(const ObjectMeta& deployment) const {
  for (const std::shared_ptr<PlanRunner>& runner : runners_) {
    if (std::string name = runner->spare_pod_of(deployment); !name.empty()) {
      return name;
    }
  }
  return "";
}

bool RepackController::uses(const Pod& pull_pod) const {
  return std::ranges::any_of(runners_,
                             [&](const auto& runner) { return runner->has_created(pull_pod); });
}

void RepackController::on_pod(const Shared<Pod>& before, const Shared<Pod>& after) {
  if (!searches_.open()) {
    return;
  }
  const Pod& pod = after ? *after : *before;
  if ((before && keeps_node_in_use(*before)) != (after && keeps_node_in_use(*after))) {
    changed_at_[pod.node] = context_.loop().steady_now();
    if (after && after->active() && emptied_at_.erase(pod.node) > 0) {
      context_.cluster.set_emptied(pod.node, false);
    }
  }
  for (const std::shared_ptr<PlanRunner>& runner : runners_) {
    if (moves_pod_of(runner->plan(), pod) || runner->has_created(pod)) {
      runner->keep_rooms();
      plan_steps_.add_after("all", 20ms);
    }
  }
  note_change();
}

void RepackController::note_change() {
  if (!search_) {
    searches_.add_at("all", next_search_);
  }
}

void RepackController::advance_plans() {
  // The next turn is asked for first, so that an exception in one does not stall them all.
  plan_steps_.add_after("all", 1s);
  for (const std::shared_ptr<PlanRunner>& runner : std::vector(runners_)) {
    try {
      runner->advance();
    } catch (const std::exception&) {
      runner->abandon();
      throw;
    }
    const auto* emptied = std::get_if<EmptiedNode>(&runner->plan().gain);
    if (emptied != nullptr && runner->done() && !runner->plan().moves.empty()) {
      emptied_at_.erase(emptied->node);
      context_.cluster.set_emptied(emptied->node, false);
    } else if (emptied != nullptr && emptied_at_.contains(emptied->node)) {
      emptied_at_[emptied->node] = context_.loop().steady_now();
    }
  }
  if (std::erase_if(runners_, std::mem_fn(&PlanRunner::done)) > 0) {
    note_change();
  }
  if (runners_.empty()) {
    plan_steps_.forget_timer("all");
  }
}

// Each call is one slice: of the search, or the check of one plan that it has found.
void RepackController::search() {
  const SteadyTime start = context_.loop().steady_now();
  if (!search_ && start < next_search_) {
    return searches_.add_at("all", next_search_);
  }
  if (!search_) {
    begin_search();
  } else if (!search_is_over_) {
    search_is_over_ = search_->advance();
  } else if (next_plan_ < search_->plans().size() && runners_.size() < most_plans_at_once) {
    if (const RepackPlan& plan = search_->plans()[next_plan_++]; may_start(plan)) {
      start_plan(plan);
    }
  } else {
    return end_search();
  }
  search_time_ += context_.loop().steady_now() - start;
  searches_.forget_timer("all");
  searches_.add_after("all", 1ms);
}

void RepackController::begin_search() {
  forget_the_past();
  const WallTime now = context_.client.cluster_now();
  judge_.emplace(mobility_sources(context_), now);
  std::vector<Unschedulable> blocked = links_.blocked_pods();
  RepackSearch::Input input{.mobility = std::bind_front(&RepackController::judge, this),
                            .is_due = std::bind_front(&RepackController::is_due, this)};
  for (const std::shared_ptr<PlanRunner>& runner : runners_) {
    const RepackPlan& plan = runner->plan();
    std::erase_if(blocked, [&](const Unschedulable& one) { return admits(plan, *one.pod); });
    for (const PodMove& move : plan.moves) {
      input.busy_nodes.insert(move.pod->node);
    }
    if (!plan.moves.empty()) {
      input.busy_nodes.insert(plan.moves.front().to);
    }
  }
  input.waiting =
      select_for_unblocking(blocked, context_.lister(), now - context_.settings().repack_delay);
  freeable_at_start_ = static_cast<std::size_t>(std::ranges::count_if(
      runners_, [](const auto& runner) { return empties_a_node(runner->plan()); }));
  search_.emplace(context_.cluster, std::move(input));
  search_is_over_ = false;
  next_plan_ = 0;
  search_time_ = 0ms;
}

// The search takes a twentieth of the event loop's time at most.
void RepackController::end_search() {
  freeable_nodes_ = freeable_at_start_ + static_cast<std::size_t>(std::ranges::count_if(
                                             search_->plans(), empties_a_node));
  search_.reset();
  judge_.reset();
  const SteadyTime now = context_.loop().steady_now();
  next_search_ =
      now + std::max(shortest_time_between_searches, search_time_ * rest_for_each_unit_of_search);
  const Duration idle = std::min(context_.settings().repack_delay, longest_time_between_searches);
  searches_.add_at("all", std::max(next_search_, now + idle));
}

std::int64_t RepackController::moves_left(const MovableWorkload& workload) const {
  const auto found = histories_.find(workload.deployment.uid);
  if (found == histories_.end()) {
    return hourly_move_limit(workload.replicas);
  }
  return context_.loop().steady_now() < found->second.rests_until
             ? 0
             : hourly_move_limit(workload.replicas) - std::ssize(found->second.begun);
}

Mobility RepackController::judge(const Pod& pod) {
  const Mobility mobility = judge_->judge(pod);
  const bool rests = mobility.order && (moves_left(judge_->workload_of(pod)) <= 0 ||
                                        std::ranges::any_of(runners_, [&](const auto& runner) {
                                          return moves_pod_of(runner->plan(), pod);
                                        }));
  return rests ? Mobility{.pinned_because = "its Deployment has had its moves for now"} : mobility;
}

bool RepackController::is_due(const std::string& node) const {
  const auto changed = changed_at_.find(node);
  const SteadyTime since =
      std::max(active_since_, changed == changed_at_.end() ? active_since_ : changed->second);
  return context_.loop().steady_now() >= since + context_.settings().repack_delay;
}

bool RepackController::may_start(const RepackPlan& plan) {
  if (const auto* emptied = std::get_if<EmptiedNode>(&plan.gain);
      emptied != nullptr &&
      (context_.settings().repack != RepackMode::Consolidate || !is_due(emptied->node))) {
    return false;
  }
  judge_.emplace(mobility_sources(context_), context_.client.cluster_now());
  std::map<Uid, std::int64_t> moves;
  const auto is_allowed = [&](const PodMove& move) {
    const MovableWorkload& workload = judge_->workload_of(*move.pod);
    // Otherwise a plan with more moves than an hour allows could never start.
    const bool has_all_left = moves_left(workload) == hourly_move_limit(workload.replicas);
    return (++moves[workload.deployment.uid] <= moves_left(workload) || has_all_left) &&
           !(empties_a_node(plan) && emptied_at_.contains(move.to));
  };
  return std::ranges::all_of(plan.moves, is_allowed) &&
         still_holds(plan, context_.cluster, std::bind_front(&RepackController::judge, this));
}

void RepackController::start_plan(const RepackPlan& plan) {
  if (const auto* emptied = std::get_if<EmptiedNode>(&plan.gain)) {
    emptied_at_[emptied->node] = context_.loop().steady_now();
    context_.cluster.set_emptied(emptied->node, true);
  }
  const PlanRunner::Observer observer{
      .on_change =
          [this] {
            links_.schedule_soon();
            plan_steps_.add("all");
          },
      .on_spare_released = links_.reconcile_deployment,
      .on_move_begun =
          [this](const Uid& uid) { histories_[uid].begun.push_back(context_.loop().steady_now()); },
      .on_move_failed =
          [this](const Uid& uid) {
            histories_[uid].rests_until = context_.loop().steady_now() + rest_after_failure;
          }};
  runners_.push_back(std::make_shared<PlanRunner>(
      context_, "repack/" + std::to_string(++plans_started_), plan, observer));
  plan_steps_.add("all");
}

void RepackController::forget_the_past() {
  const SteadyTime now = context_.loop().steady_now();
  std::erase_if(changed_at_, [&](const auto& node) { return is_due(node.first); });
  std::erase_if(emptied_at_, [&](const auto& node) {
    const bool lapsed = now >= node.second + time_to_rank_last;
    context_.cluster.set_emptied(node.first, !lapsed);
    return lapsed;
  });
  for (auto& [uid, history] : histories_) {
    std::erase_if(history.begun, [&](SteadyTime begun) { return now >= begun + 1h; });
  }
  std::erase_if(histories_, [&](const auto& known) {
    return known.second.begun.empty() && now >= known.second.rests_until;
  });
}

}  // namespace stowage
