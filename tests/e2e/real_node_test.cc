// Rollouts on a real kubelet, whose back-offs cannot be scaled, so like cases run side by side.
#include "tests/rig/real_node/real_node.h"

#include <fmt/core.h>

#include <algorithm>

#include "tests/e2e/jobs.h"

namespace stowage::rig {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::SizeIs;

constexpr std::chrono::seconds both_deadlines = 7s;

bool reads_as_failed(const Object& deployment) {
  return deployment.condition("Progressing").status == "False";
}

class RealKubelet : public RealNodeTest {
 protected:
  struct Release {
    std::string image;
    std::string command = "[]";
    std::string volumes = "[]";
    bool auto_revert = true;
  };

  void release(const std::string& name, const Release& next) {
    cluster.apply(fmt::format(
        R"(
      apiVersion: stowage.dev/v1
      kind: Deployment
      metadata: {{name: {0}}}
      spec:
        minReadySeconds: 2
        progressDeadlineSeconds: {1}
        health: {{healthyDeadlineSeconds: {1}, imageErrorGraceSeconds: 2}}
        rollout: {{autoRevert: {2}}}
        selector: {{matchLabels: {{app: {0}}}}}
        template:
          metadata: {{labels: {{app: {0}}}}}
          spec:
            volumes: {3}
            containers:
              - name: main
                image: "{4}"
                command: {5}
                volumeMounts: {6})",
        name, both_deadlines.count(), next.auto_revert, next.volumes, next.image, next.command,
        next.volumes == "[]" ? "[]" : "[{name: config, mountPath: /config}]"));
  }

  Object deployment(const std::string& name) { return cluster.get(kinds::deployment, name); }
  std::string why(const std::string& name) {
    return deployment(name).condition("Progressing").message;
  }
  std::vector<Pod> pods_ever(const std::string& name) {
    return cluster.history("app=" + name).created();
  }

  bool reaches(const std::string& name, std::string_view state) {
    return eventually(
        [&] {
          const Object now = deployment(name);
          return now.observed() && now["status"]["state"].view() == state;
        },
        180s);
  }

  // Its newest pod has tried to pull that often.
  bool tries_to_pull(const std::string& name, int times) {
    return eventually([&] {
      const std::vector<Pod> pods = pods_ever(name);
      const auto pulls = cluster.events(pods.back().name(), "Pulling");
      return pods.size() > 1 && !pulls.empty() && pulls[0]["count"].integer() >= times;
    });
  }

  void start_proven(const Arguments& names, const std::string& image) {
    for (const std::string& name : names) {
      release(name, {.image = image, .auto_revert = false});
    }
    for (const std::string& name : names) {
      ASSERT_TRUE(eventually([&] {
        return deployment(name)["status"]["rollout"]["provenRevision"].exists();
      })) << name;
    }
  }

  void expect_undisturbed_rollout(const std::string& name, Recorder& seen) {
    EXPECT_TRUE(reaches(name, "Complete")) << name;
    EXPECT_FALSE(seen.ever(name, reads_as_failed)) << name;
    EXPECT_THAT(pods_ever(name), SizeIs(2)) << name << ": a pod was replaced in mid-pull";
  }

  void expect_one_always_ready(const Arguments& names, Instant start) {
    for (const std::string& name : names) {
      EXPECT_EQ(cluster.history("app=" + name).fewest(&Pod::ready, start), 1) << name;
    }
  }
};

TEST_F(RealKubelet, ASlowPullFailsNeitherItsRolloutNorOneThatQueuesBehindIt) {
  const std::string slow = registry().push("slow:2", 3 * both_deadlines);
  const std::string queued = registry().push("queued:2", 1s);
  cluster.start_operator();
  ASSERT_NO_FATAL_FAILURE(start_proven({"slow", "queued"}, registry().push("app:1")));
  Recorder& seen = cluster.record(kinds::deployment);
  const Instant start = cluster.mark();

  release("slow", {.image = slow});
  ASSERT_TRUE(tries_to_pull("slow", 1));
  release("queued", {.image = queued});
  EXPECT_TRUE(reaches("slow", "Pulling"));
  EXPECT_TRUE(reaches("queued", "Pulling"));

  expect_undisturbed_rollout("queued", seen);
  EXPECT_GE(Clock::now() - start, 3 * both_deadlines) << "the quick pull did not queue";
  expect_undisturbed_rollout("slow", seen);
  expect_one_always_ready({"slow", "queued"}, start);
}

TEST_F(RealKubelet, ARegistryOutageThatOutlastsTheGraceFailsNothing) {
  const std::string second = registry().push("app:2");
  cluster.start_operator();
  ASSERT_NO_FATAL_FAILURE(start_proven({"web"}, registry().push("app:1")));
  Recorder& seen = cluster.record(kinds::deployment);
  const Instant start = cluster.mark();

  registry().stop();
  release("web", {.image = second});
  ASSERT_TRUE(reaches("web", "PullFailing"));
  EXPECT_THAT(why("web"), HasSubstr("connection refused"));
  ASSERT_TRUE(tries_to_pull("web", 2));
  registry().start();

  expect_undisturbed_rollout("web", seen);
  expect_one_always_ready({"web"}, start);
}

