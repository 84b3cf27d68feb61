#pragma once

#include <string>

#include "reconcilers/deployment/revisions.h"

namespace stowage {

// A revert goes to the proven revision, unless a later one was reported as complete or is serving.
// A revision can serve for weeks and never be proven, such as while one of its pods has no node.

void set_revert_target(const std::string& hash, RolloutRecord& rollout);

// For the rollout that follows. It is stored, since that rollout may have replaced all the
// revision's pods by the time of the revert.
[[nodiscard]] std::string next_revert_target(const Revisions& revisions,
                                             const RolloutRecord& ending);

// Gives up a target that has stopped working, and takes up one that serves beside the canaries.
void update_revert_target(const Revisions& revisions, RolloutRecord& rollout);

}  // namespace stowage
