#include "packer/cause.h"

#include <algorithm>

#include "packer/framework/filter_table.h"

namespace stowage {

constexpr Cause no_nodes_cause{
    .label = "no_nodes",
    .reason = "NoNodes",
    .problem = "The cluster has no nodes",
    .fix = "Add one.",
};

namespace {

Advice advise_on_gang(const Unschedulable& unschedulable, const Cluster& /*cluster*/) {
  const Diagnosis& diagnosis = *unschedulable.diagnosis;
  const bool is_job = diagnosis.group.empty();
  const std::string subject = is_job ? "Its gang" : "Its pod group " + diagnosis.group;
  const std::string shrink = is_job ? "lower the parallelism" : "make the group smaller";
  if (diagnosis.closest_domain.empty()) {
    return {subject + " does not fit whole", "Add nodes until it does, or " + shrink + '.'};
  }
  return {subject + " does not fit whole in any one domain",
          "Add or free nodes in " + diagnosis.closest_domain + ", or " + shrink + '.'};
}

}  // namespace

constexpr Cause gang_cause{.label = "gang", .reason = "Gang", .make_advice = advise_on_gang};

constexpr Cause incomplete_group_cause{
    .label = "incomplete_group",
    .reason = "IncompleteGroup",
    .problem = "Its group can't start: {}",
    .fix = "Create what is missing, or correct the group's size. It then starts by itself.",
};

std::vector<const Cause*> all_causes() {
  std::vector<const Cause*> causes{&no_nodes_cause, &gang_cause, &incomplete_group_cause};
  for (const packing::Filter* filter : packing::filter_table) {
    if (std::find(causes.begin(), causes.end(), filter->cause) == causes.end()) {
      causes.push_back(filter->cause);
    }
  }
  return causes;
}

}  // namespace stowage
