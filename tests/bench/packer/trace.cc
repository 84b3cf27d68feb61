#include "tests/bench/packer/trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "model/text.h"
#include "tests/bench/packer/sample.h"

namespace stowage::bench {
namespace {

constexpr const char* model_label = "nvidia.com/gpu.product";

using Cells = std::vector<std::string>;

// The lines after the header, each with at least `columns` cells.
std::vector<Cells> read_csv(const std::filesystem::path& path, std::size_t columns) {
  std::ifstream file(path);
  std::vector<Cells> lines;
  std::string line;
  std::getline(file, line);
  while (std::getline(file, line)) {
    const std::vector<std::string_view> cells = split(line, ',');
    if (cells.size() < columns) {
      throw std::runtime_error(fmt::format("{}: too few columns in {}", path.string(), line));
    }
    lines.emplace_back(cells.begin(), cells.end());
  }
  if (lines.empty()) {
    throw std::runtime_error(path.string() + " is missing, or lists nothing");
  }
  return lines;
}

Amount amount_in(const std::string& cell) {
  const std::optional<std::int64_t> amount = parse_integer(cell);
  if (!amount || *amount < 0) {
    throw std::runtime_error(in_quotes(cell) + " in the trace is not an amount");
  }
  return *amount;
}

// Nodes and pods have these in the same columns.
Resources resources_in(const Cells& cells) {
  return {{"cpu", amount_in(cells[1])},
          {"memory", amount_in(cells[2]) * mebibyte},
          {gpu, amount_in(cells[3])}};
}

}  // namespace

GpuTrace::GpuTrace(const std::filesystem::path& folder, const std::string& list) {
  for (const Cells& cells : read_csv(folder / "openb_node_list_gpu_node.csv", 5)) {
    nodes_.push_back({resources_in(cells), {cells[4]}});
  }
  for (const Cells& cells : read_csv(folder / ("openb_pod_list_" + list + ".csv"), 5)) {
    if (amount_in(cells[3]) == 0 || amount_in(cells[4]) == 1000) {
      const auto models = split(cells.size() > 5 ? std::string_view(cells[5]) : "", '|');
      pods_.push_back({resources_in(cells), {models.begin(), models.end()}});
    }
  }
  if (std::none_of(pods_.begin(), pods_.end(), [](auto& row) { return row.resources[gpu] > 0; })) {
    throw std::runtime_error("no pod of the list " + list + " asks for a whole GPU");
  }
}

GpuTrace::Sample GpuTrace::sample(std::size_t nodes, std::uint64_t seed) const {
  std::mt19937_64 random(seed);
  Sample sample;
  std::vector<Row> rows = shuffled(nodes_, random);
  rows.resize(std::min(nodes, rows.size()));
  for (const Row& row : rows) {
    Node node = numbered_node(sample.nodes.size(), row.resources);
    node.meta.labels.set(model_label, row.models.front());
    sample.nodes.push_back(share(std::move(node)));
    sample.gpus += row.resources[gpu];
  }
  rows.clear();
  for (Amount arrived = 0; 100 * arrived < 130 * sample.gpus; rows.pop_back()) {
    if (rows.empty()) {
      rows = shuffled(pods_, random);
    }
    const Row& row = rows.back();
    Pod pod = *numbered_pod(sample.pods.size(), row.resources);
    if (!row.models.empty()) {
      const Selector models{{{model_label, Requirement::Operator::In, row.models}}};
      pod.constraints = Constraints{.required_nodes = NodeTerms{{models}}};
    }
    sample.pods.push_back(share(std::move(pod)));
    arrived += row.resources[gpu];
  }
  return sample;
}

}  // namespace stowage::bench
