#include <gmock/gmock.h>

#include <random>

#include "tests/packer/world.h"

namespace stowage {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

PodBuilder terminating(PodBuilder pod, Duration grace = 30s) {
  // The server's clock is an hour slow, which must not matter.
  return pod.deleted(test_epoch() - 1h).with([=](Pod& edited) { edited.deletion_grace = grace; });
}

PodBuilder guarded_pod(const std::string& name) {
  return a_pod_of(name, "cpu=1").label("app", "db").ready_since(test_epoch());
}

struct MakingRoom : testing::Test, World {
  void add_nodes(std::string_view names, std::string_view allocatable) {
    for (const char name : names) {
      add_node({name}, allocatable, {{zone_key, "z"}});
    }
  }
  void allow_disruptions(std::int32_t count) {
    cluster.set(share(PodDisruptionBudget{meta_named("db"), Selector::of({{"app", "db"}}), count}));
  }
  [[nodiscard]] std::multiset<std::string> all_victims() const {
    std::multiset<std::string> names;
    for (const auto& [pod, refusal] : refused) {
      const std::vector<std::string> own = victims(pod);
      names.insert(own.begin(), own.end());
    }
    return names;
  }
  [[nodiscard]] std::string nominated(const std::string& pod) const {
    return refused.at(pod).preemption.value_or(Preemption()).node;
  }
};
using OwnWorkload = MakingRoom;
using Terminating = MakingRoom;
using LeastVictims = MakingRoom;
using Preempting = MakingRoom;

TEST_F(Preempting, TakesTheFewestAndLeastImportantVictims) {
  for (const char* name : {"a", "b", "c"}) {
    add_node(name, "cpu=3");
  }
  run("a", a_pod_of("important", "cpu=3", 5));
  for (const char* name : {"b1", "b2", "b3"}) {
    run("b", a_pod_of(name, "cpu=1", 1));
  }
  run("c", a_pod_of("c-large", "cpu=2", 1));
  run("c", a_pod_of("c-small", "cpu=1", 0));
  place(a_pod_of("urgent", "cpu=2", 9));
  EXPECT_THAT(victims("urgent"), ElementsAre("c-large"));
  EXPECT_EQ(refused.at("urgent").preemption.value_or(Preemption()).node, "c");
}

TEST_F(Preempting, SparesWhatABudgetProtectsIfItCan) {
  add_node("a", "cpu=1");
  add_node("b", "cpu=1");
  run("a", a_pod_of("guarded", "cpu=1", 0).label("app", "db"));
  run("b", a_pod_of("plain", "cpu=1", 3));
  cluster.set(share(PodDisruptionBudget{meta_named("db"), Selector::of({{"app", "db"}})}));
  place(a_pod_of("first", "cpu=1", 9));
  place(a_pod_of("second", "cpu=1", 9));
  EXPECT_THAT(victims("first"), ElementsAre("plain"));
  EXPECT_THAT(victims("second"), ElementsAre("guarded"));
}

TEST_F(Preempting, WaitsForItsVictimsAndKeepsTheirRoom) {
  add_node("a", "cpu=2");
  add_node("b", "cpu=2");
  run("a", a_pod_of("a1", "cpu=1"));
  run("a", a_pod_of("a2", "cpu=1"));
  run("b", a_pod_of("b1", "cpu=2", 1));
  place(a_pod_of("urgent", "cpu=2", 9));
  EXPECT_THAT(victims("urgent"), ElementsAre("a1", "a2"));

  run("a", a_pod_of("a2", "cpu=1").deleted(test_epoch()));
  finish("a1");
  EXPECT_EQ(place(a_pod_of("replacement", "cpu=1")), "");
  EXPECT_EQ(diagnosis("replacement").cause->label, "saved_for_older");
  EXPECT_THAT(victims("urgent"), IsEmpty());
  EXPECT_TRUE(refused.at("urgent").preemption);

  finish("a2");
  settle();
  EXPECT_EQ(node_of("urgent"), "a");
}

TEST_F(Preempting, SparesEqualsAndTheUntouchableAndHeedsThePolicy) {
  add_node("a", "cpu=3");
  run("a", a_pod_of("equal", "cpu=1", 5));
  run("a", a_pod_of("elsewhere", "cpu=1").label("untouchable", ""));
  run("a", a_pod_of("low", "cpu=1"));
  place(a_pod_of("large", "cpu=2", 5));
  place(a_pod_of("polite", "cpu=1", 5).with([](Pod& pod) { pod.may_preempt = false; }));
  EXPECT_FALSE(refused.at("large").preemption);
  EXPECT_FALSE(refused.at("polite").preemption);
}

TEST_F(Preempting, RemovesThePodThatARuleClashesWith) {
  add_node("a", "cpu=4");
  run("a", a_replica("rival", 0));
  run("a", a_replica("bystander", 0));
  place(a_pod_of("urgent", "cpu=1", 9)
            .with(constrained({.anti_affinity = {{near_app("rival", hostname_key)}}})));
  EXPECT_THAT(victims("urgent"), ElementsAre("rival-0"));
}

TEST_F(Preempting, LeavesRoomForAnotherSchedulersNominee) {
  add_node("a", "cpu=2");
  cluster.set_nominee(
      a_pod_of("theirs", "cpu=2", 5).with([](Pod& pod) { pod.nominated_node = "a"; }));
  EXPECT_EQ(place(a_pod_of("equal", "cpu=1", 5)), "");
  EXPECT_EQ(place(a_pod_of("higher", "cpu=1", 6)), "a");
  cluster.remove_nominee("uid-theirs");
  settle();
  EXPECT_EQ(node_of("equal"), "a");
}

TEST_F(OwnWorkload, IsNeverPreemptedThoughAnotherIs) {
  add_nodes("ab", "cpu=100m");
  run("a", a_replica("web", 0).label(template_hash_label, "old"));
  run("b", a_replica("other", 0).with(priority(1)));
  for (const int index : {1, 2}) {
    place(a_replica("web", index).label(template_hash_label, "new").with(priority(9)));
  }
  EXPECT_THAT(all_victims(), ElementsAre("other-0"));
}

TEST_F(OwnWorkload, TakesInAllTheReplicaSetsOfAStockDeployment) {
  const auto stock = [](const std::string& deployment, const std::string& hash) {
    const std::string set = deployment + '-' + hash;
    return a_pod_of(set, "cpu=1").label(template_hash_label, hash).with([&](Pod& pod) {
      pod.meta.controller = OwnerReference{"apps/v1", "ReplicaSet", set, "uid-of-" + set};
    });
  };
  add_nodes("a", "cpu=1");
  run("a", stock("web", "old"));
  place(stock("web", "new").with(priority(9)));
  EXPECT_THAT(all_victims(), IsEmpty());
  place(stock("web-api", "new").with(priority(9)));
  EXPECT_THAT(victims("web-api-new"), ElementsAre("web-old"));
}

struct Budgets : MakingRoom {
  // Three pods of which one may go, and two more important ones that no budget covers.
  Budgets() {
    add_nodes("abcde", "cpu=1");
    for (const std::string node : {"a", "b", "c"}) {
      run(node, guarded_pod("db-" + node));
    }
    run("d", a_pod_of("plain-d", "cpu=1", 1));
    run("e", a_pod_of("plain-e", "cpu=1", 1));
    allow_disruptions(1);
  }
};

TEST_F(Budgets, AreSpentOnceByPodsThatAreAlike) {
  for (const int index : {0, 1}) {
    submit(a_replica("urgent", index).requests("cpu=1").with(priority(9)));
  }
  settle();
  EXPECT_THAT(all_victims(), ElementsAre("db-a", "plain-d"));
}

TEST_F(Budgets, AreSpentOnceByAGang) {
  submit_gang("urgent", 3, "cpu=1", priority(9));
  settle();
  EXPECT_THAT(all_victims(), ElementsAre("db-a", "plain-d", "plain-e"));
}

TEST_F(Budgets, AreSpentOnceByDifferentWorkloads) {
  submit(a_job_pod("one").requests("cpu=1").with(priority(9)));
  submit(a_job_pod("two").requests("cpu=900m").with(priority(8)));
  settle();
  EXPECT_THAT(all_victims(), ElementsAre("db-a", "plain-d"));
}

TEST_F(Budgets, StaySpentUntilTheirStatusHasCaughtUp) {
  place(a_pod_of("one", "cpu=1", 9));
  run("a", terminating(guarded_pod("db-a")));
  finish("db-a");
  place(a_pod_of("two", "cpu=1", 9));
  EXPECT_THAT(victims("two"), ElementsAre("plain-d"));

  allow_disruptions(0);
  allow_disruptions(1);
  place(a_pod_of("three", "cpu=1", 9).label("app", "three"));
  EXPECT_THAT(victims("three"), ElementsAre("db-b"));
}

TEST_F(LeastVictims, WhatABudgetAllowsGoesToItsLeastImportantPod) {
  add_nodes("a", "cpu=2");
  run("a", guarded_pod("primary").with(priority(2)));
  run("a", guarded_pod("replica"));
  allow_disruptions(1);
  place(a_pod_of("urgent", "cpu=1", 9));
  EXPECT_THAT(all_victims(), ElementsAre("replica"));
}

TEST_F(LeastVictims, OneVictimServesTwoWorkloads) {
  add_nodes("ab", "cpu=2");
  run("a", a_pod_of("low-a", "cpu=2"));
  run("b", a_pod_of("low-b", "cpu=2"));
  submit(a_job_pod("one").requests("cpu=1").with(priority(9)));
  submit(a_job_pod("two").requests("cpu=1").with(priority(8)));
  settle();
  EXPECT_THAT(all_victims(), ElementsAre("low-a"));
  EXPECT_EQ(nominated("two"), "a");

  scheduler.remove("uid-one");
  settle();
  EXPECT_THAT(victims("two"), ElementsAre("low-a"));
}

TEST_F(LeastVictims, ASmallOneStaysIfALargeOneMakesRoomForAll) {
  add_nodes("a", "cpu=1");
  add_nodes("b", "cpu=2");
  run("a", a_pod_of("small", "cpu=1"));
  run("b", a_pod_of("large", "cpu=2", 1));
  submit_gang("urgent", 2, "cpu=1", priority(9));
  settle();
  EXPECT_THAT(all_victims(), ElementsAre("large"));
}

TEST_F(LeastVictims, ALonePodGoesBeforeAGangAndOneGangBeforeTwo) {
  add_nodes("abcde", "cpu=1");
  for (const auto& [node, gang] : {std::pair{"a", "x"}, {"b", "y"}, {"c", "x"}, {"d", "y"}}) {
    run(node,
        a_pod_of(std::string(gang) + '-' + node, "cpu=1").owned_by(Kind::Job, meta_named(gang)));
    cluster.set_pod_group(meta_named(gang).uid, every_member);
  }
  run("e", a_pod_of("lone", "cpu=1"));
  place(a_pod_of("first", "cpu=1", 9));
  EXPECT_THAT(all_victims(), ElementsAre("lone"));
  submit_gang("urgent", 2, "cpu=1", priority(9));
  settle();
  EXPECT_THAT(all_victims(), ElementsAre("lone", "x-a", "x-c"));
}

TEST_F(LeastVictims, OneThatCannotBeDeletedIsPassedOverAndTriedAgainLater) {
  add_nodes("a", "cpu=1");
  run("a", a_pod_of("protected", "cpu=1"));
  place(a_pod_of("urgent", "cpu=1", 9));
  cluster.mark_stuck(*assigned.at("protected").pod);
  settle();
  EXPECT_THAT(all_victims(), IsEmpty());
  EXPECT_THAT(describe(diagnosis("urgent")),
              HasSubstr("pod protected, which could not be deleted"));
  pass(1min);
  EXPECT_THAT(all_victims(), ElementsAre("protected"));
}

void keep_together(Pod& pod) {
  pod.priority = 9;
  pod.meta.labels.set("app", "gang");
  pod.constraints.edit().affinity = {{near_app("gang", hostname_key)}};
}

TEST_F(LeastVictims, AreSparedWhenMoreNodesJoinBeforeTheyAreDeleted) {
  add_nodes("a", "cpu=1");
  run("a", a_pod_of("low", "cpu=1"));
  submit_gang("g", 2, "cpu=1", priority(5));
  settle();
  EXPECT_THAT(all_victims(), IsEmpty());
  add_nodes("b", "cpu=1");
  settle();
  EXPECT_THAT(all_victims(), ElementsAre("low"));
  add_nodes("c", "cpu=1");
  settle();
  EXPECT_THAT(all_victims(), IsEmpty());
  EXPECT_THAT(pods_per_node(), ElementsAre(1, 1, 1));
}

TEST_F(LeastVictims, AGangThatMustStayTogetherKeepsToTheNodeThatItCleared) {
  add_nodes("ab", "cpu=3");
  run("a", a_pod_of("low", "cpu=3"));
  run("b", a_pod_of("mid", "cpu=1", 1));
  run("b", a_pod_of("brief", "cpu=2", 1));
  submit_gang("gang", 3, "cpu=1", keep_together);
  settle();
  run("a", terminating(a_pod_of("low", "cpu=3")));
  finish("brief");
  settle();
  EXPECT_THAT(all_victims(), IsEmpty());
  finish("low");
  settle();
  EXPECT_THAT(pods_per_node(), ElementsAre(3, 1));
}

TEST_F(LeastVictims, AGangThatMustStayTogetherTakesAnEmptyNodeRatherThanPreempt) {
  add_nodes("ab", "cpu=3");
  run("b", a_pod_of("low", "cpu=1"));
  submit_gang("gang", 3, "cpu=1", keep_together);
  settle();
  EXPECT_THAT(pods_per_node(), ElementsAre(3, 1));
}

// How many pods of `cpus` the nodes' room holds, less that of a victim that is spared.
Amount places_in(const std::map<std::string, Amount>& rooms, Amount cpus, const Pod* spared) {
  Amount count = 0;
  for (const auto& [node, room] : rooms) {
    const bool here = spared != nullptr && spared->node == node;
    count += (room - (here ? spared->requests.resources[resource::cpu] : 0)) / (1000 * cpus);
  }
  return count;
}

// Full nodes of 8 CPUs, and a gang that must preempt. It is judged by plain arithmetic.
TEST(Victims, AreEachNeededInGeneratedClusters) {
  std::size_t judged = 0;
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const auto up_to = [&](int most) { return std::uniform_int_distribution(1, most)(random); };
    World world;
    std::map<std::string, Amount> coming;  // By node, in millicores.
    for (const std::string node : {"a", "b", "c", "d"}) {
      world.add_node(node, "cpu=8");
      for (int left = 8; left > 0;) {
        const int size = up_to(left);
        const PodBuilder pod =
            a_pod_of(node + std::to_string(left), "cpu=" + std::to_string(size), up_to(6));
        const bool leaves = up_to(8) == 1;
        world.run(node, leaves ? terminating(pod) : pod);
        coming[node] += leaves ? 1000 * size : 0;
        left -= size;
      }
    }
    const Amount size = up_to(4);
    const int members = up_to(8);
    world.submit_gang("gang", static_cast<std::size_t>(members), "cpu=" + std::to_string(size),
                      priority(5));
    world.settle();

    std::vector<Shared<Pod>> victims;
    for (const auto& [name, refusal] : world.refused) {
      for (const Shared<Pod>& victim : refusal.preemption.value_or(Preemption()).victims) {
        victims.push_back(victim);
        coming[victim->node] += victim->requests.resources[resource::cpu];
      }
    }
    for (const Shared<Pod>& victim : victims) {
      EXPECT_GE(places_in(coming, size, nullptr), members) << "seed " << seed;
      EXPECT_LT(places_in(coming, size, victim.get()), members)
          << victim->meta.name << ", seed " << seed;
      ++judged;
    }
  }
  EXPECT_GT(judged, 500U);
}

