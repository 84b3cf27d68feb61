#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "tests/e2e/plugin_fixture.h"

namespace stowage::rig {

// A Deployment whose pods take GPUs, and are labelled app=NAME and tier=service.
struct GpuService {
  std::string name;
  int replicas = 1;
  int gpus = 1;
  std::string spec;         // More members of its spec, in YAML's flow style.
  std::string annotations;  // Of its pods.
  std::string pod_spec;
  Kind kind = kinds::deployment;

  [[nodiscard]] std::string manifest() const {
    return fmt::format(
        "---\n{{apiVersion: {0}, kind: Deployment, metadata: {{name: {1}}}, spec: {{replicas: {2}, "
        "selector: {{matchLabels: {{app: {1}}}}}, template: {{metadata: {{labels: {{app: {1}, "
        "tier: service}}, annotations: {{{5}}}}}, spec: {{containers: [{{name: main, image: "
        "'{1}:1', resources: {{requests: {{cpu: 500m}}, limits: {{nvidia.com/gpu: {3}}}}}}}], "
        "{6}}}}}, {4}}}}}\n",
        kind.api_version, name, replicas, gpus, spec, annotations, pod_spec);
  }
};

inline constexpr std::string_view all_services = "tier=service";
inline constexpr const char* do_not_disrupt = "karpenter.sh/do-not-disrupt: 'true'";

class RepackTest : public PluginTest {
 protected:
  void add_gpu_node(const std::string& name) {
    cluster.add_node({.name = name, .cpu = "8", .resources = {{"nvidia.com/gpu", "4"}}});
  }

  // Gives each pod a new node of 4 GPUs to itself: n0, n1 and so on. The nodes stay cordoned until
  // `open_nodes`, so an operator that repacks finds nothing to do meanwhile.
  void scatter(GpuService service) {
    const int replicas = service.replicas;
    for (service.replicas = 1; service.replicas <= replicas; ++service.replicas) {
      const std::string node = fmt::format("n{}", nodes_++);
      add_gpu_node(node);
      cluster.apply(service.manifest());
      ASSERT_TRUE(eventually([&] {
        return cluster.count_pods("app=" + service.name, &Pod::ready) == service.replicas;
      }));
      cluster.patch(kinds::node, node, "spec: {unschedulable: true}");
      cluster.wait_for_sentinel();
    }
  }

  // A revision must be proven before its pods move.
  void open_nodes() {
    ASSERT_TRUE(eventually([&] {
      return std::ranges::all_of(cluster.list(kinds::deployment), [](const Object& deployment) {
        const JsonView rollout = deployment["status"]["rollout"];
        return rollout["provenRevision"].view() == rollout["revision"].view();
      });
    }));
    start = cluster.mark();
    for (int i = 0; i < nodes_; ++i) {
      cluster.patch(kinds::node, fmt::format("n{}", i), "spec: {unschedulable: false}");
    }
  }

  [[nodiscard]] std::set<std::string> nodes_of(std::string_view selector) {
    std::set<std::string> nodes;
    for (const Pod& pod : cluster.pods(selector)) {
      // A move ends when its old pod has, which is a moment before the kubelet removes that.
      if (!pod.finished()) {
        nodes.insert(pod.node());
      }
    }
    return nodes;
  }

  [[nodiscard]] static bool counts_moves(const Operator& stowage, const char* outcome, int moves) {
    return eventually(
        [&] {
          return stowage.metric("stowage_repack_moves_total", {{"outcome", outcome}}) == moves;
        },
        90s);
  }

  // The gauge appears when a search ends, so a new process shows that it has searched.
  [[nodiscard]] static bool finds_freeable(const Operator& stowage, int nodes) {
    return eventually([&] { return stowage.metric("stowage_repack_freeable_nodes") == nodes; });
  }

  [[nodiscard]] std::string event_on(const std::string& name, const std::string& reason) {
    std::string text;
    EXPECT_TRUE(eventually([&] {
      for (const Object& event : cluster.events(name, reason)) {
        if (event.ns() == cluster.ns()) {
          text = event["type"].string() + ": " + event["message"].string();
        }
      }
      return !text.empty();
    })) << reason;
    return text;
  }

  Instant start;  // NOLINT(*-non-private-member-variables-in-classes,*-identifier-naming)

 private:
  int nodes_ = 0;
};

}  // namespace stowage::rig
