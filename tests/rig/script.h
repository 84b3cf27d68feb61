#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/rig/object.h"
#include "tests/rig/wait.h"

// How simulated images and nodes behave. A change applies at once, to pulls under way and running
// containers too: script a pull of 1h, and end it by scripting one of 0s.
namespace stowage::rig {

enum class PullError { None, NotFound, Denied, Network, RateLimited, DiskFull };

struct Exit {
  Duration after = 0ms;  // From the container's start.
  int code = 0;
};

// An image with no script pulls at once, is ready at once and runs for ever; as an init container
// it succeeds at once.
//   a Job's work: {.exit = Exit{1s, 0}}     a crash loop: {.never_ready = true, .exit = Exit{0s,
//   1}} flapping:     {.exit = Exit{2s, 1}}     a missing tag: {.pull_error = PullError::NotFound}
struct ImageScript {
  Duration pull_time = 0ms;
  PullError pull_error = PullError::None;
  std::string pull_error_text;  // If set, the words of `pull_error`.
  Duration ready_after = 0ms;
  bool never_ready = false;
  std::optional<Exit> exit;
  // Overrides `exit`. Called once for each start of a container, on the kubelets' thread, where it
  // must not call the Cluster.
  std::function<std::optional<Exit>(const Pod& pod, int restarts)> exit_for;
  // When its pod is deleted. Unless set: 0 if the restart policy is Always, else 143.
  std::optional<int> exit_code_on_stop;
  std::optional<Duration> evicted_after;  // From its start, for breaking its own disk limit.
};

struct NodeScript {
  std::string rejects_with;                      // A status.reason for every new pod...
  std::function<bool(const Pod&)> rejects_only;  // ...or only for these.
  bool mounts_fail = false;
  bool sandboxes_fail = false;
  PullError pull_error = PullError::None;  // Of every image that the node does not have yet.
  std::optional<Duration> pull_time;       // In place of each image's.
  bool containers_cannot_start = false;    // They end with StartError.
  bool containers_crash = false;           // App containers exit 1 at once, never ready.
  // The kubelet falls silent and, as the node controller would have it, the node turns
  // Ready=Unknown and gets the NoSchedule taint, and its pods turn unready.
  bool not_ready = false;
  bool loses_events = false;
  bool runs_cri_o = false;        // It finds a command missing when it creates the container.
  Duration terminate_time = 0ms;  // Past the pod's grace period, containers end with 137.
  Duration clock_offset = 0ms;    // Added to every time that the kubelet reports.
  bool no_kubelet = false;        // Pods that are bound here stay as they are.
};

struct NodeTaint {
  std::string key;
  std::string value;
  std::string effect = "NoSchedule";
};

struct NodeSpec {
  std::string name;
  std::string cpu = "4";
  std::string memory = "16Gi";
  int pods = 110;
  std::map<std::string, std::string> resources;  // Such as {{"nvidia.com/gpu", "8"}}.
  std::string zone;
  std::map<std::string, std::string> labels;  // Beside the hostname, OS and architecture.
  std::vector<NodeTaint> taints;
  NodeScript script;
};

}  // namespace stowage::rig
