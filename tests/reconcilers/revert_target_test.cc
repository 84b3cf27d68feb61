// Which revision a revert or an abort returns the pods to.

#include <gtest/gtest.h>

#include "model/canary.h"
#include "tests/reconcilers/deployment_world.h"

namespace stowage {
namespace {

// "v2" has replaced every pod of the proven "v1", but is not proven itself.
DeploymentWorld& with_v2_serving(DeploymentWorld& world) {
  world.spec().health.healthy_deadline = 20s;
  world.roll_out("v1");
  world.set_image("v2");
  world.run_for(7s);
  EXPECT_EQ(world.pods(), "v2=4");
  return world;
}

TEST(Revert, ReturnsToARevisionThatServesThoughOneOfItsPodsHasNoNode) {
  for (const std::int32_t canaries : {0, 1}) {
    DeploymentWorld world(4);
    world.spec().rollout.auto_revert = true;
    with_v2_serving(world).spec().replicas = 5;
    world.spec().rollout.canaries = canaries;
    world.observed().create_backoff = Backoff{.next_try = WallTime::max()};
    world.run_for(5s);
    world.lose_pod("v2");
    world.lose_pod("v2");
    world.run_for(1min);
    ASSERT_NE(world.status().rollout.proven, world.status().rollout.revision);

    world.observed().create_backoff.reset();
    world.set_image("crash");
    world.run_for(3min);
    EXPECT_EQ(world.pods(), "v2=5");
  }
}

TEST(Revert, ReturnsToARevisionThatWasReportedCompleteAMomentBefore) {
  for (const bool aborted : {false, true}) {
    DeploymentWorld world(4);
    ASSERT_EQ(name_of(with_v2_serving(world).status().state), "Complete");
    world.spec().rollout.auto_revert = !aborted;
    world.spec().revision_history_limit = 0;
    world.set_image(aborted ? "crash" : "flap");
    world.run_for(8s);
    if (aborted) {
      world.meta().annotations.set(abort_annotation, std::to_string(world.status().rollout.number));
    }
    world.run_for(3min);
    EXPECT_EQ(world.pods(), "v2=4");
  }
}

TEST(Revert, PassesOverARevisionThatWasReportedCompleteAndThenCrashed) {
  DeploymentWorld world(4);
  world.spec().health.healthy_deadline = 20s;
  world.roll_out("v1");
  world.set_image("late");
  world.run_for(7s);
  ASSERT_EQ(name_of(world.status().state), "Complete");
  world.spec().rollout.auto_revert = true;
  world.set_image("crash");
  world.run_for(3min);
  EXPECT_EQ(world.pods(), "v1=4");
}

TEST(Revert, ForgetsARevisionThatServedOnceALaterOneIsProven) {
  DeploymentWorld world(4);
  with_v2_serving(world).roll_out("v3");
  world.spec().rollout.auto_revert = true;
  world.set_image("crash");
  world.run_for(3min);
  EXPECT_EQ(world.pods(), "v3=4");
}

TEST(Revert, PassesOverARevisionThatWasReportedCompleteAndServesNothing) {
  DeploymentWorld world(4);
  with_v2_serving(world).break_image("v2");
  world.run_for(2s);
  world.spec().rollout.auto_revert = true;
  world.set_image("crash");
  world.run_for(3min);
  EXPECT_EQ(world.pods(), "v1=4");
}

TEST(Revert, ReturnsToARevisionThatWasDownForAMomentBesideTheCanary) {
  DeploymentWorld world(4);
  with_v2_serving(world).spec().rollout = {.canaries = 1, .auto_revert = true};
  world.set_image("crash");
  world.break_image("v2");
  world.run_for(2s);
  world.break_image("");
  world.run_for(3min);
  EXPECT_EQ(world.pods(), "v2=4");
}

TEST(Revert, ReturnsToTheSameRevisionTwiceInQuickSuccession) {
  DeploymentWorld world(4);
  with_v2_serving(world);
  for (const char* image : {"crash", "huge"}) {
    world.set_image(image);
    world.run_for(1s);
    world.meta().annotations.set(abort_annotation, std::to_string(world.status().rollout.number));
    world.run_for(1s);
  }
  world.run_for(1min);
  EXPECT_EQ(world.pods(), "v2=4");
}

TEST(Revert, NeverGoesToCanariesThatNobodyPromoted) {
  DeploymentWorld world(4);
  world.spec().health.healthy_deadline = 20s;
  world.roll_out("v1");
  world.spec().rollout = {.canaries = 1, .auto_revert = true};
  world.set_image("v2");
  world.run_for(1min);
  ASSERT_EQ(name_of(world.status().state), "AwaitingPromotion");
  world.break_image("v1");
  world.run_for(1s);
  world.set_image("crash");
  world.run_for(3s);
  world.break_image("");
  world.run_for(3min);
  EXPECT_EQ(world.pods(), "v1=4");
}

TEST(Revert, PassesOverARevisionThatWasReportedCompleteAndKeepsBeingEvicted) {
  DeploymentWorld world(4);
  with_v2_serving(world);
  for (Shared<Pod>& pod : world.observed().pods) {
    Pod evicted = *pod;
    evicted.phase = Phase::Failed;
    evicted.reason = "Evicted";
    pod = share(std::move(evicted));
  }
  world.set_image("crash");
  Observed<Deployment> observed = world.observed();
  observed.workload = share(Deployment{world.meta(), world.spec(), world.status()});
  EXPECT_EQ(reconcile(observed, world.now()).status.rollout.reverts_to, "");
}

TEST(Revert, ForgetsARevisionThatWasUndoneInFavourOfAnUnprovenOne) {
  DeploymentWorld world(4);
  with_v2_serving(world).set_image("v3");
  world.run_for(7s);
  ASSERT_EQ(name_of(world.status().state), "Complete");
  world.set_image("v2");
  world.run_for(1s);
  EXPECT_EQ(world.status().rollout.reverts_to, "");
}

TEST(Revert, ForgetsARevisionThatWasUndone) {
  DeploymentWorld world(4);
  with_v2_serving(world).set_image("v1");
  world.run_for(3s);
  EXPECT_EQ(world.status().rollout.reverts_to, "");
  world.spec().rollout.auto_revert = true;
  world.set_image("crash");
  world.run_for(3min);
  EXPECT_EQ(world.pods(), "v1=4");
}

}  // namespace
}  // namespace stowage
