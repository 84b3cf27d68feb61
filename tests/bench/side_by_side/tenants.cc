#include "tests/bench/side_by_side/tenants.h"

#include <fmt/core.h>

#include <functional>
#include <thread>
#include <utility>

#include "tests/bench/side_by_side/trial.h"
#include "tests/rig/tenant_webhook.h"

namespace stowage::rig {
namespace {

// The tries are spread out, so that they meet the noise at different points of its rhythm.
// `counts` is asked after each, and a try that came after the noise is left out.
void time_quiet_pods(
    Trial& trial, const BenchOptions& options, std::string_view measure, std::string_view side,
    Results& results, const std::function<bool()>& counts = [] { return true; }) {
  int counted = 0;
  for (int i = 0; i < options.repeats; ++i) {
    std::this_thread::sleep_for(700ms);
    const double seconds = trial.place_deployment(trial.cluster().ns(), 3);
    if (counts()) {
      results.add(measure, side, seconds);
      ++counted;
    }
  }
  if (counted < options.repeats) {
    fmt::print(stderr, "  {}: only {} of {} tries met the noise\n", measure, counted,
               options.repeats);
  }
}

struct WebhookNoise {
  std::string_view name;
  WebhookScript script;
  int workloads = 0;
};

void beside_webhook(Trial& trial, const WebhookNoise& noise, const BenchOptions& options,
                    Results& results) {
  Cluster& cluster = trial.cluster();
  const Contender stowage(cluster, Side::Stowage, {.binary = options.binary});
  const std::string measure = fmt::format("3 pods beside {}: s", noise.name);
  time_quiet_pods(trial, options, measure, "alone", results);

  const std::string ns = cluster.add_namespace();
  auto script = noise.script;
  script.namespaces = {ns};
  const TenantWebhook webhook(cluster, script);
  for (int i = 0; i < noise.workloads; ++i) {
    trial.add_deployment(ns, 60);
  }
  time_quiet_pods(
      trial, options, measure, "beside it", results, [&, seen = webhook.received()]() mutable {
        const int received = webhook.received();
        return std::exchange(seen, received) < received || webhook.answered() < received;
      });
  cluster.api().must("DELETE", cluster.api().path(kinds::deployment, ns));
}

void beside_scale_down(Trial& trial, const BenchOptions& options, Results& results) {
  Cluster& cluster = trial.cluster();
  const Contender stowage(cluster, Side::Stowage, {.latency = 30ms, .binary = options.binary});
  const int pods = options.scaled(10'000);
  const std::string measure =
      fmt::format("3 pods beside a scale-down of {}, with 30 ms added: s", pods);
  const std::string ns = cluster.add_namespace();
  trial.place_deployment(ns, pods);
  time_quiet_pods(trial, options, measure, "alone", results);

  cluster.scale(kinds::deployment,
                ns + '/' + cluster.api().list(kinds::deployment, ns).at(0).name(), 0);
  time_quiet_pods(trial, options, measure, "beside it", results, [&] {
    return cluster.api().list(kinds::deployment, ns).at(0).count("replicas") > 0;
  });
}

}  // namespace

void measure_tenants(const BenchOptions& options, Results& results) {
  Trial trial(Side::Stowage, {.nodes = 110});
  beside_webhook(trial, {"a webhook that answers 429", {.denies_with = 429}, 20}, options, results);
  beside_webhook(trial, {"a webhook that takes 5 s", {.delay = 5s}, 10}, options, results);
  beside_scale_down(trial, options, results);
}

}  // namespace stowage::rig
