// The ranking rules that keep nodes with GPUs for the pods that can use no others.

#include <gmock/gmock.h>

#include "tests/packer/world.h"

namespace stowage {
namespace {

class GpuRanking : public testing::Test, public World {
 protected:
  void add_nodes(const std::string& model, int count, std::string_view allocatable) {
    for (int i = 0; i < count; ++i) {
      add_node(model + std::to_string(i), allocatable, {{"model", model}, {"os", "linux"}});
    }
  }
  static PodBuilder selecting(const std::string& name, const Labels& labels) {
    return a_pod_of(name, "cpu=1 x/gpu=1").with(constrained({.node_selector = labels}));
  }
};

TEST_F(GpuRanking, TheLastEightIdleNodesOfAClassAreOpenedLast) {
  add_nodes("a", 9, "cpu=8 x/gpu=8");
  add_nodes("b", 9, "cpu=16 x/gpu=8");
  EXPECT_EQ(place(a_pod_of("first", "cpu=5 x/gpu=5")), "a0");
  EXPECT_EQ(place(a_pod_of("second", "cpu=5 x/gpu=5")), "b0");
  EXPECT_EQ(place(a_pod_of("third", "cpu=5 x/gpu=5")), "a1");
}

TEST_F(GpuRanking, APodThatLeavesAtMostOneGpuMayTakeASpareNode) {
  add_nodes("a", 1, "cpu=8 x/gpu=8");
  add_nodes("b", 9, "cpu=16 x/gpu=8");
  EXPECT_EQ(place(a_pod_of("six", "cpu=1 x/gpu=6")), "b0");
  EXPECT_EQ(place(a_pod_of("seven", "cpu=1 x/gpu=7")), "a0");
}

TEST_F(GpuRanking, ASpareNodeStaysWholeEvenIfThatStrandsAGpu) {
  add_nodes("a", 1, "cpu=8 x/gpu=8");
  add_nodes("b", 1, "cpu=32 x/gpu=8");
  run("a0", a_pod_of("running", "cpu=1 x/gpu=1"));
  EXPECT_EQ(place(a_pod_of("small", "cpu=2 x/gpu=1")), "a0");
  EXPECT_EQ(place(a_pod_of("whole", "cpu=32 x/gpu=8")), "b0");
}

TEST_F(GpuRanking, AGpuPodMayStrandLessThanHalfAGpu) {
  add_nodes("a", 1, "cpu=80 x/gpu=8");
  add_nodes("b", 9, "cpu=160 x/gpu=8");
  run("a0", a_pod_of("running", "cpu=10 x/gpu=1"));
  EXPECT_EQ(place(a_pod_of("first", "cpu=13 x/gpu=1")), "a0");
  EXPECT_EQ(place(a_pod_of("second", "cpu=13 x/gpu=1")), "b0");
}

TEST_F(GpuRanking, APodThatMustStrandGpusStrandsTheFewest) {
  add_nodes("a", 1, "cpu=8 x/gpu=8");
  add_nodes("b", 1, "cpu=32 x/gpu=8");
  run("a0", a_pod_of("on-a", "cpu=1 x/gpu=1"));
  run("b0", a_pod_of("on-b", "cpu=4 x/gpu=1"));
  EXPECT_EQ(place(a_pod_of("plain", "cpu=4")), "b0");
}

TEST_F(GpuRanking, AResourceThatComesInThousandsDoesNotSpreadSmallPods) {
  add_nodes("a", 1, "cpu=8 x/kvm=1000");
  add_nodes("b", 1, "cpu=32 x/kvm=1000");
  run("a0", a_pod_of("on-a", "cpu=6"));
  run("b0", a_pod_of("on-b", "cpu=1"));
  EXPECT_EQ(place(a_pod_of("plain", "cpu=500m")), "a0");
}

TEST_F(GpuRanking, APodLeavesAModelToThePodsThatNeedItWhileTheyRun) {
  add_nodes("a", 1, "cpu=8 x/gpu=8");
  add_nodes("b", 1, "cpu=8 x/gpu=8");
  run("a0", a_pod_of("on-a", "cpu=4 x/gpu=4"));
  run("b0", a_pod_of("on-b", "cpu=1 x/gpu=1"));
  EXPECT_EQ(place(selecting("needs-a", {{"model", "a"}})), "a0");
  EXPECT_EQ(place(a_pod_of("any", "cpu=1 x/gpu=1")), "b0");
  finish("needs-a");
  EXPECT_EQ(place(a_pod_of("later", "cpu=1 x/gpu=1")), "a0");
}

TEST_F(GpuRanking, ASelectorThatRejectsNoneOfThePodsChoicesDoesNotSpreadIt) {
  add_nodes("a", 1, "cpu=8 x/gpu=8");
  add_nodes("b", 1, "cpu=8 x/gpu=8");
  add_node("plain", "cpu=8");
  run("b0", a_pod_of("on-b", "cpu=1 x/gpu=1"));
  EXPECT_EQ(place(selecting("first", {{"os", "linux"}})), "b0");
  run("a0", a_pod_of("on-a", "cpu=1 x/gpu=1"));
  EXPECT_EQ(place(a_pod_of("second", "cpu=1 x/gpu=1")), "b0");
}

}  // namespace
}  // namespace stowage
