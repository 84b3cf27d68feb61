#pragma once

#include <cstdint>

#include "tests/sim/simulation.h"

namespace stowage::sim {

// Runs operators with --repack=consolidate while services come and go, and kills them in the middle
// of moves. With an even seed, the network and the nodes fail too.
[[nodiscard]] Report simulate_repacking(std::uint64_t seed, bool traced);

}  // namespace stowage::sim
