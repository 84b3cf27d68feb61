#include <gmock/gmock.h>

#include "adapters/codec/pod_group.h"
#include "model/job.h"
#include "reconcilers/plan/snapshot_index.h"
#include "reconcilers/scheduling/partial_group.h"
#include "tests/support/builders.h"

namespace stowage {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

PodBuilder kueue_member(const std::string& group, int size, const std::string& suffix) {
  return a_pod(group + '-' + suffix)
      .requests("cpu=4")
      .label(kueue_group_label, group)
      .annotation(kueue_count_annotation, std::to_string(size))
      .owned_by(Kind::StockJob, meta_named(group));
}

// A replacement that fits nowhere.
PodBuilder stalled_member(const std::string& group, int size, const std::string& suffix) {
  return kueue_member(group, size, suffix).created(test_epoch() + 1min).with([](Pod& pod) {
    pod.conditions = {{"PodScheduled", ConditionStatus::False, "Unschedulable"}};
  });
}

std::vector<std::string> names_of_members(const std::vector<Shared<Pod>>& pods) {
  std::vector<std::string> names;
  names.reserve(pods.size());
  for (const Shared<Pod>& pod : pods) {
    names.push_back(pod->meta.name);
  }
  return names;
}

struct GroupsInSnapshot : testing::Test {
  ClusterSnapshot snapshot{.now = test_epoch()};

