#include <gmock/gmock.h>

#include <algorithm>

#include "packer/repack/repack_search.h"
#include "tests/packer/world.h"

namespace stowage {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

// Pods move unless they are labelled `pinned`.
Mobility mobility_by_label(const Pod& pod) {
  if (pod.meta.labels.get("pinned")) {
    return {.pinned_because = "it is pinned"};
  }
  return {.order = MoveOrder::StartFirst, .spread = pod.meta.labels.get("spread").has_value()};
}

PodBuilder a_service(const std::string& name, int cpus, int index = 0) {
  return a_replica(name, index).requests("cpu=" + std::to_string(cpus));
}

class Repacking : public testing::Test, public World {
 protected:
  // They have 4 CPUs each, and are named n0, n1 and so on.
  void add_nodes(int count) {
    for (int i = 0; i < count; ++i) {
      add_node("n" + std::to_string(i), "cpu=4");
    }
  }
  void add_one_service_to_each(int count, int pinned = -1) {
    add_nodes(count);
    for (int i = 0; i < count; ++i) {
      run("n" + std::to_string(i),
          a_service("s" + std::to_string(i), 1).label(i == pinned ? "pinned" : "free", "yes"));
    }
  }

  std::vector<RepackPlan> search(std::vector<PendingPod> waiting = {}) {
    RepackSearch::Input input{.mobility = mobility_by_label, .explains = true};
    if (!waiting.empty()) {
      input.waiting = {std::move(waiting)};
      input.empties_nodes = false;
    }
    const std::vector<std::size_t> before = pods_per_node();
    RepackSearch pass(cluster, std::move(input));
    pass.run();
    EXPECT_EQ(pods_per_node(), before);
    obstacle_ = pass.obstacles().empty() ? "" : pass.obstacles().begin()->second;
    return pass.plans();
  }

  // Carries out what one search finds, and gives the moves as "pod>node".
  std::vector<std::string> repack(std::vector<PendingPod> waiting = {}) {
    std::vector<std::string> moves;
    for (const RepackPlan& plan : search(std::move(waiting))) {
      EXPECT_TRUE(still_holds(plan, cluster, mobility_by_label));
      apply_plan(plan, cluster);
      for (const PodMove& move : plan.moves) {
        moves.push_back(move.pod->meta.name + '>' + move.to);
      }
    }
    return moves;
  }

  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }

 private:
  std::string obstacle_;
};

std::vector<PendingPod> one_waiting(std::string_view requests) {
  return {{a_pod_of("big", requests)}};
}

TEST_F(Repacking, EightNodesWithAPinnedPodBecomeTwoInSixMoves) {
  add_one_service_to_each(8, 5);
  EXPECT_THAT(repack(), SizeIs(6));
  EXPECT_THAT(pods_per_node(), ElementsAre(4, 0, 0, 0, 0, 4, 0, 0));
  EXPECT_THAT(repack(), IsEmpty());
}

TEST_F(Repacking, AGangOfTwoWholeNodesTakesTwoMoves) {
  add_one_service_to_each(6);
  const PodGroup gang{"uid-train", 2, test_epoch()};
  std::vector<PendingPod> members;
  for (const char* name : {"train-0", "train-1"}) {
    members.push_back(
        {a_pod_of(name, "cpu=4").owned_by(Kind::Job, meta_named("train")), Strategy::Pack, gang});
  }
  EXPECT_THAT(repack(members), SizeIs(2));
}

TEST_F(Repacking, TheNodeWithTheFewestPodsIsClearedOrEmptied) {
  add_nodes(2);
  run("n0", a_service("large", 2));
  run("n1", a_service("a", 1));
  run("n1", a_service("b", 1));
  EXPECT_THAT(search(one_waiting("cpu=4")).at(0).moves, SizeIs(1));
  EXPECT_THAT(repack(), ElementsAre("large-0>n1"));
}

TEST_F(Repacking, NothingMovesWithoutAGain) {
  add_nodes(3);
  run("n0", a_service("a", 2));
  run("n0", a_service("b", 1));
  run("n1", a_service("c", 2));
  EXPECT_THAT(repack(), IsEmpty()) << "an idle node is no destination for emptying another";
  EXPECT_THAT(repack(one_waiting("cpu=4")), IsEmpty()) << "it fits as things are";
}

