// What repacking gains, and what the plugin says of it.
#include "tests/e2e/full/repack_fixture.h"
#include "tests/e2e/simple_workloads.h"
#include "tests/rig/webhook.h"

namespace stowage::rig {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr std::string_view gang_of_two_whole_nodes = R"(
apiVersion: stowage.dev/v1
kind: Job
metadata: {name: train}
spec:
  completions: 2
  parallelism: 2
  placement: {gang: true}
  template:
    metadata: {labels: {app: train}}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: "train:1", resources: {limits: {nvidia.com/gpu: 4}}}]
)";

class Repack : public RepackTest {
 protected:
  void scatter_services(int count, int pinned = -1) {
    for (int i = 0; i < count; ++i) {
      scatter({.name = fmt::format("s{}", i), .annotations = i == pinned ? do_not_disrupt : ""});
    }
    open_nodes();
  }

  void expect_none_was_down(int count) {
    for (int i = 0; i < count; ++i) {
      EXPECT_EQ(cluster.history(fmt::format("app=s{}", i)).fewest(&Pod::ready, start), 1) << i;
    }
  }

  [[nodiscard]] std::vector<Pod> stopped() { return cluster.history(all_services).deleted(); }
};

TEST_F(Repack, AGangStartsAfterTwoMovesAndNoServiceIsEverDown) {
  const Operator stowage = cluster.start_operator(with_election({"--repack-delay=0s"}));
  ASSERT_NO_FATAL_FAILURE(scatter_services(6));
  cluster.apply(gang_of_two_whole_nodes);
  ASSERT_TRUE(
      eventually([&] { return cluster.count_pods("app=train", &Pod::unschedulable) == 2; }));

  // Repacking is off by default, and the plugin says what it would do.
  EXPECT_THAT(says(0, {"why", "sjob/train"}),
              AllOf(ContainsRegex("Moves: +Moving 2 pods would admit it on n., n."),
                    HasSubstr("Repacking is off")));
  EXPECT_THAT(says(0, {"repack"}),
              AllOf(ContainsRegex("To admit pod .*/train-.* and 1 more of its group"),
                    HasSubstr("admit 2 waiting pods"), HasSubstr("Repacking is off")));
  cluster.wait_for_sentinel();
  EXPECT_THAT(cluster.history(all_services).created(), SizeIs(6));
  EXPECT_EQ(stowage.metric("stowage_repack_freeable_nodes"), std::nullopt);

  ASSERT_EQ(stowage.terminate(), 0);
  stowage.restart(with_election({"--repack=unblock", "--repack-delay=0s"}));

  ASSERT_TRUE(eventually([&] { return cluster.count_pods("app=train", &Pod::ready) == 2; }, 90s));
  EXPECT_TRUE(counts_moves(stowage, "moved", 2));
  ASSERT_THAT(stopped(), SizeIs(2));
  EXPECT_THAT(event_on(stopped()[0].label("app"), "Repacked"),
              AllOf(HasSubstr("Normal: Moved pod " + stopped()[0].name()),
                    HasSubstr("to make room for a waiting pod")));
  // Two more nodes could be emptied, which this mode does not do.
  EXPECT_TRUE(finds_freeable(stowage, 2));
  cluster.wait_for_sentinel();
  EXPECT_THAT(cluster.history(all_services).created(), SizeIs(8));
  expect_none_was_down(6);
}