TEST_F(Terminating, RoomCountsWhateverItsPriorityOrItsNodesRecord) {
  add_nodes("ab", "cpu=1");
  run("a", a_pod_of("low", "cpu=1"));
  run("b", terminating(a_pod_of("high", "cpu=1", 99).label("untouchable", "")));
  cluster.set_fault_levels("b", {.for_all = NodeFaultLevels::Level::Suspect});
  place(a_pod_of("urgent", "cpu=1", 9));
  EXPECT_THAT(all_victims(), IsEmpty());
  EXPECT_EQ(nominated("urgent"), "b");
}

TEST_F(Terminating, RoomLessensTheVictimsOnItsNode) {
  add_nodes("a", "cpu=3");
  run("a", a_pod_of("low", "cpu=1"));
  run("a", a_pod_of("mid", "cpu=1", 1));
  run("a", terminating(a_pod_of("high", "cpu=1", 99)));
  place(a_pod_of("urgent", "cpu=2", 9));
  EXPECT_THAT(all_victims(), ElementsAre("low"));
}

TEST_F(Terminating, ARivalOnAnotherNodeIsWaitedFor) {
  add_nodes("ab", "cpu=1");
  run("a", a_pod_of("low", "cpu=900m"));
  run("a", terminating(a_replica("rival", 0)));
  place(a_pod_of("urgent", "cpu=1", 9)
            .with(constrained({.anti_affinity = {{near_app("rival", zone_key)}}})));
  EXPECT_THAT(all_victims(), IsEmpty());
  EXPECT_EQ(nominated("urgent"), "b");
}

