#include "reconcilers/deployment/revert_target.h"

#include <algorithm>

#include "reconcilers/health/stage.h"

namespace stowage {
namespace {

bool is_unfit_for_revert(const RevisionPods& revision_pods) {
  const auto restarted = [](const Shared<Pod>& pod) { return has_restarted(*pod); };
  const bool shows_failure = (revision_pods.bound() > 0 && revision_pods.available == 0) ||
                             !revision_pods.finished.empty() ||
                             std::ranges::any_of(revision_pods.active, restarted);
  return (revision_pods.passed == 0 && shows_failure) || !revision_pods.pod_template ||
         revision_pods.is_marked_rejected();
}

// `all_available` counts the available pods that it is compared with, and its own.
bool serves_alone(const RevisionPods& revision_pods, std::int64_t all_available) {
  return revision_pods.available == all_available &&
         2 * revision_pods.passed > revision_pods.bound();
}

}  // namespace

void set_revert_target(const std::string& hash, RolloutRecord& rollout) {
  rollout.reverts_to = hash == rollout.proven || hash == rollout.revision ? "" : hash;
}

std::string next_revert_target(const Revisions& revisions, const RolloutRecord& ending) {
  const bool serves =
      !ending.in_canary() && !ending.reverted() &&
      serves_alone(revisions.at(ending.revision), revisions.sum(&RevisionPods::available));
  return ending.completed || serves ? ending.revision : ending.revert_target();
}

void update_revert_target(const Revisions& revisions, RolloutRecord& rollout) {
  if (rollout.reverted()) {
    return;
  }
  const RevisionPods& current = revisions.at(rollout.revision);
  if (rollout.in_canary() &&
      serves_alone(revisions.at(rollout.stable),
                   revisions.sum(&RevisionPods::available) - current.available)) {
    set_revert_target(rollout.stable, rollout);
  }
  // Whoever goes back to a revision that had completed wants to be rid of the later one.
  const bool has_completed =
      rollout.revision == rollout.proven || current.outcome() != RevisionOutcome::Started;
  if (has_completed || is_unfit_for_revert(revisions.at(rollout.revert_target()))) {
    rollout.reverts_to.clear();
  }
}

}  // namespace stowage