TEST_F(Repack, EightNodesWithOnePinnedPodBecomeTwoInSixMovesAndThenNothingMoves) {
  const Operator stowage = cluster.start_operator();
  ASSERT_NO_FATAL_FAILURE(scatter_services(8, 5));
  const Object preview = json_of(0, {"repack"});
  EXPECT_EQ(preview["moves"].integer(), 6);
  EXPECT_EQ(preview["nodesInUseBefore"].integer(), 8);
  EXPECT_EQ(preview["nodesInUseAfter"].integer(), 2);
  EXPECT_EQ(preview["pinned"].at(0)["node"].view(), "n5");

  stowage.restart({"--repack=consolidate", "--repack-delay=1h"});
  ASSERT_TRUE(finds_freeable(stowage, 6));
  cluster.wait_for_sentinel();
  EXPECT_THAT(cluster.history(all_services).created(), SizeIs(8)) << "before the delay is over";

  stowage.restart({"--repack=consolidate", "--repack-delay=0s"});
  ASSERT_TRUE(counts_moves(stowage, "moved", 6));
  EXPECT_THAT(nodes_of(all_services), AllOf(SizeIs(2), Contains("n5")));
  for (const std::string& freed : preview["nodesFreed"].strings()) {
    EXPECT_FALSE(nodes_of(all_services).contains(freed)) << freed;
  }
  EXPECT_THAT(event_on("s7", "Repacked"), HasSubstr("to empty node n7"));

  // A restart forgets the hourly counts, so they are not what ends the moves.
  stowage.restart();
  ASSERT_TRUE(finds_freeable(stowage, 0));
  cluster.wait_for_sentinel();
  EXPECT_THAT(cluster.history(all_services).created(), SizeIs(14));
  EXPECT_THAT(stopped(), SizeIs(6));
  EXPECT_THAT(cluster.history("app=s5").deleted(), IsEmpty());
  expect_none_was_down(8);
  EXPECT_THAT(says(0, {"repack"}), HasSubstr("No move would free a node"));
}

TEST_F(Repack, WhyNamesThePinOrTheShortageThatStopsIt) {
  cluster.start_operator();
  ASSERT_NO_FATAL_FAILURE(scatter({.name = "kept", .annotations = do_not_disrupt}));
  ASSERT_NO_FATAL_FAILURE(scatter({.name = "guest"}));
  cluster.patch(
      kinds::node, "n1",
      "metadata: {annotations: {descheduler.alpha.kubernetes.io/prefer-no-eviction: ''}}");
  ASSERT_NO_FATAL_FAILURE(open_nodes());
  cluster.apply(Simple{.name = "whole", .requests = "nvidia.com/gpu: 4"}.pod());
  ASSERT_TRUE(eventually([&] { return cluster.pod("whole").unschedulable(); }));

  EXPECT_THAT(says(0, {"why", "pod/whole"}),
              AllOf(HasSubstr("Repacking would not admit it"), HasSubstr("annotation")));
  EXPECT_THAT(says(0, {"repack"}), AllOf(HasSubstr("it has an annotation against eviction"),
                                         HasSubstr("its node has an annotation against eviction"),
                                         HasSubstr("1 pod would still wait")));

  cluster.remove(kinds::pod, "whole");
  cluster.apply(gang_of_two_whole_nodes);
  ASSERT_TRUE(
      eventually([&] { return cluster.count_pods("app=train", &Pod::unschedulable) == 2; }));
  EXPECT_THAT(says(0, {"why", "sjob/train"}), testing::Not(HasSubstr("would admit it")));
}

TEST_F(Repack, ThePreviewWorksBeforeStowageIsInstalled) {
  for (const char* name : {"deployments", "jobs", "nodeledgers"}) {
    cluster.remove(kinds::crd, std::string(name) + ".stowage.dev");
  }
  ASSERT_TRUE(eventually([&] { return cluster.list(kinds::crd).empty(); }));
  cluster.start_controller_manager({"deployment", "replicaset"});
  cluster.start_scheduler();
  for (const char* name : {"n0", "n1", "n2", "n3"}) {
    add_gpu_node(name);
  }
  // kube-scheduler spreads them, one to a node.
  int ready = 0;
  for (const char* name : {"api", "web"}) {
    cluster.apply(GpuService{.name = name,
                             .replicas = 2,
                             .spec = "strategy: {rollingUpdate: {maxUnavailable: 1}}",
                             .kind = kinds::stock_deployment}
                      .manifest());
    ready += 2;
    ASSERT_TRUE(eventually([&] { return cluster.count_pods(all_services, &Pod::ready) == ready; }));
  }
  ASSERT_THAT(nodes_of(all_services), SizeIs(4));

  std::string text;
  EXPECT_TRUE(eventually([&] {
    text = says(0, {"repack"});
    return text.find("2 moves would free 2 nodes") != std::string::npos;
  })) << text;
  EXPECT_THAT(text, AllOf(HasSubstr("evicting it first"), HasSubstr("stowage.dev/enabled")));
  EXPECT_THAT(stopped(), IsEmpty());
}

}  // namespace
}  // namespace stowage::rig