  void add(const Shared<Pod>& pod) { snapshot.pods.push_back(pod); }
  void add_nodes(std::string_view names) {
    for (const char name : names) {
      snapshot.objects.emplace_back(share(a_node({name}, "cpu=4")));
    }
  }
  [[nodiscard]] GroupView view_of(const std::string& group) const {
    const SnapshotIndex index(snapshot);
    const auto member = std::ranges::find_if(
        snapshot.pods, [&](const Shared<Pod>& pod) { return pod->meta.name.starts_with(group); });
    return find_group(**member, index.lister()).value_or(GroupView());
  }
  [[nodiscard]] std::vector<std::string> released(
      const std::string& group, const std::vector<std::string>& others = {}) const {
    Cluster cluster;
    fill_cluster(cluster, snapshot);
    std::vector<GroupView> views;
    views.reserve(others.size());
    for (const std::string& other : others) {
      views.push_back(view_of(other));
    }
    const SnapshotIndex index(snapshot);
    return names_of_members(
        find_members_to_release(view_of(group), false, views, cluster, index.lister()));
  }
};
using GroupSize = GroupsInSnapshot;
using PartialGroup = GroupsInSnapshot;

TEST_F(GroupSize, ShrinksByThisRunsSuccessesButNotByAnEarlierRuns) {
  add(kueue_member("g", 3, "earlier")
          .owned_by(Kind::StockJob, meta_named("earlier"))
          .on("a")
          .exited(0, test_epoch() - 1h));
  add(kueue_member("g", 3, "0"));
  add(kueue_member("g", 3, "failed").on("a").exited(1, test_epoch() + 1s));
  EXPECT_EQ(view_of("g").group.obstacle, "pod group g has 1 of its 3 pods");
  add(kueue_member("g", 3, "done").on("a").exited(0, test_epoch() + 1s));
  add(kueue_member("g", 3, "1"));
  EXPECT_EQ(view_of("g").group.min_count, 2U);
  EXPECT_EQ(view_of("g").group.obstacle, "");
}

TEST_F(GroupSize, IsDisputedOnlyByActiveMembers) {
  add(kueue_member("g", 1, "new"));
  add(kueue_member("g", 2, "old").deleted(test_epoch()));
  EXPECT_EQ(view_of("g").group.obstacle, "");
  add(kueue_member("g", 5, "other"));
  EXPECT_THAT(view_of("g").group.obstacle, HasSubstr("disagree about its size: 1 or 5"));
}

TEST_F(GroupSize, IsOneWithFastAdmissionUnlessAGangJobIsInTheGroup) {
  add(kueue_member("fast", 3, "0").annotation(kueue_fast_admission_annotation, "true"));
  EXPECT_EQ(view_of("fast").group.min_count, 1U);

  const Job job{meta_named("job"), {.gang = true, .parallelism = 2, .completions = 2}};
  snapshot.objects.emplace_back(share(job));
  add(kueue_member("job", 1, "0").owned_by(Kind::Job, job.meta));
  EXPECT_EQ(view_of("job").group.min_count, 2U);
}

TEST_F(GroupSize, ComesFromAPodGroupBeforeKueuesCount) {
  add(kueue_member("g", 1, "0").annotation(volcano_group_annotation, "g"));
  EXPECT_THAT(view_of("g").group.obstacle, HasSubstr("no PodGroup of scheduling.volcano.sh"));
  const auto obstacle_with = [&](const std::string& spec) {
    const JsonDocument object(R"({"metadata": {"namespace": "default", "name": "g"}, "spec": {)" +
                              spec + "}}");
    snapshot.objects = {AnyObject(share(decode_volcano_pod_group(object.root())))};
    return view_of("g").group.obstacle;
  };
  EXPECT_EQ(obstacle_with(R"("minMember": 2)"), "pod group g has 1 of its 2 pods");
  EXPECT_EQ(obstacle_with(R"("minMember": -2, "networkTopology": {"mode": "soft"})"), "");
  EXPECT_THAT(obstacle_with(R"("networkTopology": {})"), HasSubstr("sets networkTopology"));
  EXPECT_THAT(obstacle_with(R"("subGroupPolicy": [{}])"), HasSubstr("sets subGroupPolicy"));
}

TEST_F(PartialGroup, KeepsTheFreeRoomOfAsManyLostMembersAsItLacksUntilTheDeadline) {
  add_nodes("abcd");
  add(kueue_member("g", 2, "0").on("a"));
  add(a_pod("other").requests("cpu=1").on("d"));
  Cluster cluster;
  fill_cluster(cluster, snapshot);
  const std::vector<LostMember> lost{{kueue_member("g", 2, "1").on("b"), test_epoch()},
                                     {kueue_member("g", 2, "2").on("c"), test_epoch() + 1s},
                                     {kueue_member("g", 2, "3").on("d"), test_epoch() + 2s}};
  const RoomsToKeep kept = find_rooms_to_keep(view_of("g"), lost, cluster, 10s, test_epoch() + 2s);
  ASSERT_EQ(kept.rooms.size(), 1U);
  EXPECT_EQ(kept.rooms.front().node, "c");
  EXPECT_EQ(kept.wake_at, test_epoch() + 11s);
  EXPECT_THAT(find_rooms_to_keep(view_of("g"), lost, cluster, 10s, test_epoch() + 11s).rooms,
              IsEmpty());

  snapshot.pods = {kueue_member("g", 2, "waiting")};
  EXPECT_THAT(find_rooms_to_keep(view_of("g"), lost, cluster, 10s, test_epoch() + 2s).rooms,
              IsEmpty());
}

TEST_F(PartialGroup, LeavesAfterAPreemptionButNotAfterADeletion) {
  add(kueue_member("g", 3, "0").on("a"));
  add(kueue_member("g", 3, "next-run").created(test_epoch() + 2min).on("b"));
  PodBuilder victim = kueue_member("g", 3, "1").on("c").deleted(test_epoch() + 1min);
  EXPECT_THAT(find_preemption_survivors(view_of("g"), {{victim, test_epoch()}}), IsEmpty());
  victim.with([](Pod& pod) {
    pod.conditions.push_back({"DisruptionTarget", ConditionStatus::True, "PreemptionByScheduler"});
  });
  EXPECT_THAT(names_of_members(find_preemption_survivors(view_of("g"), {{victim, test_epoch()}})),
              ElementsAre("g-0"));
}

TEST_F(PartialGroup, IsReleasedIfItWasNeverWholeAndItsPodsWouldBeMadeAgain) {
  add_nodes("a");
  add(kueue_member("g", 2, "0").on("a"));
  add(stalled_member("g", 2, "1"));
  EXPECT_THAT(released("g"), IsEmpty());
  snapshot.pods.back() = stalled_member("g", 2, "1").created(test_epoch());
  EXPECT_THAT(released("g"), ElementsAre("g-0"));
  snapshot.pods.front() =
      kueue_member("g", 2, "0").on("a").with([](Pod& pod) { pod.meta.controller.reset(); });
  EXPECT_THAT(released("g"), IsEmpty());
}

// Groups of one age rank by name.
TEST_F(PartialGroup, GivesWayToAnOlderOneThatHasRoomForOnlySomeOfWhatItLacks) {
  add_nodes("abc");
  for (const auto& [group, node] : {std::pair("older", "a"), std::pair("younger", "b")}) {
    add(kueue_member(group, 3, "0").on(node));
    add(stalled_member(group, 3, "1"));
    add(stalled_member(group, 3, "2"));
  }
  EXPECT_THAT(released("younger", {"older"}), ElementsAre("younger-0"));
  EXPECT_THAT(released("older", {"younger"}), IsEmpty());
}

TEST_F(PartialGroup, GivesWayOnlyAsFarAsAnOlderOneNeedsAndTheYoungestFirst) {
  add_nodes("abcd");
  for (const std::string group : {"a", "b", "c", "d"}) {
    add(kueue_member(group, 3, "0").on(group));
    add(stalled_member(group, 3, "1"));
    add(stalled_member(group, 3, "2"));
  }
  EXPECT_THAT(released("b", {"a", "c", "d"}), IsEmpty());
  EXPECT_THAT(released("c", {"a", "b", "d"}), ElementsAre("c-0"));
  std::erase_if(snapshot.pods, [](const Shared<Pod>& pod) { return pod->meta.name == "c-0"; });
  EXPECT_THAT(released("b", {"a", "d"}), IsEmpty());
  EXPECT_THAT(released("d", {"a", "b"}), ElementsAre("d-0"));
}

}  // namespace
}  // namespace stowage
