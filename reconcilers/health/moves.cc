#include "reconcilers/health/moves.h"

#include <algorithm>
#include <utility>

#include "reconcilers/wake.h"

namespace stowage {
namespace {

constexpr std::size_t max_nodes_tried = 3;
constexpr std::size_t max_confirmed_moves = 16;
constexpr int fault_duration_in_deadlines = 3;

// A workload is not reconciled when capacity frees up on other nodes, so it has to look again.
constexpr Duration capacity_recheck_period = 30s;

bool left_node(const std::vector<Move>& moves, const std::string& node) {
  return std::any_of(moves.begin(), moves.end(),
                     [&](const Move& move) { return move.node == node; });
}

bool is_same_failure(Stage a, Stage b) {
  const auto is_failed_pull = [](Stage stage) {
    return stage == Stage::BadImage || stage == Stage::PullError;
  };
  return a == b || (is_failed_pull(a) && is_failed_pull(b));
}

}  // namespace

std::optional<WallTime> passed_stage_at(const Pod& pod, Stage stage, const HealthInput& input,
                                        WallTime now) {
  return stage != Stage::Starting || has_passed(pod, input.min_ready, now) ? apps_started(pod)
                                                                           : std::nullopt;
}

Rescheduler::Rescheduler(const HealthInput& input, const std::vector<TimedPod>& pods, WallTime now,
                         Assessment& result)
    : input_(input),
      now_(now),
      result_(result),
      moves_(result.record.moves),
      confirmed_(result.record.confirmed) {
  moves_ = input.record.moves;
  confirmed_ = input.record.confirmed;
  cancel_obsolete_move(pods);
  finish_trial();
  std::erase_if(confirmed_, [&](const Move& move) { return fault_end(move) <= now; });
  for (const Move& move : confirmed_) {
    wake_by(result_.wake_at, fault_end(move));
  }
  trial_open_ = trial_open_ || trial_is_open(pods);
}

Rescheduler::Answer Rescheduler::request_move(const PodHealth& health,
                                              const std::set<std::string>& failing_nodes) {
  const Pod& pod = *health.pod;
  const bool follows = left_node(confirmed_, pod.node) && !is_replacement(pod, moves_);
  if (trial_open_ && !follows) {
    return Answer::NotYet;
  }
  // Old moves for another kind of failure do not count towards the limit for this one.
  std::erase_if(moves_, [&](const Move& move) {
    return !is_same_failure(move.stage, health.stage) &&
           move.at + input_.policy.time_between_rounds <= now_;
  });
  if (pod.scheduler != stowage_scheduler || is_vetoed(health) ||
      (!follows && !has_move_left(health.stage))) {
    return Answer::Nowhere;
  }
  if (!has_alternative(pod, failing_nodes)) {
    wake_by(result_.wake_at, now_ + capacity_recheck_period);
    return Answer::Nowhere;
  }
  if (ready_since(pod)) {
    return Answer::NotYet;  // It serves until its next crash.
  }
  if (!follows) {
    moves_.push_back({pod.meta.uid, pod.node, health.stage, whole_seconds(now_)});
    trial_open_ = true;
  }
  result_.new_events.push_back(pod_moved_event(health));
  return Answer::Move;
}

// A replacement can come back to a node that was left. Moving it again tries no further node, so
// such a repeat counts towards the limit only until the next round.
bool Rescheduler::has_move_left(Stage stage) {
  const auto counts = [&](const Move& move) { return is_same_failure(move.stage, stage); };
  if (std::cmp_less(std::ranges::count_if(moves_, counts), max_nodes_tried)) {
    return true;
  }
  const auto repeated = std::ranges::find_if(moves_, [&](const Move& move) {
    return counts(move) && std::ranges::count_if(moves_, [&](const Move& other) {
                             return counts(other) && other.node == move.node;
                           }) > 1;
  });
  if (repeated == moves_.end() || !is_due_or_wake(next_round(), now_, result_.wake_at)) {
    return false;
  }
  moves_.erase(repeated);
  return true;
}

// The pods are of one template, so once those of several nodes fit nowhere else, none will. That
// does not hold for pods with volumes, which may each have their own.
bool Rescheduler::has_alternative(const Pod& pod, const std::set<std::string>& failing_nodes) {
  constexpr std::size_t most_vain_searches = 8;
  if (pod.volume_claims.empty() && (nodes_without_alternative_.contains(pod.node) ||
                                    nodes_without_alternative_.size() >= most_vain_searches)) {
    return false;
  }
  std::set<std::string> except = tried_nodes();
  except.insert(pod.node);
  except.insert(failing_nodes.begin(), failing_nodes.end());
  const bool fits = input_.cluster.fits_elsewhere(pod, except);
  if (!fits) {
    nodes_without_alternative_.insert(pod.node);
  }
  return fits;
}

void Rescheduler::forget_old_moves() {
  if (!moves_.empty() && !trial_open_ && is_due_or_wake(next_round(), now_, result_.wake_at)) {
    moves_.clear();
  }
}

WallTime Rescheduler::next_round() const {
  return std::max(fault_end(moves_.back()), moves_.back().at + input_.policy.time_between_rounds);
}

bool Rescheduler::is_being_moved(const Pod& pod) const {
  return !moves_.empty() && moves_.back().pod == pod.meta.uid;
}

bool Rescheduler::is_vetoed(const PodHealth& health) const {
  return input_.may_move && !input_.may_move(health);
}

std::set<std::string> Rescheduler::tried_nodes() const {
  std::set<std::string> nodes;
  for (const auto* list : {&moves_, &confirmed_}) {
    for (const Move& move : *list) {
      nodes.insert(move.node);
    }
  }
  return nodes;
}

// A delete is conditional on the version that was judged, so the pod may have got further instead.
void Rescheduler::cancel_obsolete_move(const std::vector<TimedPod>& pods) {
  const auto stays = [&](const Shared<Pod>& pod) { return pod->active() && is_being_moved(*pod); };
  const auto is_still_stuck = [&](const TimedPod& timed) {
    return is_being_moved(*timed.health.pod) && !ready_since(*timed.health.pod) &&
           is_same_failure(timed.health.stage, moves_.back().stage);
  };
  if (std::any_of(input_.pods.begin(), input_.pods.end(), stays) &&
      std::none_of(pods.begin(), pods.end(), is_still_stuck)) {
    moves_.pop_back();
  }
}

WallTime Rescheduler::fault_end(const Move& move) const {
  return move.at +
         fault_duration_in_deadlines * std::max(time_allowed(move.stage, input_), proving_time);
}

bool Rescheduler::trial_is_open(const std::vector<TimedPod>& pods) {
  if (moves_.empty()) {
    return false;
  }
  bool replaced = false;
  for (const TimedPod& timed : pods) {
    if (is_replacement(*timed.health.pod, moves_)) {
      if (timed.overdue || timed.fetch_overdue) {
        return false;
      }
      replaced = replaced || timed.health.pod->bound();
    }
  }
  if (replaced) {
    return true;
  }
  // A workload that was scaled down makes no replacement, and one may find no node.
  return !is_due_or_wake(fault_end(moves_.back()), now_, result_.wake_at);
}

// Ends the trial once a replacement works. If no node is left to try, any pod that works ends it.
void Rescheduler::finish_trial() {
  if (moves_.empty()) {
    return;
  }
  const Move last = moves_.back();
  const auto came_up = [&](const Shared<Pod>& pod) {
    return passed_stage_at(*pod, last.stage, input_, now_) >= last.at - timestamp_slack;
  };
  const std::vector<Shared<Pod>>& pods = input_.pods;
  const auto replacement = std::find_if(pods.begin(), pods.end(), [&](const Shared<Pod>& pod) {
    return is_replacement(*pod, moves_) && came_up(pod);
  });
  // If an earlier replacement met the failure too, this one may only have come after an outage.
  const auto shows_outage = [&](const Shared<Pod>& pod) {
    return (pod == *replacement ||
            (pod->meta.created < (*replacement)->meta.created && is_replacement(*pod, moves_))) &&
           has_failed_before(*pod);
  };
  if (replacement != pods.end() && std::ranges::none_of(pods, shows_outage)) {
    confirm_moves(**replacement);
    moves_.clear();
  } else if (replacement != pods.end() ||
             (moves_.size() >= max_nodes_tried && std::any_of(pods.begin(), pods.end(), came_up))) {
    end_outage();
  }
}

bool Rescheduler::has_failed_before(const Pod& pod) const {
  const PodRecord* pod_record = pod_record_of(pod, input_.record);
  return (pod_record != nullptr && records_failure(*pod_record)) ||
         has_failure_events(events_of(pod, input_.events));
}

// The failure was an outage, and no fault of a node. The other kubelets are still backing off, so
// the deadlines of their pods start again.
void Rescheduler::end_outage() {
  moves_.clear();
  for (PodRecord& pod_record : result_.record.pod_records) {
    if (pod_record.pull) {
      pod_record.pull->first_failure = pod_record.pull->last_failure = whole_seconds(now_);
    }
    if (pod_record.stuck_since) {
      pod_record.stuck_since = whole_seconds(now_);
    }
  }
  trial_open_ = true;  // This assessment still has their old deadlines.
  wake_by(result_.wake_at, now_ + timestamp_slack);
}

void Rescheduler::confirm_moves(const Pod& replacement) {
  for (Move move : moves_) {
    if (move.node == replacement.node || !is_same_failure(move.stage, moves_.back().stage)) {
      continue;
    }
    move.at = whole_seconds(now_);
    result_.node_failures.push_back({move.node,
                                     {.type = NodeFailure::Type::Moved,
                                      .pod = move.pod,
                                      .revision = revision_id(replacement),
                                      .workload = input_.workload.key().text(),
                                      .reason = std::string(name_of(move.stage)),
                                      .at = move.at,
                                      .until = fault_end(move)}});
    if (confirmed_.size() >= max_confirmed_moves) {
      confirmed_.erase(confirmed_.begin());
    }
    confirmed_.push_back(std::move(move));
  }
}

}  // namespace stowage
