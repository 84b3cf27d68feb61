#include "reconcilers/health/actions.h"

#include <algorithm>

#include "reconcilers/health/pull_failure.h"

namespace stowage {
namespace {

// On how many nodes a failure must show before it is the template's. Where nothing visibly fails,
// each node takes the whole deadline to show it, so fewer are tried.
constexpr std::size_t nodes_to_show_failure = 3;
constexpr std::size_t nodes_to_show_slowness = 2;

// Requires: the pod has got past the stage, at `past`.
Duration time_taken(const Pod& pod, Stage stage, WallTime past, Duration min_ready) {
  return stage == Stage::Starting ? available_from(pod, min_ready).value_or(past) - past
                                  : past - bound_since(pod).value_or(past);
}

bool has_one_platform(const Cluster& cluster) {
  const auto platform = [](const Shared<Node>& node) {
    const Labels& labels = node->meta.labels;
    return std::pair(labels.get("kubernetes.io/os"), labels.get("kubernetes.io/arch"));
  };
  const std::vector<Shared<Node>> nodes = cluster.nodes();
  return std::ranges::adjacent_find(nodes, std::not_equal_to<>(), platform) == nodes.end();
}

// Init containers must be safe to run again, so only their time counts. A service mesh gives every
// pod a quick one, or a sidecar.
bool would_lose_work(const Pod& pod) {
  constexpr Duration most_time_lost = 1min;
  Duration lost{};
  for (const Container& container : pod.containers) {
    const std::optional<WallTime> start = latest_start(container);
    if (!start || container.role == ContainerRole::Sidecar) {
      continue;
    }
    const auto* exit = std::get_if<Exited>(&container.state);
    if (container.role == ContainerRole::App || exit == nullptr || exit->code != 0) {
      return true;
    }
    lost += exit->finished.value_or(*start) - *start;
  }
  return lost > most_time_lost;
}

}  // namespace

void ActionChooser::choose(TimedPod& timed) {
  PodHealth& health = timed.health;
  if (health.stage == Stage::BadImage && timed.fault == PullFault::NotFound &&
      sibling_passed_since_bind(health)) {
    health.stage = Stage::PullError;
  }
  if (rescheduler_.is_being_moved(*health.pod) && may_move(health) &&
      !rescheduler_.is_vetoed(health)) {
    health.action = HealthAction::Move;
  } else if (timed.overdue) {
    health.action = choose_for_overdue(timed);
  } else if (timed.fetch_overdue) {
    health.action = report_as_fetching(timed);
  }
}

const ActionChooser::Siblings& ActionChooser::siblings_at(Stage stage) {
  const auto [entry, added] = siblings_.try_emplace(stage);
  Siblings& siblings = entry->second;
  if (!added) {
    return siblings;
  }
  const Duration allowed = time_allowed(stage, input_);
  for (const TimedPod& timed : pods_) {
    // Pods that started together run out of time a moment apart, so one that is nearly overdue
    // counts as failing too.
    if (timed.health.stage == stage &&
        (timed.overdue ||
         (now_ - timed.health.since > allowed * 3 / 4 && !ready_since(*timed.health.pod)))) {
      siblings.failing_nodes.insert(timed.health.pod->node);
    }
  }
  for (const Move& move : rescheduler_.moves()) {
    if (move.stage == stage) {
      siblings.failing_nodes.insert(move.node);
    }
  }
  for (const Shared<Pod>& pod : input_.pods) {
    if (const std::optional<WallTime> past = passed_stage_at(*pod, stage, input_, now_)) {
      siblings.passed_stage_at.emplace(*past, pod->node);
      if (time_taken(*pod, stage, *past, input_.min_ready) <= allowed / 2) {
        siblings.quick_nodes.insert(pod->node);
      }
    }
  }
  // A replacement that worked at first and then crashed shows that the template also failed on the
  // node that it left.
  for (const Move& move : rescheduler_.confirmed_moves()) {
    if (move.stage == stage && stage == Stage::Starting && siblings.passed_stage_at.empty()) {
      siblings.failing_nodes.insert(move.node);
    }
  }
  return siblings;
}

std::optional<WallTime> ActionChooser::last_success_elsewhere(const PodHealth& health) {
  for (const auto& [time, node] : siblings_at(health.stage).passed_stage_at) {
    if (node != health.pod->node) {
      return time;
    }
  }
  return std::nullopt;
}

bool ActionChooser::sibling_passed_since_bind(const PodHealth& health) {
  return last_success_elsewhere(health) >= bound_since(*health.pod);
}

bool ActionChooser::has_quick_sibling(const PodHealth& health) {
  const std::set<std::string>& nodes = siblings_at(health.stage).quick_nodes;
  return nodes.size() > nodes.count(health.pod->node);
}

HealthAction ActionChooser::choose_for_overdue(TimedPod& timed) {
  if (timed.health.stage == Stage::Fetching) {
    return choose_for_slow_pull(timed.health);
  }
  if (timed.health.stage == Stage::PullError) {
    return choose_for_pull_error(timed);
  }
  switch (timed.likely_cause) {
    case LikelyCause::Node:
      rescheduler_.forget_old_moves();
      return move(timed.health).value_or(HealthAction::Report);
    case LikelyCause::Template:
      return reject(timed.health.stage);
    case LikelyCause::Either:
    case LikelyCause::Unclear:
      break;
  }
  return choose_for_node_or_template(timed);
}

HealthAction ActionChooser::choose_for_slow_pull(const PodHealth& health) {
  // If its pulls have failed, the registry may have been down. Then siblings that pulled earlier
  // say nothing about its node.
  const bool is_worth_moving =
      sibling_passed_since_bind(health) ||
      (!has_failure_events(events_of(*health.pod, input_.events)) &&
       siblings_at(health.stage).failing_nodes.size() < nodes_to_show_slowness &&
       (has_quick_sibling(health) || image_is_on_another_node(health)));
  return is_worth_moving ? move(health).value_or(HealthAction::Report) : HealthAction::Report;
}

// Only a node that has room for the pod counts. The pull is not done again there.
bool ActionChooser::image_is_on_another_node(const PodHealth& health) {
  const auto [known, is_new] = image_is_elsewhere_.try_emplace(health.image);
  if (is_new) {
    const ImageId image = image_id(health.image);
    std::set<std::string> except{health.pod->node};
    for (const Shared<Node>& node : input_.cluster.nodes()) {
      if (!input_.cluster.has_image(node->meta.name, image)) {
        except.insert(node->meta.name);
      }
    }
    known->second = input_.cluster.fits_elsewhere(*health.pod, except);
  }
  return known->second;
}

HealthAction ActionChooser::choose_for_pull_error(TimedPod& timed) {
  if (timed.fault != PullFault::Denied || last_success_elsewhere(timed.health)) {
    rescheduler_.forget_old_moves();
  }
  if (const std::optional<HealthAction> action = move(timed.health)) {
    return *action;
  }
  if (timed.fault == PullFault::Denied && may_move(timed.health) &&
      (!input_.policy.denied_pull_gets_pull_deadline || timed.fetch_overdue)) {
    return reject(Stage::PullError);
  }
  // Among nodes of several platforms, the ones that were tried say nothing about the rest.
  if (is_for_another_platform(timed.health.cause) && may_move(timed.health) &&
      has_one_platform(input_.cluster)) {
    timed.health.stage = Stage::BadImage;
    return reject(Stage::BadImage);
  }
  return report_as_fetching(timed);
}

HealthAction ActionChooser::choose_for_node_or_template(const TimedPod& timed) {
  const PodHealth& health = timed.health;
  const bool visible = timed.likely_cause == LikelyCause::Either;
  const std::set<std::string>& failing = siblings_at(health.stage).failing_nodes;
  if (failing.size() >= (visible ? nodes_to_show_failure : nodes_to_show_slowness) &&
      !sibling_passed_since_bind(health)) {
    const HealthAction verdict = may_move(health) ? reject(health.stage) : HealthAction::Report;
    // Unless a revert deletes it, the pod would stay for good, although its siblings show that some
    // nodes can run it.
    const bool stays = verdict == HealthAction::Report || !input_.revert_follows;
    const bool moves = visible && stays && last_success_elsewhere(health) &&
                       move(health, failing) == HealthAction::Move;
    return moves ? HealthAction::Move : verdict;
  }
  // A pod that has run shows that the template gets as far as a start, even after that pod is gone.
  const bool has_worked =
      last_success_elsewhere(health) || (input_.has_run && health.stage != Stage::Starting);
  if (has_worked && failing.size() < nodes_to_show_failure) {
    rescheduler_.forget_old_moves();
  }
  // A pod that is only slow would become ready under stock, so it is moved only with a further
  // reason.
  if (visible || input_.revert_follows || has_quick_sibling(health)) {
    if (const std::optional<HealthAction> action = move(health, failing)) {
      return *action;
    }
  }
  // The other nodes may have room, though this pod can't be tried on them.
  return last_success_elsewhere(health) || !may_move(health) ? HealthAction::Report
                                                             : reject(health.stage);
}

HealthAction ActionChooser::report_as_fetching(TimedPod& timed) const {
  PodHealth& health = timed.health;
  health.since = bound_since(*health.pod).value_or(health.since);
  health.allowed = input_.limits.image_pull_deadline;
  return timed.fetch_overdue ? HealthAction::Report : HealthAction::Wait;
}

HealthAction ActionChooser::reject(Stage stage) {
  const bool about_image = stage == Stage::BadImage || stage == Stage::PullError;
  // Once a pod has run, a tag or a Secret that goes missing is no fault of the template.
  const bool was_sound =
      stage != Stage::Starting && (input_.has_run || !siblings_at(stage).passed_stage_at.empty());
  return was_sound || (input_.policy.rejects_only_for_image && !about_image) ? HealthAction::Report
                                                                             : HealthAction::Reject;
}

std::optional<HealthAction> ActionChooser::move(const PodHealth& health,
                                                const std::set<std::string>& failing_nodes) {
  if (!may_move(health)) {
    return std::nullopt;
  }
  const Rescheduler::Answer answer = rescheduler_.request_move(health, failing_nodes);
  if (answer == Rescheduler::Answer::Nowhere) {
    return std::nullopt;
  }
  return answer == Rescheduler::Answer::Move ? HealthAction::Move : HealthAction::Wait;
}

bool ActionChooser::may_move(const PodHealth& health) const {
  const Pod& pod = *health.pod;
  const PodEvents& events = events_of(pod, input_.events);
  const bool status_lags = std::ranges::any_of(pod.containers, [&](const Container& container) {
    return has_unreported_start(container, events);
  });
  return input_.policy.moves_started_pods ? !status_lags || health.stage == Stage::Initializing
                                          : !status_lags && !would_lose_work(pod);
}

}  // namespace stowage
