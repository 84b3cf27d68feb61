// Where groups are placed, how they are preempted, and what happens when one loses a member.

#include "tests/e2e/jobs.h"
#include "tests/e2e/pod_group_fixture.h"

namespace stowage::rig {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

using GroupPlacement = PodGroupTest;
using GroupPreemption = PodGroupTest;
using LostMember = PodGroupTest;

constexpr const char* urgent = "priorityClassName: high, ";
constexpr const char* required_rack = "topology: {required: example.com/rack}, ";
constexpr const char* preferred_rack = "topology: {preferred: example.com/rack}, ";

TEST_F(GroupPlacement, OfTwoGroupsThatArriveInterleavedOneRunsAndTheOtherHoldsNothing) {
  add_rack("a", 4);
  cluster.start_operator();
  const GroupPods first = kueue_pods("first", 4);
  const GroupPods second = kueue_pods("second", 4);
  cluster.apply(first.pod("launcher", "cpu: 1") + second.pod("launcher", "cpu: 1"));
  for (const char* worker : {"0", "1", "2"}) {
    cluster.apply(first.pod(worker) + second.pod(worker));
  }
  ASSERT_TRUE(comes_to("", &Pod::running, 4));
  const bool first_won = cluster.pod("first-0").bound();
  const std::string winner = first_won ? "first" : "second";
  const std::string loser = first_won ? "second" : "first";
  EXPECT_TRUE(waits("app=" + loser, 4, "pod group " + loser + " starts whole or not at all"));
  EXPECT_EQ(ever_bound("app=" + loser), 0);

  finish_pods("app=" + winner);
  EXPECT_TRUE(runs(loser, 4));
}

TEST_F(GroupPlacement, AffinityToItsOwnRackFindsTheRackThatHoldsIt) {
  add_rack("a", 2);
  add_rack("b", 4);
  // The fullest node is in the small rack, so the first member's best node is there.
  cluster.apply(GroupPods{.name = "small", .spec = "nodeName: a-00, "}.pod("0", "cpu: 3"));
  cluster.start_operator();
  cluster.apply(GroupPods{.name = "train",
                          .spec = "affinity: {podAffinity: "
                                  "{requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: "
                                  "example.com/rack, labelSelector: {matchLabels: {app: "
                                  "train}}}]}}, "}
                    .gang(4));
  ASSERT_TRUE(runs("train", 4));
  EXPECT_EQ(racks_of("app=train"), "bbbb");
}

TEST_F(GroupPlacement, ARequiredTopologyTakesTheTightestRackOrWaits) {
  add_rack("a", 4);
  add_rack("b", 2);
  add_rack("c", 3);
  cluster.start_operator();
  cluster.apply(GroupPods{"three"}.gang(3, required_rack));
  ASSERT_TRUE(runs("three", 3));
  EXPECT_EQ(racks_of("app=three"), "ccc");

  cluster.apply(kueue_pods("five", 5, on_one_rack).workers(5));
  EXPECT_TRUE(waits("app=five", 5,
                    "only 4 of its 5 pods fit in the domain that comes closest, "
                    "example.com/rack=a"));
  EXPECT_EQ(ever_bound("app=five"), 0);
  cluster.add_node({.name = "a-new",
                    .resources = {{"nvidia.com/gpu", "8"}},
                    .labels = {{"example.com/rack", "a"}}});
  ASSERT_TRUE(runs("five", 5));
  EXPECT_EQ(racks_of("app=five"), "aaaaa");
}

TEST_F(GroupPlacement, APreferredTopologyTakesOneRackOrElseFew) {
  add_rack("a", 1);
  add_rack("b", 2);
  add_rack("c", 3);
  add_rack("d", 2);
  cluster.start_operator();
  cluster.apply(kueue_pods("two", 2, "kueue.x-k8s.io/podset-preferred-topology: example.com/rack, ")
                    .workers(2));
  ASSERT_TRUE(runs("two", 2));
  EXPECT_EQ(racks_of("app=two"), "bb");
  cluster.apply(GroupPods{"five"}.gang(5, preferred_rack));
  ASSERT_TRUE(runs("five", 5));
  EXPECT_EQ(racks_of("app=five"), "cccdd");
}

TEST_F(GroupPlacement, FieldsThatNeedAGangAreRefusedWithoutOne) {
  const GroupPods pods{"train"};
  EXPECT_THAT(cluster.refusal_of(pods.job(2, "placement: {topology: {required: rack}}, ")),
              HasSubstr("require gang to be true"));
  EXPECT_THAT(cluster.refusal_of(pods.job(2, "placement: {gangRestart: Whole}, ")),
              HasSubstr("require gang to be true"));
  std::string in_place = pods.gang(2, "gangRestart: Whole, ");
  in_place.replace(in_place.find("Never"), 5, "OnFailure");
  EXPECT_THAT(cluster.refusal_of(in_place), HasSubstr("Whole requires restartPolicy Never"));
}

TEST_F(GroupPreemption, ALoneJobGoesBeforeAGang) {
  add_rack("a", 5);
  cluster.start_operator();
  // The lone pod has run for longest, which would otherwise spare it.
  cluster.apply(GroupPods{"lone"}.job(1));
  ASSERT_TRUE(runs("lone", 1));
  cluster.apply(GroupPods{"train"}.gang(4));
  ASSERT_TRUE(runs("train", 4));

  cluster.apply(GroupPods{.name = "urgent", .spec = urgent}.workers(1));
  ASSERT_TRUE(runs("urgent", 1));
  EXPECT_THAT(cluster.history("app=lone").deleted(), SizeIs(1));
  EXPECT_THAT(cluster.history("app=train").deleted(), IsEmpty());
}

TEST_F(GroupPreemption, AGangOfEightLeavesWholeSpendsNoRetryAndRunsAgain) {
  add_rack("a", 8);
  cluster.start_operator();
  cluster.apply(GroupPods{"train"}.gang(8));
  ASSERT_TRUE(runs("train", 8));

  cluster.apply(GroupPods{.name = "urgent", .spec = urgent}.workers(1));
  ASSERT_TRUE(runs("urgent", 1));
  ASSERT_TRUE(waits("app=train", 8, "only 7 of its 8 pods fit"));
  EXPECT_EQ(ever_bound("app=train"), 8);

  finish_pods("app=urgent");
  ASSERT_TRUE(runs("train", 8));
  finish_pods("app=train");
  ASSERT_TRUE(job_becomes(cluster, "train", "Complete"));
  EXPECT_EQ(cluster.get(kinds::job, "train").count("failed"), 0);
}

TEST_F(GroupPreemption, AGroupPreemptsOneGroupWholeAndOnlyInTheRackThatItTakes) {
  add_rack("a", 3);
  add_rack("b", 2);
  cluster.start_operator();
  cluster.apply(kueue_pods("old", 3, on_one_rack).workers(3));
  ASSERT_TRUE(runs("old", 3));
  GroupPods lone{"lone"};
  cluster.apply(lone.pod("0"));
  ASSERT_TRUE(runs("lone", 1));

  GroupPods three = kueue_pods("three", 3, on_one_rack);
  three.spec = urgent;
  cluster.apply(three.pod("launcher", "cpu: 1") + three.workers(2));
  ASSERT_TRUE(runs("three", 3));
  EXPECT_EQ(racks_of("app=three"), "bbb");
  EXPECT_THAT(cluster.history("app=old").deleted(), IsEmpty());

  GroupPods two = kueue_pods("two", 2, on_one_rack);
  two.spec = urgent;
  cluster.apply(two.workers(2));
  ASSERT_TRUE(runs("two", 2));
  EXPECT_EQ(racks_of("app=two"), "aa");
  EXPECT_TRUE(comes_to("app=old", &Pod::active, 0));
}

TEST_F(GroupPreemption, AGroupLeavesWholeWhenAnotherSchedulerTakesOneMember) {
  add_rack("a", 3);
  cluster.start_operator();
  cluster.apply(kueue_pods("train", 3).workers(3));
  ASSERT_TRUE(runs("train", 3));
  cluster.api().must("PATCH", cluster.api().path(kinds::pod, cluster.ns(), "train-0") + "/status",
                     R"({"status": {"conditions": [{"type": "DisruptionTarget", "status": "True",
                                                    "reason": "PreemptionByScheduler"}]}})",
                     "application/strategic-merge-patch+json");
  cluster.remove(kinds::pod, "train-0");
  EXPECT_TRUE(comes_to("app=train", &Pod::active, 0));
  EXPECT_TRUE(eventually([&] { return !cluster.events("train-1", "Preempted").empty(); }));
}

