// No framework's controller runs here. Each test makes from the example what that controller would.

#include <map>

#include "tests/e2e/pod_group_fixture.h"

namespace stowage::rig {
namespace {

using Texts = std::map<std::string, std::string>;

Json patched(JsonView base, const Json& patch) {
  return merge_patched(base, JsonDocument(patch.text()).root());
}

Json owners(std::string_view api_version, std::string_view kind, const std::string& name) {
  return Json::array({Json::object({{"apiVersion", api_version},
                                    {"kind", kind},
                                    {"name", name},
                                    {"uid", "uid-" + name},
                                    {"controller", true}})});
}

std::string as_document(const Json& object) { return "---\n" + object.text() + '\n'; }

std::string pod_from(JsonView pod_template, const Json& metadata, const Json& spec = {}) {
  return as_document(patched(
      pod_template,
      Json::object(
          {{"apiVersion", "v1"}, {"kind", "Pod"}, {"metadata", metadata}, {"spec", spec}})));
}

// The Job that JobSet makes of a replicated Job with one replica.
std::string job_from(JsonView replicated, const std::string& set, Texts labels,
                     const Json& spec_patch = Json::object({})) {
  labels["jobset.sigs.k8s.io/jobset-name"] = set;
  labels["jobset.sigs.k8s.io/replicatedjob-name"] = replicated["name"].string();
  labels["jobset.sigs.k8s.io/job-index"] = "0";
  const Json pod = Json::object({{"metadata", Json::object({{"labels", Json::object_of(labels)}})},
                                 {"spec", Json::object({{"subdomain", set}})}});
  const JsonDocument spec(patched(replicated["template"]["spec"], spec_patch).text());
  return as_document(Json::object(
      {{"apiVersion", "batch/v1"},
       {"kind", "Job"},
       {"metadata",
        Json::object({{"name", fmt::format("{}-{}-0", set, replicated["name"].view())},
                      {"ownerReferences", owners("jobset.x-k8s.io/v1alpha2", "JobSet", set)}})},
       {"spec",
        patched(spec.root(), Json::object({{"completionMode", "Indexed"}, {"template", pod}}))}}));
}

// Each example needs three nodes of one rack. There are four nodes, but in two racks.
class GroupExample : public PodGroupTest {
 protected:
  GroupExample() {
    add_rack("a", 2);
    add_rack("b", 2);
  }

  static std::vector<Object> read_example(const std::string& name) {
    return parse_manifests(read_file(source_path("examples/groups/" + name + ".yaml")));
  }

