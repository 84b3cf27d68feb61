#pragma once

#include "cli/plugin/cluster/instances.h"
#include "cli/plugin/cluster/session.h"
#include "controllers/settings.h"
#include "reconcilers/plan/repack_preview.h"

namespace stowage::plugin {

// Each depth includes those before it.
enum class Depth {
  Capacity,   // Nodes, ledgers and pods.
  Placement,  // The kinds that only the packer reads.
  Owners,     // Stock Deployments and their ReplicaSets, for repacking.
};

// Needs permission to list nodes, and pods in all namespaces. Stowage need not be installed.
[[nodiscard]] ClusterSnapshot read_snapshot(Session& session, Depth depth);
// Adds the kinds of that one depth.
void deepen_snapshot(Session& session, Depth depth, ClusterSnapshot& snapshot);

// Makes the snapshot schedule as an instance with these flags does.
void apply_flags(const Settings& flags, ClusterSnapshot& snapshot);

// The namespaces whose pods are moved by the instance that is in charge of `ns`. If none is known,
// that is all of them.
[[nodiscard]] RepackScope repack_scope_of(const Instances& instances, const std::string& ns);

}  // namespace stowage::plugin