TEST_F(LostMember, ItsReplacementGetsItsRoomBeforeAJobOfEqualPriority) {
  add_rack("a", 4);
  const Operator stowage = cluster.start_operator();
  cluster.apply(GroupPods{"train"}.gang(4));
  ASSERT_TRUE(runs("train", 4));
  cluster.apply(GroupPods{"other"}.job(1));
  ASSERT_TRUE(waits("app=other", 1, "Insufficient nvidia.com/gpu"));

  cluster.finish_pod(cluster.pods("app=train").front().name(), 1);
  ASSERT_TRUE(waits("app=other", 1, "had their room saved"));
  stowage.restart();
  ASSERT_TRUE(runs("train", 4));
  EXPECT_EQ(ever_bound("app=other"), 0);
  EXPECT_THAT(cluster.history("app=train").created(), SizeIs(5));
}

TEST_F(LostMember, ItsRoomIsKeptUntilTheDeadlineAndItsReplacementStaysInTheRack) {
  add_rack("a", 2);
  cluster.start_operator({"--healthy-deadline=5s"});
  const GroupPods train = kueue_pods("train", 2, on_one_rack);
  cluster.apply(train.workers(2));
  ASSERT_TRUE(runs("train", 2));
  cluster.apply(GroupPods{"other"}.workers(1));
  ASSERT_TRUE(waits("app=other", 1, "Insufficient nvidia.com/gpu"));

  const Instant lost = cluster.mark();
  cluster.remove(kinds::pod, "train-0");
  ASSERT_TRUE(runs("other", 1));
  EXPECT_GE(Clock::now() - lost, 4s);

  add_rack("b", 1);
  cluster.apply(train.pod("again"));
  EXPECT_TRUE(waits("app=train", 1, "example.com/rack=a"));
  finish_pods("app=other");
  ASSERT_TRUE(runs("train", 2));
  EXPECT_EQ(racks_of("app=train"), "aa");
}

