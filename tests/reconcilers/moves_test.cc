#include <gmock/gmock.h>

#include "tests/reconcilers/health_fixture.h"

namespace stowage {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

TEST(Moves, MovesOnePodAndThenTheRestOnceItHasComeUp) {
  HealthFixture fixture;
  for (const char* name : {"p", "q", "r"}) {
    fixture.put_failing_pull(name, "a", registry_down, 2min);
  }
  EXPECT_EQ(fixture.judge(3min, "p"), "PullError Move");
  fixture.remove("p");
  fixture.put(fixture.replacement("p2", "b", 3min));
  EXPECT_EQ(fixture.judge(4min, "q"), "PullError Wait");

  fixture.put(fixture.replacement("p2", "b", 3min).ready_since(after(5min)));
  const Assessment result = fixture.at(5min);
  EXPECT_EQ(HealthFixture::finding(result, "q"), "PullError Move");
  EXPECT_EQ(HealthFixture::finding(result, "r"), "PullError Move");
  EXPECT_EQ(result.tried_nodes, "a");
  ASSERT_THAT(result.node_failures, SizeIs(1));
  EXPECT_EQ(result.node_failures[0].node, "a");
  EXPECT_EQ(result.node_failures[0].failure.until, after(5min + 3 * 2min));
}

TEST(Moves, StopsAfterThreeNodesAndBlamesNoneForAnOutage) {
  HealthFixture fixture("a,b,c,d,e");
  std::vector<std::string> findings;
  Duration now = 0s;
  for (const std::string node : {"a", "b", "c", "d"}) {
    fixture.remove(std::string(1, static_cast<char>(node[0] - 1)));
    fixture.put(fixture.replacement(node, node, now));
    now += 3min;
    fixture.event(node, "Failed", std::string("Failed to pull image: ") + registry_down, now);
    findings.push_back(fixture.judge(now, node));
  }
  EXPECT_THAT(findings,
              ElementsAre("PullError Move", "PullError Move", "PullError Move", "PullError Wait"));
  EXPECT_EQ(fixture.at(now).tried_nodes, "a,b,c");

  fixture.put(fixture.replacement("d", "d", 9min).ready_since(after(20min)));
  const Assessment result = fixture.at(20min);
  EXPECT_THAT(result.node_failures, IsEmpty());
  EXPECT_EQ(result.tried_nodes, "");
}

TEST(Moves, TriesTheNodesOfAnOutageAgainAfterTwentyMinutes) {
  HealthFixture fixture;
  fixture.put_failing_pull("p", "a", registry_down, 2min);
  ASSERT_EQ(fixture.judge(3min), "PullError Move");
  fixture.remove("p");
  fixture.put(fixture.replacement("p2", "b", 3min));
  fixture.event("p2", "Failed", std::string("Failed to pull image: ") + registry_down, 6min);
  EXPECT_EQ(fixture.judge(22min, "p2"), "PullError Wait");
  EXPECT_EQ(fixture.judge(23min, "p2"), "PullError Move");
}

TEST(Moves, TriesNodesAgainAfterTwentyMinutesForADeniedPullThatWorksElsewhere) {
  HealthFixture fixture;
  fixture.put(a_pod("sibling").on("a").ready_since(after(0s)));
  fixture.put_failing_pull("p", "a", registry_down, 2min);
  ASSERT_EQ(fixture.judge(3min), "PullError Move");
  fixture.remove("p");
  fixture.put(fixture.replacement("p2", "b", 3min));
  fixture.event("p2", "Failed", std::string("Failed to pull image: ") + pull_denied, 6min);
  EXPECT_EQ(fixture.judge(22min, "p2"), "PullError Report");
  EXPECT_EQ(fixture.judge(23min, "p2"), "PullError Move");
}

TEST(Moves, TriesNodesAgainAfterTwentyMinutesIfAPodThatIsGoneHadRun) {
  HealthFixture fixture;
  fixture.has_run();
  const auto stuck = [](PodBuilder pod) {
    return pod.with(
        [](Pod& edited) { edited.containers[0].state = Waiting{"CreateContainerError"}; });
  };
  fixture.put(stuck(a_pod("p").on("a")));
  fixture.at(0s);
  ASSERT_EQ(fixture.judge(11min), "StuckInSetup Move");
  fixture.remove("p");
  fixture.put(stuck(fixture.replacement("p2", "b", 11min)));
  fixture.at(11min);
  EXPECT_EQ(fixture.judge(30min, "p2"), "StuckInSetup Report");
  EXPECT_EQ(fixture.at(42min).tried_nodes, "");  // Storing that causes the next assessment.
  EXPECT_EQ(fixture.judge(42min, "p2"), "StuckInSetup Move");
}

TEST(Moves, DoesNotGiveUpOnReplacementsThatCameBackToOneNode) {
  HealthFixture fixture;
  fixture.run_to_completion();
  Duration now = 0s;
  const auto replace_on_a = [&](const std::string& last, const std::string& next) {
    fixture.remove(last);
    fixture.put(fixture.replacement(next, "a", now).with([](Pod& pod) {
      pod.containers[0].state = Waiting{"CreateContainerError"};
    }));
    fixture.at(now);
    now += 11min;
    return fixture.judge(now, next);
  };
  ASSERT_EQ(replace_on_a("", "p1"), "StuckInSetup Move");
  ASSERT_EQ(replace_on_a("p1", "p2"), "StuckInSetup Move");
  ASSERT_EQ(replace_on_a("p2", "p3"), "StuckInSetup Move");
  ASSERT_EQ(replace_on_a("p3", "p4"), "StuckInSetup Report");
  EXPECT_EQ(fixture.at(now).wake_at, after(63min));
  EXPECT_EQ(fixture.judge(62min, "p4"), "StuckInSetup Report");
  EXPECT_EQ(fixture.judge(63min, "p4"), "StuckInSetup Move");
}

TEST(Moves, CountsFromNowIfTheStoredTimeOfAMoveLiesAhead) {
  HealthFixture fixture;
  fixture.put_failing_pull("p", "a", registry_down, 2min);
  ASSERT_EQ(fixture.judge(1h), "PullError Move");
  fixture.remove("p");
  const Assessment result = fixture.at(3min);
  ASSERT_THAT(result.record.moves, SizeIs(1));
  EXPECT_EQ(result.record.moves[0].at, after(3min));
}

TEST(Moves, JudgesAPodWhoseMoveIsVetoedAsOneWithNowhereToGo) {
  HealthFixture fixture;
  fixture.veto_moves();
  fixture.put_failing_pull("p", "a", no_such_tag, 2min);
  EXPECT_EQ(fixture.judge(3min), "BadImage Reject");
}

TEST(Moves, MovesNoMorePodsWhenAnOutageEnds) {
  HealthFixture fixture;
  fixture.put_failing_pull("p", "a", registry_down, 2min);
  fixture.put_failing_pull("q", "a", registry_down, 2min);
  EXPECT_EQ(fixture.judge(3min, "p"), "PullError Move");
  fixture.remove("p");

  // Only an Event tells that the replacement's first pull failed too.
  fixture.event("p2", "Failed", std::string("Failed to pull image: ") + registry_down, 3min);
  fixture.put(fixture.replacement("p2", "b", 3min).ready_since(after(4min)));
  const Assessment result = fixture.at(4min);
  EXPECT_THAT(result.node_failures, IsEmpty());
  EXPECT_EQ(HealthFixture::finding(result, "q"), "PullError Wait");
  EXPECT_EQ(fixture.judge(5min, "q"), "PullError Wait");
  fixture.put_failing_pull("q", "a", registry_down, 7min);
  EXPECT_EQ(fixture.judge(7min, "q"), "PullError Move");
}

TEST(Moves, DoesNotWaitForEverOnAReplacementThatFindsNoNode) {
  HealthFixture fixture;
  fixture.put_failing_pull("p", "a", registry_down, 2min);
  fixture.put_failing_pull("q", "a", registry_down, 2min);
  EXPECT_EQ(fixture.judge(3min, "p"), "PullError Move");
  fixture.remove("p");
  fixture.put(a_pod("p2").created(after(3min)).annotation(tried_nodes_annotation, "a"));
  EXPECT_EQ(fixture.judge(4min, "q"), "PullError Wait");
  EXPECT_EQ(fixture.judge(10min, "q"), "PullError Move");
}

// A pod made at `made` whose container has run since then, without turning ready.
PodBuilder unready(PodBuilder pod, Duration made, std::int32_t restarts) {
  return pod.with([&](Pod& edited) {
    edited.containers[0].state = Running{after(made)};
    edited.containers[0].restarts = restarts;
  });
}

// How long each node was given, and its verdict, for a pod that fails on all of them.
std::vector<std::string> story_of_failing_everywhere(HealthFixture& fixture,
                                                     std::int32_t restarts) {
  std::vector<std::string> story;
  Duration now = 0s;
  for (const std::string node : {"a", "b", "c", "d"}) {
    const Duration made = now;
    fixture.put(unready(fixture.replacement(node, node, made), made, restarts));
    while (fixture.judge(now, node) == "Starting Wait") {
      now += 1s;
    }
    story.push_back(format_duration(now - made - 1s) + " " + fixture.judge(now, node));
    if (!story.back().ends_with("Move")) {
      break;
    }
    fixture.remove(node);
  }
  return story;
}

TEST(Moves, RejectsACrashLoopOnceThreeNodesHaveShownIt) {
  HealthFixture fixture("a,b,c,d");
  EXPECT_THAT(story_of_failing_everywhere(fixture, 2),
              ElementsAre("10m Starting Move", "2m30s Starting Move", "2m30s Starting Reject"));
}

// The findings for three pods that crash on three nodes, beside an older one that works.
std::vector<std::string> findings_beside_a_working_pod(HealthFixture& fixture) {
  fixture.put(a_pod("earlier").created(after(-1h)).on("d").ready_since(after(-1h)));
  for (const char* node : {"a", "b", "c"}) {
    fixture.put(unready(a_pod(node).on(node), 0s, 2));
  }
  const Assessment result = fixture.at(11min);
  return {HealthFixture::finding(result, "a"), HealthFixture::finding(result, "b"),
          HealthFixture::finding(result, "c")};
}

TEST(Moves, GoesOnPastThreeNodesWhileASiblingWorksAndNoRevertFollows) {
  HealthFixture staying("a,b,c,d");
  EXPECT_THAT(findings_beside_a_working_pod(staying),
              ElementsAre("Starting Move", "Starting Reject", "Starting Reject"));
  HealthFixture reverting("a,b,c,d");
  reverting.revert_follows();
  EXPECT_THAT(findings_beside_a_working_pod(reverting),
              ElementsAre("Starting Reject", "Starting Reject", "Starting Reject"));
}

TEST(Moves, TriesAPodThatIsOnlySlowOnASecondNodeOnlyIfItWouldBeRevertedOtherwise) {
  HealthFixture left_alone("a,b,c,d");
  EXPECT_THAT(story_of_failing_everywhere(left_alone, 0), ElementsAre("10m Starting Reject"));
  HealthFixture reverting("a,b,c,d");
  reverting.revert_follows();
  EXPECT_THAT(story_of_failing_everywhere(reverting, 0),
              ElementsAre("10m Starting Move", "10m Starting Reject"));
}

TEST(Moves, LeavesASlowPodWhoseSiblingWasSlowToo) {
  HealthFixture fixture;
  fixture.put(unready(a_pod("p").on("a"), 0s, 0));
  fixture.put(a_pod("sibling").on("b").ready_since(after(9min)).with([](Pod& pod) {
    pod.containers[0].state = Running{after(0s)};
  }));
  EXPECT_EQ(fixture.judge(11min), "Starting Report");
}

TEST(Moves, ChargesANodeOnlyOnceTheReplacementHasPassed) {
  HealthFixture fixture;
  fixture.put(unready(a_pod("p").on("a"), 0s, 2));
  ASSERT_EQ(fixture.judge(11min), "Starting Move");
  fixture.remove("p");
  fixture.put(fixture.replacement("p2", "b", 11min).ready_since(after(11min)));
  EXPECT_THAT(fixture.at(11min + 5s).node_failures, IsEmpty());
  EXPECT_THAT(fixture.at(11min + 11s).node_failures, SizeIs(1));
}

TEST(Moves, WithdrawsAMoveWhosePodHasStartedBeforeItWasDeleted) {
  HealthFixture fixture;
  fixture.put_failing_pull("p", "a", registry_down, 2min);
  ASSERT_EQ(fixture.judge(3min), "PullError Move");
  fixture.put(unready(a_pod("p").on("a"), 3min, 0));
  EXPECT_EQ(fixture.judge(3min + 1s), "Starting Wait");
  EXPECT_EQ(fixture.at(3min + 1s).tried_nodes, "");
}

TEST(Moves, OnlyReportsATagThatVanishesAfterAPodHasRun) {
  HealthFixture fixture("a");
  fixture.put(a_pod("earlier").created(after(-1h)).on("a").ready_since(after(-1h)));
  for (const char* cause : {no_such_tag, pull_denied}) {
    fixture.put_failing_pull("p", "a", cause, 5min);
    EXPECT_THAT(fixture.judge(5min), testing::EndsWith("Report")) << cause;
  }
}

TEST(Moves, APullThatHangsGoesOnlyToANodeThatHasTheImage) {
  HealthFixture fixture("a,b,c");
  const Shared<Pod> pod = HealthFixture::waiting("p", "a", "ContainerCreating");
  fixture.put(pod);
  EXPECT_EQ(fixture.judge(31min), "Fetching Report");
  Node node = a_node("b", "cpu=4");
  node.images = {{image_id(pod->containers[0].image), 1000}};
  fixture.set_node(node);
  EXPECT_EQ(fixture.judge(31min), "Fetching Move");
  fixture.remove("p");
  fixture.put(fixture.replacement("p2", "c", 31min));
  EXPECT_EQ(fixture.judge(62min, "p2"), "Fetching Report");
}

}  // namespace
}  // namespace stowage
