// Rollouts to a slow image, with Stowage and with stock side by side, each on nodes of its own.
#include <fmt/core.h>

#include <set>
#include <span>
#include <stdexcept>

#include "tests/bench/scenarios.h"
#include "tests/e2e/rollout_trial.h"
#include "tests/rig/real_node/real_node.h"
#include "tests/rig/webhook.h"

namespace stowage::rig {
namespace {

constexpr Duration simulated_pull = 12s;
constexpr Duration real_pull = 25s;
constexpr Duration longest_rollout = 5min;
constexpr const char* recreate = "strategy: {type: Recreate}";

void require(bool holds, const std::string& what) {
  if (!holds) {
    throw std::runtime_error("gave up waiting until " + what);
  }
}

double in_seconds(Duration span) { return std::chrono::duration<double>(span).count(); }

// One side of a comparison.
struct Entrant {
  std::string side;
  Stock app;
  std::string kind;  // Empty: Stowage's Deployment.

  void apply(Cluster& cluster) const {
    cluster.apply(kind.empty() ? stowage_deployment(app) : app.as_kind(kind));
  }
};

// Stowage's side has a stock kind only if that is a StatefulSet. A label keeps it off the other.
std::vector<Entrant> start_pair(Cluster& cluster, const std::string& name, int nodes,
                                const std::string& kind, const std::function<void(Stock&)>& edit) {
  std::vector<Entrant> pair{{"Stowage", app_with_own_nodes(cluster, name + "-a", nodes),
                             kind == "Deployment" ? "" : kind},
                            {"stock", app_with_own_nodes(cluster, name + "-b", nodes), kind}};
  pair.back().app.pod_labels = "stowage.dev/enabled: 'false'";
  for (Entrant& entrant : pair) {
    edit(entrant.app);
    entrant.apply(cluster);
  }
  for (const Entrant& entrant : pair) {
    require(rolls_out(cluster, entrant.app, longest_rollout), "the first revision runs");
  }
  return pair;
}

Instant release(Cluster& cluster, std::span<Entrant> entrants, const ImageScript& script) {
  const Instant start = cluster.mark();
  for (Entrant& entrant : entrants) {
    cluster.script_image(entrant.app.image = entrant.app.name + ":2", script);
    entrant.apply(cluster);
  }
  return start;
}

void start_stock(Cluster& cluster) {
  cluster.start_controller_manager({"deployment", "replicaset", "statefulset"},
                                   {"--kube-api-qps=10000", "--kube-api-burst=10000"});
  cluster.start_scheduler({"--kube-api-qps=10000", "--kube-api-burst=10000"});
}

Scenario slow_rollout(const std::string& name, const std::string& title, int nodes,
                      const std::string& kind, const std::function<void(Stock&)>& edit) {
  const auto run = [=](const BenchOptions& options, Results& results) {
    for (int repeat = 0; repeat < options.repeats; ++repeat) {
      Cluster cluster;
      start_stock(cluster);
      start_with_webhook(cluster);
      std::vector<Entrant> pair = start_pair(cluster, name, nodes, kind, edit);
      // The sides take turns, or each would also wait for the API server to serve the other.
      for (Entrant& entrant : pair) {
        const Instant start = release(cluster, {&entrant, 1}, {.pull_time = simulated_pull});
        require(rolls_out(cluster, entrant.app, longest_rollout), "the rollout ends");
        const RolloutFigures figures = figures_of(cluster, entrant.app, start);
        results.add(title + ", time in pulls", entrant.side,
                    in_seconds(figures.took.value()) / in_seconds(simulated_pull));
        results.add(title + ", seconds short of a replica", entrant.side,
                    in_seconds(figures.short_of_replicas));
        results.add(title + ", downloads", entrant.side, figures.downloads);
      }
    }
  };
  return {name, 1, run};
}

void mistyped_tag(const BenchOptions& /*options*/, Results& results) {
  Cluster cluster;
  start_stock(cluster);
  cluster.start_operator({"--image-error-grace=2s"});
  for (const auto& [name, strategy] :
       {std::pair{"recreate", recreate}, {"rolling", one_at_a_time}}) {
    std::vector<Entrant> pair = start_pair(cluster, name, 6, "Deployment",
                                           [spec = strategy](Stock& app) { app.spec = spec; });
    const Instant start = release(cluster, pair, {.pull_error = PullError::NotFound});
    const Stock& ours = pair.front().app;
    require(eventually([&] {
              const Condition progressing =
                  cluster.get(kinds::deployment, ours.name).condition("Progressing");
              return progressing.status == "False" &&
                     progressing.message.find(ours.image) != std::string::npos &&
                     figures_of(cluster, pair.back().app, start).downloads > 0;
            }),
            "the rollout reads as failed and names the image");
    for (const Entrant& entrant : pair) {
      results.add(fmt::format("A mistyped tag, {}, pods stopped", name), entrant.side,
                  figures_of(cluster, entrant.app, start).stopped);
    }
  }
}

// Twelve Deployments of several sizes take turns to roll out. Returns the nodes in use at the end.
int roll_out_small_images(Cluster& cluster, const std::string& kind) {
  cluster.add_nodes(60, {.name = "node"});
  std::vector<Entrant> apps;
  for (int number = 0; number < 12; ++number) {
    const std::string name = fmt::format("app{}", number);
    apps.push_back({.app = {.name = name,
                            .replicas = 8 + 3 * (number % 5),
                            .cpu = fmt::format("{}m", 250 + 150 * (number % 7))},
                    .kind = kind});
  }
  for (const char* tag : {":1", ":2"}) {
    for (Entrant& entrant : apps) {
      cluster.script_image(entrant.app.image = entrant.app.name + tag, {.pull_time = 100ms});
      entrant.apply(cluster);
      require(rolls_out(cluster, entrant.app, longest_rollout), "the rollout ends");
    }
  }
  std::set<std::string> nodes;
  for (const Pod& pod : cluster.pods("app", &Pod::active)) {
    nodes.insert(pod.node());
  }
  return static_cast<int>(nodes.size());
}

void small_images(const BenchOptions& options, Results& results) {
  const std::string measure = "Small images, nodes in use after 12 rollouts";
  Cluster cluster;
  for (int repeat = 0; repeat < options.repeats; ++repeat) {
    for (const bool ahead : {true, false}) {
      cluster.start_operator({fmt::format("--pull-ahead={}", ahead)});
      results.add(measure, ahead ? "Stowage" : "Stowage, not pulling ahead",
                  roll_out_small_images(cluster, ""));
      cluster.reset();
    }
  }
  start_stock(cluster);
  results.add(measure, "stock", roll_out_small_images(cluster, "Deployment"));

  cluster.start_operator();
  std::vector<Entrant> pair =
      start_pair(cluster, "known", 6, "Deployment", [](Stock& app) { app.spec = one_at_a_time; });
  for (const Object& node : cluster.list(kinds::node, "pool=known-a")) {
    list_image(cluster, node.name(), "known-a:2", 20);
  }
  cluster.wait_for_sentinel();
  release(cluster, pair, {});
  require(rolls_out(cluster, pair.front().app), "the rollout ends");
  results.add("Small images that the nodes list, pull pods", "Stowage",
              static_cast<double>(cluster.history(pull_pod_selector).created().size()));
}

// The sides take turns, since the node pulls one image at a time.
void measure_recreate_on_real_node(Results& results) {
  Cluster cluster(RealNode::enter_private_network());
  cluster.start_controller_manager(
      {"deployment", "replicaset", "serviceaccount", "root-ca-cert-publisher"});
  cluster.start_scheduler();
  Registry registry;
  const RealNode node(cluster);
  cluster.start_operator();
  const std::string first = registry.push("app:1");
  for (Entrant entrant :
       {Entrant{"Stowage", {.name = "ours"}}, Entrant{"stock", {.name = "theirs"}, "Deployment"}}) {
    entrant.app.image = first;
    entrant.app.spec = recreate;
    entrant.apply(cluster);
    require(rolls_out(cluster, entrant.app, longest_rollout), "the first revision runs");
    entrant.app.image = registry.push(entrant.app.name + ":2", real_pull);
    const Instant start = cluster.mark();
    entrant.apply(cluster);
    require(rolls_out(cluster, entrant.app, longest_rollout), "the rollout ends");
    results.add("Recreate on a real node, seconds down", entrant.side,
                in_seconds(figures_of(cluster, entrant.app, start).short_of_replicas));
  }
}

// It leaves this thread in a network of its own, so it runs last and only once.
void real_node(const BenchOptions& /*options*/, Results& results) {
  if (RealNode::obstacle().empty()) {
    measure_recreate_on_real_node(results);
  } else {
    fmt::print(stderr, "skipped: {}\n", RealNode::obstacle());
  }
}

std::vector<Scenario> pull_scenarios() {
  return {slow_rollout("full-nodes", "6 replicas on 6 full nodes", 6, "Deployment",
                       [](Stock& app) { app.spec = one_at_a_time; }),
          slow_rollout("stateful", "The same as a StatefulSet", 6, "StatefulSet", [](Stock&) {}),
          slow_rollout("surge", "100 replicas at 25% surge", 40, "Deployment",
                       [](Stock& app) {
                         app.replicas = 100;
                         app.cpu = "1";
                       }),
          {"typo", 1, mistyped_tag},
          {"small", 3, small_images},
          {"real-node", 1, real_node}};
}

}  // namespace
}  // namespace stowage::rig

int main(int argc, char** argv) {
  return stowage::rig::run_scenarios(stowage::rig::pull_scenarios(), {argv + 1, argv + argc});
}
