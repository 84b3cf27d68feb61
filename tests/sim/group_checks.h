#pragma once

#include <map>
#include <optional>

#include "tests/sim/group_users.h"

namespace stowage::sim {

// Throws a Violation when a group holds nodes that it should not, or a Job miscounts for one.
class GroupChecks {
 public:
  GroupChecks(Surroundings& around, const GroupUsers& users);

  // Called once a second.
  void check_runs();

 private:
  struct RunFacts {
    std::optional<WallTime> partial_since;
    WallTime lost_member_at;
    std::optional<WallTime> preempted_at;  // Until it has next held no node, or all.
    std::int64_t failures = 0;             // Members that ended by no doing of Stowage's.
  };

  void on_pod(const Change& change);
  void check_bind(const Run& run, const Pod& pod) const;
  void check_holders(const Run& run, RunFacts& facts) const;
  void check_job(const Run& run, const RunFacts& facts) const;
  [[nodiscard]] bool calm_since(WallTime time) const;

  Surroundings& around_;
  World& world_;
  const GroupUsers& users_;
  std::map<ObjectKey, RunFacts> facts_;
  WallTime nodes_changed_at_;
};

}  // namespace stowage::sim
