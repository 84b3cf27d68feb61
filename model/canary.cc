#include "model/canary.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/text.h"

namespace stowage {

std::vector<CanaryStep> canary_steps_of(const DeploymentSpec& spec) {
  if (spec.recreate) {
    return {};
  }
  if (spec.rollout.canaries > 0) {
    return {CanaryStep{.canaries = {.value = spec.rollout.canaries, .percent = false}}};
  }
  return spec.rollout.steps;
}

std::int64_t current_step(const DeploymentSpec& spec, const RolloutRecord& rollout) {
  return std::max<std::int64_t>(
      std::min<std::int64_t>(rollout.step, std::ssize(canary_steps_of(spec))), 1);
}

std::string describe_step(const DeploymentSpec& spec, const RolloutRecord& rollout) {
  return fmt::format("step {} of {}", current_step(spec, rollout), canary_steps_of(spec).size());
}

bool needs_promotion(const CanaryStep& step, const RolloutSpec& rollout) {
  return !step.hold && step.check.empty() && !rollout.auto_promote;
}

StepSize size_of(const CanaryStep& step, std::int64_t replicas) {
  const std::int64_t canaries = std::min(pods_in(step.canaries, replicas, Rounding::Up), replicas);
  if (!step.canaries.percent) {
    return {canaries, canaries};
  }
  // Rounding must not take the last old pod before the step that asks for that.
  const bool keeps_old_pod = step.canaries.value < 100 && canaries == replicas && replicas > 0;
  return {canaries, keeps_old_pod ? 1 : 0};
}

StepSize current_step_size(const DeploymentSpec& spec, const RolloutRecord& rollout) {
  const std::vector<CanaryStep> steps = canary_steps_of(spec);
  return steps.empty() ? StepSize()
                       : size_of(steps[static_cast<std::size_t>(current_step(spec, rollout) - 1)],
                                 spec.replicas);
}

std::int64_t most_extra_pods(const DeploymentSpec& spec) {
  std::int64_t most = 0;
  for (const CanaryStep& step : canary_steps_of(spec)) {
    most = std::max(most, size_of(step, spec.replicas).extra);
  }
  return most;
}

bool is_promoted(const ObjectMeta& meta, const RolloutRecord& rollout, std::int64_t step) {
  const std::string_view value = meta.annotations.get(promote_annotation).value_or("");
  const std::size_t slash = value.find('/');
  const std::string_view revision = value.substr(0, slash);
  const bool is_this_revision =
      !revision.empty() && (revision == std::to_string(rollout.number) ||
                            (revision == rollout.revision && !rollout.promotion_is_stale));
  return is_this_revision && (slash == std::string_view::npos ||
                              parse_integer(value.substr(slash + 1)).value_or(0) >= step);
}

std::string promotion_of_step(const DeploymentSpec& spec, const RolloutRecord& rollout) {
  return spec.rollout.steps.empty()
             ? std::to_string(rollout.number)
             : fmt::format("{}/{}", rollout.number, current_step(spec, rollout));
}

bool can_be_aborted(const RolloutRecord& rollout) {
  return !rollout.completed && rollout.revision != rollout.proven;
}

std::string abort_of(const RolloutRecord& rollout) {
  return fmt::format("{}/{}", rollout.number, rollout.revision);
}

bool is_aborted(const ObjectMeta& meta, const RolloutRecord& rollout) {
  const std::optional<std::string_view> value = meta.annotations.get(abort_annotation);
  return can_be_aborted(rollout) &&
         (value == std::to_string(rollout.number) || value == abort_of(rollout));
}

const std::string& revision_after_abort(const RolloutRecord& rollout) {
  return rollout.in_canary() ? rollout.stable : rollout.revert_target();
}

}  // namespace stowage
