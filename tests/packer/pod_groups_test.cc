#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <set>

#include "packer/gang/gang_trial.h"
#include "tests/packer/world.h"

namespace stowage {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* rack_key = "rack";

PodBuilder member_of(const std::string& group, std::size_t size, const std::string& suffix,
                     std::string_view requests = "cpu=4") {
  return a_pod(group + '-' + suffix)
      .requests(requests)
      .label("app", group)
      .label(kueue_group_label, group)
      .annotation(kueue_count_annotation, std::to_string(size));
}

PendingPod waiting_member(const Shared<Pod>& pod, const Topology& topology = {}) {
  return {pod, Strategy::Pack,
          PodGroup{pod_group_id_of(*pod), kueue_group_size(*pod).value_or(0), pod->meta.created,
                   std::string(pod->meta.labels.get(kueue_group_label).value_or(""))},
          topology};
}

// Nodes have 4 CPUs, and the letter that a node's name begins with is its rack.
struct RackedCluster : testing::Test, World {
  void add_rack(const std::string& rack, int nodes) {
    for (int number = 0; number < nodes; ++number) {
      add_node(rack + std::to_string(number), "cpu=4", {{rack_key, rack}});
    }
  }
  void submit_group(const std::string& name, std::size_t size, const Topology& topology = {},
                    std::int32_t rank = 0) {
    for (std::size_t index = 0; index < size; ++index) {
      scheduler.set(waiting_member(
          member_of(name, size, std::to_string(index)).with(priority(rank)), topology));
    }
    settle();
  }
  void run_group(const std::string& name, std::size_t size, const std::vector<std::string>& nodes,
                 std::int32_t rank = 0) {
    for (const std::string& node : nodes) {
      run(node, member_of(name, size, node).with(priority(rank)));
    }
  }
  [[nodiscard]] std::string racks_of(const std::string& group) const {
    std::multiset<char> racks;
    for (const auto& [name, assignment] : assigned) {
      if (name.starts_with(group + '-')) {
        racks.insert(assignment.node.front());
      }
    }
    return {racks.begin(), racks.end()};
  }
  [[nodiscard]] std::set<std::string> victims_of_all() const {
    std::set<std::string> names;
    for (const auto& [pod, refusal] : refused) {
      const std::vector<std::string> own = victims(pod);
      names.insert(own.begin(), own.end());
    }
    return names;
  }
};
using GroupDomain = RackedCluster;
using GroupVictims = RackedCluster;
using KeptRooms = RackedCluster;
using GangTrial = RackedCluster;

struct Size {
  int cpu = 0;
  int memory = 0;

  [[nodiscard]] std::string text() const {
    return "cpu=" + std::to_string(cpu) + " memory=" + std::to_string(memory) + "Gi";
  }
};

// NOLINTNEXTLINE(misc-no-recursion): it goes as deep as the group has members.
bool fits_by_brute_force(std::vector<Size> members, std::vector<Size> nodes) {
  if (members.empty()) {
    return true;
  }
  const Size member = members.back();
  members.pop_back();
  for (Size& node : nodes) {
    const Size before = node;
    node = {node.cpu - member.cpu, node.memory - member.memory};
    if (node.cpu >= 0 && node.memory >= 0 && fits_by_brute_force(members, nodes)) {
      return true;
    }
    node = before;
  }
  return false;
}

// A few nodes in two racks, and a group of up to three shapes that about fills one rack or both.
struct SmallCase {
  explicit SmallCase(unsigned seed) : random(seed), one_rack(seed % 2 == 0) {
    for (int left = between(2, 5); left > 0; --left) {
      racks[between(0, 1) == 0 ? "a" : "b"].push_back({between(4, 9), between(4, 9)});
    }
    for (int shapes = between(2, 3); shapes > 0; --shapes) {
      const Size shape{between(1, 5), between(1, 5)};
      members.insert(members.end(), static_cast<std::size_t>(between(1, one_rack ? 2 : 3)), shape);
    }
  }

