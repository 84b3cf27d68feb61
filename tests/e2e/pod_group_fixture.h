#pragma once

#include <fmt/core.h>

#include <set>
#include <string>
#include <vector>

#include "tests/e2e/plugin_fixture.h"

namespace stowage::rig {

inline constexpr Kind coscheduling_group{"scheduling.x-k8s.io/v1alpha1", "PodGroup"};
inline constexpr Kind volcano_group{"scheduling.volcano.sh/v1beta1", "PodGroup"};
inline constexpr const char* all_gpus = "nvidia.com/gpu: 8";
inline constexpr const char* on_one_rack =
    "kueue.x-k8s.io/podset-required-topology: example.com/rack, ";

// Pods that are labelled app=NAME. The texts are members of YAML flow mappings, and each of those
// members but the requests ends with a comma.
struct GroupPods {
  std::string name;
  std::string labels;
  std::string annotations;
  std::string spec;
  std::string scheduler = "stowage";

  [[nodiscard]] std::string metadata() const {
    return fmt::format("labels: {{{}app: {}}}, annotations: {{{}note: none}}", labels, name,
                       annotations);
  }

  [[nodiscard]] std::string pod_spec(const std::string& requests) const {
    return fmt::format(
        "spec: {{{0}schedulerName: {1}, restartPolicy: Never, containers: [{{name: main, image: "
        "member, resources: {{requests: {{{2}}}, limits: {{{2}}}}}}}]}}",
        spec, scheduler, requests);
  }

  // The pod NAME-SUFFIX, as some other operator makes it.
  [[nodiscard]] std::string pod(const std::string& suffix,
                                const std::string& requests = all_gpus) const {
    return fmt::format(
        "---\n{{apiVersion: v1, kind: Pod, metadata: {{name: {0}-{1}, {2}, ownerReferences: "
        "[{{apiVersion: example.com/v1, kind: Run, name: {0}, uid: run-{0}, controller: true}}]}}, "
        "{3}}}\n",
        name, suffix, metadata(), pod_spec(requests));
  }

  [[nodiscard]] std::string workers(int count) const {
    std::string text;
    for (int index = 0; index < count; ++index) {
      text += pod(std::to_string(index));
    }
    return text;
  }

  // A Stowage Job, each of whose pods takes all the GPUs of a node.
  [[nodiscard]] std::string job(int size, const std::string& more = "") const {
    return fmt::format(
        "---\n{{apiVersion: stowage.dev/v1, kind: Job, metadata: {{name: {0}}}, spec: {{{1}"
        "completions: {2}, parallelism: {2}, template: {{metadata: {{{3}}}, {4}}}}}}}\n",
        name, more, size, metadata(), pod_spec(all_gpus));
  }

  [[nodiscard]] std::string gang(int size, const std::string& placement = "",
                                 const std::string& more = "") const {
    return job(size, fmt::format("placement: {{{}gang: true}}, {}", placement, more));
  }
};

[[nodiscard]] inline GroupPods kueue_pods(const std::string& name, int size,
                                          const std::string& annotations = "") {
  return {name, fmt::format("kueue.x-k8s.io/pod-group-name: {}, ", name),
          fmt::format("kueue.x-k8s.io/pod-group-total-count: '{}', {}", size, annotations)};
}

[[nodiscard]] inline std::string pod_group(Kind kind, const std::string& name,
                                           const std::string& spec) {
  return fmt::format(
      "---\n{{apiVersion: {}, kind: PodGroup, metadata: {{name: {}}}, spec: {{{}}}}}\n",
      kind.api_version, name, spec);
}

// Nodes have 8 GPUs, and the letter that a node's name begins with is its rack.
class PodGroupTest : public PluginTest {
 protected:
  PodGroupTest() {
    cluster.apply(
        "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: "
        "20}");
  }

  void add_rack(const std::string& rack, int nodes) {
    cluster.add_nodes(nodes, {.name = rack,
                              .resources = {{"nvidia.com/gpu", "8"}},
                              .labels = {{"example.com/rack", rack}}});
  }

  void install_crd(Kind kind) {
    const std::size_t slash = kind.api_version.find('/');
    cluster.apply(fmt::format(R"(
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {{name: podgroups.{0}}}
      spec:
        group: {0}
        scope: Namespaced
        names: {{kind: PodGroup, plural: podgroups}}
        versions:
          - name: {1}
            served: true
            storage: true
            schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}})",
                              kind.api_version.substr(0, slash),
                              kind.api_version.substr(slash + 1)));
    ASSERT_TRUE(eventually([&] { return cluster.api().serves(kind); }));
  }

  [[nodiscard]] bool comes_to(const std::string& selector, const PodTest& test, int count) {
    return eventually([&] { return cluster.count_pods(selector, test) == count; });
  }
  [[nodiscard]] bool runs(const std::string& app, int count) {
    return comes_to("app=" + app, &Pod::running, count);
  }
  // Whether so many pods come to be unschedulable, with these words in their messages.
  [[nodiscard]] testing::AssertionResult waits(const std::string& selector, int count,
                                               const std::string& words) {
    std::string last;
    const auto says_so = [&](const Pod& pod) {
      last = pod.unschedulable() ? pod.condition("PodScheduled").message : last;
      return pod.active() && pod.unschedulable() && last.find(words) != std::string::npos;
    };
    if (comes_to(selector, says_so, count)) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the last message was: " << last;
  }
  [[nodiscard]] int ever_bound(const std::string& selector) {
    cluster.wait_for_sentinel();
    return cluster.history(selector).ever(&Pod::bound);
  }

  // One letter for each running pod, in order: "aab".
  [[nodiscard]] std::string racks_of(const std::string& selector) {
    std::multiset<char> racks;
    for (const Pod& pod : cluster.pods(selector, &Pod::running)) {
      racks.insert(pod.node().front());
    }
    return {racks.begin(), racks.end()};
  }

  void remove_pods(const std::string& selector) {
    for (const Pod& pod : cluster.pods(selector)) {
      cluster.remove(kinds::pod, pod.name());
    }
  }
  void finish_pods(const std::string& selector) {
    for (const Pod& pod : cluster.pods(selector, &Pod::running)) {
      cluster.finish_pod(pod.name());
    }
  }
};

}  // namespace stowage::rig
