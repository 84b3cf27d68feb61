#include "tests/sim/placement_checks.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/job.h"
#include "model/ledger.h"
#include "tests/sim/builds.h"

namespace stowage::sim {
namespace {

// In a calm, a plan is carried out this soon after the last change that it allows for.
constexpr Duration age_of_a_plan = 1500ms;
constexpr Duration time_to_write_a_plan = 100ms;

// A gang is preempted whole, so it counts as one victim.
bool goes_with(const Server& server, const PodFacts& other, const Pod& victim, WallTime planned) {
  const Shared<Job> job = server.owner_of<Job>(victim.meta);
  return job && job->spec.gang && other.preempted && are_siblings(*other.last, victim) &&
         other.deleted.value_or(planned) >= planned;
}

// An outage of the registry that ends during a move makes a sound node faulty for the revision.
bool is_faulty_for_any(const Server& server, const std::string& node,
                       const std::vector<Shared<Pod>>& pods) {
  const Shared<NodeLedger> ledger = server.find<NodeLedger>({"", node});
  return ledger && !ledger->summary.faulty.empty() &&
         std::ranges::any_of(ledger->failures, [&](const NodeFailure& failure) {
           return failure.type == NodeFailure::Type::Moved &&
                  std::ranges::any_of(pods, [&](const Shared<Pod>& pod) {
                    return revision_id(*pod) == failure.revision;
                  });
         });
}

}  // namespace

PlacementChecks::PlacementChecks(Surroundings& around) : around_(around), world_(around.world) {
  world_.server.subscribe([this](const Change& change) {
    if (const Shared<Node> node = change.after.as<Node>(); node && !change.before.as<Node>()) {
      joined_[node->meta.name] = world_.timeline.now();
    }
    const Shared<Pod> before = change.before.as<Pod>();
    const Shared<Pod> pod = change.after.as<Pod>();
    if (!before) {
      return;
    }
    if (pod->bound() && !before->bound()) {
      check_bind(*pod);
    }
    if (is_preempted(*pod) && !is_preempted(*before)) {
      check_victim(*pod);
    }
  });
}

void PlacementChecks::check_bind(const Pod& pod) const {
  const Shared<Node> node = world_.server.find<Node>({"", pod.node});
  if (!node) {
    return;
  }
  const Room room = Room(world_.server).without(pod);
  const std::string bind = fmt::format("{} is bound to {}", pod.meta.key().text(), pod.node);
  if (!room.has_resources(pod, *node)) {
    throw Violation("overcommit", bind);
  }
  if (!room.reaches_volume(pod, *node)) {
    throw Violation("volume out of reach", bind);
  }
  // Ledgers don't cover this rule, so it is kept only by one instance that knows its own binds.
  if (world_.arrangement != Arrangement::Rivals && world_.calm() &&
      !room.keeps_anti_affinity(pod, *node)) {
    throw Violation("anti-affinity broken", bind);
  }
}

void PlacementChecks::check_victim(const Pod& victim) {
  const auto& pods = around_.pods.all();
  const WallTime horizon = world_.timeline.horizon() - (world_.calm() ? 0s : longest_aftermath);
  if (std::none_of(pods.begin(), pods.end(), [&](const auto& entry) {
        return entry.second.waited_since(horizon) && entry.second.last->priority > victim.priority;
      })) {
    throw Violation("needless victim", victim.meta.key().text() +
                                           " is preempted, and no pod of higher priority waits");
  }
  // Instances that race each other can't agree on victims.
  if (world_.arrangement != Arrangement::Elected || !world_.calm() || !victim.active()) {
    return;
  }
  ++world_.judged["victim"];
  if (!is_needed(victim)) {
    throw Violation("needless victim",
                    victim.meta.key().text() + " is preempted, and all who outrank it fit without");
  }
  check_budget(victim);
}

bool PlacementChecks::is_needed(const Pod& victim) const {
  return !all_fit(preemptors_of(victim), least_room(victim));
}

// A budget may be broken only if pods without one can't make the room.
void PlacementChecks::check_budget(const Pod& victim) const {
  const std::optional<std::int32_t> least = around_.controllers.min_available(victim);
  if (!least || !serves(victim)) {
    return;
  }
  const WallTime planned = world_.timeline.now() - age_of_a_plan;
  const auto& pods = around_.pods.all();
  const auto healthy = std::count_if(pods.begin(), pods.end(), [&](const auto& entry) {
    const PodFacts& facts = entry.second;
    const bool served = facts.serves() || facts.unready >= planned;
    return served && !facts.preempted && app_of(*facts.last) == app_of(victim);
  });
  if (healthy >= *least) {
    return;
  }
  ++world_.judged["broken budget"];
  const Pods preemptors = preemptors_of(victim);
  Room room = least_room(victim);
  room.remove_if([&](const Pod& other) {
    return other.active() && !around_.controllers.min_available(other) &&
           around_.pods.at(other.meta.uid).bound < planned &&
           std::all_of(preemptors.begin(), preemptors.end(), [&](const Shared<Pod>& preemptor) {
             return other.priority < preemptor->priority && !are_siblings(other, *preemptor);
           });
  });
  if (all_fit(preemptors, room)) {
    throw Violation("budget broken",
                    victim.meta.key().text() + " is preempted, and pods without a budget would do");
  }
}

PlacementChecks::Pods PlacementChecks::recently_waiting() const {
  Pods pods;
  for (const auto& [uid, facts] : around_.pods.all()) {
    if (facts.waited_since(world_.timeline.now() - age_of_a_plan)) {
      pods.push_back(facts.last);
    }
  }
  return pods;
}

PlacementChecks::Pods PlacementChecks::preemptors_of(const Pod& victim) const {
  Pods pods = recently_waiting();
  std::erase_if(pods, [&](const Shared<Pod>& pod) { return pod->priority <= victim.priority; });
  return pods;
}

// The room that the plan could be sure of, had the victim stayed. It leaves out nodes that have had
// trouble, which may be closed to a pod, and nodes that joined too late for the plan to know them.
Room PlacementChecks::least_room(const Pod& victim) const {
  const WallTime now = world_.timeline.now();
  const Pods preemptors = preemptors_of(victim);
  Room room(world_.server);
  room.open_only([&](const std::string& name) {
    const auto joined = joined_.find(name);
    return (joined == joined_.end() || joined->second < now - age_of_a_plan) &&
           around_.nodes.well_since(name, Timeline::start) &&
           !is_faulty_for_any(world_.server, name, preemptors);
  });
  room.remove_if([](const Pod&) { return true; });
  for (const auto& [uid, facts] : around_.pods.all()) {
    const bool gone = facts.vacated && facts.vacated < now - age_of_a_plan;
    // Each preemptor chooses in turn, and may have done so before a victim elsewhere was chosen.
    const Duration news = facts.preempted ? time_to_write_a_plan : age_of_a_plan;
    const bool known = facts.deleted && facts.deleted < now - news;
    const bool chosen_with_it =
        facts.preempted && facts.last->node == victim.node && uid != victim.meta.uid;
    // A pod that has outstayed its grace may never end.
    const bool going =
        (known || chosen_with_it) && facts.deleted.value_or(now) > now - termination_grace;
    if (facts.bound && !gone &&
        (!going || goes_with(world_.server, facts, victim, now - age_of_a_plan))) {
      room.add(facts.last);
    }
  }
  return room;
}

// Whether each would fit, whichever places the other waiting pods took first.
bool PlacementChecks::all_fit(const Pods& preemptors, const Room& room) const {
  const Pods waiting = recently_waiting();
  Room empty(world_.server);
  empty.remove_if([](const Pod&) { return true; });
  const auto could_ever_fit = [&](const Shared<Pod>& pod) {
    return has_zone_rule(*pod) || empty.has(pod);
  };
  return std::all_of(preemptors.begin(), preemptors.end(), [&](const Shared<Pod>& pod) {
    if (!could_ever_fit(pod)) {
      return true;
    }
    std::int64_t places = 0;
    for (const Shared<Pod>& other : waiting) {
      const bool alike = cpu_of(*other) == cpu_of(*pod) && image_of(*other) == image_of(*pod);
      if (!alike && app_of(*other) == app_of(*pod) &&
          !other->constraints->anti_affinity.required.empty()) {
        return false;  // It could close a whole node.
      }
      places += could_ever_fit(other) ? (cpu_of(*other) + cpu_of(*pod) - 1) / cpu_of(*pod) : 0;
    }
    return !has_zone_rule(*pod) && room.count(pod, places) == places;
  });
}

}  // namespace stowage::sim
