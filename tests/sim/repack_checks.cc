#include "tests/sim/repack_checks.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/node.h"
#include "model/repack.h"
#include "tests/sim/builds.h"

namespace stowage::sim {
namespace {

bool all_run(const std::vector<Shared<Pod>>& pods, const std::string& image) {
  return std::ranges::all_of(pods, [&](const Shared<Pod>& pod) { return image_of(*pod) == image; });
}

}  // namespace

RepackChecks::RepackChecks(Surroundings& around, const ServiceUsers& users, bool requests_go_astray)
    : around_(around),
      world_(around.world),
      users_(users),
      requests_go_astray_(requests_go_astray) {
  world_.server.subscribe([this](const Change& change) {
    if (is_deletion_by_stowage(change) && serves(*change.before.as<Pod>())) {
      check_stop(*change.before.as<Pod>());
    }
    const Shared<Pod> before = change.before.as<Pod>();
    if (before && !before->bound() && change.after.as<Pod>()->bound() &&
        before->meta.annotations.get(replaces_annotation)) {
      check_gain(*change.after.as<Pod>());
    }
  });
}

// No instance can have missed what happened before this.
WallTime RepackChecks::known_until() const {
  return (requests_go_astray_ ? world_.timeline.horizon() : world_.timeline.now()) - 1s;
}

RepackChecks::Pods RepackChecks::active_pods_in(const ObjectKey& app) const {
  Pods pods = world_.server.all<Pod>();
  std::erase_if(pods, [&](const Shared<Pod>& pod) {
    return !pod->active() || !pod->meta.controller || app_of(*pod) != app;
  });
  return pods;
}

std::string RepackChecks::zone_of(const Pod& pod) const {
  const Shared<Node> node = world_.server.find<Node>({"", pod.node});
  return std::string(node ? node->meta.labels.get(zone_label).value_or("") : "");
}

// A pod that has stopped serving counts for as long as Stowage may not know of that.
std::int64_t RepackChecks::count_serving(const Pod& stopped) const {
  return std::ranges::count_if(around_.pods.all(), [&](const auto& entry) {
    const PodFacts& facts = entry.second;
    const bool knowingly = facts.deleted && !facts.deleted_by_others && !requests_go_astray_;
    return entry.first != stopped.meta.uid &&
           facts.last->meta.controller == stopped.meta.controller &&
           (facts.serves() || (facts.unready >= known_until() && !knowingly));
  });
}

void RepackChecks::check_stop(const Pod& stopped) {
  const auto found = users_.services().find(app_of(stopped));
  const Pods rest = active_pods_in(app_of(stopped));
  // Rollouts and scaling have checks of their own.
  if (found == users_.services().end() || found->second.edited >= known_until() ||
      image_of(stopped) != found->second.image || !all_run(rest, found->second.image)) {
    return;
  }
  const Service& service = found->second;
  const std::int64_t serving = count_serving(stopped);
  const std::string what =
      fmt::format("{} is stopped, which leaves {} serving", stopped.meta.key().text(), serving);
  if (serving < around_.controllers.min_available(stopped).value_or(0)) {
    throw Violation("budget broken", what);
  }
  const std::int32_t allowed = service.evicts_first() ? service.max_unavailable : 0;
  if (serving < std::max(service.replicas - allowed, 1)) {
    throw Violation("availability lowered", what);
  }
  const auto replacement = std::ranges::find_if(rest, [&](const Shared<Pod>& pod) {
    return pod->meta.annotations.get(replaces_annotation) == stopped.meta.uid;
  });
  if (replacement == rest.end() && std::ssize(rest) >= service.replicas) {
    ++world_.judged["spare pod deleted"];
    return;
  }
  ++world_.judged[service.evicts_first() ? "move that evicts first" : "move that starts first"];
  world_.judged["move under a budget"] += around_.controllers.min_available(stopped) ? 1U : 0U;
  check_pin(stopped, service);
  if (replacement != rest.end()) {
    check_zone_rules(stopped, **replacement, service);
  }
}

// Only a waiting pod is a reason to bring an empty node into use.
void RepackChecks::check_gain(const Pod& spare) const {
  const WallTime planned = around_.pods.at(spare.meta.uid).created - 1s;
  const bool has_reason = std::ranges::any_of(around_.pods.all(), [&](const auto& entry) {
    const PodFacts& other = entry.second;
    const bool is_spare = other.last->meta.annotations.get(replaces_annotation).has_value();
    return entry.first != spare.meta.uid && !is_pull_pod(*other.last) &&
           ((other.waited_since(planned) && !is_spare) ||
            (other.last->node == spare.node && other.deleted.value_or(WallTime::max()) >= planned));
  });
  // In a storm, the destination may have failed, and an instance may act on old news.
  if (!has_reason && !requests_go_astray_) {
    throw Violation("move for no gain", spare.meta.key().text() + " goes to " + spare.node);
  }
}

void RepackChecks::check_pin(const Pod& moved, const Service& service) const {
  if (service.pin != Service::Pin::None ||
      users_.pinned_since(moved).value_or(WallTime::max()) < known_until()) {
    throw Violation("pinned pod moved", moved.meta.key().text());
  }
}

// These are the rules that a departure can break. PlacementChecks has those of an arrival.
void RepackChecks::check_zone_rules(const Pod& moved, const Pod& replacement,
                                    const Service& service) const {
  const std::string from = zone_of(moved);
  const std::string to = zone_of(replacement);
  if (from == to || from.empty() || to.empty()) {
    return;
  }
  ++world_.judged["move to another zone"];
  const std::string what = fmt::format("{} moves to zone {}", moved.meta.key().text(), to);
  const auto count_in = [&](const ObjectKey& app, const std::string& zone) {
    return std::ranges::count(active_pods_in(app), zone,
                              [&](const Shared<Pod>& pod) { return zone_of(*pod); });
  };
  const ObjectKey app = app_of(moved);
  if (service.rule == Service::Rule::FirstZone ||
      (service.rule == Service::Rule::ZoneSpread && count_in(app, to) > count_in(app, from) + 1)) {
    throw Violation("hard rule broken", what);
  }
  if (app.name != leader_service || count_in(app, from) > 0) {
    return;
  }
  for (const auto& [uid, facts] : around_.pods.all()) {
    const Pod& other = *facts.last;
    if (!facts.deleted && other.active() && other.meta.ns == app.ns && zone_of(other) == from &&
        !other.constraints->affinity.required.empty() && facts.bound < known_until()) {
      throw Violation("hard rule broken", what + ", away from " + other.meta.name);
    }
  }
}

std::string RepackChecks::find_leftover() const {
  for (const auto& [key, service] : users_.services()) {
    const Pods pods = active_pods_in(key);
    if (!all_run(pods, service.image)) {
      continue;
    }
    if (std::ssize(pods) > service.replicas) {
      return "a spare pod of " + key.text();
    }
    for (const Shared<Pod>& pod : world_.server.all<Pod>()) {
      if (is_pull_pod(*pod) && pod->containers.front().image == service.image &&
          std::ranges::all_of(pods, [](const Shared<Pod>& one) { return serves(*one); })) {
        return "the pull pod " + pod->meta.key().text();
      }
    }
  }
  return "";
}

}  // namespace stowage::sim
