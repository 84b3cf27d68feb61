// Success is declared only once it is earned, and the way back is always open.

#include <gmock/gmock.h>

#include "tests/e2e/app.h"
#include "tests/rig/fixture.h"

namespace stowage::rig {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Le;

class SafeRollout : public ClusterTest {
 protected:
  std::string run(int exit_code, const Arguments& arguments) {
    const CommandResult result = cluster.stowage(arguments);
    EXPECT_EQ(result.exit_code, exit_code) << result.out << result.err;
    return result.out + result.err;
  }
};

// The manifest in the README's first YAML block.
std::string readmes_example() {
  const std::string readme = read_file(source_path("README.md"));
  const std::string fence = "```yaml\n";
  const std::size_t start = readme.find(fence) + fence.size();
  return readme.substr(start, readme.find("```", start) - start);
}

TEST_F(SafeRollout, TheReadmesExampleHoldsABuildThatCrashesAtItsCanary) {
  cluster.add_nodes(3, {.name = "node"});
  cluster.start_operator();
  cluster.apply(readmes_example());
  run(0, {"status", "web", "--timeout=60s"});
  const Instant start = cluster.mark();

  cluster.script_image("crashes", {.exit = Exit{2s, 1}});
  cluster.patch(kinds::deployment, "web",
                "spec: {template: {spec: {containers: [{name: web, image: crashes}]}}}");
  const auto is_new = [](const Pod& pod) { return pod.image() == "crashes"; };
  ASSERT_TRUE(eventually([&] {
    const std::vector<Pod> pods = cluster.pods("app=web", is_new);
    return !pods.empty() &&
           pods[0]["status"]["containerStatuses"].at(0)["restartCount"].integer() >= 4;
  }));
  EXPECT_EQ(cluster.history("app=web").ever(is_new), 1);
  EXPECT_EQ(cluster.history("app=web").fewest(&Pod::ready, start), 6);
}

TEST_F(SafeRollout, WithAutoRevertABuildThatDiesAfterTurningReadyIsNeverASuccess) {
  cluster.add_nodes(2, {.name = "node"});
  const Operator stowage = cluster.start_operator();
  const App web(cluster, "web",
                "replicas: 2, health: {healthyDeadlineSeconds: 6}, rollout: {autoRevert: true}");
  ASSERT_TRUE(web.becomes("Complete"));
  Recorder& seen = cluster.record(kinds::deployment);
  web.script("2", {.exit = Exit{4s, 1}});
  web.apply("2");

  run(1, {"status", "web", "--timeout=60s"});
  ASSERT_TRUE(web.becomes("Reverted"));
  EXPECT_FALSE(seen.ever(
      [](const Object& now) { return now.count("observedGeneration") == 2 && now.is("Ready"); }));
  EXPECT_EQ(stowage.metric("stowage_rollouts_total", {{"outcome", "completed"}}), 1);
  EXPECT_EQ(stowage.metric("stowage_rollouts_total", {{"outcome", "reverted"}}), 1);

  // History keeps the rejection, so a second undo does not bring the build back.
  EXPECT_THAT(run(0, {"undo", "web"}), HasSubstr("rolled back to revision 1"));
  ASSERT_TRUE(web.becomes("Complete"));
  EXPECT_THAT(run(0, {"history", "web"}), ContainsRegex("web:2 +rejected"));
  EXPECT_THAT(run(2, {"undo", "web"}), AllOf(HasSubstr("rejected"), HasSubstr("--to-revision=2")));
  EXPECT_EQ(web.pods(), "1=2");
  run(0, {"undo", "web", "--to-revision=2"});
  EXPECT_TRUE(eventually([&] { return cluster.count_pods("", web.of_tag("2")) > 0; }));
}

TEST_F(SafeRollout, RevertsABuildThatIsEvictedOrHangsInItsInitContainer) {
  cluster.add_nodes(2, {.name = "node"});
  cluster.start_operator();
  const App evicted(cluster, "evicted", "progressDeadlineSeconds: 10, rollout: {autoRevert: true}");
  const App hangs(cluster, "hangs",
                  "health: {imagePullDeadlineSeconds: 3}, rollout: {autoRevert: true}");
  ASSERT_TRUE(evicted.becomes_proven() && hangs.becomes_proven());

  evicted.script("2", {.never_ready = true, .evicted_after = 3s});
  evicted.apply("2");
  cluster.script_image("migrate", {.exit = Exit{1h, 0}});
  hangs.patch("template: {spec: {initContainers: [{name: init, image: migrate}]}}");

  EXPECT_TRUE(hangs.becomes("Initializing"));
  ASSERT_TRUE(hangs.becomes("Reverted") && evicted.becomes("Reverted"));
  EXPECT_THAT(hangs.get().condition("Stalled").message,
              HasSubstr("init container init is running"));
  EXPECT_THAT(evicted.get().condition("Stalled").message, HasSubstr("ephemeral local storage"));
  EXPECT_THAT(evicted.history().ever(evicted.of_tag("2")), Le(3));
}

TEST_F(SafeRollout, UndoNeedsNoPromotionAndRestartSaysThatItDoes) {
  cluster.add_nodes(2, {.name = "node"});
  cluster.start_operator();
  const App web(cluster, "web", "replicas: 4, rollout: {canaries: 1}");
  ASSERT_TRUE(web.becomes("Complete"));
  web.apply("2");
  ASSERT_TRUE(web.becomes("Proving"));
  web.promote();
  ASSERT_TRUE(web.becomes_proven());

  EXPECT_THAT(run(0, {"undo", "web"}), HasSubstr("rolled back to revision 1"));
  run(0, {"status", "web", "--timeout=60s"});
  EXPECT_EQ(web.pods(), "1=4");
  EXPECT_THAT(run(0, {"restart", "web"}), HasSubstr("will wait for `kubectl stowage promote web"));
}

TEST_F(SafeRollout, UndoNeedsNoRoomForItsCanary) {
  cluster.add_nodes(4, {.name = "node", .pods = 1});
  cluster.start_operator();
  const App web(cluster, "web", "replicas: 4");
  ASSERT_TRUE(web.becomes("Complete"));
  web.apply("2");
  ASSERT_TRUE(web.becomes_proven());
  web.patch("rollout: {canaries: 1}");
  const Instant start = cluster.mark();

  run(0, {"undo", "web"});
  EXPECT_TRUE(web.comes_to_have("1=4", &Pod::ready));
  EXPECT_EQ(web.history().fewest(&Pod::ready, start), 3);
}

TEST_F(SafeRollout, AnAbortReturnsToWhatWasReportedCompleteAMomentBefore) {
  cluster.add_node({.name = "node"});
  cluster.start_operator();
  const App web(cluster, "web", "replicas: 2");
  web.script("3", {.never_ready = true});
  ASSERT_TRUE(web.becomes_proven());
  web.apply("2");
  run(0, {"status", "web", "--timeout=60s"});
  web.apply("3");
  ASSERT_TRUE(web.comes_to_have("2=2 3=1"));

  EXPECT_THAT(run(0, {"abort", "web"}), HasSubstr("its pods return to revision 2"));
  EXPECT_TRUE(web.becomes("Reverted"));
  EXPECT_EQ(web.pods(), "2=2");
}

TEST_F(SafeRollout, UndoReachesARevisionWhoseOutcomeWasNeverStored) {
  cluster.add_node({.name = "node"});
  cluster.start_operator();
  const App web(cluster, "web", "replicas: 2, rollout: {canaries: 1}");
  ASSERT_TRUE(web.becomes("Complete"));
  const std::string first = cluster.list(kinds::revision).at(0).name();
  web.apply("2");
  ASSERT_TRUE(web.becomes("Proving"));
  web.promote();
  ASSERT_TRUE(web.becomes("Complete"));
  cluster.patch(kinds::revision, first, "metadata: {annotations: {stowage.dev/outcome: null}}");

  run(0, {"undo", "web"});
  EXPECT_TRUE(web.comes_to_have("1=2"));
}

TEST_F(SafeRollout, OldPodsThatServeNothingGiveWayInAFullCluster) {
  for (const std::string spec : {"replicas: 3, rollout: {canaries: 1}", "replicas: 3"}) {
    SCOPED_TRACE(spec);
    cluster.reset();
    cluster.add_nodes(3, {.name = "node", .pods = 1});
    cluster.start_operator();
    cluster.script_image("web:1", {.never_ready = true});
    const App web(cluster, "web", spec);
    ASSERT_TRUE(eventually([&] { return cluster.count_pods("", &Pod::bound) == 3; }));

    web.apply("2");
    ASSERT_TRUE(eventually([&] { return !web.pods(&Pod::ready).empty(); }));
    web.promote();
    EXPECT_TRUE(web.becomes("Complete"));
    EXPECT_EQ(web.pods(), "2=3");
  }
}

TEST_F(SafeRollout, OldPodsThatServeNothingGiveUpTheirQuota) {
  cluster.add_node({.name = "node"});
  cluster.start_controller_manager({"resourcequota"});
  cluster.apply(
      "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: 2}}}");
  cluster.start_operator({"--nack-subsequent-delay=1s", "--delivery-limit=100"});
  cluster.script_image("web:1", {.never_ready = true});
  const App web(cluster, "web", "replicas: 2, rollout: {canaries: 1}");
  ASSERT_TRUE(web.comes_to_have("1=2"));
  web.apply("2");
  EXPECT_TRUE(web.comes_to_have("1=1 2=1"));
}

TEST_F(SafeRollout, NoOldPodGivesWayToOneThatWouldNotFitAnyway) {
  cluster.add_nodes(2, {.name = "node", .pods = 1});
  cluster.start_operator();
  cluster.script_image("web:1", {.never_ready = true});
  const App web(cluster, "web", "replicas: 2, progressDeadlineSeconds: 2");
  ASSERT_TRUE(eventually([&] { return cluster.count_pods("", &Pod::bound) == 2; }));
  web.patch("template: {spec: {nodeSelector: {disk: none}}}");
  ASSERT_TRUE(eventually([&] { return cluster.count_pods("", &Pod::unschedulable) == 1; }));
  ASSERT_TRUE(web.becomes("Failed"));
  cluster.wait_for_sentinel();
  EXPECT_THAT(web.history().deleted(), testing::IsEmpty());
}

TEST_F(SafeRollout, NoOldPodGivesWayForFailingAProbe) {
  cluster.add_nodes(2, {.name = "node", .pods = 1});
  cluster.start_operator();
  const App web(cluster, "web", "replicas: 2");
  ASSERT_TRUE(web.becomes("Complete"));
  web.apply("2");
  ASSERT_TRUE(web.becomes("Blocked"));
  for (const int ready : {0, 2}) {
    web.script("1", {.never_ready = ready == 0});
    ASSERT_TRUE(eventually([&] { return web.get().count("readyReplicas") == ready; }));
  }
  cluster.wait_for_sentinel();
  EXPECT_THAT(web.history().deleted(), testing::IsEmpty());
}

TEST_F(SafeRollout, ALaggingWatchRevertsNothing) {
  cluster.add_node({.name = "node"});
  FaultProxy& proxy = cluster.start_proxy();
  cluster.start_operator({}, {.kubeconfig = proxy.kubeconfig()});
  const App web(cluster, "web", "health: {healthyDeadlineSeconds: 4}, rollout: {autoRevert: true}");
  ASSERT_TRUE(web.becomes_proven());
  Recorder& seen = cluster.record(kinds::deployment);
  web.script("2", {.never_ready = true});
  web.apply("2");
  ASSERT_TRUE(web.becomes("Starting"));

  proxy.pause_watches("/pods");
  web.script("2", {});
  EXPECT_TRUE(web.comes_to_have("2=1"));
  EXPECT_FALSE(seen.ever(reads_as_failed));
}

}  // namespace
}  // namespace stowage::rig