  void expect_start_once_a_rack_holds_it(const std::string& selector, int pods,
                                         const std::string& gpu_selector) {
    ASSERT_TRUE(waits(selector, pods, "in the domain that comes closest"));
    EXPECT_EQ(ever_bound(selector), 0);
    add_rack("c", 3);
    ASSERT_TRUE(comes_to(selector, &Pod::running, pods));
    EXPECT_EQ(racks_of(gpu_selector), "ccc");
  }
};

TEST_F(GroupExample, JobSet) {
  cluster.start_controller_manager({"job"});
  cluster.start_operator();
  const Object set = read_example("jobset").at(0);
  for (const JsonView replicated : set["spec"]["replicatedJobs"].items()) {
    ASSERT_EQ(replicated["replicas"].integer(), 1);
    cluster.apply(job_from(replicated, set.name(), {}));
  }
  expect_start_once_a_rack_holds_it("jobset.sigs.k8s.io/jobset-name=" + set.name(), 4,
                                    "jobset.sigs.k8s.io/replicatedjob-name=workers");
}

TEST_F(GroupExample, KubeflowTrainer) {
  install_crd(coscheduling_group);
  cluster.start_controller_manager({"job"});
  cluster.start_operator();
  const std::vector<Object> example = read_example("kubeflow-trainer");
  const JsonView runtime = example.at(0)["spec"];
  const Object& train_job = example.at(1);
  ASSERT_EQ(train_job["spec"]["runtimeRef"]["name"].string(), example.at(0).name());
  ASSERT_TRUE(runtime["podGroupPolicy"]["coscheduling"].is_object());

  const JsonView trainer = train_job["spec"]["trainer"];
  const std::int64_t nodes = trainer["numNodes"].integer().value_or(0);
  const JsonView replicated = runtime["template"]["spec"]["replicatedJobs"].at(0);
  const Json container =
      patched(replicated["template"]["spec"]["template"]["spec"]["containers"].at(0),
              Json::object({{"resources", trainer["resourcesPerNode"].json()}}));
  const Json pod =
      Json::object({{"spec", Json::object({{"containers", Json::array({container})}})}});
  cluster.apply(pod_group(coscheduling_group, train_job.name(),
                          fmt::format("minMember: {}, scheduleTimeoutSeconds: 60, minResources: "
                                      "{{nvidia.com/gpu: '{}'}}",
                                      nodes, 8 * nodes)));
  cluster.apply(
      job_from(replicated, train_job.name(), {{"scheduling.x-k8s.io/pod-group", train_job.name()}},
               Json::object({{"completions", nodes}, {"parallelism", nodes}, {"template", pod}})));
  expect_start_once_a_rack_holds_it("", 3, "");
}

TEST_F(GroupExample, KubeRay) {
  install_crd(coscheduling_group);
  cluster.start_operator({"--scheduler-name=scheduler-plugins-scheduler"});
  const Object ray = read_example("kuberay").at(0);
  ASSERT_NE(ray.label("ray.io/gang-scheduling-enabled"), "");
  const auto make_pod = [&](JsonView group, const std::string& type, std::int64_t index) {
    const Texts labels{{"ray.io/cluster", ray.name()},
                       {"ray.io/node-type", type},
                       {"scheduling.x-k8s.io/pod-group", ray.name()}};
    cluster.apply(
        pod_from(group["template"],
                 Json::object({{"name", fmt::format("{}-{}-{}", ray.name(), type, index)},
                               {"labels", Json::object_of(labels)},
                               {"ownerReferences", owners("ray.io/v1", "RayCluster", ray.name())}}),
                 Json::object({{"schedulerName", "scheduler-plugins-scheduler"}})));
  };
  const JsonView workers = ray["spec"]["workerGroupSpecs"].at(0);
  const std::int64_t replicas = workers["replicas"].integer().value_or(0);
  cluster.apply(pod_group(coscheduling_group, ray.name(),
                          fmt::format("minMember: {}, minResources: {{nvidia.com/gpu: '{}'}}",
                                      replicas + 1, 8 * replicas)));
  make_pod(ray["spec"]["headGroupSpec"], "head", 0);
  for (std::int64_t index = 0; index < replicas; ++index) {
    make_pod(workers, "worker", index);
  }
  expect_start_once_a_rack_holds_it("", 4, "ray.io/node-type=worker");
}

TEST_F(GroupExample, LeaderWorkerSet) {
  install_crd(volcano_group);
  cluster.start_operator();
  const Object set = read_example("leaderworkerset").at(0);
  const JsonView templates = set["spec"]["leaderWorkerTemplate"];
  const std::int64_t size = templates["size"].integer().value_or(0);
  // A leader belongs to the set's StatefulSet, and its workers to one that has the leader's name.
  for (std::int64_t replica = 0; replica < set["spec"]["replicas"].integer(); ++replica) {
    const std::string leader = fmt::format("{}-{}", set.name(), replica);
    const std::string group = leader + "-5c5fcdfb44";
    for (std::int64_t index = 0; index < size; ++index) {
      const Texts labels{{"leaderworkerset.sigs.k8s.io/name", set.name()},
                         {"leaderworkerset.sigs.k8s.io/group-index", std::to_string(replica)},
                         {"leaderworkerset.sigs.k8s.io/worker-index", std::to_string(index)}};
      cluster.apply(pod_from(
          templates[index == 0 ? "leaderTemplate" : "workerTemplate"],
          Json::object({{"name", index == 0 ? leader : fmt::format("{}-{}", leader, index)},
                        {"labels", Json::object_of(labels)},
                        {"annotations", Json::object({{"scheduling.k8s.io/group-name", group}})},
                        {"ownerReferences",
                         owners("apps/v1", "StatefulSet", index == 0 ? set.name() : leader)}})));
      if (index == 0) {
        cluster.apply(pod_group(
            volcano_group, group,
            fmt::format("minMember: {}, minResources: {{nvidia.com/gpu: '{}'}}", size, 8 * size)));
      }
    }
  }
  ASSERT_TRUE(waits("", 6, "only 2 of its 3 pods fit"));
  EXPECT_EQ(ever_bound(""), 0);
  add_rack("c", 3);
  ASSERT_TRUE(comes_to("", &Pod::running, 3));
  add_rack("d", 3);
  ASSERT_TRUE(comes_to("", &Pod::running, 6));
  const std::string replica = "leaderworkerset.sigs.k8s.io/group-index=";
  EXPECT_THAT((std::vector{racks_of(replica + "0"), racks_of(replica + "1")}),
              testing::UnorderedElementsAre("ccc", "ddd"));
}

}  // namespace
}  // namespace stowage::rig
