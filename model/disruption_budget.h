#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/object.h"

namespace stowage {

// A PodDisruptionBudget.
struct PodDisruptionBudget {
  static constexpr Kind kind = Kind::PodDisruptionBudget;

  ObjectMeta meta;
  std::optional<Selector> selector;
  std::int32_t disruptions_allowed = 0;
  std::vector<std::string> disrupted_pods;  // Already taken off `disruptions_allowed`.
  // Whether a running pod that is not ready may be evicted without spending a disruption.
  bool unready_pods_are_free = false;
  bool satisfied = true;  // It has as many healthy pods as it asks for.
};

}  // namespace stowage
