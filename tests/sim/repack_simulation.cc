#include "tests/sim/repack_simulation.h"

#include <fmt/core.h>

#include <algorithm>

#include "adapters/interfaces/log.h"
#include "model/repack.h"
#include "tests/sim/instances.h"
#include "tests/sim/placement_checks.h"
#include "tests/sim/repack_checks.h"

namespace stowage::sim {
namespace {

constexpr Amount repacked_node_size = 2000;
// Longer than a restart, the delay, and any step of a move that no pod shows.
constexpr Duration proof_of_rest = 100s;
constexpr Duration longest_repacking = 30min;
constexpr int most_rounds_of_moves = 8;

class RepackSimulation {
 public:
  RepackSimulation(std::uint64_t seed, bool traced) : world_(seed, traced), stormy_(seed % 2 == 0) {
    world_.server.subscribe([this](const Change& change) { on_change(change); });
  }

  Report run() && {
    Report report;
    try {
      set_up();
      churn();
      settle();
      check_no_room_is_held();
      check_moves_end();
    } catch (const std::exception& error) {
      report.violation = error.what();
      world_.timeline.trace(report.violation);
    }
    report.judged = std::move(world_.judged);
    return report;
  }

 private:
  void set_up() {
    using enum Arrangement;
    Dice& dice = world_.dice;
    world_.habits.always_pull = dice.chance(0.5);
    for (int left = dice.between(5, 11); left > 0; --left) {
      around_.nodes.add(repacked_node_size);
    }
    // Rivals would delete each other's spare pods, so no move of theirs would end.
    instances_.start_all({.repack = RepackMode::Consolidate, .repack_delay = 10s},
                         dice.one_of({Elected, Elected, Sidecars, Mixed}));
    users_.move_in();
    run_for(10s);
  }

  void churn() {
    Dice& dice = world_.dice;
    world_.weather = stormy_ ? draw_weather(dice) : Weather();
    odds_of_kill_ = dice.one_of({0.0, 0.05, 0.15});
    const double busyness = dice.one_of({0.05, 0.1, 0.2});
    for (Duration elapsed = 0s; elapsed < 150s; elapsed += 1s) {
      if (dice.chance(busyness)) {
        world_.timeline.after(dice.between(0ms, 999ms), [this] { users_.act(); });
      }
      if (dice.chance(world_.weather.node_trouble / 2)) {
        around_.nodes.make_trouble();
      }
      const Instance& instance = instances_.any();
      if (instance.stowage && dice.chance(world_.weather.freeze / 2)) {
        instance.process->freeze(dice.between(1s, 40s));
      } else if (instance.stowage && dice.chance(world_.weather.partition / 2)) {
        instance.link->cut_for(dice.between(1s, 30s));
      }
      run_for(1s);
    }
    world_.weather = {};
    odds_of_kill_ = 0;
    around_.nodes.repair_all();
  }

  // Each step of a move shows as a change of its spare pod or its pull pod, or as an eviction.
  void on_change(const Change& change) {
    const Shared<Pod> pod = change.after.as<Pod>();
    if (!pod) {
      return;
    }
    pod_changed_at_ = change.at;
    replicas_created_ += !change.before && pod->meta.controller ? 1U : 0U;
    const bool is_step = is_pull_pod(*pod) || pod->meta.annotations.get(replaces_annotation) ||
                         is_deletion_by_stowage(change);
    if (is_step && world_.dice.chance(odds_of_kill_)) {
      ++world_.judged["crash in a move"];
      const auto delay = world_.dice.one_of<Duration>({0ms, 5ms, 40ms, 11s});
      world_.timeline.after(delay, [this] { kill_all(); });
    }
  }

  void kill_all() {
    for (const Instance& instance : instances_.all()) {
      instance.process->kill();
    }
  }

  void settle() {
    world_.timeline.trace("settling");
    const WallTime begun = world_.timeline.now();
    while (true) {
      run_for(10s);
      const WallTime now = world_.timeline.now();
      const bool rests = now >= std::max(begun, pod_changed_at_) + proof_of_rest;
      const std::string leftover = checks_.find_leftover();
      if (rests && leftover.empty()) {
        return;
      }
      if (now >= begun + longest_repacking) {
        throw rests ? Violation("left over", leftover) : Violation("endless moves", "in one go");
      }
    }
  }

  // Each node must take a pod that needs all that it has free.
  void check_no_room_is_held() {
    std::map<std::string, Amount> free;
    for (const Shared<Node>& node : world_.server.all<Node>()) {
      free[node->meta.name] = repacked_node_size;
    }
    for (const Shared<Pod>& pod : world_.server.all<Pod>()) {
      if (free.contains(pod->node) && !pod->terminal()) {
        free[pod->node] -= cpu_of(*pod);
      }
    }
    for (const auto& [node, cpu] : free) {
      users_.create_bare_pod({"a", "probe-" + node}, cpu, node);
    }
    run_for(30s);
    for (const auto& [node, cpu] : free) {
      const Shared<Pod> probe = world_.server.find<Pod>({"a", "probe-" + node});
      if (!probe->bound() &&
          Room(world_.server).has_resources(*probe, *world_.server.find<Node>({"", node}))) {
        throw Violation("room held", "on node " + node);
      }
      world_.server.remove(any_version_of(*probe));
    }
  }

  // A restart forgets the hourly counts and the rests, so those can't hide moves that go in
  // circles.
  void check_moves_end() {
    for (int round = 0; round < most_rounds_of_moves; ++round) {
      const std::size_t pods = replicas_created_;
      kill_all();
      settle();
      if (replicas_created_ == pods) {
        return;
      }
    }
    throw Violation("endless moves", "each restart is followed by more");
  }

  void run_for(Duration span) {
    world_.timeline.after(span, [] {});
    world_.timeline.run_for(span, [this] { instances_.restart_the_dead(); });
  }

  World world_;
  bool stormy_;
  Surroundings around_{world_};
  Instances instances_{world_};
  ServiceUsers users_{around_, repacked_node_size};
  PlacementChecks placement_checks_{around_};
  RepackChecks checks_{around_, users_, stormy_};
  double odds_of_kill_ = 0;
  WallTime pod_changed_at_;
  std::size_t replicas_created_ = 0;
};

}  // namespace

Report simulate_repacking(std::uint64_t seed, bool traced) {
  log::configure(traced ? log::Level::Debug : log::Level::Silent, log::Format::Text);
  return RepackSimulation(seed, traced).run();
}

}  // namespace stowage::sim
