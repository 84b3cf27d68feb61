#include "reconcilers/repack/move_steps.h"

#include <gmock/gmock.h>

#include <array>

#include "tests/support/builders.h"

namespace stowage {
namespace {

using testing::HasSubstr;

// A move from node a to node b, whose step began at test_epoch().
class MoveSteps : public testing::Test {
 protected:
  static PodBuilder old_pod() { return a_pod("old").on("a").ready_since(test_epoch() - 1h); }
  static PodBuilder ready_pod() { return a_pod("new").on("b").ready_since(test_epoch()); }

  void evict_first() { move_.order = MoveOrder::EvictFirst; }
  void set_old(Shared<Pod> pod) { old_ = std::move(pod); }
  void change_workload() { changed_ = true; }

  [[nodiscard]] std::string decide(MoveStep step, Duration spent, Shared<Pod> new_pod) const {
    constexpr std::array steps{"pull", "start", "evict", "leave"};
    constexpr std::array outcomes{"moved", "cancelled: ", "refused: ", "failed: "};
    const HealthLimits limits{
        .healthy_deadline = 1min, .image_pull_deadline = 10min, .image_error_grace = 30s};
    const MoveDecision decision =
        decide_move({move_, workload_, step, spent, old_, std::move(new_pod), changed_, limits},
                    test_epoch() + spent);
    if (const auto* end = std::get_if<EndMove>(&decision)) {
      return outcomes.at(static_cast<std::size_t>(end->outcome)) + end->cause;
    }
    const auto* next = std::get_if<MoveStep>(&decision);
    return next != nullptr ? steps.at(static_cast<std::size_t>(*next)) : "wait";
  }

 private:
  Shared<Pod> old_ = old_pod();
  PodMove move_{old_, "b"};
  MovableWorkload workload_;
  bool changed_ = false;
};

TEST_F(MoveSteps, TheOldPodIsEvictedOnlyOnceTheNewOneHasStayedAvailable) {
  EXPECT_EQ(decide(MoveStep::Starting, 1s, a_pod("new")), "wait");
  EXPECT_EQ(decide(MoveStep::Starting, 5s, ready_pod()), "wait");
  EXPECT_EQ(decide(MoveStep::Starting, 15s, ready_pod()), "evict");
  EXPECT_EQ(decide(MoveStep::Evicting, 1s, ready_pod()), "wait");
  set_old(old_pod().deleted(test_epoch()));
  EXPECT_EQ(decide(MoveStep::Evicting, 1s, ready_pod()), "leave");
  EXPECT_EQ(decide(MoveStep::Leaving, 1s, ready_pod()), "wait");
  EXPECT_THAT(decide(MoveStep::Leaving, 5min, ready_pod()), HasSubstr("does not end"));
  set_old(nullptr);
  EXPECT_EQ(decide(MoveStep::Leaving, 1s, ready_pod()), "moved");
}

TEST_F(MoveSteps, ANewPodThatStraysFailsOrIsOverdueEndsTheMove) {
  EXPECT_THAT(decide(MoveStep::Starting, 2min, a_pod("new")), HasSubstr("did not get its node"));
  EXPECT_THAT(decide(MoveStep::Starting, 1s, a_pod("new").on("c")), HasSubstr("went to node c"));
  EXPECT_THAT(decide(MoveStep::Starting, 1s, a_pod("new").on("b").rejected("OutOfcpu")),
              HasSubstr("has failed"));
  const Shared<Pod> unready =
      ready_pod().with([](Pod& pod) { remove_condition(pod.conditions, "Ready"); });
  EXPECT_EQ(decide(MoveStep::Starting, 1min, unready), "wait");
  EXPECT_THAT(decide(MoveStep::Starting, 2min, unready), HasSubstr("did not become available"));
  EXPECT_THAT(decide(MoveStep::Evicting, 1s, unready), HasSubstr("did not stay available"));
}

TEST_F(MoveSteps, RestartsDoNotPutOffTheDeadline) {
  const Shared<Pod> crashing =
      a_pod("new").on("b").ready_since(test_epoch() + 119s).with([](Pod& pod) {
        pod.containers[0].restarts = 3;
      });
  EXPECT_THAT(decide(MoveStep::Starting, 2min, crashing), HasSubstr("did not become available"));
}

TEST_F(MoveSteps, ASlowPullHasItsOwnDeadline) {
  EXPECT_EQ(decide(MoveStep::Starting, 9min, a_pod("new").on("b")), "wait");
  EXPECT_THAT(decide(MoveStep::Starting, 11min, a_pod("new").on("b")), HasSubstr("pulled"));
  const Shared<Pod> failing = a_pod("new").on("b").with(
      [](Pod& pod) { pod.containers[0].state = Waiting{"ImagePullBackOff"}; });
  EXPECT_THAT(decide(MoveStep::Starting, 1min, failing), HasSubstr("pulled"));
}

TEST_F(MoveSteps, AnEvictionThatStaysRefusedEndsTheMove) {
  EXPECT_THAT(decide(MoveStep::Evicting, 1min, ready_pod()), HasSubstr("refused: "));
}

TEST_F(MoveSteps, AChangeOfTheDeploymentOrTheLossOfThePodCancels) {
  set_old(nullptr);
  EXPECT_THAT(decide(MoveStep::Starting, 15s, ready_pod()), HasSubstr("cancelled"));
  set_old(old_pod());
  change_workload();
  EXPECT_THAT(decide(MoveStep::Starting, 15s, ready_pod()), HasSubstr("cancelled"));
}

TEST_F(MoveSteps, EvictingFirstWaitsForThePullAndThenForTheReplacement) {
  evict_first();
  EXPECT_EQ(decide(MoveStep::Pulling, 1min, a_pod("pull").on("b")), "wait");
  EXPECT_EQ(decide(MoveStep::Pulling, 1min, a_pod("pull").on("b").exited(128, test_epoch())),
            "evict");
  set_old(nullptr);
  EXPECT_EQ(decide(MoveStep::Evicting, 1s, nullptr), "start");
  EXPECT_EQ(decide(MoveStep::Starting, 5s, ready_pod()), "wait");
  EXPECT_EQ(decide(MoveStep::Starting, 15s, ready_pod()), "leave");
}

}  // namespace
}  // namespace stowage
