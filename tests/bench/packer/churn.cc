// Nodes in use and GPUs stranded while services come, go and scale.
//
//   packing_churn [SEEDS]

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <memory>

#include "model/text.h"
#include "tests/bench/packer/kube_scheduler.h"
#include "tests/bench/packer/services.h"

namespace stowage::bench {
namespace {

constexpr std::size_t ticks = 1000;
// Readings are taken once the number of pods has levelled off.
constexpr std::size_t ticks_before_readings = 500;
constexpr std::size_t ticks_a_reading = 20;

Nodes fleet(bool with_gpus) {
  Nodes nodes(160);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    nodes[i] = share(numbered_node(
        i, {{"cpu", 48'000}, {"memory", 192 * gibibyte}, {gpu, with_gpus && i % 4 == 3 ? 8 : 0}}));
  }
  return nodes;
}

// Sums over the readings of all seeds.
struct Readings {
  double count = 0;
  double nodes_in_use = 0;
  double stranded_gpus = 0;  // Free, but without the CPU or memory for a pod to use them.
  std::size_t refused = 0;

  void add(const Nodes& nodes, const Contender& contender) {
    std::map<std::string, Resources> used = contender.used();
    ++count;
    nodes_in_use += static_cast<double>(used.size());
    for (const Shared<Node>& node : nodes) {
      const auto free = [&](std::string_view name) {
        return node->allocatable[name] - used[node->meta.name][name];
      };
      const Amount usable = std::min(
          {free(gpu), free("cpu") / Services::cpu_a_gpu, free("memory") / Services::memory_a_gpu});
      stranded_gpus += static_cast<double>(free(gpu) - usable);
    }
  }

  void print(std::string_view name) const {
    fmt::print("| {} | {:.1f} | {:.1f} | {} |\n", name, nodes_in_use / count, stranded_gpus / count,
               refused);
  }
};

// Returns how many of the pods were refused.
std::size_t offer(Contender& contender, const Pods& pods) {
  const std::size_t before = contender.placed().size();
  contender.place(pods);
  return before + pods.size() - contender.placed().size();
}

bool is_reading(std::size_t tick) {
  return tick > ticks_before_readings && tick % ticks_a_reading == 0;
}

void follow(Services services, const Nodes& nodes, Contender& contender, Readings& readings) {
  for (std::size_t tick = 1; tick <= ticks; ++tick) {
    const Services::Changes changes = services.tick();
    for (const Shared<Pod>& pod : changes.leaving) {
      contender.remove(*pod);
    }
    readings.refused += offer(contender, changes.arriving);
    contender.between_ticks();
    if (is_reading(tick)) {
      readings.add(nodes, contender);
    }
  }
}

// At each reading, Stowage packs the pods of that moment onto empty nodes, as one batch. Returns
// how many pods arrived or left.
std::size_t pack_afresh(Services services, const Nodes& nodes, Readings& readings) {
  std::size_t changed = 0;
  for (std::size_t tick = 1; tick <= ticks; ++tick) {
    const Services::Changes changes = services.tick();
    changed += changes.arriving.size() + changes.leaving.size();
    if (is_reading(tick)) {
      StowagePacker fresh(nodes);
      readings.refused += offer(fresh, services.pods());
      readings.add(nodes, fresh);
    }
  }
  return changed;
}

struct ChurnEntrant {
  std::string name;
  std::function<std::unique_ptr<Contender>(const Nodes&)> start;
};

std::vector<ChurnEntrant> churn_entrants() {
  return {{"Stowage", [](const Nodes& nodes) { return std::make_unique<StowagePacker>(nodes); }},
          {"MostAllocated", [](const Nodes& nodes) {
             return std::make_unique<KubeScheduler>(nodes, KubeScheduler::Scoring::MostAllocated);
           }}};
}

void compare_churn(std::size_t gpu_percent, std::uint64_t seeds) {
  const Nodes nodes = fleet(gpu_percent > 0);
  fmt::print(
      "\n{}% of services ask for GPUs.\n\n| Scheduler | Nodes in use | GPUs stranded | Pods "
      "refused |\n|---|---|---|---|\n",
      gpu_percent);
  for (const ChurnEntrant& entrant : churn_entrants()) {
    Readings readings;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      follow({seed, gpu_percent}, nodes, *entrant.start(nodes), readings);
    }
    readings.print(entrant.name);
  }
  Readings fresh;
  std::size_t changed = 0;
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    changed += pack_afresh({seed, gpu_percent}, nodes, fresh);
  }
  fresh.print("A fresh packing of the same pods");
  fmt::print("\nIn a run, {} pods arrive or leave.\n", changed / seeds);
}

}  // namespace
}  // namespace stowage::bench

int main(int argc, char** argv) try {
  const std::int64_t seeds = argc > 1 ? stowage::parse_integer(argv[1]).value_or(0) : 5;
  if (seeds <= 0) {
    throw std::runtime_error("usage: packing_churn [SEEDS]");
  }
  stowage::bench::compare_churn(10, static_cast<std::uint64_t>(seeds));
  stowage::bench::compare_churn(0, static_cast<std::uint64_t>(seeds));
} catch (const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return 1;
}
