#include "reconcilers/ledger/node_faults.h"

#include <gmock/gmock.h>

#include "tests/support/builders.h"

namespace stowage {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using Level = NodeFaultLevels::Level;

class Faults : public testing::Test {
 protected:
  void fail(int times, NodeFailure::Type type, const std::string& workload, Duration at = 0s) {
    for (int i = 0; i < times; ++i) {
      failures_.push_back({type, std::to_string(failures_.size()), workload + "-rev", workload,
                           "Why", test_epoch() + at});
    }
  }
  void come_up(const std::string& node, Duration at) {
    last_ready_.note(*a_pod("up").on(node).ready_since(test_epoch() + at).build());
  }
  [[nodiscard]] NodeFaultState verdict_at(Duration at) const {
    return node_fault_state("a", failures_, last_ready_, {}, test_epoch() + at);
  }
  [[nodiscard]] std::vector<NodeFailure>& failures() { return failures_; }

 private:
  std::vector<NodeFailure> failures_;
  LastReadyTimes last_ready_;
};

TEST_F(Faults, FiveFailuresOfOneRevisionInFiveMinutesMakeOneUntilTheFirstAgesOut) {
  fail(1, NodeFailure::Type::Failed, "web");
  fail(3, NodeFailure::Type::Failed, "web", 1min);
  fail(4, NodeFailure::Type::Failed, "db", 1min);
  EXPECT_THAT(verdict_at(2min).faults, IsEmpty());

  fail(1, NodeFailure::Type::Failed, "web", 2min);
  const NodeFaultState state = verdict_at(2min);
  EXPECT_THAT(state.fault_levels.by_revision,
              ElementsAre(testing::Pair("db-rev", Level::HadFailure),
                          testing::Pair("web-rev", Level::Faulty)));
  EXPECT_EQ(summarize(state.faults),
            (FaultSummary{"web", "5 pods failed within 5m (Why)", "2027-01-15T08:05:00Z"}));
  EXPECT_EQ(state.changes_at, test_epoch() + 5min);
  EXPECT_THAT(verdict_at(5min).faults, IsEmpty());
}

TEST_F(Faults, OneFailureSendsTheRetryToAnotherNode) {
  fail(1, NodeFailure::Type::Failed, "web");
  EXPECT_THAT(verdict_at(0s).fault_levels.by_revision,
              ElementsAre(testing::Pair("web-rev", Level::HadFailure)));
  EXPECT_EQ(verdict_at(5min).fault_levels, NodeFaultLevels{});
}

TEST_F(Faults, OneRejectionLowersANodesRankAndFivePutItOnProbation) {
  fail(1, NodeFailure::Type::Rejected, "web");
  EXPECT_EQ(verdict_at(0s).fault_levels.by_revision.at("web-rev"), Level::Suspect);
  fail(4, NodeFailure::Type::Rejected, "web");
  EXPECT_EQ(verdict_at(0s).fault_levels.by_revision.at("web-rev"), Level::Probation);
}

TEST_F(Faults, OneLostRaceIsNoFaultButARepeatIs) {
  const auto lose_race = [&](const std::string& name) {
    failures().push_back(failure_of(*a_pod(name).on("a").rejected("OutOfcpu").build()).value());
  };
  lose_race("first");
  EXPECT_EQ(verdict_at(0s).fault_levels, NodeFaultLevels{});
  lose_race("second");
  EXPECT_EQ(verdict_at(0s).fault_levels.by_revision.at("uid-second"), Level::Suspect);
}

TEST_F(Faults, AnEvictionLowersANodesRankOnlyForItsOwnRevision) {
  come_up("b", 1s);
  for (const char* workload : {"one", "two", "three"}) {
    fail(1, NodeFailure::Type::Evicted, workload);
  }
  EXPECT_EQ(verdict_at(1s).fault_levels.by_revision.at("one-rev"), Level::Suspect);
  EXPECT_EQ(verdict_at(1s).fault_levels.for_all, Level::Sound);
}

TEST_F(Faults, NoneOutlastsAClockThatIsSetBack) {
  fail(5, NodeFailure::Type::Rejected, "web", 1h);
  EXPECT_EQ(verdict_at(0s).fault_levels, NodeFaultLevels{});
}

TEST_F(Faults, OneProvenMoveIsEnoughAndOutlastsTheWindow) {
  fail(1, NodeFailure::Type::Moved, "web");
  failures().back().until = test_epoch() + 30min;
  EXPECT_THAT(verdict_at(29min).faults, SizeIs(1));
  EXPECT_EQ(verdict_at(30min).fault_levels, NodeFaultLevels{});
}

TEST_F(Faults, ThreeWorkloadsMakeItFaultyForAllOnlyWhilePodsComeUpElsewhere) {
  come_up("b", -1s);
  for (const char* workload : {"one", "two", "three"}) {
    fail(1, NodeFailure::Type::Rejected, workload);
  }
  EXPECT_EQ(verdict_at(1s).fault_levels.for_all, Level::Sound);
  come_up("b", 1s);
  EXPECT_EQ(verdict_at(1s).fault_levels.for_all, Level::Probation);
  come_up("a", 2s);
  EXPECT_EQ(verdict_at(2s).fault_levels.for_all, Level::Faulty);
  EXPECT_EQ(verdict_at(5min).fault_levels.for_all, Level::Sound);
}

TEST_F(Faults, TheRecordIsBoundedAndANoisyRevisionCrowdsOutNoOther) {
  fail(1, NodeFailure::Type::Rejected, "quiet");
  fail(1000, NodeFailure::Type::Failed, "noisy", 1s);
  EXPECT_THAT(current_failures(failures(), {}, test_epoch() + 1s), SizeIs(6));
  for (int i = 0; i < 1000; ++i) {
    fail(1, NodeFailure::Type::Failed, std::to_string(i));
  }
  EXPECT_THAT(current_failures(failures(), {}, test_epoch() + 1s), SizeIs(most_failures_kept));
}

TEST(FailureOf, CountsAllTheReplicaSetsOfADeploymentAsOneWorkload) {
  for (const std::string hash : {"5d8f", "7c9b", "66f4"}) {
    Pod pod = *a_pod("p").on("a").rejected("UnexpectedAdmissionError").build();
    pod.meta.controller = OwnerReference{"apps/v1", "ReplicaSet", "web-" + hash, "uid-" + hash};
    pod.meta.labels.set("pod-template-hash", hash);
    EXPECT_EQ(failure_of(pod).value().workload, pod.meta.ns + "/web");
  }
}

TEST(FailureOf, LeavesOutWhatIsNotTheNodesFault) {
  const auto failed = [] { return a_pod("p").on("a").exited(1, test_epoch() + 9s); };
  const NodeFailure crash = failure_of(*failed().build()).value_or(NodeFailure{});
  EXPECT_EQ(crash.at, test_epoch() + 9s);
  EXPECT_TRUE(failure_of(*a_pod("p").on("a").rejected("SysctlForbidden").build()));
  EXPECT_TRUE(failure_of(*a_pod("p").on("a").rejected("Evicted").build()));
  const std::vector<Shared<Pod>> blameless{
      a_pod("succeeded").on("a").exited(0, test_epoch()),
      failed().deleted(test_epoch()),
      failed().with([](Pod& pod) {
        pod.conditions.push_back({"DisruptionTarget", ConditionStatus::True});
      }),
  };
  for (const Shared<Pod>& pod : blameless) {
    EXPECT_FALSE(failure_of(*pod)) << pod->meta.name;
  }
}

}  // namespace
}  // namespace stowage
