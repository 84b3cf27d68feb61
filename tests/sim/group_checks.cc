#include "tests/sim/group_checks.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/job.h"
#include "tests/sim/room.h"

namespace stowage::sim {
namespace {

// In a calm, all of a group's binds or deletions are done this soon after the first.
constexpr Duration time_to_act_on_a_group = 5s;
// A reservation is abandoned, and then the healthy deadline runs out.
constexpr Duration time_to_release_a_group = 1min;

// It follows from the node's name, so it is known after the node has left.
int zone_number(const Pod& pod) { return std::stoi(pod.node.substr(1)) % 2; }

}  // namespace

GroupChecks::GroupChecks(Surroundings& around, const GroupUsers& users)
    : around_(around), world_(around.world), users_(users) {
  world_.server.subscribe([this](const Change& change) {
    if (change.kind == Kind::Node) {
      nodes_changed_at_ = change.at;
    } else if (change.kind == Kind::Pod && change.before) {
      on_pod(change);
    }
  });
}

bool GroupChecks::calm_since(WallTime time) const {
  return world_.timeline.undisturbed_for() >= world_.timeline.now() - time + longest_aftermath;
}

void GroupChecks::on_pod(const Change& change) {
  const Pod& before = *change.before.as<Pod>();
  const Pod& pod = *change.after.as<Pod>();
  const auto run = users_.runs().find(app_of(pod));
  if (run == users_.runs().end()) {
    return;
  }
  RunFacts& facts = facts_[run->first];
  if (pod.bound() && !before.bound()) {
    check_bind(run->second, pod);
  }
  if (before.active() && (change.removed || !pod.active())) {
    facts.lost_member_at = change.at;
    facts.failures += change.author.empty() ? 1 : 0;
    if (is_preempted(pod) && !change.author.empty()) {
      facts.preempted_at = change.at;
      ++world_.judged["deleted by preemption or release"];
    }
  }
}

void GroupChecks::check_bind(const Run& run, const Pod& pod) const {
  const std::string bind = fmt::format("{} is bound to {}", pod.meta.key().text(), pod.node);
  const Shared<Node> node = world_.server.find<Node>({"", pod.node});
  if (node && !Room(world_.server).without(pod).has_resources(pod, *node)) {
    throw Violation("overcommit", bind);
  }
  // Ledgers don't cover topology, so it is kept only by one instance that knows its own binds.
  if (!run.in_one_zone || world_.arrangement == Arrangement::Rivals || !world_.calm()) {
    return;
  }
  ++world_.judged["bind in a required zone"];
  const std::vector<Shared<Pod>> members = users_.active_members(run);
  const auto is_other_holder = [&](const Shared<Pod>& other) {
    return other->bound() && other->meta.uid != pod.meta.uid;
  };
  const auto shares_zone = [&](const Shared<Pod>& other) {
    return is_other_holder(other) && zone_number(*other) == zone_number(pod);
  };
  if (std::ranges::any_of(members, is_other_holder) && std::ranges::none_of(members, shares_zone)) {
    throw Violation("outside its group's zone", bind);
  }
}

void GroupChecks::check_holders(const Run& run, RunFacts& facts) const {
  const WallTime now = world_.timeline.now();
  const auto holders = std::ranges::count_if(users_.active_members(run), &Pod::bound);
  if (holders == 0 || holders >= users_.size_of(run)) {
    facts.partial_since.reset();
    facts.preempted_at.reset();
    return;
  }
  const WallTime since = facts.partial_since.value_or(now);
  facts.partial_since = since;
  ++world_.judged["second partly placed"];
  const std::string what = fmt::format("{} has {} of its {} members on nodes", run.key.text(),
                                       holders, run.requests.size());
  const WallTime excused_until =
      std::max(facts.lost_member_at, nodes_changed_at_) + time_to_act_on_a_group;
  if (now >= since + time_to_act_on_a_group && since > excused_until && calm_since(since) &&
      world_.arrangement != Arrangement::Rivals) {
    throw Violation("partly placed", what);
  }
  if (now >= since + time_to_release_a_group &&
      since > facts.lost_member_at + time_to_act_on_a_group &&
      calm_since(now - time_to_release_a_group)) {
    throw Violation("stays partly placed", what);
  }
  if (facts.preempted_at && now >= facts.lost_member_at + time_to_act_on_a_group &&
      facts.preempted_at == facts.lost_member_at && calm_since(facts.lost_member_at)) {
    throw Violation("partly preempted", what);
  }
}

void GroupChecks::check_job(const Run& run, const RunFacts& facts) const {
  const Shared<Job> job = world_.server.find<Job>(run.key);
  if (!job) {
    return;
  }
  if (job->status.failed > facts.failures) {
    throw Violation("retry spent in vain",
                    fmt::format("{} counts {} failures, and had {}", run.key.text(),
                                job->status.failed, facts.failures));
  }
  if (!run.restarts_whole) {
    return;
  }
  const std::vector<const PodFacts*> pods = around_.pods.of(job->meta);
  for (const PodFacts* failed : pods) {
    if (!failed->ended || !failed->started || !calm_since(*failed->ended) ||
        *failed->ended + time_to_act_on_a_group > world_.timeline.now()) {
      continue;
    }
    ++world_.judged["second after a whole restart"];
    if (std::ranges::any_of(pods, [&](const PodFacts* other) {
          return !other->deleted && other->last->active() && other->created < *failed->ended;
        })) {
      throw Violation("partly restarted", run.key.text());
    }
  }
}

void GroupChecks::check_runs() {
  for (const auto& [key, run] : users_.runs()) {
    check_holders(run, facts_[key]);
    check_job(run, facts_[key]);
  }
}

}  // namespace stowage::sim
