#pragma once

#include <string>

#include "cli/plugin/output/progress.h"
#include "packer/cluster.h"
#include "packer/result.h"

namespace stowage::plugin {

// One reason why a workload or a pod is waiting, with what would fix it.
struct Finding {
  std::string reason;  // One word, for scripts.
  std::string problem;
  std::string detail;  // The original message of the kubelet, the scheduler or the server.
  std::string fix;
  std::vector<std::string> pods;
  std::string repack;  // What moving other pods would do for it.
};

[[nodiscard]] Finding explain_unschedulable(const Unschedulable& waiting, const Cluster& cluster);

// Explains a pod from its status. It returns nothing if the pod is available or has succeeded.
[[nodiscard]] std::optional<Finding> explain_stage(const PodProgress& progress);

// Explains the workload from its own spec and conditions, without looking at its pods. `previous`
// is the revision that `undo` would go back to, if there is one.
[[nodiscard]] std::vector<Finding> explain_workload(const AnyObject& workload,
                                                    const Shared<ControllerRevision>& previous);

// Adds a finding about one pod, joining an earlier one with the same reason and problem.
void add_finding(std::vector<Finding>& findings, Finding finding, const Pod& pod);

[[nodiscard]] std::string render_finding(const Finding& finding, std::string_view indent);
[[nodiscard]] Json encode_finding(const Finding& finding);

}  // namespace stowage::plugin
