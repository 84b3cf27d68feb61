#include <gtest/gtest.h>

#include "reconcilers/clock/workload_clock.h"
#include "tests/reconcilers/health_fixture.h"

namespace stowage {
namespace {

// Bound at the epoch, taken on a second later by a node whose clock is `off`.
PodBuilder taken_on(Duration off) {
  return a_pod("p").on("a").with([&](Pod& pod) { pod.started = after(1s + off); });
}

TEST(PodTimes, AStampThatAppearsIsTheTimeAtWhichItDid) {
  for (const Duration off : {Duration(-15min), Duration(-2s), Duration(0s), Duration(2h)}) {
    PodTimes times;
    times.observe(taken_on(0s), {}, after(1s), 0s);
    const Shared<Pod> ready = taken_on(0s).ready_since(after(4s + off));
    times.observe(ready, {}, after(4s + 300ms), 0s);
    times.observe(share(*ready), {}, after(1h), 0s);
    EXPECT_EQ(ready_since(*times.pod()), after(4s)) << format_duration(off);
    EXPECT_EQ(apps_started(*times.pod()), after(4s));
  }
}

TEST(PodTimes, APodThatTurnsReadyInTheSecondThatItWasUnreadyIsReadyFromThen) {
  PodTimes times;
  times.observe(taken_on(0s), {}, after(1s), 0s);
  const Shared<Pod> unready = taken_on(0s).with([](Pod& pod) {
    set_condition(pod.conditions, {"Ready", ConditionStatus::False}, after(4s));
  });
  times.observe(unready, {}, after(4900ms), 0s);
  times.observe(taken_on(0s).ready_since(after(4s)), {}, after(5400ms), 0s);
  EXPECT_EQ(ready_since(*times.pod()), after(5s));
}

TEST(PodTimes, ARepeatedEventKeepsItsFirstTime) {
  const auto failure = [](Duration last) {
    return share(PodEvent{.reason = "Failed", .first_seen = after(-1h), .last_seen = after(last)});
  };
  PodTimes times;
  times.observe(taken_on(-1h), {}, after(1s), 0s);
  times.observe(taken_on(-1h), {failure(-1h)}, after(5s), 0s);
  times.observe(taken_on(-1h), {failure(3h)}, after(20s), 0s);
  EXPECT_EQ(times.events().at(0)->first_seen, after(5s));
  EXPECT_EQ(times.events().at(0)->last_seen, after(20s));
}

TEST(PodTimes, AtFirstSightANodesClockIsJudgedByWhenItTookThePodOn) {
  const auto estimate = [](const Shared<Pod>& pod) {
    return ready_since(*with_estimated_times(pod, after(8min)));
  };
  EXPECT_EQ(estimate(taken_on(0s).ready_since(after(2min))), after(2min));
  EXPECT_EQ(estimate(taken_on(-15min).ready_since(after(-13min))), after(2min - 1s));
  EXPECT_EQ(estimate(taken_on(1h).ready_since(after(62min))), after(2min - 1s));
  // A clock that has stepped since tells nothing.
  EXPECT_EQ(estimate(taken_on(0s).ready_since(after(-1h))), after(8min));
  EXPECT_EQ(estimate(taken_on(0s).ready_since(after(1h))), after(8min));
}

TEST(PodTimes, AtFirstSightAClockThatLeadsALittleDoesNotShortenTheProvingTime) {
  const Shared<Pod> pod = taken_on(0s).ready_since(after(1min));
  const auto estimate = [&](Duration age) {
    return ready_since(*with_estimated_times(pod, after(1min + age)));
  };
  EXPECT_EQ(estimate(1s), after(1min + 1s));
  EXPECT_EQ(estimate(12s), after(1min + 2s));
  EXPECT_EQ(estimate(13s), after(1min));
}

TEST(PodTimes, APodWhoseTimesAreRightIsNotCopied) {
  const Shared<Pod> pod = taken_on(0s).ready_since(after(2min));
  EXPECT_EQ(with_estimated_times(pod, after(1h)), pod);
}

TEST(ClusterTime, IsTheServersUnlessTheInstancesOwnAgrees) {
  EXPECT_EQ(cluster_time(after(500ms), after(0s)), after(500ms));
  EXPECT_EQ(cluster_time(after(1s), after(0s)), after(0s));
  EXPECT_EQ(cluster_time(after(-1s), after(0s)), after(0s));
  EXPECT_EQ(cluster_time(after(15min), after(0s)), after(0s));
  EXPECT_EQ(cluster_time(after(15min), std::nullopt), after(15min));
}

TEST(WorkloadClock, LeavesOutAStepAndHandsItToTheNextInstance) {
  for (const Duration step : {Duration(1h), Duration(-1h)}) {
    WorkloadClock first;
    first.synchronize(after(0s), 0s);
    first.synchronize(after(step), 0s);
    EXPECT_EQ(first.at(SteadyTime(5s)), after(5s));
    EXPECT_EQ(first.offset(), -step);

    WorkloadClock next;
    next.synchronize(clock_origin(after(step + 9s), SteadyTime(70h)), first.offset());
    EXPECT_EQ(next.at(SteadyTime(70h)), after(9s));
  }
}

TEST(WorkloadClock, LeavesOutSmallStepsThatAddUp) {
  for (const Duration step : {Duration(3s), Duration(-3s)}) {
    WorkloadClock clock;
    for (int steps = 0; steps <= 4; ++steps) {
      clock.synchronize(after(steps * step), clock.offset());
      EXPECT_EQ(clock.at(SteadyTime(5s)), after(5s));
    }
    EXPECT_EQ(clock.offset(), -4 * step);
  }
}

TEST(WorkloadClock, IsNeverBehindAStoredTime) {
  WorkloadClock clock;
  clock.synchronize(after(0s), 0s);
  clock.catch_up(SteadyTime(), after(1h));
  EXPECT_EQ(clock.at(SteadyTime()), after(1h));
  EXPECT_EQ(clock.offset(), 1h);
}

TEST(WorkloadClock, FollowsTheClusterOnceNothingIsTimed) {
  WorkloadClock clock;
  clock.synchronize(after(0s), 0s);
  clock.synchronize(after(1h), 0s);
  clock.synchronize(after(1h), std::nullopt);
  EXPECT_EQ(clock.at(SteadyTime(5s)), after(1h + 5s));
  EXPECT_EQ(clock.offset(), 0s);
}

TEST(WorkloadClock, TakesARivalsOffsetInsteadOfOverwritingIt) {
  WorkloadClock clock;
  clock.synchronize(after(0s), 0s);
  clock.synchronize(after(0s), -1h);
  EXPECT_EQ(clock.offset(), -1h);
  EXPECT_EQ(clock.at(SteadyTime()), after(-1h));
}

}  // namespace
}  // namespace stowage
