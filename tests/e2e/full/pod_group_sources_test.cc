// What makes pods a group, Kueue in front of Stowage, and what is said about a group that waits.

#include "tests/e2e/jobs.h"
#include "tests/e2e/pod_group_fixture.h"

namespace stowage::rig {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

using GroupSources = PodGroupTest;
using WaitingGroup = PodGroupTest;

GroupPods coscheduled_pods(const std::string& name) {
  return {.name = name, .labels = "scheduling.x-k8s.io/pod-group: " + name + ", "};
}

GroupPods volcano_pods(const std::string& name, const std::string& task = "worker") {
  return {.name = name,
          .annotations = fmt::format("scheduling.k8s.io/group-name: {}, volcano.sh/task-spec: {}, ",
                                     name, task)};
}

TEST_F(GroupSources, ACrdThatIsAbsentIsNoErrorAndIsFoundOnceItIsInstalled) {
  add_rack("a", 3);
  const Operator stowage = cluster.start_operator();
  cluster.apply(coscheduled_pods("train").workers(4));
  EXPECT_TRUE(waits("app=train", 4, "train has no PodGroup of scheduling.x-k8s.io/v1alpha1"));
  stowage.restart();
  EXPECT_EQ(ever_bound("app=train"), 0);
  EXPECT_THAT(stowage.log(), Not(HasSubstr("PodGroups")));

  install_crd(coscheduling_group);
  cluster.apply(pod_group(coscheduling_group, "train", "minMember: 4"));
  EXPECT_TRUE(waits("app=train", 4, "only 3 of its 4 pods fit"));

  // The size is a minimum, and further members are placed as there is room.
  cluster.apply(pod_group(coscheduling_group, "train", "minMember: 2"));
  ASSERT_TRUE(runs("train", 3));
  EXPECT_TRUE(waits("app=train", 1, "Insufficient nvidia.com/gpu"));
  add_rack("b", 1);
  EXPECT_TRUE(runs("train", 4));
}

TEST_F(GroupSources, VolcanosTasksAndMinResourcesAreHonouredAndWhatCannotBeIsRefused) {
  add_rack("a", 2);
  install_crd(volcano_group);
  cluster.start_operator();
  cluster.apply(pod_group(volcano_group, "tiered", "minMember: 1, networkTopology: {mode: hard}") +
                volcano_pods("tiered").pod("0", "cpu: 1"));
  cluster.apply(pod_group(volcano_group, "spark", "minMember: 1, minResources: {cpu: '9'}") +
                volcano_pods("spark").pod("driver", "cpu: 1"));
  cluster.apply(
      pod_group(volcano_group, "mpi", "minMember: 3, minTaskMember: {master: 1, worker: 2}") +
      volcano_pods("mpi").workers(3));
  EXPECT_TRUE(waits("app=tiered", 1, "sets networkTopology, which only Volcano can honour"));
  EXPECT_TRUE(waits("app=spark", 1, "less cpu free than the minResources of pod group spark"));
  EXPECT_TRUE(waits("app=mpi", 3, "lacks 1 pod of its task master"));
  EXPECT_EQ(ever_bound(""), 0);

  cluster.apply(volcano_pods("mpi", "master").pod("master", "cpu: 1"));
  ASSERT_TRUE(runs("mpi", 3));
  EXPECT_TRUE(cluster.pod("mpi-master").running());
  cluster.add_node({.name = "cpus"});
  EXPECT_TRUE(runs("spark", 1));
}

TEST_F(GroupSources, AGroupThatNeverFillsOrWhoseMembersDisagreeWaitsAndSaysWhy) {
  add_rack("a", 4);
  cluster.start_operator();
  cluster.apply(kueue_pods("short", 3).workers(2));
  cluster.apply(kueue_pods("split", 2).pod("0") + kueue_pods("split", 3).pod("1"));
  cluster.apply(kueue_pods("zero", 0).pod("0"));
  EXPECT_TRUE(waits("app=short", 2, "pod group short has 2 of its 3 pods"));
  EXPECT_TRUE(waits("app=split", 2, "disagree about its size: 2 or 3"));
  EXPECT_TRUE(waits("app=zero", 1, "has no positive number"));
  EXPECT_THAT(cluster.stowage({"why", "pod/short-0"}).out,
              HasSubstr("pod group short has 2 of its 3 pods"));
  EXPECT_THAT(says(0, {"nodes"}), HasSubstr("disagree about its size"));
  EXPECT_EQ(ever_bound(""), 0);

  cluster.patch(kinds::pod, "split-1",
                "{metadata: {annotations: {kueue.x-k8s.io/pod-group-total-count: '2'}}}");
  EXPECT_TRUE(runs("split", 2));
  cluster.apply(kueue_pods("short", 3).pod("launcher", "cpu: 1"));
  EXPECT_TRUE(runs("short", 3));
}

TEST_F(GroupSources, PodsOfAnotherSchedulersNameArePlacedOnlyWithTheFlag) {
  add_rack("a", 2);
  const Operator stowage = cluster.start_operator();
  GroupPods theirs = kueue_pods("ray", 2);
  theirs.scheduler = "volcano";
  cluster.apply(kueue_pods("ray", 2).pod("head") + theirs.pod("worker"));
  EXPECT_TRUE(waits("app=ray", 1, "1 of its 2 pods, and 1 more for another scheduler"));
  EXPECT_EQ(ever_bound(""), 0);

  stowage.restart({"--scheduler-name=scheduler-plugins-scheduler", "--scheduler-name=volcano",
                   "--leader-elect=true"});
  EXPECT_TRUE(runs("ray", 2));
  EXPECT_EQ(cluster.pod("ray-worker")["spec"]["schedulerName"].string(), "volcano");

  // The plugin learns the names from the Lease.
  cluster.apply(GroupPods{.name = "late", .scheduler = "volcano"}.workers(1));
  ASSERT_TRUE(waits("app=late", 1, "Insufficient nvidia.com/gpu"));
  EXPECT_THAT(cluster.stowage({"why", "pod/late-0"}).out, HasSubstr("No node has room"));
  EXPECT_THAT(cluster.stowage({"run", "--scheduler-name=default-scheduler"}).err,
              HasSubstr("must stay kube-scheduler's"));
}

// Does to pods and Jobs what Kueue does.
class BehindKueue : public PodGroupTest {
 protected:
  static constexpr const char* gate = "schedulingGates: [{name: kueue.x-k8s.io/admission}], ";