TEST_F(RealKubelet, ReleasesThatCannotStartAreCaught) {
  const std::string image = registry().push("app:1");
  const std::string absent = Registry::image("app:absent");
  const Arguments all{"missing-tag", "missing-config", "crash"};
  cluster.start_operator();
  ASSERT_NO_FATAL_FAILURE(start_proven(all, image));
  const Instant start = cluster.mark();

  release("missing-tag", {.image = absent});
  release("crash", {.image = image, .command = "['false']"});
  release("missing-config", {.image = image,
                             .volumes = "[{name: config, configMap: {name: settings}}]",
                             .auto_revert = false});

  EXPECT_TRUE(reaches("missing-config", "Failed"));
  EXPECT_THAT(why("missing-config"), HasSubstr(R"(configmap "settings" not found)"));
  cluster.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}");
  EXPECT_TRUE(reaches("crash", "Reverted"));
  EXPECT_THAT(why("crash"), HasSubstr("exit"));
  EXPECT_TRUE(reaches("missing-tag", "Reverted"));
  EXPECT_THAT(why("missing-tag"), AllOf(HasSubstr(absent), HasSubstr("not found")));
  EXPECT_TRUE(reaches("missing-config", "Complete")) << "a failed rollout goes on by itself";
  expect_one_always_ready(all, start);
}

TEST_F(RealKubelet, CanariesThatDieLateAreCaught) {
  const std::string image = registry().push("app:1");
  const Arguments all{"crashes", "evicted", "hangs", "hook", "no-command"};
  cluster.start_operator({"--image-pull-deadline=7s"});
  ASSERT_NO_FATAL_FAILURE(start_proven(all, image));
  const Instant start = cluster.mark();
  const auto change = [&](const std::string& name, const std::string& container,
                          const std::string& pod = "") {
    cluster.patch(kinds::deployment, name,
                  fmt::format(R"(spec: {{minReadySeconds: 0,
                      rollout: {{canaries: 1, autoPromote: true, autoRevert: true}},
                      template: {{spec: {{containers: [{{name: main, image: "{}", {}}}], {}}}}}}})",
                              image, container, pod));
  };
  change("crashes", "command: [sh, -c, 'sleep 2; false']");
  change("no-command", "command: [/absent]");
  change("hook", "lifecycle: {postStart: {exec: {command: [sleep, '999']}}}",
         "terminationGracePeriodSeconds: 1");
  change("hangs", "", fmt::format(R"(initContainers: [{{name: init, image: "{}"}}])", image));
  change(
      "evicted",
      "command: [sh, -c, 'busybox head -c 4000000 /dev/zero >/scratch/file; exec sleep 999'], "
      "readinessProbe: {exec: {command: ['false']}}, "
      "volumeMounts: [{name: scratch, mountPath: /scratch}]",
      "volumes: [{name: scratch, emptyDir: {sizeLimit: 1Mi}}], terminationGracePeriodSeconds: 1");
  cluster.patch(kinds::deployment, "evicted",
                "spec: {progressDeadlineSeconds: 600, health: {healthyDeadlineSeconds: 600}}");

  EXPECT_TRUE(reaches("hangs", "Reverted"));
  EXPECT_THAT(why("hangs"), HasSubstr("init container init is running"));
  EXPECT_TRUE(reaches("hook", "Reverted"));
  EXPECT_THAT(why("hook"), HasSubstr("the postStart hook of container main is running"));
  EXPECT_TRUE(reaches("no-command", "Reverted"));
  EXPECT_TRUE(reaches("crashes", "Reverted"));
  EXPECT_THAT(pods_ever("crashes"), SizeIs(2));
  ASSERT_TRUE(
      eventually([&] { return cluster.history("app=evicted").ever(&Pod::finished) >= 2; }, 180s));
  cluster.patch(kinds::deployment, "evicted", "spec: {progressDeadlineSeconds: 5}");
  EXPECT_TRUE(reaches("evicted", "Reverted"));
  EXPECT_THAT(why("evicted"), HasSubstr("Evicted"));
  expect_one_always_ready(all, start);
}

TEST_F(RealKubelet, AJobOutlivesItsTag) {
  cluster.start_operator({"--image-error-grace=1s"});
  // The second pod is made only once the first runs and the tag has gone.
  cluster.apply(
      JobManifest{"work", "parallelism: 1, completions: 2", registry().push("work:latest")}.text());
  ASSERT_TRUE(eventually([&] { return cluster.count_pods("app=work", &Pod::ready) == 1; }));
  registry().remove("work:latest");
  cluster.patch(kinds::job, "work", "spec: {parallelism: 2}");

  // The kubelet's second failure comes after the grace.
  ASSERT_TRUE(eventually([&] {
    const auto failures = cluster.events(pods_ever("work").back().name(), "Failed");
    return std::any_of(failures.begin(), failures.end(), [](const Object& event) {
      return event["message"].view().starts_with("Failed to pull") && event["count"].integer() >= 2;
    });
  }));
  cluster.wait_for_sentinel();
  EXPECT_EQ(cluster.get(kinds::job, "work").condition("Reconciling").reason, "BadImage");
  EXPECT_EQ(cluster.count_pods("app=work", &Pod::ready), 1);
}

}  // namespace
}  // namespace stowage::rig