TEST_F(Repacking, ItSaysWhatKeepsAPodWaiting) {
  add_nodes(2);
  run("n0", a_service("a", 2).label("pinned", "yes"));
  run("n1", a_service("b", 2).label("pinned", "yes"));
  EXPECT_THAT(search(one_waiting("cpu=4")), IsEmpty());
  EXPECT_THAT(obstacle(), HasSubstr("stays because it is pinned"));

  finish("b-0");
  run("n1", a_service("b", 3));
  EXPECT_THAT(search(one_waiting("cpu=4")), IsEmpty());
  EXPECT_THAT(obstacle(), HasSubstr("too little cpu"));
}

TEST_F(Repacking, APodOfTheSpreadStrategyMovesOnlyForAWaitingPod) {
  add_nodes(2);
  run("n0", a_service("a", 1).label("spread", "yes"));
  run("n1", a_service("b", 1).label("spread", "yes"));
  EXPECT_THAT(repack(), IsEmpty());
  EXPECT_THAT(repack(one_waiting("cpu=4")), SizeIs(1));
}

TEST_F(Repacking, ReplicasStayOnSeparateNodes) {
  add_nodes(2);
  run("n0", a_service("web", 1, 0));
  run("n1", a_service("web", 1, 1));
  EXPECT_THAT(repack(), IsEmpty());
}

// Each case changes one thing in a cluster where `web` would otherwise join `anchor`.
class RepackingRules : public Repacking {
 protected:
  RepackingRules() {
    add_node("here", "cpu=4", {{zone_key, "a"}});
    add_node("there", "cpu=4", {{zone_key, "b"}});
    run("there", a_service("anchor", 1).label("pinned", "yes"));
  }

  bool moves(const Constraints& constraints = {}) {
    run("here", a_service("web", 1).with(constrained(constraints)));
    const bool found = !search().empty();
    finish("web-0");
    return found;
  }
};

TEST_F(RepackingRules, ItsOwnRulesAndPreferencesHold) {
  EXPECT_TRUE(moves());
  Constraints apart;
  apart.anti_affinity.required = {near_app("anchor", hostname_key)};
  EXPECT_FALSE(moves(apart));
  Constraints spread;
  spread.spread = {spread_app("web", zone_key)};
  EXPECT_FALSE(moves(spread));

  add_node("there", "cpu=4", {}, [](Node& node) { node.taints = {{.key = "dedicated"}}; });
  EXPECT_FALSE(moves());
  add_node("there", "cpu=4", {}, [](Node& node) {
    node.taints = {{.key = "last", .effect = TaintEffect::PreferNoSchedule}};
  });
  EXPECT_FALSE(moves());
}

TEST_F(RepackingRules, APodStaysInTheDomainWhereAnotherRequiresIt) {
  Constraints follows;
  follows.affinity.required = {near_app("web", zone_key)};
  add_node("beside", "cpu=1", {{zone_key, "a"}});
  run("beside", a_service("follower", 1).label("pinned", "yes").with(constrained(follows)));
  EXPECT_FALSE(moves());
}

TEST_F(RepackingRules, ANodeWithFaultsIsNoDestination) {
  cluster.set_fault_levels("there", {.for_all = NodeFaultLevels::Level::Suspect});
  EXPECT_FALSE(moves());
}

TEST_F(Repacking, APlanNoLongerHoldsOnceItsRoomIsTakenOrItsNodeHasANewPod) {
  add_one_service_to_each(2, 0);
  const RepackPlan plan = search().at(0);
  run("n0", a_service("late", 3));
  EXPECT_FALSE(still_holds(plan, cluster, mobility_by_label));
  finish("late-0");
  run("n1", a_service("late", 1));
  EXPECT_FALSE(still_holds(plan, cluster, mobility_by_label));
  finish("late-0");
  EXPECT_TRUE(still_holds(plan, cluster, mobility_by_label));
}

TEST_F(Repacking, APlanNoLongerHoldsOnceItsNodeIsCordoned) {
  add_one_service_to_each(2, 0);
  const RepackPlan plan = search().at(0);
  Node cordoned = *cluster.node(plan.moves.at(0).pod->node);
  cordoned.cordoned = true;
  cluster.set(share(cordoned));
  EXPECT_FALSE(still_holds(plan, cluster, mobility_by_label));
}

