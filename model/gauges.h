#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/resources.h"
#include "model/time.h"

namespace stowage {

// How hard an instance is working, leader or not.
struct InstanceLoad {
  std::size_t requests_in_flight = 0;
  std::size_t requests_limit = 0;
  Duration longest_turn{};
  std::map<std::string_view, std::size_t> cached_objects;  // By kind.
};

// The gauges of one scrape. They are worked out afresh each time, so they cannot drift.
struct Gauges {
  struct Workload {
    std::string ns;
    std::string kind;
    std::string name;
    auto operator<=>(const Workload&) const = default;
  };
  struct Blocked {
    Resources demand;
    std::map<std::pair<std::string_view, std::string_view>, std::size_t> pods;  // By cause, remedy.
  };
  struct BlockedGroup {
    Resources demand;
    std::string closest_domain;
    std::size_t needed = 0;
    std::size_t fitting = 0;
  };
  // Where one of Stowage's own workloads stands.
  struct WorkloadStatus {
    std::string ns;
    std::string name;
    std::string_view state;
    std::vector<std::pair<std::string_view, std::int64_t>> pods;  // By type.
  };
  struct NodeUse {
    Resources allocatable;
    Resources allocated;
  };
  struct NodeFaults {
    bool for_all = false;
    std::size_t revisions = 0;
  };
  struct Webhook {
    bool trusted = false;
    std::map<std::string, std::size_t> bypassed_pods;  // By namespace; a counter.
  };

  bool leader = false;
  std::optional<Webhook> webhook;
  std::vector<WorkloadStatus> deployments;
  std::vector<WorkloadStatus> jobs;
  std::map<Workload, Blocked> blocked;
  std::map<Workload, BlockedGroup> blocked_groups;
  std::optional<std::size_t> freeable_nodes;  // Empty until repacking has searched.
  std::map<std::string, NodeUse> nodes;
  std::map<std::string, NodeFaults> faults;
  std::map<std::string_view, std::size_t> queue_depths;
  InstanceLoad load;
};

}  // namespace stowage
