#include <gmock/gmock.h>

#include "tests/reconcilers/job/steps.h"

namespace stowage::job {
namespace {

using testing::IsEmpty;
using testing::SizeIs;

void stop_with(World& world, const Shared<Pod>& pod, const std::string& type,
               const std::string& reason) {
  world.edit_pod(pod, [&](Pod& edited) {
    edited.conditions.push_back({type, ConditionStatus::True, reason});
  });
  world.remove(pod);
}

JobSpec gang_of_three(GangRestart restart = GangRestart::Member) {
  JobSpec spec{.gang = true, .parallelism = 3, .completions = 3};
  spec.gang_restart = restart;
  return spec;
}

TEST(GangCounting, APreemptedGangLeavesWholeAndTheExitsThatFollowSpendNoRetry) {
  World world(gang_of_three());
  start_active(world);
  const std::vector<Shared<Pod>> members = world.active();
  stop_with(world, members[0], "DisruptionTarget", "PreemptionByScheduler");
  world.finish(members[1], 1);
  world.settle();
  world.end_terminating();
  EXPECT_THAT(settled(world).active(), SizeIs(3));
  EXPECT_EQ(world.created(), 6U);
  EXPECT_EQ(world.status().failed, 0);
}

TEST(GangCounting, APodOutsideAGangSpendsARetryWhenPreemptedButNotWhenKueueStopsIt) {
  World world({.parallelism = 2, .completions = 2});
  start_active(world);
  stop_with(world, world.active()[0], "TerminationTarget", "WorkloadEvictedDueToPreempted");
  world.end_terminating();
  EXPECT_EQ(settled(world).status().failed, 0);
  EXPECT_EQ(world.created(), 3U);
  stop_with(world, world.active()[0], "DisruptionTarget", "PreemptionByScheduler");
  world.end_terminating();
  EXPECT_EQ(settled(world).status().failed, 1);
}

TEST(GangCounting, WholeRestartsAllForOneRetryHoweverManyFailTogether) {
  World world(gang_of_three(GangRestart::Whole));
  start_active(world);
  world.finish(world.active()[0], 1);
  world.finish(world.active()[0], 1);
  EXPECT_THAT(settled(world).active(), IsEmpty());
  world.end_terminating();
  EXPECT_EQ(seconds_to_next_pod(world), 10);
  EXPECT_THAT(world.active(), SizeIs(3));
  EXPECT_EQ(world.status().failed, 1);
}

TEST(GangCounting, WholeHeedsTheFailureThatFailsTheJobWhicheverCameFirst) {
  JobSpec spec = gang_of_three(GangRestart::Whole);
  spec.failure_rules = {on_exit(42, FailureAction::FailJob)};
  World world(spec);
  start_active(world);
  world.finish(world.active()[0], 1);
  world.finish(world.active()[0], 42);
  EXPECT_EQ(settled(world).reason("FailureTarget"), "PodFailurePolicy");
}

TEST(GangCounting, WholeKeepsSuccessesAndReplacesARejectedMemberAlone) {
  World world(gang_of_three(GangRestart::Whole));
  world.start(settled(world).active()[0]);
  world.start(world.active()[1]);
  world.reject(world.active()[2]);
  world.pass(1min);
  EXPECT_EQ(world.created(), 4U);

  start_active(world);
  world.finish(world.active()[0]);
  world.finish(world.active()[0], 1);
  settled(world).end_terminating();
  world.pass(1min);
  EXPECT_EQ(world.status().succeeded, 1);
  EXPECT_THAT(world.active(), SizeIs(2));
  EXPECT_EQ(world.created(), 6U);
}

TEST(GangCounting, AMemberBehindAGateRunsNoDeadline) {
  JobSpec spec = gang_of_three();
  spec.health.healthy_deadline = 60s;
  World world(spec);
  start_active(world);
  world.finish(world.active()[0], 1);
  world.pass(10s);
  world.edit_pod(world.active()[2], [](Pod& pod) { pod.gated = true; });
  world.pass(1h);
  world.edit_pod(world.active()[2], [](Pod& pod) { pod.gated = false; });
  world.pass(59s);
  EXPECT_EQ(world.status().ready, 2);
  world.pass(1s);
  EXPECT_EQ(world.status().ready, 0);
}

}  // namespace
}  // namespace stowage::job