TEST_F(Repacking, NoNodeIsEmptiedIntoOneWhosePodsHaveGone) {
  add_one_service_to_each(2, 0);
  const RepackPlan plan = search().at(0);
  finish("s0-0");
  EXPECT_FALSE(still_holds(plan, cluster, mobility_by_label));

  // As after a restart, while the reservation of a deleted pod has yet to be proved dead.
  cluster.set_assigned_pod("n0", {"uid-gone", {amounts("cpu=1 pods=1")}, nullptr});
  EXPECT_THAT(search(), IsEmpty());
}

TEST_F(Repacking, FreedRoomGoesOnlyToThePodThatItWasFreedFor) {
  add_one_service_to_each(2, 0);
  const RepackPlan plan = search(one_waiting("cpu=4")).at(0);
  cluster.keep_room("plan", rooms_for(plan));
  EXPECT_EQ(place(a_pod_of("rival", "cpu=3")), "");
  EXPECT_EQ(place(a_service("s1", 1, 1)), "n0");
  finish("s1-0");
  EXPECT_EQ(place(a_pod_of("big", "cpu=4")), "n1");
}

TEST_F(Repacking, EachReplicaGoesToTheDestinationOfItsOwnMove) {
  add_nodes(3);
  run("n0", a_service("web", 1, 0));
  run("n0", a_service("web", 1, 1));
  const RepackPlan plan{EmptiedNode{"n0"},
                        {{assigned["web-0"].pod, "n2"}, {assigned["web-1"].pod, "n1"}}};
  cluster.keep_room("plan", rooms_for(plan));
  EXPECT_EQ(place(a_service("web", 1, 2)), "n2");
}

TEST_F(Repacking, SeveralPlansFillOneDestinationAtOnce) {
  add_one_service_to_each(4, 3);
  for (const RepackPlan& plan : search()) {
    cluster.keep_room(plan.moves.at(0).pod->meta.name, rooms_for(plan));
  }
  for (const char* service : {"s0", "s1", "s2"}) {
    EXPECT_EQ(place(a_service(service, 1, 1)), "n3") << service;
  }
}

TEST_F(Repacking, RoomForALaterExchangeDoesNotKeepOutTheFirstPod) {
  add_nodes(3);
  run("n0", a_service("a", 2));
  run("n0", a_service("b", 2));
  run("n1", a_service("small", 1));
  run("n2", a_service("full", 3));
  const RepackPlan plan{
      EmptiedNode{"n0"},
      {{assigned["a-0"].pod, "n1"}, {assigned["small-0"].pod, "n2"}, {assigned["b-0"].pod, "n1"}}};
  ASSERT_TRUE(still_holds(plan, cluster, mobility_by_label));
  cluster.keep_room("plan", rooms_for(plan));
  EXPECT_EQ(place(a_service("a", 2, 1)), "n1");
}

TEST_F(Repacking, AnEmptiedNodeRanksLast) {
  add_nodes(2);
  cluster.set_emptied("n0", true);
  EXPECT_EQ(place(a_pod_of("first", "cpu=4")), "n1");
  EXPECT_EQ(place(a_pod_of("second", "cpu=4")), "n0");
}

TEST(RepackingAnyCluster, EachSearchFreesNodesUntilNoneFindsAMove) {
  std::size_t plans = 0;
  for (int seed = 1; seed <= 20; ++seed) {
    World world;
    for (int node = 0; node < 12; ++node) {
      const std::string name = "n" + std::to_string(node);
      world.add_node(name, "cpu=12");
      for (int pod = 0; pod <= (seed + node * node) % 3; ++pod) {
        const int app = (seed * 7 + node * 3 + pod * seed) % 9;
        world.run(name, a_service("app" + std::to_string(app), 1 + app % 4, node * 3 + pod));
      }
    }
    for (bool gained = true; gained;) {
      RepackSearch pass(world.cluster, {.mobility = mobility_by_label});
      pass.run();
      for (const RepackPlan& plan : pass.plans()) {
        const auto idle = std::ranges::count(world.pods_per_node(), 0U);
        // An earlier plan may have put a replica where this one was to put another.
        if (!still_holds(plan, world.cluster, mobility_by_label)) {
          ASSERT_NE(&plan, &pass.plans().front()) << seed;
          continue;
        }
        apply_plan(plan, world.cluster);
        ASSERT_EQ(std::ranges::count(world.pods_per_node(), 0U), idle + 1) << seed;
        ++plans;
      }
      gained = !pass.plans().empty();
    }
  }
  EXPECT_GT(plans, 60U);
}

}  // namespace
}  // namespace stowage
