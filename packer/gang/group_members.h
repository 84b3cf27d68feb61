#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "packer/preemption/trial.h"

namespace stowage::packing {

// How closely a gang is held together, from the most to the least.
enum class Closeness {
  Preferred,  // By all that its members ask for.
  Affine,     // By required topology, and by the members' required affinity to each other.
  Required,   // By required topology alone. Pods outside the gang may satisfy its affinity.
};

// Members of a gang that ask for the same, so that a node which takes one would take any.
struct Shape {
  std::vector<QueuedPod*> members;
  ResourceVector request{};
  std::set<std::string> required_keys;  // These three are node labels.
  std::set<std::string> affinity_keys;
  std::set<std::string> preferred_keys;
  bool match_follows = false;  // Only another member can satisfy its required affinity.

  [[nodiscard]] const QueuedPod& sample() const { return *members.front(); }
  [[nodiscard]] std::set<std::string> keys_at(Closeness closeness) const;
};

// Sorts a gang's waiting members into shapes, those with the fewest places in the cluster first,
// and puts `demand.order` in that order. It does not depend on when or under which name each came.
[[nodiscard]] std::vector<Shape> sort_into_shapes(Demand& demand);

// Calls `visit` with each node that passes the pod's static filters.
void for_each_admitting_node(Cache& cache, const Pod& pod,
                             const std::function<void(const NodeInfo&)>& visit);

}  // namespace stowage::packing
