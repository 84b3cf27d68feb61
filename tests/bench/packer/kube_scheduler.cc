#include "tests/bench/packer/kube_scheduler.h"

#include <fmt/core.h>

#include "tests/bench/packer/sample.h"
#include "tests/support/builders.h"

namespace stowage::bench {
namespace {

// The name and the taint of a node that holds one marker pod, and nothing else.
constexpr const char* marker_node = "marker";

Nodes with_marker_node(Nodes nodes) {
  Node node = a_node(marker_node, "pods=1");
  node.taints = {{marker_node, "", TaintEffect::NoSchedule}};
  nodes.push_back(share(std::move(node)));
  return nodes;
}

Shared<Pod> marker_pod(std::size_t number) {
  const NodeTerm term{Selector::of({{"kubernetes.io/hostname", marker_node}})};
  return a_pod(fmt::format("marker-{}", number)).with([&](Pod& pod) {
    pod.constraints =
        Constraints{.tolerations = {{marker_node}}, .required_nodes = NodeTerms{term}};
  });
}

rig::Command command_for(const SchedulerApi& api, KubeScheduler::Scoring scoring) {
  std::string configuration = fmt::format(R"(
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {{kubeconfig: "{}", contentType: application/json, qps: 100000, burst: 100000}}
leaderElection: {{leaderElect: false}}
parallelism: 1
)",
                                          api.kubeconfig());
  if (scoring == KubeScheduler::Scoring::MostAllocated) {
    configuration += fmt::format(R"(percentageOfNodesToScore: 100
profiles:
  - pluginConfig:
      - name: NodeResourcesFit
        args:
          scoringStrategy:
            type: MostAllocated
            resources: [{{name: cpu, weight: 1}}, {{name: memory, weight: 1}}, {{name: {}, weight: 3}}]
)",
                                 gpu);
  }
  // With one pod at a time, more threads would only cost CPU.
  return {{"kube-scheduler", "--secure-port=0",
           "--config=" + rig::scratch_file("scheduler.yaml", configuration)},
          {"GOMAXPROCS=1", "GOGC=800"}};
}

}  // namespace

KubeScheduler::KubeScheduler(const Nodes& nodes, Scoring scoring)
    : api_(with_marker_node(nodes)), process_(command_for(api_, scoring)), marker_(marker_pod(0)) {
  std::ignore = submit(*marker_, false);
}

void KubeScheduler::place(const Pods& pods) {
  if (std::exchange(has_removals_, false)) {
    wait_for_removals();
  }
  for (const Shared<Pod>& pod : pods) {
    if (const std::string node = submit(*pod, true); !node.empty()) {
      placed_[pod->meta.uid] = {pod, node};
    }
  }
}

void KubeScheduler::release(const Assignment& assignment) {
  api_.announce("DELETED", *assignment.pod, assignment.node);
  has_removals_ = true;
}

// kube-scheduler takes in bound and unbound pods on different threads, so a new pod could overtake
// a removal. The next marker fits only once the last one is gone, and that is removed last.
void KubeScheduler::wait_for_removals() {
  api_.announce("DELETED", *marker_, marker_node);
  marker_ = marker_pod(++markers_);
  std::ignore = submit(*marker_, false);
}

std::string KubeScheduler::submit(const Pod& pod, bool accept_refusal) {
  api_.announce("ADDED", pod, "");
  for (int seconds = 0; seconds < 120 && process_.running(); ++seconds) {
    if (const std::optional<std::string> node = api_.await_decision(pod, accept_refusal, 1s)) {
      api_.announce(node->empty() ? "DELETED" : "MODIFIED", pod, *node);
      return *node;
    }
  }
  throw std::runtime_error(fmt::format("kube-scheduler did not decide on {}:\n{}", pod.meta.name,
                                       rig::last_lines(process_.err(), 20)));
}

}  // namespace stowage::bench
