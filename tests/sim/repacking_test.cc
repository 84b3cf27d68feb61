#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "adapters/interfaces/log.h"
#include "model/text.h"
#include "tests/sim/builds.h"
#include "tests/sim/instances.h"
#include "tests/sim/repack_services.h"
#include "tests/sim/repack_simulation.h"

namespace stowage::sim {
namespace {

// STOWAGE_SEEDS is "7" or "1-500". A single seed is traced.
TEST(RepackingSimulation, KeepsEveryPromiseThroughCrashesAndFaults) {
  constexpr std::int64_t usual_seeds = 50;
  const char* chosen = std::getenv("STOWAGE_SEEDS");  // NOLINT(concurrency-mt-unsafe)
  const std::string text = chosen != nullptr ? chosen : "1-" + std::to_string(usual_seeds);
  const std::int64_t first = parse_integer(split(text, '-').front()).value();
  const std::int64_t last = parse_integer(split(text, '-').back()).value();

  std::map<std::string_view, std::size_t> judged;
  for (std::int64_t seed = first; seed <= last; ++seed) {
    const Report report = simulate_repacking(static_cast<std::uint64_t>(seed), first == last);
    EXPECT_EQ(report.violation, "") << "STOWAGE_SEEDS=" << seed;
    for (const auto& [check, times] : report.judged) {
      judged[check] += times;
    }
  }

  // A check passes for nothing if the world never gives it a case.
  for (const std::string_view check :
       {"move that starts first", "move that evicts first", "move under a budget",
        "move to another zone", "crash in a move", "spare pod deleted"}) {
    std::cout << check << ' ' << judged[check] << '\n';
    EXPECT_TRUE(judged[check] > 0 || last - first + 1 < usual_seeds) << check;
  }
}

// Each pod begins alone on a node that has room for five, and no fault occurs.
class RepackingLimits : public testing::Test {
 protected:
  void scatter(int services, int replicas) {
    log::configure(log::Level::Silent, log::Format::Text);
    instances_.start_all({.repack = RepackMode::Consolidate, .repack_delay = 1min},
                         Arrangement::Sidecars);
    for (int node = 0; node < services * replicas; ++node) {
      const std::string name = "n" + std::to_string(node);
      around_.nodes.add(2000);
      users_.create_bare_pod({"b", name}, 1600, name);
    }
    run_for(10s);
    for (int number = 0; number < services; ++number) {
      users_.apply({"a", "app" + std::to_string(number)},
                   {.replicas = replicas, .cpu = 400, .image = image_named(Build::Quick, 1)});
    }
    run_for(30s);
    for (const Shared<Pod>& pod : world_.server.all<Pod>()) {
      if (!pod->meta.controller) {
        world_.server.remove_without_grace(*pod);
      }
    }
  }

  void run_for(Duration span) {
    world_.timeline.run_for(span, [] {});
  }

  void delete_the_next_spare_pod() {
    for (Duration waited = 0s; moves().empty() && waited < 5min; waited += 1s) {
      run_for(1s);
    }
    for (const Shared<Pod>& pod : world_.server.all<Pod>()) {
      if (pod->meta.annotations.get(replaces_annotation)) {
        world_.server.remove(any_version_of(*pod));
      }
    }
  }

  // When each move began.
  [[nodiscard]] std::vector<WallTime> moves() const {
    std::vector<WallTime> begun;
    for (const auto& [uid, facts] : around_.pods.all()) {
      if (facts.last->meta.annotations.get(replaces_annotation)) {
        begun.push_back(facts.created);
      }
    }
    std::ranges::sort(begun);
    return begun;
  }

 private:
  World world_{1, false};
  Surroundings around_{world_};
  Instances instances_{world_};
  ServiceUsers users_{around_, 2000};
};

TEST_F(RepackingLimits, ADeploymentHasHalfItsReplicasMovedInAnHour) {
  scatter(1, 12);
  run_for(55min);
  EXPECT_EQ(moves().size(), 6U);
  run_for(20min);
  EXPECT_GT(moves().size(), 6U);
}

TEST_F(RepackingLimits, TenPlansRunAtOnceAfterTheDelay) {
  scatter(15, 1);
  run_for(55s);
  EXPECT_EQ(moves().size(), 0U);
  run_for(5min);
  const std::vector<WallTime> begun = moves();
  // Twelve are enough, but a node is no destination for a later search while a move goes to it.
  ASSERT_GE(begun.size(), 12U);
  EXPECT_LE(begun.size(), 13U);
  EXPECT_LT(begun[9], begun[0] + 5s);
  EXPECT_GT(begun[10], begun[0] + 10s);
}

TEST_F(RepackingLimits, ADeploymentRestsAfterAMoveThatFailed) {
  scatter(1, 6);
  delete_the_next_spare_pod();
  run_for(14min);
  EXPECT_EQ(moves().size(), 1U);
  run_for(5min);
  EXPECT_GT(moves().size(), 1U);
}

}  // namespace
}  // namespace stowage::sim
