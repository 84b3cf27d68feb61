// How long the search for moves holds the event loop, in a cluster with 30 pods for each node.
//
//   repack_speed [--nodes=5000] [--only=SCENARIO]
//
// Times are the thread's CPU time, so that other work on the machine does not count.

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <functional>

#include "packer/repack/repack_search.h"
#include "tests/bench/packer/options.h"
#include "tests/bench/packer/sample.h"
#include "tests/packer/world.h"

namespace stowage::bench {
namespace {

constexpr const char* rack_key = "example.com/rack";
constexpr std::size_t nodes_a_rack = 40;

template <class Work>
double cpu_ms_of(Work work) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
  };
  const double start = now();
  work();
  return now() - start;
}

Constraints spread_and_anti_affinity(const std::string& app) {
  return {.anti_affinity = {{near_app(app, hostname_key)}}, .spread = {spread_app(app, zone_key)}};
}

// Deployments of 50 replicas, of which a quarter have zone spread and anti-affinity.
std::vector<Shared<Pod>> running_pods(std::size_t count) {
  constexpr int replicas = 50;
  std::mt19937_64 random(1);
  std::vector<Shared<Pod>> pods;
  for (std::size_t number = 0; pods.size() < count; ++number) {
    const std::string app = fmt::format("app-{:04}", number);
    const Resources requests = mixed_requests(random);
    const Constraints rules = number % 4 == 0 ? spread_and_anti_affinity(app) : Constraints();
    for (int i = 0; i < replicas; ++i) {
      pods.push_back(a_replica(app, 1000 + i).requests("").with([&](Pod& pod) {
        pod.requests.resources += requests;
        pod.constraints = rules;
      }));
    }
  }
  return pods;
}

void fill(Cluster& cluster, std::size_t nodes, Strategy strategy) {
  for (std::size_t i = 0; i < nodes; ++i) {
    Node node = numbered_node(i, {{"cpu", 48'000}, {"memory", 192 * gibibyte}});
    node.meta.labels.set(zone_key, fmt::format("zone-{}", i / nodes_a_rack % 3));
    node.meta.labels.set(rack_key, fmt::format("rack-{}", i / nodes_a_rack));
    cluster.set(share(std::move(node)));
  }
  Scheduler scheduler(cluster);
  for (const Shared<Pod>& pod : running_pods(30 * nodes)) {
    scheduler.set({pod, strategy});
  }
  for (const Assignment& assignment : pack_all(scheduler).assignments) {
    Pod pod = *assignment.pod;
    pod.node = assignment.node;
    const Shared<Pod> bound = share(std::move(pod));
    cluster.set_assigned_pod(bound->node, {bound->meta.uid, bound->requests, bound});
  }
}

using Waiting = std::vector<std::vector<PendingPod>>;

// As many as the operator takes into one search.
Waiting lone_pods() {
  Waiting waiting(64);
  for (std::size_t i = 0; i < waiting.size(); ++i) {
    const std::string app = fmt::format("waiting-{}", i);
    const Constraints rules = i % 4 == 0 ? spread_and_anti_affinity(app) : Constraints();
    waiting[i] = {{a_replica(app, 0).requests("cpu=40 memory=64Gi").with(constrained(rules))}};
  }
  return waiting;
}

// A launcher and its workers, which keep apart.
Waiting group_of(std::size_t size, const Topology& topology) {
  std::vector<PendingPod> members(size);
  for (std::size_t i = 0; i < size; ++i) {
    const Shared<Pod> pod =
        a_pod(fmt::format("member-{:03}", i))
            .requests(i == 0 ? "cpu=30 memory=32Gi" : "cpu=24 memory=64Gi")
            .label("app", "training")
            .owned_by(Kind::Job, meta_named("training"))
            .with(constrained({.anti_affinity = {{near_app("training", hostname_key)}}}));
    members[i] = {pod, Strategy::Pack, PodGroup{pod->meta.controller->uid, size, pod->meta.created},
                  topology};
  }
  return {members};
}

Mobility start_first(const Pod& /*pod*/) { return {MoveOrder::StartFirst}; }

// A hard spread rule often has no room for one more replica, so most such pods can't start first.
Mobility evict_first_if_spread(const Pod& pod) {
  return {pod.constraints->spread.empty() ? MoveOrder::StartFirst : MoveOrder::EvictFirst};
}

void measure(const std::string& scenario, const Cluster& cluster, Waiting waiting,
             const PackingOptions& options, const MobilityTest& mobility = evict_first_if_spread) {
  if (!options.includes(scenario)) {
    return;
  }
  RepackSearch search(cluster, {.mobility = mobility, .waiting = std::move(waiting)});
  double pass_ms = 0;
  double longest_slice_ms = 0;
  for (bool is_over = false; !is_over;) {
    const double slice_ms = cpu_ms_of([&] { is_over = search.advance(); });
    pass_ms += slice_ms;
    longest_slice_ms = std::max(longest_slice_ms, slice_ms);
  }
  double longest_check_ms = 0;
  std::size_t emptied = 0;
  std::size_t admitted = 0;
  std::size_t most_moves = 0;
  for (const RepackPlan& plan : search.plans()) {
    bool holds = false;
    longest_check_ms = std::max(longest_check_ms,
                                cpu_ms_of([&] { holds = still_holds(plan, cluster, mobility); }));
    const auto* pods = std::get_if<AdmittedPods>(&plan.gain);
    emptied += holds && pods == nullptr ? 1U : 0U;
    admitted += holds && pods != nullptr ? pods->size() : 0U;
    most_moves = std::max(most_moves, plan.moves.size());
  }
  fmt::print("| {} | {} | {} | {} | {:.0f} | {:.1f} | {:.1f} |\n", scenario, admitted, emptied,
             most_moves, longest_slice_ms, longest_check_ms, pass_ms / 1000);
  std::ignore = std::fflush(stdout);
}

void measure_all(const PackingOptions& options) {
  fmt::print(
      "| Cluster | Pods admitted | Nodes emptied | Moves in the largest plan | Longest slice, ms | "
      "Longest check of a plan, ms | Whole search, s |\n|---|---|---|---|---|---|---|\n");
  if (options.includes("Packed")) {
    Cluster packed;
    fill(packed, options.nodes, Strategy::Pack);
    measure("Packed", packed, {}, options);
  }
  Cluster spread;
  fill(spread, options.nodes, Strategy::Spread);
  measure("Spread evenly", spread, {}, options);
  measure("Spread, and most moves break a rule", spread, {}, options, start_first);
  measure("Spread, with 64 waiting pods", spread, lone_pods(), options);
  measure("Spread, with a waiting group of 64", spread, group_of(64, {}), options);
  measure("Spread, with a waiting group of 1,000", spread, group_of(1000, {}), options);
  measure("Spread, with a waiting group of 16 for one rack", spread,
          group_of(16, {.required = rack_key}), options);
}

}  // namespace
}  // namespace stowage::bench

int main(int argc, char** argv) try {
  stowage::bench::measure_all(stowage::bench::parse_packing_options(
      {argv + 1, argv + argc}, {.nodes = 5000}, "repack_speed [--nodes=N] [--only=SCENARIO]"));
} catch (const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return 1;
}
