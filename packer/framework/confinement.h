#pragma once

#include "model/labels.h"

namespace stowage::packing {

// Where a member of a gang must go while one topology domain is tried for the gang.
struct Confinement {
  Labels domain;  // The node labels that it needs. Empty: none.
  // A member that satisfies its required pod affinity is placed in that domain too, maybe later.
  bool match_follows = false;
  bool operator==(const Confinement&) const = default;
};

}  // namespace stowage::packing
