#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "tests/sim/surroundings.h"

namespace stowage::sim {

inline constexpr Amount group_node_size = 2000;

// A training run. It makes progress only while all its members run, so one that is deadlocked or
// partly placed never ends.
struct Run {
  ObjectKey key;                 // Its pods are labelled app=NAME.
  std::vector<Amount> requests;  // Of each member.
  bool is_job = false;           // Otherwise a framework makes its pods, with Kueue's labels.
  bool in_one_zone = false;
  bool restarts_whole = false;
  int priority = 0;
  Duration work_left{};
  int pods_made = 0;
};

// The users who start runs, and the framework that makes their pods and ends them.
class GroupUsers {
 public:
  GroupUsers(Surroundings& around, int nodes_in_zone)
      : world_(around.world), nodes_in_zone_(nodes_in_zone) {}

  // Each run fits in the empty cluster.
  void start_run();
  void break_a_member();
  // Called once a second.
  void advance_runs();

  [[nodiscard]] const std::map<ObjectKey, Run>& runs() const { return runs_; }
  [[nodiscard]] std::vector<Shared<Pod>> active_members(const Run& run) const;
  [[nodiscard]] std::int64_t size_of(const Run& run) const;

 private:
  void create_job(const Run& run);
  void replace_members(Run& run);
  void end(const Run& run);

  World& world_;
  int nodes_in_zone_;
  int started_ = 0;
  std::map<ObjectKey, Run> runs_;
};

}  // namespace stowage::sim
