// What a rollout may conclude, and when: promotion, completion, rejection and the way back.

#include <gmock/gmock.h>

#include "model/canary.h"
#include "tests/reconcilers/deployment_world.h"

namespace stowage {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

TEST(Canaries, ThatCrashAfterTurningReadyAreNeverPromoted) {
  for (const bool automatic : {true, false}) {
    DeploymentWorld world(6);
    world.spec().rollout = {.canaries = 1, .auto_promote = automatic};
    world.roll_out("v1");
    world.set_image("flap");
    world.run_for(2min);
    EXPECT_EQ(world.pods(), "flap=1 v1=6");
    EXPECT_THAT(world.past().states,
                AllOf(Contains("Proving"), Not(Contains("AwaitingPromotion"))));
  }
}

TEST(Canaries, ArePromotedOnceTheyHaveBeenAvailableForTenSeconds) {
  DeploymentWorld world(2);
  world.spec().progress_deadline = 5s;
  world.spec().rollout = {.canaries = 1, .auto_promote = true};
  world.roll_out("v1");
  world.set_image("v2");
  world.run_for(12s);
  EXPECT_EQ(world.pods(), "v1=2 v2=1");
  EXPECT_EQ(name_of(world.status().state), "Proving");
  world.run_for(10s);
  EXPECT_EQ(world.pods(), "v2=2");
  EXPECT_THAT(world.past().states, Not(Contains("Failed")));
}

TEST(Canaries, ThatTheFloorNeedsStayWhenTheirReadinessOnlyLooksNew) {
  DeploymentWorld world(2);
  world.spec().min_ready = 5s;
  world.spec().max_unavailable = {0, false};
  world.spec().rollout = {.canaries = 1};
  world.roll_out("v1");
  world.set_image("v2");
  world.run_for(30s);
  world.fill_cluster();
  world.lose_pod("v1");
  world.run_for(1s);
  // This is how they read after a restart, if their node's clock has stepped.
  for (Shared<Pod>& pod : world.observed().pods) {
    Pod doubtful = *pod;
    for (Condition& condition : doubtful.conditions) {
      condition.changed = world.now();
    }
    pod = share(std::move(doubtful));
  }
  world.set_image("v3");
  world.run_for(1s);
  ASSERT_EQ(world.status().available_replicas, 0);
  world.run_for(10s);
  EXPECT_THAT(world.pods(), HasSubstr("v2=1"));
  EXPECT_EQ(world.status().available_replicas, 2);
}

TEST(AutoRevert, ReportsNoSuccessForARevisionThatItThenReverts) {
  DeploymentWorld world(2);
  world.spec().health.healthy_deadline = 20s;
  world.spec().rollout.auto_revert = true;
  world.spec().max_surge = {100, true};
  world.spec().revision_history_limit = 0;
  world.roll_out("v1");
  world.set_image("flap");
  world.run_for(1min);
  EXPECT_EQ(world.pods(), "v1=2");
  EXPECT_THAT(world.past().states, AllOf(Contains("Proving"), Not(Contains("Complete"))));
  EXPECT_THAT(world.past().new_events, Not(Contains("RolloutCompleted")));
}

TEST(AutoRevert, IsReadyOnlyOnceProvenEvenWhilePaused) {
  DeploymentWorld world(2);
  world.spec().rollout.auto_revert = true;
  world.run_for(5s);
  world.spec().paused = true;
  world.run_for(1s);
  EXPECT_EQ(world.condition("Ready").status, ConditionStatus::False);
  world.run_for(10s);
  EXPECT_EQ(world.condition("Ready").status, ConditionStatus::True);
}

TEST(AutoRevert, TurnedOnLateRevertsNothingThatWasReportedComplete) {
  DeploymentWorld world(1);
  world.spec().health.healthy_deadline = 20s;
  world.roll_out("v1");
  world.set_image("flap");
  world.run_for(5s);
  ASSERT_THAT(world.past().states, Contains("Complete"));
  world.spec().rollout.auto_revert = true;
  world.run_for(2min);
  EXPECT_EQ(world.pods(), "flap=1");
  EXPECT_EQ(name_of(world.status().state), "Failed");
}

TEST(AutoRevert, CatchesACanaryThatPassesAndThenKeepsCrashing) {
  DeploymentWorld world(2);
  world.spec().health.healthy_deadline = 1min;
  world.spec().rollout = {.canaries = 1, .auto_revert = true};
  world.roll_out("v1");
  world.set_image("late");
  world.run_for(6min);
  EXPECT_EQ(name_of(world.status().state), "Reverted");
}

TEST(Canaries, OfARejectedRevisionAreNotPromotedByTheAnnotationFromItsLastTime) {
  DeploymentWorld world(2, 1);
  world.spec().health.healthy_deadline = 5s;
  world.spec().rollout = {.canaries = 1, .auto_revert = true};
  world.roll_out("v1");
  world.set_image("crash");
  world.meta().annotations.set(promote_annotation, template_hash(world.spec().pod_template));
  world.run_for(10s);
  world.roll_out("v1");
  world.set_image("crash");
  world.run_for(2s);
  EXPECT_TRUE(world.status().rollout.in_canary());
  world.meta().annotations.set(promote_annotation, std::to_string(world.status().rollout.number));
  world.run_for(1s);
  EXPECT_FALSE(world.status().rollout.in_canary());
}

TEST(Quota, ThatRefusesTheNewRevisionCostsAWorkingOneNoPod) {
  DeploymentWorld world(1);
  world.roll_out("v1");
  world.observed().create_backoff = {"exceeded quota", world.now() + 1h};
  world.set_image("v2");
  world.run_for(1s);
  Pod blip = *world.observed().pods.at(0);
  set_condition(blip.conditions, {"Ready", ConditionStatus::False}, world.now());
  for (const std::vector<Shared<Pod>>& pods : {std::vector{share(blip)}, {}}) {
    world.observed().pods = pods;
    std::vector<std::string> made;
    for (const Write& write : reconcile(world.observed(), world.now()).writes) {
      EXPECT_FALSE(std::holds_alternative<Delete>(write));
      if (const auto* create = std::get_if<CreatePod>(&write)) {
        made.push_back(*create->pod_template.json);
      }
    }
    EXPECT_EQ(std::count(made.begin(), made.end(), "v1"), pods.empty() ? 1 : 0);
  }
}

TEST(EvictedPods, AreNoProgressSoTheRevisionIsRevertedAtTheDeadline) {
  DeploymentWorld world(2);
  world.spec().progress_deadline = 10s;
  world.spec().rollout.auto_revert = true;
  world.roll_out("v1");
  world.set_image("evicted");
  world.run_for(11s);
  EXPECT_FALSE(world.status().rollout.reverted());
  world.run_for(5s);
  EXPECT_EQ(name_of(world.status().state), "Reverted");
  EXPECT_THAT(world.status().rollout.rejection, HasSubstr("ephemeral local storage"));
}

TEST(EvictedPods, OneThatBrokeItsOwnLimitIsEnoughIfNoOtherCanBeTried) {
  DeploymentWorld world(1);
  world.spec().progress_deadline = 10s;
  world.spec().rollout.auto_revert = true;
  world.roll_out("v1");
  world.set_image("evicted");
  world.run_for(2s);
  world.fill_cluster();
  world.run_for(9s);
  EXPECT_FALSE(world.status().rollout.reverted());
  world.run_for(5s);
  EXPECT_THAT(world.status().rollout.rejection, HasSubstr("ephemeral local storage"));
}

TEST(EvictedPods, AreReplacedEverMoreSlowly) {
  DeploymentWorld world(1);
  world.spec().progress_deadline = 10s;
  world.set_image("evicted");
  world.run_for(5min);
  EXPECT_EQ(world.past().creates, 9);
  EXPECT_EQ(world.condition("ReplicaFailure").reason, "PodFailed");
}

TEST(EvictedPods, DoNotLiftTheFailureByBeingReplaced) {
  DeploymentWorld world(1);
  world.spec().progress_deadline = 10s;
  world.set_image("evicted");
  world.run_for(5min);
  EXPECT_EQ(std::count(world.past().states.begin(), world.past().states.end(), "Failed"), 1);
  EXPECT_EQ(name_of(world.status().state), "Failed");
}

TEST(Progress, APodThatTurnsReadyInTimeMayTakeItsMinReadySeconds) {
  DeploymentWorld world(1, 1);
  world.spec().min_ready = 5s;
  world.spec().health.healthy_deadline = 6s;
  world.run_for(2s);
  Pod late = *world.observed().pods.at(0);
  set_condition(late.conditions, {"Ready", ConditionStatus::True}, world.now() + 5s);
  world.observed().pods = {share(std::move(late))};
  EXPECT_EQ(name_of(reconcile(world.observed(), world.now() + 7s).status.state), "Starting");
}

TEST(Progress, APodThatIsLostLateInASlowPullFailsNothing) {
  DeploymentWorld world(1);
  world.spec().progress_deadline = 20s;
  world.set_image("slow");
  world.run_for(50s);
  world.lose_pod("slow");
  world.run_for(70s);
  EXPECT_EQ(name_of(world.status().state), "Complete");
  EXPECT_THAT(world.past().states, Not(Contains("Failed")));
}

TEST(Progress, ReplacingAPodThatSomeoneKeepsDeletingIsNone) {
  DeploymentWorld world(1);
  world.spec().progress_deadline = 20s;
  world.set_image("crash");
  for (int round = 0; round < 8; ++round) {
    world.run_for(4s);
    world.lose_pod("crash");
  }
  EXPECT_THAT(world.past().states, Contains("Failed"));
}

TEST(GoingBack, JudgesAPodAgainThatHadNotPassedWhenItsRevisionWasLeft) {
  DeploymentWorld world(2);
  world.spec().health.healthy_deadline = 1min;
  world.spec().rollout = {.canaries = 1};
  world.roll_out("v1");
  world.spec().replicas = 4;
  world.run_for(500ms);
  Pod stuck = *world.observed().pods.back();
  stuck.containers[0].image = "crash";
  world.observed().pods.back() = share(std::move(stuck));
  world.run_for(20s);
  world.set_image("huge");
  world.run_for(5s);
  ASSERT_EQ(world.pods(), "crash=1 huge=1 v1=3");
  world.set_image("v1");
  world.run_for(2min);
  EXPECT_THAT(world.past().new_events, Contains("PodMoved"));
}

TEST(GoingBack, ToAnyRevisionThatHadCompletedNeedsNoPromotion) {
  DeploymentWorld world(4);
  world.spec().rollout.canaries = 1;
  world.run_for(4s);
  for (const char* image : {"v2", "v3"}) {
    world.set_image(image);
    world.run_for(1s);
    world.meta().annotations.set(promote_annotation, world.status().rollout.revision);
    world.run_for(30s);
  }
  ASSERT_EQ(world.pods(), "v3=4");
  world.set_image("v1");
  world.run_for(10s);
  EXPECT_EQ(world.pods(), "v1=1 v3=4") << "it may have stopped working since";
  world.run_for(20s);
  EXPECT_EQ(world.pods(), "v1=4");
}

TEST(GoingBack, InAFullClusterGivesTheCanaryAnOldPodsPlaceWithinMaxUnavailable) {
  for (const auto& [image, pods] : {std::pair("v1", "v1=1 v2=3"), {"v3", "v2=4 v3=1"}}) {
    DeploymentWorld world(4);
    world.roll_out("v1");
    world.roll_out("v2");
    world.spec().rollout.canaries = 1;
    world.fill_cluster();
    world.set_image(image);
    world.run_for(1min);
    EXPECT_EQ(world.pods(), pods);
  }
}

TEST(GoingBack, ToARevisionThatCompletedAndThenCrashedStopsAtItsCanaries) {
  DeploymentWorld world(2);
  world.set_image("flap");
  world.run_for(9s);
  ASSERT_THAT(world.past().states, Contains("Complete"));
  world.roll_out("v2");
  world.spec().rollout = {.canaries = 1, .auto_promote = true};
  world.set_image("flap");
  world.run_for(1min);
  EXPECT_EQ(world.pods(), "flap=1 v2=2");
}

TEST(History, KeepsARejectionAfterTheTemplateHasChanged) {
  DeploymentWorld world(1, 1);
  world.spec().health.healthy_deadline = 5s;
  world.spec().rollout.auto_revert = true;
  world.roll_out("v1");
  world.set_image("crash");
  world.run_for(10s);
  world.roll_out("v1");
  EXPECT_THAT(
      std::string(world.annotations_of_revision("crash").get(rejected_annotation).value_or("")),
      HasSubstr("is not ready"));
  EXPECT_EQ(world.annotations_of_revision("v1").get(rejected_annotation), std::nullopt);
  EXPECT_EQ(world.annotations_of_revision("v1").get(outcome_annotation), "Proven");
}

TEST(Adoption, LeavesABarePodWithMatchingLabelsAlone) {
  DeploymentWorld world(1);
  world.add_pod(a_pod("smoke-test").label("app", "web").on("n0").ready_since(test_epoch()));
  world.run_for(20s);
  EXPECT_THAT(world.observed().orphans, SizeIs(1));
  EXPECT_EQ(world.pods(), "v1=1");
}

TEST(Recreate, MakesNoPodWhileItsStockNamesakeHasAny) {
  DeploymentWorld world(2);
  world.spec().recreate = true;
  world.observed().stock_namesake_pods = 1;
  world.run_for(5s);
  EXPECT_EQ(world.pods(), "");
  EXPECT_THAT(world.condition("ReplicaFailure").message, HasSubstr("deployment.apps/web"));
  world.observed().stock_namesake_pods = 0;
  world.run_for(5s);
  EXPECT_EQ(name_of(world.status().state), "Complete");
}

TEST(Evidence, IsGivenForARevertAndForNoRoutineStep) {
  DeploymentWorld world(1, 1);
  world.spec().health.healthy_deadline = 5s;
  world.spec().rollout.auto_revert = true;
  world.roll_out("v1");
  world.set_image("crash");
  world.run_for(3s);
  EXPECT_THAT(reconcile(world.observed(), world.now()).evidence, IsEmpty());
  const ReconcileResult<DeploymentStatus> revert = reconcile(world.observed(), world.now() + 1min);
  ASSERT_TRUE(revert.status.rollout.reverted());
  EXPECT_THAT(revert.evidence, AllOf(SizeIs(1), Each(testing::Field(&ObjectRef::version, "1"))));
}

TEST(Recreate, ReplacesAMovedPodOnlyOnceItHasEnded) {
  DeploymentWorld world(1);
  world.spec().recreate = true;
  world.spec().rollout.auto_revert = true;
  world.spec().health.healthy_deadline = 20s;
  world.roll_out("v1");
  world.set_image("crash");
  world.run_for(5s);
  world.keep_terminating_pods();
  world.run_for(1min);
  ASSERT_THAT(world.past().new_events, Contains("PodMoved"));
  EXPECT_EQ(world.pods(), "");
  EXPECT_THAT(world.condition("ReplicaFailure").message,
              HasSubstr(world.observed().pods.at(0)->meta.name));
  world.observed().pods.clear();
  world.run_for(1s);
  EXPECT_EQ(world.pods(), "crash=1");
}

TEST(Proving, StartsAgainForAnInstanceThatCanOnlyEstimateWhenThePodsTurnedReady) {
  for (const std::int32_t canaries : {0, 1}) {
    DeploymentWorld world(1);
    world.spec().rollout = {.canaries = canaries, .auto_promote = true, .auto_revert = true};
    world.roll_out("v1");
    world.set_image("v2");
    world.run_for(9s);
    world.observed().watched_since = world.now();
    world.run_for(9s);
    EXPECT_EQ(name_of(world.status().state), "Proving");
    EXPECT_EQ(world.status().rollout.in_canary(), canaries > 0);
    world.run_for(3s);
    EXPECT_EQ(world.pods(), "v2=1");
    EXPECT_EQ(name_of(world.status().state), canaries > 0 ? "Proving" : "Complete");
  }
}

TEST(Proving, ThatStartsAgainAfterALongOutageIsNoLackOfProgress) {
  DeploymentWorld world(1);
  world.spec().rollout = {.canaries = 1, .auto_promote = true};
  world.spec().progress_deadline = 20s;
  world.roll_out("v1");
  world.set_image("v2");
  world.run_for(5s);
  Observed<Deployment> observed = world.observed();
  observed.watched_since = world.now() + 1h;
  EXPECT_EQ(name_of(reconcile(observed, observed.watched_since).status.state), "Proving");
}

}  // namespace
}  // namespace stowage
