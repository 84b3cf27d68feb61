// The steps of one move, and what happens when one of them fails.
#include "tests/e2e/full/repack_fixture.h"
#include "tests/e2e/rollout_trial.h"
#include "tests/e2e/simple_workloads.h"
#include "tests/rig/webhook.h"

namespace stowage::rig {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr Kind budget_kind{"policy/v1", "PodDisruptionBudget"};
constexpr const char* evicts_first = "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}";

Arguments consolidating(Arguments more = {}) {
  more.insert(more.end(), {"--repack=consolidate", "--repack-delay=0s"});
  return more;
}

// A pinned pod of 2 GPUs keeps n0 in use, and the service's pods follow on n1 and n2.
class RepackMoves : public RepackTest {
 protected:
  void scatter_beside_anchor(const GpuService& service) {
    scatter({.name = "anchor", .gpus = 2, .annotations = do_not_disrupt, .kind = service.kind});
    scatter(service);
  }

  [[nodiscard]] PodHistory web() { return cluster.history("app=web"); }

  // The images are pulled and the room is kept before a replica stops, and only one stops.
  void expect_a_move_that_evicts_first(const Operator& stowage) {
    cluster.script_image("web:1", {.pull_time = 1h});
    ASSERT_NO_FATAL_FAILURE(open_nodes());
    ASSERT_TRUE(
        eventually([&] { return cluster.count_pods(pull_pod_selector, &Pod::bound) == 1; }));
    EXPECT_THAT(nodes_of(pull_pod_selector), ElementsAre("n0"));
    cluster.apply(Simple{.name = "rival",
                         .requests = "nvidia.com/gpu: 2",
                         .pod_spec = "nodeSelector: {kubernetes.io/hostname: n0}"}
                      .pod());
    ASSERT_TRUE(eventually([&] { return cluster.pod("rival").unschedulable(); }));
    EXPECT_THAT(web().deleted(), IsEmpty());
    cluster.remove(kinds::pod, "rival");

    cluster.script_image("web:1", {});

    ASSERT_TRUE(counts_moves(stowage, "moved", 1));
    EXPECT_THAT(nodes_of("app=web"), AllOf(SizeIs(2), Contains("n0")));
    EXPECT_EQ(web().fewest(&Pod::ready, start), 1);
    EXPECT_EQ(web().most(&Pod::active, start), 2);
    ASSERT_THAT(web().deleted(), SizeIs(1));
    EXPECT_EQ(web().deleted()[0].condition("DisruptionTarget").reason, "EvictionByEvictionAPI");
    EXPECT_THAT(cluster.pods(pull_pod_selector), IsEmpty());
    EXPECT_THAT(event_on("web", "Repacked"), HasSubstr("to node n0"));
  }

