// Groups compete for too few nodes while instances crash and race, and members fail. Each run ends
// only by running whole, and all must end once the faults have, with no node added.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "adapters/interfaces/log.h"
#include "model/text.h"
#include "tests/sim/group_checks.h"
#include "tests/sim/instances.h"

namespace stowage::sim {
namespace {

class GroupWorld {
 public:
  GroupWorld(std::uint64_t seed, bool traced) : world_(seed, traced) {
    log::configure(traced ? log::Level::Debug : log::Level::Silent, log::Format::Text);
  }

  void run() {
    Dice& dice = world_.dice;
    world_.habits.priority = dice.one_of({0.0, 0.3});
    for (int left = 2 * nodes_in_zone_; left > 0; --left) {
      around_.nodes.add(group_node_size);
    }
    instances_.start_all();
    world_.weather = draw_weather(dice);
    if (dice.chance(0.4)) {
      world_.weather.crash_at_write = 0.02;
    }
    const double breakage = dice.one_of({0.0, 0.05, 0.2});
    for (int second = 0; second < 90; ++second) {
      if (users_.runs().size() < 4 && dice.chance(0.2)) {
        users_.start_run();
      }
      if (dice.chance(breakage)) {
        world_.timeline.after(dice.between(0ms, 999ms), [this] { users_.break_a_member(); });
      }
      strike();
      pass_a_second();
    }
    world_.weather = {};
    around_.nodes.repair_all();
    const WallTime deadline = world_.timeline.now() + 30min;
    while (!users_.runs().empty()) {
      if (world_.timeline.now() > deadline) {
        throw Violation("deadlock", users_.runs().begin()->first.text() + " never ends");
      }
      pass_a_second();
    }
    ++world_.judged[world_.arrangement == Arrangement::Rivals ? "seed with rivals" : "other seed"];
  }

  [[nodiscard]] const std::map<std::string_view, std::size_t>& judged() const {
    return world_.judged;
  }

 private:
  void strike() {
    Dice& dice = world_.dice;
    if (dice.chance(world_.weather.node_trouble / 2)) {
      around_.nodes.make_trouble();
    }
    const Instance& instance = instances_.any();
    if (instance.stowage && dice.chance(world_.weather.freeze)) {
      const Duration span = dice.between(1s, 40s);
      world_.timeline.after(dice.between(0ms, 120ms),
                            [process = instance.process, span] { process->freeze(span); });
    } else if (instance.stowage && dice.chance(world_.weather.partition)) {
      instance.link->cut_for(dice.between(1s, 30s));
    }
  }

  void pass_a_second() {
    users_.advance_runs();
    world_.timeline.after(1s, [] {});
    world_.timeline.run_for(1s, [this] { instances_.restart_the_dead(); });
    checks_.check_runs();
  }

  World world_;
  int nodes_in_zone_ = world_.dice.between(2, 3);
  Surroundings around_{world_};
  Instances instances_{world_};
  GroupUsers users_{around_, nodes_in_zone_};
  GroupChecks checks_{around_, users_};
};

TEST(GroupSimulation, GroupsNeverDeadlockOrStayPartlyPlaced) {
  constexpr std::int64_t usual_seeds = 40;
  const char* chosen = std::getenv("STOWAGE_SEEDS");  // NOLINT(concurrency-mt-unsafe)
  const std::vector<std::string_view> ends = split(chosen == nullptr ? "" : chosen, '-');
  const std::int64_t first = ends.empty() ? 1 : parse_integer(ends.front()).value_or(1);
  const std::int64_t last =
      ends.empty() ? usual_seeds : parse_integer(ends.back()).value_or(usual_seeds);
  std::map<std::string_view, std::size_t> judged;
  for (std::int64_t seed = first; seed <= last; ++seed) {
    GroupWorld world(static_cast<std::uint64_t>(seed), first == last);
    try {
      world.run();
    } catch (const std::exception& error) {
      ADD_FAILURE() << "STOWAGE_SEEDS=" << seed << " " << error.what();
    }
    for (const auto& [check, times] : world.judged()) {
      judged[check] += times;
    }
  }
  for (const std::string_view check :
       {"bind in a required zone", "declared group ended", "deleted by preemption or release",
        "gang Job ended", "second after a whole restart", "second partly placed",
        "seed with rivals"}) {
    fmt::print("{} {}; ", check, judged[check]);
    EXPECT_TRUE(judged[check] > 0 || last - first + 1 < usual_seeds) << check;
  }
  fmt::print("\n");
}

}  // namespace
}  // namespace stowage::sim
