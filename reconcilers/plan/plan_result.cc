#include "reconcilers/plan/plan_result.h"

#include <fmt/core.h>

#include "model/canary.h"
#include "model/text.h"
#include "reconcilers/deployment/reconcile.h"

namespace stowage {
namespace {

std::optional<std::string> rejection_of(const Deployment& deployment,
                                        const std::vector<Shared<ControllerRevision>>& revisions) {
  const std::string hash = template_hash(deployment.spec.pod_template);
  const RolloutRecord& rollout = deployment.status.rollout;
  if (rollout.revision == hash && rollout.reverted()) {
    return rollout.rejection;
  }
  for (const Shared<ControllerRevision>& revision : revisions) {
    const auto cause = revision->meta.annotations.get(rejected_annotation);
    if (cause && revision->meta.owned_by(deployment.meta) &&
        revision->meta.labels.get(revision_label) == hash) {
      return std::string(*cause);
    }
  }
  return std::nullopt;
}

template <class Workload>
std::string find_invalid_spec(const Workload& workload) {
  const Condition* stalled = find_condition(workload.status.conditions, "Stalled");
  const bool invalid = stalled != nullptr && stalled->reason == "InvalidSpec";
  return invalid ? stalled->message : workload.meta.decode_error;
}

// The API server validates the stock kinds in full.
std::string find_invalid_spec(const PlannedStockWorkload& /*workload*/) { return ""; }

// What the steps that are left would wait for. The simulation skips those waits.
std::vector<std::string> describe_canary_steps(const DeploymentSpec& spec,
                                               const RolloutRecord& so_far) {
  std::vector<std::string> notes;
  std::int64_t number = 0;
  for (const CanaryStep& step : canary_steps_of(spec)) {
    if (++number < current_step(spec, so_far)) {
      continue;
    }
    const std::string pods = counted(size_of(step, spec.replicas).canaries, "canary pod");
    if (needs_promotion(step, spec.rollout)) {
      notes.push_back(fmt::format("It would stop after {} until it is promoted.", pods));
    } else if (!step.check.empty()) {
      notes.push_back(fmt::format("It would run the check {} on {}; that Job is not planned.",
                                  step.check, pods));
    }
  }
  return notes;
}

}  // namespace

PlanResult describe_rollout_ahead(const Deployment& deployment,
                                  const std::vector<Shared<ControllerRevision>>& revisions) {
  const std::string hash = template_hash(deployment.spec.pod_template);
  const RolloutRecord& so_far = deployment.status.rollout;
  PlanResult result{.rejection = rejection_of(deployment, revisions)};
  std::vector<std::string>& notes = result.notes;
  if (deployment.spec.paused && so_far.revision != hash) {
    result.unchecked.emplace_back("Its template: it is paused, so that would not roll out.");
  } else if (deployment.spec.paused) {
    notes.emplace_back("It is paused.");
  } else if (so_far.reverted() && so_far.revision == hash) {
    notes.emplace_back("It was reverted, and this template would not be tried again.");
  } else if (!so_far.revision.empty() && (so_far.revision != hash || so_far.in_canary())) {
    notes =
        describe_canary_steps(deployment.spec, so_far.revision == hash ? so_far : RolloutRecord());
  }
  return result;
}

void summarize(SimulatedWorkload& simulated) {
  PlanResult& result = simulated.result;
  for (const auto& [name, pod] : simulated.before) {
    if (!simulated.pods.contains(name)) {
      result.removed.push_back(pod);
    }
  }
  for (const auto& [name, pod] : simulated.pods) {
    const bool is_new = pod->active() && !simulated.before.contains(name);
    result.kept += pod->active() && !is_new && pod->bound() ? 1 : 0;
    if (is_new && pod->bound()) {
      result.placed.push_back(pod);
    }
  }
  result.refusal = simulated.refusal;
  if (!simulated.is_blocked() && !result.rejection && is_under_way(simulated)) {
    result.unchecked.emplace_back(
        "The rest of its rollout, which waits for something other than room.");
  }
  std::visit(
      [&](const auto& workload) {
        const auto [wanted, placed] = demand_of(workload, simulated);
        result.waiting =
            simulated.is_blocked() ? std::max(wanted - placed, simulated.unplaced()) : 0;
        result.invalid = find_invalid_spec(workload);
      },
      simulated.workload);
}

}  // namespace stowage
