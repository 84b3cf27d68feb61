// How many GPUs each scheduler allocates when a public trace's pods arrive and none leaves.
//
//   gpu_trace [--nodes=120] [--seeds=10] [--first-seed=42] [--only=SCHEDULER] [FOLDER]
//
// FOLDER, or else $STOWAGE_GPU_TRACE, holds the trace's CSV files.

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>

#include "tests/bench/packer/kube_scheduler.h"
#include "tests/bench/packer/options.h"
#include "tests/bench/packer/sample.h"
#include "tests/bench/packer/trace.h"

namespace stowage::bench {
namespace {

PackingOptions parse_options(const std::vector<std::string>& arguments) {
  const char* folder = std::getenv("STOWAGE_GPU_TRACE");  // NOLINT(concurrency-mt-unsafe)
  return parse_packing_options(
      arguments,
      {.nodes = 120, .seeds = 10, .first_seed = 42, .folder = folder != nullptr ? folder : ""},
      "gpu_trace [--nodes=N] [--seeds=N] [--first-seed=N] [--only=SCHEDULER] [FOLDER]");
}

// In percent of the cluster's GPUs, apart from the counts of 8-GPU pods.
struct Figures {
  double at_first_refusal = 0;
  double at_100 = 0;
  double at_130 = 0;
  double large_placed = 0;
  double large_arrived = 0;
};

// Adds the sample's figures to `sums`.
void replay(const GpuTrace::Sample& sample, Contender& contender, std::size_t batch,
            Figures& sums) {
  const Pods& pods = sample.pods;
  for (auto first = pods.begin(); first != pods.end();) {
    const auto end = first + std::min(static_cast<std::ptrdiff_t>(batch), pods.end() - first);
    contender.place({first, end});
    first = end;
  }
  Amount arrived = 0;
  bool any_refused = false;
  for (const Shared<Pod>& pod : pods) {
    const Amount gpus = pod->requests.resources[gpu];
    const bool placed = contender.placed().contains(pod->meta.uid);
    const double percent =
        placed ? 100 * static_cast<double>(gpus) / static_cast<double>(sample.gpus) : 0;
    arrived += gpus;
    any_refused = any_refused || !placed;
    sums.at_first_refusal += any_refused ? 0 : percent;
    sums.at_100 += arrived <= sample.gpus ? percent : 0;
    sums.at_130 += percent;
    sums.large_arrived += gpus == 8 ? 1 : 0;
    sums.large_placed += gpus == 8 && placed ? 1 : 0;
  }
}

struct TraceEntrant {
  std::string name;
  std::function<std::unique_ptr<Contender>(const Nodes&)> start;
  std::size_t batch = 1;
};

std::vector<TraceEntrant> trace_entrants() {
  using Scoring = KubeScheduler::Scoring;
  const auto stowage = [](const Nodes& nodes) { return std::make_unique<StowagePacker>(nodes); };
  const auto stock = [](Scoring scoring) {
    return [=](const Nodes& nodes) { return std::make_unique<KubeScheduler>(nodes, scoring); };
  };
  return {{"Stowage", stowage},
          {"kube-scheduler as shipped", stock(Scoring::AsShipped)},
          {"MostAllocated", stock(Scoring::MostAllocated)},
          {"First fit", [](const Nodes& nodes) { return std::make_unique<FirstFit>(nodes); }},
          {"Stowage, in batches of 100", stowage, 100}};
}

void compare_on(const std::string& list, const PackingOptions& options) {
  const GpuTrace trace(options.folder, list);
  for (const TraceEntrant& entrant : trace_entrants()) {
    if (!options.includes(entrant.name)) {
      continue;
    }
    Figures sums;
    for (std::size_t i = 0; i < options.seeds; ++i) {
      const GpuTrace::Sample sample = trace.sample(options.nodes, options.first_seed + i);
      replay(sample, *entrant.start(sample.nodes), entrant.batch, sums);
    }
    const auto seeds = static_cast<double>(options.seeds);
    fmt::print("| `{}` | {} | {:.1f} | {:.1f} | {:.1f} | {:.1f} ({} of {}) |\n", list, entrant.name,
               sums.at_first_refusal / seeds, sums.at_100 / seeds, sums.at_130 / seeds,
               100 * sums.large_placed / std::max(1.0, sums.large_arrived),
               static_cast<int>(sums.large_placed), static_cast<int>(sums.large_arrived));
    std::ignore = std::fflush(stdout);
  }
}

}  // namespace
}  // namespace stowage::bench

int main(int argc, char** argv) try {
  const auto options = stowage::bench::parse_options({argv + 1, argv + argc});
  if (options.folder.empty()) {
    fmt::print(
        "gpu_trace is skipped. Get the folder data/csv of "
        "https://github.com/hkust-adsl/kubernetes-scheduler-simulator, and name it as an argument "
        "or in STOWAGE_GPU_TRACE.\n");
    return 0;
  }
  fmt::print(
      "| List | Scheduler | GPUs allocated at the first refusal, % | At 100% arrived | At 130% "
      "arrived | 8-GPU pods placed, % |\n|---|---|---|---|---|---|\n");
  for (const char* list : {"default", "gpuspec33", "multigpu50"}) {
    stowage::bench::compare_on(list, options);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return 1;
}