  int between(int least, int most) {
    return least + static_cast<int>(random() % static_cast<unsigned>(most - least + 1));
  }

  [[nodiscard]] bool fits() const {
    std::vector<Size> all;
    bool fits_in_one = false;
    for (const auto& [rack, nodes] : racks) {
      all.insert(all.end(), nodes.begin(), nodes.end());
      fits_in_one = fits_in_one || fits_by_brute_force(members, nodes);
    }
    return one_rack ? fits_in_one : fits_by_brute_force(members, all);
  }

  // The racks of the members that get a node, when they are named and submitted in a new order.
  // With `crowded`, pods of a lower priority fill the nodes, and leave if they are preempted.
  std::multiset<char> place_in_new_order(bool crowded) {
    World world;
    for (const auto& [rack, nodes] : racks) {
      for (std::size_t at = 0; at < nodes.size(); ++at) {
        const std::string name = rack + std::to_string(at);
        world.add_node(name, nodes[at].text(), {{rack_key, rack}});
        if (crowded) {
          world.run(name, a_pod_of("x" + name, Size{nodes[at].cpu - 2, 2}.text(), -1));
          world.run(name, a_pod_of("y" + name, Size{2, nodes[at].memory - 2}.text(), -1));
        }
      }
    }
    std::ranges::shuffle(members, random);
    for (std::size_t at = 0; at < members.size(); ++at) {
      world.scheduler.set(
          waiting_member(member_of("g", members.size(), std::to_string(at), members[at].text()),
                         {.required = one_rack ? rack_key : ""}));
    }
    world.settle();
    for (const auto& [name, refusal] : world.refused) {
      for (const std::string& victim : world.victims(name)) {
        world.finish(victim);
      }
    }
    world.settle();
    std::erase_if(world.assigned, [](const auto& entry) { return entry.first.front() != 'g'; });
    std::multiset<char> taken;
    for (const auto& [name, assignment] : world.assigned) {
      taken.insert(assignment.node.front());
    }
    return taken;
  }

