#pragma once

#include <map>
#include <vector>

#include "model/deployment.h"
#include "model/gauges.h"
#include "model/job.h"
#include "model/node.h"
#include "packer/result.h"
#include "reconcilers/ledger/node_faults.h"

namespace stowage {

// What a scrape is worked out from. Quick to take, and safe to read on another thread.
struct MetricsInput {
  bool leader = false;
  std::optional<Gauges::Webhook> webhook;
  std::vector<Shared<Node>> nodes;
  std::vector<Shared<Pod>> pods;
  std::vector<Shared<Deployment>> deployments;
  std::vector<Shared<Job>> jobs;
  std::vector<Unschedulable> blocked;
  std::optional<std::size_t> freeable_nodes;
  std::map<std::string, std::vector<Fault>> faults;  // By node.
  std::map<std::string_view, std::size_t> queue_depths;
  InstanceLoad load;
};

// A standby gives no figures about the cluster, so that sums over instances are right.
[[nodiscard]] Gauges compute_gauges(const MetricsInput& input);

}  // namespace stowage
