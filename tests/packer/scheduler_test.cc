#include "packer/scheduler.h"

#include <stdexcept>

#include <gmock/gmock.h>

#include "packer/cache/cache.h"
#include "tests/packer/world.h"

namespace stowage {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Level = NodeFaultLevels::Level;

struct SchedulerTest : testing::Test, World {};
using Room = SchedulerTest;
using Ranking = SchedulerTest;
using FaultyNodes = SchedulerTest;
using Gangs = SchedulerTest;
using Requeueing = SchedulerTest;

TEST_F(Room, TenOfFifteenFitAndTheOldestTakesWhatComesFree) {
  add_node("a", "cpu=1");
  for (int i = 0; i < 15; ++i) {
    submit(a_job_pod("p" + std::to_string(i)).requests("cpu=100m").created(test_epoch() + i * 1s));
  }
  settle();
  EXPECT_EQ(assigned.size(), 10U);
  EXPECT_EQ(scheduler.blocked().size(), 5U);
  EXPECT_THAT(describe(diagnosis("p14")),
              HasSubstr("0/1 nodes are available: 1 Insufficient cpu."));
  EXPECT_EQ(diagnosis("p14").remedy, Remedy::MoreNodes);

  finish("p3");
  settle();
  EXPECT_EQ(node_of("p10"), "a");
  EXPECT_EQ(scheduler.size(), 4U);
  EXPECT_EQ(reports, 5U);
}

TEST_F(Room, GoesByPriorityThenAgeAcrossQueueEntries) {
  add_node("a", "cpu=3");
  submit(a_pod_of("x1", "cpu=1").label("app", "x"));
  submit(a_pod_of("x2", "cpu=1").label("app", "x").created(test_epoch() + 2s));
  submit(a_pod_of("y", "cpu=1").created(test_epoch() + 1s));
  submit(a_pod_of("urgent", "cpu=1", 5).created(test_epoch() + 9s));
  settle();
  EXPECT_THAT(refused, ElementsAre(testing::Key("x2")));
}

TEST_F(Room, SaysWhenNoNodeCouldEverFit) {
  add_node("a", "cpu=2 memory=1Gi");
  place(a_pod_of("huge", "cpu=9e99 memory=2Gi"));
  EXPECT_EQ(describe(diagnosis("huge")),
            "0/1 nodes are available: 1 Insufficient cpu, 1 Insufficient memory. Even when empty, "
            "no single node could ever fit it.");
  EXPECT_EQ(diagnosis("huge").remedy, Remedy::OtherNodes);
}

TEST_F(Room, IsExactAgainOnceVastPodsHaveLeft) {
  add_node("a", "cpu=2");
  run("a", a_pod_of("small", "cpu=1"));
  for (int i = 0; i < 9; ++i) {
    run("a", a_pod_of("vast" + std::to_string(i), "cpu=9e99"));
  }
  for (int i = 0; i < 9; ++i) {
    finish("vast" + std::to_string(i));
  }
  EXPECT_EQ(place(a_pod_of("too-much", "cpu=1001m")), "");
  EXPECT_EQ(place(a_pod_of("the-rest", "cpu=1")), "a");
}

TEST_F(Room, CountsEveryResourceHoweverManyAndWhicheverComesFirst) {
  const std::string many = "x/a=1 x/b=1 x/c=1 x/d=1 x/e=1 x/f=1 x/g=1 x/h=1";
  run("a", a_pod_of("early", "x/a=1 x/h=1"));
  add_node("a", many);
  EXPECT_EQ(place(a_pod_of("first", "x/a=1")), "");
  EXPECT_EQ(place(a_pod_of("last", "x/h=1")), "");
  EXPECT_THAT(describe(diagnosis("last")), HasSubstr("Insufficient x/h"));
  EXPECT_EQ(place(a_pod_of("other", "x/g=1")), "a");
  finish("early");
  settle();
  EXPECT_THAT(refused, IsEmpty());
}

TEST_F(Room, APodThatCannotBeJudgedWaitsAndSaysWhy) {
  add_node("a", "cpu=1");
  place(a_pod("dra").with([](Pod& pod) { pod.has_resource_claims = true; }));
  place(a_pod("odd").with([](Pod& pod) { pod.meta.decode_error = "unknown toleration operator"; }));
  EXPECT_EQ(diagnosis("dra").cause->label, "unsupported");
  EXPECT_THAT(describe(diagnosis("dra")), HasSubstr("resourceClaims"));
  EXPECT_THAT(describe(diagnosis("odd")), HasSubstr("unknown toleration operator"));
  EXPECT_EQ(diagnosis("odd").remedy, Remedy::None);
}

TEST_F(Room, APodWaitsForANodeThatDeclaresItsFeature) {
  add_node("a", "cpu=2");
  add_node("b", "cpu=2");
  run("b", a_pod_of("low", "cpu=2", -1));
  place(a_pod_of("picky", "cpu=1").with(constrained({.node_features = {"New"}})));
  EXPECT_EQ(diagnosis("picky").cause->label, "node_feature");
  EXPECT_EQ(diagnosis("picky").remedy, Remedy::OtherNodes);
  EXPECT_THAT(victims("picky"), IsEmpty());

  add_node("c", "cpu=2");
  add_node("c", "cpu=2", {}, [](Node& node) { node.declared_features = {"New", "Other"}; });
  settle();
  EXPECT_EQ(node_of("picky"), "c");
}

TEST_F(Room, AResourceOfADeviceClassIsTakenOnlyFromANodeThatListsIt) {
  add_node("a", "cpu=2");
  place(a_pod_of("trainer", "nvidia.com/gpu=1"));
  cluster.set(share(DeviceClass{meta_named("gpu"), "nvidia.com/gpu"}));
  settle();
  EXPECT_EQ(diagnosis("trainer").cause->label, "unsupported");
  EXPECT_THAT(describe(diagnosis("trainer")), HasSubstr("kube-scheduler allocates nvidia.com/gpu"));

  add_node("b", "cpu=2 nvidia.com/gpu=1");
  settle();
  EXPECT_EQ(node_of("trainer"), "b");
}

TEST_F(Room, ANomineeCountsTowardsTheSpreadOnItsNode) {
  add_node("a", "cpu=2");
  add_node("b", "cpu=1m");
  cluster.set_nominee(a_replica("web", 0).with([](Pod& pod) { pod.nominated_node = "a"; }));
  EXPECT_EQ(
      place(a_replica("web", 1).with(constrained({.spread = {spread_app("web", hostname_key)}}))),
      "");
  cluster.remove_nominee("uid-web-0");
  settle();
  EXPECT_EQ(node_of("web-1"), "a");
}

TEST_F(Room, FitsElsewhereLeavesOutThePodItself) {
  add_node("a", "cpu=1", {{zone_key, "z"}});
  add_node("b", "cpu=1", {{zone_key, "z"}});
  run("a", a_replica("web", 0).with(constrained({.anti_affinity = {{near_app("web", zone_key)}}})));
  const Pod& pod = *assigned.at("web-0").pod;
  EXPECT_TRUE(cluster.fits_elsewhere(pod, {"a"}));
  EXPECT_FALSE(cluster.fits_elsewhere(pod, {"a", "b"}));
  run("b", a_pod_of("filler", "cpu=1"));
  EXPECT_FALSE(cluster.fits_elsewhere(pod, {"a"}));
  EXPECT_THAT(pods_per_node(), ElementsAre(1, 1));
}

TEST_F(Room, NothingIsRememberedOfWhatHasGone) {
  add_node("a", "cpu=150m", {{zone_key, "z"}});
  place(a_job_pod("first").requests("cpu=100m").label("unique", "1"));
  place(a_replica("web", 0));
  scheduler.remove("uid-web-0");
  finish("first");
  cluster.remove(Kind::Node, {"", "a"});
  settle();
  const packing::Cache& cache = cluster.cache();
  EXPECT_EQ(cache.pod_classes.size(), 0U);
  EXPECT_TRUE(cache.node_infos.empty() && cache.nominations.empty() &&
              cache.nodes.classes().empty());
  EXPECT_EQ(cache.nodes.find_key(zone_key), nullptr);
}

TEST_F(Room, ALargeBatchComesInSlices) {
  add_node("a", "cpu=1 pods=5000");
  for (int i = 0; i < 3000; ++i) {
    submit(a_pod("p" + std::to_string(i)));
  }
  EXPECT_LT(scheduler.schedule().assignments.size(), 1500U);
  settle();
  EXPECT_THAT(pods_per_node(), ElementsAre(3000));
}

TEST_F(Ranking, PackFillsANodeAndSpreadTakesTheEmptiest) {
  add_node("a", "cpu=4");
  add_node("b", "cpu=4");
  run("b", a_pod_of("old", "cpu=1"));
  EXPECT_EQ(place(a_pod_of("packed", "cpu=1")), "b");
  EXPECT_EQ(place(a_pod_of("spread", "cpu=1"), Strategy::Spread), "a");
}

TEST_F(Ranking, PodsWithoutRequestsAreSpread) {
  for (const char* name : {"a", "b", "c"}) {
    add_node(name, "cpu=4 memory=8Gi");
  }
  for (int i = 0; i < 6; ++i) {
    place(a_pod("p" + std::to_string(i)));
  }
  EXPECT_THAT(pods_per_node(), Each(2));
}

TEST_F(Ranking, ReplicasKeepToAThirdPerNodeAndHalfPerZone) {
  for (const char* name : {"a1", "a2", "a3", "b1", "b2", "b3"}) {
    add_node(name, "cpu=4", {{zone_key, std::string(name, 1)}});
  }
  for (int i = 0; i < 12; ++i) {
    submit(a_replica("web", i));
  }
  settle();
  EXPECT_THAT(pods_per_node(), ElementsAre(4, 2, 0, 4, 2, 0));
}

TEST_F(Ranking, TwoReplicasOnTwoNodesNeverShare) {
  add_node("a", "cpu=4");
  add_node("b", "cpu=4");
  EXPECT_NE(place(a_replica("web", 0)), place(a_replica("web", 1)));
}

TEST_F(Ranking, SmallGpuPodsLeaveAWholeNodeForALargeOne) {
  for (const char* name : {"a", "b", "c"}) {
    add_node(name, "cpu=64 nvidia.com/gpu=8");
  }
  int count = 0;
  for (const int gpus : {1, 1, 2, 4, 2, 2, 4, 8}) {
    place(a_pod_of("p" + std::to_string(count++), "nvidia.com/gpu=" + std::to_string(gpus)));
  }
  EXPECT_THAT(pods_per_node(), ElementsAre(4, 3, 1));
}

TEST_F(Ranking, CpuWorkDoesNotStrandGpus) {
  add_node("a-gpu", "cpu=8 nvidia.com/gpu=2");
  add_node("b-plain", "cpu=8");
  run("a-gpu", a_pod_of("trainer", "cpu=4 nvidia.com/gpu=1"));
  EXPECT_EQ(place(a_pod_of("plain", "cpu=3")), "b-plain");
}

TEST_F(Ranking, OpensTheSmallestNodeThatHoldsAllThatWaits) {
  add_node("large", "cpu=16");
  add_node("medium", "cpu=8");
  add_node("small", "cpu=2");
  for (int i = 0; i < 6; ++i) {
    submit(a_pod_of("p" + std::to_string(i), "cpu=1"));
  }
  settle();
  EXPECT_THAT(pods_per_node(), ElementsAre(0, 6, 0));
}

TEST_F(FaultyNodes, RankLastButAreNotExcluded) {
  for (const char* name : {"a", "b", "c", "d"}) {
    add_node(name, "cpu=100m");
  }
  cluster.set_fault_levels("b", {.for_all = Level::Faulty});
  cluster.set_fault_levels("c", {.by_revision = {{"uid-web", Level::Suspect}}});
  std::string order;
  for (int i = 0; i < 4; ++i) {
    order += place(a_replica("web", i).annotation(tried_nodes_annotation, "x,a"));
  }
  EXPECT_EQ(order, "dcba");
}

TEST_F(FaultyNodes, OneFailureOutweighsPackingButNotASoftTaint) {
  add_node("a", "cpu=4");
  add_node("b", "cpu=100m");
  Node tainted = a_node("c", "cpu=4");
  tainted.taints.push_back({"spare", "", TaintEffect::PreferNoSchedule});
  cluster.set(share(tainted));
  run("a", a_pod_of("other", "cpu=1"));
  cluster.set_fault_levels("a", {.for_all = Level::HadFailure});
  EXPECT_EQ(place(a_pod_of("first", "cpu=100m")), "b");
  EXPECT_EQ(place(a_pod_of("second", "cpu=100m")), "a");
}

TEST_F(FaultyNodes, OnProbationTakeOnePodAtATimeUntilOneComesUp) {
  add_node("a", "cpu=4");
  run("a", a_replica("web", 9).ready_since(test_epoch()));
  cluster.set_fault_levels("a", {.by_revision = {{"uid-web", Level::Probation}}});
  for (int i = 0; i < 4; ++i) {
    place(a_replica("web", i));
  }
  EXPECT_EQ(diagnosis("web-1").cause->label, "faulty_node");
  EXPECT_EQ(place(a_replica("other", 0)), "a");

  finish("web-0");
  settle();
  EXPECT_EQ(scheduler.size(), 2U);
  run("a", a_replica("web", 1).ready_since(test_epoch()));
  settle();
  EXPECT_EQ(scheduler.size(), 0U);
}

TEST_F(FaultyNodes, OneWithAnUnusableLedgerTakesNoPodUntilThatIsMended) {
  add_node("a", "cpu=4");
  cluster.set_fault_levels("a", {.ledger_unusable = true});
  EXPECT_EQ(place(a_pod("p")), "");
  cluster.set_fault_levels("a", {});
  settle();
  EXPECT_EQ(node_of("p"), "a");
}

TEST_F(Gangs, OneRunsWholeWhileTheOtherHoldsNothing) {
  add_node("a", "cpu=8");
  submit_gang("young", 6, "cpu=1", [](Pod& pod) { pod.meta.created += 1s; });
  submit_gang("old", 6, "cpu=1");
  settle();
  EXPECT_EQ(node_of("old-5"), "a");
  EXPECT_THAT(pods_per_node(), ElementsAre(6));
  EXPECT_EQ(scheduler.blocked().size(), 6U);
  EXPECT_THAT(describe(diagnosis("young-0")), HasSubstr("only 2 of its 6 pods fit"));
  EXPECT_EQ(diagnosis("young-0").remedy, Remedy::MoreNodes);

  add_node("b", "cpu=4");
  settle();
  EXPECT_THAT(pods_per_node(), ElementsAre(8, 4));
}

TEST_F(Gangs, AreNeitherPlacedNorReportedUntilComplete) {
  add_node("a", "cpu=8");
  submit_gang("g", 3, "cpu=1");
  scheduler.remove("uid-g-2");
  settle();
  EXPECT_TRUE(assigned.empty() && refused.empty() && scheduler.blocked().empty());

  run("a", a_pod("g-2").owned_by(Kind::Job, meta_named("g")));
  settle();
  EXPECT_THAT(pods_per_node(), ElementsAre(3));
}

TEST_F(Gangs, APartlyPlacedOneGoesFirst) {
  add_node("a", "cpu=2");
  submit_gang("old", 2, "cpu=1");
  submit_gang("young", 2, "cpu=1", [](Pod& pod) { pod.meta.created += 1s; });
  scheduler.remove("uid-young-1");
  run("a", a_pod("young-1").owned_by(Kind::Job, meta_named("young")));
  settle();
  EXPECT_EQ(node_of("young-0"), "a");
  EXPECT_EQ(node_of("old-0"), "");
}

TEST_F(Gangs, PreemptOnlyIfAllWillThenFit) {
  add_node("a", "cpu=2");
  add_node("b", "cpu=2");
  run("a", a_pod_of("low-a", "cpu=2"));
  run("b", a_pod_of("low-b", "cpu=2"));
  submit_gang("three", 3, "cpu=2", priority(5));
  submit_gang("two", 2, "cpu=2", priority(4));
  settle();
  EXPECT_FALSE(refused.at("three-0").preemption);
  EXPECT_THAT(victims("two-0"), ElementsAre("low-a"));
  EXPECT_THAT(victims("two-1"), ElementsAre("low-b"));

  finish("low-a");
  EXPECT_EQ(place(a_pod_of("sneak", "cpu=1")), "");
  EXPECT_EQ(node_of("two-0"), "");
  finish("low-b");
  settle();
  EXPECT_EQ(node_of("two-0") + node_of("two-1"), "ab");
}

TEST_F(Requeueing, OnlyWhatCouldHelpCostsATry) {
  add_node("a", "cpu=4");
  run("a", a_pod_of("large", "cpu=3"));
  run("a", a_pod_of("small", "cpu=1"));
  place(a_pod_of("waiting", "cpu=2"));

  run("a", a_pod_of("large", "cpu=3").ready_since(test_epoch()));
  add_node("a", "cpu=4", {}, [](Node& node) { node.meta.resource_version = "2"; });
  submit(a_pod_of("waiting", "cpu=2").version("2"));
  finish("small");
  cluster.set(share(StorageClass{meta_named("fast")}));
  EXPECT_FALSE(scheduler.has_work());

  run("a", a_pod_of("large", "cpu=2"));  // Resized in place.
  settle();
  EXPECT_EQ(assigned.at("waiting").pod->meta.resource_version, "2");
}

// Enough nodes and pods that their diagnoses are not renewed at once.
struct ManyWaiting : SchedulerTest {
  ManyWaiting() {
    for (int i = 0; i < 100; ++i) {
      add_node("n" + std::to_string(i), "cpu=1");
    }
    for (int i = 0; i < 30; ++i) {
      submit(a_pod_of("p" + std::to_string(i), "cpu=" + std::to_string(2 + i)));
    }
    settle();
    reports = 0;
  }
};

TEST_F(ManyWaiting, ANodeWakesOnlyThePodsThatItCouldHelp) {
  add_node("small", "cpu=1");
  add_node("cordoned", "cpu=64", {}, [](Node& node) { node.cordoned = true; });
  cluster.remove(Kind::Node, {"", "n0"});
  EXPECT_FALSE(scheduler.has_work());

  add_node("larger", "cpu=2");
  settle();
  EXPECT_EQ(node_of("p0"), "larger");
  EXPECT_EQ(reports, 0U);
}

TEST_F(ManyWaiting, TheOthersDiagnosesAreRenewedLater) {
  add_node("small", "cpu=1");
  const std::optional<SteadyTime> due = scheduler.advance_to(now);
  ASSERT_TRUE(due);
  EXPECT_EQ(diagnosis("p7").node_count, 100U);
  pass(due.value_or(now) - now);
  EXPECT_EQ(diagnosis("p7").node_count, 101U);
  EXPECT_FALSE(scheduler.advance_to(now));
}

TEST_F(ManyWaiting, ANodeThatLeavesWakesAPodThatItsDomainHeldBack) {
  add_node("full", "memory=1", {{zone_key, "a"}});
  add_node("roomy", "cpu=1 memory=1Gi", {{zone_key, "b"}});
  const auto spread = constrained({.spread = {spread_app("web", zone_key)}});
  EXPECT_EQ(place(a_replica("web", 0).requests("memory=1Mi").with(spread)), "roomy");
  EXPECT_EQ(place(a_replica("web", 1).requests("memory=1Mi").with(spread)), "");
  cluster.remove(Kind::Node, {"", "full"});
  settle();
  EXPECT_EQ(node_of("web-1"), "roomy");
}

TEST_F(Gangs, AnExceptionInATryDropsThatEntryAndLeavesTheCacheAsItWas) {
  add_node("free", "cpu=1");
  add_node("full", "cpu=1");
  run("full", a_pod_of("low", "cpu=1"));
  Scheduler failing(cluster, [](const Pod&) -> bool { throw std::out_of_range("a bug"); });
  // The first member is on "free" when the search for the second one's victims throws.
  for (const char* name : {"g0", "g1"}) {
    failing.set({a_pod_of(name, "cpu=1", 10), Strategy::Pack, PodGroup{"gang", 2, test_epoch()}});
  }
  failing.set({a_pod_of("other", "cpu=1")});
  ScheduleResult result;
  while (result.errors.empty() && failing.has_work()) {
    result = failing.schedule();
  }

  ASSERT_EQ(result.errors.size(), 2U);
  EXPECT_EQ(result.errors[0].cause, "a bug");
  ASSERT_EQ(result.assignments.size(), 1U);
  EXPECT_EQ(result.assignments[0].node, "free");
  EXPECT_EQ(cluster.used("free"), amounts("cpu=1 pods=1"));
  EXPECT_EQ(cluster.used("full"), amounts("cpu=1 pods=1"));
  EXPECT_EQ(failing.size(), 0U);
}

TEST_F(Requeueing, APodIsTriedWhenItsPartnerArrivesOrItsRivalLeaves) {
  add_node("a", "cpu=4", {{zone_key, "z"}});
  add_node("tiny", "cpu=1m", {{zone_key, "z"}});
  run("tiny", a_replica("rival", 0));
  place(a_replica("friend", 0).with(constrained({.affinity = {{near_app("db", zone_key)}}})));
  place(a_replica("shy", 0).with(constrained({.anti_affinity = {{near_app("rival", zone_key)}}})));
  run("a", a_replica("stranger", 0));
  EXPECT_FALSE(scheduler.has_work());

  place(a_replica("db", 0));
  EXPECT_EQ(node_of("friend-0"), "a");
  finish("rival-0");
  settle();
  EXPECT_EQ(node_of("shy-0"), "a");
}

}  // namespace
}  // namespace stowage
