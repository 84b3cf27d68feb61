#include "tests/sim/simulation.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <span>

#include "model/text.h"

namespace stowage::sim {
namespace {

struct Seeds {
  std::uint64_t first = 1;
  std::uint64_t last = 500;
};

// STOWAGE_SEEDS is "7" or "1-500".
Seeds chosen_seeds(Seeds usual = {}) {
  const char* text = std::getenv("STOWAGE_SEEDS");  // NOLINT(concurrency-mt-unsafe)
  if (text == nullptr) {
    return usual;
  }
  const std::vector<std::string_view> ends = split(text, '-');
  const auto first = parse_integer(ends.front());
  const auto last = parse_integer(ends.back());
  if (ends.size() > 2 || !first || !last || *last < *first) {
    throw std::invalid_argument("STOWAGE_SEEDS must be a seed such as 7, or a range such as 1-500");
  }
  return {static_cast<std::uint64_t>(*first), static_cast<std::uint64_t>(*last)};
}

using Judged = std::map<std::string_view, std::size_t>;

// Only the first seed of each kind of violation is told in full. A single seed is traced.
Judged run_seeds(Seeds seeds, bool faults, bool stock = false) {
  constexpr std::size_t most_listed = 8;
  Judged judged;
  std::map<std::string, std::vector<std::uint64_t>> violations;
  for (std::uint64_t seed = seeds.first; seed <= seeds.last; ++seed) {
    const Report report = simulate({seed, faults, seeds.first == seeds.last, stock});
    if (!report.violation.empty()) {
      auto& alike = violations[report.violation.substr(0, report.violation.find(':'))];
      alike.push_back(seed);
      if (alike.size() == 1 || std::getenv("STOWAGE_TELL_ALL") != nullptr) {
        ADD_FAILURE() << "STOWAGE_SEEDS=" << seed << " " << report.violation;
      }
    }
    for (const auto& [check, times] : report.judged) {
      judged[check] += times;
    }
  }
  for (const auto& [kind, alike] : violations) {
    std::cout << alike.size() << " of \"" << kind << "\", first at seeds";
    for (const std::uint64_t seed : std::span(alike).first(std::min(alike.size(), most_listed))) {
      std::cout << ' ' << seed;
    }
    std::cout << '\n';
  }
  std::cout << seeds.last - seeds.first + 1 << " seeds judged:";
  for (const auto& [check, times] : judged) {
    std::cout << ' ' << check << ' ' << times << ';';
  }
  std::cout << '\n';
  return judged;
}

TEST(Simulation, KeepsEveryPromiseUnderFaults) {
  const Seeds seeds = chosen_seeds();
  Judged judged = run_seeds(seeds, true);
  if (seeds.last - seeds.first < Seeds().last - Seeds().first) {
    return;
  }
  // A check passes for nothing if the world never gives it a case.
  for (const std::string_view check :
       {"bad canary", "blocked demand", "broken budget", "floor", "Job failed by health", "move",
        "revert", "run deadline", "running pod of a Job", "sampled Deployment", "sampled Job",
        "stranded pod", "undo", "victim"}) {
    EXPECT_GT(judged[check], 0U) << check;
  }
  for (const std::string_view check :
       {"abort", "check", "failed check", "repeated promote", "step", "pull pod",
        "failed by a pull pod", "held for a missing image"}) {
    EXPECT_GT(judged[check], 0U) << check;
  }
}

TEST(StockSimulation, KeepsEveryPromiseUnderFaults) {
  constexpr Seeds usual{1, 200};
  const Seeds seeds = chosen_seeds(usual);
  Judged judged = run_seeds(seeds, true, true);
  if (seeds.last - seeds.first < usual.last - usual.first) {
    return;
  }
  for (const std::string_view check :
       {"blocked demand", "deadline kept fresh", "sampled stock workload",
        "stock Job failed by health", "stock move", "stock rollout failed", "stranded pod",
        "superseded pod", "victim", "pull pod"}) {
    EXPECT_GT(judged[check], 0U) << check;
  }
}

TEST(BlockedDemand, EqualsARecountAfterAnyCreatesResizesBindsAndDeletes) {
  Seeds seeds = chosen_seeds();
  seeds.last = seeds.first + (seeds.last - seeds.first) / 4;
  EXPECT_GT(run_seeds(seeds, false)["blocked demand"], 0U);
}

// Each of these needs a coincidence that the usual seeds don't have.
TEST(Regressions, SeedsThatOnceFailedPass) {
  for (const std::uint64_t seed :
       {1835U, 3219U, 4873U, 7092U, 7162U, 7950U, 8256U, 8770U, 9857U, 10384U, 11258U, 11602U,
        11911U, 15526U, 15792U, 15997U, 17494U, 19272U}) {
    EXPECT_EQ(simulate({seed}).violation, "") << "STOWAGE_SEEDS=" << seed;
  }
}

TEST(Replay, OneSeedGivesOneRun) {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    const Report first = simulate({seed});
    EXPECT_NE(simulate({seed + 1}).fingerprint, first.fingerprint);
    const Report again = simulate({seed});
    EXPECT_EQ(again.fingerprint, first.fingerprint);
    EXPECT_EQ(again.steps, first.steps);
  }
}

}  // namespace
}  // namespace stowage::sim