TEST_F(Terminating, ALongGraceIsWaitedOutOnlyForAPodThatCouldHaveBeenPreempted) {
  add_nodes("ab", "cpu=1");
  run("a", a_pod_of("low", "cpu=1"));
  run("b", terminating(a_pod_of("peer", "cpu=1", 9), 24h));
  place(a_pod_of("top", "cpu=1", 10));
  pass(10min);
  EXPECT_THAT(all_victims(), IsEmpty());
}

TEST_F(Terminating, APodOfTheSamePriorityIsWaitedForNoLongerThanFiveMinutes) {
  add_nodes("ab", "cpu=1");
  run("a", a_pod_of("low", "cpu=1"));
  run("b", terminating(a_pod_of("peer", "cpu=1", 9), 24h));
  place(a_pod_of("urgent", "cpu=1", 9));
  pass(5min - 1s);
  EXPECT_THAT(all_victims(), IsEmpty());
  pass(1s);
  EXPECT_THAT(all_victims(), ElementsAre("low"));
}

TEST_F(Terminating, AVictimThatNeverEndsIsGivenUpForAnother) {
  add_nodes("ab", "cpu=1");
  run("a", a_pod_of("low", "cpu=1"));
  run("b", a_pod_of("mid", "cpu=1", 1));
  place(a_pod_of("urgent", "cpu=1", 9));
  run("a", terminating(a_pod_of("low", "cpu=1"), 5min));
  pass(5min + 29s);
  EXPECT_EQ(nominated("urgent"), "a");
  EXPECT_EQ(scheduler.advance_to(now), now + 1s);
  pass(1s);
  EXPECT_THAT(all_victims(), ElementsAre("mid"));
}

TEST_F(Terminating, APodThatNeverEndsIsNamedAndHoldsNoOtherRoomIdle) {
  add_nodes("a", "cpu=2");
  run("a", terminating(a_pod_of("hung", "cpu=1")));
  place(a_pod_of("large", "cpu=2"));
  place(a_pod_of("foreign", "cpu=2").with([](Pod& pod) { pod.meta.ns = "other"; }));
  EXPECT_EQ(place(a_pod_of("small", "cpu=1").created(test_epoch() + 1s)), "");
  pass(1min);
  EXPECT_EQ(node_of("small"), "a");
  finish("small");
  settle();
  EXPECT_THAT(describe(diagnosis("large")),
              HasSubstr("on node a is pod hung, which is still term"));
  EXPECT_THAT(describe(diagnosis("foreign")), HasSubstr("the pod with UID uid-hung"));
  EXPECT_THAT(describe(diagnosis("foreign")), Not(HasSubstr("pod hung")));
}

}  // namespace
}  // namespace stowage
