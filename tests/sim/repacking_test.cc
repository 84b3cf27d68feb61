#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include "model/text.h"
#include "tests/sim/repack_simulation.h"

namespace stowage::sim {
namespace {

// STOWAGE_SEEDS is "7" or "1-500". A single seed is traced.
TEST(RepackingSimulation, KeepsEveryPromiseThroughCrashesAndFaults) {
  constexpr std::int64_t usual_seeds = 40;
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

}  // namespace
}  // namespace stowage::sim
