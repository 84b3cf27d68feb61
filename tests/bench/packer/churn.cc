// Nodes in use, GPUs stranded and pods moved while services come, go and scale.
//
//   packing_churn [--nodes=160] [--seeds=5] [--first-seed=1] [--tick-seconds=300]
//                 [--move-seconds=30] [--only=SCHEDULER]

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <memory>

#include "model/repack.h"
#include "tests/bench/packer/kube_scheduler.h"
#include "tests/bench/packer/options.h"
#include "tests/bench/packer/repacker.h"
#include "tests/bench/packer/services.h"
#include "tests/packer/world.h"

namespace stowage::bench {
namespace {

constexpr std::size_t ticks = 1000;
// Readings are taken once the number of pods has levelled off.
constexpr std::size_t ticks_before_readings = 500;
constexpr std::size_t ticks_a_reading = 20;

Nodes fleet(std::size_t size, bool with_gpus) {
  Nodes nodes(size);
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
  std::size_t moves = 0;

  void add(const Nodes& nodes, const Contender& contender) {
    std::map<std::string, Resources> used = contender.used();
    ++count;
    nodes_in_use += static_cast<double>(used.size());
    for (const Shared<Node>& node : nodes) {
      const auto free = [&](std::string_view name) {
        return node->allocatable[name] - used[node->meta.name][name];
      };
      if (std::min({free(gpu), free("cpu"), free("memory")}) < 0) {
        throw std::runtime_error(node->meta.name + " is overcommitted");
      }
      const Amount usable = std::min(
          {free(gpu), free("cpu") / Services::cpu_a_gpu, free("memory") / Services::memory_a_gpu});
      stranded_gpus += static_cast<double>(free(gpu) - usable);
    }
  }

  void print(std::string_view name, std::size_t seeds) const {
    fmt::print("| {} | {:.2f} | {:.1f} | {} | {} |\n", name, nodes_in_use / count,
               stranded_gpus / count, moves / seeds, refused);
    std::ignore = std::fflush(stdout);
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
  readings.moves += contender.moves();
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

std::vector<ChurnEntrant> churn_entrants(const PackingOptions& options) {
  const Repacker::Pace pace{std::chrono::seconds(options.tick_seconds),
                            std::chrono::seconds(options.move_seconds)};
  return {{"Stowage", [](const Nodes& nodes) { return std::make_unique<StowagePacker>(nodes); }},
          {"Stowage with `--repack=consolidate`",
           [=](const Nodes& nodes) {
             return std::make_unique<Repacker>(nodes, RepackMode::Consolidate, pace);
           }},
          {"MostAllocated", [](const Nodes& nodes) {
             return std::make_unique<KubeScheduler>(nodes, KubeScheduler::Scoring::MostAllocated);
           }}};
}

void compare_churn(std::size_t gpu_percent, const PackingOptions& options) {
  const Nodes nodes = fleet(options.nodes, gpu_percent > 0);
  fmt::print(
      "\n{}% of services ask for GPUs.\n\n| Scheduler | Nodes in use | GPUs stranded | Moves in a "
      "run | Pods refused |\n|---|---|---|---|---|\n",
      gpu_percent);
  for (const ChurnEntrant& entrant : churn_entrants(options)) {
    if (!options.includes(entrant.name)) {
      continue;
    }
    Readings readings;
    for (std::size_t i = 0; i < options.seeds; ++i) {
      follow({options.first_seed + i, gpu_percent}, nodes, *entrant.start(nodes), readings);
    }
    readings.print(entrant.name, options.seeds);
  }
  constexpr std::string_view fresh_name = "A fresh packing of the same pods";
  if (options.includes(fresh_name)) {
    Readings fresh;
    std::size_t changed = 0;
    for (std::size_t i = 0; i < options.seeds; ++i) {
      changed += pack_afresh({options.first_seed + i, gpu_percent}, nodes, fresh);
    }
    fresh.print(fresh_name, options.seeds);
    fmt::print("\nIn a run, {} pods arrive or leave.\n", changed / options.seeds);
  }
}

Nodes nodes_of_four_gpus(std::size_t count) {
  Nodes nodes(count);
  for (std::size_t i = 0; i < count; ++i) {
    nodes[i] = share(numbered_node(i, {{"cpu", 32'000}, {"memory", 128 * gibibyte}, {gpu, 4}}));
  }
  return nodes;
}

PodBuilder one_gpu_service(const Node& node) {
  return a_replica("on-" + node.meta.name, 0).requests("cpu=4 memory=16Gi nvidia.com/gpu=1");
}

void unblock_a_gang() {
  const Nodes nodes = nodes_of_four_gpus(6);
  Repacker repacker(nodes, RepackMode::Unblock, {});
  for (const Shared<Node>& node : nodes) {
    repacker.run_on(node->meta.name, one_gpu_service(*node));
  }
  std::vector<PendingPod> gang(2);
  for (std::size_t i = 0; i < gang.size(); ++i) {
    const Shared<Pod> pod = a_pod(fmt::format("worker-{}", i))
                                .requests("cpu=16 memory=64Gi nvidia.com/gpu=4")
                                .owned_by(Kind::Job, meta_named("training"));
    gang[i] = {pod, Strategy::Pack,
               PodGroup{pod->meta.controller->uid, gang.size(), pod->meta.created}};
  }
  repacker.submit_group(gang);
  const auto has_started = [&] { return repacker.placed().contains(gang[0].pod->meta.uid); };
  for (std::size_t tick = 0; tick < ticks && !has_started(); ++tick) {
    repacker.between_ticks();
  }
  fmt::print(
      "Six nodes of 4 GPUs hold one 1-GPU service each, and a gang needs two whole nodes: it {} "
      "after {} moves.\n",
      has_started() ? "starts" : "still waits", repacker.moves());
}

void consolidate_around_a_pinned_pod() {
  const Nodes nodes = nodes_of_four_gpus(8);
  Repacker repacker(nodes, RepackMode::Consolidate, {});
  for (const Shared<Node>& node : nodes) {
    PodBuilder pod = one_gpu_service(*node);
    repacker.run_on(node->meta.name,
                    node == nodes[5] ? pod.annotation(do_not_disrupt_annotation, "true") : pod);
  }
  const auto moves_in = [&](Duration time) {
    const std::size_t before = repacker.moves();
    for (; time > 0s; time -= Repacker::Pace().tick) {
      repacker.between_ticks();
    }
    return repacker.moves() - before;
  };
  const std::size_t at_first = moves_in(1h);
  const std::size_t in_use = repacker.used().size();
  fmt::print(
      "Eight such nodes, with one pod pinned: {} nodes after {} moves in the first hour, and {} "
      "moves in the next day.\n",
      in_use, at_first, moves_in(24h));
}

}  // namespace
}  // namespace stowage::bench

int main(int argc, char** argv) try {
  const auto options = stowage::bench::parse_packing_options(
      {argv + 1, argv + argc},
      {.nodes = 160, .seeds = 5, .first_seed = 1, .tick_seconds = 300, .move_seconds = 30},
      "packing_churn [--nodes=N] [--seeds=N] [--first-seed=N] [--tick-seconds=N] "
      "[--move-seconds=N] [--only=SCHEDULER]");
  stowage::bench::unblock_a_gang();
  stowage::bench::consolidate_around_a_pinned_pod();
  stowage::bench::compare_churn(10, options);
  stowage::bench::compare_churn(0, options);
} catch (const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return 1;
}