  void expect_no_spare_pod_or_kept_room() {
    ASSERT_TRUE(eventually([&] { return cluster.count_pods("app=web") == 1; }));
    EXPECT_THAT(nodes_of("app=web"), ElementsAre("n1"));
    EXPECT_EQ(web().fewest(&Pod::ready, start), 1);
    cluster.apply(Simple{.name = "rest",
                         .requests = "nvidia.com/gpu: 2",
                         .pod_spec = "nodeSelector: {kubernetes.io/hostname: n0}"}
                      .pod());
    EXPECT_TRUE(eventually([&] { return cluster.pod("rest").bound(); }));
  }
};

TEST_F(RepackMoves, AStockPodIsEvictedOnlyOnceItsImagesAndItsRoomAreThere) {
  cluster.start_controller_manager({"deployment", "replicaset"});
  const Operator stowage = start_with_webhook(cluster, consolidating());
  ASSERT_NO_FATAL_FAILURE(scatter_beside_anchor(
      {.name = "web", .replicas = 2, .spec = evicts_first, .kind = kinds::stock_deployment}));
  expect_a_move_that_evicts_first(stowage);
}

TEST_F(RepackMoves, SoIsAPodOfADeploymentWithoutSurge) {
  const Operator stowage = cluster.start_operator(consolidating());
  ASSERT_NO_FATAL_FAILURE(
      scatter_beside_anchor({.name = "web", .replicas = 2, .spec = evicts_first}));
  expect_a_move_that_evicts_first(stowage);
}

// No disruption controller runs, so the test says what the budget allows.
TEST_F(RepackMoves, ABudgetPinsAPodOrHoldsItsEvictionBack) {
  FaultProxy& proxy = cluster.start_proxy();
  const Operator stowage =
      cluster.start_operator(consolidating(), {.kubeconfig = proxy.kubeconfig()});
  ASSERT_NO_FATAL_FAILURE(scatter_beside_anchor({.name = "web"}));
  cluster.apply(R"(
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: web}
    spec: {minAvailable: 1, selector: {matchLabels: {app: web}}})");
  const auto report = [&](int healthy, int allowed) {
    cluster.patch_status(
        budget_kind, "web",
        fmt::format("status: {{observedGeneration: 1, desiredHealthy: 1, "
                    "expectedPods: 1, currentHealthy: {}, disruptionsAllowed: {}}}",
                    healthy, allowed));
  };
  report(0, 0);
  ASSERT_NO_FATAL_FAILURE(open_nodes());
  stowage.restart();
  ASSERT_TRUE(finds_freeable(stowage, 0));
  EXPECT_THAT(says(0, {"repack"}), HasSubstr("a PodDisruptionBudget forbids its eviction"));

  report(1, 0);
  ASSERT_TRUE(eventually([&] {
    return std::ranges::count(proxy.requests({.path = "/eviction"}), 429, &SeenRequest::status) > 1;
  }));
  EXPECT_THAT(web().deleted(), IsEmpty());

  report(2, 1);
  ASSERT_TRUE(counts_moves(stowage, "moved", 1));
  EXPECT_THAT(nodes_of("app=web"), ElementsAre("n0"));
  EXPECT_EQ(web().fewest(&Pod::ready, start), 1);
  EXPECT_EQ(cluster.get(budget_kind, "web").count("disruptionsAllowed"), 0);
}

TEST_F(RepackMoves, AReplacementThatNeverTurnsReadyEndsThePlanAndStopsNothing) {
  const Operator stowage = cluster.start_operator(consolidating({"--healthy-deadline=2s"}));
  ASSERT_NO_FATAL_FAILURE(scatter_beside_anchor({.name = "web"}));
  cluster.script_image("web:1", {.pull_time = 1h});
  ASSERT_NO_FATAL_FAILURE(open_nodes());
  ASSERT_TRUE(eventually([&] { return cluster.count_pods("app=web", &Pod::bound) == 2; }));
  cluster.script_node("n0", {.containers_crash = true});
  cluster.script_image("web:1", {});

  ASSERT_TRUE(counts_moves(stowage, "failed", 1));

  EXPECT_THAT(event_on("web", "RepackAbandoned"),
              AllOf(HasSubstr("Warning: Gave up moving"), HasSubstr("did not become available")));
  expect_no_spare_pod_or_kept_room();
  EXPECT_THAT(web().created(), SizeIs(2));
  EXPECT_TRUE(eventually([&] {
    return cluster.get(kinds::deployment, "web")["status"]["state"].view() == "Complete";
  }));
}

TEST_F(RepackMoves, AKillInMidMoveLeavesNoSparePodAndNoKeptRoom) {
  const Operator stowage = cluster.start_operator(consolidating());
  ASSERT_NO_FATAL_FAILURE(scatter_beside_anchor({.name = "web"}));
  ASSERT_NO_FATAL_FAILURE(open_nodes());
  ASSERT_TRUE(eventually([&] { return cluster.count_pods("app=web", &Pod::ready) == 2; }));

  stowage.kill();
  stowage.restart({"--repack=consolidate"});

  expect_no_spare_pod_or_kept_room();
}

}  // namespace
}  // namespace stowage::rig
