#include "reconcilers/scheduling/pending_pod.h"

#include <gmock/gmock.h>

#include "model/job.h"
#include "tests/support/builders.h"

namespace stowage {
namespace {

class PendingPods : public testing::Test {
 protected:
  PendingPods() {
    job.spec.gang = true;
    job.spec.parallelism = 3;
    job.spec.completions = 3;
    job.spec.placement = Strategy::Spread;
  }

  [[nodiscard]] Shared<Pod> member(const std::string& name) const {
    return a_pod(name).owned_by(Kind::Job, job.meta);
  }

  Job job{.meta = meta_named("train")};
  int member_lists = 0;
  Lister lister{[this](Kind kind, const ObjectKey& key) {
                  return kind == Kind::Job && key == job.meta.key() ? AnyObject(share(job))
                                                                    : AnyObject();
                },
                [this](const std::string&, const Uid&) {
                  ++member_lists;
                  return std::vector<Shared<Pod>>();
                }};
};

TEST_F(PendingPods, TakeTheStrategyAndGroupOfTheirWorkload) {
  const PendingPod pending = pending_pod_for(member("a"), lister).value_or(PendingPod{});
  EXPECT_EQ(pending.strategy, Strategy::Spread);
  EXPECT_EQ(pending.group, (PodGroup{"uid-train", 3, test_epoch()}));
  EXPECT_EQ(find_group_id(*member("a"), lister), "uid-train");

  job.spec.gang = false;
  EXPECT_FALSE(pending_pod_for(member("a"), lister).value_or(pending).group);
  EXPECT_FALSE(find_group_id(*member("a"), lister));
}

TEST_F(PendingPods, TakeTheDefaultStrategyUnlessTheirWorkloadSetsOne) {
  const auto strategy_of = [&](const Shared<Pod>& pod) {
    return pending_pod_for(pod, lister).value_or(PendingPod{}).strategy;
  };
  lister.default_strategy = Strategy::Spread;
  job.spec.placement.reset();
  EXPECT_EQ(strategy_of(member("a")), Strategy::Spread);
  EXPECT_EQ(strategy_of(a_pod("bare")), Strategy::Spread);
  job.spec.placement = Strategy::Pack;
  EXPECT_EQ(strategy_of(member("a")), Strategy::Pack);
}

TEST_F(PendingPods, AreNotPlacedWithoutTheirWorkload) {
  const Shared<Pod> pod = member("a");
  job.meta.deletion_requested_at = test_epoch();
  EXPECT_FALSE(pending_pod_for(pod, lister));

  job.meta = meta_named("train");
  job.meta.uid = "a-namesake";
  EXPECT_FALSE(pending_pod_for(pod, lister));
  EXPECT_TRUE(pending_pod_for(a_pod("bare"), lister));
}

TEST_F(PendingPods, OfOneGroupShareOneCountOfItsMembers) {
  const auto pending = pending_pods_for({member("a"), a_pod("bare"), member("b")}, lister);
  ASSERT_EQ(pending.size(), 3);
  const PendingPod last = pending[2].value_or(PendingPod{a_pod("missing")});
  EXPECT_EQ(last.pod->meta.name, "b");
  EXPECT_TRUE(last.group);
  EXPECT_FALSE(pending[1].value_or(last).group);
  EXPECT_EQ(member_lists, 1);
}

}  // namespace
}  // namespace stowage
