// A failure that only one node shows is that node's, and a pull error is read from its whole text.

#include <gmock/gmock.h>

#include "tests/e2e/app.h"
#include "tests/e2e/jobs.h"
#include "tests/rig/fixture.h"

namespace stowage::rig {
namespace {

using testing::Le;

using WhoseFault = ClusterTest;

constexpr const char* reverts_quickly =
    "health: {healthyDeadlineSeconds: 3, imageErrorGraceSeconds: 1}, "
    "rollout: {canaries: 1, autoPromote: true, autoRevert: true}";

TEST_F(WhoseFault, ANodeThatKeepsRefusingForWantOfRoomIsLeftWithinAFewTries) {
  cluster.add_node({.name = "a", .script = {.rejects_with = "OutOfcpu"}});
  cluster.add_nodes(2, {.name = "b"});
  cluster.start_operator();
  const App web(cluster, "web", "");
  ASSERT_TRUE(web.becomes("Complete"));
  EXPECT_THAT(web.history().created().size(), Le(3U));

  cluster.script_image("work", {.exit = Exit{}});
  cluster.apply(JobManifest{"work", "backoffLimit: 0, placement: {strategy: Spread}"}.text());
  EXPECT_TRUE(job_becomes(cluster, "work", "Complete"));
}

TEST_F(WhoseFault, ANodeThatStartsNoContainerFailsNoJob) {
  cluster.add_node({.name = "a", .script = {.containers_cannot_start = true}});
  cluster.add_node({.name = "b"});
  cluster.start_operator();
  cluster.script_image("work", {.exit = Exit{}});
  cluster.apply(JobManifest{"packed", "parallelism: 8, completions: 8", "work", "100m"}.text());
  cluster.apply(JobManifest{"single", "backoffLimit: 1", "work", "100m"}.text());
  for (const char* name : {"packed", "single"}) {
    EXPECT_TRUE(job_becomes(cluster, name, "Complete")) << name;
    EXPECT_EQ(cluster.get(kinds::job, name)["status"]["failed"].integer(), 1) << name;
  }
}

// Each Deployment has nodes of its own, and its canary goes to the broken one first.
TEST_F(WhoseFault, ALoneCanaryOnABrokenNodeIsMovedAndNotRejected) {
  const std::vector<std::pair<std::string, NodeScript>> troubles{
      {"mount", {.mounts_fail = true}},
      {"mirror", {.pull_error = PullError::NotFound}},
      {"credentials", {.pull_error = PullError::Denied}},
      {"crash", {.containers_crash = true}}};
  cluster.start_operator();
  std::vector<App> apps;
  for (const auto& [name, script] : troubles) {
    cluster.add_node({.name = name + "-sound", .labels = {{"for", name}}});
    apps.emplace_back(cluster, name,
                      std::string(reverts_quickly) + ", placement: {strategy: Spread}",
                      "nodeSelector: {for: " + name + "}");
  }
  for (const App& app : apps) {
    ASSERT_TRUE(app.becomes_proven());
  }
  Recorder& seen = cluster.record(kinds::deployment);
  for (const auto& [name, script] : troubles) {
    cluster.add_node({.name = name + "-broken", .labels = {{"for", name}}, .script = script});
  }
  for (const App& app : apps) {
    app.apply("2");
  }
  for (const App& app : apps) {
    EXPECT_TRUE(app.comes_to_have("2=1")) << app.name();
    EXPECT_EQ(app.events("PodMoved"), 1) << app.name();
    EXPECT_FALSE(seen.ever(app.name(), reads_as_failed)) << app.name();
  }
}

TEST_F(WhoseFault, ATextThatEndsInARefusalIsJudgedByItsFirstAttempt) {
  cluster.add_node({.name = "node"});
  cluster.start_operator();
  const App limited(cluster, "limited", reverts_quickly);
  const App missing(cluster, "missing", reverts_quickly);
  ASSERT_TRUE(limited.becomes_proven() && missing.becomes_proven());
  const std::string attempt = "failed to pull and unpack image \"" + std::string(200, 'x') + "\": ";
  const std::string anonymous =
      ", " + attempt + "failed to fetch anonymous token: 401 Unauthorized]";
  limited.script("2", {.pull_error = PullError::RateLimited,
                       .pull_error_text = "[" + attempt + "429 Too Many Requests" + anonymous});
  missing.script("2", {.pull_error = PullError::NotFound,
                       .pull_error_text = "[" + attempt + "missing:2: not found" + anonymous});
  limited.apply("2");
  ASSERT_TRUE(limited.becomes("PullFailing"));
  missing.apply("2");

  ASSERT_TRUE(missing.becomes("Reverted"));
  EXPECT_THAT(missing.get().condition("Stalled").message,
              testing::HasSubstr("has had a bad image"));
  limited.script("2", {});
  EXPECT_TRUE(limited.comes_to_have("2=1"));
}

}  // namespace
}  // namespace stowage::rig