  static bool is_gated(const Pod& pod) {
    return pod.active() && pod["spec"]["schedulingGates"].exists();
  }
  void admit(const Pod& pod) {
    cluster.patch(kinds::pod, pod.name(), "{spec: {schedulingGates: null}}");
  }
  void admit_all() {
    for (const Pod& pod : cluster.pods("", is_gated)) {
      admit(pod);
    }
  }
  void evict(const Pod& pod) {
    cluster.api().must("PATCH",
                       cluster.api().path(kinds::pod, cluster.ns(), pod.name()) + "/status",
                       R"({"status": {"conditions": [{"type": "TerminationTarget", "status": "True",
                                                      "reason": "WorkloadEvictedDueToPreempted"}]}})",
                       "application/strategic-merge-patch+json");
    cluster.remove(kinds::pod, pod.name());
  }
};

TEST_F(BehindKueue, GatesRunNoClockAndAGroupStartsWhenItsLastGateIsLifted) {
  add_rack("a", 3);
  cluster.start_operator({"--healthy-deadline=1s", "--image-pull-deadline=1s"});
  Recorder& deployments = cluster.record(kinds::deployment);
  GroupPods train = kueue_pods("train", 2);
  train.spec = gate;
  cluster.apply(train.gang(2, "", "runDeadlineSeconds: 600, "));
  cluster.apply(fmt::format(
      "{{apiVersion: stowage.dev/v1, kind: Deployment, metadata: {{name: serve}}, spec: "
      "{{progressDeadlineSeconds: 2, selector: {{matchLabels: {{app: serve}}}}, template: "
      "{{metadata: {{labels: {{app: serve}}}}, spec: {{{}containers: [{{name: main, image: "
      "member}}]}}}}}}}}",
      gate));
  ASSERT_TRUE(comes_to("", is_gated, 3));
  admit(cluster.pods("app=train").front());
  ASSERT_TRUE(waits("app=train", 1, "and 1 more behind a scheduling gate"));

  // This one has longer deadlines and began later, so theirs would have run out before it fails.
  cluster.script_image("never-ready", {.never_ready = true});
  cluster.apply(R"(
    {apiVersion: stowage.dev/v1, kind: Deployment, metadata: {name: clock}, spec: {
      progressDeadlineSeconds: 3, selector: {matchLabels: {app: clock}}, template: {
        metadata: {labels: {app: clock}}, spec: {containers: [{name: main, image: never-ready}]}}}})");
  ASSERT_TRUE(eventually([&] { return cluster.get(kinds::deployment, "clock").is("Stalled"); }));
  EXPECT_EQ(ever_bound("app=train"), 0);
  EXPECT_FALSE(cluster.get(kinds::job, "train")["status"]["runStartTime"].exists());

  admit_all();
  ASSERT_TRUE(runs("train", 2));
  ASSERT_TRUE(eventually([&] { return cluster.get(kinds::deployment, "serve").is("Ready"); }));
  EXPECT_THAT(cluster.history("app=train").created(), SizeIs(2));
  EXPECT_THAT(cluster.history("app=serve").created(), SizeIs(1));
  EXPECT_FALSE(deployments.ever("serve", [](const Object& seen) { return seen.is("Stalled"); }));
}

