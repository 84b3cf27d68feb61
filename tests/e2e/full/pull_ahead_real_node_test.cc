// What a real kubelet and containerd make of pull pods.
#include <fmt/core.h>

#include "tests/e2e/rollout_trial.h"
#include "tests/rig/real_node/real_node.h"

namespace stowage::rig {
namespace {

using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::SizeIs;

using PullAheadOnRealNode = RealNodeTest;

TEST_F(PullAheadOnRealNode, RecreateStopsItsPodOnlyOnceAllImagesArePulled) {
  cluster.start_operator({"--image-error-grace=1s"});
  Stock web{.name = "web", .image = registry().push("web:1"), .spec = "strategy: {type: Recreate}"};
  cluster.apply(stowage_deployment(web));
  ASSERT_TRUE(rolls_out(cluster, web));

  // One image that is missing must not hide behind another that was pulled, or the reverse.
  const Instant start = cluster.mark();
  const std::string init = registry().push("init:2", 2s);
  web.pod_spec =
      fmt::format("initContainers: [{{name: init, image: '{}', command: ['true']}}]", init);
  web.image = Registry::image("web:typo");
  cluster.apply(stowage_deployment(web));
  const auto progressing = [&] {
    return cluster.get(kinds::deployment, "web").condition("Progressing");
  };
  ASSERT_TRUE(eventually([&] { return progressing().status == "False"; }, 120s));
  EXPECT_THAT(progressing().message, AllOf(HasSubstr(web.image), HasSubstr("not found")));
  EXPECT_EQ(figures_of(cluster, web, start).stopped, 0);

  web.image = registry().push("web:2", 8s);
  cluster.apply(stowage_deployment(web));
  ASSERT_TRUE(rolls_out(cluster, web, 120s));
  std::vector<std::string> pulls;
  for (const Object& event :
       cluster.events(cluster.pods("app=web", &Pod::ready)[0].name(), "Pulled")) {
    pulls.push_back(event["message"].string());
  }
  EXPECT_THAT(pulls, AllOf(SizeIs(2), Each(HasSubstr("already present"))));
  const PodHistory pull_pods = cluster.history(pull_pod_selector);
  EXPECT_THAT(pull_pods.created(), SizeIs(2));
  EXPECT_EQ(pull_pods.ever([](const Pod& pod) {
    return pod["status"]["containerStatuses"].at(0)["state"]["running"].exists();
  }),
            0);
  EXPECT_EQ(cluster.count_pods(pull_pod_selector), 0);
}

TEST_F(PullAheadOnRealNode, APrivateImageIsPulledWithTheTemplatesOrTheAccountsSecret) {
  cluster.start_operator();
  Stock web{.name = "web", .image = registry().push("web:1"), .spec = "strategy: {type: Recreate}"};
  const std::vector images{registry().push("web:2", 2s), registry().push("web:3", 2s)};
  cluster.apply(stowage_deployment(web));
  ASSERT_TRUE(rolls_out(cluster, web));

  registry().require_login();
  const std::string server = images[0].substr(0, images[0].find('/'));
  ASSERT_EQ(cluster
                .kubectl({"create", "secret", "docker-registry", "login", "-n", cluster.ns(),
                          "--docker-server=" + server, "--docker-username=shop",
                          "--docker-password=open"})
                .exit_code,
            0);
  cluster.apply(
      "{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}, "
      "imagePullSecrets: [{name: login}]}");
  const std::vector<std::string> ways{"imagePullSecrets: [{name: login}]",
                                      "serviceAccountName: web"};
  for (std::size_t i = 0; i < ways.size(); ++i) {
    web.image = images[i];
    web.pod_spec = ways[i];
    cluster.apply(stowage_deployment(web));
    ASSERT_TRUE(rolls_out(cluster, web, 120s));
    const std::string pod = cluster.pods("app=web", &Pod::ready)[0].name();
    ASSERT_TRUE(eventually([&] { return !cluster.events(pod, "Pulled").empty(); }));
    EXPECT_THAT(cluster.events(pod, "Pulled")[0]["message"].string(), HasSubstr("already present"))
        << ways[i];
  }
}

}  // namespace
}  // namespace stowage::rig
