// A pod must leave room for the pods that are nominated to the node, unless it outranks them.

#include <algorithm>

#include "packer/framework/cycle_state.h"
#include "packer/framework/kept_rooms.h"

namespace stowage::packing {
namespace {

constexpr Cause saved_for_older_cause{
    .label = "saved_for_older",
    .reason = "SavedForOlder",
    .phrase = "node(s) had their room saved for an older or more important pod",
    .message_order = 12,
    .problem = "The free room is saved for an older or more important pod",
    .fix = "Wait its turn, add a node, or give it a higher priority.",
};

bool must_yield_to(const CycleState& state, const Nomination& nomination) {
  if (state.may_use(nomination) || (state.uses_siblings_nominations &&
                                    nomination.pod_class->revision == state.pod_class->revision)) {
    return false;
  }
  if (nomination.pod->priority != state.pod->priority) {
    return nomination.pod->priority > state.pod->priority;
  }
  return nomination.reason != Nomination::Reason::Starvation || nomination.since <= state.since;
}

FilterResult check_nominations(const CycleState& state, const NodeInfo& node_info,
                               const NodeUsage& usage) {
  std::vector<const Nomination*> binding;
  for (const Nomination& nomination : node_info.nominations) {
    if (must_yield_to(state, nomination) &&
        !is_taken_by_replacement(state.cache, nomination, node_info)) {
      binding.push_back(&nomination);
    }
  }
  const auto positions = state.applicable_filters();
  return passes_if(binding.empty() ||
                   std::all_of(positions.begin(), positions.end(), [&](std::uint8_t position) {
                     const auto check = filter_table[position]->check_with_nominees;
                     return check == nullptr || check(state, node_info, usage, binding);
                   }));
}

}  // namespace

constexpr Filter filters::nominated_pods{
    .cause = &saved_for_older_cause,
    .applies_to = [](const CycleState& state) { return !state.cache.nominations.empty(); },
    .check_node = check_nominations,
    .same_signature = [](const Pod& one,
                         const Pod& other) { return one.priority == other.priority; },
};

}  // namespace stowage::packing