TEST_F(BehindKueue, ItsDeletionsSpendNoRetry) {
  add_rack("a", 4);
  cluster.start_operator();
  GroupPods train = kueue_pods("train", 3);
  train.spec = gate;
  cluster.apply(train.gang(3, "", "backoffLimit: 0, ") +
                GroupPods{.name = "lone", .spec = gate}.job(1, "backoffLimit: 0, "));
  ASSERT_TRUE(comes_to("", is_gated, 4));
  admit_all();
  ASSERT_TRUE(comes_to("", &Pod::running, 4));

  evict(cluster.pods("app=lone").front());
  evict(cluster.pods("app=train").front());
  ASSERT_TRUE(comes_to("", is_gated, 4));
  admit_all();
  ASSERT_TRUE(comes_to("", &Pod::running, 4));
  finish_pods("");
  for (const char* job : {"train", "lone"}) {
    ASSERT_TRUE(job_becomes(cluster, job, "Complete"));
    EXPECT_EQ(cluster.get(kinds::job, job).count("failed"), 0);
  }
}

TEST_F(BehindKueue, ASuspendedJobsTemplateIsRewrittenForEachAdmission) {
  add_rack("a", 2);
  add_rack("b", 2);
  cluster.start_operator();
  cluster.apply(GroupPods{"train"}.gang(2, "", "suspend: true, backoffLimit: 0, "));
  for (const std::string rack : {"b", "a"}) {
    ASSERT_TRUE(job_becomes(cluster, "train", "Suspended"));
    cluster.patch(kinds::job, "train",
                  "{spec: {suspend: false, template: {metadata: {annotations: {admitted: " + rack +
                      "}}, spec: {nodeSelector: {example.com/rack: " + rack + "}}}}}");
    ASSERT_TRUE(runs("train", 2));
    EXPECT_EQ(racks_of("app=train"), rack + rack);

    // Kueue restores the template at once, without waiting for the pods to end.
    cluster.patch(kinds::job, "train", "{spec: {suspend: true}}");
    cluster.patch_status(kinds::job, "train", "{status: {startTime: null}}");
    cluster.patch(kinds::job, "train",
                  "{spec: {template: {metadata: {annotations: {admitted: null}}, spec: "
                  "{nodeSelector: null}}}}");
    ASSERT_TRUE(comes_to("app=train", holds_node, 0));
  }
  EXPECT_EQ(cluster.get(kinds::job, "train").count("failed"), 0);
}