  std::mt19937 random;
  bool one_rack;
  std::map<std::string, std::vector<Size>> racks;
  std::vector<Size> members;
};

TEST(MixedShapes, ArePlacedIfAndOnlyIfBruteForceFindsRoomWhateverTheirOrder) {
  constexpr unsigned cases = 200;
  unsigned fitting = 0;
  for (unsigned seed = 0; seed < cases; ++seed) {
    SmallCase small(seed);
    const bool fits = small.fits();
    fitting += fits ? 1U : 0U;
    for (const bool crowded : {false, false, true}) {
      const std::multiset<char> taken = small.place_in_new_order(crowded);
      ASSERT_EQ(taken.size(), fits ? small.members.size() : 0) << "seed " << seed << ' ' << crowded;
      ASSERT_TRUE(!small.one_rack || !fits || *taken.begin() == *taken.rbegin()) << "seed " << seed;
    }
  }
  EXPECT_GT(fitting, cases / 4);
  EXPECT_LT(fitting, cases * 3 / 4);
}

TEST_F(GroupDomain, IsTheOneWithTheLeastRoomThatHoldsTheGroup) {
  add_rack("a", 4);
  add_rack("b", 2);
  add_rack("c", 3);
  add_node("unlabelled", "cpu=64");
  submit_group("three", 3, {.required = rack_key});
  EXPECT_EQ(racks_of("three"), "ccc");
  submit_group("five", 5, {.required = rack_key});
  EXPECT_EQ(racks_of("five"), "");
  EXPECT_EQ(diagnosis("five-0").closest_domain, "rack=a");
  EXPECT_EQ(diagnosis("five-0").gang_fitting, 4U);
  EXPECT_EQ(diagnosis("five-0").remedy, Remedy::OtherNodes);
}

TEST_F(GroupDomain, ThatIsOnlyFullCallsForMoreNodes) {
  add_rack("a", 2);
  run("a0", a_pod_of("other", "cpu=4"));
  submit_group("two", 2, {.required = rack_key});
  EXPECT_EQ(diagnosis("two-0").remedy, Remedy::MoreNodes);
  finish("other");
  settle();
  EXPECT_EQ(racks_of("two"), "aa");
}

TEST_F(GroupDomain, OfALabelThatNoNodeHasIsReportedAndOnlyPreferringItCostsNothing) {
  add_rack("a", 4);
  submit_group("strict", 2, {.required = "block"});
  EXPECT_THAT(advise(refused.at("strict-0"), cluster).problem, HasSubstr("has the label block"));
  submit_group("loose", 2, {.preferred = "block"});
  EXPECT_EQ(racks_of("loose"), "aa");
}

TEST_F(GroupDomain, APreferredOneIsSoughtWithinTheRequiredOne) {
  add_node("a0", "cpu=4", {{rack_key, "a"}});
  add_node("a1", "cpu=4", {{rack_key, "a"}});
  add_node("b0", "cpu=8", {{rack_key, "b"}});
  add_node("b1", "cpu=4", {{rack_key, "b"}});
  const Topology topology{.required = rack_key, .preferred = hostname_key};
  submit_group("first", 2, topology);
  EXPECT_EQ(node_of("first-0"), "b0");
  EXPECT_EQ(node_of("first-1"), "b0");
  submit_group("second", 2, topology);
  EXPECT_EQ(racks_of("second"), "aa");
}

TEST_F(GroupDomain, IsNamedByAffinityToAnotherMember) {
  add_rack("a", 1);
  add_rack("b", 3);
  run("a0", a_pod_of("other", "cpu=2"));
  const Constraints near_head{.affinity = {.required = {near_app("head", rack_key)}}};
  for (const char* worker : {"0", "1"}) {
    scheduler.set(waiting_member(member_of("ray", 3, worker).with(constrained(near_head))));
  }
  scheduler.set(waiting_member(member_of("ray", 3, "head", "cpu=1").label("app", "head")));
  settle();
  EXPECT_EQ(racks_of("ray"), "bbb");
}

TEST_F(GroupDomain, OfMembersThatHaveANodeBindsTheRest) {
  add_rack("a", 1);
  add_rack("b", 2);
  run("a0", member_of("g", 2, "0").annotation(required_topology_annotation, rack_key));
  scheduler.set(waiting_member(member_of("g", 2, "1"), {.required = rack_key}));
  settle();
  EXPECT_EQ(node_of("g-1"), "");
  add_node("a1", "cpu=4", {{rack_key, "a"}});
  settle();
  EXPECT_EQ(node_of("g-1"), "a1");
}

TEST_F(GroupVictims, AreAllItsMembersOnceOneMustGo) {
  add_rack("a", 3);
  run_group("g", 3, {"a0", "a1", "a2"});
  place(a_pod_of("urgent", "cpu=4", 9));
  EXPECT_THAT(victims_of_all(), ElementsAre("g-a0", "g-a1", "g-a2"));
}

TEST_F(GroupVictims, AboveTheMinimumGoAlone) {
  add_rack("a", 3);
  run_group("g", 2, {"a0", "a1", "a2"});
  place(a_pod_of("urgent", "cpu=4", 9));
  EXPECT_EQ(victims_of_all().size(), 1U);
  place(a_pod_of("urgent-too", "cpu=4", 9));
  EXPECT_EQ(victims_of_all().size(), 3U);
}

TEST_F(GroupVictims, OfALowerPriorityGoBeforeALonePod) {
  add_rack("a", 3);
  run_group("g", 2, {"a0", "a1"});
  run("a2", a_pod_of("lone", "cpu=4", 1));
  place(a_pod_of("urgent", "cpu=4", 9));
  EXPECT_THAT(victims_of_all(), ElementsAre("g-a0", "g-a1"));
}

TEST_F(GroupVictims, AreOfOneLargeGroupRatherThanOfTwoSmallOnes) {
  add_rack("a", 9);
  run_group("small", 2, {"a0", "a1"});
  run_group("tiny", 2, {"a2", "a3"});
  run_group("large", 5, {"a4", "a5", "a6", "a7", "a8"});
  submit_group("urgent", 3, {}, 9);
  EXPECT_THAT(victims_of_all(),
              ElementsAre("large-a4", "large-a5", "large-a6", "large-a7", "large-a8"));
}

TEST_F(GroupVictims, AreTakenInTheCheapestDomainThatThenHoldsThePreemptor) {
  add_rack("a", 1);
  add_rack("b", 2);
  add_rack("c", 2);
  run("a0", a_pod_of("least", "cpu=4", -5));
  run_group("g", 2, {"b0", "b1"});
  run("c0", a_pod_of("lone-0", "cpu=4"));
  run("c1", a_pod_of("lone-1", "cpu=4"));
  submit_group("urgent", 2, {.required = rack_key}, 9);
  EXPECT_THAT(victims_of_all(), ElementsAre("lone-0", "lone-1"));
  finish("lone-0");
  finish("lone-1");
  settle();
  EXPECT_EQ(racks_of("urgent"), "cc");
}

TEST_F(GroupVictims, AreOnlyThoseThatThePreemptorsWeakestMemberOutranks) {
  add_rack("a", 2);
  run("a0", a_pod_of("middle", "cpu=4", 5));
  scheduler.set(waiting_member(member_of("g", 2, "head").with(priority(9))));
  scheduler.set(waiting_member(member_of("g", 2, "worker").with(priority(5))));
  settle();
  EXPECT_EQ(refused.size(), 2U);
  EXPECT_THAT(victims_of_all(), IsEmpty());
}

TEST_F(KeptRooms, GoToAMemberOrToAHigherPriorityAndToOthersOnceTheyAreGivenUp) {
  add_rack("a", 4);
  run_group("g", 2, {"a0"});
  const Shared<Pod> lost = member_of("g", 2, "lost");
  const auto keep = [&](const std::string& node) {
    cluster.keep_room("g", {{lost, node, KeptRoom::For::Group}});
  };
  run("a2", a_pod_of("second", "cpu=4", 9));
  run("a3", a_pod_of("third", "cpu=4", 9));
  keep("a1");
  EXPECT_EQ(place(a_pod_of("equal", "cpu=4")), "");
  scheduler.set(waiting_member(member_of("g", 2, "again")));
  settle();
  EXPECT_EQ(node_of("g-again"), "a1");

  keep("a2");
  finish("second");
  EXPECT_EQ(place(a_pod_of("urgent", "cpu=4", 1)), "a2");

  keep("a3");
  finish("third");
  settle();
  EXPECT_EQ(node_of("equal"), "");
  cluster.keep_room("g", {});
  settle();
  EXPECT_EQ(node_of("equal"), "a3");
}

TEST_F(GangTrial, GoesByTheGroupsDomainAndLeavesTheClusterAsItWas) {
  add_rack("a", 2);
  add_rack("b", 2);
  run("a0", member_of("g", 2, "0").annotation(required_topology_annotation, rack_key));
  run("a1", a_pod_of("near", "cpu=4"));
  run("b0", a_pod_of("far", "cpu=4"));
  const std::vector waiting{waiting_member(member_of("g", 2, "1"), {.required = rack_key})};
  EXPECT_FALSE(gang_fits_without(cluster, waiting, {assigned.at("far").pod}));
  EXPECT_TRUE(gang_fits_without(cluster, waiting, {assigned.at("near").pod}));
  EXPECT_THAT(pods_per_node(), ElementsAre(1, 1, 1, 0));
  EXPECT_EQ(cluster.assigned_pods("a1").front().uid, "uid-near");
}

}  // namespace
}  // namespace stowage
