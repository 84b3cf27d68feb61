#pragma once

#include <functional>

#include "packer/preemption/trial.h"

namespace stowage::packing {

// Members of mixed shapes that take their cheapest nodes one by one can leave none for the last.
// This searches for an arrangement that would hold them all without the pods that `may_leave`, and
// confines each member to its node in that. It returns whether it found one, and moves no pod.
// It does not try where only some members are needed, or where very many pods could leave.
[[nodiscard]] bool pin_members(const Demand& demand,
                               const std::function<bool(const PodInfo&)>& may_leave);

}  // namespace stowage::packing
