#include "reconcilers/health/assess.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "model/text.h"
#include "reconcilers/health/actions.h"
#include "reconcilers/wake.h"

namespace stowage {
namespace {

constexpr std::size_t max_pod_records = 64;

bool is_down_after_early_crash(const Pod& pod) {
  return std::any_of(pod.containers.begin(), pod.containers.end(), [](const Container& container) {
    return container.restarts > 0 && !std::holds_alternative<Running>(container.state) &&
           run_before_early_crash(container);
  });
}

// The node controller marks a silent node's pods as not ready, and leaves their containers as they
// were. The pod's watch can show that before the node's does, though not by long.
bool is_just_marked_by_node_controller(const Pod& pod, WallTime now,
                                       std::optional<WallTime>& wake_at) {
  constexpr Duration longest_lag = 1min;
  const Condition* ready = find_condition(pod.conditions, "Ready");
  const auto is_up = [](const Container& container) {
    return container.ready || container.role == ContainerRole::Init;
  };
  return ready != nullptr && ready->status == ConditionStatus::False &&
         ready->reason != "ReadinessGatesNotReady" && std::ranges::all_of(pod.containers, is_up) &&
         !is_due_or_wake(ready->changed + longest_lag, now, wake_at);
}

bool on_ready_node(const Pod& pod, const Cluster& cluster, WallTime now,
                   std::optional<WallTime>& wake_at) {
  const Shared<Node> node = cluster.node(pod.node);
  return node && node->ready && !is_just_marked_by_node_controller(pod, now, wake_at);
}

// The active pods that have yet to pass.
struct PodsToJudge {
  std::vector<TimedPod> judged;
  std::vector<TimedPod> node_not_ready;  // These are only remembered: their status is stale.
  std::optional<WallTime> last_passed_bind;
};

PodsToJudge select_pods_to_judge(const HealthInput& input, WallTime now,
                                 std::optional<WallTime>& wake_at) {
  PodsToJudge to_judge;
  for (const Shared<Pod>& pod : input.pods) {
    if (!pod->active()) {
      continue;
    }
    const std::optional<WallTime> bound = bound_since(*pod);
    const std::optional<WallTime> passes = passes_at(*pod, input.min_ready);
    const bool passed_earlier = bound && bound < input.record.passed_before &&
                                pod_record_of(*pod, input.record) == nullptr && apps_started(*pod);
    const bool crashed_after_passing =
        passed_earlier && input.is_unproven && is_down_after_early_crash(*pod);
    if ((passed_earlier && !crashed_after_passing) || (passes && *passes <= now)) {
      to_judge.last_passed_bind = std::max(to_judge.last_passed_bind, bound);
      continue;
    }
    TimedPod timed =
        crashed_after_passing ? time_pod_anew(pod, input, now) : time_pod(pod, input, now);
    if (bound && !on_ready_node(*pod, input.cluster, now, wake_at)) {
      timed.pod_record.node_not_ready = true;
      timed.pod_record.node_returned.reset();
      to_judge.node_not_ready.push_back(std::move(timed));
      continue;
    }
    wake_by_if_set(wake_at, passes);
    wake_by_if_set(wake_at, timed.wake_at);
    to_judge.judged.push_back(std::move(timed));
  }
  return to_judge;
}

// The record can't list every pod that has passed. It stores one time, before which all bound pods
// have passed, and a pod record for each exception.
void update_record(const PodsToJudge& to_judge, const HealthRecord& earlier, WallTime now,
                   HealthRecord& record) {
  std::vector<const TimedPod*> pods;
  for (const auto* list : {&to_judge.judged, &to_judge.node_not_ready}) {
    for (const TimedPod& timed : *list) {
      if (timed.health.pod->bound()) {
        pods.push_back(&timed);
      }
    }
  }
  const auto is_bound_before = [&](const TimedPod* timed, std::optional<WallTime> mark) {
    return bound_since(*timed->health.pod) < mark;
  };

  // The clock may have been set back since.
  record.passed_before =
      std::min(earlier.passed_before, std::optional(whole_seconds(now) + timestamp_slack));
  if (to_judge.last_passed_bind) {
    const WallTime mark = *to_judge.last_passed_bind + timestamp_slack;
    const auto bound_earlier = std::count_if(pods.begin(), pods.end(), [&](const TimedPod* timed) {
      return is_bound_before(timed, mark);
    });
    if (mark > record.passed_before && std::cmp_less_equal(bound_earlier, max_pod_records)) {
      record.passed_before = mark;
    }
  }

  std::erase_if(pods, [&](const TimedPod* timed) {
    return !is_bound_before(timed, record.passed_before) && !records_failure(timed->pod_record);
  });
  // If there are too many, those that already have a record keep it.
  const auto rank = [&](const TimedPod* timed) {
    return std::tuple(!is_bound_before(timed, record.passed_before),
                      pod_record_of(*timed->health.pod, earlier) == nullptr);
  };
  std::stable_sort(pods.begin(), pods.end(),
                   [&](const TimedPod* a, const TimedPod* b) { return rank(a) < rank(b); });
  pods.resize(std::min(pods.size(), max_pod_records));
  for (const TimedPod* timed : pods) {
    record.pod_records.push_back(timed->pod_record);
  }
  std::sort(record.pod_records.begin(), record.pod_records.end(),
            [](const PodRecord& a, const PodRecord& b) { return a.pod < b.pod; });
}

// An instance that misread a step of the API server's clock may have stored a time that lies ahead.
// Whatever is counted from it would wait until then.
void limit_times_to(WallTime now, HealthRecord& record) {
  constexpr Duration difference_between_instances = 5s;
  const auto limit = [&](WallTime& time) {
    time = time > now + difference_between_instances ? whole_seconds(now) : time;
  };
  for (std::vector<Move>* moves : {&record.moves, &record.confirmed}) {
    for (Move& move : *moves) {
      limit(move.at);
    }
  }
  for (PodRecord& pod : record.pod_records) {
    for (std::optional<WallTime>* time : {&pod.first_start, &pod.stuck_since, &pod.node_returned}) {
      if (*time) {
        limit(**time);
      }
    }
    if (pod.pull) {
      limit(pod.pull->first_failure);
      limit(pod.pull->last_failure);
    }
  }
}

// Actions first, then failures before plain waits, then the longest wait.
bool is_more_severe(const PodHealth& a, const PodHealth& b) {
  const auto severity = [](const PodHealth& health) {
    const bool failing = health.stage >= Stage::BadImage && health.stage <= Stage::StuckOnInputs;
    return std::tuple(health.action, failing, health.stage != Stage::Up,
                      -health.since.time_since_epoch());
  };
  return severity(a) > severity(b);
}

std::string_view describe_stage(Stage stage) {
  switch (stage) {
    case Stage::Unplaced:
      return "has had no node";
    case Stage::Fetching:
      return "has been fetching";
    case Stage::Initializing:
      return "has been initializing";
    case Stage::BadImage:
      return "has had a bad image";
    case Stage::PullError:
      return "has failed to pull";
    case Stage::StuckInSetup:
      return "has been stuck in set-up";
    case Stage::StuckOnInputs:
      return "has been missing an input";
    case Stage::Starting:
      return "has been starting";
    case Stage::Up:
      break;
  }
  return "has been available";
}

}  // namespace

Assessment assess_health(const HealthInput& input, WallTime now) {
  Assessment result;
  PodsToJudge to_judge = select_pods_to_judge(input, now, result.wake_at);
  update_record(to_judge, input.record, now, result.record);

  Rescheduler rescheduler(input, to_judge.judged, now, result);
  // The pod on trial goes on to the next node before any other does.
  std::stable_partition(to_judge.judged.begin(), to_judge.judged.end(), [](const TimedPod& timed) {
    return timed.health.pod->meta.annotations.get(tried_nodes_annotation).has_value();
  });
  ActionChooser chooser(input, to_judge.judged, rescheduler, now);
  for (TimedPod& timed : to_judge.judged) {
    chooser.choose(timed);
    result.pods.push_back(timed.health);
  }
  std::stable_sort(result.pods.begin(), result.pods.end(), is_more_severe);

  const std::set<std::string> tried = rescheduler.tried_nodes();
  result.tried_nodes = joined({tried.begin(), tried.end()}, ",");
  limit_times_to(now, result.record);
  return result;
}

std::string describe(const PodHealth& health) {
  const Pod& pod = *health.pod;
  std::string text = "pod " + pod.meta.name;
  if (pod.bound()) {
    text += " on node " + pod.node;
  }
  if (!health.image.empty()) {
    text += fmt::format(" (image {})", shortened(health.image, 300));
  }
  text += fmt::format(" {} since {}", describe_stage(health.stage), format_time(health.since));
  if (health.allowed) {
    text += fmt::format(", with {} allowed", format_duration(*health.allowed));
  }
  return printable(health.cause.empty() ? text : text + ": " + health.cause);
}

Event pod_moved_event(const PodHealth& health) {
  return {EventType::Warning, "PodMoved", "Trying another node: " + describe(health)};
}

}  // namespace stowage
