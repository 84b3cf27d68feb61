#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/any_object.h"
#include "packer/scheduler.h"
#include "reconcilers/ledger/node_faults.h"

namespace stowage {

// All that placement depends on, listed once, and the settings of the instance that would act.
struct ClusterSnapshot {
  WallTime now;
  std::vector<Shared<NodeLedger>> ledgers;  // Listed before the pods.
  std::vector<Shared<Pod>> pods;
  std::vector<AnyObject> objects;  // Those of cluster_kinds, and maybe the owners of stock pods.
  FaultPolicy faults;
  bool bind_volumes = true;
  Strategy default_strategy = Strategy::Pack;
  HealthLimits default_health;
  std::vector<std::string> scheduler_names;  // Those that Stowage answers to beside its own.
  std::vector<Kind> forbidden;               // What the user may not list.
};

// Gives `cluster` what the operator's would hold.
void fill_cluster(Cluster& cluster, const ClusterSnapshot& snapshot);

// Queues the pods that Stowage has yet to place. Requires: `cluster` is filled.
void queue_pending_pods(Scheduler& scheduler, const Cluster& cluster,
                        const ClusterSnapshot& snapshot);

// Runs the scheduler until each of its pods has a node or is unschedulable.
void schedule_all(Scheduler& scheduler);

// The extended resources that DeviceClasses offer.
[[nodiscard]] std::vector<std::string> dra_resources_in(const ClusterSnapshot& snapshot);

// Lets the scheduler judge a pod of kube-scheduler's by all that it asks for but devices.
void leave_out_devices(Pod& pod, const ClusterSnapshot& snapshot);

}  // namespace stowage