TEST_F(WaitingGroup, IsNamedWithItsClosestDomainByWhyNodesAndTheMetrics) {
  add_rack("a", 2);
  add_rack("b", 3);
  const Operator stowage = cluster.start_operator();
  cluster.apply(kueue_pods("mpi", 4, on_one_rack).workers(4));
  cluster.apply(GroupPods{"train"}.gang(5, "topology: {required: example.com/rack}, "));
  ASSERT_TRUE(waits("", 9, "example.com/rack=b"));

  EXPECT_THAT(cluster.stowage({"why", "pod/mpi-0"}).out,
              AllOf(HasSubstr("pod group mpi does not fit whole in any one domain"),
                    HasSubstr("only 3 of its 4 pods fit"),
                    HasSubstr("Add or free nodes in example.com/rack=b")));
  EXPECT_THAT(cluster.stowage({"why", "job/train"}).out,
              AllOf(HasSubstr("only 3 of its 5 pods fit"), HasSubstr("example.com/rack=b")));
  EXPECT_THAT(says(0, {"nodes"}),
              HasSubstr("Pod group " + cluster.ns() +
                        "/mpi: 3 of its 4 pods fit in the closest domain, example.com/rack=b."));
  const Object nodes = json_of(0, {"nodes"});
  ASSERT_THAT(nodes["waitingGroups"].items(), SizeIs(2));
  EXPECT_EQ(nodes["waitingGroups"].at(0)["closestDomain"].string(), "example.com/rack=b");

  const auto metric = [&](std::string_view name, Scrape::Labels labels) {
    labels["closest_domain"] = "example.com/rack=b";
    return stowage.metric(name, labels);
  };
  EXPECT_TRUE(
      eventually([&] { return metric("stowage_blocked_group_pods", {}) == 4 + 3 + 5 + 3; }));
  EXPECT_EQ(metric("stowage_blocked_group_demand",
                   {{"kind", "PodGroup"}, {"name", "mpi"}, {"resource", "nvidia.com/gpu"}}),
            32);
  EXPECT_EQ(metric("stowage_blocked_group_pods",
                   {{"kind", "Job"}, {"name", "train"}, {"type", "needed"}}),
            5);
  EXPECT_EQ(metric("stowage_blocked_group_pods", {{"name", "mpi"}, {"type", "fitting"}}), 3);
  // No rack could hold either even if it were empty, and a new node might come in any rack.
  EXPECT_EQ(stowage.metric("stowage_blocked_pods", {{"cause", "gang"}, {"remedy", "other_nodes"}}),
            9);

  remove_pods("app=mpi");
  EXPECT_TRUE(eventually([&] {
    return !stowage.metric("stowage_blocked_group_pods", {{"name", "mpi"}});
  }));
}

TEST_F(WaitingGroup, IsForeseenByPlanAcrossWorkloadsAndFromAPodGroupInTheFile) {
  add_rack("a", 2);
  add_rack("b", 3);
  install_crd(coscheduling_group);
  cluster.start_operator();
  const auto manifests = [](int workers) {
    GroupPods pods = coscheduled_pods("mpi");
    pods.annotations = on_one_rack;
    GroupPods leader = pods;
    leader.name = "leader";
    return pod_group(coscheduling_group, "mpi", fmt::format("minMember: {}", workers + 1)) +
           leader.job(1) + pods.job(workers);
  };
  EXPECT_THAT(says(0, {"plan", "-f", "-"}, manifests(2)),
              AllOf(HasSubstr("on b-0"), Not(HasSubstr("on a-0"))));
  const CommandResult too_large = cluster.stowage({"plan", "-f", "-"}, manifests(3));
  EXPECT_NE(too_large.exit_code, 0);
  EXPECT_THAT(too_large.out,
              AllOf(HasSubstr("pod group mpi"), HasSubstr("only 3 of its 4 pods fit"),
                    HasSubstr("example.com/rack=b"), Not(HasSubstr("+ create"))));
  EXPECT_THAT(cluster.pods(), IsEmpty());
}

}  // namespace
}  // namespace stowage::rig