TEST_F(LostMember, WithGangRestartWholeAllStartAgainForOneRetry) {
  add_rack("a", 3);
  cluster.start_operator();
  cluster.apply(GroupPods{"train"}.gang(3, "gangRestart: Whole, ", "backoffLimit: 1, "));
  ASSERT_TRUE(runs("train", 3));
  cluster.finish_pod(cluster.pods("app=train").front().name(), 1);
  ASSERT_TRUE(eventually([&] { return cluster.history("app=train").ever(&Pod::running) == 6; }));
  EXPECT_EQ(cluster.history("app=train").most(holds_node), 3);
  finish_pods("app=train");
  ASSERT_TRUE(job_becomes(cluster, "train", "Complete"));
  EXPECT_EQ(cluster.get(kinds::job, "train").count("failed"), 1);
}

TEST_F(LostMember, OfTwoGroupsThatEachHoldWhatTheOtherLacksTheYoungerGivesWay) {
  add_rack("a", 2);
  // Each has a worker on a node, and lacks a launcher, which fits, and a second worker.
  const GroupPods older = kueue_pods("older", 3);
  const GroupPods younger = kueue_pods("younger", 3);
  for (const auto& [group, node] : {std::pair(older, "a-00"), std::pair(younger, "a-01")}) {
    GroupPods bound = group;
    bound.spec = fmt::format("nodeName: {}, ", node);
    cluster.apply(bound.pod("bound"));
  }
  ASSERT_TRUE(comes_to("", &Pod::running, 2));
  // Members that are as old as the first bind would show that a group was never whole.
  const std::string bound_by = rfc3339_now();
  ASSERT_TRUE(eventually([&] { return rfc3339_now(-1s) > bound_by; }));
  cluster.apply(older.pod("a-launcher", "cpu: 1") + older.pod("worker") +
                younger.pod("a-launcher", "cpu: 1") + younger.pod("worker"));
  cluster.start_operator({"--healthy-deadline=2s"});
  ASSERT_TRUE(runs("older", 3));
  EXPECT_THAT(cluster.history("app=older").deleted(), IsEmpty());
  EXPECT_THAT(cluster.history("app=younger").deleted().at(0).condition("DisruptionTarget").message,
              HasSubstr("without being whole"));
  EXPECT_TRUE(eventually([&] { return !cluster.events("younger-bound", "GangReleased").empty(); }));
}

}  // namespace
}  // namespace stowage::rig
