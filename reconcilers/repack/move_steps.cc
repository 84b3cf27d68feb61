#include "reconcilers/repack/move_steps.h"

#include <fmt/core.h>

#include "model/image.h"
#include "model/repack.h"
#include "model/text.h"
#include "reconcilers/deployment/revisions.h"
#include "reconcilers/health/stage.h"
#include "reconcilers/pods/naming.h"

namespace stowage {
namespace {

constexpr Duration longest_wait_for_a_node = 1min;
// A budget's status takes a moment to show the new pod.
constexpr Duration longest_wait_to_evict = 30s;

MoveDecision fail_if(bool holds, std::string cause) {
  return holds ? MoveDecision(EndMove{MoveOutcome::Failed, std::move(cause)}) : KeepWaiting();
}

bool has_pull_failed(const Pod& pod) {
  return std::ranges::any_of(pod.containers, [](const Container& container) {
    const auto* waiting = std::get_if<Waiting>(&container.state);
    return waiting != nullptr &&
           (waiting->reason == "ImagePullBackOff" || waiting->reason == "InvalidImageName");
  });
}

// Nothing while the pod is on its way as planned.
MoveDecision check_arrival(const MoveState& state, std::string_view what) {
  const Shared<Pod>& pod = state.new_pod;
  if (!pod || !pod->bound()) {
    const bool no_room = pod && is_unschedulable(pod) && state.move.order == MoveOrder::StartFirst;
    return fail_if(no_room || state.spent > longest_wait_for_a_node,
                   fmt::format("{} did not get its node", what));
  }
  if (!pod->active()) {
    return fail_if(true, fmt::format("{} has failed or was deleted", what));
  }
  if (pod->node != state.move.to) {
    return fail_if(true, fmt::format("{} went to node {}", what, pod->node));
  }
  const bool gives_up = has_pull_failed(*pod) && state.spent > state.limits.image_error_grace;
  return fail_if(
      gives_up || (!is_past_pulls(*pod) && state.spent > state.limits.image_pull_deadline),
      "its images could not be pulled there");
}

MoveDecision decide_while_pulling(const MoveState& state) {
  return state.new_pod && is_past_pulls(*state.new_pod) ? MoveStep::Evicting
                                                        : check_arrival(state, "the pull pod");
}

MoveDecision decide_while_starting(const MoveState& state, WallTime now) {
  MoveDecision arrival = check_arrival(state, "the new pod");
  const Shared<Pod>& pod = state.new_pod;
  if (!std::holds_alternative<KeepWaiting>(arrival) || !pod) {
    return arrival;
  }
  // It must have stayed available, since the old pod can't be brought back.
  if (has_passed(*pod, state.workload.min_ready, now)) {
    return state.move.order == MoveOrder::StartFirst ? MoveStep::Evicting : MoveStep::Leaving;
  }
  const Duration to_start = state.limits.healthy_deadline + state.workload.min_ready + proving_time;
  const std::optional<WallTime> started = apps_started(*pod);
  // A crash loop would otherwise renew its time with each start.
  const bool has_had_its_time = has_restarted(*pod) || (started && now > *started + to_start);
  return fail_if((has_had_its_time && state.spent > to_start) ||
                     state.spent > state.limits.image_pull_deadline + to_start,
                 "the new pod did not become available in time");
}

MoveDecision decide_while_evicting(const MoveState& state, WallTime now) {
  if (state.move.order == MoveOrder::StartFirst &&
      !(state.new_pod && state.new_pod->active() &&
        is_available(*state.new_pod, state.workload.min_ready, now))) {
    return fail_if(true, "the new pod did not stay available");
  }
  return state.spent > longest_wait_to_evict
             ? MoveDecision(EndMove{MoveOutcome::Refused, "its eviction was refused"})
             : KeepWaiting();
}

}  // namespace

MoveDecision decide_move(const MoveState& state, WallTime now) {
  const bool starts_first = state.move.order == MoveOrder::StartFirst;
  const bool old_runs = state.old_pod && state.old_pod->active();
  if (state.step == MoveStep::Leaving) {
    if (!state.old_pod || state.old_pod->terminal()) {
      return EndMove();
    }
    return fail_if(state.spent > state.old_pod->deletion_grace + termination_allowance,
                   "the old pod does not end");
  }
  if (state.step == MoveStep::Evicting && !old_runs) {
    return starts_first ? MoveStep::Leaving : MoveStep::Starting;
  }
  const bool is_evicted = state.step == MoveStep::Starting && !starts_first;
  if (state.workload_changed || (!old_runs && !is_evicted)) {
    return EndMove{MoveOutcome::Cancelled, "the pod or its Deployment has changed"};
  }
  if (state.step == MoveStep::Pulling) {
    return decide_while_pulling(state);
  }
  return state.step == MoveStep::Starting ? decide_while_starting(state, now)
                                          : decide_while_evicting(state, now);
}

CreatePod spare_pod_for(const PodMove& move, const PodTemplate& pod_template,
                        std::uint64_t random) {
  constexpr std::size_t suffix_length = 5;
  const ObjectMeta& old = move.pod->meta;
  const std::string_view hash = old.labels.get(template_hash_label).value_or("");
  const std::string suffix = fmt::format("-{}-{}", hash, name_fragment(random, suffix_length));
  CreatePod create{.key = {old.ns, child_name(old.controller->name, suffix)},
                   .owner = *old.controller,
                   .pod_template = pod_template};
  create.labels.set(template_hash_label, hash);
  create.annotations.set(replaces_annotation, old.uid);
  return create;
}

std::string describe_gain(const RepackPlan& plan) {
  if (const auto* emptied = std::get_if<EmptiedNode>(&plan.gain)) {
    return "empty node " + emptied->node;
  }
  const PendingPod& first = std::get<AdmittedPods>(plan.gain).front().pending;
  const ObjectMeta& meta = first.pod->meta;
  const std::optional<GroupRef> group = first.group ? group_ref_of(*first.pod) : std::nullopt;
  return group ? fmt::format("admit {} {}/{}",
                             group->source == GroupSource::Job ? "gang" : "pod group", meta.ns,
                             printable(group->name))
               : "admit pod " + meta.key().text();
}

}  // namespace stowage
