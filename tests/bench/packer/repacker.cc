#include "tests/bench/packer/repacker.h"

#include <algorithm>
#include <functional>

#include "controllers/settings.h"
#include "model/repack.h"
#include "packer/repack/repack_search.h"
#include "reconcilers/repack/mobility.h"
#include "tests/bench/packer/sample.h"

namespace stowage::bench {
namespace {

// The operator searches more often, which would only make this benchmark slow.
constexpr Duration time_between_searches = 1min;
// These two are RepackController's.
constexpr std::size_t most_plans_at_once = 10;
constexpr Duration time_to_rank_last = 15min;

Duration repack_delay() {
  static const Duration delay = Settings().repack_delay;
  return delay;
}

const Uid& controller_uid(const Pod& pod) { return pod.meta.controller->uid; }

}  // namespace

void Repacker::place(const Pods& pods) {
  StowagePacker::place(pods);
  for (const Shared<Pod>& pod : pods) {
    if (const auto found = placed_.find(pod->meta.uid); found != placed_.end()) {
      run_on(std::string(found->second.node), pod);
    }
  }
}

void Repacker::run_on(const std::string& node, const Shared<Pod>& pod) {
  bind(node, *pod);
  note_scaling(*pod, 1);
}

void Repacker::submit_group(std::vector<PendingPod> members) {
  waiting_ = std::move(members);
  waiting_since_ = now_;
  for (const PendingPod& member : waiting_) {
    scheduler_.set(member);
  }
}

void Repacker::release(const Assignment& assignment) {
  StowagePacker::release(assignment);
  changed_at_[assignment.node] = now_;
  note_scaling(*assignment.pod, -1);
}

void Repacker::bind(const std::string& node, Pod pod) {
  pod.node = node;
  const Shared<Pod> bound = share(std::move(pod));
  cluster_.set_assigned_pod(node, {bound->meta.uid, bound->requests, bound});
  placed_[bound->meta.uid] = {bound, node};
  changed_at_[node] = now_;
  emptied_at_.erase(node);
  cluster_.set_emptied(node, false);
}

void Repacker::note_scaling(const Pod& pod, std::int64_t change) {
  Workload& workload = workloads_[controller_uid(pod)];
  workload.replicas += change;
  workload.scaled_at = now_;
}

void Repacker::place_waiting_group() {
  for (const Assignment& assignment : pack_all(scheduler_).assignments) {
    run_on(assignment.node, assignment.pod);
    waiting_.clear();
  }
}

std::int64_t Repacker::moves_left(const Pod& pod) const {
  const Workload& workload = workloads_.at(controller_uid(pod));
  return hourly_move_limit(workload.replicas) - std::ssize(workload.moves_begun);
}

Mobility Repacker::judge_settled(const Pod& pod) const {
  const bool moves = pod.meta.controller->is(Kind::Deployment) &&
                     !pod.meta.annotations.get(do_not_disrupt_annotation) &&
                     now_ >= workloads_.at(controller_uid(pod)).scaled_at + pace_.move;
  return moves ? Mobility{MoveOrder::StartFirst} : Mobility();
}

Mobility Repacker::judge(const Pod& pod) const {
  const auto moves_its_workload = [&](const RunningPlan& running) {
    return std::ranges::any_of(running.plan.moves, [&](const PodMove& move) {
      return controller_uid(*move.pod) == controller_uid(pod);
    });
  };
  const bool rests = moves_left(pod) <= 0 || std::ranges::any_of(plans_, moves_its_workload);
  return rests ? Mobility() : judge_settled(pod);
}

bool Repacker::is_due(const std::string& node) const {
  const auto changed = changed_at_.find(node);
  return changed == changed_at_.end() || now_ >= changed->second + repack_delay();
}

bool Repacker::may_start(const RepackPlan& plan) const {
  const auto* emptied = std::get_if<EmptiedNode>(&plan.gain);
  std::map<Uid, std::int64_t> moves;
  const auto is_allowed = [&](const PodMove& move) {
    const Uid& workload = controller_uid(*move.pod);
    return (++moves[workload] <= moves_left(*move.pod) ||
            workloads_.at(workload).moves_begun.empty()) &&
           (emptied == nullptr || !emptied_at_.contains(move.to));
  };
  return plans_.size() < most_plans_at_once &&
         (emptied == nullptr || (mode_ == RepackMode::Consolidate && is_due(emptied->node))) &&
         std::ranges::all_of(plan.moves, is_allowed) &&
         still_holds(plan, cluster_, std::bind_front(&Repacker::judge, this));
}

bool Repacker::is_gain_wanted(const RepackPlan& plan) const {
  const auto* emptied = std::get_if<EmptiedNode>(&plan.gain);
  if (emptied == nullptr) {
    return !waiting_.empty();
  }
  return cluster_.count_workload_pods(emptied->node) <=
         std::ranges::count(plan.moves, emptied->node,
                            [](const PodMove& move) { return move.pod->node; });
}

void Repacker::forget_the_past() {
  std::erase_if(emptied_at_, [&](const auto& node) {
    const bool lapsed = now_ >= node.second + time_to_rank_last;
    cluster_.set_emptied(node.first, !lapsed);
    return lapsed;
  });
  for (auto& [uid, workload] : workloads_) {
    std::erase_if(workload.moves_begun, [&](Duration begun) { return now_ >= begun + 1h; });
  }
}

void Repacker::search() {
  RepackSearch::Input input{.mobility = std::bind_front(&Repacker::judge, this),
                            .is_due = std::bind_front(&Repacker::is_due, this)};
  bool is_admitting = false;
  for (const RunningPlan& running : plans_) {
    is_admitting = is_admitting || std::holds_alternative<AdmittedPods>(running.plan.gain);
    for (const PodMove& move : running.plan.moves) {
      input.busy_nodes.insert(move.pod->node);
    }
    input.busy_nodes.insert(running.plan.moves.front().to);
  }
  if (!waiting_.empty() && !is_admitting && now_ >= waiting_since_ + repack_delay()) {
    input.waiting = {waiting_};
  }
  RepackSearch pass(cluster_, std::move(input));
  pass.run();
  for (const RepackPlan& plan : pass.plans()) {
    if (!may_start(plan)) {
      continue;
    }
    plans_.push_back({"repack/" + std::to_string(++plans_started_), plan});
    cluster_.keep_room(plans_.back().holder, rooms_for(plan));
    if (const auto* emptied = std::get_if<EmptiedNode>(&plan.gain)) {
      emptied_at_[emptied->node] = now_;
      cluster_.set_emptied(emptied->node, true);
    }
  }
}

bool Repacker::begin_move(RunningPlan& running) {
  const RepackPlan& plan = running.plan;
  if (!is_gain_wanted(plan) ||
      !still_holds(plan, cluster_, std::bind_front(&Repacker::judge_settled, this),
                   running.holder)) {
    return false;
  }
  ++moves_begun_;
  workloads_.at(controller_uid(*plan.moves.front().pod)).moves_begun.push_back(now_);
  return true;
}

bool Repacker::finish_move(RunningPlan& running) {
  std::vector<PodMove>& moves = running.plan.moves;
  const PodMove move = moves.front();
  if (!is_gain_wanted(running.plan) || !judge_settled(*move.pod).order) {
    return false;
  }
  cluster_.remove_assigned_pod(move.pod->node, move.pod->meta.uid);
  changed_at_[move.pod->node] = now_;
  bind(move.to, *move.pod);
  moves.erase(moves.begin());
  cluster_.keep_room(running.holder, rooms_for(running.plan));
  place_waiting_group();
  return !moves.empty();
}

void Repacker::advance_plans(bool (Repacker::*step)(RunningPlan&)) {
  plans_.remove_if([&](RunningPlan& running) {
    const bool goes_on = (this->*step)(running);
    const auto* emptied = std::get_if<EmptiedNode>(&running.plan.gain);
    if (emptied != nullptr && !goes_on && !running.plan.moves.empty()) {
      emptied_at_.erase(emptied->node);
      cluster_.set_emptied(emptied->node, false);
    } else if (emptied != nullptr && emptied_at_.contains(emptied->node)) {
      emptied_at_[emptied->node] = now_;
    }
    if (!goes_on) {
      cluster_.keep_room(running.holder, {});
    }
    return !goes_on;
  });
}

// The last move of a tick is still under way when the next tick's pods arrive and leave.
void Repacker::between_ticks() {
  for (Duration spent{}; spent < pace_.tick; spent += pace_.move, now_ += pace_.move) {
    advance_plans(&Repacker::finish_move);
    place_waiting_group();
    if (now_ >= next_search_) {
      forget_the_past();
      search();
      next_search_ = now_ + time_between_searches;
    }
    advance_plans(&Repacker::begin_move);
  }
}

}  // namespace stowage::bench
