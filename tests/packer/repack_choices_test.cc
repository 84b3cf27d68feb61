// Which plans the search for moves prefers, and the bounds that keep it short in a large cluster.

#include <gmock/gmock.h>

#include "packer/repack/repack_search.h"
#include "tests/packer/world.h"

namespace stowage {
namespace {

class RepackChoices : public testing::Test, public World {
 protected:
  // Each pod is the only one of its Deployment.
  void fill(const std::string& node, int pods, std::string_view requests) {
    for (int i = 0; i < pods; ++i) {
      run(node, a_replica("service" + std::to_string(services_++), 0).requests(requests));
    }
  }
  void pin(const std::string& node, std::string_view requests) {
    run(node, a_pod_of("on-" + node, requests));
  }

  RepackSearch& search(RepackSearch::Input input = {}) {
    input.mobility = [](const Pod& pod) {
      return pod.meta.controller ? Mobility{MoveOrder::StartFirst} : Mobility();
    };
    search_.emplace(cluster, std::move(input)).run();
    return *search_;
  }
  const std::vector<RepackPlan>& plans_after_a_change_on(const std::string& changed) {
    return search({.is_due = [=](const std::string& node) { return node != changed; }}).plans();
  }

 private:
  int services_ = 0;
  std::optional<RepackSearch> search_;
};

TEST_F(RepackChoices, ALongPlanMustLeaveRoomOnlyWhilePodsComeAndGo) {
  add_node("a", "cpu=24");
  add_node("b", "cpu=24");
  pin("a", "cpu=12");
  fill("b", 8, "cpu=1");
  EXPECT_EQ(plans_after_a_change_on("a").size(), 1U);
  fill("b", 4, "cpu=1");
  EXPECT_EQ(plans_after_a_change_on("a").size(), 0U);
  EXPECT_EQ(plans_after_a_change_on("none").size(), 1U);

  add_node("c", "cpu=24");
  pin("c", "cpu=1");
  EXPECT_EQ(plans_after_a_change_on("a").size(), 1U);
}

TEST_F(RepackChoices, ANodeThatIsNotDueIsNotFilledFromAFullerOne) {
  add_node("few", "cpu=8");
  add_node("many", "cpu=8");
  fill("few", 1, "cpu=1");
  fill("many", 5, "cpu=1");
  const std::vector<RepackPlan>& plans = plans_after_a_change_on("few");
  ASSERT_EQ(plans.size(), 1U);
  EXPECT_EQ(std::get<EmptiedNode>(plans[0].gain).node, "few");
}

TEST_F(RepackChoices, ANodeIsNotEmptiedByStrandingGpus) {
  add_node("gpus", "cpu=8 x/gpu=2");
  add_node("plain", "cpu=8");
  pin("gpus", "cpu=4 x/gpu=1");
  fill("plain", 1, "cpu=3");
  EXPECT_EQ(search().plans().size(), 0U);
  finish("on-gpus");
  pin("gpus", "cpu=4 x/gpu=2");
  EXPECT_EQ(search().plans().size(), 1U);
}

TEST_F(RepackChoices, APodWithoutGpusMovesToANodeWithoutThemIfItCan) {
  add_node("gpus", "cpu=8 x/gpu=2");
  add_node("plain", "cpu=8");
  add_node("source", "cpu=8");
  pin("gpus", "cpu=5 x/gpu=2");
  pin("plain", "cpu=1");
  fill("source", 1, "cpu=3");
  EXPECT_EQ(search().plans().at(0).moves.at(0).to, "plain");
}

TEST_F(RepackChoices, ADestinationIsFoundBehindHundredsThatRefuseThePod) {
  for (int i = 0; i < 300; ++i) {
    const std::string name = "dedicated" + std::to_string(i);
    add_node(name, "cpu=4", {}, [](Node& node) { node.taints = {{.key = "dedicated"}}; });
    pin(name, "cpu=1");
  }
  add_node("open", "cpu=4");
  add_node("source", "cpu=4");
  pin("open", "cpu=1");
  fill("source", 1, "cpu=1");
  EXPECT_EQ(search().plans().at(0).moves.at(0).to, "open");
}

TEST_F(RepackChoices, AGroupGetsTheCheapestOfMoreRacksThanOneSliceCanJudge) {
  for (int rack = 10; rack < 50; ++rack) {
    for (const char* side : {"-left", "-right"}) {
      const std::string name = std::to_string(rack) + side;
      add_node(name, "cpu=100", {{"rack", std::to_string(rack)}});
      fill(name, rack == 49 ? 1 : 40, rack == 49 ? "cpu=40" : "cpu=1");
    }
  }
  std::vector<PendingPod> members(2);
  for (std::size_t i = 0; i < members.size(); ++i) {
    members[i] = {a_pod_of("member" + std::to_string(i), "cpu=100")
                      .owned_by(Kind::Job, meta_named("training")),
                  Strategy::Pack,
                  PodGroup{"uid-training", 2, test_epoch()},
                  {.required = "rack"}};
  }
  EXPECT_EQ(search({.waiting = {members}, .empties_nodes = false}).plans().at(0).moves.size(), 2U);
}

TEST_F(RepackChoices, APodThatNeedsTooManyMovesIsToldSo) {
  for (const char* name : {"a", "b"}) {
    add_node(name, "cpu=6 pods=1000");
    fill(name, 257, "cpu=10m");
  }
  const std::vector<PendingPod> waiting{{a_pod_of("whole", "cpu=6")}};
  EXPECT_EQ(search({.waiting = {waiting}, .empties_nodes = false, .explains = true})
                .obstacles()
                .at("uid-whole"),
            "It would take more than 256 moves.");
  finish("service0-0");
  EXPECT_EQ(search({.waiting = {waiting}, .empties_nodes = false}).plans().at(0).moves.size(),
            256U);
}

}  // namespace
}  // namespace stowage
