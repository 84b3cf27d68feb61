// How few nodes the packer needs, with the settings that ship.
//
//   packing_quality [FOLDER]
//
// FOLDER holds vector bin-packing instances (*.vbp) and their optima.tsv.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>

#include "tests/bench/packer/kube_scheduler.h"
#include "tests/bench/packer/sample.h"

namespace stowage::bench {
namespace {

struct Batch {
  Resources node;
  std::vector<Resources> pods;
};

struct Packed {
  double nodes = 0;
  double total_ms = 0;
  double longest_slice_ms = 0;
};

Packed by_stowage(const Batch& batch) {
  Cluster cluster;
  Scheduler scheduler(cluster);
  for (std::size_t i = 0; i < batch.pods.size(); ++i) {
    cluster.set(share(numbered_node(i, batch.node)));
    scheduler.set({numbered_pod(i, batch.pods[i])});
  }
  const auto start = std::chrono::steady_clock::now();
  const Outcome outcome = pack_all(scheduler);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  if (outcome.assignments.size() != batch.pods.size()) {
    throw std::runtime_error("not every pod was placed");
  }
  return {count_in_use(use_of(cluster)), time.count(), outcome.longest_slice_ms};
}

// Empty nodes are alike, so a quarter as many as there are pods are enough, and quicker to score.
double by_most_allocated(const Batch& batch) {
  Nodes nodes(batch.pods.size() / 4);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    nodes[i] = share(numbered_node(i, batch.node));
  }
  KubeScheduler stock(nodes, KubeScheduler::Scoring::MostAllocated);
  for (std::size_t i = 0; i < batch.pods.size(); ++i) {
    stock.place({numbered_pod(i, batch.pods[i])});
  }
  if (stock.placed().size() != batch.pods.size()) {
    throw std::runtime_error("kube-scheduler did not place every pod");
  }
  return static_cast<double>(stock.used().size());
}

double volume_bound(const Batch& batch) {
  Resources total;
  for (const Resources& pod : batch.pods) {
    total += pod;
  }
  Amount bound = 0;
  for (const auto& [name, amount] : total) {
    bound = std::max(bound, (amount + batch.node[name] - 1) / batch.node[name]);
  }
  return static_cast<double>(bound);
}

// Pods that take all of a node's memory strand its CPU, which puts the volume bound out of reach.
void compare_mixes(Amount most_memory) {
  constexpr int mixes = 20;
  double bound = 0;
  double own = 0;
  double stock = 0;
  double worst = 0;
  int lost = 0;
  for (std::uint64_t seed = 1; seed <= mixes; ++seed) {
    std::mt19937_64 random(seed);
    Batch batch{{{"cpu", 8000}, {"memory", 32 * gibibyte}}, std::vector<Resources>(400)};
    std::generate(batch.pods.begin(), batch.pods.end(), [&] { return mixed_requests(random); });
    for (Resources& pod : batch.pods) {
      pod.set("memory", std::min(pod["memory"], most_memory));
    }
    const double nodes = by_stowage(batch).nodes;
    bound += volume_bound(batch);
    own += nodes;
    const double stock_nodes = by_most_allocated(batch);
    stock += stock_nodes;
    worst = std::max(worst, nodes / volume_bound(batch) - 1);
    lost += nodes > stock_nodes ? 1 : 0;
  }
  fmt::print(
      "{} mixes of 400 pods of up to {}Gi, nodes on average: volume bound {:.1f}, Stowage {:.1f} "
      "(+{:.1f}%, at "
      "worst +{:.1f}%), MostAllocated {:.1f} (+{:.1f}%). MostAllocated used fewer in {}.\n",
      mixes, most_memory / gibibyte, bound / mixes, own / mixes, 100 * (own / bound - 1),
      100 * worst, stock / mixes, 100 * (stock / bound - 1), lost);
}

Batch read_instance(const std::filesystem::path& path) {
  std::ifstream file(path);
  const auto number = [&] {
    Amount value = 0;
    if (!(file >> value)) {
      throw std::runtime_error(path.string() + " is missing, or ends early");
    }
    return value;
  };
  const auto vector = [&] {
    return Resources{{"cpu", number()}, {"memory", number()}, {"ephemeral-storage", number()}};
  };
  if (number() != 3) {
    throw std::runtime_error(path.string() + " does not have 3 dimensions");
  }
  Batch batch{vector()};
  for (Amount lines = number(); lines > 0; --lines) {
    const Resources size = vector();
    batch.pods.insert(batch.pods.end(), static_cast<std::size_t>(number()), size);
  }
  // In some files the order gives the answer away.
  std::mt19937_64 random(1);
  batch.pods = shuffled(std::move(batch.pods), random);
  return batch;
}

void compare_instances(const std::filesystem::path& folder) {
  std::ifstream optima(folder / "optima.tsv");
  std::string name;
  std::getline(optima, name);
  double optimum = 0;
  double heuristic = 0;
  std::string rest;
  double count = 0;
  double own_excess = 0;
  double their_excess = 0;
  Packed slowest;
  while (optima >> name >> optimum >> heuristic && std::getline(optima, rest)) {
    const Packed packed = by_stowage(read_instance(folder / name));
    ++count;
    own_excess += 100 * (packed.nodes / optimum - 1);
    their_excess += 100 * (heuristic / optimum - 1);
    slowest.total_ms = std::max(slowest.total_ms, packed.total_ms);
    slowest.longest_slice_ms = std::max(slowest.longest_slice_ms, packed.longest_slice_ms);
  }
  if (count == 0) {
    throw std::runtime_error((folder / "optima.tsv").string() + " is missing, or lists nothing");
  }
  fmt::print(
      "{} instances, nodes over the optimum on average: Stowage {:.2f}%, the best published "
      "heuristic for each {:.2f}%. Slowest instance {:.0f} ms, longest slice {:.0f} ms.\n",
      count, own_excess / count, their_excess / count, slowest.total_ms, slowest.longest_slice_ms);
}

}  // namespace
}  // namespace stowage::bench

int main(int argc, char** argv) try {
  stowage::bench::compare_mixes(16 * stowage::bench::gibibyte);
  stowage::bench::compare_mixes(32 * stowage::bench::gibibyte);
  if (argc > 1) {
    stowage::bench::compare_instances(argv[1]);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return 1;
}
