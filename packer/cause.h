#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stowage {

class Cluster;
struct Unschedulable;

// What `kubectl stowage why` tells the user about a pod that fits nowhere.
struct Advice {
  std::string problem;
  std::string fix;
};

// One reason for which a pod can fit nowhere, with all the words that users see for it. Each is
// defined beside the code that finds it, which is mostly a file of packer/filters/, and is compared
// by its address.
//
// The texts are fmt formats whose one argument is the subject: the taint, resource or the like.
struct Cause {
  std::string_view label;   // The `cause` label of the metrics: "node_affinity".
  std::string_view reason;  // The `reason` in the plugin's JSON: "NodeAffinity".

  // Follows a count of nodes in the PodScheduled message. Where kube-scheduler has a phrase, this
  // is the same one, since people and alerts search for it.
  std::string_view phrase = "node(s) {}";
  std::string (*make_phrase)(const std::string& subject) = nullptr;  // Replaces `phrase`.
  std::string_view remark;  // Ends that message when this is the main cause.
  int message_order = 100;  // The message lists lower numbers first.

  std::string_view problem;
  std::string_view fix;
  Advice (*make_advice)(const Unschedulable&, const Cluster&) = nullptr;  // Replaces those two.

  // Whether a pod on one node can be this cause on another node.
  bool spans_nodes = false;
};

// The causes that belong to no filter.
extern const Cause no_nodes_cause;
extern const Cause gang_cause;
extern const Cause incomplete_group_cause;

[[nodiscard]] std::vector<const Cause*> all_causes();

}  // namespace stowage
