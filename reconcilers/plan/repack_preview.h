#pragma once

#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "packer/repack/repack_plan.h"
#include "packer/result.h"
#include "reconcilers/plan/snapshot.h"

namespace stowage {

// What the operator's search would find in a snapshot, if no delay or hourly limit held it back.

// Whose pods may be moved.
struct RepackScope {
  std::function<bool(const std::string& ns)> manages;
  bool assumes_enabled = false;  // As if every namespace were labelled for Stowage.
  bool has_webhook = true;
};

struct NodeLoad {
  Resources used;
  std::int64_t workload_pods = 0;
  bool operator==(const NodeLoad&) const = default;
};

// A node that can't be emptied, and one pod that is the cause.
struct PinnedNode {
  std::string node;
  ObjectKey pod;
  std::string because;
};

struct RepackPreview {
  std::vector<RepackPlan> plans;  // In the order in which they would be carried out.
  std::vector<Shared<Node>> nodes;
  std::map<std::string, NodeLoad> before;
  std::map<std::string, NodeLoad> after;
  std::vector<PinnedNode> pinned;
  std::int64_t waiting_before = 0;
  std::int64_t still_waiting = 0;
};

// Searches and applies plans until there are no more.
[[nodiscard]] RepackPreview preview_repacking(ClusterSnapshot snapshot, const RepackScope& scope);

// The plan that would admit a waiting pod, or a sentence that says why there is none.
using UnblockingAnswer = std::variant<RepackPlan, std::string>;

// By pod. One that no move could help, such as one that fits no empty node, gets no answer.
// Requires: `cluster` is filled from the snapshot, and `blocked` are among its pods.
[[nodiscard]] std::map<Uid, UnblockingAnswer> preview_unblocking(
    const Cluster& cluster, const ClusterSnapshot& snapshot,
    const std::vector<Unschedulable>& blocked, const RepackScope& scope);

}  // namespace stowage
