#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/write.h"
#include "packer/repack/repack_plan.h"
#include "reconcilers/scheduling/lister.h"

namespace stowage {

// What repacking needs to know of the Deployment that a pod belongs to, of either kind.
struct MovableWorkload {
  Mobility mobility;
  ObjectRef deployment;
  std::int64_t generation = 0;
  std::int64_t replicas = 0;
  Duration min_ready{};
  HealthSpec health;
};

// Decides which running pods may be moved. It remembers each workload as it first found it.
class MobilityJudge {
 public:
  struct Sources {
    const Cluster* cluster = nullptr;
    Lister lister;
    // Whether the instance that would move the namespace's pods is the one that places them.
    std::function<bool(const std::string& ns)> manages;
    bool assumes_opted_in = false;  // Judge stock Deployments as if their namespaces were labelled.
    bool has_webhook = true;
    std::vector<std::string> scheduler_names;  // Those that Stowage answers to beside its own.
  };

  MobilityJudge(Sources sources, WallTime now) : sources_(std::move(sources)), now_(now) {}

  [[nodiscard]] Mobility judge(const Pod& pod);
  [[nodiscard]] const MovableWorkload& workload_of(const Pod& pod);

 private:
  [[nodiscard]] MovableWorkload read_own(const Pod& pod) const;
  [[nodiscard]] MovableWorkload read_stock(const Pod& pod) const;
  [[nodiscard]] bool are_all_available(const Pod& pod, const MovableWorkload& workload) const;
  [[nodiscard]] std::string_view find_pin(const Pod& pod, MoveOrder order) const;
  [[nodiscard]] std::string_view find_volume_pin(const Pod& pod) const;

  Sources sources_;
  WallTime now_;
  std::map<std::pair<std::string, Uid>, MovableWorkload> workloads_;  // By the pods' controller.
};

// How many moves a Deployment may have in an hour.
[[nodiscard]] std::int64_t hourly_move_limit(std::int64_t replicas);

}  // namespace stowage
