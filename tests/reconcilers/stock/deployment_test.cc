#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/reconcilers/stock/stock_world.h"

namespace stowage {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

class StockDeploymentHealth : public testing::Test, protected StockWorld {
 protected:
  StockDeploymentHealth() { deployment(); }
};

TEST_F(StockDeploymentHealth, APullKeepsTheDeadlineFreshUntilThePullDeadline) {
  put_pulling("p", "a");
  EXPECT_THAT(at(1min), IsEmpty());
  EXPECT_EQ(last_result().wake_at, test_epoch() + 200s);
  EXPECT_THAT(at(200s), ElementsAre("deadline runs from 3m20s"));
  EXPECT_THAT(at(15min), ElementsAre("deadline runs from 15m"));
  EXPECT_THAT(at(25min), ElementsAre("deadline runs from 20m31s"));
  EXPECT_THAT(at(31min), ElementsAre("overdue Fetching"));
}

TEST_F(StockDeploymentHealth, EveryReasonOfARolloutUnderWayIsKeptFreshAndNoOther) {
  put_pulling("p", "a");
  const auto is_refreshed = [&](const std::string& reason) {
    deployment().progressing = {"Progressing", ConditionStatus::True, reason, "", {}, test_epoch()};
    return testing::Value(at(5min), Contains("deadline runs from 5m"));
  };
  for (const char* reason :
       {"NewReplicaSetCreated", "FoundNewReplicaSet", "ReplicaSetUpdated", "DeploymentResumed"}) {
    EXPECT_TRUE(is_refreshed(reason)) << reason;
    EXPECT_EQ(deployment().progressing.value().reason, reason);
  }
  for (const char* reason : {"NewReplicaSetAvailable", "ProgressDeadlineExceeded"}) {
    EXPECT_FALSE(is_refreshed(reason)) << reason;
  }
}

TEST_F(StockDeploymentHealth, AfterAPullAPodGetsOneWholeDeadline) {
  put_unready("p", "a", 8min);
  EXPECT_THAT(at(9min), ElementsAre("deadline runs from 8m"));
  EXPECT_THAT(at(17min), IsEmpty());
  EXPECT_THAT(at(18min + 1s), ElementsAre("Progressing=False", "overdue Starting"));
}

TEST_F(StockDeploymentHealth, ALongerProgressDeadlineExtendsTheHealthyOneUnlessThatIsAnnotated) {
  deployment().progress_deadline = 1h;
  put_unready("p", "a", 0s);
  EXPECT_THAT(at(59min), IsEmpty());
  deployment().meta.annotations.set(healthy_deadline_annotation, "20m");
  EXPECT_THAT(at(59min), Contains("Progressing=False"));
}

TEST_F(StockDeploymentHealth, AnInitContainerMayRunForAsLongAsTheProgressDeadlineAllows) {
  deployment().progress_deadline = 2h;
  put_pulling("p", "a");
  Container migration{.name = "migrate", .image = "app:1", .role = ContainerRole::Init};
  migration.state = Running{test_epoch()};
  pod("p").containers.insert(pod("p").containers.begin(), migration);
  EXPECT_THAT(at(119min), IsEmpty());
  EXPECT_THAT(at(121min), Contains("Progressing=False"));
}

TEST_F(StockDeploymentHealth, AMissingTagIsTriedOnThreeNodesAndThenFailsTheRollout) {
  put_failing_pull("p1", "a", missing_tag);
  EXPECT_THAT(at(2min), IsEmpty());
  EXPECT_THAT(at(121s), ElementsAre("delete p1"));
  put_failing_pull("p2", "b", missing_tag, 122s);
  EXPECT_THAT(nodes_to_avoid(pod("p2"), *record()), ElementsAre("a"));
  EXPECT_THAT(at(153s), ElementsAre("delete p2"));
  put_failing_pull("p3", "c", missing_tag, 154s);
  EXPECT_THAT(nodes_to_avoid(pod("p3"), *record()), ElementsAre("a", "b"));
  EXPECT_THAT(at(185s), ElementsAre("Progressing=False", "overdue BadImage"));
  EXPECT_EQ(deployment().progressing.value().reason, "ProgressDeadlineExceeded");
  EXPECT_THAT(deployment().progressing.value().message, testing::HasSubstr("not found"));
}

TEST_F(StockDeploymentHealth, ARolloutThatHasCompletedIsNeverFailed) {
  deployment().progressing.value().reason = "NewReplicaSetAvailable";
  put_unready("p", "a", 0s);
  EXPECT_THAT(at(1h), ElementsAre("overdue Starting"));
}

TEST_F(StockDeploymentHealth, AStuckPodIsMovedBeforeTheStockControllerGivesUp) {
  put_without_sandbox("p1", "a");
  EXPECT_THAT(at(200s), ElementsAre("deadline runs from 31s"));
  EXPECT_THAT(at(601s), ElementsAre("delete p1", "deadline runs from 10m1s"));
}

TEST_F(StockDeploymentHealth, AReplacementThatComesUpMakesTheNodeFaultyForTheDeployment) {
  put_without_sandbox("p1", "a");
  put_without_sandbox("p2", "a");
  EXPECT_THAT(at(601s), testing::AllOf(Contains("delete p1"), Not(Contains("delete p2"))));
  put_ready("p3", "b", 602s);
  EXPECT_THAT(at(610s), Contains("delete p2"));
  ASSERT_THAT(node_failures(), testing::SizeIs(1));
  EXPECT_EQ(node_failures()[0].node, "a");
  EXPECT_EQ(node_failures()[0].failure.workload, "default/web");

  std::ignore = at(1h);
  EXPECT_EQ(record(), nullptr);
}

TEST_F(StockDeploymentHealth, RetriesThatHangOnASecondNodeAreNoProgress) {
  put_failing_pull("p1", "a", outage);
  EXPECT_THAT(at(121s), ElementsAre("delete p1"));
  put_failing_pull("p2", "b", outage, 122s);
  EXPECT_THAT(at(200s), ElementsAre("deadline runs from 2m1s"));
  EXPECT_THAT(at(230s), IsEmpty());
}

TEST_F(StockDeploymentHealth, RoundsOfMovesLetALongProgressDeadlineRunOut) {
  deployment().progress_deadline = 30min;
  const auto put_on = [&](const std::string& node, Duration made) {
    put_failing_pull("p", node, outage, made);
  };
  EXPECT_EQ(moves_until(1h, put_on), 3);
  EXPECT_LT(deployment().progressing.value().updated, test_epoch() + 10min);
  EXPECT_THAT(at(70min), Contains("delete p"));
}

TEST_F(StockDeploymentHealth, AResumedRolloutGetsItsTimeAgain) {
  put_unready("p", "a", 0s);
  deployment().progressing = {"Progressing", ConditionStatus::Unknown, "DeploymentResumed", "",
                              test_epoch(),  test_epoch() + 1h};
  EXPECT_THAT(at(1h), ElementsAre("overdue Starting"));
  EXPECT_EQ(last_result().wake_at, test_epoch() + 70min);
  EXPECT_THAT(at(70min), Contains("Progressing=False"));
}

TEST_F(StockDeploymentHealth, NothingHappensWhileItIsPausedOrItsControllerIsBehind) {
  put_without_sandbox("p", "a");
  deployment().paused = true;
  EXPECT_THAT(at(1h), IsEmpty());
  deployment().paused = false;
  ++deployment().meta.generation;
  EXPECT_THAT(at(1h), IsEmpty());
  ++deployment().observed_generation;
  EXPECT_THAT(at(1h), Contains("delete p"));
}

TEST_F(StockDeploymentHealth, AnOldReplicaSetIsNotJudgedAndLosesItsRecord) {
  put_without_sandbox("p1", "a");
  EXPECT_THAT(at(601s), Contains("delete p1"));
  put_without_sandbox("p2", "b", 602s);
  ++deployment().revision;
  EXPECT_THAT(at(1h), IsEmpty());
  EXPECT_EQ(record(), nullptr);
}

TEST_F(StockDeploymentHealth, WithoutAProgressDeadlineNoConditionIsWritten) {
  deployment().progress_deadline.reset();
  put_unready("p", "a", 0s);
  EXPECT_THAT(at(1h), ElementsAre("overdue Starting"));
}

TEST_F(StockDeploymentHealth, TheStockControllersTimeOutGetsACause) {
  deployment().progressing.value().reason = "ProgressDeadlineExceeded";
  put_pulling("p", "");
  EXPECT_THAT(at(11min), ElementsAre("overdue Unplaced"));
}

TEST_F(StockDeploymentHealth, ABudgetKeepsARunningPodButNotAPendingOne) {
  deployment().progressing.reset();
  add_budget({.selector = Selector()});
  put_crashing("p", "a");
  EXPECT_THAT(at(1h), ElementsAre("overdue Starting"));
  put_without_sandbox("p", "a");
  EXPECT_THAT(at(1h), ElementsAre("delete p"));
}

TEST_F(StockDeploymentHealth, APodThatOptsOutOrThatAnotherSchedulerPlacedStays) {
  deployment().progressing.reset();
  put_without_sandbox("p", "a");
  pod("p").meta.labels.set("stowage.dev/enabled", "false");
  EXPECT_THAT(at(1h), IsEmpty());
  EXPECT_EQ(pod("p").health, nullptr);
  put_without_sandbox("p", "a");
  pod("p").scheduler = "default-scheduler";
  EXPECT_THAT(at(1h), ElementsAre("overdue StuckInSetup"));
}

TEST_F(StockDeploymentHealth, APodThatHasServedIsLeftAloneWhenItStartsToCrash) {
  put_crashing("p", "a");
  Container& container = pod("p").containers[0];
  container.last_exit = Exited{1, "Error", test_epoch() + 1h, test_epoch() + 1h + 1s};
  set_condition(pod("p").conditions, {"Ready", ConditionStatus::True}, test_epoch() + 5s);
  set_condition(pod("p").conditions, {"Ready", ConditionStatus::False}, test_epoch() + 59min);
  EXPECT_THAT(at(3h), IsEmpty());
  EXPECT_EQ(pod("p").health, nullptr);
}

TEST_F(StockDeploymentHealth, TheFirstStartOfACrashLoopIsKeptOnThePodUntilItPasses) {
  deployment().progressing.reset();
  put_crashing("p", "a");
  std::ignore = at(30s);
  pod("p").containers[0].last_exit = Exited{1, "Error", test_epoch() + 9min, test_epoch() + 9min};
  std::ignore = at(10min);
  ASSERT_THAT(last_result().pods, testing::SizeIs(1));
  EXPECT_EQ(last_result().pods[0].since, test_epoch() + 20s);

  pod("p").containers[0].state = Running{test_epoch() + 10min};
  set_condition(pod("p").conditions, {"Ready", ConditionStatus::True}, test_epoch() + 10min);
  EXPECT_THAT(at(11min), IsEmpty());
  EXPECT_EQ(pod("p").health, nullptr);
}

TEST_F(StockDeploymentHealth, WithRecreateNoPodThatHasStartedIsMoved) {
  put_ready("sibling", "b");
  put_crashing("p", "a");
  deployment().recreate = true;
  EXPECT_THAT(at(11min), testing::Not(Contains("delete p")));
  deployment().recreate = false;
  EXPECT_THAT(at(11min), Contains("delete p"));
}

}  // namespace
}  // namespace stowage
