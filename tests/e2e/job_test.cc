#include "tests/e2e/jobs.h"
#include "tests/rig/fixture.h"
#include "tests/rig/version.h"

namespace stowage::rig {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

using Jobs = ClusterTest;
using Gangs = ClusterTest;

TEST_F(Jobs, AMissingTagFailsAfterTheGraceAndFreesTheNode) {
  cluster.add_node({.name = "a", .cpu = "2"});
  cluster.script_image("work:typo", {.pull_error = PullError::NotFound});
  cluster.script_image("work", {.exit = Exit{}});
  cluster.start_operator({"--image-error-grace=3s"});

  cluster.apply(JobManifest{.name = "bad", .image = "work:typo", .cpu = "2"}.text());
  ASSERT_TRUE(eventually([&] { return cluster.count_pods("app=bad", &Pod::bound) == 1; }));
  const Instant bound = Clock::now();
  cluster.apply(JobManifest{.name = "sound", .cpu = "2"}.text());

  ASSERT_TRUE(job_becomes(cluster, "bad", "Failed"));
  EXPECT_GE(Clock::now() - bound, 2s);
  EXPECT_EQ(cluster.get(kinds::job, "bad").condition("Failed").reason, "BadImage");
  EXPECT_THAT(cluster.get(kinds::job, "bad").condition("Failed").message, HasSubstr("work:typo"));
  EXPECT_TRUE(job_becomes(cluster, "sound", "Complete"));
}

TEST_F(Jobs, AShortRegistryOutageFailsNothing) {
  cluster.add_node({.name = "a", .cpu = "2"});
  cluster.script_image("work", {.pull_error = PullError::Network});
  cluster.start_operator();
  cluster.apply(JobManifest{.name = "work", .spec = "backoffLimit: 0", .cpu = "2"}.text());
  ASSERT_TRUE(eventually([&] {
    return cluster.get(kinds::job, "work").condition("Reconciling").reason == "PullError";
  }));

  cluster.script_image("work", {.exit = Exit{}});
  EXPECT_TRUE(job_becomes(cluster, "work", "Complete"));
  EXPECT_THAT(cluster.history().created(), SizeIs(1));
}

TEST_F(Jobs, OnlyTheActiveDeadlineCountsThePull) {
  cluster.add_node({.name = "a"});
  cluster.script_image("work", {.pull_time = 1h});
  cluster.start_operator();
  cluster.apply(JobManifest{.name = "run", .spec = "runDeadlineSeconds: 2"}.text() +
                JobManifest{.name = "active", .spec = "activeDeadlineSeconds: 4"}.text());
  ASSERT_TRUE(job_becomes(cluster, "active", "FailureTarget"));
  EXPECT_FALSE(cluster.get(kinds::job, "run").is("FailureTarget"));

  cluster.script_image("work", {});
  ASSERT_TRUE(job_becomes(cluster, "run", "Failed"));
  EXPECT_EQ(cluster.get(kinds::job, "run").condition("Failed").reason, "DeadlineExceeded");
  EXPECT_EQ(cluster.history("app=run").ever(&Pod::running), 1);
}

TEST_F(Jobs, RejectionsAndMovesSpendNoRetries) {
  cluster.add_node(
      {.name = "a", .cpu = "1", .script = {.rejects_with = "UnexpectedAdmissionError"}});
  cluster.add_node({.name = "b", .cpu = "2", .script = {.pull_error = PullError::Network}});
  cluster.add_node({.name = "c", .cpu = "8"});
  cluster.script_image("work", {.exit = Exit{}});
  cluster.start_operator({"--image-error-grace=1s"});
  cluster.apply(JobManifest{.name = "work", .spec = "backoffLimit: 0", .cpu = "1"}.text());

  ASSERT_TRUE(job_becomes(cluster, "work", "Complete"));
  EXPECT_EQ(cluster.get(kinds::job, "work").count("failed"), 0);
  for (const std::string node : {"a", "b", "c"}) {
    EXPECT_GE(cluster.history().ever([&](const Pod& pod) { return pod.node() == node; }), 1)
        << node;
  }
  EXPECT_THAT(cluster.pods(), SizeIs(1));
}

TEST_F(Jobs, ALaggingPodWatchMakesNoPodTooMany) {
  cluster.add_node({.name = "a"});
  cluster.script_image("work", {.exit = Exit{200ms}});
  FaultProxy& proxy = cluster.start_proxy();
  cluster.start_operator({}, {.kubeconfig = proxy.kubeconfig()});
  proxy.lag_watches("/pods", 5s);
  cluster.apply(JobManifest{.name = "work", .spec = "completions: 5, parallelism: 2"}.text());

  ASSERT_TRUE(job_becomes(cluster, "work", "Complete", 120s));
  EXPECT_EQ(cluster.get(kinds::job, "work").count("succeeded"), 5);
  EXPECT_THAT(cluster.history().created(), SizeIs(5));
  EXPECT_EQ(cluster.history().most(&Pod::active), 2);
  EXPECT_THAT(cluster.history().deleted(), IsEmpty());
}

TEST_F(Jobs, CountsPodsThatAreCollectedWhileTheOperatorIsDown) {
  cluster.add_node({.name = "a"});
  const Operator stowage = cluster.start_operator();
  cluster.apply(
      JobManifest{.name = "work", .spec = "completions: 3, parallelism: 3, backoffLimit: 0"}
          .text());
  ASSERT_TRUE(eventually([&] { return cluster.count_pods("", &Pod::running) == 3; }));

  stowage.kill();
  const std::vector<Pod> pods = cluster.pods();
  for (const Pod& pod : pods) {
    cluster.finish_pod(pod.name(), &pod == &pods.front() ? 1 : 0);
  }
  ASSERT_TRUE(eventually([&] { return cluster.count_pods("", &Pod::finished) == 3; }));
  for (const Pod& pod : pods) {
    cluster.remove(kinds::pod, pod.name(), R"({"gracePeriodSeconds": 0})");
  }
  stowage.restart();

  ASSERT_TRUE(job_becomes(cluster, "work", "Failed"));
  EXPECT_EQ(cluster.get(kinds::job, "work").count("succeeded"), 2);
  EXPECT_EQ(cluster.get(kinds::job, "work").count("failed"), 1);
  EXPECT_THAT(cluster.pods(), IsEmpty());
}

TEST_F(Jobs, NoFinalizerOutlivesItsJob) {
  cluster.add_node({.name = "a"});
  const Operator stowage = cluster.start_operator();
  for (const char* name : {"background", "foreground", "unseen"}) {
    cluster.apply(JobManifest{.name = name, .spec = "parallelism: 2"}.text());
  }
  ASSERT_TRUE(eventually([&] { return cluster.count_pods("", has_finalizer) == 6; }));

  cluster.remove(kinds::job, "background");
  cluster.remove(kinds::job, "foreground", R"({"propagationPolicy": "Foreground"})");
  EXPECT_TRUE(eventually([&] { return cluster.count_pods("", has_finalizer) == 2; }));
  stowage.kill();
  cluster.remove(kinds::job, "unseen");
  stowage.restart();
  EXPECT_TRUE(eventually([&] { return cluster.count_pods("", has_finalizer) == 0; }));
  EXPECT_THAT(cluster.history().created(), SizeIs(6));
}

TEST_F(Jobs, AreRefusedWhenStockRefusesThem) {
  SKIP_BEFORE(cluster, 33, "A stock Job with successPolicy");
  struct Case {
    bool valid;
    std::string spec;
    std::string pod = "restartPolicy: Never";
  };
  const std::string indexed = "completionMode: Indexed, completions: 4, ";
  const auto rule = [](const std::string& text) {
    return "podFailurePolicy: {rules: [{" + text + "}]}";
  };
  const std::string on_code = "onExitCodes: {operator: In, values: [1]}";
  const std::string manual = "manualSelector: true, selector: ";
  const std::vector<Case> cases = {
      {true, "completionMode: Indexed"},
      {false, "", "restartPolicy: Always"},
      {false, "parallelism: -1"},
      {false, "completionMode: Indexed, parallelism: 2"},
      {false, indexed + "parallelism: 100001"},
      {false, "backoffLimitPerIndex: 1"},
      {false, indexed + "maxFailedIndexes: 1"},
      {false, indexed + "backoffLimitPerIndex: 1, maxFailedIndexes: 5"},
      {false, "completionMode: Indexed, completions: 100001, backoffLimitPerIndex: 1"},
      {true, rule("action: Ignore, onPodConditions: [{type: DisruptionTarget}]")},
      {false, rule("action: Ignore")},
      {false, rule("action: FailIndex, " + on_code)},
      {false, rule("action: Count, " + on_code), "restartPolicy: OnFailure"},
      {false, rule("action: Count, " + on_code) + ", podReplacementPolicy: TerminatingOrFailed"},
      {false, rule("action: Count, onExitCodes: {operator: In, values: [0]}")},
      {false, rule("action: Count, onExitCodes: {operator: In, values: [2, 1]}")},
      {false, rule("action: Count, onExitCodes: {containerName: x, operator: In, values: [1]}")},
      {true, indexed + "successPolicy: {rules: [{succeededIndexes: '0,2-3', succeededCount: 2}]}"},
      {false, indexed + "successPolicy: {rules: [{succeededIndexes: '0-4'}]}"},
      {false, indexed + "successPolicy: {rules: [{succeededIndexes: first}]}"},
      {false, indexed + "successPolicy: {rules: [{succeededCount: 5}]}"},
      {false, "successPolicy: {rules: [{succeededCount: 1}]}"},
      {false, "selector: {matchLabels: {app: other}}"},
      {false, "manualSelector: true"},
      {false, manual + "{matchLabels: {app: other}}"},
      {true, manual + "{matchExpressions: [{key: app, operator: NotIn, values: [other]}]}"},
      {false, manual + "{matchExpressions: [{key: app, operator: DoesNotExist}]}"},
      {false, "managedBy: nobody"},
  };
  int count = 0;
  for (const auto& [valid, spec, pod] : cases) {
    const JobManifest job{.name = "case-" + std::to_string(++count), .spec = spec, .pod = pod};
    for (const Kind kind : {kinds::stock_job, kinds::job}) {
      const std::string refusal = cluster.refusal_of(job.text(kind));
      EXPECT_EQ(refusal.empty(), valid) << job.text(kind) << refusal;
    }
  }
}

TEST_F(Jobs, ChangeOnlyAsStockAllows) {
  SKIP_BEFORE(cluster, 33, "A stock Job with successPolicy");
  struct Case {
    bool valid;
    std::string before;
    std::string after;
    std::string pod_after = "restartPolicy: Never";
  };
  const std::string indexed = "completionMode: Indexed, completions: 4";
  const std::string pinned = "restartPolicy: Never, nodeSelector: {pool: spot}";
  const std::vector<Case> cases = {
      {true, "completions: 4", "completions: 4, parallelism: 2, backoffLimit: 1, suspend: true"},
      {true, "", "completions: 1, parallelism: 0, completionMode: NonIndexed"},
      {false, "completions: 4", "completions: 5, parallelism: 5"},
      {true, indexed, "completionMode: Indexed, completions: 5, parallelism: 5"},
      {false, indexed, "completionMode: Indexed, completions: 5"},
      {false, "completions: 4", indexed},
      {false, indexed, indexed + ", backoffLimitPerIndex: 1"},
      {false, indexed + ", successPolicy: {rules: [{succeededCount: 1}]}", indexed},
      {false, "", "podFailurePolicy: {rules: []}"},
      {false, "", "managedBy: example.com/queue"},
      {false, "", "", pinned},
      {true, "suspend: true", "suspend: false", pinned},
  };
  int count = 0;
  for (const auto& [valid, before, after, pod_after] : cases) {
    const std::string name = "case-" + std::to_string(++count);
    for (const Kind kind : {kinds::stock_job, kinds::job}) {
      cluster.apply(JobManifest{.name = name, .spec = before}.text(kind));
      const std::string changed =
          JobManifest{.name = name, .spec = after, .pod = pod_after}.text(kind);
      const std::string refusal = cluster.refusal_of(changed);
      EXPECT_EQ(refusal.empty(), valid) << changed << refusal;
    }
  }
}

TEST_F(Gangs, TwoThatArriveTogetherRunOneAfterTheOther) {
  cluster.add_nodes(4, {.name = "n", .cpu = "1"});
  cluster.start_operator();
  cluster.apply(a_gang("one", 4).text() + a_gang("two", 4).text());
  ASSERT_TRUE(eventually([&] {
    return cluster.count_pods("", &Pod::running) == 4 &&
           cluster.count_pods("", &Pod::unschedulable) == 4;
  }));
  const std::string first = cluster.pods("", &Pod::running).front().label("app");
  const std::string second = first == "one" ? "two" : "one";
  const std::vector<Pod> members = cluster.pods("app=" + first, &Pod::running);
  ASSERT_THAT(members, SizeIs(4));

  for (std::size_t member = 1; member < members.size(); ++member) {
    cluster.finish_pod(members[member].name());
  }
  ASSERT_TRUE(eventually([&] { return cluster.get(kinds::job, first).count("succeeded") == 3; }));
  cluster.wait_for_sentinel();
  EXPECT_EQ(cluster.history("app=" + second).ever(&Pod::bound), 0);
  cluster.finish_pod(members.front().name());
  EXPECT_TRUE(eventually([&] { return cluster.count_pods("app=" + second, &Pod::running) == 4; }));
}

TEST_F(Gangs, WaitWholeAndVisiblyUntilThereIsRoomForAll) {
  cluster.add_node({.name = "a", .cpu = "2"});
  cluster.start_operator();
  cluster.apply(a_gang("gang", 4).text());
  ASSERT_TRUE(eventually([&] { return cluster.count_pods("", &Pod::unschedulable) == 4; }));
  EXPECT_TRUE(eventually([&] {
    return cluster.get(kinds::job, "gang").condition("Reconciling").reason == "Unplaced";
  }));
  cluster.wait_for_sentinel();
  EXPECT_EQ(cluster.history().ever(&Pod::bound), 0);

  cluster.add_node({.name = "b", .cpu = "2"});
  EXPECT_TRUE(eventually([&] { return cluster.count_pods("", &Pod::running) == 4; }));
  EXPECT_THAT(cluster.history().created(), SizeIs(4));
}

TEST_F(Gangs, AWaitingReplacementIsPlacedAheadOfAnOlderPod) {
  cluster.add_nodes(3, {.name = "n", .cpu = "1"});
  cluster.start_operator();
  cluster.apply(a_gang("gang", 3).text());
  ASSERT_TRUE(eventually([&] { return cluster.count_pods("", &Pod::running) == 3; }));
  cluster.apply(JobManifest{.name = "older", .cpu = "1"}.text());
  ASSERT_TRUE(
      eventually([&] { return cluster.count_pods("app=older", &Pod::unschedulable) == 1; }));

  cluster.remove_node("n-00");
  ASSERT_TRUE(eventually([&] { return cluster.count_pods("app=gang", &Pod::unschedulable) == 1; }));
  cluster.add_node({.name = "spare", .cpu = "1"});
  EXPECT_TRUE(eventually([&] { return cluster.count_pods("app=gang", &Pod::running) == 3; }));
  EXPECT_THAT(cluster.history("app=gang").created(), SizeIs(4));
  EXPECT_EQ(cluster.history("app=older").ever(&Pod::bound), 0);
}

TEST_F(Gangs, AFailedMembersNodeIsKeptDuringTheBackOffAndTheOtherMembersStay) {
  cluster.add_nodes(3, {.name = "n", .cpu = "1"});
  cluster.start_operator();
  cluster.apply(a_gang("gang", 3).text());
  ASSERT_TRUE(eventually([&] { return cluster.count_pods("", &Pod::running) == 3; }));
  cluster.apply(JobManifest{.name = "other", .cpu = "1"}.text());
  ASSERT_TRUE(
      eventually([&] { return cluster.count_pods("app=other", &Pod::unschedulable) == 1; }));

  cluster.finish_pod(cluster.pods("app=gang").at(0).name(), 1);
  EXPECT_TRUE(eventually([&] { return cluster.history("app=gang").ever(&Pod::running) == 4; }));
  EXPECT_EQ(cluster.history("app=other").ever(&Pod::bound), 0);
  EXPECT_THAT(cluster.history("app=gang").deleted(), IsEmpty());
}

TEST_F(Gangs, OneThatCannotBeMadeWholeGivesUpItsNodesAndSpendsNoRetriesOnThat) {
  cluster.add_nodes(3, {.name = "n", .cpu = "1"});
  cluster.start_operator();
  cluster.apply(a_gang("gang", 3, "backoffLimit: 1, health: {healthyDeadlineSeconds: 4}").text());
  ASSERT_TRUE(eventually([&] { return cluster.count_pods("", &Pod::running) == 3; }));

  cluster.remove_node("n-00");
  ASSERT_TRUE(eventually([&] {
    return cluster.count_pods("", holds_node) == 0 &&
           cluster.count_pods("", &Pod::unschedulable) == 3;
  }));
  EXPECT_EQ(cluster.get(kinds::job, "gang").count("failed"), 1);
  EXPECT_TRUE(eventually([&] { return !cluster.events("gang", "GangReleased").empty(); }));

  cluster.add_node({.name = "spare", .cpu = "1"});
  EXPECT_TRUE(eventually([&] { return cluster.count_pods("", &Pod::running) == 3; }));
}

}  // namespace
}  // namespace stowage::rig
